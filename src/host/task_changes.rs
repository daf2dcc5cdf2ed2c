//! Finds unordered host tasks that change one variable or list.

use super::context::Context;
use crate::model::Line;
use crate::runtime::TaskChange;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// What a host task changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    /// A top-level variable's slot, or a position in a list.
    At(usize),
    /// The length of a list.
    Length,
}

/// The latest change to each part. Most lists meet no host task, so it takes no room until then.
#[derive(Default)]
pub struct TaskChanges(RefCell<Option<Box<Latest>>>);

#[derive(Default)]
struct Latest(FxHashMap<Part, TaskChange>);

impl Context {
    pub fn check_change(&self, changes: &TaskChanges, part: Part, line: Line, what: impl FnOnce() -> String) {
        let mut changes = changes.0.borrow_mut();
        let Latest(latest) = &mut **changes.get_or_insert_default();
        latest.insert(part, self.host.check_change(latest.get(&part).copied(), line, what));
    }
}
