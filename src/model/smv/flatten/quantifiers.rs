//! Integers that are bound. An expression's own quantifiers are eliminated at once. An atom with a variable that its
//! formula binds is kept as it is in a counter system, and in a finite one gives an atom for each value that matters.

use super::comparisons::listed;
use super::flattener::Flattener;
use super::limits::{MAX_FROZEN_CASES, MAX_LISTED_FOR_CASES, MAX_UNLISTED_CASES};
use super::meaning::{ScopeId, Sort, Typed};
use super::skeleton::Skeleton;
use crate::base::{AtomId, BoundId, Error, Instant, Interner, Result, Span, Stamp, State};
use crate::logic::{Atom, Formula, Kind, OpenAtoms, Values, for_each_sum, refuse_more_than, written_out};
use crate::model::system::{AtomDefinition, NodeId, Op, Test, Type};
use crate::model::{Dynamics, Value};
use crate::solver::arithmetic::{self, Int, Linear, Node, Variable};
use crate::syntax::smv::{self as syntax, Binding, Expr};

impl Flattener {
    pub(super) fn bound_variable(&mut self, level: BoundId) -> Typed {
        Typed::plain(self.nodes.intern(Op::Bound(level), &[], Type::Integer), Sort::Int)
    }

    /// The quantifier or `freeze` that `expr` is. As in a disjunction, a value that settles it excuses the others.
    pub(super) fn binding(&mut self, binding: Binding, name: &str, expr: &Expr, scope: ScopeId) -> Result<Typed> {
        let (level, operands) = (BoundId::new(expr.free_level()), expr.operands());
        let body = operands[operands.len() - 1].with_index_as(name, &syntax::Op::Variable(name.into(), level));
        let mut body = self.boolean(&body, scope)?;
        if binding == Binding::Freeze {
            let (value, variable) = (self.of_sort(Sort::Int, &operands[0], scope)?, self.bound_variable(level));
            let equation =
                Test { holds: self.nodes.binary(Op::Equal, variable.value, value.value), fails: value.fails };
            let Test { holds, fails } = self.nodes.connect_tests(Op::And, &[equation, body.test()]);
            body = Typed { value: holds, fails, uses: body.uses | value.uses, ..body };
        }
        let skeleton = Skeleton::of(&mut self.nodes, body.test(), expr.span())?;
        let (is_forall, variable) = (binding == Binding::Forall, skeleton.bound(level));
        let settling = if is_forall { !&skeleton.holds } else { skeleton.holds.clone() };
        let is_settled = arithmetic::Formula::exists(variable, settling & !&skeleton.fails).eliminated()?;
        let goes_wrong = (skeleton.fails.project(variable.as_slice())? & !&is_settled).simplified()?;
        let holds = if is_forall { !is_settled } else { is_settled };
        let test =
            self.rebuilt(&skeleton, [holds, goes_wrong], || format!("this goes wrong for some value of `{name}`"))?;
        Ok(Typed { value: test.holds, fails: test.fails, ..body })
    }

    /// The test that holds and fails as two formulas over the terms of `skeleton` say.
    fn rebuilt(
        &mut self,
        skeleton: &Skeleton,
        [holds, fails]: [arithmetic::Formula; 2],
        complaint: impl FnOnce() -> String,
    ) -> Result<Test> {
        let when = skeleton.node(&mut self.nodes, &fails, self.is_exact)?;
        let fails = match skeleton.faults {
            Some(faults) => self.nodes.and([when, faults]),
            None => self.fault(when, None, &skeleton.span, complaint),
        };
        Ok(Test { holds: skeleton.node(&mut self.nodes, &holds, self.is_exact)?, fails })
    }

    /// An atom of a finite system that stands for `test`, which has bound variables, until its formula is written out.
    pub(super) fn open_atom(&mut self, test: Test, on_step: bool, span: &Span) -> Result<AtomId> {
        let (id, skeleton) = (AtomId::new(self.nodes.system.atoms.len()), Skeleton::of(&mut self.nodes, test, span)?);
        let test = Test { holds: NodeId::TRUE, fails: NodeId::FALSE };
        self.nodes.edit().atoms.push(AtomDefinition { test, on_step, stamp: Stamp::fresh() });
        self.open_atoms.insert(id, skeleton);
        Ok(id)
    }

    /// `formula` as the procedures take it: with guarded atoms, and in a finite system with no quantifier.
    pub fn finished(&mut self, formula: Formula, on_interval: bool) -> Result<Formula> {
        let formula = match self.counters {
            None => written_out(&formula, &mut Instances { flattener: self, states: None })?,
            Some(_) => formula,
        };
        let formula = self.guarded(formula, on_interval)?;
        let Some(machine) = self.counters.as_ref().map(|counters| &counters.machine) else { return Ok(formula) };
        for part in formula.subformulas() {
            if let Kind::Atom(atom) = part.kind()
                && let Some(fault) = &machine.atom(atom.id).fault
                && fault.when.variables().last() >= Some(&machine.bound(0))
                && !fault.when.is_empty()?
            {
                return Err(Error::at(part.span(), "this can go wrong for some value of a bound variable")
                    .with_help("guard it in the same test, as in `z >= 0 & z < 3 & q[z]`"));
            }
        }
        Ok(formula)
    }

    /// See [`Vocabulary::values`](crate::logic::Vocabulary::values). Integers are listed too, if they are few.
    pub fn values_of(&mut self, expr: &Expr, scope: ScopeId) -> Result<Values> {
        let (Typed { value, sort, .. }, span) = (self.single(expr, scope)?, expr.span());
        let system = &self.nodes.system;
        let values = match (sort, system.node(value).ty) {
            _ if expr.free_level() == 0 && system.support([value])?.is_empty() => return Ok(Values::Fixed),
            (Sort::Bool, _) => Some(vec![Value::Bool(false), Value::Bool(true)]),
            (Sort::Int, Type::Scalar(low, high)) if high - low < MAX_FROZEN_CASES => {
                Some((low..=high).map(Value::Integer).collect())
            }
            (Sort::Int, _) => return Ok(Values::Integers),
            (Sort::Word(_), _) => None,
            _ => listed(system, value).map(|values| values.into_iter().map(|value| system.scalar(value)).collect()),
        };
        let constant = |value| match value {
            Value::Bool(value) => syntax::Op::Bool(value),
            Value::Integer(value) => syntax::Op::Int(value),
            symbol => syntax::Op::Name(symbol.to_string().into()),
        };
        let refusal = || {
            Error::at(span, format!("{sort} cannot be kept for a later state")).with_help("`toint` makes it a number")
        };
        Ok(Values::Listed(
            values
                .ok_or_else(refusal)?
                .into_iter()
                .map(|it| Expr::new(constant(it), Vec::new(), span.clone()))
                .collect(),
        ))
    }
}

/// The open atoms of a finite system.
struct Instances<'a> {
    flattener: &'a mut Flattener,
    /// Once they have been asked for: the reachable states, unless they are too many.
    states: Option<Option<Vec<State>>>,
}

impl Instances<'_> {
    fn states(&mut self) -> Result<Option<&[State]>> {
        if self.states.is_none() {
            let system = &self.flattener.nodes.system;
            let (mut states, mut next) = (Interner::from_iter(system.successors(None, MAX_LISTED_FOR_CASES)?), 0);
            while let Some(state) = states.values().get(next).filter(|_| states.values().len() < MAX_LISTED_FOR_CASES) {
                system.successors(Some(state), MAX_LISTED_FOR_CASES)?.into_iter().for_each(|it| _ = states.intern(it));
                next += 1;
            }
            self.states = Some((states.values().len() < MAX_LISTED_FOR_CASES).then(|| states.values().to_vec()));
        }
        Ok(self.states.as_ref().and_then(Option::as_deref))
    }

    /// Some values of `term`, with all that it takes in reachable states; with a `period`, up to multiples of that.
    fn values(&mut self, term: NodeId, period: Option<&Int>, span: &Span) -> Result<Vec<i64>> {
        let nodes = &mut self.flattener.nodes;
        let (low, high) = match nodes.node(term).ty {
            Type::Bool => (0, 1),
            Type::Scalar(low, high) => (low, high),
            _ => return Err(Error::at(span, "a bound variable cannot be compared with so wide a word")),
        };
        let high = period.and_then(Int::to_i64).map_or(high, |period| high.min(low.saturating_add(period - 1)));
        let term = if let Op::Next(it) = nodes.node(term).op { nodes.variable(Op::Current(it)) } else { term };
        let system = nodes.system.clone();
        if high - low >= MAX_UNLISTED_CASES
            && system.support([term])?.iter().all(|op| matches!(op, Op::Current(_)))
            && let Some(states) = self.states()?
        {
            let values =
                states.iter().filter_map(|state| system.value_at(term, NodeId::FALSE, Instant { state, step: None }));
            return Ok(Interner::from_iter(values).values().to_vec());
        }
        refuse_more_than((high - low).into(), span).map(|_| (low..=high).collect())
    }
}

impl OpenAtoms for Instances<'_> {
    fn literals(&mut self, atom: &Atom) -> Result<Option<Vec<arithmetic::Formula>>> {
        let Some(skeleton) = self.flattener.open_atoms.get(&atom.id).cloned() else { return Ok(None) };
        let mut found = Vec::new();
        for literal in skeleton.holds.atoms().chain(skeleton.fails.atoms()) {
            let Some(whole) = literal.node().term() else { continue };
            let own = whole.substitute(|it| skeleton.term(it).map(|_| Linear::default()));
            if own.as_constant().is_some() {
                continue;
            }
            let period = if let Node::Divides(divisor, _) = literal.node() { Some(divisor) } else { None };
            let mut summands = Vec::new();
            for (term, factor) in whole.terms().iter().filter_map(|(it, factor)| Some((skeleton.term(*it)?, factor))) {
                summands.push(
                    self.values(term, period, &skeleton.span)?.into_iter().map(|it| factor * Int::from(it)).collect(),
                );
            }
            found.extend(for_each_sum(literal, &own, &summands, &skeleton.span)?);
        }
        Ok(Some(found))
    }

    fn instance(&mut self, atom: &Atom, values: &[Int], text: String) -> Result<Kind> {
        let flattener = &mut *self.flattener;
        let skeleton = flattener.open_atoms[&atom.id].clone();
        let value = |it: Variable| values.get(it.index()).filter(|_| skeleton.term(it).is_none()).map(Linear::from);
        let filled = [&skeleton.holds, &skeleton.fails].map(|formula| formula.substitute(value));
        let test = flattener.rebuilt(&skeleton, filled, || format!("`{text}` goes wrong"))?;
        Ok(match flattener.nodes.value_of(test.holds).filter(|_| test.fails == NodeId::FALSE) {
            Some(value) => Kind::Const(value == 1),
            None => {
                let id = flattener.ask(test, atom.on_step)?;
                Kind::Atom(flattener.shown(id, text.into()))
            }
        })
    }
}
