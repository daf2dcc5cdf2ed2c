//! Why an edge exists, a copy was made, a node was kept, or a command started no sooner.

use super::Sentence;
use super::phrases::{Words, count, verb};
use super::sentence::say;
use crate::log::history::{History, Leaf, State};
use crate::log::{
    Cause, CleanupTrigger, CommandInfo, CommandKind, CopyInfo, CopyReason, Edge, Engine, Hold, LeafExit, LeafList,
    Route, StartReason, Verdict,
};
use crate::model::{CommandId, MemoryId, Mode, Nanoseconds, Place};

/// Why `user` waits for the target of one of its edges.
pub fn why_edge(history: &History, user: &CommandInfo, edge: &Edge) -> Sentence {
    let words = Words(history);
    let earlier = words.command_before(edge.on, user.id);
    say!("{} waits for {}: {}.", words.command_of(user), earlier, edge_cause(words, user, edge)).capitalised()
}

/// Why `user` now has an edge from an allocation in place of the one that it was given.
pub fn why_relinked(history: &History, user: &CommandInfo, allocation: CommandId) -> Sentence {
    let (user, allocation) = (Words(history).command_of(user), Words(history).command(allocation));
    say!("<Cleanup> deleted what {} waited for, so the edge now comes from {}.", user, allocation)
}

/// What follows `B waits for A:`, where `it` is B.
pub(super) fn edge_cause(words: Words, user: &CommandInfo, edge: &Edge) -> Sentence {
    let memory = edge.memory.map_or_else(|| "its memory".into(), |memory| words.memory(memory));
    let is_copy = |command| words.0.command(command).is_some_and(|info| matches!(info.kind, CommandKind::Copy(_)));
    match edge.cause {
        Cause::Raw if is_copy(edge.on) => say!("it needs the {} that this copy brings (<RAW>)", memory),
        Cause::Raw => say!("it reads the {} which that command writes (<RAW>)", memory),
        Cause::War => say!("it must not overwrite {} before that command has read it (<WAR>)", memory),
        Cause::Waw => say!("both write {}, and the later write must win (<WAW>)", memory),
        Cause::Allocation => say!("{} needs room before it can be used", memory),
        Cause::Event => say!("the program told it to wait for that <event>"),
        Cause::QueueOrder => {
            let queue = user.queue.map_or_else(|| "its queue".into(), |queue| words.queue(queue));
            say!("{} runs its commands in order", queue)
        }
        Cause::DefaultStream => say!("the <default stream> and a device's blocking streams wait for each other"),
        Cause::Graph => say!("the launched graph has this edge"),
        Cause::Barrier => say!("a <barrier> puts all that its queue got before it ahead of all that comes after"),
        Cause::LeafLimit => {
            let limit = words.0.settings().leaf_limit;
            say!(
                "the <leaf limit> is {}, so it stands in for the oldest leaf of {}, though no data requires it",
                limit,
                memory
            )
        }
        Cause::Horizon => say!("a <horizon> follows all older work and then stands in for it"),
        Cause::Migration => say!("{} is <shared memory>, which moves whole and cannot be used while it moves", memory),
        Cause::Lifetime => say!("{} cannot be released while it is in use", memory),
        Cause::Dumped(mode) => say!("DPC++ orders them by {}, in mode {}", memory, mode.to_string()),
    }
}

/// Why a copy was made. None for any other command.
pub fn why_copy(history: &History, info: &CommandInfo) -> Option<Sentence> {
    let CommandKind::Copy(copy) = &info.kind else { return None };
    let words = Words(history);
    let (memory, from, to) = (words.memory(copy.memory), words.place(copy.from), words.place(copy.to));
    let opening = match copy.reason {
        CopyReason::Requested if copy.from == copy.to => {
            say!("The program asked for this copy into {}, within {}", memory, to)
        }
        CopyReason::Requested => say!("The program asked for this copy into {}, from {} to {}", memory, from, to),
        CopyReason::Dumped => say!("DPC++ copies {} from {} to {}", memory, from, to),
        _ => say!("The runtime copies {} from {} to {}", memory, from, to),
    };
    Some(say!("{}{}.", opening, copy_cause(words, copy)))
}

/// What follows `copies x from A to B`.
pub(super) fn copy_cause(words: Words, copy: &CopyInfo) -> Sentence {
    match copy.reason {
        CopyReason::Requested => Sentence::default(),
        CopyReason::Stale { needed_at, .. } if needed_at != copy.to => {
            say!(
                ", as {} needs it and a <buffer> moves between two devices' <contexts> through the host",
                words.place(needed_at)
            )
        }
        CopyReason::Stale { mode: Mode::Write, .. } => {
            say!(", as mode `write` keeps the old contents, where `no_init` would not")
        }
        CopyReason::Stale { mode: Mode::NoInit, .. } => say!(", as `no_init` covers only part of what would move"),
        CopyReason::Stale { needed_at: Place::Host, mode } => {
            say!(", as the host {} it and has no current copy", verb(mode))
        }
        CopyReason::Stale { mode, .. } => say!(", as a command {} it there and it is not current there", verb(mode)),
        CopyReason::WriteBack => say!(", as a modified <buffer> is written back when it dies"),
        CopyReason::Migration => say!(", as <shared memory> moves whole to wherever it is touched"),
        CopyReason::Prefetch => say!(", as the program asked for a <prefetch>"),
        CopyReason::Dumped => say!("; the dump does not say why"),
    }
}

/// Why a copy took its route. None for any other command, and where a dump does not say.
pub fn why_route(history: &History, info: &CommandInfo) -> Option<Sentence> {
    let CommandKind::Copy(copy) = &info.kind else { return None };
    let words = Words(history);
    let copier = history.queues().find(|&(queue, _)| Some(queue) == info.queue).map(|(_, device)| device);
    let copier = || copier.map_or_else(|| "its queue's device".into(), |device| words.device(device));
    Some(match copy.route {
        _ if copy.reason == CopyReason::Dumped => return None,
        Route::Direct if copy.from == copy.to => say!("It is direct: both ends are on {}.", words.place(copy.to)),
        Route::Direct if copy.from != Place::Host && copy.to != Place::Host => {
            say!("It is direct: the runtime moves this memory between devices itself.")
        }
        Route::Direct if copy.reason == CopyReason::Requested => {
            say!("It is direct: its host end is <pinned memory> or the runtime's own.")
        }
        Route::Direct => say!("It is direct: the runtime manages both ends."),
        Route::Peer => say!("It is direct, by <peer access>: {}, which runs it, can reach both ends.", copier()),
        Route::StagedPageable { chunks } => {
            say!("It is <staged> in {}, as a device cannot reach <pageable memory>.", count(chunks, "chunk"))
        }
        Route::StagedPeer { chunks, unreachable } => say!(
            "It is <staged> through the host in {}, as {}, which runs it, has no <peer access> to {}.",
            count(chunks, "chunk"),
            copier(),
            words.device(unreachable)
        ),
    })
}

/// Why a command could not be enqueued when it was submitted.
pub fn why_held(history: &History, info: &CommandInfo) -> Option<Sentence> {
    let words = Words(history);
    Some(match info.held? {
        Hold::Accessor(access) => say!("It is [held back] for as long as {} lives.", words.accessor(access)),
        Hold::HostTask(task) => say!("It is [held back] until the <host task> {} ends.", words.command(task)),
        Hold::Dependency(on) => say!("It is [held back] behind {}.", words.command_before(on, info.id)),
    })
}

/// Why the latest cleanup to reach a node kept or deleted it. None if none has.
pub fn why_verdict(state: State, command: CommandId) -> Option<Sentence> {
    let history = state.history();
    let visit = state.last_visit(command)?;
    let (then, words) = (history.at(visit.step), Words(history));
    let name = words.command(command);
    let sentence = match visit.verdict {
        Verdict::Deleted => deletion(words, then, command),
        Verdict::KeptAllocation => say!("{} is [kept:] its node stays for as long as the memory does.", name),
        Verdict::KeptAccessor => {
            say!("{} is [kept:] its <host accessor> still lives, and later work must find it.", name)
        }
        Verdict::KeptLeaf => {
            let leaves: Vec<_> = then.leaves(command).into_iter().filter(|leaf| leaf.exit.is_none()).collect();
            let memories = || words.memories(leaves.iter().map(|leaf| leaf.memory));
            let next = match &leaves[..] {
                [Leaf { list: LeafList::Read, .. }] => say!("the next write to {}", memories()),
                [_] => say!("the next use of {}", memories()),
                _ => say!("later commands"),
            };
            say!(
                "{} has finished but is [kept:] it is a <leaf> of {}, so {} must be able to find it.",
                name,
                memories(),
                next
            )
        }
    };
    Some(sentence.capitalised())
}

fn deletion(words: Words, then: State, command: CommandId) -> Sentence {
    let name = words.command(command);
    let no_leaf = match then.leaves(command).last() {
        Some(&Leaf { memory, exit: Some(LeafExit::Replaced(by) | LeafExit::Overflow(by)), .. }) => {
            let same = words.are_namesakes(by, command);
            let heir = if same { say!("a later one") } else { words.command(by) };
            say!("{} has taken its place as a <leaf> of {}", heir, words.memory(memory))
        }
        Some(&Leaf { memory, exit: Some(LeafExit::BufferDied), .. }) => {
            say!("{}, whose <leaf> it was, is being destroyed", words.memory(memory))
        }
        _ => say!("it is no <buffer>'s <leaf>"),
    };
    match then.latest_cleanup().map(|cleanup| cleanup.trigger) {
        Some(CleanupTrigger::Enqueue) => {
            say!("{} is [deleted,] finished or not: it is enqueued, and {}.", name, no_leaf)
        }
        Some(CleanupTrigger::Horizon(_)) => {
            say!("{} is [deleted:] it is older than the <horizon> that stands in for it.", name)
        }
        Some(CleanupTrigger::MemoryEnded(memory)) => {
            say!("{} is [deleted:] {} is gone, and nothing else needs this node.", name, words.memory(memory))
        }
        Some(CleanupTrigger::Imported) => {
            say!("{} is [deleted:] DPC++ has cleaned it up, as this dump no longer has it.", name)
        }
        Some(CleanupTrigger::Wait(_)) | None => say!("{} is [deleted:] it has finished, and {}.", name, no_leaf),
    }
}

/// Why a command is one of a buffer's leaves, or no longer is.
pub fn why_leaf(history: &History, command: CommandId, leaf: Leaf) -> Sentence {
    let words = Words(history);
    let (name, memory) = (words.command(command), words.memory(leaf.memory));
    let sentence = match (leaf.exit, leaf.list) {
        (None, LeafList::Read) => say!("{} is a read <leaf> of {}: the next write must wait for it.", name, memory),
        (None, LeafList::Write) => say!("{} is a write <leaf> of {}: the next use must wait for it.", name, memory),
        (Some(exit), _) => {
            say!("{} is no longer a <leaf> of {}: {}.", name, memory, leaf_exit(words, command, leaf.memory, exit))
        }
    };
    sentence.capitalised()
}

fn leaf_exit(words: Words, command: CommandId, memory: MemoryId, exit: LeafExit) -> Sentence {
    let heir = |by| if words.are_namesakes(by, command) { say!("a later one") } else { words.command(by) };
    match exit {
        LeafExit::Replaced(by) => say!("{} comes after it and takes its place", heir(by)),
        LeafExit::Overflow(by) => {
            say!("the <leaf limit> is {}, and {} pushes the oldest out", words.0.settings().leaf_limit, heir(by))
        }
        LeafExit::Horizon(_) => say!("a <horizon> now stands in for it"),
        LeafExit::BufferDied => say!("{} is being destroyed", words.memory(memory)),
    }
}

/// Why a command started no sooner than it did, or what it is still waiting for. None in a log without times.
pub fn why_start(state: State, command: CommandId) -> Option<Sentence> {
    let history = state.history();
    let info = history.command(command).filter(|_| history.source().knows_times())?;
    let (words, times) = (Words(history), state.times(command));
    let (Some(start_ns), Some(reason)) = (times.start_ns, times.reason) else {
        return Some(still_waiting(state, &info));
    };
    let cause = start_cause(words, &info, reason, times.engine);
    let delay = start_ns.saturating_sub(info.submitted_ns);
    let delay = (delay > 0).then(|| say!("That is {} after its submission.", Nanoseconds(delay)));
    Some(say!("It started at {}, {}.", Nanoseconds(start_ns), cause).then(delay))
}

/// What follows `it starts,`.
pub(super) fn start_cause(words: Words, info: &CommandInfo, reason: StartReason, engine: Option<Engine>) -> Sentence {
    match reason {
        StartReason::Submitted => say!("as soon as it was submitted"),
        StartReason::Dependency(on) => {
            let edge = info.edges.iter().find(|edge| edge.on == on);
            let cause = edge.map(|edge| say!(": {}", edge_cause(words, info, edge)));
            say!("once {} had finished{}", words.command_before(on, info.id), cause)
        }
        StartReason::Engine(after) => {
            let engines =
                if matches!(engine, Some(Engine::Copy(..))) { say!("<copy engine>") } else { say!("kernel slot") };
            say!("once {} had freed a {}: all were busy", words.command_before(after, info.id), engines)
        }
        StartReason::AccessorEnded(access) => say!("once {} had died", words.accessor(access)),
        StartReason::Schedule => say!("later than it could have, as `schedule` picks another legal order"),
    }
}

fn still_waiting(state: State, info: &CommandInfo) -> Sentence {
    let words = Words(state.history());
    let enqueued = state.history().command_steps(info.id).and_then(|steps| steps.enqueued);
    if enqueued.is_none_or(|step| step > state.step()) {
        return why_held(words.0, info).unwrap_or_default();
    }
    let is_unfinished = |&on: &CommandId| state.command_state(on).is_some() && state.times(on).end_ns.is_none();
    let mut unfinished: Vec<_> = info.edges.iter().map(|edge| edge.on).filter(is_unfinished).collect();
    unfinished.sort_unstable();
    unfinished.dedup();
    if unfinished.is_empty() {
        return match state.times(info.id).ready_ns {
            Some(_) => say!("It has not started: all that it depends on has finished, but its turn has not come."),
            None => say!("It is about to start: all that it depends on has finished."),
        };
    }
    let names = Sentence::list_of(unfinished, |on| words.command_before(on, info.id));
    say!("It has not started: it is still waiting for {}.", names)
}
