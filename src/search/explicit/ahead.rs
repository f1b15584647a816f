//! Whether the model can take a term to acceptance: depth first, on demand, and each pair once.
//!
//! It is Tarjan's search, cut short. When it meets acceptance, every pair on its stack reaches that; a component
//! that it finishes reaches none. A nested question is about a smaller term, so it meets no pair on the stack.

use smallvec::SmallVec;

use super::pairs::PairMap;
use super::reading::Reading;
use crate::base::{Result, StateId, budget};
use crate::monitor::{Branching, Monitor, Term};

const UNSEEN: u32 = 0;
const NO: u32 = 1;
const YES: u32 = 2;
/// A pair at place `n` of the stack has `ON_STACK + n`.
const ON_STACK: u32 = 3;

type Pair = (u32, StateId);

/// The answers so far, and the stacks that nested questions share.
pub struct Ahead {
    answers: PairMap<u32>,
    automaton: Branching,
    /// The pairs without an answer yet.
    stack: Vec<Pair>,
    /// The successors still to try of the pairs on the path.
    untried: Vec<Pair>,
    path: Vec<Frame>,
}

#[derive(Clone, Copy)]
struct Frame {
    place: u32,
    low: u32,
    /// Where its successors start in `untried`.
    untried: usize,
}

impl Ahead {
    pub fn new(states: usize) -> Self {
        let (stack, untried, path) = Default::default();
        Self { answers: PairMap::new(states), automaton: Branching::default(), stack, untried, path }
    }

    fn settle(&mut self, from: usize, answer: u32) {
        self.stack.drain(from..).for_each(|(term, state)| *self.answers.at(term, state) = answer);
    }
}

impl Reading<'_> {
    /// Whether some non-empty way on from `state` takes `term` to acceptance.
    pub fn can_reach(&mut self, monitor: &mut Monitor, term: Term, state: StateId) -> Result<bool> {
        if let known @ (YES | NO) = *self.ahead.answers.at(term.0, state) {
            return Ok(known == YES);
        }
        let (stack, untried, path) = (self.ahead.stack.len(), self.ahead.untried.len(), self.ahead.path.len());
        let found = self.search(monitor, (term.0, state), path);
        self.ahead.settle(stack, if found.is_ok() { YES } else { UNSEEN });
        self.ahead.untried.truncate(untried);
        self.ahead.path.truncate(path);
        found
    }

    fn search(&mut self, monitor: &mut Monitor, root: Pair, outer_frames: usize) -> Result<bool> {
        if self.enter(monitor, root)? {
            return Ok(true);
        }
        while self.ahead.path.len() > outer_frames {
            let ahead = &mut *self.ahead;
            let top = ahead.path.len() - 1;
            let frame = ahead.path[top];
            if ahead.untried.len() > frame.untried
                && let Some(pair) = ahead.untried.pop()
            {
                let answer = *ahead.answers.at(pair.0, pair.1);
                match answer {
                    NO => {}
                    YES => return Ok(true),
                    UNSEEN if self.enter(monitor, pair)? => return Ok(true),
                    UNSEEN => {}
                    place => self.ahead.path[top].low = frame.low.min(place - ON_STACK),
                }
                continue;
            }
            ahead.path.pop();
            if frame.low == frame.place {
                ahead.settle(frame.place as usize, NO);
            } else {
                ahead.path[top - 1].low = ahead.path[top - 1].low.min(frame.low);
            }
        }
        Ok(false)
    }

    /// Puts a pair on the path, and says whether a successor accepts or is known to lead to acceptance.
    fn enter(&mut self, monitor: &mut Monitor, (term, state): Pair) -> Result<bool> {
        let (ahead, targets) = (&mut *self.ahead, self.graph.successors(state));
        budget::tick(4 + 2 * targets.len())?;
        let (place, untried) = (ahead.stack.len() as u32, ahead.untried.len());
        *ahead.answers.at(term, state) = ON_STACK + place;
        ahead.stack.push((term, state));
        ahead.path.push(Frame { place, low: place, untried });
        for &target in targets {
            let next = monitor.step(Term(term), &mut self.at(target))?;
            let moves = SmallVec::<[u32; 4]>::from_slice(self.ahead.automaton.disjuncts(&mut monitor.terms, next)?);
            for next in moves {
                if monitor.accepts(Term(next), &mut self.at(target))? {
                    return Ok(true);
                }
                match *self.ahead.answers.at(next, target) {
                    YES => return Ok(true),
                    NO => {}
                    _ => self.ahead.untried.push((next, target)),
                }
            }
        }
        Ok(false)
    }
}
