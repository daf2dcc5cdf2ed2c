//! Expressions, by precedence climbing.

use super::{Context, Parser, RESERVED_WORDS};
use crate::lang::lexer::Kind;
use crate::lang::literal;
use crate::lang::source::{Parsed, Span};
use crate::lang::syntax::{Arguments, Binary, BlockKind, Expression, ExpressionKind, Literal, Suffix, Unary};
use crate::model::did_you_mean;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        let condition = self.chain(0)?;
        if self.line_goes_on() && self.eat(Kind::Question) { self.choice(condition) } else { Ok(condition) }
    }

    fn ending_here(&self, start: Span, kind: ExpressionKind) -> Expression {
        Expression { kind, span: start.to(self.previous()) }
    }

    fn choice(&mut self, condition: Expression) -> Parsed<Expression> {
        let then = self.nested(Context::Brackets, Self::expression)?;
        self.expect(Kind::Colon, "the `:` of `condition ? a : b`")?;
        let otherwise = self.nested(self.context, Self::expression)?;
        Ok(self.ending_here(condition.span, ExpressionKind::Choice(Box::new([condition, then, otherwise]))))
    }

    /// Takes the operators that bind tighter than `floor`.
    fn chain(&mut self, floor: u8) -> Parsed<Expression> {
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Kind::Operator(operator) = self.peek().kind
            && operator.precedence() > floor
            && self.line_goes_on()
            && self.postfix_step().is_none()
        {
            self.advance();
            self.descend()?;
            rest.push((operator, self.chain(operator.precedence())?));
            self.depth -= 1;
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.ending_here(first.span, ExpressionKind::Chain(first.into(), rest))
        })
    }

    fn unary(&mut self) -> Parsed<Expression> {
        let operator = match self.peek().kind {
            Kind::Operator(Binary::Subtract) if self.ahead(1).kind != Kind::Number => Unary::Negate,
            Kind::Operator(Binary::Add) => Unary::Plus,
            Kind::Bang => Unary::Not,
            Kind::Tilde => Unary::Complement,
            _ => return self.primary().and_then(|base| self.suffixes(base)),
        };
        let start = self.advance().span;
        let operand = self.nested(self.context, Self::unary)?;
        Ok(self.ending_here(start, ExpressionKind::Unary(operator, operand.into())))
    }

    fn suffixes(&mut self, base: Expression) -> Parsed<Expression> {
        let mut suffixes = Vec::new();
        loop {
            suffixes.push(match self.peek().kind {
                Kind::Dot => self.member()?,
                Kind::OpenParenthesis if self.line_goes_on() => Suffix::Call(self.arguments()?),
                Kind::OpenBracket if self.line_goes_on() => Suffix::Index(self.bracketed(Kind::CloseBracket)?),
                _ if suffixes.is_empty() => return Ok(base),
                _ => return Ok(self.ending_here(base.span, ExpressionKind::Suffixed(base.into(), suffixes))),
            });
        }
    }

    fn member(&mut self) -> Parsed<Suffix> {
        self.advance();
        let name = self.word("a name after `.`")?;
        let called = self.at(Kind::OpenParenthesis) && self.line_goes_on();
        Ok(if called { Suffix::Method(name, self.arguments()?) } else { Suffix::Field(name) })
    }

    fn bracketed(&mut self, closer: Kind) -> Parsed<Expression> {
        let open = self.advance().span;
        let inside = self.nested(Context::Brackets, Self::expression)?;
        self.close(closer, open)?;
        Ok(inside)
    }

    fn arguments(&mut self) -> Parsed<Arguments> {
        self.advance();
        let mut arguments = Arguments::default();
        self.separated(Kind::CloseParenthesis, |parser| {
            if parser.at(Kind::Word) && parser.ahead(1).kind == Kind::Colon {
                let name = parser.word("a name")?;
                parser.advance();
                arguments.named.push((name, parser.expression()?));
            } else if arguments.named.is_empty() {
                arguments.positional.push(parser.expression()?);
            } else {
                return Err(parser.unexpected("a named argument", "put positional arguments before named ones"));
            }
            Ok(())
        })?;
        Ok(arguments)
    }

    fn primary(&mut self) -> Parsed<Expression> {
        let start = self.peek().span;
        let kind = match self.peek().kind {
            Kind::OpenParenthesis => self.bracketed(Kind::CloseParenthesis).map(|inside| inside.kind),
            Kind::OpenBracket => self.list(),
            Kind::Word => self.named_value(),
            _ => self.literal().map(ExpressionKind::Literal),
        }?;
        Ok(self.ending_here(start, kind))
    }

    fn list(&mut self) -> Parsed<ExpressionKind> {
        self.advance();
        let mut items = Vec::new();
        self.separated(Kind::CloseBracket, |parser| parser.expression().map(|item| items.push(item)))?;
        Ok(ExpressionKind::List(items))
    }

    fn named_value(&mut self) -> Parsed<ExpressionKind> {
        let typed = self.typed(self.peek());
        if let Ok(kind) = typed.parse::<BlockKind>()
            && (kind == BlockKind::Try || self.ahead(1).kind == Kind::OpenBrace)
            && (self.context == Context::Brackets || !self.borrowed_keywords.contains(&kind) || self.opens_block())
        {
            self.advance();
            return Ok(ExpressionKind::Block(kind, self.block()?.into()));
        }
        if let Ok(value) = typed.parse() {
            self.advance();
            return Ok(ExpressionKind::Literal(Literal::Bool(value)));
        }
        if RESERVED_WORDS.contains(&typed) {
            return Err(self.missing_value());
        }
        Ok(ExpressionKind::Variable(self.word("a name")?.name))
    }

    /// Whether a keyword that is also a variable is the keyword here.
    fn opens_block(&self) -> bool {
        self.context == Context::Statement && !self.ahead(1).starts_line
    }

    fn literal(&mut self) -> Parsed<Literal> {
        let start = self.peek().span;
        let sign = if self.eat(Kind::Operator(Binary::Subtract)) { "-" } else { "" };
        let token = self.peek();
        if self.eat(Kind::Text) {
            return literal::string(self.typed(token), token.span);
        }
        if !self.eat(Kind::Number) {
            return Err(self.missing_value());
        }
        let mut unit = None;
        if self.at(Kind::Word) && !self.peek().starts_line {
            let word = self.typed(self.peek());
            let help = did_you_mean(word, literal::UNITS.map(|(name, _)| name)).unwrap_or_default();
            unit = Some(literal::scale_of(word).ok_or_else(|| self.unexpected("a unit or an operator", &help))?);
            self.advance();
        }
        literal::number(&format!("{sign}{}", self.typed(token)), unit, start.to(self.previous()))
    }

    /// A value that is missing at a line's end is that line's fault, not the next one's.
    fn missing_value(&self) -> Box<crate::model::Diagnostic> {
        let unfinished = matches!(
            self.tokens[self.next.saturating_sub(1)].kind,
            Kind::Equals
                | Kind::Operator(_)
                | Kind::Update(_)
                | Kind::Comma
                | Kind::OpenParenthesis
                | Kind::OpenBracket
        );
        if self.next > 0 && unfinished && self.peek().starts_line {
            let message = format!("expected a value after `{}`", &self.text[self.previous().range()]);
            return self.previous().syntax(message, "finish the line");
        }
        self.unexpected("a value", "")
    }
}
