//! Races are judged by counted work, so that must track time. Only ratios from one run are compared.

use std::time::Instant;

use super::case::Case;
use crate::base::budget;
use crate::checker::{self, Backend, Options};

/// Models that grow with `size` in different ways: in depth, in the states of a layer, and in the successors of a state.
fn families(size: usize) -> [(&'static str, String); 3] {
    let side = size.isqrt();
    let model = |variables: String, steps: String| {
        format!("MODULE main\nVAR {variables}\nASSIGN init(x) := 0; init(y) := 0; {steps}\n")
    };
    let square = || format!("x : 0..{side}; y : 0..{side};");
    [
        (
            "deep",
            model(format!("x : 0..{size}; y : 0..1;"), format!("next(x) := (x + 1) mod {size}; next(y) := x mod 2;")),
        ),
        ("wide", model(square(), format!("next(x) := {{y, (x + 1) mod {side}}}; next(y) := (3 * x + y) mod {side};"))),
        ("dense", model(format!("x : 0..{side}; y : 0..1;"), format!("next(x) := 0..{side}; next(y) := x mod 2;"))),
    ]
}

/// The nanoseconds for a tick of finding the states, at the best of a few tries.
fn tick_length(model: &str, backend: Backend) -> f64 {
    let model = Case::new(model, "").model;
    let measure = |_| {
        let (clock, started) = (budget::clock(), Instant::now());
        checker::info(&model, &Options { backend, jobs: Some(1), ..Options::default() }).unwrap();
        started.elapsed().as_nanos() as f64 / (budget::clock() - clock) as f64
    };
    (0..3).map(measure).fold(f64::MAX, f64::min)
}

#[test]
#[ignore = "it reads the time, so it runs apart from the other tests"]
fn counted_work_tracks_time_at_every_size() {
    let mut lengths = Vec::new();
    for ((name, small), (_, large)) in families(4_000).into_iter().zip(families(64_000)) {
        for backend in [Backend::Explicit, Backend::Symbolic] {
            let [small, large] = [&small, &large].map(|model| tick_length(model, backend));
            println!("{name}, {backend:?}: {small:.1} ns a tick, and {large:.1} ns at 16 times the size");
            assert!(large < 4.0 * small, "{name}, {backend:?}: uncounted work grows from {small} to {large} ns a tick");
            lengths.push(large);
        }
    }
    lengths.sort_by(f64::total_cmp);
    assert!(lengths[lengths.len() - 1] < 12.0 * lengths[0], "a tick takes from least to most {lengths:?} ns");
}
