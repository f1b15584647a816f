//! The Kripke structure of an abstraction.

use std::sync::Arc;

use super::choices::{Halt, Path};
use super::query::Query;
use super::scene::Scene;
use crate::base::{AtomId, Interner, Result, StateId, budget};
use crate::logic::Fairness;
use crate::model::counters::Machine;
use crate::model::{Draft, Kripke};

/// A way to tell the states of a network by scenes. A *label* has a bit for each atom of the property.
pub trait Abstraction {
    fn initial(&mut self) -> Path<Vec<Scene>>;

    /// The labels that `scene` may have, and the steps from it with their own labels.
    fn expand(&mut self, scene: &Scene) -> Path<Expansion>;
}

#[derive(Default)]
pub struct Expansion {
    pub labels: Vec<u64>,
    pub steps: Vec<(u64, Scene)>,
    /// Whether each state that the scene covers has a step.
    pub goes_on: bool,
}

/// The scenes of an abstraction that have been reached. A limit loses only the work on one of them.
#[derive(Default)]
pub struct Exploration {
    pub(super) scenes: Interner<Scene>,
    pub(super) initial: Vec<usize>,
    labels: Vec<Vec<u64>>,
    steps: Vec<Vec<(u64, usize)>>,
    may_get_stuck: bool,
}

/// A model whose atoms are those of a query.
pub enum Structure {
    /// An atom that speaks of steps holds in the state that such a step enters.
    Finite(Arc<Kripke>),
    Counters(Arc<Machine>),
}

/// What an abstraction comes to.
pub struct Abstracted {
    pub structure: Structure,
    /// Some constraints that each fair run meets.
    pub fairness: Fairness,
    /// Whether it is shown that no size has a dead end.
    pub has_no_dead_end: bool,
    /// The scene and the label of each state, and how many of the first ones are initial.
    pub(super) states: Interner<(usize, u64)>,
    pub(super) initial: usize,
}

impl Exploration {
    /// Goes on until each scene has been expanded.
    pub(super) fn run(&mut self, abstraction: &mut dyn Abstraction) -> Path<()> {
        if self.initial.is_empty() {
            self.initial = abstraction.initial()?.into_iter().map(|scene| self.scenes.intern(scene)).collect();
        }
        while let Some(scene) = self.scenes.values().get(self.steps.len()) {
            let Expansion { mut labels, steps, goes_on } = abstraction.expand(scene)?;
            let mut steps = Vec::from_iter(steps.into_iter().map(|(label, scene)| (label, self.scenes.intern(scene))));
            labels.sort_unstable();
            labels.dedup();
            steps.sort_unstable();
            steps.dedup();
            self.may_get_stuck |= !goes_on;
            self.labels.push(labels);
            self.steps.push(steps);
        }
        Ok(())
    }

    /// The states that a step with that label may enter in `scene`.
    pub(super) fn entered(&self, step: u64, scene: usize) -> impl Iterator<Item = (usize, u64)> {
        self.labels[scene].iter().map(move |label| (scene, label | step))
    }

    /// The structure for `query`, after a run that `ended` so. None if that proves nothing.
    pub(super) fn finish(&self, ended: Path<()>, query: &Query) -> Result<Option<Abstracted>> {
        match ended {
            Ok(()) => {}
            Err(Halt::Stopped(stop)) => return Err(stop.into()),
            Err(Halt::Doubt | Halt::Impossible) => return Ok(None),
        }
        let mut states = Interner::from_iter(self.initial.iter().flat_map(|&scene| self.entered(0, scene)));
        let (mut draft, initial) = (Draft::default(), states.values().len());
        let bits = 0..if query.is_about_runs { u64::BITS as usize } else { query.atoms.len() };
        bits.clone().for_each(|bit| _ = draft.proposition(&bit.to_string()));
        draft.initial = (0..initial).map(StateId::new).collect();
        while let Some(&(scene, label)) = states.values().get(draft.names.len()) {
            budget::tick(10 + 3 * self.steps[scene].len())?;
            let mut holding = bits.clone().filter(|bit| label >> bit & 1 == 1).map(AtomId::new).collect();
            let from = draft.state(&draft.names.len().to_string(), &mut holding);
            let targets = self.steps[scene].iter().flat_map(|&(step, scene)| self.entered(step, scene));
            draft.edges.extend(targets.map(|state| (from, StateId::new(states.intern(state)))));
        }
        let Some(kripke) = (initial > 0).then(|| draft.finish()).transpose()? else { return Ok(None) };
        let (structure, fairness) = (Structure::Finite(Arc::new(kripke)), query.fairness.clone());
        Ok(Some(Abstracted { structure, fairness, has_no_dead_end: !self.may_get_stuck, states, initial }))
    }
}
