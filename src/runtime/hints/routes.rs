//! Finds copies that take a slow route: from or to pageable memory, or between devices through the host.

use crate::log::{MemoryKind, Route};
use crate::model::{Advice, Bytes, Code, DeviceId, Dialect, Line};
use crate::runtime::device::Devices;
use crate::runtime::event_writer::EventWriter;
use crate::runtime::{CopyRequest, Pageable, Rows, Slice};

pub struct RouteHints {
    dialect: Dialect,
}

impl RouteHints {
    pub fn new(dialect: Dialect) -> RouteHints {
        RouteHints { dialect }
    }

    /// `copier` is the device whose queue runs the copy.
    pub fn note_copy(
        &self,
        log: &mut EventWriter,
        devices: &Devices,
        copier: DeviceId,
        line: Line,
        request: &CopyRequest,
        route: Route,
    ) {
        let CopyRequest { to, from, .. } = request;
        let is_slower = route.is_staged() || request.pageable == Pageable::AtTheCall;
        if let Some(array) = [to, from].into_iter().find(|slice| is_slower && slice.is_pageable()).map(Slice::memory) {
            log.find(Code::PageableCopy, line, Some(array.line()), || {
                let effect = match (route.is_staged(), request.blocks_the_host()) {
                    (true, true) => "goes through the staging buffers, and the host waits for it",
                    (true, false) => "goes through the staging buffers",
                    (false, true) => "makes the host wait",
                    (false, false) => "must read it at the call",
                };
                format!(
                    "{} is pageable, so this copy of {} {effect}. {}",
                    array.label(),
                    Bytes(Rows::or_whole(request.rows, to.bytes()).bytes()),
                    self.dialect.advise(Advice::PinMemory)
                )
            });
        }
        if let Route::StagedPeer { unreachable, .. } = route {
            let far = [to, from]
                .into_iter()
                .find(|slice| slice.memory().kind() == MemoryKind::Device(unreachable))
                .unwrap_or(to)
                .memory();
            let (copier, owner) = (&devices[copier].spec.name, &devices[unreachable].spec.name);
            log.find(Code::StagedPeerCopy, line, Some(far.line()), || {
                format!(
                    "this copy goes through the host, because {copier}, whose queue runs it, cannot reach {} on {owner}. {}",
                    far.label(),
                    self.dialect.advise(Advice::EnablePeer { device: copier, owner })
                )
            });
        }
    }
}
