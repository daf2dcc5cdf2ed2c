//! Devices and their queues.

use crate::host::arguments::Arguments;
use crate::host::context::Context;
use crate::host::error::Result;
use crate::host::handle::{Handle, Labelled};
use crate::host::value::Value;
use crate::lang::Builtin;
use crate::model::{DeviceId, Name};
use crate::runtime::QueueKind;

pub fn figure(field: Builtin, arguments: &Arguments) -> Value {
    let Some(Handle::MemoryReport(report)) = arguments.receiver.handle() else {
        unreachable!("the receiver is a report")
    };
    match field {
        Builtin::InfoTotal => Value::quantity(report.total),
        Builtin::InfoFree => Value::quantity(report.free),
        Builtin::InfoCached => Value::quantity(report.cached),
        Builtin::InfoLargestFree => Value::quantity(report.largest_free),
        _ => Value::Bool(report.estimated),
    }
}

impl Context {
    pub(super) fn queue(&self, builtin: Builtin, arguments: &Arguments) -> Result<Value> {
        let kind = match builtin {
            Builtin::Queue if arguments.flag("in_order", false)? => QueueKind::InOrder,
            Builtin::Queue => QueueKind::OutOfOrder,
            _ if arguments.flag("non_blocking", false)? => QueueKind::NonBlockingStream,
            _ => QueueKind::Stream,
        };
        let device = arguments.required(0).device()?;
        Ok(Handle::Queue(self.host.queue(device, kind).into()).into())
    }

    pub(super) async fn on_device(&self, builtin: Builtin, arguments: &Arguments<'_>) -> Result<Value> {
        let device = arguments.device();
        match builtin {
            Builtin::Synchronize => self.host.synchronize(device).await?,
            Builtin::EnablePeer | Builtin::DisablePeer => {
                let owner = arguments.required(0).device()?;
                self.host.set_peer_access(device, owner, builtin == Builtin::EnablePeer).await?;
            }
            Builtin::SetHeapSize => self.host.set_heap_size(device, arguments.required(0).quantity()?)?,
            Builtin::HeapSize => return Ok(Value::quantity(self.host.heap_size(device))),
            Builtin::DefaultStream => return Ok(self.default_stream(device)),
            _ => return Ok(Handle::MemoryReport(self.host.memory_report(device)).into()),
        }
        Ok(Value::Nothing)
    }

    /// It keeps its own name, whatever variable it is bound to.
    fn default_stream(&self, device: DeviceId) -> Value {
        let make = || {
            let name: Name = format!("{}.default_stream", self.run.devices[device.index()].name).into();
            Handle::Queue(Labelled { object: self.host.default_stream(device), name: name.into() }).into()
        };
        self.run.default_streams[device.index()].get_or_init(make).clone()
    }
}
