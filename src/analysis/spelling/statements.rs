//! Declarations and control flow.

use super::{Api, Destination, Kind, Speller, Term};
use crate::lang::Span;
use crate::lang::syntax::{Binary, Block, Expression, ExpressionKind, Identifier, Statement, StatementKind};

impl<'a> Speller<'a> {
    pub(super) fn program(&mut self) {
        (self.out, self.notes, self.temporaries, self.line) = Default::default();
        self.write(if self.api == Api::Sycl { "#include <sycl/sycl.hpp>" } else { "#include <hip/hip_runtime.h>" });
        if self.program.device_declarations.is_empty() {
            self.device("gpu0");
        }
        self.program.statements.iter().for_each(|statement| self.statement(statement));
    }

    fn move_to(&mut self, span: Span) {
        self.line = self.lines.line(span.start as usize);
    }

    fn device(&mut self, name: &str) {
        let index = self.program.devices.iter().position(|device| *device.name == *name).unwrap_or(0);
        self.kinds.insert(name.into(), Term::of("", Kind::Device));
        self.write(match self.api {
            Api::Sycl => {
                format!("sycl::device {name} = sycl::device::get_devices(sycl::info::device_type::gpu)[{index}];")
            }
            Api::Hip => format!("const int {name} = {index};"),
        });
    }

    fn statement(&mut self, statement: &'a Statement) {
        self.move_to(statement.span);
        match &statement.kind {
            StatementKind::Let(name, value) => self.declaration(name, value),
            StatementKind::Assign { target, operator, value } => {
                let (value, target) = (self.operand(value), self.operand(target));
                let operator = operator.map(|operator| operator.to_string()).unwrap_or_default();
                self.write(format!("{target} {operator}= {value};"));
            }
            StatementKind::Expression(expression) => {
                let term = self.expression(expression, Destination::Discarded);
                if !term.text.is_empty() {
                    self.write(format!("{};", term.text));
                }
            }
            StatementKind::If { branches, otherwise } => self.conditional(branches, otherwise.as_ref()),
            StatementKind::While(condition, body) => self.while_loop(condition, body),
            StatementKind::For(variable, items, body) => self.for_loop(variable, items, body),
            StatementKind::Break => self.write("break;"),
            StatementKind::Continue => self.write("continue;"),
            StatementKind::Return(None) => self.write("return;"),
            StatementKind::Return(Some(value)) => {
                let term = self.expression(value, Destination::Operand);
                self.write(format!("return {};", term.value()));
                let count = term.count.filter(|count| count.parse::<u64>().is_ok());
                self.results.extend(self.function.clone().zip(Some(Term {
                    kind: term.kind,
                    count,
                    ..Term::default()
                })));
            }
            StatementKind::Block(block) => self.block("{", block, "}"),
            StatementKind::Function { name, parameters, body } => self.function(name, parameters, body),
            StatementKind::Device { name, .. } => self.device(&name.name),
            StatementKind::Set { name, .. } if &*name.name == "launch_blocking" && self.api == Api::Hip => {
                self.write("// The environment variable HIP_LAUNCH_BLOCKING sets this.");
            }
            StatementKind::Set { name, .. } => {
                self.write(format!("// {} has no call for `{}`: it is the runtime's own choice.", self.api, name.name));
            }
            StatementKind::Use(_) if self.api == Api::Sycl => {
                self.write("// SYCL has no solvers of its own; oneMKL has them.")
            }
            StatementKind::Use(_) => self.write("// HIP has no solvers of its own; rocBLAS and rocSOLVER have them."),
            StatementKind::Kernel => self.kernel_declaration(statement.span),
            StatementKind::Wgsl => self.write("// These WGSL declarations would be C++ ones."),
        }
    }

    fn declaration(&mut self, name: &Identifier, value: &'a Expression) {
        let term = self.expression(value, Destination::Variable(&name.name));
        if term.text != *name.name && !term.text.is_empty() {
            let declared = if term.items.is_some() { "std::vector" } else { "auto" };
            self.write(format!("{declared} {} = {};", name.name, term.value()));
        }
        self.kinds.insert(name.name.clone(), Term { kind: term.kind, count: term.count, ..Term::default() });
    }

    pub(super) fn block(&mut self, opening: &str, block: &'a Block, closing: &str) {
        self.write(opening);
        self.inside(block);
        self.write(closing);
    }

    pub(super) fn inside(&mut self, block: &'a Block) {
        self.indented(|speller| block.statements.iter().for_each(|statement| speller.statement(statement)));
        self.move_to(block.end);
    }

    fn conditional(&mut self, branches: &'a [(Expression, Block)], otherwise: Option<&'a Block>) {
        let conditions: Vec<String> = branches.iter().map(|(condition, _)| self.operand(condition)).collect();
        for (position, (text, (condition, block))) in conditions.iter().zip(branches).enumerate() {
            self.move_to(condition.span);
            self.write(format!("{}if ({text}) {{", if position > 0 { "} else " } else { "" }));
            self.inside(block);
        }
        match otherwise {
            Some(block) => self.block("} else {", block, "}"),
            None => self.write("}"),
        }
    }

    /// A condition that takes statements of its own moves into the loop.
    fn while_loop(&mut self, condition: &'a Expression, body: &'a Block) {
        let (before, mut text) = (self.out.len(), String::new());
        self.write("while (true) {");
        self.indented(|speller| text = speller.operand(condition));
        if self.out.len() == before + 1 {
            self.out.pop();
            self.write(format!("while ({text}) {{"));
        } else {
            self.write(format!("  if (!({text})) break;"));
        }
        self.inside(body);
        self.write("}");
    }

    fn for_loop(&mut self, variable: &Identifier, items: &'a Expression, body: &'a Block) {
        let name = &variable.name;
        let (opening, kind) = match &items.kind {
            ExpressionKind::Chain(start, rest) if let [(Binary::Range, end)] = &rest[..] => {
                let (start, end) = (self.operand(start), self.operand(end));
                (format!("for (long {name} = {start}; {name} < {end}; {name}++) {{"), Kind::Other)
            }
            _ => {
                let list = self.expression(items, Destination::Operand);
                let first = list.items.iter().flatten().next().map(|item| item.kind);
                (format!("for (auto {name} : {}) {{", list.value()), first.unwrap_or_default())
            }
        };
        self.kinds.insert(name.clone(), Term::of("", kind));
        self.block(&opening, body, "}");
    }

    fn function(&mut self, name: &Identifier, parameters: &'a [Identifier], body: &'a Block) {
        self.parameters.insert(name.name.clone(), parameters);
        let mut hidden = Vec::new();
        for (position, parameter) in parameters.iter().enumerate() {
            let kind = self.passed.get(&(name.name.clone(), position)).copied().unwrap_or_default();
            let outer = self.kinds.insert(parameter.name.clone(), Term::of("", kind));
            hidden.extend(outer.map(|outer| (parameter.name.clone(), outer)));
        }
        let list: Vec<_> = parameters.iter().map(|parameter| format!("auto &&{}", parameter.name)).collect();
        let outer = self.function.replace(name.name.clone());
        self.block(&format!("auto {}({}) {{", name.name, list.join(", ")), body, "}");
        self.function = outer;
        self.kinds.extend(hidden);
    }
}
