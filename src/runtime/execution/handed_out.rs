//! Compiled kernels, which the driver takes out to run and brings back with what they touched.

use super::timing::KernelTime;
use super::{Due, Failure};
use crate::model::{DeviceId, Name};
use crate::runtime::guest::KernelRun;
use crate::runtime::memory::View;
use crate::runtime::race::{Epoch, Stamp, Touch};
use crate::runtime::state::State;
use crate::runtime::{GuestKernel, KernelOutcome, KernelStart, Slice};
use std::rc::Rc;

pub struct GuestEffect {
    pub name: Name,
    pub kernel: Rc<dyn GuestKernel>,
    pub device: DeviceId,
    /// Each accessor, and its bytes on the device.
    pub buffers: Vec<(Slice, View)>,
}

/// A kernel that has started in simulated time, and has yet to run.
pub struct HandedOut {
    pub job: u32,
    pub effect: Box<GuestEffect>,
}

/// What a kernel printed, which shows at the first wait that knows its epoch.
pub struct KernelOutput {
    pub epoch: Epoch,
    pub text: String,
}

impl State {
    /// The next kernel's run, which must be polled with the state not borrowed.
    pub(in crate::runtime) fn next_kernel_run(&mut self) -> Option<KernelRun> {
        self.execution.handed_out.front()?;
        self.probe_before_change();
        let HandedOut { job, effect } = self.execution.handed_out.front()?;
        let (job, device, kernel) = (self.execution.job(*job), effect.device, effect.kernel.clone());
        let start = KernelStart {
            command: job.command.id(),
            device,
            spec: self.devices[device.index()].spec.clone(),
            peers: self.device_ids().filter(|&owner| owner != device && self.can_reach(device, owner)).collect(),
            line: job.site.line,
            time_ns: self.now,
            buffers: effect.buffers.iter().map(|(_, view)| view.address().unwrap_or(0)).collect(),
            samples_only: !self.store.borrow().moves_data,
            recording: self.recorder.recording,
            iteration_limit: self.limits.kernel_iterations,
        };
        Some(Box::pin(async move { kernel.run(start).await }))
    }

    /// Judges the kernel of the last [`State::next_kernel_run`] by what it did, and sets the time of its end.
    pub(in crate::runtime) fn take_kernel_back(&mut self, outcome: KernelOutcome) {
        let Some(HandedOut { job: slot, effect }) = self.execution.handed_out.pop_front() else { return };
        let KernelOutcome { nanoseconds, throughput_ns, touched, printed, findings, failed, fatal, events } = outcome;
        let job = self.execution.job(slot);
        let (command, line) = (job.command.clone(), job.site.line);
        events.into_iter().for_each(|event| self.recorder.note(|| event));
        for mut finding in findings {
            if finding.commands.is_empty() {
                finding.commands.push(command.id());
            }
            self.recorder.record(finding);
        }
        if let Some(error) = fatal {
            return self.abort(error);
        }

        // A sample, or a kernel that stopped half way, says nothing of what the whole would have left alone.
        let is_whole = self.store.borrow().moves_data && !failed;
        for (slice, _) in &effect.buffers {
            self.accessor_audit.observe(slice, line, is_whole.then_some(&touched));
        }
        let mut touches = Vec::new();
        for used in touched.iter().filter(|used| used.memory.needs_check()) {
            if !is_whole {
                used.memory.assume_initialised();
            }
            let inside = used.ranges.iter().map(|range| range.start..range.end.min(used.memory.bytes()));
            touches.extend(inside.map(|range| Touch { memory: used.memory.clone(), range, kind: used.kind }));
        }
        let mut stamp = command.stamp().clone();
        self.check_command(command.id(), line, &touches, &mut stamp);
        if failed || !printed.is_empty() {
            let epoch = self.chains.advance(&mut stamp);
            self.execution.kernel_output.extend((!printed.is_empty()).then_some(KernelOutput { epoch, text: printed }));
            if failed {
                self.execution.job_mut(slot).failure = Some(Box::new(effect.name.clone()));
                self.execution.failures.add(epoch, Failure { command: command.id(), label: effect.name, line });
            }
        }
        *command.stamp_mut() = stamp;
        if is_whole {
            self.follow_transfers(line, &touches, None);
        } else {
            self.transfers = Default::default();
        }
        let duration = self.time_job(slot, &touches, Some(KernelTime { nanoseconds, throughput_ns }));
        self.execution.set_timer(slot, self.now.saturating_add(duration), Due::End);
    }

    /// A wait has covered the commands that `awaited` knows.
    pub(in crate::runtime) fn release_kernel_output(&mut self, awaited: &Stamp) {
        let covered = self.execution.kernel_output.extract_if(.., |output| awaited.knows(output.epoch));
        self.execution.released_output.extend(covered.map(|output| output.text));
    }
}
