//! The check of an invariant that is a tree automaton.

use fixedbitset::FixedBitSet;

use crate::base::{Error, Interner, Result, budget};
use crate::model::terms::{Edge, Node, Rewriting, TermSet, TreeAutomaton, tuples};

/// Whether `invariant` has no term of `bad`. Fails with an internal error unless it has the initial terms of `system`,
/// and no step takes a state from a term. Then a step inside a larger term keeps that accepted.
pub fn excludes_terms(system: &Rewriting, invariant: &TreeAutomaton, bad: &TermSet) -> Result<bool> {
    let is_accepted = |states: &FixedBitSet| !states.is_disjoint(&invariant.accepting);
    let initial = kinds(&system.initial, invariant)?;
    let has_initial = system.initial.accepting.ones().flat_map(|state| initial[state].values()).all(is_accepted);
    Error::confirm(has_initial, "an invariant does not hold at the start")?;

    // A variable stands for a term, and all that matters of that is its set of states.
    let needs_kinds = !system.is_ground() || matches!(bad, TermSet::Matched(_));
    let every_term = TreeAutomaton::of_all(&system.signature);
    let any = if needs_kinds { kinds(&every_term, invariant)?.swap_remove(0) } else { Interner::default() };
    let choices = |term| tuples(vec![0..any.values().len(); Node::variables(term)]);
    let run = |term, choice: &[usize]| {
        invariant.run(&system.signature, term, &Vec::from_iter(choice.iter().map(|&kind| &any[kind])))
    };
    for rule in &system.rules {
        for choice in choices(&rule.left) {
            let is_kept = run(&rule.left, &choice)?.is_subset(&run(&rule.right, &choice)?);
            Error::confirm(is_kept, "a step does not keep an invariant")?;
        }
    }
    match bad {
        TermSet::Accepted(bad) => {
            let shared = shared_states(bad, invariant)?;
            Ok(!bad.accepting.ones().any(|state| is_accepted(&shared[state])))
        }
        TermSet::Matched(patterns) => {
            for (pattern, choice) in patterns.iter().flat_map(|it| choices(it).map(move |choice| (it, choice))) {
                if is_accepted(&run(pattern, &choice)?) {
                    return Ok(false);
                }
            }
            Ok(true)
        }
    }
}

/// For each state of `guide`, the sets of states that its terms have in `invariant`.
fn kinds(guide: &TreeAutomaton, invariant: &TreeAutomaton) -> Result<Vec<Interner<FixedBitSet>>> {
    let (mut kinds, mut has_grown) = (vec![Interner::default(); guide.states()], true);
    while std::mem::take(&mut has_grown) {
        for Edge { symbol, arguments, target } in &guide.edges {
            budget::tick(1)?;
            for choice in tuples(arguments.iter().map(|&state| 0..kinds[state].values().len()).collect()) {
                let sets = Vec::from_iter(arguments.iter().zip(choice).map(|(&state, kind)| &kinds[state][kind]));
                let (states, fresh) = (invariant.step(*symbol, &sets)?, kinds[*target].values().len());
                has_grown |= kinds[*target].intern(states) == fresh;
            }
        }
    }
    Ok(kinds)
}

/// For each state of `guide`, the states of `invariant` that share a term with it.
fn shared_states(guide: &TreeAutomaton, invariant: &TreeAutomaton) -> Result<Vec<FixedBitSet>> {
    let (mut shared, mut has_grown) = (vec![FixedBitSet::with_capacity(invariant.states()); guide.states()], true);
    while std::mem::take(&mut has_grown) {
        for Edge { symbol, arguments, target } in &guide.edges {
            let states = invariant.step(*symbol, &Vec::from_iter(arguments.iter().map(|&state| &shared[state])))?;
            has_grown |= !states.is_subset(&shared[*target]);
            shared[*target].union_with(&states);
        }
    }
    Ok(shared)
}
