//! The chain of commands that sets a run's length.

use crate::log::{Event, StartReason, WaitKind};
use crate::model::{CommandId, ThreadId};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};
use rustc_hash::FxHashMap;

/// Learns from a run's events, in order, what each command waited for last.
#[derive(Debug, Default)]
pub struct CriticalPath {
    /// An edge leads from a command to the one that it waited for last. Node `n` is the `n`th command after `first`.
    waited_for: DiGraph<(), ()>,
    first: Option<CommandId>,
    /// For each unfinished command, the last that it is known to have waited for. It becomes an edge only once it is
    /// final, as petgraph is slow to remove one of many edges to a node.
    unfinished: FxHashMap<CommandId, CommandId>,
    /// The command that each thread last had to stop for. It delays whatever the thread submits later.
    awaited: FxHashMap<ThreadId, CommandId>,
    /// For each thread that is held up by another, that other and since when.
    held_up: FxHashMap<ThreadId, (ThreadId, u64)>,
    /// The command that finished last, and when.
    last_finished: Option<(CommandId, u64)>,
    end_ns: u64,
}

impl CriticalPath {
    fn node(&self, command: CommandId) -> Option<NodeIndex> {
        let position = command.0.checked_sub(self.first?.0)? as usize;
        (position < self.waited_for.node_count()).then(|| NodeIndex::new(position))
    }

    pub fn observe(&mut self, event: &Event) {
        match *event {
            Event::Submitted(ref info) => {
                self.first.get_or_insert(info.id);
                self.waited_for.add_node(());
                self.unfinished.extend(self.awaited.get(&info.thread).map(|&on| (info.id, on)));
            }
            Event::Started {
                command,
                reason: StartReason::Dependency(on) | StartReason::Engine(on) | StartReason::AccessorEnded(on),
                ..
            } => drop(self.unfinished.insert(command, on)),
            Event::Finished { command, time_ns, .. } => {
                self.last_finished = Some((command, time_ns));
                let on = self.unfinished.remove(&command).and_then(|on| self.node(on));
                if let Some((command, on)) = self.node(command).zip(on) {
                    self.waited_for.add_edge(command, on, ());
                }
            }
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
        let Some((first, last)) = self.first.zip(last.and_then(|last| self.node(last))) else { return Vec::new() };
        let path = Dfs::new(&self.waited_for, last).iter(&self.waited_for);
        let mut commands: Vec<_> = path.map(|node| CommandId(first.0 + node.index() as u32)).collect();
        commands.sort_unstable();
        commands
    }
}
