//! HS problems that scale, each hard in its own way, with the answer that it must have.

use std::fmt::Write;

use fastrand::Rng;

/// A model, a formula, and what is known of the answer.
pub struct Problem {
    /// The model, as a `.kripke` file.
    pub model: String,
    /// The HS formula.
    pub formula: String,
    /// The length of a shortest counterexample, or 0 if the formula holds.
    pub shortest: usize,
}

fn joined(separator: &str, parts: impl Iterator<Item = String>) -> String {
    format!("({})", parts.collect::<Vec<_>>().join(separator))
}

fn list(names: impl Iterator<Item = String>) -> String {
    names.collect::<Vec<_>>().join(" ")
}

fn pairs(n: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..n).flat_map(|j| (0..j).map(move |i| (i, j)))
}

/// The model in which each valuation of `p` and `q` may follow each.
const ANY_WORD: &str = "init o p q pq\no {} -> o p q pq\np {p} -> o p q pq\nq {q} -> o p q pq\npq {p q} -> o p q pq\n";

/// `n` jobs of two steps, none run twice in a row. Any four states after the first see two jobs. Many propositions.
pub fn two_jobs(n: usize) -> Problem {
    let starts = |but: usize| list((0..n).filter(|&job| job != but).map(|job| format!("start{job}")));
    let mut model = format!("init boot\nboot {{}} -> {}\n", starts(n));
    for job in 0..n {
        writeln!(model, "start{job} {{job{job}}} -> end{job}\nend{job} {{job{job}}} -> {}", starts(job)).unwrap();
    }
    let two = joined(" | ", pairs(n).map(|(i, j)| format!("<E><~A>job{i} & <E><~A>job{j}")));
    Problem { model, formula: format!("[E](<E>^3 true -> {two})"), shortest: 0 }
}

/// `n` jobs in turn, for up to three steps each. Every window of `3 n` states sees them all. A wide conjunction.
pub fn time_slices(n: usize) -> Problem {
    let mut model = "init job0_step0\n".to_string();
    for (job, step) in (0..n).flat_map(|job| (0..3).map(move |step| (job, step))) {
        let longer = if step < 2 { format!(" job{job}_step{}", step + 1) } else { String::new() };
        writeln!(model, "job{job}_step{step} {{job{job}}} -> job{}_step0{longer}", (job + 1) % n).unwrap();
    }
    let all = joined(" & ", (0..n).map(|job| format!("some(job{job})")));
    Problem { model, formula: format!("everywhere(len >= {} -> {all})", 3 * n), shortest: 0 }
}

/// Leaks of one or two steps, with a third of `n` steps between them. Large counters.
pub fn leaks(n: usize) -> Problem {
    let pause = n.div_ceil(3);
    let mut model = format!(
        "init rest0\nrest0 {{}} -> rest0 drip\ndrip {{leak}} -> pour rest{pause}\npour {{leak}} -> rest{pause}\n"
    );
    (1..=pause).for_each(|left| writeln!(model, "rest{left} {{}} -> rest{}", left - 1).unwrap());
    Problem { model, formula: format!("everywhere(len <= {n} -> count(leak) <= 6)"), shortest: 0 }
}

/// A regex that remembers the last `n` states. Exponential forwards, linear backwards.
pub fn long_memory(n: usize) -> Problem {
    let formula = format!("<E>/p .{{{n}}}/ <-> /.+ p .{{{n}}}/");
    Problem { model: ANY_WORD.into(), formula, shortest: 0 }
}

/// Two guesses at once, each of a state `n` steps before a `q`: neither direction is deterministic.
pub fn two_guesses(n: usize) -> Problem {
    let formula = format!("!(/.* p .{{{n}}} q .*/ & /.* q .{{{n}}} !p .*/ & /.* !q .{{{n}}} !q .*/ & len > {})", 3 * n);
    Problem { model: ANY_WORD.into(), formula, shortest: 3 * n + 1 }
}

/// Forbids counting through all numbers of `n` bits, lowest bit first. The counterexample is exponentially long.
pub fn binary_count(n: usize) -> Problem {
    let bit = |i: usize| if i < n { format!("zero{i} one{i}") } else { "comma".into() };
    let mut model = format!("init comma\ncomma {{comma}} -> {}\n", bit(0));
    (0..n).for_each(|i| writeln!(model, "zero{i} {{}} -> {0}\none{i} {{set}} -> {0}", bit(i + 1)).unwrap());
    let old = |i: usize| format!("<B>(len = {} & last(set))", i + 2);
    let new = |i: usize| format!("<E>(len = {} & first(set))", n + 1 - i);
    let carry = |i: usize| joined(" & ", (0..i).map(old).chain(["true".into()]));
    let increments = joined(" & ", (0..n).map(|i| format!("({} <-> ({} <-> !{}))", new(i), old(i), carry(i))));
    let step = format!("everywhere(first(comma) & len = {} -> {increments})", 2 * n + 3);
    let formula = format!("!(/comma (!set){{{n}}} .* set{{{n}}} comma/ & {step} & [B]{step})");
    Problem { model, formula, shortest: ((n + 1) << n) + 1 }
}

/// `n` choices in a row. Proposition `x{i}` holds throughout a run just when it chooses `yes{i}`.
fn choices(n: usize) -> String {
    let all_but = |skipped: usize| list((0..n).filter(|&i| i != skipped).map(|i| format!("x{i}")));
    let choice = |i: usize| if i < n { format!("yes{i} no{i}") } else { "done".into() };
    let mut model =
        format!("init ready\nready {{ready {0}}} -> {1}\ndone {{done {0}}} -> done\n", all_but(n), choice(0));
    for i in 0..n {
        writeln!(model, "yes{i} {{at{i} {}}} -> {2}\nno{i} {{at{i} {}}} -> {2}", all_but(n), all_but(i), choice(i + 1))
            .unwrap();
    }
    model
}

/// Random clauses of three literals, each with one that `planted` allows and makes true.
fn clauses(n: usize, count: usize, planted: impl Fn(usize) -> Option<bool>) -> String {
    let mut rng = Rng::with_seed(n as u64);
    let drawn = std::iter::repeat_with(|| [(); 3].map(|()| (rng.usize(..n), rng.bool())));
    let kept = drawn.filter(|clause| clause.iter().any(|&(i, value)| planted(i) == Some(value))).take(count);
    let literal = |(i, value): (usize, bool)| format!("{}x{i}", if value { "" } else { "!" });
    joined(" & ", kept.map(|clause| joined(" | ", clause.into_iter().map(literal))))
}

/// Satisfiability, in the fragment without modalities.
pub fn clauses_on_a_path(n: usize) -> Problem {
    let formula = format!("last(done) -> !{}", clauses(n, 4 * n, |i| Some(i % 3 == 0)));
    Problem { model: choices(n), formula, shortest: n + 2 }
}

/// A quantified Boolean formula, in the fragment `A ~B`. Every fourth choice is the opponent's.
pub fn game(n: usize) -> Problem {
    let mut formula = clauses(n, 3 * n / 2, |i| (i % 4 != 0).then_some(i % 3 == 0));
    for i in (0..n).rev() {
        formula =
            if i % 4 == 0 { format!("[~B](<A>at{i} -> {formula})") } else { format!("<~B>(<A>at{i} & {formula})") };
    }
    Problem { model: choices(n), formula: format!("ready -> {formula}"), shortest: 0 }
}

/// A server of `n` clients, of whom no two are waiting at once inside any interval. `D` alone.
pub fn one_at_a_time(n: usize) -> Problem {
    let mut model = format!("init free\nfree {{}} -> free {}\n", list((0..n).map(|i| format!("ask{i}"))));
    for i in 0..n {
        writeln!(
            model,
            "ask{i} {{ask{i}}} -> work{i}\nwork{i} {{}} -> work{i} reply{i}\nreply{i} {{reply{i}}} -> free"
        )
        .unwrap();
    }
    let waits = |i: usize| format!("<D>ask{i} & [D]!reply{i}");
    let formula = format!("[D]!{}", joined(" | ", pairs(n).map(|(i, j)| format!("{} & {}", waits(i), waits(j)))));
    Problem { model, formula, shortest: 0 }
}

/// A ring of `n` states with two random shortcuts from each, under a formula that looks both ways. A large model.
pub fn ring(n: usize) -> Problem {
    let (mut rng, mut model) = (Rng::with_seed(n as u64), "init s0\n".to_string());
    for state in 0..n {
        let labels = ["req", "busy", "ack"].into_iter().filter(|_| state == 0 || rng.u8(..3) == 0).map(String::from);
        let labels = list(labels);
        writeln!(model, "s{state} {{{labels}}} -> s{} s{} s{}", (state + 1) % n, rng.usize(..n), rng.usize(..n))
            .unwrap();
    }
    let formula = "everywhere(first(req) & [D]!ack & <~A><B>busy -> <~B>(<E>ack & <A><E>req))".into();
    Problem { model, formula, shortest: 0 }
}
