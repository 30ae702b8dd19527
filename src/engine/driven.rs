//! Runs a job that has a driver: plays the cluster for it, and runs each step that it submits.

use super::error::JobError;
use super::execute::{RunSetup, execute};
use super::execution::Execution;
use super::memory_output::MemoryOutput;
use super::plan::Plan;
use crate::config::SideInput;
use crate::format::InputFile;
use crate::runtime::{Cause, Cluster, DriverReport, DriverRun, DriverSession, FinishedJob, SubmittedJob};
use crate::support::lock;
use crate::task::{CounterLimits, Fault, RunContext, RunPurpose, TaskPosition};
use anyhow::Result;
use std::sync::Mutex;

/// A driver that is ready to run, as often as its case needs.
pub(crate) struct Driven {
    session: Box<dyn DriverSession>,
    /// The step that was submitted last, as a plan, and its inputs.
    latest: Mutex<Option<(Plan, Vec<InputFile>)>>,
}

impl Driven {
    /// None for a plan with no driver.
    pub fn start(plan: &Plan, purpose: RunPurpose, side_inputs: &[SideInput]) -> Result<Option<Self>> {
        let Some(driver) = &plan.driver else { return Ok(None) };
        Ok(Some(Self { session: driver.start(plan.driver_setup(purpose, side_inputs))?, latest: Mutex::default() }))
    }

    pub fn execute(&self, setup: RunSetup) -> Execution {
        let mut cluster =
            PlayedCluster { driven: self, setup, execution: Execution::default(), report: DriverReport::default() };
        let run = DriverRun { inputs: setup.inputs, context: setup.context, destination: setup.destination };
        let ended = self.session.run(run, &mut cluster);
        let PlayedCluster { execution, report, .. } = cluster;
        execution.with_end_of_driver(report, ended)
    }

    /// The fault of a task that is at `position` in the latest step.
    pub fn error_at(&self, fault: Fault, position: &TaskPosition) -> Option<Box<JobError>> {
        lock(&self.latest).as_ref().map(|(plan, inputs)| JobError::at(fault, position, plan, inputs))
    }

    pub fn likely_causes(&self, context: &RunContext, passes: &mut dyn FnMut() -> bool) -> Vec<Cause> {
        self.session.likely_causes(context, passes)
    }
}

struct PlayedCluster<'a> {
    driven: &'a Driven,
    setup: RunSetup<'a>,
    /// Its report is kept apart, in `report`.
    execution: Execution,
    report: DriverReport,
}

impl Cluster for PlayedCluster<'_> {
    fn submit(&mut self, job: SubmittedJob) -> Option<FinishedJob> {
        let plan = match self.setup.plan.for_submitted(&job) {
            Ok(plan) => plan,
            Err(error) => {
                self.execution.error = Some(JobError::outside_tasks(error));
                return None;
            }
        };
        *lock(&self.driven.latest) = Some((plan.clone(), job.inputs.clone()));
        let output = MemoryOutput::new(self.setup.meter, None);
        let Execution { error, report, facts, trace, .. } =
            execute(RunSetup { plan: &plan, inputs: &job.inputs, destination: &output, ..self.setup });
        let _cannot_fail = self.report.tasks.absorb(&report, CounterLimits::NONE);
        self.execution.submitted.extend(plan.steps);
        self.execution.facts.extend(facts);
        self.execution.trace.extend(trace);
        self.execution.error = error;
        (!self.has_failed()).then(|| FinishedJob { report, parts: output.take_parts() })
    }

    fn start_over(&mut self) {
        self.execution = Execution::default();
        self.report = DriverReport::default();
    }

    fn has_failed(&self) -> bool {
        self.execution.error.is_some()
    }

    fn report(&mut self) -> &mut DriverReport {
        &mut self.report
    }
}
