//! Measures in the core: weighted tests of states and of steps.

use std::collections::BTreeMap;

use super::{Core, Hs, HsNode, Sum, Test};
use crate::base::{Result, Stop};
use crate::logic::{Comparison, Formula, Gain};

impl Sum {
    /// All that a state other than the first may add.
    pub fn summands(&self) -> impl Iterator<Item = &(i128, Test)> {
        self.states.iter().chain(&self.steps)
    }

    /// Whether it has weights of both signs.
    pub fn is_mixed(&self) -> bool {
        self.summands().any(|it| it.0 > 0) && self.summands().any(|it| it.0 < 0)
    }

    /// The same with other weights and tests.
    pub fn try_map<E>(&self, mut replace: impl FnMut(i128, Test) -> Result<(i128, Test), E>) -> Result<Self, E> {
        let mut each = |summands: &[(i128, Test)]| -> Result<_, E> {
            summands.iter().map(|&(weight, test)| replace(weight, test)).collect()
        };
        Ok(Self { states: each(&self.states)?, steps: each(&self.steps)? })
    }

    /// The same with each weight negated.
    pub fn negated(&self) -> Self {
        let Ok(negated) = self.try_map::<std::convert::Infallible>(|weight, test| Ok((-weight, test)));
        negated
    }
}

impl Core {
    /// The core of some gains.
    pub fn lower_sum(&mut self, gains: &[Gain]) -> Result<Sum> {
        let mut weights = [BTreeMap::<Test, i128>::new(), BTreeMap::new()];
        for gain in gains {
            if gain.is_unbounded {
                return Err(Stop::GaveUp.into());
            }
            let lower = if gain.on_step { Self::lower_step_test } else { Self::lower_test };
            let test = gain.test.map_or(Ok(Test::TRUE), |test| lower(self, test))?;
            *weights[usize::from(gain.on_step)].entry(test).or_default() += i128::from(gain.weight);
        }
        let [states, steps] = weights.map(|weights| {
            let summands = weights.into_iter().map(|(test, weight)| (weight, test));
            summands.filter(|&(weight, test)| weight != 0 && test != Test::FALSE).collect()
        });
        Ok(Sum { states, steps })
    }

    /// The count of the states, or of the steps, that pass `test` or, unless `passing`, do not.
    pub(super) fn lower_count(&mut self, test: &Formula, passing: bool) -> Result<Sum> {
        Ok(if test.is_on_step() {
            Sum { steps: vec![(1, self.lower_step_test(test)?.negated_if(!passing))], ..Sum::default() }
        } else {
            Sum { states: vec![(1, self.lower_test(test)?.negated_if(!passing))], ..Sum::default() }
        })
    }

    /// `sum` is at least `least`.
    pub fn reaches(&mut self, sum: Sum, least: i128) -> Hs {
        // Negating both sides gives the sum a first weight above 0, so that equal comparisons mostly get one node.
        if sum.summands().next().is_some_and(|&(weight, _)| weight < 0) {
            return !self.reaches(sum.negated(), 1 - least);
        }
        match (&sum.states[..], &sum.steps[..]) {
            ([], []) => Hs::constant(least <= 0),
            _ if least <= 0 && !sum.is_mixed() => Hs::TRUE,
            (&[(weight, test)], []) if let Ok(count) = u32::try_from((least + weight - 1) / weight) => {
                self.at_least(test, count)
            }
            _ => self.intern(HsNode::Reaches(sum, least)),
        }
    }

    /// `sum` compares so with `bound`.
    pub(super) fn compare(&mut self, sum: Sum, comparison: Comparison, bound: i128) -> Hs {
        let (reached, passed) = (self.reaches(sum.clone(), bound), self.reaches(sum, bound + 1));
        match comparison {
            Comparison::Less => !reached,
            Comparison::AtMost => !passed,
            Comparison::AtLeast => reached,
            Comparison::Greater => passed,
            Comparison::Equal => self.and([reached, !passed]),
            Comparison::Unequal => self.or([!reached, passed]),
        }
    }

    /// The comparisons in the store that have weights of both signs, with their sums.
    pub fn mixed_comparisons(&self) -> Vec<(Hs, Sum)> {
        let mixed = |(index, node): (usize, &HsNode)| match node {
            HsNode::Reaches(sum, _) if sum.is_mixed() => Some((Hs::new(index), sum.clone())),
            _ => None,
        };
        self.formulas.values().iter().enumerate().filter_map(mixed).collect()
    }
}
