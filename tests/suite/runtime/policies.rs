//! A policy never changes a correct program's result: random buffer programs against a sequential model.

use super::Dice;
use super::replay::Replay;
use crate::running::Runner;
use dagscope::backend::BackendKind;
use dagscope::host::RunOptions;
use dagscope::log::Event;
use dagscope::model::Severity;
use std::ops::Range;

const LEN: usize = 12;
const PRELUDE: &str = "device d0 {}\ndevice d1 { copy_engines: 1 }\ndevice d2 { concurrent_kernels: 1 }
kernel mix(c: u32, x: read u32, y: read_write u32) { y[i] = y[i] * 17u + x[i] + c; }
kernel put(c: u32, x: read u32, y: no_init u32) { y[i] = x[i] + c; }
kernel first(c: u32, x: read u32, y: write u32) { if (i == 0u) { y[i] = x[i] + c; } }
fn poke(h, c) { h[0] = c }
let q = [queue(d0), queue(d0), queue(d1, in_order: true), stream(d2), d2.default_stream]
let e = q[0].barrier()
";

struct Generator {
    dice: Dice,
    text: String,
    buffers: Vec<[u32; LEN]>,
    printed: Vec<String>,
}

impl Generator {
    fn line(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }

    fn slice(&mut self, len: usize) -> (usize, Range<usize>) {
        let start = self.dice.below(LEN - len + 1);
        (self.dice.below(self.buffers.len()), start..start + len)
    }

    fn submit(&mut self) {
        let len = self.dice.pick(&[1, 3, 4, 6, LEN, LEN]);
        let ((x, from), (y, to)) = (self.slice(len), self.slice(len));
        let (c, queue) = (self.dice.below(1000) as u32, self.dice.below(5));
        let (source, destination) = (format!("b{x}[{from:?}]"), format!("b{y}[{to:?}]"));
        let is_aliased = x == y && from.start < to.end && to.start < from.end;
        let operation = self.dice.pick(if is_aliased {
            &["copy", "fill", "task"]
        } else {
            &["mix", "mix", "put", "first", "copy"]
        });
        let read = self.buffers[x][from].to_vec();
        for (i, (y, x)) in self.buffers[y][to].iter_mut().zip(read).enumerate() {
            *y = match operation {
                "mix" => y.wrapping_mul(17).wrapping_add(x).wrapping_add(c),
                "first" | "task" if i > 0 => *y,
                "put" | "first" => x.wrapping_add(c),
                "copy" => x,
                _ => c,
            };
        }
        let call = match operation {
            "copy" => format!("copy({destination}, {source}"),
            "fill" => format!("fill({destination}, {c}"),
            "task" => format!("host_task(poke, write({destination}), {c}"),
            kernel => format!("launch({kernel}({c}, {source}, {destination})"),
        };
        let options = self.dice.pick(&["", "", "", ", cost: 1 ms", ", after: e"]);
        self.line(&format!("e = q[{queue}].{call}{options})"));
    }

    fn step(&mut self, may_hold: bool) {
        let len = self.dice.pick(&[2, LEN]);
        let (b, range) = self.slice(len);
        match self.dice.below(20) {
            0 => self.line("e.wait()"),
            1 => {
                let wait = self.dice.pick(&["q[0].wait()", "q[2].wait()", "q[4].wait()", "d0.synchronize()"]);
                self.line(wait);
            }
            2 => {
                self.line(&format!("print(host_accessor(b{b}[{range:?}], read))"));
                self.printed.push(format!("{:?}", &self.buffers[b][range]));
            }
            3 => {
                self.line(&format!("{{ let h = host_accessor(b{b}[{range:?}])"));
                self.buffers[b][range.start] = 77;
                (0..if may_hold { 3 } else { 0 }).for_each(|_| self.submit());
                self.line("h[0] = 77 }");
            }
            4 => {
                self.line(&format!("drop(b{b}); print(a{b}); b{b} = buffer(a{b})"));
                self.printed.push(format!("{:?}", self.buffers[b]));
            }
            _ => self.submit(),
        }
    }
}

pub fn random_program(seed: u64) -> String {
    generate(seed, true).text
}

/// Blocking launches would wait for what an accessor holds back, so those programs hold nothing.
fn generate(seed: u64, may_hold: bool) -> Generator {
    let mut it = Generator { dice: Dice::new(seed), text: PRELUDE.into(), buffers: Vec::new(), printed: Vec::new() };
    for b in 0..2 + it.dice.below(3) {
        it.line(&format!("let a{b} = iota(u32, {LEN}); let b{b} = buffer(a{b})"));
        it.buffers.push(std::array::from_fn(|index| index as u32));
    }
    (0..60).for_each(|_| it.step(may_hold));
    for b in 0..it.buffers.len() {
        it.line(&format!("drop(b{b}); print(a{b})"));
        it.printed.push(format!("{:?}", it.buffers[b]));
    }
    it
}

fn check(runner: &mut Runner, seed: u64) {
    let mut dice = Dice::new(!seed);
    let blocks = dice.below(8) == 0;
    let program = generate(seed, !blocks);
    for cleanup in ["wait", "none", "enqueue", "horizon"] {
        let overrides = vec![
            format!("cleanup={cleanup}"),
            format!("tracking={}", dice.pick(&["whole", "ranges"])),
            format!("coherence={}", dice.pick(&["single", "replicas"])),
            format!("leaf_limit={}", dice.pick(&[1, 2, 3, 8])),
            format!("allocator={}", dice.pick(&["first_fit", "caching"])),
            format!("schedule={}", dice.pick(&[0, seed, seed + 1])),
            format!("launch_blocking={blocks}"),
        ];
        let context = format!("seed {seed} with {overrides:?}:\n{}", program.text);
        let options = RunOptions { overrides, ..RunOptions::default() };
        let events = runner.events(&program.text, &options);
        let mut printed = Vec::new();
        for event in &events {
            match event {
                Event::Printed { text, .. } => printed.push(text.clone()),
                Event::Found(finding) => assert!(finding.code.severity() == Severity::Hint, "{finding:?} at {context}"),
                _ => {}
            }
        }
        assert_eq!(printed, program.printed, "{context}");
        let replay = Replay::of(&events);
        assert!(cleanup == "none" || replay.live.is_empty(), "{:?} outlive {context}", replay.live.keys());
        // Without a log, a walk takes short cuts that must not change what it deletes.
        assert_eq!(
            runner.events(&program.text, &RunOptions { record: false, ..options }).last(),
            events.last(),
            "{context}"
        );
    }
}

#[test]
fn random_programs_give_the_sequential_values_and_keep_the_graph_sound_under_every_policy() {
    let mut runner = Runner::cpu();
    (1..100).for_each(|seed| check(&mut runner, seed));
}

#[test]
fn random_programs_give_the_sequential_values_on_webgpu() {
    let mut runner = Runner::on(BackendKind::WebGpu);
    (150..156).for_each(|seed| check(&mut runner, seed));
}

#[test]
fn the_log_is_the_same_on_both_back_ends() {
    let text = generate(7, true).text.replace(
        "device d0 {}\ndevice d1 { copy_engines: 1 }\ndevice d2 { concurrent_kernels: 1 }",
        &{
            let device = |n| format!("device d{n} {{ max_work_group_size: 64, local_mem_size: 16 KiB }}\n");
            (0..3).map(device).collect::<String>()
        },
    );
    let [cpu, webgpu] = super::both_back_ends().map(|mut runner| runner.events(&text, &RunOptions::default()));
    assert!(cpu.len() > 500 && cpu == webgpu);
}
