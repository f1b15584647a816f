//! The reachable terms of a system whose rules have no variables. They are a regular set (Brainerd, 1969).

use crate::base::{Interner, Result, budget};
use crate::model::terms::{Edge, Rewriting, TreeAutomaton};

/// The automaton of the initial terms, in which each state that reads the left of a rule reads its right too.
pub fn reachable(system: &Rewriting) -> Result<TreeAutomaton> {
    let (mut automaton, mut known, mut roots) = (system.initial.clone(), Interner::default(), Vec::new());
    for rule in &system.rules {
        let state = automaton.add_term(&system.signature, &rule.right, (system.initial.states(), &mut known))?;
        budget::tick(automaton.edges.len() / 4)?;
        roots.extend(automaton.edges.iter().rfind(|edge| edge.target == state).cloned());
    }
    let (mut edges, mut has_grown) = (Interner::from_iter(automaton.edges.clone()), true);
    automaton.edges = edges.values().to_vec();
    while std::mem::take(&mut has_grown) {
        for (rule, root) in system.rules.iter().zip(&roots) {
            for target in automaton.run(&system.signature, &rule.left, &[])?.ones() {
                budget::tick(10)?;
                let edge = Edge { target, ..root.clone() };
                if edges.intern(edge.clone()) == automaton.edges.len() {
                    automaton.edges.push(edge);
                    has_grown = true;
                }
            }
        }
    }
    Ok(automaton)
}
