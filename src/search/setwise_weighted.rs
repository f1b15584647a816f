//! Heaviest paths, a set at a time: one set of states for each weight that a path has.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Space;
use super::weights::{Frontier, Heaviest, Rounds, Summands, Weight, Weights, read_off};
use crate::base::{Error, Interner, Result, budget};

/// Sets of states by weight. None is empty.
type Levels<Set> = BTreeMap<Weight, Set>;

fn add<S: Space>(space: &S, levels: &mut Levels<S::Set>, weight: Weight, set: S::Set) -> Result<()> {
    if !space.is_empty(&set) {
        let joined = levels.get(&weight).map_or(Ok(set.clone()), |known| space.or(known, &set))?;
        levels.insert(weight, joined);
    }
    Ok(())
}

/// The states of `levels` that are `among` some, each raised by its own weight.
fn raised<S: Space>(
    space: &S,
    levels: &Levels<S::Set>,
    among: &S::Set,
    summands: &Summands<S::Set>,
) -> Result<Levels<S::Set>> {
    let mut raised = Levels::new();
    levels.iter().try_for_each(|(&level, set)| add(space, &mut raised, level, space.and(set, among)?))?;
    for (weight, heavy) in summands {
        for (level, set) in std::mem::take(&mut raised) {
            budget::tick(10)?;
            add(space, &mut raised, level + weight, space.and(&set, heavy)?)?;
            add(space, &mut raised, level, space.minus(&set, heavy)?)?;
        }
    }
    Ok(raised)
}

/// [`Rounds`] on sets. The level of a state is what its path weighs without it.
#[derive(Clone)]
pub struct SetRounds<S: Space> {
    space: S,
    weights: Arc<Weights<S::Set>>,
    frontier: Levels<S::Set>,
    /// The heaviest paths that later ones are compared with.
    best: Levels<S::Set>,
}

impl<S: Space> SetRounds<S> {
    pub fn new(space: &S, to: &S::Set, weights: &Weights<S::Set>) -> Self {
        let frontier = Levels::from_iter((!space.is_empty(to)).then(|| (0, to.clone())));
        Self { space: space.clone(), weights: Arc::new(weights.clone()), best: frontier.clone(), frontier }
    }

    fn starts(&self) -> Result<Levels<S::Set>> {
        raised(&self.space, &self.frontier, &self.space.initial(), &self.weights.first)
    }
}

/// The heaviest state of `levels`.
fn top<S: Space>(space: &S, levels: &Levels<S::Set>) -> Option<(Weight, S::State)> {
    levels.last_key_value().and_then(|(&weight, set)| Some((weight, space.pick(set)?)))
}

impl<S: Space> Rounds<S> for SetRounds<S> {
    fn advance(&mut self, only_heavier: bool) -> Result<()> {
        let space = &self.space;
        let mut targets = raised(space, &self.frontier, &space.all(), &self.weights.later)?;
        let (mut old, mut above) = (if only_heavier { self.best.clone() } else { Levels::new() }, space.none());
        (self.frontier, self.best) = (Levels::new(), Levels::new());
        while let Some(level) = targets.keys().next_back().max(old.keys().next_back()).copied() {
            budget::tick(20)?;
            let kept = space.minus(&old.remove(&level).unwrap_or_else(|| space.none()), &above)?;
            above = space.or(&above, &kept)?;
            let new = space.minus(&targets.remove(&level).map_or(Ok(space.none()), |set| space.pre(&set))?, &above)?;
            above = space.or(&above, &new)?;
            add(space, &mut self.best, level, space.or(&kept, &new)?)?;
            add(space, &mut self.frontier, level, new)?;
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.frontier.is_empty()
    }

    fn checkpoint(&self) -> Box<dyn Rounds<S>> {
        Box::new(self.clone())
    }

    fn frontier(&self) -> (Frontier<S>, f64) {
        let Self { space, weights, frontier, .. } = self.clone();
        let onward = move |state: &S::State| {
            let successors = space.post(&space.singleton(state)?)?;
            let best = top(&space, &raised(&space, &frontier, &successors, &weights.later)?);
            best.map(|best| best.1).ok_or_else(|| Error::internal("a round does not lead to the one before"))
        };
        // The size of a diagram is not known without a walk, so it is taken for that of the narrowest array.
        (Box::new(onward), 2.0)
    }

    fn heaviest_start(&self) -> Result<Option<(Weight, S::State)>> {
        Ok(top(&self.space, &self.starts()?))
    }

    fn starts_reaching(&self, least: Weight) -> Result<S::Set> {
        self.starts()?.range(least..).try_fold(self.space.none(), |all, (_, set)| self.space.or(&all, set))
    }
}

/// Does rounds until none finds a heavier path. Such a path that repeats a state has a cycle that weighs more than 0,
/// so one is looked at whenever the rounds have doubled.
pub fn heaviest<S: Space>(space: &S, to: &S::Set, weights: &Weights<S::Set>) -> Result<Option<Heaviest<S::State>>> {
    let (mut rounds, mut frontiers) = (SetRounds::new(space, to, weights), Vec::new());
    let path = |frontiers: &[Frontier<S>], start| {
        let mut path = vec![start];
        read_off::<S>(&mut path, frontiers).map(|()| path)
    };
    let mut best = None::<(Weight, S::State, usize)>;
    while let Some((_, state)) = top(space, &rounds.frontier) {
        if frontiers.len().is_power_of_two() {
            let mut seen = Interner::default();
            for (position, state) in path(&frontiers, state)?.into_iter().enumerate() {
                let first = seen.intern(state);
                if first < position {
                    return Ok(Some(Heaviest::Cycle(seen.values()[first..].to_vec())));
                }
            }
        }
        let heavier = rounds.heaviest_start()?.filter(|found| best.as_ref().is_none_or(|best| found.0 > best.0));
        best = heavier.map(|(weight, start)| (weight, start, frontiers.len())).or(best);
        frontiers.push(rounds.frontier().0);
        rounds.advance(true)?;
    }
    best.map(|(_, start, round)| path(&frontiers[..round], start).map(Heaviest::Path)).transpose()
}
