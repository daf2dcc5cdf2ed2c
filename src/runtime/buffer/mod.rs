//! Buffers, whose dependencies, allocations and copies the runtime infers.

mod accessor;
mod borrowing;
mod by_region;
mod claims;
mod coherence;
mod creation;
mod death;
mod leaves;
mod live;
mod locks;
mod order;
mod places;
mod region;
mod requirement;

pub use accessor::Accessor;
pub use leaves::Leaves;
pub use live::Buffers;
pub use requirement::{Claims, Use};

use super::ledger::Reservation;
use super::storage::{Storage, Writing};
use super::{Command, Slice};
use crate::model::Place;
use locks::AccessorLocks;
use order::BufferOrder;
use places::Places;
use rangemap::{RangeMap, RangeSet};

struct Allocation {
    place: Place,
    command: Command,
    storage: Storage,
    block: Option<Reservation>,
}

#[derive(Default)]
pub struct TrackedBuffer {
    /// The host's copy, which exists before the host has an allocation. None once the buffer is dead.
    host: Option<Storage>,
    allocations: Vec<Allocation>,
    /// Where each byte is current. Bytes with no contents yet are absent.
    current: RangeMap<u64, Places>,
    modified: RangeSet<u64>,
    /// The one place where all of it is current, if there is one: most commands need to know no more.
    home: Option<Place>,
    all_modified: bool,
    pub(super) leaves: Leaves,
    order: BufferOrder,
    pub(super) locks: AccessorLocks,
    /// The commands with an edge that names this buffer, and some that are deleted already.
    users: Vec<Command>,
    borrowed: Option<Slice>,
    final_data: Option<Slice>,
    writes_back: bool,
    /// Whether a writer has been submitted since the borrowed array was last brought up to date.
    array_is_behind: bool,
    /// The releases of a buffer that was destroyed without a wait. It ends with the last of them.
    dying: Option<Vec<Command>>,
}

impl TrackedBuffer {
    pub fn storage_at(&self, place: Place) -> Option<Storage> {
        match place {
            Place::Host => self.host.clone(),
            _ => self.allocation(place).map(|allocation| allocation.storage.clone()),
        }
    }

    fn allocation(&self, place: Place) -> Option<&Allocation> {
        self.allocations.iter().find(|allocation| allocation.place == place)
    }

    fn add_user(&mut self, command: &Command) {
        if self.users.len() == self.users.capacity() {
            self.users.retain(Command::is_live);
            self.users.reserve(self.users.len() + 16);
        }
        self.users.push(command.clone());
    }

    /// Leaves a dead buffer in its place, which has no contents.
    fn end(&mut self, _: Writing) -> TrackedBuffer {
        std::mem::take(self)
    }
}
