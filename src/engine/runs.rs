//! The fair infinite runs of a model, on which the trace semantics and the point-based logics rest.

use super::decision::Trail;
use super::lifting::describe;
use super::method::Deadlock;
use super::sets::{dead_ends, run_to, states_passing};
use super::world::{MonitorOptions, World};
use crate::base::{AtomId, Error, Result};
use crate::logic::core::Core;
use crate::logic::{Fairness, Formula};
use crate::search::explicit::Quotient;
use crate::search::{FairSets, Lasso, Searchable};

/// A model, with what counts as one of its infinite runs.
pub struct Runs<S: Searchable> {
    /// The model, with any loops that were added to its dead ends.
    pub model: S,
    /// The model, or where atoms speak of steps, its augmentation by those.
    pub space: S,
    /// The constraints, over `space`.
    pub fair: FairSets<S::Set>,
    /// The states of `space` where a fair run starts; of the unreachable ones, perhaps others too.
    pub alive: S::Set,
    /// The constraints as they were written.
    pub fairness: Fairness,
    step_atoms: Vec<(AtomId, S::Set)>,
}

impl<S: Searchable> Runs<S> {
    /// The runs of `model` that meet `fairness`. `atoms` are those about steps that will be asked about, the
    /// constraints' included. Fails if there is no such run, or a dead end that `deadlock` refuses.
    pub fn new(model: &S, fairness: &Fairness, deadlock: Deadlock, atoms: &[AtomId]) -> Result<Self> {
        Self::build(model, fairness, deadlock, atoms, !atoms.is_empty())
    }

    /// All the infinite runs of `model`, over its own states. `has_steps` says whether an atom about steps will be
    /// asked about in some other way.
    pub fn all(model: &S, deadlock: Deadlock, has_steps: bool) -> Result<Self> {
        Self::build(model, &Fairness::default(), deadlock, &[], has_steps)
    }

    fn build(model: &S, fairness: &Fairness, deadlock: Deadlock, atoms: &[AtomId], has_steps: bool) -> Result<Self> {
        let dead_end = run_to(model, &dead_ends(model)?)?;
        let total = dead_end.is_none() || deadlock == Deadlock::Loop;
        let model = match (dead_end, deadlock.refusal(has_steps)) {
            (Some(path), Some(error)) => {
                return Err(error.with_run(describe(model, &path.into(), None, &Fairness::default())?.to_run()));
            }
            (Some(_), None) if deadlock == Deadlock::Loop => model.with_loops_at_dead_ends()?,
            _ => model.clone(),
        };
        let is_constrained = fairness.tests().next().is_some();
        let space = match is_constrained.then(|| model.with_renamings(atoms, fairness.justice.len())).transpose()? {
            Some(Some(space)) => space,
            _ if atoms.is_empty() => model.clone(),
            _ => model.with_steps(atoms)?,
        };
        let fair = fair_sets(&space, fairness)?;
        let alive = if total && !is_constrained { space.all() } else { fair.states(&space, &space.all())? };
        if space.is_empty(&space.and(&alive, &space.initial())?) {
            let has_run = |fewer: &Fairness| {
                // Constraints that swaps turn into each other cannot be left out one by one.
                if space.quotient().is_some_and(Quotient::permutes_fairness) {
                    return Ok(true);
                }
                let alive = fair_sets(&space, fewer)?.states(&space, &space.all())?;
                Ok(!space.is_empty(&space.and(&alive, &space.initial())?))
            };
            return Err(no_fair_run(fairness, has_run)?);
        }
        let step_atoms = atoms.iter().map(|&atom| Ok((atom, space.atom(atom)?))).collect::<Result<_>>()?;
        Ok(Self { model, space, fair, alive, fairness: fairness.clone(), step_atoms })
    }

    /// Whether the states of [`Self::space`] know the step that leaves them.
    pub fn knows_steps(&self) -> bool {
        !self.step_atoms.is_empty()
    }

    /// A world over these runs.
    pub fn world(&self, core: Core, options: MonitorOptions) -> World<S> {
        World::of_runs(self.space.clone(), self.fair.clone(), self.alive.clone(), core, options)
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

    /// A shortest run to a state where some infinite run starts, but no fair one.
    pub fn run_to_unfair_state(&self) -> Result<Option<Vec<S::State>>> {
        let model = &self.model;
        let lost = model.not(&self.project(&self.alive)?)?;
        // No path leads out of these states, so the infinite runs from them stay among them.
        run_to(model, &if model.is_empty(&lost) { lost } else { FairSets::default().states(model, &lost)? })
    }
}

impl Deadlock {
    /// The error that a reachable dead end is, if it is one. `has_steps` says whether an atom speaks of steps.
    pub(crate) fn refusal(self, has_steps: bool) -> Option<Error> {
        match self {
            Self::Refuse => {
                Some(Error::input("the model has a dead end, and a property speaks of infinite runs").with_help(
                    "`--deadlock loop` lets a run stay there; `--deadlock prune` drops such runs, as NuSMV does",
                ))
            }
            Self::Loop if has_steps => Some(
                Error::input("inputs, `running` and `next` have no value on a loop that is added to a dead end")
                    .with_help("give the dead end a step in the model, or use `--deadlock prune`"),
            ),
            Self::Loop | Self::Prune => None,
        }
    }
}

fn fair_sets<S: Searchable>(space: &S, fairness: &Fairness) -> Result<FairSets<S::Set>> {
    let set = |test: &Formula| states_passing(space, test);
    let pair = |(request, grant): &(Formula, Formula)| Ok((set(request)?, set(grant)?));
    Ok(FairSets {
        justice: fairness.justice.iter().map(set).collect::<Result<_>>()?,
        compassion: fairness.compassion.iter().map(pair).collect::<Result<_>>()?,
    })
}

/// The complaint that no run meets `fairness`. It names constraints that none meets together, and that some run meets
/// if any one is left out, as `has_run` tells.
pub fn no_fair_run(fairness: &Fairness, has_run: impl Fn(&Fairness) -> Result<bool>) -> Result<Error> {
    const MESSAGE: &str = "the model has no fair infinite run, so every property of such runs would hold";
    let mut clash = fairness.clone();
    for index in (0..fairness.justice.len() + fairness.compassion.len()).rev() {
        let mut fewer = clash.clone();
        match index.checked_sub(fairness.justice.len()) {
            Some(index) => drop(fewer.compassion.remove(index)),
            None => drop(fewer.justice.remove(index)),
        }
        if !has_run(&fewer)? {
            clash = fewer;
        }
    }
    let line = |test: &Formula| test.span().position().line;
    let justice = clash.justice.iter().map(|test| format!("`{test}` (line {})", line(test)));
    let compassion = clash.compassion.iter().map(|(often, then)| format!("`({often}, {then})` (line {})", line(often)));
    let help = match &Vec::from_iter(justice.chain(compassion))[..] {
        [] => "every run comes to a dead end".into(),
        [only] => format!("no run meets the constraint {only}"),
        [others @ .., last] => format!("no run meets the constraints {} and {last} together", others.join(", ")),
    };
    Ok(clash
        .tests()
        .next()
        .map_or_else(|| Error::input(MESSAGE), |test| Error::at(test.span(), MESSAGE))
        .with_help(help))
}
