//! One frame of a circuit as clauses, with far fewer variables than it has gates.
//!
//! A gate is folded into those that read it whenever that leaves no more clauses, as in bounded variable elimination.
//! That finds wide conjunctions, multiplexers and parities without a pattern for any. What remains is still a circuit:
//! each variable is a function of earlier ones, and propagation computes it.

use smallvec::{SmallVec, smallvec};

use super::netlist::Circuit;
use crate::base::{Result, budget};
use crate::solver::aig::Signal;
use crate::solver::sat::{Lit, Solver};

/// A conjunction, in order.
type Product = SmallVec<[Signal; 4]>;
/// A disjunction of products.
type Cover = Vec<Product>;

/// The most products in a cover. Simplifying one takes quadratic time.
const LARGEST_COVER: usize = 24;
/// A gate with more readers is hardly ever worth folding.
const MOST_READERS: usize = 6;

/// The variables are the latches, the inputs and the gates, in that order.
pub struct Cnf {
    /// For each latch, its value in the first frame and in the next.
    pub initial: Vec<Option<bool>>,
    next: Vec<Lit>,
    input_count: usize,
    pub constraints: Vec<Lit>,
    /// For each node of the circuit, its variable if it has one.
    variables: Vec<Option<Lit>>,
    /// For each variable, the clauses that define it. Each has the variable's own literal last, and then `Lit::TRUE`.
    definitions: Lists,
    /// For each variable, those that it is a function of.
    operands: Lists,
}

/// Lists of literals, one after another.
struct Lists {
    items: Vec<Lit>,
    starts: Vec<usize>,
}

impl Lists {
    fn empty(count: usize) -> Self {
        Self { items: Vec::new(), starts: vec![0; count + 1] }
    }

    fn push(&mut self, list: impl IntoIterator<Item = Lit>) {
        self.items.extend(list);
        self.starts.push(self.items.len());
    }

    fn get(&self, list: usize) -> &[Lit] {
        &self.items[self.starts[list]..self.starts[list + 1]]
    }
}

impl Cnf {
    /// The latches, their next values, the inputs, the constraints and the signals of `kept` get literals.
    pub fn new(circuit: &Circuit, kept: &[Signal]) -> Result<Self> {
        let next = circuit.latches.iter().map(|latch| latch.next);
        let roots = Vec::from_iter(next.chain(circuit.constraints.iter().chain(kept).copied()));
        let covers = Folding::new(circuit, &roots)?.finish()?;
        let leaves = circuit.latches.iter().map(|latch| &latch.signal).chain(&circuit.inputs).map(|it| it.index());
        let gates = (0..covers.len()).filter(|&node| !covers[node][0].is_empty() || !covers[node][1].is_empty());
        let mut variables = vec![None; circuit.aig.size()];
        variables[Signal::TRUE.index()] = Some(Lit::TRUE);
        for (position, node) in leaves.chain(gates.clone()).enumerate() {
            variables[node] = Some(Lit::new(Solver::RESERVED + position));
        }
        let first_gate = Solver::RESERVED + circuit.latches.len() + circuit.inputs.len();
        let mut cnf = Self {
            initial: circuit.latches.iter().map(|latch| latch.initial).collect(),
            next: Vec::new(),
            input_count: circuit.inputs.len(),
            constraints: Vec::new(),
            variables,
            definitions: Lists::empty(first_gate),
            operands: Lists::empty(first_gate),
        };
        cnf.next = circuit.latches.iter().map(|latch| cnf.literal(latch.next)).collect();
        cnf.constraints = circuit.constraints.iter().map(|&constraint| cnf.literal(constraint)).collect();
        for node in gates {
            cnf.define(Signal::new(node), &covers[node]);
        }
        Ok(cnf)
    }

    fn define(&mut self, gate: Signal, covers: &[Cover; 2]) {
        let mut clauses = Vec::new();
        for (implied, cover) in [gate, !gate].into_iter().zip(covers) {
            for product in cover {
                clauses.extend(product.iter().map(|&factor| !self.literal(factor)));
                clauses.extend([self.literal(implied), Lit::TRUE]);
            }
        }
        let mut operands = Vec::from_iter(covers.iter().flatten().flatten().map(|&it| self.literal(it.positive())));
        operands.sort_unstable();
        operands.dedup();
        self.definitions.push(clauses);
        self.operands.push(operands);
    }

    pub fn variables(&self) -> usize {
        self.operands.starts.len() - 1
    }

    /// The literal of a signal that has one.
    pub fn literal(&self, signal: Signal) -> Lit {
        self.variables[signal.index()].expect("the signal is kept").negated_if(signal.is_negated())
    }

    pub fn latches(&self) -> impl Iterator<Item = Lit> + use<> {
        (Solver::RESERVED..Solver::RESERVED + self.next.len()).map(Lit::new)
    }

    pub fn inputs(&self) -> impl Iterator<Item = Lit> + use<> {
        let first = Solver::RESERVED + self.next.len();
        (first..first + self.input_count).map(Lit::new)
    }

    /// Which latch `literal` is of, if any.
    #[inline]
    pub fn latch_position(&self, literal: Lit) -> Option<usize> {
        literal.index().checked_sub(Solver::RESERVED).filter(|&position| position < self.next.len())
    }

    /// What the literal of a latch is in the next frame.
    #[inline]
    pub fn next(&self, latch: Lit) -> Lit {
        self.next[latch.index() - Solver::RESERVED].negated_if(latch.is_negated())
    }

    /// What the literal of a latch is in the first frame, unless that is free.
    #[inline]
    pub fn initially(&self, latch: Lit) -> Option<bool> {
        self.initial[latch.index() - Solver::RESERVED].map(|value| value != latch.is_negated())
    }

    /// The clauses that define `variable`, each with its literal last. Only a gate has any.
    pub fn definition(&self, variable: usize) -> impl Iterator<Item = &[Lit]> {
        self.definitions.get(variable).split(|&literal| literal == Lit::TRUE).filter(|clause| !clause.is_empty())
    }

    pub fn operands(&self, variable: usize) -> &[Lit] {
        self.operands.get(variable)
    }
}

/// Gates that are being folded into their readers.
struct Folding {
    /// For each gate that is left, where it is true and where it is false.
    covers: Vec<[Cover; 2]>,
    readers: Vec<SmallVec<[u32; 4]>>,
    /// The gates that may go.
    candidates: Vec<usize>,
}

impl Folding {
    fn new(circuit: &Circuit, roots: &[Signal]) -> Result<Self> {
        let size = circuit.aig.size();
        budget::tick(10 * size)?;
        let mut cone = circuit.aig.cone(roots.iter().copied());
        let (mut covers, mut readers) = (vec![[Vec::new(), Vec::new()]; size], vec![SmallVec::new(); size]);
        for (node, [a, b]) in circuit.aig.gates().filter(|&(node, _)| cone[node]) {
            covers[node] = [vec![smallvec![a, b]], vec![smallvec![!a], smallvec![!b]]];
            [a, b].iter().for_each(|operand| readers[operand.index()].push(node as u32));
        }
        roots.iter().for_each(|root| cone.remove(root.index()));
        let candidates = cone.ones().filter(|&node| circuit.aig.operands(node).is_some()).collect();
        Ok(Self { covers, readers, candidates })
    }

    fn finish(mut self) -> Result<Vec<[Cover; 2]>> {
        // Gates with one reader go first: folding a shared one would hide the patterns that they are part of.
        for most_readers in [1, MOST_READERS] {
            for gate in std::mem::take(&mut self.candidates) {
                if self.readers[gate].len() > most_readers || !self.fold(gate)? {
                    self.candidates.push(gate);
                }
            }
        }
        Ok(self.covers)
    }

    /// Folds `gate` into its readers if that pays, and says whether it did.
    fn fold(&mut self, gate: usize) -> Result<bool> {
        let cost = |covers: &[Cover; 2]| covers.iter().flatten().map(|it| 4 + it.len()).sum::<usize>();
        let mut allowance = cost(&self.covers[gate]);
        let mut folded = SmallVec::<[_; 2]>::new();
        for &reader in &self.readers[gate] {
            let before = &self.covers[reader as usize];
            budget::tick(10 + cost(before) + cost(&self.covers[gate]))?;
            let [Some(on), Some(off)] = before.each_ref().map(|it| substituted(it, gate, &self.covers[gate])) else {
                return Ok(false);
            };
            let after = [on, off];
            let Some(left) = (allowance + cost(before)).checked_sub(cost(&after)) else { return Ok(false) };
            allowance = left;
            folded.push((reader, after));
        }
        self.replace(gate as u32, Default::default());
        folded.into_iter().for_each(|(reader, covers)| self.replace(reader, covers));
        Ok(true)
    }

    fn replace(&mut self, gate: u32, covers: [Cover; 2]) {
        // Only the readers of a gate that may yet go need to be known exactly.
        let is_tracked = |readers: &[u32]| readers.len() <= 4 * MOST_READERS;
        for factor in self.covers[gate as usize].iter().flatten().flatten() {
            let readers = &mut self.readers[factor.index()];
            if is_tracked(readers) {
                readers.retain(|reader| *reader != gate);
            }
        }
        for factor in covers.iter().flatten().flatten() {
            let readers = &mut self.readers[factor.index()];
            if is_tracked(readers) && !readers.contains(&gate) {
                readers.push(gate);
            }
        }
        self.covers[gate as usize] = covers;
    }
}

/// `cover` with `gate` replaced by its `covers`, unless that is too large.
fn substituted(cover: &Cover, gate: usize, covers: &[Cover; 2]) -> Option<Cover> {
    let sign_in = |product: &Product| product.iter().find(|it| it.index() == gate).map(|it| it.is_negated());
    let mut result = Vec::from_iter(cover.iter().filter(|product| sign_in(product).is_none()).cloned());
    for product in cover {
        let Some(is_negated) = sign_in(product) else { continue };
        for part in &covers[usize::from(is_negated)] {
            let mut joined = Product::from_iter(product.iter().filter(|it| it.index() != gate).chain(part).copied());
            joined.sort_unstable();
            joined.dedup();
            if joined.windows(2).all(|pair| pair[0] != !pair[1]) {
                absorb(&mut result, joined);
            }
            if result.len() > LARGEST_COVER {
                return None;
            }
        }
    }
    Some(result)
}

/// Adds `product` to `cover`, without products or factors that are plainly redundant.
fn absorb(cover: &mut Cover, mut product: Product) {
    // If all factors of `small` are in `large`, but for at most one that is negated there: that one.
    let within = |small: &Product, large: &Product| {
        let mut missing = small.iter().filter(|factor| !large.contains(factor));
        match missing.next() {
            None => Some(None),
            Some(&factor) => (large.contains(&!factor) && missing.next().is_none()).then_some(Some(!factor)),
        }
    };
    while let Some(clash) = cover.iter().find_map(|other| within(other, &product)) {
        let Some(clash) = clash else { return };
        product.retain(|factor| *factor != clash);
    }
    cover.retain_mut(|other| {
        let found = within(&product, other);
        if let Some(Some(clash)) = found {
            other.retain(|factor| *factor != clash);
        }
        found != Some(None)
    });
    cover.push(product);
}
