//! What an exercise asks of a run, as written after `//@ goal`.

use super::notes::{Mistake, first_word};
use crate::model::{Bytes, Code, GIB, KIB, MIB, Nanoseconds};
use std::fmt;
use strum::{Display, EnumString, VariantNames};

#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub demand: Demand,
    /// The author's own words for it.
    pub wording: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Demand {
    Without(Code),
    NoErrors,
    NoFindings,
    /// It applies to the named device, or to each if none is named.
    Peak {
        device: Option<String>,
        bytes: u64,
    },
    AtMost(Figure, u64),
    Prints(String),
    /// The run has such a finding. It is for exercises in breaking a program.
    Finds(Code),
    /// It calls at least one of these.
    Uses(Vec<String>),
    Avoids(Vec<String>),
    /// This code is still in the text.
    Keeps(String),
    /// As in the run of the unedited lesson.
    Same(Vec<Aspect>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Figure {
    Time,
    DeviceTime,
    KernelTime,
    Copies,
    Copied,
    Allocations,
    Waits,
    Nodes,
    Sectors,
    Conflicts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Aspect {
    Output,
    Launches,
    Work,
    Copies,
    Memory,
    Devices,
    Program,
}

impl Aspect {
    /// Whether it is settled before the run begins.
    pub(super) fn is_in_the_text(self) -> bool {
        matches!(self, Aspect::Devices | Aspect::Program)
    }
}

const SIZES: &[(&str, u64)] =
    &[("B", 1), ("KiB", KIB), ("MiB", MIB), ("GiB", GIB), ("KB", 1_000), ("MB", 1_000_000), ("GB", 1_000_000_000)];
const DURATIONS: &[(&str, u64)] = &[("ns", 1), ("us", 1_000), ("ms", 1_000_000), ("s", 1_000_000_000)];
const COUNTS: &[(&str, u64)] = &[("", 1)];

impl Goal {
    pub(super) fn parse(text: &str, wording: Option<String>) -> Result<Goal, Mistake> {
        let end = text.find(|letter: char| !letter.is_alphabetic() && letter != '_').unwrap_or(text.len());
        let (subject, rest) = (&text[..end], text[end..].trim_start());
        let demand = match subject {
            "no" => absence(rest)?,
            "finds" => Demand::Finds(rest.parse().map_err(|_| Mistake::unknown("finding", rest, Code::VARIANTS))?),
            "peak" => {
                let (device, bound) = rest.split_at(rest.find(['<', '≤']).unwrap_or(0));
                let device = Some(device.trim().to_owned()).filter(|name| !name.is_empty());
                Demand::Peak { device, bytes: at_most(bound, SIZES, "peak <= 64 MiB")? }
            }
            "prints" => Demand::Prints(quoted(subject, rest, "done")?),
            "keeps" => Demand::Keeps(quoted(subject, rest, "print(total)")?),
            "uses" => Demand::Uses(calls(rest)?),
            "avoids" => Demand::Avoids(calls(rest)?),
            "same" => {
                let aspect =
                    |word: &str| word.parse().map_err(|_| Mistake::unknown("thing to keep", word, Aspect::VARIANTS));
                Demand::Same(rest.split(',').map(str::trim).map(aspect).collect::<Result<_, _>>()?)
            }
            _ => {
                let others = ["no", "finds", "peak", "prints", "keeps", "uses", "avoids", "same"];
                let unknown = |_| Mistake::unknown("goal", first_word(text).0, &[&others, Figure::VARIANTS].concat());
                let figure = subject.parse().map_err(unknown)?;
                let (units, example) = match figure {
                    Figure::Time | Figure::DeviceTime | Figure::KernelTime => (DURATIONS, "2 ms"),
                    Figure::Copied => (SIZES, "64 MiB"),
                    _ => (COUNTS, "2"),
                };
                Demand::AtMost(figure, at_most(rest, units, &format!("{subject} <= {example}"))?)
            }
        };
        Ok(Goal { demand, wording })
    }

    /// Whether checking it takes a run of the unedited lesson too.
    pub fn needs_original(&self) -> bool {
        matches!(self.demand, Demand::Same(_))
    }
}

fn quoted(subject: &str, text: &str, example: &str) -> Result<String, Mistake> {
    let mistake =
        |_| Mistake::new(format!("`{subject}` takes one line in quotes"), format!("write `{subject} \"{example}\"`"));
    serde_json::from_str(&text.replace(['“', '”'], "\"")).map_err(mistake)
}

fn calls(text: &str) -> Result<Vec<String>, Mistake> {
    let names: Vec<String> = text.split(',').map(|name| name.trim().to_owned()).collect();
    let is_name = |name: &String| !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_.".contains(it));
    let mistake =
        || Mistake::new("this goal needs the names of calls", "write them as the trace does, with commas between");
    names.iter().all(is_name).then_some(names).ok_or_else(mistake)
}

fn absence(what: &str) -> Result<Demand, Mistake> {
    match what {
        "errors" => Ok(Demand::NoErrors),
        "findings" => Ok(Demand::NoFindings),
        code => code
            .parse()
            .map(Demand::Without)
            .map_err(|_| Mistake::unknown("finding", code, &[Code::VARIANTS, &["errors", "findings"]].concat())),
    }
}

/// Reads a bound such as `<= 1.5 GiB`.
fn at_most(text: &str, units: &[(&str, u64)], example: &str) -> Result<u64, Mistake> {
    let read = || {
        let amount = text.strip_prefix("<=").or(text.strip_prefix('≤'))?.trim_start();
        let digits = amount.trim_end_matches(char::is_alphabetic);
        let (_, scale) = units.iter().find(|(unit, _)| unit.eq_ignore_ascii_case(&amount[digits.len()..]))?;
        let value = digits.trim_end().replace('_', "").parse::<f64>().ok()? * *scale as f64;
        (0.0..u64::MAX as f64).contains(&value).then(|| value.round() as u64)
    };
    read().ok_or_else(|| Mistake::new("this goal's bound cannot be read", format!("write it as in `{example}`")))
}

impl fmt::Display for Goal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(wording) = &self.wording {
            return out.write_str(wording);
        }
        match &self.demand {
            Demand::Without(code) => write!(out, "No {}", code.to_string().replace('_', " ")),
            Demand::NoErrors => write!(out, "No errors"),
            Demand::NoFindings => write!(out, "No findings"),
            Demand::Peak { device: None, bytes } => write!(out, "Fit in {}", Bytes(*bytes)),
            Demand::Peak { device: Some(device), bytes } => write!(out, "Fit in {} on {device}", Bytes(*bytes)),
            &Demand::AtMost(figure, most) => {
                let plural = if most == 1 { "" } else { "s" };
                match figure {
                    Figure::Time => write!(out, "Finish within {}", Nanoseconds(most)),
                    Figure::DeviceTime => write!(out, "The devices’ work spans at most {}", Nanoseconds(most)),
                    Figure::KernelTime => write!(out, "The kernels take at most {}", Nanoseconds(most)),
                    Figure::Copies => write!(out, "At most {most} {}", if most == 1 { "copy" } else { "copies" }),
                    Figure::Copied => write!(out, "Move at most {}", Bytes(most)),
                    Figure::Allocations => write!(out, "At most {most} allocation{plural} outside a pool"),
                    Figure::Waits => write!(out, "At most {most} wait{plural}"),
                    Figure::Nodes => write!(out, "At most {most} live node{plural}"),
                    Figure::Sectors => write!(out, "At most {most} sector{plural} for each request"),
                    Figure::Conflicts if most == 0 => write!(out, "No bank conflicts"),
                    Figure::Conflicts => write!(out, "At most {most} bank conflict{plural}"),
                }
            }
            Demand::Prints(line) => write!(out, "Print `{line}`"),
            Demand::Finds(code) => write!(out, "Bring about: {}", code.to_string().replace('_', " ")),
            Demand::Uses(calls) => write!(out, "Use `{}`", calls.join("` or `")),
            Demand::Avoids(calls) => write!(out, "Do without `{}`", calls.join("` and `")),
            Demand::Keeps(code) => write!(out, "Keep `{code}`"),
            Demand::Same(aspects) => {
                let words: Vec<String> = aspects.iter().map(ToString::to_string).collect();
                match words.split_last() {
                    Some((last, earlier @ [_, ..])) => write!(out, "Keep the same {} and {last}", earlier.join(", ")),
                    _ => write!(out, "Keep the same {}", words.concat()),
                }
            }
        }
    }
}
