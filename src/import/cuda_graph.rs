//! The DOT files of `cudaGraphDebugDotPrint`, plain or verbose.

use super::commands::{self, Kernels};
use super::dot::{self, Statement, SyntaxError};
use super::{MAX_COMMANDS, Problem, THREAD, name_of, opening};
use crate::log::{Cause, CommandKind, DumpedKind, Edge, Event, RecordedEvent, RecordedLaunch, Recording, Source};
use crate::model::{CommandId, DeviceId, DeviceSpec, Name, Place, Settings, Site};
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;

/// A dump does not say which device runs a node.
const DEVICE: DeviceId = DeviceId(0);

struct Node<'a> {
    /// As the file has it.
    id: &'a str,
    kind: CommandKind,
    name: Name,
    launch: RecordedLaunch,
}

/// An edge leads from a node to one that it waits for.
type Graph<'a> = DiGraph<Node<'a>, ()>;

pub fn read(file: Name, text: &str) -> Result<Vec<Event>, Problem> {
    let damaged = |offset: usize, cause: &str| Problem::Damaged {
        line: 1 + text[..offset].matches('\n').count(),
        cause: cause.into(),
    };
    let statements = dot::parse(text).map_err(|error| match error {
        SyntaxError::CutOff => Problem::EndsEarly,
        SyntaxError::Nested => Problem::TooDeep,
        SyntaxError::NotAGraph => damaged(0, "a graph must begin here"),
        SyntaxError::Unexpected { offset } => damaged(offset, "this is not DOT as CUDA writes it"),
    })?;
    let (edges, declared): (Vec<_>, Vec<_>) = statements.iter().partition(|statement| statement.target.is_some());
    if declared.len() > MAX_COMMANDS {
        return Err(Problem::TooMany(MAX_COMMANDS, "nodes"));
    }
    let (mut graph, mut kernels) = (Graph::new(), Kernels::default());
    // Each node of the file has a start and an end, which differ only if it holds a graph of its own.
    let (mut places, mut holders) = (FxHashMap::default(), FxHashMap::default());
    for statement in &declared {
        let cells = cells(statement.label);
        let node = node(statement.node, &cells, &mut kernels)
            .ok_or_else(|| damaged(statement.offset, "this node's label is not CUDA's"))?;
        let (holds, name) =
            (node.kind == CommandKind::Dumped(DumpedKind::Graph), format!("end of {}", node.name).into());
        let start = graph.add_node(node);
        let mut end = start;
        if holds {
            end = graph.add_node(Node {
                id: statement.node,
                kind: CommandKind::Dumped(DumpedKind::Empty),
                name,
                launch: RecordedLaunch::default(),
            });
            graph.add_edge(end, start, ());
            holders.extend(
                cells.iter().filter_map(|cell| cell.strip_prefix("graph_")).map(|number| (number, (start, end))),
            );
        }
        if places.insert(statement.node, (start, end)).is_some() {
            return Err(damaged(statement.offset, "this node is declared twice"));
        }
    }
    for Statement { node, target, offset, .. } in edges {
        let ends = places.get(node).zip(target.and_then(|target| places.get(target)));
        let (&(_, before), &(after, _)) =
            ends.ok_or_else(|| damaged(*offset, "this edge names a node that is not declared"))?;
        graph.add_edge(after, before, ());
    }
    for statement in declared {
        let Some(&(opens, closes)) = holders.get(statement.subgraph.trim_start_matches("cluster_")) else { continue };
        let (start, end) = places[statement.node];
        if graph.neighbors_directed(start, Outgoing).next().is_none() {
            graph.add_edge(start, opens, ());
        }
        if graph.neighbors_directed(end, Incoming).next().is_none() {
            graph.add_edge(closes, end, ());
        }
    }
    events(&graph, Recording { source: Source::CudaGraph, file, kernels: kernels.full_names, ..Recording::default() })
}

/// Each node comes after those that it waits for, and otherwise in the file's order.
fn events(graph: &Graph, recording: Recording) -> Result<Vec<Event>, Problem> {
    let devices = vec![DeviceSpec { memory: 0, ..DeviceSpec::named("device") }];
    let mut events = opening(Settings::default(), devices, recording, std::iter::empty());
    let (mut ids, mut count, mut walk) = (vec![None; graph.node_count()], 0, DfsPostOrder::empty(graph));
    for root in graph.node_indices() {
        walk.move_to(root);
        while let Some(index) = walk.next(graph) {
            let Node { id, kind, name, launch } = &graph[index];
            let awaited =
                graph.neighbors(index).map(|on: NodeIndex| ids[on.index()]).collect::<Option<Vec<CommandId>>>();
            let mut awaited = awaited.ok_or_else(|| Problem::Cycle(name_of(id).to_string()))?;
            awaited.sort_unstable();
            awaited.dedup();
            let edges = awaited.into_iter().map(|on| Edge { on, cause: Cause::Graph, memory: None, allocation: None });
            let place = if *kind == CommandKind::HostTask { Place::Host } else { Place::Device(DEVICE) };
            let info = commands::info(count, kind.clone(), name.clone(), place, edges.collect());
            (ids[index.index()], count) = (Some(info.id), count + 1);
            events.push(Event::Statement { thread: THREAD, site: Site::default(), depth: 0, time_ns: 0 });
            events.push(Event::Recorded(RecordedEvent::Launched(Box::new(launch.clone()))));
            events.push(Event::Submitted(Box::new(info)));
        }
    }
    events.push(commands::ending(count, 1, 0));
    Ok(events)
}

/// The lines of a plain label, or the fields of a verbose one. A launch's shape stays in one piece.
fn cells(label: &str) -> Vec<&str> {
    let mut is_escaped = false;
    let divides = |letter| {
        let divides = !is_escaped && "{}|\n".contains(letter);
        is_escaped = !is_escaped && letter == '\\';
        divides
    };
    label.split(divides).flat_map(|cell| cell.split("\\n")).map(str::trim).filter(|cell| !cell.is_empty()).collect()
}

fn node<'a>(id: &'a str, cells: &[&str], kernels: &mut Kernels) -> Option<Node<'a>> {
    // A plain label starts with the node's number.
    let cells = &cells[usize::from(cells.first()?.starts_with(|letter: char| letter.is_ascii_digit()))..];
    let after = |key: &str, distance: usize| cells.get(cells.iter().position(|&cell| cell == key)? + distance).copied();
    let number = |key, distance| after(key, distance)?.parse::<u64>().ok();
    let product =
        |factors: [Option<u64>; 3]| factors.into_iter().try_fold(1_u64, |product, factor| product.checked_mul(factor?));
    // Such as `(HtoD,4096)`.
    let pair = cells.get(1).and_then(|cell| cell.strip_prefix('(')?.strip_suffix(')')?.split_once(','));
    let mut launch =
        RecordedLaunch { bytes: pair.and_then(|(_, bytes)| bytes.parse().ok()), ..RecordedLaunch::default() };
    let dumped = |kind, name: &str| (CommandKind::Dumped(kind), Name::from(name));
    let (kind, name) = match *cells.first()? {
        "MEMCPY" => {
            let way = pair.map(|(way, _)| way).or(after("kind", 1)).unwrap_or_default();
            launch.ends = commands::copy_ends(way.split(' ').next()?, DEVICE);
            launch.is_pageable = (way.contains("PAGEABLE") || way.contains("PINNED")).then(|| way.contains("PAGEABLE"));
            launch.bytes = launch.bytes.or(product(["Width", "Height", "Depth"].map(|key| number(key, 1))));
            dumped(DumpedKind::Copy, &commands::copy_name(&launch))
        }
        "MEMSET" => {
            // All the keys come first, and then their values in the same order.
            let keys = cells.iter().position(|&cell| cell == "height").unwrap_or(0);
            launch.bytes = launch.bytes.or(product(["elementSize", "width", "height"].map(|key| number(key, keys))));
            dumped(DumpedKind::Fill, &commands::sized("fill", &launch))
        }
        "MEM_ALLOC" => {
            launch.bytes = number("bytesize", 2);
            dumped(DumpedKind::Alloc, &commands::sized("alloc", &launch))
        }
        "MEM_FREE" => dumped(DumpedKind::Release, "free"),
        "HOST" => (CommandKind::HostTask, "host function".into()),
        "EMPTY" => dumped(DumpedKind::Empty, "empty"),
        "EVENT_RECORD" => dumped(DumpedKind::Record, "record event"),
        "EVENT_WAIT" => dumped(DumpedKind::WaitEvent, "wait for event"),
        "CONDITIONAL" => {
            dumped(DumpedKind::Graph, &name_of(&after("Conditional Type", 1).unwrap_or("condition").to_lowercase()))
        }
        child if child.strip_prefix("graph_").is_some_and(|number| number.parse::<u32>().is_ok()) => {
            dumped(DumpedKind::Graph, &name_of(child))
        }
        other if other.starts_with("EXT_SEMAS") || other == "BATCH_MEM_OP" => {
            dumped(DumpedKind::Other, &name_of(&other.to_lowercase()))
        }
        first => {
            let launched = cells.iter().find_map(|cell| cell.split_once("\\<\\<\\<"));
            launch.shape = launched.and_then(|(_, shape)| launch_shape(shape));
            let symbol = match launched {
                Some((symbol, _)) if !symbol.is_empty() => symbol,
                _ if first == "KERNEL" => after("ID", 2).or(cells.get(1).copied())?,
                _ => first,
            };
            kernels.describe(&symbol.into(), &mut launch)
        }
    };
    Some(Node { id, kind, name, launch })
}

/// From `\{2,3\},64,0\>\>\>`.
fn launch_shape(text: &str) -> Option<([u32; 3], [u32; 3])> {
    let extent = |text| {
        let (sizes, rest) = match str::strip_prefix(text, "\\{") {
            Some(list) => list.split_once("\\},")?,
            None => text.split_once(',')?,
        };
        let mut extent = [1; 3];
        for (size, digits) in extent.iter_mut().zip(sizes.split(',')) {
            *size = digits.trim().parse().ok()?;
        }
        Some((extent, rest))
    };
    let (grid, rest) = extent(text)?;
    Some((grid, extent(rest)?.0))
}
