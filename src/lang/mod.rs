//! The host language: from text to checked bytecode. It knows nothing of the runtime.

pub mod bytecode;
mod catalog;
mod compiler;
mod constant;
mod device;
mod lexer;
mod literal;
mod parser;
mod program;
mod settings;
mod signature;
mod source;
pub mod syntax;

pub use catalog::{Builtin, Entry, Receiver};
pub use device::{DeviceDeclaration, DeviceField, device_keys, preset_origin};
pub use literal::UNITS;
pub use parser::RESERVED_WORDS;
pub use program::{Program, compile, compile_for};
pub use settings::{SETTING_NAMES, apply_override, parse_quantity};
pub use signature::{Mismatch, Signature};
pub use source::{Lines, Span, with_help};

/// Bytes in the longest program.
pub const SOURCE_LIMIT: usize = 8 << 20;

/// The text of the library that `use linalg` brings.
pub const LINALG: &str = include_str!("../../assets/linalg.dag");

/// The library's only public names.
pub const LINALG_ROUTINES: [&str; 6] = ["gemm", "getrf", "getrs", "gesv", "potrf", "geqrf"];
