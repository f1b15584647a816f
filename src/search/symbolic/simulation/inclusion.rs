//! A shortest concrete run that the abstract system cannot follow: the subset construction, with antichains (De Wulf,
//! Doyen, Henzinger and Raskin 2006). One diagram holds a subset for each of many concrete states, so the values of the
//! shared names are never gone through one by one.

use super::game::Game;
use super::pairs::{Pairs, Unlike};
use crate::base::{Error, Result, State};
use crate::search::Space;
use crate::search::symbolic::encoding::Minterm;
use crate::solver::bdd::{Bdd, Bit};

/// Some concrete states, each with the abstract states in which one run to it can be followed.
#[derive(Clone)]
struct Subsets {
    states: Bdd,
    followers: Bdd,
}

impl Subsets {
    fn without(&self, states: &Bdd) -> Result<Self> {
        Ok(Self { states: self.states.minus(states)?, followers: self.followers.minus(states)? })
    }

    /// Adds each state to the first of `all` that lacks it.
    fn join(mut self, all: &mut Vec<Self>) -> Result<()> {
        for other in all.iter_mut() {
            let new = self.without(&other.states)?;
            self = self.without(&new.states)?;
            *other = Self { states: other.states.or(&new.states)?, followers: other.followers.or(&new.followers)? };
        }
        all.extend((!self.states.is_false()).then_some(self));
        Ok(())
    }
}

impl Game<'_> {
    /// Such a run, if there is one: the states that can be followed, and how the last differs from all that could come then.
    pub fn unfollowed_run(&self) -> Result<Option<(Vec<State>, Unlike)>> {
        let (pairs, [ours, theirs]) = (self.pairs, self.pairs.initial()?);
        let mut found = vec![Subsets { followers: pairs.alike.and(&ours)?.and(&theirs)?, states: ours }];
        let (mut layers, mut seen) = (Vec::new(), Vec::<Subsets>::new());
        while !found.is_empty() {
            let mut layer = Vec::new();
            for subsets in found {
                if let Some(last) = pairs.concrete.pick(&subsets.states.minus(&pairs.concrete_in(&subsets.followers)?)?)
                {
                    return pairs.run_to(last, &layers).map(Some);
                }
                // A follower that simulates the state never falls behind, and more followers than before are no news.
                let mut new = subsets.without(&pairs.concrete_in(&subsets.followers.and(self.simulation())?)?)?;
                for old in &seen {
                    new =
                        new.without(&old.states.minus(&pairs.concrete_in(&old.followers.minus(&new.followers)?)?)?)?;
                }
                new.clone().join(&mut seen)?;
                new.join(&mut layer)?;
            }
            found = layer.iter().map(|subsets| pairs.after(subsets)).collect::<Result<Vec<_>>>()?.concat();
            layers.push(layer);
        }
        Ok(None)
    }
}

impl Pairs {
    /// What one step makes of `subsets`.
    fn after(&self, Subsets { states, followers }: &Subsets) -> Result<Vec<Subsets>> {
        let moved = self.abstraction.post(followers)?;
        let followers = self.concrete.post(&moved)?.and(&self.alike)?;
        // Mostly, all the predecessors of a state give it the same subset.
        let disputed = self.concrete_in(&followers.and(&self.concrete.post(&states.minus(&moved)?)?)?)?;
        let agreed =
            Subsets { states: self.concrete_in(&self.concrete.post(states)?)?, followers }.without(&disputed)?;
        let others = if disputed.is_false() { Vec::new() } else { self.one_at_a_time(states, &moved, &disputed)? };
        Ok([vec![agreed], others].concat())
    }

    /// The subsets that `targets` get from `states`, whose followers have `moved` a step. Each round takes one
    /// predecessor of each target, and drops those that give it no less.
    fn one_at_a_time(&self, states: &Bdd, moved: &Bdd, targets: &Bdd) -> Result<Vec<Subsets>> {
        // Here a target is in the next variables.
        let [now, next] = [Bit::now, Bit::next].map(|var| self.concrete_bits.iter().copied().map(var));
        let alike = self.alike.and(targets)?.rename(now.clone())?;
        let sources = self.concrete_in(&self.concrete.pre(targets)?)?.and(states)?;
        let ends = sources.or(targets)?;
        let steps = self.concrete.graph().partitions.iter().map(|part| part.edges(&ends, &self.concrete_bits));
        let steps = states.manager().any_of(&steps.collect::<Result<Vec<_>>>()?)?;
        let (mut steps, mut found) = (steps.and(&sources)?.and(&targets.rename(now.clone())?)?, Vec::new());
        let unfollowed = steps.minus(&self.concrete_in(&moved.and(&alike)?)?)?;
        if !unfollowed.is_false() {
            steps = unfollowed;
        }
        while !steps.is_false() {
            let mut least = steps.clone();
            for var in now.clone() {
                let is_set = states.manager().var(var)?;
                least = least.minus(&least.minus(&is_set)?.exists(now.clone())?.and(&is_set)?)?;
            }
            let followers = least.and(moved)?.exists(now.clone())?.and(&alike)?;
            let states = least.exists(now.clone())?.rename(next.clone())?;
            steps = steps.and(&self.concrete_in(&followers.minus(moved)?)?)?;
            found.push(Subsets { states, followers: followers.rename(next.clone())? });
        }
        Ok(found)
    }

    /// A run through `layers` to `last` that leaves no follower there.
    fn run_to(&self, last: Minterm, layers: &[Vec<Subsets>]) -> Result<(Vec<State>, Unlike)> {
        let (mut run, mut rows) = (Vec::new(), Vec::new());
        for layer in layers.iter().rev() {
            let (state, followers) = (run.last().unwrap_or(&last), rows.last().cloned());
            let (before, row) = self.predecessor(state, &followers.unwrap_or(self.concrete.none()), layer)?;
            run.push(before);
            rows.push(row);
        }
        let others = rows.first().map_or(Ok(self.initial()?[1].clone()), |row| self.abstraction.post(row))?;
        Ok((run.iter().rev().map(|state| self.concrete.describe(state)).collect(), self.unlike(&last, &others)?))
    }

    /// A state of `layer`, with its followers, whose step to `state` leaves none but among `followers`.
    fn predecessor(&self, state: &Minterm, followers: &Bdd, layer: &[Subsets]) -> Result<(Minterm, Bdd)> {
        let before = self.concrete_in(&self.concrete.pre(&self.only(state)?)?)?;
        let strays = self.abstraction.pre(&self.beside(state, &self.alike)?.minus(followers)?)?;
        for Subsets { states, followers } in layer {
            let candidates = states.and(&before)?;
            let straying = self.concrete_in(&followers.and(&candidates)?.and(&strays)?)?;
            if let Some(state) = self.concrete.pick(&candidates.minus(&straying)?) {
                return self.beside(&state, followers).map(|row| (state, row));
            }
        }
        Err(Error::internal("a run that cannot be followed has no way back"))
    }
}
