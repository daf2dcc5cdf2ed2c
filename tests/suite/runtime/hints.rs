//! Warnings and hints: each is given for the mistake, and not for its mended form.

use super::{found, report};
use dagscope::model::Code;

const PRELUDE: &str = "kernel put(y: write f32) { y[i] = 1.0; } kernel fresh(y: no_init f32) { y[i] = 1.0; }
kernel bump(y: read_write f32) { y[i] += 1.0; } kernel wide(x: read_write f32) { let v = x[i]; } kernel look(x: read f32) { let v = x[i]; }
let q = queue(gpu0); let s = stream(gpu0); let b = buffer(f32, 4, fill: 0.0); let a = array(f32, 4)
let p = malloc_device(gpu0, f32, 4); let pinned = malloc_host(f32, 4); s.fill(pinned, 0.0).wait(); print()
";

#[test]
fn each_is_given_on_its_line_and_only_when_it_is_certain() {
    let cases = [
        (Code::NeedlessCopy, "q.launch(put(b))", "q.launch(put(b), over: 2)"),
        (
            Code::NeedlessCopy,
            "s.copy(p, pinned)\ns.launch(fresh(p))",
            "s.copy(p, pinned); s.launch(bump(p)); s.launch(fresh(p))",
        ),
        (
            Code::NeedlessWait,
            "q.launch(bump(b)).wait()\nq.launch(bump(b))",
            "q.launch(bump(b)).wait(); print(now()); q.launch(bump(b)); q.wait()",
        ),
        (
            Code::NeedlessWait,
            "s.fill(p, 0.0); s.wait()\ns.launch(bump(p)); s.wait()",
            "q.fill(p, 0.0); q.wait(); q.launch(bump(p)); q.wait()",
        ),
        (
            Code::FalseDependency,
            "q.launch(wide(b))\nq.launch(look(b), over: 4)",
            "q.launch(look(b), over: 4); q.launch(look(b), over: 4)",
        ),
        (
            Code::FalseDependency,
            "q.launch(look(b), over: 4); q.launch(wide(b))",
            "q.launch(wide(b)); q.launch(bump(b))",
        ),
        (Code::PageableCopy, "s.copy(p, a)", "s.copy(p, pinned)"),
        (Code::UninitialisedRead, "s.launch(bump(p))", "s.launch(fresh(p)); s.launch(bump(p))"),
        (
            Code::UninitialisedRead,
            "let c = buffer(f32, 4); print(host_accessor(c, read)[0])",
            "let c = buffer(f32, 4); q.launch(put(c)); q.launch(bump(c))",
        ),
        (Code::StaleHostAccess, "let c = buffer(a); a[0] = 1.0", "let c = buffer(a[1..4]); a[0] = 1.0"),
        (Code::DoubleFree, "s.free_async(p); free(p)", "s.free_async(p)"),
    ];
    for (code, mistake, mended) in cases {
        let lines = |text| {
            found(&report(&format!("{PRELUDE}{text}")), code).into_iter().map(|(line, _)| line).collect::<Vec<_>>()
        };
        assert_eq!([lines(mistake), lines(mended)], [vec![5], vec![]], "{code}: {mistake}");
    }
}

#[test]
fn a_leak_is_reported_where_it_was_allocated() {
    let report = report("let p = malloc_device(gpu0, f32, 64)\nfree(malloc_host(f32, 4))");
    assert_eq!((found(&report, Code::Leak), report.devices[0].final_bytes), (vec![(1, vec![])], 256));
}
