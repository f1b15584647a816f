//! Working out the facts of a term from those of its parts, and which terms include it.

use super::facts::{Facts, Lengths, mix};
use super::term::{Node, Probe, Term, Terms};

impl Terms {
    #[inline]
    pub(super) fn lengths(&self, term: Term) -> Lengths {
        self.facts[term.index()].lengths[usize::from(term.is_negated())]
    }

    #[inline]
    pub(super) fn shape(&self, term: Term) -> u32 {
        self.facts[term.index()].shape ^ u32::from(term.is_negated())
    }

    /// Whether `term` accepts now, unless that depends on what the model can do next.
    #[inline]
    pub(super) fn accepts(&self, term: Term) -> Option<bool> {
        self.facts[term.index()].accepts.map(|accepts| accepts != term.is_negated())
    }

    pub(super) fn is_closed_leftwards(&self, term: Term) -> bool {
        !term.is_negated() && self.facts[term.index()].closed_leftwards
    }

    #[inline]
    pub(super) fn is_length_bound(&self, term: Term) -> bool {
        matches!(self.node(term), Node::AtLeast(Probe::TRUE, _))
    }

    pub(super) fn facts_of(&self, node: Node) -> Facts {
        let rejecting = |kind: u32, detail: u32| Facts::opaque(false, mix(kind, detail));
        let around = |kind: u32, part: Term, lengths: Lengths| {
            let Facts { ordered, looks_ahead, is_two_way, .. } = self.facts[part.index()];
            Facts {
                lengths: [lengths, Lengths::ANY],
                ordered,
                looks_ahead,
                is_two_way,
                ..rejecting(kind, self.shape(part))
            }
        };
        match node {
            Node::AtLeast(probe, count) => {
                let fewer = if probe == Probe::TRUE { Lengths { min: 0, max: count - 1 } } else { Lengths::ANY };
                let lengths = [Lengths::from(count), fewer];
                Facts { lengths, ordered: count > 1, closed_leftwards: true, ..rejecting(1, probe.0) }
            }
            Node::Reaches { scale, least } => self.facts_of_weighing(scale, least),
            Node::First(probe) => rejecting(2, probe.0),
            Node::Last(probe) => Facts { closed_leftwards: true, ..rejecting(3, probe.0) },
            Node::Skip(part) => Facts {
                closed_leftwards: self.is_closed_leftwards(part),
                ..around(4, part, self.lengths(part).plus_one())
            },
            Node::Suffix(part) => {
                Facts { closed_leftwards: true, ..around(5, part, Lengths::from(self.lengths(part).min.max(1))) }
            }
            Node::Prefix(part) => around(6, part, Lengths::from(self.lengths(part).min.max(1)).plus_one()),
            Node::Extend(part) => {
                Facts { accepts: None, looks_ahead: true, ..around(7, part, Lengths { min: 0, ..self.lengths(part) }) }
            }
            Node::Iff(a, b) => Facts {
                lengths: [Lengths::ANY; 2],
                accepts: self.accepts(a).zip(self.accepts(b)).map(|(a, b)| a == b),
                looks_ahead: self.facts[a.index()].looks_ahead || self.facts[b.index()].looks_ahead,
                is_two_way: self.facts[a.index()].is_two_way || self.facts[b.index()].is_two_way,
                ..rejecting(a.0, b.0)
            },
            Node::Chop(before, after) => {
                let ([head, tail], of_after) = ([before, after].map(|it| self.lengths(it)), self.facts[after.index()]);
                let min = head.min.max(1).saturating_add(tail.min.max(1) - 1);
                let max = if tail.is_bounded() { head.max.saturating_add(tail.max - 1) } else { tail.max };
                let mut facts = around(mix(9, self.shape(after)), before, Lengths { min, max });
                facts.looks_ahead |= of_after.looks_ahead;
                facts.is_two_way |= of_after.is_two_way;
                facts
            }
            Node::True | Node::And { .. } | Node::Nfa { .. } | Node::Dfa { .. } => {
                unreachable!("these come with their facts")
            }
        }
    }

    pub(super) fn facts_of_conjunction(&self, parts: &[Term]) -> Facts {
        let mut facts = Facts { closed_leftwards: true, ..Facts::TRUE };
        for &part in parts {
            facts.lengths = [facts.lengths[0].meet(self.lengths(part)), facts.lengths[1].join(self.lengths(!part))];
            // A lower bound on the length is gone once it is met, and the shape is to stay the same.
            if !self.is_length_bound(part) {
                facts.shape = facts.shape.wrapping_add(mix(8, self.shape(part)));
            }
            facts.accepts = match (facts.accepts, self.accepts(part)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (so_far, this) => so_far.and(this),
            };
            facts.ordered |= self.facts[part.index()].ordered;
            facts.looks_ahead |= self.facts[part.index()].looks_ahead;
            facts.is_two_way |= self.facts[part.index()].is_two_way;
            facts.closed_leftwards &= self.is_closed_leftwards(part);
        }
        facts
    }

    /// Whether it is plain from their form that every word of `a` is a word of `b`.
    pub(super) fn implies(&self, a: Term, b: Term) -> bool {
        self.implies_within(a, b, 4)
    }

    fn implies_within(&self, a: Term, b: Term, depth: u32) -> bool {
        /// Past this many parts, comparing each with each costs more than it saves.
        const WIDEST: usize = 12;
        if a == b || a == Term::FALSE || b == Term::TRUE {
            return true;
        }
        let (of_a, of_b) = (self.lengths(a), self.lengths(b));
        if depth == 0 || of_a.min < of_b.min || of_a.max > of_b.max {
            return false;
        }
        if a.is_negated() && b.is_negated() {
            return self.implies_within(!b, !a, depth);
        }
        let conjuncts = |term: Term| if term.is_negated() { &[] } else { self.parts(term) };
        let (in_a, in_b) = (conjuncts(a), conjuncts(b));
        if !in_a.is_empty() {
            let follows = |&wanted: &Term| {
                in_a.binary_search(&wanted).is_ok()
                    || in_a.len() <= WIDEST
                        && in_a.iter().any(|&given| {
                            self.shape(given) == self.shape(wanted) && self.implies_within(given, wanted, depth - 1)
                        })
            };
            return if in_b.is_empty() { follows(&b) } else { in_b.iter().all(follows) };
        }
        match (self.node(a), self.node(b)) {
            _ if a.is_negated() || b.is_negated() => false,
            (Node::AtLeast(p, more), Node::AtLeast(q, fewer)) => p == q && more >= fewer,
            (Node::Reaches { scale, least: more }, Node::Reaches { scale: other, least: less }) => {
                scale == other && self.amounts[more as usize] >= self.amounts[less as usize]
            }
            (Node::Chop(a, after), Node::Chop(b, other)) => after == other && self.implies_within(a, b, depth - 1),
            (Node::Skip(a), Node::Skip(b))
            | (Node::Suffix(a), Node::Suffix(b))
            | (Node::Prefix(a), Node::Prefix(b))
            | (Node::Extend(a), Node::Extend(b)) => self.implies_within(a, b, depth - 1),
            _ => false,
        }
    }
}
