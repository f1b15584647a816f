//! Carries out a plan by its programs, a block of states at a time.

use super::columns::Columns;
use super::layout::swap;
use super::packing::same;
use super::plan::{Move, StepPlan};
use super::program::Program;
use crate::base::{Result, budget};
use crate::search::symmetry::Member;

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct Block {
    columns: Columns,
    /// For each move to be made: its position in the plan, and that of its source.
    moves: Vec<(u32, u32)>,
    twins: Vec<Member>,
    states: Vec<u64>,
    /// The successors as they are found, and the source of each.
    found: Vec<u64>,
    owners: Vec<u32>,
    /// The most rows that a program ended with.
    pub rows: usize,
}

impl Block {
    /// Appends to `successors` and `rows` as a batch has them. False if a program gave up, and then it appends nothing.
    #[inline(always)]
    pub fn expand(
        &mut self,
        (plan, programs): (&StepPlan, &[Program]),
        sources: &[u64],
        (width, wide): (usize, usize),
        (successors, rows): (&mut Vec<u64>, &mut Vec<(usize, bool)>),
    ) -> Result<bool> {
        self.list_moves(plan, sources, width)?;
        let Self { columns, moves, states, found, owners, rows: most, .. } = self;
        let cases = |&(index, _): &(u32, u32)| plan.moves[index as usize].cases.clone();
        let mut ends = vec![(0, false); sources.len() / width];
        (_, _, *most) = (found.clear(), owners.clear(), 0);
        for alike in moves.chunk_by(|a, b| cases(a) == cases(b)) {
            states.resize(alike.len() * width, 0);
            for (&(index, source), state) in alike.iter().zip(states.chunks_exact_mut(width)) {
                let source = &sources[source as usize * width..][..width];
                match plan.moves[index as usize].members.zip(plan.layout.as_ref()) {
                    Some(([member, first], layout)) if member != first => {
                        budget::tick(layout.work())?;
                        layout.rename(source, swap(member, first), state);
                    }
                    _ => state.iter_mut().zip(source).for_each(|(word, own)| *word = *own),
                }
            }
            for case in cases(&alike[0]) {
                if !columns.run(&programs[case], states, (width, wide))? {
                    return Ok(false);
                }
                let mut stored = std::mem::take(&mut columns.stored);
                for (&origin, next) in columns.origins()?.iter().zip(stored.chunks_exact_mut(wide)) {
                    let (state, source) = (&states[origin as usize * width..][..width], alike[origin as usize].1);
                    next.iter_mut()
                        .zip(state)
                        .zip(&plan.cases[case].kept)
                        .for_each(|((next, word), kept)| *next |= word & kept);
                    let (is_loop, end) = ((width == wide) & same(next, state), &mut ends[source as usize]);
                    *end = (end.0 + usize::from(!is_loop), end.1 | is_loop);
                    owners.push(if is_loop { u32::MAX } else { source });
                }
                found.extend_from_slice(&stored);
                budget::tick(2 + stored.len() * 2 / 3)?;
                (*most, columns.stored) = ((*most).max(stored.len() / wide), stored);
            }
        }
        // Each end becomes the start of its row, and moves up as that is filled.
        let total =
            ends.iter_mut().fold(successors.len() / wide, |start, end| start + std::mem::replace(&mut end.0, start));
        successors.resize(total * wide, 0);
        for (&owner, next) in owners.iter().zip(found.chunks_exact(wide)) {
            if let Some((end, _)) = ends.get_mut(owner as usize) {
                successors[*end * wide..].iter_mut().zip(next).for_each(|(word, own)| *word = *own);
                *end += 1;
            }
        }
        rows.extend(ends);
        Ok(true)
    }

    /// Fills `moves`, with those that have the same cases side by side.
    fn list_moves(&mut self, plan: &StepPlan, sources: &[u64], width: usize) -> Result<()> {
        let numbered = || sources.chunks_exact(width).zip(0..);
        self.moves.clear();
        if let Some(variable) = plan.chosen_by {
            self.moves
                .extend(numbered().map(|(state, source)| (plan.packing.field(variable).code(state) as u32, source)));
            self.moves.sort_unstable();
            return Ok(budget::tick(2 * self.moves.len())?);
        }
        self.twins.clear();
        plan.layout.iter().for_each(|layout| numbered().for_each(|(state, _)| layout.twins(state, &mut self.twins)));
        let (count, members) = (sources.len() / width, self.twins.len() / (sources.len() / width));
        for (Move { members: mover, .. }, index) in plan.moves.iter().zip(0..) {
            let moves =
                |&source: &usize| mover.is_none_or(|[it, _]| self.twins[source * members + usize::from(it)] == it);
            self.moves.extend((0..count).filter(moves).map(|source| (index, source as u32)));
        }
        Ok(budget::tick((self.twins.len() + count * plan.moves.len()) / 4)?)
    }
}
