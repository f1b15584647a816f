//! Satisfiability over all finite traces: model checking on the model in which any letter may follow any other.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::options::Options;
use crate::base::{AtomId, Error, Graph, Result, State, StateId, Stop, budget};
use crate::engine::{Answer, Context, Decider, Engine, Method, MonitorOptions, World};
use crate::logic::core::Core;
use crate::logic::{Atom, Claim, Formula, Kind, Semantics, Unary};
use crate::model::Listing;
use crate::monitor::{Observer, Term};
use crate::search::Space;
use crate::search::explicit::Explicit;

/// The most propositions in a formula, all of whose valuations are sorted into letters.
const MOST_PROPOSITIONS: usize = 24;
/// The most letters that its tests may tell apart.
const MOST_LETTERS: usize = 4096;

/// A trace with no model: the propositions that are true at each of its states.
pub type Trace = Vec<Vec<Atom>>;

/// A shortest trace on which just one of two formulas holds, and whether that is the first. With none, they are
/// equivalent. Both must have been read against the same names.
pub fn distinguish(first: &Formula, second: &Formula, options: &Options) -> Result<Option<(Trace, bool)>> {
    let build = |kind| Formula::new(kind, first.span().clone());
    let differ = build(Kind::Not(build(Kind::Iff(first.clone(), second.clone()))));
    let with_side =
        |trace| options.limits.enforce(|| holds_on(first, &trace, options.strict)).map(|side| (trace, side));
    satisfy(&differ, options)?.map(with_side).transpose()
}

/// A shortest trace that satisfies `formula`.
///
/// The formula may have `B`, `E`, `D` and regexes. The other modalities depend on a model, and are refused.
pub fn satisfy(formula: &Formula, options: &Options) -> Result<Option<Trace>> {
    if options.engine == Engine::Descriptor {
        return Err(Error::input("the descriptor engine needs a model"));
    }
    let mut atoms = Vec::<Atom>::new();
    for part in formula.subformulas() {
        match part.kind() {
            Kind::Modal(modality, _) if !modality.relation.is_inward(modality.inverse) => {
                let message = "this modality leaves the trace, so its meaning depends on a model";
                return Err(
                    Error::at(part.span(), message).with_help("without a model, only B, E and D can be decided")
                );
            }
            Kind::Unary(Unary::Next, _) => {
                let message = "this speaks of a step, and steps can be tested only on a model";
                return Err(
                    Error::at(part.span(), message).with_help("a regex such as `/.* !p p .*/` says that p rises")
                );
            }
            Kind::Atom(atom) if atoms.iter().any(|known| are_read_apart(known, atom)) => {
                return Err(Error::at(part.span(), format!("`{part}` was read against other names"))
                    .with_help("read both formulas with one vocabulary"));
            }
            Kind::Atom(atom) if atoms.iter().all(|known| known.id != atom.id) => atoms.push(atom.clone()),
            _ => {}
        }
        if atoms.len() > MOST_PROPOSITIONS {
            return Err(Error::at(
                part.span(),
                format!("a formula without a model may have {MOST_PROPOSITIONS} propositions"),
            ));
        }
    }
    let search = || {
        let letters = letters(formula, &atoms, options.strict)?;
        let space = Free::space(&atoms, letters.clone(), (0..letters.len()).map(StateId::new).collect());
        let claim = Claim::Hs(Formula::new(Kind::Not(formula.clone()), formula.span().clone()));
        let context = Context::new(space, Method { semantics: Semantics::State, ..options.method() });
        let decision = Decider::new(context, &claim)?.decide(&claim, true)?;
        let Some(trail) = decision.trail else {
            return if decision.answer == Answer::Holds { Ok(None) } else { Err(Stop::GaveUp.into()) };
        };
        let true_at = |state: &StateId| {
            let is_true = |&(bit, _): &(usize, &Atom)| letters[state.index()] >> bit & 1 == 1;
            atoms.iter().enumerate().filter(is_true).map(|(_, atom)| atom.clone()).collect()
        };
        let trace = Trace::from_iter(trail.states.iter().map(true_at));
        Error::confirm(
            holds_on(formula, &trace, options.strict)?,
            "a trace does not satisfy the formula that it was found for",
        )?;
        Ok(Some(trace))
    };
    options.enforce_untimed(|| options.timed(search))
}

/// Whether the ids of two atoms do not tell if they are the same.
fn are_read_apart(one: &Atom, other: &Atom) -> bool {
    one.stamp != other.stamp && (one.id == other.id || one.text == other.text)
}

/// Whether `trace` is an interval on which `formula` holds. It is read from the propositions, and not from the letters.
fn holds_on(formula: &Formula, trace: &Trace, strict: bool) -> Result<bool> {
    let mut core = Core::new(strict);
    let formula = core.lower(formula).map(|formula| core.interval(formula))?;
    let mut observer = Observer::new(core, formula)?;
    let mut states = vec![observer.start()];
    for letter in trace {
        let holds = |atom| Ok(letter.iter().any(|it| it.id == atom));
        states = states.iter().map(|&state| observer.read(state, holds)).collect::<Result<Vec<Vec<Term>>>>()?.concat();
        states.sort_unstable();
        states.dedup();
    }
    Ok(states.into_iter().any(|state| observer.accepts(state)))
}

/// One valuation of `atoms`, as bits, for each combination of answers to the tests of `formula`.
/// Lowering folds some tests away, and which depends on `strict`.
fn letters(formula: &Formula, atoms: &[Atom], strict: bool) -> Result<Vec<u32>> {
    let space = Free::space(atoms, (0..1 << atoms.len()).collect(), Vec::new());
    let mut world = World::new(space.clone(), Core::new(strict), Semantics::State, MonitorOptions::default());
    let lowered = world.core.lower(formula)?;
    let (mut letter_of, mut count) = (vec![0u16; 1 << atoms.len()], 1);
    for test in world.core.on_same_trace(lowered).1 {
        let (passing, mut renamed) = (world.states(test)?, vec![None; 2 * count]);
        budget::tick(letter_of.len() / 4)?;
        count = 0;
        for (valuation, letter) in letter_of.iter_mut().enumerate() {
            let side = usize::from(space.contains(&passing, &StateId::new(valuation)));
            *letter = *renamed[2 * usize::from(*letter) + side].get_or_insert_with(|| {
                count += 1;
                count as u16 - 1
            });
        }
        if count > MOST_LETTERS {
            let message = format!("a formula without a model may tell {MOST_LETTERS} kinds of state apart");
            return Err(Error::at(formula.span(), message));
        }
    }
    // Letters are numbered in the order of their first valuations.
    let mut letters = Vec::new();
    for (valuation, &letter) in (0..).zip(&letter_of) {
        if usize::from(letter) == letters.len() {
            letters.push(valuation);
        }
    }
    Ok(letters)
}

/// Valuations as states, each with the same successors, which are the initial states too.
struct Free {
    atoms: Vec<AtomId>,
    valuations: Vec<u32>,
    successors: Vec<StateId>,
    graph: Graph,
}

impl Free {
    fn space(atoms: &[Atom], valuations: Vec<u32>, successors: Vec<StateId>) -> Explicit {
        let mut graph = Graph::default();
        valuations.iter().for_each(|_| graph.push(successors.iter().copied()));
        Explicit::new(Arc::new(Self {
            atoms: atoms.iter().map(|atom| atom.id).collect(),
            valuations,
            successors,
            graph,
        }))
    }
}

impl Listing for Free {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn initial(&self) -> &[StateId] {
        &self.successors
    }

    fn states_with(&self, atom: AtomId) -> Result<FixedBitSet> {
        let bit = self
            .atoms
            .iter()
            .position(|&known| known == atom)
            .ok_or_else(|| Error::internal("an atom is not the formula's"))?;
        let mut states = FixedBitSet::with_capacity(self.valuations.len());
        states.extend((0..self.valuations.len()).filter(|&state| self.valuations[state] >> bit & 1 == 1));
        Ok(states)
    }

    fn state(&self, state: StateId) -> State {
        State::listed(state)
    }
}
