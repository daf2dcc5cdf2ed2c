//! Names that only the source has. Optimised code keeps a pointer in no variable, so `p` in `p = malloc(n)` is found
//! by reading around the call. These are guesses: each is used only if the debug information knows its last name.

use super::Spot;

/// How far a statement is followed, in bytes.
const REACH: usize = 400;

/// The text around a call.
pub struct Around<'a> {
    before: &'a str,
    after: &'a str,
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Around<'a> {
    pub fn new(text: &'a str, spot: Spot) -> Option<Around<'a>> {
        let lines_before = text.split_inclusive('\n').take(spot.line.number.checked_sub(1)? as usize);
        let at = lines_before.map(str::len).sum::<usize>() + spot.column.saturating_sub(1) as usize;
        let (before, after) = text.split_at_checked(at)?;
        let before = &before[before.ceil_char_boundary(at.saturating_sub(REACH))..];
        Some(Around { before, after: &after[..after.floor_char_boundary(REACH)] })
    }

    /// What may receive the call's result, likeliest first: `v` in `vector<int> v(n)`, `v.resize(n)` or `v = f()`.
    pub fn receivers(&self) -> impl Iterator<Item = &'a str> {
        let before = self.before.trim_end();
        let object = before.strip_suffix('.').or(before.strip_suffix("->")).map(last_operand);
        let declared = self.after.split(|character| !is_in_name(character)).next().filter(|_| object.is_none());
        [declared, self.assigned(), object].into_iter().flatten().filter(|found| !found.is_empty())
    }

    fn assigned(&self) -> Option<&'a str> {
        let (mut depth, mut opened) = (0u32, None);
        let text = if self.after.starts_with('=') { return Some(last_operand(self.before)) } else { self.before };
        for (at, character) in text.char_indices().rev() {
            match character {
                ')' | '>' | ']' if !text[..at].ends_with('-') => depth += 1,
                '(' | '<' | '[' if depth > 0 => depth -= 1,
                '(' => opened = Some(at),
                '=' if depth == 0 => return Some(last_operand(&text[..at])),
                '{' if text[at + 1..].trim_start_matches(|it| is_in_name(it) || it == ':').is_empty() => {
                    return Some(last_operand(&text[..at]));
                }
                ';' | '{' | '}' => break,
                ',' if depth == 0 => break,
                _ => {}
            }
        }
        opened.map(|at| last_operand(&text[..at]))
    }

    /// `rows[i]` in `cudaMalloc((void **)&rows[i], n)`.
    pub fn address_taken(&self) -> Option<&'a str> {
        let (_, rest) = self.after.split(';').next()?.split_once('&')?;
        let rest = rest.trim_start_matches([' ', '(']);
        Some(&rest[..operand_length(rest.chars(), '[', ']')])
    }
}

/// How many bytes at the start are names, member accesses and subscripts.
fn operand_length(characters: impl Iterator<Item = char>, open: char, close: char) -> usize {
    let mut depth = 0u32;
    let belongs = |&character: &char| {
        let was_inside = depth > 0;
        depth = (depth + u32::from(character == open)).saturating_sub(u32::from(character == close));
        was_inside || depth > 0 || is_in_name(character) || ".->".contains(character)
    };
    characters.take_while(belongs).map(char::len_utf8).sum()
}

fn last_operand(text: &str) -> &str {
    let text = text.trim_end();
    let operand = &text[text.len() - operand_length(text.chars().rev(), ']', '[')..];
    operand.trim_start_matches(['>', '-', '.']).trim_start_matches("this->")
}

/// The last name outside any subscript, and how many subscripts follow it.
pub fn last_name(mut expression: &str) -> (&str, usize) {
    let (mut depth, mut subscripts) = (0u32, 0);
    while let Some(last) = expression.chars().next_back().filter(|&last| depth > 0 || last == ']') {
        subscripts += usize::from(depth == 0);
        depth = depth + u32::from(last == ']') - u32::from(last == '[');
        expression = &expression[..expression.len() - last.len_utf8()];
    }
    (expression.rsplit(|character| !is_in_name(character)).next().unwrap_or_default(), subscripts)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `^` marks the call.
    fn around(text: &str) -> Around<'_> {
        let (before, after) = text.split_once('^').unwrap();
        Around { before, after }
    }

    #[test]
    fn the_receiver_is_among_the_guesses() {
        for (text, name) in [
            ("float *a = (float *)malloc(n), *b = (float *)^malloc(n);", "b"),
            ("auto *p = static_cast<pair<int, int> *>(\n  ^malloc_device(n, q));", "p"),
            ("{ this->rows[at[i]] = sycl::^malloc_shared<int>(n, q);", "rows[at[i]]"),
            ("std::vector<int> x(n), ^größe(n);", "größe"),
            ("grid->cells.^resize(n);", "grid->cells"),
            ("; int *p{sycl::^malloc_host<int>(n, q)};", "p"),
            ("; std::unique_ptr<int[]> p(^new int[n]);", "p"),
        ] {
            assert!(around(text).receivers().any(|guess| guess == name), "{text}");
        }
        assert_eq!(around("int x = 1; return ^malloc(n);").receivers().collect::<Vec<_>>(), ["malloc"]);
    }

    #[test]
    fn an_out_pointer_is_read_from_the_arguments() {
        assert_eq!(around("^CHECK(cudaMalloc((void **)&parts[i].rows, n));").address_taken(), Some("parts[i].rows"));
        assert_eq!(around("^cudaMalloc(out, n); f(&x);").address_taken(), None);
        assert_eq!([last_name("a->b[c[0]][d]"), last_name("a[i].b")], [("b", 2), ("b", 0)]);
    }
}
