use fastrand::Rng;
use num_bigint::BigUint;

use super::*;
use crate::base::Limits;

fn diagrams(bits: usize) -> Diagrams {
    Diagrams::new(std::iter::once(Vec::new()).chain((0..bits).map(|bit| vec![Bit::new(bit)])).collect())
}

/// Where two numbers of `width` digits are equal. With one above the other it has over 2^`width` nodes.
fn equality(diagrams: &Diagrams, width: usize) -> Result<Bdd> {
    let digit = |bit| diagrams.var(Bit::new(bit).now());
    (0..width).try_fold(diagrams.constant(true), |so_far, at| so_far.and(&digit(at)?.iff(&digit(width + at)?)?))
}

#[test]
fn operations_agree_with_truth_tables() {
    let (mut rng, diagrams) = (Rng::with_seed(1), diagrams(6));
    let vars = Vec::from_iter((0..6).rev().map(|bit| Bit::new(bit).now()));
    let of = |table: u64| diagrams.table(&vars, &Vec::from_iter((0..64).filter(|row| table >> row & 1 == 1))).unwrap();
    for _ in 0..500 {
        let [f, g, h] = [(); 3].map(|()| rng.u64(..) & rng.u64(..));
        assert_eq!(of(f).ite(&of(g), &of(h)).unwrap(), of(f & g | !f & h));
        assert_eq!(of(f).restrict(&of(g)).unwrap().and(&of(g)).unwrap(), of(f & g));
        let either = (f & g | (f & g) >> 32) & 0xffff_ffff;
        assert_eq!(of(f).product(&of(g), &diagrams.plan([vars[5]], [])).unwrap(), of(either | either << 32));
        assert_eq!(of(f).count(6), BigUint::from(f.count_ones()));
        let least = (0..6).rev().filter(|digit| f.trailing_zeros() >> digit & 1 == 1).map(|digit| vars[digit]);
        assert_eq!(of(f).least(), Some(least.collect()));
    }
}

#[test]
fn sifting_tames_a_bad_order_and_changes_no_function() {
    const WIDTH: usize = 22;
    let diagrams = diagrams(2 * WIDTH);
    let early = equality(&diagrams, 3).unwrap().minus(&diagrams.var(Bit::new(1).now()).unwrap()).unwrap().not();
    let (least, equal) = (early.least(), equality(&diagrams, WIDTH).unwrap());
    assert!(equal.size() < 1 << (WIDTH - 2), "{} nodes", equal.size());
    assert_eq!(equal.count(2 * WIDTH), BigUint::from(1u8) << WIDTH);
    assert_eq!((early.least(), early.count(6)), (least, BigUint::from(60u8)));
}

#[test]
fn one_long_operation_stops_with_the_budget_and_leaves_the_store_sound() {
    let diagrams = diagrams(60);
    let same = |at: usize| diagrams.var(Bit::new(at).now())?.iff(&diagrams.var(Bit::new(30 + at).now())?);
    let part = |digits: std::ops::Range<usize>| diagrams.all_of(&digits.map(same).collect::<Result<Vec<_>>>()?);
    let (upper, lower) = (part(0..12).unwrap(), part(12..24).unwrap());
    Limits::default().enforce(|| {
        let stopped = budget::within(budget::MILLISECOND, || upper.and(&lower));
        assert!(matches!(stopped, Err(Error::Stopped(Stop::GaveUp))) && budget::clock() < 2 * budget::MILLISECOND);
    });
    assert_eq!(part(0..12).unwrap(), upper);
}
