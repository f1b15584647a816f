//! The check of an invariant that is a regular set of words. It follows the model's own rules, and knows nothing of
//! the transducers, images and products that a search works with.

use crate::base::{AtomId, Error, HashSet, Result, budget};
use crate::model::words::{Policy, Steps, Words};
use crate::monitor::Watcher;
use crate::solver::automata::{Dfa, Pair, Symbol, Transducer};

/// A set of words that is said to show that no run is one that `watcher` seeks.
pub struct RegularInvariant<'a> {
    /// The model.
    pub model: &'a Words,
    /// What is sought.
    pub watcher: &'a Watcher,
    /// The words where each of its atoms about states holds.
    pub tests: &'a [Dfa],
    /// Its atoms about steps.
    pub step_atoms: &'a [AtomId],
    /// The words. If the watcher has a memory, each is followed by its state, numbered after the model's symbols.
    pub set: &'a Dfa,
}

/// How far a word has been read: by the invariant, and by each test.
type Reading = (u32, Vec<Option<u32>>);

/// A word that is being read, and the state of the invariant in the word that a step makes of it.
type Both = (Reading, Option<u32>);

/// Everything that `next` leads to from `start`.
fn closure<T: Clone + Eq + std::hash::Hash>(
    start: impl IntoIterator<Item = T>,
    mut next: impl FnMut(&T, &mut Vec<T>),
) -> Result<Vec<T>> {
    let (mut pending, mut seen, mut all) = (Vec::from_iter(start), HashSet::default(), Vec::new());
    while let Some(item) = pending.pop() {
        budget::tick(6)?;
        if seen.insert(item.clone()) {
            next(&item, &mut pending);
            all.push(item);
        }
    }
    Ok(all)
}

impl RegularInvariant<'_> {
    /// Fails with an internal error unless it holds at the start, is kept by each step, and rules out what is sought.
    pub fn confirm(&self) -> Result<()> {
        let (memory, initial) = (self.watcher.has_memory(), &self.model.system.initial);
        let has = |state: Option<u32>, watching: u32| {
            let end = if memory { state.and_then(|it| self.set.next(it, self.symbols() + watching)) } else { state };
            end.is_some_and(|end| self.set.accepts(end))
        };
        let watching = 0..if memory { self.watcher.states() } else { 1 };

        let started = closure(initial.initial.iter().map(|&own| (own, Some(0))), |&(own, state), next| {
            next.extend(initial.empty_edges[own as usize].iter().map(|&to| (to, state)));
            next.extend(initial.edges[own as usize].iter().map(|&(symbol, to)| (to, self.write(state, &[symbol]))));
        })?;
        let has_initial = started.into_iter().all(|(own, state)| !initial.accepting[own as usize] || has(state, 0));
        Error::confirm(has_initial, "an invariant does not hold at the start")?;

        let start = (0, vec![Some(0); self.tests.len()]);
        let words = closure([start.clone()], |word, next| next.extend(self.longer(word).map(|it| it.1)))?;
        for word in &words {
            budget::tick(watching.len())?;
            let class = self.class(word)?;
            let is_safe = watching.clone().all(|it| !has(Some(word.0), it) || !self.watcher.is_sought(it, class));
            Error::confirm(is_safe, "an invariant does not imply its property")?;
        }

        // With no memory, the tests have no bearing on a step.
        self.each_step(if memory { start } else { (0, Vec::new()) }, &mut |(before, after), label| {
            budget::tick(watching.len())?;
            for state in watching.clone().filter(|&state| has(Some(before.0), state)) {
                let next = if memory { self.watcher.next(state, self.class(before)?, label) } else { Some(0) };
                Error::confirm(next.is_none_or(|next| has(*after, next)), "a step does not keep an invariant")?;
            }
            Ok(())
        })
    }

    fn symbols(&self) -> Symbol {
        self.model.system.symbols.len() as Symbol
    }

    fn class(&self, (_, states): &Reading) -> Result<usize> {
        let values =
            Vec::from_iter(self.tests.iter().zip(states).map(|(test, at)| at.is_some_and(|it| test.accepts(it))));
        self.watcher.classes.get(&values).ok_or_else(|| Error::internal("a watcher lacks a kind of state"))
    }

    /// The kind of a step by the rule with that index.
    fn label(&self, rule: usize) -> Result<usize> {
        let values = Vec::from_iter(self.step_atoms.iter().map(|&atom| self.model.holds_of_rule(atom, rule)));
        self.watcher.labels.get(&values).ok_or_else(|| Error::internal("a watcher lacks a kind of step"))
    }

    /// None if no word of the invariant starts so.
    fn read(&self, (state, tests): &Reading, word: &[Symbol]) -> Option<Reading> {
        let run = |dfa: &Dfa, state: Option<u32>| word.iter().try_fold(state?, |at, &symbol| dfa.next(at, symbol));
        Some((run(self.set, Some(*state))?, self.tests.iter().zip(tests).map(|(test, &at)| run(test, at)).collect()))
    }

    fn write(&self, state: Option<u32>, word: &[Symbol]) -> Option<u32> {
        word.iter().try_fold(state?, |at, &symbol| self.set.next(at, symbol))
    }

    /// Each symbol that may follow, with the reading after it.
    fn longer(&self, word: &Reading) -> impl Iterator<Item = (Symbol, Reading)> {
        let symbols = self.set.edges(word.0).iter().map(|edge| edge.0).filter(|&symbol| symbol < self.symbols());
        symbols.filter_map(|symbol| Some((symbol, self.read(word, &[symbol])?)))
    }

    fn replaced(&self, (before, after): &Both, left: &[Symbol], right: &[Symbol]) -> Option<Both> {
        Some((self.read(before, left)?, self.write(*after, right)))
    }

    /// Where `from` leads when both words go on in the same way.
    fn copied(&self, from: impl IntoIterator<Item = Both>) -> Result<Vec<Both>> {
        closure(from, |(before, after), next| {
            next.extend(self.longer(before).map(|(symbol, before)| (before, self.write(*after, &[symbol]))));
        })
    }

    /// Calls `visit` with the ends of the two words of each step, and with its kind.
    fn each_step(&self, start: Reading, visit: &mut dyn FnMut(&Both, usize) -> Result<()>) -> Result<()> {
        let start = (start, Some(0));
        match &self.model.system.steps {
            Steps::Rules(policy, rules) => {
                let fronts = if *policy == Policy::Factor { self.copied([start])? } else { vec![start] };
                for (index, rule) in rules.all().iter().enumerate() {
                    let (here, last): (&[_], &[_]) =
                        if *policy == Policy::Cyclic { (&[], &rule.right) } else { (&rule.right, &[]) };
                    let label = self.label(index)?;
                    for (before, after) in
                        self.copied(fronts.iter().filter_map(|it| self.replaced(it, &rule.left, here)))?
                    {
                        visit(&(before, self.write(after, last)), label)?;
                    }
                }
            }
            Steps::Transducer(Transducer(pairs)) => {
                let reached = closure([(0, start)], |(own, both), next| {
                    next.extend(pairs.edges(*own).iter().filter_map(|&(code, to)| {
                        let Pair(reads, writes) = Pair::of(code);
                        Some((to, self.replaced(both, reads.as_slice(), writes.as_slice())?))
                    }));
                })?;
                for (_, both) in reached.iter().filter(|(own, _)| pairs.accepts(*own)) {
                    visit(both, 0)?;
                }
            }
        }
        Ok(())
    }
}
