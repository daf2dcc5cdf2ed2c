//! Why a file cannot be imported.

use super::{
    FileKind, MAX_COMMANDS, MAX_DEVICES, MAX_FILE_BYTES, MAX_FILES, MAX_RECORDING_BYTES, MAX_SERIES_BYTES, printable,
};
use crate::model::{Bytes, Name};

const FORMATS: &str = "a PyTorch memory snapshot or profiler trace, or a CUDA or DPC++ graph dump";

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ImportError {
    pub file: String,
    pub problem: Problem,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("this is not {FORMATS}: it looks like {0}")]
    Unknown(FileKind),
    #[error("this is not a CUDA or DPC++ graph dump: it looks like a Graphviz graph {0}")]
    OtherGraph(&'static str),
    #[error("line {line}: {cause}")]
    Damaged { line: usize, cause: String },
    #[error("the dump is cut off at line {line}, as when its program dies while writing it; leave this file out")]
    CutOff { line: usize },
    #[error("node {0} waits for itself through a cycle, which no command graph has")]
    Cycle(String),
    #[error(
        "there are no .dot files here; DPC++ writes them when SYCL_PRINT_EXECUTION_GRAPH=always is set. Give a \
        snapshot or a trace on its own"
    )]
    NoDumps,
    #[error("there are dumps in several folders ({0}); import one of them")]
    SeveralSeries(String),
    #[error("{0} and {1} have the same number, so two runs are mixed; delete the dumps and run the program again")]
    MixedRuns(String, String),
    #[error("only DPC++'s dumps make a series; import one of these files on its own")]
    NotASeries,
    #[error("this file has {}, and the limit for one dump is {}", Bytes(*.0), Bytes(MAX_FILE_BYTES))]
    FileTooLarge(u64),
    #[error(
        "a series may have at most {MAX_FILES} files, {}, {MAX_COMMANDS} commands and {MAX_DEVICES} devices",
        Bytes(MAX_SERIES_BYTES)
    )]
    SeriesTooLarge,

    #[error("this file is over the limit of {}, packed or unpacked; record a shorter run", Bytes(MAX_RECORDING_BYTES))]
    RecordingTooLarge,
    #[error("this file is over the limit of {0} {1}; record a shorter run")]
    TooMany(usize, &'static str),
    #[error("the file is cut off, as when its program dies while writing it or a download stops")]
    EndsEarly,
    #[error("the gzip data is damaged: {0}")]
    DamagedGzip(String),
    #[error("the file is nested too deeply to be {FORMATS}")]
    TooDeep,
    #[error("the pickle is damaged at byte {offset}")]
    DamagedPickle { offset: usize },
    #[error(
        "the pickle names Python code at byte {offset}, and a memory snapshot is plain data. Nothing in it was run"
    )]
    PickledCode { offset: usize },
    #[error("this pickle is not a memory snapshot; `torch.cuda.memory._dump_snapshot` writes one")]
    OtherPickle,
    #[error("the snapshot is damaged: {0}")]
    DamagedSnapshot(String),
    #[error("this snapshot has no memory and no history: PyTorch had not used a GPU when it was taken")]
    EmptySnapshot,
    #[error("the trace is damaged: {0}")]
    DamagedJson(Name),
    #[error("this is a Chrome trace with no kernel, copy or fill; give PyTorch's profiler `ProfilerActivity.CUDA`")]
    NoDeviceWork,
}

impl Problem {
    pub fn in_file(self, file: &str) -> ImportError {
        ImportError { file: printable(file), problem: self }
    }
}
