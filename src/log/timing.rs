//! What a command's simulated time is made of.

use crate::model::CostKey;
use serde::{Deserialize, Serialize};

/// One part of a duration. The parts add up to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Term {
    pub cause: TimeCause,
    pub nanoseconds: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeCause {
    /// This key's whole value.
    Fixed(CostKey),
    /// These bytes at this key's rate.
    Moving { key: CostKey, bytes: u64 },
    /// This key's value for each page.
    Pages { key: CostKey, pages: u64 },
    /// These bytes of shared memory go back to the host to make room.
    Eviction { bytes: u64 },
    /// What a compiled kernel did.
    Kernel,
    /// Commands that began earlier are using the same device, or the same link.
    Sharing(CostKey),
}

/// Why pages of shared memory moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PageMove {
    Fault,
    Prefetch,
    Eviction,
}

impl Term {
    pub fn total(terms: &[Term]) -> u64 {
        terms.iter().map(|term| term.nanoseconds).fold(0, u64::saturating_add)
    }
}
