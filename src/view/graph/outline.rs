//! The graph as text, for searching and for screen readers.

use super::links::cause_label;
use crate::log::CommandInfo;
use crate::log::history::{CommandState, State};
use crate::model::CommandId;
use crate::view::Selection;
use std::fmt;

const MOST_EDGES: usize = 8;
/// How many of the newest nodes a search reads.
const SEARCH_REACH: usize = 60_000;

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
pub fn next_node(state: State, selection: Option<Selection>, is_later: bool) -> Option<CommandId> {
    let found = match selection {
        Some(Selection::Command(from)) if is_later => state.live_commands_from(from).find(|node| node.id > from),
        Some(Selection::Command(from)) => state.live_commands().rfind(|node| node.id < from),
        _ => state.live_commands().next_back(),
    };
    found.map(|node| node.id)
}

fn summary(state: State, info: &CommandInfo) -> String {
    let line = if info.site.line.is_known() { format!(", line {}", info.site.line) } else { String::new() };
    let known = state.command_state(info.id).filter(|&state| state != CommandState::Unknown);
    let (kind, place) = (info.kind.to_string().replace('_', " "), state.history().place_label(info.place));
    format!("{kind} on {place}{line}{}", known.map(|state| format!(", {state}")).unwrap_or_default())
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

/// The live nodes, newest first, in whose label, summary or memory every word of `query` occurs.
pub fn search<'a>(state: State<'a>, query: &str) -> impl Iterator<Item = CommandId> + 'a {
    let words: Vec<String> = query.split_whitespace().map(str::to_lowercase).collect();
    let history = state.history();
    let commands = state.live_commands().rev().take(SEARCH_REACH).filter_map(|outline| history.command(outline.id));
    let matching = commands.filter(move |info| {
        let (label, summary) = (history.label_of(info).to_string().to_lowercase(), summary(state, info).to_lowercase());
        // Else a memory called `n` would be found in `kernel`.
        let is_in_summary =
            |word: &str| summary.split([' ', ',']).any(|own| own == word || word.len() > 2 && own.starts_with(word));
        let is_memory = |word: &str| info.memories().any(|memory| history.memory_label(memory).to_lowercase() == word);
        words.iter().all(|word| label.contains(word) || is_in_summary(word) || is_memory(word))
    });
    matching.map(|info| info.id)
}
