//! A compiled program in any language. The command, the app's worker and the tests all start their runs here.

use crate::backend::{AnyBackend, BackendKind};
use crate::cpp::{self, Compiled, Setup};
use crate::host::{Run, RunOptions};
use crate::lang::{self, Lines};
use crate::model::{Code, Finding};
use crate::report::Builder;

pub enum Runnable {
    Dag(Box<lang::Program>),
    Cpp(Box<Compiled>, Box<Setup>),
}

impl Runnable {
    /// `compiled` is what `program` was compiled to.
    pub fn cpp(program: &cpp::Program, compiled: Compiled) -> Result<Runnable, Vec<Finding>> {
        let lines = Lines::new(&program.main().text);
        let setup =
            Setup::of(program).map_err(|faults| Vec::from_iter(faults.iter().map(|fault| lines.finding(fault))))?;
        Ok(Runnable::Cpp(compiled.into(), setup.into()))
    }

    /// Resets the back end, which the run then needs to itself.
    pub fn start(&self, options: &RunOptions, backend: &mut AnyBackend) -> Result<Run, Box<Finding>> {
        match self {
            Runnable::Dag(program) => {
                Run::start(program, options, backend).map_err(|cause| Finding::new(Code::InvalidValue, 0, cause).into())
            }
            Runnable::Cpp(compiled, setup) => crate::guest::start(compiled, setup, options, backend).map(Run::from),
        }
    }
}

/// Kernels in C++ run on the CPU, even where WebGPU is asked for.
pub fn backend_for_cpp(wanted: BackendKind) -> BackendKind {
    if wanted == BackendKind::WebGpu { BackendKind::Cpu } else { wanted }
}

/// A report that names each line's file, if the program has several.
pub fn report_for(program: Option<&cpp::Program>, backend: BackendKind, summary: bool) -> Builder {
    match (Builder::new(backend, summary), program) {
        (report, Some(program)) if program.files.len() > 1 => report.naming_files(program.main().name.as_str().into()),
        (report, _) => report,
    }
}
