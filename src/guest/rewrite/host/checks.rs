//! The functions, written here in wasm, that check host code's accesses against the shadow and record its touches.

use super::add_import;
use crate::guest::layout::{
    GRANULE, LINE_CHANGES, LINE_CHANGES_BYTES, LINE_CHANGES_USED, PAGE, PLACE, SHADOW, STACK_BYTES, STACK_START,
    TOUCH_PAGES, shadow,
};
use crate::guest::rewrite::edit::{self, Emit};
use walrus::ValType::{I32, I64};
use walrus::ir::BinaryOp::*;
use walrus::ir::{ExtendedLoad, LoadKind, MemArg, StoreKind, UnaryOp::I32Eqz};
use walrus::{FunctionId, InstrSeqBuilder, LocalId, MemoryId, Module};

const SHADOW_BYTE: MemArg = MemArg { align: 1, offset: SHADOW as u64 };
/// From a page's records of reads to those of writes.
const WRITES: u32 = 4 * PAGE / GRANULE;
const LOW_HALF: u32 = 0xffff;

/// Arrays are indexed by whether the access writes. A line of 0 stands for `layout::PLACE`.
pub struct Checks {
    pub memory: MemoryId,
    /// `(address, bytes, line)`
    pub range: [FunctionId; 2],
    /// `(address, offset) -> address`, for 1, 2, 4 and 8 bytes. Calling it is slower than a check in line, but smaller.
    pub guard: [[FunctionId; 4]; 2],
    /// `memory.copy` and `memory.fill`, with the line as a fourth argument.
    pub copy: FunctionId,
    pub fill: FunctionId,
    /// Sets the stack pointer.
    pub grow_stack: FunctionId,
}

/// The shadow's bit that lets an access pass.
pub fn passing_bit(writes: bool) -> u32 {
    u32::from(if writes { shadow::WRITES_PASS } else { shadow::READS_PASS })
}

/// Turns the address on the stack into its shadow.
pub fn load_shadow<'a, 'b>(out: &'a mut InstrSeqBuilder<'b>, memory: MemoryId) -> &'a mut InstrSeqBuilder<'b> {
    out.apply(I32ShrU, GRANULE.ilog2()).load(memory, LoadKind::I32_8 { kind: ExtendedLoad::ZeroExtend }, SHADOW_BYTE)
}

impl Checks {
    pub fn add(module: &mut Module) -> Checks {
        let memory = edit::memory(module);
        let (fault, open_page) =
            (add_import(module, "dagscope_fault", 3, 0), add_import(module, "dagscope_open_page", 1, 1));
        let range = [false, true].map(|writes| add_range_check(module, writes, fault, open_page));
        let guard = [false, true].map(|writes| [1, 2, 4, 8].map(|bytes| add_guard(module, writes, bytes, range)));
        let copy = edit::add_function(module, &[I32; 4], &[], |out, words| {
            out.locals(&words[1..]).call(range[0]).local_get(words[0]).locals(&words[2..]).call(range[1]);
            out.locals(&words[..3]).memory_copy(memory, memory);
        });
        let fill = edit::add_function(module, &[I32; 4], &[], |out, words| {
            out.local_get(words[0]).locals(&words[2..]).call(range[1]).locals(&words[..3]).memory_fill(memory);
        });
        let overflow = add_import(module, "dagscope_stack_overflow", 0, 0);
        let stack_pointer = edit::stack_pointer(module).expect("a parsed module has a stack pointer");
        let grow_stack = edit::add_function(module, &[I32], &[], |out, new| {
            out.locals(new).word(memory, STACK_START).binop(I32Sub).word(memory, STACK_BYTES).binop(I32GtU);
            out.when(|out| _ = out.call(overflow).unreachable()).locals(new).global_set(stack_pointer);
        });
        Checks { memory, range, guard, copy, fill, grow_stack }
    }
}

fn add_guard(module: &mut Module, writes: bool, bytes: u32, range: [FunctionId; 2]) -> FunctionId {
    let (memory, address) = (edit::memory(module), module.locals.add(I32));
    edit::add_function(module, &[I32; 2], &[I32], |out, words| {
        load_shadow(out.locals(words).binop(I32Add).local_tee(address), memory);
        out.apply(I32And, passing_bit(writes)).unop(I32Eqz);
        out.local_get(address).apply(I32And, GRANULE - 1).apply(I32GtU, GRANULE - bytes).binop(I32Or);
        out.when(|out| _ = out.local_get(address).constant(bytes).constant(0).call(range[usize::from(writes)]));
        out.local_get(words[0]);
    })
}

/// The locals of a range check, which goes through the range a granule at a time.
struct Walk {
    memory: MemoryId,
    writes: bool,
    address: LocalId,
    line: LocalId,
    /// The granule's shadow, and the part of the granule that the access covers.
    state: LocalId,
    offset: LocalId,
    count: LocalId,
    /// The address of the granule's record of reads.
    records: LocalId,
    mask: LocalId,
    record: LocalId,
    written: LocalId,
}

fn add_range_check(module: &mut Module, writes: bool, fault: FunctionId, open_page: FunctionId) -> FunctionId {
    /// However it is aligned, this much lies inside eight granules.
    const STRIDE: u32 = 7 * GRANULE;
    let memory = edit::memory(module);
    let [state, offset, count, records, mask, record, written] = std::array::from_fn(|_| module.locals.add(I32));
    edit::add_function(module, &[I32; 3], &[], |out, words| {
        let &[address, bytes, line] = words else { unreachable!("it has three parameters") };
        let walk = Walk { memory, writes, address, line, state, offset, count, records, mask, record, written };
        let (entry, eight_pass) = (out.id(), i64::from_le_bytes([passing_bit(writes) as u8; 8]));
        let advance = |out: &mut InstrSeqBuilder| {
            out.local_get(address).local_get(count).binop(I32Add).local_set(address);
            out.local_get(bytes).local_get(count).binop(I32Sub).local_tee(bytes);
        };
        out.local_get(bytes).unop(I32Eqz).br_if(entry);
        out.local_get(line).word(memory, PLACE).local_get(line).select(None).local_set(line);
        out.loop_(None, |out| {
            let again = out.id();
            out.local_get(bytes).apply(I32GtU, STRIDE).when(|out| {
                out.local_get(address).apply(I32ShrU, GRANULE.ilog2()).load_as(memory, I64, SHADOW);
                out.i64_const(eight_pass).binop(I64And).i64_const(eight_pass).binop(I64Eq).when(|out| {
                    advance(out.constant(STRIDE).local_set(count));
                    out.br_if(again);
                });
            });
            out.constant(GRANULE).local_get(address).apply(I32And, GRANULE - 1).local_tee(offset).binop(I32Sub);
            out.local_tee(count).local_get(bytes).local_get(count).local_get(bytes).binop(I32LtU).select(None);
            load_shadow(out.local_set(count).local_get(address), memory).local_tee(state);
            out.apply(I32And, passing_bit(writes)).unop(I32Eqz).when(|out| {
                out.local_get(offset).local_get(count).binop(I32Add);
                out.local_get(state).apply(I32And, shadow::COUNT.into()).binop(I32GtU).when(|out| {
                    out.locals(&[address, line]).constant(writes.into()).call(fault).unreachable();
                });
                out.local_get(state).apply(I32And, shadow::WATCHED.into()).when(|out| walk.record(out, open_page));
            });
            advance(out);
            out.br_if(again);
        });
    })
}

impl Walk {
    /// `space::touches` describes the records, and reads them.
    fn record(&self, out: &mut InstrSeqBuilder, open_page: FunctionId) {
        let Walk { memory, address, line, records, mask, record, written, .. } = *self;
        let own = if self.writes { WRITES } else { 0 };
        out.local_get(address).apply(I32ShrU, PAGE.ilog2()).apply(I32Shl, 2).load_as(memory, I32, TOUCH_PAGES);
        out.local_tee(records).unop(I32Eqz).when(|out| _ = out.local_get(address).call(open_page).local_set(records));
        out.local_get(address).apply(I32And, PAGE - GRANULE).apply(I32ShrU, GRANULE.ilog2() - 2);
        out.local_get(records).binop(I32Add).local_tee(records).load_as(memory, I32, own).local_set(record);
        out.local_get(records).load_as(memory, I32, WRITES).local_set(written);
        out.constant(1).local_get(self.count).binop(I32Shl).apply(I32Sub, 1).local_get(self.offset).binop(I32Shl);
        out.locals(&[record, written]).binop(I32Or).apply(I32Xor, !0).binop(I32And).local_tee(mask).when(|out| {
            out.local_get(record).local_get(line).apply(I32Shl, 16).binop(I32Xor).apply(I32ShrU, 16);
            out.when(|out| self.change_line(out, own));
            out.locals(&[records, record, mask]).binop(I32Or).local_tee(record).store_as(memory, I32, own);
        });
        out.locals(&[record, written]).binop(I32Or).apply(I32And, LOW_HALF).apply(I32Eq, LOW_HALF).when(|out| {
            out.local_get(address).apply(I32ShrU, GRANULE.ilog2()).local_get(self.state);
            out.apply(I32Or, passing_bit(self.writes) | passing_bit(false));
            out.store(memory, StoreKind::I32_8 { atomic: false }, SHADOW_BYTE);
        });
    }

    /// Puts this line into the record, and the old record aside. With no room for that, the old line takes the touch.
    fn change_line(&self, out: &mut InstrSeqBuilder, own: u32) {
        let (memory, record, done) = (self.memory, self.record, out.id());
        out.local_get(record).when(|out| {
            out.word(memory, LINE_CHANGES_USED).apply(I32GeU, LINE_CHANGES_BYTES).br_if(done);
            out.word(memory, LINE_CHANGES_USED).local_get(record).store_as(memory, I32, LINE_CHANGES);
            out.word(memory, LINE_CHANGES_USED).local_get(self.records).apply(I32Add, own);
            out.store_as(memory, I32, LINE_CHANGES + 4);
            out.set_word(memory, LINE_CHANGES_USED, |out| out.word(memory, LINE_CHANGES_USED).apply(I32Add, 8));
        });
        out.local_get(record).apply(I32And, LOW_HALF).local_get(self.line).apply(I32Shl, 16).binop(I32Or);
        out.local_set(record);
    }
}
