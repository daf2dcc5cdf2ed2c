//! The machine editor's changes, made to the `device` lines of a program's text.

use crate::cpp::{self, DEFAULT_DEVICE};
use crate::lang::{DeviceDeclaration, compile};
use crate::model::DEVICE_LIMIT;
use crate::model::{DeviceSpec, Diagnostic};
use std::ops::Range;

/// A program's devices, and where its text declares them.
#[derive(Clone, Debug)]
pub struct Machine {
    text: String,
    /// In C++, each declaration is a comment of its own, after `//@`.
    is_cpp: bool,
    pub devices: Vec<DeviceSpec>,
    declarations: Vec<DeviceDeclaration>,
}

impl PartialEq for Machine {
    /// The other fields are worked out from the text, so they need no comparing.
    fn eq(&self, other: &Machine) -> bool {
        self.text == other.text
    }
}

impl Machine {
    /// Fails with the program's first fault.
    pub fn read(text: &str) -> Result<Machine, String> {
        let is_cpp = cpp::is_cpp(text);
        let first_fault = |faults: Vec<Diagnostic>| faults.into_iter().next().map(|it| it.message).unwrap_or_default();
        let program = compile(&if is_cpp { cpp::declarations(text) } else { text.into() }).map_err(first_fault)?;
        let (devices, declarations) = (program.devices, program.device_declarations);
        let machine = Machine { text: text.into(), is_cpp, devices, declarations };
        // C++ has a default device of its own, and the form shows what that says.
        if is_cpp { machine.explicit() } else { Ok(machine) }
    }

    fn marker(&self) -> &'static str {
        if self.is_cpp { "//@ " } else { "" }
    }

    /// A key's value as the text spells it, if it does.
    pub fn declared(&self, device: usize, key: &str) -> Option<&str> {
        let field = self.declarations.get(device)?.fields.iter().find(|field| &*field.key == key)?;
        Some(&self.text[field.value.range()])
    }

    /// The new text, unless the change would break the program.
    fn replace(&self, range: Range<usize>, with: &str) -> Result<String, String> {
        let mut text = self.text.clone();
        text.replace_range(range, with);
        Machine::read(&text).map(|machine| machine.text)
    }

    fn line_end(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// The same machine, with the default device spelled out after the introduction.
    fn explicit(&self) -> Result<Machine, String> {
        if !self.declarations.is_empty() {
            return Ok(self.clone());
        }
        let body = self.text.trim_start_matches('\u{feff}');
        let introduction =
            body.split_inclusive('\n').take_while(|line| line.starts_with("//!") && line.ends_with('\n'));
        let at = self.text.len() - body.len() + introduction.map(str::len).sum::<usize>();
        let device = if self.is_cpp { DEFAULT_DEVICE.into() } else { format!("device {} {{}}", self.devices[0].name) };
        Machine::read(&self.replace(at..at, &format!("{}{device}{}", self.marker(), self.line_end()))?)
    }

    /// An empty value takes the key away.
    pub fn set(&self, device: usize, key: &str, value: &str) -> Result<String, String> {
        let (machine, value) = (self.explicit()?, value.trim());
        if value.contains([',', '{', '}', '/', '\n']) {
            return Err(format!("`{key}` takes a single value, such as `64 MiB` or `256`"));
        }
        let DeviceDeclaration { span, name, fields } = &machine.declarations[device];
        match (fields.iter().position(|field| &*field.key == key), fields.last()) {
            (Some(index), _) if !value.is_empty() => machine.replace(fields[index].value.range(), value),
            (Some(_), _) if fields.len() == 1 => machine.replace(name.range().end..span.range().end, " {}"),
            (Some(0), _) => machine.replace(fields[0].span.range().start..fields[1].span.range().start, ""),
            (Some(index), _) => machine.replace(fields[index - 1].span.range().end..fields[index].span.range().end, ""),
            _ if value.is_empty() => Ok(self.text.clone()),
            (None, Some(last)) => {
                machine.replace(last.span.range().end..last.span.range().end, &format!(", {key}: {value}"))
            }
            (None, None) => machine.replace(name.range().end..span.range().end, &format!(" {{ {key}: {value} }}")),
        }
    }

    pub fn add_device(&self) -> Result<String, String> {
        let machine = self.explicit()?;
        let is_free = |name: &String| !machine.text.contains(name.as_str());
        let name = (machine.devices.len()..)
            .take(4 * DEVICE_LIMIT)
            .map(|number| format!("gpu{number}"))
            .find(is_free)
            .unwrap_or("gpu".into());
        let end = machine.declarations[machine.declarations.len() - 1].span.range().end;
        let rest = machine.text[end..].lines().next().unwrap_or_default();
        let at = if rest.trim_start().starts_with("//") { end + rest.len() } else { end };
        let last = &machine.declarations[machine.declarations.len() - 1];
        // A C++ program expects its devices to be alike.
        let keys = if self.is_cpp { &machine.text[last.name.range().end..end] } else { " {}" };
        machine.replace(at..at, &format!("{}{}device {name}{keys}", self.line_end(), self.marker()))
    }

    pub fn remove_device(&self, device: usize) -> Result<String, String> {
        if self.devices.len() < 2 {
            return Err("a machine needs one device".into());
        }
        let span = self.declarations[device].span.range();
        let end = span.end + if self.text[span.end..].starts_with(self.line_end()) { self.line_end().len() } else { 0 };
        let start = self.text[..span.start].rfind("//@").filter(|_| self.is_cpp).unwrap_or(span.start);
        self.replace(start..end, "").map_err(|_| format!("the program still uses `{}`", self.devices[device].name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine(text: &str) -> Machine {
        Machine::read(text).unwrap()
    }

    #[test]
    fn a_key_is_added_changed_and_removed_in_place() {
        let two = machine("device a { memory: 1 MiB, heap: 1 KiB } // mine\n");
        assert_eq!(two.set(0, "memory", "2 GiB").unwrap(), "device a { memory: 2 GiB, heap: 1 KiB } // mine\n");
        assert_eq!(two.set(0, "memory", "").unwrap(), "device a { heap: 1 KiB } // mine\n");
        assert_eq!(two.set(0, "heap", " ").unwrap(), "device a { memory: 1 MiB } // mine\n");
        assert_eq!(machine("device a { heap: 64, }").set(0, "heap", "").unwrap(), "device a {}");
        assert_eq!(
            machine("device a { heap: 64 }").set(0, "memory", "1 MiB").unwrap(),
            "device a { heap: 64, memory: 1 MiB }"
        );
        assert_eq!(two.add_device().unwrap(), "device a { memory: 1 MiB, heap: 1 KiB } // mine\ndevice gpu1 {}\n");
    }

    #[test]
    fn the_default_device_is_declared_after_the_introduction() {
        let text = machine("//! Title\r\nlet q = queue(gpu0)\r\n").add_device().unwrap();
        assert_eq!(text, "//! Title\r\ndevice gpu0 {}\r\ndevice gpu1 {}\r\nlet q = queue(gpu0)\r\n");
        assert_eq!(machine(&text).remove_device(1).unwrap(), "//! Title\r\ndevice gpu0 {}\r\nlet q = queue(gpu0)\r\n");
    }

    #[test]
    fn in_cpp_the_lines_are_comments() {
        let one = machine("//! Title\nint main() {}\n").set(0, "memory", "8 MiB").unwrap();
        let line = format!("//@ {}\n", DEFAULT_DEVICE.replace("2 GiB", "8 MiB"));
        assert_eq!(one, format!("//! Title\n{line}int main() {{}}\n"));
        let two = machine(&one).add_device().unwrap();
        assert_eq!(two, one.replace(&line, &format!("{line}{}", line.replace("gpu0", "gpu1"))));
        assert_eq!(machine(&two).remove_device(1).unwrap(), one);
    }

    #[test]
    fn a_change_that_would_break_the_program_is_refused() {
        let used = machine("device a {}\ndevice b {}\nlet q = queue(b)");
        assert_eq!(used.remove_device(1).unwrap_err(), "the program still uses `b`");
        assert!(used.set(0, "memory", "lots").unwrap_err().contains("`memory` must be"));
        assert!(used.set(0, "memory", "1 } print(1) device c {").is_err());
    }
}
