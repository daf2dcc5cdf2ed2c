// CodeMirror as the app drives it: an editor for each file of the program, and read-only listings for the other tabs.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, foldKeymap, indentOnInput } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension, type StateEffect, type Text, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate, highlightSpecialChars, keymap, tooltips } from "@codemirror/view";
import { foldKernels, folding, hideNotes, unfoldAt } from "./folding";
import { breakpointLines, margin, setStops } from "./gutter";
import { type HelpEntry, help } from "./help";
import { type Dialect, language } from "./language";
import { type BufferColours, type Marks, bufferColours, hasLine, marks, runMarks } from "./marks";
import { type Problem, problemNotes, showProblems } from "./problems";

/** Text that cannot be edited, with the run's marks on it. */
export class Listing {
  protected readonly view: EditorView;
  private readonly extensions: Extension;
  private readonly spoken = new Compartment();
  private language: Extension;
  private revealed = 0;
  private due: { marks?: Marks; line?: number } | undefined;
  // A panel that opens beside the text must not push the line out of view, unless the user is typing.
  private readonly resizes = new ResizeObserver(() => {
    if (!this.view.hasFocus) this.reveal(this.revealed);
  });

  constructor(parent: HTMLElement, label: string, dialect: Dialect, features?: Extension) {
    this.language = language(dialect);
    this.extensions = [
      runMarks,
      features ?? [EditorState.readOnly.of(true), margin(false)],
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      highlightSpecialChars({ addSpecialChars: /[\u00a0\u202f]/ }),
      search({ top: true }),
      keymap.of(searchKeymap),
    ];
    this.view = new EditorView({ parent, state: this.stateOf("") });
    this.resizes.observe(parent);
  }

  /** Replaces the text, and forgets its undo history. */
  load(text: string): void {
    const { state } = this.view;
    this.view.setState(this.stateOf(text));
    this.apply(marks.set.of(state.field(marks.field)), bufferColours.set.of(state.field(bufferColours.field)));
    this.view.scrollDOM.scrollTop = 0;
    this.revealed = 0;
    delete this.due?.line;
  }

  mark(next: Marks): void {
    this.soon().marks = next;
  }

  colour(buffers: BufferColours): void {
    this.apply(bufferColours.set.of(new Map(buffers)));
  }

  /** Scrolls no further than it takes to see the line and its neighbours. */
  reveal(line: number): void {
    this.soon().line = line;
  }

  destroy(): void {
    this.resizes.disconnect();
    this.view.destroy();
  }

  /** An update makes the browser lay the page out, so a step's changes go in one, after the other panels have had theirs. */
  private soon(): NonNullable<Listing["due"]> {
    if (!this.due) queueMicrotask(() => this.applyDue());
    return (this.due ??= {});
  }

  private applyDue(): void {
    const { marks: next, line = 0 } = this.due ?? {};
    const { state, defaultLineHeight } = this.view;
    const effects: StateEffect<unknown>[] = next ? [marks.set.of(next)] : [];
    this.due = undefined;
    if (hasLine(state, line)) {
      this.revealed = line;
      const { from } = state.doc.line(line);
      effects.push(...unfoldAt(state, from), EditorView.scrollIntoView(from, { yMargin: 2 * defaultLineHeight }));
    }
    if (effects.length > 0) this.apply(...effects);
  }

  private stateOf(doc: string): EditorState {
    return EditorState.create({ doc, extensions: [this.spoken.of(this.language), this.extensions] });
  }

  protected setLanguage(extension: Extension): void {
    this.language = extension;
    this.apply(this.spoken.reconfigure(extension));
  }

  protected apply(...effects: StateEffect<unknown>[]): void {
    this.view.dispatch({ effects });
  }
}

interface EditorListener {
  edited(text: string, line: number): void;
  selected(line: number): void;
  breakpointsChanged(lines: Uint32Array): void;
}

function report(listener: EditorListener, { docChanged, startState, state, transactions }: ViewUpdate): void {
  const { empty, head } = state.selection.main;
  const caretLine = state.doc.lineAt(head).number;
  if (docChanged && !transactions.some((change) => change.annotation(Transaction.remote))) {
    listener.edited(state.doc.toString(), caretLine);
  } else if (empty && transactions.some((change) => change.isUserEvent("select.pointer"))) {
    listener.selected(caretLine);
  }
  const lines = breakpointLines(state);
  if (String(lines) !== String(breakpointLines(startState))) listener.breakpointsChanged(Uint32Array.from(lines));
}

/** Columns count characters, as the compiler's do, where CodeMirror counts UTF-16 units. */
function offset(doc: Text, line: number, column: number): number {
  const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return from + Array.from(text.slice(0, 2 * column)).slice(0, column - 1).join("").length;
}

function underline(doc: Text, { line, columns, severity, message }: Problem): Diagnostic {
  const { text } = doc.line(line);
  const [first, last] = columns ?? [text.length - text.trimStart().length + 1, text.length + 1];
  const [from, to] = [offset(doc, line, first), offset(doc, line, last)];
  // Clang gives only where a name begins.
  const word = last === first + 1 ? /^\w*/.exec(doc.sliceString(from, from + 200))?.[0] : undefined;
  return { from, to: Math.max(to, from + (word?.length ?? 0)), severity, message };
}

/** A triple click selects a line with its break. Typing over that must not pull the next line up. */
const keepLineBreak = EditorView.inputHandler.of((view, from, to, insert) => {
  const { doc } = view.state;
  const isWholeLines = from < to && to < doc.length && [from, to].every((end) => doc.lineAt(end).from === end);
  if (!isWholeLines || !insert || insert.endsWith("\n") || view.composing) return false;
  const selection = { anchor: from + insert.length };
  view.dispatch({ changes: { from, to: to - 1, insert }, selection, userEvent: "input.type" });
  return true;
});

// These are the app's even from here. Page Up and Page Down are what a presenter's remote sends.
const APP_KEYS = ["PageUp", "PageDown", "Mod-Enter"];
const EDITING_KEYS = defaultKeymap.filter(({ key }) => !APP_KEYS.includes(key ?? ""));
/** For this long after an edit, the text stays where the user is typing. */
const TYPING_MS = 2000;

export class Editor extends Listing {
  private editedAt = 0;

  constructor(
    parent: HTMLElement,
    label: string,
    private readonly entries: HelpEntry[],
    edited: EditorListener["edited"],
    selected: EditorListener["selected"],
    breakpointsChanged: EditorListener["breakpointsChanged"],
  ) {
    super(parent, label, "dag", [
      margin(true),
      folding,
      // A dropped file opens as a draft of its own, and is not pasted into this one.
      EditorView.domEventHandlers({ drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length) }),
      problemNotes,
      keepLineBreak,
      history(),
      indentOnInput(),
      bracketMatching(),
      tooltips({ position: "fixed" }),
      keymap.of([...EDITING_KEYS, ...historyKeymap, ...foldKeymap]),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) this.editedAt = Date.now();
        report({ edited, selected, breakpointsChanged }, update);
      }),
    ]);
  }

  /** The built-ins are `.dag`'s, so C++ completes only its keywords and the words that are written. */
  speak(dialect: Dialect): void {
    this.setLanguage([language(dialect), help(dialect === "dag" ? this.entries : [], dialect)]);
  }

  override reveal(line: number): void {
    if (!this.view.hasFocus || Date.now() - this.editedAt > TYPING_MS) super.reveal(line);
  }

  /** Makes the text equal `text` by the smallest single change, which the user can undo. */
  change(text: string): void {
    const old = this.view.state.doc.toString();
    if (old === text) return;
    const most = Math.min(old.length, text.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === text[head]) head++;
    while (head + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const changes = { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
    this.view.dispatch({ changes, annotations: Transaction.remote.of(true) });
  }

  foldKernels(): void {
    this.apply(...foldKernels(this.view.state));
  }

  /** The lines on which a run can stop, in order. */
  setStops(lines: Uint32Array): void {
    this.apply(setStops.of(lines));
  }

  hideNotes(hidden: boolean): void {
    this.apply(hideNotes.of(hidden));
  }

  showProblems(problems: Problem[]): void {
    const { state } = this.view;
    const placed = problems.filter(({ line }) => hasLine(state, line));
    const underlines = placed.map((problem) => underline(state.doc, problem));
    const unfolded = underlines.filter(({ severity }) => severity === "error").flatMap(({ from }) => unfoldAt(state, from));
    this.view.dispatch(setDiagnostics(state, underlines), { effects: [...unfolded, showProblems.of(placed)] });
  }
}
