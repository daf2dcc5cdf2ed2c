//! A kernel's parameters, from its debug information: their sizes, and how WebAssembly's C calling convention passes
//! each.

use super::symbols::Symbols;
use gimli::{AttributeValue, DwAt, DwTag, EndianSlice, LittleEndian, UnitOffset};

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// Types nest no deeper than this, unless the information is damaged.
const DEEPEST_TYPE: u32 = 64;
const POINTER_BYTES: u32 = 4;

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    /// Its place among the launch's argument bytes.
    pub offset: u32,
    pub size: u32,
    pub(super) passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Passing {
    /// A struct with nothing in it.
    Not,
    /// A number, or a struct that holds just one.
    Number { is_signed: bool },
    /// `target_bytes` is 0 if the type does not say.
    Pointer { target_bytes: u32 },
    /// As the address of a copy.
    Copy,
}

/// The parameters of the function whose body begins at this address.
pub fn of_function(wasm: &[u8], symbols: &Symbols, address: u32) -> Option<Vec<Parameter>> {
    let section = |id: gimli::SectionId| {
        let bytes = symbols.debug.get(id.name()).map_or(&[][..], |range| &wasm[range.clone()]);
        Ok::<_, ()>(EndianSlice::new(bytes, LittleEndian))
    };
    let dwarf = gimli::Dwarf::load(section).ok()?;
    let mut headers = dwarf.units();
    while let Some(header) = headers.next().ok()? {
        let unit = dwarf.unit(header).ok()?;
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs().ok()? {
            if entry.tag() == gimli::DW_TAG_subprogram
                && entry.attr_value(gimli::DW_AT_low_pc) == Some(AttributeValue::Addr(address.into()))
            {
                return Types { unit: unit.unit_ref(&dwarf) }.parameters(entry);
            }
        }
    }
    None
}

struct Types<'a> {
    unit: gimli::UnitRef<'a, Bytes<'a>>,
}

impl<'a> Types<'a> {
    fn parameters(&self, function: &Entry<'a>) -> Option<Vec<Parameter>> {
        let function = self.follow(function, gimli::DW_AT_abstract_origin).unwrap_or_else(|| function.clone());
        let (mut parameters, mut end) = (Vec::new(), 0u32);
        for entry in self.children(function.offset(), &[gimli::DW_TAG_formal_parameter]) {
            let name = entry.attr_value(gimli::DW_AT_name).and_then(|name| self.unit.attr_string(name).ok());
            let name = name.map(|name| name.to_string_lossy().into_owned()).unwrap_or_default();
            let ty = self.type_of(&entry)?;
            let (offset, size) = (end.checked_next_multiple_of(16)?, self.size(&ty, 0)?);
            end = offset.checked_add(size)?;
            let passing = match self.contents(&ty, 0)? {
                (Passing::Not, _) => Passing::Not,
                (passing, bytes) if bytes == size => passing,
                _ => Passing::Copy,
            };
            parameters.push(Parameter { name, offset, size, passing });
        }
        Some(parameters)
    }

    /// How the type would be passed but for its padding, and the size of its one number.
    fn contents(&self, ty: &Entry<'a>, depth: u32) -> Option<(Passing, u32)> {
        const MANY: Option<(Passing, u32)> = Some((Passing::Copy, 0));
        let depth = (depth < DEEPEST_TYPE).then_some(depth + 1)?;
        match ty.tag() {
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                let by_reference = AttributeValue::CallingConvention(gimli::DW_CC_pass_by_reference);
                if ty.attr_value(gimli::DW_AT_calling_convention) == Some(by_reference) {
                    return MANY;
                }
                let mut only = (Passing::Not, 0);
                for part in self.children(ty.offset(), &[gimli::DW_TAG_member, gimli::DW_TAG_inheritance]) {
                    let is_static = part.attr_value(gimli::DW_AT_declaration).is_some();
                    let inner = if is_static { continue } else { self.type_of(&part)? };
                    match self.contents(&inner, depth)? {
                        (Passing::Not, _) => {}
                        found if only.0 == Passing::Not => only = found,
                        _ => return MANY,
                    }
                }
                Some(only)
            }
            gimli::DW_TAG_array_type if self.length(ty) == Some(1) => self.contents(&self.type_of(ty)?, depth),
            gimli::DW_TAG_array_type => MANY,
            gimli::DW_TAG_enumeration_type => self.contents(&self.type_of(ty)?, depth),
            gimli::DW_TAG_base_type => {
                let signed = [gimli::DW_ATE_signed, gimli::DW_ATE_signed_char].map(AttributeValue::Encoding);
                let is_signed = ty.attr_value(gimli::DW_AT_encoding).is_some_and(|it| signed.contains(&it));
                Some((Passing::Number { is_signed }, self.size(ty, depth)?))
            }
            _ => {
                let target_bytes = self.type_of(ty).and_then(|target| self.size(&target, depth)).unwrap_or(0);
                Some((Passing::Pointer { target_bytes }, POINTER_BYTES))
            }
        }
    }

    fn size(&self, ty: &Entry<'a>, depth: u32) -> Option<u32> {
        let depth = (depth < DEEPEST_TYPE).then_some(depth + 1)?;
        match ty.tag() {
            gimli::DW_TAG_array_type => self.size(&self.type_of(ty)?, depth)?.checked_mul(self.length(ty)?),
            gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type | gimli::DW_TAG_unspecified_type => {
                Some(POINTER_BYTES)
            }
            _ => number(ty, gimli::DW_AT_byte_size),
        }
    }

    fn length(&self, array: &Entry<'a>) -> Option<u32> {
        let axes = self.children(array.offset(), &[gimli::DW_TAG_subrange_type]);
        axes.iter().try_fold(1u32, |length, axis| length.checked_mul(number(axis, gimli::DW_AT_count)?))
    }

    /// Looks through other names for the type, and through `const` and its like.
    fn type_of(&self, entry: &Entry<'a>) -> Option<Entry<'a>> {
        const WRAPPERS: [DwTag; 4] =
            [gimli::DW_TAG_typedef, gimli::DW_TAG_const_type, gimli::DW_TAG_volatile_type, gimli::DW_TAG_restrict_type];
        let inner = |entry: &Entry<'a>| self.follow(entry, gimli::DW_AT_type);
        std::iter::successors(inner(entry), inner).take(DEEPEST_TYPE as usize).find(|ty| !WRAPPERS.contains(&ty.tag()))
    }

    fn follow(&self, entry: &Entry<'a>, link: DwAt) -> Option<Entry<'a>> {
        match entry.attr_value(link)? {
            AttributeValue::UnitRef(offset) => self.unit.entry(offset).ok(),
            _ => None,
        }
    }

    fn children(&self, parent: UnitOffset, tags: &[DwTag]) -> Vec<Entry<'a>> {
        let mut found = Vec::new();
        if let Ok(mut tree) = self.unit.entries_tree(Some(parent))
            && let Ok(root) = tree.root()
        {
            let mut children = root.children();
            while let Ok(Some(child)) = children.next() {
                found.extend(tags.contains(&child.entry().tag()).then(|| child.entry().clone()));
            }
        }
        found
    }
}

fn number(entry: &Entry, attribute: DwAt) -> Option<u32> {
    entry.attr_value(attribute)?.udata_value()?.try_into().ok()
}
