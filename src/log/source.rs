//! Where a log came from, and what that source knows. What it does not know is 0 in the log, and is shown as unknown.

use serde::{Deserialize, Serialize};
use strum::Display;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// A run on this runtime.
    #[default]
    #[strum(to_string = "program")]
    Program,
    #[strum(to_string = "series of DPC++ dumps")]
    DpcppDumps,
    #[strum(to_string = "PyTorch memory snapshot")]
    MemorySnapshot,
    #[strum(to_string = "PyTorch profiler trace")]
    ProfilerTrace,
    #[strum(to_string = "CUDA graph dump")]
    CudaGraph,
}

impl Source {
    /// Whether there is a program, with lines, calls and data, that can be run again.
    pub fn knows_lines(self) -> bool {
        self == Source::Program
    }

    /// Whether it has commands at all.
    pub fn knows_commands(self) -> bool {
        self != Source::MemorySnapshot
    }

    /// Whether it has the sizes and addresses of device memory.
    pub fn knows_sizes(self) -> bool {
        matches!(self, Source::Program | Source::MemorySnapshot)
    }

    /// Whether it has the times of commands.
    pub fn knows_times(self) -> bool {
        matches!(self, Source::Program | Source::ProfilerTrace)
    }

    /// Whether it says which commands are waiting, running or finished.
    pub fn knows_states(self) -> bool {
        self.knows_times()
    }

    /// The word for its times and sizes.
    pub fn provenance(self) -> &'static str {
        if self == Source::Program { "simulated" } else { "measured" }
    }

    /// What it does not hold, as every reader is told.
    pub fn lacks(self) -> &'static str {
        match self {
            Source::Program => "",
            Source::DpcppDumps => {
                "A dump holds no sizes, times, source lines or waits, and does not say which commands have finished. \
                It leaves out event and in-order queue edges and commands that use only USM, and it prints all \
                devices and contexts of one type under one name."
            }
            Source::MemorySnapshot => {
                "A snapshot holds only what PyTorch's allocator saw: no kernels, copies or waits, and no memory that \
                the driver or another library took for itself."
            }
            Source::ProfilerTrace => {
                "A trace holds no addresses, so it cannot show which memory a command uses, or whether two race."
            }
            Source::CudaGraph => {
                "A graph dump holds no times, source lines, streams or devices, and does not say which memory a \
                kernel uses."
            }
        }
    }
}
