//! Sentences on what the allocators, the workspaces and the host manager decide.

use super::phrases::{Words, count, strong};
use super::{Sentence, say};
use crate::log::history::{History, State};
use crate::log::{
    Block, Borrow, Candidate, Cut, Lender, LoadId, MemoryEvent, MemoryInfo, MemoryKind, NetworkEvent, Partition,
    Placement, WorkspaceEvent,
};
use crate::model::{BlockId, Bytes};
use std::ops::Range;

pub(super) fn memory_sentence(state: State, event: &MemoryEvent) -> Sentence {
    let words = Words(state.history());
    let block = |id: BlockId, sentence: &dyn Fn(&Block) -> Sentence| words.0.block(id).as_ref().map(sentence).into();
    match *event {
        MemoryEvent::Created(ref info) => creation(words, info),
        MemoryEvent::Current { memory, ref places, .. } if places.is_empty() => {
            say!("{} has no contents yet.", words.memory(memory))
        }
        MemoryEvent::Current { memory, ref places, .. } => {
            let places = Sentence::list(places.iter().map(|&place| words.place(place)));
            say!("Once the commands so far have run, {} is current on {}.", words.memory(memory), places)
        }
        MemoryEvent::PagesMoved { memory, to, pages, bytes, cause } => {
            super::timing::paging_sentence(words, memory, to, [pages, bytes], cause)
        }
        MemoryEvent::Ended { memory } => match words.0.memory_info(memory).map(|info| info.kind) {
            Some(MemoryKind::Buffer) => {
                say!("The <buffer> {} [dies,] as its last reference has gone.", words.memory(memory))
            }
            _ if words.0.is_on_stack(memory) => {
                say!("{} has gone [out of scope,] as the function that it is local to has ended.", words.memory(memory))
            }
            _ => say!("{} is [freed.]", words.memory(memory)),
        },
        MemoryEvent::OnStack { memory } => say!("{} is a local variable, on the stack.", words.memory(memory)),
        MemoryEvent::BlockTaken(ref block) => {
            let rounding = (block.bytes != block.requested).then(|| say!(", rounded up from {} B", block.requested));
            let (size, address) = (Bytes(block.bytes), format!("{:#x}", block.address));
            say!("{} takes {} of {} at {}{}.", words.block(block), size, words.device(block.device), address, rounding)
        }
        MemoryEvent::BlockAwaitsFree { block: id } => block(id, &|block| {
            say!("{} keeps its {} until the queue reaches the free.", words.block(block), Bytes(block.bytes))
        }),
        MemoryEvent::BlockFreed { block: id } => block(id, &|block| {
            let (owner, size, device) = (words.block(block), Bytes(block.bytes), words.device(block.device));
            if state.segments(block.device).any(|segment| segment.contains(&block.address)) {
                say!("{} gives {} back to the <caching allocator>, which keeps it from {}.", owner, size, device)
            } else {
                say!("{} gives {} back to {}.", owner, size, device)
            }
        }),
        MemoryEvent::SegmentTaken { device, ref addresses, pool } => {
            let size = Bytes(addresses.end - addresses.start);
            say!(
                "No cached block fits, so the <caching allocator> takes {} of {} from {}.",
                if pool.expandable { "pages" } else { "a segment" },
                size,
                words.device(device)
            )
        }
        MemoryEvent::SegmentReturned { device, ref addresses } => {
            let size = Bytes(addresses.end - addresses.start);
            say!("The <caching allocator> returns {} that holds no block to {}.", size, words.device(device))
        }
        MemoryEvent::Refused { .. } => why_refused(state, event).unwrap_or_default(),
        MemoryEvent::HeapPages { device, pages, ref used } => {
            let used: u64 = used.iter().map(|pages| pages.len() as u64).sum();
            say!("The <heap> of {} now has {} in use, of {}.", words.device(device), count(used, "page"), pages)
        }
    }
}

fn creation(words: Words, info: &MemoryInfo) -> Sentence {
    let (name, size) = (words.memory(info.id), Bytes(info.bytes()));
    match info.kind {
        _ if !words.0.source().knows_sizes() => say!("The <buffer> {} appears. A dump does not give its size.", name),
        MemoryKind::Array => say!("{} is {} of <pageable memory> on the host.", name, size),
        MemoryKind::Buffer => {
            say!("{} is a <buffer> of {}. It takes no device memory until a command uses it.", name, size)
        }
        MemoryKind::Device(device) => say!("{} is {} of explicit memory on {}.", name, size, words.device(device)),
        MemoryKind::Pinned => say!("{} is {} of <pinned memory>, which devices can copy directly.", name, size),
        MemoryKind::Shared(_) => {
            say!("{} is {} of <shared memory>, which moves to wherever it is touched.", name, size)
        }
    }
}

/// Why an allocation did not fit, given the state at its refusal. None for any other event.
pub fn why_refused(state: State, event: &MemoryEvent) -> Option<Sentence> {
    let &MemoryEvent::Refused { device, requested, needed, free, largest_hole, cached, earlier, .. } = event else {
        return None;
    };
    let total = needed.saturating_add(earlier);
    let need = match earlier {
        0 => (needed != requested).then(|| say!(", which needs a hole of {}", Bytes(needed).apart_from(requested))),
        _ => Some(say!(", as this call needs {} in all", Bytes(total).apart_from(free))),
    };
    let cause = match earlier {
        _ if free < total => say!("only {} is free", Bytes(free).apart_from(total)),
        0 => say!("{} is free, but the largest hole is {}", Bytes(free), Bytes(largest_hole).apart_from(needed)),
        _ => say!("{} is free, but in holes that cannot take every part", Bytes(free)),
    };
    let is_pinned = |segment: Range<u64>| state.blocks(device).any(|live| segment.contains(&live.block.address));
    let pinned = state.segments(device).all(is_pinned).then(|| say!(" in segments still in use"));
    let cached = (cached > 0).then(|| say!(", and {} is cached{}", Bytes(cached), pinned));
    let asked = Bytes(requested).apart_from(if free < total { free } else { largest_hole });
    Some(say!("{} [refuses] {}{}: {}{}.", Words(state.history()).device(device), asked, need, cause, cached))
}

pub(super) fn workspace_sentence(state: State, event: &WorkspaceEvent) -> Sentence {
    let words = Words(state.history());
    match *event {
        WorkspaceEvent::Borrowed(ref borrow) => borrowing(words, borrow),
        WorkspaceEvent::LookedUp { workspace, item, ref routine } => {
            let borrow = state.borrows().find(|(_, borrow)| borrow.workspace == workspace);
            let item = borrow.and_then(|(_, borrow)| borrow.layout.items.get(item as usize).cloned());
            let item =
                item.map_or_else(|| "an item".into(), |item| say!("{} in slot {}", strong(&item.name), item.slot));
            say!(
                "{} finds {} of the <workspace>.",
                routine.as_deref().map_or_else(|| "the program".into(), strong),
                item
            )
        }
        WorkspaceEvent::Returned { .. } => say!("The <workspace> goes back to its queue, which keeps the block."),
        WorkspaceEvent::Growing { queue, from: 0, to, .. } => {
            say!("{} has no <workspace> block yet, so it takes one of {}.", words.queue(queue), Bytes(to))
        }
        WorkspaceEvent::Growing { queue, device, from, to } => {
            let (queue, device) = (words.queue(queue), words.device(device));
            say!(
                "The <workspace> block of {} [grows] from {} to {}, which costs a wait for {}.",
                queue,
                Bytes(from),
                Bytes(to),
                device
            )
        }
        WorkspaceEvent::Fixed { queue, memory, bytes } => {
            say!(
                "{} now lends from {}, a fixed block of {} that never grows.",
                words.queue(queue),
                words.memory(memory),
                Bytes(bytes)
            )
        }
        WorkspaceEvent::Sized { bytes } => say!("The size query ran nothing, and answers {} B.", bytes),
    }
}

fn borrowing(words: Words, borrow: &Borrow) -> Sentence {
    let (layout, queue) = (&borrow.layout, words.queue(borrow.queue));
    let size = Bytes(layout.bytes());
    match borrow.lender {
        Lender::Block { .. } => {
            let saved = layout.unmerged_bytes().saturating_sub(layout.bytes());
            let saving = (saved > 0).then(|| say!("; merging saves {}", Bytes(saved)));
            let (items, slots) = (count(layout.items.len(), "item"), count(layout.slots.len(), "slot"));
            say!("{} lends a <workspace> of {}, for {} in {}{}.", queue, size, items, slots, saving)
        }
        Lender::Unneeded => say!("This <workspace> is empty, so nothing is borrowed."),
        Lender::Query => say!("The size query counts a <workspace> of {}, and borrows nothing.", size),
        Lender::TooSmall { memory, available } => {
            say!(
                "{} is [too small:] the <workspace> needs {} B, and it has {} B.",
                words.memory(memory),
                layout.bytes(),
                available
            )
        }
    }
}

pub(super) fn network_sentence(state: State, event: &NetworkEvent) -> Sentence {
    let words = Words(state.history());
    let name = |load: LoadId| {
        state.partition(load).map_or_else(|| "the network".into(), |partition| strong(&partition.network))
    };
    match *event {
        NetworkEvent::Partitioned(ref partition) => why_cut(partition),
        NetworkEvent::Placed(ref placement) => why_placed(words.0, placement),
        NetworkEvent::Loaded { load } => {
            let mut devices: Vec<_> = state.placements(load).iter().filter_map(|placement| placement.chosen).collect();
            devices.sort_unstable();
            devices.dedup();
            say!(
                "{} is [loaded] on {}.",
                name(load),
                Sentence::list(devices.into_iter().map(|device| words.device(device)))
            )
        }
        NetworkEvent::RolledBack { load, bytes } => {
            say!(
                "The load of {} is [rolled back] whole, which frees the {} that it had taken.",
                name(load),
                Bytes(bytes)
            )
        }
        NetworkEvent::Dispatched { load, ref outstanding, .. } if outstanding.len() < 2 => {
            say!("{} runs an inference, layer by layer.", name(load))
        }
        NetworkEvent::Dispatched { load, replica, ref outstanding } => {
            let runs = count(outstanding.get(replica as usize).copied().unwrap_or(0), "unfinished run");
            say!(
                "{} runs on replica {} of {}, the least busy, with {}.",
                name(load),
                replica + 1,
                outstanding.len(),
                runs
            )
        }
        NetworkEvent::Evicted { load } => say!("{} is [evicted,] which frees its memory on every device.", name(load)),
        NetworkEvent::Ranked { ref candidates, .. } => {
            candidates.first().map(|best| say!("The roomiest device is {}.", room(words, best))).into()
        }
    }
}

/// Why a network has the parts that it has.
pub fn why_cut(partition: &Partition) -> Sentence {
    let (name, room, parts) =
        (strong(&partition.network), Bytes(partition.capacity), count(partition.parts.len(), "part"));
    match partition.cut {
        Cut::Whole => say!("{} stays whole: it fits in the {} that the roomiest device has free.", name, room),
        Cut::ByMemory => say!("{} is cut into {}: each takes layers until the next would pass {}.", name, parts, room),
        Cut::Balanced => say!("{} is cut into {} of even work, as no device has more than {} free.", name, parts, room),
    }
}

/// Why some parts of a network went to a device, or to none.
pub fn why_placed(history: &History, placement: &Placement) -> Sentence {
    let numbers = Sentence::list(placement.parts.iter().map(|part| Sentence::from(part + 1)));
    let parts =
        say!("{} {} ({})", if placement.parts.len() == 1 { "part" } else { "parts" }, numbers, Bytes(placement.bytes));
    match placement.candidates.iter().find(|candidate| Some(candidate.device) == placement.chosen) {
        Some(chosen) => say!("The host manager puts {} on {}.", parts, room(Words(history), chosen)),
        None => say!("No device has room for {}.", parts),
    }
}

fn room(words: Words, candidate: &Candidate) -> Sentence {
    let (device, free) = (words.device(candidate.device), Bytes(candidate.free));
    match candidate.estimated {
        true => say!("{}, with an <estimate> of {} free and truly {}", device, free, Bytes(candidate.truly_free)),
        false => say!("{}, with {} free", device, free),
    }
}
