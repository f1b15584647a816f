//! From a block to its rows. This is the part of a pass that needs no earlier block, so it runs on many threads.

use std::ops::Range;

use memchr::memchr_iter;

use super::blocks::{Block, Fault, MAX_LINE, lines};
use super::clock::{Minute, Moment, is_integer};
use super::definition::Log;
use super::events::{Change, Line, Phase, Task};
use super::json_lines::JsonLines;
use super::separated::{Record, Separated, not_text};
use crate::base::HashSet;

/// How many values of a column are remembered as being unlike a text that it is compared with.
const UNLIKE: usize = 1 << 10;

/// A row of a table, or several in a row with the same atoms.
pub struct Row {
    /// How many lines of the block come before it.
    pub line: u32,
    pub bytes: Range<u32>,
    pub count: u32,
    pub time: Moment,
}

/// A task, with the bytes of its command in the block.
pub type Named = (u64, Range<u32>);

/// What a row of a trace does. Each but the last two has its CPU.
pub enum Action {
    Switch(u64, Named, Option<Phase>, Named),
    Wake(u64, Named),
    Nothing(u64),
    /// Without a CPU, it has no time either.
    Loss(Option<u64>),
    /// No row, but the header of a trace whose oldest events were overwritten.
    Overwritten,
}

/// How near a column has come to a text that it is compared with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Likeness {
    #[default]
    Unlike,
    Near(String),
    Equal,
}

/// A block with its rows.
#[derive(Default)]
pub struct Batch {
    pub block: Block,
    pub lines: u64,
    pub rows: Vec<Row>,
    /// For each row of a trace.
    pub actions: Vec<Action>,
    /// The letter of each row of a table.
    pub letters: Vec<u64>,
    /// The cells that a player needs of each row, end to end: all that are in use, or the key, or none.
    cells: Vec<u8>,
    ends: Vec<u32>,
    /// What is wrong after the last of the rows.
    pub fault: Option<Box<Fault>>,
    /// What it adds to the schema.
    pub keys: Vec<String>,
    pub has_fractions: bool,
    pub first_time: Option<Vec<u8>>,
    /// For each text that a column is compared with.
    pub likenesses: Vec<Likeness>,
}

impl Batch {
    /// The cell of this number among those that are kept.
    #[inline]
    pub fn cell(&self, index: usize) -> &[u8] {
        &self.cells[self.ends[index] as usize..self.ends[index + 1] as usize]
    }

    #[inline]
    fn keep(&mut self, cell: &[u8]) {
        self.cells.extend_from_slice(cell);
        self.ends.push(self.cells.len() as u32);
    }
}

/// Reads the blocks that one thread gets.
#[derive(Default)]
pub struct Parser {
    separated: Option<Separated>,
    json: JsonLines,
    minute: Minute,
    /// The texts that a column has not been seen to equal, by their numbers, each with some values unlike it.
    unmet: Option<Vec<(usize, HashSet<Box<[u8]>>)>>,
}

impl Parser {
    /// Finds the rows in the block of `batch`. If it `merges`, a row that changes nothing may be left out.
    pub fn parse(&mut self, log: &Log, batch: &mut Batch, merges: bool) {
        let block = std::mem::take(&mut batch.block);
        let text = block.text();
        batch.rows.clear();
        batch.actions.clear();
        batch.letters.clear();
        batch.cells.clear();
        batch.ends.splice(.., [0]);
        batch.likenesses.splice(.., log.atoms.literals.iter().map(|_| Likeness::Unlike));
        (batch.lines, batch.has_fractions, batch.first_time) = (lines(text) as u64, false, None);
        let result = if block.is_cut {
            let fault = Fault::new(0, format!("this line is longer than {} MiB", MAX_LINE >> 20));
            Err(if batch.lines > 1 { fault.with_help("is a quote in it never closed?") } else { fault })
        } else if log.is_trace() {
            self.trace(log, text, batch)
        } else if let Err(error) = str::from_utf8(text) {
            Err(not_text(error))
        } else {
            self.table(log, text, batch, merges)
        };
        (batch.fault, batch.keys, batch.block) = (result.err(), std::mem::take(&mut self.json.news), block);
    }

    fn table(&mut self, log: &Log, text: &[u8], batch: &mut Batch, merges: bool) -> Result<(), Box<Fault>> {
        let (atoms, words, needs_memory) = (&log.atoms, log.atoms.words(), log.needs_memory());
        let merges = merges && !needs_memory && log.key.is_none() && words == 1;
        let unmet =
            self.unmet.get_or_insert_with(|| (0..atoms.literals.len()).map(|it| (it, HashSet::default())).collect());
        let minute = &mut self.minute;
        let take = |Record { line, bytes, cells }: Record| {
            let misfit = |column: usize, complaint: &str, help| {
                let (name, cell) = (log.column_name(column), String::from_utf8_lossy(cells[column]));
                let cell = if cell.is_empty() { "an empty cell".into() } else { format!("`{cell:.60}`") };
                Fault::new(column, format!("{cell} in the column `{name}` {complaint}")).with_help(help)
            };
            let mut word = 0;
            for (index, entry) in atoms.entries.iter().enumerate() {
                if index % 64 == 0 && index > 0 {
                    batch.letters.push(std::mem::take(&mut word));
                }
                let holds = entry.test.holds(cells, false).map_err(|it| misfit(it.column, it.complaint, it.help))?;
                word |= u64::from(holds) << (index % 64);
            }
            if !unmet.is_empty() {
                compare_literals(log, cells, unmet, &mut batch.likenesses);
            }
            let mut time = Moment::default();
            if let Some(column) = log.time {
                let cell = cells[column];
                batch.has_fractions = batch.has_fractions || !is_integer(cell);
                if batch.first_time.is_none() {
                    batch.first_time = Some(cell.into());
                }
                if let Some(clock) = log.clock.as_ref().filter(|_| log.key.is_none_or(|key| !cells[key].is_empty())) {
                    time = clock.read(cell, minute).map_err(|(complaint, help)| misfit(column, complaint, help))?;
                }
            }
            let mut count = 1;
            match (&mut batch.rows[..], &batch.letters[..]) {
                ([.., last], &[.., above]) if merges && log.clock.is_none() && above == word => {
                    last.count += 1;
                    return Ok(());
                }
                // Of rows alike, the last stays as well as the first, since the time must not go back from it.
                ([.., first, last], &[.., higher, above])
                    if merges
                        && higher == word
                        && above == word
                        && first.time.exact <= last.time.exact
                        && last.time.exact <= time.exact =>
                {
                    count += last.count;
                    batch.rows.pop();
                }
                _ => batch.letters.push(word),
            }
            batch.rows.push(Row { line: line as u32, bytes: bytes.start as u32..bytes.end as u32, count, time });
            match log.key {
                _ if needs_memory => cells.iter().for_each(|cell| batch.keep(cell)),
                Some(key) => batch.keep(cells[key]),
                None => {}
            }
            Ok(())
        };
        let names = Vec::from_iter((0..atoms.columns.values().len()).map(|column| log.column_name(column)));
        match log.framing.delimiter {
            None => self.json.read(text, &names, take),
            Some(delimiter) => {
                let wanted =
                    Vec::from_iter(names.iter().filter_map(|name| log.header.iter().position(|own| own == name)));
                self.separated.get_or_insert_with(|| Separated::new(delimiter)).read(
                    text,
                    log.header.len(),
                    &wanted,
                    take,
                )
            }
        }
    }

    fn trace(&mut self, log: &Log, text: &[u8], batch: &mut Batch) -> Result<(), Box<Fault>> {
        let offset = |part: &[u8]| part.as_ptr().addr() - text.as_ptr().addr();
        let named = |Task { pid, command }| (pid, offset(command) as u32..(offset(command) + command.len()) as u32);
        let mut start = 0;
        for (line, end) in memchr_iter(b'\n', text).enumerate() {
            let (bytes, mut time) = (std::mem::replace(&mut start, end + 1)..end + 1, Moment::default());
            let action = match Line::parse(&text[bytes.start..end]) {
                None => continue,
                Some(Line::Loss) => Action::Loss(None),
                Some(Line::Overwritten) => Action::Overwritten,
                Some(Line::Event(event)) => {
                    batch.first_time.get_or_insert_with(|| event.time.into());
                    if let Some(clock) = &log.clock {
                        let fault = |(complaint, _)| Fault::new(offset(event.time), format!("this {complaint}"));
                        time = clock.read(event.time, &mut self.minute).map_err(fault)?;
                    }
                    match event.change() {
                        _ if event.cpu > i32::MAX as u64 => {
                            return Err(Fault::new(bytes.start, "no CPU has so high a number"));
                        }
                        Some(Change::Switch(from, phase, to)) => {
                            Action::Switch(event.cpu, named(from), phase, named(to))
                        }
                        Some(Change::Wake(task)) => Action::Wake(event.cpu, named(task)),
                        Some(Change::Loss) => Action::Loss(Some(event.cpu)),
                        Some(Change::Nothing) => Action::Nothing(event.cpu),
                        None => {
                            let message = format!(
                                "this {} is cut short, or in an unknown form",
                                String::from_utf8_lossy(event.name)
                            );
                            return Err(Fault::new(offset(event.name), message));
                        }
                    }
                }
            };
            batch.rows.push(Row { line: line as u32, bytes: bytes.start as u32..bytes.end as u32, count: 1, time });
            batch.actions.push(action);
        }
        Ok(())
    }
}

/// Notes how near `cells` come to the texts that are still `unmet`.
fn compare_literals(log: &Log, cells: &[&[u8]], unmet: &mut Vec<(usize, HashSet<Box<[u8]>>)>, found: &mut [Likeness]) {
    unmet.retain_mut(|(index, unlike)| {
        let literal = &log.atoms.literals[*index];
        let (cell, close) = (cells[literal.column], literal.text.len().div_ceil(4).min(2));
        if cell == literal.text.as_bytes() {
            found[*index] = Likeness::Equal;
            return false;
        }
        // A column of so many values is no list of names, and comparing with each would take longer than the check.
        if !cell.is_empty()
            && cell.len().abs_diff(literal.text.len()) <= close
            && unlike.len() < UNLIKE
            && !unlike.contains(cell)
        {
            let value = String::from_utf8_lossy(cell);
            if strsim::osa_distance(&value.to_lowercase(), &literal.text.to_lowercase()) > close {
                unlike.insert(cell.into());
            } else if found[*index] == Likeness::Unlike {
                found[*index] = Likeness::Near(value.into());
            }
        }
        true
    });
}
