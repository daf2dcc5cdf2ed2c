//! The runtime's objects as values.

use super::context::Context;
use super::data::List;
use super::lifetime::Owner;
use super::value::Value;
use crate::lang::Receiver;
use crate::log::{Event, MemoryKind, Object};
use crate::managers::{Network, WorkList};
use crate::model::{Mode, Name};
use crate::runtime::{Command, Memory, MemoryReport, Mutex, Queue, ReusableEvent, Slice, Thread};
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::fmt::{self, Write};
use std::rc::Rc;

/// Memory of any kind, or a slice of it.
#[derive(Clone)]
pub struct View {
    pub slice: Slice,
    pub is_accessor: bool,
    /// The buffer or accessor that it keeps alive.
    pub owner: Option<Rc<Owner>>,
}

impl View {
    pub fn of(memory: &Memory) -> View {
        View { slice: memory.all(), is_accessor: false, owner: None }
    }

    pub fn is_buffer(&self) -> bool {
        !self.is_accessor && self.slice.memory().kind() == MemoryKind::Buffer
    }

    /// Whether the host can index it.
    pub fn is_on_host(&self) -> bool {
        !self.is_buffer() && !matches!(self.slice.memory().kind(), MemoryKind::Device(_))
    }
}

impl fmt::Display for View {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let memory = self.slice.memory();
        out.write_str(if self.is_accessor { "accessor of " } else { "" })?;
        match memory.name().get() {
            Some(name) => out.write_str(name)?,
            None => write!(out, "{} {}", memory.kind().noun(), memory.id().0)?,
        }
        if self.slice.bytes() < memory.bytes() { write!(out, "[{:?}]", self.slice.range()) } else { Ok(()) }
    }
}

/// An object that takes its label from a variable.
pub struct Labelled<T> {
    pub object: T,
    pub name: OnceCell<Name>,
}

impl<T> From<T> for Labelled<T> {
    fn from(object: T) -> Self {
        Labelled { object, name: OnceCell::new() }
    }
}

/// A kernel with its arguments, ready to launch.
pub struct KernelCall {
    pub kernel: u32,
    /// One for each parameter.
    pub arguments: SmallVec<[Value; 4]>,
}

pub enum Handle {
    Queue(Labelled<Queue>),
    Event(Command),
    ReusableEvent(Labelled<ReusableEvent>),
    Thread(Labelled<Thread>),
    Mutex(Labelled<Mutex>),
    MemoryReport(MemoryReport),
    WorkList(WorkList),
    Workspace(Rc<Owner>),
    Network(Labelled<Network>),
    Call(KernelCall),
    /// `read(b)` and its like, for a host task.
    Request(Mode, View),
}

impl Handle {
    pub fn kind(&self) -> &'static str {
        match self {
            Handle::Queue(_) => "a queue",
            Handle::Event(_) => "a command's event",
            Handle::ReusableEvent(_) => "a reusable event",
            Handle::Thread(_) => "a thread",
            Handle::Mutex(_) => "a mutex",
            Handle::MemoryReport(_) => "a device's memory figures",
            Handle::WorkList(_) => "a list of work items",
            Handle::Workspace(_) => "a workspace",
            Handle::Network(_) => "a network",
            Handle::Call(_) => "a kernel call",
            Handle::Request(..) => "a host task's request for a buffer",
        }
    }

    pub fn receiver(&self) -> Option<Receiver> {
        match self {
            Handle::Queue(_) => Some(Receiver::Queue),
            Handle::Event(_) | Handle::ReusableEvent(_) => Some(Receiver::Event),
            Handle::Thread(_) => Some(Receiver::Thread),
            Handle::Mutex(_) => Some(Receiver::Mutex),
            Handle::MemoryReport(_) => Some(Receiver::MemInfo),
            Handle::WorkList(_) => Some(Receiver::Work),
            Handle::Workspace(_) => Some(Receiver::Workspace),
            Handle::Network(_) => Some(Receiver::Network),
            Handle::Call(_) | Handle::Request(..) => None,
        }
    }

    fn label(&self) -> Option<(Object, &OnceCell<Name>)> {
        match self {
            Handle::Queue(queue) => Some((Object::Queue(queue.object.id()), &queue.name)),
            Handle::ReusableEvent(event) => Some((Object::Event(event.object.id()), &event.name)),
            Handle::Thread(thread) => Some((Object::Thread(thread.object.id()), &thread.name)),
            Handle::Mutex(mutex) => Some((Object::Mutex(mutex.object.id()), &mutex.name)),
            _ => None,
        }
    }
}

impl From<Handle> for Value {
    fn from(handle: Handle) -> Value {
        Value::Handle(Rc::new(handle))
    }
}

impl From<View> for Value {
    fn from(view: View) -> Value {
        Value::Memory(Rc::new(view))
    }
}

impl From<Command> for Value {
    fn from(command: Command) -> Value {
        Handle::Event(command).into()
    }
}

impl Context {
    /// Names an item of a named list, such as `streams[2]`.
    pub fn label_item(&self, list: &List, position: usize) {
        let items = list.items();
        let takes_name = |item: &&Value| match item {
            Value::Memory(_) => true,
            Value::Handle(handle) => handle.label().is_some(),
            _ => false,
        };
        if let Some((name, item)) = list.name.get().zip(items.get(position).filter(takes_name)) {
            self.label(item, &format!("{name}[{position}]").into());
        }
    }

    /// Names an object, unless it has a name or takes none.
    #[inline]
    pub fn label(&self, value: &Value, name: &Name) {
        match value {
            Value::Memory(view) if !view.is_accessor => self.host.name_memory(view.slice.memory(), name),
            Value::List(list) if list.name.set(name.clone()).is_ok() => {
                (0..list.items().len()).for_each(|position| self.label_item(list, position));
            }
            Value::Handle(handle)
                if let Some((object, label)) = handle.label()
                    && label.get().is_none() =>
            {
                match &**handle {
                    Handle::Queue(queue) => self.host.name_queue(&queue.object, name),
                    Handle::Mutex(mutex) => self.host.name_mutex(&mutex.object, name),
                    _ => self.host.log(|| Event::Named { object, name: name.clone() }),
                }
                label.get_or_init(|| name.clone());
            }
            _ if let Some(Handle::Network(network)) = value.handle() => {
                network.object.name(network.name.get_or_init(|| name.clone()));
            }
            _ => {}
        }
    }

    pub fn write_handle(&self, text: &mut String, handle: &Handle) -> fmt::Result {
        if let Some(name) = handle.label().and_then(|(_, label)| label.get()) {
            return text.write_str(name);
        }
        match handle {
            Handle::Queue(queue) => write!(text, "stream#{}.{}", queue.object.device().0, queue.object.number()),
            Handle::Event(command) => write!(text, "command#{}", command.id().0),
            Handle::ReusableEvent(event) => write!(text, "event#{}", event.object.id().0),
            Handle::Thread(thread) => write!(text, "thread#{}", thread.object.id().0),
            Handle::Mutex(mutex) => write!(text, "mutex#{}", mutex.object.id().0),
            Handle::MemoryReport(MemoryReport { total, free, cached, largest_free, estimated }) => write!(
                text,
                "{{total: {total}, free: {free}, cached: {cached}, largest_free: {largest_free}, estimated: {estimated}}}"
            ),
            Handle::WorkList(work) => write!(text, "work of {} bytes", work.bytes()),
            Handle::Workspace(_) => text.write_str("workspace"),
            Handle::Network(network) => text.write_str(network.name.get().map_or("network", |name| name)),
            Handle::Call(call) => {
                write!(text, "{}(", self.run.code.kernels[call.kernel as usize].signature.name)?;
                self.write_brief_all(text, &call.arguments);
                text.write_char(')')
            }
            Handle::Request(mode, view) => write!(text, "{mode}({view})"),
        }
    }
}
