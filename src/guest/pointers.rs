//! From a program's pointers to the runtime's memories and the user's variables.

use super::debug::text::Around;
use super::debug::{Object, Spot};
use super::space::{Owner, Region};
use super::{Call, Guest, Variable};
use crate::log::{Event, MemoryEvent, MemoryKind};
use crate::model::ElementType;
use crate::runtime::{Memory, Result, Slice};
use std::ops::Range;

/// The size of a pointer, and so of every handle.
const POINTER_BYTES: u32 = 4;

impl Region {
    /// The bytes that it shares with the range, if it is a memory of the runtime's.
    pub fn slice(&self, range: Range<u32>) -> Option<Slice> {
        let (start, end) = (range.start.max(self.start), range.end.min(self.end));
        self.memory()?.all().byte_slice(u64::from(start - self.start)..u64::from(end.checked_sub(self.start)?))
    }
}

impl Guest {
    /// The variable that receives what the call at this spot gives or makes.
    pub(super) fn receiver_at(&self, spot: Spot) -> Option<Variable> {
        self.around(spot)?.receivers().find_map(|guess| self.program.debug.variable_called(guess, spot.line))
    }

    fn around(&self, spot: Spot) -> Option<Around<'_>> {
        Around::new(&self.compiled.sources.get(spot.source)?.text, spot)
    }

    /// The variable of the host's that lies at an address, or the block of the heap with the name that first held it.
    pub(super) fn object_at(&self, address: u32) -> Option<Object> {
        let region = self.space.allocation(address)?;
        let Owner::Heap { made, .. } = region.owner else {
            return self.program.debug.object_at(address, &self.frames_on(&region));
        };
        let Variable { name, pointee } = self.receiver_at(self.program.places.spot(made)?)?;
        Some(Object { name, start: region.start, bytes: region.end - region.start, element: pointee })
    }
}

impl Call {
    /// The runtime's view of these bytes. Pageable memory becomes a host array when it is first asked for. None unless
    /// one allocation holds them all: [`super::space::Space::region`] can say why. Memory that was freed lately is
    /// still found if it was the runtime's, which then reports its use.
    pub fn slice(&self, address: u32, bytes: u32) -> Result<Option<Slice>> {
        self.slice_as(address, bytes, None)
    }

    /// The same for memory whose element type the caller knows, such as the host data of a SYCL buffer.
    pub fn borrow(&self, address: u32, bytes: u32, element: ElementType) -> Result<Option<Slice>> {
        self.slice_as(address, bytes, Some(element))
    }

    fn slice_as(&self, address: u32, bytes: u32, element: Option<ElementType>) -> Result<Option<Slice>> {
        let holds = |region: &Region| region.holds(address, bytes);
        let space = self.space();
        let region = space.region(address).filter(holds).or_else(|| space.allocation(address).filter(holds));
        let Some(region) = region else { return Ok(None) };
        let wanted = address..address + bytes;
        if region.memory().is_some() {
            return Ok(region.slice(wanted));
        } else if region.freed || !region.is_on_host() {
            return Ok(None);
        }
        let is_heap = matches!(region.owner, Owner::Heap { .. });
        let known = space.arrays_in(address..address + 1).into_iter().find(holds);
        if let Some(known) = known.as_ref().filter(|_| !matches!(region.owner, Owner::Stack)) {
            return Ok(known.slice(wanted));
        }
        let object = self
            .thread
            .guest
            .object_at(address)
            .filter(|object| region.holds(object.start, object.bytes) && wanted.end <= object.start + object.bytes);
        // One place on the stack holds many variables in turn.
        let is_current = |known: &Region| {
            let name = known.memory().and_then(|memory| memory.name().get());
            object.as_ref().is_none_or(|object| name == Some(&object.name) && known.holds(object.start, object.bytes))
        };
        if let Some(known) = known.filter(is_current) {
            return Ok(known.slice(wanted));
        }
        let whole = match &object {
            Some(object) => object.start..object.start + object.bytes,
            None if is_heap => region.start..region.end,
            None => wanted.clone(),
        };
        // Those that it overlaps may still be in use, so they are forgotten but not freed.
        space.arrays_in(whole.clone()).iter().for_each(|old| space.disown(old));
        let element = element.or(object.as_ref().map(|object| object.element)).unwrap_or(ElementType::U8);
        let memory = self.adopt(whole.clone(), MemoryKind::Array, element, object.as_ref())?;
        if matches!(region.owner, Owner::Stack) {
            self.host().log(|| Event::Memory(MemoryEvent::OnStack { memory: memory.id() }));
        }
        Ok(memory.all().byte_slice(u64::from(address - whole.start)..u64::from(wanted.end - whole.start)))
    }

    fn adopt(&self, range: Range<u32>, kind: MemoryKind, element: ElementType, of: Option<&Object>) -> Result<Memory> {
        let memory = self.host().adopt(kind, range.start.into(), element, range.len() as u64)?;
        of.inspect(|object| self.host().name_memory(&memory, &object.name));
        self.space().adopt(range, memory.clone());
        Ok(memory)
    }

    /// Makes pageable memory another kind, such as pinned. None unless one allocation holds it and none of it has been
    /// registered.
    pub fn register(&self, address: u32, bytes: u32, kind: MemoryKind) -> Result<Option<Memory>> {
        let is_pageable = |region: Region| {
            region.holds(address, bytes) && region.is_on_host() && !region.freed && region.memory().is_none()
        };
        let space = self.space();
        if !space.allocation(address).is_some_and(is_pageable)
            || !space.registered_in(address..address + bytes).is_empty()
        {
            return Ok(None);
        }
        let object = self.thread.guest.object_at(address);
        let element = object.as_ref().map_or(ElementType::U8, |object| object.element);
        self.adopt(address..address + bytes, kind, element, object.as_ref()).map(Some)
    }

    /// Ends the registration that begins at this address, and gives its memory for the caller to free.
    pub fn unregister(&self, address: u32) -> Option<Memory> {
        let region = self.space().registered_in(address..address.saturating_add(1)).pop()?;
        (region.start == address).then(|| self.space().disown(&region))?;
        region.memory().cloned()
    }

    /// The user's variable at the address that an out-pointer, or `this`, holds.
    pub fn variable(&self, address: u32) -> Option<Variable> {
        let guest = &self.thread.guest;
        let region = self.space().allocation(address)?;
        if let Some(variable) = guest.program.debug.variable_at(address, &guest.frames_on(&region)) {
            return Some(variable);
        }
        let from_text = self.thread.spots().into_iter().take(2).find_map(|spot| {
            let expression = guest.around(spot)?.address_taken()?.trim_start_matches("this->");
            guest.program.debug.variable_called(expression, spot.line)
        });
        let Some(mut variable) = from_text else { return self.receiver() };
        // In an array of handles on the heap, the address tells what the subscript was.
        if let (Owner::Heap { .. }, Some((array, rest))) = (&region.owner, variable.name.split_once('['))
            && rest.find(']') == Some(rest.len() - 1)
            && guest.object_at(address).is_some_and(|object| *object.name == *array)
        {
            variable.name = format!("{array}[{}]", (address - region.start) / POINTER_BYTES).into();
        }
        Some(variable)
    }

    /// The variable that is to hold what this call gives, as `p` does in `float *p = malloc_device<float>(n, q)`.
    pub fn receiver(&self) -> Option<Variable> {
        self.thread.spots().into_iter().take(2).find_map(|spot| self.thread.guest.receiver_at(spot))
    }
}
