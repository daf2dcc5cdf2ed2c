//! Tokens to a syntax tree. It stops at the first fault.

mod expression;
mod statement;

use super::lexer::{Kind, Token, tokenize};
use super::source::{Parsed, Span};
use super::syntax::{BlockKind, Expression, Identifier, Statement};
use crate::model::{Code, Diagnostic, Name};
use unicode_normalization::UnicodeNormalization;

/// Blocks, brackets and prefix operators inside one another.
const NESTING_LIMIT: u32 = 256;
/// The same with operands of ever tighter operators counted too, which keeps every walk within a 1 MiB stack.
const DEPTH_LIMIT: u32 = 3 * NESTING_LIMIT;

/// Words that cannot name anything. The other keywords count only where a name could not stand.
pub const RESERVED_WORDS: [&str; 13] =
    ["let", "fn", "if", "else", "while", "for", "in", "break", "continue", "return", "true", "false", "try"];

pub(super) fn parse(text: &str) -> Parsed<Vec<Statement>> {
    let tokens = tokenize(text)?;
    let mut parser = Parser::new(text, &tokens);
    let statements = parser.statements()?;
    if !parser.at(Kind::End) {
        return Err(parser.peek().span.syntax("this `}` closes nothing", "remove it"));
    }
    Ok(statements)
}

/// Parses a text that holds one expression and nothing else.
pub(super) fn parse_expression(text: &str) -> Parsed<Expression> {
    let tokens = tokenize(text)?;
    let mut parser = Parser::new(text, &tokens);
    let expression = parser.expression()?;
    parser.expect(Kind::End, "nothing more")?;
    Ok(expression)
}

/// A name in the form in which an accent is the same however it was typed.
pub(super) fn composed(typed: &str) -> Name {
    if typed.is_ascii() { typed.into() } else { typed.nfc().collect::<String>().into() }
}

/// What the surrounding text means for the tokens at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Statement,
    /// A `{` comes next.
    Condition,
    /// A line's end ends nothing.
    Brackets,
}

struct Parser<'a> {
    text: &'a str,
    tokens: &'a [Token],
    next: usize,
    context: Context,
    nesting: u32,
    depth: u32,
    /// Keywords that the program also uses as variables.
    borrowed_keywords: Vec<BlockKind>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        let context = Context::Statement;
        Parser { text, tokens, next: 0, context, nesting: 0, depth: 0, borrowed_keywords: Default::default() }
    }

    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token {
        self.ahead(0)
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    fn previous(&self) -> Span {
        self.tokens[self.next.saturating_sub(1)].span
    }

    fn typed(&self, token: Token) -> &'a str {
        &self.text[token.span.range()]
    }

    fn at(&self, kind: Kind) -> bool {
        self.peek().kind == kind
    }

    fn eat(&mut self, kind: Kind) -> bool {
        self.at(kind).then(|| self.advance()).is_some()
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.typed(self.peek()) == word && self.eat(Kind::Word)
    }

    /// Whether the next token can belong to the expression so far.
    fn line_goes_on(&self) -> bool {
        self.context != Context::Statement || !self.peek().starts_line
    }

    fn expect(&mut self, kind: Kind, wanted: &str) -> Parsed<Span> {
        if self.at(kind) { Ok(self.advance().span) } else { Err(self.unexpected(wanted, "")) }
    }

    fn unexpected(&self, wanted: &str, help: &str) -> Box<Diagnostic> {
        let token = self.peek();
        let found = match token.kind {
            Kind::End => "the end of the program".into(),
            Kind::Kernel => "a kernel".into(),
            Kind::Wgsl => "a `wgsl` block".into(),
            Kind::Text => "a string".into(),
            _ => format!("`{}`", self.typed(token)),
        };
        let help = if token.kind == Kind::Equals && help.is_empty() { "compare with `==`" } else { help };
        token.span.syntax(format!("expected {wanted}, found {found}"), help)
    }

    fn word(&mut self, wanted: &str) -> Parsed<Identifier> {
        let span = self.expect(Kind::Word, wanted)?;
        Ok(Identifier { name: composed(&self.text[span.range()]), span })
    }

    /// A word that is about to name something.
    fn new_name(&mut self, wanted: &str) -> Parsed<Identifier> {
        let word = self.word(wanted)?;
        if RESERVED_WORDS.contains(&&*word.name) {
            return Err(word.span.syntax(format!("`{}` is a keyword", word.name), "choose another name"));
        }
        self.borrowed_keywords.extend(word.name.parse().ok().filter(|kind| !self.borrowed_keywords.contains(kind)));
        Ok(word)
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.nesting <= NESTING_LIMIT && self.depth <= DEPTH_LIMIT {
            return Ok(());
        }
        let message = format!("host code nests too deeply: the nesting limit is {NESTING_LIMIT}");
        Err(self.previous().fault(Code::Limit, message, Some("move the inner part to a variable or function".into())))
    }

    fn nested<T>(&mut self, context: Context, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nesting += 1;
        self.descend()?;
        let outer = std::mem::replace(&mut self.context, context);
        let parsed = inside(self);
        (self.context, self.nesting, self.depth) = (outer, self.nesting - 1, self.depth - 1);
        parsed
    }

    /// Takes the bracket that closes the one at `open`.
    fn close(&mut self, kind: Kind, open: Span) -> Parsed<Span> {
        if self.at(kind) { Ok(self.advance().span) } else { Err(self.unclosed(open)) }
    }

    fn unclosed(&self, open: Span) -> Box<Diagnostic> {
        let opener = &self.text[open.range()];
        let closer = match opener {
            "(" => ")",
            "[" => "]",
            _ => "}",
        };
        if self.peek().starts_line {
            let help = format!("add the missing `{closer}`{}", if self.at(Kind::End) { "" } else { " or `,`" });
            return open.syntax(format!("this `{opener}` is never closed"), &help);
        }
        let help = if self.at(Kind::Equals) { "name an argument as `name: value`, and compare with `==`" } else { "" };
        self.unexpected(&format!("`,` or `{closer}`"), help)
    }

    /// Items between commas, from just after an opening bracket to just after `closer`.
    fn separated(&mut self, closer: Kind, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let open = self.previous();
        self.nested(Context::Brackets, |parser| {
            while !parser.at(closer) && !parser.at(Kind::End) {
                item(parser)?;
                let new_field = closer == Kind::CloseBrace && parser.peek().starts_line;
                if !parser.eat(Kind::Comma) && !new_field {
                    break;
                }
            }
            parser.close(closer, open).map(drop)
        })
    }
}
