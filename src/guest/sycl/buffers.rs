//! Buffers and host accessors.

use super::failure::{Attempt, settle};
use super::structs::{self, BufferSource, Requirement, valid};
use super::usm::{explain_stray, pointed_at};
use super::{Objects, traced};
use crate::guest::Call;
use crate::model::{Bytes, Code, ElementType, Mode, Place};
use crate::runtime::{AddressSpace, Memory, Result, Slice};

#[derive(Clone)]
pub struct Buffer {
    pub memory: Memory,
    /// The address of the host's copy.
    pub host_copy: u32,
    /// The host data that it was made from, and its address, if that can be written.
    pub writable: Option<(Slice, u32)>,
    source: BufferSource,
}

/// Gives the address of the host's copy.
#[expect(clippy::too_many_arguments, reason = "they are the C function's")]
pub async fn create(
    call: &mut Call,
    address: u32,
    element: u32,
    count: u32,
    size: u32,
    source: u32,
    data: u32,
    variable: u32,
    error: u32,
) -> Result<u32> {
    let (element, source) = (valid(call, structs::element(element))?, valid(call, BufferSource::from_repr(source))?);
    let bytes = u64::from(count) * u64::from(size);
    call.trace("buffer", || Bytes(bytes).to_string());
    let made = make(call, element, bytes, source, data).map(|buffer| {
        call.variable(variable).inspect(|variable| call.host().name_memory(&buffer.memory, &variable.name));
        call.trace_result(traced(&buffer.memory), false);
        let host_copy = buffer.host_copy;
        call.state::<Objects>().buffers.insert(address, buffer);
        host_copy
    });
    settle(call, error, made)
}

fn make(call: &Call, element: ElementType, bytes: u64, source: BufferSource, data: u32) -> Attempt<Buffer> {
    let (host, len) = (call.host(), bytes / element.size());
    let source = if bytes == 0 { BufferSource::Nothing } else { source };
    let mut writable = None;
    let memory = match source {
        BufferSource::Nothing => host.buffer(element, len, None)?,
        BufferSource::OwnCopy => host.buffer(element, len, Some(0))?,
        _ => {
            let bytes = bytes.try_into().unwrap_or(u32::MAX);
            let array = call.borrow(data, bytes, element)?;
            let array = array.ok_or_else(|| explain_stray(call, data, bytes, "the buffer's host data"))?;
            writable = (source != BufferSource::ConstData).then(|| (array.clone(), data));
            host.buffer_from(&array, true)?
        }
    };
    let host_copy = valid(call, host.address_of(&memory.all(), Place::Host))?;
    if source == BufferSource::OwnCopy {
        valid(call, call.space().allocation(data).filter(|region| region.holds(data, bytes as u32)))?;
        call.space().copy(host_copy, data.into(), bytes);
    }
    Ok(Buffer { memory, host_copy: host_copy as u32, writable, source })
}

/// Gives whether it wrote to `final_data`. It blocks only if the program's own memory is involved.
pub async fn destroy(call: &mut Call, address: u32, final_data: u32, holds_host_memory: bool) -> Result<bool> {
    let Buffer { memory, writable, source, .. } = call.state::<Objects>().buffers.remove(call, address)?;
    call.trace("~buffer", || traced(&memory));
    let host = call.host();
    let writes_back = final_data != 0 && memory.bytes() > 0 && host.is_modified(&memory);
    let is_alive = call.space().allocation(final_data).is_some_and(|region| !region.freed);
    let destination = match writable {
        _ if !writes_back => None,
        Some((array, start)) if start == final_data && is_alive => Some(array),
        _ => {
            let role = format!("the destination of the write-back of {}", memory.label());
            Some(pointed_at(call, final_data, memory.bytes() as u32, &role)?)
        }
    };
    host.direct_write_back(&memory, destination.as_ref())?;
    if matches!(source, BufferSource::Nothing | BufferSource::OwnCopy) && final_data == 0 && !holds_host_memory {
        host.destroy_when_idle(&memory).await?;
    } else {
        host.destroy(&memory).await?;
    }
    call.trace_result(if writes_back { "written back" } else { "" }, false);
    Ok(writes_back)
}

pub fn required(call: &Call, wanted: &Requirement) -> Result<(Slice, Mode)> {
    let (buffer, start) = (call.state::<Objects>().buffers.get(call, wanted.buffer)?, u64::from(wanted.offset));
    // An accessor of no elements may begin anywhere past the last.
    let start = if wanted.bytes == 0 { start.min(buffer.memory.bytes()) } else { start };
    valid(call, buffer.memory.all().byte_slice(start..start + u64::from(wanted.bytes)).zip(structs::mode(wanted.mode)))
}

pub async fn begin_host_access(call: &mut Call, address: u32, wanted: u32, error: u32) -> Result<()> {
    let begun = begin(call, address, call.read(wanted)?).await;
    settle(call, error, begun)
}

async fn begin(call: &Call, address: u32, wanted: Requirement) -> Attempt<()> {
    let (objects, (slice, mode)) = (call.state::<Objects>(), required(call, &wanted)?);
    call.trace("host_accessor", || format!("{}, {mode}", traced(slice.memory())));
    let (buffer, host) = (objects.buffers.get(call, wanted.buffer)?, call.host());
    let accessor = match host.host_accessor(&slice, mode).await {
        // A kernel's fault is a finding already, and the accessor opens all the same.
        Err(error) if error.code == Code::LaunchFailed => host.host_accessor(&slice, mode).await?,
        opened => opened?,
    };
    mirror(call, &buffer)?;
    objects.accessors.insert(address, (accessor, buffer));
    Ok(())
}

pub async fn end_host_access(call: &mut Call, address: u32) -> Result<()> {
    let (accessor, buffer) = call.state::<Objects>().accessors.remove(call, address)?;
    call.trace("~host_accessor", || traced(&buffer.memory));
    mirror(call, &buffer)?;
    call.host().end_accessor(accessor).await;
    Ok(())
}

fn mirror(call: &Call, buffer: &Buffer) -> Result<()> {
    if buffer.source == BufferSource::HostPointer { call.host().mirror_to_array(&buffer.memory) } else { Ok(()) }
}
