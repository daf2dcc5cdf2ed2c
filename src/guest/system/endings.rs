//! The ways in which host code ends before it returns.

use crate::guest::layout::{PLACE, STATE, state};
use crate::guest::{Guest, Import};
use crate::model::{Code, Finding};
use crate::runtime::Result;

pub fn imports() -> Vec<Import> {
    vec![
        Import::immediate("proc_exit", exit),
        Import::immediate("dagscope_place", |guest: &Guest| Ok(guest.memory().load::<u32>(PLACE))),
        Import::immediate("dagscope_crash", crash),
        Import::immediate("dagscope_uncaught", uncaught),
        Import::immediate("dagscope_failed_assertion", failed_assertion),
        Import::immediate("dagscope_fault", fault),
        Import::immediate("dagscope_stack_overflow", |guest: &Guest| Err::<(), _>(guest.stack_overflow())),
        Import::immediate("dagscope_cannot_stop", cannot_stop),
    ]
}

/// The error only stops the code, and is never shown.
fn exit(guest: &Guest, status: u32) -> Result<()> {
    guest.system.exit_status.update(|first| first.or(Some(status as u8)));
    guest.system.is_exiting.set(true);
    guest.fail(Code::Crash, "the program exited")
}

fn crash(guest: &Guest, message: u32) -> Result<()> {
    let message = guest.read_string(message)?;
    let Some((thrown, rest)) = message.split_once(" was thrown in -fno-exceptions mode") else {
        return guest.fail(Code::Crash, message.trim_end());
    };
    let message = format!(
        "the standard library throws `std::{thrown}`{rest}. In Dagscope, what its compiled part throws cannot be caught"
    );
    guest.fail(Code::Crash, message)
}

fn uncaught(guest: &Guest, type_name: u32, what: u32, thrown_at: u32) -> Result<()> {
    let mangled = format!("_ZTS{}", guest.read_string(type_name)?.trim_start_matches('*'));
    let name = cpp_demangle::Symbol::new(&mangled).ok().and_then(|symbol| symbol.demangle().ok()).unwrap_or(mangled);
    let name = name.trim_start_matches("typeinfo name for ").replace("__2::", "");
    let says = if what == 0 { String::new() } else { format!(": {}", guest.read_string(what)?) };
    let message = format!("nothing catches the `{name}` that is thrown here{says}");
    Err(Box::new(Finding::new(Code::Crash, guest.line_of(thrown_at), message)))
}

fn failed_assertion(guest: &Guest, expression: u32) -> Result<()> {
    let expression = guest.read_string(expression)?;
    if guest.values_unknown.get() {
        let note = format!("(the run ends at `assert({expression})`, which may only have failed for want of values)\n");
        guest.system.output.write(guest, true, note.as_bytes())?;
        return exit(guest, 0);
    }
    guest.fail(Code::Assertion, format!("`{expression}` is false"))
}

/// The shadow has refused an access.
fn fault(guest: &Guest, address: u32, place: u32, writes: bool) -> Result<()> {
    Err(guest.explain_access(address, writes, guest.line_of(place)))
}

fn cannot_stop(guest: &Guest) -> Result<()> {
    let what = match guest.memory().load(STATE) {
        state::THROWING => "throw an exception out",
        _ => "call the GPU runtime, take a lock, read the clock or wait",
    };
    let message = format!(
        "a function that the standard library calls back, such as the comparison of `qsort` or a method of a stream \
         buffer, cannot {what} in Dagscope"
    );
    guest.fail(Code::Unsupported, message)
}
