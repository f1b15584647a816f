//! A formula as a few conjunctions of literals.

use crate::base::Result;
use crate::base::budget::{self, tuning};
use crate::model::counters::positive;
use crate::solver::arithmetic::{Formula, Node};

/// Formulas whose union is `formula`. Each is convex but for congruences, unless that would take too many.
pub fn cubes(formula: &Formula) -> Result<Vec<Formula>> {
    let is_cube = |formula: &Formula| formula.conjuncts().iter().all(|part| part.node().term().is_some());
    if formula.disjuncts().iter().all(is_cube) {
        return Ok(formula.disjuncts().to_vec());
    }
    let mut found = Vec::new();
    for part in positive(formula).disjuncts() {
        budget::tick(20 * part.size())?;
        // Parts may be shared, so the count is kept small on the way down.
        let mut room = 8 * tuning().most_cubes + part.conjuncts().len();
        found.extend(multiplied(part, &mut room).unwrap_or_else(|| vec![part.clone()]));
    }
    budget::tick(20 * found.len())?;
    Ok(found)
}

fn multiplied(formula: &Formula, room: &mut usize) -> Option<Vec<Formula>> {
    *room = room.checked_sub(1)?;
    let few = |cubes: Vec<Formula>| Some(cubes).filter(|cubes| cubes.len() <= tuning().most_cubes);
    match formula.node() {
        Node::Not(atom) if let Node::Zero(term) = atom.node() => {
            Some(vec![Formula::less(term, 0), Formula::greater(term, 0)])
        }
        Node::Or(parts) => few(parts.iter().map(|part| multiplied(part, room)).collect::<Option<Vec<_>>>()?.concat()),
        Node::And(parts) => {
            let (atoms, others): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.node().term().is_some());
            others.into_iter().try_fold(vec![Formula::all(atoms.into_iter().cloned())], |so_far, part| {
                let more = multiplied(part, room)?;
                few(so_far.iter().flat_map(|cube| more.iter().map(move |other| cube & other)).collect())
            })
        }
        _ => Some(vec![formula.clone()]),
    }
}
