//! What a kernel may do at each address, and the arrays that it has come across.

use crate::guest::device::parameters::Passing;
use crate::guest::device::{Loaded, tables};
use crate::guest::layout::STATIC_DATA;
use crate::guest::space::{Owner, Region, Space};
use crate::log::MemoryKind;
use crate::model::{DeviceId, Name, Place};
use crate::runtime::Memory;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

/// An address this far beyond an array is still taken for a bad index into it, as is one a few lengths beyond.
const NEAR_BYTES: u64 = 1 << 20;
const NEAR_LENGTHS: u64 = 64;
/// An address below this comes from a null pointer.
pub const NULL_REACH: u32 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A thread's own, or what nothing changes.
    Unwatched,
    Shared,
    Global,
}

pub struct Array {
    pub range: Range<u32>,
    pub name: Name,
    /// For messages.
    pub label: String,
    pub memory: Option<Memory>,
    pub is_shared: bool,
    /// Constant memory has a cache of its own, and moves no sectors.
    pub is_constant: bool,
    /// 0 until its type or an access says.
    pub element_bytes: u32,
    /// What nothing had written before the launch.
    pub unwritten: Vec<Range<u64>>,
    /// Bytes that the launch has yet to read. It never gets to 0 if the launch has changed any.
    pub unread_bytes: u64,
}

impl Array {
    pub fn new(range: Range<u32>, name: Name, label: String) -> Array {
        let (is_shared, is_constant, unwritten, unread_bytes) = (false, false, Vec::new(), range.len() as u64);
        Array { range, name, label, memory: None, is_shared, is_constant, element_bytes: 0, unwritten, unread_bytes }
    }

    fn distance(&self, address: u32) -> u64 {
        (self.range.start.saturating_sub(address) + address.saturating_sub(self.range.end)).into()
    }
}

/// Where a site's latest access fell.
pub struct Found {
    pub range: Range<u32>,
    pub class: Class,
    pub array: u32,
}

pub enum Stray {
    OutOfBounds {
        array: u32,
    },
    /// Of memory that the kernel cannot reach, or that is freed.
    Into(Region),
    Wild,
    ReadOnly,
}

pub struct Arrays {
    pub list: Vec<Array>,
    pub has_unwritten: bool,
    by_start: BTreeMap<u32, u32>,
    space: Rc<Space>,
    kernel: Rc<Loaded>,
    /// The launch's own device comes first.
    devices: Vec<DeviceId>,
    stacks: Range<u32>,
}

impl Arrays {
    pub fn new(space: Rc<Space>, kernel: Rc<Loaded>, devices: Vec<DeviceId>, stacks: Range<u32>) -> Arrays {
        Arrays { list: Vec::new(), has_unwritten: false, by_start: BTreeMap::new(), space, kernel, devices, stacks }
    }

    /// Names the kernel's shared memory, and what its arguments point to, as the kernel does.
    pub fn add_own(&mut self, arguments: &[u8], dynamic_shared: u32) {
        let kernel = self.kernel.clone();
        let dynamic = (&kernel.dynamic_name, kernel.dynamic_shared..kernel.dynamic_shared + dynamic_shared);
        let dynamic = Some(dynamic).filter(|_| kernel.uses_dynamic_shared);
        for (name, range) in kernel.shared.iter().map(|(name, range)| (name, range.clone())).chain(dynamic) {
            let label = if name.contains(' ') { format!("the {name}") } else { format!("`{name}`") };
            self.add(Array { is_shared: true, ..Array::new(range, name.clone(), label) });
        }
        for parameter in kernel.parameters.iter().filter(|parameter| !parameter.name.is_empty()) {
            if let Passing::Pointer { target_bytes } = parameter.passing
                && let Some(&pointer) = arguments.get(parameter.offset as usize..).and_then(<[u8]>::first_chunk)
                && let Some(region) = self.space.region(u32::from_le_bytes(pointer))
                && !self.by_start.contains_key(&region.start)
                && let Some(array) = self.add_region(&region)
            {
                let array = &mut self.list[array as usize];
                array.element_bytes = target_bytes;
                // An index of the kernel's means nothing if its pointer is to the middle.
                if region.start == u32::from_le_bytes(pointer) {
                    (array.name, array.label) = (parameter.name.as_str().into(), format!("`{}`", parameter.name));
                }
            }
        }
    }

    pub fn add(&mut self, array: Array) -> u32 {
        self.by_start.insert(array.range.start, self.list.len() as u32);
        self.list.push(array);
        self.list.len() as u32 - 1
    }

    /// None if the kernel cannot reach it.
    fn add_region(&mut self, region: &Region) -> Option<u32> {
        let Owner::Runtime { memory, place } = &region.owner else { return None };
        let is_in_reach = match memory.kind() {
            MemoryKind::Device(owner) => self.devices.contains(&owner),
            MemoryKind::Buffer => *place == Place::Device(self.devices[0]),
            MemoryKind::Array => false,
            MemoryKind::Pinned | MemoryKind::Shared(_) => true,
        };
        if !is_in_reach || region.freed {
            return None;
        }
        if let Some(&known) = self.by_start.get(&region.start) {
            return Some(known);
        }
        let (label, element_bytes) = (memory.label(), memory.element_type().size() as u32);
        let array = Array {
            memory: Some(memory.clone()),
            is_constant: self.kernel.constants.contains(&region.start),
            element_bytes: if element_bytes > 1 { element_bytes } else { 0 },
            unwritten: memory.unwritten(),
            ..Array::new(region.start..region.end, label.trim_matches('`').into(), label)
        };
        self.has_unwritten |= !array.unwritten.is_empty();
        Some(self.add(array))
    }

    /// `previous` is the array that the same site touched last.
    pub fn locate(&mut self, address: u32, bytes: u32, writes: bool, previous: Option<u32>) -> Result<Found, Stray> {
        let holds = |range: &Range<u32>| range.contains(&address) && bytes <= range.end - address;
        let unwatched = |range: &Range<u32>| Found { range: range.clone(), class: Class::Unwatched, array: 0 };
        if let Some(range) = [&self.stacks, &tables::OPEN, &self.kernel.exception_flag].into_iter().find(|it| holds(it))
        {
            return Ok(unwatched(range));
        }
        let known = self.by_start.range(..=address).next_back().map(|(_, &array)| array);
        let mut array = known.filter(|&array| self.list[array as usize].range.contains(&address));
        let region = array.is_none().then(|| self.space.region(address)).flatten();
        array = array.or_else(|| self.add_region(region.as_ref()?));
        if let Some(index) = array {
            let array = &mut self.list[index as usize];
            if array.element_bytes == 0 && bytes <= 16 {
                array.element_bytes = bytes;
            }
            let class = if array.is_shared { Class::Shared } else { Class::Global };
            let found = Found { range: array.range.clone(), class, array: index };
            return if holds(&array.range) { Ok(found) } else { Err(Stray::OutOfBounds { array: index }) };
        }
        if holds(&self.kernel.read_only) {
            return if writes { Err(Stray::ReadOnly) } else { Ok(unwatched(&self.kernel.read_only)) };
        }
        Err(self.explain(address, bytes, previous, region.filter(|region| !matches!(region.owner, Owner::Private))))
    }

    fn explain(&mut self, address: u32, bytes: u32, previous: Option<u32>, region: Option<Region>) -> Stray {
        if address < NULL_REACH || (address < STATIC_DATA && previous.is_none()) {
            return Stray::Wild;
        }
        if let Some(neighbour) = self.space.neighbour(address) {
            self.add_region(&neighbour);
        }
        let is_near = |&array: &u32| {
            let array = &self.list[array as usize];
            let reach = NEAR_LENGTHS * array.range.len() as u64 + if region.is_none() { NEAR_BYTES } else { 0 };
            array.distance(address) <= reach
        };
        let nearest = (0..self.list.len() as u32).min_by_key(|&array| self.list[array as usize].distance(address));
        match (previous.filter(is_near).or(nearest.filter(is_near).filter(|_| region.is_none())), region) {
            (Some(array), _) => {
                let element_bytes = &mut self.list[array as usize].element_bytes;
                *element_bytes = if *element_bytes == 0 { bytes.min(16) } else { *element_bytes };
                Stray::OutOfBounds { array }
            }
            (None, Some(region)) => Stray::Into(region),
            (None, None) => previous.map_or(Stray::Wild, |array| Stray::OutOfBounds { array }),
        }
    }
}
