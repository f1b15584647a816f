//! A short breadth-first search of single states. A goal is often a few steps away, and saturation would first find all
//! that lies beyond it.

use super::languages::Language;
use super::runs::Configuration;
use super::system::System;
use crate::base::{Interner, Result, budget};

/// A shortest path `from` some states `to` a set, if it lies among the first few states.
pub fn path(system: &System, from: &[(u32, Language)], to: &[Language]) -> Result<Option<Vec<Configuration>>> {
    let (most, rules, mut states) = (budget::tuning().nearby_states, system.shared.rules(), Interner::default());
    for (control, words) in from {
        if words.dfa.count().is_none_or(|count| count + states.values().len() > most.into()) {
            return Ok(None);
        }
        for mut word in words.dfa.first_words(most)? {
            word.reverse();
            states.intern(Configuration::new(*control, &word));
        }
    }
    let (mut before, mut next) = (vec![None; states.values().len()], 0);
    while let Some(Configuration { control, word, .. }) = states.values().get(next).cloned() {
        if to[control as usize].contains(&word) {
            let backwards = Vec::from_iter(std::iter::successors(Some(next), |&index| before[index]));
            return Ok(Some(backwards.into_iter().rev().map(|index| states[index].clone()).collect()));
        }
        // The states that it has are still the nearest when it adds no more.
        for index in rules.starting(&word).chain([rules.all().len() as u32]).filter(|_| before.len() < most) {
            let rule = rules.all().get(index as usize);
            let target = rule.map_or(word.to_vec(), |rule| [&rule.right[..], &word[rule.left.len()..]].concat());
            for it in system.moves[control as usize].iter().filter(|it| system.allows(it.by, index)) {
                budget::tick(10 + word.len())?;
                if it.before.contains(&word) && it.after.contains(&target) {
                    states.intern(Configuration::new(it.to, &target));
                }
            }
        }
        before.resize(states.values().len(), Some(next));
        next += 1;
    }
    Ok(None)
}
