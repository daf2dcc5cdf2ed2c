//! A host thread's handle on the runtime.

use super::observation::Observed;
use super::simulation::Simulation;
use super::storage::Writing;
use super::{Memory, Result, TaskChange};
use crate::log::{Event, Object, WaitKind};
use crate::model::{Code, CostKey, DeviceId, DeviceSpec, Finding, Line, Name, Site, ThreadId};
use std::cell::{RefCell, RefMut};
use std::rc::Rc;

/// One host thread's way into the runtime. Every call that can take simulated time is `async`.
///
/// A call panics if it is given a device that is not in the run's `Config`, or a handle from another run.
#[derive(Clone)]
pub struct Host {
    pub(super) shared: Rc<RefCell<Simulation>>,
    pub(super) thread: ThreadId,
}

impl Host {
    pub(super) fn state(&self) -> RefMut<'_, Simulation> {
        self.shared.borrow_mut()
    }

    /// Tells the hints that this call's result may depend on the thread's last wait.
    pub(crate) fn observe(&self) -> Observed {
        self.state().hints.observe()
    }

    /// Lets the data view look at memory first, if its step has come.
    pub(super) fn before_change(&self) -> Writing {
        let state = &mut *self.state();
        state.probe.before_change(&state.log)
    }

    /// The thread's short id; the main thread's is 1.
    pub fn thread_id(&self) -> ThreadId {
        self.thread
    }

    /// Simulated nanoseconds since the run began.
    pub fn now(&self) -> u64 {
        let observed = self.observe();
        self.state().clock.read(observed)
    }

    /// Adds a line to the run's output.
    pub async fn print(&self, text: String) {
        self.learn_of_faults().await;
        let observed = self.observe();
        self.state().log.print(self.thread, text, observed);
    }

    /// Labels memory in the log and in findings, unless it has a label.
    pub fn name_memory(&self, memory: &Memory, name: &Name) {
        if memory.name().set(name.clone()).is_ok() {
            self.log(|| Event::Named { object: Object::Memory(memory.id()), name: name.clone() });
        }
    }

    /// Joins the threads, destroys the buffers and drains the queues that the program left.
    pub(super) async fn end_all_work(&self) -> Result<()> {
        self.tear_down().await;
        self.destroy_leftover_buffers().await?;
        self.drain(WaitKind::ProgramEnd).await?;
        // Host tasks may have started threads and made buffers meanwhile.
        self.join_all(true).await;
        self.destroy_leftover_buffers().await?;
        self.drain(WaitKind::ProgramEnd).await
    }

    /// Frees what the runtime took for itself, and reports leaks.
    pub(super) async fn finish(&self) {
        self.learn_of_faults().await;
        let state = &mut *self.state();
        if state.execution.is_idle() {
            state.horizons.clean_up_all(&mut state.graph, &mut state.log, state.ids.next_command());
        }
        for (_, block) in state.devices.iter_mut().filter_map(|device| device.heap.take()) {
            state.ledgers.free_block(&mut state.log, block);
        }
        state.unfreed.report_leaks(&mut state.log, state.dialect);
    }

    /// Lets the driver settle the back end. No simulated time passes, and no other thread runs.
    pub(super) async fn hear_from_back_end(&self) {
        self.state().exchange.request();
        self.pause().await;
    }

    /// Returns only if no kernel so far has ended the run.
    pub(super) async fn learn_of_faults(&self) {
        if self.state().exchange.has_unchecked_launches() {
            self.hear_from_back_end().await;
        }
    }

    pub fn device_ids(&self) -> impl Iterator<Item = DeviceId> + use<> {
        self.state().devices.ids()
    }

    /// A device's description.
    pub fn device(&self, device: DeviceId) -> DeviceSpec {
        self.state().devices[device].spec.clone()
    }

    /// Keeps the thread busy for one of a device's times.
    pub(crate) async fn spend_on(&self, device: DeviceId, key: CostKey) {
        let nanoseconds = self.state().devices[device].spec.time(key);
        self.spend(nanoseconds).await;
    }

    /// Whether this thread is that of a host task.
    pub fn runs_task(&self) -> bool {
        self.state().threads[self.thread].runs_task
    }

    /// Warns unless `previous` happens before this change, which it gives to pass in the next time.
    pub fn check_change(&self, previous: Option<TaskChange>, line: Line, what: impl FnOnce() -> String) -> TaskChange {
        let state = &mut *self.state();
        state.races.check_change(&mut state.log, &mut state.threads[self.thread].order, previous, line, what)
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
        let time_ns = self.state().clock.now();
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

    /// Reports a finding that lets the run go on, unless one with the same code and lines has been reported.
    pub fn warn(&self, finding: Finding) {
        self.state().log.report(finding);
    }

    /// Adds a line to the run's standard error.
    pub fn print_error(&self, text: String) {
        let observed = self.observe();
        self.state().log.print_error(self.thread, text, observed);
    }

    pub fn set_exit_status(&self, status: i32) {
        self.state().log.push(Event::Exited { status });
    }

    pub fn is_recording(&self) -> bool {
        self.state().log.recording
    }

    /// Logs an event of the language's own, such as `Called`, `Returned`, `Named` or `Caught`, if recording.
    pub fn log(&self, event: impl FnOnce() -> Event) {
        if self.is_recording() {
            let event = event();
            self.state().log.push(event);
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
