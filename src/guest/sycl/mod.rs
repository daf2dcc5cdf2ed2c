//! The calls behind `<sycl/sycl.hpp>`. They turn the headers' structs into the runtime's own buffers and submissions.

mod atomics;
mod buffers;
mod devices;
mod events;
mod failure;
mod launch;
mod queues;
mod structs;
mod transfer;
mod usm;

use super::{Call, Import};
use crate::model::Code;
use crate::runtime::{Accessor, Memory, Result};
use buffers::Buffer;
use events::Event;
use queues::QueueEntry;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// A call is a step only if its handler traces it.
pub fn imports() -> Vec<Import> {
    let calls = [
        Import::new("sycl_device_count", devices::count),
        Import::new("sycl_describe_device", devices::describe),
        Import::new("sycl_note_stand_in", devices::note_stand_in),
        Import::new("sycl_note_exception", failure::note_exception),
        Import::new("sycl_queue_create", queues::create),
        Import::new("sycl_queue_release", queues::release),
        Import::new("sycl_queue_wait", queues::wait),
        Import::new("sycl_queue_is_idle", queues::is_idle),
        Import::new("sycl_submit", queues::submit),
        Import::new("sycl_event_wait", events::wait),
        Import::new("sycl_event_status", events::status),
        Import::new("sycl_event_time", events::time),
        Import::new("sycl_buffer_create", buffers::create),
        Import::new("sycl_buffer_destroy", buffers::destroy),
        Import::new("sycl_host_access_begin", buffers::begin_host_access),
        Import::new("sycl_host_access_end", buffers::end_host_access),
        Import::new("sycl_allocate", usm::allocate),
        Import::new("sycl_free", usm::free),
        Import::new("sycl_pointer_kind", usm::pointer_kind),
    ];
    calls.into_iter().map(Import::quiet).chain(atomics::imports()).collect()
}

/// What the program's objects stand for.
#[derive(Default)]
struct Objects {
    queues: Table<QueueEntry>,
    events: Table<Event>,
    buffers: Table<Buffer>,
    accessors: Table<(Accessor, Buffer)>,
}

/// Objects of one kind, by the address of their shared state in the program.
struct Table<T>(RefCell<FxHashMap<u32, T>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table(RefCell::default())
    }
}

impl<T> Table<T> {
    fn insert(&self, address: u32, object: T) {
        self.0.borrow_mut().insert(address, object);
    }

    fn get(&self, call: &Call, address: u32) -> Result<T>
    where
        T: Clone,
    {
        self.0.borrow().get(&address).cloned().map_or_else(|| destroyed(call), Ok)
    }

    fn remove(&self, call: &Call, address: u32) -> Result<T> {
        self.0.borrow_mut().remove(&address).map_or_else(|| destroyed(call), Ok)
    }
}

fn destroyed<T>(call: &Call) -> Result<T> {
    call.host().fail(Code::Crash, "this uses a SYCL object that has been destroyed or overwritten")
}

/// Memory as the API trace shows it.
fn traced(memory: &Memory) -> String {
    memory.name().get().map_or_else(|| memory.label(), ToString::to_string)
}
