//! Makes cubes larger: states that lead to a goal by lifting, and lemmas by dropping literals.

use super::cube::Cube;
use super::frames::Frames;
use super::stepper::Stepper;
use crate::base::{Error, Result};
use crate::solver::sat::Lit;

pub struct Generaliser {
    pub frames: Frames,
    /// The circuit alone.
    lifter: Stepper,
}

/// States that all meet the constraints and a goal under the same inputs.
pub struct Predecessor {
    pub cube: Cube,
    pub inputs: Vec<Lit>,
}

impl Generaliser {
    pub fn new(frames: Frames) -> Result<Self> {
        Ok(Self { lifter: Stepper::new(&frames.cones)?, frames })
    }

    /// The state of `level` that was just found to meet `goals`, without the latches that this does not depend on.
    pub fn lift(&mut self, level: usize, goals: &[Lit]) -> Result<Predecessor> {
        let (cnf, found) = (self.frames.cnf(), self.frames.stepper(level));
        let (inputs, mut state) = (found.solution(cnf.inputs()), found.solution(cnf.latches()));
        self.lifter.focus(&self.frames.cones, goals, &[])?;
        state.retain(|&literal| self.lifter.reads(literal));
        self.frames.sort_by_activity(&mut state);
        for _ in 0..1 {
            self.lifter.solver.suppose(goals.iter().chain(&cnf.constraints).map(|&goal| !goal));
            let can_miss = self.lifter.solver.solve(&[&inputs[..], &state].concat())?;
            Error::confirm(!can_miss, "a state does not lead where the solver said")?;
            state.retain(|literal| self.lifter.solver.core().contains(literal));
            state.reverse();
        }
        Ok(Predecessor { cube: Cube::new(state), inputs })
    }

    /// The same for a state that was found to have a step into `cube`.
    pub fn lift_step(&mut self, level: usize, cube: &[Lit]) -> Result<Predecessor> {
        self.lift(level, &Vec::from_iter(cube.iter().map(|&literal| self.frames.cnf().next(literal))))
    }

    /// Makes a lemma of `cube`, which is blocked in `level`, and gives the last frame that it holds in.
    /// With `depth` above 0 it also blocks states that stand in the way (Hassan, Bradley and Somenzi, 2013).
    pub fn learn(&mut self, level: usize, cube: Vec<Lit>, depth: usize) -> Result<usize> {
        let (mut cube, mut level) = (self.minimise(level, cube, depth)?, level);
        while level < self.frames.last()
            && let Some(core) = self.frames.blocked(level, &cube, false)?
        {
            (cube, level) = (core, level + 1);
        }

        self.frames.bump(&cube);
        self.frames.add(level, Cube::new(cube))?;
        Ok(level)
    }

    /// Drops literals from `cube` while it stays blocked in `level`.
    fn minimise(&mut self, level: usize, mut cube: Vec<Lit>, depth: usize) -> Result<Vec<Lit>> {
        self.frames.sort_by_activity(&mut cube);
        cube.reverse();
        let mut needed = 0;
        if level > 1 {
            // A lemma of the frame before that is learnt again brings the two frames closer.
            let whole = Cube::new(cube.clone());
            if let Some(parent) = self.frames.lemmas(level - 1).iter().find(|lemma| lemma.cube.covers(&whole)) {
                let parent = parent.cube.clone();

                cube.sort_by_key(|literal| parent.contains(literal));
            }
        }
        let mut failures = 0;
        while needed < cube.len() && failures < 1000 {
            let mut fewer = cube.clone();
            fewer.remove(needed);
            match self.shrink(level, fewer, &cube[..needed], depth)? {
                Some(smaller) => {
                    needed = cube[..needed].iter().filter(|literal| smaller.contains(literal)).count();
                    cube = smaller;
                    failures = 0;
                }
                None => {
                    needed += 1;
                    failures += 1
                }
            }
        }
        Ok(cube)
    }

    /// A part of `cube` that is blocked in `level`, unless it would lack one of `needed`.
    fn shrink(&mut self, level: usize, mut cube: Vec<Lit>, needed: &[Lit], depth: usize) -> Result<Option<Vec<Lit>>> {
        let mut blocked_obstacles = 0;
        while !self.frames.has_initial_state(&cube) {
            if let Some(core) = self.frames.blocked(level - 1, &cube, false)? {
                return Ok(Some(core));
            }
            let solver = &self.frames.stepper(level - 1).solver;
            let shared = Vec::from_iter(cube.iter().copied().filter(|&literal| solver.is_true(literal)));
            if depth > 0 && level > 1 && blocked_obstacles < 3 {
                let obstacle = self.lift_step(level - 1, &cube)?.cube;
                if !self.frames.has_initial_state(&obstacle)
                    && let Some(core) = self.frames.blocked(level - 2, &obstacle, false)?
                {
                    self.learn(level - 1, core, depth - 1)?;
                    blocked_obstacles += 1;
                    continue;
                }
            }
            if !needed.iter().all(|literal| shared.contains(literal)) {
                break;
            }
            (cube, blocked_obstacles) = (shared, 0);
        }
        Ok(None)
    }
}
