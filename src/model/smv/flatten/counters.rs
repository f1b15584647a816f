//! A flattened model that has unbounded integers, as a counter system.

use std::sync::Arc;

use crate::base::{Error, HashMap, Result, Span, budget};
use crate::model::Value;
use crate::model::counters::{Declaration, Fault, Machine, Quantity, Reading, Rule, Sort, Test, Translation};
use crate::model::system::{self, AtomDefinition, Builder, Domain, NodeId, Op, System, VarId};
use crate::solver::arithmetic::{Formula, Int, Linear, Point, Variable};

/// The machine of a model, with an atom for each of the flattener's.
#[derive(Clone, Debug)]
pub struct Counters {
    pub machine: Arc<Machine>,
    layout: Arc<Layout>,
}

/// Which variable of the machine each of the system is.
#[derive(Debug)]
struct Layout {
    /// A machine with nothing but the variables.
    numbering: Machine,
    orders: Orders,
}

/// The values of each enumeration as they were declared, by the operator that reads it in the current state.
pub type Orders = HashMap<Op, Vec<i64>>;

impl Layout {
    /// A translation in which each variable is its `term`.
    fn translation<'a>(&'a self, system: &'a System, term: impl Fn(Variable) -> Linear + 'a) -> Translation<'a> {
        let read = move |id: NodeId| {
            let own = |variable: VarId| Variable::new(variable.index());
            let (variable, declared) = match system.node(id).op {
                op @ Op::Current(variable) => (own(variable), op),
                Op::Next(variable) => (self.numbering.next(own(variable)), Op::Current(variable)),
                op @ Op::Input(input) => (self.numbering.input(input.index()), op),
                op @ Op::Bound(level) => (self.numbering.bound(level.index()), op),
                _ => return None,
            };
            let order = self.orders.get(&declared);
            Some(order.map_or_else(|| Reading::Term(term(variable)), |order| Reading::Position(term(variable), order)))
        };
        Translation::new(system, self.numbering.bound(bound_levels(system)), read)
    }
}

fn bound_levels(system: &System) -> usize {
    let level = |node: &system::Node| if let Op::Bound(level) = node.op { level.index() + 1 } else { 0 };
    system.nodes.iter().map(level).max().unwrap_or(0)
}

/// `error`, at `span` unless it has a place.
pub(super) fn placed(error: Error, span: &Span) -> Error {
    match error {
        Error::Input(diagnostic) if diagnostic.span.is_none() => Error::at(span, diagnostic.message),
        error => error,
    }
}

impl Counters {
    /// For a `machine` whose variables a system has too, in the same order.
    pub fn given(machine: Machine, orders: Orders) -> Self {
        let numbering = Machine::declaring(machine.variables.clone(), machine.inputs.clone());
        Self { machine: Arc::new(machine), layout: Arc::new(Layout { numbering, orders }) }
    }

    /// The machine of the system that `nodes` has. Its one rule is the step as it was written.
    pub fn of(nodes: &mut Builder, orders: Orders) -> Result<Self> {
        let system = nodes.system.clone();
        let declare = |variables: &[system::Variable], read: fn(VarId) -> Op| {
            let declaration = |(index, system::Variable { name, domain }): (usize, &system::Variable)| {
                let listed = orders.get(&read(VarId::new(index))).into_iter().flatten();
                let sort = match *domain {
                    Domain::Bool => Sort::Boolean,
                    Domain::Range(low, high) => Sort::Range(low, high),
                    Domain::Enum(_) => Sort::Enumeration(listed.map(|&value| system.scalar(value)).collect()),
                    Domain::Word(word) => Sort::Word(word),
                    Domain::Integer => Sort::Integer,
                };
                Declaration { name: name.clone(), sort }
            };
            variables.iter().enumerate().map(declaration).collect()
        };
        let mut machine =
            Machine::declaring(declare(&system.variables, Op::Current), declare(&system.inputs, Op::Input));
        let this = Self::given(machine.clone(), orders);
        let guard;
        (machine.initial, machine.initial_fault) = this.meaning(nodes, &system.initial)?;
        (guard, machine.step_fault) = this.meaning(nodes, &system.step)?;
        machine.rules.push(Rule { name: None, guard, updates: machine.current().map(|it| (it, None)).collect() });
        Ok(Self { machine: Arc::new(machine), ..this })
    }

    /// Where `rules` are met, and where they are faulty.
    fn meaning(&self, nodes: &mut Builder, rules: &[system::Rule]) -> Result<(Formula, Option<Fault>)> {
        let fails = nodes.or(rules.iter().map(|rule| rule.test.fails));
        let (mut translation, mut passed) = (self.layout.translation(&nodes.system, Linear::from), Vec::new());
        for rule in rules {
            let both =
                translation.formula(rule.test.holds).and_then(|it| Ok(it | translation.formula(rule.test.fails)?));
            passed.push(both.map_err(|error| placed(error, &nodes.system.origins[rule.origin]))?);
        }
        let (passed, failed) = (Formula::all(passed), translation.formula(fails)?);
        // Most faults, such as a gap in a `case` over an enumeration, cannot happen for any values.
        let possible = &passed & &failed & self.machine.sorts_of((&passed & &failed).variables());
        if budget::within(budget::tuning().impossible_fault_work, || possible.is_empty())? == Some(true) {
            let holds = rules.iter().map(|rule| translation.formula(rule.test.holds));
            return Ok((Formula::all(holds.collect::<Result<Vec<_>>>()?), None));
        }
        Ok((&passed & !&failed, self.fault(&nodes.system, fails, passed & failed)))
    }

    /// What goes wrong by the node `fails`, `when` that is.
    fn fault(&self, system: &Arc<System>, fails: NodeId, when: Formula) -> Option<Fault> {
        (when.as_constant() != Some(false)).then(|| {
            let (system, layout) = (system.clone(), self.layout.clone());
            let complaint = move |point: &Point| {
                let mut translation = layout.translation(&system, |variable| (&point[variable]).into());
                system.complaint(fails, |id| translation.value(id).unwrap_or(Value::Bool(false)))
            };
            Fault { when, complaint: Arc::new(complaint) }
        })
    }

    /// Adds the system's next atom.
    pub fn add_atom(
        &mut self,
        system: &Arc<System>,
        AtomDefinition { test, on_step, stamp }: AtomDefinition,
    ) -> Result<()> {
        let mut translation = self.layout.translation(system, Linear::from);
        let (holds, fails) = (translation.formula(test.holds)?, translation.formula(test.fails)?);
        let test = Test { holds, fault: self.fault(system, test.fails, fails), on_step, stamp };
        let machine = Arc::make_mut(&mut self.machine);
        machine.atoms.push(test);
        machine.bound_levels = bound_levels(system);
        Ok(())
    }

    /// Adds the integer at `id` to the machine's numbers, and gives its place among them.
    pub fn add_number(&mut self, system: &System, id: NodeId) -> Result<usize> {
        let mut translation = self.layout.translation(system, Linear::from);
        let equals = translation.equation(id, self.machine.result().into())?;
        let numbers = &mut Arc::make_mut(&mut self.machine).numbers;
        numbers.push(Quantity { linear: translation.linear(id)?, equals });
        Ok(numbers.len() - 1)
    }

    /// The value of a node where each variable has its `value`, unless `fails` holds there.
    pub fn value(&self, system: &System, id: NodeId, fails: NodeId, value: impl Fn(Variable) -> Int) -> Option<Value> {
        let mut translation = self.layout.translation(system, |variable| value(variable).into());
        (translation.value(fails).ok()? == Value::Bool(false)).then(|| translation.value(id).ok())?
    }
}
