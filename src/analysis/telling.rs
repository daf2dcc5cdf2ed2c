//! Chooses which of a step's events the step's sentence tells.

use super::narration::{program_ends, wait_ends};
use super::phrases::{Words, count, strong};
use super::{Sentence, describe, say};
use crate::log::history::{History, State};
use crate::log::{CommandInfo, CommandKind, Event, MemoryEvent, NetworkEvent, Step, WorkspaceEvent};
use crate::model::{Line, Severity, ThreadId};

/// How many of the latest events compete to be told.
pub(super) const CANDIDATES: Step = 4096;

/// The sentence for whatever mattered most on the way from step `since` to `state`.
pub fn narrate(state: State, since: Step) -> Sentence {
    tell(state, since, true)
}

/// Likewise, for a reader who is looking at the Program graph, where cleanup deletes nothing.
pub fn narrate_program(state: State, since: Step) -> Sentence {
    tell(state, since, false)
}

fn tell(state: State, since: Step, shows_cleanup: bool) -> Sentence {
    let (history, step) = (state.history(), state.step());
    let since = since.clamp(step.saturating_sub(CANDIDATES), step.saturating_sub(1));
    let is_unseen = |event: &Event| !shows_cleanup && is_about_cleanup(event);
    let rank = |(_, event): &(Step, Event)| if is_unseen(event) { 1 } else { weight(history, event) };
    let Some((chosen, event)) = history.events(since..step).max_by_key(rank) else { return describe(state) };
    let sentence = || describe(history.at(chosen));
    let is_recorded = !history.source().knows_lines();
    match event {
        Event::Submitted(info) if info.queue.is_some() => sentence().then(inserted_work(state, since, &info)),
        _ if is_unseen(&event) => sentence().then(say!("Only the Runtime graph shows this.")),
        _ if is_recorded => sentence(),
        Event::Statement { thread, site, depth, .. } if site.library_line.is_none() => {
            quiet_statement(state, chosen, thread, site.line, depth).map_or_else(sentence, Sentence::capitalised)
        }
        Event::WaitEnded { kind, time_ns, .. } if !shows_cleanup => {
            say!("{}.", wait_ends(Words(history), kind, time_ns))
        }
        Event::Ended(summary) if summary.finished && !shows_cleanup => program_ends(&summary),
        _ => sentence(),
    }
}

fn is_about_cleanup(event: &Event) -> bool {
    matches!(
        event,
        Event::CleanupBegan { .. }
            | Event::Visited { .. }
            | Event::Relinked
            | Event::Settled
            | Event::LeafAdded { .. }
            | Event::LeafRemoved { .. }
    )
}

/// Of events that weigh the same, the latest is told.
fn weight(history: &History, event: &Event) -> u8 {
    match event {
        Event::Deadlocked { .. } => 12,
        Event::Found(finding) if finding.code.severity() == Severity::Error => 11,
        Event::Ended(_) | Event::Caught(_) => 10,
        Event::Network(NetworkEvent::Loaded { .. } | NetworkEvent::Dispatched { .. }) | Event::DumpOpened(_) => 9,
        Event::Workspace(WorkspaceEvent::Growing { .. } | WorkspaceEvent::Sized { .. }) => 9,
        Event::Graph(_) => 9,
        Event::Submitted(info) if info.queue.is_some() => 8,
        Event::WaitEnded { kind, .. } if kind.is_explicit() => 8,
        // It is noticed only at some later call of the runtime, whose own effect matters more.
        &Event::Memory(MemoryEvent::Ended { memory }) if history.is_on_stack(memory) => 3,
        Event::Printed { .. }
        | Event::PrintedError { .. }
        | Event::Memory(MemoryEvent::Ended { .. } | MemoryEvent::PagesMoved { .. })
        | Event::Network(_) => 7,
        Event::Workspace(WorkspaceEvent::Borrowed(_) | WorkspaceEvent::Fixed { .. }) => 7,
        Event::Memory(MemoryEvent::BlockTaken(_)) | Event::LockContended { .. } | Event::AccessorEnded { .. } => 6,
        Event::Memory(MemoryEvent::Created(_)) | Event::QueueCreated { .. } | Event::PeerAccess { .. } => 5,
        Event::Submitted(_) | Event::WaitBegan { .. } | Event::WaitEnded { .. } | Event::Began { .. } => 4,
        _ if event.is_stop() && !matches!(event, Event::Statement { .. }) => 3,
        Event::Statement { .. } => 2,
        _ => 1,
    }
}

/// What a statement that begins at step `began` and changes nothing on screen calls. None if it calls nothing.
fn quiet_statement(state: State, began: Step, thread: ThreadId, line: Line, depth: u32) -> Option<Sentence> {
    let history = state.history();
    let who = Words(history).thread(thread);
    let function = match history.event(began + 1)? {
        Event::Called { thread: caller, function, .. } if caller == thread => strong(&function),
        Event::Statement { thread: next, depth: inner, .. } if next == thread && inner > depth => {
            return Some(say!("{} goes into a function that line {} calls.", who, line));
        }
        _ => return None,
    };
    let result = history.events(began..state.step()).find_map(|(_, event)| match event {
        Event::Returned { thread: caller, result, failed } if caller == thread => Some((result, failed)),
        _ => None,
    });
    let result = result.filter(|(result, _)| !result.is_empty()).map(|(result, failed)| match failed {
        true => say!(", which [fails] with {}", strong(&result)),
        false => say!(", which returns {}", strong(&result)),
    });
    Some(say!("{} calls {}{}.", who, function, result))
}

/// What the runtime added on a command's behalf since step `since`.
fn inserted_work(state: State, since: Step, user: &CommandInfo) -> Option<Sentence> {
    let (mut allocations, mut copies) = (0, 0);
    for (_, event) in state.history().events(since..state.step()) {
        let Event::Submitted(info) = event else { continue };
        match info.kind {
            _ if info.queue.is_some() || info.site != user.site => {}
            CommandKind::Alloc { .. } => allocations += 1,
            CommandKind::Copy(_) => copies += 1,
            _ => {}
        }
    }
    let added = [(allocations, "allocation"), (copies, "copy")].into_iter().filter(|&(number, _)| number > 0_u32);
    let added = Sentence::list(added.map(|(number, noun)| count(number, noun)));
    (!added.is_empty()).then(|| say!("The runtime added {}.", added))
}
