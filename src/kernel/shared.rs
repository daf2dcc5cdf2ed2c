//! The declarations in a program's `wgsl { ... }` blocks, and which of them a kernel needs.

use super::constants::Constants;
use super::continuing;
use super::errors::diagnostic;
use super::nesting::{self, MAX_NESTING};
use super::tokens::{Kind, Token, tokenize, words};
use crate::model::{Code, Diagnostic};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::rc::Rc;

/// A program's text, with the WGSL that all its kernels share.
#[derive(Debug)]
pub struct Shared {
    pub(super) text: Rc<str>,
    /// Each declaration's tokens, with an edge to each other that it names.
    items: DiGraph<Vec<Token>, ()>,
    names: FxHashMap<String, NodeIndex>,
    pub(super) constants: Constants,
}

impl Shared {
    /// `blocks` are the insides of the `wgsl { ... }` blocks in `text`.
    pub fn parse(text: &Rc<str>, blocks: &[Range<usize>]) -> Result<Rc<Shared>, Diagnostic> {
        let (items, names, constants) = Default::default();
        let mut shared = Shared { text: text.clone(), items, names, constants };
        for block in blocks {
            let tokens = tokenize(text, block.clone())?;
            nesting::check(text, &tokens)?;
            continuing::check(text, &tokens)?;
            let mut depth = 0;
            let items = tokens.split_inclusive(|token| {
                depth += i32::from(token.is(b'{')) - i32::from(token.is(b'}'));
                depth == 0 && (token.is(b'}') || token.is(b';'))
            });
            items.filter(|item| !item[0].is(b';')).try_for_each(|item| shared.add(item))?;
        }
        shared.link();
        shared.check_chains()?;
        shared.constants = shared.measure_constants()?;
        Ok(Rc::new(shared))
    }

    pub(super) fn declares(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub(super) fn all(&self) -> Vec<&[Token]> {
        self.items.node_weights().map(Vec::as_slice).collect()
    }

    /// The declarations that `passages` name, directly or not, in the order written.
    pub(super) fn needed_by<'a>(&self, passages: impl Iterator<Item = &'a [Token]>) -> Vec<&[Token]> {
        let mut pending: Vec<NodeIndex> = passages.flat_map(|tokens| self.named_in(tokens)).collect();
        let mut seen = FxHashSet::default();
        while let Some(item) = pending.pop() {
            if seen.insert(item) {
                pending.extend(self.items.neighbors(item));
            }
        }
        let mut needed: Vec<_> = seen.into_iter().collect();
        needed.sort_unstable();
        needed.into_iter().map(|item| self.items[item].as_slice()).collect()
    }

    fn named_in(&self, tokens: &[Token]) -> impl Iterator<Item = NodeIndex> {
        words(&self.text, tokens).filter_map(|word| self.names.get(&*word).copied())
    }

    fn add(&mut self, tokens: &[Token]) -> Result<(), Diagnostic> {
        let name = declared_name(&self.text, tokens)?;
        let item = self.items.add_node(tokens.to_vec());
        let Some(name) = name else { return Ok(()) };
        let word = name.text(&self.text);
        match self.names.insert(word.to_string(), item) {
            Some(_) => Err(diagnostic(Code::Wgsl, name.span(), format!("`{word}` is declared twice in `wgsl` blocks"))),
            None => Ok(()),
        }
    }

    fn link(&mut self) {
        for item in self.items.node_indices() {
            let mut named: Vec<_> = self.named_in(&self.items[item]).filter(|&other| other != item).collect();
            named.sort_unstable();
            named.dedup();
            self.items.extend_with_edges(named.into_iter().map(|other| (item, other)));
        }
    }

    /// Takes each declaration after those that it names.
    fn measure_constants(&self) -> Result<Constants, Diagnostic> {
        let mut items = kosaraju_scc(&self.items).concat();
        // A function's variable can close a false cycle with a constant, but no constant can name a function.
        items.sort_by_key(|&item| &self.text[self.items[item][0].span()] != "const");
        let mut constants = Constants::default();
        for item in items {
            constants.add(&self.text, &self.items[item], |name| self.declares(name))?;
        }
        Ok(constants)
    }

    /// naga orders declarations by recursion, so a long chain of them would overflow its stack.
    fn check_chains(&self) -> Result<(), Diagnostic> {
        // A variable that shadows a declaration can close a false cycle, so each cycle counts as its whole length.
        let mut depths = vec![0; self.items.node_count()];
        for group in kosaraju_scc(&self.items) {
            let below = group.iter().flat_map(|&item| self.items.neighbors(item)).map(|other| depths[other.index()]);
            let depth = below.max().unwrap_or(0) + group.len();
            if depth > MAX_NESTING {
                let message =
                    format!("WGSL declarations that use one another are limited to a nesting of {MAX_NESTING}");
                return Err(diagnostic(Code::Limit, self.items[group[0]][0].span(), message));
            }
            group.iter().for_each(|item| depths[item.index()] = depth);
        }
        Ok(())
    }
}

/// Also refuses what belongs to a whole shader rather than to a library of functions.
fn declared_name(source: &str, tokens: &[Token]) -> Result<Option<Token>, Diagnostic> {
    for (at, token) in tokens.iter().enumerate() {
        let word = &source[token.span()];
        let help = match word {
            "fn" | "struct" | "const" | "alias" | "var" => {
                let rest = &tokens[at + 1..];
                let template =
                    rest.first().filter(|next| next.is(b'<')).and(rest.iter().position(|next| next.is(b'>')));
                return Ok(rest.get(template.map_or(0, |end| end + 1)).filter(|name| name.kind == Kind::Word).copied());
            }
            "const_assert" => break,
            "compute" | "vertex" | "fragment" => "declare a `kernel` instead",
            "group" | "binding" => "pass memory as a kernel's parameter instead",
            "override" | "let" => "use `const`",
            "enable" | "requires" | "diagnostic" => "kernels are core WGSL, with no directives",
            _ => continue,
        };
        return Err(
            diagnostic(Code::Wgsl, token.span(), format!("a `wgsl` block cannot hold `{word}`")).with_help(help)
        );
    }
    Ok(None)
}
