//! Showing that a bound grows with the size, past every number.
//!
//! The *sure* counter abstraction keeps only the paths on which nothing is guessed, and starts with plenty of cells. By
//! induction on its runs: for each M, some size has a run with the same atoms that ends with at least M cells in each
//! counter that says plenty. A step takes only a few from such a counter, so a larger M before it pays for that.
//! A counter also becomes plenty on a cycle that adds to it and never lowers it, since the cycle can be taken M times
//! (Karp and Miller 1969). So each finite path of that structure is an interval of some size, and what has no bound
//! there has none over the sizes.

use fixedbitset::FixedBitSet;

use super::moves::Move;
use super::scene::{Amount, Cell, Rest, Scene};
use super::structure::Exploration;
use crate::base::{Graph, HashMap, Result, StateId, budget};

/// For each kind, the steps that do not lower its counter, and whether they raise it.
#[derive(Default)]
pub struct Gains(HashMap<Cell, Vec<(Scene, Scene, bool)>>);

impl Gains {
    /// Notes a `step` from one scene to another, which is `exact` before its counters are capped.
    pub(super) fn note(&mut self, step: &Move, [from, exact, to]: [&Scene; 3]) {
        for flow in step.crowd().iter().filter(|flow| flow.targets[..] == *std::slice::from_ref(&flow.from)) {
            let [before, after] = [from, exact].map(|scene| scene.amount(&flow.from));
            if before.is_open && before != Amount::PLENTY && after.least >= before.least {
                self.0.entry(flow.from.clone()).or_default().push((
                    from.clone(),
                    to.clone(),
                    after.least > before.least,
                ));
            }
        }
    }

    /// Adds to the first scenes those in which a cycle has made a counter plenty. Says whether any is new.
    pub(super) fn accelerate(&self, Exploration { scenes, initial, .. }: &mut Exploration) -> Result<bool> {
        let (known, mut found) = (scenes.values().len(), Vec::new());
        for (cell, steps) in &self.0 {
            budget::tick(known + 20 * steps.len())?;
            let id = |scene| scenes.get(scene).map(StateId::new);
            let steps = Vec::from_iter(steps.iter().filter_map(|(from, to, gains)| Some((id(from)?, id(to)?, *gains))));
            let (graph, mut component) =
                (Graph::from_edges(known, steps.iter().map(|it| (it.0, it.1))), vec![0; known]);
            graph.each_component(&FixedBitSet::from_iter(0..known), |states, _| {
                states.iter().for_each(|state| component[state.index()] = states[0].index());
            })?;
            for (from, ..) in
                steps.iter().filter(|(from, to, gains)| *gains && component[from.index()] == component[to.index()])
            {
                if let Rest::Crowd { kinds, .. } = &mut found.push_mut(scenes[from.index()].clone()).rest {
                    kinds.iter_mut().filter(|kind| kind.0 == *cell).for_each(|kind| kind.1 = Amount::PLENTY);
                }
            }
        }
        found.sort_unstable();
        initial.extend(found.into_iter().map(|scene| scenes.intern(scene)).filter(|&scene| scene >= known));
        Ok(scenes.values().len() > known)
    }
}
