//! Seeded random programs. Whatever they are, nothing may panic or hang, and each fault has a place in the text.
//!
//! `DAGSCOPE_FUZZ_ROUNDS` makes a run longer.

use crate::running::{Runner, files_in};
use dagscope::analysis::trace::Tracer;
use dagscope::backend::BackendKind;
use dagscope::export;
use dagscope::host::RunOptions;
use dagscope::import::Importer;
use dagscope::lang::{self, Entry, Receiver};
use dagscope::log::{Event, History};
use dagscope::model::{Limits, MIB};
use oorandom::Rand32;
use std::panic::{AssertUnwindSafe, catch_unwind};

struct Dice(Rand32);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.rand_range(0..bound as u32) as usize
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick::<&str>(&words.split('|').collect::<Vec<_>>())
    }
}

/// Checks one input for each seed, and shows the first that fails.
fn fuzz(rounds: u64, make: impl Fn(&mut Dice) -> String, mut check: impl FnMut(&str, u64)) {
    let seeds = std::env::var("DAGSCOPE_FUZZ_ROUNDS").map_or(rounds, |rounds| rounds.parse().unwrap());
    for seed in 0..seeds {
        let text = make(&mut Dice(Rand32::new(seed)));
        assert!(catch_unwind(AssertUnwindSafe(|| check(&text, seed))).is_ok(), "seed {seed}:\n{text}");
    }
}

fn check_program(runner: &mut Runner, text: &str) {
    if let Err(faults) = lang::compile(text) {
        return faults.iter().for_each(|fault| assert!(text.get(fault.span.clone()).is_some(), "{fault:?}"));
    }
    let (statements, allocation_bytes, data_bytes, kernel_iterations) = (3000, MIB, 16 * MIB, 1000);
    let limits = Limits { statements, allocation_bytes, data_bytes, kernel_iterations, ..Limits::default() };
    let events = runner.events(text, &RunOptions { limits, ..RunOptions::default() });
    assert!(matches!(events.last(), Some(Event::Ended(_))));
    let mut tracer = Tracer::default();
    events.iter().filter_map(|event| tracer.line(event)).for_each(|line| assert!(!line.to_string().contains('\n')));
    let history: History = events.into_iter().collect();
    let lines = 1..=text.split(['\n', '\r']).count() as u32;
    history.findings().iter().for_each(|(_, finding)| assert!(lines.contains(&finding.line.number), "{finding:?}"));
    assert!(history.summary().unwrap().finished || !history.findings().is_empty());
    assert!(export::chrome_trace(&history).is_ok() && export::dot(&history, None).ends_with("}\n"));
}

const SCRAPS: &str = "(|)|{|}|[|]|,|;|\n|\r|.|..|\"|/*|*/|//|///|//!|:|=|-|0|1|-1|9223372036854775807|1e999|0x|1.5 GiB|\
    é|“|\u{a0}|\u{feff}|\0|\\|try |thread |fn |let |if |else |for |in |kernel |wgsl |device |set |return |break|drop";

/// A few words of a real text deleted, repeated, swapped or replaced.
fn mutated(dice: &mut Dice, text: &str) -> String {
    let chunks = text.as_bytes().chunk_by(|left, right| {
        [left, right].iter().all(|byte| byte.is_ascii_alphanumeric() || **byte == b'_' || !byte.is_ascii())
    });
    let mut words: Vec<&str> = chunks.map(|chunk| str::from_utf8(chunk).unwrap()).collect();
    for _ in 0..=dice.below(3) {
        let (here, there) = (dice.below(words.len()), dice.below(words.len()));
        match dice.below(12) {
            0 => words.truncate(here + 1),
            1 | 2 => words[here] = "",
            3 | 4 => words.swap(here, there),
            5..=7 => words[here] = words[there],
            8 | 9 => words[here] = dice.word(SCRAPS),
            _ => words.insert(here, dice.word(SCRAPS)),
        }
    }
    words.concat()
}

#[test]
fn damaged_programs_are_refused_or_run() {
    let mut texts: Vec<_> = files_in("tests/programs").into_iter().map(|(_, text)| text).collect();
    texts.extend(crate::lessons::in_dag().map(|lesson| lesson.text.to_owned()));
    let is_code = |line: &&str| !line.trim_start().starts_with("//");
    let texts: Vec<_> = texts.iter().map(|text| text.lines().filter(is_code).collect::<Vec<_>>().join("\n")).collect();
    let mut runner = Runner::on(BackendKind::Dry);
    fuzz(
        1500,
        |dice| {
            let text = dice.pick(&texts);
            mutated(dice, text)
        },
        |text, _| check_program(&mut runner, text),
    );
}

const PRELUDE: &str = "device d { memory: 1 MiB }; device g { memory: 1 MiB, heap: 4 KiB, reports_memory: false }
kernel k(n: u32, x: read f32, y: read_write f32) { y[i] += x[i] * f32(n); }
fn f(h) { return h }
let q = queue(d); let s = stream(d); let r = stream(g); let a = iota(f32, 4); let b = buffer(a); let c = buffer(f32, 4)
let p = malloc_device(d, f32, 4); let o = malloc_device(g, f32, 4); let u = malloc_shared(d, f32, 4); let z = malloc_host(f32, 4)
let e = q.barrier(); let v = event(d); let m = mutex(); let t = thread { }; let l = [1, 2]; let x = 0; let y = 0
let w = work(i: 16, j: 64); let ws = s.workspace(w); let net = network([4, 2, 4])
";
const ANYTHING: &str = "d|g|q|s|a|b|c|p|u|z|e|v|m|t|l|x|y|w|ws|net|f|k|f32|u32|read|no_init|0|1|4|-1|0.5|true|\"i\"|[]|0..2|\
    9223372036854775807|1e300|1 GiB|[e, v]|read(b)|print|a[0]|d.mem_info()|d.target";
const MEMORY: &str = "a|b|c|p|o|u|z|x|a[1..3]|b[0..2]|c[2..4]|p[1..3]|u[0..0]|ws.item(\"i\", f32)";
const SETTINGS: &str = "cleanup = none|cleanup = enqueue|cleanup = horizon|leaf_limit = 1|tracking = ranges|coherence = replicas|\
    allocator = caching|launch_blocking = true|locking = nested|staging_size = 4|schedule = 1|schedule = 7";

/// Mostly what the parameter wants, so that calls get past their checks.
fn argument(dice: &mut Dice, parameter: &str) -> String {
    let fitting = match parameter {
        _ if dice.below(10) == 0 => ANYTHING,
        "kernel_call" => return format!("k(1, {}, {})", dice.word(MEMORY), dice.word(MEMORY)),
        "function" => return format!("f, {}", dice.word("read(b)|write(c)|no_init(b[0..2])|b|1")),
        "memory" | "to" | "from" | "array" | "input" | "output" | "T_or_array" => MEMORY,
        "buffer" => "b|c|b[0..2]|c[1..4]",
        "device" | "other" => "d|g",
        "T" => "f32|f32|u32",
        "mode" => "read|write|read_write|no_init",
        "n" | "bytes" | "over" | "cost" | "duration" | "value" | "fill" | "seed" | "batch" => "0|1|2|4|4|1000",
        "event" | "after" | "start" | "end" => "e|v|y",
        "name" => "\"i\"|\"j\"",
        "network" => "net",
        "work" | "first" => "w",
        "fail" | "saturate" | "in_order" | "non_blocking" | "write_back" => "true|false",
        _ => ANYTHING,
    };
    dice.word(fitting).into()
}

fn call(dice: &mut Dice) -> String {
    let common = |entry: &&Entry| entry.signature.options.iter().any(|option| &**option == "after");
    let entries: Vec<_> =
        if dice.below(3) == 0 { Entry::all().filter(common).collect() } else { Entry::all().collect() };
    let entry = *dice.pick(&entries);
    let receiver = entry.receiver.map(|receiver| match receiver {
        Receiver::List => "l",
        Receiver::Buffer => "b|c",
        Receiver::Queue => "q|s|r|d.default_stream",
        Receiver::Event => "e|v|y",
        Receiver::Device => "d|g",
        Receiver::Target => "d.target",
        Receiver::MemInfo => "g.mem_info()",
        Receiver::Thread => "t",
        Receiver::Mutex => "m",
        Receiver::Work => "w",
        Receiver::Workspace => "ws",
        Receiver::Network => "net",
    });
    let receiver = receiver.map(|names| format!("{}.", dice.word(names))).unwrap_or_default();
    let signature = &entry.signature;
    let given = signature.required + dice.below(signature.parameters.len() - signature.required + 1);
    let mut arguments: Vec<_> = signature.parameters[..given].iter().map(|name| argument(dice, name)).collect();
    if signature.variadic && dice.below(2) == 0 {
        arguments.push(argument(dice, ""));
    }
    for option in &signature.options {
        if dice.below(5) == 0 {
            arguments.push(format!("{option}: {}", argument(dice, option)));
        }
    }
    let list = if entry.is_field { String::new() } else { format!("({})", arguments.join(", ")) };
    format!("{receiver}{}{list}", entry.name())
}

fn statement(dice: &mut Dice, depth: u32) -> String {
    let block =
        |dice: &mut Dice| (0..=dice.below(3)).map(|_| statement(dice, depth + 1)).collect::<Vec<_>>().join("; ");
    let inside = match dice.below(if depth < 2 { 20 } else { 15 }) {
        0..=7 => call(dice),
        8..=10 => format!("{} = {}", dice.word("x|y"), call(dice)),
        11 => format!("x = {} {} {}", dice.word(ANYTHING), dice.word("+|-|*|/|%|<<|==|<|&&|..|&"), dice.word(ANYTHING)),
        12 => format!("x = {}[{}]", dice.word(ANYTHING), dice.word(ANYTHING)),
        13 => format!("{}[{}] = {}", dice.word("a|u|z|x|l"), dice.word("0|1|x"), dice.word("1.0|x|b")),
        14 => format!("drop({})", dice.word("b|c|x|y|ws|l[0]")),
        15 | 16 => format!("let own = {}; t = thread {{ {}; f(own) }}", call(dice), block(dice)),
        17 => format!("for n in {} {{ {} }}", dice.word("0..3|l|a|x"), block(dice)),
        18 => format!("workspace_size {{ {} }}", block(dice)),
        _ => format!("fn task(h) {{ {} }}; s.host_task(task, {})", block(dice), dice.word("read(b)|write(c)|0")),
    };
    format!("try {{ {inside} }}")
}

#[test]
fn any_sequence_of_calls_runs_to_an_end() {
    let make = |dice: &mut Dice| {
        let settings: String = (0..dice.below(4)).map(|_| format!("set {}\n", dice.word(SETTINGS))).collect();
        format!("{PRELUDE}{settings}{}", (0..=dice.below(24)).map(|_| statement(dice, 0) + "\n").collect::<String>())
    };
    let mut runners = [Runner::cpu(), Runner::on(BackendKind::Dry)];
    fuzz(600, make, |text, seed| {
        assert!(lang::compile(text).is_ok());
        check_program(&mut runners[seed as usize % 2], text);
    });
}

#[test]
fn damaged_dumps_are_refused_or_imported() {
    let series =
        ["two_contexts", "mapped", "command_groups"].map(|name| files_in(&format!("tests/dumps/{name}/cleanup_on")));
    let make = |dice: &mut Dice| {
        let files = dice.pick(&series);
        let (intact, damaged) = (&dice.pick(files).1, &dice.pick(files).1);
        [intact.clone(), mutated(dice, damaged), intact.clone()].join("\u{c}")
    };
    fuzz(1500, make, |files, _| {
        let mut importer = Importer::default();
        let accepted = files.split('\u{c}').filter(|text| importer.add("graph.dot", text.as_bytes()).is_ok()).count();
        let imported = importer.finish();
        assert_eq!(imported.report(false)["dumps"].as_array().unwrap().len(), accepted);
        let history: History = imported.events().into_iter().collect();
        assert!(export::dot(&history, Some(history.last_step())).ends_with("}\n"));
    });
}
