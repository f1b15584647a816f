//! The frames of IC3. Frame 0 is the initial states, and frame `i` has at least those reached in up to `i` steps.
//!
//! A lemma is a cube that is ruled out. It is kept with the last frame that it holds in, and holds in all before it.

use std::sync::Arc;

use super::cube::{Cube, State};
use super::stepper::{Cones, Stepper};
use crate::base::{Result, budget};
use crate::solver::circuit::cnf::Cnf;
use crate::solver::sat::Lit;

/// What is left of a latch's activity after one more lemma.
const DECAY: f32 = 0.99;
/// Activities are scaled down by this much before they overflow.
const CEILING: f32 = 1e20;
/// A solver is made anew when this many of its lemmas, beyond half of them, have been replaced by stronger ones.
const MOST_STALE: usize = 200;

pub struct Lemma {
    pub cube: Cube,
    /// How many lemmas had been added before it came to its frame.
    pub age: usize,
    /// A state of its frame with a step into the cube, and how many lemmas had been added when it was last seen there.
    pub obstacle: Option<(State, usize)>,
}

#[derive(Default)]
struct Frame {
    /// The oldest first.
    lemmas: Vec<Lemma>,
    stepper: Option<Stepper>,
    /// How many lemmas the stepper has, and how many of those have been replaced by stronger ones.
    given: usize,
    stale: usize,
}

pub struct Frames {
    pub cones: Cones,
    frames: Vec<Frame>,
    /// How many lemmas have been added.
    pub added: usize,
    /// For each latch, how much part it has had in recent lemmas.
    activity: Vec<f32>,
    increment: f32,
}

impl Frames {
    pub fn new(cnf: Arc<Cnf>) -> Self {
        let activity = vec![0.0; cnf.variables()];
        Self { cones: Cones::new(cnf), frames: vec![Frame::default()], added: 0, activity, increment: 1.0 }
    }

    pub fn cnf(&self) -> &Cnf {
        &self.cones.cnf
    }

    /// The number of the last frame.
    pub fn last(&self) -> usize {
        self.frames.len() - 1
    }

    pub fn extend(&mut self) {
        self.frames.push(Frame::default());
    }

    /// The lemmas that hold in `level` and are not known to in the next.
    pub fn lemmas(&self, level: usize) -> &[Lemma] {
        &self.frames[level].lemmas
    }

    pub fn lemma_mut(&mut self, level: usize, age: usize) -> Option<&mut Lemma> {
        let lemmas = &mut self.frames[level].lemmas;
        lemmas.binary_search_by_key(&age, |lemma| lemma.age).ok().map(|position| &mut lemmas[position])
    }

    /// All the cubes that `level` rules out.
    pub fn cubes(&self, level: usize) -> impl Iterator<Item = &Cube> {
        self.frames[level..].iter().flat_map(|frame| &frame.lemmas).map(|lemma| &lemma.cube)
    }

    pub fn has_initial_state(&self, cube: &[Lit]) -> bool {
        cube.iter().all(|&literal| self.cnf().initially(literal) != Some(false))
    }

    /// Puts the literals that are most often in lemmas first.
    pub fn sort_by_activity(&self, literals: &mut [Lit]) {
        literals.sort_unstable_by_key(|it| (std::cmp::Reverse(self.activity[it.index()].to_bits()), *it));
    }

    pub fn bump(&mut self, cube: &[Lit]) {
        cube.iter().for_each(|literal| self.activity[literal.index()] += self.increment);
        self.increment /= DECAY;
        if self.increment > CEILING {
            self.activity.iter_mut().for_each(|activity| *activity = (*activity / CEILING).max(1.0 / CEILING));
            self.increment /= CEILING;
        }
    }

    /// The last frame from `level` on in which a lemma, of `age` or younger, has a cube that `covers`.
    pub fn excluding(&self, level: usize, age: usize, covers: impl Fn(&Cube) -> bool) -> Result<Option<usize>> {
        let mut visits = 0;
        let found = (level..self.frames.len()).rfind(|&level| {
            let young = self.frames[level].lemmas.iter().rev().take_while(|lemma| lemma.age >= age);
            young.inspect(|_| visits += 1).any(|lemma| covers(&lemma.cube))
        });
        budget::tick(self.frames.len() - level + visits / 3)?;
        Ok(found)
    }

    /// Rules out `cube` in the frames up to `level`.
    pub fn add(&mut self, level: usize, cube: Cube) -> Result<()> {
        budget::tick(self.frames[..=level].iter().map(|frame| 2 + frame.lemmas.len() / 4).sum())?;
        let (mut weaker, mut is_known) = (0, false);
        for frame in self.frames[1..=level].iter_mut().rev() {
            frame.lemmas.retain(|lemma| {
                let is_covered = cube.covers(&lemma.cube);
                is_known |= is_covered && lemma.cube.len() == cube.len();
                weaker += usize::from(is_covered && lemma.cube.len() > cube.len());
                !is_covered
            });
            if let Some(stepper) = frame.stepper.as_mut().filter(|_| !is_known) {
                stepper.exclude(&cube);
                (frame.given, frame.stale) = (frame.given + 1, frame.stale + weaker);
            }
        }
        self.frames[level].lemmas.push(Lemma { cube, age: self.added, obstacle: None });
        self.added += 1;
        Ok(())
    }

    /// Whether a state of `level`, outside `avoided` if that is given, makes all of `goals` true.
    pub fn can_meet(&mut self, level: usize, goals: &[Lit], avoided: Option<&[Lit]>) -> Result<bool> {
        let frame = &self.frames[level];
        if frame.stepper.is_none() || frame.stale > MOST_STALE + frame.given / 2 {
            self.load(level)?;
        }
        let stepper = self.frames[level].stepper.as_mut().expect("it has been loaded");
        stepper.focus(&self.cones, goals, avoided.unwrap_or_default())?;
        if let Some(avoided) = avoided {
            stepper.solver.suppose(avoided.iter().map(|&literal| !literal));
        }
        Ok(stepper.solver.solve(goals)?)
    }

    fn load(&mut self, level: usize) -> Result<()> {
        let mut stepper = Stepper::new(&self.cones)?;
        self.cnf().constraints.iter().for_each(|&constraint| stepper.solver.require([constraint]));
        if level == 0 {
            for latch in self.cnf().latches() {
                self.cnf().initially(latch).into_iter().for_each(|value| stepper.exclude(&[latch.negated_if(value)]));
            }
        } else {
            self.cubes(level).for_each(|cube| stepper.exclude(cube));
        }
        let given = self.cubes(level).count();
        let frame = &mut self.frames[level];
        (frame.stepper, frame.given, frame.stale) = (Some(stepper), given, 0);
        Ok(())
    }

    /// What was last asked about `level`.
    pub fn stepper(&self, level: usize) -> &Stepper {
        self.frames[level].stepper.as_ref().expect("a question has been asked")
    }

    /// If no state of `level` outside `cube` has a step into it: a cube with fewer literals, and no initial state, of
    /// which the same is true. With `is_excluded`, the frame is known to have no state inside it.
    pub fn blocked(&mut self, level: usize, cube: &[Lit], is_excluded: bool) -> Result<Option<Vec<Lit>>> {
        let mut ordered = cube.to_vec();
        self.sort_by_activity(&mut ordered);
        let goals = Vec::from_iter(ordered.iter().map(|&literal| self.cnf().next(literal)));
        if self.can_meet(level, &goals, Some(cube).filter(|_| !is_excluded))? {
            return Ok(None);
        }
        let is_needed = |literal: Lit| self.stepper(level).solver.is_in_core(self.cnf().next(literal));
        let is_apart = |literal: Lit| self.cnf().initially(literal) == Some(false);
        let has_initial_state = !cube.iter().any(|&literal| is_apart(literal) && is_needed(literal));
        let spare = ordered.into_iter().find(|&literal| has_initial_state && is_apart(literal));
        Ok(Some(cube.iter().copied().filter(|&literal| is_needed(literal) || spare == Some(literal)).collect()))
    }
}
