//! Parses `kernel NAME(parameters) workgroup(sizes) { body }`, leaving the WGSL in it as tokens.

use super::errors::diagnostic;
use super::tokens::{Kind, Token};
use super::{ArrayParameter, Parameter, ParameterKind};
use crate::model::{Code, Diagnostic, Element, Mode, Name, did_you_mean};
use rustc_hash::FxHashSet;
use std::ops::Range;
use strum::VariantNames;

/// Keeps a kernel's scalars well inside the smallest uniform buffer that WebGPU guarantees.
const MAX_PARAMETERS: usize = 1024;
const PARAMETER_FORMS: &str = "write `a: f32`, `x: read f32` or `tile: local f32[64]`";

#[derive(Debug)]
pub struct Declaration {
    pub name: Name,
    pub name_span: Range<usize>,
    pub parameters: Vec<Parameter>,
    pub locals: Vec<Local>,
    /// The tokens inside `workgroup(...)`.
    pub workgroup: Option<Vec<Token>>,
    pub body: Vec<Token>,
    /// From the body's `{` to its `}`.
    pub braces: [Token; 2],
}

/// A parameter in workgroup memory.
#[derive(Debug)]
pub struct Local {
    pub name: Name,
    pub name_span: Range<usize>,
    pub element: Vec<Token>,
    /// Outermost first.
    pub lengths: Vec<Vec<Token>>,
}

impl Declaration {
    pub fn parse(source: &str, tokens: &[Token], end: usize) -> Result<Self, Diagnostic> {
        let mut parser = Parser { source, tokens, end };
        parser.take_word("kernel");
        let (name, name_span) = parser.name("the kernel's name")?;
        let (parameters, locals) = parser.parameters()?;
        let workgroup = parser.take_word("workgroup").then(|| parser.filled_group(b'(', b')')).transpose()?;
        let from_brace = parser.tokens;
        let body = parser.group(b'{', b'}')?.to_vec();
        let braces = [from_brace[0], from_brace[body.len() + 1]];
        if !parser.tokens.is_empty() {
            return Err(parser.expected("the end of the kernel"));
        }
        Ok(Declaration { name, name_span, parameters, locals, workgroup, body, braces })
    }

    /// The names of all parameters, `local` ones last.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.parameters.iter().map(|parameter| &parameter.name).chain(self.locals.iter().map(|local| &local.name))
    }

    /// Every stretch of WGSL in the declaration.
    pub fn passages(&self) -> impl Iterator<Item = &[Token]> {
        let locals = self.locals.iter().flat_map(|local| local.lengths.iter().chain([&local.element]));
        locals.chain(&self.workgroup).chain([&self.body]).map(Vec::as_slice)
    }
}

struct Parser<'a> {
    source: &'a str,
    /// What is left.
    tokens: &'a [Token],
    end: usize,
}

impl<'a> Parser<'a> {
    fn parameters(&mut self) -> Result<(Vec<Parameter>, Vec<Local>), Diagnostic> {
        let (mut parameters, mut locals) = (Vec::new(), Vec::new());
        let mut names = FxHashSet::default();
        self.expect(b'(')?;
        while !self.take(b')') {
            let (name, span) = self.name("a parameter's name or `)`")?;
            if !names.insert(name.clone()) {
                return Err(diagnostic(Code::Name, span, format!("the parameter `{name}` is declared twice")));
            }
            if names.len() > MAX_PARAMETERS {
                return Err(diagnostic(
                    Code::Limit,
                    span,
                    format!("a kernel is limited to {MAX_PARAMETERS} parameters"),
                ));
            }
            self.expect(b':').map_err(|error| error.with_help(PARAMETER_FORMS))?;
            if self.take_word("local") {
                locals.push(self.local(name, span)?);
            } else {
                parameters.push(Parameter { name, kind: self.kind()? });
            }
            if !self.take(b',') && !self.sees(b')') {
                return Err(self.expected("`,` or `)`").with_help(PARAMETER_FORMS));
            }
        }
        Ok((parameters, locals))
    }

    fn kind(&mut self) -> Result<ParameterKind, Diagnostic> {
        let (word, span) = self.name("a mode or a type")?;
        if let Ok(element) = word.parse() {
            return Ok(ParameterKind::Scalar(element));
        }
        let Ok(mode) = word.parse() else {
            let known = Mode::VARIANTS.iter().chain(Element::VARIANTS).chain(&["local"]).copied();
            let help = did_you_mean(&word, known).unwrap_or_else(|| PARAMETER_FORMS.into());
            let message = format!("`{word}` is neither an access mode nor one of `f32`, `i32` and `u32`");
            return Err(diagnostic(Code::Type, span, message).with_help(help));
        };
        self.array(mode).map(ParameterKind::Array)
    }

    fn array(&mut self, mode: Mode) -> Result<ArrayParameter, Diagnostic> {
        let (word, mut span) = self.name("the array's element type")?;
        let mut written = word.to_string();
        if self.sees(b'<') {
            let inner = self.group(b'<', b'>')?;
            span.end = inner.last().map_or(span.end, |last| last.end);
            written = format!("{word}<{}>", inner.iter().map(|token| token.text(self.source)).collect::<String>());
        }
        let forms = [Element::F32, Element::I32, Element::U32].into_iter().flat_map(|element| {
            [(false, 1), (true, 1), (false, 2), (false, 4)].map(|(atomic, lanes)| ArrayParameter {
                mode,
                element,
                atomic,
                lanes,
            })
        });
        let mut allowed = forms.filter(|form| !(form.atomic && form.element == Element::F32));
        // WGSL also spells `vec4<f32>` as `vec4f`.
        let matches = |spelling: String| written == spelling || written == spelling.replace('<', "").replace("32>", "");
        allowed.find(|form| matches(form.element_type()) && !(form.atomic && written == *word)).ok_or_else(|| {
            diagnostic(Code::Type, span, format!("an array parameter cannot hold `{written}`"))
                .with_help("use `f32`, `i32`, `u32`, a `vec2` or `vec4` of those, `atomic<u32>` or `atomic<i32>`")
        })
    }

    fn local(&mut self, name: Name, name_span: Range<usize>) -> Result<Local, Diagnostic> {
        let from_type = self.tokens;
        self.name("the element type")?;
        if self.sees(b'<') {
            self.group(b'<', b'>')?;
        }
        let element = from_type[..from_type.len() - self.tokens.len()].to_vec();
        let mut lengths = Vec::new();
        while self.sees(b'[') {
            lengths.push(self.filled_group(b'[', b']')?);
        }
        Ok(Local { name, name_span, element, lengths })
    }

    fn filled_group(&mut self, open: u8, close: u8) -> Result<Vec<Token>, Diagnostic> {
        let opening = self.here();
        match self.group(open, close)? {
            [] => Err(diagnostic(Code::Syntax, opening, "expected a size after this")),
            inner => Ok(inner.to_vec()),
        }
    }

    /// The tokens between a bracket and its partner.
    fn group(&mut self, open: u8, close: u8) -> Result<&'a [Token], Diagnostic> {
        let opening = self.here();
        self.expect(open)?;
        let mut depth = 1;
        let length = self.tokens.iter().position(|token| {
            depth += i32::from(token.is(open)) - i32::from(token.is(close));
            depth == 0
        });
        let unclosed = || diagnostic(Code::Syntax, opening, format!("this `{}` is never closed", open as char));
        let (inner, rest) = self.tokens.split_at(length.ok_or_else(unclosed)?);
        self.tokens = &rest[1..];
        Ok(inner)
    }

    fn name(&mut self, what: &str) -> Result<(Name, Range<usize>), Diagnostic> {
        let token = self.take_if(|token| token.kind == Kind::Word).ok_or_else(|| self.expected(what))?;
        Ok((token.text(self.source).into(), token.span()))
    }

    fn expect(&mut self, symbol: u8) -> Result<(), Diagnostic> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(&format!("`{}`", symbol as char))) }
    }

    fn sees(&self, symbol: u8) -> bool {
        self.tokens.first().is_some_and(|token| token.is(symbol))
    }

    fn take(&mut self, symbol: u8) -> bool {
        self.take_if(|token| token.is(symbol)).is_some()
    }

    fn take_word(&mut self, word: &str) -> bool {
        let source = self.source;
        self.take_if(|token| token.text(source) == word).is_some()
    }

    fn take_if(&mut self, wanted: impl Fn(&Token) -> bool) -> Option<Token> {
        let (&first, rest) = self.tokens.split_first().filter(|(first, _)| wanted(first))?;
        self.tokens = rest;
        Some(first)
    }

    fn here(&self) -> Range<usize> {
        self.tokens.first().map_or(self.end..self.end, Token::span)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.tokens.first().map_or("nothing".into(), |token| format!("`{}`", token.text(self.source)));
        diagnostic(Code::Syntax, self.here(), format!("expected {what}, but found {found}"))
    }
}
