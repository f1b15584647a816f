//! The states of a deterministic automaton that no word tells apart.

use hashbrown::HashTable;

use crate::base::{Result, budget, hash_of};

/// Moore's refinement of the partition into `classes`: the class of each state, and the first member of each class.
/// `row` gives the targets of a state, on the same letters for all states of a class.
pub fn equivalence_classes<R: Iterator<Item = u32>>(
    mut classes: Vec<u32>,
    row: impl Fn(usize) -> R,
) -> Result<(Vec<u32>, Vec<u32>)> {
    let (mut signatures, mut starts, mut members) = (Vec::new(), Vec::new(), Vec::<u32>::new());
    let mut seen = HashTable::with_capacity(classes.len());
    loop {
        signatures.clear();
        starts.clear();
        for (state, &class) in classes.iter().enumerate() {
            starts.push(signatures.len());
            signatures.push(class);
            signatures.extend(row(state).map(|to| classes[to as usize]));
        }
        starts.push(signatures.len());
        budget::tick(classes.len() + (signatures.len() - classes.len()) / 8)?;
        let before = members.len();
        members.clear();
        seen.clear();
        let signature = |state: u32| &signatures[starts[state as usize]..starts[state as usize + 1]];
        for (state, class) in (0..).zip(&mut classes) {
            let of_class = |&class: &u32| signature(members[class as usize]);
            let entry =
                seen.entry(hash_of(signature(state)), |c| of_class(c) == signature(state), |c| hash_of(of_class(c)));
            *class = *entry.or_insert(members.len() as u32).get();
            if *class as usize == members.len() {
                members.push(state);
            }
        }
        if members.len() == before {
            return Ok((classes, members));
        }
    }
}
