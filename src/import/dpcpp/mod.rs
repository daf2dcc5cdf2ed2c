//! The graph dumps of Intel's DPC++, one file or a whole series.

mod dump;
mod events;
mod label;
mod report;
mod series;

pub use events::Dumps;

use super::{FileKind, MAX_COMMANDS, MAX_DEVICES, Problem, printable};
use crate::model::Name;

/// Takes the files of a series one at a time, so that only one is in memory.
#[derive(Default)]
pub struct Reader {
    series: series::Series,
    devices: Vec<Name>,
}

impl Reader {
    pub fn add(&mut self, name: &str, text: &str, kind: FileKind) -> Result<(), Problem> {
        let dump = dump::Dump::parse(text, kind)?;
        for device in dump.nodes.iter().filter_map(|node| node.label.device) {
            if self.devices.len() <= MAX_DEVICES && !self.devices.iter().any(|known| **known == *device) {
                self.devices.push(device.into());
            }
        }
        if self.devices.len() > MAX_DEVICES || self.series.commands.len() + dump.nodes.len() > MAX_COMMANDS {
            return Err(Problem::SeriesTooLarge);
        }
        self.series.push(printable(name).into(), &dump);
        Ok(())
    }

    pub fn finish(self) -> Dumps {
        Dumps::new(self.series, self.devices)
    }
}
