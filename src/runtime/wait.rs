//! The host's waits. Each is a synchronisation point: it orders, cleans up, and raises deferred failures.

use super::hints::{BlockingFree, ScopedWait};
use super::queue::{Cover, Scope};
use super::race::Stamp;
use super::simulation::Simulation;
use super::{Command, Host, Queue, Result};
use crate::log::{Event, Lock, WaitKind};
use crate::model::{Code, CommandId, CostKey, DeviceId, Finding, SUBMISSION_NS, ThreadId};
use smallvec::SmallVec;

impl Host {
    /// Waits for a command.
    pub async fn wait(&self, command: &Command) -> Result<()> {
        if self.skips_commands() || command.is_nothing() {
            return Ok(());
        }
        self.state().judge_wait(self.thread, None, std::slice::from_ref(command));
        self.wait_for_command(command, WaitKind::Event(command.id())).await
    }

    /// Waits for all that has been submitted to a queue. The default stream also waits for the blocking streams.
    pub async fn wait_queue(&self, queue: &Queue) -> Result<()> {
        if self.skips_commands() {
            return Ok(());
        }
        let kind = WaitKind::Queue(queue.id());
        let lock = (queue.is_stream() && self.may_wait_with_locks()).then_some(Lock::Stream(queue.id()));
        let mut covers = self.begin_scoped_wait(kind, [queue.scope()]);
        self.judge_scoped_wait(queue.device(), Some(queue), &covers[0]);
        if let Some(lock) = lock {
            self.acquire_lock(lock).await;
        }
        let last = self.block_on_covers(&covers).await;
        lock.inspect(|&lock| self.state().release_lock(lock));
        self.end_scoped_wait(kind, &mut covers, last).await
    }

    /// Waits for all of a device's queues.
    pub async fn synchronize(&self, device: DeviceId) -> Result<()> {
        self.wait_for_device(device, WaitKind::Device(device)).await
    }

    /// Whether a command has finished. Learning that it has not takes a microsecond.
    pub async fn done(&self, command: &Command) -> bool {
        let observed = self.observe();
        if command.is_finished() {
            self.state().threads[self.thread].order.acquire(&command.stamp(), observed);
            return true;
        }
        self.spend(SUBMISSION_NS).await;
        false
    }

    /// Simulated nanoseconds from the end of one finished command to the end of another.
    pub fn elapsed(&self, start: &Command, end: &Command) -> Result<i64> {
        let observed = self.observe();
        let measured = self.state().clock.measure(start.end_ns(), end.end_ns(), observed);
        match measured {
            Some(nanoseconds) => Ok(nanoseconds),
            None => self.fail(Code::InvalidValue, "`elapsed` needs two finished events. Wait for the later one first"),
        }
    }

    /// A waiter that held locks could shut out the very thread that its commands wait for.
    pub(super) fn may_wait_with_locks(&self) -> bool {
        !self.state().execution.waits_for_host()
    }

    pub async fn wait_for_command(&self, command: &Command, kind: WaitKind) -> Result<()> {
        self.state().begin_wait(self.thread, kind);
        let last = self.block_on(command).await.then(|| command.id());
        self.stop_at_faults().await;
        command.mark_awaited();
        let stamp = command.stamp().clone();
        self.walk(kind, std::slice::from_ref(command), 0);
        self.conclude(kind, &stamp, last).await
    }

    /// A copy to pageable memory returns only when it is done. That is CUDA's rule, so on a SYCL queue the race checker
    /// also keeps what the thread would know without it.
    pub(super) async fn wait_for_download(&self, queue: &Queue, copy: &Command) -> Result<()> {
        let observed = self.observe();
        let without_it = self.state().threads[self.thread].order.before_download(observed);
        self.wait_for_command(copy, WaitKind::PageableCopy(copy.id())).await?;
        if !queue.is_stream() {
            self.state().threads[self.thread].order.note_unawaited_download(without_it, copy.stamp().clone());
        }
        Ok(())
    }

    /// Holds the context's lock throughout, and each queue's in turn, as HIP does.
    pub async fn wait_for_device(&self, device: DeviceId, kind: WaitKind) -> Result<()> {
        if self.skips_commands() {
            return Ok(());
        }
        let scope = self.state().devices[device].scope.clone();
        let mut covers = self.begin_scoped_wait(kind, [&scope]);
        if kind.is_explicit() {
            self.judge_scoped_wait(device, None, &covers[0]);
        }
        let mut last = None;
        if self.may_wait_with_locks() {
            self.acquire_lock(Lock::Context(device)).await;
            let queues = {
                let Simulation { devices, locks, .. } = &mut *self.state();
                devices[device].queues.in_device_wait(locks.held_streams())
            };
            for queue in queues.iter().filter(|queue| self.is_locked(queue)) {
                self.acquire_lock(Lock::Stream(queue.id())).await;
                if let Some(tail) = queue.tail().filter(|_| self.may_wait_with_locks())
                    && self.block_on(&tail).await
                {
                    last = Some(tail.id());
                }
                self.state().release_lock(Lock::Stream(queue.id()));
            }
            if self.may_wait_with_locks() {
                last = self.block_on_covers(&covers).await.or(last);
            }
            self.state().release_lock(Lock::Context(device));
        }
        last = self.block_on_covers(&covers).await.or(last);
        self.end_scoped_wait(kind, &mut covers, last).await
    }

    /// The wait for a whole device that a blocking free begins with.
    pub async fn wait_before_free(&self, device: DeviceId) -> Result<()> {
        let before = self.state().threads[self.thread].order.stamp().clone();
        let (line, began_ns) = (self.line(), self.state().clock.now());
        self.wait_for_device(device, WaitKind::FreeSync(device)).await?;
        let state = &mut *self.state();
        if state.clock.now() > began_ns && !state.threads.has_had_second_thread() {
            state.hints.waits.note_blocking_free(BlockingFree { line, before, ended_ns: state.clock.now() });
        }
        Ok(())
    }

    /// Waits for every device.
    pub async fn drain(&self, kind: WaitKind) -> Result<()> {
        let scopes: Vec<Scope> = self.state().devices.iter().map(|device| device.scope.clone()).collect();
        if scopes.iter().all(Scope::is_empty) && !self.state().execution.has_results_for_a_wait() {
            return Ok(());
        }
        self.wait_for_scopes(kind, &scopes).await
    }

    pub(super) async fn wait_for_scopes(&self, kind: WaitKind, scopes: impl IntoIterator<Item = &Scope>) -> Result<()> {
        let mut covers = self.begin_scoped_wait(kind, scopes);
        let last = self.block_on_covers(&covers).await;
        self.end_scoped_wait(kind, &mut covers, last).await
    }

    fn begin_scoped_wait<'a>(
        &self,
        kind: WaitKind,
        scopes: impl IntoIterator<Item = &'a Scope>,
    ) -> SmallVec<[Cover; 1]> {
        let mut state = self.state();
        state.begin_wait(self.thread, kind);
        scopes.into_iter().map(|scope| scope.cover(state.ids.next_command())).collect()
    }

    /// Gives the command that finished last, if any had not yet.
    async fn block_on_covers(&self, covers: &[Cover]) -> Option<CommandId> {
        let mut last = None;
        for command in covers.iter().flat_map(|cover| cover.pending.iter().rev()) {
            if !command.is_finished() && self.block_on(command).await {
                last = Some(command.id());
            }
        }
        last
    }

    async fn end_scoped_wait(&self, kind: WaitKind, covers: &mut [Cover], last: Option<CommandId>) -> Result<()> {
        self.stop_at_faults().await;
        let mut stamp = Stamp::default();
        for cover in covers {
            stamp.absorb(cover.conclude());
            cover.walk_from(|roots, fresh| self.walk(kind, roots, fresh));
        }
        self.conclude(kind, &stamp, last).await
    }

    fn judge_scoped_wait(&self, device: DeviceId, queue: Option<&Queue>, cover: &Cover) {
        let (wait, state) =
            (ScopedWait { thread: self.thread, line: self.line(), device, queue, cover }, &mut *self.state());
        state.judge_wait(self.thread, queue, &cover.pending);
        wait.hint_if_empty(&mut state.log, &mut state.devices, &state.execution);
    }

    fn walk(&self, kind: WaitKind, roots: &[Command], fresh: usize) -> usize {
        let state = &mut *self.state();
        state.graph.walk(&mut state.log, kind, roots, fresh)
    }

    async fn stop_at_faults(&self) {
        self.state().exchange.request_if_cheap();
        if self.state().exchange.wants_results() {
            self.pause().await;
        }
    }

    async fn conclude(&self, kind: WaitKind, awaited: &Stamp, last: Option<CommandId>) -> Result<()> {
        if !matches!(kind, WaitKind::HostAccessor(_)) && self.state().add_immediate_horizon_if_idle(self.thread) {
            self.spend(0).await;
        }
        let waking_ns =
            self.state().devices.iter().map(|device| device.spec.time(CostKey::WaitTime)).max().unwrap_or(0);
        if waking_ns > 0 && kind != WaitKind::ProgramEnd {
            self.spend(waking_ns).await;
        }
        let mut state = self.state();
        // Blocking launches and staging hide a race without curing it, so they order nothing.
        if !matches!(kind, WaitKind::LaunchBlocking(_) | WaitKind::Staging(_)) {
            state.threads[self.thread].order.end_wait(awaited);
        }
        state.end_wait(self.thread, kind, last);
        state.execution.release_kernel_output(awaited);
        state.raise_failures(self.thread, awaited)
    }
}

impl Simulation {
    /// Another thread, or a failure to raise, may be the reason for any wait.
    pub(super) fn judge_wait(&mut self, thread: ThreadId, queue: Option<&Queue>, awaited: &[Command]) {
        if self.threads.has_had_second_thread() || !self.execution.failures.is_empty() {
            return self.hints.waits.note_excused_wait();
        }
        self.hints.waits.note_wait(&mut self.log, self.threads[thread].site.line, queue, awaited);
    }

    pub(super) fn begin_wait(&mut self, thread: ThreadId, kind: WaitKind) {
        self.log.note(|| Event::WaitBegan { thread, kind, site: self.threads[thread].site, time_ns: self.clock.now() });
    }

    pub(super) fn end_wait(&mut self, thread: ThreadId, kind: WaitKind, last: Option<CommandId>) {
        self.log.note(|| Event::WaitEnded {
            thread,
            kind,
            site: self.threads[thread].site,
            last,
            time_ns: self.clock.now(),
        });
    }

    fn raise_failures(&mut self, thread: ThreadId, awaited: &Stamp) -> Result<()> {
        let mut covered = self.execution.failures.take_known(awaited).into_iter();
        let Some(first) = covered.next() else { return Ok(()) };
        let others = match covered.count() {
            0 => String::new(),
            more => format!(", as did {more} more"),
        };
        let message = format!(
            "`{}`, submitted on line {}, failed when it ran{others}. Submitting returns at once, so the error \
             surfaces here, at the first wait that covers it",
            first.label, first.line
        );
        let finding = Finding::new(Code::LaunchFailed, self.threads[thread].site.line, message).related(first.line);
        Err(Box::new(Finding { commands: vec![first.command], ..finding }))
    }
}
