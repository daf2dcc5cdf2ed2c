//! Copies, fills and prefetches, whose ends are pointers or the boxes that accessors cover.

use super::Objects;
use super::failure::{Attempt, Errc, throw};
use super::structs::{CommandGroup, Region, valid};
use super::usm::pointed_at;
use crate::guest::Call;
use crate::log::MemoryKind;
use crate::model::{DeviceId, Place};
use crate::runtime::{CopyRequest, FillRequest, Pageable, Rows, Slice, Submission};

type Submissions = Attempt<Vec<Submission<'static>>>;

pub fn copy(call: &Call, to: &Region, from: &Region) -> Submissions {
    if from.bytes() == 0 {
        return Ok(Vec::new());
    }
    let (written, read) = (slice_of(call, to, "the copy's destination")?, slice_of(call, from, "the copy's source")?);
    Ok(copies(&written, &read, pieces(to, from)))
}

/// Copies part of a buffer to the host data that it was made from, if it has any that can be written.
pub fn update_host(call: &Call, part: &Region) -> Submissions {
    let buffer = call.state::<Objects>().buffers.get(call, part.buffer)?;
    let Some((array, _)) = buffer.writable.filter(|_| part.bytes() > 0) else { return Ok(Vec::new()) };
    let read = slice_of(call, part, "the buffer")?;
    Ok(copies(&valid(call, array.byte_slice(read.byte_range()))?, &read, pieces(part, part)))
}

pub fn fill(call: &Call, group: &CommandGroup) -> Submissions {
    if group.to.bytes() == 0 {
        return Ok(Vec::new());
    }
    let (slice, pattern) =
        (slice_of(call, &group.to, "the memory to fill")?, call.read_bytes(group.data, group.data_bytes)?);
    let request = |piece: Piece| FillRequest {
        slice: piece.within(&slice, piece.to, piece.rows.to_pitch),
        pattern: pattern.as_slice().into(),
        rows: Some(piece.rows),
    };
    Ok(pieces(&group.to, &group.to).into_iter().map(request).map(Submission::Fill).collect())
}

/// Only shared memory can move.
pub fn prefetch(call: &Call, part: &Region, device: DeviceId) -> Submissions {
    if part.bytes() == 0 {
        return Ok(Vec::new());
    }
    let slice = slice_of(call, part, "the memory to prefetch")?;
    let moves = matches!(slice.memory().kind(), MemoryKind::Shared(_));
    Ok(moves.then_some(Submission::Prefetch { slice, to: Place::Device(device) }).into_iter().collect())
}

fn copies(to: &Slice, from: &Slice, pieces: Vec<Piece>) -> Vec<Submission<'static>> {
    let request = |piece: Piece| CopyRequest {
        to: piece.within(to, piece.to, piece.rows.to_pitch),
        from: piece.within(from, piece.from, piece.rows.from_pitch),
        rows: Some(piece.rows),
        pageable: Pageable::Deferred,
    };
    pieces.into_iter().map(request).map(Submission::Copy).collect()
}

/// From the region's first byte to its last.
fn slice_of(call: &Call, region: &Region, role: &str) -> Attempt<Slice> {
    if region.buffer != 0 {
        let (buffer, start) = (call.state::<Objects>().buffers.get(call, region.buffer)?, u64::from(region.start));
        return Ok(valid(call, buffer.memory.all().byte_slice(start..start.saturating_add(region.span())))?);
    }
    if region.start == 0 {
        return throw(Errc::Invalid, format!("{role} is a null pointer"));
    }
    valid(call, (region.span() == u64::from(region.width)).then_some(()))?;
    Ok(pointed_at(call, region.start, region.width, role)?)
}

impl Region {
    fn bytes(&self) -> u64 {
        (u64::from(self.width) * u64::from(self.rows)).saturating_mul(self.planes.into())
    }

    /// Where the region's byte of this number is, from its start.
    fn offset_of(&self, byte: u64) -> u64 {
        let (row, rows) = (byte / u64::from(self.width), u64::from(self.rows));
        let plane = (row / rows).saturating_mul(self.plane_pitch.into());
        plane.saturating_add(row % rows * u64::from(self.row_pitch) + byte % u64::from(self.width))
    }

    fn span(&self) -> u64 {
        self.bytes().checked_sub(1).map_or(0, |last| self.offset_of(last).saturating_add(1))
    }

    /// The length of its unbroken runs.
    fn run(&self) -> u64 {
        if self.span() == self.bytes() { self.bytes() } else { self.width.into() }
    }
}

/// Evenly spaced rows, which one command can move. `to` and `from` are where the first begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Piece {
    to: u64,
    from: u64,
    rows: Rows,
}

impl Piece {
    fn within(&self, slice: &Slice, start: u64, pitch: u64) -> Slice {
        let end = start + (self.rows.count - 1) * pitch + self.rows.width;
        slice.byte_slice(start..end).expect("a piece lies inside its region")
    }

    fn takes_row(&mut self, to: u64, from: u64, width: u64) -> bool {
        let rows = &mut self.rows;
        if rows.count == 1 && rows.width == width {
            (rows.to_pitch, rows.from_pitch) = (to - self.to, from - self.from);
        }
        let next = (self.to + rows.count * rows.to_pitch, self.from + rows.count * rows.from_pitch, rows.width);
        let follows = next == (to, from, width);
        rows.count += u64::from(follows);
        follows
    }
}

/// Pairs the bytes of two boxes in order. They may differ in shape, and most pairs make one piece.
fn pieces(to: &Region, from: &Region) -> Vec<Piece> {
    let (mut pieces, mut done) = (Vec::<Piece>::new(), 0);
    while done < from.bytes().min(to.bytes()) {
        let width = (to.run() - done % to.run()).min(from.run() - done % from.run());
        let (written, read) = (to.offset_of(done), from.offset_of(done));
        if !pieces.last_mut().is_some_and(|piece| piece.takes_row(written, read, width)) {
            let rows = Rows { width, count: 1, to_pitch: width, from_pitch: width };
            pieces.push(Piece { to: written, from: read, rows });
        }
        done += width;
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn region([width, rows, row_pitch, planes, plane_pitch]: [u32; 5]) -> Region {
        Region { buffer: 1, start: 0, width, rows, row_pitch, planes, plane_pitch }
    }

    #[test]
    fn pieces_pair_the_bytes_of_any_two_boxes_in_order() {
        let shapes =
            [[24, 1, 0, 1, 0], [4, 6, 4, 1, 0], [4, 6, 10, 1, 0], [6, 4, 7, 1, 0], [4, 3, 5, 2, 40]].map(region);
        for (to, from) in shapes.iter().flat_map(|to| shapes.iter().map(move |from| (to, from))) {
            let mut pairs = Vec::new();
            for Piece { to, from, rows } in pieces(to, from) {
                let bytes = |start, pitch| rows.ranges(pitch).flatten().map(move |byte| start + byte);
                pairs.extend(bytes(to, rows.to_pitch).zip(bytes(from, rows.from_pitch)));
            }
            assert_eq!(pairs, (0..24).map(|byte| (to.offset_of(byte), from.offset_of(byte))).collect::<Vec<_>>());
        }
        assert_eq!(pieces(&shapes[0], &shapes[2]).len(), 1);
    }
}
