//! The `dagscope` command, as a user runs it.

use crate::running::{dagscope, execute};
use serde_json::json;
use std::process::Command;

const SCALE: &str = "kernel scale(a: f32, y: read_write f32) { y[i] *= a; }
let q = queue(gpu0)
let y = buffer(f32, 2, fill: 1.5)
q.launch(scale(2.0, y), over: 2).wait()
print(host_accessor(y, read))
";

#[test]
fn standard_output_is_what_the_program_prints() {
    let run = dagscope(&["run", "-"], SCALE);
    assert_eq!((run.status, &*run.out), (0, "[3.0, 3.0]\n"), "{run:?}");
    assert_eq!(dagscope(&["run", "-", "--backend", "dry"], SCALE).out, "[?, ?]\n");
}

#[test]
fn the_report_has_every_field_and_a_summary_leaves_out_the_history() {
    let mut report = dagscope(&["run", "-", "--json"], SCALE).json();
    assert_eq!([&report["format"], &report["backend"], &report["finished"]], [&json!(1), &json!("cpu"), &json!(true)]);
    let kernel = report["commands"].as_array().unwrap().iter().find(|command| command["kind"] == "kernel").unwrap();
    assert_eq!([&kernel["label"], &kernel["line"], &kernel["device"]], [&json!("scale"), &json!(4), &json!("gpu0")]);
    assert_eq!(report["syncs"].as_array().unwrap().iter().map(|sync| &sync["line"]).collect::<Vec<_>>(), [4, 5]);
    assert_eq!(report["devices"][0]["peak_bytes"], 256);

    report.as_object_mut().unwrap().retain(|key, _| key != "commands" && key != "syncs");
    assert_eq!(dagscope(&["run", "-", "--json", "--summary"], SCALE).json(), report);
}

#[test]
fn an_error_shows_its_line_a_caret_and_a_suggestion() {
    for subcommand in ["run", "check"] {
        let run = dagscope(&[subcommand, "-"], "\u{feff}let total = 1\r\nprint(\"é\", totl)\r\n");
        assert_eq!((run.status, &*run.out), (1, ""));
        for part in ["<stdin>:2:12", "2 | print(\"é\", totl)\n  |            ^^^^\n", "did you mean `total`?"] {
            assert!(run.errors.contains(part), "{part} is not in {}", run.errors);
        }
        let report = dagscope(&[subcommand, "-", "--json"], "\nprint(1").json();
        assert_eq!([&report["findings"][0]["code"], &report["findings"][0]["line"]], [&json!("syntax"), &json!(2)]);
    }
}

#[test]
fn only_an_error_fails_the_run() {
    let warned = dagscope(&["run", "-"], "malloc_device(gpu0, f32, 1)");
    assert!(warned.status == 0 && warned.errors.starts_with("warning[leak]"), "{warned:?}");
    let failed = dagscope(&["run", "-"], "print(1)\nassert(false)");
    assert_eq!((failed.status, &*failed.out), (1, "1\n"));
    assert_eq!(dagscope(&["check", "-"], "assert(false)").status, 0);
}

#[test]
fn nothing_runs_after_a_mistake_in_usage() {
    let cases: [(&[&str], &[u8], &str); 6] = [
        (&["run", "no-such.dag"], b"", "cannot read no-such.dag"),
        (&["run", "tests"], b"", "cannot read tests"),
        (&["run", "-"], b"\n// caf\xe9", "line 2 is not UTF-8"),
        (&["run", "-", "--set", "cleanup=wiat"], b"", "did you mean `wait`?"),
        (&["run", "-", "--backend", "cuda"], b"", "cpu, webgpu, dry"),
        (&[], b"", "Usage"),
    ];
    for (arguments, input, message) in cases {
        let run = dagscope(arguments, input);
        assert!(run.status == 2 && run.out.is_empty() && run.errors.contains(message), "{run:?}");
    }
}

#[test]
fn a_flag_overrides_the_programs_setting() {
    let peak = |flags: &[&str]| {
        let text = "set cleanup = none; let q = queue(gpu0, in_order: true); for v in 0..9 { q.barrier().wait() }";
        dagscope(&[&["run", "-", "--json"], flags].concat(), text).json()["graph"]["peak_nodes"].as_u64().unwrap()
    };
    assert_eq!((peak(&[]), peak(&["--set", "cleanup=wait"])), (9, 1));
}

#[test]
fn the_trace_has_thread_call_arguments_result_locks_and_routes() {
    let text = "device a { memory: 1 MiB }; device b { }
        let s = stream(a); let x = malloc_device(a, f32, 4); let y = malloc_device(b, f32, 4)
        thread { s.fill(x, 1.0); s.copy(y, x[0..4], name: \"two\\nlines\") }.join()
        try { malloc_device(a, f32, 1 GiB) }";
    let trace = dagscope(&["run", "-", "--trace"], text).errors;
    let expected = [
        "<<hip-api tid:1.2 malloc_device (a, f32, 4)\n",
        "<<hip-api tid:2.2 queue.copy (s, y, x, name: \"two\\nlines\")\n",
        "  hip-api tid:1.1 stream                         ret= 0 (stream#0.1)>>\n",
        "ret= 2 (out_of_memory)>>\n",
        "hip-lock tid:2.1: lock the stream lock of s\n",
        "route=staged",
        "no peer access",
    ];
    expected.iter().for_each(|part| assert!(trace.contains(part), "{part} is not in {trace}"));
    assert!(!trace.contains('\x1b'));
    let launch = dagscope(&["run", "-", "--trace"], SCALE).errors;
    for part in ["queue.launch (q, scale(2.0, y), over: 2)", "first load of kernel 'scale'", "gridDim:{1,1,1}"] {
        assert!(launch.contains(part), "{part} is not in {launch}");
    }

    let mut command = Command::new(env!("CARGO_BIN_EXE_dagscope"));
    let coloured = execute(command.args(["run", "-", "--trace", "--trace-color", "Cyan"]), text).errors;
    assert!(coloured.contains("\x1b[36m<<hip-api") && coloured.contains("\x1b[31m  hip-api"), "{coloured}");
}

#[test]
fn grading_uses_the_lessons_goals_not_the_answers() {
    let folder = tempfile::tempdir().unwrap();
    let lesson = folder.path().join("lesson.dag");
    std::fs::write(&lesson, "//@ goal time <= 1 ms\n//@ goal same output\nwork_for(2 ms); print(1)").unwrap();
    let grade = |answer: &str| {
        let run = dagscope(&["grade", "-", "--json", "--lesson", lesson.to_str().unwrap()], answer);
        (run.status, run.json()["goals"].as_array().unwrap().iter().map(|goal| goal["met"] == true).collect::<Vec<_>>())
    };
    assert_eq!(grade("print(1)"), (0, vec![true, true]));
    assert_eq!(grade("print(2)"), (1, vec![true, false]));
    assert_eq!(grade("//@ goal time <= 9 ms\nwork_for(2 ms); print(1)"), (1, vec![false, true]));
    assert_eq!(grade("print("), (1, vec![false, false]));
    assert_eq!(dagscope(&["grade", "-"], "print(1)").status, 2);
}

#[test]
fn a_bundled_lesson_can_be_printed_and_graded() {
    assert!(dagscope(&["lessons"], "").out.contains("explicit-memory"));
    let graded = dagscope(&["grade", "-"], dagscope(&["lessons", "explicit-memory"], "").out);
    assert!(graded.status == 1 && graded.out.contains("not met"), "{graded:?}");
}

#[test]
fn the_lesson_on_a_pytorch_snapshot_is_listed_and_prints_its_script() {
    let listed = dagscope(&["lessons"], "").out;
    assert_eq!(listed.lines().last(), Some("pytorch-out-of-memory  Out of memory in PyTorch"));
    assert!(dagscope(&["lessons", "pytorch-out-of-memory"], "").out.contains("import torch"));
    for (arguments, words) in [
        (&["lessons", "pytorch-out-of-memory", "--language", "cuda"][..], "has no program"),
        (&["lessons", "pytorch-out-of-mem"], "The nearest is `pytorch-out-of-memory`"),
    ] {
        let refused = dagscope(arguments, "");
        assert!(refused.status == 2 && refused.errors.contains(words), "{refused:?}");
    }
}

#[test]
fn every_limit_flag_takes_the_same_spellings() {
    let help = dagscope(&["run", "--help"], "").out;
    let flags: Vec<_> = help.split_whitespace().filter(|word| word.starts_with("--max-")).collect();
    assert!(flags.contains(&"--max-kernel-iterations") && flags.len() >= 8, "{help}");
    for flag in flags {
        for value in ["1_000_000", "0x100000", "1MiB", "1 << 20"] {
            assert_eq!(dagscope(&["run", "-", flag, value], "print(1)").out, "1\n", "{flag} {value}");
        }
    }
}
