// The margin: line numbers, an arrow or an id for each host thread, and breakpoints that follow their lines.

import { type EditorState, type Extension, RangeSet, StateEffect, StateField } from "@codemirror/state";
import {
  type BlockInfo,
  type EditorView,
  GutterMarker,
  gutter,
  gutterLineClass,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { hasLine, lineClasses, marks } from "./marks";

class LineClass extends GutterMarker {
  constructor(override readonly elementClass: string) {
    super();
  }

  override eq(other: LineClass): boolean {
    return other.elementClass === this.elementClass;
  }
}

class ThreadMarker extends GutterMarker {
  constructor(readonly thread: number | undefined) {
    super();
  }

  override eq(other: ThreadMarker): boolean {
    return other.thread === this.thread;
  }

  override toDOM(): Node {
    const marker = document.createElement("span");
    marker.className = this.thread === undefined ? "thread-arrow" : "thread-id";
    marker.textContent = this.thread?.toString() ?? "";
    if (this.thread !== undefined) marker.title = `Thread ${this.thread} is here`;
    return marker;
  }
}

const BREAKPOINT = new LineClass("line-breakpoint");

const setBreakpoints = StateEffect.define<number[]>();

export const setStops = StateEffect.define<Uint32Array>();

/** The lines on which a run can stop. None are known from an edit until the text has compiled again. */
const stops = StateField.define<Uint32Array>({
  create: () => new Uint32Array(),
  update: (lines, { docChanged, effects }) =>
    effects.find((effect) => effect.is(setStops))?.value ?? (docChanged ? new Uint32Array() : lines),
});

/** Where a breakpoint on `line` belongs: there or on the next line that can stop, if there is one. */
function nextStop(state: EditorState, line: number): number[] {
  const known = state.field(stops);
  const stop = known.length > 0 ? known.find((other) => other >= line) : line;
  return stop !== undefined && hasLine(state, stop) ? [stop] : [];
}

const breakpoints = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(kept, { changes, effects, state }) {
    const lines = effects.find((effect) => effect.is(setBreakpoints))?.value ?? linesOf(kept.map(changes), state);
    const starts = [...new Set(lines.flatMap((line) => nextStop(state, line)))].map((line) => state.doc.line(line).from);
    return RangeSet.of(
      starts.map((start) => BREAKPOINT.range(start)),
      true,
    );
  },
  provide: (field) => gutterLineClass.from(field),
});

function linesOf(markers: RangeSet<GutterMarker>, state: EditorState): number[] {
  const lines = new Set<number>();
  for (const cursor = markers.iter(); cursor.value; cursor.next()) lines.add(state.doc.lineAt(cursor.from).number);
  return [...lines];
}

export function breakpointLines(state: EditorState): number[] {
  return linesOf(state.field(breakpoints, false) ?? RangeSet.empty, state);
}

function toggleBreakpoint(view: EditorView, position: number): boolean {
  const lines = new Set(breakpointLines(view.state));
  for (const line of nextStop(view.state, view.state.doc.lineAt(position).number)) {
    if (!lines.delete(line)) lines.add(line);
  }
  view.dispatch({ effects: setBreakpoints.of([...lines]) });
  return true;
}

function threadMarkers({ state }: EditorView): RangeSet<GutterMarker> {
  const current = state.field(marks.field).current.filter(({ line }) => hasLine(state, line));
  return RangeSet.of(
    current.map(({ line, thread }) => new ThreadMarker(thread).range(state.doc.line(line).from)),
    true,
  );
}

export function margin(withBreakpoints: boolean): Extension {
  const mousedown = (view: EditorView, line: BlockInfo) => withBreakpoints && toggleBreakpoint(view, line.from);
  const f9 = keymap.of([{ key: "F9", run: (view) => toggleBreakpoint(view, view.state.selection.main.head) }]);
  return [
    withBreakpoints ? [stops, breakpoints, f9] : [],
    gutter({ class: "thread-gutter", markers: threadMarkers, renderEmptyElements: true, domEventHandlers: { mousedown } }),
    lineNumbers({ domEventHandlers: { mousedown } }),
    gutterLineClass.compute([marks.field, "doc"], (state) =>
      RangeSet.of(
        lineClasses(state).map(([start, name]) => new LineClass(name).range(start)),
        true,
      ),
    ),
  ];
}
