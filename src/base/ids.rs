//! Indices that cannot be mixed up.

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
