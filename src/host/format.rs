//! Values as text, for `print` and for the API trace.

use super::context::Context;
use super::data::List;
use super::error::Result;
use super::handle::View;
use super::value::Value;
use rustc_hash::FxHashSet;
use std::fmt::Write;
use std::rc::Rc;

/// Printed text is held by its line, by the log and by the report, and a growing string leaves as much room again.
const COPIES_OF_TEXT: u64 = 8;
/// Memory is read in pieces of so many elements, so that a text past the limit is refused early.
const PIECE: u64 = 1 << 16;

/// The trace shows no more than this of a list or string.
const TRACED_ITEMS: usize = 8;
const TRACED_BYTES: usize = 80;

impl Context {
    /// The values, with spaces between them. A list that holds itself shows as `[...]` there.
    pub async fn format<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> Result<String> {
        let mut text = String::new();
        let (mut open, mut on_path) = (Vec::<(Rc<List>, usize)>::new(), FxHashSet::default());
        for (position, value) in values.into_iter().enumerate() {
            text += if position > 0 { " " } else { "" };
            let mut next = Some(value.clone());
            loop {
                match next {
                    Some(Value::List(list)) if on_path.insert(Rc::as_ptr(&list)) => {
                        text.push('[');
                        open.push((list, 0));
                    }
                    Some(Value::List(_)) => text += "[...]",
                    Some(Value::Memory(view)) => self.write_elements(&mut text, &view).await?,
                    Some(Value::Text(part)) => {
                        self.check_room(text.len() + part.as_str().len())?;
                        text += &part.as_str();
                    }
                    Some(other) => self.write_brief(&mut text, &other),
                    None => {}
                }
                self.check_room(text.len())?;
                let Some((list, position)) = open.last_mut() else { break };
                next = list.items().get(*position).cloned();
                if next.is_some() {
                    text += if *position > 0 { ", " } else { "" };
                    *position += 1;
                } else {
                    text.push(']');
                    on_path.remove(&Rc::as_ptr(list));
                    open.pop();
                }
            }
        }
        Ok(text)
    }

    fn check_room(&self, bytes: usize) -> Result<()> {
        self.run.meter.check(bytes as u64 * COPIES_OF_TEXT)
    }

    async fn write_elements(&self, text: &mut String, view: &View) -> Result<()> {
        let (len, element) = (view.slice.len(), view.slice.element());
        self.run.meter.check(len.saturating_mul("0, ".len() as u64 * COPIES_OF_TEXT))?;
        let mut separator = "";
        text.push('[');
        for piece in
            (0..len).step_by(PIECE as usize).filter_map(|start| view.slice.slice(start..len.min(start + PIECE)))
        {
            let write = |word| {
                *text += std::mem::replace(&mut separator, ", ");
                self.write_brief(text, &Value::from_word(word, element));
            };
            self.host.read_each(&piece, write).await?;
            self.check_room(text.len())?;
        }
        text.push(']');
        Ok(())
    }

    /// A value in a few words. It reads no memory.
    pub fn write_brief(&self, text: &mut String, value: &Value) {
        let code = &self.run.code;
        let written = match value {
            Value::Bool(value) => write!(text, "{value}"),
            Value::Int(value) => write!(text, "{value}"),
            Value::Float(value) => write!(text, "{value:?}"),
            Value::Single(value) => write!(text, "{value:?}"),
            Value::Unknown => write!(text, "?"),
            Value::Range(range) => write!(text, "{range:?}"),
            Value::Element(element) => write!(text, "{element}"),
            Value::Mode(mode) => write!(text, "{mode}"),
            Value::Device(device) => text.write_str(&self.run.devices[device.index()].name),
            Value::Target(device) => write!(text, "{}.target", self.run.devices[device.index()].name),
            Value::Function(function) => text.write_str(&code.functions[*function as usize].signature.name),
            Value::Kernel(kernel) => text.write_str(&code.kernels[*kernel as usize].signature.name),
            Value::Builtin(builtin) => text.write_str(builtin.entry().name()),
            Value::Text(whole) => {
                let whole = whole.as_str();
                let shown = &whole[..whole.floor_char_boundary(TRACED_BYTES)];
                write!(text, "\"{shown}{}\"", if shown.len() < whole.len() { "..." } else { "" })
            }
            Value::List(list) => return self.write_brief_list(text, &list.items()),
            Value::Memory(view) => write!(text, "{view}"),
            Value::Handle(handle) => self.write_handle(text, handle),
            Value::Nothing | Value::Unset | Value::Dropped | Value::Shared(_) => write!(text, "nothing"),
        };
        written.expect("a string takes any text");
    }

    /// With commas between them.
    pub fn write_brief_all<'a>(&self, text: &mut String, values: impl IntoIterator<Item = &'a Value>) {
        for (position, value) in values.into_iter().enumerate() {
            *text += if position > 0 { ", " } else { "" };
            self.write_brief(text, value);
        }
    }

    fn write_brief_list(&self, text: &mut String, items: &[Value]) {
        text.push('[');
        for (position, item) in items.iter().enumerate().take(TRACED_ITEMS) {
            *text += if position > 0 { ", " } else { "" };
            match item {
                Value::List(_) => *text += "[...]",
                _ => self.write_brief(text, item),
            }
        }
        if items.len() > TRACED_ITEMS {
            *text += &format!(", and {} more", items.len() - TRACED_ITEMS);
        }
        text.push(']');
    }
}
