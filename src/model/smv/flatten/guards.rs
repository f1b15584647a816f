//! Lets the connectives of a formula guard its atoms, as those of an SMV expression guard their operands.
//!
//! In `n < 2 -> q[n]`, a state with `n = 2` settles the implication, so nothing depends on `q[n]` there. The formula
//! keeps its shape, and each atom is replaced by one that fails only in the states that settle no formula around it.

use super::flattener::Flattener;
use crate::base::{HashMap, Result, budget};
use crate::logic::{Atom, Formula, Kind, Modality, Relation, Which};
use crate::model::system::{NodeId, Op, Test};

/// The states that settle a formula. On an interval, one such state anywhere in it is enough.
#[derive(Clone, Copy)]
struct Settled {
    as_true: NodeId,
    as_false: NodeId,
}

impl Settled {
    const NOWHERE: Self = Self { as_true: NodeId::FALSE, as_false: NodeId::FALSE };

    fn negated(self) -> Self {
        Self { as_true: self.as_false, as_false: self.as_true }
    }
}

/// How the formulas around a subformula use it.
#[derive(Clone, Copy)]
struct Demand {
    /// The states in which its value may count.
    states: NodeId,
    /// Whether it stands under an odd number of negations.
    is_negated: bool,
}

/// The subformulas of one formula.
#[derive(Default)]
struct Subformulas<'a> {
    /// Each comes after its parts.
    order: Vec<&'a Formula>,
    settled: HashMap<usize, Settled>,
}

impl Flattener {
    /// See [`Vocabulary::guarded`](crate::logic::Vocabulary::guarded).
    pub(super) fn guarded(&mut self, formula: Formula, on_interval: bool) -> Result<Formula> {
        if !formula.subformulas().into_iter().any(|part| self.fallible(part).is_some()) {
            return Ok(formula);
        }
        let mut all = Subformulas::default();
        self.settle(&formula, on_interval, &mut all)?;
        let demands = self.demands(&all);
        let mut guarded: HashMap<usize, Formula> = HashMap::default();
        for &part in &all.order {
            let replacement = match self.fallible(part) {
                Some(atom) => Formula::new(Kind::Atom(self.on_demand(atom, demands[&part.id()])?), part.span().clone()),
                None => part.map_parts(|inner| guarded[&inner.id()].clone()),
            };
            guarded.insert(part.id(), replacement);
        }
        Ok(guarded[&formula.id()].clone())
    }

    /// The atom that `formula` is, if it is one that can go wrong.
    fn fallible<'a>(&self, formula: &'a Formula) -> Option<&'a Atom> {
        let Kind::Atom(atom) = formula.kind() else { return None };
        (self.nodes.system.atom(atom.id).test.fails != NodeId::FALSE).then_some(atom)
    }

    fn settle<'a>(&mut self, formula: &'a Formula, on_interval: bool, all: &mut Subformulas<'a>) -> Result<Settled> {
        if let Some(&settled) = all.settled.get(&formula.id()) {
            return Ok(settled);
        }
        budget::tick(100)?;
        let has_tests =
            matches!(formula.kind(), Kind::States(..) | Kind::Count(..) | Kind::Compare(..) | Kind::Regex(_));
        let parts = formula.parts().into_iter().map(|part| self.settle(part, on_interval && !has_tests, all));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let throughout = |test| Settled { as_true: NodeId::FALSE, ..test };
        let settled = match formula.kind() {
            &Kind::Const(value) => {
                Settled { as_true: NodeId::new(value.into()), as_false: NodeId::new((!value).into()) }
            }
            Kind::Atom(atom) => {
                let Test { holds, fails } = self.nodes.system.atom(atom.id).test;
                let (is_sound, lacks) = (self.nodes.not(fails), self.nodes.not(holds));
                let [as_true, as_false] = [holds, lacks].map(|value| self.nodes.and([is_sound, value]));
                if on_interval { throughout(Settled { as_true, as_false }) } else { Settled { as_true, as_false } }
            }
            Kind::Macro(..) => parts[0],
            Kind::Not(_) => parts[0].negated(),
            Kind::And(_) => self.conjunction(&parts),
            Kind::Or(_) => self.conjunction(&Vec::from_iter(parts.into_iter().map(Settled::negated))).negated(),
            Kind::Implies(..) => self.conjunction(&[parts[0], parts[1].negated()]).negated(),
            Kind::Iff(..) => {
                let only = [[parts[0], parts[1].negated()], [parts[0].negated(), parts[1]]];
                let neither = only.map(|pair| self.conjunction(&pair).negated());
                self.conjunction(&neither)
            }
            // The last state of an interval has no step in it.
            Kind::States(_, test) if test.is_on_step() => Settled::NOWHERE,
            Kind::States(Which::All, _) => throughout(parts[0]),
            Kind::States(Which::None, _) => throughout(parts[0].negated()),
            Kind::States(Which::Some, _) => throughout(parts[0].negated()).negated(),
            _ => Settled::NOWHERE,
        };
        all.order.push(formula);
        all.settled.insert(formula.id(), settled);
        Ok(settled)
    }

    fn conjunction(&mut self, parts: &[Settled]) -> Settled {
        Settled {
            as_true: self.nodes.and(parts.iter().map(|part| part.as_true)),
            as_false: self.nodes.or(parts.iter().map(|part| part.as_false)),
        }
    }

    /// The demand on each subformula. One that several formulas share must serve them all.
    fn demands(&mut self, all: &Subformulas) -> HashMap<usize, Demand> {
        let mut demands = HashMap::default();
        for formula in all.order.iter().rev() {
            let own = *demands.entry(formula.id()).or_insert(Demand { states: NodeId::TRUE, is_negated: false });
            let Settled { as_true, as_false } = all.settled[&formula.id()];
            let open = [as_true, as_false].map(|settled| self.nodes.not(settled));
            // What a constant guard rules out, as `i > 0` may in a loop, counts nowhere.
            let states = if moves_away(formula) && own.states != NodeId::FALSE {
                NodeId::TRUE
            } else {
                self.nodes.and([own.states, open[0], open[1]])
            };
            for (index, part) in formula.parts().into_iter().enumerate() {
                let negates = matches!((formula.kind(), index), (Kind::Not(_) | Kind::Implies(..), 0));
                let unused = Demand { states: NodeId::FALSE, is_negated: own.is_negated != negates };
                let demand = demands.entry(part.id()).or_insert(unused);
                demand.states = self.nodes.or([demand.states, states]);
            }
        }
        demands
    }

    /// `atom`, which fails only where its value may count. Where it is excused it takes the value that is worse for the
    /// property, so that the search for vacuity finds that the guard is needed.
    fn on_demand(&mut self, atom: &Atom, demand: Demand) -> Result<Atom> {
        if demand.states == NodeId::TRUE {
            return Ok(atom.clone());
        }
        let Test { holds, fails } = self.nodes.system.atom(atom.id).test;
        let holds = self.nodes.ite(fails, NodeId::new(demand.is_negated.into()), holds);
        let fails = self.nodes.and([fails, demand.states]);
        let on_step =
            atom.on_step || self.nodes.system.support([fails])?.iter().any(|op| !matches!(op, Op::Current(_)));
        let id = self.ask(Test { holds, fails }, on_step)?;
        Ok(Atom { is_guarded: true, ..self.shown(id, atom.text.clone()) })
    }
}

/// Whether the parts of `formula` may read other states than those that it is about, which no guard outside reaches.
fn moves_away(formula: &Formula) -> bool {
    match formula.kind() {
        Kind::Modal(Modality { relation: Relation::B | Relation::E | Relation::D, inverse: false, .. }, _) => false,
        kind => {
            matches!(kind, Kind::Modal(..) | Kind::Unary(..) | Kind::Bounded(..) | Kind::Binary(..) | Kind::Paths(..))
        }
    }
}
