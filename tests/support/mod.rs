//! A throwaway project, and the real `mrspec` program run inside it.

#![allow(dead_code, reason = "each test program uses its own part")]

pub mod watcher;

use mrspec::{CaseResult, Registry};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const MRSPEC: &str = env!("CARGO_BIN_EXE_mrspec");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::Builder::new().prefix("project").tempdir().unwrap());
        // So that no `jobs` folder above it is taken for its own.
        std::fs::create_dir(project.path("jobs")).unwrap();
        project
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
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The names in a folder, sorted.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = self.path(name).read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A program to run in the project, with nothing from the outside that changes a report.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for name in
            ["GITHUB_ACTIONS", "GITHUB_WORKSPACE", "NO_COLOR", "CLICOLOR_FORCE", "MRSPEC_SPECS", "MRSPEC_UPDATE"]
        {
            command.env_remove(name);
        }
        command.current_dir(self.0.path());
        command
    }

    pub fn mrspec(&self, arguments: &[&str]) -> Run {
        Run::of(self.program(MRSPEC).args(arguments))
    }

    /// Runs `mrspec test` on one spec.
    pub fn test(&self, spec: &str) -> Run {
        self.write("specs/a.yaml", spec).mrspec(&["test", "specs/a.yaml"])
    }

    /// Runs one spec in this process, with jobs of the test's own.
    pub fn cases(&self, registry: &Registry, spec: &str) -> Vec<CaseResult> {
        self.write("specs/a.yaml", spec);
        mrspec::run_specs(registry, self.path("specs/a.yaml").to_str().unwrap()).unwrap()
    }
}

pub struct Run {
    /// None if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert_says(&self.all(), words);
        self
    }

    #[track_caller]
    pub fn never_says(&self, words: &str) -> &Self {
        assert!(!self.all().contains(words), "{words:?} is in:\n{}", self.all());
        self
    }
}

/// Looks for `words` however the text is wrapped.
#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(unwrapped(text).contains(&unwrapped(words)), "{words:?} is not in:\n{text}");
}
