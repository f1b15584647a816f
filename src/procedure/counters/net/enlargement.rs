//! What a net may cover, from above: a forward search in which a place with more than a few tokens has any number
//! (Geeraerts, Raskin and Van Begin 2006). It suits a net with a small core and many processes that only wait.

use std::collections::BinaryHeap;

use super::karp_miller::{OMEGA, is_below, meets};
use super::transitions::{Net, Sum, Transition};
use crate::base::{Result, budget};

/// For each location, markings that cover every reachable one, and all that a step makes of those below them.
pub struct Enlargement(Vec<Vec<Vec<u32>>>);

impl Enlargement {
    /// The one that counts up to `limit` tokens in each place. None if it covers a goal.
    pub fn new(net: &Net, limit: u32) -> Result<Option<Self>> {
        let mut greatest = vec![Vec::<Vec<u32>>::new(); net.program.locations.len()];
        // The most tokens first, since those cover the most.
        let entry =
            |location, tokens: Vec<u32>| (tokens.iter().map(|&it| u64::from(it)).sum::<u64>(), location, tokens);
        let starts = net.starts.iter().map(|(at, ranges)| (at, ranges.iter().map(|range| range.1.unwrap_or(OMEGA))));
        let mut open = BinaryHeap::from_iter(starts.map(|(&location, tokens)| entry(location, tokens.collect())));
        while let Some((_, location, tokens)) = open.pop() {
            let own = &mut greatest[location];
            // The latest are the most like it.
            let cover = own.iter().rev().position(|other| is_below(&tokens, other));
            budget::tick(5 + cover.unwrap_or(2 * own.len() + net.goals.len()))?;
            if cover.is_some() {
                continue;
            } else if net.goals.iter().any(|goal| goal.0 == location && meets(&tokens, &goal.1)) {
                return Ok(None);
            }
            for transition in net.leaving(location) {
                budget::tick(1)?;
                if meets(&tokens, &transition.guard) {
                    budget::tick(10 + tokens.len() / 2)?;
                    let next = after(transition, &tokens, limit);
                    open.extend(
                        (transition.to != location || !is_below(&next, &tokens)).then(|| entry(transition.to, next)),
                    );
                }
            }
            own.retain(|other| !is_below(other, &tokens));
            own.push(tokens);
        }
        Ok(Some(Self(greatest)))
    }

    /// Takes from `marking`, which it does not cover, as many tokens as leave it uncovered.
    pub fn shrink(&self, location: usize, marking: &mut Vec<(u32, u32)>) -> Result<()> {
        for at in (0..marking.len()).rev() {
            budget::tick(1 + self.0[location].len())?;
            let (place, _) = marking.remove(at);
            let covers_rest = |own: &&Vec<u32>| marking.iter().all(|&(place, tokens)| own[place as usize] >= tokens);
            if let Some(most) = self.0[location].iter().filter(covers_rest).map(|own| own[place as usize]).max() {
                marking.insert(at, (place, most + 1));
            }
        }
        Ok(())
    }
}

/// What `transition` makes of `tokens`.
fn after(transition: &Transition, tokens: &[u32], limit: u32) -> Vec<u32> {
    let value = |sum: &Sum| match sum.value_on(tokens) {
        // No constant takes `OMEGA` down to the limit.
        value if value > limit.into() => OMEGA,
        value => value.max(0) as u32,
    };
    let mut next = tokens.to_vec();
    transition.updates.iter().for_each(|(place, sum)| next[*place as usize] = value(sum));
    next
}
