//! Ledgers, allocators and the estimate.

use super::replay::Replay;
use super::{Dice, output, report};
use crate::running::Runner;
use dagscope::backend::BackendKind;
use dagscope::host::RunOptions;
use dagscope::log::Event;

const CAPACITY: u64 = 96 << 20;

fn random_program(dice: &mut Dice) -> String {
    let mut text = format!(
        "device gpu0 {{ memory: {CAPACITY} }}\nkernel two(x: no_init f32, y: no_init f32) {{ x[i] = 0.0; y[i] = 0.0; free(malloc(4u)); }}
        let q = [stream(gpu0), stream(gpu0)]; let live = []; let held = []; let net = network([900, 900, 900, 4], batch: 700)
        let x = array(f32, 900 * 700); let y = array(f32, 4 * 700)\n"
    );
    for _ in 0..60 {
        let (bytes, queue) = (4 * (1 + dice.below(1 << 23)) / dice.pick(&[1, 1, 8, 4096]) / 4 * 4, dice.below(2));
        let call = match dice.below(12) {
            0..3 => format!("live.push(malloc_device(gpu0, f32, bytes: {bytes}))"),
            3 | 4 => format!("live.push(q[{queue}].malloc_async(f32, bytes: {bytes}))"),
            5 => format!(
                "let b = buffer(f32, {bytes} / 4); q[0].launch(two(b, buffer(f32, {bytes} / 4)), over: 1); held.push(b)"
            ),
            6 => "if len(held) > 0 { held.pop() }".into(),
            7 => format!("let ws = q[{queue}].workspace(work(a: {bytes}))"),
            8 => dice.pick(&["load(net)", "evict(net)", "infer(net, x, y)"]).into(),
            9 => format!("if len(live) > 0 {{ q[{queue}].free_async(live.pop()) }}"),
            _ => "if len(live) > 0 { gpu0.free_sync(live.pop()) }".into(),
        };
        text += &format!(
            "{{ let before = gpu0.mem_info().free; print(try {{ {call} }}, before, gpu0.mem_info().free) }}\n"
        );
    }
    text
}

#[test]
fn blocks_never_overlap_and_the_ledger_balances_after_every_call() {
    let (mut runner, mut refusals) = (Runner::on(BackendKind::Dry), 0);
    for seed in 0..80 {
        let text = random_program(&mut Dice::new(seed));
        let overrides = vec![format!("allocator={}", ["first_fit", "caching"][seed as usize % 2])];
        let (mut replay, mut calls) = (Replay::default(), 0);
        for event in runner.events(&text, &RunOptions { overrides, ..RunOptions::default() }) {
            replay.apply(&event);
            let Event::Printed { text: line, .. } = &event else { continue };
            let [outcome, before, after] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let [before, after] = [before, after].map(|figure| figure.parse::<u64>().unwrap());
            assert_eq!(after + replay.used(0), CAPACITY, "seed {seed}");
            // A load that rolls back may have flushed the cache, but takes nothing.
            assert!(outcome == "ok" || after == before || (seed % 2 == 1 && after > before), "seed {seed}: {line}");
            (calls, refusals) = (calls + 1, refusals + usize::from(outcome == "out_of_memory"));
        }
        assert_eq!(calls, 60, "seed {seed}");
    }
    assert!(refusals > 200, "only {refusals} calls were refused");
}

#[test]
fn a_refusal_gives_the_request_the_free_total_the_largest_hole_and_the_cache() {
    let text = "device gpu0 { memory: 4 KiB }\nlet p = []; for n in 0..4 { p.push(malloc_device(gpu0, f32, 256)) }
        free(p[0]); free(p[2]); malloc_device(gpu0, f32, 384)";
    let message = report(text).findings.remove(0).message;
    for figure in
        ["allocate 1.5 KiB (1536 bytes)", "2 KiB (2048 bytes) of its 4 KiB", "largest hole is 1 KiB", "0 B is cached"]
    {
        assert!(message.contains(figure), "{message}");
    }
}

#[test]
fn the_estimate_counts_only_what_was_asked_for() {
    let text = "device gpu0 { memory: 1 MiB, heap: 64 KiB, reports_memory: false }\nkernel k() { free(malloc(4u)); }
        let q = stream(gpu0); let p = []; for bytes in [1000, 100, 400, 40] { p.push(malloc_device(gpu0, f32, bytes: bytes)) }
        q.launch(k(), over: 1); let ws = q.workspace(work(a: 4096)); let info = gpu0.mem_info()
        print(info.total - info.free, info.estimated, try { malloc_device(gpu0, f32, bytes: info.free) })";
    assert_eq!(output(text), ["1664 true out_of_memory"]);
}

#[test]
fn a_stream_reuses_what_it_is_about_to_free_and_another_stream_cannot() {
    let text = "device gpu0 { memory: 1 MiB }\nlet s = stream(gpu0); let p = s.malloc_async(f32, bytes: 1 MiB)
        s.fill(p, 1.0, cost: 1 ms); s.free_async(p)
        print(try { stream(gpu0).malloc_async(f32, 1) }, try { s.free_async(s.malloc_async(f32, bytes: 1 MiB)) })";
    assert_eq!(output(text), ["out_of_memory ok"]);
}

#[test]
fn memory_that_nothing_touches_costs_nothing() {
    let text = "device gpu0 { memory: 80 GiB }\nlet p = malloc_device(gpu0, f32, bytes: 79 GiB); print(gpu0.mem_info().free / 1 GiB); free(p)";
    assert_eq!(output(text), ["1"]);
}
