//! Seeking to a step equals playing up to it.

use super::{LESSONS, RANDOM, history, some_steps};
use crate::running::Runner;
use dagscope::analysis::describe;
use dagscope::backend::BackendKind;
use dagscope::export::svg;
use dagscope::host::RunOptions;
use dagscope::log::history::CommandState;
use dagscope::log::{Event, History, LeafList, MemoryEvent, State, Verdict};
use dagscope::model::{BlockId, CommandId, DeviceId, MemoryId};
use dagscope::view::graph::Options;
use std::collections::{BTreeMap, BTreeSet};

/// What a step looks like.
#[derive(Clone, Debug, Default, PartialEq)]
struct Snapshot {
    nodes: BTreeMap<CommandId, CommandState>,
    leaves: BTreeSet<(CommandId, MemoryId, bool)>,
    blocks: BTreeSet<BlockId>,
    output: Vec<String>,
    findings: usize,
    time_ns: u64,
}

impl Snapshot {
    fn by_seeking(state: State) -> Snapshot {
        let nodes = || state.live_commands().map(|outline| outline.id);
        let leaves = nodes().flat_map(|node| {
            let current = state.leaves(node).into_iter().filter(|leaf| leaf.exit.is_none());
            current.map(move |leaf| (node, leaf.memory, leaf.list == LeafList::Read))
        });
        let blocks = (0..state.history().devices().len() as u32).flat_map(|device| state.blocks(DeviceId(device)));
        assert_eq!(nodes().count(), state.live_count() as usize);
        Snapshot {
            nodes: nodes().map(|node| (node, state.command_state(node).unwrap())).collect(),
            leaves: leaves.collect(),
            blocks: blocks.map(|live| live.block.id).collect(),
            output: state.output().collect(),
            findings: state.findings().len(),
            time_ns: state.time_ns(),
        }
    }

    fn play(&mut self, event: &Event, deleted: &mut Vec<CommandId>) {
        self.time_ns = event.time_ns().unwrap_or(self.time_ns);
        let mut set = |command, state| self.nodes.get_mut(&command).into_iter().for_each(|node| *node = state);
        match *event {
            Event::Submitted(ref info) => {
                self.nodes
                    .insert(info.id, if info.held.is_some() { CommandState::Held } else { CommandState::Waiting });
            }
            Event::Enqueued { command } => set(command, CommandState::Waiting),
            Event::Ready { command, .. } => set(command, CommandState::Ready),
            Event::Started { command, .. } => set(command, CommandState::Running),
            Event::Finished { command, failed, .. } => {
                set(command, if failed { CommandState::Failed } else { CommandState::Finished })
            }
            Event::LeafAdded { command, memory, list } => {
                assert!(self.leaves.insert((command, memory, list == LeafList::Read)))
            }
            Event::LeafRemoved { command, memory, list, .. } => {
                assert!(self.leaves.remove(&(command, memory, list == LeafList::Read)))
            }
            Event::Visited { command, verdict: Verdict::Deleted, .. } => deleted.push(command),
            Event::Settled => deleted.drain(..).for_each(|command| assert!(self.nodes.remove(&command).is_some())),
            Event::Memory(MemoryEvent::BlockTaken(ref block)) => assert!(self.blocks.insert(block.id)),
            Event::Memory(MemoryEvent::BlockFreed { block }) => assert!(self.blocks.remove(&block)),
            Event::Printed { ref text, .. } => self.output.push(text.clone()),
            Event::Found(_) => self.findings += 1,
            _ => {}
        }
    }
}

#[test]
fn seeking_to_any_step_equals_playing_up_to_it() {
    for (name, events) in LESSONS.iter().chain(&*RANDOM) {
        let whole: History = events.iter().cloned().collect();
        let (mut played, mut deleted, mut so_far) = (Snapshot::default(), Vec::new(), History::default());
        for (step, event) in (1..).zip(events) {
            played.play(event, &mut deleted);
            so_far.push(event.clone());
            assert_eq!(Snapshot::by_seeking(whole.at(step)), played, "{name}, step {step}");
            let (sought, reached) = (whole.at(step), so_far.at(step));
            assert!(sought.threads().eq(reached.threads()), "{name}, step {step}");
            for info in sought.live_commands().rev().take(4).filter_map(|node| whole.command(node.id)) {
                assert!(sought.edges(&info).eq(reached.edges(&info)), "{name}, step {step}");
                assert_eq!(sought.last_visit(info.id), reached.last_visit(info.id), "{name}, step {step}");
            }
        }
    }
}

#[test]
fn its_figures_are_the_runtimes_own() {
    for (name, events) in LESSONS.iter().chain(&*RANDOM) {
        let history: History = events.iter().cloned().collect();
        let summary = history.summary().unwrap();
        assert_eq!(u64::from(history.peak_nodes()), summary.peak_nodes, "{name}");
        for (device, figures) in (0..).map(DeviceId).zip(&summary.devices) {
            let peak = history.use_over_time(device).and_then(|used| used.values().iter().copied().max()).unwrap_or(0);
            let last = history.at(history.last_step()).used_bytes(device);
            assert_eq!((peak, last), (figures.peak_bytes, figures.final_bytes), "{name}");
        }
    }
}

#[test]
fn past_its_budget_the_oldest_part_goes_and_the_rest_is_unchanged() {
    const BUDGET: u64 = 400_000;
    let text = "kernel add(x: read f32, y: read_write f32) { y[i] += x[i]; }
        let q = queue(gpu0)
        let total = buffer(f32, 4, fill: 0.0)
        for turn in 0..3000 {
          let part = buffer(f32, 4, fill: 1.0)
          q.launch(add(part, total)).wait()
        }";
    let events = Runner::on(BackendKind::Dry).events(text, &RunOptions::default());
    let (whole, mut cut): (History, _) = (events.iter().cloned().collect(), History::with_budget(BUDGET));
    events.into_iter().for_each(|event| cut.push(event));
    assert!(cut.first_step() > cut.last_step() / 2, "{}", cut.first_step());
    assert!(cut.bytes() < BUDGET * 3 / 2, "{}", cut.bytes());
    for step in (cut.first_step()..cut.first_step() + 150).chain(cut.last_step() - 150..=cut.last_step()) {
        assert_eq!(Snapshot::by_seeking(cut.at(step)), Snapshot::by_seeking(whole.at(step)), "step {step}");
        assert!(!describe(cut.at(step)).is_empty());
        assert!(
            svg::graph(cut.at(step), &Options::default()).contains("gpu0")
                && svg::memory(cut.at(step)).contains("gpu0")
        );
    }
}

#[test]
fn a_log_sent_in_chunks_is_the_same_log() {
    let sent = history("let b = buffer(f32, 8)\nqueue(gpu0).fill(b, 1.0).wait()\nprint(\"done\")");
    let mut received = History::default();
    sent.chunks().for_each(|chunk| received.push_chunk(chunk).unwrap());
    assert!(some_steps(&sent, 1000).all(|step| sent.event(step) == received.event(step)));
    assert!(received.push_chunk(&[200, 1, 7]).is_err());
}
