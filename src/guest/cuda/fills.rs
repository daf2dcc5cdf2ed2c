//! `Memset` in all its forms.

use super::api::Api;
use super::copies::{Block, owner};
use super::error::{CallResult, Status, require};
use super::graphs::NodeType;
use super::operation::Operation;
use super::streams::{Blocking, is_legacy};
use crate::log::MemoryKind;
use crate::runtime::capture::Step;
use crate::runtime::{FillRequest, Rows, Submission};

/// A value, and how many of its low bytes are repeated.
type Pattern = (u32, u32);

impl Api<'_> {
    fn fill_operation(&self, block: Block, extent: [u32; 3], (value, size): Pattern) -> CallResult<Operation> {
        let [width, height, depth] = extent;
        require(block.has_pitch_for(extent), "its rows are longer than its pitch")?;
        let mut steps = Vec::new();
        if !extent.contains(&0) {
            let (at_once, pitch) = (block.is_seamless(extent), block.pitch.into());
            let count = u64::from(height) * u64::from(if at_once { depth } else { 1 });
            let rows = (count > 1).then_some(Rows { width: width.into(), count, to_pitch: pitch, from_pitch: pitch });
            for slice in self.layers(block, extent, at_once, "the destination")? {
                if slice.memory().kind() == MemoryKind::Array {
                    let why = format!("{} is the host's own memory. Use `memset`", slice.memory().label());
                    return Status::InvalidValue.because(why);
                }
                let pattern = value.to_le_bytes()[..size as usize].into();
                steps.push(Step::Submit(Submission::Fill(FillRequest { slice, pattern, rows })));
            }
        }
        let parameters = [block.pointer, block.pitch, value, size, width / size, height];
        Ok(Operation::new(NodeType::Memset, self.label_for("fill", block.pointer), steps, &parameters))
    }

    pub fn fill_node(&self, parameters: u32) -> CallResult<Operation> {
        let [pointer, pitch, value, size, width, height] = self.read::<[u32; 6]>(parameters)?;
        require(matches!(size, 1 | 2 | 4), "an element has 1, 2 or 4 bytes")?;
        self.fill_operation(Block::rows(pointer, pitch, height), [width.saturating_mul(size), height, 1], (value, size))
    }

    pub async fn fill_elements(
        &self,
        to: u32,
        pattern: Pattern,
        count: u32,
        stream: u32,
        blocks: Blocking,
    ) -> CallResult {
        let bytes = count.saturating_mul(pattern.1);
        self.fill(Block::rows(to, bytes, 1), [bytes, 1, 1], pattern, stream, blocks).await
    }

    /// Even the blocking form returns at once, unless the host could look at the memory.
    pub async fn fill(
        &self,
        to: Block,
        extent: [u32; 3],
        pattern: Pattern,
        stream: u32,
        blocks: Blocking,
    ) -> CallResult {
        let (mut queue, operation) = (self.queue(stream)?, self.fill_operation(to, extent, pattern)?);
        if self.is_capturing(&queue)? {
            return self.capture(&queue, operation);
        }
        let Some(Submission::Fill(FillRequest { slice, .. })) = operation.submissions().next() else { return Ok(()) };
        if let Some(device) = owner(slice).filter(|_| is_legacy(&queue)) {
            queue = self.host.default_stream(device);
        }
        if let Some(home) = owner(slice).filter(|&home| home != queue.device()) {
            let is_reachable = self.context_of(queue.device()).peers.contains(&home);
            require(is_reachable, "the memory is on another device than the stream, and peer access is not enabled")?;
        }
        match self.run(&queue, &operation, &[]).await? {
            Some(fill) if blocks == Blocking::Yes && owner(slice).is_none() => self.wait_in_call(&fill).await,
            _ => Ok(()),
        }
    }
}
