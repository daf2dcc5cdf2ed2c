//! Why a device sat idle, and the hints that follow from a trace.

use super::contents::{Call, Command, Trace};
use super::json::Category;
use super::order::{Order, Wait};
use crate::log::{Activity, Gap, IdleCause, WaitKind};
use crate::model::{Bytes, Code, CommandId, Finding, Line, Name, Nanoseconds, Place};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const LISTED_GAPS: usize = 5;
/// How many hints of each kind are given. The costliest are chosen.
const LISTED_HINTS: usize = 10;
const LISTED_COMMANDS: usize = 12;

pub struct Idleness {
    /// For each device.
    pub activity: Vec<Activity>,
    /// For each wait, how long a device then had nothing to do until the host launched more.
    after_wait_ns: Vec<u64>,
}

impl Idleness {
    pub fn of(trace: &Trace, order: &Order) -> Idleness {
        let mut idleness = Idleness {
            activity: vec![Activity::default(); trace.devices.len()],
            after_wait_ns: vec![0; order.waits.len()],
        };
        let mut by_start: Vec<_> = (0..).map(CommandId).zip(&trace.commands).collect();
        by_start.sort_by_key(|(_, command)| command.start_ns);
        let mut busy_until = vec![None; trace.devices.len()];
        for (id, command) in by_start {
            let until = busy_until[command.device.index()].get_or_insert(command.start_ns);
            if command.start_ns > *until {
                idleness.add_gap(trace, order, *until, id);
            }
            idleness.activity[command.device.index()].busy_ns +=
                command.end_ns.saturating_sub(command.start_ns.max(*until));
            *until = command.end_ns.max(*until);
        }
        idleness
    }

    /// The idle time before `next` was launched is charged to the host, and the rest to the launch.
    fn add_gap(&mut self, trace: &Trace, order: &Order, start_ns: u64, next: CommandId) {
        let command = &trace.commands[next.index()];
        let launched_ns = command.submitted_ns.max(start_ns);
        let wait = order.waits.partition_point(|wait| wait.call.start_ns <= start_ns).checked_sub(1);
        let wait = wait.filter(|&wait| (start_ns..=command.submitted_ns).contains(&order.waits[wait].call.end_ns));
        let before = match wait {
            _ if command.call.is_none() => IdleCause::Unknown,
            Some(wait) => {
                self.after_wait_ns[wait] += launched_ns - start_ns;
                IdleCause::AfterWait
            }
            None => IdleCause::Host,
        };
        let mut awaited = order.edges[next.index()].iter().map(|edge| &trace.commands[edge.on.index()]);
        let is_held_up = awaited.any(|on| on.device != command.device && on.end_ns > launched_ns);
        let after = if is_held_up { IdleCause::OtherDevice } else { IdleCause::Launch };

        let activity = &mut self.activity[command.device.index()];
        let (before_ns, after_ns) = (launched_ns - start_ns, command.start_ns - launched_ns);
        activity.idle_ns[before as usize] += before_ns;
        activity.idle_ns[after as usize] += after_ns;
        let cause = if before_ns >= after_ns { before } else { after };
        activity.gaps.push(Gap { start_ns, duration_ns: before_ns + after_ns, cause, next });
        activity.gaps.sort_by_key(|gap| Reverse(gap.duration_ns));
        activity.gaps.truncate(LISTED_GAPS);
    }

    /// Each with the time by which all that it first names has happened.
    pub fn hints(&self, trace: &Trace, order: &Order) -> Vec<(u64, Finding)> {
        pageable_copies(trace).chain(self.needless_waits(trace, order)).collect()
    }

    /// A wait that covers no copy to the host gives the host nothing to read.
    fn needless_waits(&self, trace: &Trace, order: &Order) -> impl Iterator<Item = (u64, Finding)> {
        let mut tallies = Tallies::default();
        let mut commands = trace.commands.iter().peekable();
        let (mut download_end_ns, mut previous_end_ns) = (0, 0);
        for (&Wait { call, kind, last }, &idle_ns) in order.waits.iter().zip(&self.after_wait_ns) {
            let mut has_download = download_end_ns > previous_end_ns;
            while let Some(command) = commands.next_if(|command| command.submitted_ns <= call.start_ns) {
                if may_reach_host(command) {
                    (has_download, download_end_ns) = (true, download_end_ns.max(command.end_ns));
                }
            }
            previous_end_ns = call.end_ns;
            // A pageable copy has a hint of its own.
            let last = last.filter(|last| trace.commands[last.index()].launch.is_pageable != Some(true));
            if let Some(last) =
                last.filter(|_| idle_ns > 0 && !has_download && !matches!(kind, WaitKind::PageableCopy(_)))
            {
                tallies.add(call.name.clone(), Some(call), last, call.end_ns, idle_ns, 0);
            }
        }
        tallies.findings(Code::NeedlessWait, |call, place, tally| {
            format!(
                "`{call}`{place} only costs overlap: {}, the host waited, got no copy back, and then launched more work, \
                which left the device idle for {}. Unless it is there for timing, or to reuse host memory, drop it or \
                let the stream wait for an event",
                tally.times(),
                Nanoseconds(tally.cost_ns)
            )
        })
    }
}

fn may_reach_host(command: &Command) -> bool {
    command.category == Category::Copy && command.launch.ends.is_none_or(|(_, to)| to == Place::Host)
}

fn pageable_copies(trace: &Trace) -> impl Iterator<Item = (u64, Finding)> {
    let mut tallies = Tallies::default();
    for (id, copy) in
        (0..).map(CommandId).zip(&trace.commands).filter(|(_, copy)| copy.launch.is_pageable == Some(true))
    {
        let (way, call) = (if may_reach_host(copy) { "to" } else { "from" }, copy.call.map(|call| &trace.calls[call]));
        tallies.add(way.into(), call, id, copy.end_ns, copy.duration_ns(), copy.launch.bytes.unwrap_or(0));
    }
    tallies.findings(Code::PageableCopy, |way, place, tally| {
        format!(
            "A copy{place} goes {way} pageable memory, so it is staged and holds up the host: {}, {} in {}. Pin that \
            memory, with `pin_memory`, and pass `non_blocking=True`",
            tally.times(),
            Bytes(tally.bytes),
            Nanoseconds(tally.cost_ns)
        )
    })
}

#[derive(Default)]
struct Tally {
    count: usize,
    first_ns: u64,
    cost_ns: u64,
    bytes: u64,
    commands: Vec<CommandId>,
}

impl Tally {
    fn times(&self) -> String {
        if self.count == 1 { "once".into() } else { format!("{} times", self.count) }
    }
}

/// By what happened, and the outermost operator in which it did.
#[derive(Default)]
struct Tallies(BTreeMap<(Name, Option<Name>), Tally>);

impl Tallies {
    fn add(&mut self, what: Name, call: Option<&Call>, command: CommandId, time_ns: u64, cost_ns: u64, bytes: u64) {
        let operator = call.and_then(|call| Some(call.operators.as_ref()?.1.clone()));
        let tally = self.0.entry((what, operator)).or_insert(Tally { first_ns: time_ns, ..Tally::default() });
        tally.count += 1;
        (tally.cost_ns, tally.bytes) = (tally.cost_ns.saturating_add(cost_ns), tally.bytes.saturating_add(bytes));
        tally.commands.extend((tally.count <= LISTED_COMMANDS).then_some(command));
    }

    fn findings(self, code: Code, message: fn(&str, &str, &Tally) -> String) -> impl Iterator<Item = (u64, Finding)> {
        let mut tallies = Vec::from_iter(self.0);
        tallies.sort_by_key(|(_, tally)| Reverse(tally.cost_ns));
        tallies.into_iter().take(LISTED_HINTS).map(move |((what, operator), tally)| {
            let place = operator.map(|operator| format!(" in `{operator}`")).unwrap_or_default();
            let finding = Finding::new(code, Line::NONE, message(&what, &place, &tally));
            (tally.first_ns, Finding { commands: tally.commands, ..finding })
        })
    }
}
