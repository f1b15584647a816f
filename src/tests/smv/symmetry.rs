//! Symmetry: what is found, the classes against brute force, and every kind of property against `--symmetry off`.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use proptest::prelude::*;

use super::backends::{assert_alike, check_also, options};
use super::parse;
use crate::base::tuning::Tuning;
use crate::base::{State, StateId, budget};
use crate::checker::{self, Answer, Backend, Options, Report, Symmetry};
use crate::evidence::Explanation;
use crate::model::{Form, Model};
use crate::reduce::Swaps;
use crate::search::symmetry::identity;
use crate::tests::random::{ALL_RELATIONS, for_all, interval_properties};

/// A random network of cells.
struct Network {
    rng: Rng,
    /// Whether no cell is singled out.
    is_even: bool,
    has_pointers: bool,
}

impl Network {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].into()
    }

    fn maybe(&mut self, odds: u8, choices: &[&str]) -> String {
        if self.rng.u8(..odds) == 0 { self.pick(choices) } else { String::new() }
    }

    /// A test that a cell makes.
    fn test(&mut self) -> String {
        let own = self.pick(&["pc = a", "pc = b", "pc != c", "pc = c", "TRUE", "pc != a"]);
        let other = match self.rng.u8(..8) {
            0 if !self.is_even => self.pick(&["i = 0", "i < 2", "owner < 1", "t[1].pc = b", "t[(i + 1) mod N].pc = a"]),
            1 | 2 if self.has_pointers => self.pick(&["to = i", "to = owner", "to >= 0 & t[to].pc = b", "to = -1"]),
            3..6 => return own,
            _ => self.pick(&[
                "top.g",
                "!top.g",
                "owner = i",
                "owner = -1",
                "owner != -1 & t[owner].pc != a",
                "count(j in 0..N - 1 : t[j].pc = b) < 2",
                "count(j in 0..N - 1 : j != i & t[j].pc != a) = 0",
                "forall(j in 0..N - 1 : j = i | t[j].pc != c)",
                "max(j in 0..N - 1 : toint(t[j].pc = c)) = 0",
            ]),
        };
        format!("{own} & ({other})")
    }

    fn cases(&mut self, count: usize, results: &[&str], otherwise: &str) -> String {
        let branches = String::from_iter((0..count).map(|_| format!("{} : {}; ", self.test(), self.pick(results))));
        format!("case {branches}TRUE : {otherwise}; esac")
    }

    fn model(&mut self) -> String {
        let size = if self.has_pointers { self.rng.usize(2..4) } else { self.rng.usize(2..5) };
        let otherwise = self.pick(&["pc", "a", "{pc, b}"]);
        let pc = self.cases(3, &["a", "b", "c", "{a, b}", "{b, c}"], &otherwise);
        let (owner, g) = (self.cases(2, &["i", "-1", "i"], "owner"), self.cases(1, &["TRUE", "!top.g"], "FALSE"));
        let start = if self.is_even { self.pick(&["a", "a", "{a, b}"]) } else { self.pick(&["a", "i = 1 ? b : a"]) };
        let first = if self.is_even { self.pick(&["-1", "0..N - 1"]) } else { self.pick(&["-1", "-1", "0"]) };
        let mut cell = format!("VAR pc : {{a, b, c}};\nDEFINE owner := top.owner;\nASSIGN init(pc) := {start};\n");
        let mut main =
            self.maybe(5, &["TRANS !(g & forall(i in 0..N - 1 : t[i].pc != a))\n", "INVAR owner = -1 | !g\n"]);
        main += &self.maybe(12, &["VAR n : 0..2; ASSIGN init(n) := 0; next(n) := g & owner != -1 ? n + 1 : n;\n"]);
        let mut moves = vec![("pc", pc)];
        if self.has_pointers {
            cell += "VAR to : -1..N - 1; ASSIGN init(to) := -1;\n";
            moves.push(("to", self.cases(2, &["owner", "-1", "owner", "i"], "to")));
        }
        let is_process = self.rng.bool();
        if is_process {
            moves.extend([("top.owner", owner), ("top.g", g)]);
            cell.extend(moves.iter().map(|(name, value)| format!("next({name}) := {value};\n")));
            cell += "DEFINE moves := running;\n";
        } else {
            cell.extend(moves.iter().map(|(name, value)| format!("next({name}) := moves ? {value} : {name};\n")));
            cell += &format!("DEFINE moves := top.who = i; wants := {owner}; sets := {g};\n");
            main += "IVAR who : 0..N - 1; ASSIGN next(owner) := t[who].wants; next(g) := t[who].sets;\n";
        }
        cell +=
            &self.maybe(2, &["FAIRNESS moves\n", "FAIRNESS moves\n", "FAIRNESS pc != b\n", "FAIRNESS owner != i\n"]);
        cell += &self.maybe(4, &["COMPASSION (pc = b, pc = c)\n", "COMPASSION (pc = a, moves)\n", "FAIRNESS pc = a\n"]);
        if !self.is_even {
            main += &self.maybe(4, &["FAIRNESS t[0].moves\n", "FAIRNESS t[1].pc = a\n"]);
        }
        let [p, q, r] = [(); 3].map(|()| {
            self.pick(&[
                "g",
                "owner = -1",
                "t[0].pc = b",
                "t[1].pc != a",
                "owner = 1",
                "exists(i in 0..N - 1 : t[i].pc = c)",
            ])
        });
        let process = if is_process { "process " } else { "" };
        format!(
            "MODULE cell(i, t, top)\n{cell}MODULE main\nDEFINE N := {size}; p := {p}; q := {q}; r := {r};\n\
             VAR g : boolean; owner : -1..N - 1; t : array i in 0..N - 1 of {process}cell(i, t, self);\n\
             ASSIGN init(g) := FALSE; init(owner) := {first};\n{main}"
        )
    }

    fn properties(&mut self) -> String {
        let mut text = String::new();
        for number in 0..4 {
            let property = self.pick(&[
                "ltl #: G (x.pc = b -> F x.pc = c)",
                "ltl #: G F x.moves -> G F x.pc != b",
                "ltl #: F G owner = -1 | G F g",
                "ltl #: F G (t[0].pc != c & t[1].pc != c)",
                "ltl #: F G exists(i in 0..N - 1 : t[i].pc = a)",
                "ltl #: G (x.pc = c -> O y.pc = b)",
                "ltl #: G F forall(i in 0..N - 1 : t[i].pc != b)",
                "ctl #: AG AF x.pc = a",
                "ctl #: AG (g -> AF !g)",
                "ctl #: AG !(t[0].pc = c | t[1].pc = c)",
                "ctl #: AG (x.pc = b -> EG y.pc != c & EX g)",
                "ctl #: !EF EG owner != -1",
                "ctlstar #: E (G F x.pc = b & F G !g)",
                "invariant #: !(x.pc = c & y.pc = b)",
                "invariant #: t[0].pc != c | t[1].pc != c",
                "invariant #: !(x.moves & next(x.pc) = c)",
                "invariant #: owner != -1 -> t[owner].pc != c",
                "max #: count(y.pc = c) when all(x.pc = b)",
                "max #: count(x.moves) when all(!g)",
                "max #: len when all(t[0].pc = b | t[1].pc = b) & last(g)",
                "min #: len when first(x.pc = b) & last(y.pc = c)",
                "max #: count(g) / len when len >= 2",
                "hs #: everywhere(first(x.pc = c) -> [~A](len = 3 -> none(g)))",
                "hs #: everywhere(last(g) -> [A](len = 3 -> none(x.pc = c)))",
                "hs #: everywhere(all(owner != -1) & len = 2 -> [~E](len = 4 -> first(owner = -1)))",
                "possible #: some(x.pc = c) & some(y.pc = c)",
            ]);
            text += &format!("for x, y in t distinct {{ {}; }}\n", property.replace('#', &format!("own{number}")));
        }
        text
    }
}

fn network(seed: u64) -> Network {
    let mut rng = Rng::with_seed(seed);
    Network { is_even: rng.u8(..3) > 0, has_pointers: rng.u8(..3) == 0, rng }
}

fn swaps(model: &Model) -> Option<Swaps> {
    let Some(Form::System(system)) = model.dynamics().form() else { return None };
    Swaps::of(system, &model.fairness()).unwrap()
}

/// The sizes of the sets of instances of a model that can be swapped, ascending.
fn sets(text: &str) -> Vec<usize> {
    let model = parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let mut sizes = Vec::from_iter(swaps(&model).iter().flat_map(|it| &it.symmetry.sets).map(|set| set.len()));
    sizes.sort_unstable();
    sizes
}

/// Fails unless each side trace below `claim` starts as the run that it leaves, or else has one of its states.
fn assert_joined(claim: &Explanation, run: &[State], text: &str) {
    let own = claim.side.as_ref().map_or(run, |side| &side.states);
    let shared = claim.shared.min(run.len()).min(own.len());
    assert!(own[..shared] == run[..shared], "{text}");
    claim.because.iter().for_each(|reason| assert_joined(reason, own, text));
}

/// Runs `job` with a symmetry looked for at once, however small the model is.
fn eagerly<T>(job: impl FnOnce() -> T) -> T {
    const EAGER: Tuning = Tuning { symmetry_delay: 0, ..Tuning::DEFAULT };
    if budget::tuning().symmetry_delay == 0 { job() } else { budget::tuned(&EAGER, job) }
}

fn listed(symmetry: Symmetry, options: &Options) -> Options {
    Options { symmetry, backend: Backend::Explicit, ..options.clone() }
}

#[test]
fn symmetry_changes_no_answer() {
    let (mut sound, mut reduced) = (0, 0);
    let tried = for_all(40, (any::<u64>(), interval_properties(ALL_RELATIONS), options()), |(seed, more, options)| {
        let mut network = network(seed);
        let (model, properties) = (network.model(), network.properties() + &more);
        let [with, without] = [Symmetry::Auto, Symmetry::Off]
            .map(|symmetry| eagerly(|| check_also(&model, &properties, &listed(symmetry, &options))));
        let text = format!("\n{model}{properties}");
        sound += usize::from(assert_alike(&with, &without, &text));
        let outcomes = || with.iter().flat_map(|report| &report.outcomes);
        reduced += usize::from(outcomes().any(|outcome| !outcome.symmetry.is_empty()));
        for evidence in outcomes().filter_map(|outcome| outcome.evidence.as_ref()) {
            let on_path = evidence.explanation.iter().filter(|_| evidence.run.loop_start.is_none());
            on_path.for_each(|claim| assert_joined(claim, &evidence.run.states, &text));
        }
    });
    tried.assert_share(sound, 40);
    tried.assert_share(reduced, 30);
    tried.assert_reached(&["fairness by threads", "an image of an answer", "a run is lifted from classes"]);
}

#[test]
fn the_classes_are_the_orbits_of_the_states() {
    let tried = for_all(80, any::<u64>(), |seed| {
        let mut network = network(seed);
        let text = network.model();
        let (model, options) = (parse(&text).unwrap(), Options::default());
        let Ok(listing) = checker::list(&model, &options) else { return };
        let symmetry = swaps(&model).map(|swaps| swaps.symmetry).unwrap_or_default();
        assert!(!network.is_even || text.contains("N := 2") || symmetry.sets.iter().any(|set| set.len() > 2), "{text}");

        let ids = || (0..listing.graph().states()).map(StateId::new);
        let numbers: HashMap<_, _> = ids().map(|id| (listing.state(id), id)).collect();
        let (edges, mut orbits): (HashSet<_>, _) = (listing.graph().edges().collect(), Vec::from_iter(ids()));
        for member in symmetry.sets.iter().flat_map(|set| set.start + 1..set.end) {
            let mut swap = identity(symmetry.members());
            swap.swap(member - 1, member);
            let images = Vec::from_iter(ids().map(|id| numbers[&symmetry.renamed(&listing.state(id), &swap)]));
            assert!(
                edges.iter().all(|(from, to)| edges.contains(&(images[from.index()], images[to.index()]))),
                "{text}"
            );
            assert!(listing.initial().iter().all(|id| listing.initial().contains(&images[id.index()])), "{text}");
            for (id, image) in images.iter().enumerate() {
                let (old, new) = (orbits[id], orbits[image.index()]);
                orbits.iter_mut().filter(|orbit| old != new && **orbit == old).for_each(|orbit| *orbit = new);
            }
        }
        let mut expected = checker::info(&model, &listed(Symmetry::Off, &options)).unwrap();
        assert_eq!(expected.classes.as_ref(), Some(&expected.states));
        expected.classes = Some(HashSet::<_>::from_iter(orbits).len().into());
        for options in [listed(Symmetry::Auto, &options), Options { backend: Backend::Symbolic, ..options }] {
            assert_eq!(eagerly(|| checker::info(&model, &options)).unwrap(), expected, "{text}");
        }
    });
    tried.assert_reached(&["a swap is put to the solver"]);
}

#[test]
fn graphs_are_counted_up_to_isomorphism() {
    // Directed graphs without loops, and functions of a set into itself (OEIS A000273 and A001372).
    let links = "MODULE main IVAR a : 0..3; b : 0..3; VAR e : array 0..3 of array 0..3 of boolean;
        ASSIGN FOR i in 0..3 FOR j in 0..3 init(e[i][j]) := FALSE; next(e[i][j]) := e[i][j] | i != j & a = i & b = j; END END";
    let pointers = "MODULE main IVAR a : 0..5; b : 0..5; VAR f : array 0..5 of 0..5;
        ASSIGN FOR i in 0..5 init(f[i]) := i; next(f[i]) := a = i ? b : f[i]; END";
    for (text, states, classes) in [(links, 1_u32 << 12, 218_u32), (pointers, 46_656, 130)] {
        let info =
            eagerly(|| checker::info(&parse(text).unwrap(), &listed(Symmetry::Auto, &Options::default()))).unwrap();
        assert_eq!((info.states, info.classes), (states.into(), Some(classes.into())));
    }
}

#[test]
fn instances_are_found_however_they_are_written() {
    let lamp = "MODULE lamp(me) VAR on : boolean; ASSIGN init(on) := FALSE; next(on) := on xor me;\nMODULE main ";
    let three = format!("{lamp} IVAR k : 0..2; VAR x : lamp(k = 2); y : lamp(k = 0); z : lamp(k = 1);");
    let by_cases = "MODULE main IVAR k : {u, v, w}; VAR lock : boolean; pu : boolean; pv : boolean; pw : boolean;
        ASSIGN next(pu) := k = u ? !pu & !lock : pu; next(pv) := k = v ? !pv & !lock : pv; next(pw) := k = w ? !pw & !lock : pw;
        next(lock) := case k = u & pu : FALSE; k = u : TRUE; k = v & pv : FALSE; k = v : TRUE; pw : FALSE; TRUE : TRUE; esac;";
    for (text, expected) in [
        (three.clone(), &[3][..]),
        (
            format!(
                "{three} IVAR m : 0..1; VAR s : lamp(m = 0 & x.on & y.on & z.on); t : lamp(m = 1 & x.on & y.on & z.on);"
            ),
            &[2, 3],
        ),
        (format!("{three} VAR last : 0..2; ASSIGN init(last) := 0; next(last) := k;"), &[2]),
        (format!("{three} VAR last : {{0, 1, 2, nobody}}; ASSIGN init(last) := nobody; next(last) := k;"), &[3]),
        (format!("{three} VAR odd : boolean; ASSIGN next(odd) := x.on xor y.on xor z.on;"), &[3]),
        (
            format!("{three} VAR any : 0..7; ASSIGN next(any) := case x.on : 7; y.on : 7; z.on : 7; TRUE : 5; esac;"),
            &[3],
        ),
        (
            format!("{three} VAR top : 0..2; ASSIGN next(top) := case x.on : 2; y.on : 0; z.on : 1; TRUE : k; esac;"),
            &[],
        ),
        (format!("{three} FAIRNESS k = 0 FAIRNESS k = 1"), &[2]),
        (format!("{three} VAR n : 0..3; ASSIGN next(n) := k = 1 & n < 9 ? n + 1 : n;"), &[2]),
        (format!("{lamp} VAR t : array i in 0..4 of lamp(!t[(i + 1) mod 5].on);"), &[]),
        (by_cases.into(), &[3]),
    ] {
        assert_eq!(sets(&text), expected, "{text}");
    }
}

/// Threads that take turns at a lock. Under strong fairness, each that waits gets it.
fn lock(threads: usize, is_strongly_fair: bool) -> String {
    format!(
        "MODULE thread(i, t, head) VAR pc : {{idle, waits, inside}};
         ASSIGN init(pc) := idle;
           next(pc) := case pc = idle : waits; pc = waits & head = i : inside; pc = inside : idle; TRUE : pc; esac;
           next(head) := case pc = waits & head = -1 : i; pc = inside : -1; TRUE : head; esac;
         FAIRNESS running {}
         MODULE main VAR head : -1..{last}; t : array i in 0..{last} of process thread(i, t, head); ASSIGN init(head) := -1;",
        if is_strongly_fair { "COMPASSION (pc = waits, pc = inside)" } else { "" },
        last = threads - 1
    )
}

fn check(model: &str, properties: &str) -> Report {
    check_also(model, properties, &listed(Symmetry::Auto, &Options::default())).unwrap()
}

#[test]
fn a_property_keeps_apart_only_what_it_names() {
    let properties = "invariant one: count(i in 0..23 : t[i].pc = inside) <= 1;
        for a in t { invariant held: a.pc = inside -> head != -1; } invariant pair: !(t[3].pc = inside & t[5].pc = waits);";
    let outcomes = check(&lock(24, false), properties).outcomes;
    let seen = Vec::from_iter(outcomes.iter().map(|it| (it.answer.clone(), it.symmetry.clone())));
    let expected =
        [vec![(Answer::Holds, vec![24])], vec![(Answer::Holds, vec![23]); 24], vec![(Answer::Fails, vec![22])]];
    assert_eq!(seen, expected.concat());
}

#[test]
fn each_instance_must_be_fair() {
    let properties = "ltl goes_on: G F head != -1; ltl served: G (t[2].pc = waits -> F t[2].pc = inside);";
    for (is_strongly_fair, served) in [(false, Answer::Fails), (true, Answer::Holds)] {
        let outcomes = check(&lock(9, is_strongly_fair), properties).outcomes;
        let seen = Vec::from_iter(outcomes.into_iter().map(|it| (it.answer, it.symmetry)));
        assert_eq!(seen, [(Answer::Holds, vec![9]), (served, vec![8])]);
    }
}
