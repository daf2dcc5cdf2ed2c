//! Gathers what each statement with a prediction does, the first time that it runs.

use super::{Notes, Prediction, Question};
use crate::log::{
    Cause, CommandInfo, CommandKind, CopyInfo, Event, LiveNodes, Lock, MemoryEvent, Names, Object, Step, Verdict,
    WaitKind, Waiter,
};
use crate::model::{CommandId, Finding, Line, MemoryId, Severity, ThreadId};
use std::collections::{BTreeMap, BTreeSet};

/// A question offers only the newest nodes, as nobody can weigh more.
const MOST_NODES: usize = 12;

/// Turns a lesson's predictions and its run's events into questions with answers.
#[derive(Debug, Default)]
pub struct Quiz {
    unreached: BTreeMap<u32, Prediction>,
    effects: Vec<Effect>,
    step: Step,
    names: Names,
    live: LiveNodes<CommandInfo>,
}

/// What one statement did, the calls that it made included.
#[derive(Debug)]
pub(super) struct Effect {
    pub prediction: Prediction,
    pub line: u32,
    pub began: Step,
    pub ended: Option<Step>,
    thread: ThreadId,
    depth: u32,
    /// The graph as the statement found it.
    pub nodes: Vec<Node>,
    pub copies: Vec<CopyInfo>,
    /// Bytes of shared memory that moved as pages.
    pub paged_bytes: u64,
    pub waited_ns: u64,
    pub is_stuck: bool,
    waiting_since_ns: Option<u64>,
    /// Those that it ran: its own, and those of the functions that it called.
    lines: BTreeSet<Line>,
    commands: BTreeSet<CommandId>,
    pub printed: Option<String>,
    /// The first of each code, whether or not a `try` caught it.
    pub findings: Vec<Finding>,
    /// The bytes asked for and the largest hole, if a device had no room.
    pub refused: Option<(u64, u64)>,
}

#[derive(Debug)]
pub(super) struct Node {
    pub id: CommandId,
    pub label: String,
    pub is_allocation: bool,
    /// Its last verdict, if a cleanup in the statement met it.
    pub verdict: Option<Verdict>,
    /// Why a command of the statement waits for it, if one does.
    pub edge: Option<Cause>,
}

impl Quiz {
    pub fn new(notes: &Notes) -> Self {
        Quiz { unreached: notes.predictions.clone(), ..Quiz::default() }
    }

    /// Takes every event of the run, in order.
    pub fn observe(&mut self, event: &Event) {
        for effect in &mut self.effects {
            effect.observe(event, self.step);
        }
        self.step += 1;
        if !self.unreached.is_empty() {
            self.look_for_prediction(event);
        }
    }

    /// The questions whose statements have run, in the order in which they ran.
    pub fn questions(&self) -> Vec<Question> {
        self.effects.iter().filter_map(Question::about).collect()
    }

    /// The lines of the predictions that no statement has reached.
    pub fn unreached(&self) -> impl Iterator<Item = u32> {
        self.unreached.keys().copied()
    }

    fn look_for_prediction(&mut self, event: &Event) {
        self.names.observe(event);
        self.live.observe(event, CommandInfo::clone);
        if let Event::Statement { thread, site, depth, .. } = event
            && let Some(prediction) = site.line.in_main_file().and_then(|line| self.unreached.remove(&line))
        {
            self.begin(prediction, site.line.number, *thread, *depth);
        }
    }

    fn begin(&mut self, prediction: Prediction, line: u32, thread: ThreadId, depth: u32) {
        let newest: Vec<&CommandInfo> = self.live.iter().rev().take(MOST_NODES).rev().map(|(_, node)| node).collect();
        let nodes = newest.iter().map(|&command| Node {
            id: command.id,
            label: self.distinct_label(command, &newest),
            is_allocation: matches!(command.kind, CommandKind::Alloc { .. }),
            verdict: None,
            edge: None,
        });
        let effect = Effect {
            prediction,
            line,
            began: self.step,
            ended: None,
            thread,
            depth,
            nodes: nodes.collect(),
            copies: Vec::new(),
            waited_ns: 0,
            paged_bytes: 0,
            is_stuck: false,
            waiting_since_ns: None,
            lines: [line.into()].into(),
            commands: BTreeSet::new(),
            printed: None,
            findings: Vec::new(),
            refused: None,
        };
        self.effects.push(effect);
    }

    /// Its label, with its line if others have that label, and with its turn if they have the line too.
    fn distinct_label(&self, command: &CommandInfo, all: &[&CommandInfo]) -> String {
        let (label, line) = (self.label(command), command.site.line);
        let namesakes: Vec<_> = all.iter().filter(|other| self.label(other) == label).collect();
        let twins: Vec<_> = namesakes.iter().filter(|other| other.site.line == line).map(|other| other.id).collect();
        match (namesakes.len(), twins.len()) {
            (1, _) => label,
            (_, 1) => format!("{label}, line {line}"),
            (_, count) => {
                format!("{label}, line {line} ({} of {count})", twins.partition_point(|&id| id <= command.id))
            }
        }
    }

    /// A choice in a question has no lane or colour, so unlike a node's label in the graph this names the place.
    fn label(&self, command: &CommandInfo) -> String {
        let name = |memory: &MemoryId| self.names.given(Object::Memory(*memory)).map_or("memory", |name| name);
        let place = |place| self.names.place(place);
        match (&command.name, &command.kind) {
            (Some(name), _) => name.to_string(),
            (_, CommandKind::Alloc { memory, .. }) => format!("{} on {}", name(memory), place(command.place)),
            (_, CommandKind::Copy(copy)) => format!("copy {} to {}", name(&copy.memory), place(copy.to)),
            (_, CommandKind::Fill { memory }) => format!("fill {}", name(memory)),
            (_, CommandKind::HostAccess { memory }) => format!("access {}", name(memory)),
            (_, kind) => kind.to_string().replace('_', " "),
        }
    }
}

impl Effect {
    /// `step` is the number of events before this one.
    fn observe(&mut self, event: &Event, step: Step) {
        if let Event::Found(finding) | Event::Caught(finding) = event
            && finding.code.severity() != Severity::Hint
            && self.findings.iter().all(|known| known.code != finding.code)
            && self.is_to_blame_for(finding)
        {
            self.findings.push((**finding).clone());
        }
        if self.ended.is_some() {
            return;
        }
        match event {
            Event::Statement { thread, site, depth, .. }
                if *thread == self.thread && *depth <= self.depth && site.line != self.line =>
            {
                self.ended = Some(step);
            }
            Event::ThreadEnded { thread, .. } if *thread == self.thread => self.ended = Some(step),
            Event::TearingDown if self.thread == ThreadId(1) => self.ended = Some(step),
            Event::Deadlocked { cycle } => {
                self.is_stuck = self.waiting_since_ns.is_some()
                    || cycle.iter().any(|link| link.waiter == Waiter::Thread(self.thread));
            }
            Event::Ended(_) => self.ended = Some(step),
            Event::Statement { thread, site, .. } if *thread == self.thread => _ = self.lines.insert(site.line),
            _ => self.note(event),
        }
    }

    /// A fault may come to light only after its statement, when the command runs.
    fn is_to_blame_for(&self, finding: &Finding) -> bool {
        let is_ours = |line: &Line| self.lines.contains(line);
        match (self.ended, finding.commands.last()) {
            (None, _) => is_ours(&finding.line) || finding.related_lines.iter().any(is_ours),
            // A function's line may be at fault in a later call of it.
            (_, command) => {
                finding.line == self.line
                    || is_ours(&finding.line) && command.is_some_and(|it| self.commands.contains(it))
            }
        }
    }

    fn note(&mut self, event: &Event) {
        match event {
            Event::Submitted(command) if command.thread == self.thread => {
                self.commands.insert(command.id);
                if let CommandKind::Copy(copy) = &command.kind {
                    self.copies.push(copy.clone());
                }
                for node in &mut self.nodes {
                    node.edge =
                        node.edge.or(command.edges.iter().find(|edge| edge.on == node.id).map(|edge| edge.cause));
                }
            }
            Event::Visited { command, verdict, .. } => {
                if let Some(node) = self.nodes.iter_mut().find(|node| node.id == *command) {
                    node.verdict = Some(*verdict);
                }
            }
            Event::WaitBegan { thread, time_ns, .. }
            | Event::LockContended { thread, time_ns, lock: Lock::Mutex(_), .. }
                if *thread == self.thread =>
            {
                self.waiting_since_ns.get_or_insert(*time_ns);
            }
            // With nothing left to wait for, a wait is only a call, whatever `wait_time` it takes.
            Event::WaitEnded { thread, last: None, kind, .. }
                if *thread == self.thread && !matches!(kind, WaitKind::Join(_)) =>
            {
                self.waiting_since_ns = None;
            }
            Event::WaitEnded { thread, time_ns, .. } | Event::Locked { thread, time_ns, lock: Lock::Mutex(_) }
                if *thread == self.thread =>
            {
                let waited_ns = self.waiting_since_ns.take().map_or(0, |since| time_ns.saturating_sub(since));
                self.waited_ns = self.waited_ns.saturating_add(waited_ns);
            }
            Event::Memory(MemoryEvent::PagesMoved { bytes, .. }) => self.paged_bytes += bytes,
            Event::Printed { thread, text } if *thread == self.thread && self.printed.is_none() => {
                self.printed = Some(text.clone());
            }
            Event::Memory(MemoryEvent::Refused { requested, largest_hole, .. }) => {
                self.refused = Some((*requested, *largest_hole));
            }
            _ => {}
        }
    }
}
