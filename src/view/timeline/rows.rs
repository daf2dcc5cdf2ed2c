//! Sorts a run's stretches of time into rows. It is built in slices, and only once someone looks.

use crate::analysis::CriticalPath;
use crate::log::history::History;
use crate::log::{Engine, Event, Lock, Step};
use crate::model::{CommandId, DeviceId, Place, QueueId, ThreadId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;

/// Overlapping bars beyond this many in one row are left out.
const MOST_TRACKS: usize = 8;
/// The end of a bar that has none yet.
pub(super) const OPEN: u64 = u64::MAX;

/// In the order in which rows are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum RowKey {
    Thread(ThreadId),
    /// The stretches that a thread names with NVTX or ROCTX.
    Ranges(ThreadId),
    Queue(QueueId),
    CopyEngine(DeviceId, u32),
    Lock(Lock),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Activity {
    Command(CommandId),
    /// A thread runs the program.
    Running,
    Waiting,
    /// A thread needs a lock that another holds.
    Blocked,
    HeldBy(ThreadId),
    Range(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Bar {
    pub start_ns: u64,
    pub end_ns: u64,
    /// The step at which it begins.
    pub step: u32,
    pub activity: Activity,
}

#[derive(Debug, Default)]
pub struct Timeline {
    read: Step,
    /// A row's tracks each hold bars that do not overlap, in order.
    pub(super) rows: BTreeMap<RowKey, Vec<Vec<Bar>>>,
    /// The queue of each unfinished command that has one, and the engine of each that is copying.
    unfinished: FxHashMap<CommandId, [Option<RowKey>; 2]>,
    /// The thread of each range that has not ended.
    open_ranges: FxHashMap<u32, ThreadId>,
    /// The commands that are running on an engine.
    on_engines: FxHashSet<CommandId>,
    /// From the first start of a command on an engine to the latest end of one.
    busy_ns: Option<Range<u64>>,
    path: CriticalPath,
    pub(super) critical: Vec<CommandId>,
    pub(super) end_ns: u64,
    /// How much of the run's length no command of the critical path accounts for.
    pub(super) host_ns: u64,
}

impl RowKey {
    pub fn label(self, history: &History) -> String {
        let device = |device| history.place_label(Place::Device(device));
        match self {
            RowKey::Thread(thread) => history.thread_label(thread),
            RowKey::Ranges(thread) => format!("{} ranges", history.thread_label(thread)),
            RowKey::Queue(queue) => history.queue_label(queue),
            RowKey::CopyEngine(owner, number) => format!("{} copy engine {number}", device(owner)),
            RowKey::Lock(Lock::Context(owner)) => format!("{} context lock", device(owner)),
            RowKey::Lock(Lock::Stream(queue)) => format!("{} stream lock", history.queue_label(queue)),
            RowKey::Lock(lock) => format!("{} lock", history.lock_label(lock)),
        }
    }
}

impl Timeline {
    /// Reads up to `budget` more events, and says whether that was all of them.
    pub fn catch_up(&mut self, history: &History, budget: Step) -> bool {
        let start = self.read.max(history.first_step());
        self.read = history.last_step().min(start.saturating_add(budget));
        for (step, event) in history.events(start..self.read) {
            self.path.observe(&event);
            self.end_ns = self.end_ns.max(event.time_ns().unwrap_or(0));
            self.observe(step as u32, &event);
        }
        let is_complete = self.read == history.last_step();
        // Until the run ends, nobody knows what will have set its length.
        if is_complete && start < self.read && history.summary().is_some() {
            self.critical = self.path.commands();
            let times = self.critical.iter().map(|&command| history.at(self.read).times(command));
            let taken: u64 = times.filter_map(|times| times.end_ns?.checked_sub(times.start_ns?)).sum();
            self.host_ns = self.end_ns.saturating_sub(taken);
        }
        is_complete
    }

    /// The time within which the devices do all their copies and kernels.
    pub(super) fn devices_busy_ns(&self) -> Option<Range<u64>> {
        let busy = self.busy_ns.as_ref()?;
        Some(busy.start..if self.on_engines.is_empty() { busy.end } else { self.end_ns })
    }

    fn observe(&mut self, step: u32, event: &Event) {
        let Some(time_ns) = event.time_ns() else { return };
        let bar = |activity| Bar { start_ns: time_ns, end_ns: OPEN, step, activity };
        match *event {
            Event::Submitted(ref info) => drop(self.unfinished.insert(info.id, [info.queue.map(RowKey::Queue), None])),
            Event::Started { command, engine, .. } => {
                if engine.is_some() {
                    self.on_engines.insert(command);
                    self.busy_ns.get_or_insert(time_ns..time_ns);
                }
                let Some(rows) = self.unfinished.get_mut(&command) else { return };
                if let Some(Engine::Copy(device, number)) = engine {
                    rows[1] = Some(RowKey::CopyEngine(device, number));
                }
                (*rows).into_iter().flatten().for_each(|row| self.open(row, bar(Activity::Command(command))));
            }
            Event::Finished { command, .. } => {
                if let (true, Some(busy)) = (self.on_engines.remove(&command), &mut self.busy_ns) {
                    busy.end = time_ns;
                }
                let rows = self.unfinished.remove(&command).into_iter().flatten().flatten();
                rows.for_each(|row| self.close(row, Some(Activity::Command(command)), time_ns));
            }
            Event::ThreadStarted { thread, .. } | Event::WaitEnded { thread, .. } => {
                self.switch(thread, bar(Activity::Running))
            }
            Event::WaitBegan { thread, .. } => self.switch(thread, bar(Activity::Waiting)),
            Event::LockContended { thread, .. } => self.switch(thread, bar(Activity::Blocked)),
            Event::ThreadEnded { thread, .. } => self.close(RowKey::Thread(thread), None, time_ns),
            Event::Locked { thread, lock, .. } => {
                let latest = self.rows.get(&RowKey::Thread(thread)).and_then(|tracks| tracks.first()?.last());
                if latest.is_some_and(|latest| latest.activity == Activity::Blocked) {
                    self.switch(thread, bar(Activity::Running));
                }
                self.open(RowKey::Lock(lock), bar(Activity::HeldBy(thread)));
            }
            Event::RangeBegan { thread, range, .. } => {
                self.open_ranges.insert(range, thread);
                self.open(RowKey::Ranges(thread), bar(Activity::Range(range)));
            }
            Event::RangeEnded { range, .. } => {
                if let Some(thread) = self.open_ranges.remove(&range) {
                    self.close(RowKey::Ranges(thread), Some(Activity::Range(range)), time_ns);
                }
            }
            Event::Unlocked { lock, .. } => self.close(RowKey::Lock(lock), None, time_ns),
            _ => {}
        }
    }

    fn switch(&mut self, thread: ThreadId, bar: Bar) {
        self.close(RowKey::Thread(thread), None, bar.start_ns);
        self.open(RowKey::Thread(thread), bar);
    }

    fn open(&mut self, row: RowKey, bar: Bar) {
        let tracks = self.rows.entry(row).or_default();
        match tracks.iter().position(|track| track.last().is_none_or(|last| last.end_ns <= bar.start_ns)) {
            Some(free) => tracks[free].push(bar),
            None if tracks.len() < MOST_TRACKS => tracks.push(vec![bar]),
            None => {}
        }
    }

    /// Ends a row's open bar, or the one for `activity`. A command that took no time leaves none.
    fn close(&mut self, row: RowKey, activity: Option<Activity>, time_ns: u64) {
        let Some(tracks) = self.rows.get_mut(&row) else { return };
        for track in tracks.iter_mut() {
            let is_meant =
                |bar: &&mut Bar| bar.end_ns == OPEN && activity.is_none_or(|activity| activity == bar.activity);
            if let Some(bar) = track.last_mut().filter(is_meant) {
                bar.end_ns = time_ns;
                track.pop_if(|bar| {
                    bar.start_ns == time_ns && !matches!(bar.activity, Activity::HeldBy(_) | Activity::Range(_))
                });
            }
        }
        tracks.pop_if(|track| track.is_empty());
    }
}
