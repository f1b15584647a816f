//! Measures: the numbers that an interval has.

use super::formula::{Formula, Measure, Number, Term};

/// An exact fraction.
pub type Rational = num_rational::Ratio<i64>;

impl Number {
    /// The number that is `offset` plus the weights of the `bits` that hold.
    pub(crate) fn new(text: &str, offset: i64, bits: Vec<(i64, Formula)>) -> Self {
        Self { text: text.into(), offset, bits, exact: None, is_unbounded: false }
    }

    /// Whether it speaks of a step, and not of a state.
    pub fn is_on_step(&self) -> bool {
        self.bits.iter().any(|(_, bit)| bit.is_on_step())
    }

    /// What it is made of, its offset included.
    pub(crate) fn gains(&self) -> Vec<Gain<'_>> {
        let (on_step, bits) = (self.is_on_step(), self.bits.iter().map(|(weight, bit)| (*weight, Some(bit))));
        std::iter::once((self.offset, None))
            .chain(bits)
            .map(|(weight, test)| Gain { is_unbounded: self.is_unbounded, ..Gain::new(weight, test, on_step) })
            .collect()
    }
}

impl Term {
    /// It as counts.
    pub(crate) fn gains(&self) -> Vec<Gain<'_>> {
        match self {
            Self::Len => vec![Gain::new(1, None, false)],
            Self::Count(test) => vec![Gain::new(1, Some(test), test.is_on_step())],
            Self::Sum(number) => number.gains(),
        }
    }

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
    /// Whether it stands for an unbounded term, of which its weight tells nothing.
    pub(crate) is_unbounded: bool,
}

impl<'a> Gain<'a> {
    pub(crate) fn new(weight: i64, test: Option<&'a Formula>, on_step: bool) -> Self {
        Self { weight, test, on_step, is_unbounded: false }
    }
}

impl Measure {
    /// Its terms as counts: on an interval it is the constant plus all these gains.
    pub fn gains(&self) -> Vec<Gain<'_>> {
        let gains = self.terms.iter().flat_map(|(factor, term)| term.gains().into_iter().map(move |it| (factor, it)));
        gains.map(|(factor, gain)| Gain { weight: factor.saturating_mul(gain.weight), ..gain }).collect()
    }

    /// Whether it has weights of both signs.
    pub(crate) fn is_mixed(&self) -> bool {
        let gains = self.gains();
        gains.iter().any(|gain| gain.weight > 0) && gains.iter().any(|gain| gain.weight < 0)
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
    /// Its measures: none for a value.
    pub(crate) fn measures(&self) -> Vec<&Measure> {
        match self {
            Self::Measure(measure) => vec![measure],
            Self::Ratio(dividend, divisor) => vec![dividend, divisor],
            Self::Value(_) => Vec::new(),
        }
    }

    /// The tests that it makes.
    pub fn tests(&self) -> Vec<&Formula> {
        match self {
            Self::Measure(measure) => measure.tests(),
            Self::Ratio(dividend, divisor) => [dividend.tests(), divisor.tests()].concat(),
            Self::Value(number) => number.bits.iter().map(|(_, bit)| bit).collect(),
        }
    }

    pub(crate) fn tests_mut(&mut self) -> Vec<&mut Formula> {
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
            [Gain { weight: 1, test, on_step: false, .. }] => Some(test),
            _ => None,
        }
    }
}

impl Term {
    /// Whether it counts states, and so is a length of time where they last one.
    pub(crate) fn is_time(&self) -> bool {
        match self {
            Self::Len => true,
            Self::Count(test) => !test.is_on_step(),
            Self::Sum(_) => false,
        }
    }
}

impl Objective {
    /// Whether it adds up nothing but numbers of states.
    pub(crate) fn is_time(&self) -> bool {
        matches!(self, Self::Measure(measure) if measure.terms.iter().all(|(_, term)| term.is_time()))
    }
}
