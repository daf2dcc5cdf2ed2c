//! Gives each variable of device code its address.

use super::symbols::Symbol;
use super::{Kernels, MOST_SHARED_BYTES};
use crate::guest::debug::Debug;
use crate::guest::rewrite::Outline;
use crate::log::MemoryKind;
use crate::model::{DeviceId, ElementType, Place};
use crate::runtime::{AddressSpace, Host, Result};

/// On each side of a shared variable, so that a bad index finds nothing there.
const SHARED_GAP: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Variable {
    pub address: u32,
    pub size: u32,
}

impl Kernels {
    /// A device's copy of the variable with this mangled name.
    pub fn variable(&self, host: &Host, device: DeviceId, name: &str) -> Result<Option<Variable>> {
        let Some(number) = self.symbols.named(name) else { return Ok(None) };
        let linked = &self.symbols.variables[&number].linked;
        let address = self.place(host, device, number)?.unwrap_or(linked.start);
        Ok(Some(Variable { address, size: linked.len() as u32 }))
    }

    pub(super) fn dynamic_shared(&self) -> Result<u32> {
        Ok(self.reserve_once(&self.dynamic_shared, MOST_SHARED_BYTES + 2 * SHARED_GAP)? + SHARED_GAP)
    }

    /// None for one that stays where the linker put it.
    pub(super) fn place(&self, host: &Host, device: DeviceId, number: u32) -> Result<Option<u32>> {
        let Some(symbol) = self.symbols.variables.get(&number) else { return Ok(None) };
        let key = (number, (!symbol.is_shared()).then_some(device));
        if let Some(&address) = self.placed.borrow().get(&key) {
            return Ok(Some(address));
        }
        let bytes = symbol.linked.len() as u32;
        let address = if symbol.is_shared() && bytes == 0 {
            return self.dynamic_shared().map(Some);
        } else if symbol.is_shared() {
            self.reserve(bytes.saturating_add(2 * SHARED_GAP))? + SHARED_GAP
        } else if self.symbols.is_device_variable(symbol) {
            self.reserve(bytes)?
        } else {
            return Ok(symbol.built_in());
        };
        self.placed.borrow_mut().insert(key, address);
        if !symbol.is_shared() {
            let memory =
                host.adopt(MemoryKind::Device(device), address.into(), self.element_of(symbol), bytes.into())?;
            host.name_memory(&memory, &symbol.label().into());
            self.space.assign(address.into(), &memory, Place::Device(device));
            self.initialise(host, device, number, address)?;
        }
        Ok(Some(address))
    }

    /// Its first value may hold the addresses of other variables.
    pub(super) fn initialise(&self, host: &Host, device: DeviceId, number: u32, address: u32) -> Result<()> {
        let linked = &self.symbols.variables[&number].linked;
        self.memory.copy(address, linked.start, linked.len() as u32);
        for (at, reference) in self.symbols.in_data.iter().filter(|(at, _)| linked.contains(at)) {
            if let Some(target) = self.place(host, device, reference.symbol)? {
                self.memory.store(address + (at - linked.start), target.wrapping_add(reference.addend));
            }
        }
        Ok(())
    }

    fn element_of(&self, symbol: &Symbol) -> ElementType {
        let debug = self.debug.get_or_init(|| Debug::read(&Outline::of(self.wasm()).ok()?, &self.compiled).ok());
        debug
            .as_ref()
            .and_then(|debug| debug.object_at(symbol.linked.start, &[]))
            .map_or(ElementType::U8, |it| it.element)
    }
}
