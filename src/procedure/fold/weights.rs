//! A measure, as what each state adds to it.

use crate::base::Result;
use crate::logic::core::Test;
use crate::monitor::{Follower, Probe, Surroundings};

/// What a measure gains for each state that passes a test, and besides for a last state that does.
#[derive(Clone, Copy, Debug)]
pub struct Weight<T> {
    pub test: T,
    pub each: i128,
    pub last: i128,
}

/// The sum of some weights.
#[derive(Clone, Debug)]
pub struct Weights<T = Probe>(pub Vec<Weight<T>>);

impl<T: Copy> Weights<T> {
    /// `factor` times as much. None if that could overflow on a run of `length` states.
    pub fn times(&self, factor: i128, length: u64) -> Option<Self> {
        let size: i128 = self.0.iter().map(|weight| weight.each.abs() + weight.last.abs()).sum();
        size.checked_mul(factor)?.checked_mul(8 * i128::from(length))?;
        Some(Self(self.0.iter().map(|it| Weight { each: it.each * factor, last: it.last * factor, ..*it }).collect()))
    }

    /// Its negation.
    pub fn negated(&self) -> Self {
        Self(self.0.iter().map(|it| Weight { each: -it.each, last: -it.last, ..*it }).collect())
    }
}

impl Weights<Test> {
    pub fn compile(&self, follower: &mut Follower) -> Result<Weights> {
        let weight = |it: &Weight<Test>| Ok(Weight { test: follower.probe(it.test)?, each: it.each, last: it.last });
        self.0.iter().map(weight).collect::<Result<_>>().map(Weights)
    }
}

impl Weights {
    /// What a state adds whose probes have `values`, and what it adds besides as the last.
    #[inline(always)]
    pub fn of(&self, values: &[bool]) -> (i128, i128) {
        let add = |(each, last), it: &Weight<Probe>| {
            if it.test.holds(values) { (each + it.each, last + it.last) } else { (each, last) }
        };
        self.0.iter().fold((0, 0), add)
    }
}

/// The sum of the weights of the states before each position of a stretch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    base: i128,
    pub slope: i128,
}

impl Sum {
    /// The sum in the stretch that follows from `start` on, where each state adds `slope`.
    #[inline(always)]
    pub fn then(self, start: i64, slope: i128) -> Self {
        Self { base: self.base + (self.slope - slope) * i128::from(start), slope }
    }

    #[inline(always)]
    pub fn before(self, position: i64) -> i128 {
        self.base + self.slope * i128::from(position)
    }
}
