//! The handle of a submitted command.

use super::race::Stamp;
use crate::model::CommandId;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;

/// A submitted command's event. It stays valid after cleanup has deleted the command's node.
#[derive(Clone)]
pub struct Command(Rc<CommandData>);

struct CommandData {
    id: CommandId,
    /// Its slot in the graph, until it is deleted.
    node: Cell<Option<u32>>,
    progress: Cell<Progress>,
    start_ns: Cell<Option<u64>>,
    /// Whether any access that can race happens before its end. If none does, the race checker skips it.
    carries_order: Cell<bool>,
    /// Whether a program may need to wait for it. False if it uses only buffers, which order their users anyway.
    needs_waiting: Cell<bool>,
    /// Whether a wait has named it, its queue or its device.
    was_awaited: Cell<bool>,
    /// What happens before its end; known once it starts.
    stamp: RefCell<Stamp>,
}

#[derive(Clone, Copy)]
pub(super) enum Progress {
    /// Its slot in the table of unfinished commands.
    Unfinished(u32),
    Finished {
        time_ns: u64,
    },
}

impl PartialEq for Command {
    fn eq(&self, other: &Command) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Command {}

impl Command {
    /// Its id in the log.
    pub fn id(&self) -> CommandId {
        self.0.id
    }

    pub(super) fn new(id: CommandId) -> Command {
        let progress = Cell::new(Progress::Finished { time_ns: 0 });
        Command(Rc::new(CommandData {
            id,
            node: Cell::new(None),
            progress,
            start_ns: Cell::new(None),
            carries_order: Cell::new(false),
            needs_waiting: Cell::new(false),
            was_awaited: Cell::new(false),
            stamp: RefCell::default(),
        }))
    }

    /// The event of something that was never submitted, and so needs no waiting for.
    pub(crate) fn nothing() -> Command {
        Command::new(CommandId(u32::MAX))
    }

    pub(super) fn is_nothing(&self) -> bool {
        self.0.id.0 == u32::MAX
    }

    pub(super) fn node(&self) -> Option<usize> {
        self.0.node.get().map(|slot| slot as usize)
    }

    pub(super) fn set_node(&self, slot: Option<usize>) {
        self.0.node.set(slot.map(|slot| slot as u32));
    }

    pub(super) fn is_live(&self) -> bool {
        self.0.node.get().is_some()
    }

    pub(super) fn slot(&self) -> Option<u32> {
        if let Progress::Unfinished(slot) = self.0.progress.get() { Some(slot) } else { None }
    }

    pub(crate) fn start_ns(&self) -> Option<u64> {
        self.0.start_ns.get()
    }

    pub(super) fn set_start(&self, time_ns: u64) {
        self.0.start_ns.set(Some(time_ns));
    }

    pub(crate) fn end_ns(&self) -> Option<u64> {
        if let Progress::Finished { time_ns } = self.0.progress.get() { Some(time_ns) } else { None }
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.slot().is_none()
    }

    pub(super) fn set_progress(&self, progress: Progress) {
        self.0.progress.set(progress);
    }

    pub(super) fn carries_order(&self) -> bool {
        self.0.carries_order.get()
    }

    pub(super) fn set_carries_order(&self, carries_order: bool) {
        self.0.carries_order.set(carries_order);
    }

    pub(super) fn set_needs_waiting(&self, needs_waiting: bool) {
        self.0.needs_waiting.set(needs_waiting);
    }

    pub(super) fn needs_waiting(&self) -> bool {
        self.0.needs_waiting.get()
    }

    pub(super) fn was_awaited(&self) -> bool {
        self.0.was_awaited.get()
    }

    pub(super) fn mark_awaited(&self) {
        self.0.was_awaited.set(true);
    }

    pub(super) fn stamp(&self) -> Ref<'_, Stamp> {
        self.0.stamp.borrow()
    }

    pub(super) fn stamp_mut(&self) -> RefMut<'_, Stamp> {
        self.0.stamp.borrow_mut()
    }
}
