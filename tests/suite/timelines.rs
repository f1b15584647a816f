//! Timelines on the command line: their bars, and the commands that cannot honour their rules.

use crate::program::Sandbox;

const SENSOR: &str = "kripke/sensor.timelines";

#[test]
fn no_command_takes_a_run_for_a_plan() {
    let sandbox = Sandbox::new();
    for line in [
        "info M",
        "simulate M",
        "eval M --trace a -f true",
        "reach M",
        "refines M M",
        "descriptors M --depth 0",
        "classify -f true --model M",
        "convert M --to kripke",
        "convert M --to svg",
        "convert M --to aag",
        "convert M --to mona -f true",
        "check M --semantics tree",
        "check M --strict",
        "check M --engine descriptor",
    ] {
        let (status, text) = sandbox.text(&format!("hscheck {}", line.replace('M', SENSOR)));
        assert!(status == 2 && text.contains("not take"), "{line}: {text}");
    }
}

#[test]
fn the_written_system_has_the_same_shortest_plan() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.text(&format!("hscheck convert {SENSOR} -o sensor.smv")).0, 0);
    let plan = &sandbox.json(&format!("hscheck check {SENSOR}")).1["results"][0]["witness"];
    let run = &sandbox.json("hscheck check sensor.smv").1["results"][0]["counterexample"];
    assert_eq!([&plan["length"], &run["length"]], [170, 170]);
}

#[test]
fn reports_show_bars_and_no_timer() {
    let sandbox = Sandbox::new();
    let line = format!("hscheck check {SENSOR} -f 'everywhere(all(power = on) -> len < 20)' -f 'max: len'");
    let (status, text) = sandbox.text(&format!("{line} --report r.html --itf itf --show 'power = on' --hide radio"));
    let (page, json) = (sandbox.read("r.html"), sandbox.json(&line).1.to_string());
    assert!(status == 1 && text.contains("[measure][measure][measure]") && text.contains("[TRUE"), "{text}");
    assert!(page.contains(r#"title="on from 80 to 100""#) && !page.contains("idle") && !text.contains("idle"));
    for shown in [&text, &json, page.split("<script").next().unwrap()] {
        assert!(!shown.contains('$'), "{shown}");
    }
}

#[test]
fn a_long_plan_is_folded_and_fits_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("long.timelines", "timeline fast\n  tick 1 -> tick\ntimeline slow\n  wait 1500\n");
    let (status, text) = sandbox.text("hscheck check long.timelines --report r.html");
    assert!(status == 0 && text.contains("1500") && text.contains(" ticks\n"), "{text}");
    assert!(text.lines().count() < 20 && text.lines().all(|line| line.chars().count() <= 80), "{text}");
    assert!(sandbox.read("r.html").matches("<td").count() < 500);
}
