//! Why a node is still in the graph. It follows from how things stand at the step, not from the last cleanup.

use super::{Sentence, Words, say};
use crate::log::history::{CommandState, Leaf, State};
use crate::log::{CommandInfo, CommandKind, LeafList};
use crate::model::{CleanupPolicy, CommandId};

#[derive(Clone, Debug, PartialEq)]
pub struct Keeping {
    /// The reason in a few words, such as `leaf of x`.
    pub brief: Sentence,
    pub full: Sentence,
}

/// None unless the node is in the graph, and no cleanup under way has deleted it.
pub fn why_kept(state: State, command: CommandId) -> Option<Keeping> {
    let history = state.history();
    let is_deleted = state.last_visit(command).is_some_and(|visit| visit.verdict == crate::log::Verdict::Deleted);
    let info = history.command(command).filter(|_| state.is_live(command) && !is_deleted)?;
    let (brief, cause) = own_reason(state, &info).unwrap_or_else(|| policy_reason(state, command));
    Some(Keeping { brief, full: say!("{} is [kept:] {}.", Words(history).command_of(&info), cause).capitalised() })
}

/// A reason to keep the node that holds under every cleanup policy, briefly and in full.
fn own_reason(state: State, info: &CommandInfo) -> Option<(Sentence, Sentence)> {
    let words = Words(state.history());
    let leaves: Vec<_> = state.leaves(info.id).into_iter().filter(|leaf| leaf.exit.is_none()).collect();
    let memories = || words.memories(leaves.iter().map(|leaf| leaf.memory));
    Some(match (&info.kind, &leaves[..]) {
        _ if !words.0.source().knows_lines() => {
            (say!("in the file"), say!("the {} has it, and does not say why", words.0.source().to_string()))
        }
        (CommandKind::Alloc { .. }, _) => (say!("allocation"), say!("its node stays for as long as the memory does")),
        (CommandKind::HostAccess { .. }, _) if !state.accessor_ended(info.id) => {
            (say!("accessor"), say!("its <host accessor> still lives, and later work must find it"))
        }
        (&CommandKind::Release { memory, .. }, _) => {
            (say!("release"), say!("it goes with the allocation of {}, once that is freed", words.memory(memory)))
        }
        (_, []) => return None,
        (_, leaves) => {
            let next = match leaves {
                [Leaf { list: LeafList::Read, .. }] => say!("the next write to {}", memories()),
                [_] => say!("the next use of {}", memories()),
                _ => say!("later commands"),
            };
            (
                say!("leaf of {}", memories()),
                say!("it is a <leaf> of {}, so {} must be able to find it", memories(), next),
            )
        }
    })
}

/// Why the policy has not taken a node that nothing needs.
fn policy_reason(state: State, command: CommandId) -> (Sentence, Sentence) {
    let standing = state.command_state(command);
    let has_ended = matches!(standing, Some(CommandState::Finished | CommandState::Failed));
    match state.history().settings().cleanup {
        CleanupPolicy::None => (
            say!("no cleanup"),
            say!("under `cleanup = none`, a node stays at least until the memory that it uses goes"),
        ),
        CleanupPolicy::Enqueue if standing == Some(CommandState::Held) => {
            (say!("not enqueued"), say!("it is held back, and `cleanup = enqueue` deletes only what is enqueued"))
        }
        CleanupPolicy::Enqueue => {
            (say!("about to go"), say!("nothing needs it, and `cleanup = enqueue` deletes it as this call ends"))
        }
        CleanupPolicy::Horizon => (
            say!("too recent"),
            say!("`cleanup = horizon` deletes by age, and no <horizon> that would take it has run yet"),
        ),
        CleanupPolicy::Wait if !has_ended => {
            (say!("unfinished"), say!("it has not finished, and `cleanup = wait` deletes only what a wait proves done"))
        }
        CleanupPolicy::Wait if state.last_visit(command).is_some() => (
            say!("until the next walk"),
            say!("it was still needed when <cleanup> last reached it, and no wait has walked back to it since"),
        ),
        CleanupPolicy::Wait => (
            say!("not reached yet"),
            say!("it has finished, but <cleanup> learns that only when a wait walks back to it, and none has yet"),
        ),
    }
}
