//! A syntax tree to bytecode. It resolves every name, and checks each call whose callee it knows.

mod call;
mod expression;
mod scope;
mod statement;

use super::bytecode::{Address, Bytecode, CompiledKernel, Constant, Function, Operation};
use super::signature::Signature;
use super::source::{Lines, Span, with_help};
use super::syntax::{Identifier, Statement, StatementKind};
use crate::kernel::{Kernel, Shared};
use crate::model::{Code, DeviceId, DeviceSpec, Diagnostic, Name};
use rustc_hash::FxHashMap;
use scope::{Body, BodyKind};
use std::rc::Rc;

/// More faults than this tell the user nothing new.
const DIAGNOSTIC_LIMIT: usize = 50;

/// Matching named arguments to parameters takes quadratic time.
const PARAMETER_LIMIT: usize = 1000;

/// What a text declares at its top level, other than variables.
pub(super) type Items = FxHashMap<Name, Constant>;

/// Compiles one text: the program, or the library.
pub(super) struct Compiler<'a> {
    text: &'a Rc<str>,
    lines: &'a Lines<'a>,
    code: &'a mut Bytecode,
    diagnostics: &'a mut Vec<Diagnostic>,
    device_count: u32,
    in_library: bool,
    /// The program's own items hide these.
    imports: Items,
    items: Items,
    /// Each top-level variable's slot, and whether the compiler has passed its `let`.
    globals: FxHashMap<Name, (u32, bool)>,
    names: FxHashMap<Name, u32>,
    /// The functions and thread blocks that are being compiled, outermost first.
    bodies: Vec<Body>,
}

impl<'a> Compiler<'a> {
    pub fn new(
        text: &'a Rc<str>,
        lines: &'a Lines<'a>,
        code: &'a mut Bytecode,
        diagnostics: &'a mut Vec<Diagnostic>,
        devices: &[DeviceSpec],
    ) -> Self {
        let (imports, items, globals, names, bodies) = Default::default();
        let device_count = devices.len() as u32;
        Compiler {
            text,
            lines,
            code,
            diagnostics,
            device_count,
            in_library: false,
            imports,
            items,
            globals,
            names,
            bodies,
        }
    }

    /// Gives what the library declares.
    pub fn library(mut self, statements: &[Statement]) -> Items {
        self.in_library = true;
        self.top_level(statements);
        self.code.library_end = self.here();
        self.items
    }

    pub fn program(mut self, statements: &[Statement], devices: &[DeviceSpec], imports: Items) {
        self.imports = imports;
        let ids = (0..).map(|index| Constant::Device(DeviceId(index)));
        self.items.extend(devices.iter().map(|device| device.name.clone()).zip(ids));
        self.top_level(statements);
    }

    fn top_level(&mut self, statements: &[Statement]) {
        let earlier_faults = self.diagnostics.len();
        self.declare_kernels(statements);
        // Each use of a kernel that did not parse would be one more fault.
        if self.diagnostics.len() > earlier_faults {
            return;
        }
        for statement in statements {
            match &statement.kind {
                StatementKind::Let(name, _) if !self.globals.contains_key(&name.name) => {
                    self.globals.insert(name.name.clone(), (self.code.globals, false));
                    self.code.globals += 1;
                }
                StatementKind::Function { name, parameters, .. } => {
                    let function = self.declare_function(name, parameters);
                    self.declare_item(name, Constant::Function(function));
                }
                _ => {}
            }
        }
        let main = self.add_function(Signature::default());
        self.code.entries.push(main);
        let end = statements.last().map_or_else(Span::default, |last| Span { start: last.span.end, ..last.span });
        self.body(main, BodyKind::TopLevel, end, |compiler| {
            statements.iter().for_each(|each| compiler.statement(each))
        });
    }

    fn declare_kernels(&mut self, statements: &[Statement]) {
        let spans = |wanted: fn(&StatementKind) -> bool| {
            statements.iter().filter(move |statement| wanted(&statement.kind)).map(|statement| statement.span)
        };
        let shared: Vec<_> = spans(|kind| matches!(kind, StatementKind::Wgsl)).map(Span::range).collect();
        let shared = match Shared::parse(self.text, &shared) {
            Ok(shared) => shared,
            Err(diagnostic) => return self.report(diagnostic),
        };
        self.code.shared = Some(shared.clone());
        for span in spans(|kind| matches!(kind, StatementKind::Kernel)) {
            match Kernel::parse(&shared, span.range()) {
                Ok(kernel) if self.in_library => self.declare_kernel(kernel.built_in(), span),
                Ok(kernel) => self.declare_kernel(kernel, span),
                Err(diagnostic) => self.report(diagnostic),
            }
        }
    }

    fn declare_kernel(&mut self, kernel: Kernel, span: Span) {
        let name = super::parser::composed(&kernel.name);
        let parameters = kernel.parameters.iter().map(|parameter| super::parser::composed(&parameter.name)).collect();
        let signature = Signature::exact(name.clone(), parameters);
        let keyword = Span { end: span.start + "kernel".len() as u32, ..span };
        self.declare_item(&Identifier { name, span: keyword }, Constant::Kernel(self.code.kernels.len() as u32));
        self.code.kernels.push(CompiledKernel {
            kernel: Rc::new(kernel),
            signature,
            span,
            in_library: self.in_library,
        });
    }

    fn declare_function(&mut self, name: &Identifier, parameters: &[Identifier]) -> u32 {
        if parameters.len() > PARAMETER_LIMIT {
            let message = format!("the limit is {PARAMETER_LIMIT} parameters");
            self.report(*name.span.fault(Code::Limit, message, Some("pass a list".into())));
            return self.add_function(Signature { variadic: true, open: true, ..Signature::default() });
        }
        let parameters = parameters.iter().map(|parameter| parameter.name.clone()).collect();
        self.add_function(Signature::exact(name.name.clone(), parameters))
    }

    fn add_function(&mut self, signature: Signature) -> u32 {
        self.code.functions.push(Function { signature, ..Function::default() });
        self.code.functions.len() as u32 - 1
    }

    fn declare_item(&mut self, name: &Identifier, item: Constant) {
        if self.items.insert(name.name.clone(), item).is_some() {
            self.declared_twice(name);
        }
    }

    fn declared_twice(&mut self, name: &Identifier) {
        self.report(*name.span.fault(
            Code::Name,
            format!("`{}` is declared twice", name.name),
            Some("rename one".into()),
        ));
    }

    fn is_saturated(&self) -> bool {
        self.diagnostics.len() >= DIAGNOSTIC_LIMIT
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.is_saturated() {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports a fault now, or, inside a `try`, when the run comes to it.
    fn reject(&mut self, span: Span, code: Code, message: String, help: Option<String>) {
        if self.current().is_in_try() {
            self.emit(Operation::Fail(self.code.faults.len() as u32), span);
            self.code.faults.push((code, with_help(&message, help.as_deref())));
        } else {
            self.report(*span.fault(code, message, help));
        }
    }

    fn line(&self, span: Span) -> u32 {
        self.lines.line(span.start as usize)
    }

    fn here(&self) -> Address {
        self.code.operations.len() as Address
    }

    fn emit(&mut self, operation: Operation, span: Span) -> Address {
        self.code.operations.push(operation);
        self.code.lines.push(self.line(span));
        self.here() - 1
    }

    /// Points the jump at `from` to the next operation.
    fn land(&mut self, from: Address) {
        let here = self.here();
        match &mut self.code.operations[from as usize] {
            Operation::Jump(to)
            | Operation::JumpUnless(to)
            | Operation::ShortCircuit(_, to)
            | Operation::Next(_, to)
            | Operation::Try { catch: to, .. } => *to = here,
            other => unreachable!("{other:?} does not jump forwards"),
        }
    }

    fn add_constant(&mut self, constant: Constant) -> u32 {
        self.code.constants.push(constant);
        self.code.constants.len() as u32 - 1
    }

    fn push_constant(&mut self, constant: Constant, span: Span) {
        let index = self.add_constant(constant);
        self.emit(Operation::Constant(index), span);
    }
}
