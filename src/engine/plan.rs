//! The planner: which ways of deciding a formula are worth trying, and in what order.
//!
//! Sizes seldom tell which is best, so the first gets a head start and then the others race it. The race is judged by
//! counted work, which makes the winner, and so the counterexample, the same on every run.

use super::{Engine, Method, Semantics, Style, sat};
use crate::base::budget::{self, MILLISECOND};
use crate::base::{HashMap, HashSet, Result};
use crate::logic::core::{Core, Hs, HsNode, Move};
use crate::monitor::Split;
use crate::search::Searchable;

/// One way to decide a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    /// What results call it.
    pub name: &'static str,
    /// Whether the mirror image of the formula is checked, on the reversed model.
    pub backwards: bool,
    /// How the monitors are built.
    pub style: Style,
}

impl Plan {
    /// The general engine, with no subformula minimised.
    pub const LAZY: Self = Self::forwards("automata", PLAIN);

    /// Whether it can give every accepted trace, as a bound needs, and not just a shortest.
    pub fn gives_whole_product(&self) -> bool {
        !self.backwards
    }

    const fn forwards(name: &'static str, style: Style) -> Self {
        Self { name, backwards: false, style }
    }
}

const PLAIN: Style = Style { minimise: false, settle: false, sat: false, split: Split::Top };
/// From this many tests that can each change once, a search has more states than a SAT solver needs steps.
const MANY_TESTS: usize = 12;
/// From this many turns between `B` and `E`, unminimised monitors are hopeless.
const DEEP: usize = 4;

/// What the plans depend on.
#[derive(Default)]
struct Shape {
    moves: HashSet<Move>,
    has_regex: bool,
    /// The deepest nesting of `B`, `E` and regexes, where a power counts once.
    nesting: usize,
    /// The most tests in a part that a SAT solver can take.
    sat_tests: usize,
}

impl Shape {
    fn of(core: &Core, formula: Hs) -> Self {
        let (mut shape, mut pending, mut seen) = (Self::default(), vec![formula], HashSet::default());
        while let Some(formula) = pending.pop() {
            let ((parts, tests), mut nesting) = (core.on_same_trace(formula), HashMap::<Hs, usize>::default());
            for part in parts {
                let inner = core.parts(part).0.iter().map(|part| nesting[&part.positive()]).max().unwrap_or(0);
                let adds = match *core.node(part) {
                    HsNode::Diamond(to, inner) => {
                        shape.moves.insert(to);
                        matches!(to, Move::ToPrefix | Move::ToSuffix)
                            && !matches!(*core.node(inner), HsNode::Diamond(same, _) if same == to)
                    }
                    HsNode::Matches(_) => {
                        shape.has_regex = true;
                        true
                    }
                    _ => false,
                };
                nesting.insert(part, inner + usize::from(adds));
            }
            shape.nesting = shape.nesting.max(nesting[&formula.positive()]);
            if sat::suits(core, formula) {
                shape.sat_tests = shape.sat_tests.max(tests.len());
            }
            pending
                .extend(core.side_formulas(tests).into_iter().map(|(_, side)| side).filter(|&side| seen.insert(side)));
        }
        shape
    }
}

/// Whether `formula` is a product of several NFAs: nothing that guesses is negated, and some conjunction guesses twice.
fn is_nfa_product(core: &Core, formula: Hs) -> bool {
    // For each part: whether it guesses, and whether it and its negation need no complement.
    let (mut known, mut product) = (HashMap::<Hs, (bool, [bool; 2])>::default(), false);
    for part in core.on_same_trace(formula).0 {
        let parts = core.parts(part).0;
        let guessing = parts.iter().filter(|part| known[&part.positive()].0).count();
        let free = |negated: bool| {
            parts.iter().all(|part| known[&part.positive()].1[usize::from(part.is_negated() != negated)])
        };
        let facts = match core.node(part) {
            HsNode::Matches(_) | HsNode::Diamond(Move::ToSuffix | Move::ExtendLeft, _) => (true, [free(false), false]),
            HsNode::Diamond(..) => (guessing > 0, [free(false), guessing == 0]),
            HsNode::Iff(..) => (guessing > 0, [guessing == 0; 2]),
            _ => (guessing > 0, [free(false), free(true)]),
        };
        product |= guessing > 1;
        known.insert(part, facts);
    }
    product && known[&formula.positive()].1[usize::from(formula.is_negated())]
}

/// The plans for finding a trace that satisfies `sought`, the most promising first. `listed` says whether the model's
/// states are; the fast paths need that.
pub fn candidates(core: &Core, sought: Hs, method: Method, listed: bool) -> Vec<Plan> {
    let shape = Shape::of(core, sought);
    let has = |to| shape.moves.contains(&to);
    let deep = shape.nesting >= DEEP;
    let mut ranked = vec![(2, Plan::LAZY)];
    if shape.nesting > 1 && (listed || deep) {
        ranked.push((if deep { 1 } else { 5 }, Plan::forwards("automata", Style { minimise: true, ..PLAIN })));
    }
    if listed && method.engine == Engine::Auto && method.semantics == Semantics::State {
        let (reads_prefixes, reads_suffixes) =
            (has(Move::ToPrefix) || has(Move::ExtendRight), has(Move::ToSuffix) || has(Move::ExtendLeft));
        if shape.sat_tests >= MANY_TESTS {
            ranked.push((
                if shape.sat_tests >= 2 * MANY_TESTS { 0 } else { 3 },
                Plan::forwards("sat", Style { sat: true, ..PLAIN }),
            ));
        }
        if has(Move::ExtendRight) {
            ranked.push((3, Plan::forwards("on-demand", Style { settle: true, ..PLAIN })));
        }
        if reads_suffixes || shape.has_regex {
            let style = Style { settle: has(Move::ExtendLeft), minimise: deep, ..PLAIN };
            let rank = if deep || has(Move::ExtendLeft) && !reads_prefixes { 1 } else { 4 };
            ranked.push((rank, Plan { name: "mirror", backwards: true, style }));
        }
        if is_nfa_product(core, sought) {
            ranked.push((4, Plan::forwards("nfa-product", Style { split: Split::Full, ..PLAIN })));
        }
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    if !listed {
        // Symbolic searches share their diagrams, so they cannot be timed apart.
        ranked.truncate(1);
    }
    ranked.into_iter().map(|(_, plan)| plan).collect()
}

/// What `attempt` gives with the plan that needs the least work.
pub fn race<S: Searchable, T: Send>(
    space: &S,
    plans: Vec<Plan>,
    attempt: impl Fn(Plan) -> Result<T> + Sync,
) -> Result<T> {
    /// A monitor of modest size takes fewer passes over the model than this.
    const PASSES: u64 = 50;
    let pass = space.listed().map_or(0, |listed| listed.graph.states() + listed.graph.edge_count()) as u64;
    let head_start = (MILLISECOND / 2).max(PASSES * pass);
    // Two plans fill two cores. A third joins only a long race, and the lazy plan behind better ones a longer still.
    let wait = |place: usize, plan: Plan| match place {
        0 | 1 => head_start,
        _ if plan == Plan::LAZY => head_start.max(60 * MILLISECOND),
        _ => head_start.max(15 * MILLISECOND),
    };
    budget::race(
        plans.into_iter().enumerate().map(|(place, plan)| (wait(place, plan), plan)).collect(),
        attempt,
        Result::is_ok,
    )
    .1
}
