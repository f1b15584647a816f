//! Fixed points and paths, a set at a time.

use super::encoding::Minterm;
use super::partition::{Direction, Partition};
use super::space::Symbolic;
use crate::base::budget::tuning;
use crate::base::{Error, Result};
use crate::search::{FairSets, Space};
use crate::solver::bdd::Bdd;

type Path = Option<Vec<Minterm>>;

/// The states that paths reach with the same number of visits to the counted set.
struct Tier {
    /// Where they make the last of those visits, or start if there is none.
    entries: Bdd,
    states: Bdd,
}

/// Which set to take the image of: a search's last layer, or all that it has reached. Both give the same new states.
/// The latter mostly has the smaller diagram, and much of its image is still in the cache.
fn sources<'a>(frontier: &'a Bdd, reached: &'a Bdd) -> &'a Bdd {
    if frontier.has_at_most(tuning().small_frontier) { frontier } else { reached }
}

impl Symbolic {
    /// `from`, and all that is reached from it in `direction` through `within`.
    pub(super) fn closure(&self, direction: Direction, from: &Bdd, within: &Bdd) -> Result<Bdd> {
        let (mut reached, mut frontier) = (from.clone(), from.clone());
        while !frontier.is_false() && reached != *within {
            (reached, frontier) = self.sweep(direction, [&reached, &frontier, within], usize::MAX)?;
        }
        Ok(reached)
    }

    /// Takes at least every step from `frontier`, a part of `reached`, into `within`, and gives what is
    /// then reached, and its new part.
    ///
    /// Each partition goes on from all that those before it found, until it finds no more or has had its `repeats`.
    /// This chaining saves most rounds on interleaved processes, and its sets have simpler shapes than layers have.
    pub(super) fn sweep(
        &self,
        direction: Direction,
        [reached, frontier, within]: [&Bdd; 3],
        repeats: usize,
    ) -> Result<(Bdd, Bdd)> {
        let partitions = &self.graph().partitions;
        let grown = |partition: &Partition, sources: &Bdd, reached: &Bdd| {
            reached.or(&partition.image(direction, &self.relaxed(direction, sources)?)?.and(within)?)
        };
        let mut all = reached.clone();
        if let [only] = &partitions[..] {
            all = grown(only, sources(frontier, reached), reached)?;
        } else {
            for index in 0..partitions.len() {
                let partition =
                    &partitions[if direction == Direction::Forward { index } else { partitions.len() - 1 - index }];
                for _ in 0..repeats {
                    let more = grown(partition, &all, &all)?;
                    if std::mem::replace(&mut all, more) == all {
                        break;
                    }
                }
            }
        }
        let new = all.minus(reached)?;
        Ok((all, new))
    }

    /// The states of `within` outside `reached` that are one step in `direction` from `frontier`, its last layer.
    pub(super) fn next_layer(&self, direction: Direction, frontier: &Bdd, reached: &Bdd, within: &Bdd) -> Result<Bdd> {
        self.image(direction, sources(frontier, reached))?.minus(reached)?.and(within)
    }

    pub(super) fn shortest(&self, from: &Bdd, to: &Bdd, within: &Bdd) -> Result<Path> {
        let direction = self.graph().direction;
        let (start, goal) = if direction == Direction::Forward { (from, to) } else { (to, from) };
        let (mut frontier, goal) = (self.and(start, within)?, self.and(goal, within)?);
        let (mut layers, mut reached) = (Vec::new(), frontier.clone());
        while !frontier.is_false() && !goal.is_false() {
            if let Some(end) = self.pick(&frontier.and(&goal)?) {
                let mut path = vec![end];
                for layer in layers.iter().rev() {
                    let before =
                        self.image(direction.opposite(), &self.singleton(&path[path.len() - 1])?)?.and(layer)?;
                    path.push(self.pick(&before).ok_or_else(|| Error::internal("a layer has no direction back"))?);
                }
                if direction == Direction::Forward {
                    path.reverse();
                }
                return Ok(Some(path));
            }
            let next = self.next_layer(direction, &frontier, &reached, within)?;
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
            [.., last] => self.image(Direction::Forward, &last.states)?.and(counted)?,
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
            goal = self.image(Direction::Backward, &self.singleton(&stretch[0])?)?;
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
