//! `try` and `workspace_size` blocks, and unwinding to them.

use super::Machine;
use crate::host::data::Text;
use crate::host::error::Error;
use crate::host::value::Value;
use crate::lang::bytecode::Address;
use crate::model::Finding;

pub struct Guard {
    kind: GuardKind,
    /// How many callers its frame has.
    depth: usize,
    stack_len: usize,
}

pub enum GuardKind {
    Try { first_slot: u32, catch: Address },
    SizeQuery,
}

impl Machine {
    pub(super) fn open_guard(&mut self, kind: GuardKind) {
        self.guards.push(Guard { kind, depth: self.callers.len(), stack_len: self.stack.len() });
    }

    /// Ends the innermost block, and gives its result.
    pub(super) fn close_guard(&mut self) -> Value {
        let guard = self.guards.pop().expect("the compiler balances guards");
        self.stack.truncate(guard.stack_len);
        match guard.kind {
            GuardKind::Try { .. } => Text::literal("ok"),
            GuardKind::SizeQuery => {
                Value::quantity(self.context.run.managers.workspaces.end_size_query(&self.context.host))
            }
        }
    }

    /// Ends the blocks that a `return` leaves.
    #[inline]
    pub(super) fn close_own_guards(&mut self) {
        while self.guards.last().is_some_and(|guard| guard.depth == self.callers.len()) {
            self.close_guard();
        }
    }

    /// Goes to the innermost `try`, or gives the finding that ends the run.
    pub(super) fn catch(&mut self, error: Error) -> Result<(), Box<Finding>> {
        let Error { finding, catchable } = self.located(error);
        let innermost = self.guards.iter().enumerate().rev().find_map(|(position, guard)| match guard.kind {
            GuardKind::Try { first_slot, catch } => Some((position, guard.depth, first_slot, catch)),
            GuardKind::SizeQuery => None,
        });
        let Some((position, depth, first_slot, catch)) = innermost.filter(|_| catchable) else { return Err(finding) };
        while self.guards.len() > position {
            self.close_guard();
        }
        if let Some(frame) = self.callers.drain(depth..).next() {
            self.frame = frame;
        }
        self.frame.next = catch;
        self.clear(first_slot, self.code.functions[self.frame.function as usize].slots);
        self.stack.push(Text::literal(&finding.code.to_string()));
        self.context.note_caught(finding);
        Ok(())
    }

    #[inline]
    pub(super) fn clear(&mut self, first_slot: u32, end_slot: u32) {
        let base = self.frame.base;
        self.stack[base + first_slot as usize..base + end_slot as usize].fill_with(|| Value::Unset);
    }
}
