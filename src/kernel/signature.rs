//! What a kernel takes.

use crate::model::{Element, Mode, Name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: Name,
    pub kind: ParameterKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Scalar(Element),
    Array(ArrayParameter),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayParameter {
    pub mode: Mode,
    pub element: Element,
    pub atomic: bool,
    /// 1, or 2 or 4 for `vec2<T>` and `vec4<T>`, which view that many consecutive elements of plain `T` memory.
    pub lanes: u32,
}

impl ArrayParameter {
    /// The element's type, as WGSL spells it.
    pub fn element_type(&self) -> String {
        match (self.atomic, self.lanes) {
            (true, _) => format!("atomic<{}>", self.element),
            (false, 1) => self.element.to_string(),
            (false, lanes) => format!("vec{lanes}<{}>", self.element),
        }
    }
}

/// What a kernel's body can do to an array parameter, whatever its declared mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub loads: bool,
    pub stores: bool,
    /// Every invocation is certain to store to element `i`.
    pub overwrites: bool,
}
