//! One step of a crowd: where each member goes, and where the cells of each kind may go.

use smallvec::{SmallVec, smallvec};

use super::choices::{Halt, Path};
use super::evaluator::Evaluator;
use super::scene::{AWAY, Amount, Cell, Rest, Scene};
use crate::model::network::TermId;

/// The cells of one kind in a step, or one member.
pub struct Flow {
    pub from: Cell,
    pub amount: Amount,
    /// The next cells that each of them may have.
    pub targets: SmallVec<[Cell; 1]>,
    /// A bit for each fairness constraint of a cell that one of them may meet.
    pub fair: u64,
}

/// One step of a crowd, before its kinds are shared out.
pub struct Move {
    pub label: u64,
    /// The next state of the members that stay, with those that rejoin the crowd as its kinds.
    pub scene: Scene,
    /// Those of the members, and then those of the kinds.
    pub flows: Vec<Flow>,
    members: usize,
    /// Whether each state that the scene covers has such a step, and whether it has them all.
    pub is_possible: bool,
    pub is_exact: bool,
}

impl Move {
    /// The flows of the kinds.
    pub fn crowd(&self) -> &[Flow] {
        &self.flows[self.members..]
    }
}

/// Adds an `amount` of cells to the sorted `kinds`.
pub fn add(kinds: &mut Vec<(Cell, Amount)>, cell: &Cell, amount: Amount) {
    match kinds.binary_search_by(|kind| kind.0.cmp(cell)) {
        Ok(place) => kinds[place].1 = kinds[place].1.plus(amount),
        Err(_) if amount == Amount::default() => {}
        Err(place) => kinds.insert(place, (cell.clone(), amount)),
    }
}

/// One way for `member` to go that meets the constraints on its step, and its [`Flow::fair`].
fn next_cell(evaluator: &mut Evaluator, member: usize, is_first: bool) -> Path<(Cell, u64)> {
    evaluator.require(evaluator.rules.each.iter().copied(), member)?;
    let codes = evaluator.network.state(true).map(|(variable, _)| evaluator.next_code(variable, member, None));
    let (cell, mut fair) = (codes.collect::<Path<_>>()?, 0);
    for (bit, &test) in evaluator.query.justice_of_each.iter().enumerate().filter(|_| !is_first) {
        fair |= u64::from(evaluator.may_hold(test, member)?) << bit;
    }
    Ok((cell, fair))
}

/// One path of a step, or with `is_first` of the choice of a first state. All that the kinds may depend on is chosen
/// first, and then each kind goes all its ways. If it `is_sure`, nothing is guessed.
pub fn one_move(evaluator: &mut Evaluator, is_first: bool, is_sure: bool) -> Path<Move> {
    let (network, rules) = (evaluator.network, evaluator.rules);
    let inputs = |is_local| {
        let all = network.variables.iter().enumerate().filter(move |_| !is_first);
        all.filter(move |(_, it)| it.is_input && it.is_local == is_local && !it.is_index()).map(|it| it.0)
    };
    evaluator.choose_actors()?;
    inputs(false).try_for_each(|input| evaluator.chosen(input, 0).map(drop))?;
    let is_late = |test: &TermId| network.terms.facts(*test).has_quantifier && network.terms.facts(*test).reads_next;
    evaluator.require(rules.whole.iter().copied().filter(|test| !is_late(test)), 0)?;
    let shared = network.state(false).map(|(variable, _)| evaluator.next_code(variable, 0, None));
    let (codes, mut flows) = (shared.collect::<Path<_>>()?, Vec::new());
    let mut next = Scene { codes, ..evaluator.layout.blank(Rest::Unknown) };
    let mut move_members = |evaluator: &mut Evaluator| {
        while next.members < evaluator.scene.members {
            inputs(true).try_for_each(|input| evaluator.chosen(input, next.members).map(drop))?;
            let from = evaluator.scene.codes[evaluator.layout.cell(next.members)].into();
            let (cell, fair) = next_cell(evaluator, next.members, is_first)?;
            next.push(&cell);
            flows.push(Flow { from, amount: Amount::ONE, targets: smallvec![cell], fair });
        }
        Ok::<_, Halt>(())
    };
    move_members(evaluator)?;
    evaluator.require(rules.whole.iter().copied().filter(is_late), 0)?;
    let label = if is_first { 0 } else { evaluator.label(true)? };
    move_members(evaluator)?;

    let (scene, is_exact) = (evaluator.scene.clone(), !evaluator.has_guessed);
    let after = settled(evaluator, Scene { named: scene.named.clone(), ..next });
    let mut step = Move { label, scene: after, members: flows.len(), flows, is_possible: is_exact, is_exact };
    evaluator.limit = 0;
    for (kind, (from, amount)) in scene.kinds().iter().enumerate().filter(|(_, kind)| kind.1 != Amount::default()) {
        let (mut flow, mut can_move) =
            (Flow { from: from.clone(), amount: *amount, targets: SmallVec::new(), fair: 0 }, false);
        let work = |evaluator: &mut Evaluator| {
            evaluator.scene.take(kind);
            next_cell(evaluator, scene.members, is_first).map(|next| (next, evaluator.has_guessed))
        };
        evaluator.each_path(&scene, work, |((target, fair), is_guess)| {
            (can_move, step.is_exact, flow.fair) =
                (can_move || !is_guess, step.is_exact && !is_guess, flow.fair | fair);
            flow.targets.extend((!(is_guess && is_sure || flow.targets.contains(&target))).then_some(target));
        })?;
        step.is_possible &= can_move;
        step.flows.push(flow);
    }
    if is_sure && !step.is_possible { Err(Halt::Impossible) } else { Ok(step) }
}

/// `next` with the members that have a number, a name or an index that points to them. The others are its crowd.
fn settled(Evaluator { layout, query, .. }: &Evaluator, next: Scene) -> Scene {
    let (fixed, mut kept, mut kinds) = (query.shape.fixed as u8, SmallVec::<[u8; 8]>::new(), Vec::new());
    let pointed = layout.indices(0).map(|slot| next.codes[slot]).filter(|&code| code < AWAY).map(|code| code as u8);
    for member in (0..fixed).chain(next.named.iter().copied()).chain(pointed) {
        kept.extend((!kept.contains(&member)).then_some(member));
    }
    for member in (0..next.members).filter(|&member| !kept.contains(&(member as u8))) {
        add(&mut kinds, &next.codes[layout.cell(member)].into(), Amount::ONE);
    }
    Scene { rest: Rest::Crowd { fixed, kinds }, ..next.with_named(&kept, layout) }
}
