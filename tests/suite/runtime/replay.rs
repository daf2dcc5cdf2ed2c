//! Replays a log with none of the runtime's code, and asserts at every event what must always hold.

use dagscope::log::{Block, CleanupTrigger, CommandInfo, CommandKind, Event, LeafList, MemoryEvent, Verdict};
use dagscope::model::{BlockId, CommandId, MemoryId};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Default)]
pub struct Replay {
    pub live: BTreeMap<CommandId, CommandInfo>,
    leaves: BTreeSet<(CommandId, MemoryId, bool)>,
    ended: BTreeSet<MemoryId>,
    finished: BTreeSet<CommandId>,
    accessors: BTreeSet<CommandId>,
    edges: BTreeMap<CommandId, Vec<CommandId>>,
    trigger: Option<CleanupTrigger>,
    capacities: Vec<u64>,
    leaf_limit: usize,
    blocks: BTreeMap<BlockId, Block>,
    segments: Vec<(usize, Range<u64>)>,
    peak_nodes: usize,
    time_ns: u64,
}

impl Replay {
    pub fn of(events: &[Event]) -> Replay {
        let mut replay = Replay::default();
        events.iter().for_each(|event| replay.apply(event));
        replay
    }

    /// The live nodes that a node's edges point at, after re-linking.
    pub fn targets(&self, command: &CommandInfo) -> Vec<&CommandInfo> {
        let target = |on, allocation: Option<CommandId>| self.live.get(&on).or_else(|| self.live.get(&allocation?));
        command.edges.iter().filter_map(|edge| target(edge.on, edge.allocation)).collect()
    }

    /// Bytes taken from a device, cached ones included.
    pub fn used(&self, device: usize) -> u64 {
        let segments = || self.segments.iter().filter(|(owner, _)| *owner == device).map(|(_, segment)| segment);
        let uncached = self
            .blocks
            .values()
            .filter(|block| block.device.index() == device && !segments().any(|it| it.contains(&block.address)));
        uncached.map(|block| block.bytes).chain(segments().map(|segment| segment.end - segment.start)).sum()
    }

    pub fn apply(&mut self, event: &Event) {
        if let Some(time_ns) = event.time_ns() {
            assert!(time_ns >= self.time_ns, "time runs backwards at {event:?}");
            self.time_ns = time_ns;
        }
        match event {
            Event::Began { settings, devices } => {
                self.capacities = devices.iter().map(|device| device.memory).collect();
                self.leaf_limit = settings.leaf_limit as usize;
            }
            Event::Submitted(info) => self.submit(info),
            Event::Started { command, .. } => {
                assert!(
                    self.edges[command].iter().all(|earlier| self.finished.contains(earlier)),
                    "{command:?} starts too soon"
                );
            }
            Event::Finished { command, .. } => assert!(self.finished.insert(*command)),
            Event::AccessorEnded { command } => assert!(self.accessors.remove(command)),
            Event::LeafAdded { command, memory, list } => {
                assert!(self.live.contains_key(command));
                assert!(self.leaves.insert((*command, *memory, *list == LeafList::Read)), "two slots in one list");
                let in_list =
                    self.leaves.iter().filter(|(_, of, reads)| of == memory && *reads == (*list == LeafList::Read));
                assert!(in_list.count() <= self.leaf_limit);
            }
            Event::LeafRemoved { command, memory, list, .. } => {
                assert!(self.leaves.remove(&(*command, *memory, *list == LeafList::Read)));
            }
            Event::CleanupBegan { trigger } => assert!(self.trigger.replace(*trigger).is_none()),
            Event::Visited { command, verdict, .. } => self.judge(*command, *verdict),
            Event::Settled => assert!(self.trigger.take().is_some()),
            Event::Memory(event) => self.keep_ledger(event),
            Event::Ended(summary) => {
                assert_eq!((summary.final_nodes, summary.peak_nodes), (self.live.len() as u64, self.peak_nodes as u64));
                for (device, figures) in summary.devices.iter().enumerate() {
                    assert_eq!(figures.final_bytes, self.used(device));
                }
            }
            _ => {}
        }
    }

    fn submit(&mut self, info: &CommandInfo) {
        for edge in &info.edges {
            assert!(edge.on < info.id);
            assert!(
                edge.allocation.is_none_or(|allocation| self.live.contains_key(&allocation)),
                "a dangling edge: {info:?}"
            );
        }
        if matches!(info.kind, CommandKind::HostAccess { .. }) {
            self.accessors.insert(info.id);
        }
        self.edges.insert(info.id, info.edges.iter().map(|edge| edge.on).collect());
        self.live.insert(info.id, info.clone());
        self.peak_nodes = self.peak_nodes.max(self.live.len());
    }

    fn judge(&mut self, command: CommandId, verdict: Verdict) {
        let right = match self.live[&command].kind {
            CommandKind::Alloc { memory, .. } if !self.ended.contains(&memory) => Verdict::KeptAllocation,
            _ if self.accessors.contains(&command) => Verdict::KeptAccessor,
            _ if self.leaves.iter().any(|(leaf, ..)| *leaf == command) => Verdict::KeptLeaf,
            _ => Verdict::Deleted,
        };
        assert_eq!(verdict, right, "{:?}", self.live[&command]);
        let may_be_running = matches!(self.trigger, Some(CleanupTrigger::Enqueue | CleanupTrigger::MemoryEnded(_)));
        assert!(may_be_running || self.finished.contains(&command), "{command:?} has not finished");
        if verdict == Verdict::Deleted {
            self.live.remove(&command);
        }
    }

    fn keep_ledger(&mut self, event: &MemoryEvent) {
        let overlap = |a: &Range<u64>, b: &Range<u64>| a.start < b.end && b.start < a.end;
        let addresses = |block: &Block| block.address..block.address + block.bytes;
        let taken = |device, range: &Range<u64>| {
            self.blocks.values().any(|block| block.device == device && overlap(&addresses(block), range))
        };
        match event {
            MemoryEvent::Ended { memory } => assert!(self.ended.insert(*memory)),
            MemoryEvent::BlockTaken(block) => {
                assert!(
                    block.bytes >= block.requested && addresses(block).end <= self.capacities[block.device.index()]
                );
                assert!(block.address % 256 == 0 && !taken(block.device, &addresses(block)), "{block:?}");
                self.blocks.insert(block.id, block.clone());
            }
            MemoryEvent::BlockFreed { block } => assert!(self.blocks.remove(block).is_some()),
            MemoryEvent::SegmentTaken { device, addresses, .. } => {
                assert!(
                    !taken(*device, addresses)
                        && self.segments.iter().all(|(owner, it)| *owner != device.index() || !overlap(it, addresses))
                );
                self.segments.push((device.index(), addresses.clone()));
            }
            MemoryEvent::SegmentReturned { device, addresses } => {
                assert!(!taken(*device, addresses));
                assert_eq!(self.segments.extract_if(.., |it| *it == (device.index(), addresses.clone())).count(), 1);
            }
            MemoryEvent::Refused { device, free, .. } => {
                assert_eq!(free + self.used(device.index()), self.capacities[device.index()])
            }
            _ => {}
        }
    }
}
