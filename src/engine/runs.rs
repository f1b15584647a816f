//! The fair infinite runs of a model, on which the trace semantics and the point-based logics rest.

use super::{Deadlock, Semantics, Style, Trail, World};
use crate::base::{AtomId, Error, Result, Run};
use crate::logic::core::Core;
use crate::logic::{Fairness, Formula, Kind};
use crate::search::{FairSets, Lasso, Searchable, Space};

/// A model, with what counts as one of its infinite runs.
pub struct Runs<S: Searchable> {
    /// The model, with any loops that were added to its dead ends.
    pub model: S,
    /// The model, or where atoms speak of steps, its refinement by those.
    pub space: S,
    /// The constraints, over `space`.
    pub fair: FairSets<S::Set>,
    /// The states of `space` where a fair run starts; of the unreachable ones, perhaps others too.
    pub alive: S::Set,
    step_atoms: Vec<(AtomId, S::Set)>,
}

/// The atoms of `formulas` that speak of steps, sorted.
pub fn step_atoms<'a>(formulas: impl IntoIterator<Item = &'a Formula>) -> Vec<AtomId> {
    let on_step =
        |part: &Formula| if let Kind::Atom(atom) = part.kind() { atom.on_step.then_some(atom.id) } else { None };
    let mut atoms: Vec<_> = formulas.into_iter().flat_map(Formula::subformulas).filter_map(on_step).collect();
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}

/// The states that pass a state test.
pub fn states_passing<S: Searchable>(space: &S, test: &Formula) -> Result<S::Set> {
    let mut world = World::new(space.clone(), Core::new(false), Semantics::State, Style::default());
    world.core.lower_test(test).and_then(|test| world.states(test))
}

/// A shortest run to a state without a successor.
pub fn path_to_dead_end<S: Space>(space: &S) -> Result<Option<Vec<S::State>>> {
    let dead_ends = space.not(&space.pre(&space.all())?)?;
    if space.is_empty(&dead_ends) { Ok(None) } else { space.shortest_path(&space.initial(), &dead_ends, &space.all()) }
}

impl<S: Searchable> Runs<S> {
    /// The runs of `model` that meet `fairness`. `atoms` are those about steps that will be asked about, the
    /// constraints' included. Fails if there is no such run, or a dead end that `deadlock` refuses.
    pub fn new(model: &S, fairness: &Fairness, deadlock: Deadlock, atoms: &[AtomId]) -> Result<Self> {
        let dead_end = path_to_dead_end(model)?;
        let total = dead_end.is_none() || deadlock == Deadlock::Loop;
        let model = match (dead_end, deadlock) {
            (None, _) | (_, Deadlock::Prune) => model.clone(),
            (Some(_), Deadlock::Loop) if atoms.is_empty() => model.with_loops_at_dead_ends()?,
            (Some(path), _) => {
                let run = Run { states: path.iter().map(|state| model.describe(state)).collect(), ..Run::default() };
                let error = if deadlock == Deadlock::Refuse {
                    Error::input("the model has a dead end, and a property speaks of infinite runs").with_help(
                        "`--deadlock loop` lets a run stay there; `--deadlock prune` drops such runs, as NuSMV does",
                    )
                } else {
                    Error::input("inputs, `running` and `next` have no value on a loop that is added to a dead end")
                        .with_help("give the dead end a step in the model, or use `--deadlock prune`")
                };
                return Err(error.with_run(run));
            }
        };
        let space = if atoms.is_empty() { model.clone() } else { model.with_steps(atoms)? };
        let set = |test: &Formula| states_passing(&space, test);
        let fair = FairSets {
            justice: fairness.justice.iter().map(set).collect::<Result<_>>()?,
            compassion: fairness
                .compassion
                .iter()
                .map(|(request, grant)| Ok((set(request)?, set(grant)?)))
                .collect::<Result<_>>()?,
        };
        let unconstrained = total && fairness.tests().next().is_none();
        let alive = if unconstrained { space.all() } else { fair.states(&space, &space.all())? };
        if space.is_empty(&space.and(&alive, &space.initial())?) {
            return Err(Error::input("the model has no fair infinite run, so every property of such runs would hold")
                .with_help("look at the fairness constraints and at the dead ends"));
        }
        let step_atoms = atoms.iter().map(|&atom| Ok((atom, space.atom(atom)?))).collect::<Result<_>>()?;
        Ok(Self { model, space, fair, alive, step_atoms })
    }

    /// A world over these runs.
    pub fn world(&self, core: Core, style: Style) -> World<S> {
        let mut world = World::new(self.space.clone(), core, Semantics::Trace, style);
        (world.fair, world.alive) = (self.fair.clone(), self.alive.clone());
        world
    }

    /// A set of the model, as one of `space`.
    pub fn lift(&self, set: &S::Set) -> Result<S::Set> {
        if self.step_atoms.is_empty() { Ok(set.clone()) } else { self.space.lift(set) }
    }

    /// A set of `space`, as one of the model.
    pub fn project(&self, set: &S::Set) -> Result<S::Set> {
        if self.step_atoms.is_empty() { Ok(set.clone()) } else { self.space.project(set) }
    }

    /// A lasso of `space`, as a run of the model.
    pub fn trail(&self, lasso: &Lasso<S::State>) -> Trail<S::State> {
        let mut trail = Trail { loop_start: Some(lasso.loop_start), ..lasso.states.clone().into() };
        if !self.step_atoms.is_empty() {
            for state in &mut trail.states {
                trail
                    .steps
                    .push(self.step_atoms.iter().map(|(atom, set)| (*atom, self.space.contains(set, state))).collect());
                *state = self.space.origin(state);
            }
        }
        trail
    }
}
