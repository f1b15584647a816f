//! Tables with a delimiter between their cells. csv-core reads them, but for blocks in which every row is plain.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};
use memchr::memchr;
use wide::u8x16;

use super::blocks::{Fault, MAX_CELL, lines};
use super::records::{Field, Record, Records};
use super::value::trim;

/// How far down the header may be.
const TITLE_LINES: usize = 10;

/// The delimiter among `delimiters`, and the bytes of the title and the header. None if more of the text is needed.
pub fn find_header(text: &[u8], is_whole: bool, delimiters: &[u8]) -> Option<(u8, Range<usize>)> {
    let (mut start, mut first) = (0, None);
    for _ in 0..TITLE_LINES {
        // For each delimiter, whether it has come, and then whether a filled cell has.
        let (mut is_quoted, mut seen, mut is_blank) = (false, vec![(false, false); delimiters.len()], true);
        let mut end = None;
        for (at, &byte) in text.iter().enumerate().skip(start) {
            let is_start = || text[start..at].trim_ascii_end().last().is_none_or(|it| b"\t;,\"".contains(it));
            if byte == b'"' && (is_quoted || is_start() || text[..at].ends_with(b"\t")) {
                is_quoted = !is_quoted;
            } else if byte == b'\n' && !is_quoted {
                end = Some(at + 1);
                break;
            }
            is_blank &= byte.is_ascii_whitespace() || delimiters.contains(&byte);
            for ((has_come, is_filled), &delimiter) in seen.iter_mut().zip(delimiters) {
                let splits = byte == delimiter && !is_quoted;
                *is_filled |= *has_come && !splits && byte != b'"' && !byte.is_ascii_whitespace();
                *has_come |= splits;
            }
        }
        let line = start..end.or(is_whole.then_some(text.len()))?;
        if let Some(index) = seen.iter().position(|&(_, is_filled)| is_filled) {
            return Some((delimiters[index], line));
        }
        start = line.end;
        first = first.or((!is_blank).then_some(line));
    }
    Some((delimiters[delimiters.len() - 1], first.unwrap_or(start..start)))
}

/// Reads blocks of one table.
pub struct Separated {
    delimiter: u8,
    reader: csv_core::Reader,
    /// The cells of one record, end to end, and for each its place there and in the block.
    unquoted: Vec<u8>,
    cells: Vec<(Range<usize>, usize)>,
    /// Where each cell of a plain block starts.
    starts: Vec<u32>,
}

impl Separated {
    pub fn new(delimiter: u8) -> Self {
        let mut reader = ReaderBuilder::new().delimiter(delimiter).terminator(Terminator::Any(b'\n')).build();
        // It would drop a byte order mark from the first text that it gets.
        reader.read_field(b"\n", &mut [0]);
        Self { delimiter, reader, unquoted: Vec::new(), cells: Vec::new(), starts: Vec::new() }
    }

    /// The names in the header `text`.
    pub fn header(&mut self, text: &[u8]) -> Result<Vec<String>, Box<Fault>> {
        match str::from_utf8(text) {
            Ok(_) => self.texts(text),
            Err(error) => Err(not_text(error)),
        }
    }

    /// The cells of the record that `text` starts with, up to the last that is filled.
    pub fn texts(&mut self, text: &[u8]) -> Result<Vec<String>, Box<Fault>> {
        self.record(&[text, b"\n"].concat(), 0)?;
        Ok((0..self.filled()).map(|index| String::from_utf8_lossy(self.cell(index)).into()).collect())
    }

    /// Adds the rows of `text` to `found`. It has so many `lines` and `width` columns, of which those at `wanted` are in use.
    pub fn read(
        &mut self,
        text: &[u8],
        (lines, width): (usize, usize),
        wanted: &[usize],
        found: &mut Records,
    ) -> Result<(), Box<Fault>> {
        let Some(has_blanks) = self.split_if_plain(text, lines, width) else {
            return self.read_any(text, width, wanted, found);
        };
        let rows =
            || self.starts[..self.starts.len() - 1].chunks_exact(width).zip(self.starts[1..].chunks_exact(width));
        let records = rows().map(|(starts, ends)| starts[0]..ends[width - 1]);
        let is_blank = |bytes: Range<u32>| match &text[bytes.start as usize..bytes.end as usize] {
            row if !has_blanks => row.len() == width,
            row => {
                !row[0].is_ascii_alphanumeric()
                    && row.split(|&byte| byte == self.delimiter).all(|cell| trim(cell).is_empty())
            }
        };
        if records.clone().any(is_blank) {
            return self.read_any(text, width, wanted, found);
        }
        found.rows.extend(records.enumerate().map(|(line, bytes)| Record { line: line as u32, bytes }));
        for (column, &index) in found.columns.iter_mut().zip(wanted) {
            let cells = rows().map(|(starts, ends)| starts[index] as usize..ends[index] as usize - 1);
            match has_blanks {
                true => column.extend(cells.map(|bytes| Field::trimmed(bytes.start, text, bytes))),
                false => column.extend(cells.map(|bytes| Field::new(bytes.start, bytes))),
            }
        }
        Ok(())
    }

    /// Finds the cells of `text`, if each line has `width` of them, and none is quoted or has a decimal comma. Says
    /// whether some cell may have a blank.
    fn split_if_plain(&mut self, text: &[u8], lines: usize, width: usize) -> Option<bool> {
        if text.len() > MAX_CELL || self.delimiter == b';' && memchr(b',', text).is_some() {
            return None;
        }
        let (chunks, rest) = text.as_chunks::<64>();
        let (mut last, [mut quotes, mut blanks]) = ([b'x'; 64], [u8x16::splat(0); 2]);
        last[..rest.len()].copy_from_slice(rest);
        self.starts.clear();
        self.starts.push(0);
        for (chunk, offset) in chunks.iter().chain([&last]).zip((1..).step_by(64)) {
            let mut ends = 0_u64;
            for (index, bytes) in chunk.as_chunks::<16>().0.iter().copied().map(u8x16::from_array).enumerate() {
                let is = |byte| bytes.simd_eq(u8x16::splat(byte));
                let (is_end, shifted) = (is(self.delimiter) | is(b'\n'), bytes - u8x16::splat(b'!'));
                let is_graphic = shifted.min(u8x16::splat(b'~' - b'!')).simd_eq(shifted);
                (quotes, blanks) = (quotes | is(b'"'), blanks | !(is_graphic | is_end));
                ends |= u64::from(is_end.to_bitmask()) << (16 * index);
            }
            self.starts.extend((0..ends.count_ones()).map(|_| {
                let start: u32 = offset + ends.trailing_zeros();
                ends &= ends - 1;
                start
            }));
        }
        let is_plain = quotes.to_bitmask() == 0
            && self.starts.len() == 1 + lines * width
            && self.starts.iter().step_by(width).skip(1).all(|&start| text[start as usize - 1] == b'\n');
        is_plain.then_some(blanks.to_bitmask() != 0)
    }

    fn read_any(&mut self, text: &[u8], width: usize, wanted: &[usize], found: &mut Records) -> Result<(), Box<Fault>> {
        let (mut start, mut line) = (0, 0);
        while start < text.len() {
            let end = self.record(text, start)?;
            let (filled, count) = (self.filled(), self.cells.len());
            // A row goes by the line where it begins.
            let line_end = memchr(b'\n', &text[start..end]).map_or(end, |length| start + length);
            let on_first_line = |at: usize| if at <= line_end { at } else { start };
            if filled > width {
                let fault = Fault::new(
                    on_first_line(self.cells[filled - 1].1),
                    format!("this cell is past the last column, number {width}"),
                );
                return Err(fault.with_help("a cell that holds the delimiter needs double quotes"));
            } else if filled > 0 && count < width {
                let fault =
                    Fault::new(on_first_line(end - 1), format!("this row ends after {count} of the {width} columns"));
                return Err(fault);
            } else if filled > 0 {
                found.add_row(line, start..end);
                for (column, &index) in wanted.iter().enumerate() {
                    found.add_decoded(column, text, on_first_line(self.cells[index].1), self.cell(index));
                }
            }
            (line, start) = (line + lines(&text[start..end]), end);
        }
        Ok(())
    }

    /// Reads the record at `start` of `text`, and gives its end.
    fn record(&mut self, text: &[u8], start: usize) -> Result<usize, Box<Fault>> {
        self.unquoted.resize(self.unquoted.len().max(text.len() + 1), 0);
        self.cells.clear();
        let (mut at, mut used) = (start, 0);
        loop {
            at += text[at..].iter().take_while(|&&byte| matches!(byte, b' ' | b'\t') && byte != self.delimiter).count();
            if self.cells.is_empty() && text[at] == b'\n' {
                return Ok(at + 1);
            }
            let (result, read, written) = self.reader.read_field(&text[at..], &mut self.unquoted[used..]);
            let ReadFieldResult::Field { record_end } = result else {
                *self = Self::new(self.delimiter);
                return Err(Fault::new(at, "this quote is never closed"));
            };
            if written > MAX_CELL {
                return Err(too_long(at));
            }
            if self.delimiter == b';' {
                mend_decimal_comma(&mut self.unquoted[used..used + written]);
            }
            self.cells.push((used..used + written, at));
            (at, used) = (at + read, used + written);
            if record_end {
                return Ok(at);
            }
        }
    }

    fn cell(&self, index: usize) -> &[u8] {
        trim(&self.unquoted[self.cells[index].0.clone()])
    }

    /// How many cells there are up to the last that is filled.
    fn filled(&self) -> usize {
        (0..self.cells.len()).rfind(|&index| !self.cell(index).is_empty()).map_or(0, |index| index + 1)
    }
}

/// The fault of a table that is not UTF-8.
pub fn not_text(error: std::str::Utf8Error) -> Box<Fault> {
    Fault::new(error.valid_up_to(), "this file is not UTF-8 text").with_help("save it as UTF-8")
}

/// The fault of a cell that starts `at` and is too long.
pub fn too_long(at: usize) -> Box<Fault> {
    Fault::new(at, format!("this cell is longer than {} MiB", MAX_CELL >> 20))
}

/// Makes `1.5` of `1,5`.
fn mend_decimal_comma(cell: &mut [u8]) {
    let Some(at) = memchr(b',', cell).filter(|&at| at > 0 && at + 1 < cell.len()) else { return };
    if cell[at - 1].is_ascii_digit() && cell[at + 1].is_ascii_digit() {
        cell[at] = b'.';
        if super::value::Decimal::parse(trim(cell)).is_none() {
            cell[at] = b',';
        }
    }
}
