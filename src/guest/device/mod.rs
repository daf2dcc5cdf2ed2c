//! Runs the kernels of a compiled program, on the CPU.
//!
//! [`prepare`] makes a module of each kernel, which writes a trace of what it does. [`run`] gives its threads their
//! turns, [`check`] reads the trace for mistakes, and [`profile`] works out the launch's figures and simulated time.

mod check;
mod load;
mod parameters;
mod prepare;
mod profile;
mod run;
mod symbols;
mod tables;
mod variables;

pub use parameters::Parameter;
pub use variables::Variable;

use super::engine::LinearMemory;
use super::{Guest, Space};
use crate::cpp::{Compiled, Language};
use crate::model::{Code, DeviceId, Dialect, Finding, Line, MIB, MemoryId, Name};
use crate::runtime::{GuestKernel, Host, KernelRun, KernelStart, Result};
use check::Checker;
use check::heap::Heap;
use check::shadow::Shadow;
use load::Loaded;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};
use symbols::Symbols;

/// For the stacks of one block's threads. Only what they touch takes real memory.
const STACK_BYTES: u32 = 64 * MIB as u32;
const MOST_SHARED_BYTES: u32 = 256 * 1024;
/// A launch keeps its sampled warps only if it is among the first of its line, and of the run.
const DETAILED_PER_LINE: u32 = 2;
const DETAILED_LINES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// A function of the device module, by its mangled name.
    Named(String),
    /// A function of the host module, which takes the address of the argument bytes.
    Table(u32),
}

#[derive(Clone)]
pub struct Launch {
    pub entry: Entry,
    pub label: Name,
    pub arguments: Vec<u8>,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared: u32,
    /// Whether its blocks may wait for each other at a barrier.
    pub cooperative: bool,
    /// In place of the device's own.
    pub heap_bytes: Option<u64>,
}

/// How a kernel failed, as a real runtime would tell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    IllegalAddress,
    MisalignedAddress,
    Assert,
    Trap,
}

pub struct KernelInfo {
    pub label: Name,
    pub parameters: Vec<Parameter>,
    pub argument_bytes: u32,
    /// Static shared memory, for each block.
    pub shared_bytes: u32,
}

#[derive(Clone)]
pub struct Kernel {
    pub launch: Launch,
    kernels: Rc<Kernels>,
    loaded: Rc<Loaded>,
    stacks: Range<u32>,
}

impl GuestKernel for Kernel {
    fn run(self: Rc<Self>, start: KernelStart) -> KernelRun {
        Box::pin(async move { run::launch(&self, start).await })
    }
}

/// A launch's threads. Both blocks and threads are numbered with x varying fastest.
#[derive(Clone, Copy)]
struct Shape {
    grid: [u32; 3],
    block: [u32; 3],
    warp_size: u32,
}

impl Shape {
    fn threads(self) -> u32 {
        self.block.iter().product()
    }

    fn blocks(self) -> u64 {
        self.grid.iter().fold(1, |count, &size| count.saturating_mul(size.into()))
    }

    fn thread_at(self, thread: u32) -> [u32; 3] {
        position(thread.into(), self.block)
    }

    fn block_at(self, block: u64) -> [u32; 3] {
        position(block, self.grid)
    }
}

fn position(number: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [(number % width) as u32, (number / width % height) as u32, (number / width / height) as u32]
}

/// A kernel and its device. One that uses no device variable serves every device, and has none.
type LoadedFor = (Entry, Option<DeviceId>);

/// What one run knows of its program's device code.
pub struct Kernels {
    guest: Weak<Guest>,
    compiled: Rc<Compiled>,
    memory: Rc<dyn LinearMemory>,
    space: Rc<Space>,
    dialect: Dialect,
    symbols: Symbols,
    described: RefCell<FxHashMap<String, Rc<KernelInfo>>>,
    loaded: RefCell<FxHashMap<LoadedFor, Rc<Loaded>>>,
    /// The address of each device's copy of a variable. Shared memory has no device.
    placed: RefCell<FxHashMap<(u32, Option<DeviceId>), u32>>,
    debug: OnceCell<Option<super::debug::Debug>>,
    stacks: Cell<Option<u32>>,
    dynamic_shared: Cell<Option<u32>>,
    heaps: RefCell<FxHashMap<DeviceId, Heap>>,
    faults: RefCell<FxHashMap<DeviceId, Fault>>,
    /// What the launches of a dry run have left with unknown values.
    partly_written: RefCell<FxHashSet<MemoryId>>,
    launches: RefCell<FxHashMap<(Name, Line), u32>>,
    /// The running launch's.
    checker: Rc<RefCell<Option<Checker>>>,
    shadow: Cell<Option<Shadow>>,
}

impl Kernels {
    pub fn of(guest: &Rc<Guest>) -> Rc<Kernels> {
        guest.state::<OnceCell<Rc<Kernels>>>().get_or_init(|| Rc::new(Kernels::new(guest))).clone()
    }

    fn new(guest: &Rc<Guest>) -> Kernels {
        let (compiled, memory) = (guest.compiled.clone(), guest.engine.memory().clone());
        let symbols = Symbols::read(compiled.device.as_ref().unwrap_or(&compiled.host)).unwrap_or_default();
        if let Some(wasm) = &compiled.device {
            symbols.segments.iter().for_each(|segment| memory.write(segment.address, &wasm[segment.bytes.clone()]));
        }
        Kernels {
            guest: Rc::downgrade(guest),
            space: guest.space.clone(),
            dialect: match compiled.language {
                Language::Cuda => Dialect::Cuda,
                Language::Hip => Dialect::Hip,
                Language::Sycl => Dialect::Sycl,
            },
            compiled,
            memory,
            symbols,
            described: RefCell::default(),
            loaded: RefCell::default(),
            placed: RefCell::default(),
            debug: OnceCell::new(),
            stacks: Cell::new(None),
            dynamic_shared: Cell::new(None),
            heaps: RefCell::default(),
            faults: RefCell::default(),
            partly_written: RefCell::default(),
            launches: RefCell::default(),
            checker: Rc::default(),
            shadow: Cell::new(None),
        }
    }

    /// The module that holds the kernels.
    fn wasm(&self) -> &[u8] {
        self.compiled.device.as_ref().unwrap_or(&self.compiled.host)
    }

    pub fn kernel(self: &Rc<Self>, host: &Host, device: DeviceId, launch: Launch) -> Result<Rc<Kernel>> {
        let threads = launch.block.iter().fold(1u32, |count, &size| count.saturating_mul(size));
        let fits = (1..=tables::MOST_THREADS).contains(&threads)
            && !launch.grid.contains(&0)
            && launch.dynamic_shared <= MOST_SHARED_BYTES
            && launch.arguments.len() <= tables::MOST_ARGUMENT_BYTES as usize;
        if !fits {
            let message = format!("kernel `{}` has too many threads, or none, or needs too much memory", launch.label);
            return Err(Box::new(Finding::new(Code::InvalidValue, host.site().line, message)));
        }
        let on_line = |mut finding: Box<Finding>| {
            finding.line = host.site().line;
            finding
        };
        let loaded = self.load(host, device, &launch).map_err(on_line)?;
        let stacks = self.reserve_once(&self.stacks, STACK_BYTES).map_err(on_line)?;
        Ok(Rc::new(Kernel { launch, kernels: self.clone(), loaded, stacks: stacks..stacks + STACK_BYTES }))
    }

    /// The first since the device was reset.
    pub fn last_fault(&self, device: DeviceId) -> Option<Fault> {
        self.faults.borrow().get(&device).copied()
    }

    /// Whether a kernel that allocates has run there, which fixes the heap's size.
    pub fn has_heap(&self, device: DeviceId) -> bool {
        self.heaps.borrow().get(&device).is_some_and(|heap| !heap.range().is_empty())
    }

    /// Gives the device's variables their first values, and forgets its heap and its fault. No kernel may be pending.
    pub fn reset(&self, host: &Host, device: DeviceId) -> Result<()> {
        self.faults.borrow_mut().remove(&device);
        if let Some(heap) = self.heaps.borrow_mut().remove(&device) {
            self.space.release_at(heap.range().start);
        }
        let mut placed: Vec<_> =
            self.placed.borrow().clone().into_iter().filter(|((_, on), _)| *on == Some(device)).collect();
        placed.sort();
        placed.into_iter().try_for_each(|((symbol, _), address)| self.initialise(host, device, symbol, address))
    }

    /// `bytes` is None for a kernel that allocates nothing.
    fn take_heap(&self, device: DeviceId, bytes: Option<u64>) -> Heap {
        let heap = self.heaps.borrow_mut().remove(&device).filter(|heap| !heap.range().is_empty());
        let new = || {
            let bytes = u32::try_from(bytes?).ok().filter(|&bytes| bytes > 0)?;
            self.space.reserve_private(bytes).map(|start| Heap::new(start..start + bytes))
        };
        heap.or_else(new).unwrap_or_default()
    }

    fn deserves_detail(&self, kernel: &Name, line: Line) -> bool {
        let (mut launches, key) = (self.launches.borrow_mut(), (kernel.clone(), line));
        if launches.len() >= DETAILED_LINES && !launches.contains_key(&key) {
            return false;
        }
        let count = launches.entry(key).or_default();
        *count = count.saturating_add(1);
        *count <= DETAILED_PER_LINE
    }

    fn reserve(&self, bytes: u32) -> Result<u32> {
        let message = "the program's 4 GiB of addresses have no room left for what a kernel needs. Use smaller arrays";
        self.space.reserve_private(bytes).ok_or_else(|| Box::new(Finding::new(Code::Limit, Line::NONE, message)))
    }

    fn reserve_once(&self, address: &Cell<Option<u32>>, bytes: u32) -> Result<u32> {
        let reserved = address.get().map_or_else(|| self.reserve(bytes), Ok)?;
        address.set(Some(reserved));
        Ok(reserved)
    }
}
