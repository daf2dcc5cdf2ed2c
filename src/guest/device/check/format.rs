//! A kernel's `printf`.

use crate::guest::engine::LinearMemory;
use std::iter::Peekable;

/// No width or precision is taken to be more.
const WIDEST: usize = 4096;

/// The caller's variable arguments, each at a multiple of its size.
struct Arguments<'a> {
    memory: &'a (dyn LinearMemory + 'static),
    next: u32,
    used: u32,
}

impl Arguments<'_> {
    fn take<T: bytemuck::Pod>(&mut self) -> T {
        let address = self.next.checked_next_multiple_of(size_of::<T>() as u32).unwrap_or(0);
        (self.next, self.used) = (address.wrapping_add(size_of::<T>() as u32), self.used + 1);
        self.memory.load(address)
    }
}

/// What lies between a `%` and its letter.
#[derive(Default)]
struct Style {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    length: Vec<u8>,
}

/// Gives the text and the number of arguments, as a GPU does. `text_at` reads up to so many bytes, or fails.
pub fn printf(
    template: &[u8],
    memory: &(dyn LinearMemory + 'static),
    arguments: u32,
    mut text_at: impl FnMut(u32, u32) -> Option<Vec<u8>>,
) -> Option<(Vec<u8>, u32)> {
    let mut arguments = Arguments { memory, next: arguments, used: 0 };
    let (mut out, mut letters) = (Vec::new(), template.iter().copied().peekable());
    while let Some(letter) = letters.next() {
        if letter != b'%' {
            out.push(letter);
            continue;
        }
        let style = Style::read(&mut letters, &mut arguments);
        let (prefix, body, takes_zeros) = match letters.next() {
            Some(b'c') => ("", vec![arguments.take::<u32>() as u8], false),
            Some(b's') => match arguments.take() {
                0 => ("", b"(null)".into(), false),
                address => ("", text_at(address, style.precision.map_or(1 << 16, |most| most as u32))?, false),
            },
            Some(b'p') => ("0x", format!("{:x}", arguments.take::<u32>()).into(), false),
            Some(kind @ (b'd' | b'i' | b'u' | b'o' | b'x' | b'X')) => {
                let (prefix, digits) = style.integer(kind, &mut arguments);
                (prefix, digits.into(), style.precision.is_none())
            }
            Some(kind) if b"fegaFEGA".contains(&kind) => {
                let value: f64 = arguments.take();
                let digits = style.real(kind.to_ascii_lowercase(), value.abs());
                let digits = if kind.is_ascii_uppercase() { digits.to_uppercase() } else { digits };
                (style.sign(value.is_sign_negative() && !value.is_nan()), digits.into(), value.is_finite())
            }
            other => ("", Vec::from_iter(other), false),
        };
        let room = style.width.saturating_sub(prefix.len() + body.len());
        out.extend(match () {
            () if style.has(b'-') => [prefix.into(), body, vec![b' '; room]].concat(),
            () if style.has(b'0') && takes_zeros => [prefix.into(), vec![b'0'; room], body].concat(),
            () => [vec![b' '; room], prefix.into(), body].concat(),
        });
    }
    Some((out, arguments.used))
}

impl Style {
    fn read(letters: &mut Peekable<impl Iterator<Item = u8>>, arguments: &mut Arguments) -> Style {
        let mut number = |letters: &mut Peekable<_>| match letters.next_if_eq(&b'*') {
            Some(_) => arguments.take::<i32>(),
            None => among(letters, b"0123456789")
                .iter()
                .fold(0i32, |number, digit| number.saturating_mul(10).saturating_add((digit - b'0').into())),
        };
        let mut flags = among(letters, b"-+ #0");
        let width = number(letters);
        flags.extend((width < 0).then_some(b'-'));
        let precision = letters.next_if_eq(&b'.').and_then(|_| usize::try_from(number(letters)).ok());
        let (width, precision) = ((width.unsigned_abs() as usize).min(WIDEST), precision.map(|it| it.min(WIDEST)));
        Style { flags, width, precision, length: among(letters, b"hljztL") }
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let signs = [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.into_iter().find(|&(applies, _)| applies).map_or("", |(_, sign)| sign)
    }

    fn integer(&self, kind: u8, arguments: &mut Arguments) -> (&'static str, String) {
        let (bits, unused) = match &self.length[..] {
            b"ll" | b"j" => (arguments.take::<u64>(), 0),
            b"hh" => (arguments.take::<u32>().into(), 56),
            b"h" => (arguments.take::<u32>().into(), 48),
            _ => (arguments.take::<u32>().into(), 32),
        };
        let (signed, unsigned) = (((bits << unused) as i64) >> unused, bits << unused >> unused);
        let marked = |mark| if self.has(b'#') && unsigned != 0 { mark } else { "" };
        let (prefix, digits) = match kind {
            b'u' => ("", unsigned.to_string()),
            b'o' => (marked("0"), format!("{unsigned:o}")),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            b'X' => (marked("0X"), format!("{unsigned:X}")),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let least = self.precision.unwrap_or(1);
        (prefix, format!("{:0>least$}", digits.trim_start_matches('0')))
    }

    fn real(&self, kind: u8, size: f64) -> String {
        let precision = self.precision.unwrap_or(6);
        let scientific = |precision: usize| {
            let text = format!("{size:.precision$e}");
            let (digits, power) = text.split_once('e').unwrap_or_default();
            (digits.to_owned(), power.parse::<i32>().unwrap_or(0))
        };
        let trimmed = |digits: String| match digits.contains('.') && !self.has(b'#') {
            true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => digits,
        };
        match kind {
            _ if !size.is_finite() => size.to_string().to_lowercase(),
            b'f' => format!("{size:.precision$}"),
            b'e' => {
                let (digits, power) = scientific(precision);
                format!("{digits}e{power:+03}")
            }
            b'g' => match scientific(precision.max(1) - 1) {
                (digits, power) if power < -4 || power >= precision.max(1) as i32 => {
                    format!("{}e{power:+03}", trimmed(digits))
                }
                (_, power) => trimmed(format!("{size:.*}", (precision.max(1) as i32 - 1 - power) as usize)),
            },
            _ => {
                let (power, fraction) = ((size.to_bits() >> 52) as i32, size.to_bits() & ((1 << 52) - 1));
                let digits = trimmed(format!("{}.{fraction:013x}", power.min(1)));
                format!("0x{digits}p{:+}", if size == 0.0 { 0 } else { power.max(1) - 1023 })
            }
        }
    }
}

fn among(letters: &mut Peekable<impl Iterator<Item = u8>>, set: &[u8]) -> Vec<u8> {
    std::iter::from_fn(|| letters.next_if(|letter| set.contains(letter))).collect()
}
