//! Host threads, and the locks that they take.

mod choices;
mod deadlock;
mod lifecycle;
mod lock_table;
mod locks;
mod scheduler;
mod wakeups;

pub use lock_table::Locks;
pub use locks::{Mutex, Rendezvous};

use super::race::{Stamp, ThreadOrder};
use super::{Command, Host, Result};
use crate::log::Lock;
use crate::model::{CommandId, Site, ThreadId};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::{Index, IndexMut};
use std::pin::Pin;
use std::rc::Rc;
use wakeups::Wakeups;

pub const MAIN: ThreadId = ThreadId(1);

pub type Body = Pin<Box<dyn Future<Output = Result<()>>>>;
pub type Start = Box<dyn FnOnce(Host) -> Body>;

/// A host thread that can be joined.
#[derive(Clone)]
pub struct Thread {
    id: ThreadId,
    /// All that it did, once it has ended.
    end: Rc<OnceCell<Stamp>>,
}

impl Thread {
    /// Its short id.
    pub fn id(&self) -> ThreadId {
        self.id
    }
}

/// What a stopped thread waits for, other than time.
#[derive(Clone)]
pub enum Blocker {
    Command(Command),
    Lock(Lock),
    Thread(ThreadId),
}

pub struct Entry {
    handle: Thread,
    pub start: Option<Start>,
    pub site: Site,
    pub order: ThreadOrder,
    /// The host task that it runs, until that has finished.
    pub task: Option<Command>,
    pub runs_task: bool,
    pub blocker: Option<Blocker>,
    joiners: Vec<ThreadId>,
    /// While this is above 0, its submissions and waits do nothing.
    pub skip_depth: u32,
}

/// A host task that is due to get its thread.
struct Pending {
    task: Command,
    parent: ThreadId,
    site: Site,
    start: Start,
}

#[derive(Default)]
pub struct Threads {
    /// The main thread stands apart, since nearly every call looks it up.
    main: Option<Entry>,
    others: FxHashMap<ThreadId, Entry>,
    started: u32,
    wakeups: Wakeups,
    choices_made: u32,
    /// The host tasks that have not begun, by their commands.
    task_bodies: FxHashMap<CommandId, Start>,
    /// The host tasks that are ready, but must wait for the number of threads to fall below its limit.
    crowded_out: VecDeque<Pending>,
    /// What the threads that have ended did, for the program's end to follow.
    ended: Stamp,
    pub tearing_down: bool,
}

impl Threads {
    pub fn alive(&self) -> usize {
        self.others.len() + 1
    }

    pub fn has_had_second_thread(&self) -> bool {
        self.started > 1
    }

    pub fn is_alive(&self, thread: ThreadId) -> bool {
        thread == MAIN || self.others.contains_key(&thread)
    }

    /// In order of id.
    pub fn ids(&self) -> Vec<ThreadId> {
        let mut ids: Vec<ThreadId> = self.others.keys().copied().chain([MAIN]).collect();
        ids.sort();
        ids
    }

    pub fn wake(&mut self, time_ns: u64, thread: ThreadId) {
        self[thread].blocker = None;
        self.wakeups.add(time_ns, thread);
    }

    pub fn keep_task_body(&mut self, task: CommandId, body: Start) {
        self.task_bodies.insert(task, body);
    }

    pub fn take_task_body(&mut self, task: CommandId) -> Option<Start> {
        self.task_bodies.remove(&task)
    }
}

impl Index<ThreadId> for Threads {
    type Output = Entry;

    #[inline]
    fn index(&self, thread: ThreadId) -> &Entry {
        if thread == MAIN { self.main.as_ref() } else { self.others.get(&thread) }.expect("the thread is alive")
    }
}

impl IndexMut<ThreadId> for Threads {
    #[inline]
    fn index_mut(&mut self, thread: ThreadId) -> &mut Entry {
        if thread == MAIN { self.main.as_mut() } else { self.others.get_mut(&thread) }.expect("the thread is alive")
    }
}
