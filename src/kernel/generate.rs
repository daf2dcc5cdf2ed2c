//! Writes a whole WGSL shader around a kernel's body.

use super::declaration::{Declaration, Local};
use super::errors::diagnostic;
use super::names::Names;
use super::shared::Shared;
use super::source_map::SourceMap;
use super::tokens::{Token, words};
use super::writer::Writer;
use super::{ENTRY_POINT, ParameterKind, resources};
use crate::model::{Code, Diagnostic, Mode, Target};

const HEAP: &str = include_str!("heap.wgsl");
const BARRIERS: [&str; 4] = ["workgroupBarrier", "storageBarrier", "textureBarrier", "workgroupUniformLoad"];

pub struct Generated {
    pub wgsl: String,
    pub map: SourceMap,
    /// The name of the uniform variable.
    pub launch: String,
    /// For each parameter, its name in `wgsl`.
    pub parameters: Vec<String>,
    /// What the heap's own declarations start with, if it is included.
    pub heap_prefix: Option<String>,
}

/// A shader with all shared declarations and no entry point.
pub fn library(shared: &Shared, target: &Target) -> Result<Generated, Diagnostic> {
    let items = shared.all();
    let names = Names::new(shared, items.iter().flat_map(|item| words(&shared.text, item)), &[]);
    let mut generator = Generator { shared, names, out: Writer::new(shared, target), bindings: 0 };
    generator.items(&items)?;
    let heap_prefix = generator.heap(&items);
    Ok(generator.finish(Vec::new(), heap_prefix))
}

pub fn kernel(shared: &Shared, kernel: &Declaration, target: &Target) -> Result<Generated, Diagnostic> {
    let items = shared.needed_by(kernel.passages());
    let passages: Vec<&[Token]> = kernel.passages().chain(items.iter().copied()).collect();
    if kernel.workgroup.is_none() {
        refuse_barriers(&shared.text, kernel, &passages)?;
    }
    let mentioned = passages.iter().flat_map(|tokens| words(&shared.text, tokens));
    let names = Names::new(shared, mentioned, &kernel.names().collect::<Vec<_>>());
    let parameters = kernel.parameters.iter().map(|parameter| names.parameter(&parameter.name).to_owned()).collect();
    let mut generator = Generator { shared, names, out: Writer::new(shared, target), bindings: 0 };
    generator.inputs(kernel)?;
    generator.items(&items)?;
    generator.entry_point(kernel, target)?;
    let heap_prefix = generator.heap(&passages);
    Ok(generator.finish(parameters, heap_prefix))
}

fn refuse_barriers(source: &str, kernel: &Declaration, passages: &[&[Token]]) -> Result<(), Diagnostic> {
    let mut pairs = passages.iter().flat_map(|tokens| tokens.windows(2));
    let Some(call) = pairs.find(|pair| pair[1].is(b'(') && BARRIERS.contains(&&source[pair[0].span()])) else {
        return Ok(());
    };
    let message = format!("`{}` needs kernel `{}` to declare its workgroup size", call[0].text(source), kernel.name);
    Err(diagnostic(Code::Wgsl, call[0].span(), message)
        .with_help("add `workgroup(64)` after the parameters, and launch over a multiple of it"))
}

struct Generator<'a> {
    shared: &'a Shared,
    names: Names<'a>,
    out: Writer<'a>,
    bindings: u32,
}

impl Generator<'_> {
    fn finish(self, parameters: Vec<String>, heap_prefix: Option<String>) -> Generated {
        let launch = self.names.fresh("launch");
        let map =
            SourceMap { text: self.shared.text.clone(), tokens: self.out.copied, renames: self.names.into_renames() };
        Generated { wgsl: self.out.wgsl, map, launch, parameters, heap_prefix }
    }

    fn bind(&mut self, space: &str, name: &str, kind: &str) {
        self.out.push(format!("@group(0) @binding({}) var<{space}> {name}: {kind};\n", self.bindings));
        self.bindings += 1;
    }

    fn inputs(&mut self, kernel: &Declaration) -> Result<(), Diagnostic> {
        let launch_type = self.names.fresh("Launch");
        self.out.push(format!("struct {launch_type} {{\n    {}: vec3u,\n", self.builtin(kernel, "range")));
        for parameter in &kernel.parameters {
            if let ParameterKind::Scalar(element) = parameter.kind {
                self.out.push(format!("    {}: {element},\n", self.names.parameter(&parameter.name)));
            }
        }
        self.out.push("}\n\n");
        self.bind("uniform", &self.names.fresh("launch"), &launch_type);
        for parameter in &kernel.parameters {
            if let ParameterKind::Array(array) = parameter.kind {
                // WGSL has no read-only atomics.
                let space =
                    if array.mode == Mode::Read && !array.atomic { "storage, read" } else { "storage, read_write" };
                let name = self.names.parameter(&parameter.name).to_owned();
                self.bind(space, &name, &format!("array<{}>", array.element_type()));
            }
        }
        kernel.locals.iter().try_for_each(|local| self.local(local))?;
        self.out.push("\n");
        Ok(())
    }

    fn local(&mut self, local: &Local) -> Result<(), Diagnostic> {
        self.out.push("var<workgroup> ");
        self.out.stand_in(self.names.parameter(&local.name), local.name_span.clone());
        self.out.push(format!(": {}", "array<".repeat(local.lengths.len())));
        self.out.copy(&local.element, "", None)?;
        for length in local.lengths.iter().rev() {
            // A bare `>>` would end the type.
            let (open, close) = if length.iter().any(|token| token.is(b'>')) { (", (", ")>") } else { (", ", ">") };
            self.out.push(open);
            self.out.copy(length, "", None)?;
            self.out.push(close);
        }
        self.out.push(";\n");
        Ok(())
    }

    fn items(&mut self, items: &[&[Token]]) -> Result<(), Diagnostic> {
        for item in items {
            let renamed = |token: &Token| token.text(&self.shared.text) == ENTRY_POINT;
            if let Some(token) = item.iter().take(2).find(|token| renamed(token)) {
                let message = format!("`{ENTRY_POINT}` is the name of every kernel's entry point");
                return Err(diagnostic(Code::Wgsl, token.span(), message).with_help("choose another name"));
            }
            self.out.copy(item, "", None)?;
            self.out.push("\n\n");
        }
        Ok(())
    }

    /// The name of one of the values that a body sees, which steps aside for a parameter.
    fn builtin(&self, kernel: &Declaration, name: &str) -> String {
        if kernel.names().any(|parameter| &**parameter == name) { self.names.fresh(name) } else { name.to_owned() }
    }

    fn entry_point(&mut self, kernel: &Declaration, target: &Target) -> Result<(), Diagnostic> {
        self.out.push("@compute @workgroup_size(");
        match &kernel.workgroup {
            Some(sizes) => self.out.copy(sizes, "", None)?,
            None => self.out.push(resources::default_workgroup(target).to_string()),
        }
        self.out.push(format!(")\nfn {ENTRY_POINT}(\n"));
        for (name, value) in [("gid", "global_invocation_id"), ("lid", "local_invocation_id"), ("wid", "workgroup_id")]
        {
            self.out.push(format!("    @builtin({value}) {}: vec3u,\n", self.builtin(kernel, name)));
        }
        self.out.push(") {\n");
        self.prologue(kernel);
        self.body(kernel)
    }

    fn prologue(&mut self, kernel: &Declaration) {
        let launch = self.names.fresh("launch");
        let (gid, range) = (self.builtin(kernel, "gid"), self.builtin(kernel, "range"));
        if kernel.workgroup.is_none() {
            self.out.push(format!("    if any({gid} >= {launch}.{range}) {{ return; }}\n"));
        }
        for (name, value) in [("i", format!("{gid}.x")), ("range", format!("{launch}.range"))] {
            if self.names.mentions(name) && self.builtin(kernel, name) == name {
                self.out.push(format!("    let {name} = {value};\n"));
            }
        }
        for parameter in kernel.parameters.iter().filter(|parameter| matches!(parameter.kind, ParameterKind::Scalar(_)))
        {
            let name = self.names.parameter(&parameter.name);
            self.out.push(format!("    let {name} = {launch}.{name};\n"));
        }
    }

    /// The body gets a block of its own only if it may declare a name that the prologue has taken.
    fn body(&mut self, kernel: &Declaration) -> Result<(), Diagnostic> {
        let source = &*self.shared.text;
        let shadows = kernel.body.windows(2).any(|pair| {
            let declares = matches!(&source[pair[0].span()], "let" | "var" | "const" | "function");
            let name = pair[1].text(source);
            declares
                && (["i", "gid", "lid", "wid", "range", ">"].contains(&&*name)
                    || kernel.names().any(|other| **other == *name))
        });
        let indent = if shadows { "        " } else { "    " };
        let [open, close] = kernel.braces;
        self.out.push(if shadows { "    {\n" } else { "" });
        if let (Some(first), Some(last)) = (kernel.body.first(), kernel.body.last()) {
            self.out.comments(open.end..first.start, indent);
            self.out.push(indent);
            self.out.copy(&kernel.body, indent, Some(&self.names))?;
            self.out.push("\n");
            self.out.comments(last.end..close.start, indent);
        }
        self.out.push(&indent[4..]);
        self.out.stand_in("}", close.span());
        self.out.push(if shadows { "\n}\n" } else { "\n" });
        Ok(())
    }

    /// Adds the heap if the text uses it, and gives the prefix of its own declarations.
    fn heap(&mut self, passages: &[&[Token]]) -> Option<String> {
        let source = &*self.shared.text;
        let is_heap = |token: &Token| &source[token.span()] == "heap" && self.names.parameter("heap") == "heap";
        let is_call = |pair: &[Token]| pair[1].is(b'(') && matches!(&source[pair[0].span()], "malloc" | "free");
        let mut pairs = passages.iter().flat_map(|tokens| tokens.windows(2));
        pairs.find(|pair| (is_call(pair) || is_heap(&pair[0])) && !self.shared.declares(&pair[0].text(source)))?;

        let mut prefix = String::from("heap_");
        let mut inner_words = HEAP.split(|next: char| !next.is_alphanumeric() && next != '_');
        let suffixes: Vec<&str> = inner_words.by_ref().filter_map(|word| word.strip_prefix("heap_")).collect();
        while suffixes.iter().any(|suffix| self.names.mentions(&format!("{prefix}{suffix}"))) {
            prefix.push('_');
        }
        let mut text = HEAP.replace("heap_", &prefix);
        for name in ["malloc", "free"].into_iter().filter(|name| self.shared.declares(name)) {
            text = text.replace(&format!("fn {name}("), &format!("fn {}(", self.names.fresh(name)));
        }
        self.out.push("\n");
        self.bind("storage, read_write", "heap", "array<u32>");
        self.bind("storage, read_write", &format!("{prefix}ledger"), "array<atomic<u32>>");
        self.out.push(format!("\n{text}"));
        Some(prefix)
    }
}
