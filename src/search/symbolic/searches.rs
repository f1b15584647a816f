//! Fixed points and paths, a set at a time.

use super::moves::{Move, Way};
use super::space::{Point, Symbolic};
use crate::base::{Error, Result};
use crate::search::{FairSets, Space};
use crate::solver::bdd::Bdd;

/// How often in a row a sweep takes one move. It must end soon enough for its caller to look at the states.
const MAX_REPEATS: usize = 16;
/// In nodes.
const SMALL_FRONTIER: usize = 200;

type Path = Option<Vec<Point>>;

/// The states that paths reach with one number of counted visits.
struct Tier {
    /// Where they make the last of those visits, or start if there is none.
    entries: Bdd,
    states: Bdd,
}

/// The cheaper of a search's last layer and all that it has reached, to go on from. The cache still has most of the
/// image of the latter, which is also smoother, so only a layer of a few states pays.
fn sources<'a>(frontier: &'a Bdd, reached: &'a Bdd) -> &'a Bdd {
    if frontier.has_at_most(SMALL_FRONTIER) { frontier } else { reached }
}

impl Symbolic {
    /// `from`, and all that steps lead to `way` from it through `within`.
    pub(super) fn closure(&self, way: Way, from: &Bdd, within: &Bdd) -> Result<Bdd> {
        let (mut reached, mut frontier) = (from.clone(), from.clone());
        while !frontier.is_false() && reached != *within {
            (reached, frontier) = self.sweep(way, &reached, &frontier, within)?;
        }
        Ok(reached)
    }

    /// Takes at least every step from `frontier`, a part of `reached`, into `within`, and gives the two anew.
    ///
    /// Each move goes on from all that those before it found, which saves most rounds on interleaved processes.
    pub(super) fn sweep(&self, way: Way, reached: &Bdd, frontier: &Bdd, within: &Bdd) -> Result<(Bdd, Bdd)> {
        let moves = &self.graph().moves;
        let grown = |one: &Move, sources: &Bdd, reached: &Bdd| {
            reached.or(&one.image(way, &self.relaxed(way, sources)?)?.and(within)?)
        };
        let mut all = reached.clone();
        if let [only] = &moves[..] {
            all = grown(only, sources(frontier, reached), reached)?;
        } else {
            for index in 0..moves.len() {
                let one = &moves[if way == Way::Forward { index } else { moves.len() - 1 - index }];
                for _ in 0..MAX_REPEATS {
                    let more = grown(one, &all, &all)?;
                    if std::mem::replace(&mut all, more) == all {
                        break;
                    }
                }
            }
        }
        let new = all.minus(reached)?;
        Ok((all, new))
    }

    /// The states of `within` one step `way` from `frontier`, the last layer of `reached`, that are not in `reached`.
    pub(super) fn next_layer(&self, way: Way, frontier: &Bdd, reached: &Bdd, within: &Bdd) -> Result<Bdd> {
        self.image(way, sources(frontier, reached))?.minus(reached)?.and(within)
    }

    pub(super) fn shortest(&self, from: &Bdd, to: &Bdd, within: &Bdd) -> Result<Path> {
        let way = self.graph().way;
        let (start, goal) = if way == Way::Forward { (from, to) } else { (to, from) };
        let (mut frontier, goal) = (self.and(start, within)?, self.and(goal, within)?);
        let (mut layers, mut reached) = (Vec::new(), frontier.clone());
        while !frontier.is_false() && !goal.is_false() {
            if let Some(end) = self.pick(&frontier.and(&goal)?) {
                let mut path = vec![end];
                for layer in layers.iter().rev() {
                    let before = self.image(way.opposite(), &self.singleton(&path[path.len() - 1])?)?.and(layer)?;
                    path.push(self.pick(&before).ok_or_else(|| Error::internal("a layer has no way back"))?);
                }
                if way == Way::Forward {
                    path.reverse();
                }
                return Ok(Some(path));
            }
            let next = self.next_layer(way, &frontier, &reached, within)?;
            reached = reached.or(&next)?;
            layers.push(std::mem::replace(&mut frontier, next));
        }
        Ok(None)
    }

    pub(super) fn lightest(&self, from: &Bdd, to: &Bdd, counted: &Bdd) -> Result<Path> {
        let (mut tiers, mut unseen) = (Vec::new(), self.all());
        while let Some(tier) = self.next_tier(&tiers, from, counted, &unseen)? {
            let is_last = !tier.states.and(to)?.is_false();
            unseen = unseen.minus(&tier.states)?;
            tiers.push(tier);
            if is_last {
                return self.through(&tiers, from, to);
            }
        }
        Ok(None)
    }

    pub(super) fn heaviest(&self, from: &Bdd, to: &Bdd, counted: &Bdd, within: &Bdd) -> Result<Path> {
        let (mut tiers, mut useful) = (Vec::new(), 0);
        while let Some(tier) = self.next_tier(&tiers, from, counted, within)? {
            if !tier.states.and(to)?.is_false() {
                useful = tiers.len() + 1;
            }
            tiers.push(tier);
        }
        self.through(&tiers[..useful], from, to)
    }

    /// The tier after `tiers` of the paths from `from` inside `within`, unless there are no more.
    fn next_tier(&self, tiers: &[Tier], from: &Bdd, counted: &Bdd, within: &Bdd) -> Result<Option<Tier>> {
        let entries = match tiers {
            [] => from.minus(counted)?,
            [first] => self.post(&first.states)?.or(from)?.and(counted)?,
            [.., last] => self.image(Way::Forward, &last.states)?.and(counted)?,
        };
        let entries = entries.and(within)?;
        if entries.is_false() && !tiers.is_empty() {
            return Ok(None);
        }
        let free = within.minus(counted)?;
        let states = if free.is_false() { entries.clone() } else { self.reach(&entries, &free)? };
        Ok(Some(Tier { entries, states }))
    }

    /// A path from `from` through all of `tiers` that ends in `to`.
    fn through(&self, tiers: &[Tier], from: &Bdd, to: &Bdd) -> Result<Path> {
        let (mut backwards, mut goal) = (Vec::new(), to.clone());
        for (visits, tier) in tiers.iter().enumerate().rev() {
            let stretch = self.shortest(&tier.entries, &goal, &tier.states)?;
            let stretch = stretch.ok_or_else(|| Error::internal("a tier does not lead to the next"))?;
            backwards.extend(stretch.iter().rev().cloned());
            if visits == 0 || visits == 1 && self.contains(from, &stretch[0]) {
                backwards.reverse();
                return Ok(Some(backwards));
            }
            goal = self.image(Way::Backward, &self.singleton(&stretch[0])?)?;
        }
        Ok(None)
    }

    /// Emerson and Lei's greatest fixed point: the states of `within` that can go on, and meet each constraint, there.
    pub(super) fn emerson_lei(&self, within: &Bdd, fair: &FairSets<Bdd>) -> Result<Bdd> {
        let mut core = within.clone();
        loop {
            loop {
                let living = self.and(&core, &self.pre(&core)?)?;
                if std::mem::replace(&mut core, living) == core {
                    break;
                }
            }
            let before = core.clone();
            for justice in &fair.justice {
                core = self.reach_back(&core.and(justice)?, &core)?;
            }
            for (demand, supply) in &fair.compassion {
                core = core.minus(demand)?.or(&self.reach_back(&core.and(supply)?, &core)?)?;
            }
            if core == before {
                return Ok(core);
            }
        }
    }
}
