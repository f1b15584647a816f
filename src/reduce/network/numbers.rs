//! Numbers that a scene knows only in part: the cell of a member plus a constant, the size, or a range.

use super::scene::{AWAY, Range, Scene};
use crate::model::network::{INFINITY, plus, times};

/// The cell whose number is a part of a [`Number`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    None,
    Member(u8),
    /// The one that the index in that slot of the scene stands for, which was no member when it was read.
    Away(u16),
}

/// The number of a cell, plus a multiple of the size, plus something in a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub anchor: Anchor,
    pub size: i32,
    pub rest: Range,
}

fn add(a: Range, b: Range) -> Range {
    (plus(a.0, b.0), plus(a.1, b.1))
}

impl Number {
    pub const SIZE: Self = Self { size: 1, ..Self::exactly(0) };
    pub const UNKNOWN_TRUTH: Self = Self::within((0, 1));

    pub const fn within(rest: Range) -> Self {
        Self { anchor: Anchor::None, size: 0, rest }
    }

    pub const fn exactly(value: i64) -> Self {
        Self::within((value, value))
    }

    pub fn of_member(member: usize) -> Self {
        Self { anchor: Anchor::Member(member as u8), ..Self::exactly(0) }
    }

    pub fn of_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::UNKNOWN_TRUTH, |truth| Self::exactly(truth.into()))
    }

    /// The value of a Boolean, if it is known.
    pub fn truth(self) -> Option<bool> {
        (self.rest.0 == self.rest.1).then_some(self.rest.0 != 0)
    }

    pub fn is_plain(self) -> bool {
        self.anchor == Anchor::None && self.size == 0
    }

    /// Whether it is just the number of its anchor.
    pub fn is_cell(self) -> bool {
        self.anchor != Anchor::None && self.size == 0 && self.rest == (0, 0)
    }

    pub fn plus(self, by: i64) -> Self {
        Self { rest: add(self.rest, (by, by)), ..self }
    }
}

/// A scene of a network that has at least so many cells.
#[derive(Clone, Copy)]
pub struct Ruler<'a>(pub &'a Scene, pub i64);

impl Ruler<'_> {
    /// `number`, whose anchor may have become a member.
    pub fn updated(self, number: Number) -> Number {
        match number.anchor {
            Anchor::Away(slot) if let code @ ..AWAY = self.0.codes[usize::from(slot)] => {
                Number { anchor: Anchor::Member(code as u8), ..number }
            }
            _ => number,
        }
    }

    fn size(self) -> Range {
        let (low, high) = self.0.size();
        (low.max(self.1).min(high), high)
    }

    /// The number of the cell of `anchor`, or with `from_end` that less the size.
    fn place(self, anchor: Anchor, from_end: bool) -> Range {
        match (anchor, from_end) {
            (Anchor::Member(member), false) => self.0.before(member.into()),
            (Anchor::Member(member), true) => add(times(-1, self.0.after(member.into())), (-1, -1)),
            (_, false) => (0, INFINITY),
            (_, true) => (-INFINITY, -1),
        }
    }

    pub fn range(self, number: Number) -> Range {
        self.difference(number, Number::exactly(0))
    }

    /// What `left` less `right` may be.
    pub fn difference(self, left: Number, right: Number) -> Range {
        let rest = add(left.rest, (-right.rest.1, -right.rest.0));
        if left.is_plain() && right.is_plain() {
            return rest;
        }
        let (left, right, mut size) = (self.updated(left), self.updated(right), left.size - right.size);
        let cells = match (left.anchor, right.anchor) {
            (a, b) if a == b => Some((0, 0)),
            (Anchor::Member(a), Anchor::Member(b)) if size == 0 => self.0.distance(a.into(), b.into()),
            _ => None,
        };
        let cells = cells.unwrap_or_else(|| {
            let signed = [(1, left.anchor), (-1, right.anchor)].into_iter().filter(|it| it.1 != Anchor::None);
            signed.fold((0, 0), |sum, (sign, anchor)| {
                // A cell and a size of the other sign leave the distance to the end.
                let from_end = sign * size < 0;
                size += sign * i32::from(from_end);
                add(sum, times(sign.into(), self.place(anchor, from_end)))
            })
        });
        add(add(rest, cells), if size == 0 { (0, 0) } else { times(size.into(), self.size()) })
    }

    /// Whether `left` is less than `right`, or without `is_order` equal to it, if that is known.
    pub fn compare(self, left: Number, right: Number, is_order: bool) -> Option<bool> {
        match self.difference(left, right) {
            (low, high) if is_order => (high < 0 || low >= 0).then_some(high < 0),
            (0, 0) => Some(true),
            (low, high) if high < 0 || low > 0 => Some(false),
            _ if (left.size, left.rest) != (right.size, right.rest) || left.rest.0 != left.rest.1 => None,
            // They are not one member, or the difference would be known.
            _ => match (self.updated(left).anchor, self.updated(right).anchor) {
                (Anchor::Member(_), Anchor::Member(_) | Anchor::Away(_)) | (Anchor::Away(_), Anchor::Member(_)) => {
                    Some(false)
                }
                _ => None,
            },
        }
    }

    /// `sum` plus a multiple of `part`.
    pub fn add(self, sum: Number, factor: i64, part: Number) -> Number {
        let has_room = part.anchor == Anchor::None || factor == 1 && sum.anchor == Anchor::None;
        match i32::try_from(factor.saturating_mul(part.size.into()).saturating_add(sum.size.into())) {
            Ok(size @ -8..=8) if has_room => {
                let anchor = if sum.anchor == Anchor::None { part.anchor } else { sum.anchor };
                Number { anchor, size, rest: add(sum.rest, times(factor, part.rest)) }
            }
            _ => Number { rest: add(sum.rest, times(factor, self.range(part))), ..sum },
        }
    }

    /// A number that may be either.
    pub fn hull(self, one: Number, other: Number) -> Number {
        let (a, b) = (self.range(one), self.range(other));
        if one == other { one } else { Number::within((a.0.min(b.0), a.1.max(b.1))) }
    }
}
