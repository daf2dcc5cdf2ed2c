//! How a launch's arrays are bound.
//!
//! WebGPU refuses a buffer that is bound twice if either binding is writable, and binds only at multiples of 256
//! bytes. So each storage is bound once, and each array is a view that has its start and length in the uniform.

use crate::backend::{Launch, Span, StorageId};
use crate::kernel::{ArrayParameter, ParameterKind};
use crate::model::{Element, Mode};
use smallvec::SmallVec;

/// Stands in for every empty slice, so that even a refused index has somewhere to point.
pub const NOWHERE: Span = Span { storage: StorageId(u64::MAX), start: 0, len: 4 };

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    pub element: Element,
    pub atomic: bool,
    pub lanes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    /// That of its views if they agree and are aligned, and otherwise single words.
    pub form: Form,
    pub is_writable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub form: Form,
    pub binding: usize,
}

/// All that a shader depends on besides its module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub bindings: SmallVec<[Binding; 4]>,
    /// The array parameters in order, then the heap's data and ledger.
    pub views: SmallVec<[View; 4]>,
}

#[derive(Default)]
pub struct Layout {
    pub pattern: Pattern,
    /// For each binding, the words that its views cover.
    pub extents: SmallVec<[Span; 4]>,
    /// For each view, its slice.
    pub slices: SmallVec<[Span; 4]>,
}

impl Form {
    pub fn wgsl(self) -> String {
        let Form { element, atomic, lanes } = self;
        ArrayParameter { mode: Mode::Read, element, atomic, lanes }.element_type()
    }
}

impl Layout {
    pub fn of(launch: &Launch) -> Layout {
        let mut layout = Layout::default();
        for (position, parameter) in launch.module.parameters.iter().enumerate() {
            if let ParameterKind::Array(ArrayParameter { mode, element, atomic, lanes }) = parameter.kind {
                layout.add(launch.array(position), Form { element, atomic, lanes }, mode.writes() || atomic);
            }
        }
        if launch.module.uses_heap {
            for (slice, atomic) in launch.heap_spans().into_iter().zip([false, true]) {
                layout.add(slice, Form { element: Element::U32, atomic, lanes: 1 }, true);
            }
        }
        layout
    }

    fn add(&mut self, slice: Span, form: Form, is_writable: bool) {
        let slice = if slice.len < form.lanes { Span { len: 0, ..NOWHERE } } else { slice };
        let extent = if slice.len == 0 { NOWHERE } else { slice };
        let wanted = if slice.start.is_multiple_of(form.lanes) { form } else { Form { lanes: 1, ..form } };
        let binding = self.extents.iter().position(|known| known.storage == slice.storage).unwrap_or_else(|| {
            self.extents.push(extent);
            self.pattern.bindings.push(Binding { form: wanted, is_writable });
            self.extents.len() - 1
        });
        let (bound, covered) = (&mut self.pattern.bindings[binding], &mut self.extents[binding]);
        bound.is_writable |= is_writable;
        if bound.form != wanted {
            bound.form = Form { lanes: 1, ..if bound.form.atomic { bound.form } else { wanted } };
        }
        let (start, end) = (covered.start.min(extent.start), covered.words().end.max(extent.words().end));
        *covered = Span { start, len: end as u32 - start, ..extent };
        self.pattern.views.push(View { form, binding });
        self.slices.push(slice);
    }

    /// The number of elements in a view.
    pub fn length(&self, view: usize) -> u32 {
        self.slices[view].len / self.pattern.views[view].form.lanes
    }
}
