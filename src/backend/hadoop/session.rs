//! One job's stay on Hadoop: its work folder, and the commands that are run for it.

use super::client::{Client, Launch, Tool};
use super::client_log::is_noise;
use crate::backend::Submission;
use crate::config::{local_path, settings};
use crate::support::{Scratch, shell_words};
use crate::task::{Random, RunPurpose};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

/// Where to keep what lies between steps, on a cluster's file system.
const WORK_FOLDER: &str = "mrspec.hadoop.tmp";
const LONGEST_COMPLAINT: usize = 2000;

/// What becomes of Hadoop's commands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Commanding {
    Run,
    /// For `--dry-run`.
    OnlyNote,
}

/// Its work folder is removed when this is dropped.
pub(super) struct Session<'a> {
    client: &'a Client,
    pub job: &'a Submission<'a>,
    pub scratch: Scratch,
    /// On a remote file system. Without one, the work is in the scratch folder.
    remote_work: Option<String>,
    may_have_made_work: bool,
    is_default_file_system_local: bool,
    commanding: Commanding,
    pub noted_commands: Vec<String>,
    /// Whether any output is packed, so that the client must rewrite it.
    pub has_packed: bool,
}

/// How a run of `hadoop fs` ended.
pub(super) struct FsAnswer {
    pub has_succeeded: bool,
    pub complaint: String,
}

impl<'a> Session<'a> {
    /// `output` is where the results are to stay, if they are not only to be read.
    pub fn new(
        client: &'a Client,
        job: &'a Submission<'a>,
        output: Option<&str>,
        commanding: Commanding,
    ) -> Result<Self> {
        let mut session = Self {
            client,
            job,
            scratch: Scratch::new()?,
            remote_work: None,
            may_have_made_work: false,
            is_default_file_system_local: false,
            commanding,
            noted_commands: Vec::new(),
            has_packed: false,
        };
        session.is_default_file_system_local = match job.plan.steps[0].settings.get(settings::FILE_SYSTEM) {
            None if session.is_dry() => client.is_default_file_system_local(None)?,
            None => client.is_default_file_system_local(Some(session.launch(Tool::Fs)))?,
            given => settings::is_local_file_system(given),
        };
        let unique = format!("mrspec-{:016x}", Random::unseeded().next_u64());
        if let Some(output) = output
            && session.on_this_machine(output).is_none()
        {
            // Beside the output, so that the last move stays within one file system.
            session.remote_work = Some(format!("{}.{unique}", output.trim_end_matches('/')));
        } else if !session.is_default_file_system_local {
            session.remote_work = Some(format!("{}/{unique}", session.setting(WORK_FOLDER).unwrap_or("/tmp")));
        }
        Ok(session)
    }

    pub fn is_dry(&self) -> bool {
        self.commanding == Commanding::OnlyNote
    }

    fn setting(&self, name: &str) -> Option<&'a str> {
        self.job.plan.steps[0].settings.get(name).or(self.client.site.get(name))
    }

    /// A path with no scheme is on Hadoop's default file system.
    pub fn on_this_machine(&self, path: &str) -> Option<PathBuf> {
        let is_local = self.is_default_file_system_local || path.starts_with("file:");
        if is_local { std::path::absolute(local_path(path)?).ok() } else { None }
    }

    pub fn is_local_runner(&self) -> bool {
        self.setting("mapreduce.framework.name").is_none_or(|name| name.eq_ignore_ascii_case("local"))
    }

    /// A new folder for a case's files. None where Hadoop's local runner works on this machine's.
    pub fn work_on_cluster(&self) -> Option<String> {
        let on_this_machine =
            || (!self.is_local_runner()).then(|| self.scratch.path().join("work").to_string_lossy().into());
        self.remote_work.clone().or_else(on_this_machine)
    }

    fn launch(&self, tool: Tool) -> Launch<'_> {
        let is_test = self.job.context.purpose == RunPurpose::Test;
        Launch {
            scratch: self.scratch.path(),
            monitor: &self.job.context.monitor,
            is_brief: is_test || tool != Tool::Streaming,
            plays_a_node: is_test && self.is_local_runner() && self.is_default_file_system_local,
        }
    }

    /// A path in the work folder, as Hadoop is given it.
    pub fn work(&self, name: &str) -> String {
        format!("{}/{name}", self.remote_work.clone().unwrap_or_else(|| file_uri(self.scratch.path())))
    }

    /// Where a step's output is on Hadoop.
    pub fn output_of(&self, step: usize) -> String {
        self.work(&format!("step-{}", step + 1))
    }

    /// Gives `each` every line that the tool prints, and says whether it succeeded.
    pub fn run(&mut self, tool: Tool, arguments: Vec<String>, each: &mut dyn FnMut(&str)) -> Result<bool> {
        self.may_have_made_work |= tool == Tool::Streaming;
        let words = [self.client.words(tool), arguments].concat();
        if self.is_dry() {
            self.noted_commands.push(shell_words(&words));
            return Ok(true);
        }
        self.client.run(&words, self.launch(tool), each)
    }

    fn run_fs(&mut self, arguments: &[&str], each: &mut dyn FnMut(&str)) -> Result<bool> {
        let generic = self.job.generic;
        let mut words = generic.site_words.clone();
        for (name, value) in self.job.plan.steps[0].settings.iter() {
            let is_for_file_system = name.starts_with("fs.") || name.starts_with("dfs.");
            if is_for_file_system && generic.site.get(name) != Some(value) {
                words.push(format!("-D{name}={value}"));
            }
        }
        words.extend(arguments.iter().map(|&word| word.into()));
        self.run(Tool::Fs, words, each)
    }

    /// The paths that `hadoop fs` lists for these patterns.
    pub fn list(&mut self, patterns: &[&str]) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        self.run_fs(&[&["-ls", "-R"], patterns].concat(), &mut |line| {
            // A file's line has its mode, copies, owner, group, size, date and time before its path.
            if line.starts_with('-') {
                paths.push(line.split_whitespace().skip(7).collect::<Vec<_>>().join(" "));
            }
        })?;
        Ok(paths)
    }

    pub fn try_fs(&mut self, arguments: &[&str]) -> Result<FsAnswer> {
        let mut complaint = String::new();
        let has_succeeded = self.run_fs(arguments, &mut |line| {
            // A line of the log starts with its date.
            if !line.starts_with(char::is_numeric) && !is_noise(line) && complaint.len() < LONGEST_COMPLAINT {
                complaint.extend([line, " "]);
            }
        })?;
        Ok(FsAnswer { has_succeeded, complaint })
    }

    pub fn fs(&mut self, arguments: &[&str]) -> Result<()> {
        let answer = self.try_fs(arguments)?;
        ensure!(answer.has_succeeded, "`hadoop fs {}` failed: {}", shell_words(arguments), answer.complaint);
        Ok(())
    }

    /// Copies a folder of this machine to the work folder, and gives its path there.
    pub fn upload(&mut self, folder: &Path, name: &str) -> Result<String> {
        let there = self.work(name);
        if let Some(work) = self.remote_work.clone() {
            self.may_have_made_work = true;
            self.fs(&["-mkdir", "-p", &work])?;
            self.fs(&["-put", &file_uri(folder), &there])?;
        }
        Ok(there)
    }

    /// A step's output, on this machine.
    pub fn fetch(&mut self, step: usize) -> Result<PathBuf> {
        let here = self.scratch.path().join(format!("step-{}", step + 1));
        if self.remote_work.is_some() {
            self.fs(&["-get", &self.output_of(step), &file_uri(&here)])?;
        }
        Ok(here)
    }

    pub fn remove_work(&mut self) {
        if let Some(work) = self.remote_work.take()
            && self.may_have_made_work
        {
            let _ = self.try_fs(&["-rm", "-r", "-f", "-skipTrash", &work]);
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.remove_work();
    }
}

fn file_uri(path: &Path) -> String {
    format!("file://{}", path.display())
}
