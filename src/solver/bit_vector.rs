//! Integer arithmetic over any gates: a signal for each binary digit.

use super::expr::Word;
use super::gates::Gates;
use crate::base::Result;

/// Digits in two's complement, from the lowest. The last is the sign, and stands for all that would follow.
/// So operands need not have one width, and nothing overflows unless it is cut.
pub struct BitVector<G: Gates>(Vec<G::Signal>);

impl<G: Gates> Clone for BitVector<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<G: Gates> BitVector<G> {
    fn new(mut digits: Vec<G::Signal>) -> Self {
        while matches!(&digits[..], [.., below, sign] if below == sign) {
            digits.pop();
        }
        Self(digits)
    }

    /// The number whose digits from `width` on repeat the one before.
    pub fn from_fn(width: usize, digit: impl FnMut(usize) -> Result<G::Signal>) -> Result<Self> {
        Ok(Self::new((0..width).map(digit).collect::<Result<_>>()?))
    }

    pub fn constant(gates: &G, value: impl Into<i128>) -> Self {
        let value = value.into();
        Self((0..signed_width(value)).map(|at| gates.constant(value >> at & 1 == 1)).collect())
    }

    pub fn unsigned(gates: &G, mut digits: Vec<G::Signal>) -> Self {
        digits.push(gates.constant(false));
        Self::new(digits)
    }

    pub fn digit(&self, at: usize) -> &G::Signal {
        &self.0[at.min(self.0.len() - 1)]
    }

    fn sign(&self) -> &G::Signal {
        self.digit(usize::MAX)
    }

    fn width_with(&self, other: &Self) -> usize {
        self.0.len().max(other.0.len())
    }

    fn low_digits(&self, count: usize) -> Vec<G::Signal> {
        (0..count).map(|at| self.digit(at).clone()).collect()
    }

    /// The word with the low digits of this number.
    pub fn wrapped(&self, gates: &G, word: Word) -> Self {
        let digits = self.low_digits(word.width as usize);
        if word.signed { Self::new(digits) } else { Self::unsigned(gates, digits) }
    }

    pub fn digitwise(
        &self,
        other: &Self,
        mut combine: impl FnMut(&G::Signal, &G::Signal) -> Result<G::Signal>,
    ) -> Result<Self> {
        Self::from_fn(self.width_with(other), |at| combine(self.digit(at), other.digit(at)))
    }

    /// `then` where `condition` holds, and `otherwise` elsewhere.
    pub fn ite(gates: &mut G, condition: &G::Signal, then: &Self, otherwise: &Self) -> Result<Self> {
        then.digitwise(otherwise, |then, otherwise| gates.ite(condition, then, otherwise))
    }

    pub fn equal(&self, gates: &mut G, other: &Self) -> Result<G::Signal> {
        let never = gates.constant(false);
        (0..self.width_with(other)).try_fold(gates.constant(true), |so_far, at| {
            let same = gates.iff(self.digit(at), other.digit(at))?;
            gates.ite(&same, &so_far, &never)
        })
    }

    pub fn less(&self, gates: &mut G, other: &Self) -> Result<G::Signal> {
        let sign = self.width_with(other) - 1;
        (0..=sign).try_fold(gates.constant(false), |less, at| {
            let (own, other) = (self.digit(at), other.digit(at));
            let differ = gates.xor(own, other)?;
            gates.ite(&differ, if at == sign { own } else { other }, &less)
        })
    }

    /// The sum, or where `subtract` the difference, cut to `width` digits.
    pub fn add(&self, gates: &mut G, other: &Self, subtract: bool, width: usize) -> Result<Self> {
        let width = width.min(self.width_with(other) + 1);
        let mut carry = gates.constant(subtract);
        Self::from_fn(width, |at| {
            let other = if subtract { gates.not(other.digit(at)) } else { other.digit(at).clone() };
            let differ = gates.xor(self.digit(at), &other)?;
            let digit = gates.xor(&differ, &carry)?;
            if at + 1 < width {
                carry = gates.ite(&differ, &carry, &other)?;
            }
            Ok(digit)
        })
    }

    /// The product, cut to `width` digits.
    pub fn multiply(&self, gates: &mut G, other: &Self, width: usize) -> Result<Self> {
        let zero = Self::constant(gates, 0);
        other.0.iter().enumerate().try_fold(zero.clone(), |sum, (at, digit)| {
            let term = Self::ite(gates, digit, &self.shifted_left(gates, at, width), &zero)?;
            // The sign has a negative weight.
            sum.add(gates, &term, at + 1 == other.0.len(), width)
        })
    }

    /// The quotient, rounded towards zero, and the remainder. Both are 0 where `divisor` is.
    pub fn divide(&self, gates: &mut G, divisor: &Self) -> Result<[Self; 2]> {
        let zero = Self::constant(gates, 0);
        let (dividend, step) = (self.negated_if(gates, self.sign())?, divisor.negated_if(gates, divisor.sign())?);
        let (mut digits, mut rest) = (Vec::new(), zero.clone());
        for digit in dividend.0.iter().rev() {
            rest.0.insert(0, digit.clone());
            let reduced = rest.add(gates, &step, true, usize::MAX)?;
            digits.insert(0, gates.not(reduced.sign()));
            // What is left is less than the divisor and no more than before, which gates may not see for themselves.
            let width = rest.0.len().min(step.0.len()) - 1;
            let left = (0..width).map(|at| gates.ite(reduced.sign(), rest.digit(at), reduced.digit(at)));
            let left = left.collect::<Result<_>>()?;
            rest = Self::unsigned(gates, left);
        }
        let signs_differ = gates.xor(self.sign(), divisor.sign())?;
        let quotient = Self::unsigned(gates, digits).negated_if(gates, &signs_differ)?;
        let (remainder, by_zero) = (rest.negated_if(gates, self.sign())?, divisor.equal(gates, &zero)?);
        Ok([Self::ite(gates, &by_zero, &zero, &quotient)?, Self::ite(gates, &by_zero, &zero, &remainder)?])
    }

    fn negated_if(&self, gates: &mut G, condition: &G::Signal) -> Result<Self> {
        if *condition == gates.constant(false) {
            return Ok(self.clone());
        }
        let negated = Self::constant(gates, 0).add(gates, self, true, usize::MAX)?;
        Self::ite(gates, condition, &negated, self)
    }

    /// This number times 2^`by`, cut to `width` digits.
    pub fn shifted_left(&self, gates: &G, by: usize, width: usize) -> Self {
        Self::new(std::iter::repeat_n(gates.constant(false), by).chain(self.0.iter().cloned()).take(width).collect())
    }

    pub fn shifted_right(&self, by: usize) -> Self {
        Self(self.0[by.min(self.0.len() - 1)..].to_vec())
    }
}

/// How many digits `value` has, with its sign.
pub fn signed_width(value: i128) -> usize {
    129 - (value ^ value >> 127).leading_zeros() as usize
}
