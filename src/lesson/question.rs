//! Words a prediction as a question, and its statement's effect as the answer.

use super::effect::{Effect, Node};
use super::explanation::explain;
use crate::log::{Cause, Step, Verdict};
use crate::model::{Bytes, Code, Nanoseconds};
use strum::{EnumString, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum PredictionKind {
    Survivors,
    Copy,
    Dependencies,
    Blocks,
    Output,
    Finding,
    Route,
    Fits,
    /// With the author's own choices.
    Choice,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub line: u32,
    /// The step at which its statement is about to run.
    pub asked: Step,
    /// The step at which the statement is over.
    pub settled: Step,
    pub prompt: String,
    pub answer: Answer,
    /// Why the answer is right: the author's words, and then what the run did. It is never empty.
    pub explanation: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// The learner picks one. Where several are right, any of them will do.
    One(Vec<Choice>),
    /// The learner picks all that are right.
    Many(Vec<Choice>),
    /// The learner types it.
    Text(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub label: String,
    pub right: bool,
    /// What the run did, in a few words. May be empty.
    pub fact: String,
}

impl Question {
    /// None while the statement still runs.
    pub(super) fn about(effect: &Effect) -> Option<Question> {
        let settled = effect.ended?;
        let (prompt, answer) = match effect.prediction.kind {
            PredictionKind::Survivors => ("Which nodes survive this wait?", survivors(&effect.nodes)),
            PredictionKind::Copy => ("Is a copy needed here?", copy(effect)),
            PredictionKind::Dependencies => ("Which commands will this one get an edge from?", edges(&effect.nodes)),
            PredictionKind::Blocks => ("Does the host have to wait here?", blocks(effect)),
            PredictionKind::Output => {
                ("What does this print?", Answer::Text(effect.printed.clone().unwrap_or_default()))
            }
            PredictionKind::Finding => ("Does anything go wrong here?", finding(effect)),
            PredictionKind::Route => ("Which way does this copy go?", route(effect)),
            PredictionKind::Fits => ("Is there room for this?", fits(effect.refused)),
            PredictionKind::Choice => ("Which is true?", authored(&effect.prediction.choices)),
        };
        let prompt = effect.prediction.wording.clone().unwrap_or_else(|| prompt.into());
        let explanation = [&*effect.prediction.because, &explain(effect, &answer)].join(" ").trim().into();
        Some(Question { line: effect.line, asked: effect.began, settled, prompt, answer, explanation })
    }
}

impl Answer {
    pub fn choices(&self) -> &[Choice] {
        match self {
            Answer::One(choices) | Answer::Many(choices) => choices,
            Answer::Text(_) => &[],
        }
    }

    /// Judges a guess: the positions of the choices picked, or what was typed.
    pub fn accepts(&self, picked: &[usize], typed: &str) -> bool {
        match self {
            Answer::Text(text) => says_the_same(text, typed),
            Answer::One(choices) => matches!(picked, &[only] if choices.get(only).is_some_and(|choice| choice.right)),
            Answer::Many(choices) => {
                choices.iter().enumerate().all(|(at, choice)| choice.right == picked.contains(&at))
            }
        }
    }

    /// A guess as it is kept in a draft and handed in.
    pub fn spell(&self, picked: &[usize], typed: &str) -> String {
        let chosen = self.choices().iter().enumerate().filter(|(at, _)| picked.contains(at));
        let labels = || chosen.map(|(_, choice)| &*choice.label).collect::<Vec<_>>().join("\n");
        if matches!(self, Answer::Text(_)) { typed.into() } else { labels() }
    }

    /// Judges a guess that [`Answer::spell`] spelled.
    pub fn accepts_spelled(&self, guess: &str) -> bool {
        let position = |label| self.choices().iter().position(|choice| choice.label == label);
        self.accepts(&guess.lines().filter_map(position).collect::<Vec<_>>(), guess)
    }
}

/// The numbers must all be there, in any spelling. The words around them may be left out, but not changed.
fn says_the_same(printed: &str, typed: &str) -> bool {
    let split = |text: &str| {
        let (text, mut numbers, mut words) = (text.to_lowercase(), Vec::new(), Vec::new());
        let parts = text.split(|letter: char| !letter.is_alphanumeric() && !"._+-".contains(letter));
        for part in parts.map(|part| part.trim_end_matches('.')).filter(|part| !part.is_empty()) {
            match part.parse::<f64>() {
                Ok(number) if number.is_finite() => numbers.push(number),
                _ => words.push(part.to_owned()),
            }
        }
        (numbers, words)
    };
    let ((numbers, words), (their_numbers, their_words)) = (split(printed), split(typed));
    let squeezed = |text: &str| text.replace(char::is_whitespace, "");
    let has_words = if numbers.is_empty() {
        words == their_words && !words.is_empty()
    } else {
        their_words.iter().all(|word| words.contains(word))
    };
    squeezed(printed) == squeezed(typed) || numbers == their_numbers && has_words
}

fn authored(choices: &[(String, bool)]) -> Answer {
    let choice = |(label, right): &(String, bool)| Choice { label: label.clone(), right: *right, fact: String::new() };
    let several = choices.iter().filter(|(_, right)| *right).count() > 1;
    (if several { Answer::Many } else { Answer::One })(choices.iter().map(choice).collect())
}

fn one_of(labels: &[&str], right: usize, fact: &str) -> Answer {
    let choice = |(at, &label): (usize, &&str)| Choice {
        label: label.into(),
        right: at == right,
        fact: if at == right { fact.into() } else { String::new() },
    };
    Answer::One(labels.iter().enumerate().map(choice).collect())
}

fn yes_or_no(yes: bool, fact: &str) -> Answer {
    one_of(&["Yes", "No"], usize::from(!yes), fact)
}

fn survivors(nodes: &[Node]) -> Answer {
    let choice = |node: &Node| {
        let fact = match node.verdict {
            Some(Verdict::Deleted) => "deleted",
            Some(Verdict::KeptAllocation) => "allocation",
            Some(Verdict::KeptLeaf) => "leaf",
            Some(Verdict::KeptAccessor) => "live accessor",
            None => "not reached",
        };
        Choice { label: node.label.clone(), right: node.verdict != Some(Verdict::Deleted), fact: fact.into() }
    };
    Answer::Many(nodes.iter().map(choice).collect())
}

fn edges(nodes: &[Node]) -> Answer {
    let choice = |node: &Node| {
        let fact = node.edge.map(|cause| match cause {
            Cause::Raw | Cause::War | Cause::Waw => cause.to_string().to_uppercase(),
            _ => cause.to_string().replace('_', " "),
        });
        Choice { label: node.label.clone(), right: fact.is_some(), fact: fact.unwrap_or_default() }
    };
    Answer::Many(nodes.iter().filter(|node| !node.is_allocation).map(choice).collect())
}

fn copy(effect: &Effect) -> Answer {
    let bytes = Bytes(effect.copies.iter().fold(0, |sum, copy| copy.bytes.saturating_add(sum)));
    match effect.copies.len() {
        0 if effect.paged_bytes > 0 => yes_or_no(true, &format!("{} as pages", Bytes(effect.paged_bytes))),
        0 => yes_or_no(false, ""),
        1 => yes_or_no(true, &format!("1 copy of {bytes}")),
        count => yes_or_no(true, &format!("{count} copies, {bytes} in all")),
    }
}

fn blocks(effect: &Effect) -> Answer {
    match effect.waited_ns {
        _ if effect.is_stuck => yes_or_no(true, "for ever"),
        0 => yes_or_no(false, ""),
        waited_ns => yes_or_no(true, &format!("{} simulated", Nanoseconds(waited_ns))),
    }
}

fn fits(refused: Option<(u64, u64)>) -> Answer {
    match refused {
        None => yes_or_no(true, ""),
        Some((asked, hole)) => yes_or_no(false, &format!("{} asked, largest hole {}", Bytes(asked), Bytes(hole))),
    }
}

fn route(effect: &Effect) -> Answer {
    let labels = ["Direct", "Staged", "There is no copy"];
    match effect.copies.iter().map(|copy| copy.route.is_staged()).max() {
        Some(staged) => one_of(&labels[..2], usize::from(staged), ""),
        None => one_of(&labels, 2, ""),
    }
}

fn finding(effect: &Effect) -> Answer {
    let found: Vec<Code> = effect.findings.iter().map(|finding| finding.code).collect();
    let decoys = [Code::Race, Code::Deadlock, Code::OutOfMemory].into_iter().filter(|code| !found.contains(code));
    let choice = |label: String, right| Choice { label: label.replace('_', " "), right, fact: String::new() };
    let mut choices: Vec<Choice> =
        decoys.chain(found.iter().copied()).map(|code| choice(code.to_string(), found.contains(&code))).collect();
    choices.sort_by(|one, other| one.label.cmp(&other.label));
    choices.insert(0, choice("nothing".into(), found.is_empty()));
    Answer::One(choices)
}
