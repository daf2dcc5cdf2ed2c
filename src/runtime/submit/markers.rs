//! Commands that only order others: barriers, and HIP's reusable events.

use super::{Options, Submission};
use crate::log::CommandKind;
use crate::model::{Advice, Code, DeviceId, EventId, Finding, Line, Place, ThreadId};
use crate::runtime::command::Draft;
use crate::runtime::state::State;
use crate::runtime::{Command, Host, Queue, Result};
use std::cell::RefCell;
use std::rc::Rc;

/// HIP's event, which stands for the latest record of it.
#[derive(Clone)]
pub struct ReusableEvent {
    id: EventId,
    device: DeviceId,
    line: Line,
    latest: Rc<RefCell<Option<Command>>>,
}

impl ReusableEvent {
    /// Its id in the log.
    pub fn id(&self) -> EventId {
        self.id
    }

    /// Its latest record, if it has had any.
    pub fn latest(&self) -> Option<Command> {
        self.latest.borrow().clone()
    }
}

impl Host {
    /// Orders the queue's later commands after its earlier ones.
    pub async fn barrier(&self, queue: &Queue, options: &Options) -> Result<Command> {
        self.submit(queue, &Submission::Barrier, options).await
    }

    /// An event that has not been recorded yet.
    pub fn event(&self, device: DeviceId) -> ReusableEvent {
        let line = self.line();
        let next = &mut self.state().next_event;
        next.0 += 1;
        ReusableEvent { id: EventId(next.0 - 1), device, line, latest: Rc::default() }
    }

    /// Makes the event stand for the queue's work so far.
    pub async fn record(&self, queue: &Queue, event: &ReusableEvent) -> Result<Command> {
        self.submit(queue, &Submission::Record(event.clone()), &Options::default()).await
    }

    /// What a wait on the event refers to. If it was never recorded, that is nothing, and a warning.
    pub fn awaited_record(&self, event: &ReusableEvent) -> Command {
        event.latest().unwrap_or_else(|| {
            let (line, made) = (self.line(), event.line);
            if !self.is_sizing() {
                self.state().recorder.find(Code::UnrecordedEvent, line, Some(made), || {
                    format!("the event made on line {made} has not been recorded, so line {line} waits for nothing. Record it first")
                });
            }
            Command::nothing()
        })
    }

    /// Orders the queue's later commands after `event`, without blocking the host.
    pub async fn wait_event(&self, queue: &Queue, event: &Command) -> Result<Command> {
        self.submit(queue, &Submission::WaitEvent, &Options { after: vec![event.clone()], ..Options::default() }).await
    }
}

impl State {
    pub(super) fn record(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        event: &ReusableEvent,
        options: &Options,
    ) -> Result<Command> {
        if event.device != queue.device() {
            let [ours, theirs] = [queue.device(), event.device].map(|device| &self.devices[device.index()].spec.name);
            let advice = self.dialect.advise(Advice::MakeEventOn(ours));
            let message = format!("this event belongs to {theirs}, so a stream of {ours} cannot record it. {advice}");
            let finding = Finding::new(Code::WrongDevice, self.threads[thread].site.line, message);
            return Err(Box::new(finding.related(event.line)));
        }
        let record = self.mark(thread, queue, CommandKind::Record { event: event.id }, options)?;
        event.latest.replace(Some(record.clone()));
        Ok(record)
    }

    pub(super) fn mark(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        kind: CommandKind,
        options: &Options,
    ) -> Result<Command> {
        self.check_command_limit(self.threads[thread].site.line)?;
        let mut draft = Draft::new(kind, Place::Device(queue.device()));
        self.order_in_queue(queue, options, &mut draft);
        Ok(self.submit(thread, draft))
    }
}
