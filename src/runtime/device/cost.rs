//! The cost model: a latency, plus bytes over a bandwidth, in integers.

use crate::log::{CommandKind, CopyInfo, Route};
use crate::model::{DeviceId, Place, WORD};
use crate::runtime::command::Draft;
use crate::runtime::execution::{Cost, EngineKind};
use crate::runtime::state::State;

fn transfer_ns(bytes: u64, bytes_per_second: u64) -> u64 {
    let rate = bytes_per_second.max(1);
    match bytes.checked_mul(1_000_000_000) {
        Some(scaled) => scaled / rate,
        None => u64::try_from(u128::from(bytes) * 1_000_000_000 / u128::from(rate)).unwrap_or(u64::MAX),
    }
}

impl State {
    /// A kernel or fill is bound by the bytes that it is given, and each invocation counts as a word at least.
    pub(crate) fn compute_cost(&self, device: DeviceId, bytes: u64, invocations: u64) -> Cost {
        let spec = &self.devices[device.index()].spec;
        let moving = transfer_ns(bytes.max(invocations.saturating_mul(WORD)), spec.bandwidth);
        Cost { nanoseconds: spec.launch_latency.saturating_add(moving), engine: Some((device, EngineKind::Compute)) }
    }

    /// A copy in the lane of `place`, whose engine it takes if that is a device.
    pub(crate) fn draft_copy(&self, copy: CopyInfo, place: Place) -> Draft {
        let spec = |device: DeviceId| &self.devices[device.index()].spec;
        let over_link = |device| transfer_ns(copy.bytes, spec(device).link_bandwidth);
        let (from, to) = (copy.from.device(), copy.to.device());
        let copier = place.device().or(from).or(to);
        let moving = match (from, to, copy.route) {
            (Some(from), Some(to), Route::StagedPeer { .. }) => over_link(from).saturating_add(over_link(to)),
            (Some(from), Some(to), _) if from == to => transfer_ns(copy.bytes, spec(to).bandwidth),
            (Some(from), Some(to), _) => {
                transfer_ns(copy.bytes, spec(from).peer_bandwidth.min(spec(to).peer_bandwidth))
            }
            // The host's own copy into or out of the staging buffers is taken to cost as much as the link.
            (_, _, Route::StagedPageable { .. }) => over_link(from.or(to).unwrap_or_default()).saturating_mul(2),
            _ => over_link(from.or(to).or(copier).unwrap_or_default()),
        };
        let latency = copier.map_or(0, |device| spec(device).launch_latency);
        let cost = Cost {
            nanoseconds: latency.saturating_add(moving),
            engine: copier.map(|device| (device, EngineKind::Copy)),
        };
        Draft { cost, ..Draft::new(CommandKind::Copy(copy), place) }
    }
}
