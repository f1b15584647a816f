//! A model and its properties as one circuit, for other checkers: a bad state for each property of finite runs, and a
//! justice property for each of infinite ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::copy::copy;
use super::finite::steps_of;
use super::infinite::linear;
use super::procedure::{obstacle, system_of};
use super::translation::{Steps, Translation};
use crate::base::{AtomId, Error, HashMap, Result, Stop};
use crate::logic::core::Core;
use crate::logic::{Claim, Fairness, Formula, Property};
use crate::model::aiger::{Aiger, Section};
use crate::model::system::{AtomDefinition, Builder, NodeId, System, Test};
use crate::procedure::problem::Problem;
use crate::reduce::Tableau;
use crate::solver::aig::{Aig, Signal};
use crate::solver::circuit::Circuit;

/// The model of `problem` with the monitors of `properties`. It hides the model's faults, and drops the infinite runs
/// that come to a dead end. If it `is_plain`, it has no constraint, and each latch has a first value.
pub fn to_aiger(problem: &Problem, properties: &[Property], is_plain: bool) -> Result<Aiger> {
    if let Some(crate::model::Form::Counters(_)) = problem.model.form() {
        return Err(Error::input("a model with unbounded numbers cannot be converted"));
    }
    let (mut system, mut lassos) = (system_of(problem)?, Vec::new());
    for property in properties {
        let bound = matches!(property.claim, Claim::Bound { .. }).then_some("bounds");
        if let Some(obstacle) = bound.or_else(|| obstacle(problem, &property.claim)) {
            return Err(refusal(property, &format!("a circuit has no form for {obstacle}")));
        }
        lassos.push(linear(&property.claim).map(|it| add_tableau(&mut system, &it, problem.fairness)).transpose()?);
    }
    let translation = Translation::new(system)?;
    let (signals, mut bad, mut justice) = (&translation.signals, Vec::new(), Vec::new());
    let mut symbols = BTreeMap::new();
    let mut finite = properties.iter().zip(&lassos).filter(|(_, lasso)| lasso.is_none());
    let may_end_anywhere = finite.any(|(property, _)| steps_of(&property.claim) == Steps::Between);
    let steps = if may_end_anywhere { Steps::Between } else { Steps::Throughout };
    let mut wiring = translation.wiring(Core::new(problem.method.strict), steps);
    for (property, lasso) in properties.iter().zip(lassos) {
        if let Some((is_kept, often)) = lasso {
            let is_broken = wiring.circuit.by_now(!signals.holds[is_kept.index()]);
            let often = often.into_iter().map(|atom| signals.holds[atom.index()]);
            symbols.insert((Section::Justice, justice.len()), property.name.clone());
            justice.push(Vec::from_iter(often.chain([!is_broken])));
            continue;
        }
        let is_reached = match wiring.core.sought(&property.claim).and_then(|sought| wiring.on_run(sought)) {
            Err(Error::Stopped(Stop::GaveUp)) => return Err(refusal(property, "its monitor is too large")),
            is_reached => is_reached?,
        };
        let has_step = if steps_of(&property.claim) == steps { Signal::TRUE } else { signals.is_step };
        symbols.insert((Section::Bad, bad.len()), property.name.clone());
        bad.push(wiring.circuit.aig.and(is_reached, has_step));
    }
    let mut circuit = wiring.circuit;
    if is_plain {
        make_plain(&mut circuit, &mut bad, &mut justice)?;
    }
    let latches = Vec::from_iter(circuit.latches.iter().map(|latch| latch.signal));
    for (section, variables) in [(Section::Inputs, &circuit.inputs), (Section::Latches, &latches)] {
        let named = variables.iter().enumerate().filter_map(|(at, &it)| Some(((section, at), signals.name(it)?)));
        symbols.extend(named);
    }
    Ok(Aiger { circuit, bad, justice, symbols, ..Aiger::default() })
}

/// Rewrites `circuit` and its properties to need no constraint and no latch with a free first value. ABC, among
/// others, would pass over the one and start the other at 0, and so answer another question.
fn make_plain(circuit: &mut Circuit, bad: &mut [Signal], justice: &mut [Vec<Signal>]) -> Result<()> {
    let constraints = circuit.aig.conjunction(std::mem::take(&mut circuit.constraints));
    if constraints != Signal::TRUE {
        let is_run = !circuit.by_now(!constraints);
        bad.iter_mut().for_each(|bad| *bad = circuit.aig.and(*bad, is_run));
        justice.iter_mut().for_each(|often| often.push(is_run));
    }
    let mut values = HashMap::default();
    for latch in circuit.latches.clone().into_iter().filter(|latch| latch.initial.is_none()) {
        let (is_first, first_value) = (circuit.first_frame(), circuit.input());
        values.insert(latch.signal, circuit.aig.mux(is_first, first_value, latch.signal));
    }
    circuit.latches.iter_mut().for_each(|latch| _ = latch.initial.get_or_insert(false));
    let next = circuit.latches.iter_mut().map(|latch| &mut latch.next);
    let roots = Vec::from_iter(next.chain(bad).chain(justice.iter_mut().flatten()));
    let value = |_: &mut Aig, variable| values.get(&variable).copied().unwrap_or(variable);
    let image = copy(&circuit.aig.clone(), &Vec::from_iter(roots.iter().map(|root| **root)), &mut circuit.aig, value)?;
    roots.into_iter().for_each(|root| *root = image(&circuit.aig, *root));
    Ok(())
}

fn refusal(property: &Property, why: &str) -> Error {
    Error::at(&property.span, format!("`{}` cannot be written as AIGER: {why}", property.name))
        .with_help("pick the other properties with --only")
}

/// Gives `system` the variables of the tableau that refutes `formula`, but not its constraints, which would bear on
/// the other properties. Tells the atom for a step that keeps them, and those that are to hold infinitely often.
fn add_tableau(system: &mut Arc<System>, formula: &Formula, fairness: &Fairness) -> Result<(AtomId, Vec<AtomId>)> {
    let tableau = Tableau::new(system, Some(formula), fairness)?.with_justice_only()?;
    let mut nodes = Builder::new(tableau.system);
    let constraints = nodes.edit().step.extract_if(system.step.len().., |rule| rule.assigns.is_none());
    let constraints = Vec::from_iter(constraints.map(|rule| rule.test.holds));
    let test = Test { holds: nodes.and(constraints), fails: NodeId::FALSE };
    nodes.edit().atoms.push(AtomDefinition { test, on_step: true, stamp: Default::default() });
    *system = nodes.system;
    Ok((AtomId::new(system.atoms.len() - 1), tableau.fair.justice))
}
