//! `cleanup=wait`: a breadth-first walk back from what the host waited for. Being reached proves that a node finished.

use crate::log::{CleanupTrigger, Event, Verdict, WaitKind};
use crate::model::{CleanupPolicy, CommandId};
use crate::runtime::Command;
use crate::runtime::state::State;
use smallvec::SmallVec;

/// Up to this many nodes, a recorded walk meets every one that it can reach, as that is what people step through.
const SHOWN_WHOLE: usize = 128;

impl State {
    /// The lowest id at which a node that an earlier walk kept can lead to one that this walk deletes.
    /// Skipping the others changes no verdict, and keeps a loop of waits linear beside many leaves.
    pub(crate) fn walk_floor(&self) -> CommandId {
        match self.settings.cleanup {
            CleanupPolicy::Wait if self.recorder.recording && self.graph.len() <= SHOWN_WHOLE => CommandId(0),
            _ => self.graph.oldest_stale().unwrap_or(CommandId(u32::MAX)),
        }
    }

    pub(crate) fn walk<'a>(&mut self, wait: WaitKind, roots: impl IntoIterator<Item = &'a Command>) {
        if self.settings.cleanup != CleanupPolicy::Wait {
            return;
        }
        self.graph.walks += 1;
        let (walk, floor) = (self.graph.walks, self.walk_floor());
        let mut met: SmallVec<[(Command, Option<CommandId>); 8]> = SmallVec::new();
        for root in roots {
            let Some(node) = self.graph.node_mut(root).filter(|node| node.walk != walk) else { continue };
            node.walk = walk;
            let mut next = met.len();
            met.push((root.clone(), None));
            while let Some(command) = met.get(next).map(|(command, _)| command.clone()) {
                next += 1;
                self.graph.meet_dependencies(&command, floor, |target| met.push((target, Some(command.id()))));
            }
        }
        if !met.is_empty() {
            self.pass_verdicts(wait, &met);
        }
    }

    fn pass_verdicts(&mut self, wait: WaitKind, met: &[(Command, Option<CommandId>)]) {
        self.recorder.note(|| Event::CleanupBegan { trigger: CleanupTrigger::Wait(wait) });
        let before = self.graph.len();
        for (command, via) in met {
            let verdict = self.graph.node(command).expect("a walk meets each node once").verdict();
            self.recorder.note(|| Event::Visited { command: command.id(), via: *via, verdict });
            if verdict == Verdict::Deleted {
                self.graph.remove(command);
            }
        }
        if self.graph.len() < before {
            self.recorder.note(|| Event::Relinked);
        }
        self.recorder.note(|| Event::Settled);
    }
}
