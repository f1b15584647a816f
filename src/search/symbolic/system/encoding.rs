//! The rules and atoms of a system as diagrams.

use std::sync::Arc;

use super::layout::{Layout, declared, flattened};
use super::{order, order_file};
use crate::base::{AtomId, Error, Result, Source, State, Valuation};
use crate::model::system::{Domain, Op, System, VarId};
use crate::search::symbolic::encoding::{AtomSets, Encoding, Minterm};
use crate::search::symbolic::partition::Partition;
use crate::search::symbolic::partitioning::{self, Conjunct, Selector};
use crate::solver::bdd::{Bdd, Bit, Manager};
use crate::solver::blast::Blaster;

/// Steps are not split by a variable with more values.
const MOST_PARTITIONS: u64 = 256;

/// Turns the expressions of a system into diagrams.
type Circuit<'a> = Blaster<'a, Manager, &'a Layout>;

/// A system with bits for its variables.
pub struct SystemEncoding {
    pub system: Arc<System>,
    pub layout: Layout,
    pub manager: Manager,
}

/// What a list of rules allows. A rule that goes wrong allows everything there.
pub struct Encoded<T> {
    pub allowed: T,
    /// Some rule goes wrong where one of these holds.
    pub faults: Vec<Bdd>,
}

impl SystemEncoding {
    /// `order` is the text of a variable order file.
    pub fn new(system: &Arc<System>, order: Option<&Source>) -> Result<Self> {
        let layout = Layout::new(system);
        let mut blocks = order::structural(system, &layout)?;
        if let Some(file) = order.or(system.order.as_ref()) {
            blocks = order_file::read(file, system, &layout, blocks)?;
        }
        Ok(Self { system: system.clone(), layout, manager: Manager::new(blocks) })
    }

    pub fn circuit(&self) -> Circuit<'_> {
        Blaster::new(&self.system, self.manager.clone(), &self.layout)
    }

    /// Where the bits of each variable are a code of its domain.
    pub fn valuations(&self) -> Result<Bdd> {
        let valid = (0..self.system.variables.len()).map(|id| self.circuit().valid(Op::Current(VarId::new(id))));
        self.manager.all_of(&valid.collect::<Result<Vec<_>>>()?)
    }

    /// The initial states.
    pub fn initial(&self, circuit: &mut Circuit) -> Result<Encoded<Bdd>> {
        let (mut simple, mut invariants, mut faults) = (vec![self.valuations()?], Vec::new(), Vec::new());
        for rule in &self.system.initial {
            let fails = circuit.truth(rule.test.fails)?;
            for part in self.system.conjuncts(rule) {
                if rule.always { &mut invariants } else { &mut simple }.push(circuit.truth(part)?.or(&fails)?);
            }
            faults.push(fails);
        }
        // The rules about every state come last: most variables start at one value, which keeps these products small.
        let allowed = invariants.iter().try_fold(self.manager.all_of(&simple)?, |so_far, rule| so_far.and(rule))?;
        Ok(Encoded { allowed, faults })
    }

    /// The steps.
    pub fn partitions(&self, mut circuit: Circuit) -> Result<Encoded<Vec<Partition>>> {
        let (system, everywhere) = (&self.system, self.manager.constant(true));
        let (mut conjuncts, mut faults) = (Vec::new(), Vec::new());
        let mut add = |relation: Bdd, assigns: &[Bit], valid: &Bdd| {
            Conjunct::new(relation, assigns, valid.clone()).map(|conjunct| conjuncts.push(conjunct))
        };
        let mut is_free = vec![true; self.layout.bits.len()];
        for rule in &system.step {
            let fails = circuit.truth(rule.test.fails)?;
            let Some(id) = rule.assigns else {
                for part in system.conjuncts(rule) {
                    add(circuit.truth(part)?.or(&fails)?, &[], &everywhere)?;
                }
                faults.push(fails);
                continue;
            };
            let bits = &self.layout.bits[id.index()];
            is_free[id.index()] = false;
            if let (Domain::Word(_), Some(value)) = (&system.variables[id.index()].domain, rule.value) {
                // The digits of a word may be far easier one by one, as when it is shifted.
                let value = circuit.number(value)?;
                for (digit, &bit) in bits.iter().enumerate() {
                    add(self.manager.var(bit.next())?.iff(value.digit(digit))?.or(&fails)?, &[bit], &everywhere)?;
                }
            } else {
                let relation = circuit.truth(rule.test.holds)?.or(&fails)?.and(&circuit.valid(Op::Next(id))?)?;
                add(relation, bits, &circuit.valid(Op::Current(id))?)?;
            }
            faults.push(fails);
        }
        let mut selectors = Vec::new();
        for (position, variable) in declared(system).enumerate() {
            let (reader, last_code) = (self.layout.reader(position), variable.domain.last_code());
            if is_free[position] {
                add(
                    circuit.valid(if let Op::Current(id) = reader { Op::Next(id) } else { reader })?,
                    &[],
                    &everywhere,
                )?;
            }
            // A Boolean that the model assigns seldom says who moves, and trying each would be slow.
            if (if is_free[position] { 1 } else { 2 }..MOST_PARTITIONS).contains(&last_code) {
                let is_input = matches!(reader, Op::Input(_));
                selectors.push(Selector { bits: self.layout.bits[position].clone(), last_code, is_input });
            }
        }
        drop(circuit);

        // Clusters are made of neighbours, so those that change nearby bits come together.
        let depths = self.manager.depths();
        conjuncts.sort_by_cached_key(|conjunct| {
            let support = conjunct.cluster.support.iter().map(|var| (var.is_next(), depths[var.index()]));
            conjunct.assigns.first().map(|bit| depths[bit.next().index()]).or(support.max().map(|(_, depth)| depth))
        });
        let inputs: Arc<[Bit]> = flattened(self.layout.inputs()).into();
        let bits = flattened(self.layout.variables());
        Ok(Encoded {
            allowed: partitioning::partitions(&self.manager, &conjuncts, &selectors, &bits, &inputs)?,
            faults,
        })
    }

    pub fn valuation(&self, minterm: &Minterm) -> Valuation {
        let variables = self.system.variables.iter().zip(self.layout.variables());
        variables.map(|(variable, bits)| variable.domain.value(minterm.number(bits))).collect()
    }
}

impl Encoding for SystemEncoding {
    fn atom(&self, atom: AtomId) -> Result<AtomSets> {
        let (question, mut circuit) = (self.system.atom(atom), self.circuit());
        if question.on_step {
            return Err(Error::internal("an atom about steps was asked of states"));
        }
        Ok(AtomSets {
            holds: circuit.truth(question.test.holds)?,
            fails: vec![(atom, circuit.truth(question.test.fails)?)],
        })
    }

    fn labelled(&self, atoms: &[AtomId], labels: &[Bit]) -> Result<AtomSets> {
        let (mut circuit, mut parts, mut fails) = (self.circuit(), Vec::new(), Vec::new());
        for (&atom, label) in atoms.iter().zip(labels) {
            let test = self.system.atom(atom).test;
            parts.push(circuit.truth(test.holds)?.iff(&self.manager.var(label.now())?)?);
            fails.push((atom, circuit.truth(test.fails)?));
        }
        Ok(AtomSets { holds: self.manager.all_of(&parts)?, fails })
    }

    fn fault(&self, atom: AtomId, path: &[Minterm]) -> Error {
        self.system.atom_fault(atom, path.iter().map(|minterm| self.valuation(minterm)).collect())
    }

    fn describe(&self, minterm: &Minterm) -> State {
        State::new(self.valuation(minterm))
    }

    fn find(&self, state: &State) -> Option<Minterm> {
        let codes =
            self.system.variables.iter().zip(state.numbers()).map(|(variable, &value)| variable.domain.code(value));
        let codes: Vec<u64> = codes.collect::<Option<_>>()?;
        Some(Minterm::of_numbers(self.layout.variables().iter().map(Vec::as_slice).zip(codes)))
    }
}
