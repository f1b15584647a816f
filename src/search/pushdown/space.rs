//! What the engines ask of a pushdown space.

use std::sync::{Arc, Mutex};

use num_bigint::BigUint;

use super::graph::Graph;
use super::languages::{Language, lock};
use super::lassos::{lasso, on_fair_cycles};
use super::nearby;
use super::paths::Ways;
use super::runs::{Configuration, run_of};
use super::sets::{Inner, Pushdown, Set};
use super::system::{By, Move, System};
use crate::base::{AtomId, Error, Interner, Result, State, Stop, budget};
use crate::model::words::{Test, state_of, word_of};
use crate::search::{FairSets, Heaviest, Leap, Space, Weight, Weights};
use crate::solver::arithmetic::Int;
use crate::solver::automata::Dfa;

type Path = Option<Vec<Configuration>>;

/// Which of some atoms hold.
type Answers = Vec<bool>;

/// Where a run stays from some time on, and the sets that it visits again and again.
type FairWay = (Set, Vec<Set>);

impl Pushdown {
    /// A shortest of the heaviest paths of `system`, which has the same controls, between two sets.
    pub(super) fn best_path(
        &self,
        system: &System,
        [from, to]: [&Set; 2],
        weights: &Weights<Set>,
    ) -> Result<Option<Heaviest<Configuration>>> {
        if self.is_empty(from) || self.is_empty(to) {
            return Ok(None);
        }
        let (sources, is_plain) = (self.sources(from)?, weights.first.is_empty() && weights.later.is_empty());
        if is_plain && let Some(path) = nearby::path(system, &sources, to)? {
            return Ok(Some(Heaviest::Path(path)));
        }
        let weighed = weights.first.iter().chain(&weights.later).flat_map(|(_, set)| set.iter());
        let mut graph = Graph::new(system, weighed.chain(to.iter()));
        let starts = graph.start(&sources)?;
        let cost = |summands: &[(Weight, Set)], node| {
            let weight: Weight = summands.iter().filter(|(_, set)| graph.is_in(node, set)).map(|it| it.0).sum();
            i64::try_from(-weight).map_or_else(|_| num_bigint::BigInt::from(-weight).into(), Int::from)
        };
        let starts = starts.into_iter().map(|start| (start, cost(&weights.first, start))).collect();
        let ways =
            Ways { graph: &graph, starts, goals: graph.heads_in(to), arrival: |node| cost(&weights.later, node) };
        let only_costs = weights.later.iter().all(|(weight, _)| *weight <= 0);
        let best = match if only_costs { ways.cheapest()?.map(Some) } else { ways.cheapest_of_any_sign()? } {
            Some(Some(best)) => best,
            found => return Ok(found.map(|_| Heaviest::Unbounded)),
        };
        let (run, _) = run_of(&graph, &best)?;
        Ok(Some(if self.has_leap(&run) { Heaviest::Folded(run, -best.cost) } else { Heaviest::Path(run) }))
    }

    /// The same inside `within`, where each visit to `counted` weighs `weight`.
    fn path_by(&self, [from, to, within]: [&Set; 3], counted: Option<(Weight, Set)>) -> Result<Path> {
        let weights = Weights { first: Vec::from_iter(counted.clone()), later: Vec::from_iter(counted) };
        match self.best_path(
            &self.0.system.restricted(None, Some(within))?,
            [&self.and(from, within)?, to],
            &weights,
        )? {
            Some(Heaviest::Path(path) | Heaviest::Folded(path, _)) => Ok(Some(path)),
            Some(_) => Err(Stop::GaveUp.into()),
            None => Ok(None),
        }
    }

    /// The states from which `system`, over the same controls, has a step into `set`.
    fn before(&self, system: &System, set: &Set) -> Result<Set> {
        let (controls, none) = (self.controls(), self.none());
        let (system, goals) = (system.restricted(None, Some(set))?.one_step()?, [&none[..], &self.0.all[..]].concat());
        let sources =
            self.backwards((&system, controls), |it| it % controls, [], |graph| Ok(graph.heads_in(&goals)))?;
        self.set(sources.into_iter().map(Ok))
    }

    /// The ways to be `fair` inside `within`, one for each choice of the requests that end.
    fn fair_ways(&self, within: &Set, fair: &FairSets<Set>) -> Result<Vec<FairWay>> {
        let mut ways = vec![(within.clone(), fair.justice.clone())];
        for (request, grant) in &fair.compassion {
            for index in 0..ways.len() {
                let without = (self.minus(&ways[index].0, request)?, ways[index].1.clone());
                ways[index].1.push(grant.clone());
                ways.push(without);
            }
        }
        ways.retain(|(within, justice)| !self.is_empty(within) && !justice.iter().any(|set| self.is_empty(set)));
        Ok(ways)
    }

    /// The states where a run starts that stays in `within`, and visits each set of `justice` again and again.
    fn just_states(&self, within: &Set, justice: &[Set]) -> Result<Set> {
        let (system, justice) =
            (self.0.system.restricted(Some(within), None)?, Vec::from_iter(justice.iter().map(|it| &**it)));
        let tested = justice.iter().copied().flatten();
        let states =
            self.backwards((&system, self.controls()), |it| it, tested, |graph| on_fair_cycles(graph, &justice))?;
        self.set(states.into_iter().map(Ok))
    }

    /// The kind of each rule, by which of `atoms` hold of it, and what holds of each kind.
    /// Of the first kind none does.
    fn sorted_by(&self, atoms: &[AtomId]) -> Result<(Arc<[u32]>, Vec<Answers>)> {
        let (shared, mut kinds) = (&self.0.system.shared, Interner::from_iter([vec![false; atoms.len()]]));
        budget::tick(shared.rules().all().len() * (5 + atoms.len()))?;
        let holds = |atom, rule| matches!(shared.model.test(atom), Test::Rule(rules) if rules.contains(rule));
        let kind = |rule| kinds.intern(atoms.iter().map(|&atom| holds(atom, rule)).collect()) as u32;
        Ok(((0..shared.rules().all().len()).map(kind).collect(), kinds.values().to_vec()))
    }

    /// The states of an augmentation whose controls are these `pairs`, where the second of the pair `passes`.
    pub(super) fn where_pair(&self, pairs: &Interner<(u32, u32)>, passes: impl Fn(usize) -> bool) -> Set {
        let own = pairs.values().iter().zip(self.0.all.iter());
        own.map(|(pair, all)| if passes(pair.1 as usize) { all } else { &self.languages().empty }.clone()).collect()
    }

    fn origins(&self) -> Option<&[u32]> {
        self.0.parent.as_ref().map(|(_, origins)| &origins[..])
    }

    /// The words of a space that augments no other, as an automaton that reads them forwards.
    pub fn words(&self) -> Result<Dfa> {
        self.exactly(0, &self.0.all[0])?.dfa.reversed()
    }
}

/// `it`, for the steps of one `kind`, if it has any. Staying is of the first kind.
fn of_kind(it: &Move, kind: usize) -> Option<Move> {
    match it.by {
        By::Rule => Some(Move { by: By::Kind(kind as u32), ..it.clone() }),
        _ => (kind == 0).then(|| it.clone()),
    }
}

impl Space for Pushdown {
    type Set = Set;
    type State = Configuration;
    const IS_FINITE: bool = false;

    fn all(&self) -> Set {
        self.0.all.clone()
    }

    fn none(&self) -> Set {
        vec![self.languages().empty.clone(); self.controls()].into()
    }

    fn initial(&self) -> Set {
        self.0.initial.clone()
    }

    fn atom(&self, atom: AtomId) -> Result<Set> {
        if let Some(known) = lock(&self.0.atoms).get(&atom) {
            return Ok(known.clone());
        }
        let set = match (&self.0.parent, self.0.system.shared.model.test(atom)) {
            (Some((parent, _)), _) => self.lift(&parent.atom(atom)?)?,
            (None, Test::Word(words)) => {
                self.set([words.reversed().determinised().map(|it| self.languages().of(it))])?
            }
            (None, Test::Rule(_)) => return Err(Error::internal("a space does not know its steps")),
        };
        lock(&self.0.atoms).insert(atom, set.clone());
        Ok(set)
    }

    fn singleton(&self, state: &Configuration) -> Result<Set> {
        let mut set = self.none().to_vec();
        budget::tick(set.len() + 2 * state.word.len())?;
        set[state.control as usize] = self.languages().word(&state.word);
        Ok(set.into())
    }

    /// If `b` includes `a`, it is `a` itself.
    fn and(&self, a: &Set, b: &Set) -> Result<Set> {
        let outside = self.minus(a, b)?;
        if self.is_empty(&outside) {
            return Ok(a.clone());
        }
        let both = |((a, b), outside): ((&Language, _), &Language)| {
            if outside.is_empty() { Ok(a.clone()) } else { self.languages().and(a, b) }
        };
        self.set(a.iter().zip(b.iter()).zip(outside.iter()).map(both))
    }

    fn or(&self, a: &Set, b: &Set) -> Result<Set> {
        self.set(a.iter().zip(b.iter()).map(|(a, b)| self.languages().or(a, b)))
    }

    fn minus(&self, a: &Set, b: &Set) -> Result<Set> {
        self.set(a.iter().zip(b.iter()).map(|(a, b)| self.languages().minus(a, b)))
    }

    fn is_empty(&self, set: &Set) -> bool {
        set.iter().all(Language::is_empty)
    }

    fn contains(&self, set: &Set, state: &Configuration) -> bool {
        set[state.control as usize].contains(&state.word)
    }

    fn pick(&self, set: &Set) -> Option<Configuration> {
        let control = set.iter().position(|words| !words.is_empty())?;
        Some(Configuration::new(control as u32, &self.0.reached.pick(control, &set[control].dfa)?))
    }

    fn count(&self, set: &Set) -> Result<Option<BigUint>> {
        Ok(self.sources(set)?.iter().map(|(_, words)| words.dfa.count()).sum())
    }

    /// Two rules make the same step just if they have the same `left` and `right` once the ends that those share are gone.
    fn count_edges(&self) -> Result<BigUint> {
        let (words, rules) = (self.words()?, self.0.system.shared.rules().all());
        let mut changes = Interner::default();
        let mut lefts = Vec::<Vec<&[u32]>>::new();
        for rule in rules {
            let shared = rule.left.iter().rev().zip(rule.right.iter().rev()).take_while(|(a, b)| a == b).count();
            let change =
                changes.intern((&rule.left[..rule.left.len() - shared], &rule.right[..rule.right.len() - shared]));
            lefts.resize(changes.values().len(), Vec::new());
            lefts[change].push(&rule.left);
        }
        let (counts, mut edges) = (words.counts().unwrap_or_default(), BigUint::ZERO);
        for mut lefts in lefts {
            budget::tick(10 * lefts.len())?;
            lefts.sort_unstable();
            lefts.dedup_by(|longer, shorter| longer.starts_with(shorter));
            let ends =
                lefts.iter().filter_map(|left| left.iter().try_fold(0, |state, &symbol| words.next(state, symbol)));
            edges += ends.filter_map(|state| counts.get(state as usize)).sum::<BigUint>();
        }
        Ok(edges)
    }

    fn post(&self, set: &Set) -> Result<Set> {
        self.forwards(&self.0.system.one_step()?, set)
    }

    fn pre(&self, set: &Set) -> Result<Set> {
        if self.is_empty(set) { Ok(set.clone()) } else { self.before(&self.0.system, set) }
    }

    fn reach(&self, from: &Set, within: &Set) -> Result<Set> {
        self.forwards(&self.0.system.restricted(None, Some(within))?, from)
    }

    fn reach_back(&self, to: &Set, within: &Set) -> Result<Set> {
        if self.is_empty(to) || self.is_empty(&self.minus(within, to)?) {
            return Ok(to.clone());
        }
        let system = self.0.system.restricted(Some(within), None)?;
        let sources = self.backwards((&system, self.controls()), |it| it, to.iter(), |graph| Ok(graph.heads_in(to)))?;
        self.set(sources.into_iter().map(Ok))
    }

    fn reachable(&self) -> Result<Set> {
        Ok(self.all())
    }

    fn shortest_path(&self, from: &Set, to: &Set, within: &Set) -> Result<Path> {
        self.path_by([from, to, within], None)
    }

    fn lightest_path(&self, from: &Set, to: &Set, counted: &Set) -> Result<Path> {
        self.path_by([from, to, &self.0.all], Some((-1, counted.clone())))
    }

    fn heaviest_path(&self, from: &Set, to: &Set, counted: &Set, within: &Set) -> Result<Path> {
        self.path_by([from, to, within], Some((1, counted.clone())))
    }

    fn fair_core(&self, within: &Set, fair: &FairSets<Set>) -> Result<Set> {
        let mut ways = self.fair_ways(within, fair)?.into_iter();
        ways.try_fold(self.none(), |core, (within, justice)| self.or(&core, &self.just_states(&within, &justice)?))
    }

    fn growing_lasso(
        &self,
        from: &Set,
        within: &Set,
        fair: &FairSets<Set>,
    ) -> Result<Option<(Vec<Configuration>, usize)>> {
        for (at_last, mut justice) in self.fair_ways(within, fair)? {
            let (mut run, mut from) = (Vec::new(), self.and(from, within)?);
            if at_last != *within {
                let Some(approach) = self.shortest_path(&from, &self.just_states(&at_last, &justice)?, within)? else {
                    continue;
                };
                run = approach;
                from = run.pop().map_or(Ok(from), |last| self.singleton(&last))?;
            }
            justice.extend(justice.is_empty().then(|| self.all()));
            let (system, justice) =
                (self.0.system.restricted(None, Some(&at_last))?, Vec::from_iter(justice.iter().map(|it| &**it)));
            if let Some((onward, start)) = lasso(&system, &self.sources(&from)?, &justice)? {
                let start = run.len() + start;
                run.extend(onward);
                return Ok(Some((run, start)));
            }
        }
        Ok(None)
    }

    fn leap<'a>(&self, state: &'a Configuration) -> Option<&'a Leap> {
        state.leap.as_ref()
    }

    fn with_loops_at_dead_ends(&self) -> Result<Self> {
        let Inner { system, reached, initial_words, all, initial, parent, atoms } = &*self.0;
        let mut moves = system.moves.clone();
        for (to, before) in (0..).zip(self.not(&self.pre(all)?)?.iter().cloned()) {
            moves[to as usize].push(Move { to, by: By::Staying, before, after: self.languages().full.clone() });
        }
        Ok(Self(Arc::new(Inner {
            system: system.with(moves)?,
            reached: reached.clone(),
            initial_words: initial_words.clone(),
            all: all.clone(),
            initial: initial.clone(),
            parent: parent.clone(),
            atoms: Mutex::new(lock(atoms).clone()),
        })))
    }

    fn with_steps(&self, atoms: &[AtomId]) -> Result<Self> {
        let ((kinds, holding), own, languages) = (self.sorted_by(atoms)?, &self.0.system, self.languages());
        let sources = |kind| {
            let moves = own.moves.iter().map(|moves| moves.iter().filter_map(|it| of_kind(it, kind)).collect());
            self.before(&System { kinds: kinds.clone(), ..own.with(moves.collect())? }, &self.0.all)
        };
        let sources = (0..holding.len()).map(sources).collect::<Result<Vec<_>>>()?;
        let (mut pairs, mut initial) = (Interner::default(), Vec::new());
        for (control, words) in (0..).zip(&self.0.initial_words) {
            for (kind, sources) in (0..).zip(&sources) {
                initial.push((pairs.intern((control, kind)) as u32, languages.and(words, &sources[control as usize])?));
            }
        }
        let system = self.paired(&mut pairs, |(_, kind), it| {
            let Some(it) = of_kind(it, kind as usize) else { return Ok(Vec::new()) };
            let onward = |(next, sources): (u32, &Set)| {
                Ok((next, Move { after: languages.and(&it.after, &sources[it.to as usize])?, ..it.clone() }))
            };
            (0..).zip(&sources).map(onward).collect()
        })?;
        let space =
            self.augmented(System { kinds, ..system }, pairs.values().iter().map(|it| it.0).collect(), &initial)?;
        let set = |index: usize| space.where_pair(&pairs, |kind| holding[kind][index]);
        lock(&space.0.atoms).extend(atoms.iter().enumerate().map(|(index, &atom)| (atom, set(index))));
        Ok(space)
    }

    fn with_arrivals(&self, atoms: &[AtomId], sources: &[Set]) -> Result<(Self, Vec<Set>)> {
        let (kinds, holding) = self.sorted_by(atoms)?;
        // The states that are in the same ones of `sources`, with which those are.
        let mut cells = vec![(Vec::new(), self.all())];
        for source in sources {
            for (is_in, cell) in std::mem::take(&mut cells) {
                let sides = [(true, self.and(&cell, source)?), (false, self.minus(&cell, source)?)];
                let sides = sides.into_iter().filter(|side| !self.is_empty(&side.1));
                cells.extend(sides.map(|(side, cell)| ([&is_in[..], &[side]].concat(), cell)));
            }
        }
        let mut answers = Interner::from_iter([vec![false; atoms.len() + sources.len()]]);
        let mut pairs = Interner::from_iter((0..self.controls() as u32).map(|control| (control, 0)));
        let system = self.paired(&mut pairs, |(control, _), it| {
            let mut moves = Vec::new();
            for (kind, holds) in holding.iter().enumerate() {
                let Some(it) = (if atoms.is_empty() { Some(it.clone()) } else { of_kind(it, kind) }) else { continue };
                for (is_in, cell) in &cells {
                    let before = self.languages().and(&it.before, &cell[control as usize])?;
                    moves.push((answers.intern([&holds[..], is_in].concat()) as u32, Move { before, ..it.clone() }));
                }
            }
            Ok(moves)
        })?;
        let system = if atoms.is_empty() { system } else { System { kinds, ..system } };
        let initial = Vec::from_iter((0..).zip(self.0.initial_words.iter().cloned()));
        let space = self.augmented(system, pairs.values().iter().map(|it| it.0).collect(), &initial)?;
        let set = |index: usize| space.where_pair(&pairs, |answer| answers[answer][index]);
        let sets = (0..atoms.len() + sources.len()).map(set).collect();
        Ok((space, sets))
    }

    fn lift(&self, set: &Set) -> Result<Set> {
        let Some(origins) = self.origins() else { return Ok(set.clone()) };
        self.set(origins.iter().map(|&origin| Ok(set[origin as usize].clone())))
    }

    fn project(&self, set: &Set) -> Result<Set> {
        let Some((parent, origins)) = &self.0.parent else { return Ok(set.clone()) };
        let (mut groups, mut members) = (Interner::default(), Vec::<Vec<u32>>::new());
        for (control, words) in (0..).zip(set.iter()).filter(|(_, words)| !words.is_empty()) {
            let group = groups.intern((origins[control as usize] as usize, words));
            members.resize(groups.values().len(), Vec::new());
            members[group].push(control);
        }
        let mut all = parent.none().to_vec();
        for (&(origin, words), controls) in groups.values().iter().zip(&members) {
            all[origin] = self.languages().or(&all[origin], &self.0.reached.exactly(controls, words)?)?;
        }
        parent.set(all.into_iter().map(Ok))
    }

    fn origin(&self, state: &Configuration) -> Configuration {
        Configuration {
            control: self.origins().map_or(state.control, |it| it[state.control as usize]),
            ..state.clone()
        }
    }

    fn describe(&self, state: &Configuration) -> State {
        state_of(&state.word)
    }

    fn find(&self, state: &State) -> Option<Configuration> {
        let backwards = Vec::from_iter(word_of(state).into_iter().rev());
        self.0.reached.pick(0, &Dfa::word(&backwards)).map(|word| Configuration::new(0, &word))
    }
}
