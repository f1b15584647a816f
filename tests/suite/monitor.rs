//! `hscheck monitor`, on a pipe that stays open.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::program::Sandbox;

struct Session {
    child: Child,
    lines: Receiver<String>,
    _sandbox: Sandbox,
}

impl Session {
    fn start(arguments: &str) -> Self {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(&format!("exec hscheck monitor --json {arguments}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines, _sandbox: sandbox }
    }

    fn send(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn next(&self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(Duration::from_secs(60)).expect("a line is due")).unwrap()
    }

    /// The name and the lines of the next violation.
    fn violation(&self) -> Value {
        let violation = &self.next()["violation"];
        json!([violation["name"], violation["lines"]])
    }

    /// The exit status and the next document, once the pipe is closed.
    fn close(mut self) -> (i32, Value) {
        drop(self.child.stdin.take());
        (self.child.wait().unwrap().code().unwrap(), self.next())
    }
}

#[test]
fn each_violation_is_told_once_and_as_soon_as_it_is_certain() {
    let mut session =
        Session::start("- --format csv -f 'hs brief: everywhere(all(p) -> len <= 2)' -f 'ltl late: G (q -> O[1,1] p)'");
    session.send("p,q\n1,0\n1,1\n1,0\n");
    assert_eq!(session.violation(), json!(["brief", [2, 4]]));
    session.send("1,0\n0,0\n0,");
    session.send("1\n");
    assert_eq!(session.violation(), json!(["late", [7, 7]]));
    session.send("1,0\n1,0\n1,0\n");
    assert_eq!(session.violation(), json!(["brief", [8, 10]]));
    let (status, report) = session.close();
    assert_eq!((status, &report["results"][0]["verdict"]), (1, &json!("fails")));
}

#[test]
fn keys_may_come_late_and_a_row_lasts_until_the_next_of_its_run() {
    let mut session =
        Session::start("--format jsonl --time t:ms --by id -f 'max wait expect <= 5ms: len when all(state = waiting)'");
    session.send(
        "{\"t\": 0, \"id\": \"a\"}\n{\"t\": 1, \"id\": \"b\", \"state\": \"waiting\"}\n{\"t\": 9, \"id\": \"b\"}\n",
    );
    let violation = session.next()["violation"].take();
    assert_eq!((&violation["key"], &violation["times"]), (&json!("b"), &json!(["1ms", "9ms"])));
    assert_eq!(session.close().1["results"][0]["value"], 8);
}

#[test]
fn tasks_are_watched_from_their_first_event() {
    let switch = |time, from, to| format!("x-1 [000] 1.{time:06}: sched_switch: x:{from} [120] R ==> x:{to} [120]\n");
    let mut session =
        Session::start("--format ftrace -f 'for t in tasks { hs soon: everywhere(all(t.runnable) -> len <= 10us); }'");
    session.send(&(switch(0, 1, 2) + &switch(20, 2, 1)));
    assert_eq!(session.violation(), json!(["soon[1]", [1, 1]]));
    session.send(&(switch(21, 1, 2) + &switch(22, 3, 1) + &switch(23, 0, 2) + &switch(50, 0, 3)));
    assert_eq!(session.violation(), json!(["soon[3]", [4, 5]]));
    assert_eq!(session.close().1["results"].as_array().unwrap().len(), 3);
}

#[test]
fn a_bad_line_ends_it_after_the_violations_before() {
    let mut session = Session::start("--format csv -f 'invariant low: x < 3'");
    session.send("n,x\n1,5\n2,many\n");
    assert_eq!(session.violation(), json!(["low", [2, 2]]));
    assert_eq!(session.next()["error"]["line"], 3);
}

#[test]
fn a_limit_leaves_unknown_what_has_not_failed() {
    let mut session = Session::start("--format csv --timeout 2 -f 'invariant: x < 3' -f 'invariant: x < 9'");
    session.send("n,x\n1,5\n");
    session.violation();
    let results = session.next()["results"].take();
    assert_eq!((&results[0]["verdict"], &results[1]["verdict"]), (&json!("fails"), &json!("unknown")));
}

#[test]
fn what_needs_the_future_is_refused() {
    for property in ["ltl: G (p -> F[0,2] q)", "<A>last(p)", "everywhere(<O>p)", "ctl: AG p"] {
        let (status, document) =
            Sandbox::new().json(&format!("printf 'p,q\\n1,1\\n' | hscheck monitor --format csv -f '{property}'"));
        assert_eq!((status, &document["error"]["file"]), (2, &json!("-f")), "{property}");
    }
}
