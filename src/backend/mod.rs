//! Moves real bytes and runs real kernels. It knows nothing of the graph or of policies.

mod choice;
pub mod cpu;
pub mod dry;
mod fault;
mod site;
pub mod webgpu;
mod work;

pub use choice::{AnyBackend, BackendKind, Unavailable};
pub use work::{Argument, Fault, Heap, Launch, Span, StorageId, Work, WorkResults};

/// Does [`Work`] in the order given.
pub trait Backend {
    /// Starts the work, or batches it. Nothing is reported until [`Backend::settle`].
    fn submit(&mut self, work: Work);

    /// Reports on everything submitted since the last call. With no launch or read among it, this costs nothing.
    fn settle(&mut self) -> impl Future<Output = WorkResults>;

    /// Whether so much work is queued that the caller should settle before it submits more.
    fn is_saturated(&self) -> bool {
        false
    }
}
