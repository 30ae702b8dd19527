//! Runs a job on either engine, and reads what it wrote.

use crate::support::{MRSPEC, Project, Run, repository};
use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

pub static CLASSPATH: LazyLock<String> = LazyLock::new(|| {
    Run::of(Command::new("java").arg("-version")).exits(0);
    Run::of(&mut Command::new(repository().join("tests/hadoop/classpath"))).exits(0).stdout.trim().into()
});

/// File names and their bytes, escaped to be read in a failure.
pub type Files = BTreeMap<String, String>;

#[derive(Clone, Copy)]
pub enum Program {
    Stock,
    WithTestJobs,
}

impl Program {
    pub fn command(self, project: &Project) -> Command {
        let mut command = match self {
            Self::Stock => project.program(MRSPEC),
            Self::WithTestJobs => project.program(std::env::current_exe().unwrap()),
        };
        if let Self::WithTestJobs = self {
            command.arg0(crate::AS_PROGRAM);
        }
        std::fs::create_dir_all(project.path("tmp")).unwrap();
        command.env("MRSPEC_HADOOP_CLASSPATH", &*CLASSPATH).env("TMPDIR", project.path("tmp"));
        // These JVMs live for seconds.
        command.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        command
    }

    /// The output goes to a folder with the engine's name.
    pub fn run(self, project: &Project, engine: &str, words: &[&str]) -> Run {
        Run::of(self.command(project).args(["run", "--engine", engine]).args(words).arg(engine))
    }

    /// Gives the local run and Hadoop's, which both succeeded and wrote the same files.
    #[track_caller]
    pub fn same_on_both(self, project: &Project, words: &[&str]) -> [Run; 2] {
        let runs = ["local", "hadoop"].map(|engine| self.run(project, engine, words));
        runs.iter().for_each(|run| _ = run.exits(0));
        assert_eq!(files(project, "hadoop"), files(project, "local"));
        assert_eq!(project.list("tmp"), [""; 0], "what lay between the steps is removed");
        runs
    }
}

pub fn files(project: &Project, folder: &str) -> Files {
    let read = |name: &str| std::fs::read(project.path(folder).join(name)).unwrap().escape_ascii().to_string();
    project.list(folder).into_iter().map(|name| (name.clone(), read(&name))).collect()
}
