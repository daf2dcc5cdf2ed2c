//! Starts, ends and joins host threads. Each host task runs on one of its own.

use super::deadlock::Deadlock;
use super::{Blocker, Entry, MAIN, Pending, Start, Thread};
use crate::log::{Event, WaitKind};
use crate::model::{Code, Finding, Line, Site, ThreadId};
use crate::runtime::execution::Effect;
use crate::runtime::race::{Stamp, ThreadOrder};
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, Result};
use std::rc::Rc;

fn boxed(body: impl AsyncFnOnce(Host) -> Result<()> + 'static) -> Start {
    Box::new(|host| Box::pin(async move { body(host).await }))
}

impl Simulation {
    pub(in crate::runtime) fn start_main_thread(&mut self, start: Start) {
        self.add_thread(None, None, Site::default(), &Stamp::default(), start);
    }

    pub(in crate::runtime) fn start_task_thread(&mut self, task: &Command, parent: ThreadId, site: Site, start: Start) {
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
    pub(super) fn report_standstill(&mut self) {
        match self.threads.crowded_out.front().map(|pending| self.check_thread_limit(pending.site.line)) {
            Some(Err(error)) => self.abort(error),
            _ => {
                let Simulation { threads, locks, execution, buffers, devices, dialect, log, .. } = self;
                let error = Deadlock { threads, locks, execution, buffers, devices, dialect: *dialect }.explain(log);
                self.abort(error);
            }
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
        self.log.note(|| Event::ThreadStarted {
            thread,
            parent,
            task: task.as_ref().map(Command::id),
            time_ns: self.clock.now(),
        });
        let order = ThreadOrder::after(after);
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
            skip_depth: 0,
        };
        let delay = if thread == MAIN || runs_task { 0 } else { self.execution.jitter.for_thread(0) };
        if thread == MAIN {
            self.threads.main = Some(entry);
        } else {
            self.threads.others.insert(thread, entry);
        }
        self.threads.wakeups.add(self.clock.now().saturating_add(delay), thread);
        handle
    }

    pub(in crate::runtime) fn end_thread(&mut self, thread: ThreadId) {
        self.end_task(thread);
        self.log.note(|| Event::ThreadEnded { thread, time_ns: self.clock.now() });
        if let Some(mut entry) = self.threads.others.remove(&thread) {
            let stamp = entry.handle.end.get_or_init(|| entry.order.share().clone());
            if !entry.runs_task {
                self.threads.ended.absorb(stamp);
            }
            entry.joiners.into_iter().for_each(|joiner| self.threads.wake(self.clock.now(), joiner));
            self.admit_task();
        }
    }

    fn end_task(&mut self, thread: ThreadId) {
        let entry = &mut self.threads[thread];
        if let Some(task) = entry.task.take() {
            *task.stamp_mut() = entry.order.share().clone();
            self.finish_command(task.slot().expect("a host task ends once"), Effect::None);
        }
    }
}

impl Host {
    /// Starts a host thread. An error that it returns ends the run.
    pub fn spawn(&self, body: impl AsyncFnOnce(Host) -> Result<()> + 'static) -> Result<Thread> {
        let state = &mut *self.state();
        let site = state.threads[self.thread].site;
        state.check_thread_limit(site.line)?;
        let stamp = state.threads[self.thread].order.publish(state.hints.observe());
        Ok(state.add_thread(Some(self.thread), None, site, &stamp, boxed(body)))
    }

    /// Waits for a thread to end.
    pub async fn join(&self, thread: &Thread) {
        let kind = WaitKind::Join(thread.id);
        self.state().begin_wait(self.thread, kind);
        if thread.end.get().is_none() {
            self.state().threads[thread.id].joiners.push(self.thread);
            self.block(Blocker::Thread(thread.id)).await;
        }
        let state = &mut *self.state();
        let end = thread.end.get().expect("a joiner wakes at the thread's end");
        state.threads[self.thread].order.acquire(end, state.hints.observe());
        state.end_wait(self.thread, kind, None);
    }

    pub(in crate::runtime) async fn join_all(&self, tasks_too: bool) {
        loop {
            let next = {
                let threads = &self.state().threads;
                let joinable = threads.others.values().filter(|entry| tasks_too || !entry.runs_task);
                joinable.map(|entry| &entry.handle).min_by_key(|thread| thread.id).cloned()
            };
            let Some(thread) = next else { break };
            self.join(&thread).await;
        }
        let observed = self.observe();
        let threads = &mut self.state().threads;
        let ended = threads.ended.clone();
        threads[self.thread].order.acquire(&ended, observed);
    }

    /// Finishes this thread's host task now, so that the thread can go on to destroy buffers that the task used.
    #[doc(hidden)]
    pub fn end_task(&self) {
        self.state().end_task(self.thread);
    }
}
