//! A summary of a whole snapshot, trace or CUDA graph. The app and the command line both show it.

use super::Selection;
use crate::analysis::recorded::{idle_cause, owners, shortage_sentence};
use crate::analysis::{Sentence, Words, count, say};
use crate::log::{Activity, History, IdleCause, OperatorTime, Recording, Shortage, Source, Step};
use crate::model::{Bytes, CommandId, DeviceId, Nanoseconds};
use std::cmp::Reverse;
use strum::IntoEnumIterator;

const LONGEST_LIST: usize = 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub heading: String,
    pub text: Sentence,
    pub shares: Vec<Share>,
    /// The step that it is about.
    pub step: Option<Step>,
}

/// One part of a whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub label: Sentence,
    pub figure: String,
    /// From 0 to 1.
    pub fraction: f64,
    /// Where a click leads, and what it selects there.
    pub leads_to: Option<(Step, Selection)>,
}

impl Share {
    fn new(label: impl Into<Sentence>, figure: impl ToString, part: u64, whole: u64) -> Share {
        let fraction = (part as f64 / whole.max(1) as f64).min(1.0);
        Share { label: label.into(), figure: figure.to_string(), fraction, leads_to: None }
    }

    fn of_command(self, history: &History, command: CommandId) -> Share {
        let step = history.command_steps(command).map(|steps| steps.finished.unwrap_or(steps.submitted));
        Share { leads_to: step.map(|step| (step, Selection::Command(command))), ..self }
    }
}

/// Empty for any other log.
pub fn overview(history: &History) -> Vec<Section> {
    let Some(recording) = history.recording() else { return Vec::new() };
    let devices = (0..history.devices().len() as u32).map(DeviceId);
    match recording.source {
        Source::MemorySnapshot => {
            let failure =
                history.shortages().last().into_iter().flat_map(|(step, found)| shortage(history, step, &found));
            failure.chain(devices.map(|device| peak(history, recording, device))).collect()
        }
        Source::ProfilerTrace => {
            let idle =
                devices.zip(&recording.activity).flat_map(|(device, activity)| idleness(history, device, activity));
            idle.chain([critical_path(history, recording), operators(history, recording)]).collect()
        }
        _ => {
            let commands = || history.commands().filter_map(|outline| history.command(outline.id));
            let edges: usize = commands().map(|info| info.edges.len()).sum();
            let text = say!("It has {} and {}.", count(history.commands().len(), "node"), count(edges, "edge"));
            vec![Section { heading: "The graph".into(), text, ..Section::default() }]
        }
    }
}

/// Where an import opens: at what went wrong, or else at its fullest.
pub fn opening_step(history: &History) -> Step {
    if history.source() != Source::MemorySnapshot {
        return history.last_step();
    }
    let peaks = (0..history.devices().len() as u32).map(|device| history.peak_live(DeviceId(device)));
    let fullest = peaks.max_by_key(|&(_, bytes)| bytes).map_or(0, |(step, _)| step);
    history.findings().last().map_or(fullest, |&(step, _)| step)
}

fn peak(history: &History, recording: &Recording, device: DeviceId) -> Section {
    let (words, (step, live)) = (Words(history), history.peak_live(device));
    let reserved = history.summary().and_then(|run| run.devices.get(device.index())).map_or(0, |used| used.peak_bytes);
    let recorded = recording.recorded_peaks.as_ref().and_then(|peaks| peaks.get(device.index()));
    let text = match recorded {
        Some(&recorded) => {
            say!("The replay reserves [at most] {}, where the recording reserved {}.", Bytes(reserved), Bytes(recorded))
        }
        None => say!("PyTorch reserved [at most] {}.", Bytes(reserved)),
    };
    let owners = owners(history.at(step), device);
    let (listed, rest) = owners.split_at(owners.len().min(LONGEST_LIST));
    let shares = listed.iter().map(|owner| Share {
        leads_to: Some((step, Selection::Block(owner.largest))),
        ..Share::new(
            say!("{}, {}", words.memory(owner.memory), count(owner.blocks, "block")),
            Bytes(owner.bytes),
            owner.bytes,
            live,
        )
    });
    let others = rest.iter().map(|owner| owner.bytes).reduce(u64::saturating_add);
    let others = others.map(|bytes| Share::new(count(rest.len(), "other frame"), Bytes(bytes), bytes, live));
    Section {
        heading: format!("The peak on {}", words.device(device)),
        text: text.then(say!("The most that was live at once is {}:", Bytes(live))),
        shares: shares.chain(others).collect(),
        step: Some(step),
    }
}

fn shortage(history: &History, step: Step, shortage: &Shortage) -> Vec<Section> {
    // The next event is the finding that ends the request, so the link leads there.
    let (words, step) = (Words(history), step + 1);
    let parts = [
        ("live", shortage.live),
        ("pinned in split segments", shortage.pinned),
        ("idle in other streams' pools", shortage.other_streams),
        ("waiting to be freed", shortage.awaiting_free),
    ];
    let unused = Some(("in unused segments", shortage.idle)).filter(|&(_, bytes)| bytes > 0);
    let part = |(label, bytes): (&str, u64)| Share::new(label, Bytes(bytes), bytes, shortage.reserved);
    let earlier = history.findings().len().checked_sub(1).filter(|&earlier| earlier > 0);
    let text = shortage_sentence(words, shortage)
        .then(earlier.map(|earlier| say!("{} failed before it.", count(earlier, "request"))));
    let figures = Section {
        heading: "Out of memory".into(),
        text: text.then(say!("Of the {} reserved:", Bytes(shortage.reserved))),
        shares: parts.into_iter().chain(unused).map(part).collect(),
        step: Some(step),
    };
    let holds = shortage.holds.iter().filter_map(|hold| {
        let largest = history.block(*hold.blocks.first()?)?;
        let others = (hold.block_count > 1).then(|| say!(" and {}", count(hold.block_count - 1, "other block")));
        let label = say!(
            "free of {}, held by {} from {}{}",
            Bytes(hold.bytes),
            Bytes(largest.bytes),
            words.block(&largest),
            others
        );
        let leads_to = Some((step, Selection::Block(largest.id)));
        Some(Share { leads_to, ..Share::new(label, Bytes(hold.free), hold.free, hold.bytes) })
    });
    let holders = Section {
        heading: "What holds the segments".into(),
        text: say!("Free memory cannot go back to the driver while a block shares its segment, or its page:"),
        shares: holds.collect(),
        step: None,
    };
    [figures].into_iter().chain(Some(holders).filter(|section| !section.shares.is_empty())).collect()
}

fn idleness(history: &History, device: DeviceId, activity: &Activity) -> Vec<Section> {
    let (words, idle_ns) = (Words(history), activity.idle_ns.into_iter().fold(0, u64::saturating_add));
    let whole_ns = activity.busy_ns.saturating_add(idle_ns);
    let text = say!(
        "From its first command to its last, {} was [busy] for {} of {}, as measured.",
        words.device(device),
        Nanoseconds(activity.busy_ns),
        Nanoseconds(whole_ns)
    );
    let causes = IdleCause::iter().zip(activity.idle_ns).filter(|&(_, ns)| ns > 0);
    let causes = Section {
        heading: format!("Why {} sat idle", words.device(device)),
        text: text.then((idle_ns > 0).then(|| say!("For the other {}:", Nanoseconds(idle_ns)))),
        shares: causes.map(|(cause, ns)| Share::new(idle_cause(cause), Nanoseconds(ns), ns, whole_ns)).collect(),
        step: None,
    };
    let gaps = activity.gaps.iter().map(|gap| {
        let label = say!("before {}: {}", launched(history, gap.next), idle_cause(gap.cause));
        Share::new(label, Nanoseconds(gap.duration_ns), gap.duration_ns, idle_ns).of_command(history, gap.next)
    });
    let gaps = Section { heading: "Its longest gaps".into(), shares: gaps.collect(), ..Section::default() };
    [causes].into_iter().chain(Some(gaps).filter(|section| !section.shares.is_empty())).collect()
}

/// A command, with the operator that launched it.
fn launched(history: &History, command: CommandId) -> Sentence {
    let operator = history.recorded_launch(command).and_then(|launch| launch.operator);
    say!("{}{}", Words(history).command(command), operator.map(|operator| say!(" of {}", &*operator)))
}

fn critical_path(history: &History, recording: &Recording) -> Section {
    let mut path: Vec<_> = recording.critical_path.iter().map(|&(id, ns)| (ns, id)).collect();
    let whole_ns = history.summary().map_or(0, |run| run.simulated_ns);
    let path_ns = path.iter().fold(0, |sum, (ns, _)| ns.saturating_add(sum));
    let text = say!(
        "Of the trace's {}, the device spent {} on the {} that set its length. The rest is the host's own work, and \
        launches.",
        Nanoseconds(whole_ns),
        Nanoseconds(path_ns),
        count(path.len(), "command")
    );
    path.sort_by_key(|&(ns, _)| Reverse(ns));
    let share =
        |&(ns, id): &(u64, _)| Share::new(launched(history, id), Nanoseconds(ns), ns, whole_ns).of_command(history, id);
    Section {
        heading: "Critical path".into(),
        text,
        shares: path.iter().take(LONGEST_LIST / 2).map(share).collect(),
        step: None,
    }
}

fn operators(history: &History, recording: &Recording) -> Section {
    let whole_ns = recording.operators.iter().fold(0, |sum, operator| operator.total_ns.saturating_add(sum));
    let shares =
        recording.operators.iter().take(LONGEST_LIST).map(|&OperatorTime { ref name, total_ns, commands, first }| {
            let label = say!("{}, {}", name.as_deref().unwrap_or("no recorded launch"), count(commands, "command"));
            Share::new(label, Nanoseconds(total_ns), total_ns, whole_ns).of_command(history, first)
        });
    Section { heading: "Device time by operator".into(), shares: shares.collect(), ..Section::default() }
}
