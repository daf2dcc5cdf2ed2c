//! Where each host thread is: its statements and its waits.

use super::{History, NEVER, Position, Series, SubIndex};
use crate::log::{Event, Step, WaitKind};
use crate::model::{Line, Site, ThreadId};
use std::collections::BTreeMap;

/// A thread that has started and not ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadState {
    pub thread: ThreadId,
    /// The statement that it is in, or has just run. Its line is 0 before the first.
    pub site: Site,
    pub depth: u32,
    pub wait: Option<Wait>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    pub kind: WaitKind,
    pub site: Site,
    pub began: Step,
}

/// The start of a statement. Tearing down counts as one, on line 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Statement {
    pub thread: ThreadId,
    pub line: Line,
    pub depth: u32,
}

#[derive(Debug)]
struct Thread {
    started: Position,
    ended: Position,
    statements: Series<()>,
    /// Its `WaitBegan` and `WaitEnded` events.
    waits: Series<()>,
}

#[derive(Debug, Default)]
pub(super) struct Threads {
    threads: BTreeMap<ThreadId, Thread>,
    pub statements: Series<Statement>,
    /// The ends of the waits for a device.
    pub syncs: Series<()>,
}

impl Threads {
    fn thread(&mut self, thread: ThreadId, step: Step) -> &mut Thread {
        self.threads.entry(thread).or_insert_with(|| Thread {
            started: step as Position,
            ended: NEVER,
            statements: Series::default(),
            waits: Series::default(),
        })
    }

    pub fn positions(&self) -> impl Iterator<Item = Position> {
        let series = self.threads.values().flat_map(|thread| [&thread.statements, &thread.waits]);
        series.filter_map(Series::first_position).chain(self.statements.first_position())
    }
}

impl History {
    pub(super) fn threads_at(&self, step: Step) -> impl Iterator<Item = ThreadState> {
        let threads = self.threads.threads.iter();
        let alive = threads.filter(move |(_, record)| (record.started.into()..record.ended.into()).contains(&step));
        alive.map(move |(&thread, record)| {
            let latest = |series: &Series<()>| series.at(step).and_then(|(step, ())| Some((step, self.event(step)?)));
            let (site, depth) = match latest(&record.statements) {
                Some((_, Event::Statement { site, depth, .. })) => (site, depth),
                _ => (Site::default(), 0),
            };
            let wait = match latest(&record.waits) {
                Some((began, Event::WaitBegan { kind, site, .. })) => Some(Wait { kind, site, began }),
                _ => None,
            };
            ThreadState { thread, site, depth, wait }
        })
    }
}

impl SubIndex for Threads {
    fn push(&mut self, step: Step, event: &Event) {
        match *event {
            Event::ThreadStarted { thread, .. } => self.thread(thread, step).ended = NEVER,
            Event::ThreadEnded { thread, .. } => self.thread(thread, step).ended = step as Position,
            Event::Statement { thread, site, depth, .. } => {
                self.thread(thread, step).statements.push(step, ());
                self.statements.push(step, Statement { thread, line: site.line, depth });
            }
            Event::TearingDown => {
                let thread = ThreadId(1);
                self.thread(thread, step).statements.push(step, ());
                self.statements.push(step, Statement { thread, line: Line::NONE, depth: 0 });
            }
            Event::WaitBegan { thread, .. } => self.thread(thread, step).waits.push(step, ()),
            Event::WaitEnded { thread, kind, .. } => {
                self.thread(thread, step).waits.push(step, ());
                if !matches!(kind, WaitKind::Join(_)) {
                    self.syncs.push(step, ());
                }
            }
            _ => {}
        }
    }

    fn forget_before(&mut self, first_step: Step) {
        self.threads.retain(|_, thread| Step::from(thread.ended) > first_step);
        for thread in self.threads.values_mut() {
            thread.statements.forget_before(first_step);
            thread.waits.forget_before(first_step);
        }
        self.statements.forget_before(first_step);
        self.syncs.forget_before(first_step);
    }

    fn bytes(&self) -> usize {
        // A thread's own series hold a position for each statement, and two for each wait.
        let own = self.statements.values().len() * size_of::<Position>() + 2 * self.syncs.bytes();
        self.threads.len() * 2 * size_of::<Thread>() + own + self.statements.bytes() + self.syncs.bytes()
    }
}
