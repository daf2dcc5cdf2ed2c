//! Finds a wait that covers nothing, and was probably meant for another queue or device that is busy.

use crate::model::{Code, DeviceId, Finding, Line, ThreadId};
use crate::runtime::Queue;
use crate::runtime::device::Devices;
use crate::runtime::event_writer::EventWriter;
use crate::runtime::execution::Execution;
use crate::runtime::queue::Cover;

/// A wait for a device, or for one of its queues.
pub struct ScopedWait<'a> {
    pub thread: ThreadId,
    pub line: Line,
    pub device: DeviceId,
    pub queue: Option<&'a Queue>,
    pub cover: &'a Cover,
}

impl ScopedWait<'_> {
    pub fn hint_if_empty(self, log: &mut EventWriter, devices: &mut Devices, execution: &Execution) {
        let ScopedWait { thread, line, device, queue, cover } = self;
        if execution.is_idle() || !cover.is_nothing_new() {
            return;
        }
        let own_name = devices[device].spec.name.clone();
        for other in devices.iter_mut() {
            let Some((busy, command)) = other.queues.busy() else { continue };
            let submitted = command.slot().map(|slot| &execution[slot]).filter(|entry| entry.thread == thread);
            let Some(busy_line) = submitted.map(|entry| entry.site.line) else { continue };
            if !log.has_found(Code::EmptyWait, line, Some(busy_line)) {
                let awaited = queue.map_or_else(|| own_name.to_string(), |queue| queue.label(&own_name));
                let message = format!(
                    "this wait covers nothing: {awaited} has no work to wait for, while {} is busy with the command \
                     from line {busy_line}. Wait for that instead, if it is the one that was meant",
                    busy.label(&other.spec.name),
                );
                let finding = Finding::new(Code::EmptyWait, line, message).related(busy_line);
                log.report(Finding { commands: vec![command.id()], ..finding });
            }
            return;
        }
    }
}
