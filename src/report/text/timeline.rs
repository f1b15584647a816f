//! A run as a timeline: states across, and what holds in them down.

use anstyle::Style;

use crate::base::Run;
use crate::evidence::Interval;
use crate::model::{Model, Value};
use crate::report::style::{ACCENT, FAINT, clip, pad, paint, width};
use crate::report::tracks::{Cell, Track};
use crate::report::view::{brief, index_at};

const MAX_LABEL: usize = 24;
const MAX_VALUE: usize = 12;

/// A stretch that is marked under the timeline.
#[derive(Clone, Copy)]
pub(super) struct Bracket {
    pub label: &'static str,
    pub interval: Interval,
    pub style: Style,
}

pub(super) struct Timeline<'a> {
    pub run: &'a Run,
    /// If the names of the states are to head the columns: the model that has them, and the width of the widest.
    pub names: Option<(&'a Model, usize)>,
    rows: Vec<Track<'a>>,
    brackets: Vec<Bracket>,
    /// The width of the widest name or value.
    widest: usize,
}

impl<'a> Timeline<'a> {
    pub fn new(run: &'a Run, names: Option<(&'a Model, usize)>, rows: Vec<Track<'a>>, brackets: Vec<Bracket>) -> Self {
        let widest = |row: &Track| {
            let values = (0..run.states.len()).filter_map(|index| row.at(run, index));
            let texts = values.take_while(|value| !matches!(value, Value::Bool(_)));
            texts.map(|value| width(&clip(value, MAX_VALUE))).max()
        };
        let widest = rows.iter().filter_map(widest).chain(names.map(|(_, widest)| widest)).max().unwrap_or(0);
        Self { run, names, rows, brackets, widest }
    }

    /// Whether it has more to show than the time.
    pub fn has_rows(&self) -> bool {
        self.names.is_some() || !self.rows.is_empty()
    }

    /// How many columns surely fit in a band that is `room` wide, when `last` is the last position.
    pub fn columns_in(&self, room: usize, last: usize) -> usize {
        (room.saturating_sub(self.label_width()) / (self.cell_width(last) + 1)).max(4)
    }

    /// Draws `columns`, in as many bands as it takes.
    pub fn draw(&self, columns: &[Interval], room: usize) -> Vec<String> {
        let last = columns.last().map_or(0, |column| column.1);
        let (bands, cell) = (columns.len().div_ceil(self.columns_in(room, last)), self.cell_width(last));
        let bands = columns.chunks(columns.len().div_ceil(bands)).map(|band| self.band(band, cell));
        let mut lines = bands.collect::<Vec<_>>().join(&String::new());
        let varies = |&column: &Interval| {
            column.0 < column.1 && self.rows.iter().any(|row| row.over(self.run, column) == Cell::Sometimes)
        };
        if columns.iter().any(varies) {
            lines.push(paint(FAINT, "(▒ true in some of the states that are left out)"));
        }
        lines
    }

    fn label_width(&self) -> usize {
        let labels = self.rows.iter().map(|row| row.label()).chain(self.brackets.iter().map(|bracket| bracket.label));
        labels.map(width).fold("state".len(), usize::max).min(MAX_LABEL) + 1
    }

    fn cell_width(&self, last: usize) -> usize {
        self.widest.max(brief(&self.run.time(last)).len())
    }

    fn band(&self, columns: &[Interval], cell: usize) -> Vec<String> {
        let label_width = self.label_width();
        let line = |label: &str, style: Style, draw: &dyn Fn(Interval) -> String| {
            let cells: String = columns.iter().map(|&column| draw(column)).collect();
            format!("{} {}", pad(&paint(style, clip(label, label_width - 1)), label_width), cells.trim_end())
        };
        let heading = |(start, end): Interval, text: &str| pad(if start == end { text } else { "…" }, cell + 1);
        let mut lines =
            vec![line("time", FAINT, &|column| heading(column, &paint(FAINT, brief(&self.run.time(column.0)))))];
        if let Some((model, _)) = self.names {
            lines.push(line("state", FAINT, &|column| {
                heading(column, &clip(model.describe(&self.run.states[index_at(self.run, column.0)]), cell))
            }));
        }
        for row in &self.rows {
            lines.push(line(row.label(), Style::new(), &|column| match row.over(self.run, column) {
                Cell::Value(Value::Bool(true)) => paint(ACCENT, "█".repeat(cell)) + " ",
                Cell::Value(Value::Bool(false)) => pad(&paint(FAINT, "·"), cell + 1),
                Cell::Value(value) => {
                    let before = column.0.checked_sub(1).map(|before| row.over(self.run, (before, before)));
                    let is_same = matches!(before, Some(Cell::Value(old)) if old == value);
                    pad(&paint(if is_same { FAINT } else { ACCENT }, clip(value, cell)), cell + 1)
                }
                Cell::Sometimes => paint(ACCENT, "▒".repeat(cell)) + " ",
                Cell::Varies => pad("…", cell + 1),
                Cell::Empty => " ".repeat(cell + 1),
            }));
        }
        let (first, last) = (columns[0].0, columns[columns.len() - 1].1);
        for &Bracket { label, interval: (start, end), style } in &self.brackets {
            let draw = |(from, to): Interval| match (from <= start, end <= to) {
                _ if to < start || end < from => " ".repeat(cell + 1),
                (true, true) if cell == 1 => paint(style, "^"),
                (true, true) => paint(style, format_args!("└{}┘", "─".repeat(cell - 2))),
                (true, false) => paint(style, format_args!("└{}", "─".repeat(cell))),
                (false, true) => paint(style, format_args!("{}┘", "─".repeat(cell - 1))),
                (false, false) => paint(style, "─".repeat(cell + 1)),
            };
            if start <= last && first <= end {
                lines.push(line(label, style, &draw));
            }
        }
        lines
    }
}
