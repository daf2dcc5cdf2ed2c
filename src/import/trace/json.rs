//! The events of a Chrome trace that matter here, read one at a time so that the rest take no memory.

use crate::import::{MAX_EVENTS, Names, Problem};
use crate::model::Name;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Kernel,
    Copy,
    Fill,
    /// What a wait of the host or of a stream was for.
    Sync,
    /// A call into CUDA or HIP.
    Call,
    Operator,
}

/// Something that took time, on a device or on the host.
pub struct Span {
    pub category: Category,
    pub name: Name,
    pub start_us: f64,
    pub duration_us: f64,
    pub process: i64,
    pub thread: i64,
    pub details: Details,
}

/// An event's `args`. Versions and vendors disagree on the types, so what is no number counts as missing.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Details {
    /// Ties a call to what it did on the device.
    pub correlation: Loose,
    /// Ties an operator to its calls.
    #[serde(rename = "External id", alias = "external id")]
    pub external: Loose,
    pub device: Loose,
    pub stream: Loose,
    pub bytes: Loose,
    pub grid: Loose,
    pub block: Loose,
    #[serde(rename = "fromDevice")]
    pub from_device: Loose,
    #[serde(rename = "toDevice")]
    pub to_device: Loose,
    pub wait_on_stream: Loose,
    /// The correlation of the call that recorded the awaited event.
    #[serde(rename = "wait_on_cuda_event_record_corr_id")]
    pub recorded_by: Loose,
}

#[derive(Deserialize)]
struct Raw<'a> {
    #[serde(borrow, default)]
    ph: Cow<'a, str>,
    #[serde(borrow, default)]
    cat: Cow<'a, str>,
    #[serde(borrow, default)]
    name: Cow<'a, str>,
    #[serde(default)]
    ts: Loose,
    #[serde(default)]
    dur: Loose,
    #[serde(default)]
    pid: Loose,
    #[serde(default)]
    tid: Loose,
    args: Option<Details>,
}

/// Any JSON value.
#[derive(Clone, Copy, Default)]
pub enum Loose {
    Number(f64),
    Extent([u32; 3]),
    #[default]
    Other,
}

impl Loose {
    fn number(self) -> Option<f64> {
        if let Loose::Number(number) = self { Some(number) } else { None }
    }

    /// PyTorch writes -1, or its unsigned twin, for what it does not know.
    pub fn id(self) -> Option<i64> {
        self.number().filter(|&number| number >= 0.0 && number != f64::from(u32::MAX)).map(|number| number as i64)
    }

    pub fn extent(self) -> Option<[u32; 3]> {
        if let Loose::Extent(extent) = self { Some(extent) } else { None }
    }
}

impl<'de> Deserialize<'de> for Loose {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Loose::Other)
    }
}

impl<'de> Visitor<'de> for Loose {
    type Value = Loose;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_f64<E>(self, number: f64) -> Result<Loose, E> {
        Ok(Loose::Number(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Loose, E> {
        Ok(Loose::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Loose, E> {
        Ok(Loose::Number(number as f64))
    }

    /// Older versions quote a thread's number, and write a stream's as `stream 7`.
    fn visit_str<E>(self, text: &str) -> Result<Loose, E> {
        Ok(text
            .trim_start_matches("stream ")
            .parse::<i64>()
            .map_or(Loose::Other, |number| Loose::Number(number as f64)))
    }

    fn visit_bool<E>(self, _: bool) -> Result<Loose, E> {
        Ok(Loose::Other)
    }

    fn visit_unit<E>(self) -> Result<Loose, E> {
        Ok(Loose::Other)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Loose, A::Error> {
        let (mut extent, mut axis) = ([1; 3], 0);
        while let Some(item) = items.next_element::<Loose>()? {
            if let Some((size, number)) = extent.get_mut(axis).zip(item.number()) {
                *size = number as u32;
            }
            axis += 1;
        }
        Ok(Loose::Extent(extent))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Loose, A::Error> {
        IgnoredAny.visit_map(entries).map(|_| Loose::Other)
    }
}

#[derive(Default)]
struct Collector {
    spans: Vec<Span>,
    names: Names,
    has_events: bool,
}

impl Collector {
    fn add(&mut self, raw: Raw) {
        let category = match &*raw.cat {
            _ if raw.ph != "X" => return,
            "kernel" | "Kernel" => Category::Kernel,
            "gpu_memcpy" | "Memcpy" => Category::Copy,
            "gpu_memset" | "Memset" => Category::Fill,
            "cuda_sync" => Category::Sync,
            "cuda_runtime" | "cuda_driver" | "Runtime" => Category::Call,
            "cpu_op" | "Operator" => Category::Operator,
            _ => return,
        };
        let Some(start_us) = raw.ts.number() else { return };
        self.spans.push(Span {
            category,
            name: self.names.share(&raw.name),
            start_us,
            duration_us: raw.dur.number().unwrap_or(0.0),
            process: raw.pid.number().unwrap_or(0.0) as i64,
            thread: raw.tid.number().unwrap_or(0.0) as i64,
            details: raw.args.unwrap_or_default(),
        });
    }
}

impl<'de> DeserializeSeed<'de> for &mut Collector {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

/// A trace is a list of events, or an object that has one as its `traceEvents`.
impl<'de> Visitor<'de> for &mut Collector {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list of trace events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut events: A) -> Result<(), A::Error> {
        self.has_events = true;
        while let Some(raw) = events.next_element()? {
            self.add(raw);
            if self.spans.len() > MAX_EVENTS {
                return Err(de::Error::custom("too many events"));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            match key.as_str() {
                "traceEvents" => entries.next_value_seed(&mut *self)?,
                _ => entries.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(())
    }
}

/// None if the text is JSON of another kind.
pub fn spans(text: &str) -> Result<Option<Vec<Span>>, Problem> {
    let (mut collector, mut input) = (Collector::default(), serde_json::Deserializer::from_str(text));
    match collector.deserialize(&mut input).and_then(|()| input.end()) {
        Ok(()) => Ok(collector.has_events.then_some(collector.spans)),
        Err(_) if collector.spans.len() > MAX_EVENTS => Err(Problem::TooMany(MAX_EVENTS, "timed events")),
        Err(error) if error.is_eof() => Err(Problem::EndsEarly),
        Err(error) if error.to_string().starts_with("recursion limit") => Err(Problem::TooDeep),
        Err(error) => Err(Problem::DamagedJson(crate::import::name_of(&error.to_string()))),
    }
}
