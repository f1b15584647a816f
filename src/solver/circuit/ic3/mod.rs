//! IC3, also called PDR (Bradley, 2011; Eén, Mishchenko and Brayton, 2011): builds an inductive invariant lemma by
//! lemma, from the states that lead to the bad signal.

mod cube;
mod frames;
mod generalise;
mod stepper;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use self::cube::{Cube, State};
use self::frames::Frames;
use self::generalise::{Generaliser, Predecessor};
use super::bmc::Bmc;
use super::cnf::Cnf;
use super::trace::Trace;
use crate::base::Result;
use crate::base::budget::{self, Ticks, tuning};
use crate::solver::sat::Lit;

pub enum Answer {
    Reached(Trace),
    /// The cubes of latches that an inductive invariant rules out.
    Proved(Vec<Vec<Lit>>),
}

/// States that lead to the bad signal, and so must be ruled out.
struct Obligation {
    states: Predecessor,
    /// The obligation that their step leads to. With none, they are bad themselves.
    successor: Option<usize>,
    /// The steps from them to a bad state.
    distance: usize,
    /// How often a state of the frame before has led here.
    setbacks: usize,
}

pub struct Ic3 {
    generaliser: Generaliser,
    bad: Lit,
    obligations: Vec<Obligation>,
    /// The obligations, by the first frame that may have one of their states, and then the farthest from bad.
    queue: BinaryHeap<(Reverse<usize>, usize, usize)>,
    /// The frame whose lemmas are next to be tried in the one after it, if that is under way.
    pushing: Option<usize>,
}

impl Ic3 {
    pub fn new(cnf: Arc<Cnf>, bad: Lit) -> Result<Self> {
        let generaliser = Generaliser::new(Frames::new(cnf))?;
        Ok(Self { generaliser, bad, obligations: Vec::new(), queue: BinaryHeap::new(), pushing: None })
    }

    /// No run of at most so many frames ends in the bad signal.
    pub fn clear(&self) -> usize {
        self.generaliser.frames.last()
    }

    /// A bounded search that knows the frames, which spares it most of its work.
    pub fn as_bmc(&self) -> Bmc {
        let frames = &self.generaliser.frames;
        let cubes = |level| frames.lemmas(level).iter().map(|lemma| lemma.cube.to_vec()).collect();
        Bmc::new(frames.cones.cnf.clone(), self.bad, self.clear(), (0..=frames.last()).map(cubes).collect())
    }

    /// Works until the clock reads `deadline`.
    pub fn advance(&mut self, deadline: Ticks) -> Result<Option<Answer>> {
        while budget::clock() < deadline {
            let last = self.generaliser.frames.last();
            if let Some(level) = self.pushing {
                self.push(level)?;
                let frames = &self.generaliser.frames;
                if frames.lemmas(level).is_empty() {
                    return Ok(Some(Answer::Proved(frames.cubes(level).map(|cube| cube.to_vec()).collect())));
                }
                self.pushing = Some(level + 1).filter(|&next| next < last);
            } else if let Some(&(Reverse(level), _, obligation)) = self.queue.peek().filter(|it| it.0.0 <= last) {
                if self.generaliser.frames.has_initial_state(&self.obligations[obligation].states.cube) {
                    return Ok(Some(Answer::Reached(self.trace(obligation))));
                }
                self.block(level, obligation)?;
            } else if self.generaliser.frames.can_meet(last, &[self.bad], None)? {
                let states = self.generaliser.lift(last, &[self.bad])?;
                self.oblige(last, states, None);
            } else {
                self.generaliser.frames.extend();

                self.pushing = Some(1).filter(|_| last > 0);
            }
        }
        Ok(None)
    }

    fn oblige(&mut self, level: usize, states: Predecessor, successor: Option<usize>) {
        let distance = successor.map_or(0, |successor| self.obligations[successor].distance + 1);
        self.obligations.push(Obligation { states, successor, distance, setbacks: 0 });
        self.enqueue(level, self.obligations.len() - 1);
    }

    fn enqueue(&mut self, level: usize, obligation: usize) {
        let distance = self.obligations[obligation].distance;
        self.queue.push((Reverse(level), distance, obligation));
    }

    /// Rules out the first obligation in `level`, or finds states that lead to it.
    fn block(&mut self, level: usize, obligation: usize) -> Result<()> {
        let cube = &self.obligations[obligation].states.cube;
        let generaliser = &mut self.generaliser;
        let excluded_in = if let Some(level) = generaliser.frames.excluding(level, 0, |lemma| lemma.covers(cube))? {
            level
        } else if let Some(core) = generaliser.frames.blocked(level - 1, cube, false)? {
            let setbacks = self.obligations[obligation].successor.map_or(0, |it| self.obligations[it].setbacks);
            generaliser.learn(level, core, setbacks >= tuning().many_setbacks)?
        } else {
            let states = generaliser.lift_step(level - 1, cube)?;
            self.obligations[obligation].setbacks += 1;
            self.oblige(level - 1, states, Some(obligation));
            return Ok(());
        };
        self.queue.pop();

        self.enqueue(excluded_in + 1, obligation);

        Ok(())
    }

    /// Moves the lemmas of `level` to the next frame where they hold there too.
    fn push(&mut self, level: usize) -> Result<()> {
        let frames = &mut self.generaliser.frames;
        for age in Vec::from_iter(frames.lemmas(level).iter().map(|lemma| lemma.age)) {
            let Some(lemma) = frames.lemma_mut(level, age) else { continue };
            let (cube, mut obstacle) = (lemma.cube.clone(), lemma.obstacle.take());
            if let Some((state, since)) = &obstacle
                && frames.excluding(level, *since, |lemma| state.is_in(lemma))?.is_some()
            {
                obstacle = None;
            }
            let state = match obstacle {
                Some((state, _)) => state,
                None if let Some(core) = frames.blocked(level, &cube, true)? => {
                    frames.add(level + 1, Cube::new(core))?;
                    continue;
                }
                None => {
                    let solver = &frames.stepper(level).solver;
                    State::new(frames.cnf().latches().filter(|&latch| solver.is_true(latch)))
                }
            };
            let added = frames.added;
            frames.lemma_mut(level, age).expect("nothing has replaced it").obstacle = Some((state, added));
        }
        Ok(())
    }

    /// The run from an initial state of `first`.
    fn trace(&self, first: usize) -> Trace {
        let cnf = self.generaliser.frames.cnf();
        let start = &self.obligations[first].states.cube;
        let path = std::iter::successors(Some(first), |&obligation| self.obligations[obligation].successor);
        let inputs = path.map(|obligation| &self.obligations[obligation].states.inputs);
        Trace {
            initial: cnf.latches().map(|it| cnf.initially(it).unwrap_or(start.binary_search(&it).is_ok())).collect(),
            inputs: inputs.map(|set| cnf.inputs().map(|input| set.binary_search(&input).is_ok()).collect()).collect(),
        }
    }
}
