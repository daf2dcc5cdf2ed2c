//! Refuses a `continue` that jumps over a `let` which its loop's `continuing` block uses. WGSL forbids that, as the
//! `let` would have no value there, but naga does not check it.

use super::errors::diagnostic;
use super::tokens::Token;
use crate::model::{Code, Diagnostic};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

#[derive(Default)]
struct Block<'a> {
    is_loop: bool,
    is_continuing: bool,
    /// The first `continue` of this loop so far.
    jump: Option<Token>,
    /// The names that `jump` passes over. In any other block, all the names that it has declared.
    names: FxHashSet<Cow<'a, str>>,
}

pub fn check(source: &str, tokens: &[Token]) -> Result<(), Diagnostic> {
    let (mut blocks, mut next) = (vec![Block::default()], Block::default());
    // A name comes into scope at the end of its declaration.
    let mut declared = None;
    for (at, token) in tokens.iter().enumerate() {
        let previous = tokens[..at].last().map_or("", |previous| &source[previous.span()]);
        let innermost = blocks.len() - 1;
        match &source[token.span()] {
            "loop" | "for" | "while" => next.is_loop = true,
            "continuing" => next.is_continuing = true,
            "{" => blocks.push(std::mem::take(&mut next)),
            "}" => blocks.truncate(innermost.max(1)),
            "continue" if let Some(own) = blocks.iter_mut().rfind(|block| block.is_loop) => {
                own.jump.get_or_insert(*token);
            }
            ";" => blocks[innermost].names.extend(declared.take()),
            _ if matches!(previous, "let" | "var" | "const") => {
                let block = &blocks[innermost];
                let counts = !block.is_loop || (block.jump.is_some() && previous == "let");
                // One in the head of a `for` belongs to no block that is open.
                declared = token.word(source).filter(|_| counts && !next.is_loop);
            }
            _ if previous != "." => check_use(&blocks, &token.text(source))?,
            _ => {}
        }
    }
    Ok(())
}

fn check_use(blocks: &[Block], name: &str) -> Result<(), Diagnostic> {
    let Some(owner) = blocks.iter().rposition(|block| block.names.contains(name)) else { return Ok(()) };
    match (blocks[owner].jump, blocks.get(owner + 1)) {
        (Some(jump), Some(inner)) if inner.is_continuing => {
            let message = format!("this `continue` skips `let {name}`, which the loop's `continuing` block uses");
            Err(diagnostic(Code::Wgsl, jump.span(), message).with_help("move the `let` above the `continue`"))
        }
        _ => Ok(()),
    }
}
