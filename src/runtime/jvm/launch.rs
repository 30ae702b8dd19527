//! Starts workers, and keeps those that are idle for the next case.

use super::build::Built;
use super::protocol::{DONE, Message, Request};
use super::worker::{Listener, Worker};
use crate::runtime::streaming::environment;
use crate::support::{Scratch, cores, lock};
use crate::task::{Fault, RunPurpose, TaskReport};
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const TIME_TO_START: Duration = Duration::from_secs(120);

const OPTIONS: &[&str] = &[
    // Each JDK knows only some of these.
    "-XX:+IgnoreUnrecognizedVMOptions",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "-Xshare:auto",
    "-Xlog:disable",
    "-XX:-UsePerfData",
    "-XX:-CreateCoredumpOnCrash",
    "-XX:-OmitStackTraceInFastThrow",
    "-Dfile.encoding=UTF-8",
];
/// A spec's tasks are small, so a quick start and little memory count for more than top speed. The largest heap is
/// about what Hadoop gives a task.
const OPTIONS_FOR_SPECS: &[&str] = &["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms48m", "-Xmn24m", "-Xmx1g"];
const OPTIONS_FOR_A_RUN: &[&str] = &["-XX:+UseParallelGC"];

/// Where a driver's jobs run, and on which files.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum World {
    Played,
    /// Hadoop's local runner, on the playground's files.
    LocalRunner,
    Real,
}

/// All that is fixed when a worker starts.
pub(super) struct Launcher {
    java: PathBuf,
    options: Vec<String>,
    class_path: OsString,
    /// What Worker.java is told.
    words: Vec<&'static str>,
    env: Vec<(String, String)>,
    /// It finds what a node has in its environment, and not what mrspec has.
    plays_a_node: bool,
    /// The classes that an earlier worker loaded, in the form that lets a JVM start fastest.
    class_archive: Option<PathBuf>,
    /// Equal for launchers whose workers can stand in for each other.
    identity: u64,
}

struct IdleWorker {
    identity: u64,
    worker: Arc<Worker>,
}

/// The one that has been idle longest is first.
static IDLE: Mutex<Vec<IdleWorker>> = Mutex::new(Vec::new());
/// The class archives that a worker of this process is to write, or has tried to.
static ARCHIVES_CLAIMED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
const NEW_ARCHIVE: &str = "classes.jsa";

impl Launcher {
    /// `archive_name` tells apart the jobs that load very different parts of Hadoop.
    pub fn new(
        built: &Built,
        purpose: RunPurpose,
        world: World,
        env: &[(String, String)],
        archive_name: &str,
    ) -> Result<Self> {
        let is_for_specs = purpose == RunPurpose::Test;
        let mut options: Vec<String> = [OPTIONS, if is_for_specs { OPTIONS_FOR_SPECS } else { OPTIONS_FOR_A_RUN }]
            .concat()
            .into_iter()
            .map(Into::into)
            .collect();
        options.push(format!("-Dlog4j.configuration=file:{}", built.adapter.logging(world != World::Played).display()));
        let hadoops = ["HADOOP_OPTS", "HADOOP_CLIENT_OPTS"].into_iter().filter(|_| world == World::Real);
        for variable in hadoops.chain(["MRSPEC_JAVA_OPTS"]) {
            options.extend(std::env::var(variable).ok().and_then(|words| shlex::split(&words)).unwrap_or_default());
        }
        let plays_files = world != World::Real;
        let class_path = std::env::join_paths(built.adapter.jars(plays_files).iter().chain(&built.libraries))?;
        let words = [("specs", is_for_specs), ("played-files", plays_files), ("hadoop", world != World::Played)];
        let words: Vec<_> = words.into_iter().filter(|(_, holds)| *holds).map(|(word, _)| word).collect();
        let identity =
            BuildHasherDefault::<DefaultHasher>::new().hash_one((&options, &class_path, &words, env, built.stamp));
        let class_archive =
            (is_for_specs && world == World::Played).then(|| built.adapter.folder.join(format!("{archive_name}.jsa")));
        let plays_a_node = is_for_specs && plays_files;
        Ok(Self {
            java: built.jdk.program("java"),
            options,
            class_path,
            words,
            env: env.into(),
            plays_a_node,
            class_archive,
            identity,
        })
    }

    /// An idle worker, or else a new one.
    pub fn lease(&self) -> Result<Arc<Worker>> {
        let mut idle = lock(&IDLE);
        if let Some(index) = idle.iter().rposition(|idle| idle.identity == self.identity) {
            return Ok(idle.remove(index).worker);
        }
        // Workers of other class paths must not pile up.
        let evicted = (idle.len() >= cores()).then(|| idle.remove(0));
        drop(idle);
        drop(evicted);
        self.start().map(Arc::new)
    }

    /// `has_run_a_job`: it has loaded the classes that a job needs.
    pub fn take_back(&self, worker: Arc<Worker>, has_run_a_job: bool) {
        let new_archive = worker.scratch.path().join(NEW_ARCHIVE);
        if let Some(archive) = &self.class_archive
            && has_run_a_job
            && new_archive.exists()
            && worker.is_alive()
        {
            // The JVM writes the archive as it ends. One that cannot leaves it empty, and none is tried again.
            let _ended = worker.exchange(Some(&Message::of(Request::Answer)), &mut Startup::default());
            let _ = crate::support::replace_file(archive, &std::fs::read(new_archive).unwrap_or_default());
        } else if worker.is_alive() {
            lock(&IDLE).push(IdleWorker { identity: self.identity, worker });
        }
    }

    fn start(&self) -> Result<Worker> {
        let scratch = Scratch::new()?;
        let folder = scratch.path().canonicalize()?;
        for name in ["work", "tmp", "home"] {
            std::fs::create_dir(folder.join(name))?;
        }
        let mut command = Worker::command();
        if self.plays_a_node {
            command.env_clear().envs(environment::of_node(&folder.join("home")));
        }
        command.envs(self.env.iter().cloned()).current_dir(folder.join("work"));
        command.arg(&self.java).args(&self.options).args(self.archive_option(&folder)?);
        command.arg(format!("-Djava.io.tmpdir={}/tmp", folder.display()));
        command.arg(format!("-XX:ErrorFile={}/crash.log", folder.display()));
        if self.plays_a_node {
            command.arg(format!("-Duser.home={}/home", folder.display()));
        }

        command.arg("-cp").arg(&self.class_path).arg("mrspec.Worker").arg(&folder).args(&self.words);
        let worker = Worker::spawn(&mut command, scratch)?;
        let mut startup = Startup::default();
        match worker.exchange(None, &mut startup) {
            Ok(greeting) if greeting == [DONE] => Ok(worker),
            _ => Err(startup.failure().into()),
        }
    }

    fn archive_option(&self, folder: &Path) -> Result<Option<String>> {
        let Some(archive) = &self.class_archive else { return Ok(None) };
        if let Ok(about) = archive.metadata() {
            return Ok((about.len() > 0).then(|| format!("-XX:SharedArchiveFile={}", archive.display())));
        }
        let mut claimed = lock(&ARCHIVES_CLAIMED);
        if claimed.contains(archive) {
            return Ok(None);
        }
        claimed.push(archive.clone());
        std::fs::write(folder.join(NEW_ARCHIVE), "")?;
        Ok(Some(format!("-XX:ArchiveClassesAtExit={}", folder.join(NEW_ARCHIVE).display())))
    }
}

/// What a JVM prints outside any job. That is of interest only if it fails.
struct Startup {
    began: Instant,
    printed: TaskReport,
}

impl Default for Startup {
    fn default() -> Self {
        Self { began: Instant::now(), printed: TaskReport::default() }
    }
}

impl Startup {
    fn failure(&self) -> Fault {
        let printed = self.printed.log_tail(30);
        let help = if printed.contains("getSubject") {
            "This Hadoop is too old for this JDK. Set JAVA_HOME to JDK 21 or older, or use Hadoop 3.4.3 or newer."
        } else {
            "See that the project's Hadoop is whole and fits this JDK, and that MRSPEC_JAVA_OPTS is right."
        };
        let mut fault = Fault::setup("Java could not start Hadoop's classes").help(help);
        fault.add_detail("it printed", printed);
        fault
    }
}

impl Listener for Startup {
    fn printed(&mut self, line: &str) -> Result<()> {
        self.printed.log(line);
        Ok(())
    }

    fn check(&mut self) -> Result<()> {
        ensure!(self.began.elapsed() < TIME_TO_START, "the JVM did not answer");
        Ok(())
    }
}
