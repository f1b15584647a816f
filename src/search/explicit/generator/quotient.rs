//! A system of which one state of each class is listed: what a step between two such states stands for.

use std::sync::{Arc, Mutex, PoisonError};

use num_bigint::BigUint;

use super::canon::Canon;
use super::expand::{Batch, Expander};
use super::layout::Layout;
use super::method::Method;
use super::packing::Packing;
use super::plan::{Movers, StepPlan};
use crate::base::{AtomId, Error, HashMap, Result, State, budget, with_deep_stack};
use crate::model::Wanted;
use crate::model::system::System;
use crate::search::symmetry::{Member, Renaming, Symmetry, composed, identity, inverse};

/// A system, with the renamings by which its states count as one. A *frame* is a renaming that turns the
/// representative of a class into the state that is meant.
pub struct Quotient {
    /// The system.
    pub system: Arc<System>,
    /// The renamings.
    pub symmetry: Symmetry,
    pub(super) layout: Arc<Layout>,
    packing: Packing,
    /// The plans that label steps with some atoms.
    plans: Mutex<HashMap<Vec<AtomId>, Arc<StepPlan>>>,
}

/// Finds the steps between representatives again.
pub struct Retracer<'a> {
    quotient: &'a Quotient,
    atoms: Vec<AtomId>,
    plan: Arc<StepPlan>,
    expander: Expander,
    method: Method,
    canon: Canon,
}

impl Quotient {
    /// That of `system` by a `symmetry` of it.
    pub fn new(system: &Arc<System>, symmetry: Symmetry) -> Self {
        let packing = Packing::new(&system.variables);
        let layout = Arc::new(Layout::new(system, &packing, &symmetry));
        Self { system: system.clone(), symmetry, layout, packing, plans: Mutex::default() }
    }

    /// The plan whose successors are those of the state itself, but for the moves of twins, with a bit for each of `atoms`.
    pub(super) fn labelling(&self, atoms: &[AtomId]) -> Result<Arc<StepPlan>> {
        let mut plans = self.plans.lock().unwrap_or_else(PoisonError::into_inner);
        if !plans.contains_key(atoms) {
            let plan = with_deep_stack(|| StepPlan::step(&self.system, atoms, Some(self.movers(false))))?;
            plans.insert(atoms.to_vec(), Arc::new(plan));
        }
        Ok(plans[atoms].clone())
    }

    pub(super) fn movers(&self, has_stand_ins: bool) -> Movers<'_> {
        Movers { symmetry: &self.symmetry, layout: &self.layout, has_stand_ins }
    }

    /// The representative of `state`, and the frame in which it is that state.
    pub fn representative(&self, state: &State) -> Result<(State, Renaming)> {
        let mut canon = Canon::new(&self.layout);
        canon.find(&self.layout, &self.packing.pack(state.numbers()))?;
        budget::tick(30 + state.numbers().len())?;
        Ok((State::new(self.packing.unpack(&canon.state)), inverse(&canon.renaming)))
    }

    /// For each member, the first of those that can be swapped with it in a `representative` to no effect.
    pub fn twins(&self, representative: &State) -> Vec<Member> {
        let mut firsts = Vec::new();
        self.layout.twins(&self.packing.pack(representative.numbers()), &mut firsts);
        firsts
    }

    /// Whether some renaming turns one fairness constraint into another.
    pub fn permutes_fairness(&self) -> bool {
        self.symmetry.constraints().next().is_some()
    }

    /// How many renamings there are.
    pub fn order(&self) -> BigUint {
        self.symmetry.sets.iter().flat_map(|set| 2..=set.len()).product()
    }

    /// What finds the steps again on which the atoms of `steps` are as those say.
    pub fn retracer(&self, steps: &[Vec<(AtomId, bool)>]) -> Result<Retracer<'_>> {
        let mut atoms = Vec::from_iter(steps.iter().flatten().map(|&(atom, _)| atom));
        atoms.sort_unstable();
        atoms.dedup();
        let plan = self.labelling(&atoms)?;
        Ok(Retracer {
            quotient: self,
            expander: Expander::new(&plan),
            atoms,
            plan,
            method: Method::default(),
            canon: Canon::new(&self.layout),
        })
    }

    /// A path of the system through the classes of `path`, which are representatives. It has `state` at `position`.
    pub fn path(
        &self,
        path: &[State],
        steps: &[Vec<(AtomId, bool)>],
        (position, state): (usize, &State),
    ) -> Result<Vec<State>> {
        if path.len() == 1 {
            return Ok(vec![state.clone()]);
        }
        let (mut retracer, mut frames) = (self.retracer(steps)?, vec![identity(self.symmetry.members())]);
        for (index, step) in path.windows(2).enumerate() {
            let renamings = retracer.renamings(&step[0], steps.get(index).map_or(&[], |it| it), &step[1])?;
            frames.push(composed(&inverse(&renamings[0]), &frames[index]));
        }
        let turn = composed(&inverse(&frames[position]), &self.representative(state)?.1);
        Ok(path
            .iter()
            .zip(frames)
            .map(|(state, frame)| self.symmetry.renamed(state, &composed(&frame, &turn)))
            .collect())
    }
}

impl Retracer<'_> {
    /// The renamings that turn a successor of `from`, by a step that is as `wanted`, into `to`. There is one at least.
    /// A dead end may stay as it is.
    pub fn renamings(&mut self, from: &State, wanted: &Wanted, to: &State) -> Result<Vec<Renaming>> {
        let (Quotient { layout, packing, symmetry, .. }, mut batch) = (self.quotient, Batch::default());
        let [from, to] = [from, to].map(|state| packing.pack(state.numbers()));
        with_deep_stack(|| self.expander.expand(&self.plan, &self.method, &from, packing.width, &mut batch))?;
        self.method.memo.learn(&mut batch.learnt);
        let stays = from == to && matches!(batch.rows[..], [(0, _) | (_, true)]);
        let mut found = Vec::from_iter(stays.then(|| identity(symmetry.members())));
        for (successor, bits) in
            batch.successors.chunks_exact(self.plan.packing.width).map(|it| it.split_at(from.len()))
        {
            budget::tick(layout.work() + wanted.len())?;
            let holds = |atom| self.atoms.binary_search(atom).is_ok_and(|at| bits[at / 64] >> (at % 64) & 1 == 1);
            if wanted.iter().all(|(atom, value)| holds(atom) == *value) {
                self.canon.find(layout, successor)?;
                found.extend((self.canon.state == to).then(|| self.canon.renaming.clone()));
            }
        }
        Error::confirm(!found.is_empty(), "no step leads from one class to the next").map(|()| found)
    }
}
