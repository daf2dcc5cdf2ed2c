//! What one command needs of each buffer that it uses.

use super::coherence::whole;
use super::leaves::{Claim, Role};
use super::region::Region;
use crate::log::{BlockPurpose, MemoryKind};
use crate::model::{Code, Finding, Mode, Place, ThreadId, Tracking};
use crate::runtime::memory::{BlockRequest, Client};
use crate::runtime::state::State;
use crate::runtime::{Memory, Result, Slice};
use smallvec::SmallVec;

/// One slice that a command is given.
pub struct Use<'a> {
    pub slice: &'a Slice,
    pub mode: Mode,
    /// Whether it may really write, whatever its mode.
    pub stores: bool,
    /// Whether it is certain to write every element, and to read none.
    pub overwrites: bool,
}

impl Use<'_> {
    /// A use that is just what its mode says.
    pub fn of(slice: &Slice, mode: Mode) -> Use<'_> {
        Use { slice, mode, stores: mode.writes(), overwrites: false }
    }

    /// The destination of a copy or fill that writes this many of its bytes.
    pub fn written(slice: &Slice, bytes: u64) -> Use<'_> {
        let overwrites = bytes == slice.bytes();
        Use { slice, mode: if overwrites { Mode::NoInit } else { Mode::Write }, stores: true, overwrites }
    }
}

pub type Claims = SmallVec<[Claim; 4]>;

/// All of one command's uses of one buffer.
pub struct Requirement<'a> {
    pub buffer: &'a Memory,
    /// The uses' modes, merged.
    pub mode: Mode,
    pub reads: Region,
    pub writes: Region,
    /// The elements that must be current where it runs.
    pub needs: Region,
    stores: bool,
}

impl<'a> Requirement<'a> {
    fn gather(buffer: &'a Memory, uses: &[Use], tracking: Tracking) -> Requirement<'a> {
        let ours = || uses.iter().filter(|it| it.slice.memory().is(buffer));
        let merged = |a, b| match (a, b) {
            _ if a == b => a,
            (Mode::NoInit, Mode::Write) | (Mode::Write, Mode::NoInit) => Mode::Write,
            _ => Mode::ReadWrite,
        };
        let mode = ours().map(|it| it.mode).reduce(merged).unwrap_or(Mode::Read);
        let region = |wanted: fn(Mode) -> bool| {
            let mut region = Region::default();
            ours().filter(|it| wanted(it.mode)).for_each(|it| region.add(it.slice.byte_range()));
            region
        };
        let (reads, writes, needs) = match tracking {
            Tracking::Ranges => (region(Mode::reads), region(Mode::writes), region(|mode| mode != Mode::NoInit)),
            Tracking::Whole => {
                let all_if = |wanted: bool| if wanted { Region::from(whole(buffer)) } else { Region::default() };
                let discards_all = mode == Mode::NoInit && region(Mode::writes) == Region::from(0..buffer.bytes());
                (all_if(mode.reads()), all_if(mode.writes()), all_if(!discards_all))
            }
        };
        Requirement { buffer, mode, reads, writes, needs, stores: ours().any(|it| it.stores) }
    }
}

impl State {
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
                let record = buffer.record();
                if record.host.is_none() {
                    return Err(Box::new(Finding::new(
                        Code::InvalidValue,
                        site.line,
                        format!("{} has died", buffer.label()),
                    )));
                }
                if record.allocation(place).is_none() {
                    requests.push(block_for(buffer));
                }
                buffers.push(buffer);
            }
        }
        requests.extend(also);
        if let Some(device) = place.device().filter(|_| !requests.is_empty()) {
            self.ensure_room(device, &requests, site)?;
        }
        let mut claims = Claims::new();
        for buffer in buffers {
            let requirement = Requirement::gather(buffer, uses, self.settings.tracking);
            let (allocation, moved) = self.make_available(thread, &requirement, place)?;
            if moved && is_overwritten(&requirement, uses) {
                self.hint_needless_move(buffer, site.line);
            }
            let Requirement { reads, writes, stores, .. } = requirement;
            if !writes.is_empty() {
                buffer.record().array_is_behind = true;
            }
            let role = Role::User { overstated: !writes.is_empty() && !stores };
            claims.push(Claim { buffer: buffer.clone(), allocation, place, reads, writes, role });
        }
        Ok(claims)
    }
}

pub fn block_for(buffer: &Memory) -> BlockRequest {
    BlockRequest {
        bytes: buffer.bytes(),
        purpose: BlockPurpose::Buffer,
        memory: Some(buffer.id()),
        client: Client::Program(None),
    }
}

fn is_overwritten(requirement: &Requirement, uses: &[Use]) -> bool {
    let mut kept = requirement.needs.clone();
    for it in uses.iter().filter(|it| it.slice.memory().is(requirement.buffer)) {
        if !it.overwrites {
            return false;
        }
        kept.remove(&Region::from(it.slice.byte_range()));
    }
    kept.is_empty()
}
