// A compile error's message, written out under its line.

import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

export interface Problem {
  line: number;
  /** The first column and the one past the last, counted from 1. Only compile errors have them. */
  columns?: [number, number];
  severity: "error" | "warning" | "hint";
  message: string;
}

export const showProblems = StateEffect.define<Problem[]>();

/** Only the first gets a note: the rest often follow from it. */
function firstNote({ doc }: EditorState, problems: Problem[]): DecorationSet {
  const first = problems.find(({ columns }) => columns);
  if (!first) return Decoration.none;
  // The style sheet draws it. An element among the lines could be selected and typed over, taking text with it.
  const note = Decoration.line({ class: "problem-note", attributes: { "data-message": first.message } });
  return Decoration.set(note.range(doc.line(first.line).from));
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
