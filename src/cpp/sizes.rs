//! Finds the constants that set how large a program's problem is, so that the app can offer smaller ones.

use super::scan::{code, directives, is_in_word, words};
use std::ops::Range;

/// A smaller constant is more likely a block's size or a tile's, which other code depends on.
const LEAST: u64 = 1025;
/// A power of two, which keeps a size a multiple of its block's.
const DIVISOR: u64 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Size {
    pub name: String,
    pub value: u64,
    /// Of its expression.
    span: Range<usize>,
}

impl Size {
    pub fn smaller(&self) -> u64 {
        self.value / DIVISOR
    }

    /// `text` is the one that it was found in.
    pub fn shrink(&self, text: &str) -> String {
        format!("{}{}{}", &text[..self.span.start], self.smaller(), &text[self.span.end..])
    }
}

/// Each `#define NAME NUMBER` and `NAME = NUMBER` of an integer type, the largest first.
pub fn sizes(text: &str) -> Vec<Size> {
    let code = code(text);
    let defined = directives(text, "define").into_iter().filter_map(|rest| {
        let (at, name) = words(&code[rest.clone()]).next()?;
        Some((name, rest.start + at + name.len()..rest.end))
    });
    let mut previous = "";
    let declared = words(&code).filter_map(|(at, name)| {
        let is_integer = ["int", "long", "unsigned", "size_t"].contains(&std::mem::replace(&mut previous, name));
        let value = code[at + name.len()..].trim_start().strip_prefix('=').filter(|_| is_integer)?;
        let start = code.len() - value.len();
        Some((name, start..start + value.bytes().take(100).position(|byte| b",;".contains(&byte))?))
    });
    let read = |(name, span): (&str, Range<usize>)| {
        let expression = code[span.clone()].trim_start();
        let start = span.end - expression.len();
        let value = evaluate(expression).filter(|&value| value >= LEAST)?;
        Some(Size { name: name.into(), value, span: start..start + expression.trim_end().len() })
    };
    let mut sizes: Vec<_> = defined.chain(declared).filter_map(read).collect();
    sizes.sort_by_key(|size| std::cmp::Reverse(size.value));
    sizes
}

/// A product of decimal numbers and shifts, such as `(1 << 20) * 4ULL`.
fn evaluate(expression: &str) -> Option<u64> {
    let number = |word: &str| {
        let word = word.trim_matches(|letter: char| letter.is_whitespace() || "()".contains(letter));
        word.chars().all(is_in_word).then(|| word.trim_end_matches(['u', 'U', 'l', 'L']).parse::<u64>().ok())?
    };
    let factor = |factor: &str| match factor.split_once("<<") {
        Some((base, shift)) => number(base)?.checked_mul(1u64.checked_shl(number(shift)?.try_into().ok()?)?),
        None => number(factor),
    };
    expression.split('*').try_fold(1u64, |product, next| product.checked_mul(factor(next)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_constants_are_found_and_can_be_made_smaller() {
        let text = "#define BLOCK 256\n#define N (1 << 24) // items\n#define F(x) 9999\n#define SUM 9999 + 1\n\
            const size_t rows = 32 * 1024ULL, b = 1;\nfloat x = 5000;\n// int old = 99999;\n";
        let sizes = sizes(text);
        assert_eq!(
            sizes.iter().map(|size| (&*size.name, size.value)).collect::<Vec<_>>(),
            [("N", 1 << 24), ("rows", 32_768)]
        );
        assert_eq!(sizes[0].shrink(text), text.replace("(1 << 24)", "2097152"));
        assert_eq!(sizes[1].shrink(text), text.replace("32 * 1024ULL", "4096"));
    }
}
