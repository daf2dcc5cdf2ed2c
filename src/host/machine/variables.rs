//! Reading and writing variables, wherever they live.

use super::Machine;
use crate::host::error::{Error, Result};
use crate::host::operators;
use crate::host::task_changes::Part;
use crate::host::value::Value;
use crate::lang::bytecode::Variable;
use crate::lang::syntax::Binary;
use crate::model::Code;
use std::cell::RefCell;
use std::rc::Rc;

impl Machine {
    #[inline(always)]
    pub(super) fn with_variable<T>(&mut self, variable: Variable, action: impl FnOnce(&mut Value) -> T) -> T {
        let (mut globals, mut shared);
        let place = if variable.global {
            globals = self.context.run.globals.borrow_mut();
            &mut globals[variable.slot as usize]
        } else {
            match &mut self.stack[self.frame.base + variable.slot as usize] {
                Value::Shared(cell) => {
                    shared = cell.borrow_mut();
                    &mut *shared
                }
                own => own,
            }
        };
        action(place)
    }

    #[inline(always)]
    pub(super) fn load(&mut self, variable: Variable) -> Result<Value> {
        let value = self.with_variable(variable, |value| value.clone());
        match value {
            Value::Unset | Value::Dropped => Err(self.missing(variable, &value)),
            _ => Ok(value),
        }
    }

    #[cold]
    fn missing(&self, variable: Variable, value: &Value) -> Error {
        let name = &self.code.names[variable.name as usize];
        let message = match value {
            Value::Dropped => format!("`{name}` is gone, by `drop` or at the program's end; use it before that"),
            _ => format!("`{name}` has no value yet, as its `let` has not run; move that up"),
        };
        Error::new(Code::Name, message)
    }

    #[inline(always)]
    pub(super) fn define(&mut self, variable: Variable) {
        let value = self.pop();
        self.label(variable, &value);
        if variable.global {
            self.with_variable(variable, |place| *place = value);
        } else {
            self.stack[self.frame.base + variable.slot as usize] = value;
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, variable: Variable) -> Result<()> {
        let value = self.pop();
        self.label(variable, &value);
        self.check_variable_change(variable);
        let stored = self.with_variable(variable, |place| (!matches!(place, Value::Unset)).then(|| *place = value));
        stored.ok_or_else(|| self.missing(variable, &Value::Unset))
    }

    #[inline(always)]
    pub(super) fn update(&mut self, variable: Variable, operator: Binary) -> Result<()> {
        let right = self.pop();
        let result = operators::binary(operator, &self.load(variable)?, &right, &self.context.run.meter)?;
        self.check_variable_change(variable);
        self.with_variable(variable, |place| *place = result);
        Ok(())
    }

    #[inline(always)]
    fn check_variable_change(&self, Variable { global, slot, name }: Variable) {
        if self.runs_task && global {
            let (changes, what) =
                (&self.context.run.global_changes, || format!("`{}`", self.code.names[name as usize]));
            self.context.check_change(changes, Part::At(slot as usize), self.site().line, what);
        }
    }

    /// `index` is that of the item that is replaced, if the list keeps its length.
    #[inline(always)]
    pub(super) fn check_list_change(&self, list: &Value, index: Option<&Value>) {
        if let (true, Value::List(list)) = (self.runs_task, list) {
            let (part, what) = match index.and_then(Value::number) {
                Some(position) => (Part::At(position as usize), "the same item of "),
                None => (Part::Length, ""),
            };
            let name = || list.name.get().map_or("one list".into(), |name| format!("`{name}`"));
            self.context.check_change(&list.task_changes, part, self.site().line, || format!("{what}{}", name()));
        }
    }

    pub(super) fn take(&mut self, variable: Variable) -> Result<()> {
        self.load(variable)?;
        self.with_variable(variable, |place| *place = Value::Dropped);
        self.stack.push(Value::Nothing);
        Ok(())
    }

    #[inline(always)]
    fn label(&self, variable: Variable, value: &Value) {
        if let Value::Memory(_) | Value::Handle(_) | Value::List(_) = value {
            self.context.label(value, &self.code.names[variable.name as usize]);
        }
    }

    /// The first slots of a new thread's frame, which shares the variables that it captures.
    pub(super) fn share(&mut self, captures: &[u32]) -> Vec<Value> {
        let mut slots = vec![Value::Unset; captures.last().map_or(0, |&last| last as usize + 1)];
        for &slot in captures {
            let own = &mut self.stack[self.frame.base + slot as usize];
            if !matches!(own, Value::Shared(_)) {
                *own = Value::Shared(Rc::new(RefCell::new(std::mem::take(own))));
            }
            slots[slot as usize] = own.clone();
        }
        slots
    }
}
