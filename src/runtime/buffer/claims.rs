//! Submits a command that uses buffers: brings each to its place, and orders the command after each one's leaves.

use super::leaves::{Arrival, Claim, Role};
use super::requirement::{Requirement, block_for};
use super::{Claims, Use};
use crate::log::MemoryKind;
use crate::model::{Code, Finding, Place, ThreadId};
use crate::runtime::draft::Draft;
use crate::runtime::ledger::BlockRequest;
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Memory, Result};
use smallvec::SmallVec;

impl Simulation {
    /// Allocates and moves each buffer among `uses` for a command at `place`. `also` is another block that the call
    /// is about to take: if all do not fit, nothing changes.
    #[inline]
    pub(crate) fn require(
        &mut self,
        thread: ThreadId,
        place: Place,
        uses: &[Use],
        also: Option<BlockRequest>,
    ) -> Result<Claims> {
        let site = self.threads[thread].site;
        self.check_command_limit(site.line)?;
        let mut buffers: SmallVec<[&Memory; 4]> = SmallVec::new();
        let mut requests = Vec::new();
        for buffer in uses.iter().map(|it| it.slice.memory()).filter(|memory| memory.kind() == MemoryKind::Buffer) {
            if buffers.iter().all(|known| !known.is(buffer)) {
                let tracked = buffer.tracked();
                if tracked.host.is_none() {
                    return Err(Box::new(Finding::new(
                        Code::InvalidValue,
                        site.line,
                        format!("{} has died", buffer.label()),
                    )));
                }
                if tracked.allocation(place).is_none() {
                    requests.push(block_for(buffer));
                }
                buffers.push(buffer);
            }
        }
        requests.extend(also);
        if let Some(device) = place.device().filter(|_| !requests.is_empty()) {
            self.ledgers[device].ensure_room(&mut self.log, &requests, site)?;
        }
        let mut claims = Claims::new();
        for buffer in buffers {
            let requirement = Requirement::gather(buffer, uses, self.settings.tracking);
            let (allocation, moved) = self.make_available(thread, &requirement, place)?;
            if moved && requirement.is_overwritten(uses) {
                self.hints.accessors.note_needless_move(&mut self.log, buffer, site.line);
            }
            let Requirement { reads, writes, stores, .. } = requirement;
            if !writes.is_empty() {
                buffer.tracked().array_is_behind = true;
            }
            let role = Role::User { overstated: !writes.is_empty() && !stores };
            claims.push(Claim { buffer: buffer.clone(), allocation, place, reads, writes, role });
        }
        Ok(claims)
    }

    pub(crate) fn submit_with_claims(&mut self, thread: ThreadId, draft: &mut Draft, claims: &[Claim]) -> Command {
        let command = self.new_command();
        self.commit_with_claims(thread, &command, draft, claims);
        command
    }

    pub(super) fn commit_with_claims(
        &mut self,
        thread: ThreadId,
        command: &Command,
        draft: &mut Draft,
        claims: &[Claim],
    ) {
        let (line, mut changes) = (self.threads[thread].site.line, std::mem::take(&mut self.buffers.leaf_changes));
        for claim in claims {
            let first_edge = draft.dependencies.len();
            let tracked = &mut *claim.buffer.tracked();
            let mut arrival = Arrival { claim, command, line, draft, first_edge, changes: &mut changes };
            arrival.add_edges(&tracked.leaves, self.horizons.applied(), |overstated_on, reader| {
                self.hints.accessors.note_false_dependency(&mut self.log, &claim.buffer, overstated_on, reader)
            });
            arrival.join(&mut tracked.leaves, &self.settings);
            self.horizons.track_buffer(&claim.buffer, &mut tracked.leaves);
            tracked.locks.hold_back(claim, command, &mut draft.held_by);
            tracked.order.add_predecessors(claim, tracked.locks.is_empty(), &mut draft.follows, &mut draft.inherits);
            tracked.add_user(command);
        }
        self.commit(thread, command, draft);
        changes.drain(..).for_each(|change| change.apply(&mut self.graph, &mut self.log));
        self.buffers.leaf_changes = changes;
        for claim in claims.iter().filter(|_| command.carries_order()) {
            let tracked = &mut *claim.buffer.tracked();
            tracked.order.add(claim, tracked.locks.is_empty(), command);
        }
        self.start_if_ready(command);
    }
}
