//! Carries out a plan: the successors of a run of packed states.

use std::ops::{ControlFlow, Range};

use super::block::Block;
use super::canon::Canon;
use super::columns::BLOCK_ROWS;
use super::layout::swap;
use super::memo::{Learnt, Memo};
use super::method::Method;
use super::packing::same;
use super::plan::{Case, Move, Part, StepPlan};
use crate::base::{Result, budget};
use crate::model::system::Op;
use crate::search::symmetry::Member;
use crate::solver::propagation::Solver;

/// How many states a batch starts with, before it knows how many successors they have.
const FIRST_BLOCK: usize = 64;

/// The successors of some states.
#[derive(Default)]
pub(super) struct Batch {
    /// All of them, source after source, except that one equal to its source is left out. Some may be repeated.
    pub successors: Vec<u64>,
    /// For each source, how many successors there are up to its last, and whether it follows itself.
    pub rows: Vec<(usize, bool)>,
    /// Whether the source after the last row has a faulty step.
    pub is_faulty: bool,
    /// The solutions of parts that were found meanwhile. They are shared only between rounds, so that the work on a
    /// batch does not depend on other threads.
    pub learnt: Learnt,
}

/// The working memory of one thread.
pub(super) struct Expander {
    solver: Solver,
    /// Whether the solver has the state that is being expanded.
    is_loaded: bool,
    solved: Vec<u64>,
    /// The parts of the present case that have several solutions: their words, and their place in `choices`.
    branching: Vec<(Range<usize>, Range<usize>)>,
    choices: Vec<u64>,
    block: Block,
    canon: Canon,
    /// The first twin of each member of the state.
    twins: Vec<Member>,
}

impl Expander {
    pub fn new(plan: &StepPlan) -> Self {
        let (solved, branching, choices, block, twins) = Default::default();
        let canon = plan.layout.as_ref().map(|layout| Canon::new(layout)).unwrap_or_default();
        Self {
            solver: Solver::new(&plan.system, true),
            is_loaded: false,
            solved,
            branching,
            choices,
            block,
            canon,
            twins,
        }
    }

    /// Fills `batch` with the successors of `sources`, which are `width` words each.
    pub fn expand(
        &mut self,
        plan: &StepPlan,
        method: &Method,
        mut sources: &[u64],
        width: usize,
        batch: &mut Batch,
    ) -> Result<()> {
        batch.successors.clear();
        batch.rows.clear();
        let mut size = FIRST_BLOCK;
        while !sources.is_empty() && !batch.is_faulty {
            let length = method.programs().map_or(sources.len(), |_| sources.len().min(size * width));
            let (block, start) = (sources.split_off(..length).unwrap_or_default(), batch.successors.len());
            // With the widths known to the compiler, the loops over words vanish.
            match plan.packing.width {
                1 => self.expand_of_width(plan, method, block, (1, 1), batch)?,
                wide => self.expand_of_width(plan, method, block, (width, wide), batch)?,
            }
            size = (size * BLOCK_ROWS / self.block.rows.max(1)).clamp(1, BLOCK_ROWS);
            if let Some(layout) = plan.layout.as_ref().filter(|_| plan.has_stand_ins) {
                self.canon.replace_all(layout, &mut batch.successors[start..])?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn expand_of_width(
        &mut self,
        plan: &StepPlan,
        method: &Method,
        sources: &[u64],
        (width, wide): (usize, usize),
        batch: &mut Batch,
    ) -> Result<()> {
        if let Some(programs) = method.programs()
            && self.block.expand((plan, programs), sources, (width, wide), (&mut batch.successors, &mut batch.rows))?
        {
            budget::mark("successors by columns");
            return Ok(());
        }
        let known = &method.memo;
        let mut buffer = (vec![0; if wide == 1 { 0 } else { wide }], [0]);
        let next = if wide == 1 { &mut buffer.1[..] } else { &mut buffer.0[..] };
        let mut swapped = vec![0; if plan.has_stand_ins { width } else { 0 }];
        for source in sources.chunks_exact(width) {
            let moves = match plan.chosen_by {
                Some(variable) => &plan.moves[plan.packing.field(variable).code(source) as usize..][..1],
                None => &plan.moves,
            };
            let (row, mut has_loop) = (batch.successors.len(), false);
            if let Some(layout) = &plan.layout {
                self.twins.clear();
                layout.twins(source, &mut self.twins);
                budget::tick(layout.work())?;
            }
            self.is_loaded = false;
            for Move { cases, members } in moves {
                let mut state = source;
                match (*members, &plan.layout) {
                    (Some([member, _]), _) if self.twins[usize::from(member)] != member => continue,
                    (Some([member, first]), Some(layout)) if member != first => {
                        layout.rename(source, swap(member, first), &mut swapped);
                        (state, self.is_loaded) = (&swapped[..width], false);
                        budget::tick(layout.work())?;
                    }
                    _ => {}
                }
                has_loop |= self.add_successors(plan, known, &plan.cases[cases.clone()], (state, next, row), batch)?;
                self.is_loaded &= std::ptr::eq(state, source);
                if batch.is_faulty {
                    return Ok(());
                }
            }
            batch.rows.push((batch.successors.len() / wide, has_loop));
        }
        Ok(())
    }

    /// Adds the successors of `source` in `cases` to the `row` that starts there. Says whether it follows itself.
    #[inline(always)]
    fn add_successors(
        &mut self,
        plan: &StepPlan,
        known: &Memo,
        cases: &[Case],
        (source, next, row): (&[u64], &mut [u64], usize),
        batch: &mut Batch,
    ) -> Result<bool> {
        let (width, wide, mut has_loop, mut work) = (source.len(), next.len(), false, 0);
        'cases: for case in cases {
            next.fill(0);
            next.iter_mut().zip(source).zip(&case.kept).for_each(|((next, word), kept)| *next = word & kept);
            self.branching.clear();
            self.choices.clear();
            let mut is_faulty = false;
            for (part, index) in plan.parts[case.parts.clone()].iter().zip(case.parts.start..) {
                work += 1;
                let recalled = if let Some(key) = &part.key { known.recall(index, key.of(source)) } else { None };
                let patterns = match recalled {
                    Some(patterns) => patterns,
                    None if self.solve_part(plan, known, (part, index), source, &mut batch.learnt)? => &self.solved,
                    None => {
                        is_faulty = true;
                        continue;
                    }
                };
                match patterns {
                    [] => continue 'cases,
                    [only] => next[if wide == 1 { 0 } else { part.words.start }] |= only,
                    _ if wide > 1 && patterns.len() == part.words.len() => {
                        overlay(&mut next[part.words.clone()], patterns)
                    }
                    _ => {
                        let start = self.choices.len();
                        self.choices.extend_from_slice(patterns);
                        self.branching.push((part.words.clone(), start..self.choices.len()));
                    }
                }
            }
            if is_faulty {
                batch.is_faulty = true;
                break;
            } else if !self.branching.is_empty() {
                self.multiply(next, &mut batch.successors)?;
            } else {
                // Whether a successor is worth keeping is unpredictable, so that takes no branch.
                let start = batch.successors.len();
                batch.successors.extend(next.iter().copied());
                let is_loop = (width == wide) & same(next, source);
                let is_repeat = (start > row) & same(next, &batch.successors[start.saturating_sub(wide)..]);
                batch.successors.truncate(start + wide * usize::from(!(is_loop | is_repeat)));
                has_loop |= is_loop;
            }
        }
        budget::tick(1 + (work + cases.len() * wide) / 3)?;
        Ok(has_loop)
    }

    /// Appends `next` with each way to choose a solution of every branching part.
    fn multiply(&self, next: &[u64], successors: &mut Vec<u64>) -> Result<()> {
        let counts = self.branching.iter().map(|(words, choices)| (choices.len() / words.len()) as u64);
        prepare_for(counts.fold(next.len() as u64, u64::saturating_mul))?;
        let start = successors.len();
        successors.extend_from_slice(next);
        for (words, choices) in &self.branching {
            let pattern = |copy| &self.choices[choices.start + copy * words.len()..];
            let add = |copy, state: &mut [u64]| overlay(&mut state[words.clone()], pattern(copy));
            spread(successors, start, next.len(), add, choices.len() / words.len())?;
        }
        Ok(())
    }

    /// Puts the solutions of a part in `solved`. False if one of them is a fault.
    #[inline(never)]
    fn solve_part(
        &mut self,
        plan: &StepPlan,
        known: &Memo,
        (part, index): (&Part, usize),
        source: &[u64],
        learnt: &mut Learnt,
    ) -> Result<bool> {
        let key = part.key.as_ref().map(|key| key.of(source)).filter(|_| known.has_room(index));
        self.solved.clear();
        if let Some(patterns) = key.and_then(|key| learnt.recall(index, key)) {
            self.solved.extend_from_slice(patterns);
            return Ok(true);
        }
        if !std::mem::replace(&mut self.is_loaded, true) {
            plan.packing.unpack_into(source, self.solver.current());
            budget::tick(plan.system.variables.len() / 8)?;
        }
        let (system, solved, width) = (&*plan.system, &mut self.solved, part.words.len());
        let (mut is_sound, mut distinct) = (true, 0);
        self.solver.solve(system, &part.goals, |solver| {
            if solver.is_true(system, part.fails) {
                is_sound = false;
                return Ok(ControlFlow::Break(()));
            }
            let intervals =
                || part.writes.iter().map(|&it| (plan.packing.field(it), solver.interval(system, Op::Next(it))));
            let (start, mut count) = (solved.len(), 1_u64);
            solved.resize(start + width, 0);
            for (field, (first, last)) in intervals() {
                solved[start + field.word - part.words.start] |= first << field.shift;
                count = count.saturating_mul((last - first).saturating_add(1));
            }
            if count > 1 {
                prepare_for(count.saturating_mul(width as u64))?;
                for (field, (first, last)) in intervals().filter(|(_, (first, last))| first < last) {
                    let add =
                        |copy, bits: &mut [u64]| bits[field.word - part.words.start] += (copy as u64) << field.shift;
                    spread(solved, start, width, add, (last - first) as usize + 1)?;
                }
            }
            if part.has_inputs && solved.len() > 2 * distinct + 1024 {
                distinct = drop_repeats(solved, width)?;
            }
            budget::tick(2 + part.writes.len() / 4)?;
            Ok(ControlFlow::Continue(()))
        })?;
        if part.has_inputs && solved.len() > width {
            drop_repeats(solved, width)?;
        }
        if let Some(key) = key.filter(|_| is_sound) {
            learnt.remember(index, key, solved);
            budget::tick(15)?;
        }
        Ok(is_sound)
    }
}

/// Charges so many new words to the budget before they are made, so that a search that has to stop never makes them.
fn prepare_for(words: u64) -> Result<()> {
    budget::reserve(words.saturating_mul(8))?;
    Ok(budget::tick((words / 4) as usize)?)
}

#[inline]
fn overlay(words: &mut [u64], pattern: &[u64]) {
    words.iter_mut().zip(pattern).for_each(|(word, bits)| *word |= bits);
}

/// Turns the rows from `start` on into so many `copies`, and lets `change` tell each copy from the others.
#[inline]
fn spread(
    rows: &mut Vec<u64>,
    start: usize,
    width: usize,
    change: impl Fn(usize, &mut [u64]),
    copies: usize,
) -> Result<()> {
    let end = rows.len();
    for copy in 1..copies {
        budget::tick(1 + (end - start) / 8)?;
        rows.extend_from_within(start..end);
        rows[start + copy * (end - start)..].chunks_exact_mut(width).for_each(|row| change(copy, row));
    }
    rows[start..end].chunks_exact_mut(width).for_each(|row| change(0, row));
    Ok(())
}

/// Leaves each row once, and returns how many words remain.
fn drop_repeats(rows: &mut Vec<u64>, width: usize) -> Result<usize> {
    budget::tick(2 * rows.len())?;
    let mut sorted: Vec<_> = rows.chunks_exact(width).collect();
    sorted.sort_unstable();
    sorted.dedup();
    *rows = sorted.concat();
    Ok(rows.len())
}
