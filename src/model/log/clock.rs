//! From times as they are written to ticks, and back.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::value::Decimal;
use crate::base::duration::{self, SECOND};

/// Times are told apart down to 10^-18 s, which has room for all that a float prints.
const FINER: i128 = 1_000_000_000;
const FINER_DIGITS: i32 = 9;

/// A time, exactly and in ticks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    pub exact: i128,
    pub tick: i128,
}

/// How the times of one log are counted.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The nanoseconds of 1 in the column; none if that is not known, and then it is one tick.
    pub unit: Option<u64>,
    /// The nanoseconds of a tick.
    pub tick: Option<u64>,
    /// Whether a time may lie between two ticks.
    pub rounds: bool,
    /// Whether times are shown as dates.
    pub has_dates: bool,
}

/// The last date that was read, but for its seconds. The next one is likely to be in the same minute.
#[derive(Default)]
pub struct Minute {
    start: Option<[u8; MINUTE]>,
    zone: Vec<u8>,
    seconds: i64,
}

/// The length of a date up to its minute.
const MINUTE: usize = "2024-01-31T23:59".len();

/// Whether `text` is written as an integer.
#[inline]
pub fn is_integer(text: &[u8]) -> bool {
    text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text).iter().all(u8::is_ascii_digit)
}

/// Whether `text` starts as a date does.
#[inline]
pub fn is_date(text: &[u8]) -> bool {
    matches!(text, [_, _, _, _, b'-', _, _, b'-', ..])
}

impl Clock {
    /// The time that `text` stands for, or what is wrong with it and what to do about that. Unless it `wants_tick`, that
    /// may be left at 0, which spares a division.
    #[inline(always)]
    pub fn read(
        &self,
        text: &[u8],
        minute: &mut Minute,
        wants_tick: bool,
    ) -> Result<Moment, (&'static str, &'static str)> {
        const FORMS: &str = "a time is a number, or a date such as 2024-01-31T23:59:58.5+01:00";
        let exact = if is_date(text) {
            minute.read(text).ok_or(("is no date", FORMS))?
        } else {
            let number = Decimal::parse(text).ok_or(("is no time", FORMS))?;
            let unit = Decimal::new(self.unit.unwrap_or(1).into(), 0);
            let exact = number.times(unit).and_then(|it| it.floor(-FINER_DIGITS));
            let exact = exact.ok_or(("is too large for a time", FORMS))?;
            if let Some(tick) = number.as_written_whole().filter(|_| self.unit == self.tick) {
                return Ok(Moment { exact, tick });
            }
            exact
        };
        if self.rounds && !wants_tick {
            return Ok(Moment { exact, tick: 0 });
        }
        let length = i128::from(self.tick.unwrap_or(1)) * FINER;
        let tick = if exact >= 0 { (exact as u128 / length as u128) as i128 } else { exact.div_euclid(length) };
        if !self.rounds && tick * length != exact {
            return Err(("is no whole number of ticks", "say with --tick what to round times to, as in `--tick 1ms`"));
        }
        Ok(Moment { exact, tick })
    }

    /// The start of `tick`, as the log writes times.
    pub fn show(&self, tick: i128) -> String {
        let Some(length) = self.tick else { return tick.to_string() };
        let (time, second) = (tick * i128::from(length), i128::from(SECOND));
        if let Some(date) = Timestamp::from_nanosecond(time).ok().filter(|_| self.has_dates) {
            return date.to_string();
        }
        let (sign, size) = (if time < 0 { "-" } else { "" }, time.abs());
        if self.unit != Some(SECOND) || length >= SECOND {
            return format!("{sign}{}", duration::show(size as u128));
        }
        let places = (1..9).find(|places| length.is_multiple_of(10_u64.pow(9 - places))).unwrap_or(9);
        format!("{sign}{}.{:02$}s", size / second, size % second / 10_i128.pow(9 - places), places as usize)
    }
}

impl Minute {
    #[inline(always)]
    fn read(&mut self, text: &[u8]) -> Option<i128> {
        let Some((start, rest)) = text.split_first_chunk::<MINUTE>() else {
            return Some(i128::from(since_1970(text, b"")?) * i128::from(SECOND) * FINER);
        };
        let (seconds, zone) = match rest {
            [b':', tens @ b'0'..=b'5', ones @ b'0'..=b'9', after @ ..] => {
                let (mut fraction, mut place, mut zone) = (0, SECOND * SECOND, after);
                if let [b'.', digits @ ..] = after {
                    zone = digits;
                    while let [digit @ b'0'..=b'9', rest @ ..] = zone {
                        (place, zone) = (place / 10, rest);
                        fraction += place * u64::from(digit - b'0');
                    }
                }
                (
                    i128::from((tens - b'0') * 10 + (ones - b'0')) * i128::from(SECOND) * FINER + i128::from(fraction),
                    zone,
                )
            }
            _ => (0, rest),
        };
        if self.start != Some(*start) || !self.zone.iter().eq(zone) {
            *self = Self { seconds: since_1970(start, zone)?, start: Some(*start), zone: zone.into() };
        }
        Some(i128::from(self.seconds) * i128::from(SECOND) * FINER + seconds)
    }
}

/// The seconds from 1970 to `date` in `zone`, which is empty, `Z`, or like `+01`, `+0130` or `+01:30`.
#[cold]
fn since_1970(date: &[u8], zone: &[u8]) -> Option<i64> {
    let pair = |digits: &[u8]| match *digits {
        [] => Some(0),
        [tens @ b'0'..=b'5', ones @ b'0'..=b'9'] => Some(i32::from(tens - b'0') * 10 + i32::from(ones - b'0')),
        _ => None,
    };
    let offset = match zone {
        [] | [b'Z'] => 0,
        [sign @ (b'+' | b'-'), tens, ones, minutes @ ..] if minutes != b":" => {
            let size = pair(&[*tens, *ones])? * 3600 + pair(minutes.strip_prefix(b":").unwrap_or(minutes))? * 60;
            if *sign == b'-' { -size } else { size }
        }
        _ => return None,
    };
    if !matches!(date, [_, _, _, _, _, _, _, _, _, _] | [.., b':', _, _]) {
        return None;
    }
    let date: DateTime = str::from_utf8(date).ok()?.parse().ok()?;
    Some(Offset::from_seconds(offset).ok()?.to_timestamp(date).ok()?.as_second())
}
