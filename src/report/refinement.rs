//! The answer of `refines`, as text and as JSON.

use serde_json::json;

use super::json;
use super::style::{BAD, DOUBT, GOOD, clip, counted, hang, paint, wrap};
use super::text::Text;
use crate::base::{Stop, Warning, WarningKind};
use crate::checker::{Refinement, Report, Simulation};
use crate::model::Model;

/// How many names a list shows, unless all are asked for.
const MAX_NAMES: usize = 40;

/// A comparison of two models that have no fault.
pub(crate) struct Compared<'a> {
    pub refinement: &'a Refinement,
    pub concrete: &'a Model,
    /// What the concrete and the abstract model are called.
    pub files: [String; 2],
}

impl Compared<'_> {
    fn verdict(&self) -> &'static str {
        match self.refinement.simulation {
            Simulation::Exists { .. } => "holds",
            Simulation::Unknown(_) | Simulation::Faulty { .. } => "unknown",
            _ => "fails",
        }
    }

    /// The warnings and notes.
    fn remarks(&self) -> Report {
        let (Refinement { uncompared, simulation, .. }, [concrete, _]) = (self.refinement, &self.files);
        let mut report = Report::default();
        if let Simulation::Exists { dead_end: Some(run) } = simulation {
            let message = format!("{concrete} can come to a dead end, so nothing carries over about what must happen");
            report.warnings.push(Warning { run: Some(run.clone()), ..Warning::new(WarningKind::DeadEnd, message) });
        }
        if !uncompared.is_empty() {
            report.notes.push(format!("these speak of steps, and are not compared: {}", uncompared.join(", ")));
        }
        if self.verdict() == "fails" && self.concrete.fairness().tests().next().is_some() {
            report.notes.push("fairness constraints do not bear on a simulation, which matches every step".into());
        }
        report
    }

    pub fn text(&self, text: &Text) -> String {
        let (Refinement { shared, simulation, .. }, [concrete, abstraction]) = (self.refinement, &self.files);
        let line = |words: &str| hang("  ", wrap(clip(words, usize::MAX).split(' '), text.width - 2)).join("\n") + "\n";
        let (style, sign, verb) = match self.verdict() {
            "holds" => (GOOD, "✓", "refines"),
            "fails" => (BAD, "✗", "does not refine"),
            _ => (DOUBT, "?", "may refine"),
        };
        let shown = if text.verbose { shared.len() } else { MAX_NAMES.min(shared.len()) };
        let more = if shown < shared.len() { format!(" and {} more", shared.len() - shown) } else { String::new() };
        let detail = match simulation {
            Simulation::Exists { dead_end: None } => {
                line("over these, its invariants, bounds, HS that stays on its run, LTL and universal CTL carry over")
            }
            Simulation::Exists { .. } => {
                line("over these, its invariants, bounds and HS that stays on its run carry over")
            }
            Simulation::Unfollowed { run, unmatched } => {
                let values = Vec::from_iter(unmatched.iter().map(|(name, value)| format!("{name} = {value}")));
                let lack =
                    if values.is_empty() { "has no step".into() } else { format!("cannot have {}", values.join(", ")) };
                let length = counted(run.states.len(), "state", "states");
                line(&format!("counterexample: {length}; at time {}, {abstraction} {lack}", run.states.len() - 1))
                    + "\n"
                    + &text.run(run)
            }
            Simulation::Distinguished(property) => {
                line(&format!("every run can be followed, but this holds on {abstraction} and fails on {concrete}:"))
                    + &format!("\n    {}\n", clip(property, usize::MAX))
            }
            Simulation::Unexplained(stop) => line(&unexplained(*stop)),
            Simulation::Unknown(stop) => line(&stop.to_string()),
            Simulation::Faulty { error, .. } => line(&error.to_string()),
        };
        paint(style, clip(format_args!("{sign} {concrete} {verb} {abstraction}"), usize::MAX))
            + "\n"
            + &line(&format!("shared: {}{more}", shared[..shown].join(", ")))
            + &detail
            + &text.remarks(&self.remarks())
    }

    pub fn json(&self) -> impl serde::Serialize + '_ {
        #[derive(serde::Serialize)]
        struct ResultJson<'a, R> {
            #[serde(flatten)]
            keys: serde_json::Value,
            #[serde(skip_serializing_if = "Option::is_none")]
            counterexample: Option<R>,
            #[serde(skip_serializing_if = "Option::is_none")]
            dead_end: Option<R>,
            #[serde(skip_serializing_if = "Option::is_none")]
            unmatched: Option<json::Object<'a, serde_json::Value>>,
        }
        let (Refinement { shared, uncompared, simulation }, verdict) = (self.refinement, self.verdict());
        let keys = json!({"verdict": verdict, "ok": verdict == "holds", "shared": shared, "uncompared": uncompared});
        let mut result = ResultJson { keys, counterexample: None, dead_end: None, unmatched: None };
        let run = |run| json::RunJson::new(self.concrete, run);
        match simulation {
            Simulation::Exists { dead_end } => result.dead_end = dead_end.as_ref().map(run),
            Simulation::Unfollowed { run: unfollowed, unmatched } => {
                result.counterexample = Some(run(unfollowed));
                result.unmatched =
                    Some(json::variables(unmatched.iter().map(|(name, it)| (&**name, it.clone())).collect()));
            }
            Simulation::Distinguished(property) => result.keys["formula"] = property.as_str().into(),
            Simulation::Unexplained(stop) => result.keys["reason"] = unexplained(*stop).into(),
            Simulation::Unknown(stop) => result.keys["reason"] = stop.to_string().into(),
            Simulation::Faulty { error, .. } => result.keys["reason"] = error.to_string().into(),
        }
        json::Object(vec![("results", [result])])
    }
}

fn unexplained(stop: Stop) -> String {
    match stop {
        Stop::GaveUp => "every run can be followed, and the formula that tells them apart is too large to show".into(),
        stop => format!("no run or formula is shown: {stop}"),
    }
}
