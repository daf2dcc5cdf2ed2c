//! The faults that running a kernel can give, worded once for every back end.

use super::{Fault, Launch};
use crate::model::Code;

impl Fault {
    /// A fault on the launch's line. `spans` are the places in the module's IR that are involved.
    pub fn in_launch(code: Code, launch: &Launch, spans: &[naga::Span], message: String) -> Fault {
        let mut related_lines: Vec<u32> = spans.iter().filter_map(|&span| launch.module.line_of(span)).collect();
        related_lines.dedup();
        Fault { code, command: Some(launch.command), line: launch.line, column: None, related_lines, message }
    }

    /// `array` is the variable's name in the IR, if it has one. `length` counts its elements.
    pub fn out_of_bounds(launch: &Launch, span: naga::Span, array: Option<&str>, index: i64, length: u32) -> Fault {
        let kernel = &launch.module.name;
        let array = array.map_or("an array".into(), |name| format!("`{}`", launch.module.written_name(name)));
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
