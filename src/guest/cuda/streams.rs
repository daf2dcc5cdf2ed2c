//! Streams, and the host functions that run in them.

use super::api::Api;
use super::error::{CallResult, Failure, Status, require, require_flags};
use super::graphs::NodeType;
use super::operation::Operation;
use crate::log::WaitKind;
use crate::model::{DeviceId, Name};
use crate::runtime::capture::Step;
use crate::runtime::{Command, Queue, QueueKind, Submission, TaskBody};
use std::rc::Rc;

const LEGACY: u32 = 1;
const PER_THREAD: u32 = 2;
const NON_BLOCKING: u32 = 1;
/// The lower number is the more urgent.
const GREATEST_PRIORITY: i32 = -5;

pub struct Stream {
    pub queue: Queue,
    pub name: Option<Name>,
}

/// Whether a copy or fill is the form without `Async`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blocking {
    Yes,
    No,
}

pub fn is_legacy(queue: &Queue) -> bool {
    queue.number() == 0
}

impl Api<'_> {
    pub fn queue(&self, stream: u32) -> CallResult<Queue> {
        if stream <= PER_THREAD {
            return Ok(self.default_queue(stream, self.device()));
        }
        let found = self.session().streams.get(&stream).map(|stream| stream.queue.clone());
        found.map_or_else(|| self.bad_handle("stream", "StreamCreate"), Ok)
    }

    /// `stream` is one of the three handles that stand for a default stream.
    pub fn default_queue(&self, stream: u32, device: DeviceId) -> Queue {
        if stream == LEGACY || (stream != PER_THREAD && !self.session().per_thread_default) {
            return self.host.default_stream(device);
        }
        self.thread()
            .default_streams
            .entry(device)
            .or_insert_with(|| self.host.queue(device, QueueKind::Stream))
            .clone()
    }

    pub fn bad_handle<T>(&self, what: &str, maker: &str) -> CallResult<T> {
        let why = format!("the {what} is not from `{}{maker}`, or has been destroyed", self.spelling);
        Status::InvalidResourceHandle.because(why)
    }

    pub fn create_stream(&self, out: u32, flags: u32, priority: i32) -> CallResult {
        require_flags(flags, NON_BLOCKING)?;
        let handle = self.session().new_handle();
        self.give(out, handle)?;
        let kind = if flags == NON_BLOCKING { QueueKind::NonBlockingStream } else { QueueKind::Stream };
        let queue = self.host.queue(self.device(), kind);
        queue.set_priority(priority.clamp(GREATEST_PRIORITY, 0));
        let name = self.name_at(out).inspect(|name| self.host.name_queue(&queue, name));
        self.session().streams.insert(handle, Stream { queue, name });
        Ok(())
    }

    /// What was submitted still runs.
    pub fn destroy_stream(&self, stream: u32) -> CallResult {
        let destroyed = self.session().streams.remove(&stream);
        let Some(Stream { queue, .. }) = destroyed else { return self.bad_handle("stream", "StreamCreate") };
        self.session().captures.retain(|_, capture| capture.origin.id() != queue.id());
        Ok(())
    }

    pub fn give_stream_flags(&self, stream: u32, out: u32) -> CallResult {
        self.give(out, u32::from(self.queue(stream)?.kind() == QueueKind::NonBlockingStream))
    }

    pub fn give_priorities(&self, out_least: u32, out_greatest: u32) -> CallResult {
        self.give_if_asked(out_least, 0_i32)?;
        self.give_if_asked(out_greatest, GREATEST_PRIORITY)
    }

    fn waitable_queue(&self, stream: u32) -> CallResult<Queue> {
        let queue = self.queue(stream)?;
        self.forbid_in(&queue, "a capturing stream runs nothing, so there is nothing to wait for")?;
        self.forbid_in_capture()?;
        Ok(queue)
    }

    pub async fn synchronize_stream(&self, stream: u32) -> CallResult {
        self.host.wait_queue(&self.waitable_queue(stream)?).await?;
        self.trim_pools();
        Ok(())
    }

    pub async fn query_stream(&self, stream: u32) -> CallResult {
        let queue = self.waitable_queue(stream)?;
        if let Some(command) = queue.unfinished() {
            self.host.done(&command).await;
            return Err(Failure::Answer(Status::NotReady));
        }
        // It returns at once, but the host has learnt as much as from any wait.
        Ok(self.host.wait_queue(&queue).await?)
    }

    pub async fn wait_in_call(&self, command: &Command) -> CallResult {
        // The program may count on this wait, so its last one was not the only thing that ordered it.
        self.host.now();
        Ok(self.host.wait_for_command(command, WaitKind::BlockingCall(command.id())).await?)
    }

    pub fn host_function(&self, [function, data]: [u32; 2]) -> CallResult<Operation> {
        self.host_operation(function, vec![data])
    }

    pub async fn add_callback(&self, stream: u32, function: u32, data: u32, flags: u32) -> CallResult {
        require_flags(flags, 0)?;
        let why = format!("a graph cannot hold a callback. Use `{}LaunchHostFunc`", self.spelling);
        self.forbid_in(&self.queue(stream)?, &why)?;
        self.submit(stream, self.host_operation(function, vec![stream, Status::Success as u32, data])?).await
    }

    fn host_operation(&self, function: u32, arguments: Vec<u32>) -> CallResult<Operation> {
        require(function != 0, "the function is null")?;
        let parameters = [function, arguments.last().copied().unwrap_or_default()];
        // A graph in the session may hold this, so it must not hold the session.
        let (guest, session) = (Rc::downgrade(&self.call.guest()), Rc::downgrade(&self.shared));
        let body: TaskBody = Rc::new(move |host, _| {
            let (alive, arguments) = (guest.upgrade().zip(session.upgrade()), arguments.clone());
            Box::pin(async move {
                let Some((guest, session)) = alive else { return Ok(()) };
                let thread = host.thread_id();
                session.borrow_mut().threads.entry(thread).or_default().runs_host_function = true;
                guest.run_function(host, function, &arguments).await?;
                session.borrow_mut().threads.remove(&thread);
                Ok(())
            })
        });
        let step = Step::Submit(Submission::HostTask { buffers: Vec::new(), body });
        Ok(Operation::new(NodeType::Host, "host task", vec![step], &parameters))
    }
}
