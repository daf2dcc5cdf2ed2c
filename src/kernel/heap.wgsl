// The heap has pages of 64 bytes. Page 0 is never given out, so that address 0 can mean "no room".
// No invocation ever waits for another: one that loses a race for some pages looks for others.

// The ledger starts with a hint of where free pages begin, and a count of the pages in use.
const heap_cursor = 0u;
const heap_used = 1u;
// Then comes a bit for each page, and then, for each page, the length of the block that starts there.
const heap_bits = 2u;
const heap_freed = 0xffffffffu;

fn malloc(bytes: u32) -> u32 {
    let pages = arrayLength(&heap) / 16u;
    let count = max(1u, bytes / 64u + min(1u, bytes % 64u));
    while count + atomicLoad(&heap_ledger[heap_used]) < pages {
        // Invocations that allocate at once each start from a place of their own.
        let hint = min(atomicAdd(&heap_ledger[heap_cursor], count), pages) + 1u;
        let first = heap_find(hint, count, pages);
        if first == 0u {
            atomicStore(&heap_ledger[heap_cursor], 0u);
            break;
        }
        if heap_claim(first, first + count) {
            atomicAdd(&heap_ledger[heap_used], count);
            atomicStore(&heap_ledger[heap_length_slot(first, pages)], count);
            if first != hint {
                atomicStore(&heap_ledger[heap_cursor], first + count - 1u);
            }
            return first * 64u;
        }
    }
    return 0u;
}

fn free(address: u32) {
    if address == 0u {
        return;
    }
    let pages = arrayLength(&heap) / 16u;
    let first = address / 64u;
    var count = 0u;
    if address % 64u == 0u && first < pages {
        count = atomicExchange(&heap_ledger[heap_length_slot(first, pages)], heap_freed);
    }
    if count == 0u || count == heap_freed {
        heap_bad_free(count == heap_freed, address);
        return;
    }
    heap_recycle(first * 16u, count * 16u);
    atomicSub(&heap_ledger[heap_used], count);
    heap_release(first, first + count);
    atomicMin(&heap_ledger[heap_cursor], first - 1u);
}

// The back end makes this report the fault.
fn heap_bad_free(twice: bool, address: u32) {}

// The race check makes this forget who has touched these words.
fn heap_recycle(start: u32, words: u32) {}

fn heap_length_slot(page: u32, pages: u32) -> u32 {
    return heap_bits + (pages + 31u) / 32u + page;
}

// The bits for the pages from `page` up to `end`, as far as they lie in the word of `page`.
fn heap_mask(page: u32, end: u32) -> u32 {
    return (0xffffffffu >> (32u - min(32u, end - page))) << (page % 32u);
}

// The first of `count` free pages in a row, looking from `hint` on and then from the start; 0 if there are none.
fn heap_find(hint: u32, count: u32, pages: u32) -> u32 {
    var first = hint;
    var page = hint;
    var wrapped = false;
    while !wrapped || first < hint {
        if first + count > pages {
            if wrapped {
                break;
            }
            wrapped = true;
            first = 1u;
            page = 1u;
            continue;
        }
        let word = atomicLoad(&heap_ledger[heap_bits + page / 32u]);
        let taken = word & heap_mask(page, first + count);
        if taken == 0u {
            page = (page | 31u) + 1u;
            if page >= first + count {
                return first;
            }
        } else {
            let last = firstLeadingBit(taken);
            first = (page & ~31u) + min(32u, last + countTrailingZeros(~word >> last));
            page = first;
        }
    }
    return 0u;
}

// Takes all the pages or none. Claims go upwards, so of those that collide the furthest one succeeds.
fn heap_claim(first: u32, end: u32) -> bool {
    for (var page = first; page < end; page = (page | 31u) + 1u) {
        let mask = heap_mask(page, end);
        let before = atomicOr(&heap_ledger[heap_bits + page / 32u], mask);
        if (before & mask) != 0u {
            atomicAnd(&heap_ledger[heap_bits + page / 32u], before | ~mask);
            heap_release(first, page);
            return false;
        }
    }
    return true;
}

fn heap_release(first: u32, end: u32) {
    for (var page = first; page < end; page = (page | 31u) + 1u) {
        atomicAnd(&heap_ledger[heap_bits + page / 32u], ~heap_mask(page, end));
    }
}
