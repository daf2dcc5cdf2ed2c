//! What a snapshot's file says: the memory as it was at the end, and the history that led there.

use super::dictionary::Dictionary;
use super::pickle::{Id, Pickle};
use super::stacks::{NO_FRAMES, Stacks, UNRECORDED};
use crate::import::{MAX_DEVICES, MAX_EVENTS, MAX_STREAMS, Problem};
use crate::model::{CacheOptions, DeviceId, MIB, MemoryId, Pool, QueueId, Segment};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Allocated,
    FreeRequested,
    FreeCompleted,
    /// A segment was allocated, or pages were mapped.
    Reserved,
    Released,
    OutOfMemory,
}

pub struct Entry {
    pub action: Action,
    /// For an out-of-memory event, PyTorch keeps the device's free bytes here.
    pub address: u64,
    pub bytes: u64,
    /// It has a stream. Only for a segment does it say more.
    pub pool: Pool,
    pub stack: MemoryId,
    pub time_us: i64,
}

/// A block that was in use at the end.
pub struct FinalBlock {
    pub address: u64,
    pub bytes: u64,
    pub requested: u64,
    pub stack: MemoryId,
    pub awaits_free: bool,
}

#[derive(Default)]
pub struct DeviceContents {
    /// As in `cuda:1`.
    pub number: i64,
    pub segments: Vec<Segment>,
    pub blocks: Vec<FinalBlock>,
    pub entries: Vec<Entry>,
}

pub struct Contents {
    /// Those that have any memory or history.
    pub devices: Vec<DeviceContents>,
    /// Each queue's device and handle.
    pub streams: Vec<(DeviceId, i64)>,
    pub stacks: Stacks,
    /// None in the snapshots of older versions.
    pub options: Option<CacheOptions>,
}

struct Reader<'a> {
    pickle: &'a Pickle<'a>,
    contents: Contents,
    queues: FxHashMap<(DeviceId, i64), QueueId>,
    private_pools: FxHashMap<[i64; 2], u32>,
    /// A small file can name one list many times over, so what is read is counted.
    records: usize,
}

impl Contents {
    pub fn read(pickle: &Pickle) -> Result<Contents, Problem> {
        let top = pickle.dictionary(pickle.root, "", 0).ok();
        let (segments, traces) = match top {
            Some(top) if top.field("segments").is_some() => {
                (list(pickle, top, "segments")?, list(pickle, top, "device_traces")?)
            }
            // `torch.cuda.memory_snapshot()` gives the segments alone.
            _ => {
                (pickle.list(pickle.root).filter(|list| is_segment(pickle, list)).ok_or(Problem::OtherPickle)?, &[][..])
            }
        };
        let options = top.and_then(|top| options(pickle, top.field("allocator_settings")?));
        let contents = Contents { devices: Vec::new(), streams: Vec::new(), stacks: Stacks::new(), options };
        let (queues, private_pools) = Default::default();
        let mut reader = Reader { pickle, contents, queues, private_pools, records: 0 };
        reader.read(segments, traces)?;
        Ok(reader.contents)
    }
}

fn list<'a>(pickle: &'a Pickle, top: Dictionary, key: &str) -> Result<&'a [Id], Problem> {
    let damaged = || Problem::DamagedSnapshot(format!("`{key}` is not a list"));
    top.field(key).map_or(Ok(&[]), |id| pickle.list(id).ok_or_else(damaged))
}

fn is_segment(pickle: &Pickle, list: &[Id]) -> bool {
    list.first().and_then(|&first| pickle.dictionary(first, "", 0).ok()?.field("total_size")).is_some()
}

/// The text holds only the latest change of settings, so the fields beside it have the last word.
fn options(pickle: &Pickle, settings: Id) -> Option<CacheOptions> {
    let settings = pickle.dictionary(settings, "", 0).ok()?;
    let parsed = settings.text("PYTORCH_CUDA_ALLOC_CONF").and_then(|text| CacheOptions::parse(text).ok());
    let mut options = parsed.unwrap_or_default().0;
    if let Some(bytes) = settings.integer("max_split_size") {
        options.max_split_size = u64::try_from(bytes).ok().filter(|bytes| (MIB..1 << 50).contains(bytes));
    }
    if let Some(divisions) = settings.field("roundup_power2_divisions").and_then(|id| pickle.dictionary(id, "", 0).ok())
    {
        options.roundup_divisions = std::array::from_fn(|index| {
            let count = divisions.integer(&(1 << index).to_string()).and_then(|count| u32::try_from(count).ok());
            count.filter(|count| count.is_power_of_two()).unwrap_or(0)
        });
    }
    Some(options)
}

impl Reader<'_> {
    fn read(&mut self, segments: &[Id], traces: &[Id]) -> Result<(), Problem> {
        let pickle = self.pickle;
        self.count(segments.len() + traces.len())?;
        let segments = segments.iter().enumerate().map(|(index, &id)| pickle.dictionary(id, "segment", index));
        let segments: Vec<_> = segments.collect::<Result<_, _>>()?;
        let damaged = || Problem::DamagedSnapshot("a device's history is not a list".into());
        let traces: Vec<_> = traces.iter().map(|&id| pickle.list(id).ok_or_else(damaged)).collect::<Result<_, _>>()?;
        traces.iter().try_for_each(|trace| self.count(trace.len()))?;

        let device_of = |segment: &Dictionary| segment.integer("device").unwrap_or(0);
        let traced = (0..).zip(&traces).filter(|(_, trace)| !trace.is_empty()).map(|(number, _)| number);
        let numbers: BTreeSet<i64> = segments.iter().map(device_of).chain(traced).collect();
        if numbers.len() > MAX_DEVICES {
            return Err(Problem::TooMany(MAX_DEVICES, "devices"));
        }
        for (id, number) in (0..).map(DeviceId).zip(numbers) {
            let mut device = DeviceContents { number, ..DeviceContents::default() };
            for &segment in segments.iter().filter(|segment| device_of(segment) == number) {
                self.segment(id, segment, &mut device)?;
            }
            let trace = usize::try_from(number).ok().and_then(|number| traces.get(number)).copied().unwrap_or_default();
            for (index, &entry) in trace.iter().enumerate() {
                self.entry(id, pickle.dictionary(entry, "event", index)?, &mut device.entries)?;
            }
            self.contents.devices.push(device);
        }
        Ok(())
    }

    fn count(&mut self, records: usize) -> Result<(), Problem> {
        self.records += records;
        if self.records > MAX_EVENTS {
            Err(Problem::TooMany(MAX_EVENTS, "events, segments and blocks"))
        } else {
            Ok(())
        }
    }

    fn stream(&mut self, device: DeviceId, fields: Dictionary) -> Result<Option<QueueId>, Problem> {
        let (key, streams) = ((device, fields.integer("stream").unwrap_or(0)), &mut self.contents.streams);
        let queue = *self.queues.entry(key).or_insert_with(|| {
            streams.push(key);
            QueueId(streams.len() as u32 - 1)
        });
        if streams.len() > MAX_STREAMS { Err(Problem::TooMany(MAX_STREAMS, "streams")) } else { Ok(Some(queue)) }
    }

    fn private_pool(&mut self, id: Option<Id>) -> u32 {
        let Some(&[first, second]) = id.and_then(|id| self.pickle.list(id)) else { return 0 };
        let next = self.private_pools.len() as u32 + 1;
        match [first, second].map(|part| self.pickle.integer(part).unwrap_or(0)) {
            [0, 0] => 0,
            key => *self.private_pools.entry(key).or_insert(next),
        }
    }

    fn segment(&mut self, id: DeviceId, fields: Dictionary, device: &mut DeviceContents) -> Result<(), Problem> {
        let (start, bytes, blocks) = (fields.size("address")?, fields.size("total_size")?, fields.list("blocks")?);
        let pool = Pool {
            stream: self.stream(id, fields)?,
            private: self.private_pool(fields.field("segment_pool_id")),
            small: fields.text("segment_type") == Some("small"),
            expandable: fields.integer("is_expandable") == Some(1),
        };
        device.segments.extend((bytes > 0).then_some(Segment { addresses: start..start + bytes, pool }));
        self.count(blocks.len())?;
        // Older versions give a block no address, and keep its frames in a `history`.
        let mut address = start;
        for (index, &block) in blocks.iter().enumerate() {
            let block = self.pickle.dictionary(block, "a segment's block", index)?;
            let bytes = Some(block.size("size")?).filter(|&size| address + size <= start + bytes);
            let bytes = bytes.ok_or_else(|| fields.lacks("total_size"))?;
            let state = block.text("state").ok_or_else(|| block.lacks("state"))?;
            if state != "inactive" && bytes > 0 {
                let history = block.list("history")?.first().and_then(|&id| self.pickle.dictionary(id, "", 0).ok());
                let stack = match self.contents.stacks.read(self.pickle, history.unwrap_or(block).field("frames"))? {
                    NO_FRAMES => UNRECORDED,
                    stack => stack,
                };
                let (requested, awaits_free) =
                    (block.size("requested_size").unwrap_or(bytes), state != "active_allocated");
                let address = block.size("address").unwrap_or(address);
                device.blocks.push(FinalBlock { address, bytes, requested, stack, awaits_free });
            }
            address += bytes;
        }
        Ok(())
    }

    fn entry(&mut self, device: DeviceId, fields: Dictionary, entries: &mut Vec<Entry>) -> Result<(), Problem> {
        let word = fields.text("action").ok_or_else(|| fields.lacks("action"))?;
        let action = match word {
            "alloc" => Action::Allocated,
            "free_requested" => Action::FreeRequested,
            "free_completed" | "free" => Action::FreeCompleted,
            "segment_alloc" | "segment_map" => Action::Reserved,
            "segment_free" | "segment_unmap" => Action::Released,
            "oom" => Action::OutOfMemory,
            // Such as the mark that an earlier snapshot left.
            _ => return Ok(()),
        };
        let (address, bytes) = match action {
            // A mistaken request can be of any size.
            Action::OutOfMemory => (fields.size("device_free").unwrap_or(0), fields.size("size").unwrap_or(1 << 60)),
            _ => (fields.size("addr")?, fields.size("size")?),
        };
        let expandable = word.ends_with("map");
        let pool = Pool {
            stream: self.stream(device, fields)?,
            private: self.private_pool(fields.field("pool_id")),
            // A small segment or page is 2 MiB, and a large page 20.
            small: if expandable { !bytes.is_multiple_of(20 * MIB) } else { bytes <= 2 * MIB },
            expandable,
        };
        let stack = match action {
            Action::FreeRequested | Action::FreeCompleted => NO_FRAMES,
            _ => self.contents.stacks.read(self.pickle, fields.field("frames"))?,
        };
        entries.push(Entry { action, address, bytes, pool, stack, time_us: fields.integer("time_us").unwrap_or(0) });
        Ok(())
    }
}
