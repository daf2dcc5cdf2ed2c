//! Graphs: submissions that are kept with their order, and submitted together any number of times.

mod launch;
mod template;

pub use launch::Executable;
pub use template::{Node, NodeIndex, Step, Template};
