//! Calls, methods and fields.

use super::Compiler;
use crate::lang::bytecode::{CallSite, Constant, Operation};
use crate::lang::catalog::{Builtin, Entry};
use crate::lang::signature::{Mismatch, Signature};
use crate::lang::source::Span;
use crate::lang::syntax::{Arguments, ExpressionKind, Identifier, Suffix};
use crate::model::{Code, Name, did_you_mean};

fn site_of(arguments: &Arguments) -> CallSite {
    let names = arguments.named.iter().map(|(name, _)| name.name.clone()).collect();
    CallSite { positional: arguments.positional.len() as u32, names, ..CallSite::default() }
}

fn check(signature: &Signature, site: &CallSite) -> Result<(), Box<Mismatch>> {
    signature.check(site.positional as usize, &site.names)
}

impl Compiler<'_> {
    /// A variable hides a function only while it holds one, so `let sum = sum(h)` leaves `sum` usable.
    pub(super) fn named_call(&mut self, name: &Name, span: Span, arguments: &Arguments, launched: bool) {
        let callee = self.find_callee(name, arguments, launched);
        match (self.find_variable(name), &callee) {
            (Some(variable), Some(hidden)) => {
                let hidden = self.add_constant(hidden.clone());
                self.emit(Operation::LoadCallee(variable, hidden), span);
                self.call(None, arguments, span);
            }
            (Some(variable), None) => {
                self.emit(Operation::Load(variable), span);
                self.call(None, arguments, span);
            }
            (None, Some(Constant::Builtin(Builtin::Drop))) if self.drop_place(arguments) => {}
            (None, Some(known)) => {
                self.push_constant(known.clone(), span);
                self.call(callee, arguments, span);
            }
            (None, None) if let Ok(element) = name.parse::<crate::model::Element>() => {
                let help = Some("host code converts with `int(...)` and `float(...)`".into());
                self.reject(span, Code::Type, format!("`{element}` is an element type, not a function"), help);
            }
            (None, None) => self.unknown_name(name, span),
        }
    }

    /// A kernel called `sum` is the kernel in a launch, or where the built-in would not fit.
    fn find_callee(&self, name: &str, arguments: &Arguments, launched: bool) -> Option<Constant> {
        match (self.find_item(name), Builtin::function_named(name)) {
            (Some(Constant::Kernel(kernel)), Some(builtin)) if !launched => {
                let site = site_of(arguments);
                let fits_kernel = check(&self.code.kernels[kernel as usize].signature, &site).is_ok();
                let fits_builtin = check(&builtin.entry().signature, &site).is_ok();
                Some(if fits_kernel && !fits_builtin { Constant::Kernel(kernel) } else { Constant::Builtin(builtin) })
            }
            (item, builtin) => item.or(builtin.map(Constant::Builtin)),
        }
    }

    /// Compiles `drop(v)` or `drop(list[i])`, which empty the place that they name.
    fn drop_place(&mut self, arguments: &Arguments) -> bool {
        let ([place], []) = (&arguments.positional[..], &arguments.named[..]) else { return false };
        match &place.kind {
            ExpressionKind::Variable(name) if let Some(variable) = self.find_variable(name) => {
                self.emit(Operation::Take(variable), place.span);
            }
            ExpressionKind::Suffixed(base, suffixes) if let [path @ .., Suffix::Index(index)] = &suffixes[..] => {
                self.suffixed(base, path);
                self.expression(index);
                self.emit(Operation::TakeIndex, place.span);
            }
            _ => return false,
        }
        true
    }

    /// Calls what is on top of the stack, which is `known` if that is a constant.
    pub(super) fn call(&mut self, known: Option<Constant>, arguments: &Arguments, span: Span) {
        let site = site_of(arguments);
        let signature = match known {
            Some(Constant::Function(function)) => Some(&self.code.functions[function as usize].signature),
            Some(Constant::Kernel(kernel)) => Some(&self.code.kernels[kernel as usize].signature),
            Some(Constant::Builtin(builtin)) => Some(&builtin.entry().signature),
            _ => None,
        };
        if let Some(Err(mismatch)) = signature.map(|signature| check(signature, &site)) {
            self.reject(span, mismatch.code, mismatch.message, mismatch.help);
        }
        self.arguments(arguments, false);
        self.emit_call(Operation::Call, site, span);
    }

    pub(super) fn member(&mut self, name: &Identifier, arguments: Option<&Arguments>) {
        let mut site = arguments.map(site_of).unwrap_or_default();
        site.members = Entry::members().filter(|entry| entry.name() == &*name.name).collect();
        if let Err(mismatch) = Self::check_member(&name.name, &site, arguments.is_none()) {
            self.reject(name.span, mismatch.code, mismatch.message, mismatch.help);
        }
        arguments.into_iter().for_each(|arguments| self.arguments(arguments, &*name.name == "launch"));
        self.emit_call(Operation::Member, site, name.span);
    }

    /// The members that share a name take the same arguments.
    fn check_member(name: &str, site: &CallSite, as_field: bool) -> Result<(), Box<Mismatch>> {
        let (code, message, help) = match site.members.first() {
            Some(entry) if entry.is_field == as_field => return check(&entry.signature, site),
            Some(entry) => {
                let kind = if entry.is_field { "field" } else { "method" };
                (Code::Type, format!("`{name}` is a {kind}"), Some(format!("write `{}`", entry.builtin.usage())))
            }
            None => {
                let function = Builtin::function_named(name).map(|builtin| format!("write `{}`", builtin.usage()));
                let help = function.or_else(|| did_you_mean(name, Entry::members().map(|entry| entry.name())));
                (Code::Name, format!("nothing has a method or field `{name}`"), help)
            }
        };
        Err(Box::new(Mismatch { code, message, help }))
    }

    fn arguments(&mut self, arguments: &Arguments, launched: bool) {
        for argument in &arguments.positional {
            match &argument.kind {
                ExpressionKind::Suffixed(base, suffixes)
                    if launched
                        && let (ExpressionKind::Variable(name), [Suffix::Call(inner)]) =
                            (&base.kind, &suffixes[..]) =>
                {
                    self.named_call(name, base.span, inner, true);
                }
                _ => self.expression(argument),
            }
        }
        arguments.named.iter().for_each(|(_, value)| self.expression(value));
    }

    fn emit_call(&mut self, operation: fn(u32) -> Operation, site: CallSite, span: Span) {
        self.emit(operation(self.code.calls.len() as u32), span);
        self.code.calls.push(site);
    }
}
