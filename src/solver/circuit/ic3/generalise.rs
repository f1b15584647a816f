//! Makes cubes larger: states that lead to a goal by lifting, and lemmas by dropping literals.

use super::cube::Cube;
use super::frames::Frames;
use super::stepper::Stepper;
use crate::base::{Error, Result};
use crate::solver::sat::Lit;

/// How many states in a row may be blocked for the sake of dropping one literal.
const MOST_OBSTACLES: usize = 3;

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
        let (cnf, found, lifter) = (self.frames.cnf(), self.frames.stepper(level), &mut self.lifter);
        lifter.focus(&self.frames.cones, goals, &[])?;
        let inputs = found.solution(cnf.inputs());
        let mut state = found.solution(cnf.latches().filter(|&latch| lifter.reads(latch)));
        self.frames.sort_by_activity(&mut state);
        // Which latches are blamed depends on their order, so the reverse one often does without more.
        for _ in 0..2 {
            lifter.solver.suppose(goals.iter().chain(&cnf.constraints).map(|&goal| !goal));
            let can_miss = lifter.solver.solve(&[&inputs[..], &state].concat())?;
            Error::confirm(!can_miss, "a state does not lead where the solver said")?;
            state.retain(|&literal| lifter.solver.is_in_core(literal));
            state.reverse();
        }
        Ok(Predecessor { cube: Cube::new(state), inputs })
    }

    /// The same for a state that was found to have a step into `cube`.
    pub fn lift_step(&mut self, level: usize, cube: &[Lit]) -> Result<Predecessor> {
        self.lift(level, &Vec::from_iter(cube.iter().map(|&literal| self.frames.cnf().next(literal))))
    }

    /// Makes a lemma of `cube`, which is blocked in `level`, and gives the last frame that it holds in.
    /// If `is_thorough`, it also blocks states that stand in the way (Hassan, Bradley and Somenzi, 2013).
    pub fn learn(&mut self, level: usize, cube: Vec<Lit>, is_thorough: bool) -> Result<usize> {
        let (mut cube, mut level) = (self.minimise(level, cube, is_thorough)?, level);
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
    fn minimise(&mut self, level: usize, mut cube: Vec<Lit>, is_thorough: bool) -> Result<Vec<Lit>> {
        self.frames.sort_by_activity(&mut cube);
        cube.reverse();
        // A lemma of the frame before that is learnt again brings the two frames closer, so its literals go last.
        let whole = Cube::new(cube.clone());
        if let Some(parent) = self.frames.lemmas(level - 1).iter().find(|lemma| lemma.cube.covers(&whole)) {
            cube.sort_by_key(|literal| parent.cube.contains(literal));
        }
        for literal in cube.clone() {
            let fewer = Vec::from_iter(cube.iter().copied().filter(|&other| other != literal));
            if fewer.len() < cube.len()
                && let Some(core) = self.try_to_block(level, &fewer, is_thorough)?
            {
                cube = core;
            }
        }
        Ok(cube)
    }

    /// A part of `cube` that is blocked in `level`, if all of it is.
    fn try_to_block(&mut self, level: usize, cube: &[Lit], is_thorough: bool) -> Result<Option<Vec<Lit>>> {
        if self.frames.has_initial_state(cube) {
            return Ok(None);
        }
        let mut patience = if is_thorough && level > 1 { MOST_OBSTACLES } else { 0 };
        loop {
            let core = self.frames.blocked(level - 1, cube, false)?;
            if core.is_some() || patience == 0 {
                return Ok(core);
            }
            patience -= 1;
            let obstacle = self.lift_step(level - 1, cube)?.cube;
            if self.frames.has_initial_state(&obstacle) {
                return Ok(None);
            }
            let Some(core) = self.frames.blocked(level - 2, &obstacle, false)? else { return Ok(None) };
            self.learn(level - 1, core, false)?;
        }
    }
}
