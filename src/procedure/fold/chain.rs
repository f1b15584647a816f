//! What no fold takes is put to the general engines, on a Kripke structure with a state for each tick.

use std::sync::Arc;

use crate::base::{AtomId, Error, HashMap, Result, StateId};
use crate::engine::Answer;
use crate::evidence::{Detail, Examiner, Interval, examine};
use crate::logic::{Atom, Claim, Fairness, Formula, Kind, Objective, Unary, Which};
use crate::model::{Draft, Log};
use crate::procedure::exact::Exact;
use crate::procedure::growth::Given;
use crate::procedure::portfolio::Portfolio;
use crate::procedure::problem::Problem;
use crate::procedure::question::{Finding, Question};
use crate::procedure::shares::Role;

/// The answer to `claim` on the run that has these `stretches`, each with its length and the atoms that hold there.
/// Then the interval that shows it, and the length of the run up to there.
pub fn decide(
    problem: &Problem,
    log: &Log,
    claim: &Claim,
    stretches: impl Iterator<Item = (u64, Vec<AtomId>)>,
) -> Result<(Answer, Option<(Interval, usize)>)> {
    let (mut draft, mut steps, mut count) = (Draft::default(), Vec::new(), 0);
    (0..log.atom_count()).for_each(|atom| _ = draft.proposition(&atom.to_string()));
    for (ticks, atoms) in stretches {
        let (own_steps, states): (Vec<_>, Vec<_>) = atoms.into_iter().partition(|&atom| log.is_on_step(atom));
        for _ in 0..ticks {
            // An atom of a step labels the state that the step leads to.
            let state = draft.state(&count.to_string(), &mut [&states[..], &steps].concat());
            draft.edges.extend((count > 0).then(|| (StateId::new(count - 1), state)));
            steps.clone_from(&own_steps);
            count += 1;
        }
    }
    draft.initial.push(StateId::new(0));
    let (model, fairness, mut done) = (&Arc::new(draft.finish()?), &Fairness::default(), HashMap::default());
    let mut claim = claim.with_formula(by_targets(claim.formulas()[claim.formulas().len() - 1], &mut done));
    if let Claim::Bound { objective, when, .. } = &mut claim {
        if let Objective::Value(number) = objective {
            let has_value = Formula::new(Kind::States(Which::Last, Log::has_value(number)), when.span().clone());
            *when = Formula::new(Kind::And(vec![when.clone(), has_value]), when.span().clone());
        }
        objective.tests_mut().into_iter().for_each(|test| *test = by_targets(test, &mut done));
    }
    let problem = Problem { model, fairness, timeout: None, ..*problem };
    let portfolio = Portfolio::new(
        vec![(Role::Main, Box::new(Exact::new(&problem, Given(Arc::clone(model)))))],
        Arc::default(),
        None,
    );
    let mut solved = portfolio.ask(&Question::of(&claim, problem.method.semantics, true))?.solved()?;
    let finding = std::mem::replace(&mut solved.solution.finding, Finding::Ready);
    let (answer, trail) = finding.answer(&claim)?;
    let Some(trail) = trail else { return Ok((answer, None)) };
    let (method, work) = (problem.method, Some(solved.work));
    let examiner =
        Examiner { model, reduction: None, method, fairness, may_stay: false, detail: Detail::default(), work };
    let interval = examine(&examiner, &claim, &answer, &trail, solved.attempt.beyond())?.interval;
    Error::confirm(trail.loop_start.is_none(), "a chain has a loop")?;
    Ok((answer, Some((interval.unwrap_or((0, trail.states.len() - 1)), trail.states.len()))))
}

/// `formula` with each atom of a step as one of the next state.
fn by_targets(formula: &Formula, done: &mut HashMap<usize, (Formula, Formula)>) -> Formula {
    if let Some((_, known)) = done.get(&formula.id()) {
        return known.clone();
    }
    let make = |kind| Formula::new(kind, formula.span().clone());
    let result = match formula.kind() {
        Kind::Atom(atom) if atom.on_step => {
            make(Kind::Unary(Unary::Next, make(Kind::Atom(Atom { on_step: false, ..atom.clone() }))))
        }
        _ => formula.map_parts(|part| by_targets(part, done)),
    };
    done.insert(formula.id(), (formula.clone(), result.clone()));
    result
}
