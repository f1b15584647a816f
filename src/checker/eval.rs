//! The truth of properties on one trace.

use std::time::Instant;

use super::backend::{self, Job};
use super::{Answer, Backend, Engine, Options, Outcome, Report, Semantics};
use crate::base::{Error, Result, State, budget, with_deep_stack};
use crate::engine::{self, Setting, Shared};
use crate::evidence::Examiner;
use crate::logic::{Claim, Fairness, Property, Spec};
use crate::model::Model;
use crate::search::Searchable;

/// Evaluates the HS properties and the invariants of `spec` on `trace`, a path of `model`, and explains each value.
///
/// Under the state-based semantics the trace may start anywhere. Under the tree semantics it is the whole history,
/// so it starts in an initial state. An invariant holds if it does in each state of the trace.
pub fn eval(model: &Model, spec: &Spec, trace: &[State], options: &Options) -> Result<Report> {
    refuse_the_rest(spec, trace, options)?;
    let unknown = |stop: crate::base::Stop| {
        let outcome = |property| Outcome::new(property, Answer::Unknown(stop.to_string()), options, options.backend);
        Report { outcomes: spec.properties.iter().map(outcome).collect(), ..Report::default() }
    };
    match with_deep_stack(|| backend::run(model, options, &mut Eval { model, spec, trace, options })) {
        Err(Error::Stopped(stop)) => Ok(unknown(stop)),
        result => result,
    }
}

fn refuse_the_rest(spec: &Spec, trace: &[State], options: &Options) -> Result<()> {
    let refuse = |message, help| Err(Error::input(message).with_help(help));
    if spec.properties.is_empty() {
        return refuse("there is nothing to evaluate", "name a property file, or give a formula with -f");
    } else if trace.is_empty() {
        return refuse("a trace needs at least one state", "give its states in order");
    } else if options.semantics == Semantics::Trace {
        return refuse("the trace semantics is about infinite runs, and a trace is finite", "use `state` or `tree`");
    } else if options.engine == Engine::Descriptor {
        return refuse("descriptors do not evaluate single traces", "leave out `--engine descriptor`");
    }
    for Property { name, span, claim, .. } in &spec.properties {
        match claim {
            Claim::Hs(_) if options.strict && trace.len() == 1 => {
                return refuse("with `--strict`, one state is no interval", "give two states or more");
            }
            Claim::Invariant(test) if !engine::step_atoms([test]).is_empty() => {
                return Err(Error::at(span, format!("`{name}` speaks of inputs, and a trace has only states")));
            }
            Claim::Hs(_) | Claim::Invariant(_) => {}
            _ => {
                let message = format!("`{name}` is about the whole model, so it has no value on one trace");
                return Err(Error::at(span, message)
                    .with_help("`eval` takes HS formulas and invariants; pick those with `--only`"));
            }
        }
    }
    Ok(())
}

struct Eval<'a> {
    model: &'a Model,
    spec: &'a Spec,
    trace: &'a [State],
    options: &'a Options,
}

impl Eval<'_> {
    /// The trace as a path of `space`.
    fn path<S: Searchable>(&self, space: &S) -> Result<Vec<S::State>> {
        let name = |position: usize| match self.model {
            Model::Listed(_) => format!("`{}`", self.model.describe(&self.trace[position])),
            Model::Smv(_) => format!("its state at time {position}"),
        };
        let unknown = || Error::input("the trace starts in a state that the model does not reach");
        let mut path = vec![space.find(&self.trace[0]).ok_or_else(unknown)?];
        if self.options.semantics == Semantics::Tree && !space.contains(&space.initial(), &path[0]) {
            let message =
                format!("under the tree semantics a trace starts in an initial state, and {} is none", name(0));
            return Err(Error::input(message).with_help("give the whole history, or use `--semantics state`"));
        }
        // Among listed states, looking at a state's successors spares a search of the whole model.
        let listed = space.listed();
        let mut number = listed.as_ref().and_then(|listed| {
            (0..listed.graph.states()).map(crate::base::StateId::new).find(|&number| (listed.state)(number) == path[0])
        });
        for (position, state) in self.trace.iter().enumerate().skip(1) {
            budget::tick(10)?;
            let next = if let (Some(listed), Some(source)) = (&listed, number) {
                let mut successors = listed.graph.successors(source).iter().copied();
                number = successors.find(|&number| space.describe(&(listed.state)(number)) == *state);
                number.map(listed.state)
            } else {
                let successors = space.post(&space.singleton(&path[position - 1])?)?;
                space.find(state).filter(|state| space.contains(&successors, state))
            };
            let (source, target) = (position - 1, position);
            let gap = || format!("the trace is not a path: no edge leads from {} to {}", name(source), name(target));
            path.push(next.ok_or_else(|| Error::input(gap()))?);
        }
        Ok(path)
    }
}

impl Job for Eval<'_> {
    type Output = Report;

    fn finish<S: Searchable>(&mut self, space: &S, backend: Backend) -> Result<Report> {
        let Self { model, options, .. } = *self;
        let path = options.limits.enforce(|| self.path(space))?;
        let (shared, fairness, detail) = (&Shared::new(options.strict), &Fairness::default(), options.detail());
        let setting = &Setting { space, method: options.method(), runs: None, shared };
        let examiner = Examiner { model, setting, fairness, may_stay: false, detail, work: None };
        let outcome = |property: &Property| {
            let started = Instant::now();
            let (answer, evidence) = match options.limits.enforce(|| examiner.evaluate(&property.claim, &path)) {
                Ok((holds, evidence)) => (if holds { Answer::Holds } else { Answer::Fails }, Some(evidence)),
                Err(Error::Stopped(stop)) => (Answer::Unknown(stop.to_string()), None),
                Err(error) => return Err(error),
            };
            let (engine, time) = ("reading".into(), started.elapsed());
            Ok(Outcome { evidence, engine, time, ..Outcome::new(property, answer, options, backend) })
        };
        Ok(Report { outcomes: self.spec.properties.iter().map(outcome).collect::<Result<_>>()?, ..Report::default() })
    }
}
