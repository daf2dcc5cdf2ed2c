//! Statements and declarations.

use super::{Context, Parser};
use crate::lang::lexer::{Kind, Token};
use crate::lang::source::{Parsed, Span};
use crate::lang::syntax::{Binary, Block, Expression, ExpressionKind, Literal, Statement, StatementKind};
use crate::model::did_you_mean;

impl Parser<'_> {
    /// Stops before a `}` or the end.
    pub(super) fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        loop {
            while self.eat(Kind::Semicolon) {}
            if self.at(Kind::CloseBrace) || self.at(Kind::End) {
                return Ok(statements);
            }
            let first = self.peek();
            let kind = self.statement()?;
            statements.push(Statement { kind, span: first.span.to(self.previous()) });
            self.end_statement(first)?;
        }
    }

    fn ends_statement(token: Token) -> bool {
        token.starts_line || matches!(token.kind, Kind::Semicolon | Kind::CloseBrace)
    }

    fn end_statement(&self, first: Token) -> Parsed<()> {
        let closed = matches!(self.tokens[self.next - 1].kind, Kind::CloseBrace | Kind::Kernel | Kind::Wgsl);
        if closed || Self::ends_statement(self.peek()) {
            return Ok(());
        }
        let keywords = ["let", "fn", "for", "while", "return", "kernel", "device", "set", "use", "thread", "wgsl"];
        let help = match self.typed(first) {
            _ if first.span != self.previous() => None,
            "var" | "const" | "auto" | "int" | "float" => Some("declare a variable with `let`".into()),
            "def" | "func" | "function" | "void" => Some("declare a function with `fn`".into()),
            "print" => Some("call it as `print(...)`".into()),
            word => did_you_mean(word, keywords),
        };
        Err(self.unexpected("the end of the statement", help.as_deref().unwrap_or("separate statements with `;`")))
    }

    pub(super) fn block(&mut self) -> Parsed<Block> {
        let open = self.expect(Kind::OpenBrace, "`{`")?;
        let statements = self.nested(Context::Statement, Self::statements)?;
        Ok(Block { statements, end: self.close(Kind::CloseBrace, open)? })
    }

    fn statement(&mut self) -> Parsed<StatementKind> {
        let names_next = self.ahead(1).kind == Kind::Word && !self.ahead(1).starts_line;
        let rest: fn(&mut Self) -> Parsed<StatementKind> = match (self.peek().kind, self.typed(self.peek())) {
            (Kind::Kernel, _) => |_| Ok(StatementKind::Kernel),
            (Kind::Wgsl, _) => |_| Ok(StatementKind::Wgsl),
            (Kind::OpenBrace, _) => return self.block().map(StatementKind::Block),
            (_, "let") => Self::binding,
            (_, "if") => Self::conditional,
            (_, "while") => |parser| Ok(StatementKind::While(parser.condition()?, parser.block()?)),
            (_, "for") => Self::for_loop,
            (_, "break") => |_| Ok(StatementKind::Break),
            (_, "continue") => |_| Ok(StatementKind::Continue),
            (_, "return") => Self::return_value,
            (_, "fn") => Self::function,
            (_, "device") if names_next => Self::device,
            (_, "set") if names_next => Self::setting,
            (_, "use") if names_next => |parser| parser.word("a library").map(StatementKind::Use),
            _ => return self.assignment_or_expression(),
        };
        self.advance();
        rest(self)
    }

    fn binding(&mut self) -> Parsed<StatementKind> {
        let name = self.new_name("a variable's name")?;
        if !self.eat(Kind::Equals) {
            let message = format!("expected `=` after `let {}`", name.name);
            return Err(name.span.syntax(message, "write `let name = value`, with no type and no `mut`"));
        }
        Ok(StatementKind::Let(name, self.expression()?))
    }

    fn condition(&mut self) -> Parsed<Expression> {
        self.context = Context::Condition;
        let condition = self.expression();
        self.context = Context::Statement;
        condition
    }

    fn conditional(&mut self) -> Parsed<StatementKind> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.condition()?, self.block()?));
            if !self.eat_word("else") {
                return Ok(StatementKind::If { branches, otherwise: None });
            }
            if !self.eat_word("if") {
                return Ok(StatementKind::If { branches, otherwise: Some(self.block()?) });
            }
        }
    }

    fn for_loop(&mut self) -> Parsed<StatementKind> {
        let help = "write a loop as `for i in 0..n { ... }`";
        if !self.at(Kind::Word) {
            return Err(self.unexpected("the loop's variable", help));
        }
        let variable = self.new_name("the loop's variable")?;
        if !self.eat_word("in") {
            return Err(self.unexpected("`in`", help));
        }
        Ok(StatementKind::For(variable, self.condition()?, self.block()?))
    }

    fn return_value(&mut self) -> Parsed<StatementKind> {
        Ok(StatementKind::Return(if Self::ends_statement(self.peek()) { None } else { Some(self.expression()?) }))
    }

    fn function(&mut self) -> Parsed<StatementKind> {
        let name = self.new_name("a function's name")?;
        self.expect(Kind::OpenParenthesis, "`(`")?;
        let mut parameters = Vec::new();
        self.separated(Kind::CloseParenthesis, |parser| {
            parameters.push(parser.new_name("a parameter's name")?);
            if parser.at(Kind::Colon) {
                return Err(parser.unexpected("`,` or `)`", "a function's parameters have no types"));
            }
            Ok(())
        })?;
        Ok(StatementKind::Function { name, parameters, body: self.block()? })
    }

    fn device(&mut self) -> Parsed<StatementKind> {
        let name = self.new_name("a device's name")?;
        self.expect(Kind::OpenBrace, "`{`")?;
        let mut fields = Vec::new();
        self.separated(Kind::CloseBrace, |parser| {
            let key = parser.word("a key such as `memory`")?;
            if !parser.eat(Kind::Colon) {
                return Err(parser.unexpected("`:`", "write each key as in `memory: 64 MiB`"));
            }
            fields.push((key, parser.expression()?));
            Ok(())
        })?;
        Ok(StatementKind::Device { name, fields })
    }

    fn setting(&mut self) -> Parsed<StatementKind> {
        let name = self.word("a setting's name")?;
        self.expect(Kind::Equals, "`=`")?;
        Ok(StatementKind::Set { name, value: self.expression()?.span })
    }

    /// The operator of a `++` or `--` that comes next. Elsewhere than beside a whole statement they are two signs.
    fn doubled_sign(&self) -> Option<Binary> {
        let (first, second) = (self.peek(), self.ahead(1));
        match first.kind {
            Kind::Operator(sign @ (Binary::Add | Binary::Subtract)) if second.kind == first.kind => {
                (first.span.end == second.span.start).then_some(sign)
            }
            _ => None,
        }
    }

    pub(super) fn postfix_step(&self) -> Option<Binary> {
        self.doubled_sign().filter(|_| !self.peek().starts_line && Self::ends_statement(self.ahead(2)))
    }

    fn step(target: Expression, sign: Binary, span: Span) -> StatementKind {
        let value = Expression { kind: ExpressionKind::Literal(Literal::Int(1)), span };
        StatementKind::Assign { target, operator: Some(sign), value }
    }

    fn assignment_or_expression(&mut self) -> Parsed<StatementKind> {
        if let Some(sign) = self.doubled_sign() {
            let span = self.advance().span.to(self.advance().span);
            return self.expression().map(|target| Self::step(target, sign, span));
        }
        let target = self.expression()?;
        if let Some(sign) = self.postfix_step() {
            return Ok(Self::step(target, sign, self.advance().span.to(self.advance().span)));
        }
        let operator = match self.peek().kind {
            Kind::Equals => None,
            Kind::Update(operator) => Some(operator),
            _ => return Ok(StatementKind::Expression(target)),
        };
        self.advance();
        Ok(StatementKind::Assign { target, operator, value: self.expression()? })
    }
}
