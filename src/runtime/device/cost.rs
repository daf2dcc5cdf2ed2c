//! What a command costs by itself: a latency, plus bytes over a bandwidth, in integers.

use super::Devices;
use crate::log::{CommandKind, CopyInfo, Route};
use crate::model::{CostKey, DeviceId, Place, WORD};
use crate::runtime::draft::Draft;
use crate::runtime::execution::{Basis, Cost, EngineKind};

pub struct Costs<'a> {
    pub devices: &'a Devices,
    /// Whether a captured graph is being launched, whose commands have a latency of their own.
    pub is_in_graph: bool,
}

impl Costs<'_> {
    /// A kernel or fill is bound by the bytes that it is given, and each invocation counts as a word at least.
    pub fn compute_cost(&self, device: DeviceId, bytes: u64, invocations: u64) -> Cost {
        let (spec, bytes) = (&self.devices[device].spec, bytes.max(invocations.saturating_mul(WORD)));
        let latency = if self.is_in_graph { CostKey::GraphLatency } else { CostKey::LaunchLatency };
        Cost {
            nanoseconds: spec.time(latency).saturating_add(spec.time_to_move(bytes, CostKey::Bandwidth)),
            engine: Some((device, EngineKind::Compute)),
            basis: Some(Basis { latency, rate: CostKey::Bandwidth, bytes }),
        }
    }

    /// A copy in the lane of `place`, whose engine it takes if that is a device.
    pub fn draft_copy(&self, copy: CopyInfo, place: Place) -> Draft {
        let cost = self.copy_cost(copy.bytes, [copy.from, copy.to], copy.route, place);
        Draft { cost, ..Draft::new(CommandKind::Copy(copy), place) }
    }

    pub fn copy_cost(&self, bytes: u64, [from, to]: [Place; 2], route: Route, place: Place) -> Cost {
        let spec = |device: DeviceId| &self.devices[device].spec;
        let at = |device, key| (key, spec(device).time_to_move(bytes, key));
        let twice = |(key, first): (CostKey, u64), (_, second): (CostKey, u64)| (key, first.saturating_add(second));
        let (from, to) = (from.device(), to.device());
        let copier = place.device().or(from).or(to);
        let near = from.or(to).or(copier).unwrap_or_default();
        let (rate, moving) = match (from, to, route) {
            (Some(from), Some(to), Route::StagedPeer { .. }) => {
                twice(at(from, CostKey::LinkBandwidth), at(to, CostKey::LinkBandwidth))
            }
            (Some(from), Some(to), _) if from == to => at(to, CostKey::Bandwidth),
            (Some(from), Some(to), _) => at(from, CostKey::PeerBandwidth).max(at(to, CostKey::PeerBandwidth)),
            (_, _, Route::StagedPageable { .. }) if spec(near).cost(CostKey::PageableBandwidth).is_some() => {
                at(near, CostKey::PageableBandwidth)
            }
            // The host's own copy into or out of the staging buffers is then taken to cost as much as the link.
            (_, _, Route::StagedPageable { .. }) => {
                twice(at(near, CostKey::LinkBandwidth), at(near, CostKey::LinkBandwidth))
            }
            _ => at(near, CostKey::LinkBandwidth),
        };
        let Some(copier) = copier else { return Cost { nanoseconds: moving, ..Cost::default() } };
        let latency = if self.is_in_graph { CostKey::GraphLatency } else { CostKey::CopyLatency };
        let direction = match (from, to) {
            (None, Some(_)) => EngineKind::Upload,
            (Some(_), None) => EngineKind::Download,
            _ => EngineKind::Copy,
        };
        Cost {
            nanoseconds: spec(copier).time(latency).saturating_add(moving),
            engine: Some((copier, direction)),
            basis: Some(Basis { latency, rate, bytes }),
        }
    }
}
