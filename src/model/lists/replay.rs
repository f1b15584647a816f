//! Replays the route of an alarm on concrete heaps. The integers that are chosen on the way stay symbols until its end.

use super::execution::{Mode, Transition};
use super::memory::Status;
use super::program::Program;
use crate::base::budget::tuning;
use crate::base::{Result, State, Stop};
use crate::solver::arithmetic::{Formula, Point, Solver};

impl Program {
    /// A run whose states after the first have the statuses in `route`, if one is found.
    pub(super) fn along(&self, route: &[Status]) -> Result<Option<Vec<State>>> {
        let Some((ways, values)) = self.ways(route)? else { return Ok(None) };
        let (mut here, mut fresh, mut room) = (self.start()?, 0, tuning().listed_numbers);
        let mut states = vec![here.state(&values)];
        for way in ways {
            Transition { target: here, fresh, .. } = self.steps(Some(&here), Mode::Exact, fresh)?.swap_remove(way);
            states.push(here.state(&values));
            room = room.checked_sub(states[states.len() - 1].numbers().len()).ok_or(Stop::GaveUp)?;
        }
        Ok(Some(states))
    }

    /// Which of its steps each state takes, and values for the symbols that meet their guards. A depth-first search.
    fn ways(&self, route: &[Status]) -> Result<Option<(Vec<usize>, Point)>> {
        let (mut here, mut fresh, mut solver) = (self.start()?, 0, Solver::new());
        // Each step so far with its guard, and each step that is yet to be tried with its depth.
        let (mut taken, mut open) = (Vec::<(usize, Formula)>::new(), Vec::new());
        let mut is_met = |taken: &[(usize, Formula)]| {
            let guards =
                Vec::from_iter(taken.iter().map(|it| &it.1).filter(|it| it.as_constant() != Some(true)).cloned());
            solver.solve(&guards).map(|is_met| is_met.then(|| solver.model().clone()))
        };
        loop {
            match route.get(taken.len()) {
                Some(&status) => {
                    let steps = self.steps(Some(&here), Mode::Exact, fresh)?.into_iter().enumerate();
                    open.extend(steps.rev().filter(|it| it.1.target.status == status).map(|it| (taken.len(), it)));
                }
                None if let Some(values) = is_met(&taken)? => {
                    return Ok(Some((taken.iter().map(|it| it.0).collect(), values)));
                }
                None => {}
            }
            loop {
                let Some((depth, (way, step))) = open.pop() else { return Ok(None) };
                let is_doubtful = step.guard.as_constant() != Some(true) && (!open.is_empty() || depth < taken.len());
                taken.truncate(depth);
                taken.push((way, step.guard));
                // With nothing else to try, one check at the end will do.
                if !is_doubtful || is_met(&taken)?.is_some() {
                    (here, fresh) = (step.target, step.fresh);
                    break;
                }
            }
        }
    }
}
