//! The runtime's own locks, one for each queue and context, and the program's mutexes. All are fair.

use super::Blocker;
use super::lock_table::Held;
use crate::log::{Event, Lock, Object};
use crate::model::{Code, MutexId, Name};
use crate::runtime::race::Stamp;
use crate::runtime::simulation::Simulation;
use crate::runtime::{Host, Result};
use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

/// A lock for host threads. Unlike the runtime's own locks, it is part of happens-before.
#[derive(Clone)]
pub struct Mutex {
    id: MutexId,
    name: Rc<OnceCell<Name>>,
    released: Rc<RefCell<Stamp>>,
}

impl Mutex {
    /// Its id in the log.
    pub fn id(&self) -> MutexId {
        self.id
    }
}

/// Orders what each thread did before it came here with what those that come later do.
#[derive(Default)]
pub struct Rendezvous(RefCell<Stamp>);

impl Simulation {
    pub(crate) fn release_lock(&mut self, lock: Lock) {
        let Some(held) = self.locks.held.get_mut(&lock) else { return };
        let time_ns = self.clock.now();
        self.log.note(|| Event::Unlocked { thread: held.holder, lock, time_ns });
        let Some(thread) = held.waiters.pop_front() else {
            self.locks.held.remove(&lock);
            return;
        };
        (held.holder, held.line) = (thread, self.threads[thread].site.line);
        self.log.note(|| Event::Locked { thread, lock, time_ns });
        self.threads.wake(self.clock.now(), thread);
    }
}

impl Host {
    pub(crate) async fn acquire_lock(&self, lock: Lock) {
        // A seeded schedule may switch threads between any two locks, as a real scheduler can.
        if self.state().settings.schedule != 0 || self.state().may_switch_at_locks() {
            self.spend(0).await;
        }
        {
            let state = &mut *self.state();
            let (thread, time_ns) = (self.thread, state.clock.now());
            let Some(held) = state.locks.held.get_mut(&lock) else {
                state.locks.held.insert(
                    lock,
                    Held {
                        holder: thread,
                        line: state.threads[thread].site.line,
                        name: None,
                        waiters: VecDeque::new(),
                    },
                );
                return state.log.note(|| Event::Locked { thread, lock, time_ns });
            };
            held.waiters.push_back(thread);
            state.log.note(|| Event::LockContended { thread, lock, holder: held.holder, time_ns });
        }
        self.block(Blocker::Lock(lock)).await;
    }

    /// A new mutex, unlocked.
    pub fn mutex(&self) -> Mutex {
        Mutex { id: self.state().ids.take_mutex(), name: Rc::default(), released: Rc::default() }
    }

    /// Labels a mutex in the log and in findings, unless it has a label.
    pub fn name_mutex(&self, mutex: &Mutex, name: &Name) {
        if mutex.name.set(name.clone()).is_ok() {
            self.log(|| Event::Named { object: Object::Mutex(mutex.id), name: name.clone() });
        }
    }

    /// Waits until the mutex is free, and takes it.
    pub async fn lock(&self, mutex: &Mutex) {
        self.spend(0).await;
        self.acquire_lock(Lock::Mutex(mutex.id)).await;
        self.state().locks.held.entry(Lock::Mutex(mutex.id)).and_modify(|held| held.name = Some(mutex.name.clone()));
        let observed = self.observe();
        self.state().threads[self.thread].order.acquire(&mutex.released.borrow(), observed);
    }

    #[doc(hidden)]
    pub fn meet_at(&self, rendezvous: &Rendezvous) {
        let state = &mut *self.state();
        let order = &mut state.threads[self.thread].order;
        order.acquire(&rendezvous.0.borrow(), state.hints.observe());
        rendezvous.0.replace(order.publish(state.hints.observe()));
    }

    /// Comes after those that have met there, but leaves nothing for later ones to come after.
    pub(crate) fn follow(&self, rendezvous: &Rendezvous) {
        let state = &mut *self.state();
        state.threads[self.thread].order.acquire(&rendezvous.0.borrow(), state.hints.observe());
    }

    /// Takes the mutex only if it is free.
    #[doc(hidden)]
    pub async fn try_lock(&self, mutex: &Mutex) -> bool {
        self.spend(0).await;
        let observed = self.observe();
        let (state, lock, thread) = (&mut *self.state(), Lock::Mutex(mutex.id), self.thread);
        if state.locks.held.contains_key(&lock) {
            return false;
        }
        let (line, time_ns) = (state.threads[thread].site.line, state.clock.now());
        state
            .locks
            .held
            .insert(lock, Held { holder: thread, line, name: Some(mutex.name.clone()), waiters: VecDeque::new() });
        state.log.note(|| Event::Locked { thread, lock, time_ns });
        state.threads[thread].order.acquire(&mutex.released.borrow(), observed);
        true
    }

    /// Releases a mutex that this thread holds.
    pub fn unlock(&self, mutex: &Mutex) -> Result<()> {
        let lock = Lock::Mutex(mutex.id);
        let holder = self.state().locks.held.get(&lock).map(|held| held.holder);
        match holder {
            None => self.fail(Code::InvalidValue, "this mutex is not locked"),
            Some(holder) if holder != self.thread => self
                .fail(Code::InvalidValue, format!("thread {} holds this mutex, and only it can unlock it", holder.0)),
            Some(_) => {
                let state = &mut *self.state();
                mutex.released.replace(state.threads[self.thread].order.publish(state.hints.observe()));
                state.release_lock(lock);
                Ok(())
            }
        }
    }
}
