//! Making, reaching and freeing memory.

use super::nothing;
use crate::host::arguments::{Argument, Arguments};
use crate::host::context::Context;
use crate::host::error::{Result, fail};
use crate::host::handle::View;
use crate::host::lifetime::Resource;
use crate::host::value::{Value, range_len};
use crate::lang::Builtin;
use crate::model::{Code, Element, Mode, WORD};
use crate::runtime::{Memory, Options};

/// The bits of a whole number that is known to fit, or that may wrap.
fn word_of(element: Element, value: i64) -> u32 {
    if element == Element::F32 { (value as f32).to_bits() } else { value as u32 }
}

impl Context {
    pub(super) async fn array(&self, arguments: &Arguments<'_>) -> Result<View> {
        let (element, contents) = (arguments.required(0).element()?, arguments.required(1));
        let array = match (contents.value, arguments.option("fill")) {
            (Value::List(_) | Value::Range(_) | Value::Memory(_), Some(_)) => {
                return fail(Code::Type, "`array` takes either its values or `fill:`, not both");
            }
            (Value::List(_) | Value::Memory(_), None) => self.listed(element, contents).await?,
            (Value::Range(range), None) => {
                for end in [range.start, range.end.saturating_sub(1)].into_iter().filter(|_| !range.is_empty()) {
                    Value::Int(end).word(element, &contents)?;
                }
                self.host.array_from(element, range_len(range), |index| word_of(element, range.start + index as i64))?
            }
            (_, fill) => {
                let fill = fill.map_or(Ok(Some(0)), |fill| fill.word(element))?;
                self.filled(self.host.array(element, contents.quantity()?, fill.unwrap_or(0))?, fill.is_some())?
            }
        };
        Ok(View::of(&array))
    }

    async fn listed(&self, element: Element, contents: Argument<'_>) -> Result<Memory> {
        let Value::List(list) = self.contents(contents.value).await? else { unreachable!("contents are a list") };
        let what = format!("an item of an `{element}` array");
        let words = list.items().iter().map(|item| item.word(element, &what)).collect::<Result<Vec<_>>>()?;
        let array = self.host.array_from(element, words.len() as u64, |index| words[index as usize].unwrap_or(0))?;
        for (index, _) in (0..).zip(words).filter(|(_, word)| word.is_none()) {
            self.host.store(&array.all(), index, None).await?;
        }
        Ok(array)
    }

    fn filled(&self, memory: Memory, is_known: bool) -> Result<Memory> {
        if !is_known {
            self.host.make_unknown(&memory)?;
        }
        Ok(memory)
    }

    pub(super) fn generated(&self, builtin: Builtin, arguments: &Arguments) -> Result<View> {
        let (element, len) = (arguments.required(0).element()?, arguments.required(1).quantity()?);
        let seed = arguments.option("seed").map_or(Ok(0), Argument::integer)?;
        let mut random = oorandom::Rand32::new(seed.cast_unsigned());
        let array = match (builtin, element) {
            (Builtin::Iota, _) => self.host.array_from(element, len, |index| word_of(element, index as i64)),
            (_, Element::F32) => self.host.array_from(element, len, |_| random.rand_float().to_bits()),
            _ => self.host.array_from(element, len, |_| random.rand_u32()),
        };
        Ok(View::of(&array?))
    }

    pub(super) fn buffer(&self, arguments: &Arguments) -> Result<View> {
        let (source, write_back) = (arguments.required(0), arguments.flag("write_back", true)?);
        let buffer = match (source.value, arguments.optional(1), arguments.option("fill")) {
            (Value::Memory(array), None, None) => self.host.buffer_from(&array.slice, write_back)?,
            (Value::Memory(_), ..) => {
                return fail(
                    Code::Type,
                    "a buffer takes its length and contents from its array; slice that, as in `a[0..n]`",
                );
            }
            (Value::Element(element), Some(len), fill) => {
                let fill = fill.map(|fill| fill.word(*element)).transpose()?;
                let buffer = self.host.buffer(*element, len.quantity()?, fill.map(Option::unwrap_or_default))?;
                self.filled(buffer, fill != Some(None))?
            }
            (Value::Element(element), None, _) => {
                return fail(Code::Type, format!("`buffer` needs a length, as in `buffer({element}, 1024)`"));
            }
            _ => return Err(source.mismatch("an element type or a host array")),
        };
        let view = View::of(&buffer);
        Ok(View { owner: Some(self.run.drop_queue.adopt(Resource::Buffer(buffer), self.host.site(), None)), ..view })
    }

    pub(super) fn set_final_data(&self, arguments: &Arguments) -> Result<Value> {
        let Value::Memory(buffer) = arguments.receiver else { unreachable!("the receiver is a buffer") };
        Ok(self.host.set_final_data(buffer.slice.memory(), &arguments.required(0).memory()?.slice).map(nothing)?)
    }

    pub(super) async fn host_accessor(&self, arguments: &Arguments<'_>) -> Result<Value> {
        let (buffer, name) = (arguments.required(0).buffer()?, arguments.label()?);
        let mode = arguments.optional(1).map_or(Ok(Mode::ReadWrite), Argument::mode)?;
        let accessor = self.host.host_accessor(&buffer.slice, mode).await?;
        let slice = accessor.slice().clone();
        let owner = self.run.drop_queue.adopt(Resource::Accessor(accessor), self.host.site(), buffer.owner.clone());
        name.inspect(|name| self.host.name_memory(slice.memory(), name));
        Ok(View { slice, is_accessor: true, owner: Some(owner) }.into())
    }

    pub(super) async fn malloc(&self, builtin: Builtin, arguments: &Arguments<'_>) -> Result<View> {
        let type_position = usize::from(matches!(builtin, Builtin::MallocDevice | Builtin::MallocShared));
        let element = arguments.required(type_position).element()?;
        let len = match (arguments.optional(type_position + 1), arguments.option("bytes")) {
            (Some(len), None) => len.quantity()?,
            (None, Some(bytes)) => bytes.quantity()?.div_ceil(WORD),
            _ => return fail(Code::Type, format!("`{}` takes either a length or `bytes:`", arguments.signature.name)),
        };
        let memory = match builtin {
            Builtin::MallocDevice => self.host.malloc_device(arguments.required(0).device()?, element, len).await,
            Builtin::MallocShared => self.host.malloc_shared(arguments.required(0).device()?, element, len).await,
            Builtin::MallocHost => self.host.malloc_host(element, len).await,
            _ => self.host.malloc_async(arguments.queue(), element, len).await,
        };
        Ok(View::of(&memory?))
    }

    pub(super) async fn free(&self, builtin: Builtin, arguments: &Arguments<'_>) -> Result<Value> {
        let slice = &arguments.required(0).memory()?.slice;
        Ok(match builtin {
            Builtin::Free => self.host.free(slice).await.map(nothing),
            Builtin::FreeSync => self.host.free_sync(arguments.device(), slice).await.map(nothing),
            _ => self.host.free_async(arguments.queue(), slice, &Options::default()).await.map(Value::from),
        }?)
    }
}
