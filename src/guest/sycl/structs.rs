//! The structs of `sycl/detail/calls.hpp`, as they lie in the program's memory.

use crate::guest::Call;
use crate::model::{Code, ElementType, Mode};
use crate::runtime::Result;
use bytemuck::{Pod, Zeroable};
use strum::FromRepr;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DeviceFacts {
    pub name: [u8; 64],
    pub memory: u64,
    pub free_memory: u64,
    pub compute_units: u32,
    pub work_group_size: u32,
    pub local_memory: u32,
    pub sub_group_size: u32,
    pub clock_mhz: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Requirement {
    pub buffer: u32,
    pub offset: u32,
    pub bytes: u32,
    pub mode: u32,
}

/// One end of a copy or fill. Without a `buffer`, `start` is a pointer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Region {
    pub buffer: u32,
    pub start: u32,
    pub width: u32,
    pub rows: u32,
    pub row_pitch: u32,
    pub planes: u32,
    pub plane_pitch: u32,
}

/// The start of an accessor among a kernel's captures.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Binding {
    pub mark: [u32; 2],
    pub buffer: u32,
    pub data: u32,
}

impl Binding {
    pub const MARK: [u32; 2] = [0xACCE_5502, 0x9D3B_71E5];
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CommandGroup {
    pub queue: u32,
    pub action: u32,
    pub requirements: u32,
    pub requirement_count: u32,
    pub events: u32,
    pub event_count: u32,
    pub name: u32,
    pub entry: u32,
    pub data: u32,
    pub data_bytes: u32,
    pub dimensions: u32,
    pub global: [u32; 3],
    pub local: [u32; 3],
    pub local_bytes: u32,
    pub to: Region,
    pub from: Region,
}

#[derive(Clone, Copy, PartialEq, Eq, FromRepr)]
#[repr(u32)]
pub enum Action {
    None,
    SingleTask,
    RangeKernel,
    NdRangeKernel,
    HierarchicalKernel,
    HostTask,
    Copy,
    Fill,
    Prefetch,
    UpdateHost,
    Barrier,
    WaitForEvents,
}

#[derive(Clone, Copy, PartialEq, Eq, FromRepr)]
#[repr(u32)]
pub enum BufferSource {
    Nothing,
    /// Contents that the buffer takes a copy of, and then has no more to do with.
    OwnCopy,
    ConstData,
    HostData,
    /// Host data with `use_host_ptr`.
    HostPointer,
}

pub fn element(number: u32) -> Option<ElementType> {
    use ElementType::*;
    [U8, I8, U16, I16, U32, I32, U64, I64, F16, F32, F64].get(number as usize).copied()
}

pub fn mode(number: u32) -> Option<Mode> {
    [Mode::Read, Mode::Write, Mode::ReadWrite, Mode::NoInit].get(number as usize).copied()
}

/// The headers write only valid structs, so any other has been overwritten by the program.
pub fn valid<T>(call: &Call, value: Option<T>) -> Result<T> {
    value.map_or_else(|| call.host().fail(Code::Crash, "the program has overwritten a SYCL object"), Ok)
}

pub fn read_list<T: Pod>(call: &Call, address: u32, count: u32) -> Result<Vec<T>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let bytes = call.read_bytes(address, count.saturating_mul(size_of::<T>() as u32))?;
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

/// As much of the text as fits, with a zero after it.
pub fn c_string<const N: usize>(text: &str) -> [u8; N] {
    let (mut bytes, kept) = ([0; N], text.floor_char_boundary(N - 1));
    bytes[..kept].copy_from_slice(&text.as_bytes()[..kept]);
    bytes
}
