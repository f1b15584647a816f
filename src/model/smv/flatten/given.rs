//! The names of a counter system that is given as rules, so that its state tests are SMV's expressions.

use std::sync::Arc;

use super::counters::{Counters, Orders};
use super::flattener::{Flattener, Member};
use super::meaning::{Meaning, ScopeId, Sort, Typed, Uses};
use crate::base::{AtomId, HashMap, Result, Span, Stamp};
use crate::logic::Atom;
use crate::model::counters::{self, Machine};
use crate::model::system::{AtomDefinition, Domain, NodeId, Op, Test, VarId, Variable};
use crate::solver::arithmetic::Formula;
use crate::syntax::smv::Role;

impl Flattener {
    /// One with the variables of `machine`, which has no atoms yet, and with each rule as a test of steps.
    pub fn of_rules(machine: Machine, span: &Span) -> Result<Self> {
        let mut this = Self::empty(true);
        for counters::Declaration { name, sort } in &machine.variables {
            let mut order = Vec::new();
            let domain = match sort {
                counters::Sort::Boolean => Domain::Bool,
                &counters::Sort::Range(low, high) => Domain::Range(low, high),
                &counters::Sort::Word(word) => Domain::Word(word),
                counters::Sort::Natural | counters::Sort::Integer => Domain::Integer,
                counters::Sort::Enumeration(values) => {
                    order.extend(values.iter().map(|value| this.symbol_named(value.to_string())));
                    Domain::listing(order.clone())
                }
            };
            let variable = this.variable(Role::State, name.clone(), span, domain, order)?;
            this.name_in_main(name, variable);
        }
        let domain = Domain::Range(0, machine.rules.len() as i64);
        this.nodes.edit().inputs.push(Variable { name: machine.inputs[0].name.clone(), domain });
        let (taken, mut rules) = (this.nodes.variable(Op::Input(VarId::default())), HashMap::<_, Vec<_>>::default());
        let names = || machine.rules.iter().enumerate().filter_map(|(index, rule)| Some((index, rule.name.as_ref()?)));
        names().for_each(|(index, name)| rules.entry(name).or_default().push(index as i64));
        for (name, indices) in names().filter_map(|(_, name)| rules.remove_entry(name)) {
            let tests = Vec::from_iter(indices.into_iter().map(|it| this.nodes.with_constant(Op::Equal, taken, it)));
            let test = Typed::plain(this.nodes.or(tests), Sort::Bool);
            this.name_in_main(name, Typed { uses: Uses { input: true, next: false }, ..test });
        }
        drop(rules);
        this.counters = Some(Counters::given(machine, std::mem::take::<Orders>(&mut this.orders)));
        Ok(this)
    }

    /// Gives `name` a meaning, unless it has one.
    fn name_in_main(&mut self, name: &str, value: Typed) {
        let members = &mut self.scopes[ScopeId::default().index()].members;
        members.entry(name.into()).or_insert(Member::Known(Meaning::One(value)));
    }

    /// In a counter system, the atom that holds in the states that meet `holds`. It has no node, so it is for formulas
    /// that have no expression of SMV.
    pub fn given_atom(&mut self, holds: Formula, text: &str) -> Option<Atom> {
        let (machine, stamp) = (Arc::make_mut(&mut self.counters.as_mut()?.machine), Stamp::fresh());
        machine.atoms.push(counters::Test { holds, fault: None, on_step: false, stamp });
        let (id, test) = (AtomId::new(machine.atoms.len() - 1), Test { holds: NodeId::TRUE, fails: NodeId::FALSE });
        self.nodes.edit().atoms.push(AtomDefinition { test, on_step: false, stamp });
        Some(self.shown(id, text.into()))
    }
}
