//! What a cell holds. Numbers are decimal and exact, so `0.1 + 0.2 = 0.3`.

use std::cmp::Ordering;

/// The value of a cell or of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    Empty,
    Number(Decimal),
    Text(&'a [u8]),
}

impl<'a> Cell<'a> {
    /// What `text` reads as. It has no blanks around it.
    #[inline(always)]
    pub fn of(text: &'a [u8]) -> Self {
        match text {
            [] => Self::Empty,
            [digit @ b'0'..=b'9'] => Self::from(i64::from(digit - b'0')),
            [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => Decimal::parse(text).map_or(Self::Text(text), Self::Number),
            _ if text.eq_ignore_ascii_case(b"true") => Self::from(1),
            _ if text.eq_ignore_ascii_case(b"false") => Self::from(0),
            _ => Self::Text(text),
        }
    }
}

impl From<i64> for Cell<'_> {
    fn from(number: i64) -> Self {
        Self::Number(Decimal { digits: number.into(), exponent: 0 })
    }
}

/// `text` without the blanks around it.
#[inline(always)]
pub fn trim(text: &[u8]) -> &[u8] {
    match text {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] | [] => text,
        _ => str::from_utf8(text).map_or(text, |text| text.trim().as_bytes()),
    }
}

/// A whole number times a power of ten.
#[derive(Clone, Copy, Debug)]
pub struct Decimal {
    digits: i128,
    exponent: i32,
}

const POWERS: [i128; 39] = {
    let (mut powers, mut index) = ([1; 39], 1);
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

impl Decimal {
    /// Reads `-12.5e3` and the like. Of more than 37 significant digits, the rest count as 0.
    #[inline(always)]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let (mut digits, mut point) = (0_u64, None);
        for (index, &byte) in text.iter().enumerate() {
            match byte {
                b'0'..=b'9' if index < 19 => digits = digits * 10 + u64::from(byte - b'0'),
                b'.' if point.is_none() && index > 0 => point = Some(index + 1),
                _ => return Self::parse_any(text),
            }
        }
        let exponent = point.map_or(0, |point| point as i32 - text.len() as i32);
        (!text.is_empty()).then_some(Self { digits: digits.into(), exponent })
    }

    #[inline(never)]
    fn parse_any(text: &[u8]) -> Option<Self> {
        let (mantissa, mut exponent) = match text.iter().position(|byte| matches!(byte, b'e' | b'E')) {
            Some(at) => (&text[..at], str::from_utf8(&text[at + 1..]).ok()?.parse::<i32>().ok()?),
            None => (text, 0),
        };
        let unsigned = mantissa.strip_prefix(b"-").or(mantissa.strip_prefix(b"+")).unwrap_or(mantissa);
        let (mut digits, mut is_fraction) = (0, false);
        for &byte in unsigned {
            let shift = match byte {
                b'0'..=b'9' if digits < POWERS[36] => {
                    digits = digits * 10 + i128::from(byte - b'0');
                    -i32::from(is_fraction)
                }
                b'0'..=b'9' => i32::from(!is_fraction),
                b'.' if !std::mem::replace(&mut is_fraction, true) => 0,
                _ => return None,
            };
            exponent = exponent.checked_add(shift)?;
        }
        let digits = if mantissa.starts_with(b"-") { -digits } else { digits };
        (unsigned.len() > usize::from(is_fraction)).then_some(Self { digits, exponent })
    }

    /// The number of whole multiples of 10 to the `exponent` in it, rounded down.
    #[inline(always)]
    pub fn floor(self, exponent: i32) -> Option<i128> {
        let shift = i64::from(self.exponent) - i64::from(exponent);
        match POWERS.get(shift.unsigned_abs() as usize) {
            _ if shift == 0 || self.digits == 0 => Some(self.digits),
            Some(&power) if shift > 0 => product(self.digits, power),
            Some(&power) => Some(self.digits.div_euclid(power)),
            None => (shift < 0).then_some(self.digits.signum().min(0)),
        }
    }

    /// Itself, if it is a whole number.
    pub fn whole(self) -> Option<i128> {
        self.floor(0).filter(|&digits| Self { digits, exponent: 0 } == self)
    }

    /// Itself, if it has no point and no exponent.
    #[inline(always)]
    pub fn as_written_whole(self) -> Option<i128> {
        (self.exponent == 0).then_some(self.digits)
    }

    pub fn negated(self) -> Self {
        Self { digits: self.digits.saturating_neg(), ..self }
    }

    /// None if the sum has too many digits.
    pub fn plus(self, other: Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent);
        Some(Self { digits: self.floor(exponent)?.checked_add(other.floor(exponent)?)?, exponent })
    }

    /// None if the product has too many digits.
    #[inline(always)]
    pub fn times(self, other: Self) -> Option<Self> {
        Some(Self { digits: product(self.digits, other.digits)?, exponent: self.exponent.checked_add(other.exponent)? })
    }

    pub const fn new(digits: i128, exponent: i32) -> Self {
        Self { digits, exponent }
    }
}

#[inline(always)]
fn product(a: i128, b: i128) -> Option<i128> {
    // This cannot overflow, which spares the slow test.
    if let (Ok(a), Ok(b)) = (i64::try_from(a), i64::try_from(b)) {
        return Some(i128::from(a) * i128::from(b));
    }
    a.checked_mul(b)
}

impl Ord for Decimal {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        match (self.floor(exponent), other.floor(exponent)) {
            (Some(own), Some(other)) => own.cmp(&other),
            (None, _) => self.digits.cmp(&0),
            (_, None) => 0.cmp(&other.digits),
        }
    }
}

impl PartialOrd for Decimal {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Decimal {
        Decimal::parse(text.as_bytes()).unwrap()
    }

    #[test]
    fn numbers_are_exact_however_they_are_written() {
        let rising = ["-1e300", "-2", "-.5", "0e99", "1e-300", "1.", "18446744073709551614", "18446744073709551615"];
        assert!(rising.is_sorted_by(|a, b| number(a) < number(b)));
        assert_eq!(number("0.1").plus(number("+2E-1")), Some(number("0.300")));
        assert_eq!((number("2.50e1").whole(), number("-2.5").whole()), (Some(25), None));
        for text in [".", "-", "1e", "e1", "1.2.3", "1,5", "0x10", "nan"] {
            assert_eq!(Cell::of(text.as_bytes()), Cell::Text(text.as_bytes()));
        }
    }
}
