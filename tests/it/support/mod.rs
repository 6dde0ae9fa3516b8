//! A scratch folder to run the binary in, and builders for small transcripts.

pub mod generate;
pub mod make;
pub mod private;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_turnlint");

/// A path in the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn sample(name: &str) -> String {
    std::fs::read_to_string(project("samples").join(name)).unwrap()
}

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Done {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds `input.json`.
    pub fn with(content: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write("input.json", content);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    /// `line` is split at spaces.
    pub fn run(&self, line: &str) -> Done {
        self.run_with(&line.split_whitespace().collect::<Vec<_>>(), b"")
    }

    pub fn run_with(&self, arguments: &[&str], stdin: &[u8]) -> Done {
        let mut command = self.command();
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || input.write_all(stdin));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let code = output.status.code().expect("killed by a signal");
        let done = Done { code, out: text(&output.stdout), err: text(&output.stderr) };
        assert!(!done.err.contains("panicked"), "{}", done.err);
        let has_unfinished_quote = |text: &str| text.contains('\u{fdd0}');
        assert!(!has_unfinished_quote(&done.out) && !has_unfinished_quote(&done.err), "{done:?}");
        done
    }

    /// All that `check ARGUMENTS` finds, notes included.
    pub fn findings(&self, arguments: &str) -> Vec<Value> {
        let report = self.run(&format!("check --format json {arguments}")).json();
        let files = report["files"].as_array().unwrap();
        files.iter().flat_map(|file| file["findings"].as_array().unwrap().clone()).collect()
    }
}

impl Done {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Asserts that standard output or standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no {text:?} in {self:#?}");
        self
    }
}

/// The errors and warnings of a file, each as `rule` or `rule:call_id`.
pub fn flaws(content: impl AsRef<[u8]>) -> Vec<String> {
    let findings = Folder::with(content).findings("input.json");
    findings.iter().filter(|finding| finding["level"] != "note").map(label).collect()
}

pub fn label(finding: &Value) -> String {
    let rule = finding["rule"].as_str().unwrap();
    finding["call_id"].as_str().map_or(rule.into(), |id| format!("{rule}:{id}"))
}
