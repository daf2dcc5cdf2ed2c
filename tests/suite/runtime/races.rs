//! The race checker against brute-force reachability, on random programs with streams, events and threads.

use super::{Dice, found, report};
use crate::running::Runner;
use dagscope::backend::BackendKind;
use dagscope::model::Code;
use std::collections::BTreeSet;
use std::ops::Range;

const PRELUDE: &str = "kernel add(x: read u32, y: read_write u32) { y[i] += x[i]; }
kernel tie(b: read_write u32, y: read_write u32) { y[i] += b[i]; b[i] = 0u; }
kernel look(b: read u32, y: read_write u32) { y[i] += b[i]; }
let q = [gpu0.default_stream, stream(gpu0), stream(gpu0), stream(gpu0, non_blocking: true), queue(gpu0), queue(gpu0)]
let m = [malloc_host(u32, 8), malloc_host(u32, 8), malloc_host(u32, 8)]; let b = buffer(u32, 8, fill: 0); let v = 0
";

/// Every operation is a node; its set holds all that happen before it.
#[derive(Default)]
struct Model {
    text: String,
    before: Vec<BTreeSet<usize>>,
    accesses: Vec<(usize, u32, usize, Range<usize>, bool)>,
    host: Option<usize>,
    /// The commands that the host can name, by queue.
    queues: [Vec<usize>; 6],
    barriers: [Option<usize>; 6],
    buffer_uses: Vec<(usize, bool)>,
}

impl Model {
    fn node(&mut self, after: impl IntoIterator<Item = usize>) -> usize {
        let direct: Vec<usize> = after.into_iter().chain(self.host).collect();
        self.before.push(direct.iter().flat_map(|&node| self.before[node].iter().copied().chain([node])).collect());
        self.before.len() - 1
    }

    fn host(&mut self, after: impl IntoIterator<Item = usize>) -> usize {
        let node = self.node(after);
        *self.host.insert(node)
    }

    fn access(&mut self, node: usize, (memory, range): (usize, Range<usize>), writes: bool) {
        self.accesses.push((node, self.text.lines().count() as u32 + 1, memory, range, writes));
    }

    fn command(&mut self, queue: usize, mut after: Vec<usize>, is_barrier: bool) -> usize {
        let earlier: &[usize] = match queue {
            0 => &[0, 1, 2],
            1 | 2 => &[0, queue],
            _ if queue == 3 || is_barrier => &[queue],
            _ => &[],
        };
        after.extend(earlier.iter().flat_map(|&other| &self.queues[other]).chain(&self.barriers[queue]));
        let node = self.node(after);
        self.queues[queue].push(node);
        if is_barrier {
            self.barriers[queue] = Some(node);
        }
        node
    }

    fn host_access(&mut self, dice: &mut Dice) {
        let (memory, index, writes) = (dice.below(3), dice.below(8), dice.below(2) == 0);
        let node = self.host([]);
        self.access(node, (memory, index..index + 1), writes);
        self.text +=
            &if writes { format!("m[{memory}][{index}] = 1\n") } else { format!("v = m[{memory}][{index}]\n") };
    }

    fn step(&mut self, dice: &mut Dice, threads: &mut Vec<usize>) {
        let (queue, len) = (dice.below(6), dice.pick(&[1, 2, 4, 8]));
        let events: Vec<usize> = self.queues.concat();
        let event = (!events.is_empty()).then(|| dice.pick(&events));
        let line = match (dice.below(16), event) {
            (0, Some(event)) => (self.host([event]), format!("e{event}.wait()")).1,
            (1, _) => {
                (
                    self.host(if queue == 0 { self.queues[..3].concat() } else { self.queues[queue].clone() }),
                    format!("q[{queue}].wait()"),
                )
                    .1
            }
            (2, _) if dice.below(3) == 0 => (self.host(events), "gpu0.synchronize()".into()).1,
            (2, _) => "work_for(1 ms)".into(),
            (3 | 4, _) => return self.host_access(dice),
            (5, _) => format!("let e{} = q[{queue}].barrier()", self.command(queue, Vec::new(), true)),
            (6, _) if threads.is_empty() || dice.below(2) == 0 => {
                let parent = self.host;
                self.text += &format!("let t{} = thread {{ let v = 0\n", self.before.len());
                self.host_access(dice);
                threads.extend(std::mem::replace(&mut self.host, parent));
                "}".into()
            }
            (6, _) => {
                let thread = threads.remove(0);
                (self.host([thread]), format!("t{thread}.join()")).1
            }
            (choice, event) => {
                let mut slice = |memory| (memory, dice.below(9 - len));
                let ((x, from), (y, to)) = (slice(choice % 3), slice((choice + 1 + queue % 2) % 3));
                let event = event.filter(|_| dice.below(2) == 0);
                let buffer_use = [(7, true), (8, false), (9, false)]
                    .into_iter()
                    .find(|&(on, _)| on == choice)
                    .map(|(_, writes)| writes);
                let conflicts =
                    self.buffer_uses.iter().filter(|&&(_, wrote)| buffer_use.is_some_and(|writes| writes || wrote));
                let node = self.command(queue, conflicts.map(|&(node, _)| node).chain(event).collect(), false);
                self.buffer_uses.extend(buffer_use.map(|writes| (node, writes)));
                self.access(node, (y, to..to + len), true);
                let (source, destination) =
                    (format!("m[{x}][{from}..{}]", from + len), format!("m[{y}][{to}..{}]", to + len));
                let call = match buffer_use {
                    Some(writes) => {
                        format!("launch({}(b[0..{len}], {destination})", if writes { "tie" } else { "look" })
                    }
                    None if choice == 10 => format!("fill({destination}, 3"),
                    None => {
                        self.access(node, (x, from..from + len), false);
                        if choice == 11 {
                            format!("copy({destination}, {source}")
                        } else {
                            format!("launch(add({source}, {destination})")
                        }
                    }
                };
                format!(
                    "let e{node} = q[{queue}].{call}{})",
                    event.map_or(String::new(), |event| format!(", after: e{event}"))
                )
            }
        };
        self.text += &(line + "\n");
    }

    fn races(&self) -> BTreeSet<(u32, u32)> {
        let mut races = BTreeSet::new();
        for (later, (b, second, of_b, at_b, b_writes)) in self.accesses.iter().enumerate() {
            for (a, first, of_a, at_a, a_writes) in &self.accesses[..later] {
                let conflict =
                    of_a == of_b && at_a.start < at_b.end && at_b.start < at_a.end && (*a_writes || *b_writes);
                if conflict && a != b && !self.before[*b].contains(a) {
                    races.insert((*first, *second));
                }
            }
        }
        races
    }
}

#[test]
fn the_checker_finds_exactly_the_unordered_conflicts() {
    let (mut runner, mut total) = (Runner::on(BackendKind::Dry), 0);
    for seed in 0..400 {
        let (mut dice, mut model, mut threads) =
            (Dice::new(seed), Model { text: PRELUDE.into(), ..Model::default() }, Vec::new());
        (0..5 + seed % 40).for_each(|_| model.step(&mut dice, &mut threads));
        let settings = [
            format!("cleanup={}", dice.pick(&["wait", "none", "enqueue", "horizon"])),
            format!("leaf_limit={}", dice.pick(&[1, 8])),
            format!("schedule={}", dice.pick(&[0, seed])),
            format!("launch_blocking={}", dice.below(5) == 0),
        ];
        let report = runner.report(&model.text, &settings.each_ref().map(String::as_str));
        let pair = |(line, related): (u32, Vec<u32>)| (line.min(related[0]), line.max(related[0]));
        let reported: Vec<(u32, u32)> = found(&report, Code::Race).into_iter().map(pair).collect();
        assert!(report.finished, "{:?}\n{}", report.findings, model.text);
        assert_eq!(
            (reported.len(), BTreeSet::from_iter(reported)),
            (model.races().len(), model.races()),
            "{settings:?}\n{}",
            model.text
        );
        total += model.races().len();
    }
    assert!(total > 1000, "only {total} races were generated");
}

#[test]
fn mutexes_accessors_host_tasks_and_a_true_done_order_accesses() {
    let setting = "let p = malloc_host(f32, 1); p[0] = 0.0; let q = queue(gpu0); let m = mutex(); let b = buffer(f32, 1, fill: 0.0)
        kernel k(x: read_write f32, y: read_write f32) { x[i] += y[i]; y[i] = 1.0; }
        fn set() { p[0] = 2.0 }\n";
    let pairs = [
        (
            "let t = thread { m.lock(); p[0] += 1.0; m.unlock() }\nm.lock(); p[0] += 1.0; m.unlock()",
            "let t = thread { p[0] += 1.0 }\nm.lock(); p[0] += 1.0; m.unlock()",
        ),
        (
            "let e = q.fill(p, 1.0)\nwhile !e.done() {}\np[0] = 2.0",
            "let e = q.fill(p, 1.0)\nwork_for(1 ms)\np[0] = 2.0",
        ),
        (
            "let h = host_accessor(b)\nq.launch(k(b, p))\np[0] = 2.0; drop(h)",
            "let h = host_accessor(b)\nq.launch(k(b, p))\ndrop(h); p[0] = 2.0",
        ),
        ("q.fill(p, 1.0, after: q.host_task(set))", "q.host_task(set)\nq.fill(p, 1.0)"),
    ];
    for (ordered, racy) in pairs {
        assert_eq!(
            [ordered, racy].map(|text| found(&report(&format!("{setting}{text}")), Code::Race).len()),
            [0, 1],
            "{ordered}"
        );
    }
}

#[test]
fn a_use_that_is_not_ordered_before_the_free_is_no_race_as_well() {
    let report = report(
        "let p = malloc_device(gpu0, f32, 4); let q = queue(gpu0)\nq.fill(p, 1.0); work_for(1 ms)\nfree(p)\nq.fill(p, 2.0)",
    );
    assert_eq!(
        (found(&report, Code::UseAfterFree), found(&report, Code::Race)),
        (vec![(2, vec![3]), (4, vec![3])], vec![])
    );
}
