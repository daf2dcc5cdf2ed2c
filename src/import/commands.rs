//! The commands of a trace or a CUDA graph, which name no memory.

use super::{THREAD, kernel_name, name_of};
use crate::log::{CommandInfo, CommandKind, DeviceSummary, Edge, Event, RecordedLaunch, RunSummary};
use crate::model::{Bytes, CommandId, DeviceId, Name, Place, Site};
use rustc_hash::FxHashMap;

pub fn info(index: usize, kind: CommandKind, name: Name, place: Place, edges: Vec<Edge>) -> CommandInfo {
    CommandInfo {
        id: CommandId(index as u32),
        kind,
        name: Some(name),
        site: Site::default(),
        thread: THREAD,
        place,
        queue: None,
        submitted_ns: 0,
        accesses: Vec::new(),
        edges,
        held: None,
    }
}

/// No command is ever deleted.
pub fn ending(commands: usize, devices: usize, time_ns: u64) -> Event {
    let (commands, devices) = (commands as u64, vec![DeviceSummary { peak_bytes: 0, final_bytes: 0 }; devices]);
    let (peak_nodes, final_nodes) = (commands, commands);
    Event::Ended(Box::new(RunSummary {
        finished: true,
        simulated_ns: time_ns,
        commands,
        peak_nodes,
        final_nodes,
        devices,
    }))
}

/// From a direction such as `HtoD`, where `A` is a CUDA array.
pub fn copy_ends(direction: &str, device: DeviceId) -> Option<(Place, Place)> {
    let place = |letter| match letter {
        "H" => Some(Place::Host),
        "D" | "A" => Some(Place::Device(device)),
        _ => None,
    };
    direction.split_once("to").and_then(|(from, to)| place(from).zip(place(to)))
}

pub fn copy_name(launch: &RecordedLaunch) -> Name {
    let verb = match launch.ends {
        Some((Place::Host, Place::Device(_))) => "upload",
        Some((Place::Device(_), Place::Host)) => "download",
        _ => "copy",
    };
    sized(verb, launch)
}

pub fn sized(verb: &str, launch: &RecordedLaunch) -> Name {
    launch.bytes.map_or_else(|| verb.into(), |bytes| format!("{verb} {}", Bytes(bytes)).into())
}

#[derive(Default)]
pub struct Kernels {
    pub full_names: Vec<Name>,
    /// By symbol: its position there, and its short name.
    known: FxHashMap<Name, (u32, Name)>,
}

impl Kernels {
    /// The kind and the label of a launch of `symbol`, which may be mangled.
    pub fn describe(&mut self, symbol: &Name, launch: &mut RecordedLaunch) -> (CommandKind, Name) {
        let (position, name) = self.known.entry(symbol.clone()).or_insert_with(|| {
            let full = kernel_name::demangle(symbol);
            self.full_names.push(name_of(&full));
            (self.full_names.len() as u32 - 1, name_of(&kernel_name::of_function(&full)))
        });
        launch.kernel = Some(*position);
        let (grid, workgroup) = launch.shape.unwrap_or_default();
        let over = std::array::from_fn(|axis| grid[axis].saturating_mul(workgroup[axis]));
        (CommandKind::Kernel { over, workgroup }, name.clone())
    }
}
