//! The values of numbers and strings as typed.

use super::source::{Parsed, Span};
use super::syntax::Literal;
use crate::model::{GIB, KIB, MIB};

/// Sizes in bytes and durations in nanoseconds.
pub const UNITS: [(&str, u64); 14] = [
    ("B", 1),
    ("KiB", KIB),
    ("MiB", MIB),
    ("GiB", GIB),
    ("TiB", GIB * KIB),
    ("KB", 1_000),
    ("MB", 1_000_000),
    ("GB", 1_000_000_000),
    ("TB", 1_000_000_000_000),
    ("ns", 1),
    ("us", 1_000),
    ("µs", 1_000),
    ("ms", 1_000_000),
    ("s", 1_000_000_000),
];

pub(super) fn scale_of(unit: &str) -> Option<u64> {
    UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit)).map(|&(_, scale)| scale)
}

/// `typed` is a number token, with its minus sign if it has one. `unit` is the scale of a unit that follows it.
pub(super) fn number(typed: &str, unit: Option<u64>, span: Span) -> Parsed<Literal> {
    let plain = typed.replace('_', "").to_ascii_lowercase();
    let hexadecimal = plain.trim_start_matches('-').starts_with("0x");
    let (plain, radix) = if hexadecimal { (plain.replacen("0x", "", 1), 16) } else { (plain, 10) };
    let digits = plain.trim_end_matches(|character: char| !character.is_digit(radix) && character != '.');
    let suffix = &plain[digits.len()..];
    let malformed = || {
        let help = "write numbers like `1_000`, `0x10`, `1e-3`, `64 KiB` or `5 us`";
        span.syntax(format!("`{typed}` is not a number"), help)
    };
    let too_large = || span.syntax("this number does not fit in 64 bits", "use a smaller one");
    let scale = match suffix {
        "" | "f" | "u" | "i" => unit,
        _ => Some(scale_of(suffix).filter(|_| unit.is_none()).ok_or_else(malformed)?),
    };
    let unsigned = digits.trim_start_matches('-');
    if suffix != "f" && !unsigned.is_empty() && unsigned.chars().all(|digit| digit.is_digit(radix)) {
        let value = i64::from_str_radix(digits, radix).ok();
        let scaled = value.and_then(|value| value.checked_mul(scale.unwrap_or(1) as i64));
        return scaled.map(Literal::Int).ok_or_else(too_large);
    }
    let value = digits.parse::<f64>().ok().filter(|_| !hexadecimal && !matches!(suffix, "u" | "i"));
    match (value.ok_or_else(malformed)?, scale) {
        (value, None) if value.is_finite() => Ok(Literal::Float(value)),
        (value, Some(scale)) if (value * scale as f64).abs() < i64::MAX as f64 => {
            Ok(Literal::Int((value * scale as f64).round() as i64))
        }
        _ => Err(too_large()),
    }
}

/// `typed` includes its quotes.
pub(super) fn string(typed: &str, span: Span) -> Parsed<Literal> {
    let mut characters = typed.chars();
    characters.next();
    characters.next_back();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next().unwrap_or('\\') {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                quoted @ ('\\' | '"' | '\'' | '“' | '”') => quoted,
                other => return Err(span.syntax(format!("unknown escape `\\{other}`"), "write a backslash as `\\\\`")),
            },
            plain => plain,
        });
    }
    Ok(Literal::Text(text.into()))
}
