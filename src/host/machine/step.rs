//! What each operation does.

use super::guards::GuardKind;
use super::{ITERATIONS_PER_TURN, Machine, Pause};
use crate::host::data::List;
use crate::host::error::{Error, Result, fail};
use crate::host::handle::Handle;
use crate::host::value::Value;
use crate::host::{indexing, operators};
use crate::lang::bytecode::{Address, CallSite, Operation};
use crate::lang::syntax::Binary;
use crate::model::{Code, Finding};

impl Machine {
    /// Runs the operations that need nothing of the runtime.
    pub(super) fn run_until_pause(&mut self) -> Result<Pause> {
        let (code, run) = (self.code.clone(), self.context.run.clone());
        loop {
            if run.drop_queue.has_dropped() {
                return Ok(Pause::Dropped);
            }
            self.run_arithmetic(&run);
            let operation = &code.operations[self.frame.next as usize];
            self.frame.next += 1;
            let is_done = match *operation {
                Operation::Statement | Operation::Repeat(_) | Operation::Spawn(_) => false,
                Operation::Binary(operator) => self.binary(operator)?,
                Operation::Index => self.index()?,
                Operation::SetIndex => self.set_index()?,
                Operation::Next(slot, end) => self.next_item(slot, end),
                Operation::Call(site) => self.call(&code.calls[site as usize])?,
                Operation::Member(site) => {
                    let site = &code.calls[site as usize];
                    self.call_at_once(self.called_member(site)?, site)?
                }
                Operation::Return if !self.leave_function() => return Ok(Pause::Returned),
                Operation::Return => true,
                _ => self.plain(operation).map(|()| true)?,
            };
            if !is_done {
                return Ok(Pause::Awaiting(*operation));
            }
        }
    }

    /// Finishes an operation that [`Machine::run_until_pause`] could not.
    pub(super) async fn complete(&mut self, operation: Operation) -> Result<()> {
        let code = self.code.clone();
        if let Operation::Statement = operation {
            return self.context.begin_statement(self.site(), self.callers.len() as u32).await;
        }
        self.context.host.set_site(self.site());
        match (operation, &self.stack[..]) {
            (Operation::Repeat(start), _) => {
                self.iterations = (self.iterations + 1) % ITERATIONS_PER_TURN;
                self.context.end_iteration(self.iterations == 0).await?;
                self.frame.next = start;
            }
            (Operation::Binary(operator), [.., left, right]) => {
                let (left, right) = (self.context.contents(left).await?, self.context.contents(right).await?);
                self.replace_top(2, operators::binary(operator, &left, &right, &self.context.run.meter)?);
            }
            (Operation::Index, [.., Value::Memory(view), index]) => {
                let element = self.context.load(view, index).await?;
                self.replace_top(2, element);
            }
            (Operation::SetIndex, [.., Value::Memory(view), index, value]) => {
                self.context.store(view, index, value).await?;
                self.stack.truncate(self.stack.len() - 3);
            }
            (Operation::Next(slot, _), stack) => {
                let [Value::Memory(view), Value::Int(next), ..] = &stack[self.frame.base + slot as usize..] else {
                    unreachable!("only a loop over memory needs the runtime")
                };
                let element = self.context.load(view, &Value::Int(next - 1)).await?;
                self.stack.push(element);
            }
            (Operation::Call(site) | Operation::Member(site), _) => {
                let site = &code.calls[site as usize];
                let entry = if site.members.is_empty() { self.called_builtin(site) } else { self.called_member(site) };
                self.call_builtin(entry?, site).await?;
            }
            (Operation::Spawn(function), _) => {
                let slots = self.share(&code.functions[function as usize].captures);
                let thread = self.context.spawn(function, slots)?;
                self.stack.push(thread);
            }
            _ => unreachable!("{operation:?} needs nothing of the runtime"),
        }
        Ok(())
    }

    #[inline(always)]
    fn plain(&mut self, operation: &Operation) -> Result<()> {
        match *operation {
            Operation::Constant(index) => self.stack.push(self.context.run.constants[index as usize].clone()),
            Operation::Pop => self.discard_result(),
            Operation::DuplicatePair => self.stack.extend_from_within(self.stack.len() - 2..),
            Operation::List(count) => {
                let items = self.stack.split_off(self.stack.len() - count as usize);
                self.stack.push(List::value(&self.context.run.meter, items)?);
            }
            Operation::Load(variable) => {
                let value = self.load(variable)?;
                self.stack.push(value);
            }
            Operation::LoadCallee(variable, hidden) => {
                let own = self.with_variable(variable, |value| value.is_callable().then(|| value.clone()));
                self.stack.push(own.unwrap_or_else(|| self.context.run.constants[hidden as usize].clone()));
            }
            Operation::Define(variable) => self.define(variable),
            Operation::Store(variable) => self.store(variable)?,
            Operation::Update(variable, operator) => self.update(variable, operator)?,
            Operation::Take(variable) => self.take(variable)?,
            Operation::Clear(first_slot, end_slot) => self.clear(first_slot, end_slot),
            Operation::Unary(operator) => *self.top() = operators::unary(operator, self.top())?,
            Operation::BinaryWith(operator, right) => self.apply(operator, &Value::Int(right.into()))?,
            Operation::Slice => {
                let [.., whole, start, end] = &self.stack[..] else { unreachable!("the compiler balances the stack") };
                let slice = indexing::slice_of(whole, &operators::range(start, end)?, &self.context.run.meter)?;
                self.replace_top(3, slice);
            }
            Operation::TakeIndex => {
                let (index, list) = (self.pop(), self.pop());
                if let Value::List(list) = list {
                    indexing::replace_item(&list, &index, Value::Nothing)?;
                }
                self.stack.push(Value::Nothing);
            }
            Operation::JumpUnless(to) => {
                let condition = self.pop();
                let truth = condition.truth().ok_or_else(|| condition.mismatch(&"this condition", "a boolean"))?;
                if !truth {
                    self.frame.next = to;
                }
            }
            Operation::ShortCircuit(decisive, to) => {
                if self.top().truth() == Some(decisive) {
                    *self.top() = Value::Bool(decisive);
                    self.frame.next = to;
                }
            }
            Operation::Iterate(slot) => self.begin_loop(slot)?,
            Operation::Fail(fault) => {
                let (code, message) = &self.code.faults[fault as usize];
                return fail(*code, message);
            }
            Operation::Try { first_slot, catch } => self.open_guard(GuardKind::Try { first_slot, catch }),
            Operation::BeginSizeQuery => {
                self.context.run.managers.workspaces.begin_size_query(&self.context.host);
                self.open_guard(GuardKind::SizeQuery);
            }
            Operation::Leave => {
                let result = self.close_guard();
                self.stack.push(result);
            }
            Operation::Abandon => drop(self.close_guard()),
            _ => unreachable!("{operation:?} is run elsewhere"),
        }
        Ok(())
    }

    /// `k(x)` only gathers a kernel's arguments, so as a statement it does nothing.
    #[inline(always)]
    fn discard_result(&mut self) {
        if let Some(Handle::Call(call)) = self.pop().handle()
            && matches!(self.code.operations[self.frame.next as usize - 2], Operation::Call(_))
        {
            let name = &self.code.kernels[call.kernel as usize].signature.name;
            let message =
                format!("`{name}(...)` alone runs nothing. Give it to a queue, as in `q.launch({name}(...))`");
            self.context.host.warn(Finding::new(Code::UnlaunchedKernel, self.site().line, message));
        }
    }

    fn apply(&mut self, operator: Binary, right: &Value) -> Result<()> {
        let left = self.stack.last_mut().expect("the compiler balances the stack");
        *left = operators::binary(operator, left, right, &self.context.run.meter)?;
        Ok(())
    }

    // Each of the functions below gives false if it needs the runtime to do its work.

    #[inline(always)]
    fn binary(&mut self, operator: Binary) -> Result<bool> {
        let has_contents = |value: &Value| match value {
            Value::Memory(view) => view.is_on_host(),
            other => matches!(other, Value::List(_)),
        };
        if let (Binary::Equal | Binary::NotEqual, [.., left, right]) = (operator, &self.stack[..])
            && (matches!(left, Value::Memory(_)) || matches!(right, Value::Memory(_)))
            && has_contents(left)
            && has_contents(right)
        {
            return Ok(false);
        }
        let right = self.pop();
        self.apply(operator, &right).map(|()| true)
    }

    fn index(&mut self) -> Result<bool> {
        let [.., whole, index] = &self.stack[..] else { unreachable!("the compiler balances the stack") };
        let part = indexing::part_of(whole, index, &self.context.run.meter)?;
        Ok(part.map(|part| self.replace_top(2, part)).is_some())
    }

    fn set_index(&mut self) -> Result<bool> {
        match &self.stack[self.stack.len() - 3..] {
            [Value::Memory(_), ..] => return Ok(false),
            [whole @ Value::List(list), index, value] => {
                indexing::replace_item(list, index, value.clone())?;
                self.check_list_change(whole, Some(index));
            }
            operands => return fail(Code::Type, format!("{} has no items to assign to", operands[0].kind())),
        }
        self.stack.truncate(self.stack.len() - 3);
        Ok(true)
    }

    fn begin_loop(&mut self, slot: u32) -> Result<()> {
        let (items, first) = match self.pop() {
            Value::Range(range) => (Value::Int(range.end), range.start),
            items @ (Value::List(_) | Value::Memory(_)) => (items, 0),
            other => {
                return Err(Error::new(Code::Type, format!("`for` runs over a range or list, not {}", other.kind())));
            }
        };
        let position = self.frame.base + slot as usize;
        (self.stack[position], self.stack[position + 1]) = (items, Value::Int(first));
        Ok(())
    }

    #[inline(always)]
    fn next_item(&mut self, slot: u32, end: Address) -> bool {
        let [items, Value::Int(next), ..] = &mut self.stack[self.frame.base + slot as usize..] else {
            unreachable!("a loop keeps its position beside its items")
        };
        let item = match items {
            Value::List(list) if let Some(item) = list.items().get(*next as usize) => item.clone(),
            Value::Memory(view) if (*next as u64) < view.slice.len() => {
                *next += 1;
                return false;
            }
            _ => {
                self.frame.next = end;
                return true;
            }
        };
        *next += 1;
        self.stack.push(item);
        true
    }

    #[inline]
    fn call(&mut self, site: &CallSite) -> Result<bool> {
        match self.stack[self.callee_position(site)] {
            Value::Function(function) => self.call_function(function, site)?,
            Value::Kernel(kernel) => self.call_kernel(kernel, site)?,
            _ => return self.call_at_once(self.called_builtin(site)?, site),
        }
        Ok(true)
    }
}
