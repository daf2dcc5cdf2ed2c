//! A host thread's handle on the runtime.

use super::state::State;
use super::{Memory, Result};
use crate::log::{Event, Object, WaitKind};
use crate::model::{Code, Finding, Line, Name, Site, ThreadId};
use std::cell::{RefCell, RefMut};
use std::rc::Rc;

/// One host thread's way into the runtime. Every call that can take simulated time is `async`.
///
/// A call panics if it is given a device that is not in the run's `Config`, or a handle from another run.
#[derive(Clone)]
pub struct Host {
    pub(super) shared: Rc<RefCell<State>>,
    pub(super) thread: ThreadId,
}

impl Host {
    pub(super) fn state(&self) -> RefMut<'_, State> {
        self.shared.borrow_mut()
    }

    /// The state, for a call whose result may depend on the thread's last wait, which was then not needless.
    pub(super) fn observing(&self) -> RefMut<'_, State> {
        let mut state = self.state();
        state.wait_hints.acquit();
        state
    }

    /// Whether the thread is in a workspace size query, where submissions and waits do nothing.
    pub(super) fn is_sizing(&self) -> bool {
        !self.state().threads[self.thread].queries.is_empty()
    }

    /// The thread's short id; the main thread's is 1.
    pub fn thread_id(&self) -> ThreadId {
        self.thread
    }

    /// Simulated nanoseconds since the run began.
    pub fn now(&self) -> u64 {
        let state = self.observing();
        state.now.saturating_mul(state.settings.clock_scale.into()).min(i64::MAX as u64)
    }

    /// Adds a line to the run's output.
    pub async fn print(&self, text: String) {
        self.learn_of_faults().await;
        self.observing().recorder.push(Event::Printed { thread: self.thread, text });
    }

    /// Labels memory in the log and in findings, unless it has a label.
    pub fn name_memory(&self, memory: &Memory, name: &Name) {
        if memory.name().set(name.clone()).is_ok() {
            self.log(|| Event::Named { object: Object::Memory(memory.id()), name: name.clone() });
        }
    }

    /// Drains the queues, frees what the runtime took for itself, and reports leaks.
    pub(super) async fn finish(&self) -> Result<()> {
        self.tear_down().await;
        self.destroy_leftover_buffers().await?;
        self.drain(WaitKind::ProgramEnd).await?;
        // Host tasks may have started threads and made buffers meanwhile.
        self.join_all(true).await;
        self.destroy_leftover_buffers().await?;
        self.drain(WaitKind::ProgramEnd).await?;
        self.evict_all().await?;
        self.free_workspaces().await;
        self.learn_of_faults().await;
        let mut state = self.state();
        state.clean_up_last_horizon();
        state.release_heaps();
        state.report_leaks();
        Ok(())
    }
}

/// What a language needs, and a Rust program does not.
#[doc(hidden)]
impl Host {
    pub fn site(&self) -> Site {
        self.state().threads[self.thread].site
    }

    pub fn line(&self) -> Line {
        self.site().line
    }

    /// Changes the place that calls are charged to, without beginning a statement.
    pub fn set_site(&self, site: Site) {
        self.state().threads[self.thread].site = site;
    }

    /// Begins a statement. If this returns true, the thread must await [`Host::pause`].
    #[inline]
    pub fn statement(&self, site: Site, depth: u32) -> bool {
        let time_ns = self.state().now;
        self.log(|| Event::Statement { thread: self.thread, site, depth, time_ns });
        self.unlogged_statement(site)
    }

    /// Like [`Host::statement`], for a log that nobody will step through.
    #[inline]
    pub fn unlogged_statement(&self, site: Site) -> bool {
        let state = &mut *self.state();
        state.threads[self.thread].site = site;
        state.exchange.spend_fuel();
        state.must_pause()
    }

    pub fn fail<T>(&self, code: Code, message: impl Into<String>) -> Result<T> {
        Err(Box::new(Finding::new(code, self.line(), message)))
    }

    /// Records a finding that lets the run go on, unless its like has been recorded.
    pub fn warn(&self, finding: Finding) {
        self.state().recorder.record(finding);
    }

    /// Adds a line to the run's standard error.
    pub fn print_error(&self, text: String) {
        self.observing().recorder.push(Event::PrintedError { thread: self.thread, text });
    }

    pub fn set_exit_status(&self, status: i32) {
        self.state().recorder.push(Event::Exited { status });
    }

    pub fn is_recording(&self) -> bool {
        self.state().recorder.recording
    }

    /// Logs an event of the language's own, such as `Called`, `Returned`, `Named` or `Caught`, if recording.
    pub fn log(&self, event: impl FnOnce() -> Event) {
        if self.is_recording() {
            let event = event();
            self.state().recorder.push(event);
        }
    }

    /// Real bytes behind the allocations.
    pub fn real_bytes(&self) -> u64 {
        self.state().store.borrow().footprint()
    }

    /// Marks the end of the main thread's statements, and joins the threads that the program started.
    pub async fn tear_down(&self) {
        self.state().judge_wait(self.thread, None, &[]);
        if !std::mem::replace(&mut self.state().threads.tearing_down, true) {
            self.log(|| Event::TearingDown);
        }
        self.join_all(false).await;
    }
}
