//! The backend contract: where a plan runs.

use crate::config::{GenericOptions, SideInput};
use crate::engine::{Driven, Execution, Observe, Plan, Schedule};
use crate::format::InputFile;
use crate::task::{Destination, RunContext, UsageMeter};
use anyhow::Result;
use std::time::Duration;

pub(crate) trait Backend: Send + Sync {
    /// For messages.
    fn name(&self) -> &'static str;

    /// Whether it runs a job on the schedule that it is given, runs one stage alone, and can be observed.
    fn follows_schedules(&self) -> bool;

    /// How long it may take to start a job. This is added to a case's timeout.
    fn time_to_start(&self) -> Duration;

    /// Whether it fetches and unpacks the side files and archives that are named by a path.
    fn ships_side_files(&self) -> bool;

    /// Whether it reads compressed forms that mrspec cannot unpack.
    fn has_own_codecs(&self) -> bool;

    /// Runs a case's job on files that mrspec holds, and gives the results back to it.
    fn run_for_test(&self, job: &Submission, test: TestRun) -> Result<Execution>;

    /// Runs a job on real paths. `output` appears whole or not at all.
    fn run_on_paths(&self, job: &Submission, paths: &Paths, progress: &(dyn Fn(Progress) + Sync)) -> Result<Execution>;
}

/// A job that is handed to a backend.
pub(crate) struct Submission<'a> {
    pub name: &'a str,
    pub plan: &'a Plan,
    pub generic: &'a GenericOptions,
    pub side_inputs: &'a [SideInput],
    pub context: &'a RunContext,
}

#[derive(Clone, Copy)]
pub(crate) struct TestRun<'a> {
    /// For a job that has a driver.
    pub driven: Option<&'a Driven>,
    pub inputs: &'a [InputFile],
    pub schedule: &'a Schedule,
    pub observe: Observe,
    pub meter: &'a UsageMeter,
    pub destination: &'a dyn Destination,
}

/// As the user typed them.
pub(crate) struct Paths<'a> {
    pub inputs: &'a [String],
    pub output: &'a str,
}

/// How far a run has come.
pub(crate) enum Progress {
    Bytes {
        read: u64,
        total: u64,
    },
    /// `step` counts from 0.
    Step {
        step: usize,
        map_percent: u64,
        reduce_percent: u64,
    },
}
