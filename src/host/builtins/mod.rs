//! What each built-in does. Those that reach the runtime are logged for the API trace.

mod commands;
mod devices;
mod managers;
mod memory;
mod values;

use super::arguments::Arguments;
use super::context::Context;
use super::data::Text;
use super::error::Result;
use super::handle::Handle;
use super::value::Value;
use crate::lang::{Builtin, Entry};
use crate::log::Event;
use crate::model::{DeviceId, Mode, Name, TargetKey, dlti};
use crate::runtime::Queue;

/// What a call with no result gives.
fn nothing<T>(_: T) -> Value {
    Value::Nothing
}

impl<'a> Arguments<'a> {
    // The machine has chosen the method by its receiver's kind.

    fn queue(&self) -> &'a Queue {
        let Some(Handle::Queue(queue)) = self.receiver.handle() else { unreachable!("the receiver is a queue") };
        &queue.object
    }

    fn device(&self) -> DeviceId {
        let (Value::Device(device) | Value::Target(device)) = *self.receiver else {
            unreachable!("the receiver is a device")
        };
        device
    }
}

impl Context {
    /// The built-ins that never need the runtime. None for any other.
    #[inline(always)]
    pub fn call_at_once(&self, builtin: Builtin, arguments: &Arguments) -> Option<Result<Value>> {
        use Builtin::*;
        let target = |key| Ok(Value::quantity(self.run.devices[arguments.device().index()].target.get(key)));
        Some(match builtin {
            Len => values::len(arguments.required(0)),
            Abs => values::abs(arguments.required(0)),
            Sqrt => values::sqrt(arguments.required(0)),
            Int => values::int(arguments.required(0)),
            Float => values::float(arguments.required(0)),
            Push => values::push(self, arguments),
            Pop => values::pop(arguments),
            Drop => Ok(Value::Nothing),
            Read => commands::request(Mode::Read, arguments.required(0)),
            Write => commands::request(Mode::Write, arguments.required(0)),
            ReadWrite => commands::request(Mode::ReadWrite, arguments.required(0)),
            NoInit => commands::request(Mode::NoInit, arguments.required(0)),
            QueueDevice => Ok(Value::Device(arguments.queue().device())),
            InfoTotal | InfoFree | InfoCached | InfoLargestFree | InfoEstimated => {
                Ok(devices::figure(builtin, arguments))
            }
            Dlti => Text::joined(&self.run.meter, &[&dlti(&self.run.devices)]),
            Target => Ok(Value::Target(arguments.device())),
            NumExecUnits => target(TargetKey::NumExecUnits),
            NumExecUnitsPerSlice => target(TargetKey::NumExecUnitsPerSlice),
            NumThreadsPerEu => target(TargetKey::NumThreadsPerEu),
            LocalMemSize => target(TargetKey::LocalMemSize),
            MaxVectorOpWidth => target(TargetKey::MaxVectorOpWidth),
            MaxWorkGroupSize => target(TargetKey::MaxWorkGroupSize),
            _ => return None,
        })
    }

    /// Any other built-in. `routine` is the function that makes the call.
    pub async fn call(&self, entry: &Entry, arguments: &Arguments<'_>, routine: &Name) -> Result<Value> {
        use Builtin::{Array, Assert, Iota, Max, Min, Now, Print, Random, Str, Sum};
        let is_api = !matches!(entry.builtin, Print | Assert | Min | Max | Sum | Str | Now | Array | Iota | Random);
        let is_traced = self.run.logs_steps && is_api && !entry.is_field;
        let thread = self.host.thread_id();
        if is_traced {
            self.host.log(|| Event::Called {
                thread,
                function: entry.path.clone(),
                arguments: self.traced(entry, arguments),
            });
        }
        let result = self.dispatch(entry.builtin, arguments, routine).await;
        if is_traced {
            let mut text = String::new();
            match &result {
                Ok(Value::Nothing) => {}
                Ok(value) => self.write_brief(&mut text, value),
                Err(error) => text = error.finding.code.to_string(),
            }
            self.host.log(|| Event::Returned { thread, result: text, failed: result.is_err() });
        }
        result
    }

    fn traced(&self, entry: &Entry, arguments: &Arguments) -> String {
        let mut text = String::with_capacity(64);
        self.write_brief_all(
            &mut text,
            entry.receiver.map(|_| arguments.receiver).into_iter().chain(arguments.positional),
        );
        for option in arguments.options() {
            text.extend([if text.is_empty() { "" } else { ", " }, option.parameter(), ": "]);
            self.write_brief(&mut text, option.value);
        }
        text
    }

    async fn dispatch(&self, builtin: Builtin, arguments: &Arguments<'_>, routine: &Name) -> Result<Value> {
        use Builtin::*;
        match builtin {
            Print => self.print(arguments.positional).await,
            Assert => self.assert(arguments).await,
            Min | Max | Sum => self.reduce(builtin, arguments).await,
            Str => self.str(arguments.required(0).value).await,
            Launch | Copy | Fill | Prefetch | Barrier | HostTask => self.submit(builtin, arguments).await,
            WaitQueue | WaitEvent | Done | Elapsed | Record | QueueWaitEvent => {
                self.synchronise(builtin, arguments).await
            }
            Queue | Stream | Event | Network | Mutex | Array | Iota | Random | Buffer | MallocDevice | MallocHost
            | MallocShared | MallocAsync => self.create(builtin, arguments).await,
            HostAccessor => self.host_accessor(arguments).await,
            SetFinalData => self.set_final_data(arguments),
            Free | FreeSync | FreeAsync => self.free(builtin, arguments).await,
            Now | WorkFor | Lock | Unlock | JoinThread => self.on_thread(builtin, arguments).await,
            Synchronize | DefaultStream | EnablePeer | DisablePeer | HeapSize | SetHeapSize | MemInfo => {
                self.on_device(builtin, arguments).await
            }
            Work | Merge | JoinWork | WorkBytes | Workspace | Item | SetWorkspace => {
                Box::pin(self.on_workspace(builtin, arguments, routine)).await
            }
            Load | NetworkDevices | Infer | Evict | Roomiest => Box::pin(self.on_network(builtin, arguments)).await,
            _ => self.call_at_once(builtin, arguments).expect("every other built-in needs nothing of the runtime"),
        }
    }

    /// The built-ins that make an object, which `name:` labels.
    async fn create(&self, builtin: Builtin, arguments: &Arguments<'_>) -> Result<Value> {
        let name = arguments.label()?;
        let value = match builtin {
            Builtin::Queue | Builtin::Stream => self.queue(builtin, arguments)?,
            Builtin::Event => Handle::ReusableEvent(self.host.event(arguments.required(0).device()?).into()).into(),
            Builtin::Mutex => Handle::Mutex(self.host.mutex().into()).into(),
            Builtin::Network => self.network(arguments)?,
            Builtin::Array => self.array(arguments).await?.into(),
            Builtin::Iota | Builtin::Random => self.generated(builtin, arguments)?.into(),
            Builtin::Buffer => self.buffer(arguments)?.into(),
            _ => self.malloc(builtin, arguments).await?.into(),
        };
        name.inspect(|name| self.label(&value, name));
        Ok(value)
    }

    async fn on_thread(&self, builtin: Builtin, arguments: &Arguments<'_>) -> Result<Value> {
        match (builtin, arguments.receiver.handle()) {
            (Builtin::Lock, Some(Handle::Mutex(mutex))) => self.host.lock(&mutex.object).await,
            (Builtin::Unlock, Some(Handle::Mutex(mutex))) => self.host.unlock(&mutex.object)?,
            (Builtin::JoinThread, Some(Handle::Thread(thread))) => self.host.join(&thread.object).await,
            (Builtin::WorkFor, _) => self.host.work_for(arguments.required(0).duration()?).await?,
            _ => return Ok(Value::quantity(self.host.now())),
        }
        Ok(Value::Nothing)
    }
}
