// Highlighting and indentation for `.dag`, the WGSL inside it, and C++.
// A grammar of standard C++ would stumble on each `__global__` and `<<<`, so C++ too is taken a token at a time.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

export type Dialect = "dag" | "wgsl" | "cpp";

/** The name of the syntax nodes that may be host variables. */
export const HOST_NAME = "hostName";

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));

export const KEYWORDS: Record<Dialect, ReadonlySet<string>> = {
  dag: words(
    "break continue device else false fn for if in kernel let return set thread true try use wgsl while workspace_size",
  ),
  wgsl: words(
    "alias break case const continue continuing default else false fn for if let local loop no_init read read_write " +
      "return struct switch true var while workgroup write",
  ),
  cpp: words(
    "__constant__ __device__ __forceinline__ __global__ __host__ __managed__ __restrict__ __shared__ alignas auto break " +
      "case catch class concept const const_cast constexpr continue decltype default delete do dynamic_cast else enum " +
      "explicit extern false final for friend goto if inline mutable namespace new noexcept nullptr operator override " +
      "private protected public reinterpret_cast requires return sizeof static static_assert static_cast struct switch " +
      "template this throw true try typedef typename union using virtual volatile while",
  ),
};

const TYPE = /^(?:[fiu]32|bool|atomic|vec[234][fiu]?|mat[234]x[234]f?)$/;
const CPP_TYPE = /^(?:void|bool|char|short|int|long|float|double|half|signed|unsigned|dim3|(?:u?int|float|double)[234]|\w+_t)$/;
const CPP_NUMBER = /^\.?\d(?:[ep][+-]|[\w.'])*/i;
const NUMBER = /^(?:0x[\da-f_]+|\d[\d_]*(?:\.(?!\.)\d*)?(?:e[+-]?\d+)?)(?:\s?(?:[kmg]i?b|b|[num]s)\b|[fiu]\b)?/i;

interface State {
  braces: number;
  brackets: number;
  inComment: boolean;
  /** The brace depth of the `kernel` or `wgsl` keyword, until its block closes. */
  kernelAt: number | null;
}

function comment(stream: StringStream, state: State): string | null {
  if (state.inComment || stream.match("/*")) {
    state.inComment = !stream.match(/^.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return "comment";
  }
  if (stream.match(/^\/\/@.*/)) return "meta";
  return stream.match(/^\/\/.*/) ? "comment" : null;
}

function word(text: string, isCall: boolean, dialect: Dialect, state: State): string | null {
  const spoken = state.kernelAt === null ? dialect : "wgsl";
  if (spoken === "dag" && (text === "kernel" || text === "wgsl")) state.kernelAt = state.braces;
  if (KEYWORDS[spoken].has(text)) return "keyword";
  if ((dialect === "cpp" ? CPP_TYPE : TYPE).test(text)) return "typeName";
  return spoken === "wgsl" || isCall ? null : HOST_NAME;
}

function punctuation(mark: string | undefined, state: State): void {
  if (mark === "(" || mark === "[") state.brackets++;
  if (mark === ")" || mark === "]") state.brackets = Math.max(0, state.brackets - 1);
  if (mark === "{") state.braces++;
  if (mark === "}") {
    state.braces = Math.max(0, state.braces - 1);
    if (state.braces === state.kernelAt) state.kernelAt = null;
  }
}

function cppToken(stream: StringStream): string | undefined {
  if (stream.match(/^#\s*\w+/) || stream.match(/^(?:<<<|>>>(?=\s*\())/)) return "keyword";
  const isHeader = /^\s*#\s*include/.test(stream.string) && stream.match(/^<[^>]*>/);
  if (isHeader || stream.match(/^'(?:[^'\\]|\\.)+'/)) return "string";
  return stream.match(CPP_NUMBER) ? "number" : undefined;
}

function token(stream: StringStream, state: State, dialect: Dialect): string | null {
  if (stream.eatSpace()) return null;
  const remark = comment(stream, state);
  if (remark) return remark;
  if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
  const particular = dialect === "cpp" && cppToken(stream);
  if (particular) return particular;
  if (stream.match(NUMBER)) return "number";
  if (stream.match(/^@\w+/)) return "keyword";
  // A member or a range's dots, neither of which is a variable.
  if (stream.match(dialect === "cpp" ? /^(?:\.|->|::)[a-z_]\w*/i : /^\.(?:\.|[a-z_]\w*)/i)) return null;
  if (stream.match(/^[\p{L}_][\p{L}\p{N}_]*/u)) {
    // In C++, brackets may follow a variable that is being constructed.
    const isCall = dialect !== "cpp" && Boolean(stream.match(/^(?:\(|:(?!:))/, false));
    return word(stream.current(), isCall, dialect, state);
  }
  punctuation(stream.next() ?? undefined, state);
  return null;
}

// Hues belong to buffers, so the syntax gets by on weight and shade.
const STYLE = HighlightStyle.define([
  { tag: tags.comment, class: "syntax-comment" },
  { tag: tags.meta, class: "syntax-directive" },
  { tag: tags.keyword, class: "syntax-keyword" },
  { tag: tags.typeName, class: "syntax-type" },
  { tag: [tags.string, tags.number], class: "syntax-literal" },
]);

export function language(dialect: Dialect): Extension {
  const parser = StreamLanguage.define<State>({
    name: dialect,
    startState: () => ({ braces: 0, brackets: 0, inComment: false, kernelAt: null }),
    token: (stream, state) => token(stream, state, dialect),
    indent: (state, after, { unit }) => unit * Math.max(0, state.braces + state.brackets - Number(/^[})\]]/.test(after))),
    tokenTable: { [HOST_NAME]: tags.variableName },
    languageData: { commentTokens: { line: "//" }, indentOnInput: /^\s*\}$/ },
  });
  return [parser, syntaxHighlighting(STYLE)];
}
