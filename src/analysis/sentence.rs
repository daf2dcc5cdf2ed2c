//! Rich text as data, so that a name is never mistaken for markup.

use crate::model::{Bytes, CommandId, Line, MemoryId, Nanoseconds};
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sentence {
    pub spans: Vec<Span>,
    /// The commands that it names, in order, so that the graph can keep them in view.
    pub commands: Vec<CommandId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Strong,
    /// The word on which the sentence turns.
    Highlight,
    /// A word that the glossary explains.
    Term,
    Code,
    Memory {
        memory: MemoryId,
        colour: u32,
    },
}

/// Builds a [`Sentence`] from a template, in which `{}` takes the next argument and `[highlight]`, `<term>` and
/// `` `code` `` mark words. Only the template is read for marks.
macro_rules! say {
    ($template:expr $(, $part:expr)* $(,)?) => {
        $crate::analysis::Sentence::fill($template, [$($crate::analysis::Sentence::from($part)),*])
    };
}
pub(crate) use say;

impl Sentence {
    pub fn styled(text: impl Into<String>, style: Style) -> Self {
        Sentence { spans: vec![Span { text: text.into(), style }], commands: Vec::new() }
    }

    /// Text in which backticks mark code, as in a finding's message.
    pub fn quoting(text: &str) -> Self {
        let (mut sentence, mut rest) = (Sentence::default(), text);
        while let Some((plain, (code, after))) = rest.split_once('`').and_then(|(a, b)| Some((a, b.split_once('`')?))) {
            sentence.push(plain, Style::Plain);
            sentence.push(code, Style::Code);
            rest = after;
        }
        sentence.push(rest, Style::Plain);
        sentence
    }

    #[must_use]
    pub fn naming(mut self, command: CommandId) -> Self {
        self.commands.push(command);
        self
    }

    pub(crate) fn fill<const PARTS: usize>(template: &'static str, parts: [Sentence; PARTS]) -> Self {
        debug_assert_eq!(template.matches("{}").count(), PARTS, "{template}");
        let (mut sentence, mut parts, mut rest) = (Sentence::default(), parts.into_iter(), template);
        while let Some(open) = rest.find(['{', '[', '<', '`']) {
            sentence.push(&rest[..open], Style::Plain);
            let (close, style) = match rest.as_bytes()[open] {
                b'[' => (']', Style::Highlight),
                b'<' => ('>', Style::Term),
                b'`' => ('`', Style::Code),
                _ => ('}', Style::Plain),
            };
            let (marked, after) = rest[open + 1..].split_once(close).expect("a template closes its marks");
            sentence.push(marked, style);
            if close == '}' {
                sentence.append(parts.next().unwrap_or_default());
            }
            rest = after;
        }
        sentence.push(rest, Style::Plain);
        sentence
    }

    fn push(&mut self, text: &str, style: Style) {
        match self.spans.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.style == Style::Plain && style == Style::Plain => last.text.push_str(text),
            _ => self.spans.push(Span { text: text.into(), style }),
        }
    }

    pub fn append(&mut self, other: Sentence) {
        other.spans.iter().for_each(|span| self.push(&span.text, span.style));
        self.commands.extend(other.commands);
    }

    /// This sentence, and then another.
    #[must_use]
    pub fn then(self, next: impl Into<Sentence>) -> Self {
        let next = next.into();
        let gap = if self.is_empty() || next.is_empty() { "" } else { " " };
        say!("{}{}{}", self, gap, next)
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// For use inside a control, where a term could not be one of its own.
    #[must_use]
    pub fn without_terms(mut self) -> Self {
        self.spans.iter_mut().filter(|span| span.style == Style::Term).for_each(|span| span.style = Style::Plain);
        self
    }

    /// With a capital first letter, unless it starts with a name.
    #[must_use]
    pub fn capitalised(mut self) -> Self {
        let first = self.spans.first_mut().filter(|span| matches!(span.style, Style::Plain | Style::Term));
        if let Some(letter) = first.and_then(|span| span.text.get_mut(..1)) {
            letter.make_ascii_uppercase();
        }
        self
    }

    /// `a`, `a and b`, `a, b and c`, or `a, b and 5 more`.
    pub fn list(items: impl IntoIterator<Item = Sentence>) -> Self {
        Sentence::list_of(items, |item| item)
    }

    /// Likewise, wording only the items that it names.
    pub fn list_of<T>(items: impl IntoIterator<Item = T>, phrase: impl Fn(T) -> Sentence) -> Self {
        let mut rest = items.into_iter();
        let mut items: Vec<_> = rest.by_ref().take(3).map(phrase).collect();
        if let more @ 1.. = rest.count() {
            items[2] = format!("{} more", more + 1).into();
        }
        let last = items.pop().unwrap_or_default();
        match items.into_iter().reduce(|list, item| say!("{}, {}", list, item)) {
            Some(others) => say!("{} and {}", others, last),
            None => last,
        }
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.spans.iter().try_for_each(|span| out.write_str(&span.text))
    }
}

impl From<Option<Sentence>> for Sentence {
    fn from(sentence: Option<Sentence>) -> Self {
        sentence.unwrap_or_default()
    }
}

macro_rules! plain_text {
    ($($source:ty),*) => {$(
        impl From<$source> for Sentence {
            fn from(value: $source) -> Self {
                let mut sentence = Sentence::default();
                sentence.push(&value.to_string(), Style::Plain);
                sentence
            }
        }
    )*};
}
plain_text!(&str, String, u32, u64, usize, Line, Bytes, Nanoseconds);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_in_an_argument_stay_text() {
        let sentence = say!("{} is [kept:] a <leaf>", "<b>[x]{}`");
        let styles: Vec<_> = sentence.spans.iter().map(|span| span.style).collect();
        assert_eq!(sentence.to_string(), "<b>[x]{}` is kept: a leaf");
        assert_eq!(styles, [Style::Plain, Style::Highlight, Style::Plain, Style::Term]);
    }

    #[test]
    fn backticks_in_a_message_become_code() {
        let sentence = Sentence::quoting("free `p` once, not `twice");
        assert_eq!((sentence.to_string(), sentence.spans[1].style), ("free p once, not `twice".into(), Style::Code));
    }

    #[test]
    fn long_lists_are_cut() {
        let list = |count: u32| Sentence::list((1..=count).map(Sentence::from)).to_string();
        assert_eq!(
            [list(0), list(1), list(2), list(3), list(6)],
            ["", "1", "1 and 2", "1, 2 and 3", "1, 2 and 4 more"]
        );
    }
}
