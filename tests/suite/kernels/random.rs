//! Random valid kernels give the same words on both back ends. `KERNEL_SEEDS` says how many to try.

use super::{Trial, both, open, perform, span};
use dagscope::backend::{Argument, BackendKind, Work};
use oorandom::Rand32;

/// Each `#` is another expression.
const FORMS: [&str; 24] = [
    "(# + #)",
    "(# - #)",
    "(# * #)",
    "(# / (# + zero))",
    "(# % (# + zero))",
    "(# ^ #)",
    "(# & #)",
    "(# << (# & 31u))",
    "u32(i32(#) >> (# & 31u))",
    "u32(i32(#) / i32(# + zero))",
    "min(#, #)",
    "u32(max(i32(#), i32(#)))",
    "select(#, #, ?)",
    "u32(?)",
    "x[# % 64u]",
    "table[# % 5u]",
    "v[# % 4u]",
    "dot(v.wzyx, vec4(#))",
    "(vec2(#, #) * v.xz).y",
    "u32(f32(# % 1000u) * 0.5 + f32(# % 64u))",
    "countOneBits(#)",
    "extractBits(#, # % 40u, # % 40u)",
    "(i * (# % 4u))",
    "(# % 7u)",
];
const CONDITIONS: [&str; 7] =
    ["(# < #)", "(# >= #)", "(i32(#) <= i32(#))", "(# % 3u == 0u)", "(? && ?)", "(? || !?)", "(i < # % 300u)"];
/// Constants are added to `zero`, so that no compiler refuses an overflow or a division by 0.
const LEAVES: [&str; 9] = ["a", "b", "i", "i", "v.y", "calls", "(zero + 1u)", "(zero + 5u)", "(zero + 0xfffffff0u)"];

struct Writer {
    random: Rand32,
    /// The functions written so far.
    functions: u32,
    names: u32,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.rand_range(0..choices.len() as u32) as usize]
    }

    fn expand(&mut self, form: &str, depth: u32) -> String {
        let part = |character| {
            let form = match character {
                '#' if depth == 0 || self.random.rand_range(0..3) == 0 => self.pick(&LEAVES),
                '#' => self.pick(&FORMS),
                '?' => self.pick(&CONDITIONS[..if depth == 0 { 4 } else { 7 }]),
                other => return other.to_string(),
            };
            self.expand(form, depth.saturating_sub(1))
        };
        form.chars().map(part).collect()
    }

    fn block(&mut self, depth: u32, in_loop: bool, leave: &str) -> String {
        (0..self.random.rand_range(1..4)).map(|_| self.statement(depth, in_loop, leave) + "\n").collect()
    }

    fn statement(&mut self, depth: u32, in_loop: bool, leave: &str) -> String {
        self.names += 1;
        let k = format!("k{}", self.names);
        let form = match self.random.rand_range(0..if depth == 0 { 8 } else { 15 }) {
            0 => "a = #;".into(),
            1 => format!("let {k} = b; b += #; a ^= {k};"),
            2 => "table[# % 5u] = #;".into(),
            3 => self.pick(&["v[# % 4u] += #;", "v = v.yzwx + vec4(#);"]).into(),
            4 if in_loop => self.pick(&["if ? { break; }", "if ? { continue; }"]).into(),
            5 if self.functions > 0 => {
                format!("let {k} = f{}(#, i, zero, &b); a += {k};", self.random.rand_range(0..self.functions))
            }
            6 => format!("if ? && ? {{ {leave} }}"),
            4..8 => "calls += #;".into(),
            8 | 9 => "if ? { $ }".into(),
            10 => "if ? { $ } else if ? { $ } else { $ }".into(),
            11 => "switch # % 5u { case 0u, 3u: { $ } default: { $ } case 1u: { $ break; } }".into(),
            12 => format!("for (var {k} = 0u; {k} < # % 4u; {k}++) {{ a += {k}; @ }}"),
            13 => format!("for (var {k} = 0u; {k} < 3u; {k}++) {{ table[{k} + 2u] += a; @ }}"),
            _ => format!("var {k} = 0u; loop {{ @ continuing {{ {k}++; break if {k} > 2u || ?; }} }}"),
        };
        let part = |character| match character {
            '$' | '@' => self.block(depth - 1, in_loop || character == '@', leave),
            other => self.expand(&other.to_string(), 2),
        };
        form.chars().map(part).collect()
    }

    fn kernel(&mut self) -> String {
        const VARIABLES: &str = "var v = vec4(a, b, i, 3u); var table = array(1u, a, 3u, b, 5u);";
        const SUMMARY: &str = "a + 3u * b + dot(v, vec4(5u, 7u, 11u, 13u)) + table[0] + table[2] * table[3] + table[4]";
        let mut text = String::from("wgsl {\nvar<private> calls: u32;\n");
        for function in 0..2 {
            let body = self.block(2, false, &format!("return {SUMMARY};")).replace("x[", "X[");
            text += &format!(
                "fn f{function}(first: u32, i: u32, zero: u32, p: ptr<function, u32>) -> u32 {{
                var a = first; var b = *p; *p += 1u; {VARIABLES} let X = array<u32, 64>();\n{body} return {SUMMARY}; }}\n"
            );
            self.functions += 1;
        }
        let leave = format!("y[i] = {SUMMARY} + calls; return;");
        let body: String = (0..3).map(|_| self.block(3, false, &leave)).collect();
        format!(
            "{text}}}\nkernel k(first: u32, zero: u32, x: read u32, y: no_init u32) {{\nlet i = first + gid.x; var a = x[i % 64u]; var b = 9u; {VARIABLES}\n{body}{leave} }}"
        )
    }
}

fn trials(default_count: u64) -> impl Iterator<Item = Trial> {
    (0..std::env::var("KERNEL_SEEDS").map_or(default_count, |count| count.parse().unwrap())).map(|seed| {
        let mut writer = Writer { random: Rand32::new(seed), functions: 0, names: 0 };
        let (text, words) = (writer.kernel(), (0..400).map(|_| writer.random.rand_u32()).collect());
        Trial::new(&text, [300, 1, 1]).scalar(0).scalar(0).storage(words).slice(0, 3, 64).slice(0, 69, 300)
    })
}

#[test]
fn random_kernels_agree_on_both_back_ends() {
    let mut backends = both();
    let mut agrees = |trial: &Trial| trial.results(&mut backends[0]) == trial.results(&mut backends[1]);
    let differing: Vec<_> = (0..).zip(trials(10)).filter(|(_, trial)| !agrees(trial)).collect();
    let seeds: Vec<u64> = differing.iter().map(|&(seed, _)| seed).collect();
    assert!(differing.is_empty(), "seeds {seeds:?} differ, the first being\n{}", differing[0].1.launch.module.wgsl);
}

/// One invocation alone never diverges, so this tests the masks against plain control flow.
#[test]
fn lanes_run_together_give_what_each_gives_alone() {
    let mut cpu = open(BackendKind::Cpu);
    for trial in trials(100) {
        let together = trial.results(&mut cpu);
        let alone = (0..300).map(|first| {
            let mut launch = trial.launch.clone();
            (launch.over, launch.arguments[0]) = ([1; 3], Argument::Scalar(first));
            Work::Launch(launch)
        });
        let wipe = Work::Fill { span: span(0, 69, 300), value: 0 };
        let outcome = perform(&mut cpu, [wipe].into_iter().chain(alone).chain([Work::Read(span(0, 0, 400))]));
        assert!(outcome.reads == together, "{}", trial.launch.module.wgsl);
    }
}
