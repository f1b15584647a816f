//! Counter abstraction: a counter for each local state (German and Sistla 1992; Pnueli, Xu and Zuck 2002).
//!
//! The cells that a property, a number or a shared index names are members, and the others are a crowd. In a step, all
//! the cells of one kind move at once, as in a transfer. Each counter is exact below a threshold, and else says only that
//! it has reached that. Each state has one such scene, and each of its steps is on some path from there.
//!
//! # Showing that there is no bound
//! The *sure* abstraction keeps only the paths on which nothing is guessed, and starts with plenty of cells. By induction
//! on its runs: for each M, some size has a run with the same atoms that ends with at least M cells in each counter
//! that says plenty. A step takes only a few from such a counter, so a larger M before it pays for that. A counter also
//! becomes plenty on a cycle that adds to it and never lowers it, since the cycle can be taken M times. So each finite
//! path of that structure is an interval of some size, and what has no bound there has none over the sizes.

use fixedbitset::FixedBitSet;
use smallvec::{SmallVec, smallvec};

use super::choices::{Halt, Path};
use super::evaluator::Evaluator;
use super::query::Query;
use super::scene::{AWAY, Amount, Cell, Code, Rest, Scene};
use super::structure::{Abstracted, Abstraction, Expansion, Exploration};
use crate::base::{Graph, HashMap, Result, StateId, budget};
use crate::model::network::{Network, Rules, TermId};

/// How many more cells than the least may be tried for a first state.
const MAX_SPARE: u16 = 8;

type Kinds = Vec<(Cell, Amount)>;

/// The counter abstraction at one threshold, as far as it has been explored.
pub struct Crowds {
    threshold: u16,
    is_sure: bool,
    exploration: Exploration,
    /// In the sure one, for each kind: the steps that do not lower its counter, and whether they raise it.
    gains: HashMap<Cell, Vec<(Scene, Scene, bool)>>,
}

/// One step of a crowd, before its kinds are shared out.
struct Move {
    label: u64,
    /// The next state of the members that stay, with those that rejoin the crowd as its kinds.
    scene: Scene,
    /// Each kind, with the next cells that it may have.
    flows: Vec<(Cell, Amount, SmallVec<[Cell; 1]>)>,
    /// Whether each state that the scene covers has such a step, and whether it has them all.
    is_possible: bool,
    is_exact: bool,
}

struct Stepper<'a> {
    evaluator: Evaluator<'a>,
    threshold: u16,
    is_sure: bool,
    gains: &'a mut HashMap<Cell, Vec<(Scene, Scene, bool)>>,
}

impl Crowds {
    pub fn new(threshold: i64, is_sure: bool) -> Self {
        Self { threshold: threshold as u16, is_sure, exploration: Exploration::default(), gains: HashMap::default() }
    }

    /// Its structure, unless it may have a fault. No cell of `network` may hold an index. After a limit, it can go on.
    pub fn abstracted(&mut self, network: &Network, query: &Query) -> Result<Option<Abstracted>> {
        loop {
            let Self { threshold, is_sure, .. } = *self;
            let mut stepper =
                Stepper { evaluator: Evaluator::new(network, query, None), threshold, is_sure, gains: &mut self.gains };
            let ended = self.exploration.run(&mut stepper);
            if ended.is_err() || !self.accelerate()? {
                return self.exploration.finish(ended, query.atoms.len());
            }
        }
    }

    /// Adds to the first scenes those in which a cycle has made a counter plenty. Says whether any is new.
    fn accelerate(&mut self) -> Result<bool> {
        let Exploration { scenes, initial, .. } = &mut self.exploration;
        let (known, mut found) = (scenes.values().len(), Vec::new());
        for (cell, steps) in &self.gains {
            budget::tick(known + 20 * steps.len())?;
            let id = |scene| scenes.get(scene).map(StateId::new);
            let steps = Vec::from_iter(steps.iter().filter_map(|(from, to, gains)| Some((id(from)?, id(to)?, *gains))));
            let (graph, mut component) =
                (Graph::from_edges(known, steps.iter().map(|it| (it.0, it.1))), vec![0; known]);
            graph.each_component(&FixedBitSet::from_iter(0..known), |states, _| {
                states.iter().for_each(|state| component[state.index()] = states[0].index());
            })?;
            for (from, ..) in
                steps.iter().filter(|(from, to, gains)| *gains && component[from.index()] == component[to.index()])
            {
                let scene = found.push_mut(scenes[from.index()].clone());
                if let Rest::Crowd { kinds, .. } = &mut scene.rest {
                    kinds.iter_mut().filter(|kind| kind.0 == *cell).for_each(|kind| kind.1 = Amount::PLENTY);
                }
            }
        }
        found.sort_unstable();
        initial.extend(found.into_iter().map(|scene| scenes.intern(scene)).filter(|&scene| scene >= known));
        Ok(scenes.values().len() > known)
    }
}

/// A number of cells from which on each size of `network` is shown to have an initial state.
pub fn starts_from(network: &Network, query: &Query) -> Result<Option<i64>> {
    if network.initial.is_total() {
        return Ok(Some(network.terms.least));
    }
    let (evaluator, threshold) = (Evaluator::new(network, query, None), query.shape.threshold.max(1) as u16);
    let mut stepper = Stepper { evaluator, threshold, is_sure: false, gains: &mut HashMap::default() };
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

fn add(kinds: &mut Kinds, cell: &Cell, amount: Amount) {
    match kinds.binary_search_by(|kind| kind.0.cmp(cell)) {
        Ok(place) => kinds[place].1 = kinds[place].1.plus(amount),
        Err(_) if amount == Amount::default() => {}
        Err(place) => kinds.insert(place, (cell.clone(), amount)),
    }
}

/// The next state of `member`, which meets the constraints on its step.
fn next_cell(evaluator: &mut Evaluator, member: usize) -> Path<Cell> {
    evaluator.require(evaluator.rules.each.iter().copied(), member)?;
    evaluator.network.state(true).map(|(variable, _)| evaluator.next_code(variable, member, None)).collect()
}

/// One path of a step. All that the kinds may depend on is chosen first, and then each kind goes all its ways.
fn one_move(evaluator: &mut Evaluator, is_first: bool, is_sure: bool) -> Path<Move> {
    let (network, rules) = (evaluator.network, evaluator.rules);
    let inputs = |is_local| {
        let all = network.variables.iter().enumerate();
        all.filter(move |(_, it)| it.is_input && it.is_local == is_local && !it.is_index() && !is_first).map(|it| it.0)
    };
    evaluator.choose_actors()?;
    inputs(false).try_for_each(|input| evaluator.chosen(input, 0).map(drop))?;
    let is_late = |test: &TermId| network.terms.facts(*test).has_quantifier && network.terms.facts(*test).reads_next;
    evaluator.require(rules.whole.iter().copied().filter(|test| !is_late(test)), 0)?;
    let shared = network.state(false).map(|(variable, _)| evaluator.next_code(variable, 0, None));
    let mut next = Scene { codes: shared.collect::<Path<_>>()?, ..evaluator.layout.blank(Rest::Unknown) };
    let mut move_members = |evaluator: &mut Evaluator| {
        while next.members < evaluator.scene.members {
            inputs(true).try_for_each(|input| evaluator.chosen(input, next.members).map(drop))?;
            next_cell(evaluator, next.members).map(|cell| next.push(&cell))?;
        }
        Ok::<_, Halt>(())
    };
    move_members(evaluator)?;
    evaluator.require(rules.whole.iter().copied().filter(is_late), 0)?;
    let label = if is_first { 0 } else { evaluator.label(true)? };
    move_members(evaluator)?;

    let (scene, is_certain) = (evaluator.scene.clone(), !evaluator.has_guessed);
    let Rest::Crowd { fixed, kinds } = &scene.rest else { return Err(Halt::Doubt) };
    next.named.clone_from(&scene.named);
    let mut kept = SmallVec::<[u8; 8]>::new();
    let pointed =
        evaluator.layout.indices(0).map(|slot| next.codes[slot]).filter(|&code| code < AWAY).map(|it| it as u8);
    for member in (0..*fixed).chain(scene.named.iter().copied()).chain(pointed) {
        kept.extend((!kept.contains(&member)).then_some(member));
    }
    let mut rejoining = Kinds::new();
    for member in (0..next.members).filter(|&member| !kept.contains(&(member as u8))) {
        add(&mut rejoining, &next.codes[evaluator.layout.cell(member)].into(), Amount::ONE);
    }
    let after =
        Scene { rest: Rest::Crowd { fixed: *fixed, kinds: rejoining }, ..next.with_named(&kept, &evaluator.layout) };
    let mut step = Move { label, scene: after, flows: Vec::new(), is_possible: is_certain, is_exact: is_certain };
    evaluator.limit = 0;
    for (kind, (cell, amount)) in kinds.iter().enumerate().filter(|(_, kind)| kind.1 != Amount::default()) {
        let (mut targets, mut can_move) = (SmallVec::<[Cell; 1]>::new(), false);
        let work = |evaluator: &mut Evaluator| {
            evaluator.scene.take(kind);
            next_cell(evaluator, scene.members).map(|cell| (cell, evaluator.has_guessed))
        };
        evaluator.each_path(&scene, work, |(target, is_guess)| {
            (can_move, step.is_exact) = (can_move || !is_guess, step.is_exact && !is_guess);
            targets.extend((!(is_guess && is_sure || targets.contains(&target))).then_some(target));
        })?;
        step.is_possible &= can_move;
        step.flows.push((cell.clone(), *amount, targets));
    }
    if is_sure && !step.is_possible { Err(Halt::Impossible) } else { Ok(step) }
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
        for (_, amount, targets) in &step.flows {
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
            let gains = from.filter(|_| self.is_sure).map(|from| gains(from, step, &exact)).unwrap_or_default();
            for scene in self.capped(exact)? {
                let admitted = self.evaluator.admits(&scene)?;
                is_possible &= admitted == Some(true);
                if admitted.unwrap_or(!self.is_sure) {
                    for ((cell, is_gain), from) in gains.iter().zip(from.into_iter().cycle()) {
                        self.gains.entry(cell.clone()).or_default().push((from.clone(), scene.clone(), *is_gain));
                    }
                    entered.push(scene);
                }
            }
        }
        Ok((entered, is_possible))
    }
}

/// The kinds of `from` whose open counters `step` does not lower on its way `to` a scene, and whether it raises them.
fn gains(from: &Scene, step: &Move, to: &Scene) -> Vec<(Cell, bool)> {
    let staying = step.flows.iter().filter(|(cell, _, targets)| targets[..] == *std::slice::from_ref(cell));
    let gain = |(cell, ..): &(Cell, _, _)| {
        let [before, after] =
            [from, to].map(|scene| scene.kinds().iter().find(|kind| kind.0 == *cell).map(|kind| kind.1));
        let (before, after) = (before.filter(|&it| it.is_open && it != Amount::PLENTY)?, after?);
        (after.least >= before.least).then(|| (cell.clone(), after.least > before.least))
    };
    staying.filter_map(gain).collect()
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
            expansion.steps.extend(entered.into_iter().map(|scene| (step.label, scene)));
        }
        Ok(expansion)
    }
}
