//! The primitives against those of the explicit space, on seeded random graphs.

use std::sync::Arc;

use fastrand::Rng;

use super::Symbolic;
use crate::base::{AtomId, State, StateId};
use crate::model::Kripke;
use crate::search::explicit::Explicit;
use crate::search::{FairSets, Guarded, SetwiseSpace, Space};

const LABELS: [&str; 5] = ["a", "b", "c", "d", "e"];

fn kripke(seed: u64) -> Arc<Kripke> {
    let (mut rng, mut builder) = (Rng::with_seed(seed), Kripke::builder());
    let states = rng.usize(1..14);
    LABELS.iter().for_each(|label| _ = builder.proposition(label));
    for state in 0..states {
        builder.state(&state.to_string(), LABELS.into_iter().filter(|_| rng.bool())).unwrap();
    }
    for _ in 0..rng.usize(..3 * states) {
        builder.edge(&rng.usize(..states).to_string(), &rng.usize(..states).to_string());
    }
    builder.initial(&rng.usize(..states).to_string());
    Arc::new(builder.build().unwrap())
}

fn labelled<S: Space>(space: &S) -> [S::Set; 5] {
    std::array::from_fn(|atom| space.atom(AtomId::new(atom)).unwrap())
}

/// What each primitive gives, in words that do not depend on the backend.
fn answers<S: Space>(space: &S, states: usize) -> Vec<String> {
    let show = |set: S::Set| {
        let has = |&id: &usize| space.contains(&set, &space.find(&State::listed(StateId::new(id))).unwrap());
        format!("{:?} of {}", Vec::from_iter((0..states).filter(has)), space.count(&set).unwrap().unwrap())
    };
    let ([a, b, c, d, e], all) = (labelled(space), space.all());
    let within = space.or(&c, &d).unwrap();
    let weigh = |path: Option<Vec<S::State>>, counted: &S::Set, within: &S::Set| {
        let path = path.unwrap_or_default();
        let follows =
            |step: &[S::State]| space.contains(&space.post(&space.singleton(&step[0]).unwrap()).unwrap(), &step[1]);
        assert!(path.windows(2).all(follows) && path.iter().all(|state| space.contains(within, state)));
        assert!(path.is_empty() || space.contains(&a, &path[0]) && space.contains(&b, &path[path.len() - 1]));
        format!("{} {}", path.is_empty(), path.iter().filter(|state| space.contains(counted, state)).count())
    };
    let visits_e = FairSets { justice: vec![e.clone()], compassion: Vec::new() };
    let bounded = space.not(&space.and(&e, &visits_e.states(space, &all).unwrap()).unwrap()).unwrap();
    let fair =
        FairSets { justice: vec![within.clone()], compassion: vec![(a.clone(), b.clone()), (b.clone(), e.clone())] };
    let looped = space.with_loops_at_dead_ends().unwrap();
    vec![
        show(space.post(&a).unwrap()),
        show(space.pre(&a).unwrap()),
        show(space.reach(&a, &within).unwrap()),
        show(space.reach_back(&a, &within).unwrap()),
        show(space.reachable().unwrap()),
        show(fair.states(space, &all).unwrap()),
        show(visits_e.states(space, &within).unwrap()),
        show(looped.pre(&a).unwrap()),
        format!("{} {}", space.count_edges().unwrap(), looped.count_edges().unwrap()),
        weigh(space.shortest_path(&a, &b, &within).unwrap(), &all, &within),
        weigh(space.lightest_path(&a, &b, &e).unwrap(), &e, &all),
        weigh(space.heaviest_path(&a, &b, &e, &bounded).unwrap(), &e, &bounded),
    ]
}

#[test]
fn the_primitives_agree_with_the_explicit_ones() {
    for seed in 0..400 {
        let kripke = kripke(seed);
        let (states, symbolic) = (kripke.states().len(), Symbolic::listed(kripke.clone()).unwrap());
        assert_eq!(answers(&symbolic, states), answers(&Explicit::new(kripke), states), "seed {seed}");
    }
}

#[test]
fn products_nest_past_the_spare_bits() {
    for seed in 0..20 {
        let first = Symbolic::listed(kripke(seed)).unwrap();
        let (mut space, [mut marked, ..]) = (first.clone(), labelled(&first));
        // Each product records whether its state is marked, so it is a copy of the first space.
        for _ in 0..40 {
            let nodes = vec![space.not(&marked).unwrap(), marked.clone()];
            let starts = Vec::from_iter((0..2).map(|node| (node, space.and(&nodes[node], &space.initial()).unwrap())));
            let edges = Vec::from_iter((0..4).map(|edge| (edge / 2, nodes[edge % 2].clone(), edge % 2)));
            let (product, pairs) = space.product(&Guarded { nodes, starts, edges }).unwrap();
            assert_eq!(product.project(&product.post(&pairs[1]).unwrap()).unwrap(), space.post(&marked).unwrap());
            (marked, space) = (product.pre(&pairs[0]).unwrap(), product);
        }
        assert_eq!(space.count_edges().unwrap(), first.count_edges().unwrap());
        assert_eq!(
            space.count(&space.reachable().unwrap()).unwrap(),
            first.count(&first.reachable().unwrap()).unwrap()
        );
    }
}
