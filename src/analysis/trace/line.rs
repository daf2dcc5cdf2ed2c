//! One line of the trace: its text and its colour.

use super::numbering::Head;
use crate::analysis::phrases::{Words, hidden_wait_cause};
use crate::analysis::reasons::{copy_cause, why_route};
use crate::log::history::History;
use crate::log::{CommandInfo, CommandKind, Event, MemoryEvent};
use crate::model::{Bytes, Code, DeviceId, Nanoseconds, Place, ThreadId};
use std::fmt;
use strum::{Display, EnumIter, EnumString, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Category {
    /// Calls and their results.
    Api,
    /// Waits, and threads starting and ending.
    Sync,
    Lock,
    /// Peer lists and routes.
    Copy,
    /// Device memory taken or refused.
    Mem,
    /// A kernel's first load on a device, and each launch's geometry.
    Kernel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Entry,
    Exit,
    FailedExit,
    /// Something that the runtime did.
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceLine {
    pub thread: ThreadId,
    pub call: u32,
    pub category: Category,
    pub kind: LineKind,
    pub text: String,
}

/// The colour of calls and their results. The values are ANSI's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum TraceColor {
    None = 0,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Blue = 34,
    Magenta = 35,
    Cyan = 36,
    White = 37,
}

impl TraceColor {
    /// A colour that was asked for wins, as `NO_COLOR` itself prescribes. Otherwise only a terminal gets any.
    pub fn choose(asked: Option<TraceColor>, no_color: bool, is_terminal: bool) -> Self {
        asked.unwrap_or(if is_terminal && !no_color { TraceColor::Green } else { TraceColor::None })
    }
}

impl TraceLine {
    pub(super) fn new(history: &History, head: Head, function: &str, event: &Event) -> Option<Self> {
        let (kind, text) = match event {
            Event::Called { arguments, .. } => (LineKind::Entry, format!("{function} ({arguments})")),
            Event::Returned { result, failed: true, .. } => {
                (LineKind::FailedExit, format!("{function:<30} ret={:>2} ({result})", error_number(result)))
            }
            Event::Returned { result, .. } => {
                let result = if result.is_empty() { "ok" } else { result };
                (LineKind::Exit, format!("{function:<30} ret= 0 ({result})"))
            }
            _ => (LineKind::Note, note(Words(history), event)?),
        };
        Some(TraceLine { thread: head.thread, call: head.call, category: head.category, kind, text: one_line(text) })
    }

    /// The whole line without its end. A failing exit is red whichever colour the rest has.
    pub fn render(&self, color: TraceColor) -> String {
        let color = match self.kind {
            LineKind::FailedExit if color != TraceColor::None => TraceColor::Red,
            LineKind::Note => TraceColor::None,
            _ => color,
        };
        match color {
            TraceColor::None => self.to_string(),
            _ => format!("\x1b[{}m{self}\x1b[0m", color as u8),
        }
    }
}

impl fmt::Display for TraceLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (before, between, after) = match self.kind {
            LineKind::Entry => ("<<", "", ""),
            LineKind::Exit | LineKind::FailedExit => ("  ", "", ">>"),
            LineKind::Note => ("  ", ":", ""),
        };
        write!(out, "{before}hip-{} tid:{}.{}{between} {}{after}", self.category, self.thread.0, self.call, self.text)
    }
}

/// A name may hold line ends or a terminal's escapes.
fn one_line(text: String) -> String {
    if !text.contains(char::is_control) {
        return text;
    }
    text.chars()
        .map(|letter| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}

/// The number of HIP's nearest error.
fn error_number(code: &str) -> u32 {
    match code.parse() {
        Ok(Code::OutOfMemory) => 2,
        Ok(Code::WrongDevice) => 101,
        Ok(Code::Busy) => 600,
        Ok(Code::LaunchFailed) => 719,
        Ok(Code::Deadlock | Code::Limit | Code::DeviceLost) => 999,
        _ => 1,
    }
}

fn note(words: Words, event: &Event) -> Option<String> {
    let device = |device: DeviceId| words.0.place_label(Place::Device(device));
    Some(match *event {
        Event::KernelLoaded { ref kernel, device: on, compiled, .. } => {
            let how = if compiled { "compiled for its target" } else { "already compiled for an equal target" };
            format!("first load of kernel '{kernel}' on {}: {how}", device(on))
        }
        Event::PeersRead { owner, ref peers, .. } => {
            let peers: Vec<_> = peers.iter().map(|&peer| device(peer)).collect();
            format!("peers that may reach {}'s memory: [{}]", device(owner), peers.join(", "))
        }
        Event::Submitted(ref info) if let CommandKind::Kernel { over, workgroup } = info.kind => {
            let braced = |[x, y, z]: [u32; 3]| format!("{{{x},{y},{z}}}");
            let grid = braced(std::array::from_fn(|axis| over[axis].div_ceil(workgroup[axis].max(1))));
            let (label, place) = (words.0.label_of(info), words.0.place_label(info.place));
            format!("launch '{label}' gridDim:{grid} groupDim:{} on {place}", braced(workgroup))
        }
        Event::Submitted(ref info) => copy_note(words, info)?,
        Event::LockContended { lock, holder, .. } => {
            format!("blocked on {}, held by thread {}", words.lock(lock), holder.0)
        }
        Event::Locked { lock, .. } => format!("lock {}", words.lock(lock)),
        Event::Unlocked { lock, .. } => format!("unlock {}", words.lock(lock)),
        Event::ThreadStarted { task: Some(task), .. } => {
            format!("thread starts, for host task {}", words.command(task))
        }
        Event::ThreadStarted { parent, .. } => format!("thread starts, from thread {}", parent?.0),
        Event::ThreadEnded { time_ns, .. } => format!("thread ends at {}", Nanoseconds(time_ns)),
        Event::WaitBegan { kind, .. } => format!("wait for {}{}", words.awaited(kind), hidden_wait_cause(kind)),
        Event::WaitEnded { time_ns, .. } => format!("wait ends at {}", Nanoseconds(time_ns)),
        Event::Memory(MemoryEvent::BlockTaken(ref block)) => {
            let owner = block.memory.map_or_else(|| "the kernel heap".into(), |memory| words.0.memory_label(memory));
            format!("{} at {:#x} on {} for {owner}", Bytes(block.bytes), block.address, device(block.device))
        }
        Event::Memory(MemoryEvent::Refused { device: on, requested, free, largest_hole, .. }) => {
            let (requested, free, hole) = (Bytes(requested), Bytes(free), Bytes(largest_hole));
            format!("{requested} refused on {}: {free} free, largest hole {hole}", device(on))
        }
        _ => return None,
    })
}

fn copy_note(words: Words, info: &CommandInfo) -> Option<String> {
    let CommandKind::Copy(copy) = &info.kind else { return None };
    let (from, to) = (words.0.place_label(copy.from), words.0.place_label(copy.to));
    let route = if copy.route.is_staged() { "staged" } else { "direct" };
    let (label, bytes, cause) = (words.0.label_of(info), Bytes(copy.bytes), copy_cause(words, copy));
    Some(format!("{label}, {bytes} from {from} to {to}{cause}. route={route}. {}", why_route(words.0, info)?))
}
