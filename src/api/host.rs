//! A host thread's handle on the runtime.

use super::findings::{inward, outward};
use super::{DeviceSpec, Kernel, Options, Result};
use crate::model::{DeviceId, Element, Mode, Name, ThreadId};
use crate::runtime::{
    self, Accessor, Argument, Command, Memory, MemoryReport, Mutex, Queue, QueueKind, ReusableEvent, Slice, Thread,
};

/// One host thread's way into the runtime. Every call that can take simulated time is `async`.
///
/// A call panics if it is given a device that is not in the run's [`crate::Config`], or a handle from another run.
#[derive(Clone)]
pub struct Host(pub(super) runtime::Host);

impl Host {
    /// Waits until a slice of a buffer is current on the host, and opens it to the host in `mode`.
    pub async fn host_accessor(&self, slice: &Slice, mode: Mode) -> Result<Accessor> {
        outward(self.0.host_accessor(slice, mode).await)
    }

    /// Ends an accessor.
    pub async fn end_accessor(&self, accessor: Accessor) {
        self.0.end_accessor(accessor).await;
    }

    /// Destroys a buffer, which waits for the commands that use it. A deferred failure is left to the next wait.
    pub async fn destroy(&self, buffer: &Memory) -> Result<()> {
        outward(self.0.destroy(buffer).await)
    }

    /// A buffer whose elements all have the bits `fill`, or with None one that has no contents yet.
    /// It lives until [`Host::destroy`] or the program's end.
    pub fn buffer(&self, element: Element, len: u64, fill: Option<u32>) -> Result<Memory> {
        outward(self.0.buffer(element, len, fill))
    }

    /// A buffer that borrows a host array. With `write_back`, the array gets the buffer's contents when that dies.
    pub fn buffer_from(&self, array: &Slice, write_back: bool) -> Result<Memory> {
        outward(self.0.buffer_from(array, write_back))
    }

    /// Sends a buffer's write-back to another host array.
    pub fn set_final_data(&self, buffer: &Memory, array: &Slice) -> Result<()> {
        outward(self.0.set_final_data(buffer, array))
    }

    /// A device's description.
    pub fn device(&self, device: DeviceId) -> DeviceSpec {
        self.0.device(device).into()
    }

    /// Lets `device` reach `owner`'s memory, or stops it.
    pub async fn set_peer_access(&self, device: DeviceId, owner: DeviceId, enabled: bool) -> Result<()> {
        outward(self.0.set_peer_access(device, owner, enabled).await)
    }

    /// The thread's short id; the main thread's is 1.
    pub fn thread_id(&self) -> ThreadId {
        self.0.thread_id()
    }

    /// Simulated nanoseconds since the run began.
    pub fn now(&self) -> u64 {
        self.0.now()
    }

    /// Adds a line to the run's output.
    pub async fn print(&self, text: String) {
        self.0.print(text).await;
    }

    /// Labels memory in the log and in findings, unless it has a label.
    pub fn name_memory(&self, memory: &Memory, name: &Name) {
        self.0.name_memory(memory, name);
    }

    /// Memory on a device, which only kernels and copies can reach.
    pub async fn malloc_device(&self, device: DeviceId, element: Element, len: u64) -> Result<Memory> {
        outward(self.0.malloc_device(device, element, len).await)
    }

    /// Pinned host memory, which every device can reach.
    pub async fn malloc_host(&self, element: Element, len: u64) -> Result<Memory> {
        outward(self.0.malloc_host(element, len).await)
    }

    /// Memory that migrates, whole, to wherever it is touched.
    pub async fn malloc_shared(&self, device: DeviceId, element: Element, len: u64) -> Result<Memory> {
        outward(self.0.malloc_shared(device, element, len).await)
    }

    /// Device memory that may be used once the queue has come this far.
    pub async fn malloc_async(&self, queue: &Queue, element: Element, len: u64) -> Result<Memory> {
        outward(self.0.malloc_async(queue, element, len).await)
    }

    /// Frees at once, whatever still uses the memory.
    pub async fn free(&self, slice: &Slice) -> Result<()> {
        outward(self.0.free(slice).await)
    }

    /// Waits for the whole device, then frees.
    pub async fn free_sync(&self, device: DeviceId, slice: &Slice) -> Result<()> {
        outward(self.0.free_sync(device, slice).await)
    }

    /// Frees once the queue has come this far.
    pub async fn free_async(&self, queue: &Queue, slice: &Slice, options: &Options) -> Result<Command> {
        outward(self.0.free_async(queue, slice, &options.clone().into()).await)
    }

    /// Bytes of heap that kernels on the device can allocate from.
    pub fn heap_size(&self, device: DeviceId) -> u64 {
        self.0.heap_size(device)
    }

    /// Changes the heap's size, which is possible until a kernel first uses it.
    pub fn set_heap_size(&self, device: DeviceId, bytes: u64) -> Result<()> {
        outward(self.0.set_heap_size(device, bytes))
    }

    /// Pageable host memory in which every element has the bits `fill`.
    pub fn array(&self, element: Element, len: u64, fill: u32) -> Result<Memory> {
        outward(self.0.array(element, len, fill))
    }

    /// Pageable host memory with each element's bits computed from its index.
    pub fn array_from(&self, element: Element, len: u64, word: impl FnMut(u64) -> u32) -> Result<Memory> {
        outward(self.0.array_from(element, len, word))
    }

    /// Visits the bits of each element in order; None is a value that the `dry` back end does not know.
    pub async fn read_each(&self, slice: &Slice, visit: impl FnMut(Option<u32>)) -> Result<()> {
        outward(self.0.read_each(slice, visit).await)
    }

    /// The bits of each element. Bytes that the `dry` back end does not know are None.
    pub async fn read(&self, slice: &Slice) -> Result<Vec<Option<u32>>> {
        outward(self.0.read(slice).await)
    }

    /// The bits of one element.
    pub async fn load(&self, slice: &Slice, index: u64) -> Result<Option<u32>> {
        outward(self.0.load(slice, index).await)
    }

    /// Sets the bits of one element; None, from the `dry` back end, makes it unknown.
    pub async fn store(&self, slice: &Slice, index: u64, word: Option<u32>) -> Result<()> {
        outward(self.0.store(slice, index, word).await)
    }

    /// How much memory a device has free, or is estimated to have.
    pub fn memory_report(&self, device: DeviceId) -> MemoryReport {
        self.0.memory_report(device)
    }

    /// Moves shared memory to the queue's device ahead of its use.
    pub async fn prefetch(&self, queue: &Queue, slice: &Slice, options: &Options) -> Result<Command> {
        outward(self.0.prefetch(queue, slice, &options.clone().into()).await)
    }

    /// A new queue or stream.
    pub fn queue(&self, device: DeviceId, kind: QueueKind) -> Queue {
        self.0.queue(device, kind)
    }

    /// The stream that a device's blocking streams keep in step with.
    pub fn default_stream(&self, device: DeviceId) -> Queue {
        self.0.default_stream(device)
    }

    /// Submits a copy. One from pageable memory reads its source now, and one to it returns when it is done.
    pub async fn copy(&self, queue: &Queue, to: &Slice, from: &Slice, options: &Options) -> Result<Command> {
        outward(self.0.copy(queue, to, from, &options.clone().into()).await)
    }

    /// Submits a kernel. `over` defaults to the length of the first array that it writes.
    pub async fn launch(
        &self,
        queue: &Queue,
        kernel: &Kernel,
        arguments: &[Argument],
        over: Option<[u64; 3]>,
        options: &Options,
    ) -> Result<Command> {
        outward(self.0.launch(queue, &kernel.parsed, arguments, over, &options.clone().into()).await)
    }

    /// Submits a fill of every element with the bits `value`.
    pub async fn fill(&self, queue: &Queue, slice: &Slice, value: u32, options: &Options) -> Result<Command> {
        outward(self.0.fill(queue, slice, value, &options.clone().into()).await)
    }

    /// Orders the queue's later commands after its earlier ones.
    pub async fn barrier(&self, queue: &Queue, options: &Options) -> Result<Command> {
        outward(self.0.barrier(queue, &options.clone().into()).await)
    }

    /// An event that has not been recorded yet.
    pub fn event(&self, device: DeviceId) -> ReusableEvent {
        self.0.event(device)
    }

    /// Makes the event stand for the queue's work so far.
    pub async fn record(&self, queue: &Queue, event: &ReusableEvent) -> Result<Command> {
        outward(self.0.record(queue, event).await)
    }

    /// What a wait on the event refers to. If it was never recorded, that is nothing, and a warning.
    pub fn awaited_record(&self, event: &ReusableEvent) -> Command {
        self.0.awaited_record(event)
    }

    /// Orders the queue's later commands after `event`, without blocking the host.
    pub async fn wait_event(&self, queue: &Queue, event: &Command) -> Result<Command> {
        outward(self.0.wait_event(queue, event).await)
    }

    /// Submits `body`, which runs on a thread of its own and gets each of `buffers` as an accessor.
    pub async fn host_task(
        &self,
        queue: &Queue,
        buffers: &[(Slice, Mode)],
        options: &Options,
        body: impl AsyncFnOnce(Host, Vec<Slice>) -> Result<()> + 'static,
    ) -> Result<Command> {
        outward(
            self.0
                .host_task(queue, buffers, &options.clone().into(), async move |host, accessors| {
                    body(Host(host), accessors).await.map_err(inward)
                })
                .await,
        )
    }

    /// A new mutex, unlocked.
    pub fn mutex(&self) -> Mutex {
        self.0.mutex()
    }

    /// Waits until the mutex is free, and takes it.
    pub async fn lock(&self, mutex: &Mutex) {
        self.0.lock(mutex).await;
    }

    /// Releases a mutex that this thread holds.
    pub fn unlock(&self, mutex: &Mutex) -> Result<()> {
        outward(self.0.unlock(mutex))
    }

    /// Starts a host thread. An error that it returns ends the run.
    pub fn spawn(&self, body: impl AsyncFnOnce(Host) -> Result<()> + 'static) -> Result<Thread> {
        outward(self.0.spawn(async move |host| body(Host(host)).await.map_err(inward)))
    }

    /// Waits for a thread to end.
    pub async fn join(&self, thread: &Thread) {
        self.0.join(thread).await;
    }

    /// Keeps this thread busy for simulated nanoseconds.
    pub async fn work_for(&self, nanoseconds: u64) -> Result<()> {
        outward(self.0.work_for(nanoseconds).await)
    }

    /// Waits for a command.
    pub async fn wait(&self, command: &Command) -> Result<()> {
        outward(self.0.wait(command).await)
    }

    /// Waits for all that has been submitted to a queue. The default stream also waits for the blocking streams.
    pub async fn wait_queue(&self, queue: &Queue) -> Result<()> {
        outward(self.0.wait_queue(queue).await)
    }

    /// Waits for all of a device's queues.
    pub async fn synchronize(&self, device: DeviceId) -> Result<()> {
        outward(self.0.synchronize(device).await)
    }

    /// Whether a command has finished. Learning that it has not takes a microsecond.
    pub async fn done(&self, command: &Command) -> bool {
        self.0.done(command).await
    }

    /// Simulated nanoseconds from the end of one finished command to the end of another.
    pub fn elapsed(&self, start: &Command, end: &Command) -> Result<i64> {
        outward(self.0.elapsed(start, end))
    }
}
