//! Where parts of a buffer are current.

use crate::model::{DeviceId, Place};
use crate::runtime::Memory;
use std::ops::Range;

/// A set of places: bit 0 is the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Places(u128);

impl Places {
    pub fn only(place: Place) -> Places {
        Places(1 << place.device().map_or(0, |device| device.0 + 1))
    }

    pub fn has(self, place: Place) -> bool {
        self.0 & Places::only(place).0 != 0
    }

    pub fn with(self, place: Place) -> Places {
        Places(self.0 | Places::only(place).0)
    }

    /// The host if it is one of them, since that saves a copy.
    pub fn first(self) -> Place {
        self.0.trailing_zeros().checked_sub(1).map_or(Place::Host, |device| Place::Device(DeviceId(device)))
    }

    pub fn all(self) -> Vec<Place> {
        let rest = |places: &Places| Some(Places(places.0 & (places.0 - 1))).filter(|rest| rest.0 != 0);
        std::iter::successors(Some(self), rest).map(Places::first).collect()
    }
}

/// An empty buffer is tracked as one byte, so that its commands are ordered like any other's.
pub fn whole(buffer: &Memory) -> Range<u64> {
    0..buffer.bytes().max(1)
}

/// The real bytes of a tracked range.
pub fn real_bytes(buffer: &Memory, range: &Range<u64>) -> Range<u64> {
    range.start..range.end.min(buffer.bytes())
}
