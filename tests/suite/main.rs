//! The native integration tests. They are one binary, since each binary takes long to link.

mod language;
mod oracle;
mod programs;
mod running;
