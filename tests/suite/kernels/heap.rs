//! `malloc` and `free` inside kernels.

use super::{Trial, both};
use dagscope::kernel::heap;
use dagscope::model::Code;

const INVOCATIONS: u32 = 8192;

fn pages_wanted(invocation: u32) -> u32 {
    (1 + invocation * 37 % 300).div_ceil(64)
}

/// Checks that the blocks are disjoint, hold their owner's mark, and are exactly what the ledger says is in use.
fn check_blocks(addresses: &[u32], storage: &[u32], pages: u32) {
    let mut is_taken = vec![false; pages as usize];
    for (invocation, &address) in (0..).zip(addresses).filter(|&(_, &address)| address != 0) {
        assert_eq!(address % 64, 0);
        for page in (address / 64..).take(pages_wanted(invocation) as usize) {
            assert!(!std::mem::replace(&mut is_taken[page as usize], true), "page {page} is in two blocks");
            assert_eq!(storage[page as usize * 16], invocation);
        }
    }
    let ledger = heap::bookkeeping(pages);
    let used = heap::used_pages(pages, &storage[ledger.start as usize..ledger.end as usize]);
    assert!(used.into_iter().flatten().eq((0..pages).filter(|&page| is_taken[page as usize])));
}

const MARK: &str = "kernel mark(addresses: no_init u32) {
    let bytes = 1u + i * 37u % 300u;
    let p = malloc(bytes);
    addresses[i] = p;
    for (var at = 0u; p != 0u && at < bytes; at += 64u) { heap[(p + at) / 4u] = i; }
}";

#[test]
fn thousands_of_blocks_never_overlap() {
    let trial = Trial::new(MARK, [INVOCATIONS, 1, 1]).array(vec![0; INVOCATIONS as usize]).heap(65_536);
    for backend in &mut both() {
        let reads = trial.results(backend);
        assert!(!reads[0].contains(&0));
        check_blocks(&reads[0], &reads[1], 65_536);
    }
}

#[test]
fn a_full_heap_gives_zero() {
    let trial = Trial::new(MARK, [INVOCATIONS, 1, 1]).array(vec![0; INVOCATIONS as usize]).heap(4000);
    for backend in &mut both() {
        let reads = trial.results(backend);
        let granted = (0..).zip(&reads[0]).filter(|&(_, &address)| address != 0);
        assert!(granted.map(|(invocation, _)| pages_wanted(invocation)).sum::<u32>() > 3600);
        assert!(reads[0].contains(&0));
        check_blocks(&reads[0], &reads[1], 4000);
    }
}

#[test]
fn freed_blocks_are_reused_with_no_race_and_no_leak() {
    let text = "kernel churn(wrong: no_init u32) {
        wrong[i] = 0u;
        for (var turn = 0u; turn < 4u; turn++) {
            let p = malloc(64u + 64u * ((i + turn) % 2u));
            if p == 0u { wrong[i] += 1u; continue; }
            heap[p / 4u] = i;
            wrong[i] += u32(heap[p / 4u] != i);
            free(p);
        }
    }";
    let trial = Trial::new(text, [4096, 1, 1]).array(vec![9; 4096]).heap(20_000);
    for backend in &mut both() {
        let reads = trial.results(backend);
        assert!(reads[0].iter().all(|&wrong| wrong == 0), "on {}", backend.kind());
        check_blocks(&[], &reads[1], 20_000);
    }
}

#[test]
fn frees_and_heap_indices_are_checked() {
    let cases = [
        ("let p = malloc(8u); free(p); free(p);", Code::DoubleFree),
        ("free(malloc(200u) + 64u);", Code::InvalidValue),
        ("free(0u); free(12345u);", Code::InvalidValue),
        ("heap[1024] = 1u;", Code::OutOfBounds),
    ];
    let mut backends = both();
    for (body, code) in cases {
        assert_eq!(Trial::new(&format!("kernel k() {{ {body} }}"), [1, 1, 1]).heap(64).fault(&mut backends).code, code);
    }
}
