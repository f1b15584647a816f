//! A pushdown space, and its sets.
//!
//! A set has a language for each control, and stands for the reachable states among those. So it is only as large as the
//! tests that it comes from, and the reachable states need not have a small deterministic automaton.

use std::sync::{Arc, Mutex};

use super::backwards::pre_star;
use super::graph::Graph;
use super::languages::{Language, Languages};
use super::reached::{Reached, post_star};
use super::system::{Move, System};
use crate::base::{AtomId, HashMap, Interner, Result, budget};
use crate::model::words::Words;

/// For each control, a language that is empty or full if it has none or all of the words that are reached with it.
pub type Set = Arc<[Language]>;

pub(super) struct Inner {
    pub system: System,
    pub reached: Arc<Reached>,
    /// Just the initial words of each control.
    pub initial_words: Vec<Language>,
    pub all: Set,
    pub initial: Set,
    /// The space that it augments, and the control there of each of its own.
    pub parent: Option<(Pushdown, Vec<u32>)>,
    pub atoms: Mutex<HashMap<AtomId, Set>>,
}

/// A space whose sets are regular. Every state of it is reachable.
///
/// Its operations share their results, so only from one thread at a time are its ticks the same on every run.
#[derive(Clone)]
pub struct Pushdown(pub(super) Arc<Inner>);

/// The languages that are not empty, each with its control.
fn listed(languages: &[Language]) -> Vec<(u32, Language)> {
    (0..).zip(languages.iter().cloned()).filter(|(_, words)| !words.is_empty()).collect()
}

fn set_of(languages: &Languages, reached: &Reached, own: impl IntoIterator<Item = Result<Language>>) -> Result<Set> {
    let simplified = |(control, language): (usize, Result<Language>)| {
        let language = language?;
        budget::tick(3)?;
        let Some(split) = (!language.is_empty()).then(|| reached.split(&language)).transpose()? else {
            return Ok(language);
        };
        Ok(match (split.inside[control], split.outside[control]) {
            (false, _) => languages.empty.clone(),
            (true, false) => languages.full.clone(),
            (true, true) => language,
        })
    };
    own.into_iter().enumerate().map(simplified).collect()
}

impl Pushdown {
    /// The reachable words of `model`, whose rules rewrite prefixes.
    pub fn new(model: &Words) -> Result<Self> {
        let system = System::of(model);
        let initial = system.shared.languages.of(model.system.initial.reversed().determinised()?);
        Self::starting(system, vec![initial], None)
    }

    fn starting(system: System, initial_words: Vec<Language>, parent: Option<(Self, Vec<u32>)>) -> Result<Self> {
        let (reached, languages) =
            (Arc::new(Reached::new(&system, &listed(&initial_words))?), &system.shared.languages);
        let all = set_of(languages, &reached, (0..system.controls()).map(|_| Ok(languages.full.clone())))?;
        let initial = set_of(languages, &reached, initial_words.iter().cloned().map(Ok))?;
        Ok(Self(Arc::new(Inner { system, reached, initial_words, all, initial, parent, atoms: Mutex::default() })))
    }

    /// Its augmentation by `system`, whose controls have these `origins`. Each of them starts with the states of its
    /// origin that are in a language.
    pub(super) fn augmented(&self, system: System, origins: Vec<u32>, initial: &[(u32, Language)]) -> Result<Self> {
        let mut initial_words = vec![self.languages().empty.clone(); origins.len()];
        for (control, words) in initial {
            initial_words[*control as usize] = self.exactly(origins[*control as usize], words)?;
        }
        Self::starting(system, initial_words, Some((self.clone(), origins)))
    }

    /// The product with an automaton, as the moves of its controls: each is one of this space and a state of the automaton.
    /// `controls` has the first ones, and gets those that they lead to. `follow` gives what a pair makes of a move.
    pub(super) fn paired(
        &self,
        controls: &mut Interner<(u32, u32)>,
        mut follow: impl FnMut((u32, u32), &Move) -> Result<Vec<(u32, Move)>>,
    ) -> Result<System> {
        let mut all = Vec::new();
        while let Some(&pair) = controls.values().get(all.len()) {
            let mut own = Vec::new();
            for it in &self.0.system.moves[pair.0 as usize] {
                for (state, it) in follow(pair, it)? {
                    budget::tick(8)?;
                    if !it.before.is_empty() && !it.after.is_empty() {
                        own.push(Move { to: controls.intern((it.to, state)) as u32, ..it });
                    }
                }
            }
            all.push(own);
        }
        self.0.system.with(all)
    }

    pub(super) fn languages(&self) -> &Languages {
        &self.0.system.shared.languages
    }

    pub(super) fn controls(&self) -> usize {
        self.0.system.controls()
    }

    /// The set with these languages.
    pub(super) fn set(&self, own: impl IntoIterator<Item = Result<Language>>) -> Result<Set> {
        set_of(self.languages(), &self.0.reached, own)
    }

    /// Just those of `words` that are reached with `control`.
    pub(super) fn exactly(&self, control: u32, words: &Language) -> Result<Language> {
        let initial = &self.0.initial_words[control as usize];
        let is_initial = self.languages().minus(words, initial)?.is_empty();
        if is_initial { Ok(words.clone()) } else { self.0.reached.exactly(&[control], words) }
    }

    /// Just the states of `set`, for a search to start from.
    pub(super) fn sources(&self, set: &[Language]) -> Result<Vec<(u32, Language)>> {
        listed(set).iter().map(|(control, words)| Ok((*control, self.exactly(*control, words)?))).collect()
    }

    /// The states of `system` that are reached `from` a set, in its last controls, which are as many as its own.
    pub(super) fn forwards(&self, system: &System, from: &[Language]) -> Result<Set> {
        let controls = system.controls() - self.controls()..system.controls();
        self.set(post_star(system, &self.sources(from)?, controls)?.into_iter().map(Ok))
    }

    /// For the first `controls` of `system`, each of which lies over the `origin` among its own: the words from which
    /// one of the `goals` is reached.
    pub(super) fn backwards<'l>(
        &self,
        (system, controls): (&System, usize),
        origin: impl Fn(usize) -> usize,
        tested: impl IntoIterator<Item = &'l Language>,
        goals: impl FnOnce(&Graph) -> Result<fixedbitset::FixedBitSet>,
    ) -> Result<Vec<Language>> {
        let heads = (0..system.controls()).map(|control| self.0.reached.heads(origin(control)));
        pre_star(system, &Vec::from_iter(heads), controls, tested, goals)
    }
}
