//! A command on its way in: drafted with its reasons, then committed to the log, the graph and execution.

use super::Queue;
use super::execution::{Cost, Effect};
use super::graph::Pin;
use super::race::{Stamp, Touch};
use super::state::State;
use crate::log::{Access, Cause, CommandInfo, CommandKind, Edge, Event};
use crate::model::{CommandId, MemoryId, Name, Place, ThreadId};
use smallvec::SmallVec;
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
    /// Whether its stamp can ever hold anything. Programs that use only buffers skip the race checker by this.
    carries_order: Cell<bool>,
    /// Whether waiting for it can do anything for the program that buffers would not do anyway.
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

    fn new(id: CommandId) -> Command {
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
    pub(super) fn nothing() -> Command {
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

    pub(super) fn job(&self) -> Option<u32> {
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

    pub(super) fn is_finished(&self) -> bool {
        self.job().is_none()
    }

    pub(super) fn set_progress(&self, progress: Progress) {
        self.0.progress.set(progress);
    }

    pub(super) fn carries_order(&self) -> bool {
        self.0.carries_order.get()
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

/// An edge in the making.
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
    fn orders(&self) -> bool {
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
    /// Its queue's. Of the commands that wait for an engine, the lowest number goes first.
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

impl State {
    /// Takes the next id. Nothing else may be submitted before [`State::commit`] gets this command.
    pub(super) fn new_command(&mut self) -> Command {
        self.next_command.0 += 1;
        Command::new(CommandId(self.next_command.0 - 1))
    }

    /// Submits a command that uses no buffer.
    pub(super) fn submit(&mut self, thread: ThreadId, mut draft: Draft) -> Command {
        let command = self.new_command();
        self.commit(thread, &command, &mut draft);
        self.start_if_ready(&command);
        command
    }

    /// Adds the command. It does not start before [`State::start_if_ready`], so that its leaves can be logged first.
    pub(super) fn commit(&mut self, thread: ThreadId, command: &Command, draft: &mut Draft) {
        let site = self.threads[thread].site;
        if draft.queue.is_some() || draft.pin == Some(Pin::Accessor) {
            draft.inherits.absorb(self.threads[thread].order.share());
        }
        for edge in draft.dependencies.iter().rev().filter(|edge| edge.orders() && edge.on.carries_order()) {
            draft.follows.push(edge.on.clone());
        }
        let is_visible = matches!(draft.effect, Effect::Task(_) | Effect::Guest(_))
            || draft.fails
            || draft.touches.iter().any(Touch::can_race);
        let inherits = !draft.follows.is_empty() || !draft.inherits.is_empty();
        command.0.carries_order.set(is_visible || inherits || draft.pin == Some(Pin::Accessor));
        command.0.needs_waiting.set(is_visible || draft.dependencies.iter().any(|edge| edge.on.needs_waiting()));

        if self.recorder.recording {
            let edge = |it: &Dependency| Edge {
                on: it.on.id(),
                cause: it.cause,
                memory: it.memory,
                allocation: it.allocation.as_ref().map(Command::id),
            };
            self.recorder.push(Event::Submitted(Box::new(CommandInfo {
                id: command.id(),
                kind: draft.kind.clone(),
                name: draft.name.clone(),
                site,
                thread,
                place: draft.place,
                queue: draft.queue.as_ref().map(Queue::id),
                submitted_ns: self.now,
                accesses: std::mem::take(&mut draft.accesses),
                edges: draft.dependencies.iter().map(edge).collect(),
                held: self.execution.hold_on(draft),
            })));
        }
        if let Some(queue) = draft.queue.take() {
            self.add_to_queue(thread, &queue, command, draft);
        }
        self.graph.add(command, draft);
        self.track_for_horizon(command);
        if self.execution.add(thread, site, command, draft) {
            self.graph.mark_enqueued(command);
        }
    }
}
