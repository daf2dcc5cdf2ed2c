//! The rules of host code.

use crate::running::{Runner, errors};
use dagscope::backend::BackendKind;
use dagscope::host::RunOptions;
use dagscope::log::{Event, History, MemoryEvent};
use dagscope::model::Code;

const BUMP: &str = "kernel bump(y: read_write f32) { y[i] += 1.0; }; let q = queue(gpu0)\n";

#[track_caller]
fn prints(cases: &[(&str, &str)]) {
    let mut runner = Runner::cpu();
    for (text, expected) in cases {
        assert_eq!(runner.output(&format!("{BUMP}{text}")).join("|"), *expected, "{text}");
    }
}

#[test]
fn numbers_sizes_and_durations_have_their_values() {
    prints(&[
        ("print(1_000, 0x10, 1e-3, 2.0f, 4u)", "1000 16 0.001 2.0 4"),
        (
            "print(512 B, 64 KiB, 256MiB, 1.5 GiB, 2 kb, 20 ns, 5 us, 2 ms)",
            "512 65536 268435456 1610612736 2000 20 5000 2000000",
        ),
        ("print(7 / 2, -7 / 2, -7 % 3, 7 / 2.0, 1 + 2 * 3, 1 << 4 | 1, ~0, 6 & 3 ^ 1)", "3 -3 -1 3.5 7 17 -1 3"),
        ("print(1 == 1.0, 1 < 2 && !false, 2 > 3 ? 1 : 0, \"a\" < \"b\", 0..1 + 2)", "true true 0 true 0..3"),
        ("print(false && 1 / 0 == 0, true || 1 / 0 == 0)", "false true"),
        ("let a = array(f32, [0.1, 2]); print(a, a[0], -a[0], 0.1 + 0.2)", "[0.1, 2.0] 0.1 -0.1 0.30000000000000004"),
        (
            "print(array(i32, [-1]), array(u32, 2, fill: 4294967295), iota(f32, 2))",
            "[-1] [4294967295, 4294967295] [0.0, 1.0]",
        ),
    ]);
}

#[test]
fn the_shortcut_for_plain_numbers_agrees_with_the_general_path() {
    // A variable that a thread shares is never on the shortcut.
    let mut runner = Runner::cpu();
    let operands = ["0", "7", "-3", "64", "9223372036854775807", "0.0", "2.5", "true"];
    for operator in ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"] {
        let mut text = String::new();
        for (left, right) in operands.iter().flat_map(|left| operands.map(|right| (left, right))) {
            let update = format!("print(try {{ x {operator}= {right} }}, x)");
            text += &format!("{{ let x = {left}; {update} }}; {{ let x = {left}; thread {{ {update} }}.join() }}\n");
        }
        let output = runner.output(&text);
        assert_eq!(output.len(), 2 * operands.len().pow(2));
        output.chunks(2).for_each(|pair| assert_eq!(pair[0], pair[1], "{operator}"));
    }
}

#[test]
fn built_in_functions_compute() {
    prints(&[
        ("print(len([1, 2]), len(2..9), len(\"né\"), len(buffer(f32, 5)[1..3]))", "2 7 2 2"),
        (
            "print(min(3, 1, 2), max([1, 2.5]), max(3, 0.5), sum(0..5), sum(iota(f32, 4)), sum([]))",
            "1 2.5 3.0 10 6.0 0",
        ),
        ("print(abs(-2), sqrt(9), int(-2.9), float(2), int(\"12\"), str(1.0) + \"!\")", "2 3.0 -2 2.0 12 1.0!"),
        (
            "print(random(u32, 9, seed: 1) == random(u32, 9, seed: 1), random(u32, 9, seed: 1) == random(u32, 9, seed: 2))",
            "true false",
        ),
        ("let r = random(f32, 1000); print(min(r) >= 0 && max(r) < 1 && abs(sum(r) - 500) < 50)", "true"),
        ("let sum = sum([1, 2]); print(sum, sum([sum, 1]))", "3 4"),
        ("print(iota(i32, 4)[1..3] == [1, 2], [[1], \"a\"] == [[1.0], \"a\"], [1] != [1, 2])", "true true true"),
        ("print(devices, len(devices), devices[0] == gpu0, q.device)", "[gpu0] 1 true gpu0"),
    ]);
}

#[test]
fn control_flow_and_functions_work() {
    prints(&[
        ("for v in 0..9 { if v == 1 { continue } else if v == 3 { break }; print(v) }", "0|2"),
        ("let n = 3; while n > 0 { n -= 1 }; for v in iota(i32, 2) { print(n + v) }", "0|1"),
        ("fn fib(n) { if n < 2 { return n }; return fib(n - 1) + fib(n - 2) }; print(fib(15))", "610"),
        ("fn f(a, b, c) { return [a, b, c] }; print(f(1, c: 3, b: 2))", "[1, 2, 3]"),
        ("fn add(l) { l.push(top) }; let top = 4; let l = []; add(l); l[0] *= 2; print(l, l.pop(), l)", "[] 8 []"),
        ("fn twice(f, x) { return f(f(x)) }; print(twice(sqrt, 16))", "2.0"),
        ("let x = 1; { let x = 2; print(x) }; print(x)", "2|1"),
        ("let l = [1]; l.push(l); print(l, l == l)", "[1, [...]] true"),
    ]);
}

#[test]
fn try_yields_the_code_and_leaves_no_finding() {
    prints(&[
        (
            "print(try { }, try { assert(false) }, try { 1 / 0 }, try { [1][1] })",
            "ok assertion invalid_value out_of_bounds",
        ),
        ("print(try { nobody }, try { 1 + \"a\" }, try { len(1, 2) })", "name type type"),
        ("fn f(n) { if n == 0 { assert(false) }; f(n - 1) }; print(1, try { f(5) }, 2)", "1 assertion 2"),
        ("fn f() { try { return 1 } }; print(try { f(); assert(false) })", "assertion"),
        (
            "for v in 0..3 { try { if v == 0 { continue }; break } }; print(try { print(try { 1 / 0 }) })",
            "invalid_value|ok",
        ),
        ("let a = array(f32, 1); try { let b = buffer(a); q.launch(bump(b)); assert(false) }; print(a)", "[1.0]"),
        (
            "print(try { q.launch(bump(buffer(i32, 1))) }, try { q.launch(bump(1)) }, try { q.launch(bump) })",
            "type type type",
        ),
    ]);
}

#[test]
fn errors_have_their_code_and_line() {
    let mut runner = Runner::cpu();
    let cases = [
        ("let x = (1", Code::Syntax),
        ("print(y)", Code::Name),
        ("let x = 1; drop(x); print(x)", Code::Name),
        ("fn f() { print(late) }; f(); let late = 1", Code::Name),
        ("if \"a\" { }", Code::Type),
        ("gpu0.wait()", Code::Type),
        ("array(i32, 1)[0] = 0.5", Code::Type),
        ("print(buffer(f32, 1)[0])", Code::Type),
        ("array(u32, 1)[0] = -1", Code::InvalidValue),
        ("print(9223372036854775807 + 1)", Code::InvalidValue),
        ("print(1.0 / 0)", Code::InvalidValue),
        ("array(f32, -1)", Code::InvalidValue),
        ("print(array(f32, 4)[-1])", Code::OutOfBounds),
        ("let list = [1]; print(list[-1])", Code::OutOfBounds),
        ("let list = [1]; print(list[1])", Code::OutOfBounds),
        ("buffer(f32, 4)[2..5]", Code::OutOfBounds),
        ("assert(1 > 2)", Code::Assertion),
    ];
    for (text, code) in cases {
        let report = runner.report(&format!("\n{text}"), &[]);
        assert_eq!((errors(&report), report.finished), (vec![(code, 2)], false), "{text}");
    }
}

fn deaths(text: &str) -> Vec<String> {
    let history: History = Runner::cpu().events(text, &RunOptions::default()).into_iter().collect();
    let death = |(_, event)| match event {
        Event::Memory(MemoryEvent::Ended { memory }) => Some(history.memory_label(memory)),
        Event::Printed { text, .. } => Some(text),
        _ => None,
    };
    history.events(0..history.last_step()).filter_map(death).collect()
}

#[test]
fn buffers_die_with_their_last_reference_newest_first() {
    let make = "let a = buffer(f32, 1); let b = buffer(f32, 1); let c = buffer(f32, 1)";
    assert_eq!(deaths(make), ["c", "b", "a"]);
    assert_eq!(deaths(&format!("{{ {make} }}; print(0)")), ["c", "b", "a", "0"]);
    assert_eq!(deaths(&format!("fn f() {{ {make}; return b }}; let kept = f(); print(0)")), ["c", "a", "0", "b"]);
    assert_eq!(
        deaths(&format!("{make}; let part = a[0..1]; drop(a); drop(b); print(0); part = 0")),
        ["b", "0", "a", "c"]
    );
    assert_eq!(
        deaths(&format!("{make}; let h = host_accessor(c, no_init); drop(c); print(0); drop(h)")),
        ["0", "c", "b", "a"]
    );
    assert_eq!(deaths(&format!("let l = []; l.push(l); {{ {make}; l.push(a) }}; print(0)")), ["c", "b", "0", "a"]);
    assert_eq!(deaths(&format!("{make}; assert(false)")), [""; 0]);
}

#[test]
fn memory_takes_the_name_of_its_first_variable() {
    let text = "fn f(parameter) { }; let first = buffer(f32, 1); let second = first; f(buffer(f32, 1))
        let unused = buffer(f32, 1, name: \"given\"); let later = 0; later = buffer(f32, 1)";
    assert_eq!(deaths(text), ["parameter", "later", "given", "first"]);
}

#[test]
fn threads_share_variables_and_take_turns() {
    prints(&[
        ("{ let n = 0; let t = thread { n += 1; thread { n += 1 }.join() }; t.join(); print(n) }", "2"),
        ("for v in 0..2 { thread { work_for((2 - v) * 1 us); print(v) } }", "1|0"),
        ("let stop = false; thread { work_for(5 us); stop = true }; while !stop { }; print(stop)", "true"),
        ("for v in 0..2500 { }; print(now())", "2000"),
        (
            "let m = mutex(); m.lock(); thread { m.lock(); print(2); m.unlock() }; work_for(1 ms); print(1); m.unlock()",
            "1|2",
        ),
    ]);
}

#[test]
fn a_host_task_gets_its_buffers_as_accessors() {
    prints(&[
        (
            "fn show(tag, h) { h[0] *= 10; print(tag, h) }; let b = buffer(f32, 1, fill: 1)
            q.launch(bump(b)); q.host_task(show, \"task\", read_write(b)); q.launch(bump(b)); print(host_accessor(b, read))",
            "task [20.0]|[21.0]",
        ),
        ("q.host_task(print, 1, read(buffer(f32, 1, fill: 2)))", "1 [2.0]"),
        ("let seen = []; fn note() { seen.push(1); print(seen) }; q.host_task(note, cost: 1 ms)", "[1]"),
    ]);
}

#[test]
fn unknown_values_spread_on_dry_and_cannot_steer() {
    let start = format!("{BUMP}let b = buffer(f32, 2, fill: 0); q.launch(bump(b)); let h = host_accessor(b, read)\n");
    let mut runner = Runner::on(BackendKind::Dry);
    let spread = "assert(h[0] == 7); print(h, h[0] * 2, sum(h), int(h[0]) > 1, array(f32, [1, h[0]]), array(f32, 1, fill: h[0]))";
    assert_eq!(runner.output(&format!("{start}{spread}")), ["[?, ?] ? ? ? [1.0, ?] [?]"]);
    for steering in
        ["if h[0] > 0 { }", "array(f32, int(h[0]))", "try { while h[0] < 1 { } }", "for v in 0..int(h[0]) { }"]
    {
        assert_eq!(errors(&runner.report(&format!("{start}{steering}"), &[])), [(Code::InvalidValue, 3)], "{steering}");
    }
}

#[test]
fn statements_are_logged_with_their_line_and_depth() {
    let events = Runner::cpu().events("fn f() {\n  print(1)\n}\nf()\nprint(2)", &RunOptions::default());
    let place = |event: &Event| match event {
        Event::Statement { site, depth, .. } => Some((site.line.number, *depth)),
        _ => None,
    };
    assert_eq!(events.iter().filter_map(place).collect::<Vec<_>>(), [(4, 0), (2, 1), (5, 0)]);
}

#[test]
fn a_command_has_the_line_of_its_own_call() {
    let text = format!("{BUMP}fn make() {{\n  return buffer(f32, 1, fill: 0)\n}}\nq.launch(\n  bump(make()),\n)");
    let commands = Runner::cpu().report(&text, &[]).commands.unwrap();
    assert_eq!(commands.iter().find(|command| &*command.label == "bump").unwrap().line, 5);
}

#[test]
fn a_shift_that_loses_bits_is_an_overflow() {
    prints(&[
        ("print(try { 3 << 62 }, try { 1 << 63 }, try { -3 << 62 })", "invalid_value invalid_value invalid_value"),
        ("print(1 << 62, -1 << 63, 0 << 63)", "4611686018427387904 -9223372036854775808 0"),
    ]);
}

#[test]
fn adding_to_a_string_changes_no_other() {
    prints(&[
        (
            "let a = str(1); let b = a + \"é\"; let c = a + \"x\"; a += a; print(a, b, c, b + b, len(b))",
            "11 1é 1x 1é1é 2",
        ),
        (
            "let s = \"\"; let all = []; for n in 0..3 { s += str(n); all.push(s) }; print(all, s[1..3])",
            "[0, 01, 012] 12",
        ),
    ]);
}
