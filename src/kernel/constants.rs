//! Bounds the size of WGSL's constants, on their tokens, because naga spells out each one wherever it is used.
//!
//! Thirty lines that each put the constant before into an array twice would otherwise take all the memory there is.

use super::errors::diagnostic;
use super::tokens::{Kind, Token};
use crate::model::{Code, Diagnostic};
use rustc_hash::FxHashMap;

/// Over all the uses of constant arrays and structs in the shared WGSL and one kernel.
const MAX_ELEMENTS: u64 = 1 << 22;

/// The elements in a value at each level of its nesting, the innermost first. Empty for a scalar, vector or matrix.
type Shape = Vec<u64>;

fn elements(shape: &Shape) -> u64 {
    shape.last().copied().unwrap_or(1)
}

/// The inside of a pair of brackets, up to the current token.
#[derive(Default)]
struct Group {
    is_constructor: bool,
    /// The value that the latest tokens stand for.
    current: Shape,
    largest_part: Shape,
    elements: u64,
}

impl Group {
    fn end_part(&mut self) {
        let part = std::mem::take(&mut self.current);
        self.elements += elements(&part);
        if elements(&part) >= elements(&self.largest_part) {
            self.largest_part = part;
        }
    }

    fn shape(mut self) -> Shape {
        self.end_part();
        self.largest_part.extend(self.is_constructor.then_some(self.elements));
        self.largest_part
    }
}

#[derive(Clone, Debug, Default)]
pub struct Constants {
    /// Only those that are arrays or structs.
    shapes: FxHashMap<String, Shape>,
    spelled_out: u64,
}

impl Constants {
    /// Counts the uses in `tokens`, and learns their `const`s. `is_declared` tells the names in shared WGSL.
    pub fn add(
        &mut self,
        source: &str,
        tokens: &[Token],
        is_declared: impl Fn(&str) -> bool,
    ) -> Result<(), Diagnostic> {
        let (mut group, mut outer) = (Group::default(), Vec::new());
        let (mut declaring, mut in_array_type) = (None, false);
        for (at, token) in tokens.iter().enumerate() {
            let previous = tokens[..at].last().map(|previous| previous.text(source)).unwrap_or_default();
            match token.kind {
                Kind::Word if previous == "const" => declaring = token.word(source),
                Kind::Word if previous == "." => _ = group.current.pop(),
                Kind::Word => {
                    in_array_type |= token.text(source) == "array";
                    group.current = self.count_use(source, token)?;
                }
                Kind::Symbol(b'=') => in_array_type = false,
                Kind::Symbol(opener @ (b'(' | b'[')) => {
                    let is_array = matches!(&*previous, "array" | ">") && std::mem::take(&mut in_array_type);
                    let is_constructor = opener == b'(' && (is_array || is_declared(&previous));
                    outer.push(std::mem::replace(&mut group, Group { is_constructor, ..Group::default() }));
                }
                Kind::Symbol(closer @ (b')' | b']')) => {
                    let inside = std::mem::replace(&mut group, outer.pop().unwrap_or_default());
                    if closer == b')' { group.current = inside.shape() } else { _ = group.current.pop() }
                }
                Kind::Symbol(b',') if !tokens.get(at + 1).is_some_and(|next| next.is(b')')) => group.end_part(),
                Kind::Symbol(b';') => {
                    let shape = std::mem::take(&mut group.current);
                    if let Some(name) = declaring.take().filter(|_| !shape.is_empty()) {
                        // Scopes are not followed, so a name that is declared twice counts as the larger.
                        let known = self.shapes.entry(name.into()).or_default();
                        *known = std::cmp::max_by_key(std::mem::take(known), shape, elements);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn count_use(&mut self, source: &str, name: &Token) -> Result<Shape, Diagnostic> {
        let Some(shape) = self.shapes.get(&*name.text(source)) else { return Ok(Shape::new()) };
        self.spelled_out += elements(shape);
        if self.spelled_out <= MAX_ELEMENTS {
            return Ok(shape.clone());
        }
        let message = format!("WGSL constants are limited to {MAX_ELEMENTS} elements, counting each use of one");
        Err(diagnostic(Code::Limit, name.span(), message).with_help("pass a large table as an array parameter"))
    }
}
