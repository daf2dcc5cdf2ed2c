//! What a module's debug information says of the user's lines and variables.

mod reader;
pub(super) mod text;
mod types;

use super::rewrite::Outline;
use crate::cpp::Compiled;
use crate::model::{ElementType, Line, Name};
use rangemap::RangeMap;
use std::ops::Range;
use types::{TypeId, Types};
use walrus::ir::InstrLocId;

/// A place in one of the user's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub line: Line,
    /// The file's position among the program's sources.
    pub source: usize,
    /// Counts bytes from 1.
    pub column: u32,
}

/// A call that is under way.
#[derive(Clone, Copy)]
pub struct Frame {
    pub place: InstrLocId,
    /// The address of its stack frame.
    pub base: Option<u32>,
}

/// What holds a pointer or a handle: `d_a`, `stream[1]` or `grid.cells`.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    /// Bytes, unless it is known to point to numbers of one type.
    pub pointee: ElementType,
}

/// A whole variable, in memory.
pub struct Object {
    pub name: Name,
    pub start: u32,
    pub bytes: u32,
    pub element: ElementType,
}

#[derive(Default)]
pub struct Debug {
    code_start: u32,
    /// In order of address. Each holds up to the next.
    rows: Vec<(u32, Row)>,
    /// The innermost call of the user's that was inlined at each address, as a position in `calls`.
    inlined: RangeMap<u32, usize>,
    /// Each with the one that it was inlined into.
    calls: Vec<(Spot, Option<usize>)>,
    declared: Vec<Declared>,
    types: Types,
}

#[derive(Clone, Copy, PartialEq)]
enum Row {
    /// Code that has no debug information.
    Absent,
    Header,
    User(Spot),
}

/// A variable, parameter or member of the user's.
struct Declared {
    name: Name,
    line: Line,
    ty: TypeId,
    home: Home,
}

enum Home {
    Unknown,
    Static(u32),
    /// In the frame of the code at these addresses.
    Frame {
        offset: u32,
        scope: Vec<Range<u32>>,
    },
}

impl Debug {
    pub fn read(outline: &Outline, compiled: &Compiled) -> gimli::Result<Debug> {
        let mut debug = Debug { code_start: outline.code_start, ..Debug::default() };
        reader::read(&mut debug, outline, compiled)?;
        Ok(debug)
    }

    fn address(&self, place: InstrLocId) -> Option<u32> {
        (!place.is_default()).then(|| place.data().wrapping_sub(self.code_start))
    }

    fn row(&self, address: u32) -> Row {
        let after = self.rows.partition_point(|&(start, _)| start <= address);
        after.checked_sub(1).map_or(Row::Absent, |position| self.rows[position].1)
    }

    /// False in the standard library, which is compiled without debug information.
    pub fn covers(&self, place: InstrLocId) -> bool {
        self.address(place).is_some_and(|address| self.row(address) != Row::Absent)
    }

    /// The innermost of the user's lines that an instruction belongs to, through whatever was inlined there.
    pub fn line_at(&self, place: InstrLocId) -> Option<Line> {
        self.spot_at(place).map(|spot| spot.line)
    }

    pub fn spot_at(&self, place: InstrLocId) -> Option<Spot> {
        let address = self.address(place)?;
        match self.row(address) {
            Row::User(spot) => Some(spot),
            _ => self.inlined.get(&address).map(|&call| self.calls[call].0),
        }
    }

    /// All of them, innermost first.
    pub fn spots_at(&self, place: InstrLocId) -> Vec<Spot> {
        let Some(address) = self.address(place) else { return Vec::new() };
        let own = if let Row::User(spot) = self.row(address) { Some(spot) } else { None };
        let calls = std::iter::successors(self.inlined.get(&address).copied(), |&call| self.calls[call].1);
        own.into_iter().chain(calls.map(|call| self.calls[call].0)).collect()
    }

    /// The variable that holds this address, and how far into it that is.
    fn holder(&self, address: u32, frames: &[Frame]) -> Option<(&Declared, u32)> {
        self.declared.iter().rev().find_map(|declared| {
            let inside =
                |start: u32| address.checked_sub(start).filter(|&offset| offset < self.types.bytes(declared.ty));
            let offset = match &declared.home {
                Home::Unknown => None,
                Home::Static(start) => inside(*start),
                Home::Frame { offset, scope } => frames.iter().find_map(|frame| {
                    let (found, at) = (inside(frame.base?.checked_add(*offset)?)?, self.address(frame.place)?);
                    scope.iter().any(|range| range.contains(&at)).then_some(found)
                }),
            };
            Some((declared, offset?))
        })
    }

    /// The static variable, or the local one of these frames, that holds this address.
    pub fn object_at(&self, address: u32, frames: &[Frame]) -> Option<Object> {
        let (Declared { name, ty, .. }, offset) = self.holder(address, frames)?;
        let (bytes, element) = (self.types.bytes(*ty), self.types.element(*ty));
        Some(Object { name: name.clone(), start: address - offset, bytes, element })
    }

    /// The same, down to the element or member.
    pub fn variable_at(&self, address: u32, frames: &[Frame]) -> Option<Variable> {
        let (declared, offset) = self.holder(address, frames)?;
        let mut name = declared.name.to_string();
        let part = self.types.descend(declared.ty, offset, &mut name);
        Some(Variable { name: name.into(), pointee: self.types.pointee(part) })
    }

    /// What an expression such as `rows[i]` or `grid->cells` stands for, if its last name is one of the user's.
    pub fn variable_called(&self, expression: &str, used_on: Line) -> Option<Variable> {
        let (name, subscripts) = text::last_name(expression);
        let candidates: Vec<_> = self.declared.iter().filter(|declared| *declared.name == *name).collect();
        let precedes = |line: &Line| line.file == used_on.file && line.number <= used_on.number;
        let nearest = candidates.iter().map(|declared| declared.line).filter(precedes).max();
        let line = nearest.or(Some(candidates.first()?.line))?;
        let mut pointees = candidates
            .iter()
            .filter(|declared| declared.line == line)
            .map(|declared| self.types.pointee((0..subscripts).fold(declared.ty, |ty, _| self.types.subscripted(ty))));
        // A template's variable has as many types as the template has instances.
        let pointee = pointees.next().filter(|&first| pointees.all(|other| other == first));
        Some(Variable { name: expression.into(), pointee: pointee.unwrap_or(ElementType::U8) })
    }
}
