//! A series of dumps as the events of a run.

use super::label::{NodeKind, NodeLabel};
use super::series::{Change, Command, Series};
use crate::import::{THREAD, kernel_name, printable};
use crate::log::{
    Access, Cause, CleanupTrigger, CommandInfo, CommandKind, CopyInfo, CopyReason, DeviceSummary, DumpInfo, DumpedKind,
    DumpedMode, Edge, Event, MemoryEvent, MemoryInfo, MemoryKind, Object, Route, RunSummary, Verdict,
};
use crate::model::{CommandId, DeviceId, DeviceSpec, ElementType, MemoryId, Mode, Name, Place, Site};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Dumps {
    pub(super) series: Series,
    pub(super) devices: Vec<Name>,
    /// The short name of each kernel's full one.
    kernels: FxHashMap<Box<str>, Name>,
}

pub(super) fn buffer_name(memory: MemoryId) -> String {
    format!("buf{}", memory.0 + 1)
}

impl Command {
    pub(super) fn label(&self) -> NodeLabel<'_> {
        NodeLabel::parse(&self.text).expect("a command comes from a label that parsed")
    }
}

impl Dumps {
    pub(super) fn new(series: Series, devices: Vec<Name>) -> Self {
        let (mut kernels, mut uses) = (FxHashMap::default(), FxHashMap::<String, u32>::default());
        for command in &series.commands {
            let NodeKind::Kernel { name } = command.label().kind else { continue };
            kernels.entry(name.into()).or_insert_with(|| {
                let short = printable(&kernel_name::shorten(name));
                match uses.entry(short.clone()).and_modify(|count| *count += 1).or_insert(1) {
                    1 => short.into(),
                    count => format!("{short} ({count})").into(),
                }
            });
        }
        Dumps { series, devices, kernels }
    }

    /// What the user must be told of edges that could not be drawn.
    pub fn warning(&self) -> Option<String> {
        match self.series.dangling_edges {
            0 => None,
            1 => Some("1 edge is left out, since it names a node that its file does not declare".into()),
            count => Some(format!("{count} edges are left out, since they name nodes that their files do not declare")),
        }
    }

    pub fn events(&self) -> Vec<Event> {
        let devices =
            self.devices.iter().map(|name| DeviceSpec { memory: 0, ..DeviceSpec::named(&printable(name)) }).collect();
        let mut events = vec![
            Event::Began { settings: Box::default(), devices },
            Event::ThreadStarted { thread: THREAD, parent: None, task: None, time_ns: 0 },
        ];
        let files = self.series.changes.len() as u32;
        for (change, number) in self.series.changes.iter().zip(1..) {
            events.push(Event::Statement { thread: THREAD, site: Site::default(), depth: 0, time_ns: 0 });
            events.push(Event::DumpOpened(Box::new(DumpInfo { file: change.file.clone(), number, files })));
            push_removals(&mut events, change);
            self.push_arrivals(&mut events, change);
        }
        events.push(Event::Ended(Box::new(self.summary())));
        events
    }

    pub(super) fn summary(&self) -> RunSummary {
        let live_counts = || self.series.changes.iter().map(|change| change.live_count as u64);
        RunSummary {
            finished: true,
            simulated_ns: 0,
            commands: self.series.commands.len() as u64,
            peak_nodes: live_counts().max().unwrap_or(0),
            final_nodes: live_counts().next_back().unwrap_or(0),
            devices: vec![DeviceSummary { peak_bytes: 0, final_bytes: 0 }; self.devices.len()],
        }
    }

    fn push_arrivals(&self, events: &mut Vec<Event>, change: &Change) {
        for id in change.created.clone().map(MemoryId) {
            let info =
                MemoryInfo { id, kind: MemoryKind::Buffer, element: ElementType::U32, len: 0, site: Site::default() };
            events.push(Event::Memory(MemoryEvent::Created(info)));
            events.push(Event::Named { object: Object::Memory(id), name: buffer_name(id).into() });
        }
        events.extend(change.added.clone().map(|id| Event::Submitted(Box::new(self.command(CommandId(id))))));
    }

    pub(super) fn command(&self, id: CommandId) -> CommandInfo {
        let command = &self.series.commands[id.index()];
        let (kind, name) = self.kind_and_name(command);
        let mut seen = FxHashSet::default();
        // A dump is a strict graph: a repeated line is the same edge.
        let edges = command.edges.iter().filter(|edge| seen.insert((edge.on, edge.mode, edge.memory, edge.allocation)));
        let edges = edges.map(|edge| Edge {
            on: edge.on,
            cause: Cause::Dumped(edge.mode),
            memory: Some(edge.memory),
            allocation: edge.allocation,
        });
        CommandInfo {
            id,
            kind,
            name,
            site: Site::default(),
            thread: THREAD,
            place: self.place(command),
            queue: None,
            submitted_ns: 0,
            accesses: accesses(command),
            edges: edges.collect(),
            held: None,
        }
    }

    fn place(&self, command: &Command) -> Place {
        let device = command.label().device.and_then(|device| self.devices.iter().position(|name| **name == *device));
        device.map_or(Place::Host, |device| Place::Device(DeviceId(device as u32)))
    }

    fn kind_and_name(&self, command: &Command) -> (CommandKind, Option<Name>) {
        let memory = command.allocates.or(command.edges.first().map(|edge| edge.memory));
        let of_buffer =
            |name: &str| memory.map_or(name.into(), |memory| format!("{name} {}", buffer_name(memory)).into());
        let dumped = |kind, name: Name| (CommandKind::Dumped(kind), Some(name));
        let place = |id: CommandId| self.place(&self.series.commands[id.index()]);
        match (command.label().kind, memory, command.moves) {
            (NodeKind::Kernel { name }, ..) => {
                (CommandKind::Kernel { over: [0; 3], workgroup: [0; 3] }, self.kernels.get(name).cloned())
            }
            (NodeKind::HostTask, ..) => (CommandKind::HostTask, Some("host task".into())),
            (NodeKind::Allocation { sub_buffer, .. }, Some(memory), _) => {
                (CommandKind::Alloc { memory, bytes: 0 }, sub_buffer.then(|| of_buffer("part of")))
            }
            (NodeKind::Move { .. }, Some(memory), Some((from, to))) => {
                let (from, to, reason) = (place(from), place(to), CopyReason::Dumped);
                (CommandKind::Copy(CopyInfo { memory, bytes: 0, from, to, route: Route::Direct, reason }), None)
            }
            (NodeKind::HostAccessor, Some(memory), _) => (CommandKind::HostAccess { memory }, None),
            (NodeKind::Move { .. }, ..) => dumped(DumpedKind::Copy, of_buffer("copy")),
            // The dump does not say which allocation it reads.
            (NodeKind::WriteBack, ..) => dumped(DumpedKind::Copy, of_buffer("write back")),
            (NodeKind::Other { kind: kind @ (DumpedKind::Map | DumpedKind::Unmap | DumpedKind::Fill), name }, ..) => {
                dumped(kind, of_buffer(&printable(name)))
            }
            (NodeKind::Other { kind, name }, ..) => dumped(kind, printable(name).into()),
            (NodeKind::HostAccessor | NodeKind::Allocation { .. }, None, _) => {
                dumped(DumpedKind::Other, "update host".into())
            }
        }
    }
}

fn push_removals(events: &mut Vec<Event>, change: &Change) {
    if change.deleted.is_empty() {
        return;
    }
    events.push(Event::CleanupBegan { trigger: CleanupTrigger::Imported });
    events.extend(change.deleted.iter().map(|&command| Event::Visited {
        command,
        via: None,
        verdict: Verdict::Deleted,
    }));
    events.extend([Event::Relinked, Event::Settled]);
    events.extend(change.ended.iter().map(|&memory| Event::Memory(MemoryEvent::Ended { memory })));
}

/// The edges of a command group carry its accessors' modes. Those of what the runtime inserts do not.
fn accesses(command: &Command) -> Vec<Access> {
    if !matches!(command.label().kind, NodeKind::Kernel { .. } | NodeKind::HostTask | NodeKind::HostAccessor) {
        return Vec::new();
    }
    let mut seen = FxHashSet::default();
    let uses = command.edges.iter().filter(|edge| seen.insert((edge.memory, edge.mode)));
    uses.filter_map(|edge| Some(Access { memory: edge.memory, range: 0..0, mode: mode_of(edge.mode)? })).collect()
}

fn mode_of(mode: DumpedMode) -> Option<Mode> {
    match mode {
        DumpedMode::Read => Some(Mode::Read),
        DumpedMode::Write => Some(Mode::Write),
        DumpedMode::ReadWrite => Some(Mode::ReadWrite),
        DumpedMode::DiscardWrite | DumpedMode::DiscardReadWrite => Some(Mode::NoInit),
        DumpedMode::Unknown => None,
    }
}
