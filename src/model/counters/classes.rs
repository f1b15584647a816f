//! The classes of counter systems for which some questions are always decided.

use std::fmt;

use super::control::{Control, Edge};
use super::machine::Machine;
use crate::base::{HashSet, Result};
use crate::solver::arithmetic::{Formula, Node};

/// A class of models that may have infinitely many states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// It has finitely many reachable states.
    Finite,
    /// It is a Petri net, perhaps with locations, transfers and resets.
    Transfer,
    /// It is one with no transfers or resets.
    Vass,
    /// It is additive, and each location is on at most one simple cycle of rules.
    Flat,
    /// It is additive, with one counter, which guards compare with constants only.
    OneCounter,
    /// It only adds constants to its counters.
    Additive,
    /// Its states are words, of which rules rewrite the front: it is a pushdown system.
    Prefix,
    /// Its states are words, and each step replaces symbols where they are, one for one.
    SameLength,
    /// Its states are terms, and no rule has a variable.
    Ground,
}

impl Class {
    /// Those that the rules of `machine` show it to be in.
    pub(crate) fn of_rules(machine: &Machine) -> Result<Vec<Self>> {
        let control = Control::new(machine, &[])?;
        let all = [Self::Transfer, Self::Vass, Self::Flat, Self::OneCounter, Self::Additive].into_iter();
        all.filter_map(|class| control.is(machine, class).map(|is| is.then_some(class)).transpose()).collect()
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Finite => "finite",
            Self::Transfer => "transfer",
            Self::Vass => "vass",
            Self::Flat => "flat",
            Self::OneCounter => "one-counter",
            Self::Additive => "additive",
            Self::Prefix => "prefix",
            Self::SameLength => "same-length",
            Self::Ground => "ground",
        })
    }
}

impl Control {
    /// Whether the rules and the initial states show that `machine` is in `class`.
    pub fn is(&self, machine: &Machine, class: Class) -> Result<bool> {
        let is_additive = || self.edges.iter().all(|edge| edge.effect().is_some());
        let is_comparison = |atom: &Formula| !matches!(atom.node(), Node::Divides(..));
        Ok(match class {
            Class::Prefix | Class::SameLength | Class::Ground => false,
            Class::Finite => machine.counters().next().is_none(),
            Class::Transfer => self.is_monotone(machine) && self.edges.iter().all(Edge::only_moves),
            Class::Vass => is_additive() && self.is_monotone(machine),
            Class::Flat => is_additive() && self.joined().has_disjoint_cycles()?,
            Class::OneCounter => {
                machine.counters().count() == 1
                    && is_additive()
                    && self.edges.iter().all(|edge| edge.guard.atoms().all(is_comparison))
            }
            Class::Additive => is_additive(),
        })
    }

    /// Whether each edge has [`Edge::needs`], and each counter starts at a natural number, or at any from one up.
    pub fn is_monotone(&self, machine: &Machine) -> bool {
        let starts_as_net = |start: &Formula| {
            let mut natural = HashSet::default();
            start.conjuncts().iter().all(|part| match part.node() {
                Node::Zero(term) | Node::NonNegative(term) if let [(counter, factor)] = term.terms() => {
                    natural.extend((!term.constant().is_positive()).then_some(*counter));
                    factor.is_one()
                }
                _ => false,
            }) && machine.counters().all(|counter| natural.contains(&counter))
        };
        self.edges.iter().all(|edge| edge.needs().is_some())
            && self.locations.iter().flat_map(|location| location.initial.disjuncts()).all(starts_as_net)
    }

    fn has_disjoint_cycles(&self) -> Result<bool> {
        let mut component = vec![0; self.locations.len()];
        for (index, members) in self.components()?.into_iter().enumerate() {
            members.into_iter().for_each(|member| component[member] = index);
        }
        let stays = |edge: &&Edge| component[edge.from] == component[edge.to];
        Ok(self.locations.iter().all(|location| self.edges[location.edges.clone()].iter().filter(stays).count() <= 1))
    }
}

impl Edge {
    /// Whether what each counter holds goes to one counter at most.
    fn only_moves(&self) -> bool {
        let mut sources = HashSet::default();
        self.updates.iter().flat_map(|update| &update.1).flat_map(|term| term.terms()).all(|(source, factor)| {
            factor.is_one() && sources.insert(source) && self.updates.iter().any(|update| update.0 == *source)
        })
    }
}
