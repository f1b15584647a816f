//! The engines against brute force, on seeded random circuits.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::certificate::Invariant;
use super::reduction::unmerged;
use super::{Circuit, Lassos, Method, Progress, Search, Trace};
use crate::base::tuning::Tuning;
use crate::base::{Error, budget};
use crate::solver::aig::Signal;

/// A small circuit, often with latches that copy others, and three signals of it that are seldom true.
pub fn random_circuit(seed: u64) -> (Circuit, [Signal; 3]) {
    let (random, mut circuit) = (&mut Rng::with_seed(seed), Circuit::default());
    let mut signals = Vec::from_iter((0..random.usize(..3)).map(|_| circuit.input()));
    let initial = |random: &mut Rng| Some(random.bool()).filter(|_| random.u8(..8) > 0);
    let latches = Vec::from_iter((0..random.usize(1..9)).map(|_| circuit.latch(initial(random))));
    signals.extend(&latches);
    let pick = |random: &mut Rng, from: &[Signal]| from[random.usize(..from.len())].negated_if(random.bool());
    for _ in 0..random.usize(..25) {
        let [a, b, c] = [(); 3].map(|()| pick(random, &signals));
        signals.push(match random.u8(..3) {
            0 => circuit.aig.and(a, b),
            1 => circuit.aig.differ(a, b),
            _ => circuit.aig.mux(a, b, c),
        });
    }
    let mut next = Signal::TRUE;
    for &latch in &latches {
        next = if random.u8(..6) == 0 { next } else { pick(random, &signals) };
        circuit.connect(latch, next);
    }
    let mut rare = |random: &mut Rng| {
        let mut parts = Vec::from_iter((0..random.usize(1..5)).map(|_| pick(random, &latches)));
        parts.extend(random.bool().then(|| pick(random, &signals)));
        circuit.aig.conjunction(parts)
    };
    let goals = [(); 3].map(|()| rare(random));
    circuit.constraints = (0..random.usize(..3)).map(|_| !rare(random)).collect();
    (circuit, goals)
}

fn initial_states(circuit: &Circuit) -> BTreeSet<usize> {
    let is_initial = |state: &usize| {
        circuit.latches.iter().enumerate().all(|(bit, latch)| latch.initial != Some(state >> bit & 1 == 0))
    };
    (0..1 << circuit.latches.len()).filter(is_initial).collect()
}

/// For each input that meets the constraints: the next state, and a bit for each of `watched`.
fn steps(circuit: &Circuit, state: usize, watched: &[Signal]) -> Vec<(usize, usize)> {
    let steps = (0..1 << circuit.inputs.len()).filter_map(|inputs: usize| {
        let mut values = vec![0; circuit.aig.size()];
        circuit.latches.iter().enumerate().for_each(|(bit, it)| values[it.signal.index()] = (state >> bit) as u64);
        circuit.inputs.iter().enumerate().for_each(|(bit, it)| values[it.index()] = (inputs >> bit) as u64);
        circuit.aig.simulate(&mut values);
        let push = |bits: usize, signal: Signal| bits << 1 | signal.among(&values) as usize & 1;
        let next = circuit.latches.iter().map(|latch| latch.next).rfold(0, push);
        (circuit.allowed(&values) & 1 == 1).then(|| (next, watched.iter().copied().rfold(0, push)))
    });
    steps.collect()
}

/// The nodes that are first reached after 0, 1, 2, ... steps.
fn layers<T: Ord + Copy>(first: BTreeSet<T>, next: impl Fn(T) -> Vec<T>) -> Vec<BTreeSet<T>> {
    let mut seen = first.clone();
    let onward = |layer: &BTreeSet<T>| {
        let new = BTreeSet::from_iter(layer.iter().flat_map(|&node| next(node)).filter(|&node| seen.insert(node)));
        Some(new).filter(|new| !new.is_empty())
    };
    std::iter::successors(Some(first), onward).collect()
}

fn state_layers(circuit: &Circuit) -> Vec<BTreeSet<usize>> {
    layers(initial_states(circuit), |state| steps(circuit, state, &[]).into_iter().map(|step| step.0).collect())
}

/// The frames of a shortest run that ends in `bad`.
pub fn shortest_run(circuit: &Circuit, bad: Signal) -> Option<usize> {
    let is_bad = |&state: &usize| steps(circuit, state, &[bad]).iter().any(|step| step.1 == 1);
    Some(state_layers(circuit).iter().position(|layer| layer.iter().any(is_bad))? + 1)
}

/// The frames of a shortest lasso whose loop meets each of `justice`.
pub fn shortest_lasso(circuit: &Circuit, justice: &[Signal]) -> Option<usize> {
    let onward = |(state, seen): (usize, usize)| {
        Vec::from_iter(steps(circuit, state, justice).into_iter().map(|(next, now)| (next, seen | now)))
    };
    let shortest_loop = |start: usize| {
        let layers = layers(onward((start, 0)).into_iter().collect(), onward);
        Some(layers.iter().position(|layer| layer.contains(&(start, (1 << justice.len()) - 1)))? + 1)
    };
    let states = state_layers(circuit).into_iter().enumerate();
    states.flat_map(|(stem, layer)| layer.into_iter().filter_map(move |it| Some(stem + shortest_loop(it)?))).min()
}

/// The trace that IC3 finds, which must be known as shortest, unless it proves that there is none.
fn decide(circuit: &Circuit, bad: Signal) -> Option<Trace> {
    match Search::new(circuit.clone().into(), bad, Method::Ic3).advance(u64::MAX).unwrap() {
        Progress::Reached { trace, is_shortest: true } => Some(trace),
        Progress::Proved => None,
        other => panic!("{other:?}"),
    }
}

#[test]
fn ic3_agrees_with_brute_force() {
    let (mut proofs, mut long_runs) = (0, 0);
    for seed in 0..1500 {
        let (circuit, [bad, ..]) = random_circuit(seed);
        let expected = shortest_run(&circuit, bad);
        for tuning in [&Tuning::DEFAULT, &Tuning::TINY] {
            let trace = budget::tuned(tuning, || decide(&circuit, bad));
            assert_eq!(trace.map(|trace| trace.inputs.len()), expected, "seed {seed}");
        }
        proofs += usize::from(expected.is_none());
        long_runs += usize::from(expected > Some(3));
    }
    assert!(proofs > 300 && long_runs > 30, "{proofs} {long_runs}");
}

#[test]
fn each_engine_goes_on_after_a_stop_and_is_right_about_what_is_clear() {
    let mut stops = 0;
    for (seed, method) in (0..400).flat_map(|seed| [(seed, Method::Bmc), (seed, Method::Ic3)]) {
        let (circuit, [bad, ..]) = random_circuit(seed);
        let expected = shortest_run(&circuit, bad);
        let mut search = Search::new(circuit.into(), bad, method);
        for work in (1..).map(|slice| 10 * slice) {
            let progress = budget::tuned(&Tuning::TINY, || budget::within(work, || search.advance(u64::MAX)));
            assert!(expected.is_none_or(|length| search.clear() < length), "seed {seed}");
            match progress.unwrap() {
                Some(Progress::Reached { trace, .. }) => assert_eq!(Some(trace.inputs.len()), expected, "seed {seed}"),
                Some(_) => assert_eq!(expected, None, "seed {seed}"),
                None if method == Method::Bmc && expected.is_none() && search.clear() > 20 => {}
                None => {
                    stops += 1;
                    continue;
                }
            }
            break;
        }
    }
    assert!(stops > 2000, "{stops}");
}

#[test]
fn lassos_agree_with_brute_force() {
    let mut found = 0;
    for seed in 0..400 {
        let (circuit, goals) = random_circuit(seed);
        let justice = &[goals[0], !goals[1]][..seed as usize % 3];
        let lassos = Lassos::new(&circuit, justice).unwrap();
        let lasso = decide(&lassos.circuit, lassos.bad).map(|trace| lassos.read(&trace));
        assert_eq!(lasso.as_ref().map(|it| it.0.inputs.len()), shortest_lasso(&circuit, justice), "seed {seed}");
        let Some((mut trace, start)) = lasso else { continue };
        let looped = trace.values(&circuit, justice).unwrap().split_off(start);
        assert!((0..justice.len()).all(|wanted| looped.iter().any(|frame| frame[wanted])), "seed {seed}");
        trace.inputs.push(trace.inputs[start].clone());
        let states = trace.values(&circuit, &Vec::from_iter(circuit.latches.iter().map(|it| it.signal))).unwrap();
        assert_eq!(states.last(), states.get(start), "seed {seed}");
        found += 1;
    }
    assert!((100..350).contains(&found), "{found}");
}

#[test]
fn wrong_proofs_and_traces_are_internal_errors() {
    // Two latches that follow one input, and a third that follows the first.
    let mut circuit = Circuit::default();
    let input = circuit.input();
    let [a, b, late] = [(); 3].map(|()| circuit.latch(Some(false)));
    [(a, input), (b, input), (late, a)].into_iter().for_each(|(latch, next)| circuit.connect(latch, next));
    let bad = circuit.aig.and(a, !b);
    let complaint = |merged: &[(Signal, Signal)], excluded: &[&[Signal]]| {
        let mut leaders = unmerged(&circuit);
        merged.iter().for_each(|&(node, leader)| leaders[node.index()] = leader);
        match (Invariant { leaders, excluded: excluded.iter().map(|it| it.to_vec()).collect() }).check(&circuit, bad) {
            Err(Error::Internal(message)) => message.into_string(),
            other => format!("{other:?}"),
        }
    };
    assert_eq!([complaint(&[(b, a)], &[]), complaint(&[], &[&[a, !b]])], ["Ok(())"; 2]);
    assert!(complaint(&[], &[]).ends_with("does not imply the property"));
    assert!(complaint(&[(a, b)], &[]).ends_with("with a later one"));
    assert!(complaint(&[(b, !a)], &[]).ends_with("at the start"));
    assert!(complaint(&[], &[&[!b]]).ends_with("at the start"));
    assert!(complaint(&[(b, a), (late, a)], &[]).ends_with("not inductive"));
    assert!(complaint(&[], &[&[a]]).ends_with("not inductive"));

    let replays = |circuit: &Circuit, initial: [bool; 3], inputs: [bool; 2]| {
        Trace { initial: initial.into(), inputs: inputs.map(|input| vec![input]).into() }.check(circuit, a).is_ok()
    };
    assert!(replays(&circuit, [false; 3], [true, true]));
    assert!(!replays(&circuit, [false; 3], [false, true]) && !replays(&circuit, [true; 3], [true, true]));
    circuit.constraints.push(input);
    assert!(!replays(&circuit, [false; 3], [true, false]));
}
