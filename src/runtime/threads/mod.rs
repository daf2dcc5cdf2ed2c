//! Host threads: starting, ending and joining them. Each host task runs on one of its own.

mod choices;
mod deadlock;
mod locks;
mod scheduler;

pub use locks::{Locks, Mutex, Rendezvous};

use super::race::{Stamp, ThreadOrder};
use super::state::State;
use super::workspace::Query;
use super::{Command, Host, Result};
use crate::log::{Event, Lock, WaitKind};
use crate::model::{Code, Finding, Line, Site, ThreadId};
use rustc_hash::FxHashMap;
use scheduler::Wakeups;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::{Index, IndexMut};
use std::pin::Pin;
use std::rc::Rc;

pub const MAIN: ThreadId = ThreadId(1);

pub type Body = Pin<Box<dyn Future<Output = Result<()>>>>;
pub type Start = Box<dyn FnOnce(Host) -> Body>;

pub fn boxed(body: impl AsyncFnOnce(Host) -> Result<()> + 'static) -> Start {
    Box::new(|host| Box::pin(async move { body(host).await }))
}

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
    /// The size queries that it is inside.
    pub queries: Vec<Query>,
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

impl State {
    pub(super) fn start_main_thread(&mut self, start: Start) {
        self.add_thread(None, None, Site::default(), &Stamp::default(), start);
    }

    pub(super) fn start_task_thread(&mut self, task: &Command, parent: ThreadId, site: Site, start: Start) {
        self.threads.crowded_out.push_back(Pending { task: task.clone(), parent, site, start });
        self.admit_task();
    }

    /// Many host tasks may become ready at one instant, so those past the limit wait for a thread to end.
    fn admit_task(&mut self) {
        let has_room = self.check_thread_limit(Line::NONE).is_ok();
        if let Some(Pending { task, parent, site, start }) = self.threads.crowded_out.pop_front_if(|_| has_room) {
            self.add_thread(Some(parent), Some(task.clone()), site, &task.stamp(), start);
        }
    }

    /// Ends a run in which nothing can happen any more.
    fn report_standstill(&mut self) {
        match self.threads.crowded_out.front().map(|pending| self.check_thread_limit(pending.site.line)) {
            Some(Err(error)) => self.abort(error),
            _ => self.report_deadlock(),
        }
    }

    fn check_thread_limit(&self, line: Line) -> Result<()> {
        if (self.threads.alive() as u64) < self.limits.threads {
            return Ok(());
        }
        let message = format!("the limit is {} threads at once, running host tasks included", self.limits.threads);
        Err(Box::new(Finding::new(Code::Limit, line, message)))
    }

    fn add_thread(
        &mut self,
        parent: Option<ThreadId>,
        task: Option<Command>,
        site: Site,
        after: &Stamp,
        start: Start,
    ) -> Thread {
        self.threads.started += 1;
        let thread = ThreadId(self.threads.started);
        let handle = Thread { id: thread, end: Rc::default() };
        self.recorder.note(|| Event::ThreadStarted {
            thread,
            parent,
            task: task.as_ref().map(Command::id),
            time_ns: self.now,
        });
        let mut order = ThreadOrder::default();
        order.acquire(after);
        let runs_task = task.is_some();
        let entry = Entry {
            handle: handle.clone(),
            start: Some(start),
            site,
            order,
            task,
            runs_task,
            blocker: None,
            joiners: Vec::new(),
            queries: Vec::new(),
        };
        let delay = if thread == MAIN || runs_task { 0 } else { self.execution.jitter.for_thread(0) };
        if thread == MAIN {
            self.threads.main = Some(entry);
        } else {
            self.threads.others.insert(thread, entry);
        }
        self.threads.wakeups.add(self.now.saturating_add(delay), thread);
        handle
    }

    pub(super) fn end_thread(&mut self, thread: ThreadId) {
        self.end_task(thread);
        self.recorder.note(|| Event::ThreadEnded { thread, time_ns: self.now });
        if let Some(mut entry) = self.threads.others.remove(&thread) {
            let stamp = entry.handle.end.get_or_init(|| entry.order.publish());
            if !entry.runs_task {
                self.threads.ended.absorb(stamp);
            }
            entry.joiners.into_iter().for_each(|joiner| self.wake(joiner));
            self.admit_task();
        }
    }

    fn end_task(&mut self, thread: ThreadId) {
        let entry = &mut self.threads[thread];
        if let Some(task) = entry.task.take() {
            *task.stamp_mut() = entry.order.publish();
            self.finish_job(task.job().expect("a host task ends once"), super::execution::Effect::None);
        }
    }
}

impl Host {
    /// Starts a host thread. An error that it returns ends the run.
    pub fn spawn(&self, body: impl AsyncFnOnce(Host) -> Result<()> + 'static) -> Result<Thread> {
        let state = &mut *self.observing();
        let site = state.threads[self.thread].site;
        state.check_thread_limit(site.line)?;
        let stamp = state.threads[self.thread].order.publish();
        Ok(state.add_thread(Some(self.thread), None, site, &stamp, boxed(body)))
    }

    /// Waits for a thread to end.
    pub async fn join(&self, thread: &Thread) {
        let kind = WaitKind::Join(thread.id);
        self.observing().begin_wait(self.thread, kind);
        if thread.end.get().is_none() {
            self.state().threads[thread.id].joiners.push(self.thread);
            self.block(Blocker::Thread(thread.id)).await;
        }
        let mut state = self.state();
        state.threads[self.thread].order.acquire(thread.end.get().expect("a joiner wakes at the thread's end"));
        state.end_wait(self.thread, kind, None);
    }

    pub(super) async fn join_all(&self, tasks_too: bool) {
        loop {
            let next = {
                let threads = &self.state().threads;
                let joinable = threads.others.values().filter(|entry| tasks_too || !entry.runs_task);
                joinable.map(|entry| &entry.handle).min_by_key(|thread| thread.id).cloned()
            };
            let Some(thread) = next else { break };
            self.join(&thread).await;
        }
        let threads = &mut self.state().threads;
        let ended = threads.ended.clone();
        threads[self.thread].order.acquire(&ended);
    }

    /// Finishes this thread's host task now, so that the thread can go on to destroy buffers that the task used.
    #[doc(hidden)]
    pub fn end_task(&self) {
        self.state().end_task(self.thread);
    }
}
