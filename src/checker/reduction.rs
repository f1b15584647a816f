//! Checking an SMV model on the cone of influence of its properties, with every run made a run of the whole again.

use super::{Options, Outcome, Report, Semantics};
use crate::base::{Error, Result, Run, Stop};
use crate::evidence::{Evidence, Explanation};
use crate::logic::{Fairness, Formula, Kind, Relation, Spec};
use crate::model::Model;
use crate::model::smv::{Cone, MAX_UNROLLED};
use crate::search::symbolic::Prover;

/// What `check` gives for `model`, by way of a smaller model where that has the same answers.
pub(super) fn check_reduced(
    model: &Model,
    spec: &Spec,
    options: &Options,
    on_outcome: &mut dyn FnMut(&Outcome),
    check: impl FnOnce(&Model, &mut dyn FnMut(&Outcome)) -> Result<Report>,
) -> Result<Report> {
    let Model::Smv(smv) = model else { return check(model, on_outcome) };
    let cone = match options.limits.enforce(|| cone(smv, spec, options)) {
        Ok(Some(cone)) => cone,
        Ok(None) | Err(Error::Stopped(_)) => return check(model, on_outcome),
        Err(error) => return Err(error),
    };
    let (mut outcomes, mut notes, mut failure) = (Vec::new(), Vec::new(), None);
    let report = check(&Model::Smv(Box::new(smv.within(&cone))), &mut |outcome| {
        let mut outcome = outcome.clone();
        let evidence = outcome.evidence.take().map(|it| options.limits.enforce(|| whole_evidence(&cone, it)));
        match evidence.transpose() {
            Ok(evidence) => outcome.evidence = evidence,
            Err(Error::Stopped(stop)) => notes.push(unshown(&outcome, stop)),
            Err(error) => failure = failure.take().or(Some(error)),
        }
        if failure.is_none() {
            on_outcome(&outcome);
            outcomes.push(outcome);
        }
    });
    let whole_run =
        |run: &mut Option<Run>| match run.take().map(|run| options.limits.enforce(|| cone.complete(&run, None))) {
            None | Some(Err(Error::Stopped(_))) => Ok(()),
            Some(whole) => whole.map(|whole| *run = Some(whole)),
        };
    match failure.map_or(report, Err) {
        Ok(mut report) => {
            report.warnings.iter_mut().try_for_each(|warning| whole_run(&mut warning.run))?;
            report.notes.append(&mut notes);
            Ok(Report { outcomes, ..report })
        }
        Err(Error::Input(mut diagnostic)) => whole_run(&mut diagnostic.run).and(Err(Error::Input(diagnostic))),
        Err(error) => Err(error),
    }
}

fn cone(model: &crate::model::smv::Model, spec: &Spec, options: &Options) -> Result<Option<Cone>> {
    let claims = spec.properties.iter().flat_map(|property| property.claim.formulas());
    let constraints = [model.fairness(), &spec.fairness].into_iter().flat_map(Fairness::tests);
    let mut atoms = Vec::new();
    for formula in claims.chain(constraints).flat_map(Formula::subformulas) {
        match formula.kind() {
            Kind::Atom(atom) => atoms.push(atom.id),
            // Where the past branches, a dropped variable can tell which pasts a state has.
            Kind::Modal(modality, _)
                if modality.inverse && modality.relation != Relation::B && options.semantics == Semantics::State =>
            {
                return Ok(None);
            }
            _ => {}
        }
    }
    let mut prover = Prover::new(model.system());
    Cone::of(model.system(), &atoms, |fault| prover.is_never_true(fault))
}

fn unshown(outcome: &Outcome, stop: Stop) -> String {
    let why = match stop {
        Stop::GaveUp => format!("variables that do not bear on it take over {MAX_UNROLLED} steps to repeat"),
        stop => stop.to_string(),
    };
    format!("the run for `{}` is not shown: {why}", outcome.property.name)
}

fn whole_evidence(cone: &Cone, mut evidence: Evidence) -> Result<Evidence> {
    let part = std::mem::take(&mut evidence.run);
    let run = cone.complete(&part, None)?;
    if let (Some(start), Some(whole_start)) = (part.loop_start, run.loop_start) {
        let turn = part.states.len() - start;
        for row in &mut evidence.rows {
            (row.values.len()..run.states.len()).for_each(|position| row.values.push(row.values[position - turn]));
        }
        if !evidence.exit.is_empty() {
            // The way out starts where the cone's loop does, which the new loop may reach only later.
            let onward = (whole_start..).take_while(|position| (position - start) % turn != 0);
            let way = onward.map(|position| part.states[start + (position - start) % turn].clone());
            let states = way.chain([part.states[start].clone()]).chain(evidence.exit).collect();
            let exit = cone.complete(&Run { states, ..Run::default() }, Some(&run.states[whole_start]))?;
            evidence.exit = exit.states[1..].to_vec();
        }
    }
    match evidence.explanation.as_mut().map(|explanation| whole_sides(cone, explanation)) {
        Some(Err(Error::Stopped(Stop::GaveUp))) => evidence.explanation = None,
        other => _ = other.transpose()?,
    }
    Ok(Evidence { run, ..evidence })
}

/// Completes the side traces of `claim` and of its reasons. With a past that does not branch, each starts at time 0.
fn whole_sides(cone: &Cone, claim: &mut Explanation) -> Result<()> {
    claim.side = claim.side.as_ref().map(|side| cone.complete(side, None)).transpose()?;
    claim.because.iter_mut().try_for_each(|reason| whole_sides(cone, reason))
}
