//! The CUDA and HIP host API: one table of calls, which both spellings import.
//!
//! Each call checks its arguments as CUDA 13 does, and then asks the runtime. A call that fails gives the program the
//! real error code, and the user a `failed_call` finding that says why.

mod api;
mod attributes;
mod capture;
mod copies;
mod devices;
mod error;
mod events;
mod executables;
mod fills;
mod graph_queries;
mod graphs;
mod launches;
mod managed;
mod memory;
mod occupancy;
mod operation;
mod pools;
mod ranges;
mod registration;
mod session;
mod streams;
mod table;
mod trace;

use super::Import;
use error::Spelling;

/// Everything that a CUDA or HIP program can import.
pub fn imports() -> Vec<Import> {
    let mut imports = Vec::new();
    for entry in table::SHARED.iter().copied().flatten() {
        imports.extend([Spelling::Cuda, Spelling::Hip].map(|spelling| api::import(spelling, entry)));
    }
    imports.extend(table::HIP_ONLY.iter().map(|entry| api::import(Spelling::Hip, entry)));
    imports.extend(registration::imports());
    imports.extend(ranges::imports());
    imports
}
