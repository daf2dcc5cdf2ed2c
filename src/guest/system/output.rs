//! Standard output and standard error, as lines.

use crate::guest::Guest;
use crate::model::{Bytes, Code};
use crate::runtime::{Host, Result};
use std::cell::{Cell, RefCell};

const MOST_BYTES: usize = 16 << 20;
const MOST_LINES: usize = 250_000;
const UNKNOWN_VALUES: &str = "(dry run: kernels ran only in part, so what is printed from here on may be wrong)";

pub struct Printed {
    is_error: bool,
    text: String,
}

#[derive(Default)]
pub struct Output {
    /// What each stream has of its next line.
    begun: RefCell<[Vec<u8>; 2]>,
    /// Those that the runtime has yet to hear of.
    lines: RefCell<Vec<Printed>>,
    bytes: Cell<usize>,
    line_count: Cell<usize>,
    has_warned: Cell<bool>,
}

impl Output {
    pub fn write(&self, guest: &Guest, is_error: bool, bytes: &[u8]) -> Result<()> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.bytes.update(|total| total + piece.len());
            if self.bytes.get() > MOST_BYTES || self.line_count.get() >= MOST_LINES {
                let most = Bytes(MOST_BYTES as u64);
                return guest
                    .fail(Code::Limit, format!("the limit for output is {MOST_LINES} lines or {most}. Print less"));
            }
            self.begun.borrow_mut()[usize::from(is_error)].extend(piece.strip_suffix(b"\n").unwrap_or(piece));
            if piece.ends_with(b"\n") {
                self.end_line(is_error);
            }
        }
        Ok(())
    }

    fn end_line(&self, is_error: bool) {
        let bytes = std::mem::take(&mut self.begun.borrow_mut()[usize::from(is_error)]);
        self.line_count.update(|count| count + 1);
        self.lines.borrow_mut().push(Printed { is_error, text: String::from_utf8_lossy(&bytes).into() });
    }

    /// Gives the last lines the line ends that they lack.
    pub fn end_lines(&self) {
        for is_error in [false, true] {
            if !self.begun.borrow()[usize::from(is_error)].is_empty() {
                self.end_line(is_error);
            }
        }
    }

    pub fn has_lines(&self) -> bool {
        !self.lines.borrow().is_empty()
    }

    pub fn take_lines(&self) -> Vec<Printed> {
        self.lines.take()
    }

    pub async fn print(&self, guest: &Guest, host: &Host, lines: Vec<Printed>) {
        if !lines.is_empty() && guest.values_unknown.get() && !self.has_warned.replace(true) {
            host.print(UNKNOWN_VALUES.into()).await;
        }
        for Printed { is_error, text } in lines {
            if is_error { host.print_error(text) } else { host.print(text).await }
        }
    }
}
