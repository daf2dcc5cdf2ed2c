//! A command, or one of its edges.

use super::{Details, Note, Row};
use crate::analysis::{
    Keeping, Sentence, Style, Words, say, terms_of, why_copy, why_edge, why_kept, why_relinked, why_route, why_start,
    why_term, why_verdict,
};
use crate::log::history::{CommandState, History, State};
use crate::log::{Access, Cause, CommandInfo, CommandKind, LeafExit, LeafList};
use crate::model::{Bytes, CommandId, Mode, Nanoseconds};
use crate::view::Selection;

/// How many later commands are searched for those that wait for this one.
const USER_REACH: usize = 1000;

/// The command's label, as its node shows it.
pub fn label(history: &History, command: CommandId) -> Sentence {
    let Some(label) = history.command(command).map(|info| history.label_of(&info)) else {
        return history.label(command).into();
    };
    let memory = label.memory.map(|(memory, _)| Words(history).memory(memory));
    Sentence::styled(label.text, Style::Strong).then(memory)
}

fn cause_in_words(cause: Cause) -> Sentence {
    match cause {
        Cause::Raw => "read after write".into(),
        Cause::War => "write after read".into(),
        Cause::Waw => "write after write".into(),
        Cause::Dumped(mode) => mode.to_string().into(),
        _ => cause.to_string().replace('_', " ").into(),
    }
}

pub fn of_command(state: State, command: CommandId) -> Option<Details> {
    let history = state.history();
    let info = history.command(command)?;
    let standing = match state.command_state(command) {
        None => Some("not submitted yet".into()),
        Some(CommandState::Unknown) => None,
        Some(known) => Some(known.to_string()),
    };
    let kind = info.kind.to_string().replace('_', " ");
    let line = info.site.line.is_known().then(|| format!("line {}", info.site.line));
    let facts = [Some(kind), Some(history.place_label(info.place).into()), line, standing];
    let mut details =
        Details::new(label(history, command), facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));

    let is_allocation = matches!(info.kind, CommandKind::Alloc { .. });
    let start = why_start(state, command).filter(|_| state.command_state(command).is_some() && !is_allocation);
    let copy = why_copy(history, &info).map(|why| why.then(why_route(history, &info)));
    let has_started = state.times(command).start_ns.is_some();
    let reasons = [
        fate(state, command),
        copy.map(|why| (say!("Why this copy"), why)),
        start.map(|why| (if has_started { say!("Why no sooner") } else { say!("Why not yet") }, why)),
    ];
    let mut reasons = reasons.into_iter().flatten();
    details.note = reasons.next().map(|(heading, body)| Note { heading, body, is_fault: false });
    details.paragraphs = reasons.map(|(_, body)| body).collect();

    details.list(info.accesses.iter().map(|access| access_row(state, command, access)));
    let waits = if has_started { "Waited for" } else { "Waits for" };
    let mut edges: Vec<_> = info.edges.iter().enumerate().collect();
    edges.sort_by_key(|(_, edge)| history.command_outline(edge.on).is_some_and(|outline| outline.is_allocation));
    details.list(edges.into_iter().map(|(index, edge)| {
        Row::new(waits, label(history, edge.on), cause_in_words(edge.cause))
            .selecting(Selection::Edge { command, index })
    }));
    let later = state.submitted_commands_from(command).take(USER_REACH).filter_map(|later| history.command(later.id));
    details.list(later.filter_map(|user| {
        let cause = user.edges.iter().find(|edge| edge.on == command)?.cause;
        Some(
            Row::new("Needed by", label(history, user.id), cause_in_words(cause))
                .selecting(Selection::Command(user.id)),
        )
    }));
    if history.source().knows_times() {
        details.rows.extend(figures(state, &info));
    }
    Some(details)
}

/// Why its node is in the graph, or why it no longer is.
fn fate(state: State, command: CommandId) -> Option<(Sentence, Sentence)> {
    match why_kept(state, command) {
        Some(Keeping { brief, full }) => Some((say!("Kept: {}", brief), full)),
        None => Some((say!("Deleted"), why_verdict(state, command)?)),
    }
}

fn access_row(state: State, command: CommandId, access: &Access) -> Row {
    let history = state.history();
    let name = match access.mode {
        Mode::Read => "Reads",
        Mode::Write => "Writes",
        Mode::ReadWrite => "Updates",
        Mode::NoInit => "Overwrites",
    };
    let is_whole = history.memory_info(access.memory).is_none_or(|info| access.range == (0..info.len));
    let slice = (!is_whole).then(|| Sentence::from(format!("[{}..{}]", access.range.start, access.range.end)));
    let leaf = state.leaves(command).into_iter().rfind(|leaf| leaf.memory == access.memory);
    let remark = leaf.map(|leaf| match (leaf.exit, leaf.list) {
        (None, LeafList::Read) => Sentence::styled("a read leaf", Style::Strong),
        (None, LeafList::Write) => Sentence::styled("a write leaf", Style::Strong),
        (Some(LeafExit::Replaced(by)), _) => say!("replaced by {}", history.label(by)),
        (Some(LeafExit::Overflow(by)), _) => say!("pushed out by {}", history.label(by)),
        (Some(LeafExit::Horizon(_)), _) => say!("behind a horizon"),
        (Some(LeafExit::BufferDied), _) => say!("the buffer died"),
    });
    Row::new(name, say!("{}{}", Words(history).memory(access.memory), slice), remark)
        .selecting(Selection::Memory(access.memory))
}

fn figures(state: State, info: &CommandInfo) -> impl Iterator<Item = Row> {
    let (history, times) = (state.history(), state.times(info.id));
    let shape = |size: [u32; 3]| {
        let used = size.iter().rposition(|&extent| extent != 1).unwrap_or(0);
        size[..=used].iter().map(u32::to_string).collect::<Vec<_>>().join(" × ")
    };
    let size = match info.kind {
        CommandKind::Kernel { over, workgroup } => {
            Some(Row::new("Over", shape(over), say!("workgroups of {}", shape(workgroup))))
        }
        CommandKind::Copy(ref copy) => Some(Row::new(
            "Moves",
            Bytes(copy.bytes),
            say!("{} to {}", history.place_label(copy.from), history.place_label(copy.to)),
        )),
        CommandKind::Alloc { memory, bytes } => {
            Some(Row::new("Holds", Words(history).memory(memory), Bytes(bytes)).selecting(Selection::Memory(memory)))
        }
        _ => None,
    };
    let queue = info.queue.map(|queue| {
        Row::new("Queue", history.queue_label(queue), say!("submitted at {}", Nanoseconds(info.submitted_ns)))
    });
    let duration = times.start_ns.zip(times.end_ns).map(|(start, end)| end.saturating_sub(start));
    let simulated = duration
        .filter(|&duration| duration > 0)
        .map(|duration| Row::new("Took", Nanoseconds(duration), history.source().provenance()));
    let measured = history.measured_ns(info.id).filter(|_| duration.is_some());
    let measured = measured.map(|measured| Row::new("Took", Nanoseconds(measured), "measured on the adapter"));
    let library = info.site.library_line.map(|line| Row::new("Made in", say!("`linalg`"), say!("line {}", line)));
    let terms = simulated.as_ref().map(|_| terms_of(history, info.id)).unwrap_or_default();
    let terms = terms.into_iter().map(|term| Row::new("Of which", Nanoseconds(term.nanoseconds), why_term(&term)));
    [size, queue, simulated].into_iter().flatten().chain(terms).chain(measured).chain(library)
}

pub fn of_edge(state: State, command: CommandId, index: usize) -> Option<Details> {
    let history = state.history();
    let user = history.command(command)?;
    let edge = user.edges.get(index)?;
    let origin = if edge.cause.is_choice() { "this runtime’s choice" } else { "required" };
    let mut details =
        Details::new(say!("{} to {}", label(history, edge.on), label(history, command)), format!("edge · {origin}"));
    let heading = cause_in_words(edge.cause).capitalised();
    details.note = Some(Note { heading, body: why_edge(history, &user, edge), is_fault: false });
    let end = |name, id| {
        Row::new(name, label(history, id), if state.is_live(id) { "" } else { "not in the graph" })
            .selecting(Selection::Command(id))
    };
    details.rows.extend([end("From", edge.on), end("To", command)]);
    details.rows.extend(
        edge.memory
            .map(|memory| Row::new("For", Words(history).memory(memory), "").selecting(Selection::Memory(memory))),
    );
    if let Some(live) = state.edges(&user).find(|live| live.index == index && live.is_relinked()) {
        details.paragraphs.push(why_relinked(history, &user, live.target));
    }
    Some(details)
}
