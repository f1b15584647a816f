//! A model with its properties, and what tests compare of the results.

use std::sync::Arc;

use crate::base::{Result, Source};
use crate::checker::{self, Answer, Options, Outcome, Report};
use crate::logic::{Claim, Spec};
use crate::model::{Format, Kripke, Model};

/// A model with properties. It shows as its two texts.
pub struct Case {
    pub model: Model,
    pub spec: Spec,
    text: String,
}

impl Case {
    /// The model is SMV or `.rules` if it starts like that, and else in the `.kripke` format. Its own specs come first.
    pub fn new(model_text: &str, properties: &str) -> Self {
        let text = format!("\n{model_text}{properties}\n");
        let format = match model_text.split_whitespace().next() {
            Some("MODULE") => Format::Smv,
            Some("rewrite") => Format::Rules,
            _ => Format::Kripke,
        };
        let mut model =
            Model::parse(Source::new("model", model_text), format).unwrap_or_else(|it| panic!("{it}{text}"));
        let spec = checker::read_properties(&mut model, &Source::new("properties", properties));
        Self { model, spec: spec.unwrap_or_else(|error| panic!("{error}{text}")), text }
    }

    pub fn kripke(&self) -> &Arc<Kripke> {
        self.model.kripke().expect("a listed model")
    }

    pub fn report(&self, options: &Options) -> Result<Report> {
        checker::check(&self.model, &self.spec, options, |_| {})
    }

    /// The outcomes, none of them unknown.
    pub fn check(&self, options: &Options) -> Vec<Outcome> {
        self.check_if_fair(options).unwrap_or_else(|| panic!("no run is fair{self}{options:?}"))
    }

    /// The same, unless the model has no fair run.
    pub fn check_if_fair(&self, options: &Options) -> Option<Vec<Outcome>> {
        match self.report(options).and_then(|report| report.error.map_or(Ok(report.outcomes), Err)) {
            Ok(outcomes) => {
                let unknown = outcomes.iter().find(|outcome| matches!(outcome.answer, Answer::Unknown(_)));
                assert!(unknown.is_none(), "{unknown:?}{self}{options:?}");
                Some(outcomes)
            }
            Err(error) if ["no fair", "no infinite"].iter().any(|it| error.to_string().contains(it)) => None,
            Err(error) => panic!("{error}{self}{options:?}"),
        }
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// An answer, with the length of its run where that must be a shortest.
pub type Summary = (Answer, Option<usize>);

pub fn summary(outcome: &Outcome) -> Summary {
    let is_shortest = matches!(outcome.property.claim, Claim::Hs(_) | Claim::Possible(_) | Claim::Invariant(_));
    let finite = outcome.evidence.as_ref().filter(|evidence| is_shortest && evidence.run.loop_start.is_none());
    (outcome.answer.clone(), finite.map(|evidence| evidence.run.states.len()))
}

pub fn summaries(outcomes: &[Outcome]) -> Vec<Summary> {
    outcomes.iter().map(summary).collect()
}
