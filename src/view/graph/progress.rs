//! What a node of the Program graph says: what moves where, and how far it has come.

use super::node::SMALLEST_TEXT;
use super::program;
use crate::log::history::{CommandState, History, State};
use crate::log::{CommandInfo, CommandKind, CopyReason};
use crate::model::{Bytes, MemoryId};
use crate::view::draw::{Icon, Paint, Text, grouped};

/// Such as `h_x → d_x`, or `x → gpu0` for a copy that the runtime inserts. None for all but a copy with no name.
pub fn copy_title(history: &History, info: &CommandInfo) -> Option<Text> {
    let (CommandKind::Copy(copy), None) = (&info.kind, &info.name) else { return None };
    let named = |text: Text, memory: MemoryId| text.bold(history.memory_label(memory), Paint::of(history, memory));
    let from = |memory| named(Text::new(17.0), memory).plain(" → ", Paint::Ink);
    if copy.reason != CopyReason::Requested {
        return Some(from(copy.memory).bold(history.place_label(copy.to), Paint::Ink));
    }
    let source = info.accesses.iter().find(|access| !access.mode.writes())?;
    Some(named(from(source.memory), copy.memory))
}

/// The node's second line, in the fullest words that fit `room`.
pub fn status(state: State, info: &CommandInfo, repeats: usize, room: f64) -> (Option<Icon>, Paint, Text) {
    let standing = state.command_state(info.id).unwrap_or(CommandState::Unknown);
    let (icon, paint, detailed) = match (standing, &info.kind) {
        (CommandState::Unknown, _) => (None, Paint::Muted, Some(info.kind.to_string().replace('_', " "))),
        (CommandState::Held, _) => (Some(Icon::Pause), Paint::Warning, None),
        (CommandState::Waiting, _) => (None, Paint::Muted, awaited(state, info)),
        (CommandState::Ready, _) => (Some(Icon::Ready), Paint::Ink, Some("waits for its turn".into())),
        (CommandState::Running, CommandKind::Copy(copy)) => {
            (Some(Icon::Play), Paint::Ink, Some(format!("copying {}", Bytes(copy.bytes))))
        }
        (CommandState::Running, CommandKind::Kernel { .. }) => {
            let record = state.history().launch_record(info.id).filter(|record| record.figures.blocks > 1);
            let detailed = record.map(|record| {
                format!("running · {} {}s", grouped(record.figures.blocks), record.dialect.kernel_words().block)
            });
            (Some(Icon::Play), Paint::Ink, detailed)
        }
        (CommandState::Running, _) => (Some(Icon::Play), Paint::Ink, None),
        (CommandState::Finished, CommandKind::Copy(copy)) => {
            (Some(Icon::Check), Paint::Muted, Some(format!("copied {}", Bytes(copy.bytes))))
        }
        (CommandState::Finished, CommandKind::HostAccess { .. }) if !state.accessor_ended(info.id) => {
            (Some(Icon::Pause), Paint::Warning, Some("accessor lives".into()))
        }
        (CommandState::Finished, _) => (Some(Icon::Check), Paint::Muted, None),
        (CommandState::Failed, _) => (Some(Icon::Cross), Paint::Error, None),
    };
    let times = if repeats > 1 { format!("×{} ", grouped(repeats as u64)) } else { String::new() };
    let text = |words: String| Text::new(SMALLEST_TEXT).bold(&times, Paint::Ink).plain(words, paint);
    let room = room + if icon.is_none() { Icon::WIDTH + 5.0 } else { 0.0 };
    (icon, paint, Text::first_to_fit(detailed.into_iter().chain([standing.to_string()]).map(text), room))
}

/// The latest piece of work that it still waits for.
fn awaited(state: State, info: &CommandInfo) -> Option<String> {
    let history = state.history();
    let mut earlier = program::edges(history, info).into_iter().map(|(_, live)| live.target);
    let awaited = history.command(earlier.rfind(|&on| state.times(on).end_ns.is_none())?)?;
    Some(match (&awaited.kind, &awaited.name) {
        (CommandKind::Copy(_), None) => "waits for a copy".into(),
        _ => format!("waits for {}", history.label_of(&awaited)),
    })
}
