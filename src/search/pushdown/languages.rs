//! Regular languages that are stored once, and one automaton that runs several of them.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::base::{HashMap, Interner, Result, budget};
use crate::solver::automata::{Dfa, Symbol};

/// A set of words, which its automaton reads backwards.
#[derive(Clone, Debug)]
pub struct Language {
    id: u32,
    pub dfa: Arc<Dfa>,
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Language {}

impl Hash for Language {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

impl Language {
    pub fn is_empty(&self) -> bool {
        self.id == 0
    }

    pub fn is_full(&self) -> bool {
        self.id == 1
    }

    pub fn contains(&self, word: &[Symbol]) -> bool {
        let end = word.iter().rev().try_fold(0, |state, &symbol| self.dfa.next(state, symbol));
        end.is_some_and(|state| self.dfa.accepts(state))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    And,
    Or,
    Minus,
}

/// The languages over one alphabet, with the results of the operations on them.
pub struct Languages {
    pub empty: Language,
    pub full: Language,
    automata: Mutex<Interner<Arc<Dfa>>>,
    results: Mutex<HashMap<(Operation, u32, u32), Language>>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Languages {
    pub fn new(symbols: usize) -> Self {
        let [empty, full] =
            [(0, Dfa::none()), (1, Dfa::all(symbols))].map(|(id, dfa)| Language { id, dfa: dfa.into() });
        let automata = Mutex::new([empty.dfa.clone(), full.dfa.clone()].into_iter().collect());
        Self { empty, full, automata, results: Mutex::default() }
    }

    pub fn of(&self, dfa: Dfa) -> Language {
        let mut automata = lock(&self.automata);
        let id = automata.intern(Arc::new(dfa));
        Language { id: id as u32, dfa: automata[id].clone() }
    }

    pub fn word(&self, word: &[Symbol]) -> Language {
        self.of(Dfa::word(&Vec::from_iter(word.iter().rev().copied())))
    }

    fn apply(&self, operation: Operation, a: &Language, b: &Language) -> Result<Language> {
        budget::tick(3)?;
        if let Some(known) = lock(&self.results).get(&(operation, a.id, b.id)) {
            return Ok(known.clone());
        }
        let result = self.of([Dfa::and, Dfa::or, Dfa::minus][operation as usize](&a.dfa, &b.dfa)?);
        lock(&self.results).insert((operation, a.id, b.id), result.clone());
        Ok(result)
    }

    pub fn and(&self, a: &Language, b: &Language) -> Result<Language> {
        match () {
            _ if a == b || a.is_empty() || b.is_full() => Ok(a.clone()),
            _ if b.is_empty() || a.is_full() => Ok(b.clone()),
            _ => self.apply(Operation::And, a, b),
        }
    }

    pub fn or(&self, a: &Language, b: &Language) -> Result<Language> {
        match () {
            _ if a == b || a.is_full() || b.is_empty() => Ok(a.clone()),
            _ if b.is_full() || a.is_empty() => Ok(b.clone()),
            _ => self.apply(Operation::Or, a, b),
        }
    }

    pub fn minus(&self, a: &Language, b: &Language) -> Result<Language> {
        match () {
            _ if a.is_empty() || b.is_empty() => Ok(a.clone()),
            _ if a == b || b.is_full() => Ok(self.empty.clone()),
            _ => self.apply(Operation::Minus, a, b),
        }
    }
}

/// The product of some languages' automata, built as it is read. A state is a *class* of stacks; the empty one has 0.
pub struct Classifier {
    languages: Interner<Language>,
    classes: Interner<Box<[Option<u32>]>>,
    above: HashMap<(u32, Symbol), u32>,
}

impl Classifier {
    pub fn new<'a>(languages: impl Iterator<Item = &'a Language>) -> Self {
        let languages = Interner::from_iter(languages.filter(|it| !it.is_empty() && !it.is_full()).cloned());
        let classes = Interner::from_iter([vec![Some(0); languages.values().len()].into()]);
        Self { languages, classes, above: HashMap::default() }
    }

    /// How many classes have been met.
    pub fn classes(&self) -> usize {
        self.classes.values().len()
    }

    /// About the work of [`Self::push`].
    pub fn cost(&self) -> usize {
        1 + self.languages.values().len() / 4
    }

    /// The class of a stack of that `class` with `symbol` on top.
    pub fn push(&mut self, class: u32, symbol: Symbol) -> u32 {
        let Self { languages, classes, above } = self;
        if languages.values().is_empty() {
            return 0;
        }
        *above.entry((class, symbol)).or_insert_with(|| {
            let states = classes[class as usize].iter().zip(languages.values());
            classes.intern(states.map(|(state, language)| language.dfa.next((*state)?, symbol)).collect()) as u32
        })
    }

    /// The same with a `word` on top.
    pub fn push_all(&mut self, class: u32, word: &[Symbol]) -> u32 {
        word.iter().rev().fold(class, |class, &symbol| self.push(class, symbol))
    }

    /// Whether the words of `class` are in `language`, which must be one of its own.
    pub fn is_in(&self, class: u32, language: &Language) -> bool {
        if language.is_empty() || language.is_full() {
            return language.is_full();
        }
        let index = self.languages.get(language).expect("a search names its languages beforehand");
        self.classes[class as usize][index].is_some_and(|state| language.dfa.accepts(state))
    }
}
