//! What a program's `//@ device`, `//@ set`, `//@ args` and `//@ define` comments ask for.

use super::scan::is_in_word;
use super::{FileRole, Program, SourceFile};
use crate::lang;
use crate::model::{Code, DEVICE_LIMIT, DeviceSpec, Diagnostic, Settings};
use std::ops::Range;

pub const DIRECTIVES: [&str; 5] = ["device", "devices", "set", "args", "define"];

/// The device of a program that declares none.
pub const DEFAULT_DEVICE: &str = "device gpu0 { like: h100, memory: 2 GiB }";

#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// Never empty.
    pub devices: Vec<DeviceSpec>,
    pub settings: Settings,
    /// What `main` receives, beginning with the program's name.
    pub arguments: Vec<String>,
    /// Each as `NAME` or `NAME=VALUE`. A later one replaces an earlier one of the same name.
    pub defines: Vec<String>,
    /// What the running program's folder holds at first.
    pub files: Vec<SourceFile>,
}

impl Setup {
    /// The faults' offsets are into the main file.
    pub fn of(program: &Program) -> Result<Setup, Vec<Diagnostic>> {
        let (main, flags) = (program.main(), &program.flags);
        let declared = lang::compile(&declarations(&main.text))?;
        let mut devices = declared.devices;
        if declared.device_declarations.is_empty() {
            devices = lang::compile(DEFAULT_DEVICE)?.devices;
        }
        if let Some(count) = flags.devices.or(device_count(&main.text)?) {
            resize(&mut devices, count);
        }
        let name = main.name.rsplit_once('.').map_or(&*main.name, |(stem, _)| stem);
        let written = operands(&main.text, lines_of(&main.text, "args").last(), |_| true)?;
        let arguments = [vec![format!("./{name}")], flags.arguments.clone().unwrap_or(written)].concat();
        let defines =
            [operands(&main.text, lines_of(&main.text, "define"), Setup::is_define)?, flags.defines.clone()].concat();
        let files = program.files.iter().filter(|file| FileRole::of(&file.name) == FileRole::Other).cloned().collect();
        Ok(Setup { devices, settings: declared.settings, arguments, defines, files })
    }

    /// Whether this is of the form `NAME`, `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`.
    pub fn is_define(define: &str) -> bool {
        let name = define.split(['=', '(']).next().unwrap_or_default();
        let is_name = name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_in_word);
        is_name && !define.contains(char::is_control)
    }
}

impl Program {
    /// The main file's text, with comments at its end that do what the flags do.
    pub fn text_with_flags(&self) -> String {
        let (mut text, flags) = (self.main().text.clone(), &self.flags);
        let quoted = |words: &[String]| shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        let mut lines =
            Vec::from_iter((!flags.defines.is_empty()).then(|| format!("define {}", quoted(&flags.defines))));
        lines.extend(flags.arguments.as_deref().map(|arguments| format!("args {}", quoted(arguments))));
        lines.extend(flags.devices.map(|count| format!("devices {count}")));
        for line in lines {
            text.extend([if text.ends_with('\n') { "" } else { "\n" }, "//@ ", &line.replace('\n', " "), "\n"]);
        }
        text
    }
}

/// The number after the last `//@ devices`.
fn device_count(text: &str) -> Result<Option<usize>, Vec<Diagnostic>> {
    let Some(span) = lines_of(text, "devices").last() else { return Ok(None) };
    let count = text[span.start + "devices".len()..span.end].trim().parse().ok();
    count.filter(|count| (1..=DEVICE_LIMIT).contains(count)).map(Some).ok_or_else(|| {
        let message = format!("`devices` takes a number from 1 to {DEVICE_LIMIT}");
        vec![Diagnostic { code: Code::Syntax, span, message, help: None }]
    })
}

/// Further devices are like the last one.
fn resize(devices: &mut Vec<DeviceSpec>, count: usize) {
    devices.truncate(count.max(1));
    for name in (devices.len()..).map(|number| format!("gpu{number}")) {
        let Some(last) = devices.last().filter(|_| devices.len() < count) else { break };
        if devices.iter().all(|device| *device.name != name) {
            devices.push(DeviceSpec { name: name.as_str().into(), ..last.clone() });
        }
    }
}

/// The offsets of each `//@` line that begins with `word`, from that word on.
fn lines_of<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut end = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let directive = line.trim_start().strip_prefix("//@")?.trim_start();
        let start = end - directive.len();
        (!directive.strip_prefix(word)?.starts_with(is_in_word)).then(|| start..start + directive.trim_end().len())
    })
}

/// A `.dag` program that has the text's `//@ device` and `//@ set` lines at the same offsets, and nothing else.
pub fn declarations(text: &str) -> String {
    let mut kept: Vec<_> = lines_of(text, "device").chain(lines_of(text, "set")).collect();
    kept.sort_by_key(|range| range.start);
    let mut program = String::new();
    for range in kept {
        let skipped = text[program.len()..range.start].bytes();
        program.extend(skipped.map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        program.push_str(&text[range]);
    }
    program
}

/// The words that follow the first on each of these lines, split as a shell would split them.
fn operands(
    text: &str,
    lines: impl IntoIterator<Item = Range<usize>>,
    is_valid: fn(&str) -> bool,
) -> Result<Vec<String>, Vec<Diagnostic>> {
    let mut operands = Vec::new();
    for span in lines {
        let fault = |message: String, help: &str| {
            vec![Diagnostic { code: Code::Syntax, span: span.clone(), message, help: Some(help.into()) }]
        };
        let line = text[span.clone()].trim_start_matches(is_in_word).replace(['“', '”'], "\"").replace('\u{a0}', " ");
        let words =
            shlex::split(&line).ok_or_else(|| fault("a quote is not closed".into(), "close it on this line"))?;
        if let Some(wrong) = words.iter().find(|operand| !is_valid(operand)) {
            return Err(fault(
                format!("`{wrong}` is not of the form NAME=VALUE"),
                "write it as in `//@ define N=1024`",
            ));
        }
        operands.extend(words);
    }
    Ok(operands)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpp::Flags;
    use crate::model::{CleanupPolicy, GIB, MIB};

    fn setup(text: &str, flags: Flags) -> Result<Setup, Vec<Diagnostic>> {
        Setup::of(&Program::new(vec![SourceFile::new("sum.cu", text)], flags))
    }

    const TEXT: &str = "// é\r\n//@ device big { memory: 8 MiB }\r\n  //@set cleanup = none\n\
        //@ args -n “a b”\n//@ define N=4 FAST\n//@ goal no race\nint main() {}";

    #[test]
    fn comments_set_the_program_up() {
        let setup = setup(TEXT, Flags::default()).unwrap();
        assert_eq!((&*setup.devices[0].name, setup.devices[0].memory), ("big", 8 * MIB));
        assert_eq!(setup.settings.cleanup, CleanupPolicy::None);
        assert_eq!(setup.arguments, ["./sum", "-n", "a b"]);
        assert_eq!(setup.defines, ["N=4", "FAST"]);
    }

    #[test]
    fn flags_win_over_comments() {
        let flags =
            Flags { defines: vec!["N=8".into()], devices: Some(3), arguments: Some(vec![]), ..Flags::default() };
        let setup = setup(TEXT, flags).unwrap();
        let devices: Vec<_> = setup.devices.iter().map(|device| (&*device.name, device.memory)).collect();
        assert_eq!(devices, [("big", 8 * MIB), ("gpu1", 8 * MIB), ("gpu2", 8 * MIB)]);
        assert_eq!((setup.arguments.len(), setup.defines.last().unwrap().as_str()), (1, "N=8"));
    }

    #[test]
    fn flags_can_be_written_as_comments() {
        let (defines, arguments) = (vec!["S=\"a b\"".into()], Some(vec!["it's".into()]));
        let flags = Flags { defines, arguments, devices: Some(2), ..Flags::default() };
        let text = Program::new(vec![SourceFile::new("sum.cu", TEXT)], flags.clone()).text_with_flags();
        assert_eq!(setup(&text, Flags::default()), setup(TEXT, flags));
    }

    #[test]
    fn there_is_one_device_unless_some_are_declared() {
        let devices = setup("int main() {}", Flags::default()).unwrap().devices;
        assert_eq!((devices.len(), &*devices[0].name, devices[0].memory), (1, "gpu0", 2 * GIB));
    }

    #[test]
    fn a_mistake_has_its_place() {
        for (text, wrong) in [
            ("int é;\n//@ device a { memry: 1 }", "memry"),
            ("//@ define N = 4", "define N = 4"),
            ("//@ args \"a", "args \"a"),
        ] {
            assert_eq!(&text[setup(text, Flags::default()).unwrap_err()[0].span.clone()], wrong);
        }
    }
}
