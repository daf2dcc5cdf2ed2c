//! The nodes and edges of the Program graph. Only kernels, copies and host work have nodes, and two of them get an
//! edge if events or barriers order them.

use super::shape::Shape;
use crate::log::history::{History, LiveEdge};
use crate::log::{Cause, CommandInfo, Edge};
use crate::model::{CommandId, Place, QueueId};
use rustc_hash::FxHashSet;

/// How many events, barriers and the like are followed back from one command.
const MOST_PASSED: usize = 256;
/// How many later commands are searched for the one that an inserted copy serves.
const USER_REACH: u32 = 32;

fn does_work(info: &CommandInfo) -> bool {
    matches!(Shape::of(info), Shape::Kernel | Shape::Copy | Shape::HostWork)
}

/// Whether it is a kernel, a copy or a piece of host work.
pub fn is_work(history: &History, command: CommandId) -> bool {
    history.command(command).is_some_and(|info| does_work(&info))
}

/// The queue in whose lane a command stands. A copy that the runtime inserts joins the command that needs it.
pub fn queue_of(history: &History, info: &CommandInfo) -> Option<QueueId> {
    let later = (1..=USER_REACH).map_while(|offset| history.command(CommandId(info.id.0.checked_add(offset)?)));
    let mut users = later.filter(|user| user.place == info.place).take_while(|_| info.place != Place::Host);
    info.queue.or_else(|| users.find_map(|user| user.queue))
}

/// An edge from each piece of work that `info` follows with no other work between. Where it passes through events or
/// barriers, it takes its cause from the most informative edge on the way, and comes with the command that has that
/// edge: waiting for an event says more than following a queue's order.
pub fn edges(history: &History, info: &CommandInfo) -> Vec<(CommandId, LiveEdge)> {
    let own = |info: &CommandInfo| {
        let (owner, edges) = (info.id, info.edges.clone().into_iter().enumerate());
        edges.map(move |(index, edge)| (owner, LiveEdge { index, edge, target: edge.on }))
    };
    let (mut open, mut found, mut passed) = (own(info).collect::<Vec<_>>(), Vec::new(), FxHashSet::default());
    while let Some((owner, live)) = open.pop() {
        let Some(earlier) = history.command(live.target) else { continue };
        if does_work(&earlier) {
            found.push((owner, LiveEdge { edge: Edge { on: live.target, ..live.edge }, ..live }));
        } else if passed.len() < MOST_PASSED && passed.insert(earlier.id) {
            let is_telling = !matches!(live.edge.cause, Cause::QueueOrder | Cause::Graph);
            let onward = |(next_owner, next): (CommandId, LiveEdge)| {
                if is_telling { (owner, LiveEdge { target: next.target, ..live }) } else { (next_owner, next) }
            };
            open.extend(own(&earlier).map(onward));
        }
    }
    found.sort_by_key(|(_, live)| live.target);
    found
}
