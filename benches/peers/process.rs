//! Running and timing programs.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// The seconds after which a program counts as giving no answer.
pub const CAP: f64 = 60.0;

/// What a program printed, and its median time.
pub struct Timed {
    pub seconds: f64,
    pub output: String,
}

/// Whether `program` is on the `PATH`.
pub fn installed(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

/// What `program` prints. It must succeed.
pub fn run(program: &str, arguments: &[&str]) -> Vec<u8> {
    let done = Command::new(program).args(arguments).output().unwrap();
    assert!(done.status.success(), "{program}: {}", String::from_utf8_lossy(&done.stderr));
    done.stdout
}

/// Runs `program` up to five times, for about a second in all. None if a run passes `cap` seconds.
pub fn timed(program: &str, arguments: &[&str], cap: f64) -> Option<Timed> {
    let mut runs = Vec::<Timed>::new();
    while runs.len() < 5 && runs.iter().map(|run| run.seconds).sum::<f64>() < 1.0 {
        let started = Instant::now();
        let mut child =
            Command::new(program).args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut pipe, (sender, printed)) = (child.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut output = String::new();
            pipe.read_to_string(&mut output).ok().and_then(|_| sender.send(output).ok())
        });
        let output = printed.recv_timeout(Duration::from_secs_f64(cap)).inspect_err(|_| child.kill().unwrap());
        child.wait().unwrap();
        runs.push(Timed { output: output.ok()?, seconds: started.elapsed().as_secs_f64() });
    }
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Some(runs.swap_remove(runs.len() / 2))
}
