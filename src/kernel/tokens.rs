//! Splits kernel text into just enough tokens to rewrite it and to bound it before naga sees it.

use super::errors::diagnostic;
use crate::model::{Code, Diagnostic};
use std::borrow::Cow;
use std::ops::Range;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// One ASCII character, so `>=` is two tokens.
    Symbol(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn span(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn is(&self, symbol: u8) -> bool {
        self.kind == Kind::Symbol(symbol)
    }

    /// The token's text, with accents composed so that both ways of typing them give one name.
    pub fn text<'a>(&self, source: &'a str) -> Cow<'a, str> {
        let text = &source[self.span()];
        if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
    }

    pub fn word<'a>(&self, source: &'a str) -> Option<Cow<'a, str>> {
        (self.kind == Kind::Word).then(|| self.text(source))
    }
}

/// The words among `tokens`.
pub fn words<'a>(source: &'a str, tokens: &[Token]) -> impl Iterator<Item = Cow<'a, str>> {
    tokens.iter().filter_map(|token| token.word(source))
}

pub fn tokenize(source: &str, range: Range<usize>) -> Result<Vec<Token>, Diagnostic> {
    let source = &source[..range.end];
    let mut tokens = Vec::new();
    let mut start = range.start;
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let unclosed = || diagnostic(Code::Syntax, start..start + 2, "this comment is never closed with `*/`");
        let (kind, length) = match first {
            '/' if starts_comment(rest) => (None, comment_length(rest).ok_or_else(unclosed)?),
            _ if is_blank(first) => (None, first.len_utf8()),
            '0'..='9' => (Some(Kind::Number), number_length(rest)),
            _ if first.is_alphabetic() || first == '_' => (Some(Kind::Word), word_length(rest)),
            _ if "(){}[]<>+-*/%&|^~!=.,:;@".contains(first) => (Some(Kind::Symbol(first as u8)), 1),
            _ => return Err(stray_character(first, start)),
        };
        if let Some(at) = hidden_line_break(&rest[..length]).filter(|_| rest.starts_with("//")) {
            return Err(stray_character(rest[at..].chars().next().unwrap_or_default(), start + at));
        }
        tokens.extend(kind.map(|kind| Token { kind, start, end: start + length }));
        start += length;
    }
    Ok(tokens)
}

/// Includes the spaces that come with text pasted from slides.
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
}

/// Where a line comment has one of Unicode's line separators with more text after it. Some editors show that text as
/// a new line of code, and others as part of the comment.
pub fn hidden_line_break(comment: &str) -> Option<usize> {
    comment.trim_end().find(['\u{85}', '\u{2028}', '\u{2029}'])
}

fn starts_comment(text: &str) -> bool {
    text.starts_with("//") || text.starts_with("/*")
}

/// Block comments nest in WGSL.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

fn word_length(text: &str) -> usize {
    text.find(|next: char| !(next.is_alphanumeric() || next == '_' || is_combining_mark(next))).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let exponent = if text.starts_with("0x") || text.starts_with("0X") { b'p' } else { b'e' };
    let bytes = text.as_bytes();
    let continues = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_',
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

fn stray_character(character: char, at: usize) -> Diagnostic {
    let (name, help) = match character {
        '\u{2018}' | '\u{2019}' | '\u{201c}' | '\u{201d}' => ("the curly quote", "WGSL has no strings; remove it"),
        '"' | '\'' => ("the quote", "WGSL has no strings; remove it"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("the typographic dash", "type a plain `-`"),
        '\u{d7}' | '\u{b7}' | '\u{2217}' => ("the multiplication sign", "type `*`"),
        '\u{2264}' | '\u{2265}' | '\u{2260}' => ("the comparison sign", "type `<=`, `>=` or `!=`"),
        '\u{85}' | '\u{2028}' | '\u{2029}' => ("the line separator", "replace it with an ordinary line break"),
        '?' => ("the character", "WGSL has no `?:`; write `select(if_false, if_true, condition)`"),
        '#' => ("the character", "WGSL has no preprocessor; comments start with `//`"),
        _ => ("the character", "remove it, or put it in a comment"),
    };
    let is_invisible = character.is_control() || character.is_whitespace();
    let shown = if is_invisible { character.escape_default().to_string() } else { character.to_string() };
    let message = format!("{name} `{shown}` (U+{:04X}) cannot appear in a kernel", u32::from(character));
    diagnostic(Code::Wgsl, at..at + character.len_utf8(), message).with_help(help)
}
