// Completion and hover help, from the language's own table of built-ins.

import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  acceptCompletion,
  autocompletion,
  completeAnyWord,
  completionStatus,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import { type EditorView, type Tooltip, hoverTooltip, keymap } from "@codemirror/view";
import { type Dialect, KEYWORDS } from "./language";

export interface HelpEntry {
  name: string;
  signature: string;
  help: string;
  /** Whether it follows a dot. */
  member: boolean;
}

function isProse(state: EditorState, position: number): boolean {
  return ["comment", "meta", "string"].includes(syntaxTree(state).resolveInner(position, -1).name);
}

function followsDot(state: EditorState, position: number): boolean {
  return /(?<!\.)\.$/.test(state.sliceDoc(Math.max(0, position - 2), position));
}

function card(entries: HelpEntry[]): HTMLElement {
  const card = Object.assign(document.createElement("div"), { className: "help-card" });
  for (const { signature, help } of entries) {
    card.append(
      Object.assign(document.createElement("code"), { textContent: signature }),
      Object.assign(document.createElement("p"), { textContent: help }),
    );
  }
  return card;
}

async function complete(entries: HelpEntry[], dialect: Dialect, context: CompletionContext): Promise<CompletionResult | null> {
  const { state, pos, explicit } = context;
  const from = context.matchBefore(/[a-z_]\w*/i)?.from ?? pos;
  const member = followsDot(state, from);
  const inNumber = context.matchBefore(/\b\d[\w.]*/);
  if (isProse(state, pos) || inNumber || (from === pos && !member && !explicit)) return null;
  const offered = entries.filter((entry) => entry.member === member);
  const options = new Map<string, Completion>();
  if (!member) {
    const written = (await completeAnyWord(context))?.options.map(({ label }) => label) ?? [];
    for (const label of [...written, ...KEYWORDS[dialect]]) options.set(label, { label, boost: -1 });
  }
  for (const { name } of offered) {
    options.set(name, { label: name, info: () => card(offered.filter((entry) => entry.name === name)) });
  }
  return { from, options: [...options.values()], validFor: /^\w*$/ };
}

function explain(entries: HelpEntry[], { state }: EditorView, position: number): Tooltip | null {
  const word = state.wordAt(position);
  if (!word || isProse(state, word.to)) return null;
  const [name, member] = [state.sliceDoc(word.from, word.to), followsDot(state, word.from)];
  const matches = entries.filter((entry) => entry.name === name && entry.member === member);
  return matches.length > 0 ? { pos: word.from, end: word.to, create: () => ({ dom: card(matches) }) } : null;
}

/** With no list open, Tab is left to move the focus. */
function acceptFirst(view: EditorView): boolean {
  if (completionStatus(view.state) !== "active") return false;
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

export function help(entries: HelpEntry[], dialect: Dialect): Extension {
  return [
    // Nothing is selected at first, so Enter at the end of a line never picks a word by surprise.
    autocompletion({
      override: [(context) => complete(entries, dialect, context)],
      selectOnOpen: false,
      interactionDelay: 0,
      icons: false,
    }),
    keymap.of([{ key: "Tab", run: acceptFirst }]),
    hoverTooltip((view, position) => explain(entries, view, position), { hideOnChange: true }),
  ];
}
