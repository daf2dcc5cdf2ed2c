//! The way back from generated WGSL to the user's text.

use crate::model::Name;
use std::ops::Range;
use std::rc::Rc;

#[derive(Debug)]
pub struct SourceMap {
    pub text: Rc<str>,
    /// Each copied token's place in the WGSL and in the text, in the order of the former.
    pub tokens: Vec<(Range<u32>, Range<u32>)>,
    /// Pairs of a parameter's name in WGSL and its name as written, where they differ.
    pub renames: Vec<(String, Name)>,
}

impl SourceMap {
    /// The text behind the copied tokens that `generated` starts at and covers.
    pub fn span(&self, generated: Range<usize>) -> Option<Range<usize>> {
        let first = self.tokens.partition_point(|(token, _)| token.end as usize <= generated.start);
        let (token, start) = self.tokens.get(first)?;
        if token.start as usize >= generated.end.max(generated.start + 1) {
            return None;
        }
        let covered = self.tokens.partition_point(|(token, _)| (token.start as usize) < generated.end);
        let end = self.tokens[covered.saturating_sub(1).max(first)].1.end.max(start.end);
        Some(start.start as usize..end as usize)
    }

    /// Both count from 1, and the column counts characters.
    pub fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let before = &self.text[..offset];
        let line = before.rsplit('\n').next().unwrap_or(before);
        (before.matches('\n').count() as u32 + 1, line.chars().count() as u32 + 1)
    }

    pub fn written_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.renames.iter().find(|(generated, _)| generated == name).map_or(name, |(_, written)| written)
    }
}
