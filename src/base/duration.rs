//! Durations as people write them, such as `1.5ms`.

/// The units, shortest first, with their lengths in nanoseconds. Of two spellings, the later is the one to show.
const UNITS: [(&str, u64); 9] = [
    ("ns", 1),
    ("us", 1_000),
    ("μs", 1_000),
    ("µs", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("min", 60 * SECOND),
    ("h", 3_600 * SECOND),
    ("d", 86_400 * SECOND),
];

/// A second in nanoseconds.
pub const SECOND: u64 = 1_000_000_000;
/// What to say of a unit that is none.
pub const UNITS_HELP: &str = "the units are ns, us, µs, ms, s, min, h and d";

/// The length of the unit `name` in nanoseconds.
pub fn unit(name: &str) -> Option<u64> {
    UNITS.iter().find(|(known, _)| *known == name).map(|&(_, length)| length)
}

/// The nanoseconds that `text` stands for, as a numerator and a denominator. None unless it is a number and a unit.
pub fn parse(text: &str) -> Option<(u128, u128)> {
    let (number, name) = text.split_at(text.find(char::is_alphabetic)?);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    Some((digits.checked_mul(unit(name)?.into())?, 10_u128.checked_pow(fraction.len() as u32)?))
}

/// `nanoseconds` exactly, in a unit that suits it: `1.5ms`, `90min`.
pub fn show(nanoseconds: u128) -> String {
    let suits = |&&(_, length): &&(&str, u64)| {
        nanoseconds >= length.into() && (length <= SECOND || nanoseconds.is_multiple_of(length.into()))
    };
    let &(name, length) = UNITS.iter().rev().find(suits).unwrap_or(&("s", SECOND));
    let (whole, rest) = (nanoseconds / u128::from(length), nanoseconds % u128::from(length));
    let fraction = format!(".{rest:00$}", length.ilog10() as usize);
    format!("{whole}{}{name}", fraction.trim_end_matches('0').trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_shown_as_it_is_read() {
        for text in ["0s", "7ns", "1.5ms", "20µs", "1.000001s", "61s", "90min", "3d"] {
            let (above, below) = parse(text).unwrap();
            assert_eq!(show(above / below), text);
        }
        assert!(["5", "ms", "5 ms", "5m", "-1s", "1.2.3s"].iter().all(|text| parse(text).is_none()));
    }
}
