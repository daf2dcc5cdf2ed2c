//! The variables of a device module, and each place that holds the address of one.
//!
//! The linker packs variables side by side. Knowing those places lets each be moved: to a device's own memory, or
//! away from its neighbours, so that an index past its end is noticed.

use super::tables;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use wasmparser::{
    BinaryReaderError, DataKind, KnownCustom, Linking, Operator, Parser, Payload, RelocationType, SymbolInfo, TypeRef,
};

/// What `__shared__` adds to a mangled name.
const SHARED_TAG: &str = "B6shared";

pub struct Symbol {
    pub name: String,
    /// Where the linker put it. Empty if nothing defines it.
    pub linked: Range<u32>,
    pub is_read_only: bool,
    pub is_exported: bool,
}

impl Symbol {
    /// An `extern __shared__` array has no definition, and in an `extern "C"` kernel no tag either.
    pub fn is_shared(&self) -> bool {
        self.name.contains(SHARED_TAG) || (self.linked.is_empty() && self.built_in().is_none())
    }

    /// Its address, if it is `threadIdx` or one of its kin.
    pub fn built_in(&self) -> Option<u32> {
        match &*self.name {
            "threadIdx" => Some(tables::THREAD_INDEX),
            "blockIdx" => Some(tables::BLOCK_INDEX),
            "blockDim" => Some(tables::BLOCK_SIZE),
            "gridDim" => Some(tables::GRID_SIZE),
            "warpSize" => Some(tables::WARP_SIZE),
            _ => None,
        }
    }

    /// Its name in the program, without its scope.
    pub fn label(&self) -> String {
        let full = demangle(&self.name).replace("[abi:shared]", "");
        full.rsplit("::").next().unwrap_or_default().to_owned()
    }
}

/// A name without its parameters and its result, or the suffix that the compiler gives to a private one.
pub fn demangle(name: &str) -> String {
    let name = name.split('.').next().unwrap_or(name);
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()).flatten();
    let full = symbol.and_then(|symbol| symbol.demangle_with_options(&options).ok());
    full.map_or_else(|| name.to_owned(), |full| full.replace("(anonymous namespace)::", ""))
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub symbol: u32,
    pub addend: u32,
}

pub struct Segment {
    pub address: u32,
    /// Its bytes in the file.
    pub bytes: Range<usize>,
}

#[derive(Default)]
pub struct Symbols {
    /// By the linker's numbers, which also count functions.
    pub variables: FxHashMap<u32, Symbol>,
    /// By offset in the file.
    pub in_code: FxHashMap<u32, Reference>,
    /// By linked address.
    pub in_data: Vec<(u32, Reference)>,
    pub segments: Vec<Segment>,
    /// Where each function's body begins, as debug information counts.
    pub functions: FxHashMap<String, u32>,
    /// The bytes of each section of debug information.
    pub debug: FxHashMap<String, Range<usize>>,
}

impl Symbols {
    pub fn read(wasm: &[u8]) -> Result<Symbols, BinaryReaderError> {
        let mut symbols = Symbols::default();
        let (mut code_start, mut data_start) = (0, 0);
        let (mut bodies, mut exports) = (Vec::new(), FxHashSet::default());
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        bodies.extend(matches!(import?.ty, TypeRef::Func(_)).then_some(None));
                    }
                }
                Payload::ExportSection(section) => {
                    for export in section {
                        exports.insert(export?.name);
                    }
                }
                Payload::CodeSectionStart { range, .. } => code_start = range.start,
                Payload::CodeSectionEntry(body) => bodies.push(Some((body.range().start - code_start) as u32)),
                Payload::DataSection(section) => {
                    data_start = section.range().start;
                    for data in section {
                        symbols.add_segment(&data?)?;
                    }
                }
                Payload::CustomSection(section) => match section.as_known() {
                    KnownCustom::Linking(linking) => symbols.add_symbols(linking, &bodies)?,
                    KnownCustom::Reloc(relocations) if section.name() == "reloc.CODE" => {
                        let found = references(&relocations, code_start)?;
                        symbols.in_code.extend(found.into_iter().map(|(offset, to)| (offset as u32, to)));
                    }
                    KnownCustom::Reloc(relocations) if section.name() == "reloc.DATA" => {
                        for (offset, to) in references(&relocations, data_start)? {
                            let segment = symbols.segments.iter().find(|segment| segment.bytes.contains(&offset));
                            let address = segment.map(|it| it.address + (offset - it.bytes.start) as u32);
                            symbols.in_data.extend(address.map(|address| (address, to)));
                        }
                    }
                    _ => _ = symbols.debug.insert(section.name().into(), section.data_offset()..section.range().end),
                },
                _ => {}
            }
        }
        symbols.variables.values_mut().for_each(|symbol| symbol.is_exported = exports.contains(&*symbol.name));
        Ok(symbols)
    }

    pub fn named(&self, name: &str) -> Option<u32> {
        self.variables.iter().find(|(_, symbol)| symbol.name == name).map(|(&number, _)| number)
    }

    /// Whether each device needs a copy of its own. A `__managed__` variable has one for all, behind a pointer.
    pub fn is_device_variable(&self, symbol: &Symbol) -> bool {
        let is_the_compilers = symbol.name.starts_with("_ZT") || symbol.name.starts_with("__");
        let is_managed = symbol.name.contains(".managed") || self.named(&format!("{}.managed", symbol.name)).is_some();
        (symbol.is_exported || !symbol.is_read_only) && !symbol.linked.is_empty() && !is_the_compilers && !is_managed
    }

    fn add_segment(&mut self, data: &wasmparser::Data) -> Result<(), BinaryReaderError> {
        let address = match &data.kind {
            DataKind::Active { offset_expr, .. } => match offset_expr.get_operators_reader().read()? {
                Operator::I32Const { value } => value as u32,
                _ => 0,
            },
            DataKind::Passive => 0,
        };
        self.segments.push(Segment { address, bytes: data.range.end - data.data.len()..data.range.end });
        Ok(())
    }

    /// A kernel's export is a wrapper that runs constructors first, so functions too are found by their symbols.
    fn add_symbols(
        &mut self,
        linking: wasmparser::LinkingSectionReader,
        bodies: &[Option<u32>],
    ) -> Result<(), BinaryReaderError> {
        let (mut table, mut read_only) = (Vec::new(), Vec::new());
        for part in linking.subsections() {
            match part? {
                Linking::SymbolTable(symbols) => table = symbols.into_iter().collect::<Result<_, _>>()?,
                Linking::SegmentInfo(segments) => {
                    for segment in segments {
                        read_only.push(segment?.name.starts_with(".rodata"));
                    }
                }
                _ => {}
            }
        }
        for (number, info) in (0..).zip(table) {
            if let SymbolInfo::Func { index, name: Some(name), .. } = info
                && let Some(&Some(body)) = bodies.get(index as usize)
            {
                self.functions.insert(name.into(), body);
            }
            let SymbolInfo::Data { name, symbol: defined, .. } = info else { continue };
            let mut symbol = Symbol { name: name.into(), linked: 0..0, is_read_only: false, is_exported: false };
            if let Some(place) = defined
                && let Some(segment) = self.segments.get(place.index as usize)
            {
                let start = segment.address.saturating_add(place.offset);
                symbol.linked = start..start.saturating_add(place.size);
                symbol.is_read_only = read_only.get(place.index as usize) == Some(&true);
            }
            self.variables.insert(number, symbol);
        }
        Ok(())
    }
}

/// Each with its offset in the file.
fn references(
    relocations: &wasmparser::RelocSectionReader,
    section_start: usize,
) -> Result<Vec<(usize, Reference)>, BinaryReaderError> {
    use RelocationType::{MemoryAddrI32, MemoryAddrLeb, MemoryAddrSleb};
    let mut found = Vec::new();
    for entry in relocations.entries() {
        let entry = entry?;
        if matches!(entry.ty, MemoryAddrLeb | MemoryAddrSleb | MemoryAddrI32) {
            let reference = Reference { symbol: entry.index, addend: entry.addend as u32 };
            found.push((section_start + entry.offset as usize, reference));
        }
    }
    Ok(found)
}
