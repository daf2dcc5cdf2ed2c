//! Copies of one, two and three dimensions, and which of them hold the host up.

use super::api::Api;
use super::error::{CallResult, Status, require};
use super::graphs::NodeType;
use super::operation::Operation;
use super::streams::{Blocking, is_legacy};
use crate::log::{MemoryKind, WaitKind};
use crate::model::{Code, DeviceId, MIB};
use crate::runtime::capture::Step;
use crate::runtime::{Command, CopyRequest, Options, Pageable, Queue, Rows, Slice, Submission};
use bytemuck::{Pod, Zeroable};

const HOST_TO_DEVICE: u32 = 1;
const DEVICE_TO_HOST: u32 = 2;
const DEVICE_TO_DEVICE: u32 = 3;
const BY_POINTERS: u32 = 4;

/// An H100's driver takes this much pageable memory at once. For more, the call waits until the copy is under way.
const STAGED_AT_ONCE: u64 = 2 * MIB;
/// Layers of a 3D copy or fill that each need a command.
const MOST_LAYERS: u32 = 1 << 16;

/// One end of a copy, as `Memcpy3DParms` lays it out.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    array: u32,
    /// In bytes, rows and layers.
    position: [u32; 3],
    pub pointer: u32,
    pub pitch: u32,
    row_length: u32,
    layer_rows: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Transfer {
    from: Block,
    to: Block,
    /// In bytes, rows and layers.
    extent: [u32; 3],
    kind: u32,
}

impl Block {
    pub fn rows(pointer: u32, pitch: u32, rows: u32) -> Block {
        Block::whole([pointer, pitch, pitch, rows])
    }

    /// From a `PitchedPtr`.
    pub fn whole([pointer, pitch, row_length, layer_rows]: [u32; 4]) -> Block {
        Block { pointer, pitch, row_length, layer_rows, ..Block::default() }
    }

    pub fn has_pitch_for(&self, [width, height, depth]: [u32; 3]) -> bool {
        (height == 1 && depth == 1) || width <= self.pitch
    }

    /// Whether each layer begins one row after the end of the last, so that all are rows of one.
    pub fn is_seamless(&self, [_, height, depth]: [u32; 3]) -> bool {
        depth == 1 || self.layer_rows == height
    }

    /// How far its first byte is from the pointer, and the end of the extent from there.
    fn span(&self, [width, height, depth]: [u32; 3]) -> (u64, u64) {
        let offset = |[x, y, z]: [u32; 3]| {
            let rows = u64::from(z) * u64::from(self.layer_rows) + u64::from(y);
            rows.saturating_mul(self.pitch.into()).saturating_add(x.into())
        };
        (offset(self.position), offset([width, height - 1, depth - 1]))
    }
}

impl Transfer {
    pub fn line(to: u32, from: u32, bytes: u32, kind: u32) -> Transfer {
        Transfer::rows([to, bytes], [from, bytes], bytes, 1, kind)
    }

    /// Each end is a pointer and a pitch.
    pub fn rows(to: [u32; 2], from: [u32; 2], width: u32, height: u32, kind: u32) -> Transfer {
        let [to, from] = [to, from].map(|[pointer, pitch]| Block::rows(pointer, pitch, height));
        Transfer { from, to, extent: [width, height, 1], kind }
    }
}

fn is_pageable(slice: &Slice) -> bool {
    slice.memory().kind() == MemoryKind::Array
}

pub fn owner(slice: &Slice) -> Option<DeviceId> {
    if let MemoryKind::Device(device) = slice.memory().kind() { Some(device) } else { None }
}

impl Api<'_> {
    /// One slice for each layer of an extent that is not empty, or one for all if `at_once`.
    pub fn layers(&self, block: Block, extent: [u32; 3], at_once: bool, role: &str) -> CallResult<Vec<Slice>> {
        require(block.array == 0, "there are no texture arrays")?;
        require(extent[2] == 1 || extent[1] <= block.layer_rows, "the extent has more rows than a layer")?;
        let (offset, bytes) = block.span(extent);
        let start = if block.pointer == 0 { 0 } else { offset.saturating_add(block.pointer.into()) };
        let whole = self.slice(u32::try_from(start).unwrap_or(u32::MAX), bytes, role)?;
        if at_once {
            return Ok(vec![whole]);
        }
        if extent[2] > MOST_LAYERS {
            return self.fatal(Code::Limit, format!("the limit is {MOST_LAYERS} layers with gaps between them"));
        }
        let (stride, layer) = (u64::from(block.layer_rows) * u64::from(block.pitch), [extent[0], extent[1], 1]);
        let starts = (0..u64::from(extent[2])).map(|z| z * stride);
        Ok(starts.filter_map(|start| whole.byte_slice(start..start + block.span(layer).1)).collect())
    }

    pub fn between(&self, to: u32, device: u32, from: u32, peer: u32, bytes: u32) -> CallResult<Transfer> {
        self.device_at(device).and(self.device_at(peer))?;
        Ok(Transfer::line(to, from, bytes, DEVICE_TO_DEVICE))
    }

    pub fn copy_to_symbol(&self, symbol: u32, from: u32, bytes: u32, offset: u32, kind: u32) -> CallResult<Transfer> {
        Ok(Transfer::line(self.in_symbol(symbol, bytes, offset, kind, HOST_TO_DEVICE)?, from, bytes, kind))
    }

    pub fn copy_from_symbol(&self, to: u32, symbol: u32, bytes: u32, offset: u32, kind: u32) -> CallResult<Transfer> {
        Ok(Transfer::line(to, self.in_symbol(symbol, bytes, offset, kind, DEVICE_TO_HOST)?, bytes, kind))
    }

    fn in_symbol(&self, symbol: u32, bytes: u32, offset: u32, kind: u32, usual: u32) -> CallResult<u32> {
        let addresses = self.symbol(symbol)?;
        if offset.saturating_add(bytes) as usize > addresses.len() {
            let size = addresses.len();
            return Status::InvalidValue
                .because(format!("the variable has {size} bytes, not {bytes} from {offset} on"));
        }
        if ![usual, DEVICE_TO_DEVICE, BY_POINTERS].contains(&kind) {
            return Status::InvalidMemcpyDirection
                .because("the variable is on the device, and the kind says otherwise");
        }
        Ok(addresses.start + offset)
    }

    /// As a graph runs it: pageable memory is not touched before the copy's turn.
    pub fn copy_operation(&self, transfer: Transfer) -> CallResult<Operation> {
        let Transfer { from, to, extent: extent @ [width, height, depth], kind } = transfer;
        if kind > BY_POINTERS {
            return Status::InvalidMemcpyDirection.because(format!("{kind} is no kind of copy"));
        }
        if !to.has_pitch_for(extent) || !from.has_pitch_for(extent) {
            let pitch = to.pitch.min(from.pitch);
            return Status::InvalidPitchValue.because(format!("rows of {width} bytes do not fit a pitch of {pitch}"));
        }
        let mut steps = Vec::new();
        if !extent.contains(&0) {
            let at_once = to.is_seamless(extent) && from.is_seamless(extent);
            let count = u64::from(height) * u64::from(if at_once { depth } else { 1 });
            let rows = Rows { width: width.into(), count, to_pitch: to.pitch.into(), from_pitch: from.pitch.into() };
            let rows = (count > 1).then_some(rows);
            let destinations = self.layers(to, extent, at_once, "the destination")?;
            for (to, from) in destinations.into_iter().zip(self.layers(from, extent, at_once, "the source")?) {
                self.check_kind(&to, &from, kind)?;
                let request = CopyRequest { to, from, rows, pageable: Pageable::Deferred };
                steps.push(Step::Submit(Submission::Copy(request)));
            }
        }
        let parameters: [u32; 20] = bytemuck::cast(transfer);
        Ok(Operation::new(NodeType::Memcpy, self.label_for("copy", to.pointer), steps, &parameters))
    }

    /// The pointers decide where the ends are. The kind is wrong only if it puts pageable memory on a device.
    fn check_kind(&self, to: &Slice, from: &Slice, kind: u32) -> CallResult {
        let ends = [("destination", to, HOST_TO_DEVICE), ("source", from, DEVICE_TO_HOST)];
        let is_wrong = |(_, end, its_kind): &(&str, &Slice, u32)| {
            is_pageable(end) && (kind == *its_kind || kind == DEVICE_TO_DEVICE)
        };
        let Some((role, end, _)) = ends.into_iter().find(is_wrong) else { return Ok(()) };
        Status::InvalidValue.because(format!(
            "its kind says that the {role} is on a device, but {} is the host's own. The destination comes first, and \
             `{}MemcpyDefault` goes by the pointers",
            end.memory().label(),
            self.spelling
        ))
    }

    pub async fn copy(&self, transfer: Transfer, stream: u32, blocking: Blocking) -> CallResult {
        let (mut queue, mut operation) = (self.queue(stream)?, self.copy_operation(transfer)?);
        if blocking == Blocking::Yes {
            self.forbid_in(&queue, &format!("a graph cannot make the host wait. Use `{}MemcpyAsync`", self.spelling))?;
        }
        if self.is_capturing(&queue)? {
            return self.capture(&queue, operation);
        }
        let Some(Submission::Copy(CopyRequest { to, from, .. })) = operation.submissions().next().cloned() else {
            return Ok(());
        };
        let is_on_host = |end: &Slice| is_pageable(end) || end.memory().kind() == MemoryKind::Pinned;
        let owners: Vec<DeviceId> = [&to, &from].into_iter().filter_map(owner).collect();
        let waits = (blocking == Blocking::Yes && owners.len() < 2) || (is_on_host(&to) && is_on_host(&from));
        // The runtime itself waits for a pageable destination, and reads a pageable source at once.
        let is_at_the_call = if is_pageable(&from) { !waits } else { is_pageable(&to) };
        for step in &mut operation.steps {
            if let (Step::Submit(Submission::Copy(request)), true) = (step, is_at_the_call) {
                request.pageable = Pageable::AtTheCall;
            }
        }
        // In the default stream, a copy keeps its place among the work of each device whose memory it uses.
        if let (&[device], true) = (&owners[..], is_legacy(&queue)) {
            queue = self.host.default_stream(device);
        }
        let Some(copy) = self.run_among_devices(&queue, &operation, &owners).await? else { return Ok(()) };
        if is_at_the_call && is_pageable(&from) && from.bytes() > STAGED_AT_ONCE {
            self.host.wait_for_command(&copy, WaitKind::Staging(copy.id())).await?;
        } else if waits && !is_at_the_call {
            self.wait_in_call(&copy).await?;
        }
        Ok(())
    }

    async fn run_among_devices(
        &self,
        queue: &Queue,
        operation: &Operation,
        owners: &[DeviceId],
    ) -> CallResult<Option<Command>> {
        let mut others: Vec<DeviceId> = owners.iter().copied().filter(|&it| it != queue.device()).collect();
        others.dedup();
        others.retain(|_| is_legacy(queue));
        let mut before = Vec::new();
        for &device in &others {
            before.push(self.host.barrier(&self.host.default_stream(device), &Options::default()).await?);
        }
        let Some(copy) = self.run(queue, operation, &before).await? else { return Ok(None) };
        for device in others {
            self.host.wait_event(&self.host.default_stream(device), &copy).await?;
        }
        Ok(Some(copy))
    }
}
