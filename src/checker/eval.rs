//! The truth of properties on one trace. The model's states are looked for only where the trace alone does not tell.

use std::time::Instant;

use super::options::Options;
use super::outcome::{Outcome, Report, UNBOUNDED_SUM};
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Error, Result, Run, State, Stop};
use crate::engine::{Answer, Engine};
use crate::evidence::{Examiner, evaluate};
use crate::logic::{Claim, Fairness, Needs, Property, Semantics, Spec};
use crate::model::{Description, Model};
use crate::procedure::{self, Finding, Goal, Portfolio, Question, Survey};

/// Evaluates the HS properties and the invariants of `spec` on `trace`, a path of `model`, and explains each value.
///
/// Under the state-based semantics the trace may start anywhere. Under the tree semantics it is the whole history,
/// so it starts in an initial state. An invariant holds if it does in each state of the trace.
pub fn eval(model: &Model, spec: &Spec, trace: &[State], options: &Options) -> Result<Report> {
    model.0.refuse_plans("`eval`")?;
    refuse_the_rest(spec, trace, options)?;
    model.confirm_own(spec)?;
    let options = &options.for_model(model);
    let (dynamics, fairness, method, detail) =
        (model.dynamics(), &Fairness::default(), options.method(), options.detail());
    let examiner = Examiner { model: dynamics, reduction: None, method, fairness, may_stay: false, detail, work: None };
    let problem = options.problem(dynamics, fairness);
    let portfolio = procedure::portfolio(&problem)?;
    options.enforce_untimed(|| {
        let run = budget::stopped(run_of(model, trace, options, &portfolio))?;
        let outcome = |property: &Property| {
            let (claim, started, mut backend) = (&property.claim, Instant::now(), options.backend);
            if claim.compares_unbounded_sum() {
                return Ok(Outcome::new(property, Answer::Unknown(UNBOUNDED_SUM.into()), options, backend));
            }
            let mut read = |run: &Run| -> Result<_> {
                let needs = Needs::of(claim, options.semantics);
                refuse_open_steps(property, &needs, model, run)?;
                let is_needed = !needs.stays_on_run();
                let question = Question::Survey(Survey::Surroundings(claim.clone()));
                let mut around = is_needed.then(|| portfolio.ask(&question)?.solved()).transpose()?;
                backend = around.as_ref().map_or(backend, |around| around.procedure.backend());
                // Beyond the run, the monitor of a comparison that pulls both ways may have no end.
                let work = if is_needed && needs.is_irregular { tuning().irregular_work } else { Ticks::MAX };
                let beyond = around.as_mut().and_then(|it| it.attempt.beyond());
                Ok(options
                    .timed(|| budget::within(work, || evaluate(&examiner, claim, run, beyond)))?
                    .ok_or(Stop::GaveUp)?)
            };
            let (answer, evidence) =
                match budget::stopped(run.as_ref().map_or_else(|&stop| Err(stop.into()), &mut read))? {
                    Ok((holds, evidence)) => (if holds { Answer::Holds } else { Answer::Fails }, Some(evidence)),
                    Err(stop) => (Answer::Unknown(stop.to_string()), None),
                };
            let (engine, time) = ("reading".into(), started.elapsed());
            Ok(Outcome { evidence, engine, time, ..Outcome::new(property, answer, options, backend) })
        };
        let outcomes = spec.properties.iter().map(outcome).collect::<Result<_>>()?;
        Ok(Report { outcomes, ..Report::default() })
    })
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
            Claim::Invariant(test) if !Needs::of_formulas([test], options.semantics).step_atoms.is_empty() => {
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

/// Fails if the states of `run` leave it open what holds on a step, as far as `property` asks about that.
fn refuse_open_steps(property: &Property, needs: &Needs, model: &Model, run: &Run) -> Result<()> {
    for (position, (step, label)) in run.states.windows(2).zip(&run.inputs).enumerate() {
        for &atom in &needs.step_atoms {
            let otherwise = [(atom, !model.dynamics().holds_in(atom, run, position)?)];
            if model.dynamics().step(&step[0], &step[1], &otherwise, label)?.is_some() {
                let message =
                    format!("`{}` speaks of inputs, and the trace leaves them open at time {position}", property.name);
                return Err(Error::at(&property.span, message));
            }
        }
    }
    Ok(())
}

/// `trace` with the labels of its steps. Fails unless it is a path of `model`.
fn run_of(model: &Model, trace: &[State], options: &Options, portfolio: &Portfolio) -> Result<Run> {
    let (dynamics, mut run) = (model.dynamics(), Run::from(trace.to_vec()));
    if !trace.iter().all(|state| dynamics.has(state)) {
        return Err(Error::input("the trace has a state of another model"));
    }
    let name = |position: usize| match model.describe(&trace[position]) {
        Description::Name(name) => format!("`{name}`"),
        word @ Description::Word(_) => format!("`{word}`"),
        Description::Variables(_) => format!("its state at time {position}"),
    };
    let is_initial = dynamics.is_initial(&trace[0])?;
    if !is_initial && options.semantics == Semantics::Tree {
        let message = format!("under the tree semantics a trace starts in an initial state, and {} is none", name(0));
        return Err(Error::input(message).with_help("give the whole history, or use `--semantics state`"));
    }
    if let Some(gap) = options.timed(|| dynamics.label_steps(&mut run, &[]))? {
        return Err(Error::input(format!(
            "the trace is not a path: no edge leads from {} to {}",
            name(gap),
            name(gap + 1)
        )));
    }
    // A model that does not list its states has only those that it reaches.
    if !is_initial && model.kripke().is_none() {
        let way_there = portfolio.ask(&Question::Reach(Goal::State(trace[0].clone())))?.solved()?;
        if let Finding::Proved = way_there.solution.finding {
            return Err(Error::input("the trace starts in a state that the model does not reach"));
        }
    }
    Ok(run)
}
