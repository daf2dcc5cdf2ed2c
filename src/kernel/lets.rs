//! Keeps a `let` from being taken for a constant.
//!
//! In WGSL a `let` is never a constant, so `let d = 0u; if d != 0u { x / d }` is valid. naga's validator looks through
//! the name, and its writer puts the value in the name's place. A `var` is safe from both and is just as long, so one
//! can replace the other without moving any place in the text.

use super::tokens::{Token, tokenize};
use super::walk;
use naga::{Expression, Function, Handle, Module};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// A larger table is left as it is, since a variable takes room in every invocation.
const LARGEST_BYTES: u32 = 256;

/// `wgsl` with `var` for each `let` of a constant value, or None if it has none. `ir` is its parsed form.
pub fn as_variables(wgsl: &str, ir: &Module) -> Option<String> {
    let tokens = tokenize(wgsl, 0..wgsl.len()).ok()?;
    let lets = let_statements(wgsl, &tokens);
    let (mut chosen, mut aliases) = (Vec::new(), FxHashSet::default());
    for function in walk::functions(ir) {
        let is_constant = constant_expressions(function);
        let named = function.named_expressions.iter();
        for (&value, name) in named.filter(|&(&value, _)| is_constant[value.index()] && is_small(ir, function, value)) {
            let offset = function.expressions.get_span(value).to_range().map_or(0, |span| span.start);
            let around = lets[..lets.partition_point(|(span, _)| span.start <= offset)].last();
            match around.filter(|(span, _)| span.contains(&offset)) {
                Some((span, _)) => chosen.push(span.start),
                // The value is that of a `const`, and has the place of that.
                None => drop(aliases.insert(name.as_str())),
            }
        }
    }
    chosen.extend(lets.iter().filter(|(_, name)| aliases.contains(name)).map(|(span, _)| span.start));
    let mut text = chosen.first().map(|_| wgsl.to_owned())?;
    chosen.into_iter().for_each(|start| text.replace_range(start..start + "let".len(), "var"));
    Some(text)
}

/// The place and name of each `let` in the order written, apart from those that take an address.
fn let_statements<'a>(wgsl: &'a str, tokens: &[Token]) -> Vec<(Range<usize>, &'a str)> {
    let statement = |tokens: &[Token]| {
        let [keyword, name, ..] = &tokens[tokens.iter().position(|token| &wgsl[token.span()] == "let")?..] else {
            return None;
        };
        let is_pointer = tokens.windows(2).any(|pair| pair[0].is(b'=') && pair[1].is(b'&'));
        (!is_pointer).then(|| (keyword.start..tokens[tokens.len() - 1].end, &wgsl[name.span()]))
    };
    tokens.split(|token| token.is(b';')).filter_map(statement).collect()
}

/// For each expression, whether naga knows its value.
fn constant_expressions(function: &Function) -> Vec<bool> {
    let mut known: Vec<bool> = Vec::new();
    for (_, expression) in function.expressions.iter() {
        known.push(match expression {
            Expression::Literal(_) | Expression::ZeroValue(_) | Expression::Constant(_) => true,
            Expression::Splat { value, .. } => known[value.index()],
            Expression::Compose { components, .. } => components.iter().any(|part| known[part.index()]),
            _ => false,
        });
    }
    known
}

fn is_small(ir: &Module, function: &Function, value: Handle<Expression>) -> bool {
    let ty = match function.expressions[value] {
        Expression::ZeroValue(ty) | Expression::Compose { ty, .. } => ty,
        Expression::Constant(constant) => ir.constants[constant].ty,
        _ => return true,
    };
    ir.types[ty].inner.try_size(ir.to_ctx()).is_some_and(|bytes| bytes <= LARGEST_BYTES)
}
