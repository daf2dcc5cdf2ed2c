//! Reads the subset of DOT that DPC++ and CUDA write: nodes and edges, each with a label, in named subgraphs or none.
//!
//! Nothing here recurses, and a series of a hundred megabytes is read in one pass.

use logos::{Lexer, Logos};

const DEEPEST: usize = 64;

/// A node, or an edge if it has a `target`.
pub struct Statement<'a> {
    pub node: &'a str,
    pub target: Option<&'a str>,
    /// As written, with its escapes.
    pub label: &'a str,
    /// The innermost that it is in; empty for none.
    pub subgraph: &'a str,
    /// The byte at which it starts.
    pub offset: usize,
}

#[derive(Debug)]
pub enum SyntaxError {
    NotAGraph,
    Nested,
    CutOff,
    Unexpected { offset: usize },
}

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n,;\u{A0}]")]
enum Token<'a> {
    #[token("\"", quoted)]
    #[regex(r"[A-Za-z0-9_.]", word)]
    Text(&'a str),
    #[token("//", |lexer| skip_past(lexer, "\n"))]
    #[token("#", |lexer| skip_past(lexer, "\n"))]
    #[token("/*", |lexer| skip_past(lexer, "*/"))]
    Comment,
    #[token("->")]
    Arrow,
    #[token("=")]
    Equals,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
}

// Long tokens are scanned in callbacks, as the generated loops recurse in unoptimised builds.
fn quoted<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> Option<&'a str> {
    let rest = lexer.remainder();
    let is_escaped = |at: usize| rest[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
    let end = rest.match_indices('"').map(|(at, _)| at).find(|&at| !is_escaped(at));
    lexer.bump(end.map_or(rest.len(), |end| end + 1));
    end.map(|end| &rest[..end])
}

fn word<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> &'a str {
    let more = lexer.remainder().bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte));
    lexer.bump(more.count());
    lexer.slice()
}

fn skip_past<'a>(lexer: &mut Lexer<'a, Token<'a>>, end: &str) -> logos::Skip {
    let rest = lexer.remainder();
    lexer.bump(rest.find(end).map_or(rest.len(), |at| at + end.len()));
    logos::Skip
}

pub fn parse(text: &str) -> Result<Vec<Statement<'_>>, SyntaxError> {
    let mut parser = Parser { lexer: Token::lexer(text), token: Token::Comment };
    parser.header().map_err(|_| SyntaxError::NotAGraph)?;
    parser.advance()?;
    let mut statements = Vec::new();
    let mut subgraphs = Vec::new();
    while parser.token != Token::CloseBrace || !subgraphs.is_empty() {
        if parser.skip(Token::CloseBrace)? {
            subgraphs.pop();
        } else if parser.skip(Token::Text("subgraph"))? {
            subgraphs.push(parser.text()?);
            if subgraphs.len() > DEEPEST || !parser.skip(Token::OpenBrace)? {
                return Err(SyntaxError::Nested);
            }
        } else {
            statements.extend(parser.statement(subgraphs.last().copied().unwrap_or_default())?);
        }
    }
    match parser.lexer.next() {
        None => Ok(statements),
        Some(_) => Err(parser.unexpected()),
    }
}

struct Parser<'a> {
    lexer: Lexer<'a, Token<'a>>,
    token: Token<'a>,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Result<(), SyntaxError> {
        self.token = match self.lexer.next() {
            Some(Ok(token)) => token,
            Some(Err(())) if !self.lexer.remainder().is_empty() => return Err(self.unexpected()),
            _ => return Err(SyntaxError::CutOff),
        };
        Ok(())
    }

    fn unexpected(&self) -> SyntaxError {
        SyntaxError::Unexpected { offset: self.lexer.span().start }
    }

    fn skip(&mut self, token: Token) -> Result<bool, SyntaxError> {
        let found = self.token == token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn text(&mut self) -> Result<&'a str, SyntaxError> {
        match self.token {
            Token::Text(text) => self.advance().map(|()| text),
            Token::OpenBrace => Err(SyntaxError::Nested),
            _ => Err(self.unexpected()),
        }
    }

    /// Stops on the opening brace.
    fn header(&mut self) -> Result<(), SyntaxError> {
        self.advance()?;
        self.skip(Token::Text("strict"))?;
        if !matches!(self.text()?, "digraph" | "graph") {
            return Err(SyntaxError::NotAGraph);
        }
        if self.token != Token::OpenBrace {
            self.text()?;
        }
        if self.token == Token::OpenBrace { Ok(()) } else { Err(SyntaxError::NotAGraph) }
    }

    /// None for one that only sets the style, as Graphviz adds when it rewrites a file.
    fn statement(&mut self, subgraph: &'a str) -> Result<Option<Statement<'a>>, SyntaxError> {
        let offset = self.lexer.span().start;
        let node = self.text()?;
        if self.skip(Token::Equals)? {
            return self.text().map(|_| None);
        }
        let target = if self.skip(Token::Arrow)? { Some(self.text()?) } else { None };
        let label = self.label()?;
        Ok((!matches!(node, "graph" | "node" | "edge")).then_some(Statement { node, target, label, subgraph, offset }))
    }

    fn label(&mut self) -> Result<&'a str, SyntaxError> {
        let mut label = "";
        while self.skip(Token::OpenBracket)? {
            while !self.skip(Token::CloseBracket)? {
                let key = self.text()?;
                if !self.skip(Token::Equals)? {
                    return Err(self.unexpected());
                }
                let value = self.text()?;
                if key == "label" {
                    label = value;
                }
            }
        }
        Ok(label)
    }
}
