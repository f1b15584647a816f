//! A run as a table: states across; down, what holds in them, and a bar for each claim of the explanation.

use maud::{Markup, html};
use serde_json::json;

use crate::base::{Interner, Run};
use crate::checker::Outcome;
use crate::evidence::{Evidence, Interval, LISTED_STATES};
use crate::model::{Description, Lane, Model, Value};
use crate::report::bars::{cuts, lanes};
use crate::report::graph::Scene;
use crate::report::style::{clip, counted};
use crate::report::tracks::{Cell, Track, stack_tracks, tracks};
use crate::report::view::{self, Reason, index_at};

/// Longer runs are folded.
const MAX_COLUMNS: usize = 200;
const MAX_CHIPS: usize = 24;
const MAX_CLAIMS: usize = 500;
const MAX_SUBFORMULA: usize = 500;
const MAX_NAME: usize = 24;
const MAX_INDENT: usize = 12;
/// How many colours the style sheet has for values.
const HUES: usize = 8;

pub(super) struct Timeline<'a> {
    model: &'a Model,
    evidence: &'a Evidence,
    scene: Option<&'a Scene>,
    columns: Vec<Interval>,
    /// If the run is a plan, its bars, which take the place of its states.
    lanes: Option<Vec<Lane<'a>>>,
}

impl<'a> Timeline<'a> {
    pub fn new(model: &'a Model, evidence: &'a Evidence, scene: Option<&'a Scene>) -> Self {
        let (landmarks, lanes) = (view::evidence_landmarks(evidence), lanes(model, &evidence.run));
        let columns = match &lanes {
            Some(lanes) if evidence.run.states.len() > LISTED_STATES => between_changes(lanes, evidence, &landmarks),
            _ => view::with_folds(&evidence.run, view::columns(&landmarks, MAX_COLUMNS)),
        };
        Self { model, evidence, scene, columns, lanes }
    }

    pub fn table(&self, outcome: &Outcome) -> Markup {
        let (evidence, run, reasons) = (self.evidence, &self.evidence.run, view::reasons(self.evidence));
        let marked = evidence.interval.map(|it| (if view::is_refuted(outcome) { "blame" } else { "interval" }, it));
        let looped = run.loop_start.map(|start| ("loop", (start, run.states.len() - 1)));
        let tracks = tracks(self.model, &evidence.rows);
        let (shown, atoms) = tracks.split_at(self.model.gauges().len());
        html! {
            div.scroll {
                table.timeline.plan[self.lanes.is_some()] {
                    (self.row("time", "time", |column| self.time_cell(column)))
                    @if let Some(lanes) = &self.lanes {
                        @for lane in lanes { (self.lane_row(lane)) }
                    } @else {
                        @for &track in shown { (self.track_row(track)) }
                        @for row in self.state_rows() { (row) }
                    }
                    @for &track in atoms { (self.track_row(track)) }
                    @for track in stack_tracks(self.model, run) { (self.track_row(track)) }
                    @for (label, (start, end)) in marked.into_iter().chain(looped) {
                        tr { th scope="row" { (label) } (self.bar((start, end), label, &format!("[{},{}]", run.time(start), run.time(end)))) }
                    }
                    @for fold in &run.folds {
                        tr { th scope="row" { "turns" } (self.bar((fold.start, fold.end()), "loop", &view::turns(run, fold))) }
                    }
                    @for reason in reasons.iter().take(MAX_CLAIMS) { (self.claim_row(reason, &reasons, outcome)) }
                    @if reasons.len() > MAX_CLAIMS { tr { th { "… " (reasons.len() - MAX_CLAIMS) " more claims" } } }
                }
            }
        }
    }

    fn row(&self, class: &str, label: &str, mut cell: impl FnMut(Interval) -> Markup) -> Markup {
        html! {
            tr class=(class) {
                th scope="row" { (clip(label, 3 * MAX_NAME)) }
                @for &column in &self.columns { (cell(column)) }
            }
        }
    }

    fn time_cell(&self, (start, end): Interval) -> Markup {
        let run = &self.evidence.run;
        let node = self.scene.and_then(|it| it.node_of(&run.states[index_at(run, start)])).filter(|_| start == end);
        if self.lanes.is_some() {
            let share = format!("width:{:.2}%", 100.0 * (end + 1 - start) as f64 / run.states.len() as f64);
            return html! { td data-from=(start) data-to=(end) style=(share) { (start) } };
        }
        html! { td data-from=(start) data-to=(end) data-node=[node] { (view::brief(&run.time(start))) @if start < end { "…" (view::brief(&run.time(end))) } } }
    }

    /// A stretch with one symbolic value is a bar of one colour, as in a Gantt chart.
    fn track_row(&self, track: Track) -> Markup {
        let (mut before, mut seen) = (None, Vec::new());
        self.row("atom", track.label(), |column| match (track.over(&self.evidence.run, column), before.take()) {
            (Cell::Value(Value::Bool(true)), _) => html! { td.on title="true" {} },
            (Cell::Value(Value::Bool(false)), _) => html! { td title="false" {} },
            (Cell::Value(value), old) => {
                if !seen.contains(&value) {
                    seen.push(value.clone());
                }
                let hue = seen.iter().position(|known| *known == value).filter(|_| matches!(value, Value::Text(_)));
                let same = old.as_ref() == Some(&value);
                let text = clip(before.insert(value), MAX_NAME);
                html! { td.value.same[same] data-hue=[hue.map(|hue| hue % HUES)] { (text) } }
            }
            (Cell::Sometimes, _) => html! { td.mixed title="true in some of these states" {} },
            (Cell::Varies, _) => html! { td title="varies among these states" { "…" } },
            (Cell::Empty, _) => html! { td.empty title="no value" {} },
        })
    }

    /// A cell for each stretch, or for all those in a folded column.
    fn lane_row(&self, lane: &Lane) -> Markup {
        let stretch = |&(start, end): &Interval| {
            let found = &lane.stretches[lane.stretches.partition_point(|(ticks, _)| ticks.end <= start)];
            (end < found.0.end).then_some(found)
        };
        let mut values = Interner::default();
        let mut cell = |columns: &[Interval]| match stretch(&columns[0]) {
            Some((ticks, value)) => {
                let title = format!("{value} from {} to {}", ticks.start, ticks.end);
                let hue = values.intern(value.as_str()) % HUES;
                html! { td.value colspan=(columns.len()) data-hue=(hue) title=(title) { (clip(value, MAX_NAME)) } }
            }
            None => html! { td colspan=(columns.len()) title="varies among these ticks" { "…" } },
        };
        html! {
            tr.atom {
                th scope="row" { (clip(lane.name, 3 * MAX_NAME)) }
                @for columns in self.columns.chunk_by(|one, next| stretch(one) == stretch(next)) { (cell(columns)) }
            }
        }
    }

    /// The names of the states, or a row for each variable and input, with its value where that is new.
    fn state_rows(&self) -> Vec<Markup> {
        // The listing under it has the states of a program.
        if self.model.program().is_some() {
            return Vec::new();
        }
        let run = &self.evidence.run;
        let values = |&(start, end): &Interval| {
            let index = index_at(run, start);
            let inputs = run.inputs.get(index).map(|inputs| self.model.visible_inputs(inputs)).unwrap_or_default();
            let inputs = inputs.into_iter().map(|(name, value)| ("input", name, value.to_string()));
            match self.model.visible(&run.states[index]) {
                _ if start < end => Vec::new(),
                Description::Name(name) => vec![("state", "state", name.to_owned())],
                word @ Description::Word(_) => {
                    [("state", "word", word.to_string())].into_iter().chain(inputs).collect()
                }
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
                let same = std::mem::replace(&mut before, value) == value && class == "variable";
                html! { td class=[same.then_some("same")] { @if let Some(value) = value { (clip(value, MAX_NAME)) } } }
            })
        };
        let is_shown = |name: &str| self.model.gauges().iter().any(|gauge| gauge.label == name);
        columns[0]
            .iter()
            .enumerate()
            .filter(|(_, (class, name, _))| *class == "state" || !is_shown(name))
            .map(row)
            .collect()
    }

    /// The cells of a row that is empty but for a bar over `interval`.
    fn bar(&self, (start, end): Interval, class: &str, text: &str) -> Markup {
        let before = self.columns.partition_point(|column| column.1 < start);
        let over = self.columns.partition_point(|column| column.0 <= end).saturating_sub(before).max(1);
        let gap = |span: usize| html! { @if span > 0 { td colspan=(span) {} } };
        let after = self.columns.len().saturating_sub(before + over);
        html! { (gap(before)) td colspan=(over) { div.bar.(class) { (text) } } (gap(after)) }
    }

    fn claim_row(&self, reason: &Reason, reasons: &[Reason], outcome: &Outcome) -> Markup {
        let claim = reason.claim;
        let (truth, place) = (claim.holds.to_string(), view::place(claim.interval, &outcome.property.claim));
        let formula = clip(&claim.formula, MAX_SUBFORMULA);
        let side = reason.side.and_then(|owner| reasons[owner].claim.side.as_ref());
        let interval = side.is_none().then(|| json!(claim.interval));
        // An empty list may also mean that it was too much work, so it makes no map.
        let holds_on = (side.is_none() && !claim.holds_on.is_empty()).then(|| json!(claim.holds_on));
        // Nor has a long plan a column for each state.
        let holds_on = holds_on.filter(|_| self.lanes.is_none() || self.evidence.run.states.len() <= LISTED_STATES);
        let mapped = holds_on.as_ref().map(|_| LISTED_STATES.min(self.evidence.run.states.len()));
        html! {
            tr.claim data-truth=(truth) data-interval=[interval] data-mapped=[mapped] data-holds-on=[holds_on] {
                th scope="row" style={ "--depth:" (reason.depth.min(MAX_INDENT)) } {
                    button type="button" aria-pressed="false" title={ (formula) " is " (truth) " " (place) } {
                        (formula)
                    }
                    @if let Some(note) = &claim.note { small { (note) } }
                }
                @if let Some(side) = side {
                    td.side colspan=(self.columns.len()) {
                        (truth) " " (place) " of the side trace "
                        (chips(self.model, side, Some((claim.interval, &truth))))
                    }
                } @else {
                    (self.bar(claim.interval, &truth, &truth))
                }
            }
        }
    }
}

/// All that is shown of the plan in `evidence`. The states around it belong to no plan, so it has no graph.
pub(super) fn plan(model: &Model, outcome: &Outcome, evidence: &Evidence) -> Markup {
    html! {
        p.caption {
            (view::caption(outcome))
            "a plan of " (counted(evidence.run.states.len(), "tick", "ticks")) "."
        }
        (Timeline::new(model, evidence, None).table(outcome))
    }
}

/// The columns of a long plan, in each of which no stretch and no claim starts or ends. Too many are folded.
fn between_changes(lanes: &[Lane], evidence: &Evidence, landmarks: &[usize]) -> Vec<Interval> {
    let claims = view::reasons(evidence).into_iter().take(MAX_CLAIMS).map(|reason| reason.claim.interval);
    let cuts = cuts(lanes, evidence.run.states.len(), claims.chain(evidence.interval));
    let landmarks = Vec::from_iter(landmarks.iter().map(|&tick| cuts.partition_point(|&cut| cut <= tick) - 1));
    view::columns(&landmarks, MAX_COLUMNS).into_iter().map(|(first, last)| (cuts[first], cuts[last + 1] - 1)).collect()
}

/// A run as a line of states. Those in the `marked` interval get its class.
pub(super) fn chips(model: &Model, run: &Run, marked: Option<(Interval, &str)>) -> Markup {
    if run.states.is_empty() {
        return Markup::default();
    }
    let chip = |(start, end): Interval| {
        let class = marked.filter(|&((from, to), _)| from <= end && start <= to).map_or("", |(_, class)| class);
        let state = &run.states[index_at(run, start)];
        let before = start.checked_sub(1).map(|before| &run.states[index_at(run, before)]);
        let (brief, state) = (view::changes(model, state, before).to_string(), model.visible(state));
        let brief = if brief.is_empty() { view::no_change(model) } else { &brief };
        let (text, title) = match start == end {
            true => (clip(brief, 2 * MAX_NAME), clip(&state, 100 * MAX_NAME)),
            false => ("…".into(), format!("{} states", run.time(end + 1) - run.time(start))),
        };
        html! { span.chip.(class) title=(title) { (text) } }
    };
    let columns = view::columns(&view::landmarks(run, marked.map(|(interval, _)| interval)), MAX_CHIPS);
    html! {
        span.chips {
            @for column in columns { (chip(column)) }
            @if let Some(start) = run.loop_start { " then back to " (run.time(start)) }
        }
    }
}
