//! The command graph for Graphviz. Each edge runs from a command to one that waits for it.

use crate::log::history::COLOURS;
use crate::log::{CommandInfo, CommandKind, Edge, History, Step};
use crate::model::{Bytes, CommandId, MemoryId};

/// The light theme's colours for memory.
const PALETTE: [&str; COLOURS as usize] =
    ["#1b62d6", "#bf4408", "#00785f", "#5b21a6", "#a8448e", "#5c4300", "#0b4660", "#84123b"];
const PLAIN: &str = "#555555";
/// Graphviz refuses very long strings.
const NAME_LETTERS: usize = 200;

/// Every command with its edges as submitted, or else the live graph at `step`.
pub fn dot(history: &History, step: Option<Step>) -> String {
    let mut out = String::from("digraph commands {\n  node [shape=box, fontname=\"Helvetica\"];\n");
    out += "  edge [fontname=\"Helvetica\", fontsize=10];\n";
    let state = step.map(|step| history.at(step));
    let commands: Vec<_> = state.map_or_else(|| history.commands().collect(), |state| state.live_commands().collect());
    for info in commands.iter().filter_map(|outline| history.command(outline.id)) {
        out += &node(history, &info);
        match state {
            Some(state) => out.extend(state.edges(&info).map(|live| edge(history, live.target, info.id, &live.edge))),
            None => {
                let on_record = info.edges.iter().filter(|each| history.command_steps(each.on).is_some());
                out.extend(on_record.map(|each| edge(history, each.on, info.id, each)));
            }
        }
    }
    out + "}\n"
}

fn node(history: &History, info: &CommandInfo) -> String {
    let label = history.label_of(info);
    let place = history.place_label(info.place);
    let (style, bytes, place) = match &info.kind {
        CommandKind::Alloc { bytes, .. } => ("shape=cylinder", *bytes, place.into()),
        CommandKind::Copy(copy) => (
            "style=dashed",
            copy.bytes,
            format!("{} to {}", history.place_label(copy.from), history.place_label(copy.to)),
        ),
        _ => ("style=rounded", 0, place.into()),
    };
    let mut details = vec![place];
    details.extend((bytes > 0).then(|| Bytes(bytes).to_string()));
    details.extend(info.site.line.is_known().then(|| format!("line {}", info.site.line)));
    let colour = colour(history, label.memory.as_ref().map(|&(memory, _)| memory));
    let (label, details) = (escaped(&label.to_string()), escaped(&details.join(", ")));
    format!("  c{} [label=\"{label}\\n{details}\", {style}, color=\"{colour}\"];\n", info.id.0)
}

fn edge(history: &History, from: CommandId, to: CommandId, edge: &Edge) -> String {
    let memory = edge.memory.map(|memory| format!(" {}", history.memory_label(memory))).unwrap_or_default();
    let (label, colour) = (escaped(&format!("{}{memory}", edge.cause)), colour(history, edge.memory));
    let style = if from != edge.on || edge.cause.is_choice() { ", style=dotted" } else { "" };
    format!("  c{} -> c{} [label=\"{label}\", color=\"{colour}\"{style}];\n", from.0, to.0)
}

fn colour(history: &History, memory: Option<MemoryId>) -> &'static str {
    memory.map_or(PLAIN, |memory| PALETTE[history.memory_colour(memory) as usize - 1])
}

/// Inside quotes, Graphviz expands both backslashes and HTML's entities.
fn escaped(text: &str) -> String {
    let letters = text.chars().take(NAME_LETTERS).map(|letter| if letter.is_control() { ' ' } else { letter });
    letters.collect::<String>().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
