//! What DPC++ prints on a node and on an edge.

use crate::log::{DumpedKind, DumpedMode};

/// A node's label. Nodes and buffers are known by their addresses.
#[derive(Debug, PartialEq)]
pub struct NodeLabel<'a> {
    pub kind: NodeKind<'a>,
    /// `CPU`, `GPU` and so on; None for the host.
    pub device: Option<&'a str>,
}

#[derive(Debug, PartialEq)]
pub enum NodeKind<'a> {
    Kernel {
        name: &'a str,
    },
    HostTask,
    Allocation {
        buffer: &'a str,
        sub_buffer: bool,
    },
    /// Between two allocations.
    Move {
        from: &'a str,
        to: &'a str,
    },
    WriteBack,
    HostAccessor,
    Other {
        kind: DumpedKind,
        name: &'a str,
    },
}

impl<'a> NodeLabel<'a> {
    /// None if DPC++ did not write it.
    pub fn parse(label: &'a str) -> Option<Self> {
        let after_id = label.strip_prefix("ID = ")?;
        let heading = lines(after_id).flat_map(|line| line.split(" ; ")).nth(1)?.trim();
        let (title, device) = heading.split_once(" ON ").unwrap_or((heading, "HOST"));
        let other = |kind, name| NodeKind::Other { kind, name };
        let kind = match title {
            "EXEC CG" => command_group(label)?,
            "ALLOCA" | "ALLOCA SUB BUF" => {
                NodeKind::Allocation { buffer: first_word(label, "MemObj")?, sub_buffer: title != "ALLOCA" }
            }
            "MEMCPY" => NodeKind::Move { from: first_word(label, "From")?, to: first_word(label, "To")? },
            "MEMCPY HOST" => NodeKind::WriteBack,
            "UPDATE REQ" => NodeKind::HostAccessor,
            "EMPTY NODE" => other(DumpedKind::Empty, "empty node"),
            "MAP" => other(DumpedKind::Map, "map"),
            "UNMAP" => other(DumpedKind::Unmap, "unmap"),
            "RELEASE" => other(DumpedKind::Release, "release"),
            // A kind that a later DPC++ adds has a title of the same form. Anything else is no heading.
            _ if is_title(title) => other(DumpedKind::Other, title),
            _ => return None,
        };
        Some(NodeLabel { kind, device: Some(device).filter(|device| !device.eq_ignore_ascii_case("host")) })
    }
}

/// Until March 2020, DPC++ ended the first line of some labels with a real line break instead of DOT's escape.
fn lines(label: &str) -> impl Iterator<Item = &str> {
    label.split("\\n").flat_map(str::lines)
}

fn is_title(text: &str) -> bool {
    !text.is_empty() && !text.contains(':')
}

fn command_group(label: &str) -> Option<NodeKind<'_>> {
    if let Some(name) = field(label, "Kernel name") {
        return Some(NodeKind::Kernel { name });
    }
    let name = field(label, "CG type")?;
    let kind = match name.split([' ', '_']).next()? {
        _ if name == "host task" => return Some(NodeKind::HostTask),
        "copy" => DumpedKind::Copy,
        "fill" | "memset" => DumpedKind::Fill,
        _ => DumpedKind::Other,
    };
    Some(NodeKind::Other { kind, name })
}

/// The access mode and the buffer's address.
pub fn parse_edge(label: &str) -> Option<(DumpedMode, &str)> {
    let mode = field(label, "Access mode")?.parse().unwrap_or(DumpedMode::Unknown);
    Some((mode, first_word(label, "MemObj")?))
}

fn field<'a>(label: &'a str, key: &str) -> Option<&'a str> {
    lines(label).find_map(|line| Some(line.trim_start().strip_prefix(key)?.trim_start().strip_prefix(':')?.trim()))
}

fn first_word<'a>(label: &'a str, key: &str) -> Option<&'a str> {
    field(label, key)?.split_whitespace().next()
}
