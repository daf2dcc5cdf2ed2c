//! The graph as text, for searching and for screen readers.

use super::links::cause_label;
use super::{Options, program};
use crate::log::CommandInfo;
use crate::log::history::{CommandState, State};
use crate::model::CommandId;
use crate::view::Selection;
use std::fmt;

const MOST_EDGES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub command: CommandId,
    pub label: String,
    /// Its kind, place, line and state.
    pub summary: String,
    /// Its edges and leaves, in sentences.
    pub relations: String,
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}.{}", self.label, self.summary, self.relations)
    }
}

/// The node after the selected one in order of submission, or the one before. With none selected, the newest.
pub fn next_node(state: State, options: Options, selection: Option<Selection>, is_later: bool) -> Option<CommandId> {
    match selection {
        Some(Selection::Command(from)) if is_later => {
            options.members(state, from).map(|node| node.id).find(|&id| id > from)
        }
        Some(Selection::Command(from)) => newest_nodes(state, options).find(|&id| id < from),
        _ => newest_nodes(state, options).next(),
    }
}

/// The commands that the graph holds, newest first.
pub fn newest_nodes<'a>(state: State<'a>, options: Options) -> Box<dyn Iterator<Item = CommandId> + 'a> {
    if !options.keeps_deleted() {
        return Box::new(state.live_commands().rev().map(|node| node.id));
    }
    let all = state.submitted_commands().rev().map(|node| node.id);
    Box::new(all.filter(move |&id| !options.is_program() || program::is_work(state.history(), id)))
}

fn summary(state: State, info: &CommandInfo) -> String {
    let line = if info.site.line.is_known() { format!(", line {}", info.site.line) } else { String::new() };
    let known = state.command_state(info.id).filter(|&state| state != CommandState::Unknown);
    let (kind, place) = (info.kind.to_string().replace('_', " "), state.history().place_label(info.place));
    let fate = if state.is_live(info.id) { "" } else { ", deleted" };
    format!("{kind} on {place}{line}{}{fate}", known.map(|state| format!(", {state}")).unwrap_or_default())
}

pub fn entry(state: State, command: CommandId) -> Option<Entry> {
    let history = state.history();
    let info = history.command(command)?;
    let edges = state.edges(&info).take(MOST_EDGES + 1).map(|live| {
        let memory = live.edge.memory.map(|memory| format!("{} ", history.memory_label(memory))).unwrap_or_default();
        format!("{} ({memory}{})", history.label(live.target), cause_label(live.edge.cause))
    });
    let leaves = state.leaf_of(command).into_iter().map(|memory| history.memory_label(memory));
    let sentence = |opening: &str, items: Vec<String>| match items.len() {
        0 => String::new(),
        1..=MOST_EDGES => format!(" {opening} {}.", items.join(", ")),
        _ => format!(" {opening} {} and more.", items[..MOST_EDGES].join(", ")),
    };
    let relations = sentence("Waits for", edges.collect()) + &sentence("Leaf of", leaves.collect());
    Some(Entry { command, label: history.label_of(&info).to_string(), summary: summary(state, &info), relations })
}

/// A search through every command so far, deleted ones too. It goes in slices, as there may be millions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    read: usize,
    /// Newest first.
    pub found: Vec<CommandId>,
    pub is_complete: bool,
}

impl Search {
    pub const MOST_FOUND: usize = 30;

    /// Reads up to `budget` more commands. Each call must give the same step and query.
    pub fn advance(&mut self, state: State, query: &str, budget: usize) {
        let unread = state.submitted_commands().rev().skip(self.read).take(budget).map(|outline| outline.id);
        let wanted = Search::MOST_FOUND - self.found.len();
        self.found.extend(matching(state, unread, query).take(wanted));
        self.read = self.read.saturating_add(budget);
        self.is_complete = self.found.len() == Search::MOST_FOUND || self.read >= state.submitted_commands().len();
    }
}

/// The commands in whose label, summary or memory every word of `query` occurs.
fn matching(state: State, commands: impl Iterator<Item = CommandId>, query: &str) -> impl Iterator<Item = CommandId> {
    let words: Vec<String> = query.split_whitespace().map(str::to_lowercase).collect();
    let history = state.history();
    let commands = commands.filter_map(|command| history.command(command));
    let matching = commands.filter(move |info| {
        let (label, summary) = (history.label_of(info).to_string().to_lowercase(), summary(state, info).to_lowercase());
        // Only whole words and longer prefixes count, or a search for a memory called `n` would find every `kernel`.
        let is_in_summary =
            |word: &str| summary.split([' ', ',']).any(|own| own == word || word.len() > 2 && own.starts_with(word));
        let is_memory = |word: &str| info.memories().any(|memory| history.memory_label(memory).to_lowercase() == word);
        words.iter().all(|word| label.contains(word) || is_in_summary(word) || is_memory(word))
    });
    matching.map(|info| info.id)
}
