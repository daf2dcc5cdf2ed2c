//! Operators, indexing, and the blocks that are expressions.

use super::{Api, Destination, Kind, Speller, Term, grouped, type_name};
use crate::lang::syntax::{Binary, Block, BlockKind, Expression, ExpressionKind, Literal, Suffix};
use crate::model::{KIB, MIB};

impl<'a> Speller<'a> {
    pub(super) fn operand(&mut self, expression: &'a Expression) -> String {
        self.expression(expression, Destination::Operand).value()
    }

    pub(super) fn expression(&mut self, expression: &'a Expression, destination: Destination) -> Term {
        let term = match &expression.kind {
            ExpressionKind::Literal(literal) => Term::plain(spell_literal(literal)),
            ExpressionKind::Variable(name) => self.variable(name),
            ExpressionKind::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.expression(item, Destination::Operand)).collect();
                let text = format!("{{{}}}", items.iter().map(Term::value).collect::<Vec<_>>().join(", "));
                Term { items: Some(items), ..Term::plain(text) }
            }
            ExpressionKind::Unary(operator, operand) => {
                Term::plain(format!("{operator}{}", self.bound(operand, u8::MAX)))
            }
            ExpressionKind::Chain(first, rest) => self.chain(first, rest),
            ExpressionKind::Choice(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.bound(part, 0));
                Term::plain(format!("{condition} ? {then} : {otherwise}"))
            }
            ExpressionKind::Suffixed(base, suffixes) => self.suffixed(base, suffixes, destination),
            ExpressionKind::Block(kind, block) => self.block_value(*kind, block, destination),
        };
        term.shortened()
    }

    fn variable(&self, name: &str) -> Term {
        match (self.kinds.get(name), name.parse()) {
            (Some(known), _) => Term { text: name.into(), ..known.clone() },
            (None, Ok(element)) => Term::of(type_name(element), Kind::Element(element)),
            (None, Err(_)) if name == "devices" => {
                let items: Vec<_> =
                    self.program.devices.iter().map(|device| Term::of(&*device.name, Kind::Device)).collect();
                let text = format!("std::vector{{{}}}", items.iter().map(Term::value).collect::<Vec<_>>().join(", "));
                Term { items: Some(items), ..Term::plain(text) }
            }
            (None, Err(_)) => Term::plain(name),
        }
    }

    /// An operand, in parentheses unless it binds tighter than `precedence`.
    fn bound(&mut self, operand: &'a Expression, precedence: u8) -> String {
        let text = self.operand(operand);
        match &operand.kind {
            ExpressionKind::Chain(_, rest) if rest.last().is_some_and(|(last, _)| last.precedence() > precedence) => {
                text
            }
            ExpressionKind::Chain(..) | ExpressionKind::Choice(_) => format!("({text})"),
            ExpressionKind::Unary(..) if precedence == u8::MAX => format!("({text})"),
            _ => text,
        }
    }

    fn chain(&mut self, first: &'a Expression, rest: &'a [(Binary, Expression)]) -> Term {
        let mut text = self.bound(first, rest.first().map_or(0, |(operator, _)| operator.precedence() - 1));
        for (operator, operand) in rest {
            let right = self.bound(operand, operator.precedence());
            if *operator == Binary::Range {
                text = format!("std::views::iota({text}, {right})");
            } else {
                text += &format!(" {operator} {right}");
            }
        }
        Term::plain(text)
    }

    fn suffixed(&mut self, base: &'a Expression, suffixes: &'a [Suffix], destination: Destination) -> Term {
        let destination_after = |done: usize| if done == suffixes.len() { destination } else { Destination::Operand };
        let (mut term, done) = match (&base.kind, suffixes) {
            (ExpressionKind::Variable(name), [Suffix::Call(arguments), ..]) => {
                (self.function_call(name, arguments, destination_after(1)), 1)
            }
            _ => (self.expression(base, Destination::Operand), 0),
        };
        for (position, suffix) in suffixes.iter().enumerate().skip(done) {
            let destination = destination_after(position + 1);
            term = match suffix {
                Suffix::Call(arguments) => self.plain_call(&term.text, arguments),
                Suffix::Method(name, arguments) => self.member(term, &name.name, Some(arguments), destination),
                Suffix::Field(name) => self.member(term, &name.name, None, destination),
                Suffix::Index(index) => self.indexed(term, index),
            }
            .shortened();
        }
        term
    }

    fn indexed(&mut self, whole: Term, index: &'a Expression) -> Term {
        let shifted = |position: String| match &whole.offset {
            Some(offset) if offset != "0" => format!("{offset} + {position}"),
            _ => position,
        };
        match &index.kind {
            ExpressionKind::Chain(start, rest) if let [(Binary::Range, end)] = &rest[..] => {
                let (start, end) = (self.operand(start), self.operand(end));
                let count = match (start.parse::<u64>(), end.parse::<u64>()) {
                    (Ok(start), Ok(end)) if start <= end => (end - start).to_string(),
                    (Ok(0), _) => end,
                    _ => format!("{end} - {}", grouped(&start)),
                };
                Term { offset: Some(shifted(start)), count: Some(count), items: None, ..whole }
            }
            _ => {
                let kind = whole.items.iter().flatten().next().map(|item| item.kind).unwrap_or_default();
                let position = shifted(self.operand(index));
                Term::of(whole.text + &format!("[{position}]"), kind)
            }
        }
    }

    fn block_value(&mut self, kind: BlockKind, block: &'a Block, destination: Destination) -> Term {
        let name = self.variable_for(destination);
        match (kind, self.api) {
            (BlockKind::Thread, _) => self.block(&format!("std::thread {name}{{[&] {{"), block, "}};"),
            (BlockKind::Try, Api::Sycl) => {
                self.write(format!("std::string {name} = \"ok\";"));
                self.block(
                    "try {",
                    block,
                    &format!("}} catch (const sycl::exception &error) {{ {name} = error.what(); }}"),
                );
            }
            (BlockKind::Try, Api::Hip) => {
                self.write("// HIP throws nothing: each call returns a hipError_t.");
                self.block("{", block, "}");
                self.write(format!("hipError_t {name} = hipGetLastError();"));
            }
            (BlockKind::WorkspaceSize, Api::Sycl) => {
                self.write(format!(
                    "// SYCL has no size query for `{name}`; oneMKL has a *_scratchpad_size for each routine."
                ));
                self.block("{", block, "}");
            }
            (BlockKind::WorkspaceSize, Api::Hip) => {
                self.write("rocblas_start_device_memory_size_query(handle);");
                self.block("{", block, "}");
                self.write(format!("size_t {name}; rocblas_stop_device_memory_size_query(handle, &{name});"));
            }
        }
        let kind = if kind == BlockKind::Thread { Kind::Thread } else { Kind::Other };
        Term::of(if matches!(destination, Destination::Discarded) { String::new() } else { name }, kind)
    }
}

fn spell_literal(literal: &Literal) -> String {
    match *literal {
        Literal::Bool(value) => value.to_string(),
        Literal::Int(value) if value >= MIB as i64 && value % MIB as i64 == 0 => {
            format!("({}L << 20)", value / MIB as i64)
        }
        Literal::Int(value) if value > 64 * KIB as i64 && value % KIB as i64 == 0 && value % 1000 != 0 => {
            format!("({}L << 10)", value / KIB as i64)
        }
        Literal::Int(value) => value.to_string(),
        Literal::Float(value) => format!("{value:?}"),
        Literal::Text(ref text) => serde_json::Value::from(&**text).to_string(),
    }
}
