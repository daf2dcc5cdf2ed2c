//! How each built-in is spelled, where a pattern can say it.
//!
//! A pattern is lines of C++; a last line that starts with `= ` is the call's value. `$r` is the receiver, `$x` the
//! variable for the result and `$f` the fill value. `$0` is an argument, and `$p0`, `$n0` and `$b0` are its pointer, its
//! number of elements and its bytes. `$T`, `$N` and `$B` are those of the memory that is made. `$A` is SYCL's list of
//! dependencies, and `$a` the same after a comma.

use crate::lang::Builtin;

pub struct Form {
    pub sycl: &'static str,
    pub hip: &'static str,
}

const fn form(sycl: &'static str, hip: &'static str) -> Option<Form> {
    Some(Form { sycl, hip })
}

const fn both(pattern: &'static str) -> Option<Form> {
    form(pattern, pattern)
}

/// None for a built-in that is written as the program writes it, or that takes more than a pattern.
pub fn form_of(builtin: Builtin) -> Option<Form> {
    use Builtin::*;
    match builtin {
        Len => both("= $n0"),
        Assert => both("= assert($0)"),
        Abs => both("= std::abs($0)"),
        Sqrt => both("= std::sqrt($0)"),
        Int => both("= long($0)"),
        Float => both("= double($0)"),
        Str => both("= std::to_string($0)"),
        Push => both("= $r.push_back($0)"),
        Pop => both("auto $x = $r.back(); $r.pop_back();"),
        Drop => form(
            "// C++ has no `drop`: $0 would die at the end of a block.",
            "// HIP counts no references, so $0 must be freed by a call.",
        ),
        Now => both("= std::chrono::steady_clock::now()"),
        WorkFor => both("= std::this_thread::sleep_for(std::chrono::nanoseconds($0))"),
        Mutex => both("std::mutex $x;"),
        Iota => both("std::vector<$T> $x($N); std::iota($x.begin(), $x.end(), 0);"),
        Random => both("std::vector<$T> $x = random_values<$T>($N);"),
        SetFinalData => {
            form("= $r.set_final_data($p0)", "// HIP writes nothing back by itself: copy $r to $0 with hipMemcpy.")
        }
        MallocDevice => {
            form("= sycl::malloc_device<$T>($N, $0, context)", "hipSetDevice($0);\n$T *$x; hipMalloc(&$x, $B);")
        }
        MallocHost => form("= sycl::malloc_host<$T>($N, context)", "$T *$x; hipHostMalloc(&$x, $B);"),
        MallocShared => {
            form("= sycl::malloc_shared<$T>($N, $0, context)", "hipSetDevice($0);\n$T *$x; hipMallocManaged(&$x, $B);")
        }
        Free => form(
            "= sycl::free($p0, context)",
            "// HIP has no free that does not wait: hipFree synchronises the device.\n= hipFree($p0)",
        ),
        FreeSync => form(
            "// sycl::free does not wait, so first wait for each queue of $r.\n= sycl::free($p0, context)",
            "= hipFree($p0)",
        ),
        MallocAsync => form(
            "// SYCL 2020 has no allocation in queue order; this one happens at once.\n= sycl::malloc_device<$T>($N, $r)",
            "$T *$x; hipMallocAsync(&$x, $B, $r);",
        ),
        FreeAsync => form(
            "// SYCL 2020 has no free in queue order, so the host waits first.\n$r.wait();\n= sycl::free($p0, $r)",
            "hipFreeAsync($p0, $r);",
        ),
        Copy => form("= $r.memcpy($p0, $p1, $b1$a)", "hipMemcpyAsync($p0, $p1, $b1, hipMemcpyDefault, $r);"),
        Fill => form("= $r.fill($p0, $f, $n0$a)", "hipMemsetD32Async($p0, std::bit_cast<int>($f), $n0, $r);"),
        Prefetch => form("= $r.prefetch($p0, $b0$a)", "hipMemPrefetchAsync($p0, $b0, hipGetStreamDeviceId($r), $r);"),
        Barrier => form(
            "// SYCL 2020 has no queue barrier; this is DPC++'s extension.\n= $r.ext_oneapi_submit_barrier($A)",
            "// HIP has no barrier: a stream is in order already.",
        ),
        WaitQueue => form("= $r.wait_and_throw()", "= hipStreamSynchronize($r)"),
        Record => form(
            "// SYCL has no reusable events: each submission gives a new one.\n= $0 = $r.ext_oneapi_submit_barrier()",
            "= hipEventRecord($0, $r)",
        ),
        QueueWaitEvent => form("= $r.ext_oneapi_submit_barrier({$0})", "= hipStreamWaitEvent($r, $0, 0)"),
        QueueDevice => form("= $r.get_device()", "= hipGetStreamDeviceId($r)"),
        Event => form("sycl::event $x;", "hipSetDevice($0);\nhipEvent_t $x; hipEventCreate(&$x);"),
        WaitEvent => form("= $r.wait_and_throw()", "= hipEventSynchronize($r)"),
        Done => form(
            "= ($r.get_info<sycl::info::event::command_execution_status>() == sycl::info::event_command_status::complete)",
            "= (hipEventQuery($r) == hipSuccess)",
        ),
        Elapsed => form(
            "// The queues need sycl::property::queue::enable_profiling.\n\
             using end = sycl::info::event_profiling::command_end;\n\
             = ($1.get_profiling_info<end>() - $0.get_profiling_info<end>())",
            "float $x; hipEventElapsedTime(&$x, $0, $1); // milliseconds",
        ),
        Synchronize => form(
            "// SYCL has no wait for a whole device: wait for each queue of $r.",
            "hipSetDevice($r);\n= hipDeviceSynchronize()",
        ),
        DefaultStream => form(
            "// SYCL has no default stream: no queue synchronises with another by itself.\n= $r_queue",
            "hipSetDevice($r);\n= hipStream_t(nullptr)",
        ),
        EnablePeer => {
            form("= $r.ext_oneapi_enable_peer_access($0)", "hipSetDevice($r);\n= hipDeviceEnablePeerAccess($0, 0)")
        }
        DisablePeer => {
            form("= $r.ext_oneapi_disable_peer_access($0)", "hipSetDevice($r);\n= hipDeviceDisablePeerAccess($0)")
        }
        HeapSize => form(
            "// SYCL has no `malloc` in kernels, and so no heap.\n= 0",
            "hipSetDevice($r);\nsize_t $x; hipDeviceGetLimit(&$x, hipLimitMallocHeapSize);",
        ),
        SetHeapSize => form(
            "// SYCL has no `malloc` in kernels, and so no heap.",
            "hipSetDevice($r);\n= hipDeviceSetLimit(hipLimitMallocHeapSize, $0)",
        ),
        MemInfo => form(
            "// SYCL 2020 gives only the total; the free bytes are Intel's extension.\n\
             struct { size_t free, total; } $x{$r.get_info<sycl::ext::intel::info::device::free_memory>(),\n  \
             $r.get_info<sycl::info::device::global_mem_size>()};",
            "hipSetDevice($r);\nstruct { size_t free, total; } $x; hipMemGetInfo(&$x.free, &$x.total);",
        ),
        Target => form("= $r", "hipDeviceProp_t $x; hipGetDeviceProperties(&$x, $r);"),
        NumExecUnits => form("= $r.get_info<sycl::info::device::max_compute_units>()", "= $r.multiProcessorCount"),
        LocalMemSize => form("= $r.get_info<sycl::info::device::local_mem_size>()", "= $r.sharedMemPerBlock"),
        MaxWorkGroupSize => form("= $r.get_info<sycl::info::device::max_work_group_size>()", "= $r.maxThreadsPerBlock"),
        _ => None,
    }
}

/// Where something like a built-in is found, if neither API has it.
pub fn home_elsewhere(builtin: Builtin) -> Option<&'static str> {
    use Builtin::*;
    match builtin {
        InfoCached | InfoLargestFree | InfoEstimated => Some("only the allocator knows it"),
        NumExecUnitsPerSlice | NumThreadsPerEu | MaxVectorOpWidth | Dlti => Some("it comes from MLIR's DLTI"),
        Work | Merge | JoinWork | WorkBytes | Workspace | Item | SetWorkspace => {
            Some("it follows rocSOLVER's workspaces")
        }
        Network | Load | NetworkDevices | Infer | Evict | Roomiest => Some("it follows Glow's host manager"),
        _ => None,
    }
}
