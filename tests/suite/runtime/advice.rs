//! What findings say, and the ones that need a whole program to show.

use super::{found, output, report};
use dagscope::model::Code;

const PRELUDE: &str = "device gpu0 { }; device gpu1 { }; kernel bump(y: read_write f32) { y[i] += 1.0; }
let q = queue(gpu0, in_order: true); let s = stream(gpu0); let other = stream(gpu0); let a = array(f32, 4)
let p = malloc_device(gpu0, f32, 4); let r = malloc_device(gpu0, f32, 4); s.fill(p, 0); s.fill(r, 0); s.wait(); print()
";

fn messages(text: &str, code: Code) -> Vec<String> {
    let findings = report(&format!("{PRELUDE}{text}")).findings;
    let errors: Vec<_> =
        findings.iter().filter(|it| matches!(it.code, Code::Syntax | Code::Name | Code::Type)).collect();
    assert!(errors.is_empty(), "{errors:?}");
    findings.into_iter().filter(|finding| finding.code == code).map(|finding| finding.message).collect()
}

/// Each mistake gives one finding that says `words`, and each of the mended forms gives none.
#[track_caller]
fn check(code: Code, mistakes: &[(&str, &str)], mended: &[&str]) {
    for (text, words) in mistakes {
        let messages = messages(text, code);
        assert!(matches!(&messages[..], [only] if only.contains(words)), "{text}\n{messages:#?}");
    }
    mended.iter().for_each(|text| assert_eq!(messages(text, code), [""; 0], "{text}"));
}

#[test]
fn a_use_after_free_is_told_what_would_mend_it() {
    let mistakes = [
        ("free(p); s.launch(bump(p))", "has already freed. Move the free down"),
        ("s.free_async(p); s.launch(bump(p))", "has already freed. Move the free down"),
        ("s.barrier(cost: 1 ms); s.free_async(p); other.launch(bump(p))", "has already freed. Move the free down"),
        ("s.launch(bump(p)); free(p)", "Wait for the command before the free"),
        ("s.barrier(cost: 1 ms); s.launch(bump(p)); free(p)", "Wait for the command before the free"),
        ("s.launch(bump(p)); other.free_async(p)", "to the free as `after:`"),
        ("let m = s.malloc_async(f32, 4); free(m)", "frees `m`, and nothing orders that after its allocation"),
    ];
    check(Code::UseAfterFree, &mistakes, &["s.launch(bump(p)).wait(); free(p)"]);
}

#[test]
fn an_allocation_is_not_said_to_write() {
    let late = "s.barrier(cost: 1 ms); let m = s.malloc_async(f32, 4); other.fill(m, 0)";
    let words = "writes `m`, and nothing orders that after its allocation in queue order on line 4";
    check(Code::Race, &[("let m = s.malloc_async(f32, 4); other.fill(m, 0)", words), (late, words)], &[]);
}

#[test]
fn a_deadlock_names_its_mutexes_and_its_own_cure() {
    let crossed = "let m = mutex(); let n = mutex(); thread { n.lock(); work_for(1 ms); m.lock() }
        m.lock(); work_for(1 ms); n.lock()";
    let mistakes = [
        ("let m = mutex(); m.lock(); m.lock()", "`m` locked on line 4, which waits for thread 1. A thread cannot lock"),
        ("let m = mutex(); m.lock(); thread { m.lock() }.join()", "Unlock the mutex before waiting"),
        (crossed, "the mutex `m`"),
        (crossed, "the mutex `n`"),
        (crossed, "in one order"),
    ];
    check(Code::Deadlock, &mistakes, &[]);
}

#[test]
fn a_kernel_call_that_is_not_launched_is_a_warning() {
    let mended = ["s.launch(bump(p))", "let calls = [bump(p)]; s.launch(calls[0]); calls.pop()"];
    check(Code::UnlaunchedKernel, &[("bump(p)", "`q.launch(bump(...))`")], &mended);
}

#[test]
fn relying_on_cudas_rule_for_a_sycl_queues_copy_is_a_warning() {
    let (upload, download) = ("may send the new values", "returns at once");
    let mistakes = [
        ("q.copy(p, a); a[0] = 1", upload),
        ("q.barrier(cost: 1 ms); q.copy(p, a); a[0] = 1", upload),
        ("q.copy(p, a); work_for(1 s); free(a)", upload),
        ("let b = buffer(f32, 4); q.copy(b, a); a[0] = 1", upload),
        ("q.copy(a, p); print(a); free(p)", download),
        ("q.copy(a, p); other.wait(); work_for(1 s); print(a[3])", download),
        ("q.copy(a, p); q.copy(array(f32, 4), r); print(a)", download),
        ("q.copy(a, p); free(p)", download),
    ];
    let mended = [
        "q.copy(p, a).wait(); a[0] = 1; q.copy(a, p).wait(); print(a); free(p)",
        "q.copy(p, a); q.copy(a, p); q.wait(); a[0] = 1",
        "q.copy(a, p); q.barrier().wait(); print(a)",
        "q.copy(a, p); gpu0.synchronize(); print(a)",
        "q.copy(p, a); print(a)",
        "q.copy(p[0..2], a[0..2]); a[2] = 1",
        "s.copy(p, a); a[0] = 1; s.copy(a, p); print(a)",
        "let net = network([4, 4], batch: 1); load(net); let run = infer(net, a, array(f32, 4)); a[0] = 1; run.wait()",
    ];
    check(Code::UnportableCopy, &mistakes, &mended);
}

#[test]
fn a_wait_that_covers_nothing_names_the_busy_one() {
    let far = "let far = stream(gpu1); far.barrier(cost: 1 ms);";
    let mistakes = [
        (&*format!("{far} gpu0.synchronize()"), "gpu0 has no work to wait for, while stream `far` of gpu1 is busy"),
        ("other.launch(bump(p)); s.wait()", "stream `s` of gpu0 has no work to wait for, while stream `other`"),
        ("q.launch(bump(p)); gpu0.default_stream.wait()", "the default stream of gpu0 has no work"),
    ];
    let mended = [
        "s.wait()",
        "other.launch(bump(p)); gpu0.default_stream.wait()",
        "s.barrier(); work_for(1 ms); other.launch(bump(p)); s.wait()",
        &format!("{far} gpu1.synchronize(); gpu0.synchronize()"),
    ];
    check(Code::EmptyWait, &mistakes, &mended);
}

#[test]
fn a_blocking_free_that_holds_up_independent_work_is_a_hint() {
    let first = "let t = malloc_device(gpu0, f32, 4); s.launch(bump(p), cost: 1 ms); gpu0.free_sync(t)\n";
    let then = |text| format!("{first}{text}");
    let mended = ["other.launch(bump(p))", "s.launch(bump(r))", "print(now()); other.launch(bump(r))"].map(then);
    check(Code::NeedlessWait, &[(&then("other.launch(bump(r))"), "`free_async`")], &mended.each_ref().map(|it| &**it));
}

#[test]
fn unordered_host_tasks_that_change_one_thing_are_a_warning() {
    let two = |body: &str, queue: &str, after: &str| {
        format!(
            "let total = 0; let list = [0, 0]; let m = mutex(); let b = buffer(f32, 1, fill: 0)
            fn task(k, h) {{ {body} }}
            let first = {queue}.host_task(task, 0, read(b)); {queue}.host_task(task, 1, read(b){after})"
        )
    };
    let unordered = |body| two(body, "queue(gpu0)", "");
    let mistakes =
        [("total += 1", "`total`"), ("total = k", "`total`"), ("list.push(k)", "`list`"), ("list[0] = k", "item")]
            .map(|(body, words)| (unordered(body), words));
    let mended = [
        unordered("list[k] = total"),
        unordered("let own = []; own.push(k); let n = 0; n += 1"),
        unordered("m.lock(); total += 1; list.push(k); m.unlock()"),
        two("total += 1", "q", ""),
        two("total += 1", "queue(gpu0)", ", after: first"),
        unordered("total += 1").replace("read(b)", "read_write(b)"),
    ];
    let mistakes = mistakes.each_ref().map(|(text, words)| (&**text, *words));
    check(Code::HostRace, &mistakes, &mended.each_ref().map(|it| &**it));
}

#[test]
fn what_is_discarded_is_uninitialised_until_it_is_written_again() {
    let then = |text| format!("let b = buffer(f32, 4, fill: 1); fn nothing(h) {{ }}\n{text}\nq.launch(bump(b))");
    let discards = ["host_accessor(b, no_init)", "q.host_task(nothing, no_init(b))"].map(then);
    let mended = [
        "host_accessor(b, write)",
        "{ let h = host_accessor(b, no_init); for k in 0..4 { h[k] = 1 } }",
        "host_accessor(b, no_init); q.fill(b, 0)",
        "q.host_task(nothing, no_init(b)); q.fill(b, 0)",
        "host_accessor(b[0..2], no_init)",
    ];
    let mistakes = discards.each_ref().map(|text| (&**text, "since line 5 discarded"));
    check(Code::UninitialisedRead, &mistakes, &mended.map(then).each_ref().map(|it| &**it));
}

#[test]
fn a_read_that_races_with_the_first_write_is_only_a_race() {
    let fresh = "let m = malloc_device(gpu0, f32, 4); s.barrier(cost: 1 ms);";
    let raced = format!("{fresh} s.fill(m, 0); other.launch(bump(m))");
    check(Code::UninitialisedRead, &[(&format!("{fresh} s.launch(bump(m)); s.fill(m, 0)"), "`m`")], &[&raced]);
    assert_eq!(messages(&raced, Code::Race).len(), 1);
}

#[test]
fn streams_that_are_reused_strand_nothing_in_the_cache() {
    let rounds = |lanes: &str| {
        format!(
            "set allocator = caching
            for n in 0..4 {{ for lane in {lanes} {{ lane.free_async(lane.malloc_async(f32, 4)) }}; gpu0.synchronize() }}"
        )
    };
    check(Code::StrandedCache, &[(&rounds("[stream(gpu0)]"), "reuse them")], &[&rounds("[s, other]")]);
}

#[test]
fn a_full_cache_waits_for_pending_frees_only_when_it_must() {
    let time_to_allocate = |size: &str| {
        output(&format!(
            "set allocator = caching; device gpu0 {{ memory: 64 MiB }}; let side = stream(gpu0)
            side.barrier(cost: 5 ms); side.free_async(malloc_device(gpu0, f32, bytes: 40 MiB))
            print(try {{ free(malloc_device(gpu0, f32, bytes: {size})) }}, now() / 1 ms)"
        ))
    };
    assert_eq!(["20 MiB", "60 MiB", "70 MiB"].map(time_to_allocate), [["ok 0"], ["ok 5"], ["out_of_memory 5"]]);
}

#[test]
fn a_device_wait_beside_many_streams_still_waits_for_each() {
    let text = "let all = []; for n in 0..100 { all.push(stream(gpu0)) }; let p = malloc_host(f32, 2)
        all[70].fill(p[0..1], 1, cost: 2 ms); all[3].fill(p[1..2], 2, cost: 1 ms)
        gpu0.synchronize(); print(p, now() / 1 ms); free(p)";
    assert_eq!(output(text), ["[1.0, 2.0] 2"]);
}

#[test]
fn a_wait_raises_only_the_failures_that_it_covers() {
    let text = "let q = queue(gpu0); let b = buffer(f32, 1, fill: 0); let events = []; kernel look(x: read f32) { }
        set leaf_limit = 1000; for n in 0..600 { events.push(q.launch(look(b), over: 1, fail: true)) }
        for n in 0..200 { assert(try { events[n * 3 % 599].wait() } == \"launch_failed\") }
        assert(try { events[3].wait() } == \"ok\")
        q.wait()";
    let report = report(text);
    assert_eq!(found(&report, Code::LaunchFailed), [(5, vec![2])]);
    assert!(report.findings[0].message.contains("as did 399 more"), "{:?}", report.findings);
}
