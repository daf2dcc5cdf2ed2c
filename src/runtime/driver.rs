//! Polls the host threads in simulated time, and carries work to a back end. Nothing else awaits the outside.

use super::simulation::Simulation;
use super::storage::Captured;
use super::threads::MAIN;
use super::{Body, Config, Host, KernelRun, Probe, ProbedCopy, Result};
use crate::backend::{AnyBackend, Backend, BackendKind};
use crate::log::Event;
use crate::model::{Code, DEVICE_LIMIT, Finding, ThreadId};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// One run of a host program.
pub struct Runtime {
    shared: Rc<RefCell<Simulation>>,
    bodies: FxHashMap<ThreadId, Body>,
    /// A compiled kernel that is part of the way through.
    kernel: Option<KernelRun>,
    ended: bool,
    held: Option<Box<dyn std::any::Any>>,
}

impl Runtime {
    /// Resets the back end, and readies `main` to run on it as thread 1.
    pub fn new(
        config: Config,
        backend: &mut AnyBackend,
        main: impl AsyncFnOnce(Host) -> Result<()> + 'static,
    ) -> Runtime {
        Runtime::with_epilogue(config, backend, main, async |_| Ok(()))
    }

    /// `epilogue` runs once every thread and command has ended, for a library to free what it holds.
    pub fn with_epilogue(
        config: Config,
        backend: &mut AnyBackend,
        main: impl AsyncFnOnce(Host) -> Result<()> + 'static,
        epilogue: impl AsyncFnOnce(Host) -> Result<()> + 'static,
    ) -> Runtime {
        backend.reset();
        let mut state = Simulation::new(config, backend.kind() != BackendKind::Dry);
        let program = |host: Host| -> Body {
            Box::pin(async move {
                main(host.clone()).await?;
                host.end_all_work().await?;
                epilogue(host.clone()).await?;
                host.finish().await;
                Ok(())
            })
        };
        state.start_main_thread(Box::new(program));
        if !(1..=DEVICE_LIMIT).contains(&state.devices.len()) {
            state.abort(Box::new(Finding::new(
                Code::Limit,
                0,
                format!("a run needs a device, and the limit is {DEVICE_LIMIT}"),
            )));
        }
        Runtime {
            shared: Rc::new(RefCell::new(state)),
            bodies: FxHashMap::default(),
            kernel: None,
            ended: false,
            held: None,
        }
    }

    /// Keeps a value alive until the threads, and all that they hold, have been dropped.
    #[must_use]
    pub fn holding(mut self, value: impl std::any::Any) -> Runtime {
        self.held = Some(Box::new(value));
        self
    }

    /// Runs to the end, and gives the log.
    pub async fn run(mut self, backend: &mut AnyBackend) -> Vec<Event> {
        let mut events = Vec::new();
        while !self.advance(backend, &mut events).await {}
        events
    }

    /// Runs a few thousand statements or commands, and appends their events. True once the run has ended.
    pub async fn advance(&mut self, backend: &mut AnyBackend, events: &mut Vec<Event>) -> bool {
        if self.ended {
            return true;
        }
        self.shared.borrow_mut().exchange.refuel();
        self.ended = self.poll_threads();
        let must_settle = {
            let state = self.shared.borrow();
            state.store.borrow_mut().take_work().for_each(|work| backend.submit(work));
            self.ended || state.exchange.wants_results() || backend.is_saturated()
        };
        if must_settle {
            let results = backend.settle().await;
            self.shared.borrow_mut().receive_results(results);
        }
        let state = &mut *self.shared.borrow_mut();
        self.ended |= state.is_aborted();
        if self.ended {
            state.log_end();
        }
        events.append(&mut state.log.events);
        self.ended
    }

    /// Runs up to the probe's step, and gives each copy of its memory as it is there.
    #[doc(hidden)]
    pub async fn probe(mut self, probe: Probe, backend: &mut AnyBackend) -> Vec<ProbedCopy> {
        let devices = self.shared.borrow().devices.ids();
        self.shared.borrow_mut().probe.aim(probe, devices);
        let is_past = |state: &Simulation| state.probe.is_past(&state.log);
        let mut events = Vec::new();
        while !self.advance(backend, &mut events).await && !is_past(&self.shared.borrow()) {
            events.clear();
        }
        let copies = self.shared.borrow_mut().probe.take_copies();
        let fetches: Vec<_> = copies.iter().flat_map(Captured::fetch).collect();
        self.shared.borrow().store.borrow_mut().take_work().for_each(|work| backend.submit(work));
        let reads = backend.settle().await.reads;
        // Reads that the run itself asked for come first, and after a fault the probe's own may be missing.
        let Some(earlier) = reads.len().checked_sub(fetches.len()) else { return Vec::new() };
        fetches.into_iter().zip(reads.into_iter().skip(earlier)).for_each(|(fetch, words)| fetch.arrive(words));
        copies.into_iter().map(Captured::into_copy).collect()
    }

    /// True if the run is over; false if it only needs the driver.
    fn poll_threads(&mut self) -> bool {
        loop {
            let mut state = self.shared.borrow_mut();
            state.check_finding_limit();
            if !state.is_aborted()
                && let Some(mut run) = self.kernel.take().or_else(|| state.next_kernel_run())
            {
                drop(state);
                let Poll::Ready(outcome) = run.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
                    self.kernel = Some(run);
                    return false;
                };
                self.shared.borrow_mut().take_kernel_back(outcome);
                continue;
            }
            if state.must_pause() {
                return state.is_aborted();
            }
            let Some(thread) = state.next_thread() else { continue };
            let start = state.threads[thread].start.take();
            drop(state);
            let body = self.bodies.entry(thread).or_insert_with(|| {
                start.expect("a thread has a body until it ends")(Host { shared: self.shared.clone(), thread })
            });
            if let Poll::Ready(result) = body.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                self.bodies.remove(&thread);
                let mut state = self.shared.borrow_mut();
                match result {
                    Ok(()) => state.end_thread(thread),
                    Err(error) => state.abort(error),
                }
                if thread == MAIN {
                    state.check_finding_limit();
                    return true;
                }
            }
        }
    }
}

impl Drop for Runtime {
    /// Threads and host tasks that never started may hold handles that lead back to the state.
    fn drop(&mut self) {
        self.bodies.clear();
        self.kernel = None;
        let unstarted = {
            let state = &mut *self.shared.borrow_mut();
            (
                std::mem::take(&mut state.threads),
                state.execution.take_unfinished(),
                state.store.borrow_mut().guest.take(),
            )
        };
        drop(unstarted);
    }
}
