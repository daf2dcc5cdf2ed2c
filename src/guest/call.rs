//! What the handler of an import can do. No host code is on the engine's stack meanwhile.

use super::space::Space;
use super::thread::Thread;
use super::{Guest, Import};
use crate::log::Event;
use crate::model::{Line, Name};
use crate::runtime::{Host, Result};
use bytemuck::Pod;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Below this, a number is no address.
const LOWEST_ADDRESS: u64 = super::layout::STATIC_DATA as u64;

pub struct Call {
    pub(super) thread: Rc<Thread>,
    name: Rc<str>,
    arguments: Vec<u64>,
    trace: Cell<Trace>,
    result: RefCell<Option<(String, bool)>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Trace {
    Unwanted,
    /// In the default words, unless the handler has its own before it first uses the runtime.
    Due,
    Begun,
}

impl Call {
    pub(super) fn new(thread: Rc<Thread>, import: &Import, arguments: Vec<u64>, is_step: bool) -> Call {
        let trace = Cell::new(if is_step { Trace::Due } else { Trace::Unwanted });
        Call { thread, name: import.name.clone(), arguments, trace, result: RefCell::default() }
    }

    /// The bits of an argument, or 0 if there are not that many.
    pub fn argument(&self, position: usize) -> u64 {
        self.arguments.get(position).copied().unwrap_or(0)
    }

    pub fn arguments(&self) -> &[u64] {
        &self.arguments
    }

    /// The calling thread, whose site is the user's innermost line.
    pub fn host(&self) -> &Host {
        if self.trace.get() == Trace::Due {
            let word = |&bits: &u64| if bits < LOWEST_ADDRESS { bits.to_string() } else { format!("{bits:#x}") };
            self.trace(&self.name, || self.arguments.iter().map(word).collect::<Vec<_>>().join(", "));
        }
        &self.thread.host
    }

    pub fn line(&self) -> Line {
        self.thread.host.line()
    }

    pub fn guest(&self) -> Rc<Guest> {
        self.thread.guest.clone()
    }

    pub fn space(&self) -> &Space {
        &self.thread.guest.space
    }

    /// The run's one value of this type.
    pub fn state<T: Default + 'static>(&self) -> Rc<T> {
        self.thread.guest.state()
    }

    /// Makes this call a step, with these words in the trace. It must come before the first use of [`Call::host`].
    pub fn trace(&self, function: &str, arguments: impl FnOnce() -> String) {
        if self.trace.replace(Trace::Begun) == Trace::Begun {
            return;
        }
        self.thread.begin_step();
        if self.thread.guest.logs_steps {
            let (host, function) = (&self.thread.host, Name::from(function));
            host.log(|| Event::Called { thread: host.thread_id(), function, arguments: arguments() });
        }
    }

    /// Words the result, which is otherwise shown as a number.
    pub fn trace_result(&self, result: impl Into<String>, failed: bool) {
        self.result.replace(Some((result.into(), failed)));
    }

    pub(super) fn finish(self, import: &Import, outcome: &Result<u64>) {
        let host = self.host();
        if self.trace.get() == Trace::Begun && self.thread.guest.logs_steps {
            let (result, failed) = match (outcome, self.result.take()) {
                (Err(error), _) => (error.code.to_string(), true),
                (_, Some(worded)) => worded,
                (Ok(_), None) if import.signature.ends_with(':') => (String::new(), false),
                (Ok(bits), None) => (bits.to_string(), false),
            };
            host.log(|| Event::Returned { thread: host.thread_id(), result, failed });
        }
    }

    /// This and the others like it fail as a load or store of the program's own would.
    pub fn read<T: Pod>(&self, address: u32) -> Result<T> {
        self.thread.guest.read(address)
    }

    pub fn write<T: Pod>(&self, address: u32, value: T) -> Result<()> {
        self.thread.guest.write(address, value)
    }

    pub fn read_bytes(&self, address: u32, bytes: u32) -> Result<Vec<u8>> {
        self.thread.guest.read_bytes(address, bytes)
    }

    pub fn write_bytes(&self, address: u32, bytes: &[u8]) -> Result<()> {
        self.thread.guest.write_bytes(address, bytes)
    }

    /// Up to its null byte, or its first 4096 bytes.
    pub fn read_string(&self, address: u32) -> Result<String> {
        self.thread.guest.read_string(address)
    }
}
