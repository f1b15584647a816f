//! The symbolic tableau for LTL with the past (Clarke, Grumberg and Hamaguchi 1994; Kesten and Pnueli 2005): a system
//! with more Boolean variables, whose fair runs are those of another system on which a formula fails.
//!
//! Each subformula becomes a condition on the step that leaves a position, so atoms about steps need nothing special.
//!
//! | formula | its condition | with |
//! |---|---|---|
//! | `X f` | `next(x)` | the constraint that `x` implies the condition of `f` |
//! | `f U g` | `g \| f & next(x)` | the same for `f U g`, and infinitely often `g \| !x` |
//! | `Y f` | `y` | `init(y) := FALSE`, and `next(y) :=` the condition of `f` |
//! | `f S g` | `g \| f & y` | the same for `f S g` |
//!
//! So a condition implies its formula. Where a formula stands negated, the converse is asked instead, and an until needs
//! no justice. What must hold at all times, or infinitely often, is a constraint of its own and takes no variable.

use std::sync::Arc;

use crate::base::{AtomId, Error, HashMap, HashSet, Result, Run, State, budget};
use crate::logic::{Binary, Fairness, Formula, Kind, Unary};
use crate::model::Dynamics;
use crate::model::system::{Builder, Domain, NodeId, Op, Rule, System, VarId, Variable};
use crate::search::{FairSets, Lasso};

/// The product of a system with the tableau of a formula.
pub struct Tableau {
    /// It has the variables, inputs, nodes, rules and atoms of the system, and its own after those. It has dead ends
    /// where a guess was wrong. A fault that it reaches is one of the system, but it may miss some, and any of an atom.
    pub system: Arc<System>,
    /// Which of its runs count. These atoms speak of states, and cannot go wrong.
    pub fair: FairSets<AtomId>,
    /// For each of its own variables, about how many steps ago its value was decided.
    pub ages: Vec<usize>,
}

impl Tableau {
    /// The runs of `system` that meet `fairness` and on which `refuted`, if there is one, is false.
    pub fn new(system: &Arc<System>, refuted: Option<&Formula>, fairness: &Fairness) -> Result<Self> {
        let mut translator = Translator::new(system.clone());
        for test in &fairness.justice {
            let condition = translator.signed((test, true))?;
            translator.demand(NodeId::TRUE, condition)?;
        }
        for (request, grant) in &fairness.compassion {
            let (request, grant) = (translator.signed((request, true))?, translator.signed((grant, true))?);
            translator.demand(request, grant)?;
        }
        refuted.into_iter().try_for_each(|formula| translator.require((formula, false)))?;
        translator.finish(system.variables.len())
    }

    /// The same runs with no compassion constraint: for each, a variable guesses that its requests are over.
    pub fn with_justice_only(self) -> Result<Self> {
        let (mut translator, own) = (Translator::new(self.system.clone()), self.original_variables());
        translator.fair.justice = self.fair.justice;
        for (request, grant) in self.fair.compassion {
            let [request, grant] = [request, grant].map(|atom| self.system.atom(atom).test.holds);
            let is_over = translator.variable();
            let (idle, stays_over) = (translator.nodes.not(request), translator.nodes.variable(Op::Next(is_over)));
            let quiet = translator.nodes.and([idle, stays_over]);
            translator.promise(is_over, quiet, true);
            let is_over = translator.nodes.variable(Op::Current(is_over));
            let met = translator.nodes.or([is_over, grant]);
            translator.demand(NodeId::TRUE, met)?;
        }
        translator.finish(own)
    }

    /// How many variables the system has without the tableau.
    pub fn original_variables(&self) -> usize {
        self.system.variables.len() - self.ages.len()
    }

    /// The lasso of the system that lies under one of [`Self::system`], with its labels, and as short as it can be written.
    /// The labels give atoms the values that are `wanted` of each step.
    pub fn project(&self, mut run: Run, wanted: &[Vec<(AtomId, bool)>]) -> Result<Run> {
        <dyn Dynamics>::replay(&self.system, &mut run, wanted)?;
        let loop_start = run.loop_start.ok_or_else(|| Error::internal("a run of a tableau is finite"))?;
        let steps = Lasso { states: run.states.into_iter().zip(run.inputs).collect(), loop_start };
        let steps = steps
            .map(|(state, label)| (State::new(state.numbers()[..self.original_variables()].into()), label.clone()));
        let (states, inputs) = steps.states.into_iter().unzip();
        Ok(Run { states, inputs, loop_start: Some(steps.loop_start), ..Run::default() })
    }
}

/// A formula, and the value that it is to have.
type Signed<'a> = (&'a Formula, bool);

/// The same without the negations and macros on top.
fn stripped((mut formula, mut value): Signed) -> Signed {
    while let Kind::Not(part) | Kind::Macro(_, part) = formula.kind() {
        (value, formula) = (value != matches!(formula.kind(), Kind::Not(_)), part);
    }
    (formula, value)
}

/// What `whole` is a conjunction of if `is_all`, and else a disjunction.
fn operands(whole: Signed, is_all: bool) -> Vec<Signed> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![whole], HashSet::default());
    while let Some((formula, value)) = pending.pop().map(stripped) {
        match (formula.kind(), value == is_all) {
            _ if !seen.insert((formula.id(), value)) => {}
            (Kind::And(parts), true) | (Kind::Or(parts), false) => {
                pending.extend(parts.iter().rev().map(|part| (part, value)));
            }
            (Kind::Implies(premise, conclusion), false) => pending.extend([(conclusion, value), (premise, !value)]),
            _ => found.push((formula, value)),
        }
    }
    found
}

/// The operand of `whole`, if that says `G` where `is_always`, and else `F`.
fn under(whole: Signed, is_always: bool) -> Option<Signed> {
    let (formula, value) = stripped(whole);
    match (formula.kind(), value == is_always) {
        (Kind::Unary(Unary::Globally, part), true) | (Kind::Unary(Unary::Finally, part), false) => Some((part, value)),
        _ => None,
    }
}

/// What a variable of the tableau stands for, by the conditions of the operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Meaning {
    /// That the condition holds of the step to come.
    Coming(NodeId),
    Until(NodeId, NodeId),
    /// That it held of the step before.
    Past(NodeId),
    Since(NodeId, NodeId),
}

struct Translator {
    nodes: Builder,
    fair: FairSets<AtomId>,
    /// What the first step must meet.
    first: Vec<NodeId>,
    conditions: HashMap<(usize, bool), NodeId>,
    variables: HashMap<Meaning, VarId>,
    constraints: HashSet<NodeId>,
    /// The variables about the future and those about the past, with their conditions, the innermost first.
    promises: Vec<(VarId, NodeId)>,
    memories: Vec<(VarId, NodeId)>,
}

impl Translator {
    fn new(system: Arc<System>) -> Self {
        Self {
            promises: Vec::new(),
            memories: Vec::new(),
            nodes: Builder::new(system),
            fair: FairSets::default(),
            first: Vec::new(),
            conditions: HashMap::default(),
            variables: HashMap::default(),
            constraints: HashSet::default(),
        }
    }

    fn finish(mut self, variables: usize) -> Result<Tableau> {
        let first = self.nodes.and(self.first.clone());
        if first != NodeId::TRUE {
            let is_first = self.variable_for(Meaning::Coming(first)).0;
            self.promise(is_first, first, true);
            let rule = self.nodes.assignment(Op::Current, is_first, NodeId::TRUE);
            self.nodes.edit().initial.push(rule);
        }
        Ok(Tableau { ages: self.ages(variables)?, system: self.nodes.system, fair: self.fair })
    }

    /// The age of each variable after the system's `own`.
    fn ages(&self, own: usize) -> Result<Vec<usize>> {
        let system = &self.nodes.system;
        let mut ages = vec![0; system.variables.len()];
        // An inner operator has its variable first. A promise is handed inwards, and a memory outwards.
        for &(outer, condition) in self.promises.iter().rev() {
            for read in system.support([condition])? {
                if let Op::Next(inner) = read
                    && inner != outer
                {
                    ages[inner.index()] = ages[inner.index()].max(ages[outer.index()] + 1);
                }
            }
        }
        for &(outer, condition) in &self.memories {
            for read in system.support([condition])? {
                if let Op::Current(inner) = read
                    && inner != outer
                {
                    ages[outer.index()] = ages[outer.index()].max(ages[inner.index()] + 1);
                }
            }
        }
        Ok(ages.split_off(own))
    }

    /// Keeps the runs on which `whole` holds at time 0.
    fn require(&mut self, whole: Signed) -> Result<()> {
        for part in operands(whole, true) {
            if self.require_as_fairness(part)? {
                continue;
            }
            match under(part, true) {
                Some(always) => self.require_always(always)?,
                None => self.signed(part).map(|condition| self.first.push(condition))?,
            }
        }
        Ok(())
    }

    fn require_always(&mut self, whole: Signed) -> Result<()> {
        for part in operands(whole, true) {
            match (under(part, true), under(part, false)) {
                _ if self.require_as_fairness(part)? => {}
                (Some(always), _) => self.require_always(always)?,
                (_, Some(often)) => self.signed(often).and_then(|often| self.demand(NodeId::TRUE, often))?,
                _ => self.signed(part).map(|condition| self.constrain(condition))?,
            }
        }
        Ok(())
    }

    /// Requires `whole` if it is a disjunction of any `G F` and at most one `F G`, and says whether it is.
    fn require_as_fairness(&mut self, whole: Signed) -> Result<bool> {
        let parts = operands(whole, false);
        let nested = |is_always: bool| {
            Vec::from_iter(parts.iter().filter_map(|&part| under(under(part, is_always)?, !is_always)))
        };
        let (often, lasting) = (nested(true), nested(false));
        if lasting.len() > 1 || often.len() + lasting.len() < parts.len() {
            return Ok(false);
        }
        let [grant, idle] = [often, lasting].map(|parts| {
            let conditions = parts.into_iter().map(|part| self.signed(part)).collect::<Result<Vec<_>>>();
            conditions.map(|conditions| self.nodes.or(conditions))
        });
        let request = self.nodes.not(idle?);
        self.demand(request, grant?).map(|()| true)
    }

    /// Keeps the runs that meet `grant` infinitely often if they do so with `request`.
    fn demand(&mut self, request: NodeId, grant: NodeId) -> Result<()> {
        let grant = self.recurring(grant)?;
        if request == NodeId::TRUE {
            self.fair.justice.push(grant);
        } else {
            self.recurring(request).map(|request| self.fair.compassion.push((request, grant)))?;
        }
        Ok(())
    }

    /// An atom about states that holds infinitely often if and only if `condition` does.
    fn recurring(&mut self, condition: NodeId) -> Result<AtomId> {
        let is_on_step = self.nodes.system.support([condition])?.iter().any(|read| !matches!(read, Op::Current(_)));
        let holds = if is_on_step { self.yesterday(condition) } else { condition };
        Ok(self.nodes.edit().add_atom(holds, false))
    }

    /// A condition that implies that the formula has the value.
    fn signed(&mut self, (formula, value): Signed) -> Result<NodeId> {
        self.condition(formula, value).map(|condition| self.negated_if(!value, condition))
    }

    /// The condition of `formula`. Where that has `value`, so has the formula. It is the same node for either value.
    fn condition(&mut self, formula: &Formula, value: bool) -> Result<NodeId> {
        if let Some(&known) = self.conditions.get(&(formula.id(), value)) {
            return Ok(known);
        }
        budget::tick(50)?;
        let mut parts = Vec::new();
        for (index, part) in formula.parts().into_iter().enumerate() {
            if let Kind::Iff(..) = formula.kind() {
                self.condition(part, !value)?;
            }
            let is_negated = matches!((formula.kind(), index), (Kind::Not(_) | Kind::Implies(..), 0));
            parts.push(self.condition(part, value != is_negated)?);
        }
        let condition = match formula.kind() {
            Kind::Const(value) => NodeId::new(usize::from(*value)),
            Kind::Atom(atom) => self.nodes.system.atom(atom.id).test.holds,
            Kind::Macro(..) => parts[0],
            Kind::Not(_) => self.nodes.not(parts[0]),
            Kind::And(_) => self.nodes.and(parts),
            Kind::Or(_) => self.nodes.or(parts),
            Kind::Implies(..) => self.nodes.ite(parts[0], parts[1], NodeId::TRUE),
            Kind::Iff(..) => self.nodes.binary(Op::Equal, parts[0], parts[1]),
            operator => self.temporal(operator, parts, value)?,
        };
        self.conditions.insert((formula.id(), value), condition);
        Ok(condition)
    }

    fn temporal(&mut self, operator: &Kind, mut parts: Vec<NodeId>, value: bool) -> Result<NodeId> {
        let is_dual = match operator {
            // `X` is its own dual, so a formula and its negation can share a variable.
            Kind::Unary(Unary::Next, _) => self.nodes.node(parts[0]).op == Op::Not,
            Kind::Unary(operator, _) => {
                matches!(operator, Unary::Globally | Unary::WeakYesterday | Unary::Historically)
            }
            _ => matches!(operator, Kind::Binary(Binary::Release | Binary::Trigger, ..)),
        };
        parts.iter_mut().for_each(|part| *part = self.negated_if(is_dual, *part));
        let goal = parts.pop().unwrap_or_default();
        let (hold, value) = (parts.pop().unwrap_or(NodeId::TRUE), value != is_dual);
        let condition = match operator {
            Kind::Unary(Unary::Next, _) => self.next(goal, value),
            Kind::Unary(Unary::Yesterday | Unary::WeakYesterday, _) => self.yesterday(goal),
            Kind::Unary(Unary::Finally | Unary::Globally, _) | Kind::Binary(Binary::Until | Binary::Release, ..) => {
                self.until(hold, goal, value)?
            }
            Kind::Unary(..) | Kind::Binary(..) => self.since(hold, goal),
            _ => return Err(Error::internal("an operator stands outside LTL")),
        };
        Ok(self.negated_if(is_dual, condition))
    }

    fn next(&mut self, condition: NodeId, value: bool) -> NodeId {
        let variable = self.variable_for(Meaning::Coming(condition)).0;
        self.promise(variable, condition, value);
        self.nodes.variable(Op::Next(variable))
    }

    fn until(&mut self, hold: NodeId, goal: NodeId, value: bool) -> Result<NodeId> {
        let variable = self.variable_for(Meaning::Until(hold, goal)).0;
        let condition = self.unfolded(hold, goal, Op::Next(variable));
        self.variables.entry(Meaning::Coming(condition)).or_insert(variable);
        let is_promised = self.nodes.variable(Op::Current(variable));
        if self.promise(variable, condition, value) && value {
            let is_met = self.nodes.ite(is_promised, goal, NodeId::TRUE);
            self.demand(NodeId::TRUE, is_met)?;
        }
        Ok(condition)
    }

    fn yesterday(&mut self, condition: NodeId) -> NodeId {
        let (variable, is_new) = self.variable_for(Meaning::Past(condition));
        if is_new {
            self.remember(variable, condition);
        }
        self.nodes.variable(Op::Current(variable))
    }

    fn since(&mut self, hold: NodeId, goal: NodeId) -> NodeId {
        let (variable, is_new) = self.variable_for(Meaning::Since(hold, goal));
        let condition = self.unfolded(hold, goal, Op::Current(variable));
        if is_new {
            self.variables.entry(Meaning::Past(condition)).or_insert(variable);
            self.remember(variable, condition);
        }
        condition
    }

    /// One position of an until or a since, whose value at the neighbouring position `rest` reads.
    fn unfolded(&mut self, hold: NodeId, goal: NodeId, rest: Op) -> NodeId {
        let rest = self.nodes.variable(rest);
        let waits = self.nodes.and([hold, rest]);
        self.nodes.or([goal, waits])
    }

    /// Lets a step from where `variable` has `value` give that to `condition`. Says whether that is new.
    fn promise(&mut self, variable: VarId, condition: NodeId, value: bool) -> bool {
        self.promises.push((variable, condition));
        let variable = self.nodes.variable(Op::Current(variable));
        let either = [self.negated_if(value, variable), self.negated_if(!value, condition)];
        let kept = self.nodes.or(either);
        let is_new = !self.constraints.contains(&kept);
        self.constrain(kept);
        is_new
    }

    fn constrain(&mut self, condition: NodeId) {
        if condition != NodeId::TRUE && self.constraints.insert(condition) {
            self.nodes.edit().step.push(Rule::constraint(condition));
        }
    }

    /// Lets `variable` say whether the step before met `condition`.
    fn remember(&mut self, variable: VarId, condition: NodeId) {
        self.memories.push((variable, condition));
        let at_first = self.nodes.assignment(Op::Current, variable, NodeId::FALSE);
        let later = self.nodes.assignment(Op::Next, variable, condition);
        self.nodes.edit().initial.push(at_first);
        self.nodes.edit().step.push(later);
    }

    /// The variable with that `meaning`, and whether it is new.
    fn variable_for(&mut self, meaning: Meaning) -> (VarId, bool) {
        let known = self.variables.get(&meaning).copied();
        let variable = known.unwrap_or_else(|| self.variable());
        self.variables.insert(meaning, variable);
        (variable, known.is_none())
    }

    fn variable(&mut self) -> VarId {
        let variables = &mut self.nodes.edit().variables;
        variables.push(Variable { name: format!("_ltl_{}", variables.len()), domain: Domain::Bool });
        VarId::new(variables.len() - 1)
    }

    fn negated_if(&mut self, is_negated: bool, condition: NodeId) -> NodeId {
        if is_negated { self.nodes.not(condition) } else { condition }
    }
}
