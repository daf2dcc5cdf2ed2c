// A compile error's message, written out under its line.

import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

export interface Problem {
  line: number;
  /** The first column and the one past the last, counted from 1. Only compile errors have them. */
  columns?: [number, number];
  severity: "error" | "warning" | "hint";
  message: string;
}

class Note extends WidgetType {
  constructor(readonly message: string) {
    super();
  }

  override eq(other: Note): boolean {
    return other.message === this.message;
  }

  override toDOM(): HTMLElement {
    // Drawn by the style sheet, so that it is no part of the text that is copied or read out.
    const note = Object.assign(document.createElement("div"), { className: "problem-note" });
    note.dataset["message"] = this.message;
    return note;
  }
}

export const showProblems = StateEffect.define<Problem[]>();

/** Only the first gets a note: the rest often follow from it. */
function firstNote({ doc }: EditorState, problems: Problem[]): DecorationSet {
  const first = problems.find(({ columns }) => columns);
  if (!first) return Decoration.none;
  const note = Decoration.widget({ widget: new Note(first.message), block: true, side: 1 });
  return Decoration.set(note.range(doc.line(first.line).to));
}

export const problemNotes = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(notes, { docChanged, effects, state }) {
    const problems = effects.find((effect) => effect.is(showProblems));
    if (problems) return firstNote(state, problems.value);
    return docChanged ? Decoration.none : notes;
  },
  provide: (field) => EditorView.decorations.from(field),
});
