//! Reads DWARF, and keeps only what concerns the user's own files.

use super::types::TypeReader;
use super::{Debug, Declared, Home, Row, Spot};
use crate::cpp::Compiled;
use crate::guest::rewrite::Outline;
use crate::model::{FileName, Line};
use gimli::constants as dw;
use gimli::{AttributeValue, EndianSlice, LittleEndian, Operation, Result};
use std::ops::Range;

pub type Bytes<'a> = EndianSlice<'a, LittleEndian>;
pub type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// One compiled source.
pub struct Unit<'a> {
    pub dwarf: gimli::UnitRef<'a, Bytes<'a>>,
    /// For each file number, the user's file that it stands for.
    files: Vec<Option<(usize, Option<FileName>)>>,
}

pub fn read(debug: &mut Debug, outline: &Outline, compiled: &Compiled) -> Result<()> {
    let section = |id: gimli::SectionId| Ok(EndianSlice::new(outline.section(id.name()), LittleEndian));
    let dwarf = gimli::Dwarf::load::<_, gimli::Error>(section)?;
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        let unit = Unit::new(unit.unit_ref(&dwarf), compiled)?;
        unit.read_rows(&mut debug.rows)?;
        if unit.files.iter().any(Option::is_some) {
            unit.read_entries(debug)?;
        }
    }
    // One function may end where the next begins.
    debug.rows.sort_by_key(|&(address, row)| (address, row != Row::Absent));
    Ok(())
}

/// A function or block whose children are being read.
struct Scope {
    depth: isize,
    ranges: Vec<Range<u32>>,
    call: Option<usize>,
}

impl<'a> Unit<'a> {
    fn new(dwarf: gimli::UnitRef<'a, Bytes<'a>>, compiled: &Compiled) -> Result<Unit<'a>> {
        let mut files = Vec::new();
        if let Some(header) = dwarf.line_program.as_ref().map(|program| program.header()) {
            for number in 0..=header.file_names().len() as u64 {
                let file = header.file(number);
                let folder = file.filter(|file| file.directory_index() != 0).and_then(|file| file.directory(header));
                let mut path = dwarf.comp_dir.map_or_else(String::new, |root| root.to_string_lossy().into());
                for part in folder.into_iter().chain(file.map(|file| file.path_name())) {
                    let part = dwarf.attr_string(part)?.to_string_lossy();
                    path = if part.starts_with('/') { part.into() } else { format!("{path}/{part}") };
                }
                let name = |source: usize| (source > 0).then(|| FileName::new(&compiled.sources[source].name));
                files.push(compiled.source_at(&path).map(|source| (source, name(source))));
            }
        }
        Ok(Unit { dwarf, files })
    }

    fn spot(&self, file: u64, number: u64, column: u64) -> Option<Spot> {
        let (source, file) = (*self.files.get(file as usize)?)?;
        (number > 0).then_some(Spot { line: Line { file, number: number as u32 }, source, column: column as u32 })
    }

    fn spot_of(&self, entry: &Entry, [file, line, column]: [dw::DwAt; 3]) -> Option<Spot> {
        self.spot(number(entry, file)?, number(entry, line)?, number(entry, column).unwrap_or(0))
    }

    /// Where the user declared it.
    pub fn declaration(&self, entry: &Entry) -> Option<Spot> {
        self.spot_of(entry, [dw::DW_AT_decl_file, dw::DW_AT_decl_line, dw::DW_AT_decl_column])
    }

    pub fn name(&self, entry: &Entry<'a>) -> Option<&'a str> {
        self.dwarf.attr_string(entry.attr_value(dw::DW_AT_name)?).ok()?.to_string().ok()
    }

    /// The entry that an attribute refers to.
    pub fn follow(&self, entry: &Entry, attribute: dw::DwAt) -> Option<Entry<'a>> {
        let AttributeValue::UnitRef(offset) = entry.attr_value(attribute)? else { return None };
        self.dwarf.entry(offset).ok()
    }

    fn read_rows(&self, found: &mut Vec<(u32, Row)>) -> Result<()> {
        let Some(program) = self.dwarf.line_program.clone() else { return Ok(()) };
        let (mut rows, mut last) = (program.rows(), Row::Absent);
        while let Some((_, row)) = rows.next_row()? {
            let column = if let gimli::ColumnType::Column(column) = row.column() { column.get() } else { 0 };
            let next = match row.line() {
                _ if row.end_sequence() => Row::Absent,
                // Code that the optimiser took from several lines stays with the line before it.
                None if last != Row::Absent => last,
                line => self.spot(row.file_index(), line.map_or(0, u64::from), column).map_or(Row::Header, Row::User),
            };
            if std::mem::replace(&mut last, next) != next {
                found.push((row.address() as u32, next));
            }
        }
        Ok(())
    }

    fn read_entries(&self, debug: &mut Debug) -> Result<()> {
        let (mut entries, mut entry) = (self.dwarf.entries_raw(None)?, Entry::null());
        let (mut scopes, mut types) = (Vec::<Scope>::new(), TypeReader::new(self));
        while !entries.is_empty() {
            let depth = entries.next_depth();
            let Some(abbreviation) = entries.read_abbreviation()? else { continue };
            let attributes = abbreviation.attributes();
            let is_variable =
                matches!(abbreviation.tag(), dw::DW_TAG_variable | dw::DW_TAG_formal_parameter | dw::DW_TAG_member);
            let is_wanted = |attribute: &gimli::AttributeSpecification| match attribute.name() {
                dw::DW_AT_decl_file | dw::DW_AT_location => is_variable,
                dw::DW_AT_high_pc | dw::DW_AT_ranges => depth > 0,
                _ => false,
            };
            if !attributes.iter().any(is_wanted) {
                entries.skip_attributes(attributes)?;
                continue;
            }
            entries.read_attributes(attributes, &mut entry.attrs)?;
            scopes.truncate(scopes.partition_point(|scope| scope.depth < depth));
            if is_variable {
                let declared = self.declared(&entry, scopes.last(), |ty| types.read(&mut debug.types, ty));
                debug.declared.extend(declared);
                continue;
            }
            let (ranges, mut call) = (self.ranges(&entry), scopes.last().and_then(|scope| scope.call));
            if let Some(spot) = self.spot_of(&entry, [dw::DW_AT_call_file, dw::DW_AT_call_line, dw::DW_AT_call_column])
            {
                let outer = call.replace(debug.calls.len());
                debug.calls.push((spot, outer));
                ranges.iter().for_each(|range| debug.inlined.insert(range.clone(), debug.calls.len() - 1));
            }
            scopes.push(Scope { depth, ranges, call });
        }
        Ok(())
    }

    /// None for code that the linker dropped.
    fn ranges(&self, entry: &Entry<'a>) -> Vec<Range<u32>> {
        let Ok(mut ranges) = self.dwarf.die_ranges(entry) else { return Vec::new() };
        let narrow = |range: gimli::Range| Some(range.begin.try_into().ok()?..range.end.try_into().ok()?);
        let ranges = std::iter::from_fn(|| ranges.next().ok().flatten()).filter_map(narrow);
        ranges.filter(|range| !range.is_empty()).collect()
    }

    fn declared(
        &self,
        entry: &Entry<'a>,
        scope: Option<&Scope>,
        read_type: impl FnOnce(Option<Entry<'a>>) -> super::TypeId,
    ) -> Option<Declared> {
        let home = self.home(entry, scope).unwrap_or(Home::Unknown);
        let origin = [dw::DW_AT_abstract_origin, dw::DW_AT_specification].into_iter();
        let origin = origin.filter(|_| !matches!(home, Home::Unknown)).find_map(|origin| self.follow(entry, origin));
        let entry = origin.as_ref().unwrap_or(entry);
        let (line, name) = (self.declaration(entry)?.line, self.name(entry)?);
        Some(Declared { name: name.into(), line, ty: read_type(self.follow(entry, dw::DW_AT_type)), home })
    }

    /// A variable whose address is taken stays in one place, which a single operation gives.
    fn home(&self, entry: &Entry<'a>, scope: Option<&Scope>) -> Option<Home> {
        let mut operations = entry.attr(dw::DW_AT_location)?.exprloc_value()?.operations(self.dwarf.encoding());
        let in_frame = |offset| scope.map(|scope| Home::Frame { offset, scope: scope.ranges.clone() });
        let home = match operations.next().ok()? {
            Some(Operation::Address { address }) => Home::Static(address as u32),
            Some(Operation::FrameOffset { offset }) => in_frame(offset as u32)?,
            // In a frame that needs more than the usual alignment, Clang leaves out the base.
            Some(Operation::PlusConstant { value }) => in_frame(value as u32)?,
            None => in_frame(0)?,
            _ => return None,
        };
        operations.next().ok()?.is_none().then_some(home)
    }
}

pub fn number(entry: &Entry, attribute: dw::DwAt) -> Option<u64> {
    entry.attr(attribute)?.udata_value()
}
