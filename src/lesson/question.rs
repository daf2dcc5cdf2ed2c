//! Words a prediction as a question, and its statement's effect as the answer.

use super::effect::{Effect, Node};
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
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Exactly one choice is right.
    One(Vec<Choice>),
    /// Any number are.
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
            PredictionKind::Blocks => ("Does the host have to wait here?", blocks(effect.waited_ns)),
            PredictionKind::Output => {
                ("What does this print?", Answer::Text(effect.printed.clone().unwrap_or_default()))
            }
            PredictionKind::Finding => ("Does anything go wrong here?", finding(effect.finding)),
            PredictionKind::Route => ("Which way does this copy go?", route(effect)),
            PredictionKind::Fits => ("Is there room for this?", fits(effect.refused)),
        };
        let prompt = effect.prediction.wording.clone().unwrap_or_else(|| prompt.into());
        Some(Question { line: effect.line, asked: effect.began, settled, prompt, answer })
    }
}

impl Answer {
    pub fn choices(&self) -> &[Choice] {
        match self {
            Answer::One(choices) | Answer::Many(choices) => choices,
            Answer::Text(_) => &[],
        }
    }

    /// Judges a guess: the positions of the choices picked, or what was typed, whose spacing does not matter.
    pub fn accepts(&self, picked: &[usize], typed: &str) -> bool {
        match self {
            Answer::Text(text) => {
                let squeezed = |text: &str| text.replace(char::is_whitespace, "");
                squeezed(text) == squeezed(typed)
            }
            _ => self.choices().iter().enumerate().all(|(at, choice)| choice.right == picked.contains(&at)),
        }
    }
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
        0 => yes_or_no(false, ""),
        1 => yes_or_no(true, &format!("1 copy of {bytes}")),
        count => yes_or_no(true, &format!("{count} copies, {bytes} in all")),
    }
}

fn blocks(waited_ns: u64) -> Answer {
    match waited_ns {
        0 => yes_or_no(false, ""),
        _ => yes_or_no(true, &format!("{} simulated", Nanoseconds(waited_ns))),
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

fn finding(found: Option<Code>) -> Answer {
    let mut codes = vec![Code::Race, Code::Deadlock, Code::OutOfMemory];
    codes.extend(found.filter(|code| !codes.contains(code)));
    let mut labels: Vec<String> = codes.iter().map(|code| code.to_string().replace('_', " ")).collect();
    labels.sort();
    labels.insert(0, "nothing".into());
    let found = found.map(|code| code.to_string().replace('_', " "));
    let right = labels.iter().position(|label| Some(label) == found.as_ref()).unwrap_or(0);
    one_of(&labels.iter().map(String::as_str).collect::<Vec<_>>(), right, "")
}
