//! What a history shows of how much memory its process could have. A snapshot does not say.

use super::requests::{Call, Device, Request};
use super::stacks::NO_FRAMES;
use crate::model::{Bytes, Segment};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// It never ran short.
    Unknown,
    /// The driver had too little left: this is what it had, with all that was reserved.
    Device(u64),
    /// It reserved `least`, and was refused `refused`.
    Between { least: u64, refused: u64 },
}

impl Limit {
    /// It comes with the most that the device had reserved.
    pub fn of(device: &Device, requests: &[Request]) -> (Limit, u64) {
        let mut reserved = device.first_segments.iter().map(Segment::bytes).sum::<u64>();
        let (mut least, mut failed, mut flushed, mut is_certain) = (reserved, u64::MAX, u64::MAX, false);
        let mut whole_device = None;
        for Request { call, changes, .. } in requests {
            let (before, mut taken) = (reserved, 0_u64);
            for change in changes {
                let bytes = change.segment.bytes();
                reserved =
                    if change.is_taken { reserved.saturating_add(bytes) } else { reserved.saturating_sub(bytes) };
                taken = taken.saturating_add(if change.is_taken { bytes } else { 0 });
                least = least.max(reserved);
            }
            match *call {
                Call::Allocate(tensor) if changes.iter().any(|change| !change.is_taken) => {
                    flushed = flushed.min(before.saturating_add(taken.max(device.tensors[tensor].requested)));
                    // Without frames, this could as well be a call of `empty_cache`.
                    is_certain |= device.tensors[tensor].stack != NO_FRAMES;
                }
                Call::Fail { tensor, device_free } => {
                    let needed = device.tensors[tensor].requested.saturating_add(SLACK);
                    whole_device =
                        (device_free < needed).then_some(reserved.saturating_add(device_free)).or(whole_device);
                    failed = failed.min(reserved.saturating_add(needed));
                }
                _ => {}
            }
        }
        // A flush with room to spare had another cause, such as cuDNN's search for an algorithm.
        let flushed = Some(flushed).filter(|&flushed| flushed > least && (is_certain || failed < u64::MAX));
        let limit = match (whole_device, flushed.unwrap_or(u64::MAX).min(failed)) {
            (Some(bytes), _) => Limit::Device(bytes.max(least)),
            (None, u64::MAX) => Limit::Unknown,
            (None, refused) => Limit::Between { least, refused: refused.max(least) },
        };
        (limit, least)
    }

    /// The most that is known to have been there.
    pub fn capacity(self) -> Option<u64> {
        match self {
            Limit::Unknown => None,
            Limit::Device(least) | Limit::Between { least, .. } => Some(least),
        }
    }

    /// What a replay on `device` assumes, unless it is given a capacity.
    pub fn assumption(self, device: &str) -> String {
        match self {
            Limit::Unknown => {
                format!("The snapshot does not show the capacity of {device}, so the replay has no limit.")
            }
            Limit::Device(bytes) => format!(
                "The replay gives {device} {}: what PyTorch held when it ran out, and what the driver had left.",
                Bytes(bytes)
            ),
            Limit::Between { least, refused } => format!(
                "The snapshot shows only that the limit on {device} lay between {} and {}. The replay assumes the \
                lower; give the capacity if you know it.",
                Bytes(least),
                Bytes(refused)
            ),
        }
    }
}

/// A request's segment or pages are at most this much larger than it is.
const SLACK: u64 = 20 * crate::model::MIB;
