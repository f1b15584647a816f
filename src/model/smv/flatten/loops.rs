//! Repeats what `FOR`, arrays of modules and comprehensions ask to be repeated.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::flattener::Flattener;
use super::indices::Indices;
use super::limits::MAX_ROUNDS;
use super::meaning::{ScopeId, Sort, Typed};
use crate::base::{Error, Result};
use crate::model::system::NodeId;
use crate::syntax::smv::{Aggregate, Expr, Infix, Over};

impl Flattener {
    /// Does `work` on what was written where the indices of `FOR` and of arrays have those values.
    pub fn at<T>(&mut self, indices: &Indices, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.indices, indices.clone());
        let result = work(self);
        self.indices = outer;
        result.map_err(|error| indices.named_in(error))
    }

    /// Does `work` for each value of the index of a `FOR`, or of an array of modules.
    pub(super) fn repeat(
        &mut self,
        Over { index, range }: &Over,
        scope: ScopeId,
        mut work: impl FnMut(&mut Self, i64) -> Result<()>,
    ) -> Result<()> {
        let outer = self.indices.clone();
        for value in self.rounds(range, scope)? {
            self.indices = outer.and(index, value);
            let result = work(self, value);
            self.indices = outer.clone();
            result.map_err(|error| Indices::default().and(index, value).named_in(error))?;
        }
        Ok(())
    }

    /// What `work` gives for each value of the index of a comprehension.
    pub fn each<T>(
        &mut self,
        (index, range): (&Arc<str>, &Expr),
        scope: ScopeId,
        mut work: impl FnMut(&mut Self, i64) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (outer, rounds) = (self.bound.clone(), self.rounds(range, scope)?);
        let round = |value| {
            self.bound = outer.and(index, value);
            let result = work(self, value);
            self.bound = outer.clone();
            result.map_err(|error| Indices::default().and(index, value).named_in(error))
        };
        rounds.map(round).collect()
    }

    /// The values of a range that may be empty. They count towards [`MAX_ROUNDS`].
    fn rounds(&mut self, range: &Expr, scope: ScopeId) -> Result<RangeInclusive<i64>> {
        let (low, high) = (self.constant(&range.operands()[0], scope)?, self.constant(&range.operands()[1], scope)?);
        self.rounds += (high - low + 1).max(0) as u64;
        if self.rounds > MAX_ROUNDS {
            let message = format!("`FOR`, arrays of modules and comprehensions repeat more than {MAX_ROUNDS} times");
            return Err(Error::at(range.span(), message));
        }
        Ok(low..=high)
    }

    /// `forall(i in m..n : body)` and the like.
    pub(super) fn comprehension(
        &mut self,
        aggregate: Aggregate,
        over @ (_, range): (&Arc<str>, &Expr),
        body: &Expr,
        scope: ScopeId,
    ) -> Result<Typed> {
        use Aggregate::*;
        let parts = self.each(over, scope, |this, _| match aggregate {
            Forall | Exists | Count => this.boolean(body, scope),
            Sum | Min | Max => this.number(body, scope),
        })?;
        let Some((&first, rest)) = parts.split_first() else {
            return match aggregate {
                Forall => Ok(Typed::plain(NodeId::TRUE, Sort::Bool)),
                Exists => Ok(Typed::plain(NodeId::FALSE, Sort::Bool)),
                Count | Sum => Ok(Typed::plain(self.nodes.scalar(0), Sort::Int)),
                Min | Max => {
                    Err(Error::at(range.span(), format!("this range is empty, so it has no `{}`", aggregate.text())))
                }
            };
        };
        if let Some(other) = rest.iter().find(|part| part.sort != first.sort) {
            return Err(first.sort.expected(other.sort, body.span()));
        }
        Ok(match aggregate {
            Forall => self.logical(Infix::And, parts),
            Exists => self.logical(Infix::Or, parts),
            Count => self.count(&parts, body.span()),
            Sum => rest.iter().fold(first, |sum, &part| self.numeric(Infix::Plus, part, sum, body.span())),
            Min | Max => rest.iter().fold(first, |best, &part| self.extreme(aggregate == Max, best, part)),
        })
    }
}
