//! Splits a lesson's prose into plain text, `code` and words that the glossary explains.

use super::{GLOSSARY, Term};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece<'a> {
    Text(&'a str),
    Code(&'a str),
    Term(&'a str, &'static Term),
}

/// Marks each term once, where it first appears.
pub fn pieces(prose: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut unmarked: Vec<&Term> = GLOSSARY.iter().collect();
    let mut rest = prose;
    while let Some((text, (code, after))) = rest.split_once('`').and_then(|(a, b)| Some((a, b.split_once('`')?))) {
        mark_terms(text, &mut unmarked, &mut pieces);
        pieces.push(Piece::Code(code));
        rest = after;
    }
    mark_terms(rest, &mut unmarked, &mut pieces);
    pieces
}

/// All that it marks as code.
pub fn quoted_names(prose: &str) -> impl Iterator<Item = &str> {
    prose.split('`').skip(1).step_by(2)
}

fn mark_terms<'a>(text: &'a str, unmarked: &mut Vec<&'static Term>, pieces: &mut Vec<Piece<'a>>) {
    let (mut plain_from, mut in_word) = (0, false);
    for (at, letter) in text.char_indices() {
        let starts_word = !std::mem::replace(&mut in_word, letter.is_alphanumeric());
        if at < plain_from || !starts_word {
            continue;
        }
        let lengths = unmarked.iter().enumerate().filter_map(|(index, term)| Some((term.begins(&text[at..])?, index)));
        if let Some((length, index)) = lengths.max() {
            pieces.extend((plain_from < at).then(|| Piece::Text(&text[plain_from..at])));
            pieces.push(Piece::Term(&text[at..at + length], unmarked.remove(index)));
            plain_from = at + length;
        }
    }
    pieces.extend((plain_from < text.len()).then(|| Piece::Text(&text[plain_from..])));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(prose: &str) -> String {
        let mark = |piece| match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Code(code) => format!("<{code}>"),
            Piece::Term(word, term) => format!("[{word}={}]", term.forms[0]),
        };
        pieces(prose).into_iter().map(mark).collect()
    }

    #[test]
    fn the_longest_form_is_marked_once_and_never_inside_code_or_a_word() {
        assert_eq!(
            marked("Host accessors, `leaf` leaves, a leaf, leafy raw RAW é `"),
            "[Host accessors=accessor], <leaf> [leaves=leaf], a leaf, leafy raw [RAW=RAW] é `"
        );
    }
}
