//! The normal form of conjunctions, and so of disjunctions. Each rule keeps equal monitor states from piling up.

use smallvec::SmallVec;

use super::facts::Lengths;
use super::term::{Node, Term, Terms};

pub(super) type Parts = SmallVec<[Term; 16]>;

impl Terms {
    /// The words of all of `parts`.
    pub fn and(&mut self, parts: &[Term]) -> Term {
        let Some(mut parts) = self.simplified(parts) else { return Term::FALSE };
        let lengths = parts.iter().fold(Lengths::ANY, |lengths, &part| lengths.meet(self.lengths(part)));
        if lengths.min > lengths.max {
            return Term::FALSE;
        }
        // Where the conjunction fixes the length, a part about the end is about a known position, and is decided there.
        if lengths.min == lengths.max && lengths.is_bounded() && parts.len() > 1 {
            let mut fitted: Parts = parts.iter().map(|&part| self.at_length(part, lengths.min)).collect();
            fitted.extend(self.bounds(lengths));
            let Some(fitted) = self.simplified(&fitted) else { return Term::FALSE };
            parts = fitted;
        }
        self.intern_conjunction(&parts)
    }

    /// The words of any of `parts`.
    pub fn or(&mut self, parts: &[Term]) -> Term {
        !self.and(&parts.iter().map(|&part| !part).collect::<Parts>())
    }

    /// Sorted parts with the same conjunction, or none if that is plainly empty.
    fn simplified(&mut self, parts: &[Term]) -> Option<Parts> {
        let mut parts = self.flattened(parts)?;
        while parts.len() > 1 && self.propagate_units(&mut parts) {
            parts = self.flattened(&parts)?;
        }
        self.drop_weaker(&mut parts);
        Some(parts)
    }

    fn flattened(&mut self, parts: &[Term]) -> Option<Parts> {
        let mut flat = Parts::new();
        for &part in parts {
            match self.node(part) {
                Node::True if part.is_negated() => return None,
                Node::True => {}
                Node::And { .. } if !part.is_negated() => flat.extend_from_slice(self.parts(part)),
                _ => flat.push(part),
            }
        }
        self.work += 2 + flat.len();
        flat.sort_unstable();
        flat.dedup();
        flat.windows(2).all(|pair| pair[0] != !pair[1]).then_some(flat)
    }

    /// Simplifies each disjunction among `parts` by the others, and says whether any changed.
    fn propagate_units(&mut self, parts: &mut Parts) -> bool {
        self.stamp += 1;
        let stamp = self.stamp;
        parts.iter().for_each(|part| self.stamps[part.0 as usize] = stamp);
        let mut changed = false;
        for part in parts.iter_mut().filter(|part| part.is_negated()) {
            let given = |term: Term| self.stamps[term.0 as usize] == stamp;
            let denied = self.parts(*part);
            if denied.iter().any(|&term| given(!term)) {
                (*part, changed) = (Term::TRUE, true);
            } else if denied.iter().any(|&term| given(term)) {
                let rest: Parts = denied.iter().copied().filter(|&term| !given(term)).collect();
                (*part, changed) = (!self.intern_conjunction(&rest), true);
            }
        }
        changed
    }

    /// Of parts of one shape, keeps the strongest.
    fn drop_weaker(&mut self, parts: &mut Parts) {
        if parts.len() < 2 || !parts.iter().any(|part| self.facts[part.index()].ordered) {
            return;
        }
        let mut by_shape: SmallVec<[(u32, Term); 16]> = parts.iter().map(|&part| (self.shape(part), part)).collect();
        by_shape.sort_unstable();
        let mut dropped = false;
        for group in by_shape.chunk_by_mut(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
            dropped |= keep_strongest(group, |a, b| self.implies(a, b));
        }
        self.work += parts.len();
        if dropped {
            *parts = by_shape.into_iter().map(|(_, part)| part).filter(|&part| part != Term::TRUE).collect();
            parts.sort_unstable();
        }
    }

    /// A term that agrees with `term` on the words of `length` states.
    fn at_length(&mut self, term: Term, length: u32) -> Term {
        if let (0, Some(accepts)) = (length, self.accepts(term)) {
            return Term::constant(accepts);
        }
        if !self.lengths(term).has(length) || !self.lengths(!term).has(length) {
            return Term::constant(self.lengths(term).has(length));
        }
        let (node, key) = (self.node(term), (term.positive(), length));
        if !matches!(node, Node::And { .. } | Node::Iff(..)) {
            return term;
        }
        self.work += 2;
        if let Some(fitted) = self.at_length.get(&key) {
            return fitted.negated_if(term.is_negated());
        }
        let fitted = if let Node::Iff(a, b) = node {
            let (a, b) = (self.at_length(a, length), self.at_length(b, length));
            self.iff(a, b)
        } else {
            let mut parts = Parts::from_slice(self.parts(term));
            parts.iter_mut().for_each(|part| *part = self.at_length(*part, length));
            self.simplified(&parts).map_or(Term::FALSE, |parts| self.intern_conjunction(&parts))
        };
        self.at_length.insert(key, fitted);
        fitted.negated_if(term.is_negated())
    }
}

/// Replaces by `true` each of `group` that one of its neighbours implies, and says whether there was any.
fn keep_strongest(group: &mut [(u32, Term)], implies: impl Fn(Term, Term) -> bool) -> bool {
    /// How many parts a part is compared with.
    const RIVALS: usize = 3;
    // Those before `kept` are the strongest so far.
    let mut kept = 0usize;
    for next in 0..group.len() {
        let (part, from) = (std::mem::replace(&mut group[next].1, Term::TRUE), kept.saturating_sub(RIVALS));
        if group[from..kept].iter().any(|rival| implies(rival.1, part)) {
            continue;
        }
        for rival in from..std::mem::replace(&mut kept, from) {
            let rival = std::mem::replace(&mut group[rival].1, Term::TRUE);
            if !implies(part, rival) {
                group[kept].1 = rival;
                kept += 1;
            }
        }
        group[kept].1 = part;
        kept += 1;
    }
    kept < group.len()
}
