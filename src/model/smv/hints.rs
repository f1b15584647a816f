//! The two things that newcomers most often leave out of a model, and that then show up as a puzzling counterexample.

use super::flatten::SELECTOR;
use crate::base::{AtomId, HashSet, Result, Run};
use crate::model::system::{Domain, Op, System};

/// See [`FrontEnd::hints`](crate::model::FrontEnd::hints).
pub(super) fn hints(system: &System, run: &Run, atoms: &[AtomId]) -> Result<Vec<String>> {
    Ok(arbitrary_start(system, run, atoms)?.into_iter().chain(idle_process(system, run)).collect())
}

/// The variable nearest to `atoms` that is updated step by step, and yet may start with any value.
fn arbitrary_start(system: &System, run: &Run, atoms: &[AtomId]) -> Result<Option<String>> {
    let is_constrained = HashSet::from_iter(system.support(system.initial.iter().map(|rule| rule.test.holds))?);
    let mut known = HashSet::default();
    let mut roots = Vec::from_iter(atoms.iter().map(|&atom| system.atom(atom).test.holds));
    let mut updates = vec![None; system.variables.len()];
    system.step.iter().for_each(|rule| rule.assigns.into_iter().for_each(|it| updates[it.index()] = Some(rule)));
    while !roots.is_empty() {
        for read in system.support(std::mem::take(&mut roots))? {
            let (Op::Current(variable) | Op::Next(variable)) = read else { continue };
            let own = Op::Current(variable);
            let Some(update) = updates[variable.index()].filter(|_| known.insert(own)) else { continue };
            // A variable that never changes is a parameter, and is meant to start with any value.
            if !is_constrained.contains(&own) && update.value.is_none_or(|value| system.node(value).op != own) {
                let (name, domain) =
                    (&system.variables[variable.index()].name, &system.variables[variable.index()].domain);
                let value = system.show(domain, run.states[0].numbers()[variable.index()]);
                return Ok(Some(format!(
                    "starts with `{name} = {value}`: with no `init({name})`, any value may come first"
                )));
            }
            roots.push(update.test.holds);
        }
    }
    Ok(None)
}

/// A process that takes no step in the loop of `run`.
fn idle_process(system: &System, run: &Run) -> Option<String> {
    let selector = system.inputs.iter().position(|input| input.name == SELECTOR)?;
    let (Domain::Enum(processes), turn) = (&system.inputs[selector].domain, run.inputs.get(run.loop_start?..)?) else {
        return None;
    };
    let idle =
        processes.iter().filter(|&&process| !turn.is_empty() && turn.iter().all(|label| label.0[selector] != process));
    let name = idle.map(|&process| system.scalar(process).to_string()).find(|name| name != "main")?;
    Some(format!("never lets `{name}` move in its loop: `FAIRNESS running` in its module rules such runs out"))
}
