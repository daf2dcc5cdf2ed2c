//! What the linker left undefined or refused, as findings at the user's line.

use super::messages::{crash, line_at, tidy};
use super::scan::{code, is_in_word, words};
use super::step::{Answer, Ending};
use super::{SourceFile, lacking};
use crate::model::{Code, Finding};
use std::collections::BTreeSet;
use wasmparser::{KnownCustom, Linking, Operator, Parser, Payload, SymbolInfo};

/// How the names begin that Clang itself calls, for exceptions and launches. Dagscope supplies them.
const SUPPLIED: &str = "invoke_ __cxa_ __resumeException getTempRet0 setTempRet0 llvm_eh_typeid_for __hip \
    hipLaunchKernel dagscope_ __dagscope_ __tsan_init memory";

const PAGE: u32 = 65_536;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Host,
    Device,
}

pub(super) fn findings(linked: &Answer, files: &[SourceFile], side: Side) -> Vec<Finding> {
    let names =
        if linked.ending == Ending::Done { unsupplied(&linked.output) } else { named(linked, "undefined symbol: ") };
    let mut findings: Vec<_> = names.into_iter().take(20).map(|name| undefined(name, files, side)).collect();
    findings.extend(named(linked, "duplicate symbol: ").into_iter().take(20).map(|name| duplicate(name, files)));
    if linked.ending != Ending::Done && findings.is_empty() {
        findings.push(match linked.messages.contains("memory") {
            true => Finding::new(Code::Limit, 0, "the program's global and static variables do not fit in 4 GiB"),
            false => crash(linked),
        });
    }
    findings
}

/// The symbols that the linker names after these words.
fn named<'a>(linked: &'a Answer, words: &str) -> BTreeSet<&'a str> {
    linked.messages.lines().filter_map(|line| Some(line.split_once(words)?.1)).collect()
}

fn unsupplied(module: &[u8]) -> BTreeSet<&str> {
    let sections = Parser::new(0).parse_all(module).filter_map(|payload| match payload {
        Ok(Payload::ImportSection(imports)) => Some(imports.into_imports().flatten()),
        _ => None,
    });
    let names = sections.take(1).flatten().filter(|import| import.module == "env").map(|import| import.name);
    names.filter(|name| !SUPPLIED.split_whitespace().any(|start| name.starts_with(start))).collect()
}

/// The first address, on a page's boundary, past a module's static data and its stack.
pub(super) fn end_of(module: &[u8]) -> u32 {
    let (mut values, mut end) = (Vec::new(), 0);
    for payload in Parser::new(0).parse_all(module).flatten() {
        match payload {
            Payload::GlobalSection(globals) => {
                values
                    .extend(globals.into_iter().flatten().map(|global| global.init_expr.get_operators_reader().read()));
            }
            Payload::ExportSection(exports) => {
                let base = exports.into_iter().flatten().find(|export| export.name == "__heap_base");
                if let Some(Ok(Operator::I32Const { value })) = base.and_then(|base| values.get(base.index as usize)) {
                    end = *value as u32;
                }
                break;
            }
            _ => {}
        }
    }
    end.checked_next_multiple_of(PAGE).unwrap_or(end)
}

fn symbols(objects: &[Vec<u8>]) -> impl Iterator<Item = SymbolInfo<'_>> {
    let sections = objects.iter().flat_map(|object| Parser::new(0).parse_all(object).flatten());
    let parts = sections.filter_map(|payload| match payload {
        Payload::CustomSection(section) => match section.as_known() {
            KnownCustom::Linking(linking) => Some(linking.into_iter().flatten()),
            _ => None,
        },
        _ => None,
    });
    let tables = parts.flatten().filter_map(|part| match part {
        Linking::SymbolTable(table) => Some(table.into_iter().flatten()),
        _ => None,
    });
    tables.flatten()
}

/// The linker would let this pass, and the program would crash as it starts.
pub(super) fn missing_main(objects: &[Vec<u8>]) -> Option<Finding> {
    let is_main = |symbol| matches!(symbol, SymbolInfo::Func { name: Some("__main_void" | "__main_argc_argv"), .. });
    let message = "the program has no function `main` that takes nothing, or `int` and `char **`";
    (!symbols(objects).any(is_main)).then(|| Finding::new(Code::Compile, 0, message))
}

/// C that defines the variable in which each file notes that its kernels are registered. Clang leaves that to a
/// vendor's linker.
pub(super) fn registration_handles(objects: &[Vec<u8>]) -> String {
    let define = |symbol| match symbol {
        SymbolInfo::Data { name, .. } if name.starts_with("__hip_gpubin_handle_") => Some(format!("void *{name};\n")),
        _ => None,
    };
    symbols(objects).filter_map(define).collect()
}

fn undefined(symbol: &str, files: &[SourceFile], side: Side) -> Finding {
    let name = demangled(symbol);
    let mentions = mentions(&name, files);
    let is_users = !name.starts_with("std::")
        && (symbol.starts_with("_Z") && !mentions.is_empty() || mentions.len() > 1 && files.iter().any(declares_c));
    let (code, message) = match lacking::known_name(&name) {
        Some(lack) => (Code::Unsupported, lack),
        None if is_users => {
            let advice = "define it, or add the file that does";
            (Code::Compile, format!("`{name}` is declared, but no file of the program defines it; {advice}"))
        }
        None if side == Side::Device => (Code::Unsupported, format!("Dagscope does not have `{name}` in kernels")),
        None => (Code::Unsupported, format!("Dagscope's C and C++ libraries do not have `{name}`")),
    };
    placed(Finding::new(code, 0, tidy(&message)), &mentions, files)
}

fn declares_c(file: &SourceFile) -> bool {
    file.name.ends_with(".c") || words(&code(&file.text)).any(|(_, word)| word == "extern")
}

fn duplicate(symbol: &str, files: &[SourceFile]) -> Finding {
    let name = if matches!(symbol, "__main_void" | "__main_argc_argv" | "__original_main") {
        "main".into()
    } else {
        demangled(symbol)
    };
    let advice = match &*name {
        "main" => "these are separate programs, so give only one of them",
        _ => "keep one definition, or make it `inline` or `static`",
    };
    let message = format!("`{name}` is defined in more than one file; {advice}");
    placed(Finding::new(Code::Compile, 0, tidy(&message)), &mentions(&name, files), files)
}

/// The host's side of a kernel is a stub that is named after it.
fn demangled(symbol: &str) -> String {
    let parsed = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    parsed.and_then(|parsed| parsed.demangle().ok()).unwrap_or_else(|| symbol.into()).replace("__device_stub__", "")
}

/// The file and offset of each word that is the name without its scope, types and parameters.
fn mentions(name: &str, files: &[SourceFile]) -> Vec<(usize, usize)> {
    let bare = name.split(['(', '<']).next().unwrap_or(name).rsplit(|letter| !is_in_word(letter)).next();
    let in_file = |(index, file): (usize, &SourceFile)| -> Vec<_> {
        words(&code(&file.text)).filter(|&(_, word)| Some(word) == bare).map(|(at, _)| (index, at)).collect()
    };
    files.iter().enumerate().flat_map(in_file).collect()
}

/// A declaration comes before a use, so the last mention in the first file that has one is the likeliest use.
fn placed(mut finding: Finding, mentions: &[(usize, usize)], files: &[SourceFile]) -> Finding {
    let first_file = mentions.first().map(|&(file, _)| file);
    if let Some(&(file, offset)) = mentions.iter().rfind(|&&(file, _)| Some(file) == first_file) {
        finding.line = line_at(files, file, offset);
        let before = files[file].text[..offset].rsplit('\n').next().unwrap_or_default();
        finding.column = Some(before.chars().count() as u32 + 1);
    }
    finding
}
