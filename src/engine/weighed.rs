//! The intervals that satisfy a formula, as the paths of a product, and the heaviest of them.

use super::decision::Trail;
use super::world::World;
use crate::base::{Error, Result};
use crate::logic::core::{ANY_LENGTH, Hs, Window};
use crate::monitor::Surroundings;
use crate::search::{Heaviest, Searchable, Weights, Windowed, path};

/// The paths of `pairs` from an initial state to `ends`, with a length in `window`.
pub(super) struct Intervals<S: Searchable> {
    /// An augmentation of the last space of a world.
    pub pairs: S,
    pub ends: S::Set,
    pub window: Window,
}

impl<S: Searchable> Intervals<S> {
    /// The intervals that satisfy `when` and start in `from`, which is asked of the space once `when` is compiled.
    pub fn new(world: &mut World<S>, when: Hs, window: Window, from: impl Fn(&S) -> Result<S::Set>) -> Result<Self> {
        let mut automaton = world.term(when).map(|term| world.branching(term))?;
        let from = from(world.space())?;
        let (pairs, marks) = S::unfold(&mut world.product, &mut automaton, &from, &world.alive)?;
        Ok(Self { pairs, ends: marks.accepting, window })
    }

    /// Their search by rounds.
    pub fn windowed(&self, weights: &Weights<S::Set>) -> Result<Windowed<S>> {
        Windowed::new(&self.pairs, &self.ends, weights, self.window.clone())
    }

    /// How heavy they can be, if there are any.
    pub fn heaviest(&self, weights: &Weights<S::Set>) -> Result<Option<Heaviest<S::State>>> {
        if self.window.end() == ANY_LENGTH.end() {
            match self.pairs.heaviest(&self.ends, weights)? {
                Some(Heaviest::Path(path)) if !self.window.contains(&path.len()) => {}
                found => return Ok(found),
            }
        }
        Ok(self.windowed(weights)?.heaviest()?.map(Heaviest::Path))
    }

    /// `heaviest` as an interval, or as a lasso with an exit that makes it one after any number of turns.
    pub fn trail(&self, heaviest: Heaviest<S::State>) -> Result<Trail<S::State>> {
        let mut cycle = match heaviest {
            Heaviest::Path(path) | Heaviest::Folded(path, _) => return Ok(path.into()),
            Heaviest::Unbounded => return Err(Error::internal("an interval without a bound has no cycle")),
            Heaviest::Cycle(cycle) => cycle,
        };
        let (pairs, all) = (&self.pairs, self.pairs.all());
        let home = pairs.singleton(&cycle[0])?;
        let mut states = path(pairs, &pairs.initial(), &home, &all)?;
        let entry =
            states.iter().enumerate().find_map(|(at, state)| Some((at, cycle.iter().position(|it| it == state)?)));
        let (arrival, turned) = entry.unwrap_or((states.len() - 1, 0));
        states.truncate(arrival);
        cycle.rotate_left(turned);
        while states.len() + 1 < *self.window.start() {
            states.push(cycle[0].clone());
            cycle.rotate_left(1);
        }
        let exit = path(pairs, &pairs.singleton(&cycle[0])?, &self.ends, &all)?.split_off(1);
        Ok(Trail { loop_start: Some(states.len()), exit, ..[states, cycle].concat().into() })
    }
}
