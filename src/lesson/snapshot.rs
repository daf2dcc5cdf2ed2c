//! The lesson that steps through a PyTorch memory snapshot. It has no program, so it narrates each request for memory.

use crate::log::history::Anchor;
use crate::log::{History, State};
use crate::model::GIB;

pub const NAME: &str = "pytorch-out-of-memory";
pub const TITLE: &str = "Out of memory in PyTorch";
pub const POINT: &str = "A real job fails with most of its memory unused. Find what holds the rest, and try a cure.";

pub const FILE: &str = "serve.pickle";
pub const SNAPSHOT: &[u8] = include_bytes!("../../assets/recordings/serve.pickle");
/// What the script limits its process to.
pub const CAPACITY: u64 = GIB;
/// What recorded the snapshot.
pub const SCRIPT: &str = include_str!("../../assets/recordings/serve.py");

const INTRODUCTION: &str = "PyTorch 2.11 recorded these four lines on an H100, limited to 1 GiB. They never need more \
    than 716 MiB at once, and yet they ran out of memory. Step forward to see why.";
/// For each request, its position among [`lines`] and what the lesson says of it.
const REQUESTS: [(usize, &str); 5] = [
    (0, "The cache is empty, so PyTorch reserves a segment of 200 MiB from the driver for the weights."),
    (1, "The first batch's activations need 400 MiB, and get a segment of their own."),
    (1, "The activations are freed. Their segment stays reserved, so that the next request need not go to the driver."),
    (
        2,
        "The answer takes 16 MiB from the front of the cached segment. While it lives, none of that segment can go back.",
    ),
    (
        3,
        "A larger batch asks for 500 MiB. The 384 MiB behind the answer are too few and cannot be given back, and a new \
        segment would pass the limit. Press Replay to try `expandable_segments:True`.",
    ),
];
const PAGES: &str = "In B there is one segment that grows by pages of 20 MiB. PyTorch gives back the 380 MiB of pages \
    that hold no block, maps 500 MiB, and the batch fits. That is the cure: set `PYTORCH_CUDA_ALLOC_CONF` to this.";
const CURED: &str = "In B the batch fits. Step back to see where B puts the answer, and what it can then give back.";
const NOT_CURED: &str = "B runs out of memory too. Try `expandable_segments:True` with a capacity of 1 GiB.";

/// The lines of the script that make the requests.
pub fn lines() -> impl Iterator<Item = &'static str> {
    SCRIPT.lines().skip_while(|&line| line != "try:").skip(1).take_while(|&line| line != "finally:").map(str::trim)
}

/// The position of the latest request. None before the first.
fn request(state: State) -> Option<usize> {
    match state.history().anchor(state.step()) {
        Anchor::Statement { before, .. } => Some(before.min(REQUESTS.len() - 1)),
        Anchor::End => Some(REQUESTS.len() - 1),
        _ => None,
    }
}

/// A position among [`lines`].
pub fn current_line(state: State) -> Option<usize> {
    Some(REQUESTS[request(state)?].0)
}

/// `replay` is empty until the reader has asked for one.
pub fn words(state: State, replay: &History) -> &'static str {
    let Some(request) = request(state) else { return INTRODUCTION };
    let is_as_suggested = replay.settings().cache.to_string() == "expandable_segments:True"
        && replay.devices().first().is_some_and(|device| device.memory == CAPACITY);
    match replay.findings() {
        _ if request + 1 < REQUESTS.len() || replay.last_step() == 0 => REQUESTS[request].1,
        [] if is_as_suggested => PAGES,
        [] => CURED,
        _ => NOT_CURED,
    }
}
