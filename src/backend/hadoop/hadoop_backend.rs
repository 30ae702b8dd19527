//! Real Hadoop as a [`Backend`]. It never falls back to the local engine.

use super::client::Client;
use super::deliver::deliver;
use super::driver_jobs;
use super::session::{Commanding, FsAnswer, Session};
use super::submit::{Inputs, submit};
use crate::backend::{Backend, Paths, Progress, Submission, TestRun};
use crate::config::{ShippedPath, SideInput};
use crate::engine::{Execution, OutputFolder};
use crate::support::{shell_words, usage};
use anyhow::{Result, ensure};
use std::time::Duration;

/// Hadoop takes seconds to start a job, and minutes on a busy cluster.
const TIME_TO_START: Duration = Duration::from_secs(600);

pub(crate) struct Hadoop {
    client: Client,
}

impl Hadoop {
    pub fn find() -> Result<Self> {
        Ok(Self { client: Client::find()? })
    }

    /// The lines of a shell script that does what [`Backend::run_on_paths`] would. This needs no Hadoop.
    pub fn dry_run(job: &Submission, paths: &Paths) -> Result<Vec<String>> {
        if job.plan.driver.is_some() {
            return Err(usage("`--dry-run` cannot tell what a Java job's driver would submit, without running it"));
        }
        let client = Client::find().unwrap_or_default();
        let mut session = Session::new(&client, job, Some(paths.output), Commanding::OnlyNote)?;
        run_in_session(&mut session, paths, &|_| ())?;
        session.remove_work();
        let mut lines = std::mem::take(&mut session.noted_commands);
        if session.on_this_machine(paths.output).is_some() {
            lines.push(format!("# mrspec then writes the last step's records to {}", shell_words([paths.output])));
        }
        Ok(lines)
    }
}

impl Backend for Hadoop {
    fn name(&self) -> &'static str {
        "Hadoop"
    }

    fn follows_schedules(&self) -> bool {
        false
    }

    fn time_to_start(&self) -> Duration {
        TIME_TO_START
    }

    fn ships_side_files(&self) -> bool {
        true
    }

    fn has_own_codecs(&self) -> bool {
        true
    }

    fn run_for_test(&self, job: &Submission, test: TestRun) -> Result<Execution> {
        if let Some(driver) = &job.plan.driver {
            return driver_jobs::run_for_test(&self.client, &**driver, job, test);
        }
        // The files that a spec writes in place are on the disk by now.
        let written = job.context.side_files.iter();
        let written =
            written.map(|file| SideInput::File(ShippedPath { path: file.path.clone(), name: file.name.clone() }));
        let side_inputs: Vec<_> = job.side_inputs.iter().cloned().chain(written).collect();
        let job = Submission { side_inputs: &side_inputs, ..*job };
        let mut session = Session::new(&self.client, &job, None, Commanding::Run)?;
        submit(&mut session, Inputs::Files(test.inputs), Some(test.destination), &|_| ())
    }

    fn run_on_paths(&self, job: &Submission, paths: &Paths, progress: &(dyn Fn(Progress) + Sync)) -> Result<Execution> {
        if let Some(driver) = &job.plan.driver {
            return driver_jobs::run_on_paths(&self.client, &**driver, job, paths);
        }
        let mut session = Session::new(&self.client, job, Some(paths.output), Commanding::Run)?;
        run_in_session(&mut session, paths, progress)
    }
}

fn run_in_session(session: &mut Session, paths: &Paths, progress: &dyn Fn(Progress)) -> Result<Execution> {
    let inputs = if paths.inputs.is_empty() { Inputs::Files(&[]) } else { Inputs::Paths(paths.inputs) };
    if let Some(output) = session.on_this_machine(paths.output) {
        let folder = OutputFolder::create(session.job.plan, &output)?;
        let execution = submit(session, inputs, Some(&folder), progress)?;
        if execution.error.is_none() && !session.is_dry() {
            folder.publish()?;
        }
        return Ok(execution);
    }
    require_no_remote_output(session, paths.output)?;
    let execution = submit(session, inputs, None, progress)?;
    if execution.error.is_none() {
        publish_remotely(session, paths.output)?;
    }
    Ok(execution)
}

fn require_no_remote_output(session: &mut Session, output: &str) -> Result<()> {
    if session.is_dry() {
        return Ok(());
    }
    let FsAnswer { has_succeeded: exists, complaint } = session.try_fs(&["-test", "-e", output])?;
    ensure!(!exists, "the output `{output}` already exists; remove it or name another");
    // The command names itself before its own errors. Anything else is the log, in whatever layout.
    ensure!(!complaint.contains("test: "), "cannot reach the output `{output}`: {complaint}");
    Ok(())
}

/// Moves the last step's output to its place. Packed records must first come here, to be written as lines.
fn publish_remotely(session: &mut Session, output: &str) -> Result<()> {
    let plan = session.job.plan;
    let mut finished = session.output_of(plan.last().number);
    if session.has_packed {
        let here = session.scratch.path().join("unpacked");
        let folder = OutputFolder::create(plan, &here)?;
        deliver(session, &folder)?;
        folder.publish()?;
        finished = session.upload(&here, "unpacked")?;
    }
    session.fs(&["-mv", &finished, output])
}
