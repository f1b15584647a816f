//! What several steps of a pushdown system do together. It is worked out from their rules alone, so a run that is far too
//! long to write out can still be replayed.

use num_bigint::BigUint;

use super::rules::{Rule, Rules};
use crate::base::{Derivation, Part, Result, budget};
use crate::solver::automata::Symbol;

/// Some steps, as one rule that rewrites a prefix.
#[derive(Clone, Default)]
pub struct Effect {
    /// What they take away.
    pub left: Vec<Symbol>,
    /// What they put in, the first symbol last.
    pub pushed: Vec<Symbol>,
    /// How many they are.
    pub steps: BigUint,
}

impl Effect {
    /// That of one step.
    pub fn of(rule: &Rule) -> Self {
        Self { left: rule.left.to_vec(), pushed: rule.right.iter().rev().copied().collect(), steps: 1u8.into() }
    }

    /// That of each call of `derivation`, unless the steps of one cannot follow each other.
    pub fn of_calls(rules: &Rules, derivation: &Derivation) -> Result<Option<Vec<Self>>> {
        let mut effects = Vec::<Self>::new();
        for parts in &derivation.0 {
            let mut whole = Self::default();
            for &part in parts {
                budget::tick(20)?;
                let fits = match part {
                    Part::Rule(rule) => rules.all().get(rule as usize).is_some_and(|rule| whole.add(&Self::of(rule))),
                    Part::Call(call) => effects.get(call as usize).is_some_and(|call| whole.add(call)),
                };
                if !fits {
                    return Ok(None);
                }
            }
            effects.push(whole);
        }
        Ok(Some(effects))
    }

    /// Goes on with `next`, and says whether that can follow.
    pub fn add(&mut self, next: &Self) -> bool {
        for &symbol in &next.left {
            match self.pushed.pop() {
                Some(top) if top != symbol => return false,
                Some(_) => {}
                None => self.left.push(symbol),
            }
        }
        self.pushed.extend(&next.pushed);
        self.steps += &next.steps;
        true
    }

    /// What it makes of `word`, if it applies.
    pub fn on(&self, word: &[Symbol]) -> Option<Vec<Symbol>> {
        Some(self.pushed.iter().rev().chain(word.strip_prefix(&self.left[..])?).copied().collect())
    }

    /// Whether it applies again to whatever it makes.
    pub fn repeats(&self) -> bool {
        self.pushed.iter().rev().take(self.left.len()).eq(&self.left)
    }
}
