//! The driver contract: a job whose steps are not known beforehand, since a program submits them as it runs.

use super::contract::{Runtime, TaskCost};
use super::step::Step;
use crate::config::{HadoopLocation, Limits, Settings, SideInput};
use crate::format::InputFile;
use crate::record::Records;
use crate::task::{
    Destination, Groups, InputRecords, PartName, RunContext, RunPurpose, Stage, StepOutline, Task, TaskOutput,
    TaskReport,
};
use anyhow::{Result, bail};

pub(crate) trait Driver: Send + Sync {
    /// Gets ready for one case or run. This may build the job, so it is not under a case's timeout.
    fn start(&self, setup: DriverSetup) -> Result<Box<dyn DriverSession>>;

    /// Whether it looks for certain files or folders in its input, and does not just read all of it.
    fn finds_input_by_name(&self) -> bool;

    /// Whether it knows where its input or output is without being told.
    fn has_paths_built_in(&self) -> bool;

    /// The jobs that it submits when it has no input.
    fn outline(&self, setup: DriverSetup) -> Result<DriverOutline>;

    /// Runs it once, with its jobs going to real Hadoop.
    fn run_on_hadoop(&self, setup: DriverSetup, run: HadoopRun, report: &mut DriverReport) -> Result<()>;
}

#[derive(Clone)]
pub(crate) struct DriverSetup {
    pub settings: Settings,
    /// The names of those that a case gives with `-D` in its `args`. It is up to the driver to parse them.
    pub typed_for_driver: Vec<String>,
    /// The one submission that is to run, from 0.
    pub only_step: Option<usize>,
    pub stage: Option<Stage>,
    pub limits: Limits,
    pub purpose: RunPurpose,
    pub side_inputs: Vec<SideInput>,
}

#[derive(Default)]
pub(crate) struct DriverOutline {
    pub steps: Vec<StepOutline>,
    pub outputs: Vec<String>,
}

impl DriverSetup {
    /// The one job that `step` or `stage` asks for, from 0. None if the whole driver runs.
    pub fn only_job(&self) -> Option<usize> {
        self.only_step.or(self.stage.map(|_| 0))
    }
}

pub(crate) trait DriverSession: Send + Sync {
    /// Runs the driver once. If one of its jobs fails, `cluster` has the error, and that outranks the one given here.
    fn run(&self, run: DriverRun, cluster: &mut dyn Cluster) -> Result<()>;

    /// Looks for the faults that are particular to this kind of job. `passes` runs the failed case again.
    fn likely_causes(&self, context: &RunContext, passes: &mut dyn FnMut() -> bool) -> Vec<Cause>;
}

#[derive(Clone, Copy)]
pub(crate) struct DriverRun<'a> {
    pub inputs: &'a [InputFile],
    pub context: &'a RunContext,
    /// Where the driver's result goes.
    pub destination: &'a dyn Destination,
}

/// What a driver submits its jobs to.
pub(crate) trait Cluster {
    /// Runs one job to its end. None if it failed.
    fn submit(&mut self, job: SubmittedJob) -> Option<FinishedJob>;

    /// Forgets all jobs so far, for a driver that starts again in another way.
    fn start_over(&mut self);

    fn has_failed(&self) -> bool;

    fn report(&mut self) -> &mut DriverReport;
}

pub(crate) struct SubmittedJob {
    pub step: Step,
    /// Its place among the driver's jobs, from 0.
    pub number: usize,
    pub inputs: Vec<InputFile>,
    pub is_the_only_job: bool,
}

pub(crate) struct FinishedJob {
    pub report: TaskReport,
    pub parts: Vec<(PartName, Records)>,
}

#[derive(Default)]
pub(crate) struct DriverReport {
    /// What the driver and its jobs logged and counted.
    pub tasks: TaskReport,
    /// The named outputs that its jobs are known to have, whether or not they wrote to them.
    pub declared_outputs: Vec<String>,
    /// A path that it changed, outside its input, its output and its home folder.
    pub stray_change: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct HadoopRun<'a> {
    pub hadoop: &'a HadoopLocation,
    pub context: &'a RunContext,
    pub files: HadoopFiles<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum HadoopFiles<'a> {
    /// A case's. `work` is a new folder on the cluster, and None under Hadoop's local runner.
    OfCase { inputs: &'a [InputFile], destination: &'a dyn Destination, work: Option<&'a str> },
    /// As the user typed them.
    Real { inputs: &'a [String], output: &'a str },
}

/// Why a case fails, and what to do, as whole sentences.
#[derive(Clone, Debug)]
pub(crate) struct Cause {
    pub cause: String,
    pub cure: String,
}

/// The runtime of the step that stands for a whole driver. Tasks belong to the jobs that it submits, and cost this much.
pub(crate) struct NoTasks(pub TaskCost);

const NO_TASKS: &str = "a driver has no tasks of its own";

impl Runtime for NoTasks {
    fn map(&self, _: &Task, _: &mut dyn InputRecords, _: &mut TaskOutput) -> Result<()> {
        bail!(NO_TASKS)
    }

    fn combine(&self, _: &Task, _: &mut dyn Groups, _: &mut TaskOutput) -> Result<()> {
        bail!(NO_TASKS)
    }

    fn reduce(&self, _: &Task, _: &mut dyn Groups, _: &mut TaskOutput) -> Result<()> {
        bail!(NO_TASKS)
    }

    fn partition(&self, _: &[u8], _: &[u8], _: usize) -> Result<usize> {
        bail!(NO_TASKS)
    }

    fn task_cost(&self) -> TaskCost {
        self.0
    }

    fn knows_current_record(&self) -> bool {
        false
    }

    fn has_text_keys(&self) -> bool {
        false
    }
}
