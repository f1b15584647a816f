//! Expressions in a normal form, in which the order that instances were written in leaves no trace.

use smallvec::SmallVec;

use crate::base::{HashMap, Interner, Result, budget, hash_of, id_type};
use crate::model::system::{Op, Type};
use crate::search::symmetry::Leaf;

id_type! {
    /// A form. Equal forms have equal ids, and operands come before their users.
    pub FormId
}

/// What a form does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Head {
    Leaf(Leaf),
    /// A variable, in the next state.
    Next,
    /// A constant that is of no sort.
    Constant(i64, Type),
    /// As in a system, but what is associative takes any number of operands.
    Apply(Op),
    Cast(Type),
    /// Whether an odd number of the operands hold.
    Odd,
    Greatest,
    Least,
    /// The first `Arm` whose condition holds, or else the last operand.
    Cases,
    /// In a `Set` of arms, the one for the value of the first operand, or else the one operand that is no arm.
    Switch,
    /// A condition or a value, and its result.
    Arm,
    /// An arm that seems to be there only because some result must be, as for an index out of bounds.
    Spare,
    Set,
    Tuple,
}

impl Head {
    /// Whether the order of the operands means nothing.
    pub fn is_commutative(self) -> bool {
        use Op::{Add, And, BitAnd, BitOr, BitXor, Equal, Multiply, Or};
        matches!(self, Self::Odd | Self::Greatest | Self::Least | Self::Set)
            || matches!(self, Self::Apply(And | Or | Equal | Add | Multiply | BitAnd | BitOr | BitXor))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub head: Head,
    pub operands: SmallVec<[FormId; 4]>,
}

/// A set of forms.
#[derive(Default)]
pub(super) struct Forms {
    all: Interner<Form>,
    /// For each, a hash that does not tell one variable from another.
    shapes: Vec<u64>,
}

impl std::ops::Index<FormId> for Forms {
    type Output = Form;

    fn index(&self, id: FormId) -> &Form {
        &self.all[id.index()]
    }
}

impl Forms {
    pub fn make(&mut self, head: Head, operands: impl IntoIterator<Item = FormId>) -> FormId {
        let mut operands = SmallVec::from_iter(operands);
        if head.is_commutative() {
            operands.sort_unstable();
        }
        if let Head::Apply(Op::And | Op::Or) = head {
            operands.dedup();
            if let [only] = operands[..] {
                return only;
            }
        }
        let id = FormId::new(self.all.intern(Form { head, operands }));
        if id.index() == self.shapes.len() {
            let below = self[id].operands.iter().fold(0, |sum, &operand| self.shape(operand).wrapping_add(sum));
            self.shapes.push(if let Head::Leaf(_) = head { 1 } else { hash_of(&(head, below)) });
        }
        id
    }

    pub fn leaf(&mut self, leaf: Leaf) -> FormId {
        self.make(Head::Leaf(leaf), [])
    }

    pub fn shape(&self, id: FormId) -> u64 {
        self.shapes[id.index()]
    }

    /// The form with `rename` applied to each leaf. `done` is only for that `rename`.
    pub fn image(
        &mut self,
        id: FormId,
        rename: &impl Fn(Leaf) -> Leaf,
        done: &mut HashMap<FormId, FormId>,
    ) -> Result<FormId> {
        if let Some(&image) = done.get(&id) {
            return Ok(image);
        }
        let Form { mut head, mut operands } = self[id].clone();
        budget::tick(6 + operands.len())?;
        if let Head::Leaf(leaf) = &mut head {
            *leaf = rename(*leaf);
        }
        for operand in &mut operands {
            *operand = self.image(*operand, rename, done)?;
        }
        let image =
            if (head, &operands) == (self[id].head, &self[id].operands) { id } else { self.make(head, operands) };
        done.insert(id, image);
        Ok(image)
    }
}
