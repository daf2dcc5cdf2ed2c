//! Each limit gives its finding, and input just below it works.

use crate::running::{Runner, dagscope, errors};
use dagscope::backend::BackendKind;
use dagscope::host::RunOptions;
use dagscope::lang::SOURCE_LIMIT;
use dagscope::model::{Code, Limits, MIB};
use serde_json::Value;

/// The errors' codes and messages. The command has a stack of known size, where a test's thread has not.
fn refusals(text: &str, flags: &[&str]) -> Vec<String> {
    let report = dagscope(&[&["run", "-", "--json", "--summary"], flags].concat(), text).json();
    let errors = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    errors.map(|finding| format!("{}: {}", text(&finding["code"]), text(&finding["message"]))).collect()
}

#[track_caller]
fn is_refused(text: &str, flags: &[&str], words: &str) {
    let refusals = refusals(text, flags);
    assert!(refusals.last().is_some_and(|last| last.starts_with("limit: ") && last.contains(words)), "{refusals:?}");
}

#[track_caller]
fn works(text: &str, flags: &[&str]) {
    assert_eq!(refusals(text, flags), [""; 0]);
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn source_text_has_a_limit() {
    works(&format!("//{}", " ".repeat(SOURCE_LIMIT - 2)), &[]);
    is_refused(&format!("//{}", "é".repeat(SOURCE_LIMIT)), &[], "8 MiB");
}

#[test]
fn hoarded_handles_meet_a_limit_though_nothing_touches_them() {
    let hoard = |handle| format!("let q = stream(gpu0); let all = []; while true {{ all.push({handle}) }}");
    is_refused(&hoard("buffer(f32, 1)"), &["--max-data", "1MiB"], "1 MiB");
    is_refused(&hoard("q.workspace(work(a: 1))"), &[], "16384");
}

#[test]
fn host_nesting_has_a_limit_and_flat_chains_have_none() {
    for (open, inside, close) in [
        ("(", "1", ")"),
        ("[", "", "]"),
        ("{", "", "}"),
        ("~", "1", ""),
        ("try {", "", "}"),
        ("abs(", "1", ")"),
        ("if true {", "", "}"),
    ] {
        works(&nested(open, inside, close, 250), &[]);
        is_refused(&nested(open, inside, close, 100_000), &[], "256");
    }
    works(&format!("assert(0{} == 50000)", " + 1".repeat(50_000)), &[]);
    works(&format!("if false {{ }}{}", " else if false { }".repeat(20_000)), &[]);
}

#[test]
fn wgsl_nesting_and_variables_have_limits() {
    let launch = |body: &str| format!("kernel k(y: no_init u32) {{ {body} }}; queue(gpu0).launch(k(buffer(u32, 1)))");
    works(&launch(&nested("{", "y[i] = 1u;", "}", 50)), &[]);
    is_refused(&launch(&nested("{", "", "}", 10_000)), &[], "");
    is_refused(&launch(&format!("if (i == 1u) {{ }}{}", " else if (i == 2u) { }".repeat(10_000))), &[], "");
    is_refused(&launch(&format!("y[i] = i{};", " + i".repeat(10_000))), &[], "");
    is_refused(&launch("var big: array<u32, 20000>; y[i] = big[i];"), &[], "64 KiB");
    is_refused(&launch("loop { y[i] += 1u; }"), &["--max-kernel-iterations", "1000"], "1000");
}

#[test]
fn calls_threads_and_devices_have_limits() {
    let recurse = |depth| format!("fn down(n) {{ if n > 1 {{ down(n - 1) }} }}; try {{ down({depth}) }}");
    works(&recurse(10_000), &[]);
    is_refused(&recurse(10_001), &[], "10000");
    works(&recurse(10_001), &["--max-call-depth", "20_000"]);

    let parameters = (0..50_000).map(|number| format!("p{number}")).collect::<Vec<_>>();
    is_refused(&format!("fn f({}) {{ }}; f({}: 1)", parameters.join(", "), parameters.join(": 1, ")), &[], "1000");

    let spawn = |count| format!("for n in 0..{count} {{ thread {{ work_for(1 ms) }} }}");
    works(&spawn(1023), &[]);
    is_refused(&spawn(1024), &[], "1024");
    works(&spawn(1024), &["--max-threads", "2000"]);

    let declare = |count| (0..count).map(|device| format!("device d{device} {{ }}\n")).collect::<String>();
    works(&declare(64), &[]);
    is_refused(&declare(65), &[], "64");
}

#[test]
fn statements_commands_and_findings_have_limits() {
    is_refused("try { while true { } }", &["--max-statements", "1e6"], "1000000");
    works("1; 2; 3", &["--max-statements", "3"]);
    is_refused("1; 2; 3", &["--max-statements", "2"], "2 statements");
    is_refused("let q = queue(gpu0); while true { q.barrier() }", &["--max-live-commands", "500"], "500");
    is_refused(&format!("let a = array(f32, 1); let b = buffer(a)\n{}", "a[0]\n".repeat(1001)), &[], "1000");
}

#[test]
fn one_touched_allocation_has_a_limit_and_an_untouched_one_has_none() {
    let start = "device gpu0 { memory: 80 GiB }; let p = malloc_device(gpu0, f32, bytes: 40 GiB)";
    works(start, &[]);
    is_refused(
        &format!("{start}; kernel k(y: write f32) {{ y[i] = 1.0; }}; queue(gpu0).launch(k(p), over: 1)"),
        &[],
        "1 GiB",
    );
    is_refused("iota(u32, 1 GiB)", &[], "1 GiB");
    is_refused("print(array(f32, 1 GiB))", &[], "GiB");
}

#[test]
fn every_way_to_grow_data_meets_the_limit() {
    let limits = Limits { data_bytes: 4 * MIB, ..Limits::default() };
    let (options, mut runner) =
        (RunOptions { limits, record: false, ..RunOptions::default() }, Runner::on(BackendKind::Cpu));
    let programs = [
        "let l = []; while true { l.push(1) }",
        "let l = [1]; while true { l += l }",
        "let l = []; while true { l = [l] }",
        "let s = \"x\"; while true { s += s }",
        "let l = [1]; for n in 0..99 { l = [l, l] }; assert(l == l); print(l)",
        "let l = []; while true { l.push(iota(f32, 1000)) }",
        "let l = []; while true { l.push(0..1) }",
        "while true { print(1) }",
    ];
    for text in programs {
        assert_eq!(errors(&runner.report_with(text, &options)), [(Code::Limit, 1)], "{text}");
    }
    let freed = "for round in 0..50 { let l = []; for n in 0..1000 { l.push([str(n)]) } }";
    assert!(runner.report_with(freed, &options).finished);
}

#[test]
fn lists_nest_deeper_than_the_stack() {
    let text = "let l = []; for n in 0..200_000 { l = [l] }; print(len(str(l)), l == l)";
    assert_eq!(Runner::cpu().output(text), ["400002 true"]);
}

#[test]
fn rounds_that_keep_nothing_fit_in_the_data_of_a_few() {
    let start = "kernel w(y: read_write f32) { y[i] += 1.0; }\nlet q = queue(gpu0, in_order: true)\n";
    let upload = "let p = malloc_device(gpu0, f32, 65536); let a = iota(f32, 65536)\n";
    for rounds in [
        format!("{upload}for n in 0..100 {{ q.copy(p, a).wait() }}"),
        format!("{upload}for n in 0..100 {{ q.copy(p, a) }}"),
        "for n in 0..100 { let b = buffer(random(f32, 65536, seed: n)); q.launch(w(b)) }".into(),
    ] {
        works(&format!("{start}{rounds}"), &["--max-data", "4MiB", "--backend", "cpu"]);
    }
}
