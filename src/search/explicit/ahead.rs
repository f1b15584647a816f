//! Whether the model can take a term to acceptance: depth first, on demand, and each pair once.
//!
//! It is Tarjan's search, cut short. When it meets acceptance, every pair on its stack reaches that; a component
//! that it finishes reaches none. A nested question is about a smaller term, so it meets no pair on the stack.
//!
//! A pair is a term and the state that it has just read. Take the edges `a -> b`, `b -> a` and `b -> c`, where only
//! `c` has `p`, and ask whether `t` = `last(p)` can be accepted after `a`. The search pushes `(t, a)`, then looks at
//! the successors of `(t, b)` and sees that `t` accepts at `c`. Both pairs get `YES`, so a later question about `b`
//! costs one look-up. Without the edge to `c`, `(t, b)` leads back to `(t, a)` on the stack, the two are a finished
//! component, and both get `NO`.

use super::letters::ListedLetters;
use super::stacks::{Frame, NO, ON_STACK, Pair, UNSEEN, YES};
use crate::base::{Result, StateId, budget};
use crate::monitor::{Monitor, Term};

impl ListedLetters<'_> {
    /// Whether `term` accepts after reading some path of one or more steps from `state`.
    pub fn can_reach(&mut self, monitor: &mut Monitor, term: Term, state: StateId) -> Result<bool> {
        if let known @ (YES | NO) = self.ahead.answers.get(term.0, state) {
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
                let answer = ahead.answers.get(pair.0, pair.1);
                match answer {
                    NO => {}
                    YES => return Ok(true),
                    UNSEEN if self.enter(monitor, pair)? => return Ok(true),
                    UNSEEN => {}
                    _ => self.ahead.path[top].low = frame.low.min(self.ahead.place(pair)),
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

    /// Says whether a successor of a pair accepts or is known to lead to acceptance. If not, puts it on the path.
    fn enter(&mut self, monitor: &mut Monitor, (term, state): Pair) -> Result<bool> {
        let (targets, untried) = (self.graph.successors(state), self.ahead.untried.len());
        budget::tick(4 + 2 * targets.len())?;
        self.graph.prefetch_successors(state, &[self.by_state(), self.ahead.by_state()]);
        for &target in targets {
            let moved = monitor.step(Term(term), &mut self.at(target))?;
            let mut position = 0;
            while let Some(&next) = self.ahead.automaton.disjuncts(&mut monitor.terms, moved)?.get(position) {
                let known = self.ahead.answers.get(next, target);
                if known == YES || monitor.accepts(Term(next), &mut self.at(target))? {
                    self.ahead.answers.replace(term, state, YES);
                    return Ok(true);
                } else if known != NO {
                    self.ahead.untried.push((next, target));
                }
                position += 1;
            }
        }
        let ahead = &mut *self.ahead;
        let place = ahead.stack.len() as u32;
        ahead.answers.replace(term, state, ON_STACK);
        ahead.stack.push((term, state));
        ahead.path.push(Frame { place, low: place, untried });
        Ok(false)
    }
}
