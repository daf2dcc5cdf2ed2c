//! CUDA's and HIP's graphs: work that is described once, as a template, and then launched many times.

use crate::model::{CommandId, Line, Name, QueueId};
use serde::{Deserialize, Serialize};
use strum::Display;

/// Counts a run's templates from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GraphId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GraphEvent {
    /// A stream that is capturing kept this work for its graph, and ran nothing.
    Captured { queue: QueueId, label: Name },
    /// A capture ended, or a graph that the log does not have yet was instantiated.
    Made(Box<GraphTemplate>),
    /// It follows the `Submitted` events of its commands.
    Launched(Box<GraphLaunch>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphTemplate {
    pub id: GraphId,
    /// Its variable's name, or else `graph N`.
    pub name: Name,
    pub line: Line,
    /// Each comes after those that it depends on. A child graph's nodes stand in its place.
    pub nodes: Vec<GraphNode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphNode {
    pub kind: GraphNodeKind,
    pub label: Name,
    /// Where it was captured or added.
    pub line: Line,
    /// Positions in the template's `nodes`.
    pub after: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[strum(serialize_all = "snake_case")]
pub enum GraphNodeKind {
    Kernel,
    Copy,
    Fill,
    HostTask,
    Record,
    WaitEvent,
    /// It only orders others.
    Empty,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphLaunch {
    pub graph: GraphId,
    pub name: Name,
    /// Counts the launches of one instantiation from 1.
    pub number: u32,
    pub queue: QueueId,
    /// One for each node, in the template's order.
    pub commands: Vec<CommandId>,
    /// The barriers that tie several roots, or several ends, into the stream.
    pub ties: Vec<CommandId>,
}
