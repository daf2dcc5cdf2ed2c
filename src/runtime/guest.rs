//! What the runtime needs of a compiled program: its memory, and a way to run its kernels.

use super::storage::Writing;
use super::{Memory, Slice, TouchKind};
use crate::log::Event;
use crate::model::{CommandId, DeviceId, DeviceSpec, Finding, Line, Mode, Name, Place};
use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;

/// A compiled program's memory. Once it is attached, every allocation lives there, so that pointers work.
///
/// The runtime calls it at any `await`, with its own state borrowed: no method may call back into a `Host`.
pub trait AddressSpace {
    /// The address of this many zeroed bytes, or None if there is no room.
    fn reserve(&self, bytes: u64) -> Option<u64>;
    /// Reserves again what was released a short while ago, with its old contents. False if that is too late.
    fn reclaim(&self, address: u64, bytes: u64) -> bool;
    /// Says whose the reserved bytes are. A buffer has a reservation for each place. The runtime's own have no owner.
    fn assign(&self, address: u64, memory: &Memory, place: Place);
    /// Ends a reservation, once its memory is freed and no copy or fill still needs it.
    fn release(&self, address: u64);
    fn read(&self, address: u64, into: &mut [u8]);
    /// The two may overlap.
    fn copy(&self, to: u64, from: u64, bytes: u64);
    /// Repeats the pattern, which is never empty, and cuts its last repeat short if it must.
    fn fill(&self, address: u64, bytes: u64, pattern: &[u8]);
}

/// A launch of a compiled kernel. Which memory it uses is known only once it has run, buffers apart.
#[derive(Clone)]
pub struct GuestLaunch {
    pub name: Name,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// Its accessors, whose declared modes make the edges and the copies.
    pub buffers: Vec<(Slice, Mode)>,
    pub kernel: Rc<dyn GuestKernel>,
}

pub type KernelRun = Pin<Box<dyn Future<Output = KernelOutcome>>>;

pub trait GuestKernel {
    /// Runs at the command's simulated start, since what it does sets its length. The driver polls it, outside the
    /// runtime's state, and nothing else happens until it is done. Returning `Pending` gives the driver's caller a turn.
    fn run(self: Rc<Self>, start: KernelStart) -> KernelRun;
}

pub struct KernelStart {
    pub command: CommandId,
    pub device: DeviceId,
    pub spec: DeviceSpec,
    /// The other devices whose memory it may reach.
    pub peers: Vec<DeviceId>,
    pub line: Line,
    pub time_ns: u64,
    /// The address, on this device, of the first byte of each of the launch's `buffers`.
    pub buffers: Vec<u64>,
    /// On `dry`, only a few blocks run, for their cost.
    pub samples_only: bool,
    /// Whether anybody will read [`KernelOutcome::events`].
    pub recording: bool,
    /// Loop iterations allowed to one thread.
    pub iteration_limit: u32,
}

#[derive(Default)]
pub struct KernelOutcome {
    /// Its time on the device, without the launch latency and without page faults, which the runtime adds.
    pub nanoseconds: u64,
    /// The part of that time for which it needs the whole device.
    pub throughput_ns: u64,
    pub touched: Vec<Touched>,
    /// What it printed. [`super::Host::take_kernel_output`] gives it after the next wait that covers the launch.
    pub printed: String,
    /// What lets the run go on, a fault's own finding included.
    pub findings: Vec<Finding>,
    /// Whether it faulted, in which case the next wait that covers it gives `launch_failed`.
    pub failed: bool,
    /// What ends the run, such as a `limit`.
    pub fatal: Option<Box<Finding>>,
    pub events: Vec<Event>,
}

/// What a kernel did to one memory.
pub struct Touched {
    pub memory: Memory,
    /// Byte offsets into the memory, in order and apart.
    pub ranges: Vec<Range<u64>>,
    /// `Read` holds only the bytes whose old contents it used; those that it wrote first are just a `Write`.
    pub kind: TouchKind,
}

impl KernelStart {
    pub(super) fn run(self, kernel: Rc<dyn GuestKernel>, _: Writing) -> KernelRun {
        Box::pin(async move { kernel.run(self).await })
    }
}
