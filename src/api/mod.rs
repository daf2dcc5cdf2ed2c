//! The documented Rust API: a thin layer over the runtime.
//!
//! Programs may build these structs with literals and match these enums exhaustively, so they can never gain a field
//! or a variant. The runtime's own types can, and are converted here.

mod config;
mod findings;
mod host;
mod report;

pub use config::{Config, DeviceSpec, Limits, Options, Settings};
pub use findings::{Code, Diagnostic, Finding};
pub use host::Host;
pub use report::{Report, ReportedFinding};

use crate::backend::{AnyBackend, BackendKind, Unavailable};
use crate::model::Name;
use crate::{kernel, runtime};

/// The result of a call into the runtime.
///
/// A call that fails has submitted nothing, unless it failed while it waited, as a launch can under `launch_blocking`.
/// An allocation that is refused has still emptied the allocator's cache.
pub type Result<T> = std::result::Result<T, Box<Finding>>;

/// A kernel as declared, before any target is known.
#[derive(Debug)]
pub struct Kernel {
    /// Its name in the declaration.
    pub name: Name,
    parsed: kernel::Kernel,
}

impl Kernel {
    /// Parses a kernel from a text that holds nothing else.
    pub fn parse_alone(text: &str) -> std::result::Result<Kernel, Diagnostic> {
        let parsed = kernel::Kernel::parse_alone(text)?;
        Ok(Kernel { name: parsed.name.clone(), parsed })
    }

    /// Marks a kernel whose text is not the user's, so that its faults name none of its lines.
    #[must_use]
    pub fn built_in(self) -> Kernel {
        Kernel { parsed: self.parsed.built_in(), ..self }
    }
}

/// Runs `program` as the main host thread, to its end or its first uncaught error.
///
/// # Errors
/// If the back end cannot be opened. What goes wrong in the program is among the report's findings.
pub async fn run(
    config: Config,
    backend: BackendKind,
    program: impl AsyncFnOnce(Host) -> Result<()> + 'static,
) -> std::result::Result<Report, Unavailable> {
    let mut config = runtime::Config::from(config);
    let mut report = crate::report::Builder::new(backend, !config.record);
    let mut backend = AnyBackend::open(backend, false).await?;
    config.devices.iter_mut().for_each(|device| backend.adopt_target(&mut device.target));
    let main = async move |host| program(Host(host)).await.map_err(findings::inward);
    let mut runtime = runtime::Runtime::new(config, &mut backend, main);
    let (mut events, mut ended) = (Vec::new(), false);
    while !ended {
        ended = runtime.advance(&mut backend, &mut events).await;
        events.drain(..).for_each(|event| report.observe(&event));
    }
    Ok(report.finish().into())
}
