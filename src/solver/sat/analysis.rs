//! What follows from a conflict: a clause to learn, or the assumptions that are to blame.

use super::assignment::{Assignment, ClauseId, DECIDED, Lit};
use super::database::Database;
use super::order::Order;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    None,
    /// It is in the clause, or follows from literals that are.
    Implied,
    /// It does not follow from those.
    Independent,
}

/// How far back a literal is traced to show that it is redundant.
const DEEPEST_TRACE: usize = 64;

#[derive(Default)]
pub struct Analysis {
    /// The latest clause. Its first literal is the one that it implies, and its second is of the next highest level.
    pub learnt: Vec<Lit>,
    /// By variable.
    marks: Vec<Mark>,
    marked: Vec<Lit>,
    /// For each level, whether the clause has a literal of it.
    has_level: Vec<bool>,
    /// The literals that have been read.
    pub visits: usize,
}

impl Analysis {
    pub fn grow(&mut self, variables: usize) {
        self.marks.resize(variables, Mark::None);
    }

    #[inline]
    fn mark(&mut self, literal: Lit, mark: Mark) {
        self.marks[literal.index()] = mark;
        self.marked.push(literal);
    }

    fn unmark_all(&mut self) {
        self.marked.drain(..).for_each(|literal| self.marks[literal.index()] = Mark::None);
    }

    /// Resolves `conflict` up to the first unique implication point, and gives the glue of the clause.
    pub fn learn(&mut self, conflict: ClauseId, at: &Assignment, clauses: &mut Database, order: &mut Order) -> u32 {
        let level = at.levels.len() as u32;
        self.learnt.clear();
        self.learnt.push(Lit::FALSE);
        let (mut clause, mut unresolved, mut trail) = (conflict, 0, at.trail.iter().rev());
        self.learnt[0] = loop {
            clauses.mark_used(clause);
            self.visits += 4 + clauses.literals(clause).len();
            for &literal in clauses.literals(clause) {
                if self.marks[literal.index()] == Mark::None && at.cause(literal).level > 0 {
                    self.mark(literal, Mark::Implied);
                    order.bump(literal.index());
                    if at.cause(literal).level == level { unresolved += 1 } else { self.learnt.push(literal) }
                }
            }
            let &latest = trail.find(|it| self.marks[it.index()] != Mark::None).expect("one is of this level");
            unresolved -= 1;
            if unresolved == 0 {
                break !latest;
            }
            clause = at.cause(latest).reason;
        };
        let glue = self.minimise(at, clauses);
        self.unmark_all();
        if let Some(highest) = (1..self.learnt.len()).max_by_key(|&position| at.cause(self.learnt[position]).level) {
            self.learnt.swap(1, highest);
        }
        glue
    }

    /// Drops the literals that follow from the others, and counts the levels.
    fn minimise(&mut self, at: &Assignment, clauses: &Database) -> u32 {
        let mut learnt = std::mem::take(&mut self.learnt);
        let level_of = |literal: &Lit| at.cause(*literal).level as usize;
        self.has_level.clear();
        self.has_level.resize(at.levels.len() + 1, false);
        let glue = learnt.iter().filter(|it| !std::mem::replace(&mut self.has_level[level_of(it)], true)).count();
        let asserted = learnt[0];
        learnt.retain(|&literal| literal == asserted || !self.follows(literal, 0, at, clauses));
        self.learnt = learnt;
        glue as u32
    }

    /// Whether the reason of `literal` leads back to literals of the clause alone.
    fn follows(&mut self, literal: Lit, depth: usize, at: &Assignment, clauses: &Database) -> bool {
        let cause = at.cause(literal);
        if cause.reason == DECIDED || !self.has_level[cause.level as usize] || depth == DEEPEST_TRACE {
            return false;
        }
        self.visits += 4;
        clauses.literals(cause.reason).iter().all(|&other| match self.marks[other.index()] {
            _ if other.index() == literal.index() => true,
            Mark::None if at.cause(other).level == 0 => true,
            Mark::None => {
                let follows = self.follows(other, depth + 1, at, clauses);
                self.mark(other, if follows { Mark::Implied } else { Mark::Independent });
                follows
            }
            mark => mark == Mark::Implied,
        })
    }

    /// Adds to `core` the decisions that make `literals` false.
    pub fn blame(&mut self, literals: &[Lit], at: &Assignment, clauses: &Database, core: &mut Vec<Lit>) {
        let (mut reason, mut traced) = (literals, 0);
        loop {
            self.visits += 4 + reason.len();
            for &literal in reason {
                if self.marks[literal.index()] == Mark::None && at.cause(literal).level > 0 {
                    self.mark(literal, Mark::Implied);
                }
            }
            let Some(&literal) = self.marked.get(traced) else { break };
            traced += 1;
            reason = match at.cause(literal).reason {
                DECIDED => {
                    core.push(!literal);
                    &[]
                }
                clause => clauses.literals(clause),
            };
        }
        self.unmark_all();
    }
}
