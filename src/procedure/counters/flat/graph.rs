//! The locations of a flat machine, the schemas that start at each, and the tests of their states.

use std::cell::OnceCell;

use super::super::acceleration::at_each_turn;
use super::schema::{Schema, Site, Stretch, Turns};
use crate::base::{Result, Stop, budget};
use crate::logic::{self, Atom, Kind};
use crate::model::counters::{Control, Machine};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Variable};

/// The variables that the flat procedure adds to a machine's. The numbers of turns come after them.
#[derive(Clone, Copy)]
pub enum Spare {
    /// The turn of a position, or of the start of an interval.
    Turn,
    /// The turn of the end of an interval.
    End,
    /// Those of positions that are quantified over.
    Outer,
    Inner,
    Count,
    Loops,
}

/// Which runs are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The finite ones.
    Anywhere,
    /// The infinite ones.
    Never,
    /// Those too that stay at a dead end.
    AtRest,
}

/// A flat machine.
pub struct Graph<'m> {
    pub machine: &'m Machine,
    pub control: &'m Control,
    /// The edge from each location that stays on its cycle.
    onward: Vec<Option<usize>>,
    dead_ends: OnceCell<Formula>,
}

/// The start of a schema, with the state that it has come to.
#[derive(Clone)]
struct Prefix {
    schema: Schema,
    location: usize,
    state: Vec<Linear>,
    time: Linear,
}

/// `formula`, which is about the state variables, in `state`.
pub fn in_state(formula: &Formula, state: &[Linear]) -> Formula {
    formula.substitute(|it| state.get(it.index()).cloned())
}

/// The truth of a connective, by that of its `parts`.
pub fn connect(formula: &logic::Formula, mut parts: Vec<Formula>) -> Formula {
    match formula.kind() {
        Kind::Const(value) => Formula::constant(*value),
        Kind::Not(_) => !&parts[0],
        Kind::And(_) => Formula::all(parts),
        Kind::Or(_) => Formula::any(parts),
        Kind::Implies(..) => parts[0].implies(&parts[1]),
        Kind::Iff(..) => parts[0].iff(&parts[1]),
        _ => parts.swap_remove(0),
    }
}

impl<'m> Graph<'m> {
    /// `control` must be flat.
    pub fn new(machine: &'m Machine, control: &'m Control) -> Result<Self> {
        let mut component = vec![0; control.locations.len()];
        for (number, members) in control.components()?.into_iter().enumerate() {
            members.into_iter().for_each(|location| component[location] = number);
        }
        let stays = |&edge: &usize| component[control.edges[edge].from] == component[control.edges[edge].to];
        let onward = control.locations.iter().map(|location| location.edges.clone().find(stays)).collect();
        Ok(Self { machine, control, onward, dead_ends: OnceCell::new() })
    }

    pub fn spare(&self, spare: Spare) -> Variable {
        self.machine.spare(spare as usize)
    }

    pub fn dead_ends(&self) -> Result<&Formula> {
        match self.dead_ends.get() {
            Some(known) => Ok(known),
            None => self.machine.dead_ends().map(|found| self.dead_ends.get_or_init(|| found)),
        }
    }

    /// The runs from the initial states.
    pub fn initial_schemas(&self, ending: Ending) -> Result<Vec<Schema>> {
        let mut schemas = Vec::new();
        for (number, location) in self.control.locations.iter().enumerate() {
            let mut state = self.any_state(number);
            for (variable, value) in location.initial.conjuncts().iter().filter_map(fixed_value) {
                state[variable.index()] = value.into();
            }
            schemas.extend(self.schemas(number, state, location.initial.clone(), ending)?);
        }
        Ok(schemas)
    }

    /// The runs from any state at `location`.
    pub fn schemas_from(&self, location: usize, ending: Ending) -> Result<Vec<Schema>> {
        self.schemas(location, self.any_state(location), Formula::constant(true), ending)
    }

    fn any_state(&self, location: usize) -> Vec<Linear> {
        self.moved_to(location, (0..self.machine.variables.len()).map(|it| Variable::new(it).into()).collect())
    }

    fn moved_to(&self, location: usize, mut state: Vec<Linear>) -> Vec<Linear> {
        self.control.locations[location].values.iter().for_each(|(it, value)| state[it.index()] = value.into());
        state
    }

    fn effect(&self, edge: usize) -> Vec<(Variable, Int)> {
        self.control.edges[edge].effect().expect("a flat machine is additive")
    }

    fn after(&self, edge: usize, state: &[Linear]) -> Vec<Linear> {
        let mut state = self.moved_to(self.control.edges[edge].to, state.to_vec());
        self.effect(edge).into_iter().for_each(|(it, gain)| state[it.index()] += Linear::from(gain));
        state
    }

    fn schemas(&self, location: usize, state: Vec<Linear>, start: Formula, ending: Ending) -> Result<Vec<Schema>> {
        let (constraint, turn) = (in_state(&start, &state), self.spare(Spare::Turn));
        let schema = Schema { stretches: Vec::new(), sites: Vec::new(), constraint, turn };
        let (mut open, mut found) = (vec![Prefix { schema, location, state, time: 0.into() }], Vec::new());
        while let Some(mut prefix) = open.pop() {
            if prefix.schema.constraint.is_empty()? {
                continue;
            }
            let cycle = self.cycle_from(prefix.location);
            if !cycle.is_empty() {
                if ending != Ending::Anywhere {
                    found.push(self.round(prefix.clone(), &cycle, Turns::ForEver)?.schema);
                }
                let turns = self.machine.spare(Spare::Loops as usize + prefix.schema.loops().count());
                prefix = self.round(prefix, &cycle, Turns::Some(turns))?;
            }
            // A run leaves its cycle, or ends, within one more turn.
            for place in 0..cycle.len().max(1) {
                let edges = self.control.locations[prefix.location].edges.clone();
                budget::tick(10 * (1 + edges.len()) * (1 + prefix.schema.sites.len()) * prefix.state.len())?;
                found.extend(self.ended(&prefix, ending)?);
                open.extend(
                    edges.filter(|edge| cycle.get(place) != Some(edge)).map(|edge| self.step(prefix.clone(), edge)),
                );
                if let Some(&edge) = cycle.get(place) {
                    prefix = self.step(prefix, edge);
                }
            }
        }
        let feasible = found.into_iter().map(|schema| Ok((!schema.constraint.is_empty()?).then_some(schema)));
        feasible.filter_map(Result::transpose).collect()
    }

    fn cycle_from(&self, location: usize) -> Vec<usize> {
        let next = |&edge: &usize| {
            Some(self.control.edges[edge].to).filter(|&to| to != location).and_then(|to| self.onward[to])
        };
        std::iter::successors(self.onward[location], next).collect()
    }

    fn ended(&self, prefix: &Prefix, ending: Ending) -> Result<Option<Schema>> {
        let (may_end, turns, time) = match ending {
            Ending::Anywhere => (Formula::constant(true), Turns::Once, prefix.time.clone()),
            Ending::Never => return Ok(None),
            Ending::AtRest => {
                let time = &prefix.time + &Linear::from(prefix.schema.turn);
                (in_state(self.dead_ends()?, &prefix.state), Turns::ForEver, time)
            }
        };
        let mut last = Prefix { time, ..prefix.clone() };
        last.open_stretch(1, turns);
        last.push_site(None);
        Ok(Some(Schema { constraint: &prefix.schema.constraint & may_end, ..last.schema }))
    }

    /// Adds the site that `edge` leaves, and gives its guard there.
    fn take(&self, prefix: &mut Prefix, edge: usize) -> Formula {
        let guard = in_state(&self.control.edges[edge].guard, &prefix.state);
        prefix.push_site(Some(edge));
        (prefix.location, prefix.state) = (self.control.edges[edge].to, self.after(edge, &prefix.state));
        prefix.time += Linear::from(1);
        guard
    }

    fn step(&self, mut prefix: Prefix, edge: usize) -> Prefix {
        prefix.open_stretch(1, Turns::Once);
        let guard = self.take(&mut prefix, edge);
        prefix.schema.constraint = prefix.schema.constraint & guard;
        prefix
    }

    fn round(&self, mut prefix: Prefix, cycle: &[usize], turns: Turns) -> Result<Prefix> {
        let (turn, state, time) = (prefix.schema.turn, prefix.state.clone(), prefix.time.clone());
        let go_round = |prefix: &mut Prefix, times: Variable| {
            (prefix.state, prefix.time) = (state.clone(), &time + &(Linear::from(times) * &cycle.len().into()));
            for (counter, gain) in cycle.iter().flat_map(|&edge| self.effect(edge)) {
                prefix.state[counter.index()] += Linear::from(times) * &gain;
            }
        };
        go_round(&mut prefix, turn);
        prefix.open_stretch(cycle.len(), turns.clone());
        let guards = Formula::all(Vec::from_iter(cycle.iter().map(|&edge| self.take(&mut prefix, edge))));
        let is_allowed = match turns {
            Turns::Some(turns) => {
                go_round(&mut prefix, turns);
                let guards = at_each_turn(&guards, turn, Some(&turns.into()))?;
                Formula::at_least(turns, 0) & (Formula::at_most(turns, 0) | guards)
            }
            _ => at_each_turn(&guards, turn, None)?,
        };
        prefix.schema.constraint = prefix.schema.constraint & is_allowed;
        Ok(prefix)
    }

    /// A state test at `site`. It gives up on an atom that depends on an input which the run leaves open.
    pub fn test(&self, test: &logic::Formula, schema: &Schema, site: usize) -> Result<Formula> {
        budget::tick(20)?;
        if let Kind::Atom(atom) = test.kind() {
            return self.atom(atom, schema, site);
        }
        let parts = test.parts().into_iter().map(|part| self.test(part, schema, site));
        Ok(connect(test, parts.collect::<Result<_>>()?))
    }

    fn atom(&self, atom: &Atom, schema: &Schema, site: usize) -> Result<Formula> {
        let (machine, Site { edge, state, .. }) = (self.machine, &schema.sites[site]);
        let holds = &machine.atom(atom.id).holds;
        let Some(edge) = edge.filter(|_| atom.on_step) else {
            return Ok(if atom.on_step { Formula::constant(false) } else { in_state(holds, state) });
        };
        let both = [state.clone(), self.after(edge, state)].concat();
        let on_step = |formula: &Formula| in_state(formula, &both);
        let (holds, inputs) = (on_step(holds), Vec::from_iter((0..machine.inputs.len()).map(|it| machine.input(it))));
        if !holds.variables().iter().any(|it| inputs.contains(it)) {
            return Ok(holds);
        }
        let step = on_step(&machine.step_formula());
        let (may_hold, may_fail) = ((&step & &holds).project(&inputs)?, (step & !holds).project(&inputs)?);
        let is_open = &schema.constraint & schema.has(&schema.position(site, schema.turn)) & &may_hold & may_fail;
        if is_open.is_empty()? { Ok(may_hold) } else { Err(Stop::GaveUp.into()) }
    }
}

impl Prefix {
    fn open_stretch(&mut self, sites: usize, turns: Turns) {
        let first = self.schema.sites.len();
        self.schema.stretches.push(Stretch { sites: first..first + sites, turns });
    }

    fn push_site(&mut self, edge: Option<usize>) {
        let (stretch, state, time) = (self.schema.stretches.len() - 1, self.state.clone(), self.time.clone());
        self.schema.sites.push(Site { stretch, location: self.location, edge, state, time });
    }
}

/// The variable and the value, if `literal` says no more than that one has the other.
fn fixed_value(literal: &Formula) -> Option<(Variable, Int)> {
    let Node::Zero(term) = literal.node() else { return None };
    let [(variable, _)] = term.terms() else { return None };
    Some((*variable, -term.constant()))
}
