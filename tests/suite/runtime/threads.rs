//! Host threads, locks, schedules and deadlocks.

use super::{found, output, report};
use crate::running::Runner;
use dagscope::model::Code;
use std::collections::BTreeSet;

#[test]
fn a_deadlock_lists_the_lines_of_its_cycle() {
    let cases = [
        ("let b = buffer(f32, 4, fill: 0.0)\nlet h = host_accessor(b)\nlet again = host_accessor(b, read)", 3, vec![2]),
        ("let b = buffer(f32, 4)\nlet h = host_accessor(b)\nlet e = queue(gpu0).fill(b, 1.0)\ne.wait()", 4, vec![3, 2]),
        ("let m = mutex()\nm.lock()\nm.lock()", 3, vec![2]),
        ("let m = mutex()\nlet t = thread { m.lock() }\nt.join()\nm.lock()", 4, vec![2]),
        ("let q = queue(gpu0)\nfn task() { q.wait() }\nq.host_task(task)\nq.wait()", 2, vec![3]),
        (
            "let a = mutex(); let b = mutex()\nlet t = thread { b.lock(); work_for(1 ms)\na.lock() }\na.lock(); work_for(2 ms)\nb.lock()",
            5,
            vec![2, 3, 4],
        ),
    ];
    for (text, line, related) in cases {
        assert_eq!(found(&report(text), Code::Deadlock), [(line, related)], "{text}");
    }
}

#[test]
fn only_nested_locking_lets_a_copy_deadlock_with_a_device_wait() {
    let text =
        "let s = stream(gpu0); let a = malloc_device(gpu0, f32, 4); let b = malloc_device(gpu0, f32, 4); s.fill(a, 1.0)
        let t = thread { s.copy(b, a) }
        gpu0.synchronize()\nt.join(); s.wait(); free(a); free(b)";
    let mut runner = Runner::cpu();
    let mut deadlocks = |locking: &str| {
        let deadlocked =
            |seed: &u32| !runner.report(text, &[&format!("locking={locking}"), &format!("schedule={seed}")]).finished;
        (0..40).filter(deadlocked).count()
    };
    assert_eq!(deadlocks("ordered"), 0);
    assert!((1..40).contains(&deadlocks("nested")));
}

#[test]
fn schedules_reach_both_outcomes_of_a_race_and_each_repeats() {
    let text = "let q = queue(gpu0); let p = malloc_host(f32, 1); q.fill(p, 1.0, cost: 10 ms); q.fill(p, 2.0); q.wait(); print(p[0]); free(p)";
    let mut runner = Runner::cpu();
    let mut outputs =
        || (0..30).map(|seed| runner.report(text, &[&format!("schedule={seed}")]).output.remove(0)).collect::<Vec<_>>();
    let first = outputs();
    assert_eq!((BTreeSet::from_iter(&first).len(), &first), (2, &outputs()));
}

#[test]
fn more_host_tasks_than_threads_may_be_ready_at_once_unless_they_all_block() {
    let text = |body: &str| {
        format!(
            "let q = queue(gpu0); let m = mutex(); let count = 0; fn task() {{ {body} }}
            m.lock(); let gate = q.barrier(cost: 9 ms); for n in 0..1500 {{ q.host_task(task, after: gate) }}; q.wait(); print(count)"
        )
    };
    assert_eq!(output(&text("count += 1")), ["1500"]);
    assert_eq!(found(&report(&text("m.lock()")), Code::Limit).len(), 1);
}

#[test]
fn a_spinning_thread_lets_the_others_run() {
    assert_eq!(
        output("let go = false; let t = thread { work_for(1 ms); go = true }\nwhile !go {}\nprint(now() / 1 ms)"),
        ["1"]
    );
}

#[test]
fn a_stream_wait_does_not_shut_out_the_thread_that_it_waits_for() {
    let text = "let s = stream(gpu0); let b = buffer(f32, 1); let h = host_accessor(b); s.fill(b, 1.0)
        let t = thread { s.wait(); gpu0.synchronize() }\nwork_for(1 ms); s.barrier(); drop(h); t.join(); print(1)";
    assert_eq!(output(text), ["1"]);
}
