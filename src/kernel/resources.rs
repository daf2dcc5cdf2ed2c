//! What a kernel may take of a device: its workgroup's size and memory, and its variables.

use super::errors::diagnostic;
use super::nesting::MAX_NESTING;
use super::source_map::SourceMap;
use super::walk::{children, functions, statements};
use crate::model::{Bytes, Code, Diagnostic, KIB, MIB, Target, TargetKey};
use naga::{AddressSpace, Block, Span, Statement, TypeInner};
use std::ops::Range;

/// The size that every WebGPU adapter allows.
const PORTABLE_WORKGROUP: u64 = 256;
const MAX_VARIABLE_BYTES: u64 = 64 * KIB;
/// Whatever a target declares, the back ends must really hold these.
const MAX_WORKGROUP: u64 = 16_384;
const MAX_WORKGROUP_BYTES: u64 = 4 * MIB;
/// Shader compilers expand every call, and a few dozen functions that each call the next twice would never finish.
const MAX_EXPANDED_SIZE: u64 = 1 << 23;
/// Of blocks and calls together, which compilers follow by recursion.
const MAX_EXPANDED_NESTING: usize = 3 * MAX_NESTING;

/// Two full vectors of 32-bit lanes for each hardware thread of an execution unit, as far as the target allows.
pub fn default_workgroup(target: &Target) -> u32 {
    let lanes = target.get(TargetKey::MaxVectorOpWidth) / 32;
    let wanted = lanes.max(1).saturating_mul(target.get(TargetKey::NumThreadsPerEu)).saturating_mul(2);
    1 << wanted.min(target.get(TargetKey::MaxWorkGroupSize)).clamp(1, PORTABLE_WORKGROUP).ilog2()
}

pub struct Resources<'a> {
    pub ir: &'a naga::Module,
    pub map: &'a SourceMap,
    pub target: &'a Target,
    /// Where to point when no better place is known.
    pub fallback: Range<usize>,
}

impl Resources<'_> {
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.check_types()?;
        self.check_variables()?;
        self.check_workgroup_memory()?;
        self.check_calls()
    }

    pub fn check_workgroup(&self, sizes: [u32; 3], span: Range<usize>) -> Result<(), Diagnostic> {
        let size = sizes.iter().fold(1, |size: u64, &axis| size.saturating_mul(axis.into()));
        if size == 0 {
            return Err(diagnostic(Code::Wgsl, span, "a workgroup's sizes must be at least 1"));
        }
        let allowed = self.target.get(TargetKey::MaxWorkGroupSize).min(MAX_WORKGROUP);
        if size <= allowed {
            return Ok(());
        }
        let message =
            format!("a workgroup of {size} invocations is past the limit of {allowed} (`max_work_group_size`)");
        Err(diagnostic(Code::Limit, span, message)
            .with_help("make it smaller, or derive it from `target.max_work_group_size`"))
    }

    fn limit(&self, span: Span, message: String) -> Diagnostic {
        let span = span.to_range().and_then(|generated| self.map.span(generated));
        diagnostic(Code::Limit, span.unwrap_or(self.fallback.clone()), message)
    }

    fn size(&self, ty: naga::Handle<naga::Type>) -> u64 {
        self.ir.types[ty].inner.try_size(self.ir.to_ctx()).map_or(u64::from(u32::MAX), u64::from)
    }

    /// Inference can nest types without the text nesting at all.
    fn check_types(&self) -> Result<(), Diagnostic> {
        let mut depths: Vec<usize> = Vec::new();
        for (handle, ty) in self.ir.types.iter() {
            let depth = match &ty.inner {
                TypeInner::Array { base, .. } => depths[base.index()] + 1,
                TypeInner::Struct { members, .. } => {
                    members.iter().map(|member| depths[member.ty.index()] + 1).max().unwrap_or(0)
                }
                _ => 0,
            };
            if depth > MAX_NESTING {
                let message = format!("WGSL types are limited to a nesting of {MAX_NESTING}");
                return Err(self.limit(self.ir.types.get_span(handle), message));
            }
            if self.size(handle) > MAX_WORKGROUP_BYTES {
                let message = format!("a WGSL type is limited to {}", Bytes(MAX_WORKGROUP_BYTES));
                return Err(self.limit(self.ir.types.get_span(handle), message));
            }
            depths.push(depth);
        }
        Ok(())
    }

    fn globals(&self, space: AddressSpace) -> impl Iterator<Item = (u64, Span)> {
        let globals = &self.ir.global_variables;
        let in_space = globals.iter().filter(move |(_, global)| global.space == space);
        in_space.map(|(handle, global)| (self.size(global.ty), globals.get_span(handle)))
    }

    fn check_variables(&self) -> Result<(), Diagnostic> {
        let locals = functions(self.ir).flat_map(|function| {
            let variables = &function.local_variables;
            variables.iter().map(|(handle, local)| (self.size(local.ty), variables.get_span(handle)))
        });
        let Some((total, span)) = excess(locals.chain(self.globals(AddressSpace::Private)), MAX_VARIABLE_BYTES) else {
            return Ok(());
        };
        let message = format!(
            "this kernel's local variables take {total} bytes, past the limit of {}",
            Bytes(MAX_VARIABLE_BYTES)
        );
        Err(self.limit(span, message).with_help("pass large arrays as parameters"))
    }

    fn check_workgroup_memory(&self) -> Result<(), Diagnostic> {
        let allowed = self.target.get(TargetKey::LocalMemSize).min(MAX_WORKGROUP_BYTES);
        let Some((total, span)) = excess(self.globals(AddressSpace::WorkGroup), allowed) else { return Ok(()) };
        let message = format!(
            "this kernel's workgroup memory takes {total} bytes, past the limit of {allowed} (`local_mem_size`)"
        );
        Err(self.limit(span, message).with_help("make it smaller, or derive its size from `target.local_mem_size`"))
    }

    fn check_calls(&self) -> Result<(), Diagnostic> {
        let (mut sizes, mut depths) = (Vec::<u64>::new(), Vec::new());
        for caller in functions(self.ir) {
            depths.push(expanded_nesting(&caller.body, &depths));
            if depths[depths.len() - 1] > MAX_EXPANDED_NESTING {
                let message =
                    format!("WGSL blocks and calls are limited to a nesting of {MAX_EXPANDED_NESTING} together");
                return Err(
                    self.limit(caller.body.span_iter().next().map_or(Span::UNDEFINED, |(_, &span)| span), message)
                );
            }
            let mut size = caller.expressions.len() as u64 + 1;
            for (statement, span) in statements(&caller.body) {
                let Statement::Call { function, .. } = statement else { continue };
                size += sizes[function.index()];
                if size > MAX_EXPANDED_SIZE {
                    let message =
                        format!("with its calls expanded, a kernel is limited to {MAX_EXPANDED_SIZE} operations");
                    return Err(self.limit(span, message).with_help("use a loop"));
                }
            }
            sizes.push(size);
        }
        Ok(())
    }
}

/// `functions` holds the nesting of each function that `block` may call.
fn expanded_nesting(block: &Block, functions: &[usize]) -> usize {
    let inside = |statement: &Statement| match statement {
        Statement::Call { function, .. } => Some(functions[function.index()]),
        _ => children(statement).into_iter().map(|child| expanded_nesting(child, functions)).max(),
    };
    1 + block.iter().filter_map(inside).max().unwrap_or(0)
}

/// The total size and the place of the largest variable, if the total is too much.
fn excess(variables: impl Iterator<Item = (u64, Span)>, allowed: u64) -> Option<(u64, Span)> {
    let mut total = 0;
    let (_, largest) = variables.inspect(|(size, _)| total += size).max_by_key(|&(size, _)| size)?;
    (total > allowed).then_some((total, largest))
}
