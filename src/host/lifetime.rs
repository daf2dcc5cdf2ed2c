//! When buffers, accessors and workspaces die.
//!
//! Destroying one can block, which Rust's `Drop` cannot. So the last reference only leaves a note, and the thread that
//! let go of it does the destroying before its next operation.

use super::data::List;
use super::handle::Handle;
use super::value::Value;
use crate::managers::Workspace;
use crate::model::Site;
use crate::runtime::{Accessor, Memory};
use rustc_hash::FxHashSet;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub enum Resource {
    Buffer(Memory),
    Accessor(Accessor),
    Workspace(Workspace),
}

/// A resource whose last reference has gone.
pub struct DroppedResource {
    pub resource: Resource,
    /// Where it was made.
    pub site: Site,
    serial: u64,
}

#[derive(Default)]
pub struct DropQueue {
    made: Cell<u64>,
    has_dropped: Cell<bool>,
    dropped: RefCell<Vec<DroppedResource>>,
}

/// Shared by every value that keeps one resource alive.
pub struct Owner {
    dropped: Option<DroppedResource>,
    drop_queue: Rc<DropQueue>,
    /// An accessor's buffer.
    _kept_alive: Option<Rc<Owner>>,
}

impl DropQueue {
    pub fn adopt(self: &Rc<Self>, resource: Resource, site: Site, kept_alive: Option<Rc<Owner>>) -> Rc<Owner> {
        let dropped = Some(DroppedResource { resource, site, serial: self.made.replace(self.made.get() + 1) });
        Rc::new(Owner { dropped, drop_queue: self.clone(), _kept_alive: kept_alive })
    }

    #[inline]
    pub fn has_dropped(&self) -> bool {
        self.has_dropped.get()
    }

    /// What is waiting to be destroyed, newest first.
    pub fn collect(&self) -> Vec<DroppedResource> {
        self.has_dropped.set(false);
        let mut dropped = self.dropped.take();
        dropped.sort_unstable_by_key(|each| std::cmp::Reverse(each.serial));
        dropped
    }
}

impl Owner {
    pub fn resource(&self) -> &Resource {
        &self.dropped.as_ref().expect("only dropping takes them").resource
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.drop_queue.dropped.borrow_mut().extend(self.dropped.take());
        self.drop_queue.has_dropped.set(true);
    }
}

fn keeps_something_alive(value: &Value) -> bool {
    match value {
        Value::Memory(view) => view.owner.is_some(),
        Value::Handle(handle) => matches!(**handle, Handle::Call(_) | Handle::Request(..) | Handle::Workspace(_)),
        _ => false,
    }
}

/// Lets go of every resource that top-level variables reach, even through a cycle of lists. Other values stay, for the
/// host tasks that have yet to run.
pub fn release_all(globals: &mut [Value]) {
    let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
    let mut add_lists = |values: &[Value], pending: &mut Vec<Rc<List>>| {
        for value in values {
            if let Value::List(list) = value
                && seen.insert(Rc::as_ptr(list))
            {
                pending.push(list.clone());
            }
        }
    };
    add_lists(globals, &mut pending);
    globals.iter_mut().filter(|value| keeps_something_alive(value)).for_each(|value| *value = Value::Dropped);
    while let Some(list) = pending.pop() {
        list.clear_where(keeps_something_alive);
        add_lists(&list.items(), &mut pending);
    }
}
