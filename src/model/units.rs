//! Sizes and durations as people read them.

use std::fmt;

/// Bytes in an [`super::Element`].
pub const WORD: u64 = 4;
pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

/// Displays a size in the language's own units, such as `1.5 MiB`.
#[derive(Clone, Copy, Debug)]
pub struct Bytes(pub u64);

/// Displays a duration in the language's own units, such as `5 us`.
#[derive(Clone, Copy, Debug)]
pub struct Nanoseconds(pub u64);

impl Bytes {
    /// As it displays, unless rounding would make it read the same as a different size: then in bytes.
    pub fn apart_from(self, other: u64) -> String {
        let is_confusing = self.0 != other && self.to_string() == Bytes(other).to_string();
        if is_confusing { format!("{} bytes", self.0) } else { self.to_string() }
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write_scaled(out, self.0, &[(GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")], "B")
    }
}

impl fmt::Display for Nanoseconds {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write_scaled(out, self.0, &[(1_000_000_000, "s"), (1_000_000, "ms"), (1_000, "us")], "ns")
    }
}

fn write_scaled(out: &mut fmt::Formatter, value: u64, units: &[(u64, &str)], smallest: &str) -> fmt::Result {
    let (scale, unit) = units.iter().copied().find(|&(scale, _)| value >= scale).unwrap_or((1, smallest));
    let digits = format!("{:.2}", value as f64 / scale as f64);
    write!(out, "{} {unit}", digits.trim_end_matches('0').trim_end_matches('.'))
}
