//! The builder against the definition and against known counts, and the procedure on the literature's examples.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::store::{Descriptor, End, Store};
use super::*;
use crate::base::{Error, Graph, Source, StateId, Stop, budget};
use crate::logic::{Spec, SpecReader};
use crate::model::{Format, Kripke, Listing, Model};

const SCHEDULER: &str = include_str!("../../../kripke/scheduler.kripke");
const TWO_STATES: &str = include_str!("../../../kripke/two_states.kripke");
const B: Sides = Sides { prefixes: true, suffixes: false };
const E: Sides = Sides { prefixes: false, suffixes: true };
const BE: Sides = Sides { prefixes: true, suffixes: true };

fn kripke(text: &str) -> Arc<Kripke> {
    Model::parse(Source::new("model", text), Format::Kripke).unwrap().kripke().unwrap().clone()
}

fn failure_length(model: &str, formula: &str, strict: bool) -> crate::base::Result<Option<usize>> {
    let (listing, source) = (kripke(model), Source::new("formula", formula));
    let formula =
        SpecReader::new(&mut listing.clone(), Spec::default()).read_formula(&source.span(0..formula.len()))?;
    Ok(counterexample(&*listing, &formula, strict)?.map(|trace| trace.len()))
}

#[test]
fn counts_are_the_known_ones() {
    let cases: [(_, _, _, &[u64]); 6] = [
        (TWO_STATES, BE, true, &[16, 148, 71_172]),
        (TWO_STATES, B, true, &[16, 84, 532, 4292, 42_964]),
        (TWO_STATES, E, false, &[18, 86, 534, 4294]),
        (SCHEDULER, BE, false, &[259, 12_466]),
        (SCHEDULER, B, false, &[259, 3700, 75_154]),
        (SCHEDULER, E, false, &[259, 3544, 72_022]),
    ];
    for (model, sides, strict, expected) in cases {
        let model = kripke(model);
        let mut census = Census::new(model.graph(), sides, strict);
        let found: Vec<_> = expected.iter().map(|_| census.next_depth().unwrap().descriptors).collect();
        assert_eq!(found, expected);
    }
}

#[test]
fn sizes_count_each_node_of_each_tree() {
    // The traces are a, b, c, ab, bc and abc, whose BE_1-trees have 1, 1, 1, 3, 3 and 5 nodes.
    let chain = kripke("init a\na {} -> b\nb {} -> c\nc {}");
    let mut census = Census::new(chain.graph(), BE, false);
    assert_eq!(census.next_depth().unwrap().unshared, Some(6));
    let count = census.next_depth().unwrap();
    assert_eq!((count.descriptors, count.nodes, count.unshared), (6, 12, Some(14)));
}

#[test]
fn a_stop_leaves_a_lower_bound() {
    let model = kripke(SCHEDULER);
    let mut census = Census::new(model.graph(), BE, false);
    assert!((0..2).all(|_| census.next_depth().is_ok()));
    assert_eq!(budget::within(5_000_000, || census.next_depth()), Ok(None));
    assert!(census.at_least() > 12_466);
}

#[test]
fn one_trace_has_the_tree_of_the_papers() {
    let model = kripke(TWO_STATES);
    let trace: Vec<_> = "v0 v1 v0 v0 v0 v0 v1".split(' ').map(|name| model.state_named(name).unwrap()).collect();
    let tree = Tree::of(model.graph(), &trace, 2, B, true).unwrap();
    assert_eq!((tree.nodes[0].prefixes.len(), tree.unshared_size()), (4, 11));
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Plain(StateId, Option<(BTreeSet<StateId>, StateId)>, [BTreeSet<Plain>; 2]);

fn by_definition(trace: &[StateId], depth: usize, sides: Sides, strict: bool) -> Plain {
    let lengths = |is_kept| (1 + usize::from(strict)..trace.len()).filter(move |_| is_kept && depth > 0);
    let below = |part| by_definition(part, depth - 1, sides, strict);
    let prefixes = lengths(sides.prefixes).map(|length| below(&trace[..length])).collect();
    let suffixes = lengths(sides.suffixes).map(|length| below(&trace[trace.len() - length..])).collect();
    let rest = trace[1..].split_last().map(|(&last, inner)| (inner.iter().copied().collect(), last));
    Plain(trace[0], rest, [prefixes, suffixes])
}

fn as_stored(store: &Store, descriptor: Descriptor) -> Plain {
    let element = store.element(descriptor);
    let rest = (!element.is_point()).then(|| (store.inner_states(element).collect(), element.ends[1]));
    let below = |&number| as_stored(store, Descriptor { depth: descriptor.depth - 1, number });
    Plain(
        element.ends[0],
        rest,
        [End::First, End::Last].map(|end| store.parts(descriptor, end).iter().map(below).collect()),
    )
}

#[test]
fn growing_at_either_end_agrees_with_the_definition() {
    let states = || (0..3).map(StateId::new);
    let complete = Graph::from_edges(3, states().flat_map(|source| states().map(move |target| (source, target))));
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let (depth, sides, strict) = (rng.usize(..4), [B, E, BE][rng.usize(..3)], rng.bool());
        let mut store = Store::new(&complete, strict);
        (0..depth).for_each(|_| store.deepen(sides).unwrap());
        let mut trace = vec![StateId::new(rng.usize(..3))];
        let mut descriptor = store.point(depth, trace[0]).unwrap();
        for _ in 0..8 {
            let (end, state, mut found) = (if rng.bool() { End::First } else { End::Last }, rng.usize(..3), Vec::new());
            store.extend(descriptor, end, &mut found).unwrap();
            descriptor.number = found[state];
            trace.insert(if end == End::First { 0 } else { trace.len() }, StateId::new(state));
            assert_eq!(as_stored(&store, descriptor), by_definition(&trace, depth, sides, strict));
        }
    }
}

#[test]
fn counterexamples_are_shortest() {
    for (formula, strict, expected) in [
        ("[E](<E>^10 true -> <E><~A>p3)", false, Some(12)),
        ("everywhere(len >= 6 -> some(p1) & some(p2) & some(p3))", false, Some(6)),
        ("everywhere(p1 -> len <= 2)", false, None),
        ("[A]<L>p3 & [~E]false", false, None),
        ("count(p1) < 3", false, Some(6)),
        ("count(!p1) != 2", true, Some(2)),
        ("<~B>last(p2) & <B>true", true, Some(2)),
    ] {
        assert_eq!(failure_length(SCHEDULER, formula, strict).unwrap(), expected, "{formula}");
    }
}

#[test]
fn what_descriptors_cannot_tell_is_refused() {
    assert!(matches!(failure_length(SCHEDULER, "/p1*/", false), Err(Error::Input(_))));
    assert!(matches!(failure_length(SCHEDULER, "len < 1000000000", false), Err(Error::Stopped(Stop::GaveUp))));
}
