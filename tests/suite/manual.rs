//! Runs the examples in the README and in `docs/`.
//!
//! Each page gets a copy of the gallery, and its blocks are taken in order. A block whose fence says `file=NAME` is
//! saved under that name. In a `console` block, each line after `$ ` is run and must print the lines below it, where
//! `...` stands for any number of lines. Times and sizes of memory may differ.

use std::fs;
use std::path::Path;

use crate::program::{ROOT, Sandbox};

#[test]
fn the_examples_print_what_the_pages_say() {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        docs.chain([Path::new(ROOT).join("README.md")]).filter(|path| path.extension().is_some_and(|it| it == "md"));
    let (mut examples, mut faults) = (0, String::new());
    for page in pages.filter(|page| page.exists()) {
        let (sandbox, text) = (Sandbox::new(), fs::read_to_string(&page).unwrap());
        for block in text.split("\n```").skip(1).step_by(2) {
            let (fence, body) = block.split_once('\n').unwrap_or((block, ""));
            if let Some((_, name)) = fence.split_once("file=") {
                sandbox.write(name.trim(), format!("{body}\n"));
            }
            for (line, expected) in commands(if fence.trim() == "console" { body } else { "" }) {
                let (_, printed) = sandbox.text(&line);
                examples += 1;
                if !fits(&expected, &printed.trim_end().lines().collect::<Vec<_>>()) {
                    faults += &format!("\n{}: `{line}` prints\n{printed}", page.display());
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
    assert!(examples > 0);
}

/// The commands of a block, each with its output. Those that would build or fetch the project are left out.
fn commands(block: &str) -> Vec<(String, Vec<&str>)> {
    let mut found: Vec<(String, Vec<&str>)> = Vec::new();
    for line in block.lines() {
        match (line.strip_prefix("$ "), found.last_mut()) {
            (Some(command), _) => match command.split_once(" -- ").filter(|_| command.starts_with("cargo run")) {
                Some((_, arguments)) => found.push((format!("hscheck {arguments}"), Vec::new())),
                None => found.push((command.into(), Vec::new())),
            },
            (None, Some((command, _))) if command.ends_with('\\') => *command += &format!("\n{line}"),
            (None, Some((_, output))) => output.push(line),
            (None, None) => panic!("a console block starts with a command, not with `{line}`"),
        }
    }
    found.retain(|(command, _)| !command.starts_with("cargo ") && !command.starts_with("git "));
    found
}

fn fits(expected: &[&str], printed: &[&str]) -> bool {
    match (expected, printed) {
        ([first, rest @ ..], _) if first.trim() == "..." => {
            (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
        }
        ([first, rest @ ..], [line, lines @ ..]) => steady(first) == steady(line) && fits(rest, lines),
        (_, []) => expected.iter().all(|line| line.is_empty()),
        ([], _) => false,
    }
}

/// `line` without what differs from run to run.
fn steady(line: &str) -> String {
    const UNITS: [&str; 8] = ["ns", "µs", "ms", "s", "kB", "KB", "MB", "GB"];
    let words: Vec<_> = line.split_whitespace().collect();
    let is_figure = |c: char| c.is_ascii_digit() || matches!(c, '.' | '<');
    let is_measured = |index: usize| {
        let unit = words[index].trim_start_matches(is_figure);
        match unit.len() < words[index].len() {
            true => UNITS.contains(&if unit.is_empty() { words.get(index + 1).copied().unwrap_or("") } else { unit }),
            false => UNITS.contains(&unit) && index > 0 && words[index - 1].chars().all(is_figure),
        }
    };
    let kept: Vec<_> = (0..words.len()).filter(|&index| !is_measured(index)).map(|index| words[index]).collect();
    if kept.len() == words.len() { line.trim_end().into() } else { kept.join(" ") }
}

#[test]
fn only_elisions_and_measurements_may_differ() {
    assert!(fits(&["a", "...", "took 3.1ms", "12 MB"], &["a", "b", "c", "took 920µs", "9 MB"]));
    assert!(!fits(&["a"], &["a", "b"]));
    assert!(!fits(&["a", "...", "12 states"], &["a", "13 states"]));
}
