//! `malloc` and `free`. Their books are kept out of the program's reach, and give each block exact bounds.

use crate::cpp::Language;
use crate::guest::layout::PLACE;
use crate::guest::{Guest, Import, Owner, Region};
use crate::model::{Bytes, Code, Finding, Line, MemoryId};
use crate::runtime::{Memory, Result};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// Each costs Dagscope itself about a hundred bytes.
const MOST_BLOCKS: usize = 5_000_000;

#[derive(Default)]
pub struct Heap {
    /// The runtime's memories in blocks that have been freed, with the line of each free.
    ended: RefCell<BTreeMap<MemoryId, (Region, Line)>>,
}

impl Heap {
    pub fn take_ended(&self) -> Vec<(Region, Line)> {
        self.ended.take().into_values().collect()
    }
}

pub fn imports() -> Vec<Import> {
    vec![
        Import::immediate("dagscope_heap_allocate", allocate),
        Import::immediate("dagscope_heap_free", free),
        Import::immediate("dagscope_heap_size", |guest: &Guest, address| {
            live_block(guest, address).map(|block| block.end - block.start)
        }),
    ]
}

/// Always zeroed. A real machine would have had the room, so the program is not told that this one has none.
fn allocate(guest: &Guest, bytes: u64, alignment: u32) -> Result<u32> {
    if guest.space.region_count() >= MOST_BLOCKS {
        return guest.fail(Code::Limit, format!("the limit is {MOST_BLOCKS} allocations at once"));
    }
    let owner = Owner::Heap { made: guest.memory().load(PLACE), freed_on: Line::NONE };
    let fitting = u32::try_from(bytes).ok().zip(alignment.checked_next_power_of_two());
    fitting.and_then(|(bytes, alignment)| guest.space.allocate(bytes, alignment, true, owner)).map_or_else(
        || {
            let message = format!(
                "this needs {} of memory, and there is no room for it: the host and every simulated device share 4 GiB \
                 of addresses. Make the program's sizes smaller",
                Bytes(bytes)
            );
            guest.fail(Code::Limit, message)
        },
        Ok,
    )
}

fn free(guest: &Guest, address: u32) -> Result<()> {
    let (block, line) = (live_block(guest, address)?, guest.line());
    let adopted = [guest.space.arrays_in(address..block.end), guest.space.registered_in(address..block.end)].concat();
    let mut ended = guest.system.heap.ended.borrow_mut();
    for region in adopted {
        if let Some(id) = region.memory().map(Memory::id) {
            ended.entry(id).or_insert((region, line));
        }
    }
    guest.space.free_heap(address, line);
    Ok(())
}

fn live_block(guest: &Guest, address: u32) -> Result<Region> {
    let message = match guest.space.allocation(address) {
        Some(block @ Region { owner: Owner::Heap { .. }, freed: false, .. }) if block.start == address => {
            return Ok(block);
        }
        Some(block @ Region { freed: true, .. }) => {
            let (what, first) = (guest.label(&block), block.freed_on());
            let when = first.map_or(String::new(), |first| format!(", on line {first}"));
            let finding = Finding::new(Code::DoubleFree, guest.line(), format!("{what} was freed already{when}"));
            return Err(Box::new(Finding { related_lines: first.into_iter().collect(), ..finding }));
        }
        Some(block @ Region { owner: Owner::Runtime { .. }, .. }) => {
            let way = match guest.compiled.language {
                Language::Cuda => "`cudaFree`, or `cudaFreeHost` if it is pinned",
                Language::Hip => "`hipFree`, or `hipHostFree` if it is pinned",
                Language::Sycl => "`sycl::free`, with its queue",
            };
            format!("{} did not come from `malloc` or `new`. Free it with {way}", guest.label(&block))
        }
        Some(block @ Region { owner: Owner::Heap { .. }, .. }) => {
            format!(
                "this frees a pointer into the middle of {}. Is it `delete` where `delete[]` is meant?",
                guest.label(&block)
            )
        }
        _ => format!("this frees address {address:#x}, which did not come from `malloc` or `new`"),
    };
    guest.fail(Code::Crash, message)
}
