//! The model's rules under a finite control, which is all that an augmentation adds to them.

use std::sync::Arc;

use super::languages::{Language, Languages};
use crate::base::{HashMap, Result, budget};
use crate::model::words::{Rules, Words};

/// Which steps a move may go with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum By {
    /// That of any rule.
    Rule,
    /// That of a rule of this kind.
    Kind(u32),
    /// One that leaves the word as it is, as at a dead end.
    Staying,
}

/// A change of control that goes with a step from a word in `before` to one in `after`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Move {
    pub to: u32,
    pub by: By,
    pub before: Language,
    pub after: Language,
}

/// What the spaces over one model share.
pub struct Shared {
    pub model: Words,
    pub languages: Languages,
}

impl Shared {
    pub fn rules(&self) -> &Rules {
        self.model.system.prefix_rules().expect("the model is a pushdown system")
    }

    /// How many symbols there are. That number stands for the bottom of the stack too.
    pub fn symbols(&self) -> u32 {
        self.model.system.symbols.len() as u32
    }
}

/// A graph whose states are a control and a word.
pub struct System {
    pub shared: Arc<Shared>,
    /// The moves from each control.
    pub moves: Vec<Vec<Move>>,
    /// For each control, the first that has the same moves.
    pub twins: Vec<u32>,
    /// The kind of each rule, if moves ask for it.
    pub kinds: Arc<[u32]>,
}

impl System {
    /// The model itself, with one control.
    pub fn of(model: &Words) -> Self {
        let languages = Languages::new(model.system.symbols.len());
        let only = Move { to: 0, by: By::Rule, before: languages.full.clone(), after: languages.full.clone() };
        let shared = Arc::new(Shared { model: model.clone(), languages });
        Self { shared, moves: vec![vec![only]], twins: vec![0], kinds: Arc::default() }
    }

    /// The one over the same rules that has these `moves`.
    pub fn with(&self, mut moves: Vec<Vec<Move>>) -> Result<Self> {
        moves.iter_mut().for_each(|own| own.retain(|it| !it.before.is_empty() && !it.after.is_empty()));
        budget::tick(moves.iter().map(|own| 3 + 2 * own.len()).sum())?;
        let mut first = HashMap::default();
        let twins = (0..).zip(&moves).map(|(control, own)| *first.entry(own).or_insert(control)).collect();
        drop(first);
        Ok(Self { shared: self.shared.clone(), moves, twins, kinds: self.kinds.clone() })
    }

    pub fn controls(&self) -> usize {
        self.moves.len()
    }

    /// Whether a move may go `by` the rule with this index. The one past the last stays.
    pub fn allows(&self, by: By, rule: u32) -> bool {
        let stays = rule as usize == self.shared.rules().all().len();
        match by {
            By::Rule => !stays,
            By::Kind(kind) => self.kinds.get(rule as usize) == Some(&kind),
            By::Staying => stays,
        }
    }

    /// Its steps from the words in `before` to those in `after`, which have a language for each control.
    pub fn restricted(&self, before: Option<&[Language]>, after: Option<&[Language]>) -> Result<Self> {
        let narrowed = |own: &Language, limit: Option<&[Language]>, control: usize| {
            limit.map_or_else(|| Ok(own.clone()), |limit| self.shared.languages.and(own, &limit[control]))
        };
        let moves = self.moves.iter().enumerate().map(|(from, moves)| {
            let each = |it: &Move| {
                let (before, after) =
                    (narrowed(&it.before, before, from)?, narrowed(&it.after, after, it.to as usize)?);
                Ok(Move { before, after, ..*it })
            };
            moves.iter().map(each).collect()
        });
        self.with(moves.collect::<Result<_>>()?)
    }

    /// The system that takes one of its steps, into a second copy of its controls, and stops.
    pub fn one_step(&self) -> Result<Self> {
        let onward = |it: &Move| Move { to: it.to + self.controls() as u32, ..it.clone() };
        let first = self.moves.iter().map(|moves| moves.iter().map(onward).collect());
        self.with(first.chain(vec![Vec::new(); self.controls()]).collect())
    }

    /// The languages that its moves test.
    pub fn guards(&self) -> impl Iterator<Item = &Language> {
        self.moves.iter().flatten().flat_map(|it| [&it.before, &it.after])
    }
}
