//! The elements of arrays, of values and of instances, and the members of an instance that an index picks.

use std::sync::Arc;

use super::flattener::{Flattener, Items};
use super::meaning::{Choice, Meaning, Pick, ScopeId, Sort, Typed, Uses};
use crate::base::{Error, Result, Span, budget};
use crate::model::system::{NodeId, Op, Type};
use crate::syntax::smv::{self as syntax, Expr, Item};

impl Flattener {
    /// The member `field` of `owner`, which is what the prefix of `expr` stands for.
    pub(super) fn field(&mut self, owner: &Meaning, field: &str, expr: &Expr) -> Result<Meaning> {
        match owner {
            Meaning::Instance(owner) => self.member(*owner, field, expr),
            Meaning::Picked(pick) => {
                let choice = (pick.elements.len() > 1).then(|| Choice::Field(Arc::as_ptr(pick).addr(), field.into()));
                self.once(choice, owner, |this| this.in_each(pick, expr.span(), |this, it| this.field(it, field, expr)))
            }
            other => Err(other.is_no_instance(&expr.operands()[0])),
        }
    }

    /// The element `a[b]` that `expr` names, where `a` stands for `array`.
    pub(super) fn element(&mut self, array: &Meaning, expr: &Expr, scope: ScopeId) -> Result<Meaning> {
        let (name, index) = (&expr.operands()[0], &expr.operands()[1]);
        let (low, high) = match array {
            Meaning::Array(low, elements) => (*low, low + elements.len() as i64 - 1),
            &Meaning::Instance(owner) => match self.scopes[owner.index()].indices() {
                Some(indices) => indices.into_inner(),
                None => return self.constant(index, scope).and_then(|it| self.member(owner, &format!("[{it}]"), expr)),
            },
            Meaning::Picked(pick) => return self.in_each(pick, expr.span(), |this, it| this.element(it, expr, scope)),
            other => return Err(Error::at(name.span(), format!("`{name}` is {other}, not an array"))),
        };
        let (position, from, to) = self.position(index, (low, high), scope)?;
        let choice = match array {
            Meaning::Array(_, elements) => Choice::Value(elements.as_ptr().addr(), position.value),
            &Meaning::Instance(owner) => Choice::Member(owner, position.value),
            _ => unreachable!("it is an array"),
        };
        let element = self.once((from < to).then_some(choice), array, |this| {
            let element = |index: i64| match array {
                &Meaning::Instance(owner) => this.force(owner, &format!("[{index}]"), expr.span()),
                Meaning::Array(_, elements) => Ok(elements[(index - low) as usize].clone()),
                _ => unreachable!("it is an array"),
            };
            let elements = (from..=to).map(element).collect::<Result<Vec<_>>>()?;
            this.picked(Typed::plain(position.value, Sort::Int), from, &elements, expr.span())
        })?;
        // The fault is this place's own.
        self.picked(position, from, &[element], expr.span())
    }

    /// What `work` gives, or gave for the same `choice`. It keeps `source`, so that its address is not used again.
    fn once(
        &mut self,
        choice: Option<Choice>,
        source: &Meaning,
        work: impl FnOnce(&mut Self) -> Result<Meaning>,
    ) -> Result<Meaning> {
        let Some(choice) = choice else { return work(self) };
        if let Some((_, known)) = self.choices.get(&choice) {
            return Ok(known.clone());
        }
        let result = work(self)?;
        self.choices.insert(choice, (source.clone(), result.clone()));
        Ok(result)
    }

    /// An index that fails outside `low..=high`, with the least and the greatest element that it may pick. One that is
    /// always outside picks the nearest, which lends its type.
    fn position(&mut self, index: &Expr, (low, high): (i64, i64), scope: ScopeId) -> Result<(Typed, i64, i64)> {
        let position = self.single(index, scope)?;
        if !matches!(position.sort, Sort::Int | Sort::Word(_)) {
            return Err(Sort::Int.expected(position.sort, index.span()));
        }
        let position = self.integer(position, index.span());
        let ty = self.nodes.node(position.value).ty;
        let (least, greatest) = if let Type::Scalar(least, greatest) = ty { (least, greatest) } else { (low, high) };
        self.misses += usize::from(greatest < low || high < least);
        let message = || format!("the index {{}} is outside {low}..{high}");
        let position = self.within(position, (low, high), true, index.span(), message);
        Ok((position, least.clamp(low, high), greatest.clamp(low, high)))
    }

    /// What `work` gives for the element that `pick` picks.
    pub(super) fn in_each(
        &mut self,
        Pick { position, low, elements }: &Pick,
        span: &Span,
        mut work: impl FnMut(&mut Self, &Meaning) -> Result<Meaning>,
    ) -> Result<Meaning> {
        let results = elements.iter().map(|element| work(self, element)).collect::<Result<Vec<_>>>()?;
        self.picked(*position, *low, &results, span)
    }

    /// The one at `position` among `elements`, of which the first is at `low`.
    fn picked(&mut self, position: Typed, low: i64, elements: &[Meaning], span: &Span) -> Result<Meaning> {
        budget::tick(elements.len())?;
        match elements {
            [only] if position.fails == NodeId::FALSE && position.uses == Uses::default() => Ok(only.clone()),
            _ if elements.iter().any(|element| matches!(element, Meaning::Instance(_) | Meaning::Picked(_))) => {
                Ok(Meaning::Picked(Arc::new(Pick { position, low, elements: elements.to_vec() })))
            }
            _ => {
                let element = self.select(position.value, low, elements, span)?;
                self.choose(&[(position.holding(NodeId::TRUE), element, span)], NodeId::FALSE)
            }
        }
    }

    /// The element at `position`, found by halving.
    fn select(&mut self, position: NodeId, low: i64, elements: &[Meaning], span: &Span) -> Result<Meaning> {
        budget::tick(20)?;
        let (before, after) = elements.split_at(elements.len() / 2);
        let middle = low + before.len() as i64;
        if before.is_empty() {
            return Ok(after[0].clone());
        }
        let is_before = self.nodes.with_constant(Op::Less, position, middle);
        let (before, after) = (self.select(position, low, before, span)?, self.select(position, middle, after, span)?);
        let [first, second] = [is_before, NodeId::TRUE].map(|test| Typed::plain(test, Sort::Bool));
        self.choose(&[(first, before, span), (second, after, span)], NodeId::FALSE)
    }

    /// What `work` gives for an operand, or nothing if it `is_dead` and the element that stands in for one out of
    /// bounds does not suit. In `carry := i > 0 & c[i - 1].carry`, the first `carry` would stand in for itself.
    pub(super) fn unless_dead<T>(
        &mut self,
        is_dead: bool,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let misses = self.misses;
        match work(self) {
            Err(Error::Input(_)) if is_dead && self.misses != misses => Ok(None),
            result => result.map(Some),
        }
    }

    /// Fails if an argument is an instance whose index varies or is out of bounds.
    pub(super) fn refuse_picked_arguments(&mut self, items: &Items) -> Result<()> {
        for placed in items {
            let Item::Instance { arguments, .. } = placed.item else { continue };
            let is_part = |it: &&Expr| matches!(it.op(), syntax::Op::Index | syntax::Op::Field(_));
            for argument in arguments.iter().filter(is_part) {
                self.at(&placed.indices, |this| match this.evaluate(argument, placed.scope) {
                    Ok(picked @ Meaning::Picked(_)) => Err(picked.is_no_instance(argument)),
                    // Any other mistake counts only if the parameter is used.
                    Ok(_) | Err(Error::Input(_)) => Ok(()),
                    Err(error) => Err(error),
                })?;
            }
        }
        Ok(())
    }
}
