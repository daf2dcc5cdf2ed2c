//! Explicit copies, and the choice of their route.

use super::{Entered, Options, Submission};
use crate::log::{CopyInfo, CopyReason, MemoryKind, Route};
use crate::model::{Code, CostKey, DeviceId, Dialect, Finding, Locking, Mode, Place, ThreadId, WORD};
use crate::runtime::buffer::Use;
use crate::runtime::execution::{Effect, Transfer};
use crate::runtime::memory::last_migration;
use crate::runtime::race::Touch;
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, CopyRequest, Host, Pageable, Queue, Result, Rows, Slice, TouchKind};

/// A buffer is used on the queue's device; everything else, where it is.
fn place_of(slice: &Slice, queue: &Queue) -> Place {
    match slice.memory().kind() {
        MemoryKind::Buffer => Place::Device(queue.device()),
        MemoryKind::Device(device) => Place::Device(device),
        _ => slice.memory().plain().residence.0,
    }
}

impl Host {
    /// Submits a copy. One from pageable memory reads its source now, and one to it returns when it is done.
    pub async fn copy(&self, queue: &Queue, to: &Slice, from: &Slice, options: &Options) -> Result<Command> {
        self.check_same_shape(to, from)?;
        [to, from].into_iter().try_for_each(|slice| slice.check_not_accessor(self.line()))?;
        self.submit(queue, &Submission::Copy(CopyRequest::whole(to, from)), options).await
    }

    /// A copy between device memories reads the peer lists. Gives an end's owner that the queue's device cannot reach.
    pub(super) async fn read_peer_lists(
        &self,
        queue: &Queue,
        CopyRequest { to, from, .. }: &CopyRequest,
    ) -> (Option<Entered>, Option<DeviceId>) {
        let mut owners = Vec::new();
        if let (Place::Device(_), Place::Device(_)) = (place_of(to, queue), place_of(from, queue)) {
            let owner = |slice: &Slice| {
                if let MemoryKind::Device(device) = slice.memory().kind() { Some(device) } else { None }
            };
            owners.extend(owner(to).into_iter().chain(owner(from)));
            owners.dedup();
        }
        let mut entered = None;
        if self.state().settings.locking == Locking::Nested && !owners.is_empty() {
            entered = Some(Entered(self.enter(queue).await));
            self.spend_on(queue.device(), CostKey::SubmitTime).await;
        }
        (entered, self.first_unreachable(queue.device(), &owners).await)
    }
}

impl Simulation {
    pub(super) fn copy_with_hints(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        request: &CopyRequest,
        unreachable: Option<DeviceId>,
        options: &Options,
    ) -> Result<Command> {
        let (copy, route) = self.copy(thread, queue, request, unreachable, options)?;
        let line = self.threads[thread].site.line;
        self.hints.routes.note_copy(&mut self.log, &self.devices, queue.device(), line, request, route);
        Ok(copy)
    }

    /// `unreachable` is an end's owner whose memory the queue's device cannot reach.
    pub(crate) fn copy(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        CopyRequest { to, from, rows, pageable }: &CopyRequest,
        unreachable: Option<DeviceId>,
        options: &Options,
    ) -> Result<(Command, Route)> {
        let (line, place) = (self.threads[thread].site.line, Place::Device(queue.device()));
        let rows = Rows::or_whole(*rows, to.bytes());
        if !rows.fit(rows.to_pitch, to.bytes()) || !rows.fit(rows.from_pitch, from.bytes()) {
            let message = format!("this copy does not fit {} or {}", to.describe(), from.describe());
            return Err(Box::new(Finding::new(Code::InvalidValue, line, message)));
        }
        let (source, destination, bytes) = (place_of(from, queue), place_of(to, queue), rows.bytes());
        let chunks = bytes.div_ceil(self.settings.staging_size.max(WORD) / WORD * WORD);
        let (route, chunks) = match unreachable {
            Some(unreachable) => (Route::StagedPeer { chunks, unreachable }, chunks),
            None if source != destination && (to.is_pageable() || from.is_pageable()) => {
                (Route::StagedPageable { chunks }, chunks)
            }
            None if source != destination && source != Place::Host && destination != Place::Host => (Route::Peer, 0),
            None => (Route::Direct, 0),
        };
        let reads_now = *pageable == Pageable::AtTheCall && from.is_pageable();
        let snapshot = reads_now.then(|| from.view_at(Place::Host).shared_snapshot(line)).transpose()?;
        let uses = [Use::of(from, Mode::Read), Use::written(to, bytes)];
        let claims = self.require(thread, place, &uses, None)?;

        let info = CopyInfo {
            memory: to.memory().id(),
            bytes,
            from: source,
            to: destination,
            route,
            reason: CopyReason::Requested,
        };
        let mut draft = self.costs().draft_copy(info, place);
        self.declare(&mut draft, &uses[0], rows.ranges(rows.from_pitch), TouchKind::Read, line);
        if reads_now {
            draft.touches.clear();
            self.touch_from_host(thread, from, TouchKind::Read);
            let is_programs = !matches!(to.memory().kind(), MemoryKind::Device(_)) || self.unfreed.has(to.memory());
            if is_programs && !queue.is_stream() {
                draft.touches.push(Touch::new(from, TouchKind::Upload));
            }
        }
        self.declare(&mut draft, &uses[1], rows.ranges(rows.to_pitch), TouchKind::Write, line);
        let updates_lender = self.buffers.note_copy_to_lender(to, from);
        for (slice, kind) in [(to, TouchKind::Write), (from, TouchKind::Read)] {
            match slice.memory().kind() {
                MemoryKind::Shared(_) => draft.dependencies.extend(last_migration(slice.memory())),
                MemoryKind::Array | MemoryKind::Pinned if !updates_lender => {
                    self.buffers.check_not_borrowed(&mut self.log, slice, kind, line)
                }
                _ => {}
            }
        }
        // A compiled program's uploads are followed as they run instead, since its kernels' reads are not known yet.
        if self.dialect == Dialect::Dag && source == Place::Host && matches!(to.memory().kind(), MemoryKind::Device(_))
        {
            self.hints.uploads.note_upload(to, line);
        }
        let (to, from) = (to.view_at(place), snapshot.unwrap_or_else(|| from.view_at(place)));
        draft.effect = Effect::Copy(Box::new(Transfer { to, from, rows, chunks }));
        Ok((self.enqueue(thread, queue, options, &mut draft, &[], &claims), route))
    }
}
