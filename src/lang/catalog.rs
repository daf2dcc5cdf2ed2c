//! Every built-in function, method and field: what the compiler checks calls against, and what the editor shows.

use super::signature::Signature;
use crate::model::Name;
use std::sync::LazyLock;
use strum::{Display, EnumString};

/// The kinds of value that have methods or fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Receiver {
    List,
    Buffer,
    Queue,
    Event,
    Device,
    Target,
    MemInfo,
    Thread,
    Mutex,
    Work,
    Workspace,
    Network,
}

/// A built-in's usage, taken apart.
#[derive(Debug)]
pub struct Entry {
    pub builtin: Builtin,
    pub receiver: Option<Receiver>,
    /// Its name, after its receiver's if it has one.
    pub path: Name,
    /// A field is written without parentheses.
    pub is_field: bool,
    pub signature: Signature,
}

macro_rules! builtins {
    ($($name:ident $usage:literal $help:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Builtin { $($name,)* }

        impl Builtin {
            pub const ALL: &[Builtin] = &[$(Builtin::$name,)*];

            /// How it is written. `x?` may be left out, `x: v` goes by name, and `...` stands for any number.
            pub fn usage(self) -> &'static str {
                match self { $(Builtin::$name => $usage,)* }
            }

            /// One sentence on what it does.
            pub fn help(self) -> &'static str {
                match self { $(Builtin::$name => $help,)* }
            }
        }
    };
}

builtins! {
    Print "print(values...)" "Prints one line, with spaces between the values."
    Assert "assert(condition, message?)" "Fails with `assertion` unless the condition holds."
    Len "len(value)" "The number of items in a list, range, string or memory."
    Min "min(values, more...)" "The least of its arguments, or of one list, range or host memory."
    Max "max(values, more...)" "The greatest of its arguments, or of one list, range or host memory."
    Sum "sum(values, more...)" "The sum of its arguments, or of one list, range or host memory."
    Abs "abs(number)" "The number without its sign."
    Sqrt "sqrt(number)" "The square root, as a float."
    Int "int(value)" "Converts to an integer, rounding towards zero."
    Float "float(value)" "Converts to a float."
    Str "str(value)" "The text that `print` would show."
    Push "list.push(value)" "Adds a value to the end of the list."
    Pop "list.pop()" "Removes the list's last value and gives it."
    Drop "drop(variable)" "Lets go of a variable now. A buffer, accessor or workspace dies with its last reference."

    Now "now()" "This thread's simulated time, in nanoseconds."
    WorkFor "work_for(duration)" "Keeps this host thread busy for a simulated duration."
    Mutex "mutex(name: text)" "A lock for host threads."
    Lock "mutex.lock()" "Waits until the mutex is free, and takes it."
    Unlock "mutex.unlock()" "Releases the mutex."
    JoinThread "thread.join()" "Waits for the thread to end."

    Array "array(T, n, fill: value, name: text)" "Pageable host memory of `n` elements, or of a list's values."
    Iota "iota(T, n, name: text)" "A host array that counts up from 0."
    Random "random(T, n, seed: 0, name: text)" "A host array of seeded random values; floats lie in [0, 1)."
    Buffer "buffer(T_or_array, n?, fill: value, write_back: true, name: text)" "Managed memory: the runtime infers its dependencies and copies."
    SetFinalData "buffer.set_final_data(array)" "Redirects the buffer's write-back to another host array."
    HostAccessor "host_accessor(buffer, mode?, name: text)" "Waits for a buffer's data, and holds back conflicting commands while it lives."
    MallocDevice "malloc_device(device, T, n?, bytes: size, name: text)" "Explicit memory on one device. No dependencies are inferred for it."
    MallocHost "malloc_host(T, n?, bytes: size, name: text)" "Pinned host memory, which copies need not stage."
    MallocShared "malloc_shared(device, T, n?, bytes: size, name: text)" "Explicit memory that migrates to whichever side touches it."
    Free "free(memory)" "Frees explicit memory or a host array at once, without waiting."
    FreeSync "device.free_sync(memory)" "Waits for the whole device, then frees."
    MallocAsync "queue.malloc_async(T, n?, bytes: size, name: text)" "Allocates device memory in queue order."
    FreeAsync "queue.free_async(memory)" "Frees device memory in queue order."
    Read "read(buffer)" "Asks for a buffer as a host task's read-only accessor."
    Write "write(buffer)" "Asks for a buffer as a host task's accessor for writing."
    ReadWrite "read_write(buffer)" "Asks for a buffer as a host task's accessor for reading and writing."
    NoInit "no_init(buffer)" "Asks for a buffer as a host task's accessor, discarding the old contents."

    Queue "queue(device, in_order: false, name: text)" "A SYCL queue, out of order unless asked."
    Stream "stream(device, non_blocking: false, name: text)" "A HIP stream: in order, and synchronised with the default stream."
    Launch "queue.launch(kernel_call, over: n, after: events, name: text, cost: duration, fail: false)" "Submits a kernel, and gives its event."
    Copy "queue.copy(to, from, after: events, name: text, cost: duration, fail: false)" "Submits a copy, and gives its event."
    Fill "queue.fill(memory, value, after: events, name: text, cost: duration, fail: false)" "Submits a fill, and gives its event."
    Prefetch "queue.prefetch(memory, after: events, name: text, cost: duration, fail: false)" "Moves shared memory to the queue's device ahead of its use."
    Barrier "queue.barrier(after: events, name: text, cost: duration, fail: false)" "Orders the queue's later commands after its earlier ones."
    HostTask "queue.host_task(function, arguments..., after: events, name: text, cost: duration, fail: false)" "Submits a host function as a command of the graph."
    WaitQueue "queue.wait()" "Waits for all that was submitted to the queue."
    Record "queue.record(event)" "Makes a reusable event stand for the stream's work so far."
    QueueWaitEvent "queue.wait_event(event)" "Orders the stream's later work after the event, without blocking the host."
    QueueDevice "queue.device" "The device that the queue submits to."
    Event "event(device, name: text)" "A reusable HIP event."
    WaitEvent "event.wait()" "Waits for the event's command."
    Done "event.done()" "Whether the event's command has finished, without waiting."
    Elapsed "elapsed(start, end)" "Simulated nanoseconds between two finished events."

    Synchronize "device.synchronize()" "Waits for all of the device's queues."
    DefaultStream "device.default_stream" "The stream that blocking streams synchronise with."
    EnablePeer "device.enable_peer(other)" "Lets this device reach the other's memory, one way."
    DisablePeer "device.disable_peer(other)" "Ends this device's access to the other's memory."
    HeapSize "device.heap_size()" "Bytes of heap for `malloc` in kernels."
    SetHeapSize "device.set_heap_size(bytes)" "Resizes the kernel heap, before its first use."
    MemInfo "device.mem_info()" "The device's memory figures."
    InfoTotal "mem_info.total" "The device's capacity in bytes."
    InfoFree "mem_info.free" "Free bytes. Cached blocks count as used."
    InfoCached "mem_info.cached" "Bytes that the caching allocator holds for reuse."
    InfoLargestFree "mem_info.largest_free" "The largest hole, in bytes."
    InfoEstimated "mem_info.estimated" "Whether the figures are the runtime's estimate."
    Target "device.target" "What the device's kernels are specialised for."
    NumExecUnits "target.num_exec_units" "Execution units on the device."
    NumExecUnitsPerSlice "target.num_exec_units_per_slice" "Execution units in one slice."
    NumThreadsPerEu "target.num_threads_per_eu" "Hardware threads in one execution unit."
    LocalMemSize "target.local_mem_size" "Bytes of workgroup memory."
    MaxVectorOpWidth "target.max_vector_op_width" "Bits in the widest vector operation."
    MaxWorkGroupSize "target.max_work_group_size" "Invocations in the largest workgroup."
    Dlti "dlti()" "Every device's target, in MLIR's syntax."

    Work "work(item: bytes...)" "A list of named work items, largest first."
    Merge "merge(first, more...)" "Overlays lists of work items slot by slot, for uses that never overlap."
    JoinWork "join(first, more...)" "Appends lists of work items, for uses that overlap."
    WorkBytes "work.bytes" "The sum of the slots, each rounded up to 64 bytes."
    Workspace "queue.workspace(work)" "Borrows memory for a list of work items from the queue's block."
    Item "workspace.item(name, T)" "A work item, as device memory."
    SetWorkspace "queue.set_workspace(memory)" "Gives the queue a fixed workspace block of the program's own."
    Network "network(widths, batch: 1, seed: 0, name: text)" "A dense ReLU network with seeded weights and biases."
    Load "load(network, saturate: false)" "Splits the network and places it on devices."
    NetworkDevices "network.devices" "The devices that hold the network."
    Infer "infer(network, input, output)" "Runs the network on host arrays, and gives an event."
    Evict "evict(network)" "Frees the network's device memory."
    Roomiest "roomiest()" "The device with the most free memory."
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| Builtin::ALL.iter().copied().map(Entry::of).collect());

impl Entry {
    fn of(builtin: Builtin) -> Entry {
        let usage = builtin.usage();
        let (path, list) = usage.trim_end_matches(')').split_once('(').unwrap_or((usage, ""));
        let (receiver, name) = path.split_once('.').unwrap_or(("", path));
        let signature = Signature::from_usage(name, list);
        Entry { builtin, receiver: receiver.parse().ok(), path: path.into(), is_field: path == usage, signature }
    }

    pub fn all() -> impl Iterator<Item = &'static Entry> + Clone {
        ENTRIES.iter()
    }

    /// The methods and fields of every kind of value.
    pub fn members() -> impl Iterator<Item = &'static Entry> + Clone {
        Entry::all().filter(|entry| entry.receiver.is_some())
    }

    pub fn functions() -> impl Iterator<Item = &'static Entry> + Clone {
        Entry::all().filter(|entry| entry.receiver.is_none())
    }

    pub fn name(&self) -> &str {
        &self.signature.name
    }
}

impl Builtin {
    pub fn entry(self) -> &'static Entry {
        &ENTRIES[self as usize]
    }

    pub fn function_named(name: &str) -> Option<Builtin> {
        Entry::functions().find(|entry| entry.name() == name).map(|entry| entry.builtin)
    }
}
