//! Text to tokens. A kernel or `wgsl` block is one token, since its inside is another language.

use super::source::{Parsed, Span};
use super::syntax::Binary;
use crate::kernel::hidden_line_break;
use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0B\x0C\u{A0}\u{2000}-\u{200B}\u{202F}\u{2060}\u{3000}\u{FEFF}]")]
pub(super) enum Kind {
    #[regex(r"[\r\n]")]
    LineEnd,
    #[token("//", line_comment)]
    LineComment,
    #[token("/*", block_comment)]
    BlockComment,
    #[regex(r"[A-Za-z_]", word)]
    #[regex(r"[\u{AA}\u{B5}\u{C0}-\u{D6}\u{D8}-\u{F6}\u{F8}-\u{1FFF}\u{3040}-\u{D7FF}]", word)]
    Word,
    #[regex(r"\.?[0-9]", number)]
    Number,
    #[regex("[\"“”„]", string)]
    Text,
    #[token("(")]
    OpenParenthesis,
    #[token(")")]
    CloseParenthesis,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("?")]
    Question,
    #[token("!")]
    Bang,
    #[token("~")]
    Tilde,
    #[token("=")]
    Equals,
    #[regex(r"[-+*/%&|^<>]|<<|>>|&&|\|\||[<>=!]=|\.\.", |lexer| lexer.slice().parse().ok())]
    Operator(Binary),
    #[regex(r"([-+*/%&|^]|<<|>>)=", |lexer| lexer.slice().trim_end_matches('=').parse().ok())]
    Update(Binary),
    Kernel,
    /// Its span is the inside of the braces.
    Wgsl,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
}

/// The last is [`Kind::End`].
pub(super) fn tokenize(text: &str) -> Parsed<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut lexer = Kind::lexer(text);
    let mut starts_line = true;
    while let Some(kind) = lexer.next() {
        let span = Span::of(lexer.span());
        match kind.map_err(|()| stray(text, lexer.span().start))? {
            Kind::LineEnd => starts_line = true,
            Kind::BlockComment => starts_line |= lexer.slice().contains('\n'),
            Kind::LineComment if let Some(at) = hidden_line_break(lexer.slice()) => {
                return Err(stray(text, lexer.span().start + at));
            }
            Kind::LineComment => {}
            kind => {
                tokens.push(Token { kind, span, starts_line: std::mem::take(&mut starts_line) });
                fold_foreign_block(&mut tokens, &mut lexer)?;
            }
        }
    }
    let end = text.trim_end().len();
    tokens.push(Token { kind: Kind::End, span: Span::of(end..end), starts_line: true });
    Ok(tokens)
}

/// Once the tokens end in `kernel NAME` or `wgsl {`, takes the whole declaration as one token.
fn fold_foreign_block(tokens: &mut Vec<Token>, lexer: &mut Lexer<Kind>) -> Parsed<()> {
    let [before @ .., keyword, last] = tokens.as_mut_slice() else { return Ok(()) };
    let (kind, depth) = match (&lexer.source()[keyword.span.range()], last.kind) {
        ("kernel", Kind::Word) if !last.starts_line => (Kind::Kernel, 0),
        ("wgsl", Kind::OpenBrace) => (Kind::Wgsl, 1),
        _ => return Ok(()),
    };
    let follows_statement = before.last().is_none_or(|previous| {
        matches!(previous.kind, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace | Kind::Kernel | Kind::Wgsl)
    });
    if !keyword.starts_line && !follows_statement {
        return Ok(());
    }
    let unclosed = || keyword.span.to(last.span).syntax("this block is never closed", "add the missing `}`");
    lexer.bump(closing_brace(lexer.remainder(), depth).ok_or_else(unclosed)? + 1);
    let end = lexer.span().end as u32;
    keyword.kind = kind;
    keyword.span = match kind {
        Kind::Wgsl => Span { start: last.span.end, end: end - 1 },
        _ => Span { start: keyword.span.start, end },
    };
    tokens.pop();
    Ok(())
}

/// Finds the brace that ends a stretch of WGSL, whose block comments nest.
fn closing_brace(wgsl: &str, mut depth: u32) -> Option<usize> {
    let (mut at, mut comments) = (0, 0u32);
    loop {
        match &wgsl.as_bytes()[at..] {
            [] => return None,
            [b'/', b'*', ..] => (at, comments) = (at + 1, comments + 1),
            [b'*', b'/', ..] if comments > 0 => (at, comments) = (at + 1, comments - 1),
            _ if comments > 0 => {}
            [b'/', b'/', ..] => at += wgsl[at..].find(['\n', '\u{85}', '\u{2028}', '\u{2029}'])?,
            [b'{', ..] => depth += 1,
            [b'}', ..] if depth <= 1 => return Some(at),
            [b'}', ..] => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

fn take_while(lexer: &mut Lexer<Kind>, wanted: impl Fn(char) -> bool) {
    let rest = lexer.remainder();
    lexer.bump(rest.len() - rest.trim_start_matches(wanted).len());
}

fn line_comment(lexer: &mut Lexer<Kind>) {
    take_while(lexer, |character| !matches!(character, '\n' | '\r'));
}

fn block_comment(lexer: &mut Lexer<Kind>) -> bool {
    lexer.remainder().find("*/").map(|end| lexer.bump(end + 2)).is_some()
}

fn continues_word(character: char) -> bool {
    character == '_' || character.is_alphanumeric() || unicode_normalization::char::is_combining_mark(character)
}

fn word(lexer: &mut Lexer<Kind>) {
    take_while(lexer, continues_word);
}

/// Takes a suffix or unit too, but leaves the dots of `0..4`.
fn number(lexer: &mut Lexer<Kind>) {
    word(lexer);
    if lexer.remainder().starts_with('.') && !lexer.remainder().starts_with("..") {
        lexer.bump(1);
        word(lexer);
    }
    let awaits_exponent = lexer.slice().ends_with(['e', 'E']) && !lexer.slice().contains(['x', 'X']);
    if awaits_exponent && lexer.remainder().starts_with(['+', '-']) {
        lexer.bump(1);
        word(lexer);
    }
}

/// A string that opens with a curly quote, as pasted from a slide, closes with any double quote.
fn string(lexer: &mut Lexer<Kind>) -> bool {
    let curly = lexer.slice() != "\"";
    let mut escaped = false;
    for (at, character) in lexer.remainder().char_indices().take_while(|&(_, character)| character != '\n') {
        if !escaped && (character == '"' || curly && matches!(character, '“' | '”')) {
            lexer.bump(at + character.len_utf8());
            return true;
        }
        escaped = !escaped && character == '\\';
    }
    false
}

fn stray(text: &str, at: usize) -> Box<crate::model::Diagnostic> {
    let rest = &text[at..];
    let character = rest.chars().next().unwrap_or_default();
    let span = Span::of(at..at + character.len_utf8());
    let (name, help) = match character {
        '/' => return span.syntax("this comment is never closed", "end it with `*/`"),
        '"' | '“' | '”' | '„' => {
            let curly = rest[span.range().len()..].lines().next().is_some_and(|line| line.contains(['“', '”']));
            let help = if curly { "a curly quote (”) cannot close it: type `\"`" } else { "end it with `\"`" };
            return span.syntax("this string is not closed on its line", help);
        }
        '\'' | '`' => ("quote", "put strings in double quotes"),
        '‘' | '’' => ("curly quote", "put strings in straight double quotes"),
        '–' | '—' | '−' | '‐' | '‑' => ("dash", "type a plain `-`"),
        '…' => ("ellipsis", "write a range as `a..b`"),
        '×' => ("multiplication sign", "type `*`"),
        '#' => ("character", "start a comment with `//`"),
        '\u{85}' | '\u{2028}' | '\u{2029}' => ("line separator", "replace it with an ordinary line break"),
        '\0' => ("control character", "save the file as UTF-8 text"),
        _ => ("character", "remove it"),
    };
    span.syntax(format!("unexpected {name} `{}` (U+{:04X})", character.escape_debug(), character as u32), help)
}
