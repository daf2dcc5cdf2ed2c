//! The calls that Clang itself emits: they say which kernels and variables there are, and carry a launch's `<<<>>>`.

use super::api::Api;
use super::error::{CallResult, Status};
use super::launches::Configuration;
use super::session::Session;
use crate::guest::device::{KernelInfo, Kernels};
use crate::guest::{Call, Guest, Import};
use crate::log::MemoryKind;
use crate::model::{Code, DeviceId, Name};
use crate::runtime::Result;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// Launches that are in the arguments of other launches.
const MOST_NESTED: usize = 1024;

#[derive(Clone)]
pub struct Function {
    /// Mangled.
    pub name: Rc<str>,
    pub most_dynamic_bytes: Option<u32>,
    pub carveout: u32,
}

#[derive(Clone)]
pub struct Symbol {
    /// Mangled.
    name: Rc<str>,
    /// The size of a `__managed__` variable, which lives where the host has it.
    managed_bytes: Option<u32>,
}

pub fn imports() -> [Import; 8] {
    [
        Import::immediate("__hipRegisterFatBinary", |_: &Guest, _: u32| Ok(1_u32)),
        Import::immediate("__hipUnregisterFatBinary", |_: &Guest, _: u32| Ok(())),
        Import::raw("__hipRegisterFunction", "iiiiiiiiii:i", Rc::new(|call| Box::pin(register_function(call)))),
        Import::raw("__hipRegisterVar", "iiiiiiii:", Rc::new(|call| Box::pin(register_variable(call)))),
        Import::raw("__hipRegisterManagedVar", "iiiiii:", Rc::new(|call| Box::pin(register_managed(call)))),
        Import::new("__hipPushCallConfiguration", push_configuration),
        Import::new("__hipPopCallConfiguration", pop_configuration),
        Import::new("use_per_thread_default_stream", async |call: &mut Call| {
            session(call).borrow_mut().per_thread_default = true;
            Ok(0_u32)
        }),
    ]
    .map(Import::quiet)
}

fn session(call: &Call) -> Rc<RefCell<Session>> {
    call.state()
}

async fn register_function(call: &mut Call) -> Result<u64> {
    let (handle, name) = (call.argument(1) as u32, call.read_string(call.argument(3) as u32)?.into());
    session(call)
        .borrow_mut()
        .functions
        .insert(handle, Function { name, most_dynamic_bytes: None, carveout: u32::MAX });
    Ok(0)
}

async fn register_variable(call: &mut Call) -> Result<u64> {
    let (shadow, name) = (call.argument(1) as u32, call.read_string(call.argument(3) as u32)?.into());
    session(call).borrow_mut().symbols.insert(shadow, Symbol { name, managed_bytes: None });
    Ok(0)
}

/// Both halves of the program reach such a variable through a pointer, which the runtime must set.
async fn register_managed(call: &mut Call) -> Result<u64> {
    let [pointer, storage, name, bytes] = [1, 2, 3, 4].map(|position| call.argument(position) as u32);
    let name = call.read_string(name)?;
    if let Some(memory) = call.register(storage, bytes, MemoryKind::Shared(DeviceId(0)))? {
        call.host().name_memory(&memory, &plain_name(&name));
    }
    call.write(pointer, storage)?;
    session(call).borrow_mut().symbols.insert(storage, Symbol { name: name.into(), managed_bytes: Some(bytes) });
    Ok(0)
}

fn plain_name(mangled: &str) -> Name {
    let stem = mangled.split('.').next().unwrap_or(mangled);
    let demangled = cpp_demangle::Symbol::new(stem).ok().filter(|_| stem.starts_with("_Z"));
    demangled.and_then(|symbol| symbol.demangle().ok()).as_deref().unwrap_or(stem).into()
}

async fn push_configuration(call: &mut Call, grid: u32, block: u32, shared_bytes: u32, stream: u32) -> Result<u32> {
    let configuration = Configuration { grid: call.read(grid)?, block: call.read(block)?, shared_bytes, stream };
    let session = session(call);
    let session = &mut *session.borrow_mut();
    let pending = &mut session.threads.entry(call.host().thread_id()).or_default().configurations;
    // An exception in a launch's arguments leaves its configuration behind.
    if pending.len() == MOST_NESTED {
        pending.remove(0);
    }
    pending.push(configuration);
    Ok(0)
}

async fn pop_configuration(call: &mut Call, grid: u32, block: u32, shared_bytes: u32, stream: u32) -> Result<u32> {
    let session = session(call);
    let session = &mut *session.borrow_mut();
    let thread = session.threads.entry(call.host().thread_id()).or_default();
    let Some(configuration) = thread.configurations.pop() else {
        return call.host().fail(Code::Crash, "a kernel is called like a plain function. Launch it with `<<<>>>`");
    };
    thread.in_chevrons = true;
    call.write(grid, configuration.grid)?;
    call.write(block, configuration.block)?;
    call.write(shared_bytes, configuration.shared_bytes)?;
    call.write(stream, configuration.stream).map(|()| 0)
}

impl Api<'_> {
    pub fn kernels(&self) -> Rc<Kernels> {
        Kernels::of(&self.call.guest())
    }

    pub fn function(&self, kernel: u32) -> CallResult<Function> {
        let found = self.session().functions.get(&kernel).cloned();
        let status = if kernel == 0 { Status::InvalidDeviceFunction } else { Status::InvalidResourceHandle };
        found.map_or_else(|| status.because("the function is no `__global__` kernel"), Ok)
    }

    pub fn describe(&self, function: &Function) -> CallResult<Rc<KernelInfo>> {
        let why = "the kernel was not compiled for the device. Is it hidden by `#ifdef __CUDA_ARCH__`?";
        self.kernels().describe(&function.name)?.map_or_else(|| Status::InvalidDeviceFunction.because(why), Ok)
    }

    pub fn kernel_label(&self, kernel: u32) -> Option<Name> {
        Some(self.describe(&self.function(kernel).ok()?).ok()?.label.clone())
    }

    pub fn symbol_label(&self, symbol: u32) -> Option<Name> {
        self.session().symbols.get(&symbol).map(|symbol| plain_name(&symbol.name))
    }

    /// Where the current device has a variable.
    pub fn symbol(&self, symbol: u32) -> CallResult<Range<u32>> {
        let known = self.session().symbols.get(&symbol).cloned();
        let found = match known {
            Some(Symbol { managed_bytes: Some(bytes), .. }) => Some(symbol..symbol.saturating_add(bytes)),
            Some(Symbol { name, .. }) => {
                self.kernels().variable(&self.host, self.device(), &name)?.map(|it| it.address..it.address + it.size)
            }
            None => None,
        };
        let why =
            "the symbol is no `__device__` or `__constant__` variable. Pass the variable itself, with no `&` or quotes";
        found.map_or_else(|| Status::InvalidSymbol.because(why), Ok)
    }

    /// Sets a device's pointers to the `__managed__` variables, before its first kernel.
    pub fn introduce_managed_variables(&self, device: DeviceId) -> CallResult {
        if std::mem::replace(&mut self.context_of(device).knows_managed_variables, true) {
            return Ok(());
        }
        let symbols = self.session().symbols.clone();
        for (storage, symbol) in symbols.into_iter().filter(|(_, symbol)| symbol.managed_bytes.is_some()) {
            if let Some(pointer) = self.kernels().variable(&self.host, device, &symbol.name)? {
                self.call.guest().engine.memory().write(pointer.address, &storage.to_le_bytes());
            }
        }
        Ok(())
    }
}
