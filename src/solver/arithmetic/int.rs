//! Whole numbers of any size, which cost little more than an `i64` while they fit in one.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use std::str::FromStr;

use num_bigint::{BigInt, ParseBigIntError, Sign};
use num_integer::Integer;

/// A whole number.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Int(Digits);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Digits {
    Small(i64),
    /// Never fits in an `i64`.
    Large(Box<BigInt>),
}

use Digits::{Large, Small};

impl Int {
    pub const ZERO: Self = Self(Small(0));
    pub const ONE: Self = Self(Small(1));

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        if let Small(value) = self.0 { Some(value) } else { None }
    }

    pub fn to_usize(&self) -> Option<usize> {
        self.to_i64()?.try_into().ok()
    }

    pub fn to_big(&self) -> Cow<'_, BigInt> {
        match &self.0 {
            Small(value) => Cow::Owned((*value).into()),
            Large(value) => Cow::Borrowed(value),
        }
    }

    /// How it compares with zero.
    #[inline]
    pub fn sign(&self) -> Ordering {
        match &self.0 {
            Small(value) => value.cmp(&0),
            Large(value) => value.sign().cmp(&Sign::NoSign),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Small(0))
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        matches!(self.0, Small(1))
    }

    /// Whether it is 1 or -1.
    #[inline]
    pub fn is_unit(&self) -> bool {
        matches!(self.0, Small(1 | -1))
    }

    #[inline]
    pub fn is_positive(&self) -> bool {
        self.sign().is_gt()
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.sign().is_lt()
    }

    /// The ticks that an operation on it costs.
    #[inline]
    pub fn cost(&self) -> usize {
        match &self.0 {
            Small(_) => 1,
            Large(value) => (value.bits() as usize / 8).saturating_pow(2) / 8,
        }
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The quotient, rounded down. The divisor must not be zero, here and below.
    #[inline]
    pub fn div_floor(&self, divisor: &Self) -> Self {
        self.apply(divisor, |a, b| a.checked_div(b).map(|_| Integer::div_floor(&a, &b)), Integer::div_floor)
    }

    /// The quotient, rounded up.
    pub fn div_ceil(&self, divisor: &Self) -> Self {
        -(-self).div_floor(divisor)
    }

    /// The quotient, rounded towards zero.
    #[inline]
    pub fn div_truncated(&self, divisor: &Self) -> Self {
        self.apply(divisor, i64::checked_div, |a, b| a / b)
    }

    /// What [`Self::div_floor`] leaves. It has the sign of the divisor.
    #[inline]
    pub fn mod_floor(&self, divisor: &Self) -> Self {
        self.apply(divisor, |a, b| a.checked_rem(b).map(|_| a.mod_floor(&b)), Integer::mod_floor)
    }

    /// The residue that is nearest to zero, modulo a positive number.
    pub fn mod_nearest(&self, modulus: &Self) -> Self {
        let half = (modulus - Self::ONE).div_floor(&2.into());
        (self + &half).mod_floor(modulus) - half
    }

    pub fn divides(&self, multiple: &Self) -> bool {
        self.is_unit() || multiple.mod_floor(self).is_zero()
    }

    /// The greatest common divisor, which is never negative.
    #[inline]
    pub fn gcd(&self, other: &Self) -> Self {
        if self.is_unit() || other.is_unit() {
            return Self::ONE;
        }
        self.apply(other, |a, b| a.unsigned_abs().gcd(&b.unsigned_abs()).try_into().ok(), Integer::gcd)
    }

    /// The least common multiple of two numbers that are not zero.
    pub fn lcm(&self, other: &Self) -> Self {
        (self.div_truncated(&self.gcd(other)) * other).abs()
    }

    /// The number that gives 1, modulo the positive `modulus`, when multiplied by this one.
    pub fn inverse(&self, modulus: &Self) -> Option<Self> {
        self.to_big().modinv(&modulus.to_big()).map(Self::from)
    }

    #[inline(always)]
    fn apply(
        &self,
        other: &Self,
        small: impl FnOnce(i64, i64) -> Option<i64>,
        large: fn(&BigInt, &BigInt) -> BigInt,
    ) -> Self {
        match (&self.0, &other.0) {
            (&Small(a), &Small(b)) if let Some(result) = small(a, b) => Self(Small(result)),
            _ => self.apply_large(other, large),
        }
    }

    #[cold]
    #[inline(never)]
    fn apply_large(&self, other: &Self, large: fn(&BigInt, &BigInt) -> BigInt) -> Self {
        large(&self.to_big(), &other.to_big()).into()
    }
}

impl Default for Int {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<BigInt> for Int {
    fn from(value: BigInt) -> Self {
        Self(i64::try_from(&value).map_or_else(|_| Large(Box::new(value)), Small))
    }
}

macro_rules! from_primitive {
    ($($primitive:ty)*) => {$(
        impl From<$primitive> for Int {
            #[inline]
            #[allow(clippy::unnecessary_fallible_conversions, clippy::useless_conversion)]
            fn from(value: $primitive) -> Self {
                i64::try_from(value).map_or_else(|_| BigInt::from(value).into(), |small| Self(Small(small)))
            }
        }
    )*};
}
from_primitive!(bool i32 i64 i128 u32 u64 usize);

impl From<&Self> for Int {
    fn from(value: &Self) -> Self {
        value.clone()
    }
}

impl FromStr for Int {
    type Err = ParseBigIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<BigInt>().map(Self::from)
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Small(a), Small(b)) => a.cmp(b),
            (Large(a), Large(b)) => a.cmp(b),
            (Large(_), Small(_)) => self.sign(),
            (Small(_), Large(_)) => other.sign().reverse(),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Given an operator on two references, defines it on values too, and as an assignment.
macro_rules! by_value {
    ($type:ty: $($operator:ident $method:ident $assigning:ident $assign:ident),*) => {$(
        impl $operator for $type {
            type Output = $type;
            #[inline]
            fn $method(self, other: $type) -> $type {
                (&self).$method(&other)
            }
        }
        impl $operator<&$type> for $type {
            type Output = $type;
            #[inline]
            fn $method(self, other: &$type) -> $type {
                (&self).$method(other)
            }
        }
        impl $operator<$type> for &$type {
            type Output = $type;
            #[inline]
            fn $method(self, other: $type) -> $type {
                self.$method(&other)
            }
        }
        impl<T: std::borrow::Borrow<$type>> $assigning<T> for $type {
            #[inline]
            fn $assign(&mut self, other: T) {
                *self = (&*self).$method(other.borrow());
            }
        }
    )*};
}
pub(super) use by_value;

macro_rules! operators {
    ($($operator:ident $method:ident $checked:ident),*) => {$(
        impl $operator for &Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: Self) -> Int {
                self.apply(other, i64::$checked, |a, b| a.$method(b))
            }
        }
    )*};
}
operators!(Add add checked_add, Sub sub checked_sub, Mul mul checked_mul);
by_value!(Int: Add add AddAssign add_assign, Sub sub SubAssign sub_assign, Mul mul MulAssign mul_assign);

impl Neg for &Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl Neg for Int {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        -&self
    }
}

impl std::iter::Sum for Int {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::ZERO, |sum, part| sum + part)
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Small(value) => value.fmt(f),
            Large(value) => value.fmt(f),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
