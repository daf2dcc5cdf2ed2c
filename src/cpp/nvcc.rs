//! CUDA that nvcc accepts and Clang refuses, respelled for Clang. Every line keeps its number.

use super::scan::{code, directives, is_in_word, words};
use std::ops::Range;

/// A part of a text, and what takes its place.
type Edit = (Range<usize>, String);

/// Clang's errors at a definition that leaves out its declaration's `__device__`, and what the definition then needs.
const LEFT_OUT: [(&str, &str); 2] = [
    ("cannot overload __host__ __device__ function", " __host__ __device__ "),
    ("does not match any declaration in", " __device__ "),
];

/// Mends what can be seen without compiling.
pub(super) fn respell(text: &str) -> String {
    let code = code(text);
    let mut edits: Vec<_> =
        code.match_indices("<<").flat_map(|(at, _)| launch(text, &code, at).unwrap_or_default()).collect();
    edits.extend(stray_unrolls(text, &code));
    edits.extend(device_beside_shared(&code));
    apply(text, edits)
}

/// Mends the definitions at which Clang gave these errors, each with the offset of the function's name.
pub(super) fn qualify<'a>(text: &str, errors: impl Iterator<Item = (usize, &'a str)>) -> String {
    let code = code(text);
    let edit = |(at, error): (usize, &str)| {
        let (_, qualifiers) = LEFT_OUT.iter().find(|(said, _)| error.contains(said))?;
        let before = without_scopes(code.get(..at)?);
        let declaration = before.rsplit([';', '{', '}']).next()?;
        (!declaration.contains("__device__")).then(|| (before.len()..before.len(), qualifiers.to_string()))
    };
    apply(text, errors.filter_map(edit).collect())
}

/// Whether Clang has printed any error of those that `qualify` answers.
pub(super) fn may_lack_qualifiers(printed: &str) -> bool {
    LEFT_OUT.iter().any(|(said, _)| printed.contains(said))
}

fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(part, _)| part.start);
    let (mut changed, mut done) = (String::with_capacity(text.len()), 0);
    for (part, replacement) in edits {
        if part.start >= done {
            changed.extend([&text[done..part.start], &replacement]);
            done = part.end;
        }
    }
    changed + &text[done..]
}

/// The length of `<<<` or `>>>` at the start of `text`. Formatters that do not know CUDA put a space before the last.
fn chevrons(text: &str, two: &str) -> Option<usize> {
    let rest = text.strip_prefix(two)?.trim_start_matches([' ', '\t']).strip_prefix(&two[..1])?;
    (!rest.starts_with(&two[..1])).then_some(text.len() - rest.len())
}

/// If a launch begins at `start`, joins its chevrons and gives a type to each size in braces.
fn launch(text: &str, code: &str, start: usize) -> Option<Vec<Edit>> {
    let opening = chevrons(&text[start..], "<<").filter(|_| !code[..start].trim_end().ends_with("operator"))?;
    let (inside, mut depth) = (start + opening, 0_u32);
    let mut edits = vec![(start..inside, format!("<<<{}", " ".repeat(opening - 3)))];
    for (at, letter) in code[inside..].char_indices().map(|(at, letter)| (inside + at, letter)) {
        match letter {
            '{' if depth == 0 && code[..at].trim_end().ends_with([',', '<']) => {
                edits.push((at..at, "dim3".into()));
                depth += 1;
            }
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.checked_sub(1)?,
            ';' if depth == 0 => return None,
            '<' if chevrons(&text[at..], "<<").is_some() => return None,
            '>' if depth == 0 => {
                if let Some(closing) = chevrons(&text[at..], ">>") {
                    edits.push((at..at + closing, format!("{}>>>", " ".repeat(closing - 3))));
                    return Some(edits);
                }
            }
            _ => {}
        }
    }
    None
}

/// nvcc only warns of a `#pragma unroll` that no loop follows. A directive may stand between the two.
fn stray_unrolls(text: &str, code: &str) -> Vec<Edit> {
    let stray = |rest: Range<usize>| {
        let (at, _) = words(&code[rest.clone()]).next().filter(|&(_, word)| word == "unroll")?;
        let after = code[rest.end..].trim_start();
        let next = after.split(|letter| !is_in_word(letter)).next()?;
        let may_loop = matches!(next, "for" | "while" | "do") || after.starts_with('#');
        // Clang passes over a pragma that it does not know.
        (!may_loop).then(|| (rest.start + at..rest.start + at + 1, "_".into()))
    };
    directives(text, "pragma").into_iter().filter_map(stray).collect()
}

/// `__shared__` says it all.
fn device_beside_shared(code: &str) -> impl Iterator<Item = Edit> {
    let is_beside = |at: usize, word: &str| {
        code[..at].trim_end().ends_with("__shared__") || code[at + word.len()..].trim_start().starts_with("__shared__")
    };
    let found = words(code).filter(move |&(at, word)| word == "__device__" && is_beside(at, word));
    found.map(|(at, word)| (at..at + word.len(), " ".repeat(word.len())))
}

/// Takes `Outer<T>::Inner::` and its like off the end.
fn without_scopes(code: &str) -> &str {
    let mut before = code;
    while let Some(scope) = before.trim_end().strip_suffix("::") {
        let mut depth = 0;
        let is_in_scope = |letter: char| {
            depth += i32::from(letter == '>') - i32::from(letter == '<');
            depth > 0 || letter == '<' || is_in_word(letter)
        };
        before = scope.trim_end().trim_end_matches(is_in_scope);
    }
    before
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_is_respelled_in_place() {
        assert_eq!(respell("k << <n >> 1, f(2) >> > (x);"), "k <<< n >> 1, f(2)  >>> (x);");
        assert_eq!(respell("k<<< {1, 2}, {3}, S{}.n >>>(x);"), "k<<< dim3{1, 2}, dim3{3}, S{}.n >>>(x);");
    }

    #[test]
    fn other_code_is_left_alone() {
        for text in [
            "friend ostream &operator<< <T>(ostream &, const A<B<C<T>> > &);",
            "k<<<1, size<int>>>>(x); // k << <1, 1>> >()\nputs(\"<< < >> >\");",
            "#pragma unroll\n  for (;;) {}\n#pragma unroll 2\nwhile (1) {}\n#pragma unroll\n#endif\n",
            "cout << \"a\" << 'b' << sizeof(A<B<C<int>> >) << A<B<C<int>>>::n; cin >> /* c */ >> d",
            "__device__ int a; __shared__ int b; é << <",
        ] {
            assert_eq!(respell(text), text);
        }
    }

    #[test]
    fn a_qualifier_goes_before_the_whole_name_and_only_once() {
        let (text, error) = ("template <class T> T *A<B<T>>::C::f() {}", LEFT_OUT[1].0);
        let once = qualify(text, [(text.find("f(").unwrap(), error)].into_iter());
        assert_eq!(once, "template <class T> T * __device__ A<B<T>>::C::f() {}");
        assert_eq!(qualify(&once, [(once.find("f(").unwrap(), error), (999, error)].into_iter()), once);
    }
}
