//! The runtime's own locks, one for each queue and context, and the program's mutexes. All are fair.

use super::Blocker;
use crate::log::{Event, Lock, Object};
use crate::model::{Code, Line, MutexId, Name, QueueId, ThreadId};
use crate::runtime::race::Stamp;
use crate::runtime::state::State;
use crate::runtime::{Host, Result};
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, VecDeque};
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

pub struct Held {
    pub holder: ThreadId,
    pub line: Line,
    /// For a mutex, its label.
    pub name: Option<Rc<OnceCell<Name>>>,
    waiters: VecDeque<ThreadId>,
}

#[derive(Default)]
pub struct Locks {
    pub held: BTreeMap<Lock, Held>,
    next_mutex: MutexId,
}

impl Locks {
    pub fn held_streams(&self) -> impl Iterator<Item = QueueId> {
        let streams = self.held.range(Lock::Stream(QueueId(0))..=Lock::Stream(QueueId(u32::MAX)));
        streams.filter_map(|(lock, _)| if let Lock::Stream(queue) = lock { Some(*queue) } else { None })
    }
}

impl State {
    pub(crate) fn release_lock(&mut self, lock: Lock) {
        let Some(held) = self.locks.held.get_mut(&lock) else { return };
        let time_ns = self.now;
        self.recorder.note(|| Event::Unlocked { thread: held.holder, lock, time_ns });
        let Some(thread) = held.waiters.pop_front() else {
            self.locks.held.remove(&lock);
            return;
        };
        (held.holder, held.line) = (thread, self.threads[thread].site.line);
        self.recorder.note(|| Event::Locked { thread, lock, time_ns });
        self.wake(thread);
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
            let (thread, time_ns) = (self.thread, state.now);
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
                return state.recorder.note(|| Event::Locked { thread, lock, time_ns });
            };
            held.waiters.push_back(thread);
            state.recorder.note(|| Event::LockContended { thread, lock, holder: held.holder, time_ns });
        }
        self.block(Blocker::Lock(lock)).await;
    }

    /// A new mutex, unlocked.
    pub fn mutex(&self) -> Mutex {
        let next = &mut self.state().locks.next_mutex;
        next.0 += 1;
        Mutex { id: MutexId(next.0 - 1), name: Rc::default(), released: Rc::default() }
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
        self.observing().threads[self.thread].order.acquire(&mutex.released.borrow());
    }

    #[doc(hidden)]
    pub fn meet_at(&self, rendezvous: &Rendezvous) {
        let order = &mut self.observing().threads[self.thread].order;
        order.acquire(&rendezvous.0.borrow());
        rendezvous.0.replace(order.publish());
    }

    /// Takes the mutex only if it is free.
    #[doc(hidden)]
    pub async fn try_lock(&self, mutex: &Mutex) -> bool {
        self.spend(0).await;
        let (state, lock, thread) = (&mut *self.observing(), Lock::Mutex(mutex.id), self.thread);
        if state.locks.held.contains_key(&lock) {
            return false;
        }
        let (line, time_ns) = (state.threads[thread].site.line, state.now);
        state
            .locks
            .held
            .insert(lock, Held { holder: thread, line, name: Some(mutex.name.clone()), waiters: VecDeque::new() });
        state.recorder.note(|| Event::Locked { thread, lock, time_ns });
        state.threads[thread].order.acquire(&mutex.released.borrow());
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
                let mut state = self.observing();
                mutex.released.replace(state.threads[self.thread].order.publish());
                state.release_lock(lock);
                Ok(())
            }
        }
    }
}
