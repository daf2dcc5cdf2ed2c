//! Decides what happens next in simulated time. At one instant, commands end before threads go on.

use super::Blocker;
use crate::model::{Code, ThreadId};
use crate::runtime::state::State;
use crate::runtime::{Command, Host, Result};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::task::Poll;

/// Times are shown as signed 64-bit integers, and a command's end must fit too.
const END_OF_TIME: u64 = 1 << 62;

#[derive(Default)]
pub struct Wakeups {
    /// By time, then first come, first served.
    due: BinaryHeap<Reverse<(u64, u64, ThreadId)>>,
    arrivals: u64,
    /// A thread that stopped only for the driver's sake, and goes on before anything else happens.
    paused: Option<ThreadId>,
    /// The threads that wait for a notification, with the time at which each gives up.
    pub(super) parked: FxHashMap<ThreadId, Option<u64>>,
}

impl Wakeups {
    pub fn add(&mut self, time_ns: u64, thread: ThreadId) {
        self.arrivals += 1;
        self.due.push(Reverse((time_ns, self.arrivals, thread)));
    }

    pub fn in_order(&self) -> Vec<ThreadId> {
        self.due.clone().into_sorted_vec().into_iter().rev().map(|Reverse((.., thread))| thread).collect()
    }

    /// Gives the time at which the thread was due.
    pub fn remove(&mut self, thread: ThreadId) -> u64 {
        let due_ns = self.due.iter().find(|wakeup| wakeup.0.2 == thread).map_or(0, |wakeup| wakeup.0.0);
        self.due.retain(|wakeup| wakeup.0.2 != thread);
        due_ns
    }

    fn next(&self) -> Option<u64> {
        self.due.peek().map(|wakeup| wakeup.0.0)
    }
}

impl State {
    pub(crate) fn wake(&mut self, thread: ThreadId) {
        self.threads[thread].blocker = None;
        self.threads.wakeups.add(self.now, thread);
    }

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
                self.now = time_ns;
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
                self.now = until;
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
        if self.observing().now.saturating_add(nanoseconds) > END_OF_TIME {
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
            let until = state.now.saturating_add(nanoseconds).saturating_add(jitter);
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
            let state = &mut *self.observing();
            let until = until.filter(|&until| until <= END_OF_TIME).map(|until| until.max(state.now));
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
        state.wake(thread);
    }

    /// Stops until something calls [`State::wake`].
    pub(crate) async fn block(&self, blocker: Blocker) {
        self.state().threads[self.thread].blocker = Some(blocker);
        suspend().await;
    }

    /// Stops until the command has finished. True if it had not yet.
    pub(crate) async fn block_on(&self, command: &Command) -> bool {
        let Some(slot) = command.job() else { return false };
        self.state().execution.job_mut(slot).sleepers.push(self.thread);
        self.block(Blocker::Command(command.clone())).await;
        true
    }
}
