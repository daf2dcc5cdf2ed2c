//! From the text of a CUDA, HIP or SYCL program to linked wasm. It knows nothing of the runtime.

mod compiled;
mod language;
mod program;
mod scan;
mod setup;

pub use compiled::Compiled;
pub use language::{FileKind, Language, is_cpp};
pub use program::{Flags, Program, SourceFile};
pub use scan::{Include, includes};
pub use setup::{DIRECTIVES, Setup, declarations};
