//! Fixed points and paths, a set at a time.

use super::encoding::Minterm;
use super::partition::{Direction, Partition};
use super::space::Symbolic;
use crate::base::budget::{self, Ticks, tuning};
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

/// A breadth-first search: the states at each distance.
struct Layers {
    direction: Direction,
    earlier: Vec<Bdd>,
    last: Bdd,
    reached: Bdd,
    work: Ticks,
}

impl Layers {
    fn new(direction: Direction, first: Bdd) -> Self {
        Self { direction, earlier: Vec::new(), last: first.clone(), reached: first, work: 0 }
    }

    fn advance(&mut self, space: &Symbolic, within: &Bdd) -> Result<()> {
        let start = budget::clock();
        let next = space.next_layer(self.direction, &self.last, &self.reached, within)?;
        self.reached = self.reached.or(&next)?;
        self.earlier.push(std::mem::replace(&mut self.last, next));
        self.work += budget::clock() - start;
        Ok(())
    }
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

    /// A search that has grown long gets a second one from its goal, as the layers round a far goal are often the
    /// simpler. The path is the same either way.
    pub(super) fn shortest(&self, from: &Bdd, to: &Bdd, within: &Bdd) -> Result<Path> {
        let direction = self.graph().direction;
        let (start, goal) = if direction == Direction::Forward { (from, to) } else { (to, from) };
        let mut near = Layers::new(direction, self.and(start, within)?);
        let mut far = Layers::new(direction.opposite(), self.and(goal, within)?);
        let mut meeting = near.last.and(&far.last)?;
        while meeting.is_false() {
            if near.last.is_false() || far.last.is_false() {
                return Ok(None);
            }
            let is_far_due = near.work > tuning().one_way_search + tuning().one_way_odds * far.work;
            if is_far_due { &mut far } else { &mut near }.advance(self, within)?;
            meeting = near.last.and(&far.last)?;
        }
        let mut layers = near.earlier;
        for layer in far.earlier.iter().rev() {
            budget::mark("a search from both ends");
            let next = self.image(direction, &meeting)?.and(layer)?;
            layers.push(std::mem::replace(&mut meeting, next));
        }
        let mut path = Vec::from_iter(self.pick(&meeting));
        for layer in layers.iter().rev() {
            let before = self.image(direction.opposite(), &self.singleton(&path[path.len() - 1])?)?.and(layer)?;
            path.push(self.pick(&before).ok_or_else(|| Error::internal("a layer has no direction back"))?);
        }
        if direction == Direction::Forward {
            path.reverse();
        }
        Ok(Some(path))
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
