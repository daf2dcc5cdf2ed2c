//! Commands that only order others: barriers, and HIP's reusable events.

use super::{Options, ReusableEvent, Submission};
use crate::log::CommandKind;
use crate::model::{Advice, Code, DeviceId, Finding, Place, ThreadId};
use crate::runtime::draft::Draft;
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, Queue, Result};
use std::rc::Rc;

impl Host {
    /// Orders the queue's later commands after its earlier ones.
    pub async fn barrier(&self, queue: &Queue, options: &Options) -> Result<Command> {
        self.submit(queue, &Submission::Barrier, options).await
    }

    /// An event that has not been recorded yet.
    pub fn event(&self, device: DeviceId) -> ReusableEvent {
        let line = self.line();

        ReusableEvent { id: self.state().ids.take_event(), device, line, latest: Rc::default() }
    }

    /// Makes the event stand for the queue's work so far.
    pub async fn record(&self, queue: &Queue, event: &ReusableEvent) -> Result<Command> {
        self.submit(queue, &Submission::Record(event.clone()), &Options::default()).await
    }

    /// What a wait on the event refers to. If it was never recorded, that is nothing, and a warning.
    pub fn awaited_record(&self, event: &ReusableEvent) -> Command {
        event.latest().unwrap_or_else(|| {
            let (line, made) = (self.line(), event.line);
            if !self.skips_commands() {
                self.state().log.find(Code::UnrecordedEvent, line, Some(made), || {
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

impl Simulation {
    pub(super) fn record(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        event: &ReusableEvent,
        options: &Options,
    ) -> Result<Command> {
        if event.device != queue.device() {
            let [ours, theirs] = [queue.device(), event.device].map(|device| &self.devices[device].spec.name);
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
