//! Runs a compiled C++ program on the runtime.
//!
//! Its module is rewritten to check every access, and to unwind whenever it needs the runtime. So each of its threads
//! is a future, as in `.dag`, and kernels and copies run while no host code is on the engine's stack.

mod access;
mod atomics;
mod call;
mod cuda;
pub mod debug;
pub mod device;
pub mod engine;
mod fuel;
mod import;
pub mod layout;
mod pointers;
pub mod rewrite;
pub mod space;
mod steps;
mod sycl;
mod system;
mod thread;

pub use call::Call;
pub use debug::Variable;
pub use import::{Import, RawHandler, Reply};
pub use space::{Owner, Region, Space};

use crate::backend::AnyBackend;
use crate::cpp::{Compiled, Language, Setup};
use crate::host::RunOptions;
use crate::model::{Bytes, Code, Dialect, Finding, Limits, Line};
use crate::runtime::{Config, Host, Result, Runtime};
use engine::{Callback, Engine, Instance, LinearMemory, Stop};
use import::Dispatch;
use layout::{ARGUMENTS, MOST_ARGUMENTS, PLACE, RESULT};
use rewrite::Outline;
use rewrite::host::{IMMEDIATE, Program, Refusal};
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// One run of a compiled program.
pub struct Guest {
    pub compiled: Rc<Compiled>,
    pub engine: Box<dyn Engine>,
    pub space: Rc<Space>,
    pub limits: Limits,
    /// Set once a kernel has run only in part, as on `dry`.
    pub values_unknown: Cell<bool>,
    logs_steps: bool,
    program: Rc<Program>,
    instance: Box<dyn Instance>,
    /// The error with which an immediate import stopped the running code.
    stopped_by: RefCell<Option<Box<Finding>>>,
    fuel: fuel::Fuel,
    threads: thread::Threads,
    system: system::System,
    states: RefCell<FxHashMap<TypeId, Rc<dyn Any>>>,
}

/// Everything that a program can import.
pub fn imports() -> Vec<Import> {
    [system::imports(), cuda::imports(), sycl::imports()].concat()
}

/// Loads the program, and resets the back end, which the run then needs to itself.
pub fn start(compiled: &Compiled, setup: &Setup, options: &RunOptions, backend: &mut AnyBackend) -> Result<Runtime> {
    let mut settings = setup.settings.clone();
    for assignment in &options.overrides {
        crate::lang::apply_override(&mut settings, assignment)
            .map_err(|cause| before_start(Code::InvalidValue, cause))?;
    }
    let mut devices = setup.devices.clone();
    devices.iter_mut().for_each(|device| backend.adopt_target(&mut device.target));
    let dialect = match compiled.language {
        Language::Cuda => Dialect::Cuda,
        Language::Hip => Dialect::Hip,
        Language::Sycl => Dialect::Sycl,
    };
    let config = Config { settings, devices, limits: options.limits.clone(), record: options.record, dialect };
    let guest = Guest::load(compiled, setup, options)?;
    let owner = Ownership(guest.clone());
    let main = async move |host: Host| {
        host.attach(guest.space.clone());
        guest.compiled.warnings.iter().for_each(|warning| host.warn(warning.clone()));
        guest.run_main(host).await
    };
    Ok(Runtime::new(config, backend, main).holding(owner))
}

fn before_start(code: Code, message: String) -> Box<Finding> {
    Box::new(Finding::new(code, Line::NONE, message))
}

fn cannot_load(cause: String) -> Box<Finding> {
    before_start(Code::Unsupported, format!("this program cannot be loaded: {cause}"))
}

/// The last program is kept, since the data view and the search for seeds run one many times.
fn rewritten(compiled: &Compiled) -> Result<(Rc<Compiled>, Rc<Program>)> {
    thread_local!(static LAST: RefCell<Option<(Rc<Compiled>, Rc<Program>)>> = const { RefCell::new(None) });
    if let Some(last) = LAST.with_borrow(Clone::clone).filter(|(last, _)| **last == *compiled) {
        return Ok(last);
    }
    let table: FxHashMap<_, _> = imports().into_iter().map(|import| (import.name.clone(), import)).collect();
    let find = |module: &str, name: &str, signature: &str| match table.get(name) {
        Some(import) => (import.signature == signature).then(|| import.clone()),
        None => system::stand_in(module, name),
    };
    let program = Program::new(compiled, find).map_err(|refusal| match refusal {
        Refusal::Invalid(cause) => cannot_load(cause),
        Refusal::Missing(names) => {
            let name = cpp_demangle::Symbol::new(&names[0]).ok().and_then(|symbol| symbol.demangle().ok());
            let name = name.as_ref().unwrap_or(&names[0]);
            before_start(
                Code::Unsupported,
                format!("the program calls `{name}`, which neither it nor Dagscope defines"),
            )
        }
    })?;
    let loaded = (Rc::new(compiled.clone()), Rc::new(program));
    LAST.set(Some(loaded.clone()));
    Ok(loaded)
}

impl Guest {
    fn load(compiled: &Compiled, setup: &Setup, options: &RunOptions) -> Result<Rc<Guest>> {
        let (compiled, program) = rewritten(compiled)?;
        let end_of = |wasm: &Vec<u8>| Outline::of(wasm).map(|outline| outline.memory_bytes).map_err(cannot_load);
        let (host_end, device_end) = (end_of(&compiled.host)?, compiled.device.as_ref().map_or(Ok(0), end_of)?);
        let no_room = |cause: String| {
            let needed = Bytes(host_end.max(device_end).into());
            before_start(Code::Limit, format!("the program needs {needed} of addresses to start, and {cause}"))
        };
        let engine = engine::open().map_err(no_room)?;
        let space = Space::new(engine.memory().clone(), host_end, device_end);
        let space = Rc::new(space.ok_or_else(|| no_room("there is no room for that".into()))?);
        let itself: Rc<RefCell<Weak<Guest>>> = Rc::default();
        let callback: Callback = Rc::new({
            let itself = itself.clone();
            move |&[number, ..]| itself.borrow().upgrade().ok_or(Stop)?.call_immediate(number)
        });
        let mut resolve = |name: &str| (name == IMMEDIATE).then(|| callback.clone());
        let guest = Rc::new(Guest {
            instance: engine.instantiate(&program.wasm, &mut resolve).map_err(cannot_load)?,
            compiled,
            engine,
            space,
            limits: options.limits.clone(),
            values_unknown: Cell::new(false),
            logs_steps: options.record && options.steps,
            program,
            stopped_by: RefCell::default(),
            fuel: fuel::Fuel::default(),
            threads: thread::Threads::default(),
            system: system::System::new(setup),
            states: RefCell::default(),
        });
        itself.replace(Rc::downgrade(&guest));
        Ok(guest)
    }

    /// The run's one value of this type.
    pub fn state<T: Default + 'static>(&self) -> Rc<T> {
        if let Some(state) =
            self.states.borrow().get(&TypeId::of::<T>()).and_then(|state| state.clone().downcast().ok())
        {
            return state;
        }
        let state = Rc::new(T::default());
        self.states.borrow_mut().insert(TypeId::of::<T>(), state.clone());
        state
    }

    fn memory(&self) -> &(dyn LinearMemory + 'static) {
        &**self.engine.memory()
    }

    /// The line of the user's latest call.
    fn line(&self) -> Line {
        self.line_of(self.memory().load(PLACE))
    }

    fn line_of(&self, place: u32) -> Line {
        self.program.places.spot(place).map_or(Line::NONE, |spot| spot.line)
    }

    fn fail<T>(&self, code: Code, message: impl Into<String>) -> Result<T> {
        Err(Box::new(Finding::new(code, self.line(), message)))
    }

    /// The import that the code has called, and its arguments.
    fn request(&self, number: u32) -> Option<(&Import, Vec<u64>)> {
        let import = self.program.imports.get(number as usize)?;
        Some((import, import.arguments(&self.memory().load::<[u64; MOST_ARGUMENTS]>(ARGUMENTS))))
    }

    fn call_immediate(&self, number: u32) -> std::result::Result<u32, Stop> {
        let Some((Import { dispatch: Dispatch::Immediate(handler), .. }, arguments)) = self.request(number) else {
            return Err(Stop);
        };
        match self.count_work(false).and_then(|()| handler(self, &arguments)) {
            Ok(result) => self.memory().store(RESULT, result),
            Err(error) => {
                self.stopped_by.replace(Some(error));
                return Err(Stop);
            }
        }
        Ok(0)
    }
}

/// What a run keeps leads back to the run. This cuts those cycles when the runtime is dropped.
struct Ownership(Rc<Guest>);

impl Drop for Ownership {
    fn drop(&mut self) {
        drop(self.0.states.take());
        self.0.space.clear();
    }
}
