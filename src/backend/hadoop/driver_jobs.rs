//! A job that has a driver, on real Hadoop. The driver submits by itself, so Streaming has no part in it.

use super::client::Client;
use super::session::{Commanding, Session};
use crate::backend::{Backend, Local, Paths, Submission, TestRun};
use crate::config::SideInput;
use crate::engine::{Execution, MemoryOutput};
use crate::runtime::{Driver, DriverReport, HadoopFiles, HadoopRun};
use crate::support::usage;
use crate::task::{Fault, RunContext};
use anyhow::{Context, Result, ensure};

const STRAYS: &str = "A spec must not touch a cluster's real data. Run this case on the local engine or on Hadoop's local runner, or let the driver keep its files below `{output}`.";

pub(super) fn run_for_test(client: &Client, driver: &dyn Driver, job: &Submission, test: TestRun) -> Result<Execution> {
    let session = Session::new(client, job, None, Commanding::Run)?;
    let work = session.work_on_cluster();
    if work.is_some() {
        ensure!(!driver.has_paths_built_in(), Fault::setup("its driver has its paths built in").help(STRAYS));
        require_no_stray_change(job, test)?;
    }
    run(
        client,
        driver,
        job,
        HadoopFiles::OfCase { inputs: test.inputs, destination: test.destination, work: work.as_deref() },
    )
}

/// A cluster's file system is not played. So the driver first runs on the local engine, to show which paths it changes.
fn require_no_stray_change(job: &Submission, test: TestRun) -> Result<()> {
    let by_path = job.side_inputs.iter().filter(|side| !matches!(side, SideInput::Text(..)));
    let shipped = SideInput::localize(by_path, &job.plan.limits)?;
    let side_files = shipped.files.iter().chain(&*job.context.side_files).cloned().collect();
    let context = RunContext { side_files, ..job.context.clone() };
    let unread = MemoryOutput::new(test.meter, None);
    let trial =
        Local.run_for_test(&Submission { context: &context, ..*job }, TestRun { destination: &unread, ..test })?;
    match (trial.stray_change, trial.error) {
        (Some(path), _) => Err(Fault::setup(format!("its driver changes `{path}`")).help(STRAYS).into()),
        // What it would have gone on to change is not known.
        (None, Some(error)) => {
            Err(Fault::setup(format!("it was not sent to the cluster, since on the local engine {error}")).into())
        }
        (None, None) => Ok(()),
    }
}

pub(super) fn run_on_paths(client: &Client, driver: &dyn Driver, job: &Submission, paths: &Paths) -> Result<Execution> {
    if driver.has_paths_built_in() {
        return Err(usage(
            "this job's driver has its paths built in, so on Hadoop it would not use those that you name. Start it with `hadoop jar`",
        ));
    }
    let session = Session::new(client, job, Some(paths.output), Commanding::Run)?;
    // The driver runs in a scratch folder, where a relative path on this machine would be lost.
    let whole =
        |path: &str| session.on_this_machine(path).map_or(path.into(), |path| path.to_string_lossy().into_owned());
    let is_local = |path: &str| path.starts_with("file:");
    let as_driver_gets_it = |path: &str| if is_local(path) { format!("file:{}", whole(path)) } else { whole(path) };
    let inputs: Vec<_> = paths.inputs.iter().map(|path| as_driver_gets_it(path)).collect();
    let context = RunContext { echoes_log: true, ..job.context.clone() };
    run(
        client,
        driver,
        &Submission { context: &context, ..*job },
        HadoopFiles::Real { inputs: &inputs, output: &as_driver_gets_it(paths.output) },
    )
}

fn run(client: &Client, driver: &dyn Driver, job: &Submission, files: HadoopFiles) -> Result<Execution> {
    let hadoop = client.location.as_ref().context("Hadoop was not found")?;
    let mut report = DriverReport::default();
    let setup = job.plan.driver_setup(job.context.purpose, job.side_inputs);
    let ended = driver.run_on_hadoop(setup, HadoopRun { hadoop, context: job.context, files }, &mut report);
    Ok(Execution::default().with_end_of_driver(report, ended))
}
