//! The variables of the diagrams.

use crate::base::id_type;

id_type! {
    /// One bit of a state or of an input.
    pub Bit
}

id_type! {
    /// A variable of the diagrams: a bit before or after a step.
    pub Var
}

impl Bit {
    /// Its value before a step.
    pub fn now(self) -> Var {
        Var::new(2 * self.index())
    }

    /// Its value after a step.
    pub fn next(self) -> Var {
        Var::new(2 * self.index() + 1)
    }
}

impl Var {
    /// The bit that it is a value of.
    pub fn bit(self) -> Bit {
        Bit(self.0 / 2)
    }

    /// Whether it is the value after a step.
    pub fn is_next(self) -> bool {
        self.0 % 2 == 1
    }
}
