//! Just enough of C++ types to name a part of a variable, and to say what numbers it holds.

use super::reader::{Entry, Unit, number};
use crate::model::{ElementType, Name};
use gimli::constants as dw;
use rustc_hash::FxHashMap;
use std::fmt::Write;

/// Types that nest deeper are opaque.
const DEEPEST: u32 = 24;
/// A library's record that is larger is no `float4` or `half`, so its members do not matter.
const SMALL_RECORD_BYTES: u32 = 32;

#[derive(Clone, Copy, Default)]
pub struct TypeId(usize);

const OPAQUE: TypeId = TypeId(0);

#[derive(Default)]
struct Type {
    bytes: u32,
    /// The type of the numbers in it, if they have but one.
    element: Option<ElementType>,
    shape: Shape,
}

#[derive(Default)]
enum Shape {
    #[default]
    Whole,
    /// Also a `std::vector`, a smart pointer and their like.
    Pointer(TypeId),
    Array(TypeId),
    /// One of the user's. A base class is a member without a name.
    Record(Vec<(Option<Name>, u32, TypeId)>),
}

pub struct Types(Vec<Type>);

impl Default for Types {
    fn default() -> Types {
        Types(vec![Type::default()])
    }
}

impl Types {
    pub fn bytes(&self, ty: TypeId) -> u32 {
        self.0[ty.0].bytes
    }

    pub fn element(&self, ty: TypeId) -> ElementType {
        self.0[ty.0].element.unwrap_or(ElementType::U8)
    }

    pub fn pointee(&self, ty: TypeId) -> ElementType {
        self.element(self.subscripted(ty))
    }

    pub fn subscripted(&self, ty: TypeId) -> TypeId {
        match self.0[ty.0].shape {
            Shape::Pointer(inner) | Shape::Array(inner) => inner,
            _ => OPAQUE,
        }
    }

    /// The innermost part at `offset`. Appends the way there to `path`.
    pub fn descend(&self, mut ty: TypeId, mut offset: u32, path: &mut String) -> TypeId {
        for _ in 0..DEEPEST {
            match &self.0[ty.0].shape {
                &Shape::Array(inner) if self.bytes(inner) > 0 => {
                    _ = write!(path, "[{}]", offset / self.bytes(inner));
                    (ty, offset) = (inner, offset % self.bytes(inner));
                }
                Shape::Record(members) => {
                    let holds = |start: u32, ty| offset.checked_sub(start).is_some_and(|rest| rest < self.bytes(ty));
                    let Some((name, start, inner)) = members.iter().rev().find(|member| holds(member.1, member.2))
                    else {
                        break;
                    };
                    name.iter().for_each(|name| _ = write!(path, ".{name}"));
                    (ty, offset) = (*inner, offset - start);
                }
                _ => break,
            }
        }
        ty
    }

    fn add(&mut self, ty: Type) -> TypeId {
        self.0.push(ty);
        TypeId(self.0.len() - 1)
    }
}

pub struct TypeReader<'u, 'a> {
    unit: &'u Unit<'a>,
    known: FxHashMap<gimli::UnitOffset, TypeId>,
    depth: u32,
}

impl<'u, 'a> TypeReader<'u, 'a> {
    pub fn new(unit: &'u Unit<'a>) -> Self {
        TypeReader { unit, known: FxHashMap::default(), depth: 0 }
    }

    pub fn read(&mut self, types: &mut Types, entry: Option<Entry<'a>>) -> TypeId {
        let Some(entry) = entry.filter(|_| self.depth < DEEPEST) else { return OPAQUE };
        if let Some(&known) = self.known.get(&entry.offset) {
            return known;
        }
        // A record that points to its own kind finds itself opaque.
        self.known.insert(entry.offset, OPAQUE);
        self.depth += 1;
        let bytes = number(&entry, dw::DW_AT_byte_size).unwrap_or(0) as u32;
        let ty = match entry.tag {
            dw::DW_TAG_base_type => types.add(Type { bytes, element: scalar(&entry, bytes), shape: Shape::Whole }),
            dw::DW_TAG_pointer_type => {
                let shape = Shape::Pointer(self.inner(types, &entry));
                types.add(Type { bytes: 4, element: None, shape })
            }
            dw::DW_TAG_reference_type | dw::DW_TAG_rvalue_reference_type => {
                let referred = self.inner(types, &entry);
                types.add(Type { bytes: 4, element: None, shape: Shape::Pointer(types.subscripted(referred)) })
            }
            dw::DW_TAG_array_type => self.array(types, &entry),
            dw::DW_TAG_structure_type | dw::DW_TAG_class_type | dw::DW_TAG_union_type => {
                let record = self.record(types, &entry, bytes);
                types.add(record)
            }
            _ => self.inner(types, &entry),
        };
        self.depth -= 1;
        self.known.insert(entry.offset, ty);
        ty
    }

    fn inner(&mut self, types: &mut Types, entry: &Entry<'a>) -> TypeId {
        self.read(types, self.unit.follow(entry, dw::DW_AT_type))
    }

    /// Those that have one of these tags.
    fn children(&self, entry: &Entry<'a>, tags: &[dw::DwTag], most: usize) -> Vec<Entry<'a>> {
        let mut found = Vec::new();
        let Ok(mut tree) = self.unit.dwarf.entries_tree(Some(entry.offset)) else { return found };
        let Ok(mut children) = tree.root().map(|root| root.children()) else { return found };
        while let (true, Ok(Some(child))) = (found.len() < most, children.next()) {
            found.extend(tags.contains(&child.entry().tag).then(|| child.entry().clone()));
        }
        found
    }

    fn array(&mut self, types: &mut Types, entry: &Entry<'a>) -> TypeId {
        let innermost = self.inner(types, entry);
        self.children(entry, &[dw::DW_TAG_subrange_type], usize::MAX).iter().rfold(innermost, |inner, dimension| {
            let bytes = types.bytes(inner).saturating_mul(number(dimension, dw::DW_AT_count).unwrap_or(0) as u32);
            types.add(Type { bytes, element: types.0[inner.0].element, shape: Shape::Array(inner) })
        })
    }

    fn record(&mut self, types: &mut Types, entry: &Entry<'a>, bytes: u32) -> Type {
        let is_users = self.unit.declaration(entry).is_some();
        let (name, arguments) = self.unit.name(entry).map_or(("", None), |name| {
            name.split_once('<').map_or((name, None), |(name, arguments)| (name, Some(arguments)))
        });
        match (name, arguments) {
            _ if is_users => {}
            ("__half" | "half", _) => return Type { bytes, element: Some(ElementType::F16), shape: Shape::Whole },
            ("__nv_bfloat16", _) => return Type { bytes, element: Some(ElementType::Bf16), shape: Shape::Whole },
            (_, Some(_)) => {
                let first = self.children(entry, &[dw::DW_TAG_template_type_parameter], 1).pop();
                let inner = first.map_or(OPAQUE, |first| self.inner(types, &first));
                return match name {
                    "array" | "complex" | "marray" | "vec" => {
                        Type { bytes, element: types.0[inner.0].element, shape: Shape::Array(inner) }
                    }
                    _ => Type { bytes, element: None, shape: Shape::Pointer(inner) },
                };
            }
            _ if bytes > SMALL_RECORD_BYTES => return Type { bytes, ..Type::default() },
            _ => {}
        }
        let mut members = Vec::new();
        for member in self.children(entry, &[dw::DW_TAG_member, dw::DW_TAG_inheritance], usize::MAX) {
            if let Some(offset) = number(&member, dw::DW_AT_data_member_location) {
                members.push((self.unit.name(&member).map(Name::from), offset as u32, self.inner(types, &member)));
            }
        }
        let mut elements = members.iter().map(|member| types.0[member.2.0].element);
        let element = elements.next().filter(|&first| elements.all(|other| other == first)).flatten();
        Type { bytes, element, shape: if is_users { Shape::Record(members) } else { Shape::Whole } }
    }
}

fn scalar(entry: &Entry, bytes: u32) -> Option<ElementType> {
    use ElementType::*;
    let by_size = match gimli::DwAte(number(entry, dw::DW_AT_encoding)? as u8) {
        dw::DW_ATE_float => [U8, F16, F32, F64],
        dw::DW_ATE_signed | dw::DW_ATE_signed_char => [I8, I16, I32, I64],
        _ => [U8, U16, U32, U64],
    };
    by_size.into_iter().find(|element| element.size() == u64::from(bytes))
}
