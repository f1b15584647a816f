//! Colour refinement: leaves that a symmetry of a form can swap get the same colour, and most others do not.
//!
//! It only guesses, so it overlooks what is mostly idle: the order of a `case`, and spare arms.

use std::ops::Range;

use super::form::{FormId, Forms, Head};
use crate::base::{HashMap, Interner, Result, budget, hash_of, mix};
use crate::search::symmetry::Leaf;

/// The most rounds. More tell apart only the middle of a long line or ring, which no swap fits anyway.
const MOST_ROUNDS: usize = 8;

/// The forms below a root, operands first.
pub(super) struct Colouring {
    /// Colours are given in the order of these.
    pub leaves: Interner<Leaf>,
    nodes: Vec<Node>,
    operands: Vec<u32>,
}

struct Node {
    /// The hash of its head, or the position of a leaf.
    head: u64,
    is_leaf: bool,
    is_ordered: bool,
    operands: Range<usize>,
}

impl Colouring {
    /// That of `root`. Its leaves start with those `given`.
    pub fn new(forms: &Forms, root: FormId, given: impl IntoIterator<Item = Leaf>) -> Result<Self> {
        let mut colouring = Self { leaves: given.into_iter().collect(), nodes: Vec::new(), operands: Vec::new() };
        colouring.add(forms, root, &mut HashMap::default())?;
        Ok(colouring)
    }

    fn add(&mut self, forms: &Forms, id: FormId, places: &mut HashMap<FormId, u32>) -> Result<u32> {
        if let Some(&place) = places.get(&id) {
            return Ok(place);
        }
        let (form, mut below) = (&forms[id], Vec::new());
        budget::tick(6 + form.operands.len())?;
        for &operand in form.operands.iter().filter(|&&operand| forms[operand].head != Head::Spare) {
            below.push(self.add(forms, operand, places)?);
        }
        let (head, is_leaf) = match form.head {
            Head::Leaf(leaf) => (self.leaves.intern(leaf) as u64, true),
            head => (hash_of(&head), false),
        };
        let is_ordered = !form.head.is_commutative() && form.head != Head::Cases;
        self.nodes.push(Node {
            head,
            is_leaf,
            is_ordered,
            operands: self.operands.len()..self.operands.len() + below.len(),
        });
        self.operands.extend(below);
        places.insert(id, self.nodes.len() as u32 - 1);
        Ok(self.nodes.len() as u32 - 1)
    }

    /// Splits `colours` by where the leaves stand, until that tells no more apart.
    pub fn refine(&self, mut colours: Vec<u64>) -> Result<Vec<u64>> {
        let mut count = 0;
        for _ in 0..MOST_ROUNDS {
            self.round(&mut colours)?;
            let mut distinct = colours.clone();
            distinct.sort_unstable();
            distinct.dedup();
            if std::mem::replace(&mut count, distinct.len()) == count || count == colours.len() {
                break;
            }
        }
        Ok(colours)
    }

    fn round(&self, colours: &mut [u64]) -> Result<()> {
        budget::tick(self.nodes.len() + self.operands.len() / 2 + 2 * colours.len())?;
        let placed = |node: &Node, position: usize| if node.is_ordered { position as u64 } else { 0 };
        let mut hashes = Vec::<u64>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let operands = self.operands[node.operands.clone()].iter().enumerate();
            let below = operands.map(|(position, &operand)| mix(hashes[operand as usize] ^ placed(node, position)));
            let own = if node.is_leaf { colours[node.head as usize] } else { node.head };
            hashes.push(mix(below.fold(own, u64::wrapping_add)));
        }
        // Each context is a sum over the paths from the root, so it does not depend on what is shared.
        let mut contexts = vec![0_u64; self.nodes.len()];
        contexts[self.nodes.len() - 1] = 1;
        for (index, node) in self.nodes.iter().enumerate().rev() {
            for (position, &operand) in self.operands[node.operands.clone()].iter().enumerate() {
                let path = contexts[index].wrapping_mul(mix(hashes[index] ^ !placed(node, position)) | 1);
                contexts[operand as usize] = contexts[operand as usize].wrapping_add(path);
            }
            if node.is_leaf {
                colours[node.head as usize] = mix(hashes[index].wrapping_add(contexts[index]));
            }
        }
        Ok(())
    }
}

/// The positions of `colours`, by colour and then in order.
pub(super) fn by_colour(colours: &[u64]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..colours.len());
    order.sort_by_key(|&position| colours[position]);
    order
}

/// The sets of `items` that have one colour, in the order of their first items.
pub(super) fn cells<T: Copy, C: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    colour: impl Fn(T) -> C,
) -> Vec<Vec<T>> {
    let (mut colours, mut cells) = (Interner::default(), Vec::<Vec<T>>::new());
    for item in items {
        let number = colours.intern(colour(item));
        cells.resize(cells.len().max(number + 1), Vec::new());
        cells[number].push(item);
    }
    cells
}
