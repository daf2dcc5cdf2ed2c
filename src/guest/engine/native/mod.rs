//! Wasmtime.

mod lazy;

use super::{Callback, Engine, Instance, LinearMemory, Stop, Trap};
use lazy::{Lazy, Pieces};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;
use wasmtime::{Caller, Config, Extern, ExternType, Func, FuncType, MemoryType, Module, Val};

const PAGES: u32 = 1 << 16;
/// Half of the smallest stack that a Rust thread has by default.
const STACK_BYTES: usize = 1 << 20;

/// The store knows the callbacks only while their instance runs, since they may own the memory and so the store.
type Running = Option<Rc<Context>>;
type Store = wasmtime::Store<Running>;

struct Context {
    callbacks: Vec<Callback>,
    lazy: Option<Rc<RefCell<Lazy>>>,
}

static COMPILER: LazyLock<Result<wasmtime::Engine, String>> = LazyLock::new(|| {
    let mut config = Config::new();
    config.max_wasm_stack(STACK_BYTES).memory_may_move(false).memory_init_cow(false);
    config.wasm_backtrace_max_frames(None).generate_address_map(false).native_unwind_info(cfg!(windows));
    wasmtime::Engine::new(&config).map_err(describe)
});

fn describe(error: wasmtime::Error) -> String {
    format!("{error:#}")
}

pub fn open() -> Result<Box<dyn Engine>, String> {
    let mut store = Store::new(COMPILER.as_ref().map_err(String::clone)?, None);
    // The system gives real pages only as they are touched, so the memory can have its full size from the start.
    let memory = wasmtime::Memory::new(&mut store, MemoryType::new(PAGES, Some(PAGES))).map_err(describe)?;
    let (base, size) = (memory.data_ptr(&store), memory.data_size(&store));
    let store = Rc::new(RefCell::new(store));
    Ok(Box::new(Native { bytes: Rc::new(Mapping { base, size, _store: store.clone() }), store, memory }))
}

struct Native {
    store: Rc<RefCell<Store>>,
    memory: wasmtime::Memory,
    bytes: Rc<dyn LinearMemory>,
}

impl Engine for Native {
    fn memory(&self) -> &Rc<dyn LinearMemory> {
        &self.bytes
    }

    fn instantiate(
        &self,
        wasm: &[u8],
        resolve: &mut dyn FnMut(&str) -> Option<Callback>,
    ) -> Result<Box<dyn Instance>, String> {
        let (store, mut callbacks) = (&mut *self.store.borrow_mut(), Vec::new());
        let mut supply = |store: &mut Store, name: &str, ty: FuncType| {
            callbacks.push(resolve(name).ok_or_else(|| format!("nothing supplies `{name}`"))?);
            Ok::<_, String>(forward(store, ty, callbacks.len() - 1))
        };
        let (mut whole, mut lazy) = (None, None);
        if let Some(pieces) = Pieces::of(wasm) {
            let mut imports = Vec::new();
            for (number, name) in (0..).zip(&pieces.imports) {
                let ty = pieces.type_of(store.engine(), number);
                imports.push(supply(store, name, ty)?);
            }
            pieces.data().for_each(|(address, bytes)| self.bytes.write(address, bytes));
            lazy = Some(Rc::new(RefCell::new(Lazy::new(store, pieces, self.memory, imports).map_err(describe)?)));
        } else {
            let (module, mut imports) = (compile(wasm).map_err(describe)?, Vec::<Extern>::new());
            for import in module.imports() {
                imports.push(match import.ty() {
                    ExternType::Func(ty) => supply(store, import.name(), ty)?.into(),
                    _ => self.memory.into(),
                });
            }
            whole = Some(wasmtime::Instance::new(store, &module, &imports).map_err(describe)?);
        }
        Ok(Box::new(Loaded { store: self.store.clone(), whole, context: Rc::new(Context { callbacks, lazy }) }))
    }
}

/// Keeps the latest modules, since a search for seeds runs one program many times.
fn compile(wasm: &[u8]) -> wasmtime::Result<Module> {
    const MOST_KEPT_BYTES: usize = 8 << 20;
    thread_local!(static KEPT: RefCell<(FxHashMap<Vec<u8>, Module>, usize)> = RefCell::default());
    KEPT.with_borrow_mut(|(kept, bytes)| {
        if let Some(module) = kept.get(wasm) {
            return Ok(module.clone());
        } else if *bytes > MOST_KEPT_BYTES {
            (*kept, *bytes) = Default::default();
        }
        let module = Module::new(COMPILER.as_ref().map_err(|cause| wasmtime::format_err!("{cause}"))?, wasm)?;
        *bytes += wasm.len();
        Ok(kept.entry(wasm.to_vec()).or_insert(module).clone())
    })
}

/// A function that calls the running instance's callback of this number.
fn forward(store: &mut Store, ty: FuncType, number: usize) -> Func {
    Func::new(store, ty, move |caller: Caller<'_, Running>, parameters, results| {
        let mut arguments = [0; 6];
        for (argument, value) in arguments.iter_mut().zip(parameters) {
            *argument = value.i32().unwrap_or(0) as u32;
        }
        let callback = caller.data().as_ref().and_then(|context| context.callbacks.get(number));
        let result = callback.ok_or(Stop).and_then(|callback| callback(&arguments));
        results.fill(Val::I32(result.map_err(|Stop| wasmtime::Trap::Interrupt)? as i32));
        Ok(())
    })
}

/// Either `whole` is there, or the context's `lazy`.
struct Loaded {
    store: Rc<RefCell<Store>>,
    whole: Option<wasmtime::Instance>,
    context: Rc<Context>,
}

impl Loaded {
    fn export(&self, store: &mut Store, name: &str) -> Option<Func> {
        let Some(lazy) = &self.context.lazy else { return self.whole?.get_func(store, name) };
        let number = *lazy.borrow().pieces.exports.get(name)?;
        lazy.borrow_mut().function(store, number).ok()
    }
}

impl Instance for Loaded {
    fn call(&self, export: &str, arguments: &[u32]) -> Result<u32, Trap> {
        let store = &mut *self.store.borrow_mut();
        let function = self.export(store, export).ok_or(Trap::BadCall)?;
        let arguments: Vec<Val> = arguments.iter().map(|&argument| Val::I32(argument as i32)).collect();
        let mut results = vec![Val::I32(0); function.ty(&*store).results().len()];
        *store.data_mut() = Some(self.context.clone());
        let outcome = function.call(&mut *store, &arguments, &mut results);
        *store.data_mut() = None;
        outcome.map_err(|error| classify(&error))?;
        Ok(results.first().and_then(Val::i32).unwrap_or(0) as u32)
    }
}

fn classify(error: &wasmtime::Error) -> Trap {
    use wasmtime::Trap::*;
    match error.downcast_ref() {
        Some(Interrupt) => Trap::Stopped,
        Some(StackOverflow) => Trap::StackOverflow,
        Some(UnreachableCodeReached) => Trap::Unreachable,
        Some(IntegerDivisionByZero) => Trap::DivisionByZero,
        Some(IntegerOverflow) => Trap::DivisionOverflow,
        Some(IndirectCallToNull | BadSignature | TableOutOfBounds) => Trap::BadCall,
        _ => Trap::Other,
    }
}

/// The memory's bytes, which callbacks must reach while the store is borrowed.
struct Mapping {
    base: *mut u8,
    size: usize,
    _store: Rc<RefCell<Store>>,
}

impl Mapping {
    /// A pointer that is valid for this many bytes: the store keeps the memory mapped, it neither moves nor shrinks,
    /// it belongs to one thread, and no reference into it is ever made.
    fn at(&self, address: u32, bytes: usize) -> Option<*mut u8> {
        ((address as usize).checked_add(bytes)? <= self.size).then(|| self.base.wrapping_add(address as usize))
    }
}

impl LinearMemory for Mapping {
    fn grow_to(&self, bytes: u32) -> bool {
        bytes as usize <= self.size
    }

    fn read(&self, address: u32, into: &mut [u8]) {
        if let Some(from) = self.at(address, into.len()) {
            // SAFETY: see `at`.
            unsafe { from.copy_to_nonoverlapping(into.as_mut_ptr(), into.len()) }
        }
    }

    fn write(&self, address: u32, bytes: &[u8]) {
        if let Some(to) = self.at(address, bytes.len()) {
            // SAFETY: see `at`.
            unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
        }
    }

    fn fill(&self, address: u32, bytes: u32, value: u8) {
        if let Some(to) = self.at(address, bytes as usize) {
            // SAFETY: see `at`.
            unsafe { to.write_bytes(value, bytes as usize) }
        }
    }

    fn copy(&self, to: u32, from: u32, bytes: u32) {
        if let (Some(to), Some(from)) = (self.at(to, bytes as usize), self.at(from, bytes as usize)) {
            // SAFETY: see `at`.
            unsafe { to.copy_from(from, bytes as usize) }
        }
    }
}
