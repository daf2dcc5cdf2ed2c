//! Shortens a kernel's name to what its author wrote.

/// Kernels that DPC++ wraps around the user's, whose own type is their last template argument.
const WRAPPERS: [&str; 3] = ["__pf_kernel_wrapper", "RoundedRangeKernel", "RoundedRangeKernelWithKH"];

/// A name with its template arguments is a label only up to this length.
const LONGEST_LABEL: usize = 40;

/// Anything but a mangled C++ name stays as it is.
pub fn demangle(symbol: &str) -> String {
    /// A short symbol can stand for a name of any length, so writing fails once there is enough.
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() > 16 * super::LONGEST_NAME { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    let mut name = Bounded(String::new());
    let parsed = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    match parsed.map(|parsed| parsed.structured_demangle(&mut name, &Default::default())) {
        Some(Ok(())) => name.0,
        _ => symbol.into(),
    }
}

/// `scale<float, 2>` for `void app::scale<float, 2>(float*)`.
pub fn of_function(full: &str) -> String {
    let full = full.replace("(anonymous namespace)::", "");
    let name = full.strip_prefix("void ").unwrap_or(&full);
    let (head, rest) = name.split_at(name.find(['<', '(']).unwrap_or(name.len()));
    let function = head.rsplit("::").next().unwrap_or(head).trim();
    let arguments = rest.rsplit_once(">(").map(|(arguments, _)| arguments).filter(|_| rest.starts_with('<'));
    match arguments.filter(|arguments| function.len() + arguments.len() < LONGEST_LABEL) {
        Some(arguments) => format!("{function}{arguments}>"),
        None if function.is_empty() => "kernel".into(),
        None => function.into(),
    }
}

/// For the demangled name of the type that names a SYCL kernel.
pub fn shorten(full: &str) -> String {
    let mut name = full.strip_prefix("typeinfo name for ").unwrap_or(full);
    // DPC++ wraps at most twice, and the bound keeps this linear.
    for _ in 0..2 {
        name = wrapped_kernel(name).unwrap_or(name);
    }
    let scopes = split_outside_brackets(name, "::");
    let last = scopes.last().copied().unwrap_or(name);
    if last.starts_with("{lambda") || last.starts_with("'lambda") {
        return lambda_name(&scopes);
    }
    last.replace("sycl::_V1::", "").replace("(anonymous namespace)::", "").replace("\\\"", "\"")
}

fn wrapped_kernel(name: &str) -> Option<&str> {
    let (template, arguments) = split_outside_brackets(name, "::").pop()?.split_once('<')?;
    let arguments = arguments.strip_suffix('>').filter(|_| WRAPPERS.contains(&template))?;
    split_outside_brackets(arguments, ",").pop().map(str::trim)
}

/// An unnamed kernel is told from its neighbours by its function, and the number of the outermost lambda in that.
fn lambda_name(scopes: &[&str]) -> String {
    let first = scopes.iter().position(|scope| scope.starts_with(['{', '\''])).unwrap_or(0);
    let number = scopes[first].rsplit_once('#').map(|(_, rest)| format!(" {}", rest.trim_end_matches('}')));
    let function = scopes[..first].last().and_then(|scope| scope.split(['(', '<']).next());
    let function = function.map(|function| format!(" in {function}"));
    format!("lambda{}{}", number.unwrap_or_default(), function.unwrap_or_default())
}

fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, character) in text.char_indices() {
        match character {
            '<' | '(' | '{' | '[' => depth += 1,
            '>' | ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 && at >= start && text[at..].starts_with(separator) => {
                parts.push(&text[start..at]);
                start = at + separator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cuda_kernel_is_called_by_its_function() {
        for (symbol, short) in [
            ("_Z3addPiPKii", "add"),
            ("_ZN3app5scaleIfLi2EEEvPT_", "scale<float, 2>"),
            (
                "void at::native::(anonymous namespace)::reduce<512, at::ReduceOp<float, unsigned int, 4> >(int)",
                "reduce",
            ),
            ("f", "f"),
        ] {
            assert_eq!(of_function(&demangle(symbol)), short);
        }
    }

    #[test]
    fn names_are_what_the_author_wrote() {
        let scope = "main::{lambda(sycl::_V1::handler&)#2}::operator()(sycl::_V1::handler&) const::";
        let lambda = format!("{scope}{{lambda(sycl::_V1::id<1>)#1}}");
        for (full, short) in [
            (format!("{scope}Left"), "Left"),
            (lambda.clone(), "lambda 2 in main"),
            (
                format!("sycl::_V1::detail::RoundedRangeKernel<sycl::_V1::item<1, true>, 1, {lambda}>"),
                "lambda 2 in main",
            ),
            ("sycl::_V1::detail::__pf_kernel_wrapper<solver::Smooth<float, 16> >".into(), "Smooth<float, 16>"),
            ("app::step(sycl::_V1::queue&, int)::{lambda(sycl::_V1::id<1>)#3}".into(), "lambda 3 in step"),
            ("Scale<sycl::_V1::vec<float, 4> >".into(), "Scale<vec<float, 4> >"),
            ("_ZTS6Kernel".into(), "_ZTS6Kernel"),
        ] {
            assert_eq!(shorten(&format!("typeinfo name for {full}")), short);
        }
    }
}
