//! The chain of commands that sets a run's length.

use crate::log::{Event, StartReason, WaitKind};
use crate::model::{CommandId, ThreadId};
use rustc_hash::FxHashMap;

/// Learns from a run's events, in order, what each command waited for last.
#[derive(Debug, Default)]
pub struct CriticalPath {
    /// By id, with ids counted from `first`.
    predecessors: Vec<Option<CommandId>>,
    first: Option<CommandId>,
    /// The command that each thread last had to stop for. It delays whatever the thread submits later.
    awaited: FxHashMap<ThreadId, CommandId>,
    /// For each thread that is held up by another, that other and since when.
    held_up: FxHashMap<ThreadId, (ThreadId, u64)>,
    /// The command that finished last, and when.
    last_finished: Option<(CommandId, u64)>,
    end_ns: u64,
}

impl CriticalPath {
    fn slot(&self, command: CommandId) -> Option<usize> {
        Some(command.0.checked_sub(self.first?.0)? as usize).filter(|&slot| slot < self.predecessors.len())
    }

    pub fn observe(&mut self, event: &Event) {
        match *event {
            Event::Submitted(ref info) => {
                self.first.get_or_insert(info.id);
                self.predecessors.push(self.awaited.get(&info.thread).copied());
            }
            Event::Started { command, reason, .. } => {
                let (StartReason::Dependency(on) | StartReason::Engine(on) | StartReason::AccessorEnded(on)) = reason
                else {
                    return;
                };
                if let Some(slot) = self.slot(command) {
                    self.predecessors[slot] = Some(on);
                }
            }
            Event::Finished { command, time_ns, .. } => self.last_finished = Some((command, time_ns)),
            Event::Ended(ref summary) => self.end_ns = summary.simulated_ns,
            Event::WaitEnded { thread, last: Some(last), .. } => drop(self.awaited.insert(thread, last)),
            Event::LockContended { thread, holder: other, time_ns, .. }
            | Event::WaitBegan { thread, kind: WaitKind::Join(other), time_ns, .. } => {
                self.held_up.insert(thread, (other, time_ns));
            }
            Event::Locked { thread, time_ns, .. } | Event::WaitEnded { thread, time_ns, .. } => {
                let other = self.held_up.remove(&thread).filter(|&(_, since)| since < time_ns);
                let inherited = other.and_then(|(other, _)| self.awaited.get(&other).copied());
                self.awaited.extend(inherited.map(|command| (thread, command)));
            }
            Event::ThreadStarted { thread, parent, task, .. } => {
                let inherited = task.or_else(|| self.awaited.get(&parent?).copied());
                self.awaited.extend(inherited.map(|command| (thread, command)));
            }
            _ => {}
        }
    }

    /// The commands on the path, sorted by id.
    pub fn commands(&self) -> Vec<CommandId> {
        // If the host outlasts every command, the path is what the host had to stop for.
        let last = self.last_finished.filter(|&(_, time_ns)| time_ns >= self.end_ns).map(|(command, _)| command);
        let last = last.or_else(|| self.awaited.get(&ThreadId(1)).copied());
        let path = std::iter::successors(last, |&command| self.predecessors[self.slot(command)?]);
        // A damaged log could lead in a circle.
        let mut commands: Vec<_> = path.take(self.predecessors.len()).collect();
        commands.sort_unstable();
        commands
    }
}
