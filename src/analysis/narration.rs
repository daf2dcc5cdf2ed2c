//! One sentence for each event of the log.

use super::phrases::{Words, count, hidden_wait_cause, strong};
use super::reasons::{copy_cause, edge_cause, start_cause};
use super::{Sentence, managers, say, why_held, why_leaf, why_verdict};
use crate::log::history::{Leaf, State};
use crate::log::{
    Cause, CleanupTrigger, CommandInfo, CommandKind, CopyReason, Event, GraphEvent, RunSummary, Source, WaitKind,
    WaitLink, Waiter,
};
use crate::model::{Bytes, CommandId, Nanoseconds, Severity, ThreadId};

/// The sentence for the very event that led to `state`.
pub fn describe(state: State) -> Sentence {
    match state.event() {
        Some(event) => event_sentence(state, event).capitalised(),
        None if state.step() > 0 => say!("This is the oldest step that is still on record."),
        None => say!("Nothing has run yet. Step forward to begin."),
    }
}

fn event_sentence(state: State, event: Event) -> Sentence {
    let history = state.history();
    let words = Words(history);
    if let Some(sentence) = super::recorded::reworded(state, &event) {
        return sentence;
    }
    match event {
        Event::Recorded(event) => super::recorded::recorded_sentence(words, &event),
        Event::Began { devices, .. } => {
            let names = Sentence::list(devices.iter().map(|device| strong(&device.name)));
            say!("The run begins, with {}: {}.", count(devices.len(), "device"), names)
        }
        Event::Ended(summary) => ending(state, &summary),
        Event::Statement { .. } if history.source() == Source::DpcppDumps => say!("The next dump is opened."),
        Event::Statement { thread, site, .. } => match site.library_line {
            Some(line) => {
                say!("{} runs line {} of `linalg`, called from line {}.", words.thread(thread), line, site.line)
            }
            None => say!("{} runs line {}.", words.thread(thread), site.line),
        },
        Event::DumpOpened(dump) => {
            let now = count(state.live_count(), "node");
            say!("Dump {} of {} is {}. The graph before it has {}.", dump.number, dump.files, strong(&dump.file), now)
        }
        Event::TearingDown => say!("The program is past its last line, so its variables die, the newest first."),
        Event::PrintedError { thread, text } => {
            say!("{} prints “{}” as an error.", words.thread(thread), strong(&text))
        }
        Event::Timed { command, terms } => super::timing::duration_sentence(words, command, &terms),
        Event::Chose { offered, chosen, .. } => {
            let chosen = offered.get(chosen as usize).map(|&contender| words.contender(contender));
            say!("Of {} that could go next, the scheduler picks {}.", count(offered.len(), "thing"), chosen)
        }
        Event::Exited { status } => say!("The program exits with status {}.", strong(&status.to_string())),
        Event::Printed { thread, text } => say!("{} prints “{}”.", words.thread(thread), strong(&text)),
        Event::Found(finding) => {
            let code = Sentence::styled(format!("{}:", finding.code).replace('_', " "), super::Style::Highlight);
            let sentence = say!("{} {}", code, first_sentence(&finding.message));
            finding.commands.iter().copied().fold(sentence, Sentence::naming)
        }
        Event::Caught(finding) => {
            say!("`try` [catches] {}: {}", strong(&finding.code.to_string()), first_sentence(&finding.message))
        }
        Event::Named { name, .. } => say!("It is called {} from now on.", strong(&name)),
        Event::Called { thread, function, .. } => say!("{} calls {}.", words.thread(thread), strong(&function)),
        Event::Returned { result, failed: true, .. } => say!("The call [fails] with {}.", strong(&result)),
        Event::Returned { thread, .. } => say!("The call returns to {}.", words.thread(thread)),
        Event::KernelLoaded { kernel, device, compiled, .. } => {
            let how = if compiled { "compiled for its target" } else { "already compiled for an equal target" };
            say!("{} is loaded on {} for the first time, {}.", strong(&kernel), words.device(device), how)
        }
        Event::PeersRead { owner, peers, .. } if peers.is_empty() => {
            say!("No other device may reach the memory of {}.", words.device(owner))
        }
        Event::PeersRead { owner, peers, .. } => {
            let peers = Sentence::list(peers.into_iter().map(|peer| words.device(peer)));
            say!("{} may reach the memory of {}.", peers, words.device(owner))
        }
        Event::PeerAccess { device, peer, enabled } => {
            let can = if enabled { "can now" } else { "can no longer" };
            say!(
                "{} {} reach the memory of {}: <peer access> is one way.",
                words.device(device),
                can,
                words.device(peer)
            )
        }
        Event::QueueCreated { queue, device, number, in_order, stream, non_blocking } => {
            let kind = match (stream, in_order) {
                _ if number == 0 => say!("the <default stream>"),
                (true, _) if non_blocking => say!("a <stream> that ignores the default stream"),
                (true, _) => say!("a <stream>, which runs its commands in order"),
                (false, true) => say!("a <queue> that runs its commands in order"),
                (false, false) => say!("a <queue> whose commands wait only for what they depend on"),
            };
            say!("On {}, {} is {}.", words.device(device), words.queue(queue), kind)
        }
        Event::ThreadStarted { task: Some(task), .. } => {
            say!("The <host task> {} begins, on a thread of its own.", words.command(task))
        }
        Event::ThreadStarted { thread, .. } => say!("{} starts.", words.thread(thread)),
        Event::ThreadEnded { thread, .. } => say!("{} ends.", words.thread(thread)),
        Event::LockContended { thread, lock, holder, .. } => {
            say!(
                "{} is [blocked:] it needs {}, which {} holds.",
                words.thread(thread),
                words.lock(lock),
                words.thread(holder)
            )
        }
        Event::Locked { thread, lock, .. } => say!("{} takes {}.", words.thread(thread), words.lock(lock)),
        Event::Unlocked { thread, lock, .. } => say!("{} lets go of {}.", words.thread(thread), words.lock(lock)),
        Event::WaitBegan { thread, kind, .. } => {
            say!("{} [waits] for {}{}.", words.thread(thread), words.awaited(kind), hidden_wait_cause(kind))
        }
        Event::WaitEnded { thread, kind, time_ns, .. } => wait_end(state, thread, kind, time_ns),
        Event::Deadlocked { cycle } => deadlock(words, &cycle),
        Event::Submitted(info) => submission(words, &info).then(why_held(history, &info)),
        Event::Launched(record) => {
            let longest = record.figures.terms.longest().in_words(record.dialect).to_lowercase();
            say!("{} runs. What most sets its simulated time: {}.", words.command(record.command), strong(&longest))
        }
        Event::Enqueued { command } => say!("{} is no longer held back, and is enqueued.", words.command(command)),
        Event::Ready { command, .. } => {
            say!(
                "{} is [ready:] all that it depends on has finished, but its turn has not come.",
                words.command(command)
            )
        }
        Event::Started { command, engine, reason, .. } => {
            let cause = history.command(command).map(|info| say!(", {}", start_cause(words, &info, reason, engine)));
            say!("{} [starts]{}.", words.command(command), cause)
        }
        Event::Chunk { command, index, .. } => chunk(words, command, index),
        Event::Finished { command, failed: true, .. } => {
            say!("{} [fails.] The host learns of it only at the next wait that covers it.", words.command(command))
        }
        Event::Finished { command, time_ns, .. } => finish(state, command, time_ns),
        Event::Measured { command, nanoseconds } => {
            say!("{} took {} on the real adapter, as measured.", words.command(command), Nanoseconds(nanoseconds))
        }
        Event::AccessorEnded { command } => say!("{} dies, so it holds nothing back now.", words.accessor(command)),
        Event::LeafAdded { command, memory, list } => why_leaf(history, command, Leaf { memory, list, exit: None }),
        Event::LeafRemoved { command, memory, list, exit } => {
            why_leaf(history, command, Leaf { memory, list, exit: Some(exit) })
        }
        Event::CleanupBegan { trigger } => cleanup_start(words, trigger),
        Event::Visited { command, .. } => why_verdict(state, command).unwrap_or_default(),
        Event::Relinked => {
            say!(
                "Edges are [re-linked:] one that led to a deleted node now leads to its <allocation>, or goes if it has none."
            )
        }
        Event::Settled => say!("<Cleanup> is over: {}.", cleanup_result(state)),
        Event::Memory(event) => managers::memory_sentence(state, &event),
        Event::Workspace(event) => managers::workspace_sentence(state, &event),
        Event::Network(event) => managers::network_sentence(state, &event),
        Event::Graph(GraphEvent::Captured { queue, label }) => {
            say!(
                "{} is capturing, so {} becomes a node of its graph, and nothing runs.",
                words.queue(queue),
                label.to_string()
            )
        }
        Event::Graph(GraphEvent::Made(graph)) => {
            say!(
                "{} is a template of {}. Nothing runs until it is launched.",
                graph.name.to_string(),
                count(graph.nodes.len() as u64, "node")
            )
        }
        Event::Graph(GraphEvent::Launched(launch)) => {
            let (name, commands) = (launch.name.to_string(), count(launch.commands.len() as u64, "command"));
            say!(
                "One launch of {} submits {} to {}, in the order of its edges.",
                name,
                commands,
                words.queue(launch.queue)
            )
        }
        Event::RangeBegan { name, .. } => say!("The program marks {} on the timeline.", name.to_string()),
        Event::RangeEnded { .. } => say!("A range of the program's own ends."),
    }
}

/// A finding's message goes on to say how to fix it, which the findings list shows.
fn first_sentence(message: &str) -> Sentence {
    let first = message.split_once(". ").map_or(message, |(first, _)| first);
    say!("{}.", Sentence::quoting(first.trim_end_matches('.')))
}

fn ending(state: State, summary: &RunSummary) -> Sentence {
    let (commands, peak) = (count(summary.commands, "command"), count(summary.peak_nodes, "node"));
    if state.history().source() == Source::DpcppDumps {
        say!("The dumps end. They hold {}, and the graph peaked at {}.", commands, peak)
    } else if summary.finished {
        program_ends(summary).then(say!("It made {}, and the graph peaked at {}.", commands, peak))
    } else {
        let error = state.findings().iter().rev().find(|(_, finding)| finding.code.severity() == Severity::Error);
        let cause = error.map(|(_, finding)| say!(": {}", first_sentence(&finding.message)));
        say!("The run [stops] early{}", cause.unwrap_or_else(|| ".".into()))
    }
}

pub(super) fn program_ends(summary: &RunSummary) -> Sentence {
    say!("The program [ends] after {} of simulated time.", Nanoseconds(summary.simulated_ns))
}

fn submission(words: Words, info: &CommandInfo) -> Sentence {
    let (name, place) = (words.command_of(info), words.place(info.place));
    match &info.kind {
        _ if !words.0.source().knows_states() => say!("{} joins the graph{}.", name, dependencies(words, info)),
        CommandKind::Copy(copy) if !matches!(copy.reason, CopyReason::Requested | CopyReason::Prefetch) => {
            let (memory, from, to) = (words.memory(copy.memory), words.place(copy.from), words.place(copy.to));
            say!("The runtime [copies] {} from {} to {}{}.", memory, from, to, copy_cause(words, copy)).naming(info.id)
        }
        &CommandKind::Alloc { memory, bytes } => {
            say!("{} gets an <allocation> of {} on {}.", words.memory(memory), Bytes(bytes), place).naming(info.id)
        }
        &CommandKind::Release { memory, .. } if info.queue.is_none() => {
            say!("The runtime will release {} on {}, once nothing uses it.", words.memory(memory), place)
        }
        &CommandKind::HostAccess { memory } => {
            say!("The host asks for {} through a <host accessor>{}.", words.memory(memory), dependencies(words, info))
        }
        CommandKind::Horizon => say!("The runtime adds a <horizon>, which will stand in for all the work before it."),
        _ => {
            let queue = info.queue.map(|queue| say!(" to {}", words.queue(queue)));
            say!("{} is submitted{}{}.", name, queue, dependencies(words, info))
        }
    }
}

/// Such as `, and waits for scale: it reads y …`. Allocations are left out, as every command waits for its own.
fn dependencies(words: Words, info: &CommandInfo) -> Sentence {
    let is_work = |on| words.0.command_outline(on).is_none_or(|outline| !outline.is_allocation);
    let mut edges: Vec<_> =
        info.edges.iter().filter(|edge| edge.cause != Cause::Allocation && is_work(edge.on)).collect();
    edges.sort_by_key(|edge| edge.on);
    edges.dedup_by_key(|edge| edge.on);
    match edges[..] {
        [] => ", and waits for no other work".into(),
        [edge] => say!(", and follows {}: {}", words.command_before(edge.on, info.id), edge_cause(words, info, edge)),
        [first, second] if !words.are_namesakes(first.on, second.on) => {
            say!(
                ", and follows {} and {}",
                words.command_before(first.on, info.id),
                words.command_before(second.on, info.id)
            )
        }
        _ => say!(", and follows {}", count(edges.len(), "earlier command")),
    }
}

fn chunk(words: Words, command: CommandId, index: u64) -> Sentence {
    let total = words.0.command(command).and_then(|info| match info.kind {
        CommandKind::Copy(copy) => Some(say!(" of {}", copy.route.chunks()?)),
        _ => None,
    });
    let buffer = |index: u64| strong(["A", "B"][index as usize % 2]);
    let leaving = (index > 0).then(|| say!(", while chunk {} leaves {}", index, buffer(index - 1)));
    say!("Chunk {}{} enters <staging buffer> {}{}.", index + 1, total, buffer(index), leaving).naming(command)
}

fn finish(state: State, command: CommandId, time_ns: u64) -> Sentence {
    let name = Words(state.history()).command(command);
    match state.times(command).start_ns.map(|start_ns| time_ns.saturating_sub(start_ns)) {
        None | Some(0) => say!("{} is done.", name),
        Some(duration) => say!("{} [finishes,] after {} of simulated time.", name, Nanoseconds(duration)),
    }
}

fn wait_end(state: State, thread: ThreadId, kind: WaitKind, time_ns: u64) -> Sentence {
    let began = state.history().at(state.step() - 1).threads().find(|other| other.thread == thread);
    let began = began.and_then(|thread| thread.wait).map_or(state.step(), |wait| wait.began);
    let cleaned = state
        .latest_cleanup()
        .is_some_and(|cleanup| cleanup.began > began && cleanup.trigger == CleanupTrigger::Wait(kind));
    let cleanup = cleaned.then(|| say!(": {}", cleanup_result(state)));
    say!("{}{}.", wait_ends(Words(state.history()), kind, time_ns), cleanup)
}

pub(super) fn wait_ends(words: Words, kind: WaitKind, time_ns: u64) -> Sentence {
    say!("The wait for {} [ends] at {}", words.awaited(kind), Nanoseconds(time_ns))
}

fn cleanup_result(state: State) -> Sentence {
    let left = state.live_count();
    let remain = if left == 1 { "remains" } else { "remain" };
    match state.latest_cleanup().map_or(0, |cleanup| cleanup.deleted) {
        0 => say!("nothing could be deleted, and {} {}", count(left, "node"), remain),
        1 => say!("1 node was deleted, and {} {}", left, remain),
        deleted => say!("{} nodes were deleted, and {} {}", deleted, left, remain),
    }
}

fn cleanup_start(words: Words, trigger: CleanupTrigger) -> Sentence {
    match trigger {
        CleanupTrigger::Wait(_) => {
            say!("The awaited work has finished, and so has all before it. <Cleanup> [walks back] from there.")
        }
        CleanupTrigger::Enqueue => say!("<Cleanup> runs now, as `cleanup = enqueue` does not wait for a wait."),
        CleanupTrigger::Horizon(_) => say!("A <horizon> has run, so <cleanup> deletes the oldest nodes in bulk."),
        CleanupTrigger::MemoryEnded(memory) => {
            say!("{} is gone, so <cleanup> removes its nodes.", words.memory(memory))
        }
        CleanupTrigger::Imported => say!("This dump lacks some nodes of the one before: DPC++ has cleaned them up."),
    }
}

fn deadlock(words: Words, cycle: &[WaitLink]) -> Sentence {
    const LONGEST: usize = 4;
    let Some(first) = cycle.first() else { return say!("[Deadlock:] nothing can run.") };
    let mut sentence = say!("[Deadlock:] {}", words.waiter(first.waiter));
    if cycle.len() > LONGEST {
        return say!("{} is in a ring of {}, each of which waits for the next.", sentence, cycle.len());
    }
    for (index, link) in cycle.iter().enumerate() {
        let joint = if index == 0 { " " } else { ", which " };
        let verb =
            if matches!(link.waiter, Waiter::Lock(_) | Waiter::Accessor(_)) { "is held by" } else { "waits for" };
        sentence.append(say!("{}{} {}", joint, verb, words.waiter(cycle[(index + 1) % cycle.len()].waiter)));
    }
    say!("{}.", sentence)
}
