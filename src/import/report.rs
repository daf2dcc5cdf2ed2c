//! The usual report for a snapshot, a trace or a CUDA graph, with null wherever the file says nothing.

use crate::analysis::recorded::{Owner, owners};
use crate::log::{Activity, Frame, History, IdleCause, Recording, Shortage, Source};
use crate::model::{BlockId, CommandId, DeviceId, Place};
use crate::report::Builder;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

/// What a report has in place of a back end.
pub const IMPORT_BACKEND: &str = "import";

/// A summary leaves out the commands and the waits.
pub fn report(history: &History, summary: bool) -> Value {
    let mut builder = Builder::new(IMPORT_BACKEND, summary);
    history.events(0..history.last_step()).for_each(|(_, event)| builder.observe(&event));
    let mut report = serde_json::to_value(builder.finish()).expect("a report is JSON");
    let Some(recording) = history.recording() else { return report };
    let source = recording.source;
    let duration = report["simulated_ns"].take();
    report["source"] = json!(source);
    report["note"] = source.lacks().into();
    report["notes"] = json!(recording.notes);
    report["devices"] =
        (0..history.devices().len() as u32).map(|id| device(history, recording, DeviceId(id))).collect();
    for list in ["findings", "commands", "syncs"] {
        for entry in report.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            entry["line"] = Value::Null;
            if list == "commands" {
                complete(history, recording, entry);
            }
        }
    }
    if source == Source::ProfilerTrace {
        report["times"] = source.provenance().into();
        report["measured_ns"] = duration;
        report["critical_path"] = recording.critical_path.iter().map(|(command, _)| command.0).collect();
    }
    if source == Source::MemorySnapshot {
        report["replayed"] = recording.recorded_peaks.is_some().into();
        report["allocator_conf"] = history.settings().cache.to_string().into();
        report["out_of_memory"] = history.shortages().map(|(_, found)| shortage(history, &found)).collect();
    }
    report
}

fn device(history: &History, recording: &Recording, id: DeviceId) -> Value {
    let spec = &history.devices()[id.index()];
    let used = history.summary().and_then(|run| run.devices.get(id.index())).filter(|_| recording.source.knows_sizes());
    let mut entry = json!({
        "name": spec.name,
        "capacity": (spec.memory > 0).then_some(spec.memory),
        "peak_bytes": used.map(|used| used.peak_bytes),
        "final_bytes": used.map(|used| used.final_bytes),
        "target": null,
    });
    if used.is_some() {
        let (step, bytes) = history.peak_live(id);
        let owner = |Owner { memory, bytes, blocks, .. }| {
            let frame = recording.own_frame(memory).map(frame);
            json!({"name": history.memory_label(memory), "frame": frame, "bytes": bytes, "blocks": blocks})
        };
        entry["peak_live_bytes"] = bytes.into();
        entry["live_at_peak"] = owners(history.at(step), id).into_iter().map(owner).collect();
    }
    if let Some(peaks) = &recording.recorded_peaks {
        entry["recorded_peak_bytes"] = json!(peaks.get(id.index()));
    }
    if let Some(Activity { busy_ns, idle_ns, gaps }) = recording.activity.get(id.index()) {
        entry["busy_ns"] = json!(busy_ns);
        entry["idle_ns"] = IdleCause::iter().map(|cause| (cause.to_string(), idle_ns[cause as usize])).collect();
        entry["longest_gaps"] = json!(gaps);
    }
    entry
}

fn frame(Frame { file, line, function }: &Frame) -> Value {
    json!({"file": file, "line": line, "function": function})
}

fn complete(history: &History, recording: &Recording, entry: &mut Value) {
    let Some(id) = entry["id"].as_u64().map(|id| CommandId(id as u32)) else { return };
    let Some((info, launch)) = history.command(id).zip(history.recorded_launch(id)) else { return };
    if let Some(queue) = info.queue {
        entry["stream"] = history.queue_label(queue).into();
        (entry["operator"], entry["call"]) = (json!(launch.operator), json!(launch.call));
    }
    if let Some(kernel) = launch.kernel {
        entry["kernel"] = json!(recording.kernels.get(kernel as usize));
        entry["grid"] = json!(launch.shape.map(|(grid, _)| grid));
        entry["block"] = json!(launch.shape.map(|(_, block)| block));
    }
    if entry["kind"] == "copy" {
        let (from, to) = launch.ends.unzip();
        let name = |place: Option<Place>| json!(place.map(|place| history.place_label(place)));
        (entry["from"], entry["to"]) = (name(from), name(to));
        entry["route"] = json!(launch.is_pageable.map(|is_pageable| if is_pageable { "staged" } else { "direct" }));
    }
    if let Some(bytes) = launch.bytes {
        entry["bytes"] = bytes.into();
    }
}

fn shortage(history: &History, shortage: &Shortage) -> Value {
    let block = |&id: &BlockId| {
        let block = history.block(id)?;
        Some(json!({"name": history.memory_label(block.memory?), "address": block.address, "bytes": block.bytes}))
    };
    let segments = shortage.holds.iter().map(|hold| {
        let blocks: Vec<_> = hold.blocks.iter().filter_map(block).collect();
        json!({"address": hold.address, "bytes": hold.bytes, "free_bytes": hold.free, "block_count": hold.block_count, "blocks": blocks})
    });
    json!({
        "device": history.place_label(Place::Device(shortage.device)),
        "stream": history.queue_label(shortage.stream),
        "name": history.memory_label(shortage.stack),
        "requested_bytes": shortage.requested,
        "reserved_bytes": shortage.reserved,
        "live_bytes": shortage.live,
        "pinned_bytes": shortage.pinned,
        "other_streams_bytes": shortage.other_streams,
        "awaiting_free_bytes": shortage.awaiting_free,
        "unused_segment_bytes": shortage.idle,
        "largest_free_bytes": shortage.largest_free,
        "device_free_bytes": shortage.device_free,
        "held_segments": segments.collect::<Vec<_>>(),
    })
}
