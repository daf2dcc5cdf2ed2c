//! Words a call's arguments for the API trace, each by what the table calls it.

use super::api::Api;
use super::table::Entry;

const COPY_KINDS: [&str; 5] = ["HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice", "Default"];

impl Api<'_> {
    pub fn trace(&self, entry: &Entry, arguments: &[u32]) {
        self.call.trace(&format!("{}{}", self.spelling, entry.name), || {
            let words = entry.parameters.iter().zip(arguments).map(|(name, &value)| self.word(name, value));
            words.collect::<Vec<_>>().join(", ")
        });
    }

    fn word(&self, parameter: &str, value: u32) -> String {
        let named = match parameter {
            "stream" if value == 0 => Some("0".into()),
            "stream" => self.session().streams.get(&value).and_then(|it| Some(it.name.as_ref()?.to_string())),
            "event" | "start" | "end" => {
                self.session().events.get(&value).and_then(|it| Some(it.name.as_ref()?.to_string()))
            }
            "exec" => self.session().execs.get(&value).and_then(|it| Some(it.name.as_ref()?.to_string())),
            "graph" => self.session().graphs.get(&value).and_then(|it| Some(it.name.as_ref()?.to_string())),
            "kernel" => self.kernel_label(value).map(|label| label.to_string()),
            "symbol" => self.symbol_label(value).map(|label| label.to_string()),
            "to" | "from" | "pointer" => self.word_pointer(value),
            "grid" | "block" => self.read::<[u32; 3]>(value).ok().map(|[x, y, z]| format!("{{{x},{y},{z}}}")),
            "kind" => COPY_KINDS.get(value as usize).map(|kind| format!("{}Memcpy{kind}", self.spelling)),
            "device" | "peer" | "priority" | "value" => Some((value as i32).to_string()),
            _ if parameter.starts_with("out") => self.name_at(value).map(|name| format!("&{name}")),
            "arguments" | "parameters" | "data" | "after" | "node" | "pool" | "extent" | "pitched" => None,
            _ => Some(value.to_string()),
        };
        named.unwrap_or_else(|| format!("{value:#x}"))
    }

    fn word_pointer(&self, address: u32) -> Option<String> {
        let (start, memory) = self.memory_around(address)?;
        let name = memory.name().get()?;
        Some(if address == start { name.to_string() } else { format!("{name} + {} bytes", address - start) })
    }
}
