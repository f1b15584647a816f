//! Results for a terminal.

mod diagnostic;
mod explanation;
mod run;
mod timeline;

use anstyle::Style;

use super::style::{ACCENT, BAD, BOLD, DOUBT, FAINT, GOOD, clip, counted, hang, pad, paint, width, wrap};
use super::view::{self, Grade};
use crate::base::Run;
use crate::checker::{Info, Outcome, Report, Semantics};
use crate::evidence::Evidence;
use crate::logic::Property;
use crate::model::Model;
use crate::syntax::names::quote;

const INDENT: &str = "    ";

/// Writes results as text with colours.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    /// The model whose runs are shown; none if it could not be read.
    pub model: Option<&'a Model>,
    /// The columns of the terminal.
    pub width: usize,
    /// Whether to show whole runs, and how each result was reached.
    pub verbose: bool,
}

impl Text<'_> {
    /// The line that gives a property's result.
    pub fn verdict(&self, outcome: &Outcome) -> String {
        let (grade, verdict) = (Grade::of(outcome), view::verdict(outcome));
        let name = clip(&outcome.property.name, self.width.saturating_sub(width(&verdict) + 3).max(self.width / 2));
        let verdict = clip(verdict, 8 * self.width);
        let words = [paint(BOLD, name)].into_iter().chain(verdict.split(' ').map(|word| paint(colour(grade), word)));
        let mut lines = hang(&(paint(colour(grade), grade.sign()) + " "), wrap(words, self.width - 2));
        // A name that was made up says nothing, so the claim follows it.
        let Property { name, claim, .. } = &outcome.property;
        if name.strip_prefix(claim.keyword()).is_some_and(|rest| rest.starts_with('-')) && !claim.formulas().is_empty()
        {
            let room = self.width.saturating_sub(width(&lines[0]) + 2);
            match lines.len() == 1 && room >= self.width / 3 {
                true => lines[0] += &paint(FAINT, format_args!("  {}", clip(claim, room))),
                false => lines.push(paint(FAINT, format_args!("  {}", clip(claim, self.width - 2)))),
            }
        }
        if self.verbose {
            let (backend, states) = (view::backend_name(outcome.backend), outcome.monitor_states);
            let (engine, states) = (&outcome.engine, counted(states, "monitor state", "monitor states"));
            lines.push(paint(FAINT, format_args!("  {engine}, {backend} backend, {states}, {:.1?}", outcome.time)));
        }
        lines.join("\n") + "\n"
    }

    /// The counterexample or the witness of a result, if it has one, and its explanation if `explained`.
    pub fn evidence(&self, outcome: &Outcome, explained: bool) -> String {
        let title = if view::is_refuted(outcome) { "counterexample" } else { "witness" };
        outcome.evidence.as_ref().map_or_else(String::new, |evidence| self.titled(title, outcome, evidence, explained))
    }

    /// The user's own trace, with the explanation of a result on it.
    pub fn evaluation(&self, outcome: &Outcome) -> String {
        outcome.evidence.as_ref().map_or_else(String::new, |evidence| self.titled("trace", outcome, evidence, true))
    }

    /// A run, whole, with the propositions that hold along it.
    pub fn simulation(&self, evidence: &Evidence) -> String {
        indented(Self { verbose: true, ..*self }.evidence_run(evidence, "", ACCENT, self.room()))
    }

    fn titled(&self, title: &str, outcome: &Outcome, evidence: &Evidence, explained: bool) -> String {
        let claim = &outcome.property.claim;
        let (label, style) = if view::is_refuted(outcome) { ("blame", BAD) } else { ("interval", GOOD) };
        let mut heading = format!("{title}: {}", shape(&evidence.run));
        if let Some(interval) = evidence.interval {
            heading += &format!("; {label} {}", view::place(interval, claim).trim_start_matches("on "));
        }
        let mut blocks = vec![self.evidence_run(evidence, label, style, self.room())];
        if explained && evidence.explanation.is_some() {
            blocks.push(self.explanation(evidence, claim, self.room()));
        }
        format!("  {heading}\n\n{}\n", indented(blocks.join(&String::new())))
    }

    /// A row for each property, and a column for each semantics. A property of points has one result for all.
    pub fn side_by_side(&self, outcomes: &[Outcome]) -> String {
        const CELL: usize = 13;
        let semantics = [Semantics::State, Semantics::Tree, Semantics::Trace];
        let names = outcomes.iter().map(|outcome| width(&outcome.property.name));
        let margin = names.max().unwrap_or(0).min(self.width - 3 * CELL).max(1) + 2;
        let row = |name: &str, cells: [String; 3]| {
            let line = pad(&paint(BOLD, clip(name, margin - 2)), margin) + &cells.map(|cell| pad(&cell, CELL)).concat();
            line.trim_end().to_owned() + "\n"
        };
        let mut text = row("", semantics.map(|semantics| paint(BOLD, view::semantics_name(semantics))));
        let mut rest = outcomes;
        while let Some(first) = rest.first() {
            let own;
            (own, rest) = rest.split_at(if view::is_about_intervals(&first.property.claim) { 3 } else { 1 });
            let cell = |column: usize| {
                let outcome = own.get(column).unwrap_or(first);
                let grade = Grade::of(outcome);
                paint(colour(grade), format_args!("{} {}", grade.sign(), view::answer_word(&outcome.answer)))
            };
            text += &row(&first.property.name, [0, 1, 2].map(cell));
        }
        text
    }

    /// The warnings and the notes.
    pub fn remarks(&self, report: &Report) -> String {
        let remark = |head: &str, message: &str| {
            hang(head, wrap(clip(message, 8 * self.width).split(' '), self.width - width(head))).join("\n") + "\n"
        };
        let mut text = String::new();
        for warning in &report.warnings {
            let about = warning.property.as_ref().map_or_else(String::new, |name| clip(name, self.width / 2) + ": ");
            text += &remark(&paint(DOUBT.bold(), "warning: "), &(about + &warning.message));
            text.extend(warning.run.iter().map(|run| indented(self.run_lines(run, self.room()))));
        }
        text.extend(report.notes.iter().map(|note| remark(&paint(BOLD, "note: "), note)));
        text
    }

    /// The size of a model, and the `names` that formulas may use, under `heading`.
    pub fn info(&self, info: &Info, heading: &str, names: &[&str]) -> String {
        const MARGIN: usize = 16;
        const MAX_NAMES: usize = 40;
        let counts = [
            ("states", &info.states),
            ("transitions", &info.transitions),
            ("initial states", &info.initial),
            ("dead ends", &info.dead_ends),
            ("unreachable", &info.unreachable),
        ];
        let mut lines = Vec::from(counts.map(|(label, count)| format!("{label:MARGIN$}{count}")));
        let (room, shown) = (self.width - MARGIN, if self.verbose { names.len() } else { MAX_NAMES });
        let count = format!("{}{}", names.len(), if names.is_empty() { "" } else { ":" });
        let listed = names
            .iter()
            .take(shown)
            .map(|name| clip(if name.contains(char::is_whitespace) { quote(name) } else { (*name).into() }, room));
        let pieces = [count].into_iter().chain(listed).chain((names.len() > shown).then(|| "…".into()));
        lines.extend(hang(&pad(heading, MARGIN), wrap(pieces, room)));
        lines.join("\n") + "\n"
    }

    fn room(&self) -> usize {
        self.width - INDENT.len()
    }
}

/// "12 states", or "5 states, then back to 1 for ever".
pub(crate) fn shape(run: &Run) -> String {
    let states = counted(run.states.len(), "state", "states");
    match run.loop_start {
        Some(start) => format!("{states}, then back to {start} for ever"),
        None => states,
    }
}

fn colour(grade: Grade) -> Style {
    match grade {
        Grade::Ok => GOOD,
        Grade::Unknown => DOUBT,
        Grade::NotOk => BAD,
    }
}

fn indented(lines: Vec<String>) -> String {
    lines.iter().flat_map(|line| [if line.is_empty() { "" } else { INDENT }, line, "\n"]).collect()
}
