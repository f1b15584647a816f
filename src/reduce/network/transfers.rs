//! The counter abstraction as a counter machine, which goes on counting past the threshold.
//!
//! Its locations are the states of the finite structure, and it has a counter for each kind: by how much that is above
//! the threshold. A step that moves each kind as a whole adds those up, as a transfer does, and may enter only the
//! location that the sums fit. So where all steps are such, the machine is exact. Any other leaves the counters open.

use std::sync::Arc;

use super::moves::Move;
use super::query::Query;
use super::scene::{Amount, Cell, Scene};
use super::structure::{Abstracted, Exploration, Structure};
use crate::base::{HashMap, Interner, Result, Stamp, budget};
use crate::model::counters::{Declaration, Machine, Rule, Sort, Test};
use crate::solver::arithmetic::{Formula, Int, Linear, Variable};

/// The variable that is the location. The counters follow it.
const LOCATION: Variable = Variable::new(0);

/// What a step does to the counters, and what it asks of them. With no updates, it leaves them open.
type Effect = (Formula, Option<Vec<(Variable, Linear)>>);

/// The steps from each scene, with their labels and the scenes that they enter.
#[derive(Default)]
pub struct Transfers {
    kinds: Interner<Cell>,
    steps: HashMap<Scene, Vec<(u64, Scene, Effect)>>,
}

impl Transfers {
    fn counter(&mut self, cell: &Cell) -> Variable {
        Variable::new(1 + self.kinds.intern(cell.clone()))
    }

    /// Notes a `step` from one scene to another, which is `exact` before its counters are capped.
    pub(super) fn note(&mut self, step: &Move, [from, exact, to]: [&Scene; 3]) {
        let (mut guards, mut updates) = (Vec::new(), Vec::new());
        for (cell, Amount { least, .. }) in exact.kinds() {
            let sources = step.crowd().iter().filter(|flow| flow.amount.is_open && flow.targets.contains(cell));
            let (sources, entered) =
                (Vec::from_iter(sources.map(|it| (self.counter(&it.from), Int::ONE))), to.amount(cell));
            let excess = Linear::new(sources, i64::from(*least) - i64::from(entered.least));
            match entered.is_open {
                true => updates.push((self.counter(cell), excess)),
                false => guards.push(Formula::zero(excess)),
            }
        }
        guards.extend(updates.iter().map(|update| Formula::non_negative(update.1.clone())));
        let effect = match step.is_exact && step.flows.iter().all(|flow| flow.targets.len() == 1) {
            true => (Formula::all(guards), Some(updates)),
            false => (Formula::constant(true), None),
        };
        let (known, step) = (self.steps.entry(from.clone()).or_default(), (step.label, to.clone(), effect));
        known.extend((!known.contains(&step)).then_some(step));
    }

    /// The finite structure of `exploration` with the counters added.
    pub(super) fn refined(&self, finite: Abstracted, exploration: &Exploration, query: &Query) -> Result<Abstracted> {
        let (states, at) =
            (finite.states.values(), |variable: Variable, state: usize| Formula::equal(variable, state as i64));
        let location = Declaration { name: "location".into(), sort: Sort::Range(0, states.len() as i64 - 1) };
        let counters =
            (0..self.kinds.values().len()).map(|it| Declaration { name: format!("kind{it}"), sort: Sort::Natural });
        let mut machine = Machine::declaring([location].into_iter().chain(counters).collect(), Vec::new());
        // The counter of a kind that is below the threshold is 0.
        let counters = |scene: &Scene| {
            Vec::from_iter(
                self.kinds.values().iter().zip(1..).map(|(cell, it)| (Variable::new(it), scene.amount(cell).is_open)),
            )
        };
        for (state, &(scene, _)) in states.iter().enumerate() {
            let from = &exploration.scenes[scene];
            for (label, to, (guard, updates)) in self.steps.get(from).into_iter().flatten() {
                budget::tick(100)?;
                let value = |(counter, is_open): (Variable, bool)| match updates {
                    _ if !is_open => (counter, Some(Linear::from(0))),
                    _ => (counter, updates.iter().flatten().find(|it| it.0 == counter).map(|it| it.1.clone())),
                };
                let changed =
                    counters(to).into_iter().zip(counters(from)).filter(|(after, before)| after.1 || before.1);
                let changed =
                    changed.map(|(after, _)| value(after)).filter(|(counter, value)| *value != Some((*counter).into()));
                for entered in exploration.scenes.get(to).into_iter().flat_map(|to| exploration.entered(*label, to)) {
                    let target =
                        finite.states.get(&entered).map(|target| (LOCATION, Some(Linear::from(target as i64))));
                    let updates = target.into_iter().chain(changed.clone()).collect();
                    machine.rules.push(Rule { name: None, guard: at(LOCATION, state) & guard, updates });
                }
            }
        }
        machine.initial = Formula::any(states[..finite.initial].iter().enumerate().map(|(state, &(scene, _))| {
            let closed =
                counters(&exploration.scenes[scene]).into_iter().filter(|it| !it.1).map(|it| Formula::equal(it.0, 0));
            Formula::all(closed.chain([at(LOCATION, state)]))
        }));
        for (bit, &(_, on_step)) in query.atoms.iter().enumerate() {
            let variable = if on_step { machine.next(LOCATION) } else { LOCATION };
            let holding = (0..states.len()).filter(|&state| states[state].1 >> bit & 1 == 1);
            let holds = Formula::any(holding.map(|state| at(variable, state)));
            machine.atoms.push(Test { holds, fault: None, on_step, stamp: Stamp::default() });
        }
        Ok(Abstracted { structure: Structure::Counters(Arc::new(machine)), ..finite })
    }
}
