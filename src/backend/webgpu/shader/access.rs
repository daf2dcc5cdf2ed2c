//! Checks indices, and turns each use of an array parameter into uses of the binding that it is a view of.

use super::emitter::Value;
use super::guard::FIRST_STORAGE_BINDING;
use super::rewrite::Rewriter;
use super::{Check, Length};
use crate::backend::site::{Site, fixed_length};
use crate::backend::webgpu::layout::Form;
use crate::kernel::walk;
use crate::model::Element;
use naga::{BinaryOperator, Expression, Handle, Scalar, Statement, Type, TypeInner};

impl Rewriter<'_> {
    /// The view that `pointer` points into, if any.
    pub(super) fn view(&self, pointer: Value) -> Option<usize> {
        let root = walk::root(self.old, pointer)?;
        self.joined.arrays.iter().position(|&array| array == root)
    }

    pub(super) fn length(&mut self, view: usize) -> Value {
        self.out.call(self.joined.helper(&format!("length{view}")), Vec::new())
    }

    /// The index of `access` as a `u32` that is certainly in range.
    pub(super) fn checked_index(&mut self, access: Value) -> Value {
        let (base, index) = match self.old.expressions[access] {
            Expression::Access { base, index } => (base, self.copy(index)),
            Expression::AccessIndex { base, index } => (base, self.out.number(index)),
            _ => unreachable!("only an access has an index"),
        };
        let ir = self.joined.ir;
        let site = Site::of_index(ir, self.old, self.info, access);
        let index =
            if site.is_signed { self.out.add(Expression::As { expr: index, target: Scalar::U32 }) } else { index };
        let (known, length) = match (fixed_length(ir, self.info[base].ty.inner_with(&ir.types)), self.view(base)) {
            (Some(length), _) => (Length::Fixed(length), self.out.number(length)),
            (None, Some(view)) => (Length::OfView(view), self.length(view)),
            (None, None) => unreachable!("only array parameters lack a fixed length"),
        };
        let site = self.number(site, |site| Check::Index(site, known));
        self.out.call(self.joined.helper("index"), vec![index, length, site])
    }

    /// The places in the binding that make up what `pointer` points to: one, unless a vector is bound as words.
    pub(super) fn words(&mut self, view: usize, pointer: Value) -> Vec<Value> {
        let parent = |pointer| match self.old.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => Some(base),
            _ => None,
        };
        let element = parent(pointer).filter(|&base| parent(base).is_some()).unwrap_or(pointer);
        let mut index = self.checked_index(element);
        let component = (element != pointer).then(|| self.checked_index(pointer));

        let (form, bound) = self.forms(view);
        if form.lanes != bound.lanes {
            let right = self.out.number(form.lanes);
            index = self.out.add(Expression::Binary { op: BinaryOperator::Multiply, left: index, right });
        }
        let start = self.out.call(self.joined.helper(&format!("start{view}")), Vec::new());
        let index = self.out.sum(start, index);
        let number = FIRST_STORAGE_BINDING as usize + self.joined.pattern.views[view].binding;
        let base = self.out.add(Expression::GlobalVariable(self.joined.guard_global(&format!("storage{number}"))));
        if form.lanes == bound.lanes {
            let base = self.out.add(Expression::Access { base, index });
            return vec![component.map_or(base, |index| self.out.add(Expression::Access { base, index }))];
        }
        let components =
            component.map_or_else(|| (0..form.lanes).map(|lane| self.out.number(lane)).collect(), |only| vec![only]);
        let word = |component| {
            let index = self.out.sum(index, component);
            self.out.add(Expression::Access { base, index })
        };
        components.into_iter().map(word).collect()
    }

    pub(super) fn load(&mut self, view: usize, pointer: Value) -> Value {
        let (form, bound) = self.forms(view);
        let mut components = self.words(view, pointer);
        for component in &mut components {
            let word = self.out.add(Expression::Load { pointer: *component });
            *component = self.reinterpret(word, bound.element, form.element);
        }
        match self.joined.ir.types[self.joined.ir.global_variables[self.joined.arrays[view]].ty].inner {
            TypeInner::Array { base: ty, .. } if components.len() > 1 => {
                self.out.add(Expression::Compose { ty, components })
            }
            _ => components[0],
        }
    }

    pub(super) fn store(&mut self, view: usize, pointer: Value, value: Value) {
        let ((form, bound), whole) = (self.forms(view), self.copy(value));
        let words = self.words(view, pointer);
        for (index, &pointer) in (0..).zip(&words) {
            let part =
                if words.len() > 1 { self.out.add(Expression::AccessIndex { base: whole, index }) } else { whole };
            let value = self.reinterpret(part, form.element, bound.element);
            self.out.push(Statement::Store { pointer, value });
        }
    }

    /// The elements of a view, and those of its binding.
    fn forms(&self, view: usize) -> (Form, Form) {
        let view = self.joined.pattern.views[view];
        (view.form, self.joined.pattern.bindings[view.binding].form)
    }

    fn reinterpret(&mut self, word: Value, from: Element, to: Element) -> Value {
        let scalar = match to {
            _ if from == to => return word,
            Element::F32 => Scalar::F32,
            Element::I32 => Scalar::I32,
            Element::U32 => Scalar::U32,
        };
        self.out.add(Expression::Bitcast { expr: word, ty: self.scalar_type(scalar) })
    }

    pub(super) fn scalar_type(&self, scalar: Scalar) -> Handle<Type> {
        let ty = self.joined.ir.types.get(&Type { name: None, inner: TypeInner::Scalar(scalar) });
        ty.expect("the guard declares every scalar type")
    }
}
