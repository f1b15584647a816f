//! The truth of properties on one trace.

use super::backend::{self, Job};
use super::{Answer, Backend, Options, Outcome, Report, Semantics};
use crate::base::{Error, Result, State, with_deep_stack};
use crate::engine::{Style, World};
use crate::logic::core::Core;
use crate::logic::{Claim, Spec};
use crate::model::Model;
use crate::search::Searchable;

/// Evaluates the HS properties of `spec` on `trace`, a path of `model` from any state.
pub fn eval(model: &Model, spec: &Spec, trace: &[State], options: &Options) -> Result<Report> {
    with_deep_stack(|| backend::run(model, options, &mut Eval { spec, trace, options }))
}

struct Eval<'a> {
    spec: &'a Spec,
    trace: &'a [State],
    options: &'a Options,
}

impl Job for Eval<'_> {
    type Output = Report;

    fn finish<S: Searchable>(&mut self, space: &S, backend: Backend) -> Result<Report> {
        let found = |state| space.find(state).ok_or_else(|| Error::input("the trace has a state that the model lacks"));
        let trace = self.trace.iter().map(found).collect::<Result<Vec<_>>>()?;
        for (index, step) in trace.windows(2).enumerate() {
            if !space.contains(&space.post(&space.singleton(&step[0])?)?, &step[1]) {
                return Err(Error::input(format!("the trace is not a path: no edge leads to its state {}", index + 2)));
            }
        }
        let mut report = Report::default();
        for property in &self.spec.properties {
            let (Claim::Hs(formula), Semantics::State) = (&property.claim, self.options.semantics) else {
                return Err(Error::at(&property.span, "only state-based HS properties can be evaluated on a trace"));
            };
            let mut world =
                World::new(space.clone(), Core::new(self.options.strict), Semantics::State, Style::default());
            let start = world.core.lower(formula).and_then(|formula| world.term(formula))?;
            let holds = S::read(&mut world.product, &[start], |reader| {
                let rest = trace.iter().try_fold(start, |term, state| reader.step(term, state))?;
                reader.accepts(rest, &trace[trace.len() - 1])
            })?;
            let answer = if holds { Answer::Holds } else { Answer::Fails };
            report.outcomes.push(Outcome::new(property, answer, self.options, backend));
        }
        Ok(report)
    }
}
