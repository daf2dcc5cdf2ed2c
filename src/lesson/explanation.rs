//! What a predicted statement did, in a sentence or two, to show with the answer.

use super::effect::Effect;
use super::{Answer, PredictionKind};
use crate::log::{CopyInfo, CopyReason, Route};
use crate::model::{Bytes, Nanoseconds};

/// It is empty only for a question whose author has explained it.
pub(super) fn explain(effect: &Effect, answer: &Answer) -> String {
    let right: Vec<&str> = answer.choices().iter().filter(|it| it.right).map(|it| &*it.label).collect();
    match effect.prediction.kind {
        PredictionKind::Survivors => format!(
            "{} of the {} stay. A cleanup keeps allocations, leaves, live accessors and whatever it does not reach.",
            right.len(),
            answer.choices().len()
        ),
        PredictionKind::Dependencies if right.is_empty() => "It gets no edge from any of these.".into(),
        PredictionKind::Dependencies => {
            let edges = answer.choices().iter().filter(|it| it.right).map(|it| format!("{} ({})", it.label, it.fact));
            format!("It gets an edge from {}.", edges.collect::<Vec<_>>().join(", and from "))
        }
        PredictionKind::Copy => match effect.copies.first() {
            Some(copy) => why_copied(copy).into(),
            None if effect.paged_bytes > 0 => "Pages of shared memory move to where they are wanted.".into(),
            None => "This statement makes no copy.".into(),
        },
        PredictionKind::Route => {
            let copy = effect.copies.iter().max_by_key(|copy| copy.route.is_staged());
            copy.map_or("This statement makes no copy.", |copy| why_routed(copy.route)).into()
        }
        PredictionKind::Blocks if effect.is_stuck => "The host waits for something that can never happen.".into(),
        PredictionKind::Blocks if effect.waited_ns > 0 => {
            format!("The host stands still for {} of simulated time.", Nanoseconds(effect.waited_ns))
        }
        PredictionKind::Blocks => "The host goes straight on: nothing that it needs here is unfinished.".into(),
        PredictionKind::Fits => match effect.refused {
            Some((asked, hole)) => format!("{} is refused. The largest hole is {}.", Bytes(asked), Bytes(hole)),
            None => "The device grants all that this statement asks for.".into(),
        },
        PredictionKind::Finding => match effect.findings.iter().min_by_key(|finding| finding.code.severity()) {
            Some(finding) => format!("Dagscope finds: {}.", finding.message),
            None => "Dagscope finds no error here, and nothing to warn of.".into(),
        },
        PredictionKind::Output => {
            effect.printed.as_ref().map_or("It prints nothing.".into(), |line| format!("It prints “{line}”."))
        }
        PredictionKind::Choice if effect.prediction.because.is_empty() => format!("Right: {}.", right.join("; ")),
        PredictionKind::Choice => String::new(),
    }
}

fn why_copied(copy: &CopyInfo) -> &'static str {
    match copy.reason {
        CopyReason::Stale { .. } => "The buffer is not current where it is needed, so the runtime copies it there.",
        CopyReason::WriteBack => "The buffer was modified, so its death writes it back to its array.",
        CopyReason::Migration => "The shared memory is somewhere else, so it migrates.",
        _ => "The program asks for this copy.",
    }
}

fn why_routed(route: Route) -> &'static str {
    match route {
        Route::Direct => "The copy engine can reach both ends, so the bytes go straight across.",
        Route::Peer => "With peer access, the bytes go straight from one device to the other.",
        Route::StagedPageable { .. } => {
            "A device cannot reach pageable memory, so the bytes pass through staging buffers."
        }
        Route::StagedPeer { .. } => "Without peer access, this runtime sends the bytes through the host.",
    }
}
