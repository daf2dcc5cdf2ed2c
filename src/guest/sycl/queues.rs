//! Queues, and the command groups that are submitted to them.

use super::buffers::required;
use super::devices::{Limits, device_at};
use super::events::Event;
use super::failure::{Attempt, settle};
use super::structs::{Action, CommandGroup, Requirement, read_list, valid};
use super::{Objects, launch, transfer};
use crate::guest::Call;
use crate::model::{Mode, Name};
use crate::runtime::{Command, Options, Queue, QueueKind, Result, Slice, Submission, TaskBody};
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone)]
pub struct QueueEntry {
    pub queue: Queue,
    pub limits: Limits,
    name: Name,
    is_profiled: bool,
    /// Its latest command, if it is in order.
    last: Rc<RefCell<Option<Command>>>,
}

pub async fn create(
    call: &mut Call,
    address: u32,
    device: u32,
    in_order: bool,
    is_profiled: bool,
    variable: u32,
) -> Result<()> {
    let device = device_at(call, device)?;
    let spec = call.host().device(device);
    let (kind, property) = if in_order { (QueueKind::InOrder, ", in_order") } else { (QueueKind::OutOfOrder, "") };
    call.trace("queue", || format!("{}{property}", spec.name));
    let queue = call.host().queue(device, kind);
    let name = call.variable(variable).map(|variable| variable.name);
    if let Some(name) = &name {
        call.host().name_queue(&queue, name);
    }
    let name = name.unwrap_or_else(|| format!("queue {} of {}", queue.number(), spec.name).into());
    let entry = QueueEntry { queue, limits: Limits::of(&spec), name, is_profiled, last: Rc::default() };
    call.state::<Objects>().queues.insert(address, entry);
    Ok(())
}

pub async fn release(call: &mut Call, address: u32) -> Result<()> {
    call.state::<Objects>().queues.remove(call, address).map(drop)
}

pub async fn wait(call: &mut Call, address: u32, fault: u32) -> Result<()> {
    let entry = call.state::<Objects>().queues.get(call, address)?;
    call.trace("queue::wait", || entry.name.to_string());
    let waited = call.host().wait_queue(&entry.queue).await;
    settle(call, fault, waited.map_err(Into::into))
}

pub async fn is_idle(call: &mut Call, address: u32) -> Result<u32> {
    let entry = call.state::<Objects>().queues.get(call, address)?;
    Ok(match entry.queue.unfinished() {
        Some(command) => call.host().done(&command).await.into(),
        // Nothing is left to wait for, but the thread learns that.
        None => call.host().wait_queue(&entry.queue).await.map(|()| 1)?,
    })
}

pub async fn submit(call: &mut Call, group: u32, event: u32, error: u32) -> Result<()> {
    let submitted = submit_group(call, group).await.map(|submitted| {
        call.trace_result(submitted.traced(), false);
        call.state::<Objects>().events.insert(event, submitted);
    });
    settle(call, error, submitted)
}

async fn submit_group(call: &Call, group: u32) -> Attempt<Event> {
    let (objects, group) = (call.state::<Objects>(), call.read::<CommandGroup>(group)?);
    let (entry, action) = (objects.queues.get(call, group.queue)?, valid(call, Action::from_repr(group.action))?);
    let requirements: Vec<Requirement> = read_list(call, group.requirements, group.requirement_count)?;
    let buffers = requirements.iter().map(|wanted| required(call, wanted)).collect::<Result<Vec<_>>>()?;
    let mut options = Options::default();
    for event in read_list::<u32>(call, group.events, group.event_count)? {
        options.after.extend_from_slice(&objects.events.get(call, event)?.commands);
    }
    options.after.sort_by_key(Command::id);
    options.after.dedup();

    let label = launch::label(call, &group, action)?;
    call.trace("queue::submit", || format!("{}, {label}", entry.name));
    let submissions = match action {
        Action::None => Vec::new(),
        Action::SingleTask | Action::RangeKernel | Action::NdRangeKernel | Action::HierarchicalKernel => {
            vec![launch::kernel(call, &entry, &group, action, label, &requirements, buffers)?]
        }
        Action::HostTask => vec![host_task(call, &group, buffers)],
        Action::Copy => transfer::copy(call, &group.to, &group.from)?,
        Action::Fill => transfer::fill(call, &group)?,
        Action::Prefetch => transfer::prefetch(call, &group.from, entry.queue.device())?,
        Action::UpdateHost => transfer::update_host(call, &group.from)?,
        Action::Barrier => vec![Submission::Barrier],
        Action::WaitForEvents => vec![Submission::WaitEvent],
    };

    // Reading the clock counts as a reason for the last wait, so it is read only where the program can ask for it.
    let submitted_ns = if entry.is_profiled { call.host().now() } else { 0 };
    let mut commands = Vec::new();
    for submission in &submissions {
        commands.push(call.host().submit(&entry.queue, submission, &options).await?);
    }
    if commands.is_empty() {
        commands = options.after.into_iter().chain(entry.last.borrow().clone()).collect();
    } else if entry.queue.kind() == QueueKind::InOrder {
        entry.last.replace(commands.last().cloned());
    }
    Ok(Event { commands: commands.into(), submitted_ns })
}

/// Its accessors need no addresses, since they point at the host's copies from the start.
fn host_task(call: &Call, group: &CommandGroup, buffers: Vec<(Slice, Mode)>) -> Submission<'static> {
    let (guest, entry, closure) = (call.guest(), group.entry, group.data);
    let body: TaskBody = Rc::new(move |host, _| {
        let guest = guest.clone();
        Box::pin(async move { guest.run_function(host, entry, &[closure]).await.map(drop) })
    });
    Submission::HostTask { buffers, body }
}
