//! LTL with the past, and the path formulas of CTL*: the product with a Büchi automaton, searched for a fair cycle.
//!
//! A past operator becomes a deterministic tracker, as `<~A>` does under the tree semantics. A future operator inside
//! one is guessed at each state and verified.

use super::ctl::Labelling;
use super::decision::Decision;
use super::plan::BUCHI;
use super::sets::{connect, is_reached, states_passing};
use super::world::{MonitorOptions, World};
use crate::base::{HashMap, Result};
use crate::logic::core::Core;
use crate::logic::{Binary, Formula, Kind, Unary};
use crate::monitor::{Buchi, BuchiMark, Draft, Obligation, ObligationId, Probe, Surroundings, is_future};
use crate::search::Searchable;

/// Decides whether the path formula holds on every fair run from an initial state.
pub fn check<S: Searchable>(
    labelling: &mut Labelling<S>,
    formula: &Formula,
    wants_run: bool,
) -> Result<Decision<S::State>> {
    if let Kind::Unary(Unary::Globally, test) = formula.kind()
        && test.is_state_test()
    {
        let (space, alive) = (&labelling.runs.space, &labelling.runs.alive);
        let fails = is_reached(space, &space.minus(alive, &states_passing(space, test)?)?)?;
        if !fails || !wants_run {
            return Ok(Decision::without_run(fails, BUCHI));
        }
    }
    let mut translator = Translator::new(labelling);
    let buchi = translator.automaton(formula, true)?;
    let mut world = translator.world;
    world.constrain(buchi, &world.space().initial())?;
    if !wants_run {
        let core = world.space().fair_core(&world.alive, &world.fair)?;
        return Ok(Decision::without_run(is_reached(world.space(), &core)?, BUCHI));
    }
    let lasso = world.fair.lasso(world.space(), &world.space().initial(), &world.alive)?;
    let trail = lasso.map(|lasso| labelling.runs.trail(&lasso.map(|state| world.origin(state))));
    Ok(Decision::of_search(trail, BUCHI, 0))
}

/// The states of the model where a fair run starts on which the path formula, which has no past, holds or fails.
pub(super) fn starts<S: Searchable>(labelling: &mut Labelling<S>, formula: &Formula, negated: bool) -> Result<S::Set> {
    let mut translator = Translator::new(labelling);
    let buchi = translator.automaton(formula, negated)?;
    let mut world = translator.world;
    world.constrain(buchi, &world.space().all())?;
    world.prune()?;
    labelling.runs.project(&world.project(world.space().and(&world.space().initial(), &world.alive)?)?)
}

struct Translator<'a, S: Searchable> {
    labelling: &'a mut Labelling<S>,
    world: World<S>,
    probes: HashMap<usize, Probe>,
}

impl<'a, S: Searchable> Translator<'a, S> {
    fn new(labelling: &'a mut Labelling<S>) -> Self {
        let world = labelling.runs.world(Core::new(false), MonitorOptions::default());
        Self { labelling, world, probes: HashMap::default() }
    }

    fn automaton(&mut self, formula: &Formula, negated: bool) -> Result<Buchi> {
        let mut draft = Draft::default();
        let start = self.obligation(&mut draft, formula, negated)?;
        Ok(draft.buchi.starting_with(start))
    }

    fn obligation(&mut self, draft: &mut Draft, formula: &Formula, negated: bool) -> Result<ObligationId> {
        draft.obligation(formula, negated, &mut |part| self.probe(part))
    }

    /// The probe for the positions where `formula` holds. The space is augmented until each state knows.
    fn probe(&mut self, formula: &Formula) -> Result<Probe> {
        if let Some(&known) = self.probes.get(&formula.id()) {
            return Ok(known);
        }
        let probe = match formula.kind() {
            Kind::Atom(atom) => self.world.atom(atom.id)?,
            Kind::Paths(..) => {
                let states = self.labelling.states(formula)?;
                self.world.lifted_probe(self.labelling.runs.lift(&states)?)?
            }
            kind if is_future(kind) => self.guess(formula)?,
            kind => {
                let parts = formula.parts().into_iter().map(|part| self.probe(part)).collect::<Result<Vec<_>>>()?;
                if let Kind::Unary(..) | Kind::Binary(..) = kind {
                    self.remember(kind, &parts)?
                } else {
                    let product = &mut self.world.product;
                    let sets = parts.into_iter().map(|part| product.set(part)).collect::<Result<Vec<_>>>()?;
                    product.probe(connect(&product.space, kind, &sets)?)
                }
            }
        };
        self.probes.insert(formula.id(), probe);
        Ok(probe)
    }

    fn guess(&mut self, formula: &Formula) -> Result<Probe> {
        let mut draft = Draft::default();
        let (holds, fails) =
            (self.obligation(&mut draft, formula, false)?, self.obligation(&mut draft, formula, true)?);
        let mut buchi = draft.buchi;
        let flag = buchi.obligation(Obligation::Flag);
        let flagged = buchi.obligation(Obligation::All(vec![flag, holds]));
        let truthful = buchi.obligation(Obligation::Any(vec![flagged, fails]));
        let always = buchi.always(truthful);
        let marked = self.world.constrain(buchi.starting_with(always), &self.world.space().initial())?;
        self.world.prune()?;
        let flagged = marked.into_iter().find(|(mark, _)| *mark == BuchiMark::Flag);
        Ok(flagged.map_or(Probe::FALSE, |(_, states)| self.world.product.probe(states)))
    }

    /// The states where a past operator holds of `parts`.
    fn remember(&mut self, operator: &Kind, parts: &[Probe]) -> Result<Probe> {
        let dual = matches!(
            operator,
            Kind::Unary(Unary::WeakYesterday | Unary::Historically, _) | Kind::Binary(Binary::Trigger, ..)
        );
        let (parts, terms) = (Vec::from_iter(parts.iter().map(|part| part.negated_if(dual))), self.world.terms());
        // The interval from the state that is remembered to the current one.
        let mut since = vec![terms.first(parts[parts.len() - 1])];
        match operator {
            Kind::Unary(Unary::Yesterday | Unary::WeakYesterday, _) => {
                since.extend([terms.at_least(Probe::TRUE, 2), !terms.at_least(Probe::TRUE, 3)]);
            }
            Kind::Binary(..) => {
                let throughout = !terms.at_least(!parts[0], 1);
                since.push(terms.skip(throughout));
            }
            _ => {}
        }
        let since = terms.and(&since);
        let ever = terms.suffix(since);
        self.world.track(ever.negated_if(dual))
    }
}
