//! Counter abstraction: a counter for each local state (German and Sistla 1992; Pnueli, Xu and Zuck 2002).
//!
//! The cells that a property, a number or a shared index names are members, and the others are a crowd. In a step, all
//! the cells of one kind move at once, as in a transfer. Each counter is exact below a threshold, and else says only that
//! it has reached that. Each state has one such scene, and each of its steps is on some path from there.

use smallvec::{SmallVec, smallvec};

use super::choices::{Halt, Path};
use super::evaluator::Evaluator;
use super::growth::Gains;
use super::moves::{Flow, Move, add, one_move};
use super::progress::Progress;
use super::query::Query;
use super::scene::{Amount, Cell, Code, Rest, Scene};
use super::structure::{Abstracted, Abstraction, Expansion, Exploration};
use super::transfers::Transfers;
use crate::base::{Result, budget};
use crate::model::network::{Network, Rules};

/// How many more cells than the least may be tried for a first state.
const MAX_SPARE: u16 = 8;

/// The counter abstraction at one threshold, as far as it has been explored.
pub struct Crowds {
    threshold: u16,
    exploration: Exploration,
    purpose: Purpose,
}

/// What a counter abstraction is for, with what it notes of its steps for that.
pub enum Purpose {
    /// It has each run of the network.
    Covering(Progress),
    /// So has its counter machine, which goes on counting past the threshold.
    Counting(Transfers),
    /// It has only intervals that some size has.
    Sure(Gains),
}

struct Stepper<'a> {
    evaluator: Evaluator<'a>,
    threshold: u16,
    is_sure: bool,
    purpose: &'a mut Purpose,
}

impl Crowds {
    pub fn new(threshold: i64, purpose: Purpose) -> Self {
        Self { threshold: threshold as u16, exploration: Exploration::default(), purpose }
    }

    /// Its structure, unless it may have a fault. No cell of `network` may hold an index. After a limit, it can go on.
    pub fn abstracted(&mut self, network: &Network, query: &Query) -> Result<Option<Abstracted>> {
        let Self { threshold, exploration, purpose } = self;
        loop {
            let (evaluator, is_sure) = (Evaluator::new(network, query, None), matches!(purpose, Purpose::Sure(_)));
            let ended = exploration.run(&mut Stepper { evaluator, threshold: *threshold, is_sure, purpose });
            return match purpose {
                Purpose::Sure(gains) if ended.is_ok() && gains.accelerate(exploration)? => continue,
                Purpose::Sure(_) => exploration.finish(ended, query),
                Purpose::Covering(progress) => {
                    Ok(exploration.finish(ended, query)?.map(|it| progress.added_to(it, query)))
                }
                Purpose::Counting(transfers) => {
                    exploration.finish(ended, query)?.map(|it| transfers.refined(it, exploration, query)).transpose()
                }
            };
        }
    }
}

/// A number of cells from which on each size of `network` is shown to have an initial state.
pub fn starts_from(network: &Network, query: &Query) -> Result<Option<i64>> {
    if network.initial.is_total() {
        return Ok(Some(network.terms.least));
    }
    let (evaluator, threshold) = (Evaluator::new(network, query, None), query.shape.threshold.max(1) as u16);
    let mut stepper =
        Stepper { evaluator, threshold, is_sure: false, purpose: &mut Purpose::Covering(Progress::default()) };
    let mut from = |least: u16| {
        let mut sizes = Vec::new();
        for step in stepper.first_moves(Amount { least, is_open: true })?.iter().filter(|step| step.is_exact) {
            for scene in
                stepper.shared_out(step)?.iter().filter(|scene| scene.kinds().iter().any(|kind| kind.1.is_open))
            {
                sizes
                    .extend((stepper.evaluator.admits(scene)? == Some(true)).then(|| scene.size().0.max(least.into())));
            }
        }
        Ok(sizes.into_iter().min())
    };
    let least = query.least.min(Amount::PLENTY.least.into()) as u16;
    for least in (least..=least + MAX_SPARE).filter(|_| !network.has_links()) {
        match from(least) {
            Ok(None) | Err(Halt::Doubt | Halt::Impossible) => {}
            Ok(size) => return Ok(size),
            Err(Halt::Stopped(stop)) => return Err(stop.into()),
        }
    }
    Ok(None)
}

impl<'a> Stepper<'a> {
    fn moves(
        &mut self,
        scene: &Scene,
        rules: &'a Rules,
        prepare: impl Fn(&mut Evaluator) -> Path<()>,
    ) -> Path<Vec<Move>> {
        let (is_first, is_sure, mut moves) =
            (std::ptr::eq(rules, &self.evaluator.network.initial), self.is_sure, Vec::new());
        self.evaluator.rules = rules;
        let work = |evaluator: &mut Evaluator| match prepare(evaluator)
            .and_then(|()| one_move(evaluator, is_first, is_sure))
        {
            Err(Halt::Doubt) if is_sure => Err(Halt::Impossible),
            step => step,
        };
        self.evaluator.each_path(scene, work, |step| moves.push(step)).map(|()| moves)
    }

    /// The choices of a first state with that `amount` of cells.
    fn first_moves(&mut self, amount: Amount) -> Path<Vec<Move>> {
        let Evaluator { network, query, ref layout, .. } = self.evaluator;
        let (fixed, blank) = (query.shape.fixed as u8, smallvec![Code::default(); layout.width]);
        self.moves(&layout.blank(Rest::Crowd { fixed, kinds: vec![(blank, amount)] }), &network.initial, |evaluator| {
            (0..fixed).try_for_each(|_| evaluator.new_member().map(drop))?;
            evaluator.choose_names()
        })
    }

    /// The ways to share `amount` among so many `targets`.
    fn shares(&self, amount: Amount, targets: usize) -> Path<Vec<Vec<Amount>>> {
        let whole =
            |target| (0..targets).map(|other| if other == target { amount } else { Amount::default() }).collect();
        if targets == 1 || self.is_sure && amount.is_open && amount != Amount::PLENTY {
            return Ok((0..targets).map(whole).collect());
        }
        let most = if amount.is_open { self.threshold } else { amount.least };
        let many = Amount { least: if self.is_sure { amount.least } else { most }, is_open: true };
        let parts = (0..=most)
            .map(|least| if amount.is_open && least == most { many } else { Amount { least, is_open: false } });
        let total = |shares: &[Amount]| shares.iter().fold(Amount::default(), |sum, &share| sum.plus(share));
        let mut all = vec![Vec::new()];
        for _ in 0..targets {
            budget::tick(20 * all.len() * usize::from(most + 1))?;
            all = all.iter().flat_map(|shares| parts.clone().map(|part| [&shares[..], &[part]].concat())).collect();
            all.retain(|shares| amount.is_open || total(shares).least <= amount.least);
        }
        all.retain(|shares| total(shares).is_open || total(shares).least >= amount.least);
        Ok(all)
    }

    /// The scenes after `step`, before their counters are capped.
    fn shared_out(&self, step: &Move) -> Path<Vec<Scene>> {
        let mut scenes = vec![step.scene.clone()];
        let give = |scene: &mut Scene, target: &Cell, share: Amount| {
            if let Rest::Crowd { kinds, .. } = &mut scene.rest {
                add(kinds, target, share);
            }
        };
        for Flow { amount, targets, .. } in step.crowd() {
            if let [target] = &targets[..] {
                scenes.iter_mut().for_each(|scene| give(scene, target, *amount));
                continue;
            }
            let all = self.shares(*amount, targets.len())?;
            for scene in std::mem::take(&mut scenes) {
                budget::tick(40 * all.len())?;
                for shares in &all {
                    let scene = scenes.push_mut(scene.clone());
                    targets.iter().zip(shares).for_each(|(target, &share)| give(scene, target, share));
                }
            }
            scenes.sort_unstable();
            scenes.dedup();
        }
        Ok(scenes)
    }

    /// The scenes of the abstraction that cover what `scene` does. In the sure one, counters only lose precision.
    fn capped(&self, scene: Scene) -> Path<Vec<Scene>> {
        let mut scenes = vec![scene];
        for kind in (0..scenes[0].kinds().len()).rev() {
            let amount = scenes[0].kinds()[kind].1;
            let cases: SmallVec<[_; 4]> = match amount {
                Amount::PLENTY if self.is_sure => continue,
                _ if self.is_sure => smallvec![amount.capped(self.threshold)],
                _ => amount.cases(self.threshold).collect(),
            };
            let count = scenes.len();
            (1..cases.len()).for_each(|_| scenes.extend_from_within(..count));
            for (place, scene) in scenes.iter_mut().enumerate() {
                let Rest::Crowd { kinds, .. } = &mut scene.rest else { continue };
                kinds[kind].1 = cases[place / count];
            }
        }
        budget::tick(30 * scenes.len())?;
        for scene in &mut scenes {
            if let Rest::Crowd { kinds, .. } = &mut scene.rest {
                kinds.retain(|kind| kind.1 != Amount::default());
            }
        }
        scenes.retain(|scene| scene.size().1 >= self.evaluator.query.least);
        Ok(scenes)
    }

    /// The scenes that `step` may enter from `from`, and whether it surely enters one.
    fn entered(&mut self, from: Option<&Scene>, step: &Move) -> Path<(Vec<Scene>, bool)> {
        let (mut entered, mut is_possible) = (Vec::new(), step.is_possible);
        for exact in self.shared_out(step)? {
            for scene in self.capped(exact.clone())? {
                let admitted = self.evaluator.admits(&scene)?;
                is_possible &= admitted == Some(true);
                match (from, &mut self.purpose) {
                    _ if !admitted.unwrap_or(!self.is_sure) => continue,
                    (Some(from), Purpose::Sure(gains)) => gains.note(step, [from, &exact, &scene]),
                    (Some(from), Purpose::Counting(transfers)) => transfers.note(step, [from, &exact, &scene]),
                    _ => {}
                }
                entered.push(scene);
            }
        }
        Ok((entered, is_possible))
    }
}

impl Abstraction for Stepper<'_> {
    fn initial(&mut self) -> Path<Vec<Scene>> {
        let least = self.evaluator.query.least.min(Amount::PLENTY.least.into()) as u16;
        let mut scenes = Vec::new();
        for step in self.first_moves(if self.is_sure { Amount::PLENTY } else { Amount { least, is_open: true } })? {
            scenes.extend(self.entered(None, &step)?.0);
        }
        Ok(scenes)
    }

    fn expand(&mut self, scene: &Scene) -> Path<Expansion> {
        let (mut expansion, is_sure) = (Expansion::default(), self.is_sure);
        let label = |evaluator: &mut Evaluator| match evaluator.label(false) {
            Ok(_) | Err(Halt::Doubt) if is_sure && evaluator.has_guessed => Err(Halt::Impossible),
            Err(Halt::Doubt) if is_sure => Err(Halt::Impossible),
            label => label,
        };
        self.evaluator.each_path(scene, label, |label| expansion.labels.push(label))?;
        for step in self.moves(scene, &self.evaluator.network.step, |_| Ok(()))? {
            let (entered, is_possible) = self.entered(Some(scene), &step)?;
            expansion.goes_on |= is_possible;
            let label = match &mut self.purpose {
                Purpose::Covering(progress) => step.label | progress.label(&step, self.evaluator.query),
                _ => step.label,
            };
            expansion.steps.extend(entered.into_iter().map(|scene| (label, scene)));
        }
        Ok(expansion)
    }
}
