//! Exact fractions. They are mostly whole, and then no divisor is looked for.

use std::cmp::Ordering;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::int::{Int, by_value};

/// A fraction in its lowest terms, with a positive denominator.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ratio {
    numerator: Int,
    denominator: Int,
}

impl Ratio {
    pub const ZERO: Self = Self { numerator: Int::ZERO, denominator: Int::ONE };

    /// The denominator must not be zero.
    #[inline]
    pub fn new(numerator: Int, denominator: Int) -> Self {
        if denominator.is_one() {
            return Self { numerator, denominator };
        }
        let common = numerator.gcd(&denominator);
        let common = if denominator.is_negative() { -common } else { common };
        Self { numerator: numerator.div_truncated(&common), denominator: denominator.div_truncated(&common) }
    }

    pub fn numerator(&self) -> &Int {
        &self.numerator
    }

    pub fn denominator(&self) -> &Int {
        &self.denominator
    }

    #[inline]
    pub fn is_whole(&self) -> bool {
        self.denominator.is_one()
    }

    pub fn floor(&self) -> Int {
        self.numerator.div_floor(&self.denominator)
    }

    pub fn ceil(&self) -> Int {
        self.numerator.div_ceil(&self.denominator)
    }

    /// How it compares with a whole number.
    #[inline]
    pub fn compare(&self, whole: &Int) -> Ordering {
        if self.is_whole() { self.numerator.cmp(whole) } else { self.numerator.cmp(&(whole * &self.denominator)) }
    }

    /// This times `numerator / denominator`.
    #[inline]
    pub fn scaled(&self, numerator: &Int, denominator: &Int) -> Self {
        Self::new(&self.numerator * numerator, &self.denominator * denominator)
    }
}

impl<T: Into<Int>> From<T> for Ratio {
    #[inline]
    fn from(whole: T) -> Self {
        Self { numerator: whole.into(), denominator: Int::ONE }
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.numerator * &other.denominator).cmp(&(&other.numerator * &self.denominator))
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Add for &Ratio {
    type Output = Ratio;

    #[inline]
    fn add(self, other: Self) -> Ratio {
        if self.denominator == other.denominator {
            return Ratio::new(&self.numerator + &other.numerator, self.denominator.clone());
        }
        let numerator = &self.numerator * &other.denominator + &other.numerator * &self.denominator;
        Ratio::new(numerator, &self.denominator * &other.denominator)
    }
}

impl Sub for &Ratio {
    type Output = Ratio;

    fn sub(self, other: Self) -> Ratio {
        self + -other
    }
}

impl Mul for &Ratio {
    type Output = Ratio;

    fn mul(self, other: Self) -> Ratio {
        self.scaled(&other.numerator, &other.denominator)
    }
}

impl Div for &Ratio {
    type Output = Ratio;

    fn div(self, other: Self) -> Ratio {
        self.scaled(&other.denominator, &other.numerator)
    }
}

by_value!(Ratio: Add add AddAssign add_assign, Sub sub SubAssign sub_assign);
by_value!(Ratio: Mul mul MulAssign mul_assign, Div div DivAssign div_assign);

impl Neg for &Ratio {
    type Output = Ratio;

    fn neg(self) -> Ratio {
        Ratio { numerator: -&self.numerator, denominator: self.denominator.clone() }
    }
}
