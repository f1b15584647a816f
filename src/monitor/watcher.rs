//! The least deterministic observer of a formula, as a table over the few kinds of state and of step that a model has.

use super::observer::Observer;
use super::term::Term;
use crate::base::{AtomId, Error, Interner, Result, budget};
use crate::logic::core::Core;
use crate::logic::{Claim, Needs};
use crate::solver::automata::{Dfa, Symbol};

/// An automaton that reads a state together with the step that leaves it, or with the end of the run. So it is in one
/// state for as long as it has nothing to remember, as with an invariant. It starts in 0.
pub struct Watcher {
    /// For each kind of state, the values of the atoms about states.
    pub classes: Interner<Vec<bool>>,
    /// For each kind of step, the values of the atoms about steps.
    pub labels: Interner<Vec<bool>>,
    automaton: Dfa,
}

impl Watcher {
    /// The watcher for the runs that refute `claim`, or show what is `possible`. The claim has those `needs`, and
    /// stays inside its interval.
    pub fn new(
        (claim, needs): (&Claim, &Needs),
        strict: bool,
        classes: Interner<Vec<bool>>,
        labels: Interner<Vec<bool>>,
    ) -> Result<Self> {
        let mut core = Core::new(strict);
        let (sought, remembered) = match claim {
            Claim::Invariant(test) if test.is_on_step() => {
                let fails = core.lower_step_test(test).map(|test| core.last(!test))?;
                (core.long(fails), needs.atoms())
            }
            _ => (core.sought(claim)?, needs.remembered.clone().unwrap_or_default()),
        };
        let mut observer = Observer::new(core, sought)?;
        let value = |atom: AtomId, class: &[bool], label: &[bool]| {
            let among = |atoms: &[AtomId], values: &[bool]| values.get(atoms.binary_search(&atom).ok()?).copied();
            let value = among(&needs.state_atoms, class).or_else(|| among(&needs.step_atoms, label));
            value.ok_or_else(|| Error::internal("an observer asks about an atom that its formula lacks"))
        };
        // The observer's states, with the values that atoms had at the last step. None once the run has ended.
        let start = Some((vec![observer.start()], vec![false; remembered.len()]));
        let expand = |key: &Option<(Vec<Term>, Vec<bool>)>, edges: &mut Vec<_>| {
            let Some((terms, before)) = key else { return Ok(true) };
            for (index, class) in classes.values().iter().enumerate() {
                budget::tick(20 + 4 * terms.len())?;
                let was = |atom| remembered.iter().zip(before).any(|(&known, &value)| known == atom && value);
                let letter = observer.letter_after(|atom| value(atom, class, &[]), |atom| Ok(was(atom)))?;
                let moves = terms.iter().map(|&term| observer.moves(term, letter));
                let mut next = moves.collect::<Result<Vec<_>>>()?.concat();
                next.sort_unstable();
                next.dedup();
                let first = index * (labels.values().len() + 1);
                for (symbol, label) in (first..).zip(labels.values()) {
                    let now = remembered.iter().map(|&atom| value(atom, class, label)).collect::<Result<_>>()?;
                    edges.push((symbol as Symbol, Some((next.clone(), now))));
                }
                if next.iter().any(|&term| observer.accepts(term)) {
                    edges.push(((first + labels.values().len()) as Symbol, None));
                }
            }
            Ok(false)
        };
        let automaton = Dfa::explore(start, expand)?;
        Ok(Self { classes, labels, automaton })
    }

    /// The watcher for the runs to a state that passes the one test that there is.
    pub fn of_test() -> Result<Self> {
        let (classes, labels) = (Interner::from_iter([vec![false], vec![true]]), Interner::from_iter([Vec::new()]));
        let expand = |&has_ended: &bool, edges: &mut Vec<_>| {
            edges.extend([(0, false), (2, false), (3, true)].into_iter().filter(|_| !has_ended));
            Ok(has_ended)
        };
        Ok(Self { classes, labels, automaton: Dfa::explore(false, expand)? })
    }

    /// How many states it has.
    pub fn states(&self) -> u32 {
        self.automaton.states() as u32
    }

    /// Its state after one of `class` is left by a step with `label`. None if no sought run goes on so.
    pub fn next(&self, state: u32, class: usize, label: usize) -> Option<u32> {
        self.automaton.next(state, (class * (self.labels.values().len() + 1) + label) as Symbol)
    }

    /// Whether a run that has led it to `state`, and ends in one more of `class`, is sought.
    pub fn is_sought(&self, state: u32, class: usize) -> bool {
        self.next(state, class, self.labels.values().len()).is_some()
    }

    /// Whether it ever leaves its first state.
    pub fn has_memory(&self) -> bool {
        let stays = |class| (0..self.labels.values().len()).all(|label| self.next(0, class, label) == Some(0));
        !self.automaton.is_empty() && !(0..self.classes.values().len()).all(stays)
    }
}
