//! And-inverter graphs: Boolean functions as conjunctions of two operands, each of which may be negated.

use fixedbitset::FixedBitSet;

use super::gates::Gates;
use crate::base::{HashMap, Result, budget, signed_id_type};

signed_id_type! {
    /// A node of an [`Aig`], or its negation.
    pub Signal
}

/// What it costs to find or make a gate.
pub const TICKS_PER_AND: usize = 3;

/// A graph in which no two gates have the same operands. Node 0 is the constant, and a gate comes after its operands.
#[derive(Clone, Debug)]
pub struct Aig {
    /// The operands of each gate, the lesser first. Other nodes have [`NO_OPERANDS`].
    nodes: Vec<[Signal; 2]>,
    gates: HashMap<[Signal; 2], Signal>,
}

const NO_OPERANDS: [Signal; 2] = [Signal::TRUE; 2];

impl Default for Aig {
    fn default() -> Self {
        Self { nodes: vec![NO_OPERANDS], gates: HashMap::default() }
    }
}

impl Aig {
    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// A new node whose value is given from outside.
    pub fn variable(&mut self) -> Signal {
        self.nodes.push(NO_OPERANDS);
        Signal::new(self.nodes.len() - 1)
    }

    /// The operands of `node`, if it is a gate.
    #[inline]
    pub fn operands(&self, node: usize) -> Option<[Signal; 2]> {
        Some(self.nodes[node]).filter(|operands| operands[1] != Signal::TRUE)
    }

    /// Each gate with its operands, which come before it.
    pub fn gates(&self) -> impl DoubleEndedIterator<Item = (usize, [Signal; 2])> {
        (0..self.size()).filter_map(|node| Some((node, self.operands(node)?)))
    }

    pub fn and(&mut self, a: Signal, b: Signal) -> Signal {
        match [a.min(b), a.max(b)] {
            [Signal::TRUE, other] => other,
            [Signal::FALSE, _] => Signal::FALSE,
            _ if a == b => a,
            _ if a == !b => Signal::FALSE,
            operands => *self.gates.entry(operands).or_insert_with(|| {
                self.nodes.push(operands);
                Signal::new(self.nodes.len() - 1)
            }),
        }
    }

    pub fn or(&mut self, a: Signal, b: Signal) -> Signal {
        !self.and(!a, !b)
    }

    /// `then` where `condition` holds, and `otherwise` elsewhere.
    pub fn mux(&mut self, condition: Signal, then: Signal, otherwise: Signal) -> Signal {
        match (then, otherwise) {
            _ if then == otherwise => then,
            _ if then == Signal::TRUE || then == condition => self.or(condition, otherwise),
            _ if otherwise == Signal::TRUE || otherwise == !condition => self.or(!condition, then),
            _ => {
                let cases = [self.and(condition, then), self.and(!condition, otherwise)];
                self.or(cases[0], cases[1])
            }
        }
    }

    pub fn differ(&mut self, a: Signal, b: Signal) -> Signal {
        // One pair of gates serves every order and sign of the operands.
        let (first, second) = (a.min(b).positive(), a.max(b).positive());
        self.mux(first, !second, second).negated_if(a.is_negated() != b.is_negated())
    }

    pub fn conjunction(&mut self, parts: impl IntoIterator<Item = Signal>) -> Signal {
        parts.into_iter().fold(Signal::TRUE, |all, part| self.and(all, part))
    }

    pub fn disjunction(&mut self, parts: impl IntoIterator<Item = Signal>) -> Signal {
        !self.conjunction(parts.into_iter().map(|part| !part))
    }

    /// The nodes that `roots` read through gates, and their own.
    pub fn cone(&self, roots: impl IntoIterator<Item = Signal>) -> FixedBitSet {
        let mut cone = FixedBitSet::with_capacity(self.size());
        let mut open = Vec::from_iter(roots);
        while let Some(signal) = open.pop() {
            if !cone.put(signal.index()) {
                open.extend(self.operands(signal.index()).into_iter().flatten());
            }
        }
        cone
    }

    /// Gives each gate its value in 64 cases at once, from those that `values` has for the variables.
    pub fn simulate(&self, values: &mut [u64]) {
        values[0] = u64::MAX;
        for (node, [a, b]) in self.gates() {
            values[node] = a.among(values) & b.among(values);
        }
    }
}

impl Signal {
    /// Its value in 64 cases, given that of each node.
    #[inline]
    pub fn among(self, values: &[u64]) -> u64 {
        values[self.index()] ^ u64::from(self.is_negated()).wrapping_neg()
    }

    /// What it becomes when each node is replaced by its image.
    #[inline]
    pub fn under(self, images: &[Signal]) -> Signal {
        images[self.index()].negated_if(self.is_negated())
    }
}

impl Gates for Aig {
    type Signal = Signal;

    fn constant(&self, value: bool) -> Signal {
        Signal::constant(value)
    }

    fn not(&self, &a: &Signal) -> Signal {
        !a
    }

    fn ite(&mut self, &condition: &Signal, &then: &Signal, &otherwise: &Signal) -> Result<Signal> {
        budget::tick(3 * TICKS_PER_AND)?;
        Ok(self.mux(condition, then, otherwise))
    }

    fn any(&mut self, parts: &[Signal]) -> Result<Signal> {
        budget::tick(parts.len() * TICKS_PER_AND)?;
        Ok(self.disjunction(parts.iter().copied()))
    }

    fn xor(&mut self, &a: &Signal, &b: &Signal) -> Result<Signal> {
        budget::tick(3 * TICKS_PER_AND)?;
        Ok(self.differ(a, b))
    }

    fn iff(&mut self, a: &Signal, b: &Signal) -> Result<Signal> {
        Ok(!self.xor(a, b)?)
    }
}
