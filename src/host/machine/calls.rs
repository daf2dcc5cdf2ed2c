//! Calls of functions, kernels and built-ins.

use super::{Frame, Machine};
use crate::host::arguments::Arguments;
use crate::host::error::{Error, Result, fail};
use crate::host::handle::{Handle, KernelCall};
use crate::host::value::Value;
use crate::lang::bytecode::{Bytecode, CallSite};
use crate::lang::{Builtin, Entry, Signature};
use crate::model::{Code, Line, Mode};

impl Machine {
    /// Makes `function` the running one, with its slots from `base` on.
    pub(super) fn enter(&mut self, function: u32, base: usize, calling_line: Line) -> Result<()> {
        let callee = &self.code.functions[function as usize];
        let end = base + callee.slots as usize;
        self.stack_charge.cover(2 * (end * size_of::<Value>() + self.callers.len() * size_of::<Frame>()) as u64)?;
        self.stack.resize_with(end, || Value::Unset);
        self.frame = Frame { function, next: callee.entry, base, calling_line };
        if callee.entry >= self.code.library_end {
            for (name, value) in callee.signature.parameters.iter().zip(&self.stack[base..]) {
                self.context.label(value, name);
            }
        }
        Ok(())
    }

    /// Where the callee or receiver lies, under its arguments.
    #[inline]
    pub(super) fn callee_position(&self, site: &CallSite) -> usize {
        self.stack.len() - site.names.len() - site.positional as usize - 1
    }

    pub(super) fn call_function(&mut self, function: u32, site: &CallSite) -> Result<()> {
        let base = self.callee_position(site) + 1;
        let signature = &self.code.functions[function as usize].signature;
        signature.check(site.positional as usize, &site.names)?;
        let limit = self.context.run.limits.call_depth;
        if self.callers.len() as u64 >= limit {
            let message = format!("calls are nested past the limit of {limit}; does `{}` ever return?", signature.name);
            return fail(Code::Limit, message);
        }
        self.order_arguments(site, |code| &code.functions[function as usize].signature);
        let caller = self.frame;
        self.enter(function, base, self.site().line)?;
        self.callers.push(caller);
        Ok(())
    }

    /// `k(arguments)`, which only gathers them for a launch.
    pub(super) fn call_kernel(&mut self, kernel: u32, site: &CallSite) -> Result<()> {
        let first = self.callee_position(site) + 1;
        let signature = &self.code.kernels[kernel as usize].signature;
        signature.check(site.positional as usize, &site.names)?;
        let is_passable = |value: &Value| matches!(value, Value::Memory(_)) || value.is_numeric();
        if let Some(other) = self.stack[first..].iter().find(|value| !is_passable(value)) {
            return fail(
                Code::Type,
                format!("kernel `{}` takes numbers and memory, not {}", signature.name, other.kind()),
            );
        }
        self.order_arguments(site, |code| &code.kernels[kernel as usize].signature);
        let arguments = self.stack.drain(first..).collect();
        *self.top() = Handle::Call(KernelCall { kernel, arguments }).into();
        Ok(())
    }

    /// Puts named arguments in the order of their parameters.
    #[inline]
    fn order_arguments(&mut self, site: &CallSite, signature: impl FnOnce(&Bytecode) -> &Signature) {
        if !site.names.is_empty() {
            let mut named = self.stack.split_off(self.stack.len() - site.names.len());
            let position = |parameter| site.names.iter().position(|name| name == parameter);
            let positions = signature(&self.code).parameters[site.positional as usize..].iter().filter_map(position);
            self.stack.extend(positions.map(|position| std::mem::take(&mut named[position])));
        }
    }

    /// Says whether there was a caller to return to.
    #[inline]
    pub(super) fn leave_function(&mut self) -> bool {
        let result = self.pop();
        self.close_own_guards();
        let Some(caller) = self.callers.pop() else {
            self.stack.clear();
            return false;
        };
        self.stack.truncate(self.frame.base - 1);
        self.stack.push(result);
        self.frame = caller;
        true
    }

    fn arguments<'a>(&'a self, signature: &'a Signature, site: &'a CallSite) -> Arguments<'a> {
        let position = self.callee_position(site);
        let (positional, named) = self.stack[position + 1..].split_at(site.positional as usize);
        Arguments { signature, receiver: &self.stack[position], positional, names: &site.names, named }
    }

    /// Puts a call's result in the place of its callee and arguments.
    #[inline]
    fn finish_call(&mut self, site: &CallSite, result: Value) {
        self.replace_top(site.positional as usize + site.names.len() + 1, result);
    }

    /// The built-in that a call which is not of a function or kernel stands for.
    pub(super) fn called_builtin(&self, site: &CallSite) -> Result<&'static Entry> {
        let builtin = match &self.stack[self.callee_position(site)] {
            Value::Builtin(builtin) => *builtin,
            Value::Mode(Mode::Read) => Builtin::Read,
            Value::Mode(Mode::Write) => Builtin::Write,
            Value::Mode(Mode::ReadWrite) => Builtin::ReadWrite,
            Value::Mode(Mode::NoInit) => Builtin::NoInit,
            other => return fail(Code::Type, format!("{} cannot be called", other.kind())),
        };
        let entry = builtin.entry();
        entry.signature.check(site.positional as usize, &site.names)?;
        Ok(entry)
    }

    /// The compiler has checked a member's arguments already.
    pub(super) fn called_member(&self, site: &CallSite) -> Result<&'static Entry> {
        let receiver = &self.stack[self.callee_position(site)];
        let kind = receiver.receiver();
        site.members.iter().copied().find(|entry| entry.receiver == kind).ok_or_else(|| {
            let usages: Vec<_> = site.members.iter().map(|entry| format!("`{}`", entry.builtin.usage())).collect();
            let name = site.members.first().map_or("", |entry| entry.name());
            Error::new(
                Code::Type,
                format!("{} has no `{name}`; it is used as in {}", receiver.kind(), usages.join(" or ")),
            )
        })
    }

    /// False if the built-in needs the runtime, and so has not been called.
    #[inline]
    pub(super) fn call_at_once(&mut self, entry: &'static Entry, site: &CallSite) -> Result<bool> {
        if matches!(entry.builtin, Builtin::Push | Builtin::Pop) {
            self.check_list_change(&self.stack[self.callee_position(site)], None);
        }
        let result = self.context.call_at_once(entry.builtin, &self.arguments(&entry.signature, site)).transpose()?;
        Ok(result.map(|result| self.finish_call(site, result)).is_some())
    }

    pub(super) async fn call_builtin(&mut self, entry: &'static Entry, site: &CallSite) -> Result<()> {
        let routine = &self.code.functions[self.frame.function as usize].signature.name;
        let result = self.context.call(entry, &self.arguments(&entry.signature, site), routine).await?;
        self.finish_call(site, result);
        self.context.run.meter.elsewhere.set(self.context.host.real_bytes());
        Ok(())
    }
}
