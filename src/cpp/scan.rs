//! The little that must be known of a C++ text before the compiler has seen it.

use std::ops::Range;

/// An `#include` line, whether or not an `#if` lets it through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    pub path: String,
    /// In quotes, it is first looked for beside the file that names it.
    pub is_quoted: bool,
    /// Of the path, with its quotes or brackets.
    pub span: Range<usize>,
}

/// The text with spaces for its comments and for the insides of its literals, so that offsets stay the same.
pub(super) fn code(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['/', '"', '\'']) {
        let (before, from) = rest.split_at(start);
        code.push_str(before);
        let length = hidden_length(&code, from);
        if length == 0 {
            code.push_str(&from[..1]);
        }
        code.extend(from[..length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        rest = &from[length.max(1)..];
    }
    code + rest
}

/// The length of the comment or literal that `from` begins with, or 0.
fn hidden_length(before: &str, from: &str) -> usize {
    let through = |skip: usize, end: &str| from[skip..].find(end).map_or(from.len(), |at| skip + at + end.len());
    match from.as_bytes() {
        [b'/', b'/', ..] => from.find('\n').unwrap_or(from.len()),
        [b'/', b'*', ..] => through(2, "*/"),
        [b'/', ..] => 0,
        // As in 1'000.
        [b'\'', ..] if before.ends_with(|letter: char| letter.is_ascii_hexdigit()) => 0,
        [b'"', ..] if before.ends_with('R') => match from.bytes().take(18).position(|byte| byte == b'(') {
            Some(open) => through(open, &format!("){}\"", &from[1..open])),
            None => quoted_length(from),
        },
        _ => quoted_length(from),
    }
}

/// A literal that is not closed ends with its line.
fn quoted_length(from: &str) -> usize {
    let (quote, mut is_escaped) = (from.as_bytes()[0], false);
    for (at, byte) in from.bytes().enumerate().skip(1) {
        match byte {
            b'\n' if !is_escaped => return at,
            _ if byte == quote && !is_escaped => return at + 1,
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    from.len()
}

pub(super) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Each name or number, with its offset.
pub(super) fn words(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = code.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty());
    words.map(move |word| (word.as_ptr().addr() - code.as_ptr().addr(), word))
}

/// For each line that begins with `#` and this word, the offsets of the rest of that line.
pub(super) fn directives(text: &str, word: &str) -> Vec<Range<usize>> {
    let (code, mut end) = (code(text), 0);
    let rest_of = |line: &str| {
        end += line.len();
        let after_mark = line.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
        let rest = after_mark.strip_prefix('#')?.trim_start().strip_prefix(word)?;
        (!rest.starts_with(is_in_word)).then(|| end - rest.len()..end)
    };
    code.split_inclusive('\n').filter_map(rest_of).collect()
}

pub fn includes(text: &str) -> Vec<Include> {
    let read = |rest: Range<usize>| {
        let operand = text[rest.clone()].trim_start();
        let is_quoted = operand.starts_with('"');
        let (path, _) = operand.strip_prefix(['"', '<'])?.split_once(if is_quoted { '"' } else { '>' })?;
        let start = rest.end - operand.len();
        Some(Include { path: path.into(), is_quoted, span: start..start + path.len() + 2 })
    };
    directives(text, "include").into_iter().filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_are_blanked_in_place() {
        let text = "a /* é\n*/ b // c\nd \"e\\\"//\" f '\"' 1'000 g / h R\"x(\")\n)x\" i \"open\nj";
        let code = code(text);
        assert_eq!(code.len(), text.len());
        let found: Vec<_> = words(&code).map(|(at, word)| &text[at..at + word.len()]).collect();
        assert_eq!(found, ["a", "b", "d", "f", "1", "000", "g", "h", "R", "i", "j"]);
    }

    #[test]
    fn includes_are_found_however_they_are_spaced() {
        let text = "#include<a>\n  #  include \"b c.h\" // d\n// #include <e>\n#include_next <f>\n#include G\n";
        let found: Vec<_> = includes(text).into_iter().map(|include| &text[include.span]).collect();
        assert_eq!(found, ["<a>", "\"b c.h\""]);
    }
}
