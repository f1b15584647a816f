//! `refines` against the definitions on listed models, with what it shows put to `check`.

use std::collections::BTreeSet;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::case::Case;
use super::random::{Shape, for_all, model};
use super::smv::random::model as smv_model;
use crate::base::{Error, Limits, Result, Run, StateId};
use crate::checker::{self, Answer, Options, Refinement, Simulation};
use crate::model::{Kripke, Listing, Model};

fn parse(text: &str) -> Model {
    Case::new(text, "").model
}

fn refines(concrete: &str, abstraction: &str, ignored: &[&str]) -> Result<Refinement> {
    let ignored = Vec::from_iter(ignored.iter().map(|name| name.to_string()));
    checker::refines(
        &parse(concrete),
        &parse(abstraction),
        &ignored,
        &Limits { timeout: Some(Duration::from_secs(20)), ..Limits::default() },
    )
}

/// The definitions, over the `shared` propositions.
struct Plain<'a> {
    concrete: &'a Kripke,
    abstraction: &'a Kripke,
    shared: &'a [String],
}

impl Plain<'_> {
    fn are_alike(&self, ours: StateId, theirs: StateId) -> bool {
        let has = |model: &Kripke, state, name| model.label_names(state).any(|label| label == name);
        self.shared.iter().all(|name| has(self.concrete, ours, name) == has(self.abstraction, theirs, name))
    }

    fn is_simulated(&self) -> bool {
        let pairs = self.concrete.states().flat_map(|ours| self.abstraction.states().map(move |theirs| (ours, theirs)));
        let mut related = BTreeSet::from_iter(pairs.filter(|&(ours, theirs)| self.are_alike(ours, theirs)));
        let covers = |related: &BTreeSet<_>, ours: &[StateId], theirs: &[StateId]| {
            ours.iter().all(|&ours| theirs.iter().any(|&theirs| related.contains(&(ours, theirs))))
        };
        loop {
            let before = related.clone();
            related.retain(|&(ours, theirs)| {
                covers(&before, self.concrete.graph().successors(ours), self.abstraction.graph().successors(theirs))
            });
            if related == before {
                return covers(&related, self.concrete.initial(), self.abstraction.initial());
            }
        }
    }

    /// The length of a shortest run that cannot be followed.
    fn unfollowed(&self) -> Option<usize> {
        let followed = |ours: StateId, theirs: &[StateId]| {
            (ours, BTreeSet::from_iter(theirs.iter().copied().filter(|&theirs| self.are_alike(ours, theirs))))
        };
        let first = self.concrete.initial().iter().map(|&ours| followed(ours, self.abstraction.initial()));
        let (mut layer, mut seen, mut length) = (Vec::from_iter(first), BTreeSet::new(), 1);
        while layer.iter().all(|(_, theirs)| !theirs.is_empty()) {
            layer.retain(|node| seen.insert(node.clone()));
            layer.first()?;
            let next = layer.iter().flat_map(|(ours, theirs)| {
                let theirs =
                    Vec::from_iter(theirs.iter().flat_map(|&it| self.abstraction.graph().successors(it)).copied());
                self.concrete.graph().successors(*ours).iter().map(move |&ours| followed(ours, &theirs))
            });
            (layer, length) = (next.collect(), length + 1);
        }
        Some(length)
    }
}

/// That no run shows the `shared` propositions as `run` of `concrete` does.
fn absence_of(run: &Run, concrete: &str, shared: &[String]) -> String {
    let mut model = parse(concrete);
    let atoms =
        Vec::from_iter(shared.iter().map(|name| {
            model.vocabulary().proposition(name, &crate::base::Source::new("", "").span(0..0)).unwrap().id
        }));
    let letter = |index| {
        let sign = |&atom| if model.dynamics().holds_in(atom, run, index).unwrap() { "" } else { "!" };
        format!(
            "[{}]",
            Vec::from_iter(atoms.iter().map(sign).zip(shared).map(|(sign, it)| sign.to_owned() + it)).join(" & ")
        )
    };
    format!("hs: !/{}/", String::from_iter((0..run.states.len()).map(letter)))
}

/// Compares `refines` with the definitions, and gives the kind of its answer.
fn compare(concrete: &str, abstraction: &str, ignored: &[&str]) -> &'static str {
    let text = format!("\n{concrete}\n{abstraction}\n{ignored:?}");
    let Refinement { shared, simulation, .. } = refines(concrete, abstraction, ignored).expect(&text);
    let [ours, theirs] =
        [concrete, abstraction].map(|it| checker::to_kripke(&mut parse(it), false, &Options::default()).unwrap());
    let plain = Plain { concrete: &ours, abstraction: &theirs, shared: &shared };
    assert_eq!(matches!(simulation, Simulation::Exists { .. }), plain.is_simulated(), "{text}");
    let (kind, property) = match simulation {
        Simulation::Exists { dead_end } => {
            let reached = ours.graph().reach(
                &ours.initial().iter().map(|it| it.index()).collect(),
                &ours.states().map(|it| it.index()).collect(),
            );
            let is_stuck = reached.unwrap().ones().any(|state| ours.graph().successors(StateId::new(state)).is_empty());
            assert_eq!(dead_end.is_some(), is_stuck, "{text}");
            return "simulation";
        }
        Simulation::Unfollowed { run, .. } => {
            assert_eq!(Some(run.states.len()), plain.unfollowed(), "{text}");
            ("run", absence_of(&run, concrete, &shared))
        }
        Simulation::Distinguished(property) => {
            assert_eq!(plain.unfollowed(), None, "{text}");
            (if property.starts_with("ctl") { "ctl" } else { "hs" }, property)
        }
        other => panic!("{other:?}{text}"),
    };
    for (model, expected) in [(concrete, Answer::Fails), (abstraction, Answer::Holds)] {
        let mut case = Case::new(model, &format!("{property};"));
        case.spec.properties.drain(..case.spec.properties.len() - 1);
        assert_eq!(case.check(&Options::default())[0].answer, expected, "{property}{text}");
    }
    kind
}

/// A model with the runs of `text`, in which each state has already chosen its successor.
fn choosing_early(text: &str) -> String {
    let model = parse(text);
    let (kripke, mut early) = (model.kripke().unwrap(), String::from("props p q r\n"));
    let copies = |state: StateId| {
        (0..kripke.graph().successors(state).len().max(1)).map(move |it| format!("s{}_{it}", state.index()))
    };
    for state in kripke.states() {
        for (index, copy) in copies(state).enumerate() {
            early += &format!("{copy} {{{}}}\n", Vec::from_iter(kripke.label_names(state)).join(" "));
            let next = kripke.graph().successors(state).get(index).into_iter().flat_map(|&next| copies(next));
            early.extend(next.map(|next| format!("{copy} -> {next}\n")));
            early.extend(kripke.initial().contains(&state).then(|| format!("init {copy}\n")));
        }
    }
    early
}

#[test]
fn listed_models_are_compared_as_the_definitions_say() {
    let any = || prop_oneof![model(6, Shape::Any), model(6, Shape::Total)];
    let mut kinds = Vec::new();
    let tried =
        for_all(150, (any(), any(), 0..4, subsequence(&["p", "q", "r"], 0..=2)), |(one, other, how, ignored)| {
            kinds.push(match how {
                0 => compare(&choosing_early(&one), &one, &ignored),
                1 => compare(&one, &choosing_early(&one), &ignored),
                2 => compare(&one, &choosing_early(&other), &ignored),
                _ => compare(&one, &other, &ignored),
            });
        });
    for (kind, percent) in [("simulation", 20), ("run", 20), ("ctl", 5), ("hs", 1)] {
        tried.assert_share(kinds.iter().filter(|it| **it == kind).count(), percent);
    }
}

#[test]
fn systems_are_compared_as_their_listings_are() {
    let is_sound = |text: &str| checker::info(&parse(text), &Options::default()).is_ok();
    let without = |text: &str, starts: &[&str]| {
        let is_kept = |line: &&str| !starts.iter().any(|start| line.trim_start().starts_with(start));
        String::from_iter(text.split_inclusive('\n').filter(is_kept))
    };
    let dropped = select(&["next(v0)", "next(v1)", "init(v0)", "init(v1)", "INVAR ", "INIT"]);
    let mut kinds = Vec::new();
    let tried =
        for_all(60, (smv_model(false), model(5, Shape::Total), dropped, 0..4), |(text, listed, dropped, how)| {
            let text = without(&text, &["FAIRNESS", "CTLSPEC", "LTLSPEC", "COMPUTE", "INVARSPEC"]);
            let looser = without(&text, &[dropped]).replace("CONSTANTS red, green, blue", "CONSTANTS blue, red, green");
            let own = ["v0", "v1", "v2", "row", "d0", "d1"].into_iter();
            let own = Vec::from_iter(own.filter(|name| text.contains(&format!(" {name} :"))));
            if is_sound(&text) && is_sound(&looser) {
                kinds.push(match how {
                    0 => compare(&text, &looser, &own),
                    1 => compare(&looser, &text, &own),
                    2 => compare(&text, &listed, &["q", "r"]),
                    _ => compare(&listed, &looser, &["q", "r"]),
                });
                let whole = refines(&text, &looser, &[]).unwrap().simulation;
                assert!(matches!(whole, Simulation::Exists { .. }), "{whole:?}\n{text}\n{looser}");
            }
        });
    ["simulation", "run"].iter().for_each(|kind| tried.assert_share(kinds.iter().filter(|it| *it == kind).count(), 15));
}

const LIGHT: &str = "MODULE main VAR light : {red, amber, green}; n : 0..2;
    ASSIGN init(light) := red; init(n) := 0; next(n) := (n + 1) mod 3; next(light) := n = 0 ? green : (n = 1 ? amber : red);\n";

#[test]
fn values_are_matched_by_name_and_the_unmatched_ones_are_told() {
    let unmatched = |abstraction: &str| match refines(LIGHT, abstraction, &[]).unwrap().simulation {
        Simulation::Unfollowed { run, unmatched } => Some(format!("{} {unmatched:?}", run.states.len())),
        _ => None,
    };
    assert_eq!(unmatched("MODULE main VAR light : {off, green, amber, red}; INVAR light != off\n"), None);
    let two = "MODULE main VAR light : {green, red}; n : 0..5;\n";
    assert_eq!(unmatched(two).unwrap(), r#"3 [("light", Text("amber"))]"#);
    let defined = "MODULE main VAR k : -1..0; DEFINE n := k + 1;\n";
    assert_eq!(unmatched(defined).unwrap(), r#"3 [("n", Integer(2))]"#);
    assert_eq!(unmatched("MODULE main VAR n : 0..2; TRANS FALSE\n").unwrap(), "2 []");
}

#[test]
fn a_formula_may_speak_of_any_type() {
    for (ty, first, second) in
        [("{on, off}", "on", "off"), ("-2..1", "-2", "1"), ("signed word[2]", "-0sd2_1", "0sd2_1")]
    {
        let cell = format!("MODULE cell VAR x : {ty}; INIT x = {first} INVAR x = {first} | x = {second}\n");
        let late = format!("MODULE main VAR c : cell;\n{cell}");
        let early =
            format!("MODULE main VAR c : cell; y : {ty}; TRANS next(c.x) = y INVAR y = {first} | y = {second}\n{cell}");
        let simulation = refines(&late, &early, &[]).unwrap().simulation;
        assert!(matches!(&simulation, Simulation::Distinguished(it) if it.starts_with("ctl: AX")), "{simulation:?}");
    }
}

#[test]
fn what_cannot_be_compared_is_refused() {
    for (abstraction, complaint) in [
        ("MODULE main VAR other : boolean;\n", "share no name"),
        ("MODULE main IVAR n : 0..2; VAR other : boolean;\n", "share no name"),
        ("MODULE main VAR light : 0..2;\n", "`light` is an enumeration in the concrete model, and an integer"),
        ("MODULE main VAR n : word[2];\n", "an unsigned word[2] in the abstract"),
        ("init s\ns {n} -> s\n", "a Boolean in the abstract"),
        ("MODULE main VAR n : 0..2; FAIRNESS n = 0\n", "fairness constraint"),
        ("MODULE main VAR n : 0..2; COMPASSION (n = 0, n = 1)\n", "fairness constraint"),
    ] {
        let error = refines(LIGHT, abstraction, &[]).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
    assert!(refines(LIGHT, LIGHT, &["lite"]).is_err_and(|error| error.to_string().contains("cannot be ignored")));
}

#[test]
fn a_fault_of_either_model_comes_with_its_own_run() {
    let start = "MODULE main VAR mode : {busy, red}; k : 0..2; ASSIGN init(k) := 0; mode := busy;";
    for rest in ["next(k) := k + 1; DEFINE n := k;", "next(k) := (k + 1) mod 3; DEFINE n := k * (2 - k) / (2 - k);"] {
        let faulty = format!("{start} {rest}\n");
        for (models, expected) in [([LIGHT, &faulty], true), ([&faulty, LIGHT], false)] {
            let simulation = refines(models[0], models[1], &[]).unwrap().simulation;
            let Simulation::Faulty { is_abstract, error: Error::Input(fault) } = simulation else {
                panic!("{simulation:?}")
            };
            let last = parse(&faulty).describe(fault.run.unwrap().states.last().unwrap()).to_string();
            assert_eq!((is_abstract, &*last), (expected, "mode = busy, k = 2"));
        }
    }
}

#[test]
fn models_too_large_to_list_are_compared() {
    let word = "unsigned word[32]";
    let buffer = |stage: &str| {
        format!(
            "MODULE main VAR data : {word}; kept : {word}; out : {word}; stale : boolean;
            ASSIGN init(stale) := FALSE; next(kept) := data; next(out) := {stage};\n"
        )
    };
    let (exact, lossy) = (buffer("kept"), buffer("stale ? out : kept"));
    let simulation = |concrete, abstraction| refines(concrete, abstraction, &["kept", "stale"]).unwrap().simulation;
    assert!(matches!(simulation(&exact, &lossy), Simulation::Exists { dead_end: None }));
    assert!(matches!(simulation(&lossy, &exact), Simulation::Unfollowed { run, .. } if run.states.len() == 3));
}
