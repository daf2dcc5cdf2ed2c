//! Sentences and figures for a snapshot, a trace or a CUDA graph. They say only what the file does.

use super::phrases::{Words, count, strong};
use super::{Sentence, say};
use crate::log::history::State;
use crate::log::{Event, IdleCause, MemoryEvent, RecordedEvent, Recording, Shortage, Source, StartReason};
use crate::model::{BlockId, Bytes, DeviceId, MemoryId, Nanoseconds, Pool};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// The live blocks that one frame asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    /// The stack of the largest.
    pub memory: MemoryId,
    pub largest: BlockId,
    pub bytes: u64,
    pub blocks: usize,
}

/// Who holds a device's live memory in a snapshot, the largest first.
pub fn owners(state: State, device: DeviceId) -> Vec<Owner> {
    let Some(recording) = state.history().recording() else { return Vec::new() };
    let mut blocks: Vec<_> = state.blocks(device).filter(|live| !live.awaits_free).map(|live| live.block).collect();
    blocks.sort_by_key(|block| Reverse(block.bytes));
    let mut owners = FxHashMap::default();
    for (memory, block) in blocks.iter().filter_map(|block| Some((block.memory?, block))) {
        let frame = recording.stacks.get(memory.index()).map(|stack| (stack.own, &stack.name));
        let owner = owners.entry(frame).or_insert(Owner { memory, largest: block.id, bytes: 0, blocks: 0 });
        (owner.bytes, owner.blocks) = (owner.bytes.saturating_add(block.bytes), owner.blocks + 1);
    }
    let mut owners: Vec<_> = owners.into_values().collect();
    owners.sort_unstable_by_key(|owner| (Reverse(owner.bytes), owner.largest));
    owners
}

/// Such as `default stream, large blocks`.
pub fn pool_name(words: Words, pool: Pool) -> String {
    let stream = pool.stream.map_or_else(|| "no stream".into(), |stream| words.0.queue_label(stream));
    let private = if pool.private > 0 { format!(", private pool {}", pool.private) } else { String::new() };
    format!("{stream}{private}, {} blocks", if pool.small { "small" } else { "large" })
}

/// What follows `idle for 2 ms:`.
pub fn idle_cause(cause: IdleCause) -> &'static str {
    match cause {
        IdleCause::Host => "the host had not launched more yet",
        IdleCause::AfterWait => "the host had waited, so nothing was queued",
        IdleCause::Launch => "the next command's launch was under way",
        IdleCause::OtherDevice => "the next command waited for another device",
        IdleCause::Unknown => "the trace lacks the next command's launch",
    }
}

pub(super) fn recorded_sentence(words: Words, event: &RecordedEvent) -> Sentence {
    match event {
        RecordedEvent::Opened(recording) => say!("{} is a {}.", strong(&recording.file), recording.source.to_string()),
        RecordedEvent::Launched(launch) => match &launch.call {
            Some(call) => say!("The host calls {}.", strong(call)),
            None => say!("The next command is read."),
        },
        RecordedEvent::OutOfMemory(shortage) => shortage_sentence(words, shortage),
    }
}

pub fn shortage_sentence(words: Words, shortage: &Shortage) -> Sentence {
    let (device, owner) = (words.device(shortage.device), words.memory(shortage.stack));
    let cached = shortage.reserved.saturating_sub(shortage.live).saturating_sub(shortage.awaiting_free);
    say!(
        "{} is [out of memory:] {} asks for {}. {} is live and {} is cached, but the largest piece that it could use is {}.",
        device,
        owner,
        Bytes(shortage.requested),
        Bytes(shortage.live),
        Bytes(cached),
        Bytes(shortage.largest_free)
    )
}

/// The sentence for an event whose usual one speaks of a program or of simulation.
pub(super) fn reworded(state: State, event: &Event) -> Option<Sentence> {
    let (history, words) = (state.history(), Words(state.history()));
    let recording = history.recording()?;
    Some(match *event {
        Event::Statement { .. } if recording.source == Source::MemorySnapshot => say!("The next request arrives."),
        Event::Statement { .. } => say!("The next command or wait is read."),
        Event::Began { .. } | Event::ThreadStarted { parent: None, .. } | Event::QueueCreated { .. } => {
            beginning(recording)
        }
        Event::Ended(ref summary) => match recording.source {
            Source::MemorySnapshot => {
                let peak = summary.devices.iter().map(|device| device.peak_bytes).max().unwrap_or(0);
                let what = if recording.recorded_peaks.is_some() { "replay" } else { "history" };
                let how = if summary.finished { say!("[ends.]") } else { say!("[stops,] out of memory.") };
                say!("The {} {} The most that a device had reserved was {}.", what, how, Bytes(peak))
            }
            _ => say!("The {} [ends.] It holds {}.", recording.source.to_string(), count(summary.commands, "command")),
        },
        Event::Found(_) if recording.source == Source::MemorySnapshot => {
            let Event::Recorded(RecordedEvent::OutOfMemory(shortage)) = history.event(state.step() - 1)? else {
                return None;
            };
            shortage_sentence(words, &shortage)
        }
        Event::Submitted(ref info) if info.queue.is_some() => {
            let launch = history.recorded_launch(info.id)?;
            let launcher = launch.operator.or(launch.call).map_or_else(|| say!("The host"), |name| strong(&name));
            say!("{} [launches] {} in {}.", launcher, words.command_of(info), words.queue(info.queue?))
        }
        Event::Started { command, reason: StartReason::Submitted, time_ns, .. } => {
            let delay = time_ns.saturating_sub(history.command(command)?.submitted_ns);
            say!("{} [starts,] {} after its launch began.", words.command(command), Nanoseconds(delay))
        }
        Event::Finished { command, time_ns, .. } => {
            let duration = time_ns.saturating_sub(state.times(command).start_ns?);
            say!("{} [finishes,] after {} as measured.", words.command(command), Nanoseconds(duration))
        }
        Event::Memory(ref event) => memory_sentence(state, event)?,
        _ => return None,
    })
}

fn beginning(recording: &Recording) -> Sentence {
    let unit = match recording.source {
        Source::MemorySnapshot => "request to PyTorch's allocator",
        Source::ProfilerTrace => "launch or wait of the host",
        _ => "node",
    };
    say!("{} is a {}. Each step is one {}.", strong(&recording.file), recording.source.to_string(), unit)
}

fn memory_sentence(state: State, event: &MemoryEvent) -> Option<Sentence> {
    let (history, words) = (state.history(), Words(state.history()));
    Some(match *event {
        MemoryEvent::BlockTaken(ref block) => {
            let (owner, size) = (words.block(block), Bytes(block.bytes));
            let since = state.statement_step();
            let Some(since) = since else {
                return Some(say!("The history begins with {} reserved.", Bytes(state.used_bytes(block.device))));
            };
            let (mut taken, mut returned, mut is_paged) = (0_u64, 0_u64, false);
            for (_, event) in history.events(since..state.step()) {
                match event {
                    Event::Memory(MemoryEvent::SegmentTaken { addresses, pool, .. }) => {
                        (taken, is_paged) =
                            (taken.saturating_add(addresses.end.saturating_sub(addresses.start)), pool.expandable);
                    }
                    Event::Memory(MemoryEvent::SegmentReturned { addresses, .. }) => {
                        returned = returned.saturating_add(addresses.end.saturating_sub(addresses.start));
                    }
                    _ => {}
                }
            }
            if taken == 0 {
                return Some(say!("{} [takes] {} from the cache.", owner, size));
            }
            let flush = (returned > 0).then(|| say!("gives {} back to the driver, and then ", Bytes(returned)));
            let growth = if is_paged {
                say!("maps {} more", Bytes(taken))
            } else {
                say!("reserves a segment of {}", Bytes(taken))
            };
            say!("{} [takes] {}. No cached block serves, so the <caching allocator> {}{}.", owner, size, flush, growth)
        }
        MemoryEvent::BlockAwaitsFree { block } => {
            let block = history.block(block)?;
            say!(
                "{} from {} is freed, but [waits] until another stream has used it.",
                Bytes(block.bytes),
                words.block(&block)
            )
        }
        MemoryEvent::BlockFreed { block } => {
            let block = history.block(block)?;
            say!("{} from {} is [freed,] and stays in the cache.", Bytes(block.bytes), words.block(&block))
        }
        MemoryEvent::SegmentReturned { device, .. } => {
            let before = history.at(state.statement_step()?).used_bytes(device);
            let size = Bytes(before.saturating_sub(state.used_bytes(device)));
            say!("The <caching allocator> [gives] {} that holds no block back to the driver.", size)
        }
        _ => return None,
    })
}
