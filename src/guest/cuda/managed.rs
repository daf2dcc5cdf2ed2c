//! Prefetching managed memory, and advice about it.

use super::api::Api;
use super::error::{CallResult, Status, require};
use super::graphs::NodeType;
use super::operation::Operation;
use crate::log::MemoryKind;
use crate::model::Place;
use crate::runtime::capture::Step;
use crate::runtime::{Slice, Submission};
use std::collections::BTreeSet;

const HOST: i32 = -1;
const NOWHERE: i32 = -2;

/// What the program has said of an allocation, whichever part of it that was.
#[derive(Clone, Default)]
pub struct Advice {
    is_read_mostly: bool,
    preferred: Option<i32>,
    accessed_by: BTreeSet<i32>,
    last_prefetch: Option<i32>,
}

impl Api<'_> {
    fn managed(&self, pointer: u32, bytes: u32) -> CallResult<Slice> {
        require(bytes > 0, "the range has no bytes")?;
        let slice = self.slice(pointer, bytes.into(), "the range")?;
        if matches!(slice.memory().kind(), MemoryKind::Shared(_)) {
            return Ok(slice);
        }
        Status::InvalidValue.because(format!("{} is not from `{}MallocManaged`", slice.memory().label(), self.spelling))
    }

    fn place_at(&self, device: u32) -> CallResult<Place> {
        if device as i32 == HOST { Ok(Place::Host) } else { self.device_at(device).map(Place::Device) }
    }

    fn with_advice<T>(&self, slice: &Slice, act: impl FnOnce(&mut Advice) -> T) -> T {
        act(self.session().advice.entry(slice.memory().id()).or_default())
    }

    pub async fn prefetch(&self, pointer: u32, bytes: u32, device: u32, stream: u32) -> CallResult {
        let (to, slice) = (self.place_at(device)?, self.managed(pointer, bytes)?);
        self.with_advice(&slice, |advice| advice.last_prefetch = Some(device as i32));
        let step = Step::Submit(Submission::Prefetch { slice, to });
        self.submit(stream, Operation::new(NodeType::Empty, self.label_for("prefetch", pointer), vec![step], &[])).await
    }

    pub fn advise(&self, pointer: u32, bytes: u32, what: u32, device: u32) -> CallResult {
        let slice = self.managed(pointer, bytes)?;
        if matches!(what, 3 | 5 | 6) {
            self.place_at(device)?;
        }
        self.with_advice(&slice, |advice| {
            match what {
                1 | 2 => advice.is_read_mostly = what == 1,
                3 | 4 => advice.preferred = (what == 3).then_some(device as i32),
                5 => _ = advice.accessed_by.insert(device as i32),
                6 => _ = advice.accessed_by.remove(&(device as i32)),
                // HIP's choice of how finely caches keep up, of which there are none here.
                100 | 101 => {}
                _ => return Status::InvalidValue.because("there is no such advice"),
            }
            Ok(())
        })
    }

    pub fn give_advice(&self, out: u32, room: u32, attribute: u32, pointer: u32, bytes: u32) -> CallResult {
        let advice = self.with_advice(&self.managed(pointer, bytes)?, |advice| advice.clone());
        require(room == 4 || (attribute == 3 && room > 0 && room.is_multiple_of(4)), "the result's size is wrong")?;
        let mut values = match attribute {
            1 => vec![advice.is_read_mostly.into()],
            2 => Vec::from_iter(advice.preferred),
            3 => Vec::from_iter(advice.accessed_by),
            4 => Vec::from_iter(advice.last_prefetch),
            _ => return Status::InvalidValue.because("there is no such attribute"),
        }
        .into_iter();
        self.check_out(out)?;
        (0..room).step_by(4).try_for_each(|at| self.give(out.saturating_add(at), values.next().unwrap_or(NOWHERE)))
    }

    /// The host and every stream may use managed memory at once, so attaching it changes nothing.
    pub fn attach(&self, stream: u32, pointer: u32, bytes: u32, flags: u32) -> CallResult {
        require(matches!(flags, 1 | 2 | 4), "it takes exactly one of its three flags")?;
        self.queue(stream)?;
        self.managed(pointer, bytes.max(1)).map(drop)
    }
}
