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
    /// Of the named device, or else of each.
    Peak {
        device: Option<String>,
        bytes: u64,
    },
    Time(u64),
    Copies(u64),
    Nodes(u64),
    Prints(String),
    /// As in the run of the unedited lesson.
    Same(Aspect),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Aspect {
    Output,
    Launches,
    Devices,
}

const SIZES: &[(&str, u64)] =
    &[("B", 1), ("KiB", KIB), ("MiB", MIB), ("GiB", GIB), ("KB", 1_000), ("MB", 1_000_000), ("GB", 1_000_000_000)];
const DURATIONS: &[(&str, u64)] = &[("ns", 1), ("us", 1_000), ("ms", 1_000_000), ("s", 1_000_000_000)];
const COUNTS: &[(&str, u64)] = &[("", 1)];

impl Goal {
    pub(super) fn parse(text: &str, wording: Option<String>) -> Result<Goal, Mistake> {
        let (subject, bound) = text.split_at(text.find(|letter: char| !letter.is_alphabetic()).unwrap_or(text.len()));
        let rest = bound.trim_start();
        let demand = match subject {
            "no" => absence(rest)?,
            "peak" => {
                let (device, bound) = rest.split_at(rest.find(['<', '≤']).unwrap_or(0));
                let device = Some(device.trim().to_owned()).filter(|name| !name.is_empty());
                Demand::Peak { device, bytes: at_most(bound, SIZES, "peak <= 64 MiB")? }
            }
            "time" => Demand::Time(at_most(rest, DURATIONS, "time <= 2 ms")?),
            "copies" => Demand::Copies(at_most(rest, COUNTS, "copies <= 2")?),
            "nodes" => Demand::Nodes(at_most(rest, COUNTS, "nodes <= 10")?),
            "prints" => Demand::Prints(
                serde_json::from_str(&rest.replace(['“', '”'], "\""))
                    .map_err(|_| Mistake::new("`prints` takes one line in quotes", "write `prints \"done\"`"))?,
            ),
            "same" => {
                Demand::Same(rest.parse().map_err(|_| Mistake::unknown("thing to keep", rest, Aspect::VARIANTS))?)
            }
            _ => {
                let known = ["no", "peak", "time", "copies", "nodes", "prints", "same"];
                return Err(Mistake::unknown("goal", first_word(text).0, &known));
            }
        };
        Ok(Goal { demand, wording })
    }

    /// Whether checking it takes a run of the unedited lesson too.
    pub fn needs_original(&self) -> bool {
        matches!(self.demand, Demand::Same(_))
    }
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
            Demand::Time(most) => write!(out, "Finish within {}", Nanoseconds(*most)),
            Demand::Copies(1) => write!(out, "At most 1 copy"),
            Demand::Copies(most) => write!(out, "At most {most} copies"),
            Demand::Nodes(most) => write!(out, "At most {most} live nodes"),
            Demand::Prints(line) => write!(out, "Print `{line}`"),
            Demand::Same(aspect) => write!(out, "Keep the same {aspect}"),
        }
    }
}
