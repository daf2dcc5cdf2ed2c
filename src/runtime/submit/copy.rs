//! Explicit copies, and the choice of their route.

use super::{Options, SUBMISSION_NS, check_not_accessor};
use crate::log::{CopyInfo, CopyReason, MemoryKind, Route, WaitKind};
use crate::model::{Bytes, Code, DeviceId, Finding, Locking, Mode, Place, ThreadId, WORD};
use crate::runtime::buffer::Use;
use crate::runtime::execution::Effect;
use crate::runtime::memory::last_migration;
use crate::runtime::race::TouchKind;
use crate::runtime::state::State;
use crate::runtime::{Command, Host, Queue, Result, Slice};

/// Chunks in one staged copy that really moves data.
const MOST_CHUNKS: u64 = 1 << 20;

fn is_pageable(slice: &Slice) -> bool {
    slice.memory().kind() == MemoryKind::Array
}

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
        [to, from].into_iter().try_for_each(|slice| check_not_accessor(slice, self.line()))?;
        if self.is_sizing() {
            return Ok(Command::nothing());
        }
        let mut owners = Vec::new();
        if let (Place::Device(_), Place::Device(_)) = (place_of(to, queue), place_of(from, queue)) {
            let owner = |slice: &Slice| {
                if let MemoryKind::Device(device) = slice.memory().kind() { Some(device) } else { None }
            };
            owners.extend(owner(to).into_iter().chain(owner(from)));
            owners.dedup();
        }
        let nests = self.state().settings.locking == Locking::Nested && !owners.is_empty();
        let (lock, unreachable, busy_ns) = if nests {
            let lock = self.enter(queue).await;
            self.spend(SUBMISSION_NS).await;
            (lock, self.first_unreachable(queue.device(), &owners).await, 0)
        } else {
            let unreachable = self.first_unreachable(queue.device(), &owners).await;
            (self.enter(queue).await, unreachable, SUBMISSION_NS)
        };
        let submitted = self.state().copy(self.thread, queue, [to, from], unreachable, options);
        let result = submitted.map(|(copy, route)| {
            self.state().hint_route(self.thread, queue, [to, from], route);
            copy
        });
        let copy = self.leave(queue, lock, busy_ns, result).await?;
        if is_pageable(to) {
            self.observing();
            self.wait_for_command(&copy, WaitKind::PageableCopy(copy.id())).await?;
        }
        Ok(copy)
    }
}

impl State {
    /// `unreachable` is an end's owner whose memory the queue's device cannot reach.
    pub(crate) fn copy(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        [to, from]: [&Slice; 2],
        unreachable: Option<DeviceId>,
        options: &Options,
    ) -> Result<(Command, Route)> {
        let (line, place) = (self.threads[thread].site.line, Place::Device(queue.device()));
        let (source, destination, bytes) = (place_of(from, queue), place_of(to, queue), to.len() * WORD);
        let chunks = bytes.div_ceil(self.settings.staging_size.max(WORD) / WORD * WORD);
        let (route, chunks) = match unreachable {
            Some(unreachable) => (Route::StagedPeer { chunks, unreachable }, chunks),
            None if source != destination && (is_pageable(to) || is_pageable(from)) => {
                (Route::StagedPageable { chunks }, chunks)
            }
            None if source != destination && source != Place::Host && destination != Place::Host => (Route::Peer, 0),
            None => (Route::Direct, 0),
        };
        if chunks > MOST_CHUNKS && self.store.borrow().moves_data {
            let message =
                format!("this copy takes {chunks} chunks, and the limit is {MOST_CHUNKS}. Raise `staging_size`");
            return Err(Box::new(Finding::new(Code::Limit, line, message)));
        }
        let snapshot = is_pageable(from).then(|| from.view_at(Place::Host).snapshot(line)).transpose()?;
        let uses = [Use::of(from, Mode::Read), Use { overwrites: true, ..Use::of(to, Mode::NoInit) }];
        let claims = self.require(thread, place, &uses, None)?;

        let info = CopyInfo {
            memory: to.memory().id(),
            bytes,
            from: source,
            to: destination,
            route,
            reason: CopyReason::Requested,
        };
        let mut draft = self.draft_copy(info, place);
        self.declare(&mut draft, &uses[0], TouchKind::Read, line);
        if is_pageable(from) {
            draft.touches.clear();
            self.touch_from_host(thread, from, TouchKind::Read);
        }
        self.declare(&mut draft, &uses[1], TouchKind::Write, line);
        for slice in [to, from] {
            match slice.memory().kind() {
                MemoryKind::Shared(_) => draft.dependencies.extend(last_migration(slice.memory())),
                MemoryKind::Array | MemoryKind::Pinned => self.check_not_borrowed(slice, line),
                _ => {}
            }
        }
        if source == Place::Host && matches!(to.memory().kind(), MemoryKind::Device(_)) {
            to.memory().plain().unread_upload = Some((to.range(), line));
        }
        draft.effect = Effect::copy(to.view_at(place), snapshot.unwrap_or_else(|| from.view_at(place)), chunks);
        Ok((self.enqueue(thread, queue, options, &mut draft, &[], &claims), route))
    }

    fn hint_route(&mut self, thread: ThreadId, queue: &Queue, [to, from]: [&Slice; 2], route: Route) {
        let line = self.threads[thread].site.line;
        if let Some(array) = [to, from].into_iter().find(|slice| is_pageable(slice)).map(Slice::memory) {
            self.recorder.find(Code::PageableCopy, line, Some(array.line()), || {
                let effect = match (route.is_staged(), is_pageable(to)) {
                    (true, true) => "goes through the staging buffers, and the host waits for it",
                    (true, false) => "goes through the staging buffers",
                    (false, true) => "makes the host wait",
                    (false, false) => "must read it at the call",
                };
                format!(
                    "{} is pageable, so this copy of {} {effect}. Use `malloc_host` for it",
                    array.label(),
                    Bytes(to.len() * WORD)
                )
            });
        }
        if let Route::StagedPeer { unreachable, .. } = route {
            let far = [to, from]
                .into_iter()
                .find(|slice| slice.memory().kind() == MemoryKind::Device(unreachable))
                .unwrap_or(to)
                .memory();
            let (copier, owner) =
                (&self.devices[queue.device().index()].spec.name, &self.devices[unreachable.index()].spec.name);
            self.recorder.find(Code::StagedPeerCopy, line, Some(far.line()), || {
                format!(
                    "this copy goes through the host, because {copier}, whose queue runs it, cannot reach {} on {owner}. \
                     Call `{copier}.enable_peer({owner})` first",
                    far.label()
                )
            });
        }
    }
}
