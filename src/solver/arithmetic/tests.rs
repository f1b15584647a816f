//! The arithmetic against brute force, against its own certificates, and against Z3.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use num_bigint::BigInt;

use super::ratio::Ratio;
use super::*;

fn variable(index: usize) -> Linear {
    Variable::new(index).into()
}

fn sum(factors: &[i64], constant: i64) -> Linear {
    Linear::new(factors.iter().enumerate().map(|(at, &factor)| (Variable::new(at), factor.into())), constant)
}

fn symbol(variable: Variable) -> Symbol {
    Symbol { name: format!("v{}", variable.index()), sort: Sort::Integer }
}

/// Random formulas over the first few variables.
struct Source {
    rng: Rng,
    variables: usize,
    factor: i64,
    /// What some constants are multiplied by.
    scale: i64,
}

impl Source {
    fn new(seed: u64, variables: usize, factor: i64) -> Self {
        Self { rng: Rng::with_seed(seed), variables, factor, scale: 1 }
    }

    fn term(&mut self) -> Linear {
        let rng = &mut self.rng;
        let terms = (0..rng.usize(1..=3))
            .map(|_| (Variable::new(rng.usize(..self.variables)), rng.i64(-self.factor..=self.factor).into()));
        Linear::new(Vec::from_iter(terms), rng.i64(-6..=6) + rng.i64(-1..=1) * self.scale)
    }

    fn formula(&mut self, depth: usize) -> Formula {
        match self.rng.usize(if depth == 0 { 0..8 } else { 6..16 }) {
            0 => Formula::divides(self.rng.i64(2..=6), self.term()),
            1 => Formula::zero(self.term()),
            2 => !self.formula(0),
            3..8 => Formula::non_negative(self.term()),
            8 => !self.formula(depth - 1),
            choice => Formula::junction(
                choice < 13,
                Vec::from_iter((0..self.rng.usize(2..=3)).map(|_| self.formula(depth - 1))),
            ),
        }
    }
}

const RADIUS: i64 = 4;

fn within_radius(index: usize) -> Formula {
    Formula::at_least(variable(index), -RADIUS) & Formula::at_most(variable(index), RADIUS)
}

fn points(dimensions: u32) -> impl Iterator<Item = Point> {
    let side = 2 * RADIUS + 1;
    (0..side.pow(dimensions))
        .map(move |code| Point((0..dimensions).map(|at| (code / side.pow(at) % side - RADIUS).into()).collect()))
}

#[test]
fn numbers_do_not_wrap() {
    let edges = [0, 1, -1, 2, -3, i64::MAX.into(), i64::MIN.into(), 1 << 63, -(1 << 63) - 1, i128::MAX / 3];
    for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
        let (x, y) = (Int::from(a), Int::from(b));
        assert_eq!((&x + &y, &x - &y, -&x, x.cmp(&y)), ((a + b).into(), (a - b).into(), (-a).into(), a.cmp(&b)));
        assert_eq!(&x * &y, (BigInt::from(a) * b).into());
        if b != 0 {
            assert_eq!(x.div_floor(&y) * &y + x.mod_floor(&y), x);
            assert_eq!(x.mod_floor(&y.abs()), a.rem_euclid(b).into());
            assert_eq!(x.div_truncated(&y), (a / b).into());
            assert_eq!(x.gcd(&y), num_integer::gcd(a, b).into());
        }
    }
}

#[test]
fn atoms_keep_their_meaning_in_their_lowest_terms() {
    for seed in 0..100 {
        let mut source = Source::new(seed, 2, 12);
        let (term, divisor) = (source.term(), Int::from(source.rng.i64(1..=12)));
        let atoms =
            [Formula::non_negative(term.clone()), Formula::zero(term.clone()), Formula::divides(&divisor, &term)];
        for point in points(2) {
            let value = term.value(&point);
            assert_eq!(
                atoms.each_ref().map(|it| it.holds(&point)),
                [!value.is_negative(), value.is_zero(), divisor.divides(&value)]
            );
        }
    }
}

#[test]
fn substitution_captures_nothing() {
    let is_even = Formula::exists([Variable::new(1)], Formula::zero(sum(&[1, -2], 0)));
    let moved = is_even.substitute(|_| Some(variable(1).plus(1)));
    assert!(moved.is_equivalent(&!Formula::divides(2, variable(1))).unwrap());
}

#[test]
fn the_simplex_proves_its_answers() {
    for seed in 0..200 {
        let (mut source, mut simplex) = (Source::new(seed, 5, 4), Simplex::new());
        let mut all = Vec::from_iter((0..5).map(|_| simplex.variable()));
        all.extend((0..6).map(|_| simplex.define(&source.term().with_constant(0)).unwrap()));
        let rng = &mut source.rng;
        for _ in 0..30 {
            let (mark, is_upper) = (simplex.mark(), rng.bool());
            let bound = (rng.u8(..8) > 0).then(|| (rng.i64(-3..9) * if is_upper { 1 } else { -1 }).into());
            simplex.set_bound(all[rng.usize(..all.len())], is_upper, bound);
            let goal = all[rng.usize(9..11)];
            let optimum = simplex.maximise(goal).unwrap();
            let greatest = |terms: &[(Variable, Int)]| -> Int {
                terms.iter().map(|(it, factor)| simplex.bound(*it, factor.is_positive()).unwrap() * factor).sum()
            };
            let expanded =
                |terms: &[(Variable, Int)]| -> Linear { terms.iter().map(|it| simplex.expansion(it.0) * &it.1).sum() };
            match &optimum {
                Optimum::Infeasible => {
                    assert!(greatest(simplex.conflict()).is_negative(), "seed {seed}");
                    assert_eq!(expanded(simplex.conflict()), Linear::default());
                    simplex.undo(mark);
                    continue;
                }
                Optimum::Finite(best) => {
                    let (costs, scale) = simplex.costs(goal);
                    assert_eq!(expanded(&costs), simplex.expansion(goal) * &scale);
                    assert_eq!(*best, Ratio::new(greatest(&costs), scale), "seed {seed}");
                }
                Optimum::Unbounded => {
                    assert!(simplex.bound(goal, true).is_none());
                    simplex.set_lower(goal, Some(1_000_000_000.into()));
                    assert!(simplex.check().unwrap(), "seed {seed}");
                    simplex.undo(mark + 1);
                    assert!(simplex.check().unwrap());
                }
            }
            for &it in &all {
                let parts = simplex.expansion(it).into_terms().into_iter();
                let value =
                    parts.fold(Ratio::ZERO, |sum, (part, factor)| sum + simplex.value(part) * Ratio::from(factor));
                assert_eq!(value, simplex.value(it));
                assert!(simplex.bound(it, false).is_none_or(|bound| value.compare(bound).is_ge()), "seed {seed}");
                assert!(simplex.bound(it, true).is_none_or(|bound| value.compare(bound).is_le()), "seed {seed}");
            }
        }
    }
}

#[test]
fn thin_unbounded_polyhedra_are_decided() {
    // A prism along (1, 1, 1) over a triangle with no whole point, on which branch and bound never ends.
    let prism = |slack| [sum(&[3, -2, -1], -1), sum(&[-1, 3, -2], -1), sum(&[-2, -1, 3], slack)];
    assert!(integer::solve(&prism(2)).unwrap().is_err());
    let point = integer::solve(&prism(3)).unwrap().unwrap();
    assert!(prism(3).iter().all(|term| !term.value(&point).is_negative()));
    assert!(integer::solve(&[sum(&[3, -3], -1), sum(&[-3, 3], 2)]).unwrap().is_err());
}

#[test]
fn the_solver_agrees_with_brute_force() {
    for seed in 0..60 {
        let (mut source, mut solver) = (Source::new(seed, 3, 5), Solver::new());
        let required = Formula::all((0..3).map(within_radius)) & source.formula(2);
        solver.require(&required).unwrap();
        let inside = Vec::from_iter(points(3).filter(|point| required.holds(point)));
        for _ in 0..6 {
            let (assumed, objective) = ([0, 1, 2].map(|depth| source.formula(depth)), source.term());
            let met = inside.iter().filter(|point| assumed.iter().all(|it| it.holds(point)));
            let best = met.map(|point| objective.value(point)).max();
            assert_eq!(
                solver.maximise(&objective, &assumed).unwrap(),
                best.clone().map_or(Optimum::Infeasible, Optimum::Finite),
                "seed {seed}"
            );
            if best.is_some() {
                assert!(assumed.iter().chain([&required]).all(|it| it.holds(solver.model())), "seed {seed}");
                assert_eq!(Some(objective.value(solver.model())), best);
            } else {
                assert!(
                    !inside.iter().any(|point| solver.core().iter().all(|&at| assumed[at].holds(point))),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn elimination_agrees_with_brute_force() {
    for seed in 0..100 {
        let body = Source::new(seed, 3, 3).formula(2) & within_radius(2);
        let shadow = body.project(&[Variable::new(2)]).unwrap();
        assert!(!shadow.variables().contains(&Variable::new(2)));
        for point in points(2) {
            let is_met = (-RADIUS..=RADIUS).any(|last| body.holds(&Point([&point.0[..], &[last.into()]].concat())));
            assert_eq!(shadow.holds(&point), is_met, "seed {seed}");
        }
    }
}

#[test]
fn results_are_small_whatever_the_constants() {
    let [x, y, turns] = [0, 1, 2].map(variable);
    let trillion = 1_000_000_000_000_i64;
    let written = |formula: Formula| formula.project(&[Variable::new(2)]).unwrap().to_test(&symbol);
    let run = Formula::at_least(&turns, 0) & Formula::less(&turns, trillion);
    assert_eq!(written(&run & Formula::equal(&x, &turns * &7.into())), "v0 >= 0 & v0 <= 6999999999993 & v0 mod 7 = 0");
    assert_eq!(written(Formula::equal(&x, &turns * &trillion.into())), "v0 mod 1000000000000 = 0");
    assert_eq!(written(Formula::any((1..9).map(|value| Formula::equal(&x, value)))), "v0 >= 1 & v0 <= 8");
    assert_eq!(written(Formula::less(&x, &turns) & Formula::less(&turns, &y)), "v0 <= v1 - 2");
    assert_eq!(written(Formula::any((0..3).map(|rest| Formula::divides(3, x.clone().plus(rest))))), "TRUE");
}

#[test]
fn finite_variables_are_printed_by_name() {
    let sorts = [Sort::Boolean, Sort::Enumeration(["idle", "busy", "done"].map(String::from).into()), Sort::Integer];
    let symbols = |it: Variable| Symbol { sort: sorts[it.index()].clone(), ..symbol(it) };
    let formula =
        !Formula::boolean(Variable::new(0)) & Formula::at_least(variable(1), 1) | !Formula::zero(sum(&[1, 0, -2], 3));
    assert_eq!(formula.to_test(&symbols), "(!v0 & v1 != idle) | toint(v0) != 2 * v2 - 3");
    assert_eq!(formula.to_smtlib(&symbols), "(or (and (not v0) (>= v1 1)) (not (= (ite v0 1 0) (+ (* 2 v2) (- 3)))))");
}

/// Each query comes with whether we found it satisfiable.
fn assert_z3_agrees(queries: &[(Formula, bool)]) {
    let mut script = String::new();
    for (query, _) in queries {
        script.extend(query.variables().into_iter().map(|it| format!("(declare-const {} Int)", symbol(it).name)));
        script += &format!("(assert {})(check-sat)(reset)\n", query.to_smtlib(&symbol));
    }
    let mut z3 = Command::new("z3")
        .args(["-in", "-t:300"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("z3 is installed");
    z3.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    let output = String::from_utf8(z3.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(output.lines().count(), queries.len(), "{output}");
    for (answer, (query, is_met)) in output.lines().zip(queries).filter(|it| it.0 != "unknown") {
        assert_eq!(answer, if *is_met { "sat" } else { "unsat" }, "{}", query.to_smtlib(&symbol));
    }
    assert!(output.matches("unknown").count() < queries.len() / 4, "z3 answered too few");
}

#[test]
#[ignore = "needs z3"]
fn z3_agrees_on_random_queries() {
    let mut queries = Vec::new();
    for seed in 0..300 {
        let scale = if seed % 3 == 0 { 1_000_000_000_000 } else { 1 };
        let mut source = Source { scale, ..Source::new(seed, 5, 7) };
        let (formula, objective) =
            (Formula::all([0, 0, 1, 1, 2, 2, 3].map(|depth| source.formula(depth))), source.term());
        let mut solver = Solver::new();
        match solver.maximise(&objective, std::slice::from_ref(&formula)).unwrap() {
            Optimum::Infeasible => queries.push((formula, false)),
            Optimum::Unbounded => queries.push((formula & Formula::greater(objective, i128::MAX), true)),
            Optimum::Finite(best) => {
                assert!(formula.holds(solver.model()), "seed {seed}");
                queries.push((formula & Formula::greater(objective, best), false));
            }
        }
        let body = Source { scale, ..Source::new(seed, 4, 3) }.formula(2);
        let bound = [2, 3].map(Variable::new);
        let shadow = body.project(&bound).unwrap();
        queries.push((&body & !&shadow, false));
        for cube in shadow.disjuncts() {
            let point = (cube & source.formula(0)).sample().unwrap().or(cube.sample().unwrap()).unwrap();
            queries.push((body.substitute(|it| (!bound.contains(&it)).then(|| (&point[it]).into())), true));
        }
        let closed = Formula::forall([Variable::new(1)], Formula::exists(bound, body));
        queries.push((closed.clone(), !closed.is_empty().unwrap()));
    }
    assert_z3_agrees(&queries);
}
