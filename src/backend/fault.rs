//! The faults that running a kernel can give, worded once for every back end.

use super::site::Site;
use super::{Fault, Launch};
use crate::model::{Bytes, Code};

impl Fault {
    /// A fault on the launch's line. `spans` are the places in the module's IR that are involved.
    pub fn in_launch(code: Code, launch: &Launch, spans: &[naga::Span], message: String) -> Fault {
        let mut related_lines: Vec<u32> = spans.iter().filter_map(|&span| launch.module.line_of(span)).collect();
        related_lines.dedup();
        Fault { code, command: Some(launch.command), line: launch.line, column: None, related_lines, message }
    }

    /// A fault that belongs to no command.
    pub fn on_line(code: Code, line: u32, message: String) -> Fault {
        Fault { code, command: None, line, column: None, related_lines: Vec::new(), message }
    }

    /// A fault in the kernel's text, at a byte offset into the module's WGSL, that only shows once it is launched.
    pub fn in_text(launch: &Launch, offset: Option<usize>, message: String) -> Fault {
        let fault = Fault::in_launch(Code::Wgsl, launch, &[], message);
        match offset.and_then(|offset| launch.module.locate(offset)) {
            Some((line, column)) => Fault { line, column: Some(column), related_lines: vec![launch.line], ..fault },
            None => fault,
        }
    }

    /// `owner` is what had no room.
    pub fn no_real_memory(owner: &str, words: u32, line: u32) -> Fault {
        let bytes = Bytes(u64::from(words) * 4);
        let message =
            format!("{owner} could not allocate {bytes} of real memory; use smaller arrays, or the `dry` back end");
        Fault::on_line(Code::Limit, line, message)
    }

    pub fn too_complex(launch: &Launch) -> Fault {
        let message = format!(
            "kernel `{}` is past the limit on size once its calls and arrays are expanded; use loops, or smaller variables",
            launch.module.name
        );
        Fault::in_launch(Code::Limit, launch, &[], message)
    }

    pub fn divergent_barrier(launch: &Launch, span: naga::Span) -> Fault {
        let message = format!(
            "only some invocations of a workgroup of kernel `{}` reach this barrier; \
             move it out of the `if` or loop, and do not `return` before it",
            launch.module.name
        );
        Fault::in_text(launch, span.to_range().map(|range| range.start), message)
    }

    /// `index` is the index's bits. `length` counts elements.
    pub fn out_of_bounds(launch: &Launch, site: &Site, index: u32, length: u32) -> Fault {
        let (kernel, span) = (&launch.module.name, site.span);
        let array =
            site.array.as_ref().map_or("an array".into(), |name| format!("`{}`", launch.module.written_name(name)));
        let index = if site.is_signed { i64::from(index.cast_signed()) } else { i64::from(index) };
        let message = format!(
            "kernel `{kernel}` used index {index} of {array}, whose length is {length}; \
             check the index, or the size given by `over:`"
        );
        Fault::in_launch(Code::OutOfBounds, launch, &[span], message)
    }

    pub fn endless_loop(launch: &Launch, span: naga::Span) -> Fault {
        let message = format!(
            "an invocation of kernel `{}` passed the limit of {} loop iterations; check the loop's condition",
            launch.module.name, launch.iteration_limit
        );
        Fault::in_launch(Code::Limit, launch, &[span], message)
    }

    /// For a call of [`crate::kernel::HeapInterface::bad_free`].
    pub fn bad_free(launch: &Launch, twice: bool, address: u32) -> Fault {
        let (code, cause) = if twice {
            (Code::DoubleFree, "was freed already; let one invocation free each block, once")
        } else {
            (Code::InvalidValue, "is not the start of a block that `malloc` gave on this device")
        };
        let message = format!("kernel `{}` freed heap address {address}, which {cause}", launch.module.name);
        Fault::in_launch(code, launch, &[], message)
    }
}
