//! A plan in text: a row of bars for each timeline. Bars are to scale, as far as their names leave room.

use std::ops::Range;

use anstyle::Style;

use super::page::Text;
use super::timeline::Bracket;
use crate::base::Run;
use crate::model::Lane;
use crate::report::bars::{cuts, lanes};
use crate::report::style::{ACCENT, FAINT, clip, counted, pad, paint, width};

const MAX_NAME: usize = 20;
/// The most columns that a tick takes for the sake of scale.
const MAX_SCALE: usize = 3;
/// Of more bands, only those with an end of the plan or of the marked interval are drawn.
const MAX_BANDS: usize = 6;

struct Chart<'a> {
    lanes: Vec<Lane<'a>>,
    marked: Option<Bracket>,
    /// The columns for the names of the lanes, and those for the bars.
    margin: usize,
    room: usize,
}

impl Text<'_> {
    /// The lines that draw `run`, if it is a plan.
    pub(super) fn bars(&self, run: &Run, marked: Option<Bracket>, room: usize) -> Option<Vec<String>> {
        let lanes = lanes(self.model?, run)?;
        let cuts = cuts(&lanes, run.states.len(), marked.as_ref().map(|it| it.interval));
        let names = lanes.iter().map(|lane| lane.name).chain(marked.as_ref().map(|it| it.label)).chain(["time"]);
        let margin = names.map(width).max().unwrap_or(0).min(MAX_NAME) + 2;
        // The last time stands to the right of the bars.
        let room = room.saturating_sub(margin + run.states.len().to_string().len());
        Some(Chart { lanes, marked, margin, room }.draw(&cuts, self.verbose))
    }
}

/// The stretches of `lane` that have a tick in `band`.
fn within<'a>(lane: &'a Lane, band: &[usize]) -> &'a [(Range<usize>, String)] {
    let before = lane.stretches.partition_point(|(ticks, _)| ticks.end <= band[0]);
    &lane.stretches[before..lane.stretches.partition_point(|(ticks, _)| ticks.start < band[band.len() - 1])]
}

impl Chart<'_> {
    fn draw(&self, cuts: &[usize], is_whole: bool) -> Vec<String> {
        let (mut bands, mut rest) = (Vec::new(), cuts);
        while rest.len() > 1 {
            let fits = |&last: &usize| self.columns(&rest[..=last], 0)[last] <= self.room;
            let last = (2..rest.len()).take_while(fits).last().unwrap_or(1);
            bands.push(&rest[..=last]);
            rest = &rest[last..];
        }
        let mut landmarks = vec![0, cuts[cuts.len() - 1] - 1];
        landmarks.extend(self.marked.iter().flat_map(|it| [it.interval.0, it.interval.1]));
        let is_drawn = |band: &[usize]| {
            is_whole
                || bands.len() <= MAX_BANDS
                || landmarks.iter().any(|tick| (band[0]..band[band.len() - 1]).contains(tick))
        };
        let block = |bands: &[&[usize]]| match (bands[0], bands[bands.len() - 1]) {
            (band, _) if is_drawn(band) => self.band(band),
            (first, last) => {
                vec![paint(FAINT, format_args!("… {}", counted(last[last.len() - 1] - first[0], "tick", "ticks")))]
            }
        };
        Vec::from_iter(bands.chunk_by(|one, next| !is_drawn(one) && !is_drawn(next)).map(block)).join(&String::new())
    }

    /// The column of each time in `band`, if all of it is to take `span` columns and each name and time must fit.
    fn columns(&self, band: &[usize], span: usize) -> Vec<usize> {
        let (start, end, mut columns) = (band[0], band[band.len() - 1], vec![0]);
        for (before, times) in band.windows(2).enumerate() {
            let share = (times[1] - start) * span / (end - start) - (times[0] - start) * span / (end - start);
            let mut column = columns[before] + share.max(times[0].to_string().len() + 1);
            let ending = self.lanes.iter().flat_map(|lane| within(lane, times));
            for (ticks, name) in ending.filter(|(ticks, _)| ticks.end.min(end) == times[1]) {
                let left = columns[band.partition_point(|&time| time < ticks.start)];
                column = column.max(left + width(name).min(MAX_NAME) + 2);
            }
            columns.push(column);
        }
        columns
    }

    fn band(&self, band: &[usize]) -> Vec<String> {
        let (start, end) = (band[0], band[band.len() - 1]);
        let mut scaled = (1..=self.room.min(MAX_SCALE * (end - start))).rev().map(|span| self.columns(band, span));
        let columns = scaled.find(|it| it[it.len() - 1] <= self.room).unwrap_or_else(|| self.columns(band, 0));
        let column = |time: usize| columns[band.partition_point(|&cut| cut < time.min(end))];
        let line =
            |name: &str, style: Style, bars: String| pad(&paint(style, clip(name, MAX_NAME)), self.margin) + &bars;
        // A bar that goes on in another band is open at that end.
        let bar = |ticks: &Range<usize>, name: &str, [left, right]: [&str; 2], style: Style| {
            let rest = "─".repeat((column(ticks.end) - column(ticks.start)).saturating_sub(width(name) + 2));
            let (left, right) =
                (if ticks.start < start { "─" } else { left }, if ticks.end > end { "─" } else { right });
            format!("{}{name}{}", paint(style, left), paint(style, rest + right))
        };
        let times = band.windows(2).map(|times| pad(&times[0].to_string(), column(times[1]) - column(times[0])));
        let mut lines = vec![line("time", FAINT, paint(FAINT, String::from_iter(times) + &end.to_string()))];
        for lane in &self.lanes {
            let bars =
                within(lane, band).iter().map(|(ticks, name)| bar(ticks, &clip(name, MAX_NAME), ["[", "]"], ACCENT));
            lines.push(line(lane.name, Style::new(), bars.collect()));
        }
        if let Some(Bracket { label, interval: (first, last), style }) = self.marked
            && first < end
            && start <= last
        {
            lines.push(line(label, style, " ".repeat(column(first)) + &bar(&(first..last + 1), "", ["└", "┘"], style)));
        }
        lines
    }
}
