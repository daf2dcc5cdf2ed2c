//! Programs whose shape, rather than their number of commands, can make a runtime slow.

/// A name, the larger of the two sizes that are compared, and the program at a size.
pub type Shape = (&'static str, u64, fn(u64) -> String);

pub const PRELUDE: &str = "kernel bump(y: read_write f32) { y[i] += 1.0; }
kernel add(x: read f32, y: read_write f32) { y[i] += x[i]; }
kernel look(x: read f32) { let seen = x[i]; }
let q = queue(gpu0)
let ordered = queue(gpu0, in_order: true)
let kept = []
";

pub const SHAPES: [Shape; 13] = [
    ("refusals by a fragmented cache", 20_000, |n| {
        format!(
            "set allocator = caching
            for k in 0..2 * {n} {{ kept.push(malloc_device(gpu0, f32, 1)) }}
            for k in 0..{n} {{ free(kept[2 * k]) }}
            for k in 0..{n} {{ try {{ malloc_device(gpu0, f32, bytes: 2 GiB) }} }}
            for k in 0..{n} {{ free(kept[2 * k + 1]) }}"
        )
    }),
    ("device waits beside idle streams", 100_000, |n| {
        format!("for k in 0..{n} {{ kept.push(stream(gpu0)) }}; for k in 0..{n} / 250 {{ gpu0.synchronize() }}")
    }),
    ("a new stream and a device wait in each round", 30_000, |n| {
        format!(
            "let p = malloc_device(gpu0, f32, 1)
            for k in 0..{n} {{ let s = stream(gpu0); kept.push(s); s.fill(p, 0); gpu0.synchronize() }}
            free(p)"
        )
    }),
    ("failures, each waited for", 30_000, |n| {
        format!(
            "for k in 0..{n} {{ kept.push(q.barrier(fail: true)) }}
            work_for(1 s)
            for e in kept {{ try {{ e.wait() }} }}"
        )
    }),
    ("live accessors", 30_000, |n| {
        format!("let b = buffer(f32, 4, fill: 0); for k in 0..{n} {{ kept.push(host_accessor(b, read)) }}")
    }),
    ("live workspaces", 16_000, |n| {
        format!(
            "ordered.set_workspace(malloc_device(gpu0, f32, bytes: 64 MiB))
            for k in 0..{n} {{
                let ws = ordered.workspace(work(a: 640, b: 64))
                kept.push(ws)
                ordered.fill(ws.item(\"a\", f32), 0)
            }}"
        )
    }),
    ("unordered reads of ever longer prefixes", 10_000, |n| {
        explicit(2 * n, &format!("for k in 1..{n} {{ q.launch(add(p[0..k], p[{n} + k..{n} + k + 1])) }}"))
    }),
    ("a tile, then the whole", 10_000, |n| {
        let round = "ordered.launch(bump(p[k..k + 1]))\nordered.launch(look(p), over: 1)";
        explicit(n, &format!("for k in 0..{n} {{ {round} }}"))
    }),
    ("ranges with a large leaf limit", 10_000, |n| {
        format!(
            "set tracking = ranges
            set leaf_limit = 1000000
            let b = buffer(f32, 2 * {n}, fill: 0)
            for k in 0..{n} {{ q.launch(bump(b[2 * k..2 * k + 1])) }}
            assert(sum(host_accessor(b, read)) == {n})"
        )
    }),
    ("a launch on each line, in order", 30_000, |n| explicit(1, &"ordered.launch(bump(p))\n".repeat(n as usize))),
    ("a launch on each line, unordered", 30_000, |n| {
        explicit(n, &(0..n).map(|k| format!("q.launch(bump(p[{k}..{k} + 1]))\n")).collect::<String>())
    }),
    ("a launch on each line, on a buffer", 30_000, |n| {
        format!("let b = buffer(f32, 1, fill: 0)\n{}", "q.launch(bump(b))\n".repeat(n as usize))
    }),
    ("appending to a string", 1_000_000, |n| {
        format!("let s = \"\"; for k in 0..{n} {{ s += \"abcdefgh\" }}; assert(len(s) == 8 * {n})")
    }),
];

fn explicit(elements: u64, body: &str) -> String {
    format!("let p = malloc_device(gpu0, f32, {elements})\nq.fill(p, 0).wait()\n{body}\ngpu0.synchronize()\nfree(p)")
}
