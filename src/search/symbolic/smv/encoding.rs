//! The rules and atoms of an SMV system as diagrams.

use std::sync::Arc;

use super::layout::{Layout, declared, flattened};
use super::{order, order_file};
use crate::base::{AtomId, Error, Result, Source, State, Valuation};
use crate::model::system::{Domain, NodeId, Op, Rule, System, VarId};
use crate::search::symbolic::clusters::Cluster;
use crate::search::symbolic::moves::Move;
use crate::search::symbolic::partition::{self, Conjunct, Selector};
use crate::search::symbolic::space::{Coding, Point, Truth};
use crate::solver::bdd::{Bdd, Bit, Manager};
use crate::solver::blast::Blaster;

/// Steps are not split by a variable with more values.
const MAX_MOVES: u64 = 256;

/// Turns the expressions of a system into diagrams.
type Circuit<'a> = Blaster<'a, Manager, &'a Layout>;

/// A system with bits for its variables.
pub struct Encoding {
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

impl Encoding {
    /// `order` is the text of a variable order file.
    pub fn new(system: &Arc<System>, order: Option<&Source>) -> Result<Self> {
        let layout = Layout::new(system);
        let mut blocks = order::structural(system, &layout)?;
        if let Some(file) = order {
            blocks = order_file::read(file, system, &layout, blocks)?;
        }
        Ok(Self { system: system.clone(), layout, manager: Manager::new(blocks) })
    }

    pub fn circuit(&self) -> Circuit<'_> {
        Blaster::new(&self.system, self.manager.clone(), &self.layout)
    }

    /// Where the bits of each variable spell a value.
    pub fn valuations(&self) -> Result<Bdd> {
        let valid = (0..self.system.variables.len()).map(|id| self.circuit().valid(Op::Current(VarId::new(id))));
        self.manager.all_of(&valid.collect::<Result<Vec<_>>>()?)
    }

    /// The initial states.
    pub fn initial(&self, circuit: &mut Circuit) -> Result<Encoded<Bdd>> {
        let (mut simple, mut tangled, mut faults) = (vec![self.valuations()?], Vec::new(), Vec::new());
        for rule in &self.system.initial {
            let fails = circuit.truth(rule.test.fails)?;
            for part in self.parts(rule) {
                if rule.always { &mut tangled } else { &mut simple }.push(circuit.truth(part)?.or(&fails)?);
            }
            faults.push(fails);
        }
        // Most variables start at one value, which leaves little of the rules about every state.
        let allowed = tangled.iter().try_fold(self.manager.all_of(&simple)?, |so_far, rule| so_far.and(rule))?;
        Ok(Encoded { allowed, faults })
    }

    /// The nodes whose conjunction is what `rule` asks.
    fn parts(&self, rule: &Rule) -> Vec<NodeId> {
        let (mut parts, mut pending) = (Vec::new(), vec![rule.test.holds]);
        while let Some(id) = pending.pop() {
            match self.system.node(id) {
                node if node.op == Op::And && rule.assigns.is_none() => pending.extend(node.operands.iter().rev()),
                _ => parts.push(id),
            }
        }
        parts
    }

    /// The steps.
    pub fn moves(&self, mut circuit: Circuit) -> Result<Encoded<Vec<Move>>> {
        let (system, everywhere) = (&self.system, self.manager.constant(true));
        let (mut conjuncts, mut faults) = (Vec::new(), Vec::new());
        let mut add = |relation: Bdd, assigns: &[Bit], valid: &Bdd| {
            conjuncts.push(Conjunct {
                cluster: Cluster::new(relation),
                assigns: assigns.to_vec(),
                valid: valid.clone(),
            });
        };
        let mut is_free = vec![true; self.layout.bits.len()];
        for rule in &system.step {
            let fails = circuit.truth(rule.test.fails)?;
            let Some(id) = rule.assigns else {
                for part in self.parts(rule) {
                    add(circuit.truth(part)?.or(&fails)?, &[], &everywhere);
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
                    add(self.manager.var(bit.next())?.iff(value.digit(digit))?.or(&fails)?, &[bit], &everywhere);
                }
            } else {
                let relation = circuit.truth(rule.test.holds)?.or(&fails)?.and(&circuit.valid(Op::Next(id))?)?;
                add(relation, bits, &circuit.valid(Op::Current(id))?);
            }
            faults.push(fails);
        }
        let mut selectors = Vec::new();
        for (position, variable) in declared(system).enumerate() {
            let (reader, last_code) = (self.layout.reader(position), variable.domain.last_code());
            if is_free[position] {
                add(circuit.valid(if let Op::Current(id) = reader { Op::Next(id) } else { reader })?, &[], &everywhere);
            }
            // A flag that the model sets itself is hardly a program counter.
            if (if is_free[position] { 1 } else { 2 }..MAX_MOVES).contains(&last_code) {
                let is_input = matches!(reader, Op::Input(_));
                selectors.push(Selector { bits: self.layout.bits[position].clone(), last_code, is_input });
            }
        }
        drop(circuit);

        // Clusters are made of neighbours, so those that change nearby bits come together.
        let levels = self.manager.depths();
        conjuncts.sort_by_cached_key(|conjunct| {
            let support = conjunct.cluster.support.iter().map(|var| (var.is_next(), levels[var.index()]));
            conjunct.assigns.first().map(|bit| levels[bit.next().index()]).or(support.max().map(|(_, level)| level))
        });
        let inputs: Arc<[Bit]> = flattened(self.layout.inputs()).into();
        let bits = flattened(self.layout.variables());
        Ok(Encoded { allowed: partition::moves(&self.manager, &conjuncts, &selectors, &bits, &inputs)?, faults })
    }

    pub fn valuation(&self, point: &Point) -> Valuation {
        let variables = self.system.variables.iter().zip(self.layout.variables());
        variables.map(|(variable, bits)| variable.domain.value(point.number(bits))).collect()
    }
}

impl Coding for Encoding {
    fn atom(&self, atom: AtomId) -> Result<Truth> {
        let (question, mut circuit) = (self.system.atom(atom), self.circuit());
        if question.on_step {
            return Err(Error::internal("an atom about steps was asked of states"));
        }
        Ok(Truth {
            holds: circuit.truth(question.test.holds)?,
            fails: vec![(atom, circuit.truth(question.test.fails)?)],
        })
    }

    fn labelled(&self, atoms: &[AtomId], labels: &[Bit]) -> Result<Truth> {
        let (mut circuit, mut parts, mut fails) = (self.circuit(), Vec::new(), Vec::new());
        for (&atom, label) in atoms.iter().zip(labels) {
            let test = self.system.atom(atom).test;
            parts.push(circuit.truth(test.holds)?.iff(&self.manager.var(label.now())?)?);
            fails.push((atom, circuit.truth(test.fails)?));
        }
        Ok(Truth { holds: self.manager.all_of(&parts)?, fails })
    }

    fn fault(&self, atom: AtomId, path: &[Point]) -> Error {
        self.system.atom_fault(atom, path.iter().map(|point| self.valuation(point)).collect())
    }

    fn describe(&self, point: &Point) -> State {
        State::Valuation(self.valuation(point))
    }

    fn find(&self, state: &State) -> Option<Point> {
        let State::Valuation(values) = state else { return None };
        let codes = self.system.variables.iter().zip(values).map(|(variable, &value)| variable.domain.code(value));
        let codes: Vec<u64> = codes.collect::<Option<_>>()?;
        Some(Point::spelling(self.layout.variables().iter().map(Vec::as_slice).zip(codes)))
    }
}
