//! Events: recording them, waiting for them, and timing with them.

use super::api::Api;
use super::error::{CallResult, Failure, Status, require, require_flags};
use super::graphs::NodeType;
use super::operation::Operation;
use crate::log::Object;
use crate::model::{DeviceId, Name};
use crate::runtime::capture::{NodeIndex, Step};
use crate::runtime::{Command, ReusableEvent, Submission};

const DISABLE_TIMING: u32 = 2;
const INTERPROCESS: u32 = 4;
/// In a capture, it makes the record or the wait a node of its own.
const EXTERNAL: u32 = 1;

#[derive(Clone)]
pub struct Event {
    event: ReusableEvent,
    pub device: DeviceId,
    pub name: Option<Name>,
    is_timed: bool,
    /// If it was last recorded in a capture: that capture, and the nodes that it stands for.
    captured: Option<(u32, Vec<NodeIndex>)>,
}

impl Api<'_> {
    fn event(&self, handle: u32) -> CallResult<Event> {
        let found = self.session().events.get(&handle).cloned();
        found.map_or_else(|| self.bad_handle("event", "EventCreate"), Ok)
    }

    pub fn create_event(&self, out: u32, flags: u32) -> CallResult {
        require_flags(flags, 7)?;
        let is_timed = flags & DISABLE_TIMING == 0;
        require(flags & INTERPROCESS == 0 || !is_timed, "an event for other processes must have its timing disabled")?;
        let handle = self.session().new_handle();
        self.give(out, handle)?;
        let device = self.device();
        let event = self.host.event(device);
        let name = self.name(Object::Event(event.id()), out);
        self.session().events.insert(handle, Event { event, device, name, is_timed, captured: None });
        Ok(())
    }

    pub fn destroy_event(&self, handle: u32) -> CallResult {
        self.event(handle)?;
        self.session().events.remove(&handle);
        Ok(())
    }

    pub fn event_node(&self, handle: u32, kind: NodeType) -> CallResult<Operation> {
        let Event { event, name, .. } = self.event(handle)?;
        let (verb, step) = match kind {
            NodeType::EventRecord => ("record", Step::Submit(Submission::Record(event))),
            _ => ("wait for", Step::Await(event)),
        };
        Ok(Operation::new(kind, format!("{verb} {}", name.as_deref().unwrap_or("an event")), vec![step], &[handle]))
    }

    pub async fn record_event(&self, handle: u32, stream: u32, flags: u32) -> CallResult {
        require_flags(flags, EXTERNAL)?;
        let (event, queue) = (self.event(handle)?, self.queue(stream)?);
        if event.device != queue.device() {
            let [ours, theirs] = [queue.device(), event.device].map(|device| self.host.device(device).name);
            return Status::InvalidResourceHandle.because(format!(
                "the event belongs to {theirs}, so a stream of {ours} cannot record it. Create it while {ours} is the \
                 current device"
            ));
        }
        let mut captured = None;
        if !self.is_capturing(&queue)? {
            self.host.record(&queue, &event.event).await?;
        } else if flags == EXTERNAL {
            self.capture(&queue, self.event_node(handle, NodeType::EventRecord)?)?;
        } else {
            captured = self.captured_so_far(&queue);
        }
        self.session().events.entry(handle).and_modify(|event| event.captured = captured);
        Ok(())
    }

    pub async fn wait_for_event(&self, stream: u32, handle: u32, flags: u32) -> CallResult {
        require_flags(flags, EXTERNAL)?;
        let (event, queue) = (self.event(handle)?, self.queue(stream)?);
        let is_capturing = self.is_capturing(&queue)?;
        if is_capturing && flags == EXTERNAL {
            return self.capture(&queue, self.event_node(handle, NodeType::WaitEvent)?);
        }
        if let Some((capture, nodes)) = &event.captured {
            self.check_capture_lives(*capture)?;
            return self.join_capture(&queue, *capture, nodes);
        }
        if is_capturing && event.event.latest().is_some() {
            self.break_capture_of(&queue);
            let why = "the event was recorded outside the capture, and a graph can depend only on its own nodes";
            return Status::StreamCaptureIsolation.because(why);
        }
        let record = self.host.awaited_record(&event.event);
        if !is_capturing {
            self.host.wait_event(&queue, &record).await?;
        }
        Ok(())
    }

    fn check_capture_lives(&self, capture: u32) -> CallResult {
        let lives = self.session().captures.contains_key(&capture);
        require(lives, "the event was last recorded in a capture, where it only made edges. Record it again")
    }

    /// An event that the host may ask about.
    fn real_event(&self, handle: u32) -> CallResult<Event> {
        let event = self.event(handle)?;
        let Some((capture, _)) = event.captured else { return Ok(event) };
        self.check_capture_lives(capture)?;
        self.break_captures(|&id, _| id == capture);
        Status::CapturedEvent.because("the event was recorded in a capture, which runs nothing")
    }

    async fn check_done(&self, record: &Command) -> CallResult {
        if self.host.done(record).await { Ok(()) } else { Err(Failure::Answer(Status::NotReady)) }
    }

    pub async fn query_event(&self, handle: u32) -> CallResult {
        let event = self.real_event(handle)?;
        self.forbid_in_capture()?;
        let Some(record) = event.event.latest() else { return Ok(()) };
        self.check_done(&record).await?;
        // It returns at once, but the host has learnt as much as from any wait.
        Ok(self.host.wait(&record).await?)
    }

    pub async fn synchronize_event(&self, handle: u32) -> CallResult {
        let event = self.real_event(handle)?;
        self.forbid_in_capture()?;
        self.host.wait(&self.host.awaited_record(&event.event)).await?;
        self.trim_pools();
        Ok(())
    }

    pub async fn give_elapsed(&self, out: u32, start: u32, end: u32) -> CallResult {
        self.check_out(out)?;
        let (start, end) = (self.real_event(start)?, self.real_event(end)?);
        let refuse = |why| Status::InvalidResourceHandle.because(why);
        let Some((first, last)) = start.event.latest().zip(end.event.latest()) else {
            return refuse("one of the events has not been recorded");
        };
        if !start.is_timed || !end.is_timed {
            return refuse("one of the events was created with its timing disabled");
        }
        if start.device != end.device {
            return refuse("the events belong to different devices, which have no clock in common");
        }
        self.check_done(&first).await?;
        self.check_done(&last).await?;
        self.give(out, (self.host.elapsed(&first, &last)? as f64 / 1e6) as f32)
    }
}
