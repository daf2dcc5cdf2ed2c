//! `set NAME = VALUE`, in a program or from outside it.

use super::constant::integer_within;
use super::parser::parse_expression;
use super::source::{Parsed, Span, with_help};
use crate::model::{CacheOptions, Code, GIB, MIB, Settings, WORD, choose_from};
use std::ops::RangeInclusive;
use std::str::FromStr;
use strum::VariantNames;

pub const SETTING_NAMES: [&str; 14] = [
    "cleanup",
    "leaf_limit",
    "tracking",
    "coherence",
    "allocator",
    "expandable_segments",
    "max_split_size_mb",
    "roundup_power2_divisions",
    "launch_blocking",
    "locking",
    "staging_size",
    "schedule",
    "choices",
    "clock_scale",
];

/// Applies `NAME=VALUE`, or says what is wrong with it.
pub fn apply_override(settings: &mut Settings, assignment: &str) -> Result<(), String> {
    let (name, value) =
        assignment.split_once('=').ok_or_else(|| format!("`{assignment}` is not of the form NAME=VALUE"))?;
    apply(settings, (name.trim(), Span::default()), (value.trim(), Span::default()))
        .map_err(|fault| with_help(&fault.message, fault.help.as_deref()))
}

/// A whole number, size or duration, as a program would write it.
pub fn parse_quantity(text: &str) -> Result<u64, String> {
    number(text, 0..=i64::MAX).map(|value| value as u64)
}

pub(super) fn apply(
    settings: &mut Settings,
    (name, name_span): (&str, Span),
    (value, span): (&str, Span),
) -> Parsed<()> {
    let applied = match name {
        "cleanup" => choice(value).map(|chosen| settings.cleanup = chosen),
        "tracking" => choice(value).map(|chosen| settings.tracking = chosen),
        "coherence" => choice(value).map(|chosen| settings.coherence = chosen),
        "allocator" => choice(value).map(|chosen| settings.allocator = chosen),
        "locking" => choice(value).map(|chosen| settings.locking = chosen),
        "launch_blocking" => choice_from(value, &["false", "true"]).map(|chosen| settings.launch_blocking = chosen),
        "expandable_segments" => {
            choice_from(value, &["false", "true"]).map(|chosen| settings.cache.expandable_segments = chosen)
        }
        "max_split_size_mb" => split_size(value).map(|size| settings.cache.max_split_size = size),
        "roundup_power2_divisions" => divisions(value).map(|count| settings.cache.roundup_divisions.fill(count)),
        "leaf_limit" => number(value, 1..=u32::MAX.into()).map(|limit| settings.leaf_limit = limit as u32),
        "staging_size" => staging_size(value).map(|size| settings.staging_size = size),
        "choices" => choices(value).map(|choices| settings.choices = choices),
        "clock_scale" => number(value, 1..=1000).map(|scale| settings.clock_scale = scale as u32),
        "schedule" => number(value, i64::MIN..=i64::MAX).map(|seed| settings.schedule = seed),
        _ => {
            let help = choose_from(name, &SETTING_NAMES);
            return Err(name_span.fault(Code::Name, format!("there is no setting `{name}`"), Some(help)));
        }
    };
    applied.map_err(|help| span.fault(Code::Type, format!("`{name}` cannot be `{value}`"), Some(help)))
}

fn choice<T: FromStr + VariantNames>(value: &str) -> Result<T, String> {
    choice_from(value, T::VARIANTS)
}

fn choice_from<T: FromStr>(value: &str, choices: &[&str]) -> Result<T, String> {
    value.trim_matches('"').parse().map_err(|_| choose_from(value, choices))
}

fn number(value: &str, allowed: RangeInclusive<i64>) -> Result<i64, String> {
    let expression = parse_expression(value).map_err(|fault| fault.message)?;
    integer_within(&expression, allowed).map_err(|wanted| format!("give {wanted}"))
}

fn choices(value: &str) -> Result<Option<Vec<u32>>, String> {
    let listed = || serde_json::from_str(value).map_err(|_| "give `none`, or a list such as `[1, 0]`".into());
    if value == "none" { Ok(None) } else { listed().map(Some) }
}

/// 0 stands for no limit.
fn split_size(value: &str) -> Result<Option<u64>, String> {
    match number(value, 0..=u32::MAX.into())? as u64 {
        0 => Ok(None),
        mebibytes @ CacheOptions::LEAST_SPLIT_MIB.. => Ok(Some(mebibytes * MIB)),
        _ => Err(format!("give {} or more, or 0 for no limit", CacheOptions::LEAST_SPLIT_MIB)),
    }
}

fn divisions(value: &str) -> Result<u32, String> {
    let count = number(value, 0..=1 << 30)? as u32;
    if count == 0 || count.is_power_of_two() { Ok(count) } else { Err("give a power of two, or 0 for none".into()) }
}

fn staging_size(value: &str) -> Result<u64, String> {
    let size = number(value, WORD as i64..=GIB as i64)? as u64;
    if size.is_multiple_of(WORD) { Ok(size) } else { Err(format!("give a multiple of {WORD} bytes")) }
}
