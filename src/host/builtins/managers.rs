//! Workspaces and networks.

use super::nothing;
use crate::host::arguments::{Argument, Arguments};
use crate::host::context::Context;
use crate::host::data::List;
use crate::host::error::Result;
use crate::host::handle::{Handle, View};
use crate::host::lifetime::Resource;
use crate::host::value::Value;
use crate::lang::Builtin;
use crate::managers::{Network, Networks, WorkList};
use crate::model::Name;

fn work(argument: Argument<'_>) -> Result<&WorkList> {
    match argument.value.handle() {
        Some(Handle::WorkList(work)) => Ok(work),
        _ => Err(argument.mismatch("a list of work items, as in `work(a: 640)`")),
    }
}

fn network(argument: Argument<'_>) -> Result<&Network> {
    match argument.value.handle() {
        Some(Handle::Network(network)) => Ok(&network.object),
        _ => Err(argument.mismatch("a network")),
    }
}

impl Context {
    /// `routine` is the function that makes the call, or empty at the top level.
    pub(super) async fn on_workspace(
        &self,
        builtin: Builtin,
        arguments: &Arguments<'_>,
        routine: &Name,
    ) -> Result<Value> {
        let (host, workspaces) = (&self.host, &self.run.managers.workspaces);
        let routine = (!routine.is_empty()).then(|| routine.clone());
        Ok(match (builtin, arguments.receiver.handle()) {
            (Builtin::Work, _) => {
                let items = arguments.options().map(|item| Ok((item.parameter().into(), item.quantity()?)));
                Handle::WorkList(WorkList::new(host, items.collect::<Result<_>>()?, routine)?).into()
            }
            (Builtin::Merge | Builtin::JoinWork, _) => {
                let first = arguments.required(0);
                let operands = [first].into_iter().chain(arguments.rest().iter().map(|value| first.part(value)));
                let lists: Vec<WorkList> = operands.map(|operand| work(operand).cloned()).collect::<Result<_>>()?;
                Handle::WorkList(match builtin {
                    Builtin::Merge => WorkList::merge(host, &lists, routine)?,
                    _ => WorkList::join(host, &lists, routine)?,
                })
                .into()
            }
            (Builtin::WorkBytes, Some(Handle::WorkList(work))) => Value::quantity(work.bytes()),
            (Builtin::Workspace, _) => {
                let workspace = workspaces.borrow(host, arguments.queue(), work(arguments.required(0))?).await?;
                Handle::Workspace(self.run.drop_queue.adopt(Resource::Workspace(workspace), self.host.site(), None))
                    .into()
            }
            (Builtin::Item, Some(Handle::Workspace(owner)))
                if let Resource::Workspace(workspace) = owner.resource() =>
            {
                let (name, element) = (arguments.required(0).text()?, arguments.required(1).element()?);
                let slice = workspace.item(host, &name, element, routine)?;
                View { slice, is_accessor: false, owner: None }.into()
            }
            _ => workspaces
                .set_block(host, arguments.queue(), &arguments.required(0).memory()?.slice)
                .await
                .map(nothing)?,
        })
    }

    pub(super) fn network(&self, arguments: &Arguments) -> Result<Value> {
        let widths = arguments.required(0);
        let Value::List(list) = widths.value else { return Err(widths.mismatch("a list of sizes")) };
        let widths = list.items().iter().map(|width| widths.part(width).quantity()).collect::<Result<_>>()?;
        let batch = arguments.option("batch").map_or(Ok(1), Argument::quantity)?;
        let seed = arguments.option("seed").map_or(Ok(0), Argument::integer)?;
        Ok(Handle::Network(Network::new(&self.host, widths, batch, seed.cast_unsigned())?.into()).into())
    }

    pub(super) async fn on_network(&self, builtin: Builtin, arguments: &Arguments<'_>) -> Result<Value> {
        let (host, networks) = (&self.host, &self.run.managers.networks);
        let given = || network(arguments.required(0));
        Ok(match (builtin, arguments.receiver.handle()) {
            (Builtin::Load, _) => {
                networks.load(host, given()?, arguments.flag("saturate", false)?).await.map(nothing)?
            }
            (Builtin::Evict, _) => networks.evict(host, given()?).await.map(nothing)?,
            (Builtin::Infer, _) => {
                let (input, output) = (arguments.required(1).memory()?, arguments.required(2).memory()?);
                networks.infer(host, given()?, &input.slice, &output.slice).await?.into()
            }
            (Builtin::NetworkDevices, Some(Handle::Network(network))) => {
                List::value(&self.run.meter, network.object.devices().into_iter().map(Value::Device).collect())?
            }
            _ => Value::Device(Networks::roomiest(host)),
        })
    }
}
