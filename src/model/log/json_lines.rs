//! Tables with a JSON object on each line.
//!
//! serde_json reads a line, and what stands between its values is kept as a shape. Most lines of a log have one of a
//! few shapes, and for those only the values are looked at.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use memchr::memchr;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use wide::u8x16;

use super::blocks::{Fault, MAX_CELL};
use super::records::{Field, Records};
use super::separated::too_long;
use super::value::trim;
use crate::base::HashSet;

/// How many shapes are kept.
const SHAPES: usize = 8;
/// How deep objects may nest.
const MAX_DEPTH: usize = 64;

/// The keys and values of an object, as they are written.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// A value that is no object, under its full name.
pub struct Leaf<'a> {
    pub name: String,
    pub text: Cow<'a, str>,
    /// Its bytes in the line.
    bytes: Range<usize>,
}

/// The leaves of the object that `line` is.
pub fn leaves(line: &str) -> Result<Vec<Leaf<'_>>, Box<Fault>> {
    fn collect<'a>(
        line: &str,
        object: &'a str,
        path: &str,
        depth: usize,
        found: &mut Vec<Leaf<'a>>,
    ) -> Result<(), Box<Fault>> {
        let offset = |part: &str| part.as_ptr().addr() - line.as_ptr().addr();
        let fault = |part: &str, error: serde_json::Error| {
            let reason = error.to_string();
            let reason = reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason);
            let at = line.floor_char_boundary(offset(part) + error.column().saturating_sub(1));
            Fault::new(at, format!("this line is no JSON object: {reason}"))
        };
        if depth > MAX_DEPTH {
            return Err(Fault::new(offset(object), format!("objects nest more than {MAX_DEPTH} deep")));
        }
        for (key, value) in serde_json::from_str::<Members>(object).map_err(|error| fault(object, error))?.0 {
            let (name, raw) = (format!("{path}{key}"), value.get());
            let text = match raw.as_bytes()[0] {
                b'{' => {
                    collect(line, raw, &(name + "."), depth + 1, found)?;
                    continue;
                }
                _ if raw.len() > MAX_CELL => return Err(too_long(offset(raw))),
                b'"' => Cow::Owned(serde_json::from_str(raw).map_err(|error| fault(raw, error))?),
                b'n' => Cow::Borrowed(""),
                _ => Cow::Borrowed(raw),
            };
            found.push(Leaf { name, text, bytes: offset(raw)..offset(raw) + raw.len() });
        }
        Ok(())
    }
    let mut found = Vec::new();
    collect(line, line, "", 0, &mut found).map(|()| found)
}

/// What stands before a value, or after the last.
struct Gap {
    text: Box<[u8]>,
    /// Its first bytes, to be compared at once, and a bit for each of those that count.
    start: (u8x16, u32),
}

impl Gap {
    fn new(text: &[u8]) -> Self {
        let start = std::array::from_fn(|index| text.get(index).copied().unwrap_or(0));
        Self { text: text.into(), start: (u8x16::from_array(start), (1 << text.len().min(16)) - 1) }
    }

    /// Where it ends, if `text` has it `at` that place.
    #[inline(always)]
    fn pass(&self, text: &[u8], at: usize) -> Option<usize> {
        let is_there = match text[at..].first_chunk() {
            Some(&bytes) if self.text.len() <= 16 => {
                u8x16::from_array(bytes).simd_eq(self.start.0).to_bitmask() & self.start.1 == self.start.1
            }
            _ => text[at..].starts_with(&self.text),
        };
        is_there.then_some(at + self.text.len())
    }
}

/// A line but for its values.
struct Shape {
    /// What stands before each value, and its column if that is in use.
    values: Vec<(Gap, Option<usize>)>,
    end: Gap,
    /// The columns in use that it lacks.
    missing: Vec<usize>,
}

impl Shape {
    /// The end of the line `at` that place, if it has this shape and plain values. Adds its cells to `columns`, and
    /// otherwise perhaps some of them.
    #[inline(always)]
    fn read(&self, text: &[u8], mut at: usize, columns: &mut [Vec<Field>]) -> Option<usize> {
        self.missing.iter().for_each(|&column| columns[column].push(Field::new(at, at..at)));
        for (gap, column) in &self.values {
            let (start, inside);
            start = gap.pass(text, at)?;
            (inside, at) = plain_value(text, start)?;
            match *column {
                Some(column) if inside.start == start => columns[column].push(Field::new(start, inside)),
                Some(column) => columns[column].push(Field::trimmed(start, text, inside)),
                None => {}
            }
        }
        self.end.pass(text, at)
    }
}

/// The bytes of the text, and the end, of the value at `start`, unless it is a list, has an escape or is malformed.
#[inline(always)]
fn plain_value(text: &[u8], start: usize) -> Option<(Range<usize>, usize)> {
    // The first place from `at` on where `stops` says so.
    #[inline(always)]
    fn scan(text: &[u8], mut at: usize, stops: impl Fn(u8x16) -> u32) -> Option<usize> {
        loop {
            match stops(u8x16::from_array(*text.get(at..)?.first_chunk()?)) {
                0 => at += 16,
                found => return Some(at + found.trailing_zeros() as usize),
            }
        }
    }
    let at_most = |bytes: u8x16, most| bytes.min(u8x16::splat(most)).simd_eq(bytes);
    let digits =
        |at| scan(text, at, |it| at_most(it - u8x16::splat(b'0'), 9).to_bitmask() ^ 0xffff).filter(|&end| end > at);
    let word: [u8; 8] = *text[start..].first_chunk()?;
    let end = match word[0] {
        b'"' => {
            let is = |bytes: u8x16, byte| bytes.simd_eq(u8x16::splat(byte));
            let end = scan(text, start + 1, |it| (is(it, b'"') | is(it, b'\\') | at_most(it, 0x1f)).to_bitmask())?;
            return (text[end] == b'"').then(|| (start + 1..end, end + 1));
        }
        b'-' | b'0'..=b'9' => {
            let first = start + usize::from(word[0] == b'-');
            let end = digits(first).filter(|&end| end == first + 1 || text[first] != b'0')?;
            if text[end] == b'.' { digits(end + 1)? } else { end }
        }
        _ => {
            // Which of the two comes is often a coin toss, so this does not branch on it.
            let starts = |with: &[u8; 8], length: u32| {
                (u64::from_le_bytes(word) ^ u64::from_le_bytes(*with)) << (64 - 8 * length) == 0
            };
            let is_false = starts(b"false   ", 5);
            if u8::from(starts(b"true    ", 4)) + u8::from(is_false) == 0 {
                return word.starts_with(b"null").then_some((start..start, start + 4));
            }
            start + 4 + usize::from(is_false)
        }
    };
    Some((start..end, end))
}

/// Reads blocks of one table.
#[derive(Default)]
pub struct JsonLines {
    /// The most recent first.
    shapes: Vec<Shape>,
    names: HashSet<String>,
    /// The names that are new since this was last emptied.
    pub news: Vec<String>,
}

impl JsonLines {
    /// Adds the rows of `text` to `found`, in which the columns `wanted` are in use.
    pub fn read(&mut self, text: &[u8], wanted: &[&str], found: &mut Records) -> Result<(), Box<Fault>> {
        let (mut start, mut line) = (0, 0);
        while start < text.len() {
            let shapes = if text.len() > MAX_CELL { &[] } else { &self.shapes[..] };
            let known = shapes.iter().find_map(|shape| {
                let end = shape.read(text, start, &mut found.columns);
                if end.is_none() {
                    found.columns.iter_mut().for_each(|column| column.truncate(found.rows.len()));
                }
                end
            });
            start = match known {
                Some(end) => {
                    found.add_row(line, start..end);
                    end
                }
                None => self.read_any(text, start, line, wanted, found)?,
            };
            line += 1;
        }
        Ok(())
    }

    /// Reads the line at `start`, and gives its end.
    #[cold]
    fn read_any(
        &mut self,
        block: &[u8],
        start: usize,
        line: usize,
        wanted: &[&str],
        found: &mut Records,
    ) -> Result<usize, Box<Fault>> {
        let end = memchr(b'\n', &block[start..]).map_or(block.len(), |length| start + length + 1);
        let (text, in_block) =
            (&block[start..end], |fault: Box<Fault>| Box::new(Fault { at: start + fault.at, ..*fault }));
        if trim(text).is_empty() {
            return Ok(end);
        }
        let object = String::from_utf8_lossy(text.trim_ascii_end());
        let leaves = leaves(&object).map_err(in_block)?;
        let (mut used, mut values, mut at) = (vec![None; wanted.len()], Vec::new(), 0);
        for leaf in &leaves {
            let column = wanted.iter().position(|name| *name == leaf.name);
            if column.is_some_and(|column| used[column].replace(leaf).is_some()) {
                return Err(Fault::new(start + leaf.bytes.start, format!("two columns are named `{}`", leaf.name)));
            }
            if !self.names.contains(&leaf.name) {
                self.names.insert(leaf.name.clone());
                self.news.push(leaf.name.clone());
            }
            values.push((Gap::new(&text[at..leaf.bytes.start]), column));
            at = leaf.bytes.end;
        }
        let missing = (0..wanted.len()).filter(|&column| used[column].is_none()).collect();
        let shape = Shape { values, end: Gap::new(&text[at..]), missing };
        let gaps = |shape: &Shape| {
            Vec::from_iter(shape.values.iter().map(|(gap, _)| gap.text.clone()).chain([shape.end.text.clone()]))
        };
        if self.shapes.first().is_none_or(|first| gaps(first) != gaps(&shape)) {
            self.shapes.truncate(SHAPES - 1);
            self.shapes.insert(0, shape);
        }
        found.add_row(line, start..end);
        for (column, leaf) in used.iter().enumerate() {
            let (at, text) = leaf.map_or((0, ""), |leaf| (leaf.bytes.start, leaf.text.trim()));
            found.add_decoded(column, block, start + at, text.as_bytes());
        }
        Ok(end)
    }
}
