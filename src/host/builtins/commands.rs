//! Submitting commands, and waiting for them.

use super::nothing;
use crate::host::arguments::{Argument, Arguments};
use crate::host::context::Context;
use crate::host::error::{Error, Result, fail};
use crate::host::handle::{Handle, View};
use crate::host::machine::Machine;
use crate::host::value::Value;
use crate::kernel::{Kernel, Parameter, ParameterKind};
use crate::lang::Builtin;
use crate::model::{Code, Mode, Name};
use crate::runtime::{self, Command, Host, Options, Slice};
use smallvec::SmallVec;

pub fn request(mode: Mode, buffer: Argument) -> Result<Value> {
    Ok(Handle::Request(mode, buffer.buffer()?.clone()).into())
}

fn launch_size(over: Argument) -> Result<[u64; 3]> {
    let Value::List(list) = over.value else { return Ok([over.quantity()?, 1, 1]) };
    let (sides, mut size) = (list.items(), [1; 3]);
    if !(1..=size.len()).contains(&sides.len()) {
        return fail(Code::InvalidValue, format!("{over} has one to three sizes, not {}", sides.len()));
    }
    for (size, side) in size.iter_mut().zip(sides.iter()) {
        *size = over.part(side).quantity()?;
    }
    Ok(size)
}

/// An unknown scalar goes as 0, as it is only met where no kernel runs.
#[inline]
fn kernel_argument(kernel: &Kernel, parameter: &Parameter, value: &Value) -> Result<runtime::Argument> {
    let argument = Argument::new(value, &kernel.name, &parameter.name);
    Ok(match parameter.kind {
        ParameterKind::Scalar(element) => runtime::Argument::Scalar(argument.word(element)?.unwrap_or(0)),
        ParameterKind::Array(_) => runtime::Argument::Array(argument.memory()?.slice.clone()),
    })
}

impl Context {
    /// The command that a wait on an event refers to.
    fn awaited(&self, event: &Value) -> Option<Command> {
        match event.handle()? {
            Handle::Event(command) => Some(command.clone()),
            Handle::ReusableEvent(event) => Some(self.host.awaited_record(&event.object)),
            _ => None,
        }
    }

    fn event(&self, argument: Argument) -> Result<Command> {
        self.awaited(argument.value).ok_or_else(|| argument.mismatch("an event"))
    }

    fn options(&self, arguments: &Arguments) -> Result<Options> {
        let mut options = Options::default();
        for option in arguments.options() {
            match (option.parameter(), option.value) {
                ("after", Value::List(events)) => {
                    options.after =
                        events.items().iter().map(|event| self.event(option.part(event))).collect::<Result<_>>()?;
                }
                ("after", _) => options.after.push(self.event(option)?),
                ("name", _) => options.name = Some(option.label()?),
                ("cost", _) => options.cost = Some(option.duration()?),
                ("fail", _) => options.fail = option.boolean()?,
                _ => {}
            }
        }
        Ok(options)
    }

    pub(super) async fn submit(&self, builtin: Builtin, arguments: &Arguments<'_>) -> Result<Value> {
        let (queue, options) = (arguments.queue(), self.options(arguments)?);
        let slice = |position| arguments.required(position).memory().map(|view| &view.slice);
        let command = match builtin {
            Builtin::Launch => {
                let Some(Handle::Call(call)) = arguments.required(0).value.handle() else {
                    return Err(arguments.required(0).mismatch("a kernel with its arguments, as in `scale(2.0, x)`"));
                };
                let over = arguments.option("over").map(launch_size).transpose()?;
                let kernel = &self.run.code.kernels[call.kernel as usize].kernel;
                let mut passed = SmallVec::<[_; 4]>::new();
                for (parameter, value) in kernel.parameters.iter().zip(&call.arguments) {
                    passed.push(kernel_argument(kernel, parameter, value)?);
                }
                self.host.launch(queue, kernel, &passed, over, &options).await
            }
            Builtin::Copy => self.host.copy(queue, slice(0)?, slice(1)?, &options).await,
            Builtin::Fill => {
                let value = arguments.required(1).word(slice(0)?.element())?;
                self.host.fill(queue, slice(0)?, value.unwrap_or(0), &options).await
            }
            Builtin::Prefetch => self.host.prefetch(queue, slice(0)?, &options).await,
            Builtin::Barrier => self.host.barrier(queue, &options).await,
            _ => return Box::pin(self.host_task(arguments, options)).await,
        };
        Ok(command?.into())
    }

    /// A request does not keep its buffer alive: as in SYCL, the buffer's death waits for the task.
    async fn host_task(&self, arguments: &Arguments<'_>, mut options: Options) -> Result<Value> {
        let function = arguments.required(0);
        let signature = match *function.value {
            Value::Function(function) => &self.run.code.functions[function as usize].signature,
            Value::Builtin(builtin) => &builtin.entry().signature,
            _ => return Err(function.mismatch("a function, without parentheses")),
        };
        signature.check(arguments.rest().len(), &[])?;
        options.name.get_or_insert_with(|| signature.name.clone());
        let mut buffers = Vec::new();
        let mut split = |value: &Value| match value.handle() {
            Some(Handle::Request(mode, view)) => {
                buffers.push((view.slice.clone(), *mode));
                None
            }
            _ => Some(value.clone()),
        };
        let values: Vec<_> = arguments.rest().iter().map(&mut split).collect();
        let (run, function) = (self.run.clone(), function.value.clone());
        let body = async move |host: Host, accessors: Vec<Slice>| {
            let mut accessors =
                accessors.into_iter().map(|slice| View { slice, is_accessor: true, owner: None }.into());
            let values = values.into_iter().filter_map(|value| value.or_else(|| accessors.next())).collect();
            Context { host, run }.run_task(&function, values).await
        };
        Ok(self.host.host_task(arguments.queue(), &buffers, &options, body).await?.into())
    }

    async fn run_task(&self, function: &Value, values: Vec<Value>) -> runtime::Result<()> {
        let site = self.host.site();
        let located = |Error { mut finding, .. }| {
            finding.line = site.line;
            finding
        };
        match *function {
            Value::Function(function) => Machine::new(self.clone()).run(function, values.clone(), site.line).await?,
            Value::Builtin(builtin) => {
                let entry = builtin.entry();
                let arguments = Arguments {
                    signature: &entry.signature,
                    receiver: function,
                    positional: &values,
                    names: &[],
                    named: &[],
                };
                Box::pin(self.call(entry, &arguments, &Name::default())).await.map_err(located)?;
            }
            _ => unreachable!("it was checked at submission"),
        }
        self.host.end_task();
        drop(values);
        self.destroy_dropped(Some(site)).await.map_err(located)
    }

    pub(super) async fn synchronise(&self, builtin: Builtin, arguments: &Arguments<'_>) -> Result<Value> {
        let own_command = || self.awaited(arguments.receiver).expect("the receiver is an event");
        Ok(match builtin {
            Builtin::WaitQueue => self.host.wait_queue(arguments.queue()).await.map(nothing)?,
            Builtin::WaitEvent => self.host.wait(&own_command()).await.map(nothing)?,
            Builtin::Done => Value::Bool(match arguments.receiver.handle() {
                Some(Handle::ReusableEvent(event)) if event.object.latest().is_none() => true,
                _ => self.host.done(&own_command()).await,
            }),
            Builtin::Elapsed => {
                Value::Int(self.host.elapsed(&self.event(arguments.required(0))?, &self.event(arguments.required(1))?)?)
            }
            Builtin::Record => {
                let Some(Handle::ReusableEvent(event)) = arguments.required(0).value.handle() else {
                    return Err(arguments.required(0).mismatch("a reusable event, from `event(device)`"));
                };
                self.host.record(arguments.queue(), &event.object).await?.into()
            }
            _ => self.host.wait_event(arguments.queue(), &self.event(arguments.required(0))?).await?.into(),
        })
    }
}
