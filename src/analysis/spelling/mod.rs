//! A program's host code as SYCL and HIP spell it. It is for reading: kernels are only declared.

mod calls;
mod expressions;
mod forms;
mod launch;
mod statements;

use crate::lang::syntax::Identifier;
use crate::lang::{Lines, Program};
use crate::model::{Element, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use strum::{Display, EnumIter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Api {
    Sycl,
    Hip,
}

/// A line of C++. Where the API has no equivalent, it is a comment that says so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpelledLine {
    /// The line of the program that it spells, or 0.
    pub line: u32,
    pub text: String,
}

pub fn spell(program: &Program, api: Api) -> Vec<SpelledLine> {
    let mut speller = Speller {
        program,
        api,
        lines: Lines::new(&program.text),
        out: Vec::new(),
        line: 0,
        indent: 0,
        temporaries: 0,
        kinds: FxHashMap::default(),
        parameters: FxHashMap::default(),
        passed: FxHashMap::default(),
        results: FxHashMap::default(),
        function: None,
        notes: FxHashSet::default(),
    };
    // Parameters are untyped, so the first pass learns what calls pass to them.
    speller.program();
    speller.program();
    speller.out
}

/// As much of a value's type as its spelling depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Other,
    Array(Element),
    Buffer(Element),
    Accessor(Element),
    Pointer(Element),
    Element(Element),
    Queue,
    Thread,
    Device,
}

impl Kind {
    fn element(self) -> Element {
        match self {
            Kind::Array(element)
            | Kind::Buffer(element)
            | Kind::Accessor(element)
            | Kind::Pointer(element)
            | Kind::Element(element) => element,
            _ => Element::F32,
        }
    }
}

fn type_name(element: Element) -> &'static str {
    match element {
        Element::F32 => "float",
        Element::I32 => "int",
        Element::U32 => "unsigned",
    }
}

/// An expression in C++.
#[derive(Clone, Debug, Default)]
struct Term {
    /// Empty if the lines already written say it all. For a slice, it is the whole memory.
    text: String,
    kind: Kind,
    /// For a slice, its first element.
    offset: Option<String>,
    /// The number of elements, where `.size()` would not give it.
    count: Option<String>,
    /// For a list that is written out.
    items: Option<Vec<Term>>,
}

impl Term {
    fn of(text: impl Into<String>, kind: Kind) -> Term {
        Term { text: text.into(), kind, ..Term::default() }
    }

    fn plain(text: impl Into<String>) -> Term {
        Term::of(text, Kind::Other)
    }

    fn pointer(&self) -> String {
        let data = if matches!(self.kind, Kind::Array(_)) { ".data()" } else { "" };
        let offset = self.offset.as_ref().filter(|offset| *offset != "0").map(|offset| format!(" + {offset}"));
        format!("{}{data}{}", self.text, offset.unwrap_or_default())
    }

    fn count(&self) -> String {
        self.count.clone().unwrap_or_else(|| match self.kind {
            Kind::Pointer(_) => format!("count_of({})", self.text),
            _ => format!("{}.size()", self.text),
        })
    }

    fn bytes(&self) -> String {
        format!("{} * sizeof({})", grouped(&self.count()), type_name(self.kind.element()))
    }

    fn span(&self, offset: &str) -> String {
        format!("std::span(&{}[{offset}], {})", self.text, self.count())
    }

    /// The term as a number of this type.
    fn converted(&self, element: Element) -> String {
        match (element, self.text.parse::<f32>(), self.text.parse::<u32>()) {
            (Element::F32, Ok(number), _) if number.is_finite() => format!("{number:?}f"),
            (Element::I32, _, Ok(number)) => number.to_string(),
            (Element::U32, _, Ok(number)) => format!("{number}u"),
            _ => format!("{}({})", type_name(element), self.value()),
        }
    }

    /// Some spellings repeat an operand, so without a bound, nesting them would double the text each time.
    fn shortened(mut self) -> Term {
        const LONGEST: usize = 2000;
        for text in [Some(&mut self.text), self.offset.as_mut(), self.count.as_mut()].into_iter().flatten() {
            if text.len() > LONGEST {
                text.replace_range(text.floor_char_boundary(LONGEST / 2).., " ...");
            }
        }
        self
    }

    /// The term where any value may stand.
    fn value(&self) -> String {
        match (&self.offset, self.kind) {
            (None, _) => self.text.clone(),
            (Some(_), Kind::Pointer(_)) => self.pointer(),
            (Some(offset), _) => self.span(offset),
        }
    }
}

/// The text as one operand.
fn grouped(text: &str) -> String {
    let mut depth = 0;
    let is_outer_space = |letter| {
        depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
        letter == ' ' && depth == 0
    };
    if !text.starts_with('"') && text.chars().any(is_outer_space) { format!("({text})") } else { text.into() }
}

/// Where an expression's value goes.
#[derive(Clone, Copy)]
enum Destination<'a> {
    Discarded,
    Variable(&'a str),
    Operand,
}

struct Speller<'a> {
    program: &'a Program,
    api: Api,
    lines: Lines<'a>,
    out: Vec<SpelledLine>,
    line: u32,
    indent: usize,
    temporaries: u32,
    /// The latest variable of each name, without its text.
    kinds: FxHashMap<Name, Term>,
    parameters: FxHashMap<Name, &'a [Identifier]>,
    /// What was passed to a function at each position.
    passed: FxHashMap<(Name, usize), Kind>,
    /// What each function returns, without its text.
    results: FxHashMap<Name, Term>,
    /// The function that is being spelled.
    function: Option<Name>,
    notes: FxHashSet<&'static str>,
}

impl Speller<'_> {
    fn write(&mut self, text: impl AsRef<str>) {
        let text = format!("{}{}", "  ".repeat(self.indent), text.as_ref());
        self.out.push(SpelledLine { line: self.line, text });
    }

    /// A remark that would be noise the second time.
    fn note_once(&mut self, note: &'static str) {
        if self.notes.insert(note) {
            self.write(format!("// {note}"));
        }
    }

    fn indented(&mut self, inside: impl FnOnce(&mut Self)) {
        self.indent += 1;
        inside(self);
        self.indent -= 1;
    }

    /// A variable for a result that C++ cannot give as an expression.
    fn variable_for(&mut self, destination: Destination) -> String {
        if let Destination::Variable(name) = destination {
            return name.into();
        }
        self.temporaries += 1;
        format!("t{}", self.temporaries)
    }
}
