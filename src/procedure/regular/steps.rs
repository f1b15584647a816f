//! The steps of a model as a transducer, alone and with a watcher.

use crate::base::{Interner, Result, budget};
use crate::model::words::{Policy, Rewriting, Steps};
use crate::monitor::Watcher;
use crate::solver::automata::{Dfa, Nfa, Pair, Symbol, Transducer};

/// The steps of `system`, by those rules whose indices are `wanted`.
pub fn transducer(system: &Rewriting, wanted: impl Fn(usize) -> bool) -> Result<Transducer> {
    let (policy, rules) = match &system.steps {
        Steps::Transducer(steps) => return Ok(steps.clone()),
        Steps::Rules(policy, rules) => (*policy, rules.all()),
    };
    let copy = |pairs: &mut Nfa, state: u32| {
        (0..system.symbols.len() as Symbol)
            .for_each(|it| pairs.add_edge(state, Pair(Some(it), Some(it)).code(), state));
    };
    let replace = |pairs: &mut Nfa, from: u32, left: &[Symbol], right: &[Symbol]| {
        (0..left.len().max(right.len())).fold(from, |from, at| {
            let to = pairs.add_state(false);
            pairs.add_edge(from, Pair(left.get(at).copied(), right.get(at).copied()).code(), to);
            to
        })
    };
    let mut pairs = Nfa { initial: vec![0], ..Nfa::default() };
    let (start, end) = (pairs.add_state(false), pairs.add_state(true));
    if policy == Policy::Factor {
        copy(&mut pairs, start);
    }
    if policy != Policy::Cyclic {
        copy(&mut pairs, end);
    }
    for (_, rule) in rules.iter().enumerate().filter(|&(index, _)| wanted(index)) {
        budget::tick(10 + system.symbols.len())?;
        let last = if policy == Policy::Cyclic {
            let (taken, rest) = (replace(&mut pairs, start, &rule.left, &[]), pairs.add_state(false));
            pairs.add_empty_edge(taken, rest);
            copy(&mut pairs, rest);
            replace(&mut pairs, rest, &[], &rule.right)
        } else {
            replace(&mut pairs, start, &rule.left, &rule.right)
        };
        pairs.add_empty_edge(last, end);
    }
    pairs.determinised().map(Transducer)
}

/// An automaton that tells the kind of each word: which tests it passes.
pub struct Classifier {
    /// By state and symbol.
    pub next: Vec<Vec<u32>>,
    /// By state.
    pub class: Vec<usize>,
}

impl Classifier {
    /// The kinds of word are added to `classes`.
    pub fn new(tests: &[Dfa], symbols: Symbol, classes: &mut Interner<Vec<bool>>) -> Result<Self> {
        let (mut tuples, mut next, mut class) = (Interner::from_iter([vec![Some(0); tests.len()]]), vec![], vec![]);
        while let Some(tuple) = tuples.values().get(next.len()).cloned() {
            budget::tick(symbols as usize * (5 + tests.len()))?;
            let each = || tests.iter().zip(&tuple);
            let after = |symbol| each().map(|(test, state)| test.next((*state)?, symbol)).collect();
            next.push((0..symbols).map(|symbol| tuples.intern(after(symbol)) as u32).collect());
            class.push(classes.intern(each().map(|(test, state)| state.is_some_and(|it| test.accepts(it))).collect()));
        }
        Ok(Self { next, class })
    }
}

/// The steps with each label, where they classify the word that they read, and then move the watcher at its end.
pub fn watched(steps: &[Transducer], classifier: &Classifier, watcher: &Watcher, own: Symbol) -> Result<Transducer> {
    let mut pairs = Nfa::default();
    let end = pairs.add_state(true);
    let mut triples = Interner::from_iter((0..steps.len()).map(|label| (label, 0, 0)));
    pairs.initial.extend(1..=steps.len() as u32);
    while let Some(&(label, state, read)) = triples.values().get(pairs.states() - 1) {
        let (source, Transducer(steps)) = (pairs.add_state(false), &steps[label]);
        budget::tick(5 * steps.edges(state).len() + watcher.states() as usize)?;
        for &(code, to) in steps.edges(state) {
            let read = Pair::of(code).0.map_or(read, |symbol| classifier.next[read][symbol as usize] as usize);
            pairs.add_edge(source, code, 1 + triples.intern((label, to, read)) as u32);
        }
        for from in (0..watcher.states()).filter(|_| steps.accepts(state)) {
            if let Some(to) = watcher.next(from, classifier.class[read], label) {
                pairs.add_edge(source, Pair(Some(own + from), Some(own + to)).code(), end);
            }
        }
    }
    Ok(Transducer(pairs.determinised()?))
}
