//! The places in a kernel where a fault can arise, described alike for every back end.

use crate::kernel::walk;
use naga::valid::FunctionInfo;
use naga::{ArraySize, Expression, Function, Handle, Module, ScalarKind, Span, TypeInner};

#[derive(Clone, Debug, Default)]
pub struct Site {
    pub span: Span,
    /// The IR's name for the variable that is indexed.
    pub array: Option<String>,
    /// Whether the index is an `i32`.
    pub is_signed: bool,
}

impl Site {
    pub fn at(span: Span) -> Site {
        Site { span, ..Site::default() }
    }

    /// The site of an `Access` or `AccessIndex`.
    pub fn of_index(ir: &Module, function: &Function, info: &FunctionInfo, access: Handle<Expression>) -> Site {
        let is_signed = matches!(function.expressions[access], Expression::Access { index, .. }
            if info[index].ty.inner_with(&ir.types).scalar_kind() == Some(ScalarKind::Sint));
        let base = walk::base(function, access);
        let array = match function.expressions[base] {
            Expression::GlobalVariable(global) => ir.global_variables[global].name.clone(),
            Expression::LocalVariable(local) => function.local_variables[local].name.clone(),
            Expression::Constant(constant) => ir.constants[constant].name.clone(),
            _ => function.named_expressions.get(&base).cloned(),
        };
        Site { span: function.expressions.get_span(access), array, is_signed }
    }
}

/// How many indices a value of this type takes, or what it points to. An array parameter has no fixed number.
pub fn fixed_length(ir: &Module, ty: &TypeInner) -> Option<u32> {
    match *ty {
        TypeInner::Pointer { base, .. } => fixed_length(ir, &ir.types[base].inner),
        TypeInner::Array { size: ArraySize::Constant(length), .. } => Some(length.get()),
        TypeInner::Vector { size, .. } | TypeInner::ValuePointer { size: Some(size), .. } => Some(size.into()),
        TypeInner::Matrix { columns, .. } => Some(columns.into()),
        _ => None,
    }
}
