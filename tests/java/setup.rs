//! The Hadoop under test, and projects whose jobs are the classes in `project/src`.

use crate::support::{MRSPEC, Project, Run, repository};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub static VERSION: LazyLock<String> = LazyLock::new(|| std::env::var("MRSPEC_TEST_HADOOP").unwrap_or("3.5.0".into()));

/// The class path of `hadoop-client`, with the jar of examples last.
static WITH_EXAMPLES: LazyLock<String> = LazyLock::new(|| {
    // The examples of 3.5.0 are not published to Maven.
    let of_examples = if *VERSION == "3.5.0" { "3.4.2" } else { &VERSION };
    let pom = include_str!("hadoop.pom.xml").replace("HADOOP", &VERSION).replace("EXAMPLES", of_examples);
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("hadoop-{}.xml", *VERSION));
    std::fs::write(&path, pom).unwrap();
    class_path_of(&path)
});

/// Only its jars.
pub fn class_path_of(pom: &Path) -> String {
    let listed = Run::of(Command::new(repository().join("tests/hadoop/classpath")).arg(pom));
    listed.exits(0).stdout.trim().split_once(':').unwrap().1.into()
}

pub fn hadoop_class_path() -> &'static str {
    WITH_EXAMPLES.rsplit_once(':').unwrap().0
}

pub fn examples_jar() -> &'static str {
    WITH_EXAMPLES.rsplit_once(':').unwrap().1
}

pub fn fixtures() -> PathBuf {
    repository().join("tests/java/project")
}

pub fn with_cache(command: &mut Command) -> &mut Command {
    command.env("MRSPEC_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("java-cache")).env_remove("RUST_BACKTRACE")
}

pub trait JavaProject {
    /// Writes the job `it`, on the fixtures' classes.
    fn job(&self, keys: &str) -> &Self;
    fn command(&self, words: &[&str]) -> Command;
    fn java(&self, words: &[&str]) -> Run;
    /// Tests the job `it`, by a spec's other keys.
    fn check(&self, keys: &str) -> Run;
}

impl JavaProject for Project {
    fn job(&self, keys: &str) -> &Self {
        self.write("jobs/it.job.yaml", format!("java: {}\n{keys}", fixtures().join("src").display()))
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = self.program(MRSPEC);
        with_cache(&mut command).args(words).env("MRSPEC_HADOOP_CLASSPATH", hadoop_class_path());
        command
    }

    fn java(&self, words: &[&str]) -> Run {
        Run::of(&mut self.command(words))
    }

    fn check(&self, keys: &str) -> Run {
        self.write("specs/a.yaml", format!("job: it\n{keys}")).java(&["test", "specs/a.yaml"])
    }
}

pub const WORDS: &str = "mapper: fixtures.Words.Split\nreducer: IntSumReducer\n";

/// The content of a folder's part files, in order.
pub fn parts(project: &Project, folder: &str) -> Vec<(String, Vec<u8>)> {
    let names = project.list(folder).into_iter().filter(|name| !name.starts_with(['.', '_']));
    names.map(|name| (name.clone(), std::fs::read(project.path(folder).join(name)).unwrap())).collect()
}
