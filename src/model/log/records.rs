//! The rows of one block, with the cells of a table column by column, so that each atom is one tight loop.

use std::ops::Range;

use super::atoms::Cells;
use super::value::trim;

/// Where a row is in its block.
#[derive(Clone)]
pub struct Record {
    /// How many lines come before it.
    pub line: u32,
    pub bytes: Range<u32>,
}

/// Where a cell is written in its block, and the bytes of its text. Past the block's end, those are among the decoded.
#[derive(Clone, Copy)]
pub struct Field {
    pub at: u32,
    start: u32,
    end: u32,
}

impl Field {
    /// The cell that is written `at` that place, and is just `bytes` of the block.
    #[inline(always)]
    pub fn new(at: usize, bytes: Range<usize>) -> Self {
        Self { at: at as u32, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// The cell that is `bytes` of `text`, less any blanks.
    #[inline(always)]
    pub fn trimmed(at: usize, text: &[u8], bytes: Range<usize>) -> Self {
        let is_graphic = |at: usize| text.get(at).is_some_and(u8::is_ascii_graphic);
        if is_graphic(bytes.start) & is_graphic(bytes.end.wrapping_sub(1)) {
            return Self::new(at, bytes);
        }
        let cell = trim(&text[bytes]);
        let start = cell.as_ptr().addr() - text.as_ptr().addr();
        Self::new(at, start..start + cell.len())
    }
}

/// What a reader has found in a block.
#[derive(Default)]
pub struct Records {
    pub rows: Vec<Record>,
    /// For each column in use, the cell of each row.
    pub columns: Vec<Vec<Field>>,
    /// The texts of cells that are not as they are written.
    decoded: Vec<u8>,
}

impl Records {
    /// Empties it, for so many `columns`.
    pub fn reset(&mut self, columns: usize) {
        self.rows.clear();
        self.decoded.clear();
        self.columns.resize(columns, Vec::new());
        self.columns.iter_mut().for_each(Vec::clear);
    }

    #[inline(always)]
    pub fn add_row(&mut self, line: usize, bytes: Range<usize>) {
        self.rows.push(Record { line: line as u32, bytes: bytes.start as u32..bytes.end as u32 });
    }

    /// Gives `column` one more cell, which is written `at` that place of `block` and reads as `text`.
    pub fn add_decoded(&mut self, column: usize, block: &[u8], at: usize, text: &[u8]) {
        let start = block.len() + self.decoded.len();
        self.decoded.extend_from_slice(text);
        self.columns[column].push(Field::new(at, start..start + text.len()));
    }
}

/// [`Records`] with the text of their block.
#[derive(Clone, Copy)]
pub struct Sheet<'a>(pub &'a Records, pub &'a [u8]);

impl<'a> Sheet<'a> {
    #[inline(always)]
    pub fn cell(self, row: usize, column: usize) -> &'a [u8] {
        self.text(self.0.columns[column][row])
    }

    #[inline(always)]
    pub fn text(self, Field { start, end, .. }: Field) -> &'a [u8] {
        let (start, end, length) = (start as usize, end as usize, self.1.len());
        self.1.get(start..end).unwrap_or_else(|| &self.0.decoded[start - length..end - length])
    }

    /// What [`packed`] makes of the text of `field`, with no branch on its length.
    #[inline(always)]
    pub fn packed(self, field: Field) -> u128 {
        const MASKS: [u128; 16] = {
            let (mut masks, mut length) = ([0; 16], 1);
            while length < masks.len() {
                masks[length] = masks[length - 1] << 8 | 0xff;
                length += 1;
            }
            masks
        };
        let length = (field.end - field.start) as usize;
        match (self.1.get(field.start as usize..).and_then(<[u8]>::first_chunk), MASKS.get(length)) {
            (Some(&bytes), Some(mask)) => u128::from_le_bytes(bytes) & mask | (length as u128) << 120,
            _ => packed(self.text(field)),
        }
    }
}

/// What [`packed`] gives for every text of more than 15 bytes.
pub const LONG: u128 = u128::MAX;

/// A short text as one number.
pub const fn packed(text: &[u8]) -> u128 {
    if text.len() > 15 {
        return LONG;
    }
    let mut bytes = [0; 16];
    bytes.split_at_mut(text.len()).0.copy_from_slice(text);
    bytes[15] = text.len() as u8;
    u128::from_le_bytes(bytes)
}

/// One row, which is followed by itself.
impl Cells for (Sheet<'_>, usize) {
    #[inline(always)]
    fn text(&self, column: usize, _: bool) -> &[u8] {
        self.0.cell(self.1, column)
    }
}
