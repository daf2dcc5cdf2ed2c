//! The timeline: a row for each host thread, queue, copy engine and lock, over simulated time.

mod picture;
mod rows;

pub use picture::{TimelinePicture, Zoom};
pub use rows::Timeline;
