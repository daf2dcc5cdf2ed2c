//! Events: waiting for them, and their status and times.

use super::Objects;
use super::failure::{Attempt, Failure, settle};
use crate::guest::Call;
use crate::runtime::{Command, Result};
use std::rc::Rc;

/// It is complete when all its commands are. A group with nothing to do has those that it would have waited for.
#[derive(Clone, Default)]
pub struct Event {
    pub commands: Rc<[Command]>,
    pub submitted_ns: u64,
}

impl Event {
    pub fn traced(&self) -> String {
        let numbers: Vec<String> = self.commands.iter().map(|command| format!("#{}", command.id().0)).collect();
        numbers.join(", ")
    }
}

pub async fn wait(call: &mut Call, event: u32, fault: u32) -> Result<()> {
    let event = call.state::<Objects>().events.get(call, event)?;
    call.trace("event::wait", || event.traced());
    let mut outcome: Attempt<()> = Ok(());
    for command in event.commands.iter() {
        match call.host().wait(command).await.map_err(Failure::from) {
            Err(Failure::Fatal(finding)) => return Err(finding),
            waited => outcome = outcome.and(waited),
        }
    }
    settle(call, fault, outcome)
}

/// Gives an `info::event_command_status`.
pub async fn status(call: &mut Call, event: u32) -> Result<u32> {
    const COMPLETE: u32 = 2;
    if event == 0 {
        return Ok(COMPLETE);
    }
    let event = call.state::<Objects>().events.get(call, event)?;
    for command in event.commands.iter() {
        if !call.host().done(command).await {
            return Ok(command.start_ns().is_some().into());
        }
    }
    Ok(COMPLETE)
}

pub async fn time(call: &mut Call, event: u32, moment: u32, address: u32) -> Result<()> {
    let Event { commands, submitted_ns } = call.state::<Objects>().events.get(call, event)?;
    let time_ns = match moment {
        0 => None,
        1 => commands.iter().filter_map(Command::start_ns).min(),
        _ => commands.iter().filter_map(Command::end_ns).max(),
    };
    call.write(address, time_ns.unwrap_or(0).max(submitted_ns))
}
