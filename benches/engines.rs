//! Criterion benchmarks of the library. Each checks its answer before its time counts.

mod families;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use families::Problem;
use hscheck::{Answer, Engine, Format, Model, Options, Outcome, Semantics, Source, Spec};

fn load(model: &str, property: &str) -> (Model, Spec) {
    let mut model = Model::parse(Source::new("model", model), Format::Kripke).unwrap();
    let spec = hscheck::read_properties(&mut model, &Source::new("properties", format!("{property};"))).unwrap();
    (model, spec)
}

fn check((model, spec): &(Model, Spec), options: &Options) -> Outcome {
    hscheck::check(model, spec, options, |_| {}).unwrap().outcomes.remove(0)
}

/// Times `problem`, and gives the plan that decides it.
fn time(criterion: &mut Criterion, group: &str, id: BenchmarkId, problem: &Problem, options: &Options) -> String {
    let loaded = load(&problem.model, &format!("hs f: {}", problem.formula));
    let outcome = check(&loaded, options);
    assert_eq!(outcome.answer, if problem.shortest == 0 { Answer::Holds } else { Answer::Fails });
    assert_eq!(outcome.evidence.map_or(0, |evidence| evidence.run.states.len()), problem.shortest);
    criterion.benchmark_group(group).sample_size(10).bench_function(id, |timer| timer.iter(|| check(&loaded, options)));
    outcome.engine
}

fn general_engine(criterion: &mut Criterion) {
    let problems = [
        ("two_jobs", 40, families::two_jobs as fn(usize) -> Problem),
        ("time_slices", 18, families::time_slices),
        ("leaks", 240, families::leaks),
        ("binary_count", 7, families::binary_count),
        ("one_at_a_time", 22, families::one_at_a_time),
        ("ring", 100_000, families::ring),
    ];
    for (name, size, family) in problems {
        time(criterion, "general", BenchmarkId::new(name, size), &family(size), &Options::default());
    }
}

/// Each fast path beside the general engine, on a family where it wins.
fn fast_paths(criterion: &mut Criterion) {
    let problems = [
        ("sat", 24, families::clauses_on_a_path as fn(usize) -> Problem),
        ("on-demand", 18, families::game),
        ("mirror", 14, families::long_memory),
        ("nfa-product", 7, families::two_guesses),
    ];
    for (plan, size, family) in problems {
        let (problem, mut general) = (family(size), Options::default());
        general.engine = Engine::Automata;
        assert_eq!(time(criterion, plan, BenchmarkId::new("auto", size), &problem, &Options::default()), plan);
        time(criterion, plan, BenchmarkId::new("automata", size), &problem, &general);
    }
}

/// Each kind of property on a model and on one ten times its size.
fn scaling(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scaling");
    let history = "hs f: everywhere(last(ack) -> <A><~E>first(req) | <~A>first(req))";
    let properties = [
        ("ctl", "ctl f: AG EF (req & ack)", Semantics::State, Answer::Holds),
        ("ltl", "ltl f: G (req & F G !req -> F (req & X G !req))", Semantics::State, Answer::Holds),
        ("tree", history, Semantics::Tree, Answer::Holds),
        ("trace", "hs f: <A>last(ack) | [A]none(ack)", Semantics::Trace, Answer::Holds),
        ("bound", "max f: count(req) when first(req) & <A><E>ack", Semantics::State, Answer::Unbounded),
    ];
    for states in [100_000, 1_000_000] {
        let model = families::ring(states).model;
        for (name, property, semantics, answer) in &properties {
            let (loaded, mut options) = (load(&model, property), Options::default());
            options.semantics = *semantics;
            assert_eq!(check(&loaded, &options).answer, *answer);
            group
                .sample_size(10)
                .bench_function(BenchmarkId::new(*name, states), |timer| timer.iter(|| check(&loaded, &options)));
        }
    }
}

criterion_group!(benches, general_engine, fast_paths, scaling);
criterion_main!(benches);
