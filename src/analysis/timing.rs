//! Sentences on why a command took as long as it did, and on pages that move.

use super::phrases::{Words, count};
use super::{Sentence, Style, say};
use crate::log::history::History;
use crate::log::{Event, PageMove, Step, Term, TimeCause};
use crate::model::{Bytes, CommandId, CostKey, MemoryId, Nanoseconds, Place};

/// A command is timed just after it starts, once its findings and its pages are logged.
const REACH: Step = 10_000;

/// The parts of a command's duration, on a device whose cost model logs them.
pub fn terms_of(history: &History, command: CommandId) -> Vec<Term> {
    let started = history.command_steps(command).and_then(|steps| steps.started);
    let events = started.into_iter().flat_map(|step| history.events(step..step + REACH));
    let mut own = events.filter(|(_, event)| event.command() == Some(command)).map_while(|(_, event)| match event {
        Event::Timed { terms, .. } => Some(Some(terms)),
        Event::Finished { .. } => None,
        _ => Some(None),
    });
    own.find_map(|terms| terms).unwrap_or_default()
}

pub fn why_term(term: &Term) -> Sentence {
    let name = |key: CostKey| Sentence::styled(key.to_string(), Style::Code);
    match term.cause {
        TimeCause::Fixed(key) => name(key),
        TimeCause::Moving { key, bytes } => say!("{} at {}", Bytes(bytes), name(key)),
        TimeCause::Pages { key, pages } => say!("{} at {} each", count(pages, "page"), name(key)),
        TimeCause::Eviction { bytes } => say!("evicting {} at {}", Bytes(bytes), name(CostKey::LinkBandwidth)),
        TimeCause::Kernel => "the kernel’s own work".into(),
        TimeCause::Sharing(CostKey::Bandwidth) => "sharing the device with earlier kernels".into(),
        TimeCause::Sharing(key) => say!("sharing {} with other copies", name(key)),
    }
}

pub(super) fn duration_sentence(words: Words, command: CommandId, terms: &[Term]) -> Sentence {
    let parts =
        Sentence::list(terms.iter().map(|term| say!("{} for {}", Nanoseconds(term.nanoseconds), why_term(term))));
    say!("{} will take {} of simulated time: {}.", words.command(command), Nanoseconds(Term::total(terms)), parts)
}

pub(super) fn paging_sentence(
    words: Words,
    memory: MemoryId,
    to: Place,
    [pages, bytes]: [u64; 2],
    cause: PageMove,
) -> Sentence {
    let what = say!("{} of {} ({})", count(pages, "page"), words.memory(memory), Bytes(bytes));
    match cause {
        PageMove::Fault => {
            say!("{} touches {} that it does not have, and stops for each [page fault.]", words.place(to), what)
                .capitalised()
        }
        PageMove::Prefetch => say!("The [prefetch] brings {} to {}, with no faults.", what, words.place(to)),
        PageMove::Eviction => say!("The device is full, so it [evicts] {} to the host.", what),
    }
}
