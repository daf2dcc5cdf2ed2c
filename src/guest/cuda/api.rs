//! What every call shares: its checks beforehand, its result, and its way to the program's memory.

use super::error::{CallResult, Failure, Spelling, Status, require};
use super::session::{Context, Session, Thread};
use super::table::Entry;
use crate::cpp::Language;
use crate::guest::device::Fault;
use crate::guest::{Call, Import};
use crate::log::{Event, Object, WaitKind};
use crate::model::{Code, DeviceId, Finding, Line, Name};
use crate::runtime::{Host, Result};
use bytemuck::Pod;
use std::cell::{RefCell, RefMut};
use std::rc::Rc;

/// Calls that need no working device, so a kernel's fault does not fail them.
const ALWAYS_ANSWERED: &[&str] = &[
    "GetLastError",
    "PeekAtLastError",
    "GetDeviceCount",
    "GetDevice",
    "SetDevice",
    "GetDeviceProperties",
    "DeviceGetAttribute",
    "DriverGetVersion",
    "RuntimeGetVersion",
    "DeviceReset",
    "ThreadExit",
];

/// One call under way.
pub struct Api<'a> {
    pub call: &'a Call,
    pub host: Host,
    pub spelling: Spelling,
    pub shared: Rc<RefCell<Session>>,
    /// The kernel that a `<<<>>>` launches, as that has no name of its own to blame.
    pub launching: Option<Name>,
}

pub fn import(spelling: Spelling, entry: &'static Entry) -> Import {
    let signature = format!("{}:i", "i".repeat(entry.parameters.len()));
    Import::raw(
        &format!("{spelling}{}", entry.name),
        &signature,
        Rc::new(move |call| Box::pin(async move { Ok(Api::new(call, spelling).answer(entry).await? as u64) })),
    )
    // It is a step all the same, once it has worded its trace.
    .quiet()
}

impl<'a> Api<'a> {
    pub fn new(call: &'a Call, spelling: Spelling) -> Api<'a> {
        Api { host: call.host().clone(), shared: call.state(), call, spelling, launching: None }
    }

    async fn answer(mut self, entry: &Entry) -> Result<Status> {
        let arguments: Vec<u32> = (0..entry.parameters.len()).map(|at| self.call.argument(at) as u32).collect();
        // Clang turns `<<<>>>` into HIP's call in both languages.
        if std::mem::take(&mut self.thread().in_chevrons) {
            self.launching = self.kernel_label(arguments.first().copied().unwrap_or_default());
            if self.call.guest().compiled.language == Language::Cuda {
                self.spelling = Spelling::Cuda;
            }
        }
        self.trace(entry, &arguments);
        let mut outcome = if ALWAYS_ANSWERED.contains(&entry.name) { Ok(()) } else { self.check_device_works() };
        if outcome.is_ok() {
            outcome = (entry.run)(&self, &arguments).await;
        }
        if let Err(Failure::Faulted(finding)) = &outcome {
            let (status, line) = self.make_fault_stick(finding).await?;
            outcome = status.because(format!(
                "the kernel launched on line {line} faulted. A launch returns before its kernel runs, so the error \
                 surfaces at the next wait, and then in every call that needs the device"
            ));
        }
        let (status, failed) = match outcome {
            Ok(()) => (Status::Success, false),
            Err(Failure::Answer(status)) => (status, false),
            Err(Failure::Refused(status, why)) => {
                self.report(entry, status, &why);
                (status, true)
            }
            Err(Failure::Faulted(finding) | Failure::Fatal(finding)) => return Err(finding),
        };
        if self.host.is_recording() {
            self.call.trace_result(status.name(self.spelling), failed);
        }
        Ok(status)
    }

    fn check_device_works(&self) -> CallResult {
        if self.thread().runs_host_function {
            let why = "a host function runs inside its stream, so it may not call the runtime";
            return Status::NotPermitted.because(why);
        }
        let Some((status, line)) = self.context().fault else { return Ok(()) };
        status.because(format!("the device has been unusable since the kernel launched on line {line} faulted"))
    }

    /// Gives the current device's fault.
    async fn make_fault_stick(&self, finding: &Finding) -> Result<(Status, Line)> {
        let kernels = self.kernels();
        let line = finding.related_lines.first().copied().unwrap_or(finding.line);
        let faults = self.devices().filter_map(|device| Some((device, kernels.last_fault(device)?)));
        let mut faults: Vec<_> = faults.collect();
        // A wait for another device's stream fails too, and the thread must hear why.
        if faults.iter().all(|&(device, _)| device != self.device()) {
            faults.push((self.device(), faults.first().map_or(Fault::Trap, |&(_, fault)| fault)));
        }
        for (device, fault) in faults {
            let status = match fault {
                Fault::IllegalAddress => Status::IllegalAddress,
                Fault::MisalignedAddress => Status::MisalignedAddress,
                Fault::Assert => Status::Assert,
                Fault::Trap => Status::LaunchFailure,
            };
            self.context_of(device).fault.get_or_insert((status, line));
            // No later wait will work, so the device's other work ends here.
            self.wait_whatever_happens(device).await?;
        }
        self.host.excuse_leaks();
        Ok(self.context().fault.unwrap_or((Status::LaunchFailure, line)))
    }

    pub async fn wait_whatever_happens(&self, device: DeviceId) -> Result<()> {
        match self.host.wait_for_device(device, WaitKind::Device(device)).await {
            Err(finding) if finding.code != Code::LaunchFailed => Err(finding),
            _ => Ok(()),
        }
    }

    fn report(&self, entry: &Entry, status: Status, why: &str) {
        self.thread().last_error = status;
        let (api, error) = (self.spelling, status.name(self.spelling));
        let message = match &self.launching {
            Some(kernel) => format!(
                "`{kernel}` was not launched, with `{error}`: {why}. `<<<>>>` gives no result, so call \
                 `{api}GetLastError` after it"
            ),
            None => format!("`{api}{}` gave `{error}`: {why}", entry.name),
        };
        self.warn(Code::FailedCall, message);
    }

    pub fn warn(&self, code: Code, message: String) {
        self.host.warn(Finding::new(code, self.host.line(), message));
    }

    pub fn fatal<T>(&self, code: Code, message: impl Into<String>) -> CallResult<T> {
        Err(Failure::Fatal(Box::new(Finding::new(code, self.host.line(), message))))
    }

    pub fn session(&self) -> RefMut<'_, Session> {
        self.shared.borrow_mut()
    }

    pub fn thread(&self) -> RefMut<'_, Thread> {
        RefMut::map(self.session(), |session| session.threads.entry(self.host.thread_id()).or_default())
    }

    /// The thread's current device.
    pub fn device(&self) -> DeviceId {
        self.thread().device
    }

    pub fn context(&self) -> RefMut<'_, Context> {
        self.context_of(self.device())
    }

    pub fn context_of(&self, device: DeviceId) -> RefMut<'_, Context> {
        RefMut::map(self.session(), |session| session.contexts.entry(device).or_default())
    }

    pub fn last_error(&self, clears: bool) -> CallResult {
        let last = &mut self.thread().last_error;
        Err(Failure::Answer(if clears { std::mem::take(last) } else { *last }))
    }

    pub fn read<T: Pod>(&self, address: u32) -> CallResult<T> {
        require(address != 0, "a pointer that it must read is null")?;
        Ok(self.call.read(address)?)
    }

    /// The words of an array of the program's.
    pub fn read_list(&self, address: u32, count: u32) -> CallResult<Vec<u32>> {
        (0..count).map(|index| self.read(address.saturating_add(index.saturating_mul(4)))).collect()
    }

    /// Gives the program one of the call's results.
    pub fn give<T: Pod>(&self, address: u32, value: T) -> CallResult {
        self.check_out(address)?;
        self.give_if_asked(address, value)
    }

    pub fn give_if_asked<T: Pod>(&self, address: u32, value: T) -> CallResult {
        if address == 0 { Ok(()) } else { Ok(self.call.write(address, value)?) }
    }

    pub fn give_list(&self, address: u32, words: &[u32]) -> CallResult {
        self.check_out(address)?;
        Ok(self.call.write_bytes(address, bytemuck::cast_slice(words))?)
    }

    /// As much of the text as fits `room` bytes with its terminator.
    pub fn give_text(&self, address: u32, room: u32, text: &str) -> CallResult {
        self.check_out(address)?;
        require(room as i32 > 0, "there is no room for the text")?;
        let bytes: Vec<u8> = text.bytes().take(room as usize - 1).chain([0]).collect();
        Ok(self.call.write_bytes(address, &bytes)?)
    }

    pub fn check_out(&self, address: u32) -> CallResult {
        require(address != 0, "the pointer for its result is null. Pass a variable's address")
    }

    /// The name of the variable that a result goes into.
    pub fn name_at(&self, address: u32) -> Option<Name> {
        self.call.variable(address).map(|variable| variable.name)
    }

    /// Gives an object the name of the variable that its handle goes into.
    pub fn name(&self, object: Object, out: u32) -> Option<Name> {
        let name = self.name_at(out)?;
        self.host.log(|| Event::Named { object, name: name.clone() });
        Some(name)
    }
}
