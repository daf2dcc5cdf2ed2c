//! The usual report for a series of dumps, with null wherever a dump says nothing.

use super::Dumps;
use super::events::buffer_name;
use super::label::NodeKind;
use crate::import::IMPORT_BACKEND;
use crate::log::Source;
use crate::model::MemoryId;
use crate::report::Builder;
use serde_json::{Value, json};

impl Dumps {
    /// A summary leaves out the commands and the files.
    pub fn report(&self, summary: bool) -> Value {
        let mut builder = Builder::new(IMPORT_BACKEND, summary);
        self.events().iter().for_each(|event| builder.observe(event));
        let mut report = serde_json::to_value(builder.finish()).expect("a report is JSON");
        report["simulated_ns"] = Value::Null;
        report["note"] = Source::DpcppDumps.lacks().into();
        report["devices"] = self.devices.iter().map(|name| device(name)).collect();
        let buffers = (0..).map(MemoryId).zip(&self.series.buffers);
        report["buffers"] = buffers.map(|(id, address)| json!({"name": buffer_name(id), "address": address})).collect();
        report["dangling_edges"] = self.series.dangling_edges.into();
        if !summary {
            report["commands"].as_array_mut().into_iter().flatten().for_each(|entry| self.complete(entry));
            report["dumps"] = self.files().collect();
        }
        report
    }

    fn complete(&self, entry: &mut Value) {
        let Some(command) = entry["id"].as_u64().and_then(|id| self.series.commands.get(id as usize)) else { return };
        for key in ["line", "bytes", "route"] {
            entry.get_mut(key).map(Value::take);
        }
        entry["address"] = json!(command.address);
        if let NodeKind::Kernel { name } = command.label().kind {
            entry["kernel"] = name.into();
        }
    }

    fn files(&self) -> impl Iterator<Item = Value> {
        self.series.changes.iter().map(|change| {
            let added: Vec<_> = change.added.clone().collect();
            json!({"file": change.file, "added": added, "deleted": change.deleted, "live_count": change.live_count})
        })
    }
}

fn device(name: &str) -> Value {
    json!({"name": name, "capacity": null, "peak_bytes": null, "final_bytes": null, "target": null})
}
