//! A compiled program, and the steps that make one.

use super::bytecode::Bytecode;
use super::compiler::{Compiler, Items};
use super::device::{self, DeviceDeclaration};
use super::parser::parse;
use super::source::{Lines, Parsed, Span, without_lone_returns};
use super::syntax::{Statement, StatementKind};
use super::{LINALG, LINALG_ROUTINES, SOURCE_LIMIT, settings};
use crate::model::{Bytes, Code, DEVICE_LIMIT, DeviceId, DeviceSpec, Diagnostic, Settings, Target};
use std::rc::Rc;

/// A checked program, ready to run any number of times.
#[derive(Debug)]
pub struct Program {
    /// As given, but with each lone CR as LF. Offsets are the same in both.
    pub text: Rc<str>,
    /// Never empty.
    pub devices: Vec<DeviceSpec>,
    /// One for each device, or none if the program relies on the default one.
    pub device_declarations: Vec<DeviceDeclaration>,
    /// The defaults, after the program's `set` lines.
    pub settings: Settings,
    /// The text that `Site::library_line` refers to, if the program has `use linalg`.
    pub library: Option<&'static str>,
    pub statements: Vec<Statement>,
    pub code: Rc<Bytecode>,
}

/// Compiles a program for targets that are declared or assumed. The faults come in the order of the text.
pub fn compile(text: &str) -> Result<Program, Vec<Diagnostic>> {
    compile_for(text, |_, _| {})
}

/// Compiles a program, letting `resolve` complete each device's target first.
pub fn compile_for(text: &str, resolve: impl Fn(DeviceId, &mut Target)) -> Result<Program, Vec<Diagnostic>> {
    let mut program = Program::parse(text).map_err(|fault| vec![*fault])?;
    let mut faults = program.read_declarations();
    (0..).zip(&mut program.devices).for_each(|(index, device)| resolve(DeviceId(index), &mut device.target));
    if faults.is_empty() {
        program.generate_code(&mut faults);
    }
    faults.sort_by_key(|fault| fault.span.start);
    faults.dedup();
    if faults.is_empty() { Ok(program) } else { Err(faults) }
}

impl Program {
    fn parse(text: &str) -> Parsed<Program> {
        if text.len() > SOURCE_LIMIT {
            let message = format!("the source text is over the limit of {}", Bytes(SOURCE_LIMIT as u64));
            return Err(Span::default().fault(Code::Limit, message, None));
        }
        let text: Rc<str> = without_lone_returns(text).into();
        Ok(Program {
            devices: Vec::new(),
            device_declarations: Vec::new(),
            settings: Settings::default(),
            library: None,
            statements: parse(&text)?,
            code: Rc::default(),
            text: text.clone(),
        })
    }

    fn read_declarations(&mut self) -> Vec<Diagnostic> {
        let statements = std::mem::take(&mut self.statements);
        let fault = statements.iter().find_map(|statement| self.declare(statement).err());
        self.statements = statements;
        if self.devices.is_empty() {
            self.devices.push(DeviceSpec::named("gpu0"));
        }
        fault.into_iter().map(|fault| *fault).collect()
    }

    fn declare(&mut self, statement: &Statement) -> Parsed<()> {
        match &statement.kind {
            StatementKind::Device { name, .. } if self.devices.len() == DEVICE_LIMIT => {
                return Err(name.span.fault(Code::Limit, format!("the limit is {DEVICE_LIMIT} devices"), None));
            }
            StatementKind::Device { name, .. } if self.devices.iter().any(|device| device.name == name.name) => {
                let message = format!("`{}` is declared twice", name.name);
                return Err(name.span.fault(Code::Name, message, Some("rename one".into())));
            }
            StatementKind::Device { name, fields } => {
                let (device, declaration) = device::declare(statement.span, name, fields)?;
                self.devices.push(device);
                self.device_declarations.push(declaration);
            }
            StatementKind::Set { name, value } => {
                settings::apply(&mut self.settings, (&name.name, name.span), (&self.text[value.range()], *value))?;
            }
            StatementKind::Use(name) if &*name.name == "linalg" => self.library = Some(LINALG),
            StatementKind::Use(name) => {
                let message = format!("there is no library `{}`", name.name);
                return Err(name.span.fault(Code::Name, message, Some("the only one is `linalg`".into())));
            }
            _ => {}
        }
        Ok(())
    }

    fn generate_code(&mut self, faults: &mut Vec<Diagnostic>) {
        let mut code = Bytecode::default();
        let imports = self.library.map(|library| self.compile_library(library, &mut code, faults)).unwrap_or_default();
        let lines = Lines::new(&self.text);
        Compiler::new(&self.text, &lines, &mut code, faults, &self.devices).program(
            &self.statements,
            &self.devices,
            imports,
        );
        // A kernel that suits only some of the devices fails where it is launched on another.
        let kernel_faults = code.kernels.iter().filter(|kernel| !kernel.in_library).filter_map(|compiled| {
            let mut attempts = self.devices.iter().map(|device| compiled.kernel.module(&device.target));
            attempts.next()?.err().filter(|_| attempts.all(|attempt| attempt.is_err()))
        });
        faults.extend(kernel_faults.take(KERNEL_FAULT_LIMIT));
        if let Some(shared) = code.shared.as_ref().filter(|_| faults.is_empty()) {
            let mut attempts = self.devices.iter().map(|device| shared.check(&device.target));
            faults.extend(attempts.next().and_then(Result::err).filter(|_| attempts.all(|attempt| attempt.is_err())));
        }
        self.code = Rc::new(code);
    }

    /// Gives the routines that the program may call.
    fn compile_library(&self, library: &str, code: &mut Bytecode, faults: &mut Vec<Diagnostic>) -> Items {
        let (text, lines, mut own_faults) = (library.into(), Lines::new(library), Vec::new());
        let statements = parse(library).map_err(|fault| own_faults.push(*fault));
        let compiler = Compiler::new(&text, &lines, code, &mut own_faults, &self.devices);
        let mut items = compiler.library(&statements.unwrap_or_default());
        items.retain(|name, _| LINALG_ROUTINES.contains(&&**name));
        faults.extend(own_faults.into_iter().map(|fault| {
            let message = format!("in linalg, line {}: {}", lines.line(fault.span.start), fault.message);
            Diagnostic { span: 0..0, message, ..fault }
        }));
        items
    }
}

/// One fault in shared WGSL fails every kernel, so there is no use in trying them all.
const KERNEL_FAULT_LIMIT: usize = 8;
