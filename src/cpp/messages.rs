//! Clang's messages as findings: each one sentence, at a line of the user's own.

use super::compiled::{PROGRAM_FOLDER, source_at};
use super::program::normal_path;
use super::scan::{code, directives, words};
use super::step::{Answer, Ending};
use super::{Language, SourceFile, lacking};
use crate::model::{Code, FileName, Finding, Line};

const MOST_WARNINGS: usize = 50;
const LONGEST_MESSAGE: usize = 500;

/// One line that Clang printed.
#[derive(Clone, Copy, Debug)]
struct Remark<'a> {
    path: &'a str,
    line: u32,
    /// Counts bytes from 1; 0 if there is none.
    column: usize,
    text: &'a str,
}

/// An error or a warning, with the lines that came with it.
struct Message<'a> {
    is_error: bool,
    main: Remark<'a>,
    notes: Vec<Remark<'a>>,
    /// The `#include` lines that led to it, the outermost first.
    included_from: Vec<Remark<'a>>,
}

fn parse(printed: &str) -> Vec<Message<'_>> {
    let (mut messages, mut included_from) = (Vec::<Message>::new(), Vec::new());
    for line in printed.lines() {
        if let Some(place) = line.strip_prefix("In file included from ") {
            included_from.push(remark(place.trim_end_matches(':'), ""));
            continue;
        }
        let found = ["fatal error: ", "error: ", "warning: ", "note: "].into_iter().filter_map(|kind| {
            let at = if line.starts_with(kind) { 0 } else { line.find(&format!(": {kind}"))? + 2 };
            Some((at, kind))
        });
        let Some((at, kind)) = found.min() else { continue };
        let main = remark(line[..at].trim_end_matches(": "), &line[at + kind.len()..]);
        let included_from = std::mem::take(&mut included_from);
        match messages.last_mut() {
            Some(last) if kind == "note: " => last.notes.push(main),
            _ if main.text.starts_with("too many errors") => {}
            _ => messages.push(Message { is_error: kind.contains("error"), main, notes: Vec::new(), included_from }),
        }
    }
    messages
}

/// `place` is `PATH:LINE:COLUMN`, `PATH:LINE` or empty.
fn remark<'a>(place: &'a str, text: &'a str) -> Remark<'a> {
    let split = |place: &'a str| place.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)));
    let (path, line, column) = match split(place) {
        Some((rest, last)) => split(rest).map_or((rest, last, 0), |(path, line)| (path, line, last)),
        None => (place, 0, 0),
    };
    Remark { path, line, column: column as usize, text }
}

/// Whether a name of the program's has met one of the standard library's.
pub(super) fn is_clash(printed: &str) -> bool {
    parse(printed).iter().any(|message| {
        let text = message.main.text;
        let is_about_names =
            text.starts_with("redefinition of") || text.starts_with("reference to") && text.ends_with("is ambiguous");
        message.is_error && is_about_names && message.notes.iter().any(|note| note.path.starts_with("/usr/"))
    })
}

/// The errors in one of the files, each with its offset.
pub(super) fn errors_in<'a>(
    printed: &'a str,
    files: &[SourceFile],
    index: usize,
) -> impl Iterator<Item = (usize, &'a str)> {
    let errors = parse(printed).into_iter().filter(|message| message.is_error).map(|message| message.main);
    errors.filter(move |error| source_at(files, error.path) == Some(index)).map(move |error| {
        let lines_before = files[index].text.split_inclusive('\n').take(error.line.saturating_sub(1) as usize);
        (lines_before.map(str::len).sum::<usize>() + error.column.saturating_sub(1), error.text)
    })
}

pub(super) fn findings(answer: &Answer, files: &[SourceFile], language: Language) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    for message in parse(&answer.messages) {
        let Some(finding) = Reader { files, language, message: &message }.finding() else { continue };
        let is_in_library = source_at(files, message.main.path).is_none();
        let is_traced = message.notes.iter().any(|note| is_use(note) && source_at(files, note.path).is_some());
        let is_echo_of = |earlier: &Finding| match (earlier.code, finding.code) {
            (Code::CompilerWarning, _) => false,
            // Once something is lacking, further errors are mostly about its uses.
            (Code::Unsupported, Code::Compile) => true,
            (_, Code::Unsupported) => earlier.message == finding.message || earlier.line == finding.line,
            _ if is_about_a_quote(&earlier.message) => earlier.line == finding.line,
            _ if is_in_library => earlier.line == finding.line || !is_traced,
            _ => (earlier.line, earlier.column) == (finding.line, finding.column),
        };
        if !findings.iter().any(is_echo_of) && (message.is_error || findings.len() < MOST_WARNINGS) {
            findings.push(finding);
        }
    }
    if answer.ending != Ending::Done && findings.iter().all(|finding| finding.code == Code::CompilerWarning) {
        findings.push(crash(answer));
    }
    findings
}

/// Whether a note points at a use of something, and not at its declaration.
fn is_use(note: &Remark) -> bool {
    !note.text.starts_with("candidate") && !note.text.contains("declared here")
}

pub(super) fn crash(answer: &Answer) -> Finding {
    let cause = answer.messages.lines().last().unwrap_or_default();
    let advice = "look for a template, macro or expression that nests very deeply, or a very large array";
    Finding::new(Code::Limit, 0, format!("the compiler gave up on this program ({}); {advice}", tidy(cause)))
}

/// One hint for the first OpenMP pragma.
pub(super) fn ignored_pragmas(files: &[SourceFile]) -> Option<Finding> {
    files.iter().enumerate().find_map(|(index, file)| {
        let pragmas = directives(&file.text, "pragma");
        let first = pragmas.iter().find(|rest| file.text[rest.start..].split_whitespace().next() == Some("omp"))?;
        let message = "OpenMP pragmas are ignored, so this code runs on one host thread; use `std::thread` for several";
        Some(Finding::new(Code::IgnoredPragma, line_at(files, index, first.start), message))
    })
}

fn line_in(files: &[SourceFile], index: usize, number: u32) -> Line {
    if index == 0 { number.into() } else { Line::of(FileName::new(&files[index].name), number) }
}

pub(super) fn line_at(files: &[SourceFile], index: usize, offset: usize) -> Line {
    line_in(files, index, files[index].text[..offset].matches('\n').count() as u32 + 1)
}

struct Reader<'a> {
    files: &'a [SourceFile],
    language: Language,
    message: &'a Message<'a>,
}

impl Reader<'_> {
    fn finding(&self) -> Option<Finding> {
        let Message { is_error, main, notes, included_from } = self.message;
        let is_users = |remark: &&Remark| source_at(self.files, remark.path).is_some();
        if !is_error && !is_users(&main) {
            return None;
        }
        let uses = notes.iter().filter(|note| is_use(note));
        let place = [main].into_iter().chain(uses).chain(notes).chain(included_from.iter().rev()).find(is_users);
        let (code, text) = match self.lack(place) {
            _ if !is_error => (Code::CompilerWarning, main.text.into()),
            Some(lack) => (Code::Unsupported, lack),
            None => (Code::Compile, self.explanation(place.filter(|_| !is_users(&main)))),
        };
        let mut finding = Finding::new(code, place.map_or(0.into(), |place| self.line(place)), tidy(&text));
        finding.column = place.filter(|place| place.column > 0).map(|place| {
            self.text_of(place).char_indices().take_while(|(at, _)| at + 1 < place.column).count() as u32 + 1
        });
        for line in notes.iter().filter(is_users).map(|note| self.line(note)).take(4) {
            if line != finding.line && !finding.related_lines.contains(&line) {
                finding.related_lines.push(line);
            }
        }
        Some(finding)
    }

    fn line(&self, remark: &Remark) -> Line {
        line_in(self.files, source_at(self.files, remark.path).unwrap_or(0), remark.line)
    }

    fn text_of(&self, remark: &Remark) -> &str {
        let file = source_at(self.files, remark.path).map(|index| &self.files[index]);
        file.and_then(|file| file.text.lines().nth(remark.line.saturating_sub(1) as usize)).unwrap_or_default()
    }

    /// What Dagscope lacks, if that is the cause.
    fn lack(&self, place: Option<&Remark>) -> Option<String> {
        let Message { main, notes, .. } = self.message;
        let text = main.text;
        if let Some(said) = [main].into_iter().chain(notes).find_map(|remark| remark.text.split_once("unsupported: ")) {
            return Some(said.1.into());
        }
        let line = place.map_or("", |place| self.text_of(place));
        if let Some(path) = missing_header(text) {
            let is_system = line.contains('<') && normal_path(path).is_some() && !path.starts_with('/');
            let unknown = format!("Dagscope has no header `{path}`; if it is your own, add it to the program");
            return lacking::header(path).or(is_system.then_some(unknown));
        }
        let is_assembly = words(&code(line)).any(|(_, word)| matches!(word, "asm" | "__asm__" | "__asm"));
        if is_assembly || text.ends_with(" in asm") || notes.iter().any(|note| note.path == "<inline asm>") {
            return Some("Dagscope does not have inline PTX or other assembly; write the same in C++".into());
        }
        if main.path.starts_with("/usr/") && ["WASI", "wasm", "WebAssembly", "x86"].iter().any(|it| text.contains(it)) {
            return Some("Dagscope's C library does not have this header".into());
        }
        if let Some(lack) = lacking::construct(text, notes.iter().map(|note| note.text)) {
            return Some(lack.into());
        }
        let name = undeclared(text)?;
        let suggestion = text.split_once("did you mean").and_then(|(_, rest)| quoted(rest).next());
        let last = |name: &str| name.rsplit("::").next().unwrap_or_default().to_lowercase();
        let is_slip = suggestion.is_some_and(|meant| strsim::damerau_levenshtein(&last(&name), &last(meant)) <= 2);
        lacking::known_name(&name).or_else(|| lacking::likely_name(&name, self.language).filter(|_| !is_slip))
    }

    /// `through` is the user's line that led to an error inside a library.
    fn explanation(&self, through: Option<&Remark>) -> String {
        let Message { main, notes, .. } = self.message;
        if let Some((_, sentence)) = main.text.split_once("SYCL: ") {
            return sentence.into();
        }
        if is_about_a_quote(main.text) {
            return "this is a typographic quote, as slides and word processors write; use a plain `\"` or `'`".into();
        }
        if main.text == "initialization is not supported for __shared__ variables" {
            return "a `__shared__` variable starts with no value, so it can have no initialiser. If its type has a \
                constructor or default values, which nvcc would skip here, give it an empty constructor instead"
                .into();
        }
        if let Some(path) = missing_header(main.text) {
            return format!(
                "`{path}` is not one of the program's files, and `#include` reaches no others; add it to the program \
                (the command takes its folder after `-I`)"
            );
        }
        let mut reasons: Vec<_> = notes.iter().filter_map(|note| note.text.strip_prefix("candidate ")).collect();
        // Of several functions, only those that take as many arguments are likely to be meant.
        if reasons.iter().any(|reason| !reason.contains(" provided")) {
            reasons.retain(|reason| !reason.contains(" provided"));
        }
        let mut reasons: Vec<_> = reasons.iter().filter_map(|reason| Some(reason.split_once(": ")?.1)).collect();
        reasons.dedup();
        let text = match reasons[..] {
            [reason] => format!("{}: {reason}", main.text),
            _ => main.text.into(),
        };
        let template =
            through.filter(|note| note.text.contains("instantiation")).and_then(|note| quoted(note.text).next());
        match template {
            Some(template) => format!("this use of `{}` does not compile: {text}", without_arguments(template)),
            None => text,
        }
    }
}

fn is_about_a_quote(text: &str) -> bool {
    ["<U+2018>", "<U+2019>", "<U+201C>", "<U+201D>", "typographic quote"].iter().any(|quote| text.contains(quote))
}

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('\'').skip(1).step_by(2)
}

fn missing_header(text: &str) -> Option<&str> {
    text.strip_prefix('\'')?.split_once("' file not found").map(|(path, _)| path)
}

/// The name that Clang does not know, with its namespace if that is SYCL's.
fn undeclared(text: &str) -> Option<String> {
    let starts =
        ["use of undeclared identifier", "unknown type name", "no template named", "no type named", "no member named"];
    let mut names = quoted(text).filter(|_| starts.iter().any(|start| text.starts_with(start)));
    let name = names.next()?;
    match names.next().filter(|_| text.contains("' in ")) {
        Some(scope) if text.contains(" in namespace ") && scope.contains("sycl") => Some(format!("sycl::{name}")),
        Some(_) => None,
        None => Some(name.into()),
    }
}

/// `std::vector<int>::at` becomes `std::vector::at`.
fn without_arguments(name: &str) -> String {
    let mut depth = 0;
    let is_outside = |&letter: &char| {
        let before = depth;
        depth += i32::from(letter == '<') - i32::from(letter == '>' && depth > 0);
        before == 0 && depth == 0
    };
    name.chars().filter(is_outside).collect()
}

pub(super) fn tidy(text: &str) -> String {
    let text = text.replace(&format!("/{PROGRAM_FOLDER}"), "").replace("std::__2::", "std::");
    match text.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
