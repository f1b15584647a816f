//! Two models side by side, over one set of variables, with the names by which they are compared.

use std::sync::Arc;

use crate::base::{Error, HashMap, Instant, Result, State};
use crate::model::system::{
    AtomDefinition, Builder, Domain, FIRST_SYMBOL, NodeId, Op, Rule, System, Test, Type, VarId, Variable,
};
use crate::model::{Definition, Form, Model, Value, with_owners};

/// A concrete model and an abstract one, in that order wherever there are two of a thing.
pub struct Pair {
    /// The variables of both, and the rules of both with the equalities of the shared names. It tells which variables
    /// belong near each other.
    pub both: Arc<System>,
    /// The same variables, with the rules of one model. The other starts anywhere and stands still. The one atom goes
    /// wrong where a shared name does.
    pub moving: [Arc<System>; 2],
    /// How many variables the concrete model has. They come first.
    pub concrete_variables: usize,
    /// What is compared.
    pub shared: Vec<Shared>,
    /// The names that both have, but that speak of steps in one.
    pub uncompared: Vec<String>,
    /// The value in the abstract model of each symbolic constant that it has.
    abstract_symbols: HashMap<i64, i64>,
}

/// A name that both models have.
pub struct Shared {
    /// The name.
    pub name: String,
    /// What it stands for in each.
    pub values: [NodeId; 2],
    /// Where the two are equal.
    pub equality: NodeId,
}

impl Pair {
    /// Fails if the `models` share no name but those that are `ignored`, or one with types that cannot be compared.
    pub fn new(models: [&Model; 2], ignored: &[String]) -> Result<Self> {
        let mut nodes = Builder::new(Arc::default());
        let sides = [Side::add(&mut nodes, models[0])?, Side::add(&mut nodes, models[1])?];
        let theirs = HashMap::from_iter(sides[1].names.iter().map(|definition| (&definition.name, definition)));
        let mut common = Vec::from_iter(sides[0].names.iter().filter_map(|ours| Some([ours, theirs.get(&ours.name)?])));
        let names = Vec::from_iter(common.iter().flat_map(|[ours, _]| with_owners(&ours.name)));
        if let Some(name) = ignored.iter().find(|name| !names.contains(&name.as_str())) {
            let error = Error::input(format!("`{name}` cannot be ignored, as the models do not share it"));
            return Err(error.suggesting(name, names));
        }
        common.retain(|[ours, _]| !with_owners(&ours.name).any(|owner| ignored.iter().any(|name| name == owner)));
        let (of_steps, of_states): (Vec<_>, Vec<_>) = common.into_iter().partition(|it| it.iter().any(|it| it.on_step));
        if of_states.is_empty() {
            return Err(Error::input("the models share no name to be compared by").with_help(
                "give a variable, a `DEFINE` or a proposition the same name in both; inputs are not compared",
            ));
        }
        let shared = of_states.iter().map(|&both| Shared::new(&mut nodes, both)).collect::<Result<Vec<_>>>()?;
        let fails = [0, 1].map(|side| nodes.or(of_states.iter().map(|both| both[side].fails)));
        let frames =
            sides.each_ref().map(|side| Vec::from_iter(side.variables.iter().map(|&it| frame(&mut nodes, it))));
        let moving = [0, 1].map(|side| {
            let test = Test { holds: NodeId::TRUE, fails: fails[side] };
            Arc::new(System {
                initial: sides[side].initial.clone(),
                step: [&frames[1 - side][..], &sides[side].step].concat(),
                atoms: vec![AtomDefinition { test, on_step: false, stamp: Default::default() }],
                ..System::clone(&nodes.system)
            })
        });
        let rules = sides.iter().flat_map(|side| side.step.iter().copied());
        nodes.edit().step = rules.chain(shared.iter().map(|it| Rule::constraint(it.equality))).collect();
        Ok(Self {
            both: nodes.system,
            moving,
            concrete_variables: sides[0].variables.len(),
            shared,
            uncompared: of_steps.iter().map(|[ours, _]| ours.name.clone()).collect(),
            abstract_symbols: sides[1].symbols.iter().copied().zip(FIRST_SYMBOL..).collect(),
        })
    }

    /// The part of `state` that is a state of the model at `side`.
    pub fn state_of(&self, side: usize, state: &State) -> State {
        let (concrete, rest) = state.numbers().split_at(self.concrete_variables);
        let own = |(variable, value): (&Variable, &i64)| match variable.domain {
            Domain::Enum(_) => *self.abstract_symbols.get(value).unwrap_or(value),
            _ => *value,
        };
        let rest = self.both.variables[self.concrete_variables..].iter().zip(rest).map(own);
        State::new(if side == 0 { concrete.into() } else { rest.collect() })
    }

    /// The shared name at `index`, with the value that the concrete model gives it in `state`.
    pub fn reading(&self, index: usize, state: &State) -> (String, Value) {
        let Shared { name, values: [node, _], .. } = &self.shared[index];
        let value = self.both.value_at(*node, NodeId::FALSE, Instant { state, step: None }).unwrap_or_default();
        (name.clone(), self.both.show_as(self.both.node(*node).ty, value))
    }
}

impl Shared {
    fn new(nodes: &mut Builder, [ours, theirs]: [&Definition; 2]) -> Result<Self> {
        let types = [ours, theirs].map(|definition| nodes.node(definition.value).ty);
        let is_comparable = match types {
            [Type::Scalar(a, b), Type::Scalar(c, d)] => a.max(c) < FIRST_SYMBOL || b.min(d) >= FIRST_SYMBOL,
            [ours, theirs] => ours == theirs,
        };
        if !is_comparable {
            let (name, [here, there]) = (&ours.name, types.map(described));
            return Err(Error::input(format!(
                "`{name}` is {here} in the concrete model, and {there} in the abstract one"
            ))
            .with_help(format!("rename one of them, or leave it out with `--ignore {name}`")));
        }
        let equality = nodes.binary(Op::Equal, ours.value, theirs.value);
        Ok(Self { name: ours.name.clone(), values: [ours.value, theirs.value], equality })
    }
}

fn described(ty: Type) -> String {
    match ty {
        Type::Bool => "a Boolean".into(),
        Type::Scalar(_, ..FIRST_SYMBOL) | Type::Integer => "an integer".into(),
        Type::Scalar(..) => "an enumeration".into(),
        Type::Word(word) => format!("{} word[{}]", if word.signed { "a signed" } else { "an unsigned" }, word.width),
    }
}

/// The assignment that keeps `variable` as it is.
fn frame(nodes: &mut Builder, variable: VarId) -> Rule {
    let value = nodes.variable(Op::Current(variable));
    nodes.assignment(Op::Next, variable, value)
}

/// One model, among the variables and nodes of both.
struct Side {
    variables: Vec<VarId>,
    initial: Vec<Rule>,
    step: Vec<Rule>,
    names: Vec<Definition>,
    /// The value of each of its symbolic constants.
    symbols: Vec<i64>,
}

impl Side {
    fn add(nodes: &mut Builder, model: &Model) -> Result<Self> {
        let system = match model.dynamics().form() {
            Some(Form::System(system)) => system,
            Some(Form::Graph(kripke)) => {
                let mut system = Arc::unwrap_or_clone(kripke.to_system()?);
                // Namesakes get their digits interleaved, but the numbers of two listings have nothing in common.
                system.variables[0].name = format!("state {}", nodes.system.variables.len());
                let names = kripke.propositions().zip(&system.atoms);
                let names = names.map(|(name, atom)| Definition::of_state(name, atom.test.holds)).collect();
                return Self::copy(nodes, &system, names);
            }
            _ => {
                return Err(Error::input(
                    "only Kripke structures, circuits and SMV models with bounded variables can be compared",
                ));
            }
        };
        let (mut own, mut names) = (Builder::new(system.clone()), Vec::new());
        for (variable, id) in system.variables.iter().zip((0..).map(VarId::new)) {
            names.push(Definition::of_state(&variable.name, own.variable(Op::Current(id))));
        }
        for (input, id) in system.inputs.iter().zip((0..).map(VarId::new)) {
            names.push(Definition { on_step: true, ..Definition::of_state(&input.name, own.variable(Op::Input(id))) });
        }
        names.extend(model.0.definitions());
        Self::copy(nodes, &own.system, names)
    }

    fn copy(nodes: &mut Builder, system: &System, names: Vec<Definition>) -> Result<Self> {
        let both = nodes.edit();
        let (variables, inputs) = (both.variables.len(), both.inputs.len());
        let (faults, origins) = (both.faults.len(), both.origins.len());
        let known = HashMap::<String, i64>::from_iter(both.symbols.iter().cloned().zip(FIRST_SYMBOL..));
        let symbols = Vec::from_iter(system.symbols.iter().map(|name| {
            known.get(name).copied().unwrap_or_else(|| {
                both.symbols.push(name.clone());
                FIRST_SYMBOL + both.symbols.len() as i64 - 1
            })
        }));
        let scalar = |value: i64| usize::try_from(value - FIRST_SYMBOL).map_or(value, |index| symbols[index]);
        let declared = |variable: &Variable| {
            let mut variable = variable.clone();
            if let Domain::Enum(values) = &mut variable.domain {
                values.iter_mut().for_each(|value| *value = scalar(*value));
                values.sort_unstable();
            }
            variable
        };
        both.variables.extend(system.variables.iter().map(declared));
        both.inputs.extend(system.inputs.iter().map(declared));
        both.faults.extend_from_slice(&system.faults);
        both.origins.extend_from_slice(&system.origins);

        let moved = |variable: VarId| VarId::new(variables + variable.index());
        let copies = nodes.import(system, (0..system.nodes.len()).map(NodeId::new), |op, ty| match (op, ty) {
            (Op::Const(value), Type::Scalar(..)) => Op::Const(scalar(value)),
            (Op::Current(variable), _) => Op::Current(moved(variable)),
            (Op::Next(variable), _) => Op::Next(moved(variable)),
            (Op::Input(input), _) => Op::Input(VarId::new(inputs + input.index())),
            (Op::Fault(fault), _) => Op::Fault(faults + fault),
            _ => op,
        })?;
        let [initial, step] = [&system.initial, &system.step].map(|rules| {
            rules.iter().map(|rule| Rule { origin: origins + rule.origin, ..rule.copied(&copies, moved) }).collect()
        });
        let copy = |name: Definition| Definition { value: copies[&name.value], fails: copies[&name.fails], ..name };
        let variables = (0..system.variables.len()).map(VarId::new).map(moved).collect();
        Ok(Self { variables, initial, step, names: names.into_iter().map(copy).collect(), symbols })
    }
}
