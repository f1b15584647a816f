//! Works out what an expression stands for: names, arrays, sets, `case` and `next`.

use super::flattener::Flattener;
use super::limits::MAX_EXPANDED_NESTING;
use super::meaning::{Meaning, Members, ScopeId, Sort, Typed, Uses};
use crate::base::{Error, Result, Span, budget};
use crate::model::system::{Builder, MAX_INTEGER, NodeId, Op, Substitution, Type, Word};
use crate::syntax::smv::{self as syntax, Expr, Function, Infix};

impl AsMut<Builder> for Flattener {
    fn as_mut(&mut self) -> &mut Builder {
        &mut self.nodes
    }
}

impl Flattener {
    pub(super) fn evaluate(&mut self, expr: &Expr, scope: ScopeId) -> Result<Meaning> {
        budget::tick(10)?;
        let too_deep = || {
            let message = format!("with its definitions, the expression nests more than {MAX_EXPANDED_NESTING} deep");
            Err(Error::at(expr.span(), message))
        };
        if self.depth > MAX_EXPANDED_NESTING {
            return too_deep();
        }
        self.depth += 1;
        let value = crate::base::with_deep_stack(|| self.evaluate_operator(expr, scope));
        self.depth -= 1;
        match value? {
            Meaning::One(typed) if self.nodes.height(typed.value) > MAX_EXPANDED_NESTING => too_deep(),
            Meaning::Set(Typed { value: Members::Cases(cases), .. }) if cases.len() > MAX_EXPANDED_NESTING => {
                too_deep()
            }
            value => Ok(value),
        }
    }

    fn evaluate_operator(&mut self, expr: &Expr, scope: ScopeId) -> Result<Meaning> {
        use syntax::Op::*;
        let typed = match (expr.op(), expr.operands()) {
            (Bool(value), _) => Typed::plain(NodeId::new(usize::from(*value)), Sort::Bool),
            (Int(value), _) => self.number_of(*value),
            (Literal(text), _) if let (true, Ok(value)) = (self.is_exact, text.parse()) => {
                Typed::plain(self.nodes.integer(&value), Sort::Int)
            }
            (Literal(text), _) => return Err(Error::at(expr.span(), syntax::on_literal(text))),
            (Bound(index), _) => {
                let value = self.bound.get(index).ok_or_else(|| Error::internal(format!("`{index}` is unbound")))?;
                self.number_of(value)
            }
            (Each(aggregate, index), [range, body]) => self.comprehension(*aggregate, (index, range), body, scope)?,
            (Bind(binding, name), _) => self.binding(*binding, name, expr, scope)?,
            (Variable(_, level), _) => self.bound_variable(*level),
            (Word(constant), _) => {
                let word = self::Word { width: constant.width, signed: constant.signed };
                Typed::plain(self.nodes.constant(word.wrap(constant.bits as i64), Type::Word(word)), Sort::Word(word))
            }
            (Name(name), _) => return self.name(name, expr.span(), scope),
            (Field(_) | Index, _) if let Some((owner, key)) = self.beside(expr, scope) => {
                return self.force(owner, &key, expr.span());
            }
            (Field(field), [prefix]) => match self.dotted_symbol(expr) {
                Some(symbol) => self.symbol(symbol),
                None => return self.owner(prefix, scope).and_then(|owner| self.field(&owner, field, expr)),
            },
            (Index, [array, _]) => {
                return self.evaluate(array, scope).and_then(|array| self.element(&array, expr, scope));
            }
            (Array, elements) => {
                let elements = elements.iter().map(|element| self.evaluate(element, scope));
                return Ok(Meaning::Array(0, elements.collect::<Result<_>>()?));
            }
            (Set, [only]) => return self.evaluate(only, scope),
            (Set | Infix(self::Infix::Union), parts) => return self.union(parts, scope).map(Meaning::Set),
            (Infix(self::Infix::Range), _) => {
                let (low, high) = self.range(expr, scope)?;
                return Ok(Meaning::Set(Typed::plain(NodeId::FALSE, Sort::Int).holding(Members::Range(low, high))));
            }
            (Infix(self::Infix::In), [part, whole]) => self.subset(part, whole, expr, scope)?,
            (Conditional | Case, _) => return self.case(expr, scope),
            (Call(Function::Next), [operand]) => {
                return self.evaluate(operand, scope).and_then(|value| self.shift(&value, operand.span()));
            }
            (Temporal(..), _) => return Err(Error::at(expr.span(), "a temporal operator cannot stand here")),
            _ => self.operate(expr, scope)?,
        };
        Ok(Meaning::One(typed))
    }

    /// An expression that has one value.
    pub(super) fn single(&mut self, expr: &Expr, scope: ScopeId) -> Result<Typed> {
        self.evaluate(expr, scope).and_then(|value| self.one(value, expr.span()))
    }

    pub(super) fn one(&mut self, value: Meaning, span: &Span) -> Result<Typed> {
        let refuse = || Error::at(span, format!("expected a single value, found {value}"));
        match value {
            Meaning::One(typed) => Ok(typed),
            Meaning::Instance(scope) => self.symbol_of(scope).map(|symbol| self.symbol(symbol)).ok_or_else(refuse),
            Meaning::Picked(pick) => {
                let symbol =
                    self.in_each(&pick, span, |this, element| this.one(element.clone(), span).map(Meaning::One))?;
                self.one(symbol, span)
            }
            Meaning::Set(_) => Err(refuse().with_help("a set may only be assigned, or stand after `in`")),
            Meaning::Array(..) => Err(refuse()),
        }
    }

    pub(super) fn of_sort(&mut self, sort: Sort, expr: &Expr, scope: ScopeId) -> Result<Typed> {
        self.refuse_numeral(sort, expr, scope)?;
        let typed = self.single(expr, scope)?;
        if typed.sort == sort { Ok(typed) } else { Err(sort.expected(typed.sort, expr.span())) }
    }

    pub(super) fn boolean(&mut self, expr: &Expr, scope: ScopeId) -> Result<Typed> {
        self.of_sort(Sort::Bool, expr, scope)
    }

    /// An integer that is known without a state. As in NuSMV, a variable with one value is that value.
    pub(super) fn constant(&mut self, expr: &Expr, scope: ScopeId) -> Result<i64> {
        let typed = self.of_sort(Sort::Int, expr, scope)?;
        let only_value = |nodes: &mut Builder, op| {
            let value = nodes.system.domain(op).filter(|domain| domain.last_code() == 0)?.value(0);
            Some(nodes.scalar(value))
        };
        let mut done = Substitution::default();
        let [value, fails] = [typed.value, typed.fails].map(|id| self.nodes.substitute(id, &only_value, &mut done));
        let value = self.nodes.value_of(value).filter(|_| fails == NodeId::FALSE);
        let limit = if self.is_exact { format!(" within ±{MAX_INTEGER}") } else { String::new() };
        value.ok_or_else(|| Error::at(expr.span(), format!("`{expr}` must be a constant{limit}")))
    }

    /// The ends of `low..high`.
    pub(super) fn range(&mut self, range: &Expr, scope: ScopeId) -> Result<(i64, i64)> {
        let (low, high) = (self.constant(&range.operands()[0], scope)?, self.constant(&range.operands()[1], scope)?);
        if low <= high { Ok((low, high)) } else { Err(Error::at(range.span(), format!("{low}..{high} is empty"))) }
    }

    /// A value as a set of one, or the set that it is.
    pub(super) fn members(&mut self, value: Meaning, span: &Span) -> Result<Typed<Members>> {
        if let Meaning::Set(set) = value { Ok(set) } else { self.one(value, span).map(Typed::singleton) }
    }

    fn set(&mut self, expr: &Expr, scope: ScopeId) -> Result<Typed<Members>> {
        self.evaluate(expr, scope).and_then(|value| self.members(value, expr.span()))
    }

    fn case(&mut self, expr: &Expr, scope: ScopeId) -> Result<Meaning> {
        let (mut branches, mut is_total) = (Vec::new(), false);
        for branch in expr.operands().chunks(2) {
            let (condition, result) = match branch {
                [condition, result] => (self.unless_dead(is_total, |this| this.boolean(condition, scope))?, result),
                _ => (Some(Typed::plain(NodeId::TRUE, Sort::Bool)), &branch[0]),
            };
            let Some(condition) = condition else { continue };
            // Some branch must stay, to give the type.
            let is_last = branches.is_empty() && std::ptr::eq(result, &expr.operands()[expr.operands().len() - 1]);
            let is_dead = is_total || condition.is(false) && !is_last;
            let value = self.unless_dead(is_dead, |this| this.evaluate(result, scope))?;
            branches.extend(value.map(|value| (condition, value, result.span())));
            is_total |= condition.value == NodeId::TRUE;
        }
        let when = if is_total { NodeId::FALSE } else { NodeId::TRUE };
        let keyword = expr.span().source.span(expr.span().bytes.start..expr.span().bytes.start + "case".len());
        let gap = self.fault(when, None, &keyword, || "no branch of this `case` applies".into());
        self.choose(&branches, gap)
    }

    /// The value after the first condition that holds. With none it is the last value, and fails where `gap` holds.
    pub(super) fn choose(&mut self, branches: &[(Typed, Meaning, &Span)], gap: NodeId) -> Result<Meaning> {
        if let (_, Meaning::Array(low, first), _) = &branches[0] {
            let column = |at: usize| {
                let cell = |&(condition, ref value, span): &(Typed, Meaning, _)| match value {
                    Meaning::Array(start, row) if (start, row.len()) == (low, first.len()) => {
                        Ok((condition, row[at].clone(), span))
                    }
                    _ => Err(Error::at(span, format!("expected {}, found {value}", branches[0].1))),
                };
                self.choose(&branches.iter().map(cell).collect::<Result<Vec<_>>>()?, gap)
            };
            return Ok(Meaning::Array(*low, (0..first.len()).map(column).collect::<Result<_>>()?));
        }
        let mut cases: Vec<(Typed, Typed<Members>)> = Vec::new();
        for (condition, value, span) in branches {
            budget::tick(10)?;
            let mut set = self.members(value.clone(), span)?;
            if let Some((_, earlier)) = cases.last() {
                set.sort = earlier.sort.join(set.sort, span)?;
            }
            cases.push((*condition, set));
        }
        let (mut fails, mut uses, mut single) = (gap, Uses::default(), None);
        for (condition, set) in cases.iter().rev() {
            let later = self.nodes.ite(condition.value, set.fails, fails);
            fails = self.nodes.or([condition.fails, later]);
            uses = uses | condition.uses | set.uses;
            if let Members::One(value) = set.value {
                single = Some(single.map_or(value, |later| self.nodes.ite(condition.value, value, later)));
            }
        }
        let typed = Typed { value: NodeId::FALSE, fails, sort: cases[cases.len() - 1].1.sort, uses };
        Ok(match single.filter(|_| cases.iter().all(|(_, set)| matches!(set.value, Members::One(_)))) {
            Some(value) => Meaning::One(typed.holding(value)),
            None => {
                let cases = cases.into_iter().map(|(condition, set)| (condition.value, set.value));
                Meaning::Set(typed.holding(Members::Cases(cases.collect())))
            }
        })
    }

    fn union(&mut self, parts: &[Expr], scope: ScopeId) -> Result<Typed<Members>> {
        let sets = parts.iter().map(|part| self.set(part, scope)).collect::<Result<Vec<_>>>()?;
        Ok(Typed {
            value: Members::Union(sets.iter().map(|set| set.value.clone()).collect()),
            fails: self.nodes.or(sets.iter().map(|set| set.fails)),
            sort: sets
                .iter()
                .zip(parts)
                .try_fold(sets[0].sort, |sort, (set, part)| sort.join(set.sort, part.span()))?,
            uses: sets.iter().fold(Uses::default(), |uses, set| uses | set.uses),
        })
    }

    fn subset(&mut self, part: &Expr, whole: &Expr, expr: &Expr, scope: ScopeId) -> Result<Typed> {
        let (inner, outer) = (self.set(part, scope)?, self.set(whole, scope)?);
        inner.sort.meet(outer.sort, whole.span())?;
        let has_stray = inner.value.any(&mut self.nodes, &mut |nodes, members| {
            let inside = match *members {
                Members::Range(low, high) => {
                    let mut answers = Vec::new();
                    for value in low..=high {
                        let value = nodes.scalar(value);
                        answers.push(outer.value.contain(value, nodes)?);
                    }
                    nodes.and(answers)
                }
                Members::One(value) => outer.value.contain(value, nodes)?,
                _ => unreachable!("only single values and ranges are asked about"),
            };
            Ok(nodes.not(inside))
        })?;
        let fails = self.nodes.or([inner.fails, outer.fails]);
        let result = Typed { value: self.nodes.not(has_stray), fails, sort: Sort::Bool, uses: inner.uses | outer.uses };
        if let Members::One(value) = inner.value {
            self.note_comparison(expr, &[inner.holding(value)], result);
        }
        Ok(result)
    }

    /// The same about the next state.
    pub(super) fn shift_node(&mut self, id: NodeId) -> NodeId {
        let leaf = |nodes: &mut Builder, op| match op {
            Op::Current(variable) => Some(nodes.variable(Op::Next(variable))),
            _ => None,
        };
        self.nodes.substitute(id, &leaf, &mut self.shifted)
    }

    /// `next(value)`.
    pub(super) fn shift(&mut self, value: &Meaning, span: &Span) -> Result<Meaning> {
        if let Meaning::Array(low, elements) = value {
            let elements = elements.iter().map(|element| self.shift(element, span));
            return Ok(Meaning::Array(*low, elements.collect::<Result<_>>()?));
        }
        let set = self.members(value.clone(), span)?;
        set.uses.forbid(span, "the operand of `next`")?;
        let typed =
            Typed { fails: self.shift_node(set.fails), uses: Uses { input: false, next: true }, ..set.holding(()) };
        Ok(match set.value.map(&mut |id| self.shift_node(id))? {
            Members::One(value) => Meaning::One(typed.holding(value)),
            members => Meaning::Set(typed.holding(members)),
        })
    }
}
