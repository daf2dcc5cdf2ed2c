//! Chooses the names in generated WGSL, so that none is reserved and none collides with the user's.

use super::shared::Shared;
use super::tokens::{Kind, Token};
use crate::model::Name;
use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// What `heap.wgsl` declares for kernels to use.
pub const HEAP_NAMES: [&str; 3] = ["malloc", "free", "heap"];

pub struct Names<'a> {
    /// Every word in the user's text.
    taken: FxHashSet<Cow<'a, str>>,
    /// The parameters that cannot keep their names.
    renamed: FxHashMap<&'a str, String>,
}

impl<'a> Names<'a> {
    pub fn new(shared: &Shared, words: impl Iterator<Item = Cow<'a, str>>, parameters: &[&'a Name]) -> Self {
        let taken = words.chain(parameters.iter().map(|&name| Cow::Borrowed(&**name))).collect();
        let mut names = Names { taken, renamed: FxHashMap::default() };
        for &name in parameters {
            if clashes(name) || shared.declares(name) {
                let stem = if name.starts_with('_') { format!("parameter{name}") } else { format!("{name}_") };
                let fresh = names.fresh(&stem);
                names.taken.insert(fresh.clone().into());
                names.renamed.insert(name, fresh);
            }
        }
        names
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.taken.contains(word)
    }

    /// `stem`, lengthened until the user's text does not hold it.
    pub fn fresh(&self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while self.mentions(&name) {
            name.push('_');
        }
        name
    }

    /// A parameter's name in WGSL.
    pub fn parameter<'b>(&'b self, name: &'b str) -> &'b str {
        self.renamed.get(name).map_or(name, String::as_str)
    }

    /// The new name for the word at `at` in a kernel's body, if it refers to a renamed parameter.
    pub fn replacement(&self, word: &str, tokens: &[Token], at: usize) -> Option<&str> {
        let renamed = self.renamed.get(word)?;
        let (previous, next) = (tokens[..at].last(), tokens.get(at + 1));
        let follows = |symbol| previous.is_some_and(|token| token.is(symbol));
        let precedes = |symbol| next.is_some_and(|token| token.is(symbol));
        let starts_statement = previous.is_none() || follows(b'{') || follows(b'}') || follows(b';');
        let is_keyword = next.is_some_and(|token| token.kind == Kind::Word)
            || (RESERVED_SET.contains(word) && starts_statement && !precedes(b'[') && !precedes(b'='));
        (!follows(b'.') && !precedes(b'(') && !is_keyword).then_some(renamed)
    }

    /// Pairs of a name in WGSL and the name as written.
    pub fn into_renames(self) -> Vec<(String, Name)> {
        self.renamed.into_iter().map(|(written, generated)| (generated, written.into())).collect()
    }
}

fn clashes(name: &str) -> bool {
    RESERVED_SET.contains(name)
        || BUILTIN_IDENTIFIER_SET.contains(name)
        || HEAP_NAMES.contains(&name)
        || name == super::ENTRY_POINT
        || name == "_"
        || name.starts_with("__")
}
