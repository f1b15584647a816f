use fastrand::Rng;
use num_bigint::BigUint;

use super::{Bdd, Bit, Manager, Var};
use crate::base::{Result, Stop, budget};

/// Each bit is a block of its own.
fn manager(bits: usize) -> Manager {
    Manager::new(std::iter::once(Vec::new()).chain((0..bits).map(|bit| vec![Bit::new(bit)])).collect())
}

/// Where these `digits` of two numbers are equal. One number is `width` bits above the other, the worst order.
fn equality(manager: &Manager, digits: std::ops::Range<usize>, width: usize) -> Result<Bdd> {
    let digit = |bit| manager.var(Bit::new(bit).now());
    digits.into_iter().try_fold(manager.constant(true), |so_far, at| so_far.and(&digit(at)?.iff(&digit(width + at)?)?))
}

/// Collects, and sifts every block.
fn sift(manager: &Manager) -> Result<(), Stop> {
    let mut state = manager.lock();
    state.collect();
    state.sifter.credit = i64::MAX / 2;
    state.sift()
}

const BITS: usize = 5;
const VARS: usize = 2 * BITS;
const ROWS: usize = 1 << VARS;

/// The weight of `var` in the number of a row. The least row is then the least assignment.
fn weight(var: Var) -> usize {
    ROWS >> (var.index() + 1)
}

fn truth_table(value: impl Fn(usize) -> bool) -> Vec<bool> {
    (0..ROWS).map(value).collect()
}

fn assert_agrees(bdd: &Bdd, table: &[bool]) {
    let vars = || (0..VARS).map(Var::new);
    assert_eq!(truth_table(|row| bdd.holds(|var| row & weight(var) != 0)), table);
    let rows = Vec::from_iter((0..ROWS as u64).filter(|&row| table[row as usize]));
    assert_eq!(bdd.manager().set_of(&Vec::from_iter(vars().rev()), &rows).unwrap(), *bdd, "a function has two forms");
    assert_eq!(bdd.count(VARS), BigUint::from(rows.len()));
    assert_eq!(bdd.least(), rows.first().map(|&row| vars().filter(|&var| row as usize & weight(var) != 0).collect()));
    let matters = |&var: &Var| (0..ROWS).any(|row| table[row] != table[row ^ weight(var)]);
    assert_eq!(bdd.support(), Vec::from_iter(vars().filter(matters)));
}

/// A random operation on some of `pool`, with the truth table that it should have.
fn random_operation(pool: &[(Bdd, Vec<bool>)], rng: &mut Rng) -> Result<(Bdd, Vec<bool>)> {
    let [(f, a), (g, b), (h, c)] = [(); 3].map(|()| &pool[rng.usize(..pool.len())]);
    Ok(match rng.u8(..7) {
        0 => (f.minus(g)?, truth_table(|row| a[row] & !b[row])),
        1 => (f.or(g)?, truth_table(|row| a[row] | b[row])),
        2 => (f.iff(g)?, truth_table(|row| a[row] == b[row])),
        3 | 4 => (f.ite(g, h)?, truth_table(|row| if a[row] { b[row] } else { c[row] })),
        5 => (f.restrict(g)?.and(g)?, truth_table(|row| a[row] & b[row])),
        _ => {
            // An image on one bit, with one more variable quantified.
            let (bit, by) = (rng.usize(..BITS), rng.usize(1..BITS));
            let (gone, renamed) = (Var::new(2 * bit + by % 2), Var::new(2 * bit + 1 - by % 2));
            let other = Var::new((2 * (bit + by) + rng.usize(..2)) % VARS);
            let [x, y, z] = [gone, renamed, other].map(weight);
            let holds = |row: usize| {
                let rest = row & !(x | y | z) | if row & x != 0 { y } else { 0 };
                [0, x, z, x | z].into_iter().any(|set| a[rest | set] & b[rest | set])
            };
            (f.and_exists(g, &f.manager().quantification([gone, other], [renamed]))?, truth_table(holds))
        }
    })
}

#[test]
fn operations_agree_with_truth_tables_across_collections_and_sifting() {
    let mut reordered = 0;
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let manager =
            Manager::new([&[][..], &[3], &[0, 2], &[1]].map(|it| it.iter().map(|&it| Bit::new(it)).collect()).into());
        manager.provide(BITS);
        let variable = |var| (manager.var(var).unwrap(), truth_table(|row| row & weight(var) != 0));
        let mut pool = Vec::from_iter((0..2 * VARS).map(|var| variable(Var::new(var % VARS))));
        for _ in 0..100 {
            let made = random_operation(&pool, &mut rng).unwrap();
            let order = manager.depths();
            match rng.u8(..8) {
                0 | 1 => manager.lock().collect(),
                2 => sift(&manager).unwrap(),
                _ => {}
            }
            reordered += usize::from(manager.depths() != order);
            assert_agrees(&made.0, &made.1);
            pool[rng.usize(VARS..2 * VARS)] = made;
        }
        pool.iter().for_each(|(bdd, table)| assert_agrees(bdd, table));
    }
    assert!(reordered > 40, "{reordered}");
}

/// Sifts a badly ordered diagram by `limited`, which may stop, and checks that all is valid. Says whether it stopped.
fn is_stopped_cleanly(limited: impl FnOnce(&Manager) -> Result<(), Stop>) -> bool {
    const WIDTH: usize = 8;
    let blocks = (0..WIDTH).map(|at| vec![Bit::new(2 * at), Bit::new(2 * at + 1)]);
    let (manager, upper) = (Manager::new([Vec::new()].into_iter().chain(blocks).collect()), (0..WIDTH).map(Bit::new));
    let equal = equality(&manager, 0..WIDTH, WIDTH).unwrap();
    let renamed = equal.rename(upper.clone().map(Bit::now)).unwrap();
    manager.lock().collect();
    let is_stopped = limited(&manager).is_err();
    manager.lock().apply.table.most_nodes = usize::MAX;
    for _ in 0..2 {
        assert!(manager.depths().chunks(2).all(|pair| pair[0] + 1 == pair[1]));
        assert_eq!(equality(&manager, 0..WIDTH, WIDTH).unwrap(), equal);
        assert_eq!(renamed.rename(upper.clone().map(Bit::next)).unwrap(), equal);
        sift(&manager).unwrap();
    }
    is_stopped
}

#[test]
fn sifting_that_runs_out_of_work_leaves_the_diagrams_valid() {
    let is_stopped =
        |&work: &u64| is_stopped_cleanly(|manager| budget::within(work, || sift(manager))?.ok_or(Stop::GaveUp));
    let stopped = (0..30).map(|at| at * budget::MILLISECOND / 8).filter(is_stopped).count();
    assert!((3..30).contains(&stopped), "{stopped}");
}

#[test]
fn sifting_that_runs_out_of_room_leaves_the_diagrams_valid() {
    let is_stopped = |&room: &usize| {
        is_stopped_cleanly(|manager| {
            let used = manager.lock().apply.table.used();
            manager.lock().apply.table.most_nodes = used + room;
            sift(manager)
        })
    };
    let stopped = (0..3000).step_by(50).filter(is_stopped).count();
    assert!((10..60).contains(&stopped), "{stopped}");
}

#[test]
fn a_collection_frees_just_what_no_handle_reaches() {
    let manager = manager(20);
    let kept = equality(&manager, 0..10, 10).unwrap().not();
    manager.lock().collect();
    let used = manager.lock().apply.table.used();
    assert_eq!((used, kept.count(20)), (kept.size() + 1, BigUint::from((1u32 << 20) - (1 << 10))));
}

#[test]
fn sifting_tames_a_bad_order_unasked() {
    const WIDTH: usize = 22;
    let equal = equality(&manager(2 * WIDTH), 0..WIDTH, WIDTH).unwrap();
    assert!(equal.size() < 1 << (WIDTH - 2), "{} nodes", equal.size());
    assert_eq!(equal.count(2 * WIDTH), BigUint::from(1u8) << WIDTH);
}

#[test]
fn one_long_operation_stops_with_the_budget_and_leaves_the_diagrams_valid() {
    let manager = manager(60);
    let [upper, lower] = [0..12, 12..24].map(|digits| equality(&manager, digits, 30).unwrap());
    let start = budget::clock();
    let stopped = budget::within(budget::MILLISECOND, || upper.and(&lower));
    assert!(matches!(stopped, Ok(None)) && budget::clock() - start < 2 * budget::MILLISECOND);
    assert_eq!(equality(&manager, 0..12, 30).unwrap(), upper);
}
