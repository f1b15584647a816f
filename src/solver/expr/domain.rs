//! The values of variables and of expressions.

/// The values that a variable may take. Each has a *code*, from 0 to [`Self::last_code`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// `FALSE`, then `TRUE`.
    Bool,
    /// The integers from the first to the second, in that order.
    Range(i64, i64),
    /// Integers and symbolic constants, ascending.
    Enum(Vec<i64>),
    /// Every word of a type. Its code is its bits.
    Word(Word),
    /// Every integer. Only a counter system has it, so nothing asks for its codes.
    Integer,
}

impl Domain {
    /// The domain with `values`, in any order.
    pub fn listing(mut values: Vec<i64>) -> Self {
        values.sort_unstable();
        values.dedup();
        Self::Enum(values)
    }

    /// The greatest code.
    pub fn last_code(&self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::Range(low, high) => high.abs_diff(*low),
            Self::Enum(values) => values.len() as u64 - 1,
            Self::Word(word) => word.mask(),
            Self::Integer => u64::MAX,
        }
    }

    /// How many bits its codes need.
    pub fn bits(&self) -> u32 {
        u64::BITS - self.last_code().leading_zeros()
    }

    /// The value with that code.
    pub fn value(&self, code: u64) -> i64 {
        match self {
            Self::Bool | Self::Integer => code as i64,
            Self::Range(low, _) => low + code as i64,
            Self::Enum(values) => values[code as usize],
            Self::Word(word) => word.wrap(code as i64),
        }
    }

    /// The code of `value`, if the domain has it.
    pub fn code(&self, value: i64) -> Option<u64> {
        match self {
            Self::Bool => (0..=1).contains(&value).then_some(value as u64),
            Self::Range(low, high) => (*low..=*high).contains(&value).then(|| value.abs_diff(*low)),
            Self::Enum(values) => values.binary_search(&value).ok().map(|code| code as u64),
            Self::Word(word) => (word.wrap(value) == value).then(|| value as u64 & word.mask()),
            Self::Integer => Some(value as u64),
        }
    }

    /// The type of a node that reads a variable of this domain.
    pub fn node_type(&self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::Word(word) => Type::Word(*word),
            Self::Integer => Type::Integer,
            _ => Type::Scalar(self.value(0), self.value(self.last_code())),
        }
    }
}

/// A type of machine words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// From 1 to 64 bits.
    pub width: u32,
    /// Whether they are in two's complement.
    pub signed: bool,
}

impl Word {
    /// Ones in all its bits.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// The least and the greatest number that they stand for.
    pub fn bounds(self) -> (i128, i128) {
        let least = if self.signed { -1 << (self.width - 1) } else { 0 };
        (least, least + i128::from(self.mask()))
    }

    /// The word with the low bits of `value`.
    pub fn wrap(self, value: i64) -> i64 {
        let spare = 64 - self.width;
        if self.signed { value << spare >> spare } else { value & self.mask() as i64 }
    }
}

/// What values a node can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// 0 or 1.
    Bool,
    /// Integers or symbolic constants, never below the first bound nor above the second.
    /// Only constants, variables and `Ite` yield symbolic constants; only `Ite` and `Equal` take them.
    Scalar(i64, i64),
    /// Words.
    Word(Word),
    /// Integers of any size, or in an `Ite` symbolic constants too. No rule or atom of a finite system has such a node.
    Integer,
}
