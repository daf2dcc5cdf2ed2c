// Keeps a lesson short on screen: kernels fold to their names, and the comments that the lesson card shows are hidden.

import { codeFolding, foldEffect, foldGutter, foldService, foldedRanges, unfoldEffect } from "@codemirror/language";
import { type EditorState, type Extension, type Line, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

interface Span {
  from: number;
  to: number;
}

const KERNEL = /^\s*(?:kernel\s+(\w+)|wgsl\b)/;
/** Not a rule of slashes, nor a comment that sets a C++ program up. */
const NOTE = /^\s*\/\/(?:!|\/(?!\/)|@(?!\s*(?:devices?|set|args|define)\b))/;
/** A longer block is not worth scanning at each keystroke. */
const LONGEST_FOLD = 2000;
/** A program with no more lines of code than this fits any screen unfolded. */
const SHORT_PROGRAM = 16;

/** From just after the kernel's name to its closing brace, if that is on a later line. */
function kernelSpan(doc: Text, first: Line): Span | null {
  const head = KERNEL.exec(first.text);
  let depth = 0;
  for (let number = first.number; head && number <= Math.min(doc.lines, first.number + LONGEST_FOLD); number++) {
    const line = doc.line(number);
    for (const { 0: brace, index } of line.text.replace(/\/\/.*/, "").matchAll(/[{}]/g)) {
      depth += brace === "{" ? 1 : -1;
      if (depth > 0) continue;
      return number === first.number ? null : { from: first.from + head[0].length, to: line.from + index + 1 };
    }
  }
  return null;
}

/** Folds each run of kernels into one line, unless the program is short or is mostly about its kernels. */
export function foldKernels({ doc }: EditorState): StateEffect<Span>[] {
  const runs: Span[] = [];
  let [hostLines, kernelLines] = [0, 0];
  for (let number = 1; number <= Math.min(doc.lines, LONGEST_FOLD); number++) {
    const line = doc.line(number);
    const span = kernelSpan(doc, line);
    if (!span) {
      hostLines += Number(!NOTE.test(line.text));
      continue;
    }
    const previous = runs.at(-1);
    if (previous?.to === line.from - 1) previous.to = span.to;
    else runs.push(span);
    number = doc.lineAt(span.to).number;
    kernelLines += number - line.number + 1;
  }
  const isWorthIt = hostLines + kernelLines > SHORT_PROGRAM && hostLines > kernelLines;
  return isWorthIt ? runs.map((run) => foldEffect.of(run)) : [];
}

/** The effects that bring a position out of its fold. */
export function unfoldAt(state: EditorState, position: number): StateEffect<Span>[] {
  const effects: StateEffect<Span>[] = [];
  foldedRanges(state).between(position, position, (from, to) => void effects.push(unfoldEffect.of({ from, to })));
  return effects;
}

function laterKernels(state: EditorState, { from, to }: Span): string {
  const names = state.sliceDoc(from, to).split("\n").slice(1).map((line) => KERNEL.exec(line)?.[1]);
  return names.map((name) => (name ? `, ${name}` : "")).join("");
}

function placeholder(_: EditorView, unfold: (event: Event) => void, names: string): HTMLElement {
  const dots = Object.assign(document.createElement("span"), { className: "fold-dots", textContent: "···" });
  const folded = Object.assign(document.createElement("span"), { className: "fold", title: "Show the kernels" });
  folded.append(names, dots);
  folded.addEventListener("click", unfold);
  return folded;
}

export const hideNotes = StateEffect.define<boolean>();

/** Every run of lesson comments, but for the title on the first line. */
function noteRuns(doc: Text): DecorationSet {
  const runs: Span[] = [];
  for (let number = 2; number <= doc.lines; number++) {
    const { from, to, text } = doc.line(number);
    if (!NOTE.test(text)) continue;
    const previous = runs.at(-1);
    if (previous?.to === from - 1) previous.to = to;
    else runs.push({ from, to });
  }
  return Decoration.set(runs.map(({ from, to }) => Decoration.replace({ block: true }).range(from, to)));
}

// A note comes out of hiding when the caret enters it or an edit touches it, so nothing is changed unseen.
const hiddenNotes = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(hidden, { changes, effects, state, selection }) {
    const order = effects.find((effect) => effect.is(hideNotes));
    if (order) return order.value ? noteRuns(state.doc) : Decoration.none;
    const caret = selection?.main.head ?? -1;
    return hidden
      .update({ filter: (from, to) => !changes.touchesRange(from, to) })
      .map(changes)
      .update({ filter: (from, to) => caret < from || caret > to });
  },
  provide: (field) => EditorView.decorations.from(field),
});

export const folding: Extension = [
  hiddenNotes,
  foldService.of(({ doc }, start) => kernelSpan(doc, doc.lineAt(start))),
  codeFolding({ preparePlaceholder: laterKernels, placeholderDOM: placeholder }),
  foldGutter({ openText: "⌄", closedText: "›" }),
];
