//! An SMV model with its modules, arrays, sets, processes and definitions flattened away.
//!
//! # Values
//! Every value is an `i64`: a Boolean is 0 or 1, an integer or a word is the number it stands for, and a symbolic
//! constant is [`FIRST_SYMBOL`] plus its index. Only an unsigned word of 64 bits does not fit, and keeps its bits.
//!
//! # Faults
//! Every node has a value under every valuation. What can go wrong in an expression (a gap in a `case`, a division by
//! zero, a bad index, a value out of range) is a second, Boolean node: see [`Test`]. So all backends agree on it.
//!
//! # Meaning
//! A list of rules is *met* where each one holds. It is *faulty* where each one holds or fails, and some rule fails.
//! All variables and inputs range over their domains.
//! - The initial states are the valuations that meet [`System::initial`].
//! - There is a step from `s` to `t` if some inputs meet [`System::step`] with `s` as current and `t` as next.
//! - The model is in error if `initial` is faulty anywhere, or `step` is faulty with a reachable `s`.
//! - An atom is in error if it fails in a reachable state, or, if it speaks of steps, on a step from one.

use crate::base::{AtomId, HashSet, Result, Span, budget, id_type};

/// The value of the first symbolic constant. No integer is that large.
pub const FIRST_SYMBOL: i64 = 1 << 32;

id_type! {
    /// A position in [`System::variables`] and in a state's valuation; for an input, in [`System::inputs`].
    pub VarId
}

id_type! {
    /// A position in [`System::nodes`].
    pub NodeId
}

impl NodeId {
    /// The constant `FALSE`.
    pub const FALSE: Self = Self::new(0);
    /// The constant `TRUE`.
    pub const TRUE: Self = Self::new(1);
}

/// A transition system over variables with finite domains.
#[derive(Clone, Debug, Default)]
pub struct System {
    /// The state variables, in the order of their declaration, with instances and arrays expanded in place.
    pub variables: Vec<Variable>,
    /// The inputs. In a model with processes, one of them chooses the process that moves.
    pub inputs: Vec<Variable>,
    /// The names of the symbolic constants.
    pub symbols: Vec<String>,
    /// The expressions, no two alike. Operands come before their users. Some may be unused.
    pub nodes: Vec<Node>,
    /// The rules of an initial state. They name only current variables.
    pub initial: Vec<Rule>,
    /// The rules of a step, with those of every state repeated over the next variables.
    pub step: Vec<Rule>,
    /// The questions asked so far, by [`AtomId`].
    pub atoms: Vec<Question>,
    /// What each [`Op::Fault`] stands for.
    pub faults: Vec<Fault>,
    /// Where the assignments and constraints were written, by [`Rule::origin`].
    pub origins: Vec<Span>,
}

impl System {
    /// The node with that id.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// The atom with that id.
    pub fn atom(&self, id: AtomId) -> &Question {
        &self.atoms[id.index()]
    }

    /// The domain of the variable that `op` reads, if it reads one.
    pub fn domain(&self, op: Op) -> Option<&Domain> {
        match op {
            Op::Current(variable) | Op::Next(variable) => Some(&self.variables[variable.index()].domain),
            Op::Input(input) => Some(&self.inputs[input.index()].domain),
            _ => None,
        }
    }

    /// The variables and inputs that `roots` read, in the order of their nodes.
    pub(crate) fn support(&self, roots: impl IntoIterator<Item = NodeId>) -> Result<Vec<Op>> {
        let mut leaves = self.below(roots)?;
        leaves.retain(|&id| self.domain(self.node(id).op).is_some());
        leaves.sort_unstable();
        Ok(leaves.into_iter().map(|id| self.node(id).op).collect())
    }

    /// `roots` and all that they are made of, each once.
    pub(crate) fn below(&self, roots: impl IntoIterator<Item = NodeId>) -> Result<Vec<NodeId>> {
        let (mut ahead, mut seen, mut found) = (Vec::from_iter(roots), HashSet::default(), Vec::new());
        while let Some(id) = ahead.pop() {
            budget::tick(1)?;
            if seen.insert(id) {
                ahead.extend(&self.node(id).operands);
                found.push(id);
            }
        }
        Ok(found)
    }
}

/// A state variable or an input.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its full name, such as `p1.queue[0]`.
    pub name: String,
    /// Its values.
    pub domain: Domain,
    /// Where it was declared.
    pub span: Span,
}

/// The values that a variable may take. Each has a *code*, from 0 to [`Self::last_code`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    /// `FALSE`, then `TRUE`.
    Bool,
    /// The integers from the first to the second, in that order.
    Range(i64, i64),
    /// Integers and symbolic constants, ascending.
    Enum(Vec<i64>),
    /// Every word of a type. Its code is its bits.
    Word(Word),
}

impl Domain {
    /// The greatest code.
    pub fn last_code(&self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::Range(low, high) => high.abs_diff(*low),
            Self::Enum(values) => values.len() as u64 - 1,
            Self::Word(word) => word.mask(),
        }
    }

    /// How many bits its codes need.
    pub fn bits(&self) -> u32 {
        u64::BITS - self.last_code().leading_zeros()
    }

    /// The value with that code.
    pub fn value(&self, code: u64) -> i64 {
        match self {
            Self::Bool => code as i64,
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
        }
    }

    /// The type of a node that reads a variable of this domain.
    pub fn node_type(&self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::Word(word) => Type::Word(*word),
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
    /// Only constants, variables and [`Op::Ite`] yield symbolic constants; only `Ite` and [`Op::Equal`] take them.
    Scalar(i64, i64),
    /// Words.
    Word(Word),
}

/// An operator applied to other nodes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// The operator.
    pub op: Op,
    /// Its operands.
    pub operands: Box<[NodeId]>,
    /// The type of the result.
    pub ty: Type,
}

/// The operators. Unless said otherwise there are two operands, both Boolean, both scalar, or words of one type.
/// Arithmetic on scalars is exact, and on words it wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A constant.
    Const(i64),
    /// A variable in the current state.
    Current(VarId),
    /// A variable in the next state.
    Next(VarId),
    /// An input of the step.
    Input(VarId),
    /// Always true. It marks which of [`System::faults`] a condition leads to. An operand is the value to blame.
    Fault(usize),
    /// The negation of one Boolean.
    Not,
    /// The conjunction of two or more Booleans.
    And,
    /// The disjunction of two or more Booleans.
    Or,
    /// If the first operand, then the second, else the third.
    Ite,
    /// `=`, also of Booleans.
    Equal,
    /// `<` of integers, or of words as the numbers they stand for.
    Less,
    /// `+`.
    Add,
    /// `-`.
    Subtract,
    /// `*`.
    Multiply,
    /// `/`, rounding towards zero. Dividing by zero gives 0.
    Divide,
    /// `mod`, with the sign of the dividend. Modulo zero gives 0.
    Remainder,
    /// `&` of words.
    BitAnd,
    /// `|` of words.
    BitOr,
    /// `xor` of words.
    BitXor,
    /// A word shifted left by an integer or by a word of any type. An amount outside `0..=width` counts as the width.
    ShiftLeft,
    /// The same to the right. A signed word keeps its sign.
    ShiftRight,
    /// One integer or word as the node's own type: wrapped for a word, clamped to the bounds for a scalar.
    /// An unsigned word of 64 bits is never cast to a scalar.
    Cast,
}

/// A Boolean expression whose evaluation may go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    /// Where it is true. Meaningless where it fails.
    pub holds: NodeId,
    /// Where it goes wrong. Mostly [`NodeId::FALSE`].
    pub fails: NodeId,
}

/// An assignment or a constraint.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// What it asks. For an assignment, that the variable has one of the values on the right.
    pub test: Test,
    /// The variable that it assigns: the current one in [`System::initial`], the next one in [`System::step`].
    /// Each list assigns a variable at most once, and after those that its value depends on. Whatever the other
    /// variables are, an assignment fails or else holds for some value, so it never causes a dead end.
    pub assigns: Option<VarId>,
    /// For an assignment that leaves no choice, the value.
    pub value: Option<NodeId>,
    /// Whether it is about every state (`INVAR`, or `x := e`), and so stands in both lists.
    pub always: bool,
    /// Its position in [`System::origins`]. Of the assignments of several processes, it is the first.
    pub origin: usize,
}

/// What an atom asks.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    /// The expression.
    pub test: Test,
    /// Whether it was written with an input or `next`. If not, it names only current variables.
    pub on_step: bool,
}

/// Something that can go wrong in an expression.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Where it was written.
    pub span: Span,
    /// What went wrong. `{}` stands for the value that is to blame.
    pub message: String,
}
