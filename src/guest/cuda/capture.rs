//! Stream capture: which streams are adding to a graph, and what may not happen meanwhile.

use super::api::Api;
use super::error::{CallResult, Status, require, require_flags};
use super::operation::Operation;
use super::streams::is_legacy;
use crate::log::{Event, GraphEvent};
use crate::model::{DeviceId, Line, QueueId, ThreadId};
use crate::runtime::capture::NodeIndex;
use crate::runtime::{Queue, QueueKind};
use std::cell::RefMut;
use std::collections::BTreeMap;

const GLOBAL: u32 = 0;
const RELAXED: u32 = 2;

pub struct Capture {
    pub origin: Queue,
    thread: ThreadId,
    mode: u32,
    line: Line,
    /// The line of the call that spoilt it.
    broken_on: Option<Line>,
    /// Each stream in it, and the nodes that the stream's next one will depend on.
    members: BTreeMap<QueueId, (Queue, Vec<NodeIndex>)>,
}

impl Capture {
    fn has(&self, queue: &Queue) -> bool {
        self.members.contains_key(&queue.id())
    }

    /// Whether work in this legacy stream would have to wait for one of its streams.
    fn blocks(&self, legacy: &Queue) -> bool {
        let blocks = |queue: &Queue| queue.kind() == QueueKind::Stream && queue.device() == legacy.device();
        is_legacy(legacy) && self.members.values().any(|(queue, _)| blocks(queue))
    }
}

fn invalidated<T>(line: Line) -> CallResult<T> {
    Status::StreamCaptureInvalidated.because(format!("the call on line {line} failed, which spoilt the capture"))
}

impl Api<'_> {
    fn capture_of(&self, queue: &Queue) -> Option<u32> {
        self.session().captures.iter().find(|(_, capture)| capture.has(queue)).map(|(&id, _)| id)
    }

    fn capture_at(&self, id: u32) -> RefMut<'_, Capture> {
        RefMut::map(self.session(), |session| session.captures.get_mut(&id).expect("it has just been found"))
    }

    /// Spoils the captures that `is_hit` picks. Gives the line where the first of them began.
    pub fn break_captures(&self, is_hit: impl Fn(&u32, &Capture) -> bool) -> Option<Line> {
        let mut began = None;
        for (_, capture) in self.session().captures.iter_mut().filter(|(id, capture)| is_hit(id, capture)) {
            capture.broken_on.get_or_insert(self.host.line());
            began.get_or_insert(capture.line);
        }
        began
    }

    pub fn break_capture_of(&self, queue: &Queue) {
        self.break_captures(|_, capture| capture.has(queue));
    }

    /// Whether work for the stream goes to a graph. It fails if the stream can take no work at all.
    pub fn is_capturing(&self, queue: &Queue) -> CallResult<bool> {
        if let Some(began) = self.break_captures(|_, capture| capture.blocks(queue)) {
            return Status::StreamCaptureImplicit.because(format!(
                "it uses the default stream, which would have to wait for the stream that has been capturing since \
                 line {began}. Give the work to the capturing stream, in a call that takes one"
            ));
        }
        let Some(id) = self.capture_of(queue) else { return Ok(false) };
        self.capture_at(id).broken_on.map_or(Ok(true), invalidated)
    }

    /// For a call that no graph can hold.
    pub fn forbid_in(&self, queue: &Queue, why: &str) -> CallResult {
        if !self.is_capturing(queue)? {
            return Ok(());
        }
        self.break_capture_of(queue);
        Status::StreamCaptureUnsupported.because(why)
    }

    /// For a call that happens at once, which the program might wrongly expect its graph to repeat.
    pub fn forbid_in_capture(&self) -> CallResult {
        let (thread, mode) = (self.host.thread_id(), self.thread().capture_mode);
        self.refuse_during(self.break_captures(|_, capture| {
            let is_own = capture.thread == thread && capture.mode != RELAXED;
            mode != RELAXED && (is_own || (mode == GLOBAL && capture.mode == GLOBAL))
        }))
    }

    pub fn forbid_device_wait_in_capture(&self, device: DeviceId) -> CallResult {
        self.refuse_during(self.break_captures(|_, capture| capture.origin.device() == device))
    }

    fn refuse_during(&self, capture_began: Option<Line>) -> CallResult {
        let Some(line) = capture_began else { return Ok(()) };
        Status::StreamCaptureUnsupported.because(format!(
            "the capture that began on line {line} is under way, and no graph can hold this call. Move it before \
             `{0}StreamBeginCapture` or after `{0}StreamEndCapture`",
            self.spelling
        ))
    }

    pub fn begin_capture(&self, stream: u32, mode: u32) -> CallResult {
        require(mode <= RELAXED, "there is no such mode")?;
        let origin = self.queue(stream)?;
        if is_legacy(&origin) {
            let why = format!("the default stream cannot be captured. Make one with `{}StreamCreate`", self.spelling);
            return Status::StreamCaptureUnsupported.because(why);
        }
        if self.capture_of(&origin).is_some() {
            return Status::IllegalState.because("the stream is capturing already");
        }
        let (graph, members) = (self.new_graph(None), BTreeMap::from([(origin.id(), (origin.clone(), Vec::new()))]));
        let (thread, line) = (self.host.thread_id(), self.host.line());
        self.session().captures.insert(graph, Capture { origin, thread, mode, line, broken_on: None, members });
        Ok(())
    }

    pub fn captured_so_far(&self, queue: &Queue) -> Option<(u32, Vec<NodeIndex>)> {
        let id = self.capture_of(queue)?;
        Some((id, self.capture_at(id).members[&queue.id()].1.clone()))
    }

    /// Adds the work to the graph that the stream is capturing.
    pub fn capture(&self, queue: &Queue, operation: Operation) -> CallResult {
        let Some((id, after)) = self.captured_so_far(queue) else { return Ok(()) };
        self.host.log(|| Event::Graph(GraphEvent::Captured { queue: queue.id(), label: operation.label.clone() }));
        let (_, node) = self.insert_node(id, self.node_of(operation), &after)?;
        self.capture_at(id).members.insert(queue.id(), (queue.clone(), vec![node]));
        Ok(())
    }

    /// A wait for a captured event: it forks the capture to a new stream, or joins two of its streams.
    pub fn join_capture(&self, queue: &Queue, id: u32, nodes: &[NodeIndex]) -> CallResult {
        if let Some(other) = self.capture_of(queue).filter(|&other| other != id) {
            self.break_captures(|&hit, _| hit == id || hit == other);
            return Status::StreamCaptureMerge.because("the stream and the event belong to different captures");
        }
        if is_legacy(queue) {
            self.break_captures(|&hit, _| hit == id);
            return Status::StreamCaptureImplicit.because("the default stream cannot join a capture");
        }
        let capture = &mut *self.capture_at(id);
        capture.broken_on.map_or(Ok(()), invalidated)?;
        let (_, last) = capture.members.entry(queue.id()).or_insert_with(|| (queue.clone(), Vec::new()));
        last.extend(nodes);
        last.sort();
        last.dedup();
        Ok(())
    }

    /// Adds to, or replaces, the nodes that the stream's next one will depend on.
    pub fn redirect_capture(&self, stream: u32, nodes: u32, count: u32, replaces: u32) -> CallResult {
        require_flags(replaces, 1)?;
        let queue = self.queue(stream)?;
        let Some(id) = self.capture_of(&queue) else {
            return Status::IllegalState.because("the stream is not capturing");
        };
        let nodes = self.read_list(nodes, count)?.into_iter().map(|node| self.index_in(id, node));
        let nodes = nodes.collect::<CallResult<Vec<_>>>()?;
        if replaces == 1 {
            self.capture_at(id).members.insert(queue.id(), (queue.clone(), Vec::new()));
        }
        self.join_capture(&queue, id, &nodes)
    }

    pub fn end_capture(&self, stream: u32, out: u32) -> CallResult {
        let queue = self.queue(stream)?;
        self.give_if_asked(out, 0_u32)?;
        let Some(id) = self.capture_of(&queue) else {
            return Status::IllegalState.because("the stream is not capturing");
        };
        if self.capture_at(id).origin.id() != queue.id() {
            self.break_capture_of(&queue);
            return Status::StreamCaptureUnmatched.because("a capture must end in the stream where it began");
        }
        let capture = self.session().captures.remove(&id).expect("it has just been found");
        if let Err(failure) = self.check_complete(id, &capture) {
            self.forget_graph(id);
            return Err(failure);
        }
        let name = self.name_at(out);
        // Only for the log, which shows the template from here on.
        if self.host.is_recording() {
            self.host.instantiate(&mut self.template(id)?.borrow_mut(), name.as_ref());
        }
        self.session().graphs.entry(id).and_modify(|graph| graph.name = name);
        self.give_if_asked(out, id)
    }

    fn check_complete(&self, id: u32, capture: &Capture) -> CallResult {
        if capture.thread != self.host.thread_id() && capture.mode != RELAXED {
            return Status::StreamCaptureWrongThread.because("another thread began this capture");
        }
        capture.broken_on.map_or(Ok(()), invalidated)?;
        let (template, last) = (self.template(id)?, &capture.members[&capture.origin.id()].1);
        let template = template.borrow();
        let mut ends = capture.members.values().flat_map(|(_, ends)| ends);
        let loose = ends.find(|&end| !last.contains(end) && template.dependents(*end).is_empty());
        let Some(node) = loose.and_then(|&end| template.node(end)) else { return Ok(()) };
        Status::StreamCaptureUnjoined.because(format!(
            "`{}`, on line {}, is in a stream that never joins this one. Call `{2}EventRecord` in that stream, and \
             `{2}StreamWaitEvent` in this one",
            node.label, node.site.line, self.spelling
        ))
    }

    pub fn give_capture(
        &self,
        stream: u32,
        out: u32,
        [out_id, out_graph, out_last, out_count]: [u32; 4],
    ) -> CallResult {
        let queue = self.queue(stream)?;
        if self.session().captures.values().any(|capture| capture.blocks(&queue)) {
            return Status::StreamCaptureImplicit.because("the default stream is tied to one that is capturing");
        }
        let Some((id, last)) = self.captured_so_far(&queue) else { return self.give(out, 0_u32) };
        let is_broken = self.capture_at(id).broken_on.is_some();
        self.give(out, 1 + u32::from(is_broken))?;
        self.give_if_asked(out_id, u64::from(id))?;
        self.give_if_asked(out_graph, id)?;
        let last = self.handles_of(id, last)?;
        if out_last != 0 {
            self.give(out_last, self.lend(bytemuck::cast_slice(&last))?)?;
        }
        self.give_if_asked(out_count, last.len() as u32)
    }

    pub fn exchange_capture_mode(&self, address: u32) -> CallResult {
        let mode: u32 = self.read(address)?;
        require(mode <= RELAXED, "there is no such mode")?;
        let previous = std::mem::replace(&mut self.thread().capture_mode, mode);
        self.give(address, previous)
    }
}
