//! What a program can learn of the devices.

use super::structs::{DeviceFacts, c_string, valid};
use crate::guest::Call;
use crate::model::{Code, DeviceId, DeviceSpec, Finding, Provenance, TargetKey};
use crate::runtime::Result;

/// What a launch on one device can ask for.
#[derive(Clone, Copy)]
pub struct Limits {
    pub work_group_size: u32,
    pub local_memory: u32,
}

impl Limits {
    /// As much as a compiled kernel can have, unless the device declares less. An adapter's limits play no part.
    pub fn of(spec: &DeviceSpec) -> Limits {
        let declared =
            |key| if spec.target.provenance(key) == Provenance::Declared { spec.target.get(key) } else { u64::MAX };
        Limits {
            work_group_size: declared(TargetKey::MaxWorkGroupSize).clamp(1, 1024) as u32,
            local_memory: declared(TargetKey::LocalMemSize).min(spec.kernel.shared_memory).min(228 << 10) as u32,
        }
    }
}

pub fn device_at(call: &Call, index: u32) -> Result<DeviceId> {
    valid(call, (index < call.host().device_ids().count() as u32).then_some(DeviceId(index)))
}

pub async fn count(call: &mut Call) -> Result<u32> {
    Ok(call.host().device_ids().count() as u32)
}

pub async fn describe(call: &mut Call, index: u32, address: u32) -> Result<()> {
    let device = device_at(call, index)?;
    let spec = call.host().device(device);
    let Limits { work_group_size, local_memory } = Limits::of(&spec);
    let facts = DeviceFacts {
        name: c_string(&spec.name),
        memory: spec.memory,
        free_memory: call.host().memory_report(device).free,
        compute_units: spec.kernel.multiprocessors.try_into().unwrap_or(u32::MAX),
        work_group_size,
        local_memory,
        sub_group_size: spec.kernel.lanes(),
        clock_mhz: spec.kernel.clock_mhz,
    };
    call.write(address, facts)
}

pub async fn note_stand_in(call: &mut Call, wanted: u32) -> Result<()> {
    let (wanted, name) = (call.read_string(wanted)?, call.host().device(DeviceId(0)).name);
    let message = format!(
        "this selector asks for {wanted}. Dagscope simulates only GPUs, so it gets {name}. On a machine without \
         {wanted}, it would throw"
    );
    call.host().warn(Finding::new(Code::StandInDevice, call.line(), message));
    Ok(())
}
