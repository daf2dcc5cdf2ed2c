//! The benchmark's programs, each for a number of commands. The buffer ones match `dpcpp.cpp`.

type Pattern = (&'static str, fn(u64) -> String);

pub const BUFFERS: [Pattern; 3] = [("chain", chain), ("readers", readers), ("stencil", stencil)];
pub const EXPLICIT: [Pattern; 3] = [("chain", explicit_chain), ("fan-in", fan_in), ("independent", independent)];

const PRELUDE: &str = "kernel bump(a: read_write u32) { a[0] += 1u; }
kernel look(a: read u32) { let seen = a[0]; }
let q = queue(gpu0)
let b = buffer(u32, 1, fill: 1)";

fn chain(count: u64) -> String {
    format!(
        "{PRELUDE}
        for n in 0..{count} {{ q.launch(bump(b)) }}
        q.wait()
        assert(host_accessor(b, read)[0] == {count} + 1)"
    )
}

fn readers(count: u64) -> String {
    format!(
        "{PRELUDE}
        for n in 0..{count} {{ q.launch(look(b), over: 1) }}
        q.wait()"
    )
}

fn stencil(count: u64) -> String {
    format!(
        "{PRELUDE}
        kernel blend(left: read u32, middle: read u32, right: read u32, out: write u32) {{
            out[0] = left[0] + middle[0] + right[0];
        }}
        let cells = []
        for n in 0..64 {{ cells.push(buffer(u32, 1, fill: 1)) }}
        for n in 0..{count} {{
            let i = n % 32
            let from = n / 32 % 2 * 32
            q.launch(blend(cells[from + (i + 31) % 32], cells[from + i], cells[from + (i + 1) % 32], cells[32 - from + i]))
        }}
        q.wait()"
    )
}

pub fn waited(count: u64) -> String {
    format!(
        "{PRELUDE}
        for n in 0..{count} {{ q.launch(bump(b)).wait() }}"
    )
}

fn explicit(count: u64, body: &str) -> String {
    format!(
        "{PRELUDE}
        let p = malloc_device(gpu0, u32, {count})
        let e = q.fill(p, 0)
        {body}
        q.wait()
        free(p)"
    )
}

fn explicit_chain(count: u64) -> String {
    explicit(count, &format!("for n in 0..{count} {{ e = q.launch(bump(p[0..1]), after: e) }}"))
}

/// Half of the commands write one element each, and after a barrier the other half read them all.
fn fan_in(count: u64) -> String {
    let body = format!(
        "for n in 0..{count} / 2 {{ q.launch(bump(p[n..n + 1]), after: e) }}
        q.barrier()
        for n in 0..{count} / 2 {{ q.launch(look(p), over: 1) }}"
    );
    explicit(count, &body)
}

fn independent(count: u64) -> String {
    explicit(count, &format!("e.wait(); for n in 0..{count} {{ q.launch(bump(p[n..n + 1])) }}"))
}
