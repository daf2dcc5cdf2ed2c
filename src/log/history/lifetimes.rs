//! Things that begin and end, listed cheaply at any step.

use super::{NEVER, Position};

/// Listing the living skips whole groups of this many dead ones.
const GROUP: usize = 256;

#[derive(Debug)]
pub(super) struct Life<T> {
    pub began: Position,
    pub ended: Position,
    pub value: T,
}

#[derive(Clone, Copy, Debug, Default)]
struct Group {
    living: u32,
    last_ended: Position,
}

/// In order of beginning.
#[derive(Debug)]
pub(super) struct Lifetimes<T> {
    lives: Vec<Life<T>>,
    groups: Vec<Group>,
}

impl<T> Default for Lifetimes<T> {
    fn default() -> Self {
        Lifetimes { lives: Vec::new(), groups: Vec::new() }
    }
}

impl<T> Lifetimes<T> {
    pub fn begin(&mut self, position: Position, value: T) {
        self.groups.resize(self.lives.len() / GROUP + 1, Group::default());
        self.groups[self.lives.len() / GROUP].living += 1;
        self.lives.push(Life { began: position, ended: NEVER, value });
    }

    /// False if it had ended already.
    pub fn end(&mut self, index: usize, position: Position) -> bool {
        let was_living = self.lives[index].ended == NEVER;
        if was_living {
            self.lives[index].ended = position;
            let group = &mut self.groups[index / GROUP];
            (group.living, group.last_ended) = (group.living - 1, position);
        }
        was_living
    }

    pub fn all(&self) -> &[Life<T>] {
        &self.lives
    }

    pub fn value_mut(&mut self, index: usize) -> &mut T {
        &mut self.lives[index].value
    }

    pub fn begun_by(&self, position: Position) -> &[Life<T>] {
        &self.lives[..self.lives.partition_point(|life| life.began <= position)]
    }

    /// Those that live at `position`, with their indices, leaving out the first `skipped` of all.
    pub fn living_at(&self, position: Position, skipped: usize) -> impl DoubleEndedIterator<Item = (usize, &Life<T>)> {
        let end = self.begun_by(position).len();
        let has_living =
            move |&group: &usize| self.groups[group].living > 0 || self.groups[group].last_ended > position;
        let groups = (skipped / GROUP..end.div_ceil(GROUP)).filter(has_living);
        let indices = groups.flat_map(move |group| (group * GROUP).max(skipped)..((group + 1) * GROUP).min(end));
        indices.map(|index| (index, &self.lives[index])).filter(move |(_, life)| life.ended > position)
    }

    pub fn retain(&mut self, keep: impl FnMut(&mut Life<T>) -> bool) {
        self.lives.retain_mut(keep);
        let summarise = |lives: &[Life<T>]| {
            let ends = || lives.iter().map(|life| life.ended).filter(|&ended| ended != NEVER);
            Group { living: (lives.len() - ends().count()) as u32, last_ended: ends().max().unwrap_or(0) }
        };
        self.groups = self.lives.chunks(GROUP).map(summarise).collect();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.lives[..])
    }
}
