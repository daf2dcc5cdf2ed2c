//! Turns naga's errors into diagnostics in the user's own text.

use super::generate::Generated;
use crate::model::{Code, Diagnostic, did_you_mean};
use naga::front::wgsl::ParseError;
use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;
use naga::valid::{CallError, EntryPointError, ExpressionError, FunctionError, ValidationError};
use naga::{Span, WithSpan};
use std::error::Error;
use std::ops::Range;

const CONVERT: &str = "WGSL never converts between types by itself; write `f32(...)`, `i32(...)` or `u32(...)`";

pub fn diagnostic(code: Code, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
    Diagnostic { code, span, message: message.into(), help: None }
}

pub struct Explainer<'a> {
    pub generated: &'a Generated,
    /// Where to point when naga names only generated code.
    pub fallback: Range<usize>,
}

impl Explainer<'_> {
    pub fn place(&self, mut spans: impl Iterator<Item = Span>) -> Range<usize> {
        spans.find_map(|span| self.generated.map.span(span.to_range()?)).unwrap_or(self.fallback.clone())
    }

    pub fn parse_error(&self, error: &ParseError) -> Diagnostic {
        let span = self.place(error.labels().map(|(span, _)| span));
        let mut message = error.message().to_owned();
        for (generated, written) in &self.generated.map.renames {
            message = message.replace(&format!("`{generated}`"), &format!("`{written}`"));
        }
        let notes: Vec<&str> = error.notes().collect();
        let is_limit = ["recursion limit", "maximally nested", "too large"]
            .iter()
            .any(|sign| message.contains(sign) || notes.iter().any(|note| note.contains(sign)));
        let help = self.parse_help(&message, &span).or_else(|| (!notes.is_empty()).then(|| notes.join("; ")));
        Diagnostic { code: if is_limit { Code::Limit } else { Code::Wgsl }, span, message, help }
    }

    fn parse_help(&self, message: &str, span: &Range<usize>) -> Option<String> {
        let written = &self.generated.map.text[span.clone()];
        let help = if message.starts_with("no definition in scope") {
            return self.unknown_name(written);
        } else if message.contains("reserved keyword") {
            "only kernels and parameters may take names that WGSL reserves; choose another"
        } else if message.starts_with("expected `;`") {
            "every WGSL statement ends with `;`"
        } else if message.contains("left-hand side of assignment") {
            "only a `var` or an element of an array that the kernel may write can be assigned to"
        } else if message.contains("conver") || message.contains("expected to be") {
            CONVERT
        } else {
            return None;
        };
        Some(help.into())
    }

    fn unknown_name(&self, name: &str) -> Option<String> {
        let spelling = match name {
            "threadIdx" => "lid",
            "blockIdx" => "wid",
            "__syncthreads" | "barrier" => "workgroupBarrier()",
            "float" | "double" => "f32",
            "int" => "i32",
            "uint" => "u32",
            "len" => "arrayLength(&x)",
            _ => {
                let words = self.generated.wgsl.split(|next: char| !next.is_alphanumeric() && next != '_');
                let names = words.filter(|word| word.starts_with(char::is_alphabetic));
                let seen = names.map(|word| self.generated.map.written_name(word));
                let provided = BUILTIN_IDENTIFIERS.iter().chain(&["range", "malloc", "free", "heap"]).copied();
                return did_you_mean(name, seen.chain(provided))
                    .or_else(|| Some("a kernel sees only its parameters, its own variables and `wgsl` blocks".into()));
            }
        };
        Some(format!("a kernel spells it `{spelling}`"))
    }

    pub fn validation_error(&self, error: &WithSpan<ValidationError>) -> Diagnostic {
        // naga lists the enclosing function first and the culprit last.
        let mut spans: Vec<Span> = error.spans().map(|&(span, _)| span).collect();
        spans.reverse();
        let span = self.place(spans.into_iter());
        let (message, help) = match error.as_inner() {
            ValidationError::Function { source, .. }
            | ValidationError::EntryPoint { source: EntryPointError::Function(source), .. } => reword(source),
            other => (innermost(other), None),
        };
        Diagnostic { code: Code::Wgsl, span, message, help: help.map(Into::into) }
    }
}

/// naga's validator speaks of its IR, so the common mistakes get words of their own.
fn reword(error: &FunctionError) -> (String, Option<&'static str>) {
    let message = match error {
        FunctionError::Expression {
            source: ExpressionError::InvalidBinaryOperandTypes { lhs_type, rhs_type, .. },
            ..
        } => {
            format!("this operator cannot combine {} with {}", type_name(lhs_type), type_name(rhs_type))
        }
        FunctionError::InvalidStoreTypes { .. } => {
            "this value's type differs from that of the place it is stored in".into()
        }
        FunctionError::InvalidCall { error: CallError::ArgumentType { index, .. }, .. } => {
            format!("argument {} has a type that the function does not take", index + 1)
        }
        FunctionError::InvalidReturnType { .. } => {
            return ("this does not return what its function declares".into(), Some("a kernel itself returns nothing"));
        }
        FunctionError::InvalidIfType(_) => {
            return ("a condition must be a `bool`".into(), Some("compare it, as in `n != 0`"));
        }
        FunctionError::Expression { source: ExpressionError::InvalidIndexType(_), .. } => {
            "an index must be an `i32` or a `u32`".into()
        }
        FunctionError::InvalidArgumentPointerSpace { name, .. } => {
            let help = "pass the elements' values, or a pointer to a local variable";
            return (format!("`{name}` cannot point to an array parameter or to workgroup memory"), Some(help));
        }
        _ => return (innermost(error), None),
    };
    (message, Some(CONVERT))
}

fn type_name(inner: &naga::TypeInner) -> String {
    use naga::common::wgsl::TryToWgsl;
    let scalar = inner.scalar().map(TryToWgsl::to_wgsl_for_diagnostics);
    match (inner, scalar) {
        (naga::TypeInner::Scalar(_), Some(scalar)) => format!("`{scalar}`"),
        (naga::TypeInner::Vector { size, .. }, Some(scalar)) => format!("`vec{}<{scalar}>`", *size as u8),
        (naga::TypeInner::Matrix { columns, rows, .. }, _) => format!("`mat{}x{}<f32>`", *columns as u8, *rows as u8),
        _ => "a whole array, struct or pointer".into(),
    }
}

fn innermost(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
