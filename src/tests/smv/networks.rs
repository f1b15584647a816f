//! Small random models with a size.

use fastrand::Rng;

/// A model whose size is `N`. With `is_careless`, a run may reach an index that is out of bounds.
pub fn model(seed: u64, is_careless: bool) -> String {
    let rng = &mut Rng::with_seed(seed);
    let (process, fairness) = if rng.bool() { ("process ", "FAIRNESS running") } else { ("", "") };
    let mut inner = |depth| test(rng, &["i"], depth, is_careless);
    let [go, flip, claim] = [2, 1, 1].map(&mut inner);
    let [often, first, second, third] = [1, 2, 2, 1].map(|depth| test(rng, &[], depth, is_careless));
    let each = test(rng, &["j"], 1, is_careless);
    let owner = if process.is_empty() { "" } else { "next(owner) := claims ? i : owner;" };
    format!(
        "MODULE node(i, t, owner)
VAR n : 0..2; b : boolean;
DEFINE claims := {claim};
ASSIGN
  init(n) := i mod 2; init(b) := FALSE;
  next(n) := case {go} : n < 2 ? n + 1 : 0; b : {{n, 0}}; TRUE : n; esac;
  next(b) := {flip};
  {owner}
{fairness}
INVARSPEC NAME own := claims -> n < 2
MODULE main
DEFINE N := {};
VAR owner : -1..N - 1; t : array i in 0..N - 1 of {process}node(i, t, owner);
ASSIGN init(owner) := -1;
FAIRNESS {often} | owner < 0 | t[0].n != 1
INVARSPEC {first}
CTLSPEC AG ({first} -> EF {second})
LTLSPEC forall(j in 0..N - 1 : G ({each} -> F[0,2] {third}))
FOR j in 1..N - 1
  LTLSPEC NAME ends := F G {each}
  HSSPEC everywhere(all({each}) -> len <= j | t[j].n in {{0, 2}})
END
",
        rng.u8(1..=3)
    )
}

/// A test of one state, in parentheses, which may use `indices`.
fn test(rng: &mut Rng, indices: &[&str], depth: usize, is_careless: bool) -> String {
    let index = rng.choice(indices).map_or("0", |index| index);
    let fresh = format!("k{depth}");
    let inside = |rng: &mut Rng| test(rng, &[indices, &[&fresh]].concat(), depth - 1, is_careless);
    let range = format!(
        "{fresh} in {}",
        rng.choice(["0..N - 1".into(), format!("0..{index} - 1"), format!("{index}..N - 1")]).unwrap()
    );
    let (value, unguarded) = (rng.u8(0..3), if is_careless && rng.u8(..8) == 0 { "TRUE | " } else { "" });
    match rng.u8(if depth == 0 { 0..5 } else { 2..11 }) {
        0 => format!("(t[{index}].b)"),
        1 => format!("(t[({index} + 1) mod N].n = {value})"),
        2 => format!("(({unguarded}{index} > 0) & t[{index} - 1].n != {value})"),
        3 => format!("(({unguarded}owner >= 0) -> t[owner].n < {value})"),
        4 => format!("({}(m in 0..N - 1 : t[m].n) > {value})", rng.choice(["sum", "min", "max"]).unwrap()),
        5 | 6 => format!("({}({range} : {}))", rng.choice(["forall", "exists"]).unwrap(), inside(rng)),
        7 => format!("(count({range} : {}) = {value})", inside(rng)),
        _ => {
            let [left, right] = [(); 2].map(|()| test(rng, indices, depth - 1, is_careless));
            format!("({left} {} {right})", rng.choice(["&", "|", "xor"]).unwrap())
        }
    }
}
