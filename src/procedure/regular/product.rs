//! A question about the runs of a model, as one about sets of words: do the steps lead from one set to another?
//!
//! The question's watcher is multiplied in. If it has anything to remember, its state is one more symbol at the end of
//! each word.

use super::steps::{Classifier, transducer, watched};
use crate::base::{AtomId, Error, Interner, Label, Result, State, Stop};
use crate::engine::Trail;
use crate::evidence::RegularInvariant;
use crate::logic::{Claim, Needs};
use crate::model::Dynamics;
use crate::model::formats::Quoted;
use crate::model::words::{Test, Words, state_of, word_of};
use crate::monitor::Watcher;
use crate::procedure::problem::Problem;
use crate::procedure::question::{Goal, Question};
use crate::solver::automata::{Dfa, Pair, Symbol, Transducer};

/// The model times the watcher.
pub struct Product<'a> {
    model: &'a Words,
    /// The words where each atom about states holds.
    tests: Vec<Dfa>,
    step_atoms: Vec<AtomId>,
    /// Whether the question is about an invariant of steps.
    is_about_last_step: bool,
    pub watcher: Watcher,
    /// How many symbols its words are made of.
    pub symbols: Symbol,
    pub initial: Dfa,
    pub bad: Dfa,
    pub steps: Transducer,
}

/// Whether a finite run that a watcher can tell answers `question`.
pub fn is_watched(problem: &Problem, question: &Question) -> bool {
    let Some(query) = question.query() else {
        return matches!(question, Question::Reach(Goal::DeadEnd | Goal::State(_)));
    };
    let needs = Needs::of(&query.claim, problem.method.semantics);
    matches!(query.claim, Claim::Hs(_) | Claim::Possible(_) | Claim::Invariant(_))
        && needs.stays_inside()
        && !(needs.infinite_runs || needs.is_irregular || needs.binds)
}

fn words_with(model: &Words, atom: AtomId) -> Result<Dfa> {
    match model.test(atom) {
        Test::Word(words) => words.determinised(),
        Test::Rule(_) => Err(Error::internal("an atom about steps was asked of words")),
    }
}

/// Each of `words`, followed by `last`.
fn followed_by(words: &Dfa, last: &[Symbol]) -> Result<Dfa> {
    let expand = |state: &Option<u32>, edges: &mut Vec<_>| {
        let Some(state) = *state else { return Ok(true) };
        edges.extend(words.edges(state).iter().map(|&(symbol, to)| (symbol, Some(to))));
        edges.extend(last.iter().filter(|_| words.accepts(state)).map(|&symbol| (symbol, None)));
        Ok(false)
    };
    Dfa::explore(Some(0), expand)
}

impl<'a> Product<'a> {
    /// The product for a question that [`is_watched`].
    pub fn new(problem: &Problem, model: &'a Words, question: &Question) -> Result<Self> {
        let (system, claim) = (&model.system, question.query().map(|query| &query.claim));
        let own = Symbol::try_from(system.symbols.len()).ok().filter(|&it| it < Pair::SYMBOLS).ok_or(Stop::GaveUp)?;
        let needs = claim.map(|claim| Needs::of(claim, problem.method.semantics)).unwrap_or_default();
        let tests = match question {
            Question::Reach(Goal::State(state)) => vec![Dfa::word(&word_of(state))],
            Question::Reach(Goal::DeadEnd) => {
                let (all, steps) = (Dfa::all(own as usize), transducer(system, |_| true)?);
                vec![all.minus(&steps.inverse()?.image(&all)?)?]
            }
            _ => needs.state_atoms.iter().map(|&atom| words_with(model, atom)).collect::<Result<_>>()?,
        };
        let label_of = |rule| Vec::from_iter(needs.step_atoms.iter().map(|&atom| model.holds_of_rule(atom, rule)));
        let labels =
            Interner::from_iter((0..system.rules().map_or(0, |(_, rules)| rules.all().len()).max(1)).map(label_of));
        let (classifier, watcher) = if let Some(claim) = claim {
            let mut classes = Interner::default();
            let classifier = Classifier::new(&tests, own, &mut classes)?;
            (classifier, Watcher::new((claim, &needs), problem.method.strict, classes, labels)?)
        } else {
            let watcher = Watcher::of_test()?;
            (Classifier::new(&tests, own, &mut watcher.classes.clone())?, watcher)
        };

        let has_memory = watcher.has_memory();
        let symbols = own + if has_memory { watcher.states() } else { 0 };
        if symbols >= Pair::SYMBOLS {
            return Err(Stop::GaveUp.into());
        }
        let bad = Dfa::explore(Some(0), |state: &Option<u32>, edges: &mut Vec<_>| {
            let Some(state) = state.map(|state| state as usize) else { return Ok(true) };
            let is_sought = |watching| watcher.is_sought(watching, classifier.class[state]);
            edges.extend((0..).zip(classifier.next[state].iter().copied().map(Some)));
            edges.extend((own..symbols).filter(|last| is_sought(last - own)).map(|last| (last, None)));
            Ok(!has_memory && is_sought(0))
        })?;
        let (initial, steps) = if has_memory {
            let labels = watcher.labels.values().iter();
            let steps = labels.map(|label| transducer(system, |rule| label_of(rule) == *label));
            let steps = watched(&steps.collect::<Result<Vec<_>>>()?, &classifier, &watcher, own)?;
            (followed_by(system.initial_words()?, &[own])?, steps)
        } else {
            (system.initial_words()?.clone(), transducer(system, |_| true)?)
        };
        let is_about_last_step = matches!(claim, Some(Claim::Invariant(test)) if test.is_on_step());
        Ok(Self {
            model,
            tests,
            step_atoms: needs.step_atoms,
            is_about_last_step,
            watcher,
            symbols,
            initial,
            bad,
            steps,
        })
    }

    /// The words of the product that `set` lacks.
    pub fn complement(&self, set: &Dfa) -> Result<Dfa> {
        let own = self.model.system.symbols.len() as Symbol;
        let all = match own < self.symbols {
            true => followed_by(&Dfa::all(own as usize), &Vec::from_iter(own..self.symbols))?,
            false => Dfa::all(own as usize),
        };
        all.minus(set)
    }

    /// Fails with an internal error unless `set` proves that no bad word is reached.
    pub fn confirm(&self, set: &Dfa) -> Result<()> {
        let Self { model, watcher, tests, step_atoms, .. } = self;
        RegularInvariant { model, watcher, tests, step_atoms, set }.confirm()
    }

    /// The automaton of `set`, in DOT.
    pub fn draw(&self, set: &Dfa) -> String {
        let states = (0..).map(|state| format!("<monitor {state}>"));
        let names = self
            .model
            .system
            .symbols
            .iter()
            .map(|name| Quoted(name).to_string())
            .chain(states)
            .take(self.symbols as usize);
        set.to_dot(&Vec::from_iter(names))
    }

    /// The model's run through `words`, which are one of the product.
    pub fn trail(&self, mut words: Vec<Vec<Symbol>>) -> Result<Trail<State>> {
        let own = self.model.system.symbols.len() as Symbol;
        let watching =
            Vec::from_iter(words.iter_mut().map(|it| it.pop_if(|last| *last >= own).map_or(0, |it| it - own)));
        let mut trail = Trail::from(Vec::from_iter(words.iter().map(|word| state_of(word))));
        for (at, word) in words.iter().enumerate().take(if self.step_atoms.is_empty() { 0 } else { words.len() - 1 }) {
            let class = self.watcher.classes.get(&Vec::from_iter(self.tests.iter().map(|test| test.contains(word))));
            for (label, values) in self.watcher.labels.values().iter().enumerate() {
                let wanted = Vec::from_iter(self.step_atoms.iter().copied().zip(values.iter().copied()));
                if class.and_then(|class| self.watcher.next(watching[at], class, label)) == Some(watching[at + 1])
                    && self.model.step(&trail.states[at], &trail.states[at + 1], &wanted, &Label::default())?.is_some()
                {
                    trail.steps.push(wanted);
                    break;
                }
            }
            Error::confirm(trail.steps.len() > at, "a step of a product is none of its model")?;
        }
        trail.steps.resize(if self.step_atoms.is_empty() { 0 } else { words.len() }, Vec::new());
        trail.interval = self.is_about_last_step.then(|| (words.len() - 2, words.len() - 2));
        Ok(trail)
    }
}

/// A word from each of `layers`, such that `back` makes each of the next. Each word of a layer must have such a one in
/// the layer before, unless it is in that layer itself.
pub fn run_through(layers: &[Dfa], back: &Transducer) -> Result<Vec<Vec<Symbol>>> {
    let mut words = Vec::<Vec<Symbol>>::new();
    for layer in layers.iter().rev() {
        let word = match words.last() {
            Some(next) => back.image(&Dfa::word(next))?.and(layer)?.shortest(),
            None => layer.shortest(),
        };
        words.push(word.ok_or_else(|| Error::internal("a run through sets of words breaks off"))?);
    }
    words.reverse();
    Ok(words)
}

/// What a round of a search on a product comes to.
pub enum Round {
    /// No bad word is reached, and this set shows it.
    Invariant(Dfa),
    /// These words are a run to a bad one.
    Run(Vec<Vec<Symbol>>),
    /// Neither, so far.
    Open,
}
