//! Bounds how deep WGSL goes, on its tokens, because naga parses and lowers it by recursion.

use super::errors::diagnostic;
use super::tokens::{Kind, Token};
use crate::model::{Code, Diagnostic};

/// Of blocks, `else if` arms, types and declarations that use one another.
pub const MAX_NESTING: usize = 120;
/// Of blocks and brackets together, a little under what naga's parser takes.
const MAX_BRACKETS: usize = 190;
const MAX_EXPRESSION_DEPTH: usize = 512;
/// naga may spell out every element of a constant array, so absurd lengths are refused before it does.
const MAX_ARRAY_LENGTH: u64 = 1 << 20;

/// Operators from the loosest to the tightest binding.
#[derive(Clone, Copy)]
enum Level {
    Logical,
    Comparing,
    Adding,
    Multiplying,
    Unary,
}

const LEVELS: usize = Level::Unary as usize + 1;

/// The inside of a pair of brackets, up to the current token.
#[derive(Default)]
struct Group {
    opener: u8,
    /// The blocks and `else if` arms around it.
    nesting: usize,
    /// The `else if` arms so far in the current statement.
    arms: usize,
    /// For each level, the operators in the current chain of that level, and in the longest so far.
    chain: [usize; LEVELS],
    longest: [usize; LEVELS],
    deepest_child: usize,
    deepest_part: usize,
}

impl Group {
    fn operator(&mut self, level: Level) {
        let level = level as usize;
        self.chain[level] += 1;
        self.chain[level + 1..].fill(0);
        self.longest[level] = self.longest[level].max(self.chain[level]);
    }

    /// At least the height of the tallest expression in it.
    fn depth(&self) -> usize {
        self.deepest_part.max(self.longest.iter().sum::<usize>() + self.deepest_child)
    }

    fn next_part(&mut self) {
        *self = Group {
            deepest_part: self.depth(),
            opener: self.opener,
            nesting: self.nesting,
            arms: self.arms,
            ..Group::default()
        };
    }
}

#[derive(Default)]
struct Groups {
    current: Group,
    outer: Vec<Group>,
}

impl Groups {
    fn open(&mut self, opener: u8) {
        let nesting = self.current.nesting + if opener == b'{' { self.current.arms + 1 } else { 0 };
        self.outer.push(std::mem::replace(&mut self.current, Group { opener, nesting, ..Group::default() }));
    }

    fn close(&mut self) {
        let Some(parent) = self.outer.pop() else { return };
        let child = std::mem::replace(&mut self.current, parent);
        if child.opener != b'{' {
            self.current.deepest_child = self.current.deepest_child.max(child.depth() + 1);
        }
    }

    /// A `<` after a variable that shadows a type's name was a comparison after all.
    fn close_templates(&mut self) {
        while self.current.opener == b'<' {
            self.close();
        }
    }

    fn symbol(&mut self, symbol: u8, previous: Option<&Token>, source: &str) {
        let after_value =
            previous.is_some_and(|token| !matches!(token.kind, Kind::Symbol(_)) || token.is(b')') || token.is(b']'));
        let doubled = previous.is_some_and(|token| token.is(symbol));
        match symbol {
            b'<' if previous.is_some_and(|token| takes_template(&source[token.span()])) => self.open(symbol),
            b'>' if self.current.opener == b'<' => self.close(),
            b'(' => self.open(symbol),
            b'[' => {
                self.current.operator(Level::Unary);
                self.open(symbol);
            }
            b'{' => {
                self.close_templates();
                self.current.next_part();
                self.open(symbol);
            }
            b')' | b']' | b'}' => {
                self.close_templates();
                self.close();
            }
            b';' => {
                self.close_templates();
                self.current.next_part();
            }
            b',' => self.current.next_part(),
            b'&' | b'|' | b'^' if after_value => self.current.operator(Level::Logical),
            b'<' | b'>' | b'=' if !doubled => self.current.operator(Level::Comparing),
            b'+' | b'-' if after_value => self.current.operator(Level::Adding),
            b'*' | b'/' | b'%' if after_value => self.current.operator(Level::Multiplying),
            _ => self.current.operator(Level::Unary),
        }
    }

    fn excess(&self) -> Option<String> {
        if self.current.nesting > MAX_NESTING {
            Some(format!("WGSL blocks and `else if` arms are limited to a nesting of {MAX_NESTING}"))
        } else if self.outer.len() > MAX_BRACKETS {
            Some(format!("WGSL brackets are limited to a nesting of {MAX_BRACKETS}"))
        } else if self.current.depth() > MAX_EXPRESSION_DEPTH {
            Some(format!("a WGSL expression is limited to a depth of {MAX_EXPRESSION_DEPTH}"))
        } else {
            None
        }
    }
}

pub fn check(source: &str, tokens: &[Token]) -> Result<(), Diagnostic> {
    let mut groups = Groups::default();
    for (at, token) in tokens.iter().enumerate() {
        let previous = tokens[..at].last();
        let text = &source[token.span()];
        match token.kind {
            Kind::Symbol(symbol) => groups.symbol(symbol, previous, source),
            Kind::Word if text == "if" && previous.is_some_and(|token| &source[token.span()] == "else") => {
                groups.current.arms += 1;
            }
            Kind::Word if text != "else" && previous.is_some_and(|token| token.is(b'}') || token.is(b';')) => {
                groups.current.arms = 0;
            }
            Kind::Number if groups.current.opener == b'<' => check_length(text, token)?,
            _ => {}
        }
        if let Some(message) = groups.excess() {
            return Err(diagnostic(Code::Limit, token.span(), message)
                .with_help("split it up with `let`, a loop or a `switch`"));
        }
    }
    Ok(())
}

fn check_length(text: &str, token: &Token) -> Result<(), Diagnostic> {
    if text.trim_end_matches(['u', 'i']).parse::<u64>().is_ok_and(|length| length > MAX_ARRAY_LENGTH) {
        let message = format!("an array of {text} elements is past the limit on a kernel's local variables, 64 KiB");
        return Err(diagnostic(Code::Limit, token.span(), message).with_help("pass it as an array parameter"));
    }
    Ok(())
}

fn takes_template(word: &str) -> bool {
    matches!(word, "array" | "atomic" | "bitcast" | "ptr" | "var" | "vec2" | "vec3" | "vec4")
        || matches!(word.as_bytes(), [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4'])
}
