//! From the text of a CUDA, HIP or SYCL program to linked wasm. It knows nothing of the runtime.

mod compiled;
mod flags;
mod folder;
mod hip;
mod lacking;
mod language;
mod library;
mod messages;
#[cfg(not(target_arch = "wasm32"))]
pub mod node;
mod nvcc;
mod plan;
mod program;
mod scan;
mod setup;
mod sizes;
mod step;
mod symbols;

pub use compiled::Compiled;
pub use folder::{Choice, choose};
pub use hip::as_hip;
pub use language::{FileRole, Language, is_cpp};
pub use plan::{Rejection, compile};
pub use program::{FILE_LIMIT, Flags, Program, SourceFile};
pub use scan::{Include, includes};
pub use setup::{DEFAULT_DEVICE, DIRECTIVES, Setup, declarations};
pub use sizes::{Size, sizes};
pub use step::{Answer, COMPILER_VERSION, Driver, DriverError, Step, TIME_LIMIT};
