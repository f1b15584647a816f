//! What is known of a term without reading on: its lengths, its shape and whether it accepts.

/// A range that has the length of every word of a term. It may have others too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lengths {
    pub min: u32,
    /// `u32::MAX` for no bound.
    pub max: u32,
}

impl Lengths {
    pub const ANY: Self = Self::from(0);
    pub const NONE: Self = Self { min: u32::MAX, max: 0 };

    pub const fn from(min: u32) -> Self {
        Self { min, max: u32::MAX }
    }

    pub fn is_bounded(self) -> bool {
        self.max != u32::MAX
    }

    pub fn has(self, length: u32) -> bool {
        self.min <= length && length <= self.max
    }

    pub fn meet(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn plus_one(self) -> Self {
        Self { min: self.min.saturating_add(1), max: self.max.saturating_add(1) }
    }
}

/// What is known of an unsigned term.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    /// Its lengths, and those of its negation.
    pub lengths: [Lengths; 2],
    /// Equal for terms that differ only in their counters, which are worth comparing.
    pub shape: u32,
    /// Whether it has the empty word; none if that depends on what the model can do next.
    pub accepts: Option<bool>,
    /// Whether terms of its shape may include each other: it has a counter past 1.
    pub ordered: bool,
    /// Whether it has an `Extend`.
    pub looks_ahead: bool,
    /// Whether it has a sum that can both rise and fall, and so has no end of derivatives unless its length has one.
    pub is_two_way: bool,
    /// Whether it lacks the empty word, and any word that ends in one of its words is one of them.
    pub closed_leftwards: bool,
}

impl Facts {
    pub const TRUE: Self = Self { lengths: [Lengths::ANY, Lengths::NONE], ..Self::opaque(true, 0) };

    /// The facts of a term of which only `accepts` is known.
    pub const fn opaque(accepts: bool, shape: u32) -> Self {
        Self {
            lengths: [Lengths::from(!accepts as u32), Lengths::from(accepts as u32)],
            shape,
            accepts: Some(accepts),
            ordered: false,
            looks_ahead: false,
            is_two_way: false,
            closed_leftwards: false,
        }
    }
}

/// Scrambles two numbers into a shape, the same on every machine.
pub(super) fn mix(a: u32, b: u32) -> u32 {
    ((u64::from(a) << 32 | u64::from(b)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}
