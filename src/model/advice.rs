//! How to mend a finding, in the words of the program's own API. The runtime states the facts, and picks the advice.

use serde::{Deserialize, Serialize};

/// The API that a program is written against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    #[default]
    Dag,
    Cuda,
    Hip,
    Sycl,
}

/// What would mend a finding.
#[derive(Clone, Copy, Debug)]
pub enum Advice<'a> {
    OrderCommands,
    WaitBeforeTouching,
    OrderThreads,
    FreeAfterLastUse,
    /// The program itself frees it before the use.
    FreeLater,
    WaitBeforeFreeing,
    /// The free is in queue order.
    OrderFreeAfterUse,
    FollowAllocation,
    FreeWithoutBlocking,
    PinMemory,
    /// The devices' names.
    EnablePeer {
        device: &'a str,
        owner: &'a str,
    },
    MakeReachable,
    UseHostAccessor,
    EndAccessor,
    DeclareNoInit,
    DeclareRead,
    /// The name of the stream's device.
    MakeEventOn(&'a str),
}

impl Dialect {
    /// One sentence, without its full stop.
    pub fn advise(self, advice: Advice) -> String {
        match self {
            Dialect::Dag => in_dag(advice),
            Dialect::Cuda => in_cuda(advice, "cuda", "cudaMallocHost"),
            Dialect::Hip => in_cuda(advice, "hip", "hipHostMalloc"),
            Dialect::Sycl => in_sycl(advice),
        }
    }
}

fn in_dag(advice: Advice) -> String {
    match advice {
        Advice::OrderCommands => "Pass the earlier command's event as `after:`, or put both on one in-order queue",
        Advice::WaitBeforeTouching => "Wait for the command before the host touches the memory",
        Advice::OrderThreads => "Join the thread first, wait for its host task, or guard both with a mutex",
        Advice::FreeAfterLastUse => "Pass it to `free` after its last use",
        Advice::FreeLater => "Move the free down, to after the last use has finished",
        Advice::WaitBeforeFreeing => "Wait for the command before the free, or use `free_async` on its queue",
        Advice::OrderFreeAfterUse => "Pass the command's event to the free as `after:`, or free on the command's queue",
        Advice::FollowAllocation => "Use the queue that allocates it, or first wait for that queue",
        Advice::FreeWithoutBlocking => "Use `free_async`, or free it once all the work has been submitted",
        Advice::PinMemory => "Use `malloc_host` for it",
        Advice::EnablePeer { device, owner } => return format!("Call `{device}.enable_peer({owner})` first"),
        Advice::MakeReachable => "Wrap it in a `buffer`, or copy it to `malloc_device` memory",
        Advice::UseHostAccessor => "Use a `host_accessor`, or `drop` the buffer first",
        Advice::EndAccessor => "End the accessor first: put it in a block, or `drop` it",
        Advice::DeclareNoInit => "Declare the parameter `no_init`, and the copy goes",
        Advice::DeclareRead => "Declare the parameter `read`, and the two can overlap",
        Advice::MakeEventOn(device) => return format!("Make one with `event({device})`"),
    }
    .into()
}

/// HIP's calls are CUDA's under another prefix, but for the one that allocates pinned memory.
fn in_cuda(advice: Advice, api: &str, pin: &str) -> String {
    match advice {
        Advice::OrderCommands => format!(
            "Put both in one stream, or call `{api}EventRecord` after the first and `{api}StreamWaitEvent` before \
             the second"
        ),
        Advice::WaitBeforeTouching => {
            format!("Call `{api}StreamSynchronize` or `{api}DeviceSynchronize` before the host touches the memory")
        }
        Advice::OrderThreads => "Join the thread first, wait for its stream, or guard both with a mutex".into(),
        Advice::FreeAfterLastUse => {
            format!("Pass it to `{api}Free`, or to `{api}FreeHost` if it is pinned, after its last use")
        }
        Advice::FreeLater => in_dag(advice),
        Advice::WaitBeforeFreeing => {
            format!("Call `{api}StreamSynchronize` or `{api}DeviceSynchronize` before the free")
        }
        Advice::OrderFreeAfterUse => {
            format!("Free it in the command's stream, or make the freeing stream wait with `{api}StreamWaitEvent`")
        }
        Advice::FollowAllocation => {
            format!("Use the stream that allocates it, or wait for an event of that stream with `{api}StreamWaitEvent`")
        }
        Advice::FreeWithoutBlocking => {
            format!("Use `{api}MallocAsync` and `{api}FreeAsync`, or free it once all the work has been submitted")
        }
        Advice::PinMemory => format!("Allocate it with `{pin}`"),
        Advice::EnablePeer { device, owner } => {
            format!("Call `{api}DeviceEnablePeerAccess` for {owner} while {device} is the current device")
        }
        Advice::MakeReachable => format!("Copy it to memory from `{api}Malloc`, or use `{api}MallocManaged`"),
        Advice::MakeEventOn(device) => format!("Call `{api}EventCreate` while {device} is the current device"),
        // Only SYCL has buffers.
        Advice::UseHostAccessor | Advice::EndAccessor | Advice::DeclareNoInit | Advice::DeclareRead => in_sycl(advice),
    }
}

fn in_sycl(advice: Advice) -> String {
    match advice {
        Advice::OrderCommands => {
            "Pass the earlier command's event to `depends_on`, or give the queue `property::queue::in_order`"
        }
        Advice::WaitBeforeTouching => {
            "Call `wait` on the command's event or its queue before the host touches the memory"
        }
        Advice::OrderThreads | Advice::FreeLater | Advice::FollowAllocation => return in_dag(advice),
        Advice::WaitBeforeFreeing | Advice::OrderFreeAfterUse => {
            "Call `wait` on the command's event or its queue before `sycl::free`"
        }
        Advice::FreeWithoutBlocking => "Free it once all the work has been submitted",
        Advice::FreeAfterLastUse => "Pass it to `sycl::free` after its last use",
        Advice::PinMemory => "Allocate it with `sycl::malloc_host`",
        Advice::EnablePeer { .. } | Advice::MakeEventOn(_) => "Use a queue of the device that it belongs to",
        Advice::MakeReachable => "Wrap it in a `sycl::buffer`, or allocate it with `sycl::malloc_shared`",
        Advice::UseHostAccessor => "Use a `host_accessor`, or end the buffer's scope first",
        Advice::EndAccessor => "End the `host_accessor` first: put it in a block of its own",
        Advice::DeclareNoInit => "Give the accessor `write_only` and `no_init`, and the copy goes",
        Advice::DeclareRead => "Make the accessor `read_only`, and the two can overlap",
    }
    .into()
}
