//! What the checker's findings say.

use super::marks::{Actor, Side};
use crate::model::{Advice, Code, Dialect, Finding, Line};
use crate::runtime::Memory;
use std::ops::Range;

impl Side {
    fn subject(self) -> String {
        match self.actor {
            Actor::Command(_) => format!("the command on line {}", self.line),
            Actor::Allocation(_) => format!("its allocation in queue order on line {}", self.line),
            Actor::Host { thread, .. } => format!("host thread {} on line {}", thread.0, self.line),
        }
    }
}

/// Each side comes with what it does.
pub fn race(what: &str, mut sides: [(Side, &str); 2], dialect: Dialect) -> Finding {
    sides.sort_by_key(|(side, _)| side.actor.program_position());
    let [(first, first_verb), (second, verb)] = sides;
    let advice = dialect.advise(match (first.actor, second.actor) {
        (Actor::Allocation(_), _) => Advice::FollowAllocation,
        (Actor::Host { .. }, _) => Advice::OrderThreads,
        (_, Actor::Host { .. }) => Advice::WaitBeforeTouching,
        _ => Advice::OrderCommands,
    });
    let (earlier, later) = (first.subject(), second.subject());
    let message = match first.actor {
        Actor::Allocation(_) => format!("{later} {verb} {what}, and nothing orders that after {earlier}. {advice}"),
        _ => format!("{later} {verb} {what} and {earlier} {first_verb} it, with nothing to order them. {advice}"),
    };
    let commands = first.actor.command().into_iter().chain(second.actor.command()).collect();
    Finding { commands, ..Finding::new(Code::Race, second.line, message).related(first.line) }
}

/// `ran_later` says whether the use ran after the free, which orders two that have no command between them.
pub fn use_after_free(memory: &Memory, used: Side, free: Side, ran_later: bool, dialect: Dialect) -> Finding {
    let (who, what, freed_on) = (used.subject(), memory.label(), free.line);
    let (fact, advice) = match (used.actor, free.actor) {
        (Actor::Allocation(_), _) => {
            (format!("line {freed_on} frees {what}, and nothing orders that after {who}"), Advice::FollowAllocation)
        }
        _ if (used.actor.program_position(), ran_later) > (free.actor.program_position(), false) => {
            (format!("{who} uses {what}, which line {freed_on} has already freed"), Advice::FreeLater)
        }
        (_, freer) => (
            format!("{who} uses {what}, and nothing orders that before its free on line {freed_on}"),
            match (used.actor, freer) {
                (Actor::Host { .. }, _) => Advice::OrderThreads,
                (_, Actor::Host { .. }) => Advice::WaitBeforeFreeing,
                _ => Advice::OrderFreeAfterUse,
            },
        ),
    };
    let finding = Finding::new(Code::UseAfterFree, used.line, format!("{fact}. {}", dialect.advise(advice)));
    Finding { commands: used.actor.command().into_iter().collect(), ..finding.related(freed_on) }
}

pub fn uninitialised_read(memory: &Memory, gap: &Range<u64>, line: Line, discarded_on: Option<Line>) -> String {
    let (what, made) = (memory.describe(gap), memory.line());
    match discarded_on {
        Some(discarded) => format!(
            "line {line} reads {what}, which nothing has written since line {discarded} discarded its contents with \
             `no_init`. A real runtime may give anything. Discard it after its last use, or write it first"
        ),
        None => format!(
            "line {line} reads {what}, which nothing has written since line {made} made it. It holds zeros here, but \
             anything on a real device. Fill it or copy into it first"
        ),
    }
}

pub fn changed_upload(array: &Memory, copied_on: Line, changed_on: Line) -> String {
    format!(
        "line {changed_on} changes {} with no wait for the copy from it on line {copied_on}. That works here, as in \
         CUDA, because the copy reads pageable memory at its call. A SYCL queue reads it later, and may send the new \
         values. Wait for the copy first",
        array.label()
    )
}

pub fn unawaited_download(memory: &Memory, command_line: Line, line: Line) -> String {
    format!(
        "line {line} touches {} with no wait for the command on line {command_line}. That works here, as in CUDA, \
         because a copy to pageable memory returns only when it is done. On a SYCL queue it returns at once. Wait for \
         the copy first",
        memory.label()
    )
}
