//! From a kernel's text to its module: errors, limits, targets, and text that is no kernel at all.

use super::{Trial, both, modules, open, try_modules};
use dagscope::backend::{Argument, BackendKind};
use dagscope::kernel::ParameterKind;
use dagscope::model::{Code, Diagnostic, Target, TargetKey};
use oorandom::Rand32;

fn error(text: &str) -> Diagnostic {
    try_modules(text, &Target::default()).err().unwrap_or_else(|| panic!("this compiled: {text:.200}"))
}

#[test]
fn errors_point_into_the_users_text() {
    let cases = [
        ("kernel k(y: write f32) { y[i] = valeu; let value = 1.0; }", Code::Wgsl, "valeu"),
        ("kernel k(y: write f32) { y[i] = i; }", Code::Wgsl, "i"),
        ("kernel k(x: read f32) { x[i] = 1.0; }", Code::Wgsl, "x[i] = 1.0"),
        ("kernel k(x: raed f32) { }", Code::Type, "raed"),
        ("kernel k(x: read f64) { }", Code::Type, "f64"),
        ("kernel k() { workgroupBarrier(); }", Code::Wgsl, "workgroupBarrier"),
        ("kernel k(y: write u32) { y[i] = target.local_mem; }", Code::Name, "local_mem"),
        ("kernel k(y: write f32) { y[i] = 1.0 \u{2212} 2.0; }", Code::Wgsl, "\u{2212}"),
        ("wgsl { fn f() -> u32 { return nothing; } }\nkernel k() { }", Code::Wgsl, "nothing"),
    ];
    for (text, code, place) in cases {
        let error = error(text);
        assert!(error.code == code && text[error.span.clone()].contains(place), "{text}: {error:?}");
    }
}

#[test]
fn reserved_and_built_in_names_are_fine_for_parameters() {
    let text = "kernel filter(from: read u32, min: u32, range: u32, guard0_site: u32, target: no_init u32) {
        let i = 3u - gid.x;
        target[i] = from[gid.x] + min + range + guard0_site;
    }";
    let trial =
        Trial::new(text, [4, 1, 1]).array(vec![1, 2, 3, 4]).scalar(10).scalar(100).scalar(1000).array(vec![0; 4]);
    for backend in &mut both() {
        assert_eq!(trial.results(backend)[1], [1114, 1113, 1112, 1111]);
    }
}

#[test]
fn unusual_but_valid_wgsl_runs() {
    let cases = [
        ("fn f(a: u32) -> u32 { var k = a; loop { k++; if k > 9u { return k; } } }", "y[i] = f(i);", 10),
        ("fn f(a: u32) -> u32 { if a > 0u { return 1u; } else { for (;;) { return 2u; } } }", "y[i] = f(i);", 2),
        ("fn select(a: u32) -> u32 { return a; } fn any() -> u32 { return 3u; }", "y[i] = select(any());", 3),
        ("fn min(a: u32) -> u32 { return a; }", "y[i] = min(malloc(4u));", 64),
        ("", "let heap = 3u; y[i] = heap;", 3),
        ("", "let whole = &y; _ = &y; (*whole)[i] = arrayLength(whole) + 4u;", 5),
    ];
    let mut backends = both();
    for (shared, body, expected) in cases {
        let trial =
            Trial::new(&format!("wgsl {{ {shared} }}\n{}", kernel(body.into())), [1, 1, 1]).array(vec![0]).heap(8);
        backends.iter_mut().for_each(|backend| assert_eq!(trial.results(backend)[0], [expected], "{body}"));
    }
    assert_eq!(error("wgsl { fn f() -> u32 { loop { break; } } }").code, Code::Wgsl);
}

#[test]
fn a_let_is_never_taken_for_a_constant() {
    let shared =
        "const ZERO = 0u; const NONE = 0; const PAIR = array(0.0, 1.0); fn f() -> u32 { let d = 0u; return 6u / d; }";
    let bodies = [
        "let d = 0u; if d != 0u { y[i] = i / d; } else { y[i] = 6u; }",
        "let d = ZERO; y[i] = 6u % d + 6u / d;",
        "let d = NONE; y[i] = u32(6 / d);",
        "const c = 0u; let d = c; let e = d; y[i] = 6u / e;",
        "let d = vec2(i + 1u, 0u); y[i] = (vec2(6u) / d).x;",
        "let bits = 33u; y[i] = 3u << bits;",
        "let most = 4294967295u; y[i] = most + 7u;",
        "let zero = 0.0; y[i] = u32(min(1.0 / zero, 6.0));",
        "let pair = PAIR; let zero = PAIR[0]; y[i] = u32(min(1.0 / pair[0], 3.0) + min(1.0 / zero, 3.0));",
        "let bits = 0x7f800000u; y[i] = u32(min(bitcast<f32>(bits), 6.0));",
        "var a = array(6u, 1u); let k = 2; let low = -1; if k < 2 { a[0] = a[k] + a[low]; } y[i] = a[0];",
        "for (let d = 0u; y[i] == 0u;) { let p = &y[i]; *p = 6u / d; }",
        "y[i] = f();",
    ];
    let mut backends = both();
    for body in bodies {
        let trial = Trial::new(&format!("wgsl {{ {shared} }}\n{}", kernel(body.into())), [1, 1, 1]).array(vec![0]);
        backends.iter_mut().for_each(|backend| assert_eq!(trial.results(backend)[0], [6], "{body}"));
    }
    for invalid in ["const d = 0u; y[i] = i / d;", "let d = 0u; y[i] = i / d; d = 1u;"] {
        assert_eq!(error(&kernel(invalid.into())).code, Code::Wgsl, "{invalid}");
    }
}

#[test]
fn a_continue_may_not_skip_a_let_that_continuing_uses() {
    let looped = |body: &str, continuing: &str| {
        kernel(format!("var n = 0u; let by = 1u; loop {{ {body} continuing {{ {continuing} break if n > 3u; }} }}"))
    };
    let text = looped("if n == 1u { continue; } let by = n + 1u;", "n += by;");
    assert_eq!(&text[error(&text).span], "continue");
    for (body, continuing) in [
        ("let by = n + 1u; if n == 1u { continue; }", "n += by;"),
        ("for (var k = 0; k < 2; k++) { continue; } let by = n + 1u;", "n += by;"),
        ("if n == 1u { continue; } { let by = n + 1u; }", "n += by;"),
        ("if n == 1u { continue; } let x = n + 1u;", "let x = 2u; n += x + gid.x;"),
    ] {
        modules(&looped(body, continuing));
    }
}

#[test]
fn an_array_that_decides_a_barrier_is_known_and_read_whole_beside_its_alias() {
    let cases = [
        ("for (var r = 0u; r < n[0]; r++) { workgroupBarrier(); }", true),
        ("if n[0] == 0u { return; } workgroupBarrier();", true),
        ("var more = false; if n[0] > 0u { more = true; } if more { workgroupBarrier(); }", true),
        ("for (var r = 0u; r < 3u; r++) { workgroupBarrier(); if n[0] == 0u { break; } }", true),
        ("rounds(n[0]);", true),
        ("if n[i] > 9u { y[i] = 0u; } workgroupBarrier();", false),
        ("if arrayLength(&n) > 0u { workgroupBarrier(); } if n[0] == 0u { return; }", false),
    ];
    let mut backends = both();
    for (body, steers) in cases {
        let text = format!(
            "wgsl {{ fn rounds(count: u32) {{ for (var r = 0u; r < count; r++) {{ workgroupBarrier(); }} }} }}
            kernel k(n: read u32, y: write u32) workgroup(2) {{ {body} y[i] = 10u * n[i]; }}"
        );
        let trial = Trial::new(&text, [2, 1, 1]).storage(vec![0, 1, 2, 0, 0]).slice(0, 1, 2).slice(0, 3, 2);
        assert_eq!(trial.launch.module.steers_a_barrier(0), steers, "{body}");
        backends.iter_mut().for_each(|backend| assert_eq!(trial.results(backend)[0], [0, 1, 2, 10, 20], "{body}"));
    }
}

/// Constants from `c0` to `cN`, each made from the one before as `form` says.
fn constants(count: usize, first: &str, form: &str) -> Vec<String> {
    let next = |at: usize| format!("const c{} = {};\n", at + 1, form.replace('#', &format!("c{at}")));
    [format!("const c0 = {first};")].into_iter().chain((0..count).map(next)).collect()
}

#[test]
fn constants_that_grow_by_nesting_are_refused_and_long_chains_are_not() {
    let doubling = constants(40, "1.0", "array(#, #,)");
    let backwards: String = doubling.iter().rev().cloned().collect();
    let wide = constants(4, "1.0", &format!("array({})", "#, ".repeat(1000)));
    let indexed = constants(40, "array(1.0)", "array((array(#[0], #[0])))");
    for text in [&doubling.concat(), &backwards, &wide.concat(), &indexed.concat()] {
        assert_eq!(error(&format!("wgsl {{ {text} }}")).code, Code::Limit, "{text:.200}");
    }
    assert_eq!(error(&kernel(doubling.concat())).code, Code::Limit);
    for (first, form) in [("array(1.0, 1.0)", "array(#[1], #[0] + #[1])"), ("vec2(1.0)", "vec2<f32>(length(#), 0.0)")] {
        modules(&kernel(constants(60, first, form).concat()));
    }
}

fn kernel(body: String) -> String {
    format!("kernel k(y: read_write u32) {{ {body} }}")
}

/// Functions that each call the one before inside `call`.
fn chain(length: usize, call: &str) -> String {
    let link = |at: usize| format!("fn f{}(a: u32) -> u32 {{ {} }}\n", at + 1, call.replace('#', &format!("f{at}(a)")));
    let links: String = (0..length).map(link).collect();
    format!(
        "wgsl {{ fn f0(a: u32) -> u32 {{ return a + 1u; }}\n{links} }}\n{}",
        kernel(format!("y[i] = f{length}(i);"))
    )
}

#[test]
fn text_past_a_limit_is_refused() {
    let nested = format!("{} return #; {} return 0u;", "if a < 9u {".repeat(100), "}".repeat(100));
    let texts = [
        kernel(format!("{}{}", "{".repeat(100_000), "}".repeat(100_000))),
        kernel(format!("if i == 0u {{}} {}", "else if i == 1u {}".repeat(10_000))),
        kernel(format!("y[i] = {}i{};", "(".repeat(100_000), ")".repeat(100_000))),
        kernel(format!("y[i] = i{};", " + i".repeat(100_000))),
        kernel(format!("y[i] = {}i;", "~".repeat(100_000))),
        kernel("var big: array<u32, 16385>; y[i] = big[i];".into()),
        kernel("y[i] = array<array<u32, 20000>, 20000>()[i][i];".into()),
        kernel("y[i] = array<u32, 400000000>()[i];".into()),
        "kernel k(tile: local f32[4097]) { tile[0] = 1.0; }".into(),
        "kernel k() workgroup(257) { }".into(),
        chain(5000, "return #;"),
        chain(60, "return # + #;"),
        chain(100, &nested),
    ];
    for text in texts {
        assert_eq!(error(&text).code, Code::Limit, "{text:.200}");
    }
}

#[test]
fn text_just_inside_the_limits_runs() {
    let cases = [
        (kernel(format!("{} y[i] = 7u; {}", "if i == 0u {".repeat(100), "}".repeat(100))), 7),
        (kernel(format!("if i == 1u {{}} {} else {{ y[i] = 7u; }}", "else if i == 2u {}".repeat(100))), 7),
        (kernel(format!("y[i] = i{};", " + y[i]".repeat(450))), 450),
        (kernel("var big: array<u32, 16000>; big[y[i]] = 7u; y[i] = big[1];".into()), 7),
        (chain(100, "return # + 1u;"), 101),
    ];
    let mut cpu = open(BackendKind::Cpu);
    for (text, expected) in cases {
        assert_eq!(Trial::new(&text, [1, 1, 1]).array(vec![1]).results(&mut cpu), [[expected]], "{text:.200}");
    }
}

#[test]
fn each_target_gets_its_own_wgsl_once() {
    let text = "kernel k(y: no_init u32, tile: local u32[target.local_mem_size / 16]) { y[i] = target.num_exec_units + tile[0]; }";
    let program = dagscope::lang::compile(text).unwrap();
    let (large, mut small) = (Target::default(), Target::default());
    small.declare(TargetKey::NumExecUnits, 24);
    small.declare(TargetKey::LocalMemSize, 1024);
    small.declare(TargetKey::MaxWorkGroupSize, 32);
    let [first, second, again] =
        [&large, &small, &large].map(|target| program.code.kernels[0].kernel.module(target).unwrap());
    assert_eq!((first.workgroup[0], second.workgroup[0], again.id), (256, 32, first.id));
    assert!(first.wgsl.contains("16384 / 16") && second.wgsl.contains("1024 / 16"));
    for backend in &mut both() {
        let results =
            [&first, &second].map(|module| Trial::of(module.clone(), [1, 1, 1]).array(vec![0]).results(backend));
        assert_eq!(results, [[[448]], [[24]]]);
    }
}

#[test]
fn what_a_kernel_really_does_to_each_array_is_known() {
    let text = "kernel k(a: read_write f32, b: read_write f32, c: write f32, d: write f32) {
        b[i] = a[i];
        if i > 0u { c[i] = 1.0; }
    }";
    let usage =
        modules(text)[0].usage.iter().map(|usage| (usage.loads, usage.stores, usage.overwrites)).collect::<Vec<_>>();
    assert_eq!(usage, [(true, false, false), (false, true, true), (false, true, false), (false, false, false)]);
}

/// Damages real kernels. Each must be refused at a place in its text, or run to a result or a fault of the user's.
#[test]
fn damaged_kernels_never_panic() {
    let text = include_str!("features.dag");
    let mut parts = text[..text.find("\nlet q").unwrap()].split("\nkernel ");
    let (shared, kernels): (_, Vec<_>) = (parts.next().unwrap(), parts.collect());
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut words: Vec<&str> = text.split(|character| !is_word(character)).collect();
    words.extend(
        "é ﬁ 😀 \u{0} /* 1e99 4294967295u -2147483648 f16 1h 1li discard override ptr target heap malloc free _"
            .split(' '),
    );
    let (mut backends, mut random, mut compiled) = (both(), Rand32::new(5), 0);
    let mut below = |end: usize| random.rand_range(0..end as u32) as usize;
    for _ in 0..std::env::var("KERNEL_SEEDS").map_or(1500, |count| 20 * count.parse::<u32>().unwrap()) {
        let mut text = format!("{shared}\nkernel {}", kernels[below(kernels.len())]);
        let from = if below(4) == 0 { 0 } else { shared.len() };
        let at = from + below(text.len() - from);
        let start = text[..at].trim_end_matches(is_word).len();
        let end = text.len() - text[at..].trim_start_matches(is_word).len();
        match below(4) {
            0 => text.replace_range(at..(at + below(12)).min(text.len()), ""),
            1 => text.insert(at, b"(){}[]<>&*-!.,;:@="[below(18)].into()),
            _ => text.replace_range(start..end, words[below(words.len())]),
        }
        let module = match try_modules(&text, &Target::default()) {
            Ok(mut modules) => modules.pop(),
            Err(error) => {
                assert!(text.get(error.span).is_some(), "{text}");
                continue;
            }
        };
        let Some(module) = module else { continue };
        compiled += 1;
        let mut trial = Trial::of(module.clone(), module.workgroup).heap(64).iteration_limit(1000);
        for parameter in &module.parameters {
            match parameter.kind {
                ParameterKind::Array(_) => trial = trial.array((0..256).collect()),
                ParameterKind::Scalar(_) => trial.launch.arguments.push(Argument::Scalar(3)),
            }
        }
        // Compiling for a GPU is slow, so it gets a sample.
        for backend in &mut backends[..if compiled % 16 == 0 { 2 } else { 1 }] {
            let faults = trial.run(backend).faults;
            assert!(faults.iter().all(|fault| !fault.message.contains("refused")), "{faults:?}\n{text}");
        }
    }
    assert!(compiled > 100);
}
