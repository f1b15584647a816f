//! Values of any size as a [`State`] or a [`Label`], and as text.
//!
//! Each variable has one number, as in a finite system. A value that is too large for that follows them all, as its
//! signed count of digits and the digits, and its own number tells where.

use num_bigint::{BigInt, BigUint, Sign};

use super::machine::{Declaration, Machine, Sort};
use crate::base::{Instant, Label, State, Valuation};
use crate::model::Value;
use crate::solver::arithmetic::{Int, Point, Variable};

/// The numbers below this one tell where a value is kept.
const LEAST_PLAIN: i64 = i64::MIN / 2;

/// Any integers as the numbers of a state.
pub fn encode(values: impl ExactSizeIterator<Item = Int>) -> Valuation {
    let (count, mut tail) = (values.len(), Vec::new());
    let number = |value: Int| {
        value.to_i64().filter(|&plain| plain >= LEAST_PLAIN).unwrap_or_else(|| {
            let (place, (sign, digits)) = (count + tail.len(), value.to_big().to_u32_digits());
            tail.push(if sign == Sign::Minus { -1 } else { 1 } * digits.len() as i64);
            tail.extend(digits.into_iter().map(i64::from));
            i64::MIN + place as i64
        })
    };
    let mut numbers = Vec::from_iter(values.map(number));
    numbers.append(&mut tail);
    numbers.into()
}

/// The value of the variable at `index`, unless the numbers are not such as [`encode`] gives.
pub fn decode(numbers: &[i64], index: usize) -> Option<Int> {
    let number = *numbers.get(index)?;
    if number >= LEAST_PLAIN {
        return Some(number.into());
    }
    let (&length, digits) = numbers.get(number.abs_diff(i64::MIN) as usize..)?.split_first()?;
    let size = BigUint::new(digits.get(..length.unsigned_abs() as usize)?.iter().map(|&it| it as u32).collect());
    Some(BigInt::from_biguint(if length < 0 { Sign::Minus } else { Sign::Plus }, size).into())
}

impl Machine {
    /// The state in which the state variables are as at `point`.
    pub fn state(&self, point: &Point) -> State {
        State::new(encode((0..self.variables.len()).map(|index| point[Variable::new(index)].clone())))
    }

    /// The values of the state variables.
    pub fn point(&self, state: &State) -> Point {
        Point((0..self.variables.len()).map(|index| decode(state.numbers(), index).unwrap_or_default()).collect())
    }

    /// The label of a step on which each input has that `value`.
    pub(super) fn label(&self, value: impl Fn(Variable) -> Int) -> Label {
        Label(encode((0..self.inputs.len()).map(|index| value(self.input(index)))))
    }

    /// The value of `variable` at a place of a run, unless it is of a step that is not there.
    pub fn value_at(&self, variable: Variable, at: Instant) -> Option<Int> {
        match self.previous(variable) {
            _ if self.is_current(variable) => decode(at.state.numbers(), variable.index()),
            Some(variable) => decode(at.step?.1.numbers(), variable.index()),
            None if variable < self.result() => decode(&at.step?.0.0, variable.index() - self.input(0).index()),
            None => None,
        }
    }

    /// The values of the state variables, the next ones and the inputs at a place of a run.
    pub fn point_at(&self, at: Instant) -> Point {
        let value = |index| self.value_at(Variable::new(index), at).unwrap_or_default();
        Point((0..self.result().index()).map(value).collect())
    }
}

/// Each of `variables` with its value among `numbers`.
pub(super) fn named<'a>(variables: &'a [Declaration], numbers: &[i64]) -> Vec<(&'a str, Value)> {
    let show = |(index, it): (usize, &'a Declaration)| Some((&*it.name, it.sort.show(&decode(numbers, index)?)));
    variables.iter().enumerate().map_while(show).collect()
}

impl Sort {
    /// One of its values, as reports show it.
    pub fn show(&self, value: &Int) -> Value {
        match (self, value.to_usize()) {
            (Self::Boolean, _) => Value::Bool(value.is_positive()),
            (Self::Enumeration(values), Some(index)) => values[index].clone(),
            (Self::Word(word), _) => Value::word(*word, value.to_i64().unwrap_or(0)),
            _ => Value::integer(value),
        }
    }

    /// The value that [`Self::show`] gives as `text`.
    pub(super) fn read(&self, text: &str) -> Option<Int> {
        match self {
            Self::Boolean => ["FALSE", "TRUE"].iter().position(|it| it.eq_ignore_ascii_case(text)).map(Int::from),
            Self::Enumeration(values) => values.iter().position(|it| it.to_string() == text).map(Int::from),
            Self::Word(_) => {
                let size: Int = text.split_once('_')?.1.parse().ok()?;
                [-&size, size].into_iter().find(|value| self.has(value) && self.show(value).to_string() == text)
            }
            _ => text.parse().ok().filter(|value| self.has(value)),
        }
    }
}
