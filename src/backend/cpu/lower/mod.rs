//! Lowers naga's IR to a [`Program`]: calls are expanded, and every vector, matrix, array and struct becomes its words.

mod builder;
mod expression;
mod math;
mod operators;
mod pointer;
mod registers;
mod statement;

use super::arithmetic::{ADD, DIVIDE, MULTIPLY, REMAINDER};
use super::program::{Array, Inputs, Kind, Program, Register, Source, ZERO};
use crate::backend::site::Site;
use crate::kernel::{Module, walk};
use builder::{Builder, Role};
use naga::valid::FunctionInfo;
use naga::{AddressSpace, ArraySize, Constant, Function, GlobalVariable, Handle, Type, TypeInner};
use pointer::{Pointer, Root};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Bounds the operations, and the words of all values, that a kernel may expand to.
const MAX_SIZE: usize = 1 << 22;

/// What an expression stands for.
#[derive(Clone)]
enum Term {
    Value(Rc<[Register]>),
    Pointer(Pointer),
}

struct Lowerer<'a> {
    module: &'a Module,
    ir: &'a naga::Module,
    out: Builder,
    /// The words in each type.
    type_words: Vec<u32>,
    constants: FxHashMap<Handle<Constant>, Rc<[Register]>>,
    globals: Vec<Root>,
    tables: Vec<Rc<[Register]>>,
    arrays: Vec<Array>,
    sites: Vec<Site>,
    workgroup_words: u32,
    /// The register that holds `i`.
    own_index: Register,
    masks_in_use: u32,
    masks: u32,
    value_words: usize,
}

/// One expansion of a function.
struct Frame<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    arguments: Vec<Term>,
    locals: Vec<Root>,
    terms: Vec<Option<Term>>,
    result: Rc<[Register]>,
}

/// Gives nothing if the kernel is too large.
pub fn lower(module: &Module) -> Option<Program> {
    let (ir, entry) = (&module.ir, &module.ir.entry_points[0].function);
    let mut lowerer = Lowerer::new(module);
    let launch = lowerer.declare_globals();
    let is_cooperative = lowerer.workgroup_words > 0 || walk::all_statements(ir).any(walk::is_barrier);

    let [position, group] = [(); 2].map(|()| [(); 3].map(|()| lowerer.out.register(Role::Fixed)));
    let indices = lowerer.indices(position, group, is_cooperative);
    let end = lowerer.out.label();
    lowerer.expand(entry, module.info.get_entry_point(0), indices, end);
    lowerer.out.place_label(end);
    if lowerer.is_too_large() {
        return None;
    }

    let Lowerer { out, tables, mut arrays, sites, workgroup_words, masks, .. } = lowerer;
    let registers::Packed { operations, initial, numbers } = registers::pack(out);
    let number = |register: Register| numbers[register as usize];
    let renumber = |registers: &Rc<[Register]>| registers.iter().copied().map(number).collect();
    arrays.iter_mut().for_each(|array| array.length = number(array.length));
    Some(Program {
        operations,
        initial,
        masks: masks as usize,
        tables: tables.iter().map(renumber).collect(),
        sites,
        inputs: Inputs { launch: renumber(&launch), position: position.map(number), group: group.map(number) },
        arrays,
        workgroup_words,
        is_cooperative,
    })
}

impl<'a> Lowerer<'a> {
    fn new(module: &'a Module) -> Self {
        let mut lowerer = Lowerer {
            module,
            ir: &module.ir,
            out: Builder::default(),
            type_words: Vec::new(),
            constants: FxHashMap::default(),
            globals: Vec::new(),
            tables: Vec::new(),
            arrays: Vec::new(),
            sites: Vec::new(),
            workgroup_words: 0,
            own_index: ZERO,
            masks_in_use: 0,
            masks: 0,
            value_words: 0,
        };
        for (_, ty) in module.ir.types.iter() {
            lowerer.type_words.push(lowerer.words_in(&ty.inner));
        }
        lowerer
    }

    fn is_too_large(&self) -> bool {
        self.out.operations.len() + self.value_words / 4 > MAX_SIZE
    }

    fn words(&self, ty: Handle<Type>) -> u32 {
        self.type_words[ty.index()]
    }

    /// The words in a value, with no padding. For a pointer, those in what it points to.
    fn words_in(&self, ty: &TypeInner) -> u32 {
        match *ty {
            TypeInner::Vector { size, .. } | TypeInner::ValuePointer { size: Some(size), .. } => size.into(),
            TypeInner::Matrix { columns, rows, .. } => u32::from(columns) * u32::from(rows),
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => self.words(base) * length.get(),
            TypeInner::Struct { ref members, .. } => members.iter().map(|member| self.words(member.ty)).sum(),
            TypeInner::Pointer { base, .. } => self.words(base),
            _ => 1,
        }
    }

    fn site(&mut self, site: Site) -> u32 {
        self.sites.push(site);
        self.sites.len() as u32 - 1
    }

    fn table(&mut self, registers: Rc<[Register]>) -> Root {
        self.value_words += registers.len();
        registers.iter().for_each(|&register| self.out.fix(register));
        self.tables.push(registers);
        Root::Table(self.tables.len() as u32 - 1)
    }

    /// Registers that start as `initial` in every lane, and can be assigned to.
    fn variable(&mut self, initial: &[Register]) -> Rc<[Register]> {
        let copy = |&initial: &Register| {
            let register = self.out.register(Role::Fixed);
            self.out.write(register, Kind::Copy, &[initial]);
            register
        };
        initial.iter().map(copy).collect()
    }

    fn zeros(&self, ty: Handle<Type>) -> Rc<[Register]> {
        std::iter::repeat_n(ZERO, self.words(ty) as usize).collect()
    }

    /// Gives the registers of the launch's uniform struct.
    fn declare_globals(&mut self) -> Rc<[Register]> {
        let (ir, interface) = (self.ir, &self.module.interface);
        let launch_words = self.words(ir.global_variables[interface.launch].ty);
        let launch: Rc<[Register]> = (0..launch_words).map(|_| self.out.register(Role::Fixed)).collect();
        for (handle, global) in ir.global_variables.iter() {
            let root = match global.space {
                AddressSpace::Uniform => self.table(launch.clone()),
                AddressSpace::Private => {
                    let initial = global.init.map_or(self.zeros(global.ty), |init| self.global_value(init));
                    let registers = self.variable(&initial);
                    self.table(registers)
                }
                _ => self.declare_array(handle, global),
            };
            self.globals.push(root);
        }
        launch
    }

    fn declare_array(&mut self, handle: Handle<GlobalVariable>, global: &GlobalVariable) -> Root {
        let interface = &self.module.interface;
        let (element_words, is_atomic) = match self.ir.types[global.ty].inner {
            TypeInner::Array { base, .. } => (self.words(base), self.is_atomic(base)),
            _ => (self.words(global.ty), self.is_atomic(global.ty)),
        };
        let source = if let Some(position) = interface.arrays.iter().position(|&array| array == Some(handle)) {
            Source::Parameter(position)
        } else if global.space == AddressSpace::WorkGroup {
            let start = self.workgroup_words;
            self.workgroup_words += self.words(global.ty);
            Source::Workgroup(start)
        } else if is_atomic {
            Source::HeapLedger
        } else {
            Source::HeapData
        };
        let length = self.out.register(Role::Fixed);
        let strays = global.space == AddressSpace::WorkGroup;
        self.arrays.push(Array { source, length, element_words, is_stored: false, is_atomic, strays });
        Root::Array(self.arrays.len() as u32 - 1)
    }

    /// Whether the type holds nothing but atomics.
    fn is_atomic(&self, ty: Handle<Type>) -> bool {
        match self.ir.types[ty].inner {
            TypeInner::Array { base, .. } => self.is_atomic(base),
            ref other => matches!(other, TypeInner::Atomic(_)),
        }
    }

    /// The entry point's arguments: the global, local and group index.
    fn indices(&mut self, position: [Register; 3], group: [Register; 3], is_cooperative: bool) -> Vec<Term> {
        let size = self.module.workgroup.map(|length| self.out.constant(length));
        let indices = if is_cooperative {
            let origin = self.out.zip(&MULTIPLY, &group, &size);
            [self.out.zip(&ADD, &origin, &position), position.to_vec(), group.to_vec()]
        } else {
            [position.to_vec(), self.out.zip(&REMAINDER, &position, &size), self.out.zip(&DIVIDE, &position, &size)]
        };
        self.own_index = indices[0][0];
        indices.map(|index| Term::Value(index.into())).into()
    }
}
