//! Compiled kernels, which the driver takes out to run and brings back with what they touched.

use super::timing::KernelTime;
use super::{Due, Failure, HandedOut, KernelOutput};
use crate::runtime::race::Touch;
use crate::runtime::simulation::Simulation;
use crate::runtime::{KernelOutcome, KernelRun, KernelStart};

impl Simulation {
    /// The next kernel's run, which must be polled with the state not borrowed.
    pub(in crate::runtime) fn next_kernel_run(&mut self) -> Option<KernelRun> {
        self.execution.handed_out.front()?;
        let writing = self.probe.before_change(&self.log);
        let HandedOut { slot, effect } = self.execution.handed_out.front()?;
        let (entry, device, kernel) = (&self.execution[*slot], effect.device, effect.kernel.clone());
        let start = KernelStart {
            command: entry.command.id(),
            device,
            spec: self.devices[device].spec.clone(),
            peers: self
                .devices
                .ids()
                .filter(|&owner| owner != device && self.devices.can_reach(device, owner))
                .collect(),
            line: entry.site.line,
            time_ns: self.clock.now(),
            buffers: effect.buffers.iter().map(|(_, view)| view.address().unwrap_or(0)).collect(),
            samples_only: !self.store.borrow().moves_data,
            recording: self.log.recording,
            iteration_limit: self.limits.kernel_iterations,
        };
        Some(start.run(kernel, writing))
    }

    /// Judges the kernel of the last [`Simulation::next_kernel_run`] by what it did, and sets the time of its end.
    pub(in crate::runtime) fn take_kernel_back(&mut self, outcome: KernelOutcome) {
        let Some(HandedOut { slot, effect }) = self.execution.handed_out.pop_front() else { return };
        let KernelOutcome { nanoseconds, throughput_ns, touched, printed, findings, failed, fatal, events } = outcome;
        let entry = &self.execution[slot];
        let (command, line) = (entry.command.clone(), entry.site.line);
        events.into_iter().for_each(|event| self.log.note(|| event));
        for mut finding in findings {
            if finding.commands.is_empty() {
                finding.commands.push(command.id());
            }
            self.log.report(finding);
        }
        if let Some(error) = fatal {
            return self.abort(error);
        }

        // A sample, or a kernel that stopped half way, says nothing of what the whole would have left alone.
        let is_whole = self.store.borrow().moves_data && !failed;
        for (slice, _) in &effect.buffers {
            self.hints.accessors.note_run(slice, line, is_whole.then_some(&touched));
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
            let epoch = self.races.advance(&mut stamp);
            self.execution.kernel_output.extend((!printed.is_empty()).then_some(KernelOutput { epoch, text: printed }));
            if failed {
                self.execution[slot].failure = Some(Box::new(effect.name.clone()));
                self.execution.failures.add(epoch, Failure { command: command.id(), label: effect.name, line });
            }
        }
        *command.stamp_mut() = stamp;
        if is_whole {
            self.hints.uploads.follow(&mut self.log, line, &touches, None);
        } else {
            self.hints.uploads.forget_all();
        }
        let duration = self.time_command(slot, &touches, Some(KernelTime { nanoseconds, throughput_ns }));
        self.execution.set_timer(slot, self.clock.now().saturating_add(duration), Due::End);
    }
}
