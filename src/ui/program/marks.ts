// What the run marks in the text: each thread's current line, the selected line, and buffers' names.

import { syntaxTree } from "@codemirror/language";
import { type EditorState, type Extension, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { HOST_NAME } from "./language";

export interface CurrentLine {
  line: number;
  /** The thread's id, where there are several threads to tell apart. */
  thread?: number;
  /** Whether this is the thread that moved last. */
  active: boolean;
}

export interface Marks {
  current: CurrentLine[];
  selected: number[];
}

/** Each name with its colour's number. */
export type BufferColours = [string, number][];

/** A field that holds whatever its effect last gave it. */
function settable<Value>(initial: Value) {
  const set = StateEffect.define<Value>();
  const field = StateField.define<Value>({
    create: () => initial,
    update: (value, { effects }) => effects.reduce((kept, effect) => (effect.is(set) ? effect.value : kept), value),
  });
  return { set, field };
}

export const marks = settable<Marks>({ current: [], selected: [] });
export const bufferColours = settable<ReadonlyMap<string, number>>(new Map());

export function hasLine(state: EditorState, line: number): boolean {
  return line >= 1 && line <= state.doc.lines;
}

/** The class of each marked line, with the line's start. */
export function lineClasses(state: EditorState): [number, string][] {
  const { current, selected } = state.field(marks.field);
  const classes = [
    ...selected.map((line) => [line, "line-selected"] as const),
    ...current.map(({ line, active }) => [line, active ? "line-current" : "line-of-other-thread"] as const),
  ];
  return classes.filter(([line]) => hasLine(state, line)).map(([line, name]) => [state.doc.line(line).from, name]);
}

const lineDecorations = EditorView.decorations.compute([marks.field, "doc"], (state) =>
  Decoration.set(
    lineClasses(state).map(([start, name]) => Decoration.line({ class: name }).range(start)),
    true,
  ),
);

function colourNames({ state, visibleRanges }: EditorView): DecorationSet {
  const colours = state.field(bufferColours.field);
  const found: Range<Decoration>[] = [];
  for (const range of visibleRanges) {
    syntaxTree(state).iterate({
      ...range,
      enter({ name, from, to }) {
        const colour = name === HOST_NAME ? colours.get(state.sliceDoc(from, to)) : undefined;
        if (colour === undefined) return;
        const attributes = { style: `--buffer: var(--buffer-${colour})` };
        found.push(Decoration.mark({ class: "syntax-buffer", attributes }).range(from, to));
      },
    });
  }
  return Decoration.set(found, true);
}

const colouredNames = ViewPlugin.define(
  (view) => ({
    decorations: colourNames(view),
    update({ startState, state, viewportChanged, view }: ViewUpdate) {
      const recoloured = startState.field(bufferColours.field) !== state.field(bufferColours.field);
      if (recoloured || viewportChanged || syntaxTree(startState) !== syntaxTree(state)) {
        this.decorations = colourNames(view);
      }
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);

export const runMarks: Extension = [marks.field, bufferColours.field, lineDecorations, colouredNames];
