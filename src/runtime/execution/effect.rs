//! What a command does when it runs.

use crate::kernel::Module;
use crate::model::{CommandId, DeviceId, Name, Place};
use crate::runtime::storage::{View, WordView};
use crate::runtime::{GuestKernel, Memory, Rows, Slice};
use smallvec::SmallVec;
use std::rc::Rc;

pub enum Effect {
    None,
    Launch(Box<LaunchEffect>),
    /// A compiled kernel. It runs at the command's start, since what it does decides how long the command takes.
    Guest(Box<GuestEffect>),
    Fill(Box<Filling>),
    Copy(Box<Transfer>),
    /// Moves pages of shared memory, at the command's start.
    Prefetch(Box<(Slice, Place)>),
    /// Its body is kept with the threads, one of which will run it.
    Task,
    Free(Memory),
    Horizon {
        frees_below: CommandId,
    },
}

pub struct LaunchEffect {
    pub module: Rc<Module>,
    pub over: [u32; 3],
    pub operands: SmallVec<[Operand; 2]>,
    pub heap: Option<Box<KernelHeap>>,
}

pub enum Operand {
    Scalar(u32),
    Read(WordView),
    Written(WordView),
}

#[derive(Clone)]
pub struct Transfer {
    pub to: View,
    pub from: View,
    pub rows: Rows,
    /// 0 unless it goes through the staging buffers.
    pub chunks: u64,
}

pub struct Filling {
    pub view: View,
    pub pattern: SmallVec<[u8; 8]>,
    pub rows: Rows,
}

impl Effect {
    pub fn copy(to: View, from: View) -> Effect {
        Effect::Copy(Box::new(Transfer { rows: Rows::or_whole(None, to.bytes()), to, from, chunks: 0 }))
    }

    pub(super) fn take_guest(&mut self) -> Option<Box<GuestEffect>> {
        match std::mem::replace(self, Effect::None) {
            Effect::Guest(effect) => return Some(effect),
            other => *self = other,
        }
        None
    }

    pub(super) fn chunks(&self) -> u64 {
        if let Effect::Copy(transfer) = self { transfer.chunks } else { 0 }
    }
}

pub struct GuestEffect {
    pub name: Name,
    pub kernel: Rc<dyn GuestKernel>,
    pub device: DeviceId,
    /// Each accessor, and its bytes on the device.
    pub buffers: Vec<(Slice, View)>,
}

/// A device's heap for `malloc` in kernels.
#[derive(Clone)]
pub struct KernelHeap {
    pub device: DeviceId,
    pub view: WordView,
    pub pages: u32,
}
