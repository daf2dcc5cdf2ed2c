//! Decides what happens next in simulated time. At one instant, commands end before threads go on.

use super::Blocker;
use crate::model::{Code, ThreadId};
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, Result};
use std::cmp::Reverse;
use std::task::Poll;

impl Simulation {
    /// The thread to poll. None means that something else happened instead.
    pub(crate) fn next_thread(&mut self) -> Option<ThreadId> {
        if let Some(thread) = self.threads.wakeups.paused.take() {
            return Some(thread);
        }
        if self.is_hand_scheduled() {
            return self.next_chosen_thread();
        }
        match (self.execution.next_timer(), self.threads.wakeups.next()) {
            (None, None) => self.report_standstill(),
            (Some(timer), wakeup) if wakeup.is_none_or(|wakeup| timer <= wakeup) => self.fire_timer(),
            _ => {
                let Reverse((time_ns, _, thread)) = self.threads.wakeups.due.pop()?;
                self.clock.advance_to(time_ns);
                self.exchange.spend_fuel();
                return Some(thread);
            }
        }
        None
    }

    /// Moves the clock on, as far as it can without suspending the only thread there is. True if it got there.
    #[inline]
    fn run_alone_until(&mut self, until: u64) -> bool {
        // A loop with an empty body begins no statement, so only this ends its slice.
        self.exchange.spend_fuel();
        while self.threads.alive() == 1 && !self.is_hand_scheduled() && !self.must_pause() {
            if self.execution.next_timer().is_none_or(|timer| timer > until) {
                self.clock.advance_to(until);
                return true;
            }
            self.fire_timer();
        }
        false
    }
}

async fn suspend() {
    let mut resumed = false;
    std::future::poll_fn(|_| if std::mem::replace(&mut resumed, true) { Poll::Ready(()) } else { Poll::Pending }).await;
}

impl Host {
    /// Keeps this thread busy for simulated nanoseconds.
    pub async fn work_for(&self, nanoseconds: u64) -> Result<()> {
        let deadline = {
            let state = &mut *self.state();
            state.clock.deadline(state.clock.now().saturating_add(nanoseconds), state.hints.observe())
        };
        if deadline.is_none() {
            return self.fail(Code::Limit, "the limit for simulated time is 2^62 ns, about 146 years");
        }
        self.spend(nanoseconds).await;
        Ok(())
    }

    /// Lets time pass, and whatever else is due meanwhile happen.
    #[doc(hidden)]
    pub async fn spend(&self, nanoseconds: u64) {
        {
            let state = &mut *self.state();
            let jitter = if state.threads.alive() > 1 { state.execution.jitter.for_thread(nanoseconds) } else { 0 };
            let until = state.clock.now().saturating_add(nanoseconds).saturating_add(jitter);
            if state.run_alone_until(until) {
                return;
            }
            state.threads.wakeups.add(until, self.thread);
        }
        suspend().await;
    }

    /// Gives the driver a turn. No simulated time passes, and no other thread runs.
    #[doc(hidden)]
    pub async fn pause(&self) {
        self.state().threads.wakeups.paused = Some(self.thread);
        suspend().await;
    }

    /// The same, and the driver's caller gets a turn too. For work that took a long real time.
    #[doc(hidden)]
    pub async fn take_a_break(&self) {
        self.state().exchange.spend_all_fuel();
        self.pause().await;
    }

    /// Stops until another thread calls [`Host::unpark`], or until the given time. It orders no accesses.
    #[doc(hidden)]
    pub async fn park(&self, until: Option<u64>) {
        {
            let state = &mut *self.state();
            let until = state.clock.deadline(until.unwrap_or(u64::MAX), state.hints.observe());
            until.inspect(|&until| state.threads.wakeups.add(until, self.thread));
            state.threads.wakeups.parked.insert(self.thread, until);
        }
        suspend().await;
        self.state().threads.wakeups.parked.remove(&self.thread);
    }

    #[doc(hidden)]
    pub fn unpark(&self, thread: ThreadId) {
        let state = &mut *self.state();
        let Some(until) = state.threads.wakeups.parked.remove(&thread) else { return };
        if until.is_some() {
            state.threads.wakeups.due.retain(|wakeup| wakeup.0.2 != thread);
        }
        state.threads.wake(state.clock.now(), thread);
    }

    /// Stops until something calls [`super::Threads::wake`].
    pub(crate) async fn block(&self, blocker: Blocker) {
        self.state().threads[self.thread].blocker = Some(blocker);
        suspend().await;
    }

    /// Stops until the command has finished. True if it had not yet.
    pub(crate) async fn block_on(&self, command: &Command) -> bool {
        let Some(slot) = command.slot() else { return false };
        self.state().execution[slot].sleepers.push(self.thread);
        self.block(Blocker::Command(command.clone())).await;
        true
    }
}
