//! A run as a table: states across; down, what holds in them, and a bar for each claim of the explanation.

use serde_json::json;

use crate::base::Run;
use crate::checker::Outcome;
use crate::evidence::{Evidence, Interval, LISTED_STATES};
use crate::model::{Description, Model};
use crate::report::graph::Scene;
use crate::report::markup::escaped;
use crate::report::style::clip;
use crate::report::view::{self, Reason, index_at};

/// Longer runs are folded.
const MAX_COLUMNS: usize = 200;
const MAX_CHIPS: usize = 24;
const MAX_CLAIMS: usize = 500;
const MAX_NAME: usize = 24;
const MAX_INDENT: usize = 12;

pub(super) struct Timeline<'a> {
    model: &'a Model,
    evidence: &'a Evidence,
    scene: Option<&'a Scene>,
    columns: Vec<Interval>,
}

impl<'a> Timeline<'a> {
    pub fn new(model: &'a Model, evidence: &'a Evidence, scene: Option<&'a Scene>) -> Self {
        Self { model, evidence, scene, columns: view::columns(&view::evidence_landmarks(evidence), MAX_COLUMNS) }
    }

    pub fn table(&self, outcome: &Outcome) -> String {
        let (evidence, run) = (self.evidence, &self.evidence.run);
        let mut rows = vec![self.row("time", "time", |(start, end)| {
            let node =
                self.scene.and_then(|scene| scene.node_of(&run.states[index_at(run, start)])).filter(|_| start == end);
            let node = node.map_or_else(String::new, |node| format!(" data-node=\"{node}\""));
            let text = if start == end { start.to_string() } else { format!("{start}…{end}") };
            format!("<td data-from=\"{start}\" data-to=\"{end}\"{node}>{text}</td>")
        })];
        rows.extend(self.state_rows());
        rows.extend(evidence.rows.iter().map(|row| {
            self.row("atom", &row.label, |column| match view::value_over(&row.values, run, column) {
                Some(true) => "<td class=\"on\" title=\"true\"></td>".into(),
                Some(false) => "<td title=\"false\"></td>".into(),
                None => "<td class=\"mixed\" title=\"true in some of these states\"></td>".into(),
            })
        }));
        let marked =
            evidence.interval.map(|interval| (if view::is_refuted(outcome) { "blame" } else { "interval" }, interval));
        for (label, interval) in
            marked.into_iter().chain(run.loop_start.map(|start| ("loop", (start, run.states.len() - 1))))
        {
            let bar = self.bar(interval, label, &format!("[{},{}]", interval.0, interval.1));
            rows.push(format!("<tr><th scope=\"row\">{label}</th>{bar}</tr>\n"));
        }
        let reasons = view::reasons(evidence);
        rows.extend(reasons.iter().take(MAX_CLAIMS).map(|reason| self.claim_row(reason, &reasons, outcome)));
        if reasons.len() > MAX_CLAIMS {
            rows.push(format!("<tr><th>… {} more claims</th></tr>\n", reasons.len() - MAX_CLAIMS));
        }
        format!("<div class=\"scroll\"><table class=\"timeline\">\n{}</table></div>\n", rows.concat())
    }

    fn row(&self, class: &str, label: &str, cell: impl FnMut(Interval) -> String) -> String {
        let cells: String = self.columns.iter().copied().map(cell).collect();
        format!("<tr class=\"{class}\"><th scope=\"row\">{}</th>{cells}</tr>\n", escaped(clip(label, 3 * MAX_NAME)))
    }

    /// The names of the states, or a row for each variable and input, with its value where that is new.
    fn state_rows(&self) -> Vec<String> {
        let run = &self.evidence.run;
        let values = |&(start, end): &Interval| {
            let index = index_at(run, start);
            let inputs = run.inputs.get(index).map(|inputs| self.model.describe_inputs(inputs)).unwrap_or_default();
            let inputs = inputs.into_iter().map(|(name, value)| ("input", name, value.to_string()));
            match self.model.describe(&run.states[index]) {
                _ if start < end => Vec::new(),
                Description::Name(name) => vec![("state", "state", name.to_owned())],
                Description::Variables(all) => {
                    all.into_iter().map(|(name, value)| ("variable", name, value.to_string())).chain(inputs).collect()
                }
            }
        };
        let columns: Vec<_> = self.columns.iter().map(values).collect();
        let row = |(index, &(class, name, _)): (usize, &(&str, &str, String))| {
            let (mut cells, mut before) = (columns.iter().map(|column| column.get(index).map(|cell| &cell.2)), None);
            self.row(class, name, |_| {
                let value = cells.next().flatten();
                let same = if std::mem::replace(&mut before, value) == value && class == "variable" {
                    " class=\"same\""
                } else {
                    ""
                };
                format!("<td{same}>{}</td>", value.map_or_else(String::new, |value| escaped(clip(value, MAX_NAME))))
            })
        };
        columns[0].iter().enumerate().map(row).collect()
    }

    /// The cells of a row that is empty but for a bar over `interval`.
    fn bar(&self, (start, end): Interval, class: &str, text: &str) -> String {
        let before = self.columns.partition_point(|column| column.1 < start);
        let over = self.columns.partition_point(|column| column.0 <= end).saturating_sub(before).max(1);
        let gap = |span: usize| if span == 0 { String::new() } else { format!("<td colspan=\"{span}\"></td>") };
        let after = gap(self.columns.len().saturating_sub(before + over));
        format!("{}<td colspan=\"{over}\"><div class=\"bar {class}\">{text}</div></td>{after}", gap(before))
    }

    fn claim_row(&self, reason: &Reason, reasons: &[Reason], outcome: &Outcome) -> String {
        let claim = reason.claim;
        let (truth, place) = (claim.holds.to_string(), view::place(claim.interval, &outcome.property.claim));
        let formula = escaped(clip(&claim.formula, super::MAX_FORMULA / 4));
        let note = claim.note.as_ref().map_or_else(String::new, |note| format!("<small>{}</small>", escaped(note)));
        let (data, cells) = match reason.side.and_then(|owner| reasons[owner].claim.side.as_ref()) {
            None => {
                let mut data = format!(" data-interval=\"{}\"", json!(claim.interval));
                // An empty list may also mean that it was too much work, so it makes no map.
                if !claim.holds_on.is_empty() {
                    let mapped = LISTED_STATES.min(self.evidence.run.states.len());
                    data += &format!(" data-mapped=\"{mapped}\" data-holds-on=\"{}\"", json!(claim.holds_on));
                }
                (data, self.bar(claim.interval, &truth, &truth))
            }
            Some(side) => {
                let (span, chips) = (self.columns.len(), chips(self.model, side, Some((claim.interval, &truth))));
                (
                    String::new(),
                    format!("<td colspan=\"{span}\" class=\"side\">{truth} {place} of the side trace {chips}</td>"),
                )
            }
        };
        format!(
            "<tr class=\"claim\" data-truth=\"{truth}\"{data}><th scope=\"row\" style=\"--depth:{}\">\
             <button type=\"button\" aria-pressed=\"false\" title=\"{formula} is {truth} {place}\">{formula}</button>{note}</th>{cells}</tr>\n",
            reason.depth.min(MAX_INDENT)
        )
    }
}

/// A run as a line of states. Those in the `marked` interval get its class.
pub(super) fn chips(model: &Model, run: &Run, marked: Option<(Interval, &str)>) -> String {
    let chip = |(start, end): Interval| {
        let class = marked.filter(|&((from, to), _)| from <= end && start <= to).map_or("", |(_, class)| class);
        let state = &run.states[index_at(run, start)];
        let before = start.checked_sub(1).map(|before| &run.states[index_at(run, before)]);
        let (brief, state) = (view::changes(model, state, before).to_string(), model.describe(state));
        let brief = if brief.is_empty() { "no change" } else { &brief };
        let (text, title) = match start == end {
            true => (escaped(clip(brief, 2 * MAX_NAME)), escaped(clip(&state, 100 * MAX_NAME))),
            false => ("…".into(), format!("{} states", end + 1 - start)),
        };
        format!("<span class=\"chip {class}\" title=\"{title}\">{text}</span>")
    };
    let columns = view::columns(&view::landmarks(run, marked.map(|(interval, _)| interval)), MAX_CHIPS);
    let back = run.loop_start.map_or_else(String::new, |start| format!(" then back to {start}"));
    format!("<span class=\"chips\">{}{back}</span>", columns.into_iter().map(chip).collect::<String>())
}
