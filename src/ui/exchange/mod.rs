//! Everything that enters or leaves the page: addresses, files, links and exports.

mod address;
mod export;
mod intake;
mod share;
mod sources;

pub use address::open_address;
pub use export::{ExportList, Exporter};
pub use intake::{FileIntake, Picker, pick};
pub use share::{OpenInFull, ShareMenu};
