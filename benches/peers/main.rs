//! `cargo bench --bench peers [-- FILTER]`: `hscheck` beside MONA, NuSMV, SPIN and Spot, whole process against whole
//! process. A peer that is not on the `PATH` is skipped. The run fails if any two answers differ.

#[path = "../families.rs"]
mod families;
mod process;
mod systems;

use std::fs;

use families::Problem;
use process::{Timed, installed, run, timed};

const HSCHECK: &str = env!("CARGO_BIN_EXE_hscheck");

/// The rows that were asked for, and their ratios so far.
struct Table {
    filter: String,
    ratios: Vec<f64>,
}

impl Table {
    fn wants(&self, name: &str) -> bool {
        name.contains(&self.filter)
    }

    /// Times `hscheck check ARGUMENTS`, which must say whether the properties hold as `holds` does.
    fn row(&mut self, name: &str, peer: Option<Timed>, arguments: &[&str], holds: bool) {
        let ours = timed(HSCHECK, &[&["check", "--json"], arguments].concat(), process::CAP).expect("hscheck answers");
        let report: serde_json::Value = serde_json::from_str(&ours.output).unwrap();
        assert_eq!(report["results"][0]["verdict"], if holds { "holds" } else { "fails" }, "{name}");
        let (bound, theirs) = peer.map_or((">", process::CAP), |peer| ("", peer.seconds));
        self.ratios.push(theirs / ours.seconds);
        println!(
            "{name:<32}{bound:>1}{theirs:>8.3} s{:>10.4} s  {bound:>1}{:>8.1}x",
            ours.seconds,
            theirs / ours.seconds
        );
    }
}

/// The fastest of several ways to run a peer. Each that answers must say `holds`.
fn best(program: &str, ways: &[&[&str]], answered: impl Fn(&str) -> Option<bool>, holds: bool) -> Option<Timed> {
    let mut best: Option<Timed> = None;
    for arguments in ways {
        let cap = best.as_ref().map_or(process::CAP, |best| best.seconds);
        if let Some(attempt) = timed(program, arguments, cap).filter(|attempt| answered(&attempt.output).is_some()) {
            assert_eq!(answered(&attempt.output), Some(holds), "{program} {arguments:?}");
            best = [best, Some(attempt)].into_iter().flatten().min_by(|a, b| a.seconds.total_cmp(&b.seconds));
        }
    }
    best
}

fn mona(table: &mut Table) {
    let problems = [
        ("two_jobs", 30, families::two_jobs as fn(usize) -> Problem),
        ("time_slices", 14, families::time_slices),
        ("leaks", 180, families::leaks),
        ("long_memory", 15, families::long_memory),
        ("two_guesses", 6, families::two_guesses),
        ("binary_count", 6, families::binary_count),
        ("clauses_on_a_path", 24, families::clauses_on_a_path),
        ("game", 18, families::game),
        ("one_at_a_time", 28, families::one_at_a_time),
        ("ring", 50, families::ring),
    ];
    for (name, size, family) in problems {
        let (name, problem) = (format!("mona {name}:{size}"), family(size));
        if table.wants(&name) {
            fs::write("m.kripke", problem.model).unwrap();
            fs::write("p.itl", format!("hs f: {};", problem.formula)).unwrap();
            for encoding in ["paths", "labels"] {
                run(HSCHECK, &["convert", "m.kripke", "p.itl", "--to", "mona", "--encoding", encoding, "-o", encoding]);
            }
            let answered = |output: &str| (output.contains("satisf")).then(|| output.contains("unsatisfiable"));
            let peer = best("mona", &[&["-q", "paths"], &["-q", "labels"]], answered, problem.shortest == 0);
            table.row(&name, peer, &["m.kripke", "p.itl"], problem.shortest == 0);
        }
    }
}

fn nusmv(table: &mut Table) {
    let tickets = [6, 7, 8].map(|n| (format!("nusmv ticket:{n}"), systems::ticket(n)));
    let arbiters = [32, 64, 128].map(|n| (format!("nusmv arbiter:{n}"), systems::arbiter(n)));
    for (name, system) in tickets.into_iter().chain(arbiters) {
        if table.wants(&name) {
            fs::write("m.smv", &system.model).unwrap();
            fs::write("observed.smv", system.model + &system.observer).unwrap();
            let flags: [&[&str]; 3] = [&["-dynamic"], &[], &["-coi", "-dynamic"]];
            let ways = flags.map(|flags| [&["-dcx"], flags, &["observed.smv"]].concat());
            let answered = |output: &str| output.contains("-- invariant").then(|| output.contains("is true"));
            let peer = best("NuSMV", &ways.each_ref().map(Vec::as_slice), answered, true);
            table.row(&name, peer, &["m.smv", "-f", &system.formula], true);
        }
    }
}

fn spin(table: &mut Table) {
    for (threads, depth, slots) in [(8, "-m3000000", "-w23"), (9, "-m30000000", "-w26")] {
        let name = format!("spin ticket:{threads}");
        if table.wants(&name) {
            fs::write("m.smv", systems::ticket(threads).model).unwrap();
            fs::write("m.pml", systems::ticket_in_promela(threads)).unwrap();
            run("spin", &["-a", "m.pml"]);
            run("cc", &["-O2", "-DSAFETY", "-o", "pan", "pan.c"]);
            let answered = |output: &str| (!output.contains("too small")).then(|| output.contains("errors: 0"));
            let peer = best("./pan", &[&[depth, slots]], answered, true);
            table.row(&name, peer, &["m.smv", "-f", systems::ticket_invariant()], true);
        }
    }
}

/// A random graph that goes round ten phases. Requests come before the acknowledgement, and `done` after it.
fn phases_in_hoa(states: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = format!("HOA: v1\nStates: {states}\nStart: 0\nAP: 4 \"req\" \"busy\" \"ack\" \"done\"\n");
    text += "acc-name: all\nAcceptance: 0 t\nproperties: state-labels\n--BODY--\n";
    for state in 0..states {
        let phase = state % 10;
        let [req, busy, ack, done] =
            [phase < 7 && rng.bool(), rng.bool(), phase == 7, phase > 7].map(|on| if on { "" } else { "!" });
        let [a, b, c] = [(); 3].map(|()| rng.usize(..states / 10) * 10 + (phase + 1) % 10);
        text += &format!("State: [{req}0&{busy}1&{ack}2&{done}3] {state}\n{a} {b} {c}\n");
    }
    text + "--END--\n"
}

fn spot(table: &mut Table) {
    let formulas = [
        ("response", "G (req -> F ack)"),
        ("fairness", "(G F req & G F busy) -> G F ack"),
        ("until", "G (req -> (!done U ack))"),
    ];
    let wanted: Vec<_> = formulas.into_iter().filter(|(name, _)| table.wants(&format!("spot {name}"))).collect();
    if !wanted.is_empty() {
        fs::write("m.hoa", phases_in_hoa(1_000_000)).unwrap();
    }
    for (name, formula) in wanted {
        fs::write("bad.hoa", run("ltl2tgba", &["-f", &format!("!({formula})")])).unwrap();
        let peer =
            best("autfilt", &[&["--count", "--intersect=bad.hoa", "m.hoa"]], |count| Some(count.trim() == "0"), true);
        table.row(&format!("spot {name}"), peer, &["m.hoa", "-f", &format!("ltl: {formula}")], true);
    }
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    println!("{:<32}{:>11}{:>12}{:>12}", "problem", "peer", "hscheck", "ratio");
    for (program, compare) in [("mona", mona as fn(&mut Table)), ("NuSMV", nusmv), ("spin", spin), ("autfilt", spot)] {
        let mut table = Table { filter: filter.clone(), ratios: Vec::new() };
        if installed(program) {
            compare(&mut table);
        } else {
            println!("{program} is not installed");
        }
        if !table.ratios.is_empty() {
            let mean = table.ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / table.ratios.len() as f64;
            println!("{program}: geometric mean {:.1}x\n", mean.exp());
        }
    }
}
