//! From a trail through classes of states to one of the system, position by position.

use std::sync::Arc;

use super::decision::Trail;
use crate::base::{AtomId, Call, Error, Fold, HashMap, Instant, Label, Result, State, budget};
use crate::logic::{Fairness, Formula, Kind};
use crate::model::Dynamics;
use crate::model::system::System;
use crate::search::explicit::{Quotient, Retracer};
use crate::search::symmetry::{Member, Renaming, Symmetry, composed, inverse};
use crate::search::threads::{Threaded, Walk};
use crate::search::{Leap, Space};

/// The loop of a trail, by its positions.
struct Ring {
    /// For each position, the ways to the next.
    renamings: Vec<Vec<Renaming>>,
    twins: Vec<Vec<Member>>,
}

impl Threaded for Ring {
    fn steps(&self, node: usize) -> impl Iterator<Item = (usize, &[Member])> {
        self.renamings[node].iter().map(move |renaming| ((node + 1) % self.renamings.len(), &renaming[..]))
    }

    fn twins(&self, node: usize) -> &[Member] {
        &self.twins[node]
    }
}

/// A trail of representatives, and the trail of the system so far.
struct Lifter<'a> {
    quotient: &'a Quotient,
    retracer: Retracer<'a>,
    classes: &'a Trail<State>,
    states: Vec<State>,
    steps: Vec<Vec<(AtomId, bool)>>,
    /// That of the last of `states`.
    frame: Renaming,
}

/// `trail` in the model's own states. If those of `space` are classes, it starts in any `first` state that is given,
/// and a lasso may take many turns to close. It meets `fairness` if one that lies over `trail` can.
pub fn describe<S: Space>(
    space: &S,
    trail: &Trail<S::State>,
    first: Option<&State>,
    fairness: &Fairness,
) -> Result<Trail<State>> {
    let mut described = trail.map(|state| space.describe(state));
    for (after, state) in trail.states.iter().enumerate() {
        match space.leap(state) {
            Some(Leap::Call(call)) => described.calls.push(Call { after, ..Call::clone(call) }),
            Some(&Leap::Turns(length)) => {
                described.folds.push(Fold { start: after - 2 * length, length, turns: None });
                described.loop_start = None;
            }
            None => {}
        }
    }
    match space.quotient() {
        Some(quotient) if trail.states.len() > 1 || trail.loop_start.is_some() => {
            budget::mark("a run is lifted from classes");
            lift(quotient, &described, first.unwrap_or(&described.states[0]), fairness)
        }
        Some(_) if let Some(first) = first => Ok(described.map(|_| first.clone())),
        _ => Ok(described),
    }
}

fn lift(quotient: &Quotient, classes: &Trail<State>, first: &State, fairness: &Fairness) -> Result<Trail<State>> {
    let (retracer, frame) = (quotient.retracer(&classes.steps)?, quotient.representative(first)?.1);
    let mut lifter = Lifter { quotient, retracer, classes, states: vec![first.clone()], steps: Vec::new(), frame };
    let (all, start) = (&classes.states, classes.loop_start.unwrap_or(classes.states.len() - 1));
    (0..start).try_for_each(|index| lifter.follow(index, &all[index], &all[index + 1]))?;
    if classes.loop_start.is_some() {
        lifter.go_round(start, fairness)?;
    }
    let end = lifter.states.len();
    for (index, (from, to)) in [&all[start]].into_iter().chain(&classes.exit).zip(&classes.exit).enumerate() {
        lifter.follow(all.len() + index, from, to)?;
    }
    let Lifter { mut states, steps, .. } = lifter;
    let exit = states.split_off(end);
    states.truncate(end - usize::from(classes.loop_start.is_some()));
    Ok(Trail { states, exit, steps: if classes.steps.is_empty() { Vec::new() } else { steps }, ..classes.clone() })
}

impl Lifter<'_> {
    fn wanted(&self, index: usize) -> &[(AtomId, bool)] {
        self.classes.steps.get(index).map_or(&[], |it| it)
    }

    fn renamings(&mut self, index: usize, from: &State, to: &State) -> Result<Vec<Renaming>> {
        self.retracer.renamings(from, self.classes.steps.get(index).map_or(&[], |it| it), to)
    }

    /// Takes a step that lies over the one at `index`.
    fn follow(&mut self, index: usize, from: &State, to: &State) -> Result<()> {
        let renamings = self.renamings(index, from, to)?;
        self.take(index, from, to, &renamings[0])
    }

    /// The same, by the step whose target `renaming` turns into `to`.
    fn take(&mut self, index: usize, from: &State, to: &State, renaming: &[Member]) -> Result<()> {
        let (Quotient { system, symmetry, .. }, back, wanted) = (self.quotient, inverse(renaming), self.wanted(index));
        budget::tick(3 * to.numbers().len())?;
        let (step, atoms) = ([from, &symmetry.renamed(to, &back)], wanted.iter().map(|&(atom, _)| atom));
        let values = renamed_step(system, symmetry, step, wanted, &self.frame, atoms)?;
        self.steps.push(values);
        self.frame = composed(&back, &self.frame);
        self.states.push(symmetry.renamed(to, &self.frame));
        Ok(())
    }

    /// Goes round the loop, which starts at `start`, until it is back in the same state and has been fair.
    fn go_round(&mut self, start: usize, fairness: &Fairness) -> Result<()> {
        let (quotient, turn) = (self.quotient, &self.classes.states[start..]);
        let renamings = (0..turn.len()).map(|at| self.renamings(start + at, &turn[at], &turn[(at + 1) % turn.len()]));
        let ring = Ring {
            renamings: renamings.collect::<Result<_>>()?,
            twins: turn.iter().map(|it| quotient.twins(it)).collect(),
        };
        let goals = Vec::from_iter(fairness.justice.iter().chain(fairness.compassion.iter().map(|(_, grant)| grant)));
        let (mut met, mut owned) = (HashMap::default(), Vec::new());
        for (index, kind, owner) in quotient.symmetry.constraints().filter(|&(index, ..)| index < goals.len()) {
            let passing =
                (0..turn.len()).map(|at| passes(&quotient.system, goals[index], &turn[at], self.wanted(start + at)));
            met.insert((kind, owner), passing.collect::<Result<Vec<_>>>()?);
            owned.push((kind, owner));
        }
        let mut walk = Walk::new(&ring, 0);
        for (kind, owner) in owned {
            walk.visit(owner, |at, member| met[&(kind, member)][at])?;
        }
        walk.close()?;
        walk.settle();
        let (home, frame) = (self.states[start].clone(), self.frame.clone());
        while self.states.len() == start + 1 || self.states.last() != Some(&home) {
            for ((from, _), (to, renaming)) in walk.hops.iter().zip(&walk.hops[1..]) {
                self.take(start + from, &turn[*from], &turn[*to], renaming)?;
            }
        }
        self.frame = frame;
        Ok(())
    }
}

/// The values of `atoms` on what `renaming` makes of a step that is as `wanted`.
fn renamed_step(
    system: &Arc<System>,
    symmetry: &Symmetry,
    [from, to]: [&State; 2],
    wanted: &[(AtomId, bool)],
    renaming: &[Member],
    atoms: impl Iterator<Item = AtomId>,
) -> Result<Vec<(AtomId, bool)>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let label = system.step(from, to, wanted, &Label::default())?;
    let label =
        symmetry.relabelled(&label.ok_or_else(|| Error::internal("a step of a class is none of the model"))?, renaming);
    let [from, to] = [from, to].map(|state| symmetry.renamed(state, renaming));
    atoms.map(|atom| Ok((atom, system.holds(atom, Instant { state: &from, step: Some((&label, &to)) })?))).collect()
}

/// What `renaming` makes of `trail`. Where that says what holds on a step, this says it of `atoms`.
pub fn renamed(
    system: &Arc<System>,
    symmetry: &Symmetry,
    trail: &Trail<State>,
    renaming: &[Member],
    atoms: &[AtomId],
) -> Result<Trail<State>> {
    budget::tick(3 * trail.states.len() * system.variables.len())?;
    let home = trail.loop_start.map(|start| &trail.states[start]);
    let path = Vec::from_iter(trail.states.iter().chain(home).chain(&trail.exit));
    let steps = path.windows(2).zip(&trail.steps);
    let steps = steps
        .map(|(it, wanted)| renamed_step(system, symmetry, [it[0], it[1]], wanted, renaming, atoms.iter().copied()));
    Ok(Trail { steps: steps.collect::<Result<_>>()?, ..trail.map(|state| symmetry.renamed(state, renaming)) })
}

/// Whether `state` passes a state test, where the atoms about its step are as in `step`.
pub fn passes(system: &Arc<System>, test: &Formula, state: &State, step: &[(AtomId, bool)]) -> Result<bool> {
    fn fold(test: &Formula, holds: &impl Fn(AtomId) -> Result<bool>, known: &mut HashMap<usize, bool>) -> Result<bool> {
        if let Some(&value) = known.get(&test.id()) {
            return Ok(value);
        }
        budget::tick(5)?;
        let parts = test.parts().into_iter().map(|part| fold(part, holds, known)).collect::<Result<Vec<_>>>()?;
        let value = match test.kind() {
            Kind::Atom(atom) => holds(atom.id)?,
            Kind::Const(value) => *value,
            Kind::Not(_) => !parts[0],
            Kind::Or(_) => parts.contains(&true),
            Kind::Implies(..) => parts[0] <= parts[1],
            Kind::Iff(..) => parts[0] == parts[1],
            _ => !parts.contains(&false),
        };
        known.insert(test.id(), value);
        Ok(value)
    }
    let holds = |atom| Ok(step.contains(&(atom, true)) || system.holds(atom, Instant { state, step: None })?);
    fold(test, &holds, &mut HashMap::default())
}
