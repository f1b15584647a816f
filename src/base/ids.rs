//! Indices that cannot be mixed up.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Declares a `u32` index type.
macro_rules! id_type {
    ($(#[$doc:meta])* $vis:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $vis struct $name(u32);

        impl $name {
            /// The id of the item at `index`.
            ///
            /// # Panics
            /// Past `u32::MAX`.
            #[inline]
            pub const fn new(index: usize) -> Self {
                assert!(index <= u32::MAX as usize, "too many items for a 32-bit id");
                Self(index as u32)
            }

            /// The item's position in its table.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id_type;

id_type! {
    /// A state of a model whose states are listed.
    pub StateId
}

id_type! {
    /// A question that a model answers about one state or step: a proposition, or an SMV expression.
    pub AtomId
}

id_type! {
    /// A variable that a formula binds, by how many others are bound around it.
    pub BoundId
}

/// Tells an atom of one model from that of another with the same id. Copies of a model share the stamps so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp(u64);

impl Stamp {
    /// One that nothing else has. The default is that of no model.
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// Declares an index type with a sign, so that negation costs nothing. Item 0 of its table stands for `true`.
macro_rules! signed_id_type {
    ($(#[$doc:meta])* $vis:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $vis struct $name(pub(crate) u32);

        impl $name {
            /// What always holds.
            pub const TRUE: Self = Self(0);
            /// What never holds.
            pub const FALSE: Self = Self(1);

            /// The item at `index`, not negated.
            #[inline]
            pub const fn new(index: usize) -> Self {
                assert!(index < i32::MAX as usize, "too many items for a 32-bit id");
                Self(2 * index as u32)
            }

            /// `TRUE` or `FALSE`.
            #[inline]
            pub const fn constant(value: bool) -> Self {
                Self(!value as u32)
            }

            /// The item's position in its table.
            #[inline]
            pub const fn index(self) -> usize {
                (self.0 / 2) as usize
            }

            /// Whether it stands for the item's negation.
            #[inline]
            pub const fn is_negated(self) -> bool {
                self.0 & 1 == 1
            }

            /// The item itself, not negated.
            #[inline]
            pub const fn positive(self) -> Self {
                Self(self.0 & !1)
            }

            /// Its negation if `negate`, else itself.
            #[inline]
            pub const fn negated_if(self, negate: bool) -> Self {
                Self(self.0 ^ negate as u32)
            }
        }

        impl std::ops::Not for $name {
            type Output = Self;

            #[inline]
            fn not(self) -> Self {
                self.negated_if(true)
            }
        }
    };
}
pub(crate) use signed_id_type;
