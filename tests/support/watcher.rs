//! `mrspec test --watch`, running in a project.

use super::{MRSPEC, Project};
use std::process::{Child, Command};
use std::time::Duration;

const END_OF_ROUND: &str = "Watching for changes.";

/// Its output goes to a file in a watched folder.
pub struct Watcher<'a> {
    project: &'a Project,
    pub child: Child,
}

impl<'a> Watcher<'a> {
    pub fn start(project: &'a Project) -> Self {
        Self::start_as(project, project.program(MRSPEC))
    }

    pub fn start_as(project: &'a Project, mut command: Command) -> Self {
        let log = std::fs::File::create(project.path("specs/log.txt")).unwrap();
        command.args(["test", "--watch", "--json", "specs/report.json"]).stderr(log.try_clone().unwrap()).stdout(log);
        Self { project, child: command.spawn().unwrap() }
    }

    pub fn rounds(&self) -> Vec<String> {
        let mut rounds: Vec<_> = self.project.read("specs/log.txt").split(END_OF_ROUND).map(String::from).collect();
        rounds.pop();
        rounds
    }

    /// The bound only turns a hang into a failure.
    #[track_caller]
    pub fn comes_to_say(&self, words: &str) {
        for _ in 0..3000 {
            if self.rounds().last().is_some_and(|round| round.contains(words)) {
                return;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        panic!("{words:?} never came: {:#?}", self.rounds());
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
