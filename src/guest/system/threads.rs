//! What the support library builds POSIX threads from. Each thread and mutex is one of the runtime's own, so they order
//! accesses, show in the log and are part of a deadlock's cycle.

use super::clock;
use crate::guest::thread::{STACK_BYTES, Thread};
use crate::guest::{Call, Guest, Import, atomics};
use crate::model::{Code, Name, ThreadId};
use crate::runtime::{self, Host, Mutex, Result};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// A wait that times out ends this late. The C++ library rounds its deadlines down to microseconds.
const LATE_NS: u64 = 2000;

#[derive(Default)]
pub struct Threads {
    /// Those that have been started and not joined.
    started: RefCell<BTreeMap<u32, runtime::Thread>>,
    /// A mutex's first word is its position here, from 1, or 0 until its first use.
    mutexes: RefCell<Vec<Mutex>>,
    holders: RefCell<BTreeMap<u32, ThreadId>>,
    /// Each condition variable's address with a thread that waits on it, first come first.
    waiting: RefCell<Vec<(u32, ThreadId)>>,
    parked: RefCell<BTreeSet<ThreadId>>,
}

impl Threads {
    /// Stops until the time, a notification or the program's exit.
    pub async fn park(&self, thread: &Thread, until: Option<u64>) {
        if thread.is_over() {
            return;
        }
        self.parked.borrow_mut().insert(thread.host.thread_id());
        thread.host.park(until).await;
        self.parked.borrow_mut().remove(&thread.host.thread_id());
    }

    pub fn wake_all(&self, host: &Host) {
        self.parked.take().into_iter().for_each(|thread| host.unpark(thread));
    }

    /// At exit, so that the threads that wait for them can end too.
    pub fn release_mutexes(&self, host: &Host) {
        let held: Vec<_> = self.holders.borrow_mut().extract_if(.., |_, holder| *holder == host.thread_id()).collect();
        held.into_iter().for_each(|(number, _)| _ = host.unlock(&self.mutexes.borrow()[number as usize - 1]));
    }
}

pub fn imports() -> Vec<Import> {
    let state = |guest: &Guest| Ok(guest.threads.running_state());
    let calls = [
        Import::new("dagscope_thread_start", start),
        Import::new("dagscope_thread_join", join),
        Import::new("dagscope_mutex_lock", lock),
        Import::new("dagscope_mutex_try_lock", try_lock),
        Import::new("dagscope_mutex_unlock", unlock),
        Import::new("dagscope_condition_wait", wait),
        Import::new("dagscope_condition_notify", notify),
    ];
    let use_atomic = |guest: &Guest, address: u32, writes: u32| {
        atomics::note_use(guest.memory(), address, writes != 0);
        Ok(())
    };
    let immediate =
        [Import::immediate("dagscope_thread_state", state), Import::immediate("dagscope_use_atomic", use_atomic)];
    calls.into_iter().map(Import::quiet).chain(immediate).collect()
}

fn threads(call: &Call) -> &Threads {
    &call.thread.guest.system.threads
}

fn name_of(call: &Call, address: u32) -> Option<Name> {
    let guest = &call.thread.guest;
    let frames = guest.frames_on(&guest.space.allocation(address)?);
    guest.program.debug.variable_at(address, &frames).map(|variable| variable.name)
}

fn trace(call: &Call, function: &str, address: u32) {
    call.trace(function, || name_of(call, address).map_or_else(|| format!("{address:#x}"), |name| name.to_string()));
}

async fn start(call: &mut Call, function: u32, argument: u32, stack_bytes: u32) -> Result<u32> {
    call.trace("start_thread", String::new);
    let (guest, stack_bytes) = (call.guest(), stack_bytes.clamp(STACK_BYTES, 64 * STACK_BYTES) & !0xfff);
    let started = call.host().spawn(async move |host| {
        let thread = Thread::new(&guest, host, stack_bytes, false)?;
        thread.call_function(function, &[argument]).await?;
        if thread.is_over() {
            guest.system.threads.release_mutexes(&thread.host);
        }
        Ok(())
    })?;
    let id = started.id().0;
    threads(call).started.borrow_mut().insert(id, started);
    Ok(id)
}

async fn join(call: &mut Call, id: u32) -> Result<()> {
    call.trace("join", || format!("thread {id}"));
    let Some(thread) = threads(call).started.borrow_mut().remove(&id) else {
        return call.host().fail(Code::Crash, "this thread was never started, or has been joined already");
    };
    call.host().join(&thread).await;
    Ok(())
}

fn mutex(call: &Call, address: u32) -> Result<(u32, Mutex)> {
    let (mut mutexes, mut number) = (threads(call).mutexes.borrow_mut(), call.read::<u32>(address)?);
    if number == 0 {
        let mutex = call.host().mutex();
        name_of(call, address).inspect(|name| call.host().name_mutex(&mutex, name));
        mutexes.push(mutex);
        number = mutexes.len() as u32;
        call.write(address, number)?;
    }
    match mutexes.get(number as usize - 1) {
        Some(mutex) => Ok((number, mutex.clone())),
        None => call.host().fail(Code::Crash, "this mutex was never initialised, or has been overwritten"),
    }
}

async fn lock(call: &mut Call, address: u32) -> Result<()> {
    trace(call, "lock", address);
    let (number, mutex) = mutex(call, address)?;
    call.host().lock(&mutex).await;
    threads(call).holders.borrow_mut().insert(number, call.host().thread_id());
    Ok(())
}

async fn try_lock(call: &mut Call, address: u32) -> Result<bool> {
    trace(call, "try_lock", address);
    let (number, mutex) = mutex(call, address)?;
    let is_taken = call.host().try_lock(&mutex).await;
    threads(call).holders.borrow_mut().extend(is_taken.then(|| (number, call.host().thread_id())));
    Ok(is_taken)
}

async fn unlock(call: &mut Call, address: u32) -> Result<()> {
    trace(call, "unlock", address);
    let (number, mutex) = mutex(call, address)?;
    call.host().unlock(&mutex)?;
    threads(call).holders.borrow_mut().remove(&number);
    Ok(())
}

/// False if the deadline, which is a clock's reading or else all ones, came first.
async fn wait(call: &mut Call, condition: u32, mutex: u32, deadline: u64) -> Result<bool> {
    trace(call, "wait", condition);
    let waiter = (condition, call.host().thread_id());
    unlock(call, mutex).await?;
    threads(call).waiting.borrow_mut().push(waiter);
    threads(call)
        .park(&call.thread, (deadline != u64::MAX).then(|| clock::simulated(deadline).saturating_add(LATE_NS)))
        .await;
    let was_notified = threads(call).waiting.borrow_mut().extract_if(.., |other| *other == waiter).count() == 0;
    if !call.thread.is_over() {
        lock(call, mutex).await?;
    }
    Ok(was_notified)
}

async fn notify(call: &mut Call, condition: u32, all: bool) -> Result<()> {
    trace(call, if all { "notify_all" } else { "notify_one" }, condition);
    let mut waiting = threads(call).waiting.borrow_mut();
    let woken = waiting.extract_if(.., |waiter| waiter.0 == condition).take(if all { usize::MAX } else { 1 });
    woken.for_each(|(_, thread)| call.host().unpark(thread));
    Ok(())
}
