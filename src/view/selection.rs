//! The one thing that is selected, which every panel highlights in its own way.

use crate::log::history::State;
use crate::log::{CommandInfo, CommandKind, Event, MemoryEvent, NetworkEvent, Step, WorkspaceEvent};
use crate::model::{BlockId, CommandId, DeviceId, FileName, Line, MemoryId};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Command(CommandId),
    /// By its position among the command's edges.
    Edge {
        command: CommandId,
        index: usize,
    },
    Memory(MemoryId),
    Block(BlockId),
    Line(Line),
    /// By its position in the history's findings.
    Finding(usize),
    Device(DeviceId),
    /// The event that leads to this step.
    Event(Step),
}

impl Selection {
    /// The lines of the program that it comes from, the chief one first.
    pub fn lines(self, state: State) -> Vec<Line> {
        let history = state.history();
        let line_of = |command| history.command_outline(command).map(|outline| outline.line);
        let mut lines: Vec<Line> = match self {
            Selection::Command(_) | Selection::Edge { .. } => {
                self.commands(state).into_iter().filter_map(line_of).collect()
            }
            Selection::Memory(memory) => history.memory_info(memory).map(|info| info.site.line).into_iter().collect(),
            Selection::Block(block) => history.block(block).map(|block| block.site.line).into_iter().collect(),
            Selection::Line(line) => vec![line],
            Selection::Finding(index) => {
                let finding = history.findings().get(index).into_iter();
                finding
                    .flat_map(|(_, finding)| [finding.line].into_iter().chain(finding.related_lines.clone()))
                    .collect()
            }
            Selection::Device(_) => Vec::new(),
            Selection::Event(step) => event_line(history.at(step)).into_iter().collect(),
        };
        lines.retain(|line| line.is_known());
        lines.dedup();
        lines
    }

    /// The commands that it refers to directly.
    pub fn commands(self, state: State) -> Vec<CommandId> {
        let history = state.history();
        match self {
            Selection::Command(command) => vec![command],
            Selection::Edge { command, index } => {
                let on = history.command(command).and_then(|info| Some(info.edges.get(index)?.on));
                [command].into_iter().chain(on).collect()
            }
            Selection::Finding(index) => {
                history.findings().get(index).map(|(_, finding)| finding.commands.clone()).unwrap_or_default()
            }
            Selection::Event(step) => history.event(step).and_then(|event| event.command()).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The memory that it is, holds or is about.
    pub fn memory(self, state: State) -> Option<MemoryId> {
        let history = state.history();
        match self {
            Selection::Memory(memory) => Some(memory),
            Selection::Block(block) => history.block(block)?.memory,
            Selection::Edge { command, index } => history.command(command)?.edges.get(index)?.memory,
            Selection::Command(command) => match history.command(command)?.kind {
                CommandKind::Alloc { memory, .. } => Some(memory),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a command is to be highlighted.
    pub fn covers(self, state: State, info: &CommandInfo) -> bool {
        match self {
            Selection::Line(line) => info.site.line == line,
            Selection::Memory(memory) => info.memories().any(|used| used == memory),
            Selection::Block(block) => state.history().block(block).is_some_and(|block| {
                let is_its_allocation =
                    matches!(info.kind, CommandKind::Alloc { memory, .. } if Some(memory) == block.memory);
                is_its_allocation && info.place.device() == Some(block.device)
            }),
            _ => self.commands(state).contains(&info.id),
        }
    }
}

/// The node that a step is about: the one that its event happens to, or else the newest that does some work.
pub fn current_command(state: State) -> Option<CommandId> {
    const REACH: usize = 64;
    let newest = || state.live_commands().rev().take(REACH).min_by_key(|node| node.is_allocation).map(|node| node.id);
    state.event().and_then(|event| event.command()).filter(|&command| state.is_live(command)).or_else(newest)
}

fn event_line(state: State) -> Option<Line> {
    Some(match state.event()? {
        Event::Memory(MemoryEvent::Refused { site, .. }) => site.line,
        Event::Workspace(WorkspaceEvent::Borrowed(borrow)) => borrow.site.line,
        Event::Network(NetworkEvent::Partitioned(partition)) => partition.site.line,
        Event::WaitBegan { site, .. } | Event::WaitEnded { site, .. } => site.line,
        _ => state.statement()?.1.line,
    })
}

/// The form in which a drawing names what a click selects.
impl fmt::Display for Selection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Selection::Command(command) => write!(out, "command {}", command.0),
            Selection::Edge { command, index } => write!(out, "edge {} {index}", command.0),
            Selection::Memory(memory) => write!(out, "memory {}", memory.0),
            Selection::Block(block) => write!(out, "block {}", block.0),
            Selection::Line(Line { file: None, number }) => write!(out, "line {number}"),
            Selection::Line(Line { file: Some(file), number }) => write!(out, "line {number} {}", file.index()),
            Selection::Finding(index) => write!(out, "finding {index}"),
            Selection::Device(device) => write!(out, "device {}", device.0),
            Selection::Event(step) => write!(out, "event {step}"),
        }
    }
}

impl FromStr for Selection {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let mut words = text.split(' ');
        let kind = words.next().ok_or(())?;
        let mut number = || words.next().and_then(|word| word.parse::<u32>().ok()).ok_or(());
        Ok(match kind {
            "command" => Selection::Command(CommandId(number()?)),
            "edge" => Selection::Edge { command: CommandId(number()?), index: number()? as usize },
            "memory" => Selection::Memory(MemoryId(number()?)),
            "block" => Selection::Block(BlockId(number()?)),
            "line" => Selection::Line(Line { number: number()?, file: number().ok().and_then(FileName::from_index) }),
            "finding" => Selection::Finding(number()? as usize),
            "device" => Selection::Device(DeviceId(number()?)),
            "event" => Selection::Event(number()?.into()),
            _ => return Err(()),
        })
    }
}
