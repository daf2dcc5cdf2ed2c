//! A command before it is submitted: what it does, and what it must follow and why.

use super::execution::{Cost, Effect};
use super::race::{Stamp, Touch};
use super::{Command, Queue};
use crate::log::{Access, Cause, CommandKind};
use crate::model::{MemoryId, Name, Place};
use smallvec::SmallVec;

/// What keeps a node, whatever the policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    Allocation,
    Accessor,
}

/// An edge of a command that is yet to be submitted.
#[derive(Clone)]
pub struct Dependency {
    pub on: Command,
    pub cause: Cause,
    pub memory: Option<MemoryId>,
    /// What the edge points at once `on` is deleted.
    pub allocation: Option<Command>,
}

impl Dependency {
    pub fn new(on: &Command, cause: Cause) -> Dependency {
        Dependency { on: on.clone(), cause, memory: None, allocation: None }
    }

    pub fn on_allocation(allocation: &Command, memory: MemoryId) -> Dependency {
        Dependency {
            on: allocation.clone(),
            cause: Cause::Allocation,
            memory: Some(memory),
            allocation: Some(allocation.clone()),
        }
    }

    /// Whether the edge is part of happens-before. A buffer's edges depend on the policies, so its order is kept apart.
    pub fn orders(&self) -> bool {
        matches!(self.cause, Cause::Event | Cause::QueueOrder | Cause::DefaultStream | Cause::Barrier | Cause::Graph)
    }
}

pub struct Draft {
    pub kind: CommandKind,
    pub name: Option<Name>,
    pub place: Place,
    pub queue: Option<Queue>,
    /// Only for the log.
    pub accesses: Vec<Access>,
    pub dependencies: SmallVec<[Dependency; 8]>,
    /// Commands that happen before it, and that its edges lead to only indirectly.
    pub follows: SmallVec<[Command; 2]>,
    /// What else happens before it.
    pub inherits: Stamp,
    /// The `host_access` commands whose accessors must die first.
    pub held_by: Vec<Command>,
    pub touches: SmallVec<[Touch; 2]>,
    pub effect: Effect,
    pub cost: Cost,
    pub pin: Option<Pin>,
    pub fails: bool,
    /// Its queue's priority. Of the commands that wait for an engine, the lowest number goes first.
    pub priority: i32,
}

impl Draft {
    /// A command that does nothing and takes no time.
    pub fn new(kind: CommandKind, place: Place) -> Draft {
        Draft {
            kind,
            name: None,
            place,
            queue: None,
            accesses: Vec::new(),
            dependencies: SmallVec::new(),
            follows: SmallVec::new(),
            inherits: Stamp::default(),
            held_by: Vec::new(),
            touches: SmallVec::new(),
            effect: Effect::None,
            cost: Cost::default(),
            pin: None,
            fails: false,
            priority: 0,
        }
    }
}
