//! Turns the expressions of a template into terms.

use std::rc::Rc;
use std::sync::Arc;

use super::scopes::{Loop, Meaning, Member, Scope, Template};
use crate::base::{Error, Result, budget, with_deep_stack};
use crate::model::network::{INFINITY, Term, TermId};
use crate::model::system::{self, MAX_INTEGER};
use crate::syntax::smv::{Aggregate, Expr, Function, Infix, Op};

/// How deep a term may nest.
const MAX_HEIGHT: usize = 500;
/// How many values a term may have where each needs a case.
const MAX_CASES: i64 = 16;

/// The indices of an array or a loop.
pub(super) enum Range {
    Fixed(i64, i64),
    /// From one cell to another.
    Cells([TermId; 2]),
}

fn unsupported<T>(expr: &Expr) -> Result<T> {
    Err(Error::at(expr.span(), format!("`{expr}` has no meaning that is known for all sizes")))
}

impl Template {
    /// The value or the set that `expr` is.
    pub fn term(&mut self, expr: &Expr, scope: &Scope) -> Result<TermId> {
        let term = self.meaning(expr, scope).and_then(|meaning| self.value(meaning, expr));
        let term = self.or_refused(term)?;
        self.terms().locate(expr.span());
        if self.terms().facts(term).height > MAX_HEIGHT {
            return self.or_refused(Err(Error::at(expr.span(), format!("this nests more than {MAX_HEIGHT} deep"))));
        }
        Ok(term)
    }

    pub fn value(&mut self, meaning: Meaning, expr: &Expr) -> Result<TermId> {
        match meaning {
            Meaning::Member(Member::Value(value), _) => Ok(value),
            Meaning::Member(Member::Variable(variable), cell) => {
                let declared = &self.network.variables[variable];
                let (cell, is_index) = (cell.filter(|_| declared.is_local), declared.is_index());
                self.is_on_step |= declared.is_input;
                let value = self.terms().intern(Term::Read { variable, cell, next: false });
                Ok(if is_index { self.index_of(value) } else { value })
            }
            Meaning::Cases(cases) => cases.into_iter().try_rfold(TermId::FAULT, |later, (test, meaning)| {
                self.value(meaning, expr).map(|value| self.terms().ite(test, value, later))
            }),
            Meaning::Member(..) => Err(Error::at(expr.span(), "a whole array or an instance is used as a value")),
        }
    }

    pub fn meaning(&mut self, expr: &Expr, scope: &Scope) -> Result<Meaning> {
        budget::tick(20)?;
        with_deep_stack(|| match (expr.op(), expr.operands()) {
            (Op::Name(name), _) => self.name(name, expr, scope),
            (Op::Field(field), [owner]) => self.meaning(owner, scope).and_then(|owner| {
                self.in_each(owner, &mut |this, owner, cell| match owner {
                    Member::Instance(instance) => this.member(instance, cell, field, expr),
                    _ => unsupported(expr),
                })
            }),
            (Op::Index, [array, index]) => {
                let (array, index) = (self.meaning(array, scope)?, self.term(index, scope)?);
                self.in_each(array, &mut |this, array, cell| this.element(array, cell, index, expr))
            }
            (Op::Set, [only]) => self.meaning(only, scope),
            (Op::Array, elements) => {
                let elements = elements.iter().map(|element| self.term(element, scope).map(Member::Value));
                let elements = (0..).zip(elements.collect::<Result<Vec<_>>>()?).collect();
                Ok(Meaning::Member(Member::Listed(Rc::new(elements)), None))
            }
            _ => self.operate(expr, scope).map(Meaning::from),
        })
    }

    fn in_each(
        &mut self,
        meaning: Meaning,
        work: &mut impl FnMut(&mut Self, Member, Option<TermId>) -> Result<Meaning>,
    ) -> Result<Meaning> {
        match meaning {
            Meaning::Member(member, cell) => work(self, member, cell),
            Meaning::Cases(cases) => {
                let cases = cases.into_iter().map(|(test, meaning)| Ok((test, self.in_each(meaning, work)?)));
                cases.collect::<Result<_>>().map(Meaning::Cases)
            }
        }
    }

    fn name(&mut self, name: &str, expr: &Expr, scope: &Scope) -> Result<Meaning> {
        let is_own = self.instances[scope.instance].members.contains_key(name);
        match self.instances[0].members.get(name) {
            _ if name == "self" => Ok(Meaning::Member(Member::Instance(scope.instance), scope.cell)),
            _ if let Some((_, index)) = scope.indices.iter().rfind(|index| *index.0 == *name) => Ok((*index).into()),
            Some(Member::Value(_) | Member::Written(_)) if !is_own => self.member(0, None, name, expr),
            _ if !is_own && let Some(&symbol) = self.symbols.get(name) => Ok(self.terms().constant(symbol).into()),
            _ => self.member(scope.instance, scope.cell, name, expr),
        }
    }

    fn member(&mut self, instance: usize, cell: Option<TermId>, name: &str, expr: &Expr) -> Result<Meaning> {
        let owner = &self.instances[instance];
        match owner.members.get(name) {
            Some(member) => self.opened(member.clone(), cell, expr),
            None if name == "running" && self.selector.is_some() => {
                let process = owner.process;
                self.is_on_step = true;
                Ok(self.running(process, cell).into())
            }
            None => unsupported(expr),
        }
    }

    /// The meaning of `member` in `cell`.
    fn opened(&mut self, member: Member, cell: Option<TermId>, expr: &Expr) -> Result<Meaning> {
        let Member::Written(written) = member else { return Ok(Meaning::Member(member, cell)) };
        let (address, (body, home, binder)) = (Rc::as_ptr(&written).addr(), &*written);
        let cell = binder.and(cell);
        if let Some((known, is_on_step)) = self.known.get(&(address, cell)) {
            self.is_on_step |= is_on_step;
            return Ok(known.clone());
        } else if self.open.contains(&address) {
            return Err(Error::at(expr.span(), format!("`{expr}` is defined by way of itself in other processes")));
        }
        let mut home = home.clone();
        if let Some((binder, cell)) = binder.zip(cell) {
            for term in home.indices.iter_mut().map(|index| &mut index.1).chain(&mut home.cell) {
                *term = self.terms().replaced(*term, &Term::Bound(binder), cell);
            }
        }
        self.open.push(address);
        let outer = std::mem::take(&mut self.is_on_step);
        let (meaning, is_on_step) = (self.meaning(body, &home), self.is_on_step);
        self.is_on_step |= outer;
        self.open.pop();
        self.terms().locate(body.span());
        meaning.inspect(|meaning| _ = self.known.insert((address, cell), (meaning.clone(), is_on_step)))
    }

    fn element(&mut self, array: Member, cell: Option<TermId>, index: TermId, expr: &Expr) -> Result<Meaning> {
        let mut cases = Vec::new();
        match array {
            Member::Listed(elements) => {
                for (&number, element) in &*elements {
                    let number = self.terms().constant(number);
                    cases.push((self.terms().equal(index, number), element.clone(), cell));
                }
            }
            Member::Growing(ends, element) => {
                let cell = self.network.terms.offset(index, -self.first);
                cases.push((self.terms().within(cell, ends), (*element).clone(), Some(cell)));
            }
            _ => return unsupported(expr),
        }
        let cases = cases.into_iter().filter(|case| case.0 != TermId::FALSE);
        let cases = cases.map(|(test, element, cell)| Ok((test, self.opened(element, cell, expr)?)));
        let mut cases = cases.collect::<Result<Vec<_>>>()?;
        Ok(if let [(TermId::TRUE, _)] = cases[..] { cases.remove(0).1 } else { Meaning::Cases(cases) })
    }

    /// The indices of `m..n`, or of an array.
    pub fn range(&mut self, range: &Expr, scope: &Scope) -> Result<Range> {
        let (Op::Infix(Infix::Range), [low, high]) = (range.op(), range.operands()) else {
            return match self.meaning(range, scope)? {
                Meaning::Member(Member::Growing(ends, _), _) => Ok(Range::Cells(ends)),
                Meaning::Member(Member::Listed(all), _) if let Some(&low) = all.keys().next() => {
                    Ok(Range::Fixed(low, low + all.len() as i64 - 1))
                }
                _ => unsupported(range),
            };
        };
        let (ends, first) = ([self.term(low, scope)?, self.term(high, scope)?], self.first);
        Ok(match ends.map(|end| self.terms().value(end)) {
            [Some(low), Some(high)] => Range::Fixed(low, high),
            _ => Range::Cells(ends.map(|end| self.terms().offset(end, -first))),
        })
    }

    /// A loop from one cell to another, which `range` gives.
    pub fn loop_over(&mut self, ends: [TermId; 2], range: &Expr) -> Result<Loop> {
        let [low, high] = ends.map(|end| self.network.terms.facts(end));
        if low.low < 0 || high.top >= 0 || low.can_fail || high.can_fail {
            return Err(Error::at(range.span(), "this range is not within the indices of the arrays at every size"));
        }
        Ok(Loop { binder: self.terms().binder(), ends })
    }

    fn operate(&mut self, expr: &Expr, scope: &Scope) -> Result<TermId> {
        match (expr.op(), expr.operands()) {
            (&Op::Bool(value), _) => return Ok(self.terms().constant(value.into())),
            (&Op::Int(value), _) => return Ok(self.terms().constant(value)),
            (Op::Bound(name), _) if let Some(bound) = scope.bound.iter().rfind(|it| it.0 == *name) => {
                return Ok(bound.1);
            }
            (Op::Each(aggregate, index), [range, body]) => {
                return self.comprehension(*aggregate, index, range, body, scope);
            }
            _ => {}
        }
        let parts = expr.operands().iter().map(|part| self.term(part, scope)).collect::<Result<Vec<_>>>()?;
        self.is_on_step |= *expr.op() == Op::Call(Function::Next);
        let terms = self.terms();
        let result = match (expr.op(), &parts[..]) {
            (Op::Not, &[test]) => return Ok(terms.not(test)),
            (Op::Conditional, &[test, then, otherwise]) => return Ok(terms.ite(test, then, otherwise)),
            (Op::Case, _) => {
                return Ok(parts.chunks(2).rfold(TermId::FAULT, |later, it| terms.ite(it[0], it[1], later)));
            }
            (Op::Set | Op::Infix(Infix::Union), _) => return Ok(terms.intern(Term::Union(parts.into()))),
            (Op::Call(Function::Next), &[value]) if !terms.facts(value).reads_next => return Ok(terms.shifted(value)),
            (Op::Infix(Infix::And), _) => terms.and(parts),
            (Op::Infix(Infix::Or), _) => terms.or(parts),
            (&Op::Infix(op), &[left, right]) => self.infix(op, left, right, expr)?,
            (Op::Negate, &[value]) => terms.sum([(-1, value)], 0),
            (Op::Call(Function::ToInt | Function::Floor), &[value]) => value,
            (Op::Call(Function::Bool), &[value]) => self.infix(Infix::Unequal, value, TermId::FALSE, expr)?,
            (Op::Call(Function::Count), _) => terms.sum(parts.iter().map(|&part| (1, part)), 0),
            (Op::Call(Function::Abs), &[value]) => {
                let opposite = terms.sum([(-1, value)], 0);
                self.extreme(true, value, opposite)
            }
            (&Op::Call(function @ (Function::Min | Function::Max)), &[left, right]) => {
                self.extreme(function == Function::Max, left, right)
            }
            _ => return unsupported(expr),
        };
        self.without_overflow(result, expr)
    }

    fn without_overflow(&mut self, number: TermId, expr: &Expr) -> Result<TermId> {
        match self.terms().facts(number).magnitude {
            ..=MAX_INTEGER => Ok(number),
            _ => Err(Error::at(expr.span(), format!("this may pass the limit of {MAX_INTEGER}"))),
        }
    }

    fn extreme(&mut self, is_max: bool, left: TermId, right: TermId) -> TermId {
        let is_less = self.terms().less(left, right);
        if is_max { self.terms().ite(is_less, right, left) } else { self.terms().ite(is_less, left, right) }
    }

    fn infix(&mut self, op: Infix, left: TermId, right: TermId, expr: &Expr) -> Result<TermId> {
        let terms = self.terms();
        Ok(match op {
            Infix::Implies => terms.implies(left, right),
            Infix::Equal | Infix::Iff | Infix::Xnor => terms.equal(left, right),
            Infix::Less => terms.less(left, right),
            Infix::Greater => terms.less(right, left),
            Infix::Unequal | Infix::Xor => {
                self.infix(Infix::Equal, left, right, expr).map(|it| self.terms().not(it))?
            }
            Infix::AtLeast => self.infix(Infix::Less, left, right, expr).map(|it| self.terms().not(it))?,
            Infix::AtMost => self.infix(Infix::Greater, left, right, expr).map(|it| self.terms().not(it))?,
            Infix::Plus => terms.sum([(1, left), (1, right)], 0),
            Infix::Minus => terms.sum([(1, left), (-1, right)], 0),
            Infix::Times => terms.apply(system::Op::Multiply, left, right),
            Infix::Divide | Infix::Mod => {
                let op = if op == Infix::Mod { system::Op::Remainder } else { system::Op::Divide };
                let (is_zero, result) = (terms.equal(right, TermId::FALSE), terms.apply(op, left, right));
                terms.ite(is_zero, TermId::FAULT, result)
            }
            Infix::Range if terms.facts(left).high < INFINITY || terms.facts(right).top < INFINITY => {
                let (is_empty, set) = (terms.less(right, left), terms.intern(Term::Between([left, right])));
                terms.ite(is_empty, TermId::FAULT, set)
            }
            Infix::In if !self.is_set(left) => self.contains(right, left),
            _ => return unsupported(expr),
        })
    }

    fn is_set(&self, id: TermId) -> bool {
        match self.network.terms[id] {
            Term::Ite([_, then, otherwise]) => self.is_set(then) || self.is_set(otherwise),
            ref term => matches!(term, Term::Union(_) | Term::Between(_)),
        }
    }

    /// Whether `set` has `value`. A member that fails is not excused by another.
    fn contains(&mut self, set: TermId, value: TermId) -> TermId {
        match self.network.terms[set].clone() {
            Term::Union(parts) => {
                let tests = Vec::from_iter(parts.iter().map(|&part| self.contains(part, value)));
                let terms = self.terms();
                let sound = Vec::from_iter(tests.iter().map(|&test| terms.is_sound(test)));
                let (is_sound, any) = (terms.and(sound), terms.or(tests));
                terms.ite(is_sound, any, TermId::FAULT)
            }
            Term::Between(ends) => self.terms().within(value, ends),
            Term::Ite([test, then, otherwise]) if self.is_set(set) => {
                let [then, otherwise] = [then, otherwise].map(|set| self.contains(set, value));
                self.terms().ite(test, then, otherwise)
            }
            _ => self.terms().equal(value, set),
        }
    }

    fn comprehension(
        &mut self,
        aggregate: Aggregate,
        index: &Arc<str>,
        range: &Expr,
        body: &Expr,
        scope: &Scope,
    ) -> Result<TermId> {
        let at = |this: &mut Self, value| {
            let mut scope = scope.clone();
            scope.bound.push((index.clone(), value));
            this.term(body, &scope)
        };
        let ends = match self.range(range, scope)? {
            Range::Cells(ends) => ends,
            Range::Fixed(low, high) => {
                let values = Vec::from_iter((low..=high).map(|value| self.terms().constant(value)));
                let parts = values.into_iter().map(|value| at(self, value)).collect::<Result<Vec<_>>>()?;
                let result = match aggregate {
                    Aggregate::Forall => self.terms().and(parts),
                    Aggregate::Exists => self.terms().or(parts),
                    Aggregate::Count | Aggregate::Sum => self.terms().sum(parts.into_iter().map(|part| (1, part)), 0),
                    _ => {
                        let best = |best, part| self.extreme(aggregate == Aggregate::Max, best, part);
                        parts.into_iter().reduce(best).unwrap_or(TermId::FAULT)
                    }
                };
                return self.without_overflow(result, body);
            }
        };
        let over = self.loop_over(ends, range)?;
        let ((cell, is_inside), binder) = (self.cell_of(over), over.binder);
        let value = self.index_of(cell);
        let (value, terms) = (at(self, value)?, self.terms());
        let (low, high) = (terms.facts(value).low, terms.facts(value).high);
        match aggregate {
            Aggregate::Forall => Ok(terms.implies(is_inside, value)).map(|test| terms.forall(binder, test)),
            Aggregate::Exists => Ok(terms.and([is_inside, value])).map(|test| terms.exists(binder, test)),
            Aggregate::Count | Aggregate::Sum if high - low <= MAX_CASES => {
                let is_sound = terms.is_sound(value);
                let is_sound = terms.implies(is_inside, is_sound);
                let mut counts = Vec::new();
                for each in (low..=high).filter(|&each| each != 0) {
                    let number = terms.constant(each);
                    let is_it = if (low, high) == (0, 1) { value } else { terms.equal(value, number) };
                    let test = terms.and([is_inside, is_it]);
                    counts.push((each, terms.intern(Term::Count(binder, test))));
                }
                let (are_sound, sum) = (terms.forall(binder, is_sound), terms.sum(counts, 0));
                let sum = terms.ite(are_sound, sum, TermId::FAULT);
                self.without_overflow(sum, body)
            }
            _ => Err(Error::at(body.span(), format!("the `{}` of this is taken over all processes", aggregate.text()))),
        }
    }
}
