//! Symbols, initial words, and the steps between words.

use std::sync::OnceLock;

use super::rules::Rules;
use crate::base::{Label, Result, State, budget};
use crate::solver::automata::{Dfa, Nfa, Symbol, Transducer};

/// Where a rule `u -> v` applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// It takes `u w` to `v w`.
    Prefix,
    /// It takes `u w` to `w v`.
    Cyclic,
    /// It takes `w u x` to `w v x`.
    Factor,
}

/// How one word becomes the next.
#[derive(Debug)]
pub enum Steps {
    /// By a rule, whose index is the step's label.
    Rules(Policy, Rules),
    /// By a transducer, of which each edge reads and writes. A step has no label.
    Transducer(Transducer),
}

/// A transition system whose states are words.
#[derive(Debug)]
pub struct Rewriting {
    /// The name of each symbol.
    pub symbols: Vec<String>,
    /// If the format keeps control states apart, they are so many symbols from 0 on. A label may have the name of one.
    pub controls: usize,
    /// The initial words.
    pub initial: Nfa,
    /// The steps.
    pub steps: Steps,
    /// The names of the rules.
    pub rule_names: Vec<String>,
    /// Whether the rules have weights.
    pub is_weighted: bool,
    initial_dfa: OnceLock<Dfa>,
}

/// The state that is `word`.
pub fn state_of(word: &[Symbol]) -> State {
    State::new(word.iter().map(|&symbol| symbol.into()).collect())
}

/// The word that `state` is.
pub fn word_of(state: &State) -> Vec<Symbol> {
    state.numbers().iter().map(|&symbol| symbol as Symbol).collect()
}

impl Rewriting {
    /// One whose rules have no names or weights.
    pub fn new(symbols: Vec<String>, initial: Nfa, steps: Steps) -> Self {
        let (rule_names, initial_dfa) = Default::default();
        Self { symbols, controls: 0, initial, steps, rule_names, is_weighted: false, initial_dfa }
    }

    /// Its rules, if it rewrites by rules.
    pub fn rules(&self) -> Option<(Policy, &Rules)> {
        match &self.steps {
            Steps::Rules(policy, rules) => Some((*policy, rules)),
            Steps::Transducer(_) => None,
        }
    }

    /// Its rules, if it is a pushdown system.
    pub fn prefix_rules(&self) -> Option<&Rules> {
        self.rules().filter(|(policy, _)| *policy == Policy::Prefix).map(|(_, rules)| rules)
    }

    /// Whether it is a line of processes that stay: each step replaces symbols where they are, one for one.
    pub fn keeps_length(&self) -> bool {
        self.rules().is_none_or(|(policy, rules)| {
            policy == Policy::Factor && rules.all().iter().all(|rule| rule.left.len() == rule.right.len())
        })
    }

    /// The initial words, as their minimal automaton.
    pub fn initial_words(&self) -> Result<&Dfa> {
        match self.initial_dfa.get() {
            Some(known) => Ok(known),
            None => self.initial.determinised().map(|found| self.initial_dfa.get_or_init(|| found)),
        }
    }

    /// Shows `visit` the label and the target of each step from `word`.
    pub fn each_step(&self, word: &[Symbol], visit: &mut dyn FnMut(Label, &[Symbol])) -> Result<()> {
        match &self.steps {
            Steps::Transducer(steps) => {
                steps
                    .image(&Dfa::word(word))?
                    .first_words(usize::MAX)?
                    .iter()
                    .for_each(|it| visit(Label::default(), it));
            }
            Steps::Rules(policy, rules) => {
                for at in 0..=if *policy == Policy::Factor { word.len() } else { 0 } {
                    budget::tick(3)?;
                    for index in rules.starting(&word[at..]) {
                        let rule = &rules.all()[index as usize];
                        let (new, rest) = (&rule.right[..], &word[at + rule.left.len()..]);
                        let parts = if *policy == Policy::Cyclic { [&[], rest, new] } else { [&word[..at], new, rest] };
                        budget::tick(10 + word.len() / 2)?;
                        visit(Label([index.into()].into()), &parts.concat());
                    }
                }
            }
        }
        Ok(())
    }
}
