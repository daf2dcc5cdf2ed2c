//! The steps from a program's files to its two modules.

use super::compiled::PROGRAM_FOLDER;
use super::flags::{self, Pass};
use super::language::{extension, has_device_code};
use super::scan::{directives, words};
use super::step::{Answer, Driver, DriverError, Ending, Kept, Step};
use super::symbols::Side;
use super::{Compiled, Language, Program, Setup, SourceFile, includes, library, messages, nvcc, symbols};
use crate::lang::Lines;
use crate::model::{Code, Finding, Severity};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

/// The files that the precompiled headers are made from. Clang wants to see them again wherever those are used.
const STANDARD_LAYER: &str = "standard-layer.h";
const LANGUAGE_LAYER: &str = "language-layer.h";
/// The second layer takes its macros from a file, since Clang crashes if two layers each have some from `-D`.
const MACROS: &str = "language-macros.h";

static STANDARD_TEXT: LazyLock<String> =
    LazyLock::new(|| flags::STANDARD_HEADERS.split_whitespace().map(|name| format!("#include <{name}>\n")).collect());

const C_HEADERS: &str = "cassert cctype cerrno cfloat cinttypes climits cmath cstdarg cstddef cstdint cstdio cstdlib \
    cstring ctime";

/// Each round mends as many definitions as Clang reports at once, which is 20.
const MENDING_ROUNDS: usize = 10;

/// Why a program cannot run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rejection {
    /// At least one is an error.
    Faulty(Vec<Finding>),
    /// The compiler itself could not be had, for this reason.
    Unavailable(String),
}

type Result<T> = std::result::Result<T, Rejection>;

pub async fn compile(program: &Program, driver: &mut impl Driver) -> Result<Compiled> {
    program.check_limits().map_err(|finding| Rejection::Faulty(vec![finding]))?;
    let setup = Setup::of(program).map_err(|faults| {
        let lines = Lines::new(&program.main().text);
        Rejection::Faulty(faults.iter().map(|fault| lines.finding(fault)).collect())
    })?;
    let findings = messages::ignored_pragmas(&program.files).into_iter().collect();
    let (language, has_threads) = (program.language(), has_threads(program));
    let respell = |file: &SourceFile| match language {
        Language::Cuda => SourceFile { name: file.name.clone(), text: nvcc::respell(&file.text) },
        Language::Hip | Language::Sycl => file.clone(),
    };
    let texts = program.files.iter().map(respell).collect();
    let defines = latest(setup.defines);
    let macros = &early_macros(language, &defines);
    Build { program, texts, language, has_threads, defines, macros, driver, findings }.finish().await
}

/// The text of the macros that come before the language's header.
fn early_macros(language: Language, defines: &[String]) -> String {
    let own = defines.iter().map(|flag| &flag["-D".len()..]).filter(|define| flags::is_read_by_headers(define));
    let own = own.map(|define| define.split_once('=').unwrap_or((define, "1")));
    own.fold(flags::macros(language).into(), |text, (name, value)| format!("{text}#define {name} {value}\n"))
}

/// Drops each definition that a later one replaces, which Clang would warn of.
fn latest(defines: Vec<String>) -> Vec<String> {
    let named = defines.iter().map(|define| (define.split(['=', '(']).next(), format!("-D{define}")));
    named.collect::<BTreeMap<_, _>>().into_values().collect()
}

struct Build<'a, D> {
    program: &'a Program,
    /// The program's files as Clang is given them.
    texts: Rc<[SourceFile]>,
    language: Language,
    has_threads: bool,
    /// As flags.
    defines: Vec<String>,
    macros: &'a str,
    driver: &'a mut D,
    findings: Vec<Finding>,
}

/// A source, and what it needs.
struct Unit<'a> {
    source: &'a SourceFile,
    number: usize,
    /// Whether it uses the program's language, and is not plain C or C++.
    is_in_language: bool,
    has_device_code: bool,
    uses_standard_library: bool,
    /// It defines a macro that must come before the language's header, so that header cannot be precompiled.
    configures_header: bool,
}

impl<'a> Unit<'a> {
    /// `files` are the source and what it includes.
    fn new(files: &[&'a SourceFile], number: usize, language: Language) -> Self {
        let is_in_language = Language::of(files.iter().copied()).is_some();
        // The headers of the C library take no time.
        let is_heavy = |path: &str| {
            path == "bits/stdc++.h" || !path.contains('.') && !C_HEADERS.split_whitespace().any(|name| name == path)
        };
        let configures = |file: &&SourceFile| {
            directives(&file.text, "define").into_iter().any(|rest| flags::is_read_by_headers(&file.text[rest]))
        };
        Unit {
            source: files[0],
            number,
            is_in_language,
            has_device_code: files.iter().any(|file| has_device_code(&file.text)),
            uses_standard_library: is_in_language && language == Language::Sycl
                || files.iter().flat_map(|file| includes(&file.text)).any(|include| is_heavy(&include.path)),
            configures_header: extension(&files[0].name) != "cu" && files.iter().any(configures),
        }
    }

    fn host_pass(&self, language: Language) -> Pass {
        match language {
            Language::Cuda | Language::Hip if self.is_in_language => Pass::GpuHost,
            _ if extension(&self.source.name) == "c" => Pass::C,
            _ => Pass::Cpp,
        }
    }
}

/// Whether host code may have several threads, or `thread_local` variables.
fn has_threads(program: &Program) -> bool {
    let files = &program.files;
    let paths: Vec<_> = files.iter().flat_map(|file| includes(&file.text)).map(|include| include.path).collect();
    let includes_any = |names: &[&str]| paths.iter().any(|path| names.contains(&path.as_str()));
    let says_any = |names: &[&str]| files.iter().any(|file| words(&file.text).any(|(_, word)| names.contains(&word)));
    says_any(&["thread_local", "_Thread_local", "__thread"])
        || includes_any(&["thread", "future", "pthread.h"])
        || includes_any(&["bits/stdc++.h"]) && says_any(&["thread", "jthread", "async"])
        // A stream's callback is a thread too. SYCL's kernels share the host's pass, and have atomics of their own.
        || program.language() != Language::Sycl && includes_any(&["atomic", "stdatomic.h"])
}

impl<'a, D: Driver> Build<'a, D> {
    async fn finish(mut self) -> Result<Compiled> {
        let (program, language) = (self.program, self.language);
        let units: Vec<_> = program.units().iter().zip(1..).map(|(files, at)| Unit::new(files, at, language)).collect();
        let host_objects = self.objects(units.iter().map(|unit| (unit, unit.host_pass(language)))).await?;
        let on_device = units.iter().filter(|unit| unit.has_device_code && unit.host_pass(language) == Pass::GpuHost);
        let device_objects = self.objects(on_device.map(|unit| (unit, Pass::GpuDevice))).await?;
        let host = self.link_host(&host_objects).await?;
        let device = match device_objects.is_empty() {
            true => None,
            false => Some(self.link_device(&device_objects, symbols::end_of(&host)).await?),
        };
        Ok(Compiled { language, sources: program.files.clone(), host, device, warnings: self.findings })
    }

    async fn objects<'b>(&mut self, units: impl Iterator<Item = (&'b Unit<'b>, Pass)>) -> Result<Vec<Vec<u8>>> {
        let mut objects = Vec::new();
        for (unit, pass) in units {
            let mut with_library = unit.uses_standard_library && pass != Pass::C;
            let mut answer = self.object(unit, pass, with_library).await?;
            // The precompiled headers declare more than the program asked for, which may clash with its own names.
            if with_library && self.language != Language::Sycl && messages::is_clash(&answer.messages) {
                with_library = false;
                answer = self.object(unit, pass, with_library).await?;
            }
            if (self.language, pass) == (Language::Cuda, Pass::GpuHost) && nvcc::may_lack_qualifiers(&answer.messages) {
                answer = self.with_qualifiers(unit, with_library, &answer).await?.unwrap_or(answer);
            }
            self.tell(messages::findings(&answer, &self.program.files, self.language));
            objects.push(answer.output);
        }
        self.unless_faulty(objects)
    }

    /// Adds the qualifiers that nvcc would carry over from declarations, and compiles again. None if that does not help.
    async fn with_qualifiers(&mut self, unit: &Unit<'_>, with_library: bool, first: &Answer) -> Result<Option<Answer>> {
        let (before, mut printed) = (self.texts.clone(), first.messages.clone());
        for _ in 0..MENDING_ROUNDS {
            let mend = |(index, file): (usize, &SourceFile)| {
                let errors = messages::errors_in(&printed, &self.texts, index);
                SourceFile { name: file.name.clone(), text: nvcc::qualify(&file.text, errors) }
            };
            let mended: Rc<[_]> = self.texts.iter().enumerate().map(mend).collect();
            if std::mem::replace(&mut self.texts, mended) == self.texts {
                break;
            }
            let answer = self.object(unit, Pass::GpuHost, with_library).await?;
            if !nvcc::may_lack_qualifiers(&answer.messages) {
                return Ok(Some(answer));
            }
            printed = answer.messages;
        }
        self.texts = before;
        Ok(None)
    }

    async fn object(&mut self, unit: &Unit<'_>, pass: Pass, with_standard_library: bool) -> Result<Answer> {
        let (program, texts) = (self.program, self.texts.clone());
        let mut step = self.with_precompiled(unit, pass, with_standard_library).await?;
        if matches!(pass, Pass::GpuHost | Pass::GpuDevice) {
            // It makes the names of static kernels and variables differ between files, and agree between passes.
            step = step.argument(format!("-cuid={}", unit.number));
        }
        if pass == Pass::GpuHost {
            step = step.flags("-fcuda-include-gpubinary").input("no-binary", b"0");
        }
        if pass != Pass::GpuDevice {
            step = step.flags(flags::KEEP_LINES).flags(flags::KEEP_LOCALS_APART);
        }
        let path = |name: &str| format!("{PROGRAM_FOLDER}{name}");
        let first = program.flags.include_folders.iter().flat_map(|folder| ["-I".into(), format!("/{}", path(folder))]);
        let landings = program.landings();
        step = step.files(landings.iter().map(|folder| (path(&format!("{folder}/.empty")), &b""[..])));
        let last = program
            .folders()
            .into_iter()
            .chain(landings.iter().map(String::as_str))
            .flat_map(|folder| ["-idirafter".into(), format!("/{}", path(folder))]);
        let files = texts.iter().map(|file| (path(&file.name), file.text.as_bytes()));
        let step =
            step.flags(flags::LENIENCE).arguments(self.defines.clone()).arguments(first.chain(last)).files(files);
        self.run(&step.flags("-emit-obj").argument(format!("/{}", path(&unit.source.name)))).await
    }

    /// A step that begins with two layers of precompiled headers: the standard library's, and the language's.
    async fn with_precompiled(&mut self, unit: &Unit<'_>, pass: Pass, with_standard_library: bool) -> Result<Step<'a>> {
        let on_top_of = |step: Step<'a>, layer: &Option<Kept>| match layer {
            Some(layer) => step.flags("-include-pch").kept_input(layer),
            None => step,
        };
        let (mut step, mut layer) = (Step::new(&pass.command()), None);
        if pass != Pass::GpuDevice && self.has_threads {
            step = step.flags(flags::THREADS);
        }
        if with_standard_library {
            step = step.files([(STANDARD_LAYER.into(), STANDARD_TEXT.as_bytes())]);
            layer =
                Some(self.keep(step.clone().flags(flags::PRECOMPILE).argument(format!("/{STANDARD_LAYER}"))).await?);
        }
        step = step.flags(flags::OWN_HEADERS).files(library::headers());
        let include_macros = format!("-include /{MACROS}");
        if unit.is_in_language {
            step = step.files([(MACROS.into(), self.macros.as_bytes())]);
        }
        if unit.is_in_language && unit.configures_header {
            step = step.flags(&include_macros);
        } else if unit.is_in_language {
            step = step.files([(LANGUAGE_LAYER.into(), &b""[..])]);
            let header = on_top_of(step.clone(), &layer).flags(&include_macros).flags(flags::PRECOMPILE);
            let header = header.flags("-include").argument(flags::main_header(self.language));
            step = layer.iter().fold(step, Step::needs);
            layer = Some(self.keep(header.argument(format!("/{LANGUAGE_LAYER}"))).await?);
        }
        Ok(on_top_of(step, &layer))
    }

    async fn link_host(&mut self, objects: &[Vec<u8>]) -> Result<Vec<u8>> {
        self.tell(symbols::missing_main(objects).into_iter().collect());
        let mut step = Step::new(flags::LINKER).flags(flags::HOST_MODULE);
        for files in library::sources() {
            let source = format!("/{}", files[0].0);
            let object = Step::new(&Pass::Cpp.command()).flags(flags::OWN_HEADERS).flags("-emit-obj");
            step = step.kept_input(&self.keep(object.files(files).argument(source)).await?);
        }
        let handles = symbols::registration_handles(objects);
        if !handles.is_empty() {
            let object = Step::new(&Pass::C.command()).flags("-emit-obj").input("handles.c", handles.as_bytes());
            step = step.kept_input(&self.keep(object).await?);
        }
        self.link(step, objects, Side::Host).await
    }

    async fn link_device(&mut self, objects: &[Vec<u8>], start: u32) -> Result<Vec<u8>> {
        let step = Step::new(flags::LINKER).flags(flags::DEVICE_MODULE).argument(format!("--global-base={start}"));
        self.link(step, objects, Side::Device).await
    }

    async fn link(&mut self, step: Step<'_>, objects: &[Vec<u8>], side: Side) -> Result<Vec<u8>> {
        let step = (0..).zip(objects).fold(step, |step, (index, object)| step.input(&format!("{index}.o"), object));
        let answer = self.run(&step.flags(flags::SYSTEM_LIBRARIES)).await?;
        self.tell(symbols::findings(&answer, &self.program.files, side));
        self.unless_faulty(answer.output)
    }

    async fn run(&mut self, step: &Step<'_>) -> Result<Answer> {
        self.driver.run(step).await.map_err(|error| match error {
            DriverError::Unavailable(why) => Rejection::Unavailable(why),
            DriverError::TimedOut(_) => {
                let message = format!("{error}; look for a template, macro or constant expression that never ends");
                Rejection::Faulty(vec![Finding::new(Code::Limit, 0, message)])
            }
        })
    }

    /// Runs a step on Dagscope's own files, unless the driver has its output already.
    async fn keep(&mut self, mut step: Step<'_>) -> Result<Kept> {
        step.is_kept = true;
        match self.run(&step).await? {
            Answer { ending: Ending::Done, .. } => Ok(Kept(step.key())),
            Answer { messages, .. } => {
                Err(Rejection::Unavailable(format!("Dagscope's own C++ files did not compile:\n{messages}")))
            }
        }
    }

    /// Both passes, and every file that includes a header, give the same messages.
    fn tell(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            if !self.findings.contains(&finding) {
                self.findings.push(finding);
            }
        }
    }

    fn unless_faulty<T>(&mut self, made: T) -> Result<T> {
        match self.findings.iter().any(|finding| finding.code.severity() == Severity::Error) {
            true => Err(Rejection::Faulty(std::mem::take(&mut self.findings))),
            false => Ok(made),
        }
    }
}
