//! A value that changes at some steps.

use super::Position;
use crate::log::Step;

/// The values that something took, each with the step from which it held.
#[derive(Clone, Debug)]
pub struct Series<T> {
    positions: Vec<Position>,
    values: Vec<T>,
}

impl<T> Default for Series<T> {
    fn default() -> Self {
        Series { positions: Vec::new(), values: Vec::new() }
    }
}

impl<T> Series<T> {
    /// Steps must not go back.
    pub fn push(&mut self, step: Step, value: T) {
        self.positions.push(step as Position);
        self.values.push(value);
    }

    /// How many entries there are up to and including `step`.
    pub fn count_at(&self, step: Step) -> usize {
        self.positions.partition_point(|&position| Step::from(position) <= step)
    }

    /// The entry that holds at `step`.
    pub fn at(&self, step: Step) -> Option<(Step, &T)> {
        self.get(self.count_at(step).checked_sub(1)?)
    }

    pub fn get(&self, index: usize) -> Option<(Step, &T)> {
        Some((Step::from(*self.positions.get(index)?), &self.values[index]))
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.values.last_mut()
    }

    /// The entries after `step`, oldest first.
    pub fn after(&self, step: Step) -> impl Iterator<Item = (Step, &T)> {
        (self.count_at(step)..).map_while(|index| self.get(index))
    }

    /// The entries up to and including `step`, newest first.
    pub fn back_from(&self, step: Step) -> impl Iterator<Item = (Step, &T)> {
        (0..self.count_at(step)).rev().map_while(|index| self.get(index))
    }

    /// Drops the entries that no longer hold at `first_step`.
    pub fn forget_before(&mut self, first_step: Step) {
        let stale = self.count_at(first_step).saturating_sub(1);
        self.positions.drain(..stale);
        self.values.drain(..stale);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.positions[..]) + size_of_val(&self.values[..])
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = Position> {
        self.positions.iter().copied()
    }

    /// The oldest entry's position, which is the only one that can lie before the first step.
    pub(super) fn first_position(&self) -> Option<Position> {
        self.positions.first().copied()
    }
}
