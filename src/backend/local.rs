//! mrspec's own engine as a backend.

use super::contract::{Backend, Paths, Progress, Submission, TestRun};
use super::unhonoured::require_honoured;
use crate::config::{Settings, SideInput, local_path, settings};
use crate::engine::{Driven, Execution, Observe, OutputFolder, Plan, RunSetup, Schedule, execute};
use crate::format::{InputFile, list_inputs, without_repeats};
use crate::support::{JobIsRunning, usage};
use crate::task::{RunContext, UsageMeter};
use anyhow::Result;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct Local;

impl Backend for Local {
    fn name(&self) -> &'static str {
        "the local engine"
    }

    fn follows_schedules(&self) -> bool {
        true
    }

    fn time_to_start(&self) -> Duration {
        Duration::ZERO
    }

    fn ships_side_files(&self) -> bool {
        false
    }

    fn has_own_codecs(&self) -> bool {
        false
    }

    fn run_for_test(&self, job: &Submission, test: TestRun) -> Result<Execution> {
        let TestRun { driven, inputs, schedule, observe, meter, destination } = test;
        require_honoured(job.plan)?;
        let setup = RunSetup { plan: job.plan, inputs, schedule, context: job.context, meter, destination, observe };
        Ok(driven.map_or_else(|| execute(setup), |driven| driven.execute(setup)))
    }

    fn run_on_paths(&self, job: &Submission, paths: &Paths, progress: &(dyn Fn(Progress) + Sync)) -> Result<Execution> {
        require_honoured(job.plan).map_err(usage)?;
        let output = on_this_machine(paths.output)?;
        let inputs = input_files(job.plan, paths.inputs)?;
        let mut plan = job.plan.clone();
        plan.scale_output_limit_to(&inputs);
        let folder = OutputFolder::create(&plan, output.as_ref())?;
        let side_files = SideInput::localize(job.side_inputs.iter(), &plan.limits)?;
        let context =
            RunContext { side_files: side_files.files.clone().into(), echoes_log: true, ..job.context.clone() };
        let setup = RunSetup {
            plan: &plan,
            inputs: &inputs,
            schedule: &Schedule::fastest(),
            context: &context,
            meter: &UsageMeter::new(plan.limits),
            destination: &folder,
            observe: Observe::Nothing,
        };
        let driven = Driven::start(&plan, context.purpose, job.side_inputs)?;
        let execution = execute_with_progress(setup, driven.as_ref(), progress);
        if execution.error.is_none() {
            folder.publish()?;
        }
        Ok(execution)
    }
}

fn on_this_machine(path: &str) -> Result<&str> {
    local_path(path)
        .ok_or_else(|| usage(format!("`{path}` is on a remote file system, which only `--engine hadoop` reaches")))
}

fn input_files(plan: &Plan, typed: &[String]) -> Result<Vec<InputFile>> {
    let mut files = Vec::new();
    for input in typed {
        let input = on_this_machine(input)?;
        let settings = &plan.steps[0].settings;
        let found = match &plan.driver {
            Some(driver) if driver.finds_input_by_name() => named_for_driver(input, typed.len() == 1, settings),
            _ => list_inputs(Path::new(""), input, settings),
        };
        files.extend(found.map_err(usage)?);
    }
    plan.prepare_inputs(without_repeats(files))
}

/// All the files below an input, under the names by which a driver finds them in its own input folder.
///
/// That folder stands for the input if it is a folder and the only one, and otherwise holds it.
fn named_for_driver(input: &str, is_only_input: bool, settings: &Settings) -> Result<Vec<InputFile>> {
    let mut settings = settings.clone();
    settings.set(settings::RECURSIVE, "true");
    let typed = Path::new(input).strip_prefix(".").unwrap_or(input.as_ref());
    let folder = if is_only_input && Path::new(input).is_dir() { typed } else { typed.parent().unwrap_or(typed) };
    let mut files = list_inputs(Path::new(""), input, &settings)?;
    for file in &mut files {
        let name = Path::new(&*file.name);
        file.name = name.strip_prefix(folder).unwrap_or(name).to_string_lossy().into();
    }
    Ok(files)
}

fn execute_with_progress(setup: RunSetup, driven: Option<&Driven>, progress: &(dyn Fn(Progress) + Sync)) -> Execution {
    let total = setup.inputs.iter().map(InputFile::len).sum();
    let bytes_read = &setup.context.monitor.progress;
    progress(Progress::Bytes { read: 0, total });
    std::thread::scope(|scope| {
        // Dropping the sender ends the thread at once.
        let (_running, ended) = std::sync::mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                progress(Progress::Bytes { read: bytes_read.load(Relaxed).min(total), total });
            }
        });
        let _no_early_exit = JobIsRunning::new();
        driven.map_or_else(|| execute(setup), |driven| driven.execute(setup))
    })
}
