//! Unified shared memory, and what a pointer points at.

use super::devices::device_at;
use super::structs::{self, valid};
use super::traced;
use crate::guest::Call;
use crate::guest::layout::PAGE;
use crate::log::MemoryKind;
use crate::model::{Bytes, Code, Finding};
use crate::runtime::{Result, Slice};

/// `usm::alloc`.
const HOST: u32 = 0;
const DEVICE: u32 = 1;
const SHARED: u32 = 2;
const UNKNOWN: u32 = 3;

/// Gives null if it fails, and then says why in a finding.
pub async fn allocate(
    call: &mut Call,
    kind: u32,
    device: u32,
    element: u32,
    count: u32,
    size: u32,
    alignment: u32,
) -> Result<u32> {
    let bytes = u64::from(count) * u64::from(size);
    let function = ["malloc_host", "malloc_device", "malloc_shared"].get(kind as usize).copied().unwrap_or("malloc");
    call.trace(function, || Bytes(bytes).to_string());
    let (device, element, host) = (device_at(call, device)?, valid(call, structs::element(element))?, call.host());
    let refuse = |why: &str| {
        host.warn(Finding::new(Code::FailedCall, call.line(), format!("`{function}` gives a null pointer: {why}")));
        call.trace_result("nullptr", true);
        Ok(0)
    };
    let kind = match kind {
        HOST => MemoryKind::Pinned,
        DEVICE => MemoryKind::Device(device),
        SHARED => MemoryKind::Shared(device),
        _ => return refuse("the kind must be `host`, `device` or `shared`"),
    };
    if bytes == 0 {
        call.trace_result("nullptr", false);
        return Ok(0);
    } else if bytes >= u32::MAX.into() {
        return refuse("it asks for 4 GiB or more, and a program's pointers have 32 bits");
    } else if alignment != 0 && (!alignment.is_power_of_two() || alignment > PAGE) {
        return refuse(&format!("the alignment must be a power of two, up to {PAGE}"));
    }
    let receiver = call.receiver();
    // Without a type of its own, the memory is shown as what its pointer points to.
    let element = receiver.as_ref().filter(|_| size == 1).map_or(element, |variable| variable.pointee);
    let memory = match host.allocate(kind, element, bytes).await {
        Err(error) if error.code == Code::OutOfMemory => return refuse(&error.message),
        allocated => allocated?,
    };
    receiver.inspect(|variable| host.name_memory(&memory, &variable.name));
    let address = valid(call, host.address_of(&memory.all(), kind.home()))?;
    call.trace_result(format!("{address:#x}"), false);
    Ok(address as u32)
}

pub async fn free(call: &mut Call, pointer: u32) -> Result<()> {
    let region = call.space().allocation(pointer);
    let slice = region.as_ref().and_then(|region| region.slice(pointer..region.end));
    call.trace("free", || slice.as_ref().map_or_else(|| format!("{pointer:#x}"), |slice| traced(slice.memory())));
    match slice.filter(|slice| slice.memory().kind() != MemoryKind::Buffer) {
        Some(slice) => call.host().free(&slice).await,
        None if pointer == 0 => Ok(()),
        None => call.host().fail(
            Code::InvalidValue,
            "`sycl::free` takes only what `malloc_device`, `malloc_host` or `malloc_shared` gave, and this is not that",
        ),
    }
}

/// Gives a `usm::alloc`, and writes the device's number if it has one.
pub async fn pointer_kind(call: &mut Call, pointer: u32, device: u32) -> Result<u32> {
    let region = call.space().allocation(pointer).filter(|region| !region.freed);
    let (kind, owner) = match region.as_ref().and_then(|region| Some(region.memory()?.kind())) {
        Some(MemoryKind::Pinned) => return Ok(HOST),
        Some(MemoryKind::Device(owner)) => (DEVICE, owner),
        Some(MemoryKind::Shared(owner)) => (SHARED, owner),
        _ => return Ok(UNKNOWN),
    };
    call.write(device, owner.0)?;
    Ok(kind)
}

/// `role` says what the memory is for.
pub fn pointed_at(call: &Call, pointer: u32, bytes: u32, role: &str) -> Result<Slice> {
    let slice = call.slice(pointer, bytes)?.ok_or_else(|| explain_stray(call, pointer, bytes, role))?;
    if slice.memory().kind() == MemoryKind::Buffer {
        let message = format!("{role} is a pointer into {}. Pass an accessor instead", slice.memory().label());
        return call.host().fail(Code::Type, message);
    }
    Ok(slice)
}

/// Why no live allocation holds these bytes.
pub fn explain_stray(call: &Call, pointer: u32, bytes: u32, role: &str) -> Box<Finding> {
    let finding = |code, problem: String| Finding::new(code, call.line(), format!("{role} {problem}"));
    Box::new(match call.space().region(pointer) {
        Some(region) if region.freed => match region.freed_on() {
            Some(line) => finding(Code::UseAfterFree, format!("was freed on line {line}")).related(line),
            None => finding(Code::UseAfterFree, "has been freed".into()),
        },
        Some(region) if !region.holds(pointer, bytes) => {
            let within = region.memory().map_or_else(|| "its allocation".into(), |memory| memory.label());
            let left = region.end - pointer;
            finding(Code::OutOfBounds, format!("needs {bytes} bytes, and {within} has only {left} from there on"))
        }
        _ => finding(Code::Crash, format!("is at {pointer:#x}, where the program has no memory")),
    })
}
