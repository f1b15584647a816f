//! A run in text: a timeline, a line of names, or a list of what changes.

use anstyle::Style;

use super::page::{Text, indented};
use super::program::moment_lines;
use super::timeline::{Bracket, Timeline};
use crate::base::{Run, State};
use crate::evidence::{Evidence, Interval, Row};
use crate::model::{Description, Value};
use crate::report::style::{ACCENT, FAINT, clip, hang, paint, width, wrap};
use crate::report::tracks::{stack_tracks, tracks};
use crate::report::view::{
    brief, call, changes, columns_from, evidence_landmarks, exit_heading, landmarks, no_change, turns, with_folds,
};

/// A longer name would leave room for too few columns, so the states are then listed under the timeline.
const MAX_HEADING: usize = 12;
/// A timeline that would take more bands is folded.
const MAX_BANDS: usize = 3;
/// A list of more states is folded.
const MAX_LISTED: usize = 40;
/// How many bands of a simulation are drawn at a time.
const BANDS_PER_PAGE: usize = 256;

impl Text<'_> {
    /// The timeline of `evidence`, with its interval marked as `label`, and the states that do not fit in it.
    pub(super) fn evidence_run(
        &self,
        evidence: &Evidence,
        label: &'static str,
        style: Style,
        room: usize,
    ) -> Vec<String> {
        let run = &evidence.run;
        let marked = evidence.interval.map(|interval| Bracket { label, interval, style });
        if let Some(bars) = self.bars(run, marked, room) {
            return bars;
        }
        let looped = run.loop_start.map(|start| Bracket {
            label: "loop",
            interval: (start, run.states.len() - 1),
            style: ACCENT,
        });
        let folded =
            run.folds.iter().map(|it| Bracket { label: "turns", interval: (it.start, it.end()), style: ACCENT });
        let timeline = self.timeline(run, &evidence.rows, marked.into_iter().chain(looped).chain(folded).collect());
        let landmarks = evidence_landmarks(evidence);
        let last = landmarks.iter().copied().max().unwrap_or(0);
        let band = timeline.columns_in(room, last);
        let fold = if last < band * MAX_BANDS { band * MAX_BANDS } else { band.max(16 / band * band) };
        let mut lines = Vec::new();
        if timeline.has_rows() {
            lines = timeline.draw(&self.columns(run, &landmarks, 0, fold), room);
        }
        if self.is_listed(&timeline) {
            lines.extend((!lines.is_empty()).then(String::new));
            let own: Vec<_> = landmarks.into_iter().filter(|&position| position < run.states.len()).collect();
            lines.extend(self.steps(run, &self.columns(run, &own, 0, MAX_LISTED), room));
        }
        if !evidence.exit.is_empty() {
            lines.push(paint(FAINT, exit_heading(run)));
            lines.extend(self.run_lines(&Run { states: evidence.exit.clone(), ..Run::default() }, room));
        }
        lines
    }

    /// A run, whole, with the propositions that hold along it. It comes in pages, as it may be too long to hold.
    pub fn simulation<'a>(&'a self, run: &'a Run, rows: &'a [Row]) -> impl Iterator<Item = String> + 'a {
        let (timeline, room, length) = (self.timeline(run, rows, Vec::new()), self.room(), run.states.len());
        let page = BANDS_PER_PAGE * timeline.columns_in(room, length - 1);
        let pages = move |wanted: bool| {
            let starts = (0..if wanted { length } else { 0 }).step_by(page);
            starts.map(move |start| Vec::from_iter((start..length.min(start + page)).map(|at| (at, at))))
        };
        let (is_drawn, is_listed) = (timeline.has_rows(), self.is_listed(&timeline));
        let gap = |wanted: bool| if wanted { "\n" } else { "" }.to_owned();
        let drawn =
            pages(is_drawn).map(move |columns| gap(columns[0].0 > 0) + &indented(timeline.draw(&columns, room)));
        let listed = pages(is_listed).map(move |columns| indented(self.steps(run, &columns, room)));
        drawn.chain([gap(is_drawn && is_listed)]).chain(listed)
    }

    /// Whether the states are to be listed under `timeline`: it does not name them, and they have something to show.
    fn is_listed(&self, timeline: &Timeline) -> bool {
        let Run { states, inputs, .. } = timeline.run;
        let is_all_hidden = self.model.filter(|model| model.hides_any()).is_some_and(|model| {
            model.visible(&states[0]) == Description::Variables(Vec::new())
                && inputs.first().is_none_or(|label| model.visible_inputs(label).is_empty())
        });
        timeline.names.is_none() && !is_all_hidden
    }

    fn timeline<'a>(&'a self, run: &'a Run, rows: &'a [Row], brackets: Vec<Bracket>) -> Timeline<'a> {
        let names = self.model.and_then(|model| {
            let widest = run.states.iter().try_fold(0, |widest, state| match model.describe(state) {
                Description::Name(name) => Some(width(name).max(widest)).filter(|&widest| widest <= MAX_HEADING),
                _ => None,
            });
            Some((model, widest?))
        });
        Timeline::new(
            run,
            names,
            self.model.map(|model| [tracks(model, rows), stack_tracks(model, run)].concat()).unwrap_or_default(),
            brackets,
        )
    }

    /// A run on its own, indented.
    pub fn run(&self, run: &Run) -> String {
        indented(self.run_lines(run, self.room()))
    }

    /// A run on its own, as briefly as its states allow.
    pub(super) fn run_lines(&self, run: &Run, room: usize) -> Vec<String> {
        self.bars(run, None, room).unwrap_or_else(|| self.lines_after(run, 0, room))
    }

    /// A side trace, less the states that it has `shared` with a run that is shown already.
    pub(super) fn side_trace(&self, run: &Run, shared: usize, room: usize) -> Vec<String> {
        let shared = shared.min(run.loop_start.unwrap_or(run.states.len() - 1));
        let heading = match shared {
            0 => "side trace:".into(),
            _ => format!("side trace, after time {}:", shared - 1),
        };
        let (inline, lines) = (room.saturating_sub(heading.len() + 1), self.lines_after(run, shared, room));
        match &lines[..] {
            [line] if width(line) <= inline && self.model.is_some_and(|model| model.kripke().is_some()) => {
                vec![paint(FAINT, heading) + " " + line]
            }
            _ => [paint(FAINT, heading)].into_iter().chain(lines).collect(),
        }
    }

    fn lines_after(&self, run: &Run, skipped: usize, room: usize) -> Vec<String> {
        if run.states.is_empty() {
            return Vec::new();
        }
        let columns = self.columns(run, &landmarks(run, []), skipped, MAX_LISTED);
        let Some(names) = self.names(&run.states) else { return self.steps(run, &columns, room) };
        let piece = |(start, end): Interval| {
            let open = if run.loop_start == Some(start) { "(" } else { "" };
            let close = if run.loop_start.is_some() && end + 1 == names.len() { ") for ever" } else { "" };
            match start == end {
                true => format!("{open}{}{close}", clip(crate::model::formats::Quoted(names[start]), room)),
                false => paint(FAINT, format_args!("… {} more …", end + 1 - start)),
            }
        };
        wrap(columns.into_iter().map(piece), room)
    }

    fn columns(&self, run: &Run, landmarks: &[usize], first: usize, room: usize) -> Vec<Interval> {
        // The second landmark is the last state. Turns round a loop past it are folded even when verbose.
        with_folds(run, columns_from(first, landmarks, if self.verbose { landmarks[1] + 10 * room } else { room }))
    }

    fn names(&self, states: &[State]) -> Option<Vec<&str>> {
        let name = |state| match self.model?.describe(state) {
            Description::Name(name) => Some(name),
            _ => None,
        };
        states.iter().map(name).collect()
    }

    /// A line for each state: its name, or the variables that differ from the state shown before it.
    fn steps(&self, run: &Run, columns: &[Interval], room: usize) -> Vec<String> {
        let Some(model) = self.model else { return Vec::new() };
        let digits = brief(&run.time(run.states.len() - 1)).len();
        let (room, blank) = (room.saturating_sub(digits + 2), " ".repeat(digits + 2));
        let inputs = |source: usize| {
            let inputs = run.inputs.get(source).map(|inputs| model.visible_inputs(inputs)).unwrap_or_default();
            let mut pieces = assignments(&inputs, room);
            if let Some(last) = pieces.len().checked_sub(1) {
                pieces[0].insert(0, '(');
                pieces[last].push(')');
            }
            pieces.into_iter().map(|piece| paint(FAINT, piece))
        };
        let (mut lines, mut before) = (Vec::new(), columns[0].0.checked_sub(1).map(|before| &run.states[before]));
        for &(start, end) in columns {
            if start < end || start > 0 && run.fold_after(start - 1).is_some() {
                let count = run.time(end) - start.checked_sub(1).map_or(0u8.into(), |before| run.time(before));
                lines.push(paint(FAINT, format_args!("{blank}… {} states", brief(&(count + usize::from(start == 0))))));
                continue;
            }
            if run.loop_start == Some(start) {
                lines.push(paint(ACCENT, format_args!("{blank}the loop starts here")));
            }
            for fold in run.folds.iter().filter(|fold| fold.start == start) {
                lines.push(paint(ACCENT, format_args!("{blank}here starts {}", turns(run, fold))));
            }
            let state = &run.states[start];
            let time = paint(FAINT, format_args!("{:>digits$}  ", brief(&run.time(start))));
            if let Some(program) = model.program() {
                lines.extend(moment_lines(&program.moment(state), &time, program.file(), room));
                continue;
            }
            let mut pieces = match changes(model, state, before.replace(state)) {
                Description::Name(name) => vec![clip(name, room)],
                word @ Description::Word(_) => vec![clip(word, room)],
                Description::Variables(variables) => assignments(&variables, room),
            };
            if pieces.is_empty() {
                pieces.push(paint(FAINT, no_change(model)));
            }
            pieces.extend(start.checked_sub(1).into_iter().flat_map(inputs));
            lines.extend(hang(&time, wrap(pieces, room)));
            lines.extend(run.call_after(start).map(|it| paint(FAINT, format_args!("{blank}… {}", call(it)))));
        }
        let back = run.loop_start.map(|start| paint(ACCENT, format_args!("back to {}", brief(&run.time(start)))));
        let last = Vec::from_iter(back.into_iter().chain(inputs(run.states.len() - 1)));
        if !last.is_empty() && (run.loop_start.is_some() || columns[columns.len() - 1].1 + 1 == run.states.len()) {
            lines.extend(hang(&blank, wrap(last, room)));
        }
        lines
    }
}

/// `x = 1,` and `y = 2`.
fn assignments(variables: &[(&str, Value)], room: usize) -> Vec<String> {
    let mut pieces: Vec<_> =
        variables.iter().map(|(name, value)| clip(format_args!("{name} = {value}"), room.max(60)) + ",").collect();
    pieces.last_mut().map(String::pop);
    pieces
}
