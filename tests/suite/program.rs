//! Runs the built program in a folder of its own, which starts with a copy of the gallery.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PROGRAM: &str = env!("CARGO_BIN_EXE_hscheck");

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        for folder in ["kripke", "specs"] {
            fs::create_dir(sandbox.path(folder)).unwrap();
            for file in fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(Result::unwrap) {
                fs::copy(file.path(), sandbox.path(folder).join(file.file_name())).unwrap();
            }
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A line for the shell, which finds the program as `hscheck`.
    pub fn command(&self, line: &str) -> Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = [Path::new(PROGRAM).parent().unwrap().into()].into_iter().chain(env::split_paths(&inherited));
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(self.0.path()).env("PATH", env::join_paths(path).unwrap());
        shell.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        shell
    }

    /// The exit status of a line, and all that it prints.
    pub fn text(&self, line: &str) -> (i32, String) {
        let Output { status, stdout, .. } = self.command(&format!("exec 2>&1\n{line}")).output().unwrap();
        (status.code().unwrap(), String::from_utf8(stdout).unwrap())
    }

    /// The exit status of a line with `--json` added, and the document that it prints.
    pub fn json(&self, line: &str) -> (i32, Value) {
        let (status, text) = self.text(&format!("{line} --json"));
        let document: Value = serde_json::from_str(&text).unwrap_or_else(|error| panic!("{line}: {error}\n{text}"));
        assert_eq!(document["format"], 1);
        (status, document)
    }
}
