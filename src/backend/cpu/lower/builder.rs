//! Collects operations on as many registers as they like, folding constants on the way.

use crate::backend::cpu::arithmetic::{ADD, Binary, FLOAT_ADD, FLOAT_MULTIPLY, MULTIPLY, MULTIPLY_ADD, Ternary, Unary};
use crate::backend::cpu::program::{Kind, Operation, Register, ZERO};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Constant(u32),
    /// Keeps its number for good: an input, a variable, or part of a table.
    Fixed,
    /// Written by one operation.
    Temporary,
}

pub struct Builder {
    pub operations: Vec<Operation>,
    pub roles: Vec<Role>,
    /// For each label, the operation that follows it.
    pub labels: Vec<u32>,
    constants: FxHashMap<u32, Register>,
    /// The factors of each product of floats.
    products: FxHashMap<Register, [Register; 2]>,
}

impl Default for Builder {
    fn default() -> Self {
        Builder {
            operations: Vec::new(),
            roles: vec![Role::Constant(0)],
            labels: Vec::new(),
            constants: FxHashMap::from_iter([(0, ZERO)]),
            products: FxHashMap::default(),
        }
    }
}

impl Builder {
    pub fn register(&mut self, role: Role) -> Register {
        self.roles.push(role);
        self.roles.len() as Register - 1
    }

    pub fn fix(&mut self, register: Register) {
        if self.roles[register as usize] == Role::Temporary {
            self.roles[register as usize] = Role::Fixed;
        }
    }

    pub fn constant(&mut self, word: u32) -> Register {
        if let Some(&known) = self.constants.get(&word) {
            return known;
        }
        let register = self.register(Role::Constant(word));
        self.constants.insert(word, register);
        register
    }

    pub fn float(&mut self, value: f32) -> Register {
        self.constant(value.to_bits())
    }

    pub fn known(&self, register: Register) -> Option<u32> {
        match self.roles[register as usize] {
            Role::Constant(word) => Some(word),
            _ => None,
        }
    }

    pub fn label(&mut self) -> u32 {
        self.labels.push(0);
        self.labels.len() as u32 - 1
    }

    pub fn place_label(&mut self, label: u32) {
        self.labels[label as usize] = self.operations.len() as u32;
    }

    pub fn write(&mut self, output: Register, kind: Kind, given: &[Register]) {
        let mut inputs = [ZERO; 3];
        inputs[..given.len()].copy_from_slice(given);
        self.operations.push(Operation { kind, output, inputs });
    }

    /// Adds an operation that has no output.
    pub fn perform(&mut self, kind: Kind, inputs: &[Register]) {
        self.write(ZERO, kind, inputs);
    }

    pub fn compute(&mut self, kind: Kind, inputs: &[Register]) -> Register {
        let output = self.register(Role::Temporary);
        self.write(output, kind, inputs);
        output
    }

    pub fn unary(&mut self, operation: &'static Unary, a: Register) -> Register {
        match self.known(a) {
            Some(a) => self.constant((operation.one)(a)),
            None => self.compute(Kind::Unary(operation), &[a]),
        }
    }

    pub fn binary(&mut self, operation: &'static Binary, a: Register, b: Register) -> Register {
        let is = |other: &Binary| std::ptr::eq(operation, other);
        match (self.known(a), self.known(b)) {
            (Some(a), Some(b)) => return self.constant((operation.one)(a, b)),
            (Some(0), _) if is(&ADD) => return b,
            (_, Some(0)) if is(&ADD) => return a,
            (_, Some(1)) if is(&MULTIPLY) => return a,
            _ => {}
        }
        // One pass over the lanes in place of two. It still rounds twice, so no result changes.
        for (product, addend) in [(b, a), (a, b)] {
            if let Some(&[left, right]) = self.products.get(&product).filter(|_| is(&FLOAT_ADD)) {
                return self.ternary(&MULTIPLY_ADD, [left, right, addend]);
            }
        }
        let output = self.compute(Kind::Binary(operation), &[a, b]);
        if is(&FLOAT_MULTIPLY) {
            self.products.insert(output, [a, b]);
        }
        output
    }

    /// `binary` with a constant on the right.
    pub fn with(&mut self, operation: &'static Binary, a: Register, word: u32) -> Register {
        let b = self.constant(word);
        self.binary(operation, a, b)
    }

    pub fn ternary(&mut self, operation: &'static Ternary, inputs: [Register; 3]) -> Register {
        self.compute(Kind::Ternary(operation), &inputs)
    }

    pub fn select(&mut self, mask: Register, ones: Register, zeros: Register) -> Register {
        self.compute(Kind::Select, &[mask, ones, zeros])
    }

    pub fn map(&mut self, operation: &'static Unary, a: &[Register]) -> Vec<Register> {
        a.iter().map(|&a| self.unary(operation, a)).collect()
    }

    pub fn zip(&mut self, operation: &'static Binary, a: &[Register], b: &[Register]) -> Vec<Register> {
        self.each([a, b], |builder, [a, b]| builder.binary(operation, a, b))
    }

    /// Works component by component. A scalar among vectors stands for each of their components.
    pub fn each<const N: usize>(
        &mut self,
        values: [&[Register]; N],
        mut component: impl FnMut(&mut Self, [Register; N]) -> Register,
    ) -> Vec<Register> {
        let count = values.iter().map(|value| value.len()).max().unwrap_or(0);
        (0..count).map(|at| component(self, values.map(|value| value[at % value.len()]))).collect()
    }

    pub fn reduce(&mut self, operation: &'static Binary, values: &[Register]) -> Register {
        values.iter().copied().reduce(|a, b| self.binary(operation, a, b)).unwrap_or(ZERO)
    }
}
