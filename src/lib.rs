//! A GPU runtime that you can step through.

// The layers are public only to this package's binary, tests and benchmarks.
#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod backend;
#[doc(hidden)]
#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod host;
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod kernel;
#[doc(hidden)]
pub mod lang;
#[doc(hidden)]
pub mod lesson;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod runtime;
#[doc(hidden)]
pub mod share;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod ui;
#[doc(hidden)]
pub mod view;
#[doc(hidden)]
pub mod worker;
