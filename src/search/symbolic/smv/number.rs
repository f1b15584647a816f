//! Integers that depend on variables: a diagram for each binary digit.

use crate::base::Result;
use crate::model::smv::system::Word;
use crate::solver::bdd::{Bdd, Manager};

/// Digits in two's complement, from the lowest. The last is the sign, and stands for all that would follow.
#[derive(Clone)]
pub struct Number(Vec<Bdd>);

impl Number {
    fn new(mut digits: Vec<Bdd>) -> Self {
        while matches!(&digits[..], [.., below, sign] if below == sign) {
            digits.pop();
        }
        Self(digits)
    }

    /// The number whose digits from `width` on repeat the one before.
    pub fn from_fn(width: usize, digit: impl FnMut(usize) -> Result<Bdd>) -> Result<Self> {
        Ok(Self::new((0..width).map(digit).collect::<Result<_>>()?))
    }

    pub fn constant(manager: &Manager, value: i128) -> Self {
        let (one, width) = (manager.constant(true), 129 - (value ^ value >> 127).leading_zeros());
        Self((0..width).map(|at| if value >> at & 1 == 1 { one.clone() } else { one.not() }).collect())
    }

    pub fn unsigned(manager: &Manager, mut digits: Vec<Bdd>) -> Self {
        digits.push(manager.constant(false));
        Self::new(digits)
    }

    pub fn digit(&self, at: usize) -> &Bdd {
        &self.0[at.min(self.0.len() - 1)]
    }

    fn sign(&self) -> &Bdd {
        self.digit(usize::MAX)
    }

    fn manager(&self) -> &Manager {
        self.0[0].manager()
    }

    fn zero(&self) -> Self {
        Self::constant(self.manager(), 0)
    }

    fn width_with(&self, other: &Self) -> usize {
        self.0.len().max(other.0.len())
    }

    /// The word with the low digits of this number.
    pub fn wrapped(&self, word: Word) -> Self {
        let digits = (0..word.width as usize).map(|at| self.digit(at).clone()).collect();
        if word.signed { Self::new(digits) } else { Self::unsigned(self.manager(), digits) }
    }

    pub fn digitwise(&self, other: &Self, combine: impl Fn(&Bdd, &Bdd) -> Result<Bdd>) -> Result<Self> {
        Self::from_fn(self.width_with(other), |at| combine(self.digit(at), other.digit(at)))
    }

    /// This number where `condition` holds, and `otherwise` elsewhere.
    pub fn when(&self, condition: &Bdd, otherwise: &Self) -> Result<Self> {
        self.digitwise(otherwise, |then, otherwise| condition.ite(then, otherwise))
    }

    pub fn equal(&self, other: &Self) -> Result<Bdd> {
        let same = |so_far: Bdd, at| so_far.and(&self.digit(at).iff(other.digit(at))?);
        (0..self.width_with(other)).try_fold(self.manager().constant(true), same)
    }

    pub fn less(&self, other: &Self) -> Result<Bdd> {
        let sign = self.width_with(other) - 1;
        (0..=sign).try_fold(self.manager().constant(false), |less, at| {
            let (own, other) = (self.digit(at), other.digit(at));
            own.xor(other)?.ite(if at == sign { own } else { other }, &less)
        })
    }

    /// The sum, or where `subtract` the difference, cut to `width` digits.
    pub fn add(&self, other: &Self, subtract: bool, width: usize) -> Result<Self> {
        let width = width.min(self.width_with(other) + 1);
        let mut carry = self.manager().constant(subtract);
        Self::from_fn(width, |at| {
            let other = if subtract { other.digit(at).not() } else { other.digit(at).clone() };
            let differ = self.digit(at).xor(&other)?;
            let digit = differ.xor(&carry)?;
            if at + 1 < width {
                carry = differ.ite(&carry, &other)?;
            }
            Ok(digit)
        })
    }

    /// The product, cut to `width` digits.
    pub fn multiply(&self, other: &Self, width: usize) -> Result<Self> {
        let zero = self.zero();
        other.0.iter().enumerate().try_fold(zero.clone(), |sum, (at, digit)| {
            sum.add(&self.shifted_left(at).when(digit, &zero)?, at + 1 == other.0.len(), width)
        })
    }

    /// The quotient, rounded towards zero, and the remainder. Both are 0 where `divisor` is.
    pub fn divide(&self, divisor: &Self) -> Result<(Self, Self)> {
        let (zero, dividend, step) = (self.zero(), self.negated(self.sign())?, divisor.negated(divisor.sign())?);
        let (mut digits, mut rest) = (Vec::new(), zero.clone());
        for digit in dividend.0.iter().rev() {
            rest.0.insert(0, digit.clone());
            let reduced = rest.add(&step, true, usize::MAX)?;
            rest = rest.when(reduced.sign(), &reduced)?;
            digits.insert(0, reduced.sign().not());
        }
        let quotient = Self::unsigned(self.manager(), digits).negated(&self.sign().xor(divisor.sign())?)?;
        let by_zero = divisor.equal(&zero)?;
        Ok((zero.when(&by_zero, &quotient)?, zero.when(&by_zero, &rest.negated(self.sign())?)?))
    }

    fn negated(&self, condition: &Bdd) -> Result<Self> {
        if condition.is_false() {
            return Ok(self.clone());
        }
        self.zero().add(self, true, usize::MAX)?.when(condition, self)
    }

    pub fn shifted_left(&self, by: usize) -> Self {
        Self::new(std::iter::repeat_n(self.manager().constant(false), by).chain(self.0.iter().cloned()).collect())
    }

    pub fn shifted_right(&self, by: usize) -> Self {
        Self(self.0[by.min(self.0.len() - 1)..].to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::bdd::{Bit, Var};

    #[test]
    fn arithmetic_is_that_of_integers() {
        let manager = Manager::new(vec![(0..7).map(Bit::new).collect()]);
        let signed = |first, width| Number::from_fn(width, |at| manager.var(Bit::new(first + at).now())).unwrap();
        let (a, b) = (signed(0, 4), signed(4, 3));
        let (quotient, remainder) = a.divide(&b).unwrap();
        let (sum, difference) = (a.add(&b, false, 9).unwrap(), a.add(&b, true, 9).unwrap());
        let results = [sum, difference, a.multiply(&b, 9).unwrap(), quotient, remainder, a.shifted_right(2)];
        let (less, equal) = (a.less(&b).unwrap(), a.equal(&b).unwrap());
        for (x, y) in (-8..8i16).flat_map(|x| (-4..4).map(move |y| (x, y))) {
            let is_set = |var: Var| (x & 15 | y << 4) >> var.bit().index() & 1 == 1;
            let value =
                |number: &Number| (0..16).fold(0, |sum, at| sum | i16::from(number.digit(at).holds(is_set)) << at);
            let expected = [x + y, x - y, x * y, x.checked_div(y).unwrap_or(0), x.checked_rem(y).unwrap_or(0), x >> 2];
            assert_eq!(results.each_ref().map(value), expected, "{x} and {y}");
            assert_eq!((less.holds(is_set), equal.holds(is_set)), (x < y, x == y));
        }
    }
}
