//! Measures: the numbers that an interval has.

use super::formula::{Formula, Measure, Number, Term};

/// An exact fraction.
pub type Rational = num_rational::Ratio<i64>;

impl Number {
    /// Whether it speaks of a step, and not of a state.
    pub fn is_on_step(&self) -> bool {
        self.bits.iter().any(|(_, bit)| bit.is_on_step())
    }
}

impl Term {
    /// The tests that it makes.
    pub fn tests(&self) -> Vec<&Formula> {
        match self {
            Self::Len => Vec::new(),
            Self::Count(test) => vec![test],
            Self::Sum(number) => number.bits.iter().map(|(_, bit)| bit).collect(),
        }
    }

    fn tests_mut(&mut self) -> Vec<&mut Formula> {
        match self {
            Self::Len => Vec::new(),
            Self::Count(test) => vec![test],
            Self::Sum(number) => number.bits.iter_mut().map(|(_, bit)| bit).collect(),
        }
    }
}

/// What a measure gains for each state, or each step, that passes a test.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Gain<'a> {
    /// How much. The sizes of all the weights of a measure add up to an `i64`.
    pub weight: i64,
    /// The test; with none, every state or step passes.
    pub test: Option<&'a Formula>,
    /// Whether it is for steps.
    pub on_step: bool,
}

impl Measure {
    /// Its terms as counts: on an interval it is the constant plus all these gains.
    pub fn gains(&self) -> Vec<Gain<'_>> {
        let mut gains = Vec::new();
        for &(factor, ref term) in &self.terms {
            match term {
                Term::Len => gains.push(Gain { weight: factor, test: None, on_step: false }),
                Term::Count(test) => gains.push(Gain { weight: factor, test: Some(test), on_step: test.is_on_step() }),
                Term::Sum(number) => {
                    let on_step = number.is_on_step();
                    let bits = number.bits.iter().map(|(weight, bit)| (*weight, Some(bit)));
                    let parts = std::iter::once((number.offset, None)).chain(bits);
                    gains.extend(parts.map(|(weight, test)| Gain { weight: factor * weight, test, on_step }));
                }
            }
        }
        gains
    }

    /// The tests of its terms, from left to right.
    pub fn tests(&self) -> Vec<&Formula> {
        self.terms.iter().flat_map(|(_, term)| term.tests()).collect()
    }

    pub(super) fn tests_mut(&mut self) -> Vec<&mut Formula> {
        self.terms.iter_mut().flat_map(|(_, term)| term.tests_mut()).collect()
    }
}

/// What a `max` or a `min` is of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Objective {
    /// A measure.
    Measure(Measure),
    /// A measure over another, which is just `len` or a `count`. Intervals on which that is 0 do not qualify.
    Ratio(Measure, Measure),
    /// `value(e)`, in the last state of the interval. It never speaks of a step.
    Value(Number),
}

impl Objective {
    /// The tests that it makes.
    pub fn tests(&self) -> Vec<&Formula> {
        match self {
            Self::Measure(measure) => measure.tests(),
            Self::Ratio(dividend, divisor) => [dividend.tests(), divisor.tests()].concat(),
            Self::Value(number) => number.bits.iter().map(|(_, bit)| bit).collect(),
        }
    }

    pub(super) fn tests_mut(&mut self) -> Vec<&mut Formula> {
        match self {
            Self::Measure(measure) => measure.tests_mut(),
            Self::Ratio(dividend, divisor) => dividend.tests_mut().into_iter().chain(divisor.tests_mut()).collect(),
            Self::Value(number) => number.bits.iter_mut().map(|(_, bit)| bit).collect(),
        }
    }

    /// If it is just a count of states, the test of `count(b)`, or none for `len`.
    pub fn counted(&self) -> Option<Option<&Formula>> {
        let Self::Measure(measure @ Measure { constant: 0, .. }) = self else { return None };
        match measure.gains()[..] {
            [Gain { weight: 1, test, on_step: false }] => Some(test),
            _ => None,
        }
    }
}
