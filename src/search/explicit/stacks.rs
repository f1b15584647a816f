//! What the depth-first search of `ahead.rs` keeps between questions.

use super::pairs::Packed;
use crate::base::{HashMap, StateId};
use crate::monitor::Branching;

pub const UNSEEN: u32 = 0;
pub const NO: u32 = 1;
pub const YES: u32 = 2;
pub const ON_STACK: u32 = 3;

pub type Pair = (u32, StateId);

/// The answers so far, and the stacks that nested questions share.
pub struct Ahead {
    pub answers: Packed<2>,
    /// The index in `stack` of each of its first pairs. Only a back edge needs one, so it is extended when one is met.
    places: HashMap<Pair, u32>,
    pub automaton: Branching,
    /// The pairs without an answer yet.
    pub stack: Vec<Pair>,
    /// The successors still to try of the pairs on the path.
    pub untried: Vec<Pair>,
    pub path: Vec<Frame>,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub place: u32,
    pub low: u32,
    /// Where its successors start in `untried`.
    pub untried: usize,
}

impl Ahead {
    pub fn new(states: usize) -> Self {
        let (stack, untried, path) = Default::default();
        Self {
            answers: Packed::new(states),
            places: HashMap::default(),
            automaton: Branching::default(),
            stack,
            untried,
            path,
        }
    }

    /// See [`Packed::by_state`].
    pub fn by_state(&self) -> &[u32] {
        self.answers.by_state()
    }

    pub fn place(&mut self, pair: Pair) -> u32 {
        let known = self.places.len();
        self.places.extend(self.stack[known..].iter().copied().zip(known as u32..));
        self.places[&pair]
    }

    pub fn settle(&mut self, from: usize, answer: u32) {
        for pair in self.stack.get(from..self.places.len()).unwrap_or_default() {
            self.places.remove(pair);
        }
        for (term, state) in self.stack.drain(from..) {
            self.answers.replace(term, state, answer);
        }
    }
}
