//! The command's subcommands and flags.

use crate::analysis::trace::TraceColor;
use crate::backend::BackendKind;
use crate::cpp;
use crate::host::RunOptions;
use crate::lang::{apply_override, parse_quantity};
use crate::log::Step;
use crate::model::{DEVICE_LIMIT, Limits, Settings};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::path::PathBuf;
use std::str::FromStr;
use strum::VariantNames;

/// A GPU runtime that you can step through.
///
/// The exit status is 0; or 1 with any finding of severity `error`, or if a C++ program's own is not 0; or 2 when nothing could be run.
#[derive(Parser)]
#[command(name = "dagscope", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a program
    Run(RunArguments),
    /// Compile a program without running it, or try each lesson in the folder of a course
    Check(CheckArguments),
    /// Check a lesson's goals on a program, or on a folder of answers; the exit status is 1 unless all are met
    Grade(GradeArguments),
    /// List the bundled lessons, or print one
    Lessons {
        /// The lesson to print
        name: Option<String>,
        /// The version to print: cuda, hip, sycl or dag
        #[arg(long, requires = "name")]
        language: Option<String>,
    },
    /// Read a PyTorch memory snapshot or profiler trace, or the graph dumps of CUDA or DPC++
    Import(super::import::ImportArguments),
    /// Write a run in another format
    Export(ExportArguments),
    /// Fetch the compiler that CUDA, HIP and SYCL programs need, with npm
    InstallCompiler,
}

#[derive(Args)]
pub struct RunArguments {
    /// A .dag program, the files of a C++ program, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Print the report as JSON, in place of the program's output
    #[arg(long)]
    pub json: bool,
    /// Keep no history, and leave `commands` and `syncs` out of the report
    #[arg(long)]
    pub summary: bool,
    /// Write each call into the runtime to standard error
    #[arg(long)]
    pub trace: bool,
    /// The trace's colour [default: green on a terminal, unless NO_COLOR is set]
    #[arg(long, value_name = "COLOR", ignore_case = true, value_parser = one_of::<TraceColor>())]
    pub trace_color: Option<TraceColor>,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub program: ProgramFlags,
}

#[derive(Args)]
pub struct CheckArguments {
    /// A .dag program, the files of a C++ program, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Print the findings as a report
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub program: ProgramFlags,
}

#[derive(Args)]
pub struct GradeArguments {
    /// The learner's program, - for standard input, or a folder of files and links, which gives CSV
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The file or bundled lesson that sets the goals [default: the answer's own exercise]
    #[arg(long, value_name = "FILE|NAME")]
    pub lesson: Option<PathBuf>,
    /// The folder of the course whose exercises the answers are to
    #[arg(long, value_name = "FOLDER")]
    pub course: Option<PathBuf>,
    /// Stop an answer that runs for longer [default: 20 for a folder]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<u64>,
    /// Print the grades as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub program: ProgramFlags,
}

#[derive(Args)]
pub struct ExportArguments {
    /// A program (- for standard input), a saved run, or DPC++ dumps
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// What to write
    #[arg(long, value_name = "FORMAT")]
    pub to: Format,
    /// The state after this many events of the log, as the app counts its steps
    #[arg(long, value_name = "N")]
    pub step: Option<Step>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub program: ProgramFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For Graphviz: every command, or with --step the live graph
    Dot,
    /// The graph as the app draws it
    Svg,
    /// The timeline as the app draws it, in SVG
    Timeline,
    /// A lesson's steps, as a printable HTML page
    Handout,
    /// Chrome trace JSON, for Perfetto
    Trace,
    /// A saved run, which the app reopens
    Run,
}

#[derive(Args)]
#[command(next_help_heading = "CUDA, HIP and SYCL")]
pub struct ProgramFlags {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = define)]
    defines: Vec<String>,
    /// Let #include reach into this folder, as well as those of the files
    #[arg(short = 'I', value_name = "DIR")]
    pub include_folders: Vec<PathBuf>,
    /// Simulate this many devices; any beyond those that the program declares are like its last
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=DEVICE_LIMIT as u64))]
    devices: Option<u64>,
    /// What the program's `main` receives
    #[arg(last = true)]
    arguments: Option<Vec<String>>,
}

impl ProgramFlags {
    /// Without the folders, whose names within the program depend on its files.
    pub fn for_cpp(&self) -> cpp::Flags {
        let (defines, arguments) = (self.defines.clone(), self.arguments.clone());
        cpp::Flags { defines, arguments, devices: self.devices.map(|count| count as usize), ..cpp::Flags::default() }
    }
}

/// How a program is run.
#[derive(Args)]
pub struct Setup {
    /// What runs the kernels; dry runs none and moves no data
    #[arg(long, default_value_t, value_parser = one_of::<BackendKind>())]
    pub backend: BackendKind,
    /// Override one of the program's settings
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    overrides: Vec<String>,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// Host statements in the run
    #[arg(long, value_name = "N", value_parser = parse_quantity, default_value_t = Limits::default().statements)]
    max_statements: u64,
    /// Nested host calls
    #[arg(long, value_name = "N", value_parser = parse_quantity, default_value_t = Limits::default().call_depth)]
    max_call_depth: u64,
    /// Host threads alive at once
    #[arg(long, value_name = "N", value_parser = parse_quantity, default_value_t = Limits::default().threads)]
    max_threads: u64,
    /// Commands alive at once
    #[arg(long, value_name = "N", value_parser = parse_quantity, default_value_t = Limits::default().live_commands)]
    max_live_commands: u64,
    /// Real bytes in one touched allocation, such as 2GiB
    #[arg(long, value_name = "SIZE", value_parser = parse_quantity, default_value_t = Limits::default().allocation_bytes)]
    max_allocation: u64,
    /// Real bytes in all touched memory, lists and strings
    #[arg(long, value_name = "SIZE", value_parser = parse_quantity, default_value_t = Limits::default().data_bytes)]
    max_data: u64,
    /// Loop iterations in one invocation of a kernel
    #[arg(long, value_name = "N", value_parser = iterations, default_value_t = Limits::default().kernel_iterations)]
    max_kernel_iterations: u32,
    /// Distinct findings
    #[arg(long, value_name = "N", value_parser = parse_quantity, default_value_t = Limits::default().findings)]
    max_findings: u64,
}

impl Setup {
    pub fn options(&self) -> RunOptions {
        let flags = &self.limits;
        let limits = Limits {
            statements: flags.max_statements,
            call_depth: flags.max_call_depth,
            threads: flags.max_threads,
            live_commands: flags.max_live_commands,
            allocation_bytes: flags.max_allocation,
            data_bytes: flags.max_data,
            kernel_iterations: flags.max_kernel_iterations,
            findings: flags.max_findings,
        };
        RunOptions { overrides: self.overrides.clone(), limits, ..RunOptions::default() }
    }
}

fn one_of<Choice>() -> impl TypedValueParser<Value = Choice>
where
    Choice: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(Choice::VARIANTS).try_map(|name| name.parse::<Choice>())
}

/// A shader counts its iterations in 32 bits.
fn iterations(text: &str) -> Result<u32, String> {
    u32::try_from(parse_quantity(text)?).map_err(|_| format!("give at most {}", u32::MAX))
}

fn define(define: &str) -> Result<String, &'static str> {
    cpp::Setup::is_define(define).then(|| define.into()).ok_or("write it as NAME or NAME=VALUE")
}

fn setting(assignment: &str) -> Result<String, String> {
    apply_override(&mut Settings::default(), assignment).map(|()| assignment.into())
}
