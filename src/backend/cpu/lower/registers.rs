//! Drops unused operations, resolves labels, and lets temporaries share registers so that few rows are in use at once.

use super::builder::{Builder, Role};
use crate::backend::cpu::program::{Kind, Operation, Register};

pub struct Packed {
    pub operations: Vec<Operation>,
    pub initial: Vec<u32>,
    /// The final number of each of the builder's registers.
    pub numbers: Vec<Register>,
}

pub fn pack(builder: Builder) -> Packed {
    let Builder { operations, roles, labels, .. } = builder;
    let mut operations = without_unused(operations, &roles, &labels);
    let last_uses = last_uses(&operations, roles.len());

    let mut initial = Vec::new();
    let mut numbers = vec![0; roles.len()];
    for (number, role) in numbers.iter_mut().zip(&roles).filter(|(_, role)| **role != Role::Temporary) {
        *number = initial.len() as Register;
        initial.push(if let Role::Constant(word) = *role { word } else { 0 });
    }
    let mut expiring: Vec<Vec<Register>> = vec![Vec::new(); operations.len()];
    let mut free = Vec::new();
    for (at, operation) in operations.iter_mut().enumerate() {
        operation.inputs = operation.inputs.map(|input| numbers[input as usize]);
        free.append(&mut expiring[at]);
        let output = operation.output as usize;
        if roles[output] == Role::Temporary {
            numbers[output] = free.pop().unwrap_or_else(|| {
                initial.push(0);
                initial.len() as Register - 1
            });
            if last_uses[output] > at { &mut expiring[last_uses[output]] } else { &mut free }.push(numbers[output]);
        }
        operation.output = numbers[output];
    }
    Packed { operations, initial, numbers }
}

/// Also turns labels into positions.
fn without_unused(mut operations: Vec<Operation>, roles: &[Role], labels: &[u32]) -> Vec<Operation> {
    let mut is_used: Vec<bool> = roles.iter().map(|&role| role != Role::Temporary).collect();
    let is_needed =
        |operation: &Operation, is_used: &[bool]| !operation.kind.is_pure() || is_used[operation.output as usize];
    for operation in operations.iter().rev() {
        if is_needed(operation, &is_used) {
            operation.inputs.iter().for_each(|&input| is_used[input as usize] = true);
        }
    }
    let mut positions = vec![0];
    for operation in &operations {
        positions.push(positions[positions.len() - 1] + u32::from(is_needed(operation, &is_used)));
    }
    operations.retain(|operation| is_needed(operation, &is_used));
    for target in operations.iter_mut().filter_map(|operation| operation.kind.target()) {
        *target = positions[labels[*target as usize] as usize];
    }
    operations
}

/// For each register, the last operation that needs it. A value made before a loop and used in it must outlast it.
fn last_uses(operations: &[Operation], registers: usize) -> Vec<usize> {
    let mut written = vec![0; registers];
    operations.iter().enumerate().for_each(|(at, operation)| written[operation.output as usize] = at);
    let mut last = vec![0; registers];
    // The start and end of each loop around the operation, outermost first.
    let mut loops: Vec<(usize, usize)> = Vec::new();
    for (at, operation) in operations.iter().enumerate().rev() {
        loops.truncate(loops.partition_point(|&(start, _)| start <= at));
        if let Kind::Repeat { start, .. } = operation.kind {
            loops.push((start as usize, at));
        }
        for input in operation.inputs.map(|input| input as usize) {
            let outermost = loops.get(loops.partition_point(|&(start, _)| start <= written[input]));
            last[input] = last[input].max(outermost.map_or(at, |&(_, end)| end));
        }
    }
    last
}
