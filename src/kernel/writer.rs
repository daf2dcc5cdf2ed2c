//! Copies the user's WGSL into the generated text, putting in the target's values and noting where each token went.

use super::errors::diagnostic;
use super::names::Names;
use super::shared::Shared;
use super::tokens::{Kind, Token, is_blank};
use crate::model::{Code, Diagnostic, Target, TargetKey, did_you_mean};
use std::ops::Range;
use strum::VariantNames;

/// The built-in functions that generated code calls and that a program might well declare for itself.
const RELIED_ON: [&str; 4] = ["any", "max", "min", "select"];

pub struct Writer<'a> {
    shared: &'a Shared,
    source: &'a str,
    target: &'a Target,
    pub wgsl: String,
    pub copied: Vec<(Range<u32>, Range<u32>)>,
}

impl<'a> Writer<'a> {
    pub fn new(shared: &'a Shared, target: &'a Target) -> Self {
        Writer { shared, source: &shared.text, target, wgsl: String::new(), copied: Vec::new() }
    }

    pub fn push(&mut self, text: impl AsRef<str>) {
        self.wgsl.push_str(text.as_ref());
    }

    /// Writes `text` in place of the user's `span`.
    pub fn stand_in(&mut self, text: &str, span: Range<usize>) {
        let start = self.wgsl.len() as u32;
        self.push(text);
        self.copied.push((start..self.wgsl.len() as u32, span.start as u32..span.end as u32));
    }

    /// Copies `tokens` and the comments among them, starting each new line with `indent`. `names` is for text that
    /// sees the kernel's parameters.
    pub fn copy(&mut self, tokens: &[Token], indent: &str, names: Option<&Names>) -> Result<(), Diagnostic> {
        let margin = tokens.first().map_or(0, |first| self.margin(first.start));
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            if let Some(previous) = tokens[..at].last() {
                self.gap(previous.end..token.start, margin, indent);
            }
            let text = token.text(self.source);
            if let Some(value) = self.target_value(tokens, at)? {
                self.stand_in(&value.to_string(), token.start..tokens[at + 2].end);
                at += 3;
            } else {
                match names.and_then(|names| names.replacement(&text, tokens, at)) {
                    Some(parameter) => self.stand_in(parameter, token.span()),
                    None if RELIED_ON.contains(&&*text) && self.shared.declares(&text) => {
                        self.stand_in(&format!("own_{text}"), token.span());
                    }
                    None => self.stand_in(&text, token.span()),
                }
                at += 1;
            }
        }
        Ok(())
    }

    /// Writes the comments in a stretch with no tokens, each line as a line of its own.
    pub fn comments(&mut self, span: Range<usize>, indent: &str) {
        for line in plain(&self.source[span]).lines().map(str::trim).filter(|line| !line.is_empty()) {
            self.push(format!("{indent}{line}\n"));
        }
    }

    /// The blanks before `offset` on its line, if there is nothing else.
    fn margin(&self, offset: usize) -> usize {
        let before = &self.source[..offset];
        let code = before.trim_end_matches(|character| is_blank(character) && character != '\n');
        if code.ends_with('\n') { before[code.len()..].chars().count() } else { 0 }
    }

    fn gap(&mut self, span: Range<usize>, margin: usize, indent: &str) {
        match &self.source[span] {
            gap @ ("" | " ") => self.push(gap),
            gap => {
                let gap = plain(gap);
                let mut lines = gap.split('\n').peekable();
                self.push(lines.next().unwrap_or_default());
                while let Some(line) = lines.next() {
                    self.push("\n");
                    if !line.is_empty() || lines.peek().is_none() {
                        self.push(indent);
                        self.push(&line[(line.len() - line.trim_start_matches(' ').len()).min(margin)..]);
                    }
                }
            }
        }
    }

    fn target_value(&self, tokens: &[Token], at: usize) -> Result<Option<u64>, Diagnostic> {
        let [word, dot, key, ..] = &tokens[at..] else { return Ok(None) };
        let is_member = tokens[..at].last().is_some_and(|previous| previous.is(b'.'));
        if &self.source[word.span()] != "target" || !dot.is(b'.') || key.kind != Kind::Word || is_member {
            return Ok(None);
        }
        let name = key.text(self.source);
        name.parse().map(|key| Some(self.target.get(key))).map_err(|_| {
            let help = did_you_mean(&name, TargetKey::VARIANTS.iter().copied())
                .unwrap_or_else(|| format!("the keys are {}", TargetKey::VARIANTS.join(", ")));
            diagnostic(Code::Name, key.span(), format!("a target has no key `{name}`")).with_help(help)
        })
    }
}

/// Leaves `\n` as the only line break and the space as the only blank, since WGSL ends comments at others too.
fn plain(gap: &str) -> String {
    let simplify = |character: char| match character {
        '\n' | '\r' => '\n',
        _ if is_blank(character) || character.is_control() => ' ',
        _ => character,
    };
    gap.replace("\r\n", "\n").chars().map(simplify).collect()
}
