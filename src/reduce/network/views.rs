//! View abstraction (Abdulla, Haziza and Holík 2013), for lines and rings, and for crowds with too many kinds.
//!
//! A *view* of a state has its shared variables and some of its cells, in a line with their order and gaps. A set of
//! views stands for the states whose views of up to k cells are all in it. The [`Invariant`] is such a set that has the
//! views of the initial states, and is kept by each step. For that, each view of k cells takes the step, and the cells
//! that this needs, such as the one that moves or a witness of `exists`, join it in each way that the set allows. If a
//! state's views are all in the set, its own cells are among those ways, so the view after its step is found. The search
//! ends when each view has taken its step since the last one was added that bears on it.
//!
//! [`Views`] then follows only the cells that a property names, with the invariant for all the others.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::choices::{Halt, Path};
use super::evaluator::{Evaluator, Outside};
use super::query::Query;
use super::scene::{AWAY, Amount, Cell, Code, Layout, Rest, Scene};
use super::structure::{Abstracted, Abstraction, Expansion, Exploration};
use crate::base::{HashMap, Interner, Result, budget};
use crate::model::network::Network;

/// How many cells may join a view as witnesses and neighbours.
const MAX_JOINING: usize = 4;

/// A set of views, on its way to being an inductive invariant.
pub struct Invariant {
    /// How many cells its views have at most. It speaks of the sizes with at least so many.
    cells: usize,
    /// In a line, all gaps with at least so many cells are alike. None if the order of the cells is not kept.
    gap: Option<u16>,
    layout: Layout,
    views: Interner<Scene>,
    /// Its views by their shared variables, in which each cell's index is away.
    groups: HashMap<Cell, Group>,
    /// For each view, how many its group had when it last took a step.
    stepped: Vec<usize>,
    /// How the search ended, if it has.
    end: Option<Path<()>>,
}

/// The views with the same shared variables. Only they bear on which cells may join one of them.
#[derive(Default)]
struct Group {
    views: usize,
    /// The cells of those that have one.
    cells: Interner<Cell>,
}

/// The cells that may lie outside a scene: those that an invariant allows, or before the first state any.
struct Allowed<'a> {
    invariant: &'a Invariant,
    is_blank: bool,
    known: HashMap<Scene, Rc<[Scene]>>,
}

/// Calls `visit` with `chosen` and each `count` of the members below `end`, until it says no.
fn all_subsets(
    chosen: &mut SmallVec<[u8; 8]>,
    count: usize,
    end: usize,
    visit: &mut impl FnMut(&[u8]) -> bool,
) -> bool {
    let Some(fewer) = count.checked_sub(1) else { return visit(chosen) };
    (fewer..end).all(|member| {
        chosen.push(member as u8);
        let goes_on = all_subsets(chosen, fewer, member, visit);
        chosen.pop();
        goes_on
    })
}

impl Invariant {
    pub fn new(network: &Network, cells: usize, gap: Option<i64>) -> Self {
        let (views, groups, gap) = (Interner::default(), HashMap::default(), gap.map(|gap| gap as u16));
        Self { cells, gap, layout: Layout::of(network), views, groups, stepped: Vec::new(), end: None }
    }

    fn view(&self, scene: &Scene, kept: &[u8], is_named: bool) -> Scene {
        scene.view(kept, is_named, &self.layout, self.gap.unwrap_or(0))
    }

    fn shared(&self, scene: &Scene) -> Cell {
        scene.with_only(&[], &self.layout).codes[..].into()
    }

    /// Adds `view`, and its own views.
    fn add(&mut self, view: Scene) {
        if self.views.get(&view).is_some() {
            return;
        }
        let group = self.groups.entry(self.shared(&view)).or_default();
        group.views += 1;
        if view.members == 1 {
            group.cells.intern(view.codes[self.layout.cell(0)].into());
        }
        for left_out in (0..view.members as u8).filter(|_| view.members > 1) {
            self.add(self.view(&view, &Vec::from_iter((0..view.members as u8).filter(|&it| it != left_out)), false));
        }
        self.stepped.push(0);
        self.views.intern(view);
    }

    /// The scenes from which a first state is chosen.
    fn blanks(&self, network: &Network) -> Vec<Scene> {
        let Some(gap) = self.gap else { return vec![self.layout.blank(Rest::Unknown)] };
        let sizes = Amount { least: network.terms.least.min(gap.into()) as u16, is_open: true }.cases(gap);
        sizes.map(|size| self.layout.blank(Rest::Line { order: SmallVec::new(), gaps: smallvec![size] })).collect()
    }

    /// The views after each step of the members of `scenes`, to which `prepare` may add.
    fn steps(
        &self,
        evaluator: &mut Evaluator,
        scene: &Scene,
        prepare: impl Fn(&mut Evaluator) -> Path<()>,
        is_labelled: bool,
    ) -> Path<Vec<(u64, Scene)>> {
        let work = |evaluator: &mut Evaluator| {
            prepare(evaluator)?;
            let (network, rules, kept) = (evaluator.network, evaluator.rules, evaluator.scene.members);
            evaluator.limit = kept + MAX_JOINING;
            evaluator.choose_actors()?;
            let acting = evaluator.scene.members;
            evaluator.require(rules.whole.iter().copied(), 0)?;
            (0..acting).try_for_each(|member| evaluator.require(rules.each.iter().copied(), member))?;
            let shared = network.state(false).map(|it| (it.0, 0));
            let local = (0..kept).flat_map(|member| network.state(true).map(move |it| (it.0, member)));
            let codes = shared.chain(local).map(|(variable, member)| evaluator.next_code(variable, member, Some(kept)));
            let codes = codes.collect::<Path<_>>()?;
            let label = if is_labelled { evaluator.label(true)? } else { 0 };
            let Scene { members, named, rest, .. } = evaluator.scene.clone();
            let kept = SmallVec::<[u8; 8]>::from_iter(0..kept as u8);
            Ok((label, self.view(&Scene { members, codes, named, rest }, &kept, true)))
        };
        let (mut steps, mut admitted) = (Vec::new(), Vec::new());
        evaluator.each_path(scene, work, |step| steps.push(step))?;
        budget::tick(30 * steps.len())?;
        for (label, view) in steps {
            let is_admitted = view.size().1 >= evaluator.network.terms.least && evaluator.admits(&view)? != Some(false);
            admitted.extend(is_admitted.then_some((label, view)));
        }
        Ok(admitted)
    }

    /// The first views of the cells that `prepare` chooses.
    fn first_views(
        &self,
        network: &Network,
        query: &Query,
        prepare: impl Fn(&mut Evaluator) -> Path<()>,
    ) -> Path<Vec<Scene>> {
        let mut outside = Allowed { invariant: self, is_blank: true, known: HashMap::default() };
        let (mut evaluator, mut views) = (Evaluator::new(network, query, Some(&mut outside)), Vec::new());
        evaluator.rules = &network.initial;
        for blank in self.blanks(network) {
            views.extend(self.steps(&mut evaluator, &blank, &prepare, false)?.into_iter().map(|step| step.1));
        }
        Ok(views)
    }

    /// Goes on until the set is inductive. `query` has no names.
    fn complete(&mut self, network: &Network, query: &Query) -> Path<()> {
        if self.views.values().is_empty() {
            let cells = self.cells;
            let views = self.first_views(network, query, |evaluator| {
                (0..cells).try_for_each(|_| evaluator.new_member().map(drop))
            })?;
            views.into_iter().for_each(|view| self.add(view));
        }
        loop {
            budget::tick(10 * self.stepped.len())?;
            let full = self.views.values().iter().enumerate().filter(|(_, view)| view.members == self.cells);
            let sizes = full.map(|(number, view)| (number, self.groups[&self.shared(view)].views));
            let mut due = Vec::from_iter(sizes.filter(|&(number, size)| self.stepped[number] < size));
            if due.is_empty() {
                return Ok(());
            }
            // The new views go first, so that the others take their steps again less often.
            if due.iter().any(|&(number, _)| self.stepped[number] == 0) {
                due.retain(|&(number, _)| self.stepped[number] == 0);
            }
            let mut outside = Allowed { invariant: self, is_blank: false, known: HashMap::default() };
            let (mut evaluator, mut found, mut done) =
                (Evaluator::new(network, query, Some(&mut outside)), Vec::new(), 0);
            let ended = due.iter().try_for_each(|&(number, _)| {
                let steps = self.steps(&mut evaluator, &self.views[number], |_| Ok(()), false)?;
                found.extend(steps.into_iter().map(|step| step.1).filter(|view| self.views.get(view).is_none()));
                done += 1;
                Ok::<_, Halt>(())
            });
            due[..done].iter().for_each(|&(number, size)| self.stepped[number] = size);
            found.into_iter().for_each(|view| self.add(view));
            ended?;
        }
    }

    /// Whether each view of `scene` that has its last member is in the set.
    fn allows(&self, scene: &Scene) -> bool {
        let last = scene.members - 1;
        let is_known = &mut |kept: &[u8]| self.views.get(&self.view(scene, kept, false)).is_some();
        all_subsets(&mut smallvec![last as u8], last.min(self.cells - 1), last, is_known)
    }

    /// The ways in which the rest of `scene` may hold a new last member.
    fn places(&self, scene: &Scene) -> Vec<Rest> {
        let (Rest::Line { order, gaps }, Some(limit)) = (&scene.rest, self.gap) else { return vec![Rest::Unknown] };
        let (mut places, any) = (Vec::new(), Amount { least: 0, is_open: true }.cases(limit));
        for (place, &gap) in gaps.iter().enumerate() {
            for (left, right) in any.clone().flat_map(|left| any.clone().map(move |right| (left, right))) {
                if left.plus(Amount::ONE).plus(right).capped(limit) == gap {
                    let (mut order, mut gaps) = (order.clone(), gaps.clone());
                    order.insert(place, scene.members as u8);
                    gaps[place] = right;
                    gaps.insert(place, left);
                    places.push(Rest::Line { order, gaps });
                }
            }
        }
        places
    }

    /// `scene` with a new last member that has `cell`, in each way that the indices which are away may then point.
    fn linked(&self, scene: &Scene, cell: &[Code]) -> Vec<Scene> {
        let (mut scenes, new) = (vec![scene.clone()], scene.members as Code);
        scenes[0].push(cell);
        for slot in self.layout.indices(scene.members + 1) {
            let targets = match (scenes[0].codes[slot], slot < scene.codes.len()) {
                (AWAY, true) => new..new + 1,
                (AWAY, false) => 0..new,
                (0, false) => {
                    scenes.iter_mut().for_each(|scene| scene.codes[slot] = new);
                    continue;
                }
                _ => continue,
            };
            let count = scenes.len();
            for target in targets {
                scenes.extend_from_within(..count);
                scenes.iter_mut().rev().take(count).for_each(|scene| scene.codes[slot] = target);
            }
        }
        scenes
    }
}

impl Outside for Allowed<'_> {
    fn extensions(&mut self, scene: &Scene) -> Path<Rc<[Scene]>> {
        if let Some(known) = self.known.get(scene) {
            return Ok(known.clone());
        }
        let (invariant, mut all) = (self.invariant, Vec::new());
        let places = invariant.places(scene);
        if self.is_blank {
            let mut grown = scene.clone();
            grown.push(&vec![0; invariant.layout.width]);
            return Ok(places.into_iter().map(|rest| Scene { rest, ..grown.clone() }).collect());
        }
        for cell in invariant.groups.get(&invariant.shared(scene)).map_or(&[][..], |group| group.cells.values()) {
            for mut grown in invariant.linked(scene, cell) {
                budget::tick(10 + 20 * places.len())?;
                for rest in &places {
                    grown.rest.clone_from(rest);
                    all.extend(invariant.allows(&grown).then(|| grown.clone()));
                }
            }
        }
        if self.known.len() > 256 {
            self.known.clear();
        }
        Ok(self.known.entry(scene.clone()).or_insert(all.into()).clone())
    }
}

/// The views of the cells that a property names, as far as they have been explored.
#[derive(Default)]
pub struct Views(Exploration);

struct Follower<'a> {
    invariant: &'a Invariant,
    evaluator: Evaluator<'a>,
}

impl Views {
    /// Their structure, unless it may have a fault. `bare` is the query with no property. After a limit, it can go on.
    pub fn abstracted(
        &mut self,
        invariant: &mut Invariant,
        network: &Network,
        [bare, query]: [&Query; 2],
    ) -> Result<Option<Abstracted>> {
        let ended = invariant.end.unwrap_or_else(|| invariant.complete(network, bare));
        invariant.end = Some(ended).filter(|ended| !matches!(ended, Err(Halt::Stopped(_))));
        let mut outside = Allowed { invariant, is_blank: false, known: HashMap::default() };
        let follower = &mut Follower { invariant, evaluator: Evaluator::new(network, query, Some(&mut outside)) };
        let ended = ended.and_then(|()| self.0.run(follower));
        self.0.finish(ended, query)
    }
}

impl Abstraction for Follower<'_> {
    fn initial(&mut self) -> Path<Vec<Scene>> {
        self.invariant.first_views(self.evaluator.network, self.evaluator.query, |evaluator| evaluator.choose_names())
    }

    fn expand(&mut self, scene: &Scene) -> Path<Expansion> {
        let mut expansion = Expansion { goes_on: self.evaluator.network.step.is_total(), ..Expansion::default() };
        let is_known = &mut |kept: &[u8]| self.invariant.views.get(&self.invariant.view(scene, kept, false)).is_some();
        let count = scene.members.min(self.invariant.cells);
        if count == 0 || all_subsets(&mut SmallVec::new(), count, scene.members, is_known) {
            self.evaluator.limit = scene.members + MAX_JOINING.max(self.evaluator.query.shape.threshold as usize);
            self.evaluator.each_path(
                scene,
                |evaluator| evaluator.label(false),
                |label| expansion.labels.push(label),
            )?;
            expansion.steps = self.invariant.steps(&mut self.evaluator, scene, |_| Ok(()), true)?;
        }
        Ok(expansion)
    }
}
