//! Lowers control flow to operations that park and wake lanes.

use super::{Frame, Lowerer, Term};
use crate::backend::cpu::arithmetic::{EQUAL, NOT, OR};
use crate::backend::cpu::program::{Branch, Kind, Register};
use crate::backend::site::Site;
use crate::kernel::walk;
use naga::valid::FunctionInfo;
use naga::{Block, Expression, Function, Handle, Span, Statement, SwitchCase, SwitchValue};
use std::rc::Rc;

/// Where lanes go when they leave a block.
#[derive(Clone, Copy)]
struct Exits {
    /// The label to jump to once none is active.
    idle: u32,
    /// The masks in which they wait after `break`, `continue` and `return`.
    broken: u32,
    continued: u32,
    returned: u32,
}

impl<'a> Lowerer<'a> {
    /// Expands a call, and gives its result.
    pub(super) fn expand(
        &mut self,
        function: &'a Function,
        info: &'a FunctionInfo,
        arguments: Vec<Term>,
        idle: u32,
    ) -> Rc<[Register]> {
        self.value_words += function.expressions.len();
        let result = function.result.as_ref().map_or(Rc::default(), |result| self.zeros(result.ty));
        let terms = vec![None; function.expressions.len()];
        let mut frame = Frame { function, info, arguments, locals: Vec::new(), terms, result };
        for (_, local) in function.local_variables.iter() {
            let initial = local.init.map_or(self.zeros(local.ty), |init| self.value(&mut frame, init));
            let registers = self.variable(&initial);
            frame.locals.push(self.table(registers));
        }

        let is_entry = std::ptr::eq(function, &self.ir.entry_points[0].function);
        let mut body = function.body.span_iter();
        if is_entry && !self.module.declares_workgroup && self.workgroup_words == 0 {
            // Such batches have no lane outside the launch, so the guard against that can go.
            body.find(|(statement, _)| matches!(statement, Statement::If { .. }));
        }
        let body: Vec<_> = body.collect();
        let returns = walk::statements(&function.body).filter(|(each, _)| matches!(each, Statement::Return { .. }));
        let guards = usize::from(body.len() < function.body.len());
        if let Some(((Statement::Return { value }, _), rest)) = body.split_last()
            && returns.count() == 1 + guards
        {
            let exits = Exits { idle, broken: 0, continued: 0, returned: 0 };
            self.statements(&mut frame, rest.iter().copied(), exits);
            return value.map_or(Rc::default(), |value| self.value(&mut frame, value));
        }

        frame.result = self.variable(&frame.result);
        self.joining(idle, |lowerer, Branch { mask, skip }| {
            lowerer.statements(
                &mut frame,
                body.into_iter(),
                Exits { idle: skip, broken: 0, continued: 0, returned: mask },
            );
        });
        frame.result
    }

    /// Lends `inside` a mask whose lanes wake after it, and the label of that place.
    fn joining(&mut self, idle: u32, inside: impl FnOnce(&mut Self, Branch)) {
        let (mask, end) = (self.masks_in_use, self.out.label());
        self.masks_in_use += 1;
        self.masks = self.masks.max(self.masks_in_use);
        inside(self, Branch { mask, skip: end });
        self.masks_in_use -= 1;
        self.out.place_label(end);
        self.out.perform(Kind::Join(Branch { mask, skip: idle }), &[]);
    }

    fn block(&mut self, frame: &mut Frame<'a>, block: &'a Block, exits: Exits) {
        self.statements(frame, block.span_iter(), exits);
    }

    fn statements(
        &mut self,
        frame: &mut Frame<'a>,
        statements: impl Iterator<Item = (&'a Statement, &'a Span)>,
        exits: Exits,
    ) {
        for (statement, &span) in statements {
            if self.is_too_large() {
                return;
            }
            self.statement(frame, statement, span, exits);
        }
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a Statement, span: Span, exits: Exits) {
        let park = |mask| Kind::Park(Branch { mask, skip: exits.idle });
        match *statement {
            Statement::Emit(ref range) => {
                for expression in range.clone() {
                    if !self.is_too_large() {
                        frame.terms[expression.index()] = Some(self.evaluate(frame, expression));
                    }
                }
            }
            Statement::Block(ref block) => self.block(frame, block, exits),
            Statement::If { condition, ref accept, ref reject } => {
                self.branch(frame, condition, [accept, reject], exits)
            }
            Statement::Switch { selector, ref cases } => self.switch(frame, selector, cases, exits),
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(frame, [body, continuing], break_if, span, exits);
            }
            Statement::Break => self.out.perform(park(exits.broken), &[]),
            Statement::Continue => self.out.perform(park(exits.continued), &[]),
            Statement::Return { value } => {
                let value = value.map_or(Rc::default(), |value| self.value(frame, value));
                for (&result, &word) in frame.result.iter().zip(value.iter()) {
                    self.out.write(result, Kind::Assign, &[word]);
                }
                self.out.perform(park(exits.returned), &[]);
            }
            Statement::Call { function, ref arguments, result } => {
                let value = self.call(frame, function, arguments, exits.idle);
                result.into_iter().for_each(|result| frame.terms[result.index()] = Some(Term::Value(value.clone())));
            }
            _ => self.effect(frame, statement, span),
        }
    }

    /// Lowers a statement that has no control flow.
    fn effect(&mut self, frame: &mut Frame<'a>, statement: &Statement, span: Span) {
        match *statement {
            Statement::Store { pointer, value } => self.store(frame, pointer, value, span),
            Statement::Atomic { pointer, fun, value, result } => {
                let old = self.atomic(frame, pointer, fun, value, span);
                result.into_iter().for_each(|result| frame.terms[result.index()] = Some(Term::Value(old.clone())));
            }
            Statement::ControlBarrier(_) => self.barrier(span),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.barrier(span);
                frame.terms[result.index()] = Some(Term::Value(self.load(frame, pointer, span).into()));
                self.barrier(span);
            }
            // The rest belong to other stages or to extensions, which validation has refused.
            _ => {}
        }
    }

    fn barrier(&mut self, span: Span) {
        let site = self.site(Site::at(span));
        self.out.perform(Kind::Barrier { site }, &[]);
    }

    fn call(
        &mut self,
        frame: &mut Frame<'a>,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
        idle: u32,
    ) -> Rc<[Register]> {
        let hook = match self.module.interface.heap {
            Some(heap) if function == heap.bad_free => Kind::BadFree,
            Some(heap) if function == heap.recycle => Kind::Recycle,
            _ => {
                let arguments = arguments.iter().map(|&argument| self.term(frame, argument)).collect();
                return self.expand(&self.ir.functions[function], &self.module.info[function], arguments, idle);
            }
        };
        let inputs: Vec<_> = arguments.iter().map(|&argument| self.scalar(frame, argument)).collect();
        self.out.perform(hook, &inputs);
        Rc::default()
    }

    fn branch(&mut self, frame: &mut Frame<'a>, condition: Handle<Expression>, arms: [&'a Block; 2], exits: Exits) {
        let (condition, [accept, reject]) = (self.scalar(frame, condition), arms);
        if let ([], [Statement::Break]) = (&accept[..], &reject[..]) {
            return self.out.perform(Kind::Split(Branch { mask: exits.broken, skip: exits.idle }), &[condition]);
        }
        self.joining(exits.idle, |lowerer, end| {
            let otherwise = if reject.is_empty() { end.skip } else { lowerer.out.label() };
            lowerer.out.perform(Kind::Split(Branch { skip: otherwise, ..end }), &[condition]);
            lowerer.block(frame, accept, Exits { idle: otherwise, ..exits });
            if !reject.is_empty() {
                lowerer.out.place_label(otherwise);
                lowerer.out.perform(Kind::Swap(end), &[]);
                lowerer.block(frame, reject, Exits { idle: end.skip, ..exits });
            }
        });
    }

    /// WGSL's cases fall through only to share a body, so they can be tried in any order. The default comes last.
    fn switch(&mut self, frame: &mut Frame<'a>, selector: Handle<Expression>, cases: &'a [SwitchCase], exits: Exits) {
        let selector = self.scalar(frame, selector);
        let value = |case: &SwitchCase| match case.value {
            SwitchValue::I32(value) => Some(value.cast_unsigned()),
            SwitchValue::U32(value) => Some(value),
            SwitchValue::Default => None,
        };
        self.joining(exits.idle, |lowerer, end| {
            let exits = Exits { broken: end.mask, idle: end.skip, ..exits };
            let mut default = None;
            for clause in cases.split_inclusive(|case| !case.fall_through) {
                let body = &clause[clause.len() - 1].body;
                let Some(values) = clause.iter().map(value).collect::<Option<Vec<_>>>() else {
                    default = Some(body);
                    continue;
                };
                let matches: Vec<_> =
                    values.into_iter().map(|value| lowerer.out.with(&EQUAL, selector, value)).collect();
                let is_chosen = lowerer.out.reduce(&OR, &matches);
                lowerer.joining(end.skip, |lowerer, next| {
                    lowerer.out.perform(Kind::Split(next), &[is_chosen]);
                    lowerer.block(frame, body, Exits { idle: next.skip, ..exits });
                    lowerer.out.perform(Kind::Park(Branch { skip: next.skip, ..end }), &[]);
                });
            }
            default.into_iter().for_each(|body| lowerer.block(frame, body, exits));
        });
    }

    fn repeat(
        &mut self,
        frame: &mut Frame<'a>,
        [body, continuing]: [&'a Block; 2],
        break_if: Option<Handle<Expression>>,
        span: Span,
        exits: Exits,
    ) {
        let (start, site) = (self.out.label(), self.site(Site::at(span)));
        self.joining(exits.idle, |lowerer, end| {
            let exits = Exits { broken: end.mask, idle: end.skip, ..exits };
            lowerer.out.place_label(start);
            if walk::statements(body).any(|(statement, _)| matches!(statement, Statement::Continue)) {
                lowerer.joining(end.skip, |lowerer, Branch { mask, skip }| {
                    lowerer.block(frame, body, Exits { continued: mask, idle: skip, ..exits });
                });
            } else {
                lowerer.block(frame, body, exits);
            }
            lowerer.block(frame, continuing, exits);
            if let Some(condition) = break_if {
                let condition = lowerer.scalar(frame, condition);
                let goes_on = lowerer.out.unary(&NOT, condition);
                lowerer.out.perform(Kind::Split(end), &[goes_on]);
            }
            lowerer.out.perform(Kind::Repeat { start, site }, &[]);
        });
    }
}
