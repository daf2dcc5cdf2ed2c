//! A submission as a value, which can be run, only sized, or kept in a captured graph.

use crate::kernel::Kernel;
use crate::model::{CostKey, DeviceId, EventId, Line, Mode, Place};
use crate::runtime::{Body, Command, CopyRequest, FillRequest, GuestLaunch, Host, Slice};
use std::cell::RefCell;
use std::rc::Rc;

/// What a program asks a queue to do. Only a WGSL launch borrows, so any other can be kept as `Submission<'static>`.
#[derive(Clone)]
pub enum Submission<'a> {
    Launch(WgslLaunch<'a>),
    GuestLaunch(GuestLaunch),
    Copy(CopyRequest),
    Fill(FillRequest),
    /// Moves shared memory ahead of its use.
    Prefetch {
        slice: Slice,
        to: Place,
    },
    Barrier,
    Record(ReusableEvent),
    /// Orders the queue's later commands after the options' `after`.
    WaitEvent,
    /// `body` runs on a thread of its own, and gets each of `buffers` as an accessor.
    HostTask {
        buffers: Vec<(Slice, Mode)>,
        body: TaskBody,
    },
    Free(Slice),
}

impl Submission<'_> {
    /// The key that says how long the host takes to submit it.
    pub(super) fn host_time(&self) -> CostKey {
        match self {
            Submission::Free(_) => CostKey::PoolTime,
            Submission::Barrier | Submission::Record(_) | Submission::WaitEvent => CostKey::MarkerTime,
            _ => CostKey::SubmitTime,
        }
    }
}

pub type TaskBody = Rc<dyn Fn(Host, Vec<Slice>) -> Body>;

#[derive(Clone, Copy)]
pub struct WgslLaunch<'a> {
    pub kernel: &'a Kernel,
    pub arguments: &'a [Argument],
    /// Defaults to the length of the first array that the kernel writes.
    pub over: Option<[u64; 3]>,
}

/// What a kernel is given for one parameter.
#[derive(Clone)]
pub enum Argument {
    /// The bits of an `f32`, `i32` or `u32`.
    Scalar(u32),
    /// Memory for an array parameter.
    Array(Slice),
}

/// HIP's event, which stands for the latest record of it.
#[derive(Clone)]
pub struct ReusableEvent {
    pub(super) id: EventId,
    pub(super) device: DeviceId,
    pub(super) line: Line,
    pub(super) latest: Rc<RefCell<Option<Command>>>,
}

impl ReusableEvent {
    /// Its id in the log.
    pub fn id(&self) -> EventId {
        self.id
    }

    /// Its latest record, if it has had any.
    pub fn latest(&self) -> Option<Command> {
        self.latest.borrow().clone()
    }
}
