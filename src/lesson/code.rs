//! Tells a program's code from its comments, in `.dag` and in C++ alike.

/// The code of one line, without white space outside quotes.
pub(super) fn code_of_line(line: &str, in_block_comment: &mut bool) -> Vec<u8> {
    let (mut code, mut quoted) = (Vec::new(), false);
    let mut rest = line.as_bytes();
    while !rest.is_empty() {
        let (length, is_code) = match rest {
            [b'*', b'/', ..] if *in_block_comment => {
                *in_block_comment = false;
                (2, false)
            }
            _ if *in_block_comment => (1, false),
            [b'\\', _, ..] if quoted => (2, true),
            [b'\'', b'"', b'\'', ..] if !quoted => (3, true),
            [b'/', b'/', ..] if !quoted => break,
            [b'/', b'*', ..] if !quoted => {
                *in_block_comment = true;
                (2, false)
            }
            _ => {
                quoted ^= rest[0] == b'"';
                (1, quoted || !rest[0].is_ascii_whitespace())
            }
        };
        code.extend(rest[..length].iter().filter(|_| is_code));
        rest = &rest[length..];
    }
    code
}

/// A text as goals compare it: what is left without its comments and its layout.
pub(super) fn code_of(text: &str) -> String {
    let mut in_block_comment = false;
    let lines = text.trim_start_matches('\u{feff}').lines();
    String::from_utf8_lossy(&lines.flat_map(|line| code_of_line(line, &mut in_block_comment)).collect::<Vec<_>>())
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_layout_go_but_strings_stay() {
        assert_eq!(code_of("a (1) // b\r\n/* c\n d */ print(\"é // f\")"), "a(1)print(\"é // f\")");
    }
}
