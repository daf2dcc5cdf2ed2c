//! `cleanup=wait`: a breadth-first walk back from what the host waited for. Being reached proves that a node finished.

use crate::log::{CleanupTrigger, Event, Verdict, WaitKind};
use crate::model::{CleanupPolicy, CommandId};
use crate::runtime::Command;
use crate::runtime::event_writer::EventWriter;
use crate::runtime::graph::Graph;
use smallvec::SmallVec;

/// Up to this many nodes, a recorded walk meets every one that it can reach, as that is what people step through.
const SHOWN_WHOLE: usize = 128;

/// The nodes that a walk has met, in order, each with the node whose edge led there.
type Trail = SmallVec<[(Command, Option<CommandId>); 8]>;

impl Graph {
    /// `roots` are in order of id, and an earlier wait covered those before `fresh`. Gives the first that it looked at.
    ///
    /// A node that an earlier walk kept leads to nothing new, unless a stale node lies behind it. So the walk passes
    /// them by until that is in doubt, which changes no verdict and keeps a loop of waits linear beside many leaves.
    pub fn walk(&mut self, log: &mut EventWriter, wait: WaitKind, roots: &[Command], fresh: usize) -> usize {
        if self.policy() != CleanupPolicy::Wait {
            return fresh;
        }
        self.walks += 1;
        let mut trail = Trail::new();
        let is_shown = log.recording && self.len() <= SHOWN_WHOLE;
        let mut first = if is_shown { 0 } else { fresh };
        self.extend_trail(&mut trail, &roots[first..], CommandId(if is_shown { 0 } else { u32::MAX }));
        if let Some(floor) = self.oldest_stale().filter(|_| !is_shown) {
            first = roots[..fresh].partition_point(|root| root.id() < floor);
            self.extend_trail(&mut trail, &roots[first..fresh], floor);
        }
        if !trail.is_empty() {
            self.pass_verdicts(log, wait, &trail);
        }
        first
    }

    /// Walks on from all of the trail, and then from each root, newest first.
    fn extend_trail(&mut self, trail: &mut Trail, roots: &[Command], floor: CommandId) {
        let (mut next, mut roots) = (0, roots.iter().rev());
        loop {
            while let Some(command) = trail.get(next).map(|(command, _)| command.clone()) {
                next += 1;
                self.meet_dependencies(&command, floor, |target| trail.push((target, Some(command.id()))));
            }
            let Some(root) = roots.find(|root| self.meet(root, CommandId(0))) else { break };
            trail.push((root.clone(), None));
        }
    }

    fn pass_verdicts(&mut self, log: &mut EventWriter, wait: WaitKind, met: &[(Command, Option<CommandId>)]) {
        log.note(|| Event::CleanupBegan { trigger: CleanupTrigger::Wait(wait) });
        let before = self.len();
        for (command, via) in met {
            let verdict = self.node(command).expect("a walk meets each node once").verdict();
            log.note(|| Event::Visited { command: command.id(), via: *via, verdict });
            if verdict == Verdict::Deleted {
                self.remove(command);
            }
        }
        if self.len() < before {
            log.note(|| Event::Relinked);
        }
        log.note(|| Event::Settled);
    }
}
