//! Folds the gates of a circuit into fewer and larger ones.
//!
//! A gate is folded into those that read it whenever that leaves no more clauses, as in bounded variable elimination.
//! That finds wide conjunctions, multiplexers and parities without a pattern for any.

use smallvec::{SmallVec, smallvec};

use crate::base::{Result, budget};
use crate::solver::aig::{Aig, Signal};

/// A conjunction, in order.
pub type Product = SmallVec<[Signal; 4]>;
/// A disjunction of products.
pub type Cover = Vec<Product>;

/// The most products in a cover. Simplifying one takes quadratic time.
const LARGEST_COVER: usize = 24;
/// A clause weighs as much as so many literals.
const CLAUSE_COST: usize = 4;
/// A gate with more readers is hardly ever worth folding.
const MOST_READERS: usize = 6;

/// For each gate that `roots` need after folding, where it is true and where it is false. Other nodes have empty covers.
pub fn folded(aig: &Aig, roots: &[Signal]) -> Result<Vec<[Cover; 2]>> {
    Folding::new(aig, roots)?.finish()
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
    fn new(aig: &Aig, roots: &[Signal]) -> Result<Self> {
        let size = aig.size();
        budget::tick(10 * size)?;
        let mut cone = aig.cone(roots.iter().copied());
        let (mut covers, mut readers) = (vec![[Vec::new(), Vec::new()]; size], vec![SmallVec::new(); size]);
        for (node, [a, b]) in aig.gates().filter(|&(node, _)| cone[node]) {
            covers[node] = [vec![smallvec![a, b]], vec![smallvec![!a], smallvec![!b]]];
            [a, b].iter().for_each(|operand| readers[operand.index()].push(node as u32));
        }
        roots.iter().for_each(|root| cone.remove(root.index()));
        let candidates = cone.ones().filter(|&node| aig.operands(node).is_some()).collect();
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
        let cost = |covers: &[Cover; 2]| covers.iter().flatten().map(|it| CLAUSE_COST + it.len()).sum::<usize>();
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
