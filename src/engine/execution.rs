//! What a run is asked to show, and what it leaves behind.

use super::error::JobError;
use super::plan::{Plan, PlannedStep};
use super::trace::{StepFacts, StepTrace};
use crate::runtime::DriverReport;
use crate::task::TaskReport;
use anyhow::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Observe {
    Nothing,
    /// What each step's data is like, for choosing schedules.
    StepFacts,
    /// Every record at every stage.
    Trace,
}

/// What a run left behind, besides its output. Of a failed run, as far as it came.
#[derive(Default)]
pub(crate) struct Execution {
    pub error: Option<Box<JobError>>,
    pub report: TaskReport,
    pub facts: Vec<StepFacts>,
    pub trace: Vec<StepTrace>,
    /// The steps that the job's driver submitted, if it has one. The next two are as in [`DriverReport`].
    pub submitted: Vec<PlannedStep>,
    pub declared_outputs: Vec<String>,
    pub stray_change: Option<String>,
}

impl Execution {
    /// The steps that `facts` and `trace` are about.
    pub fn steps<'a>(&'a self, plan: &'a Plan) -> &'a [PlannedStep] {
        if self.submitted.is_empty() { &plan.steps } else { &self.submitted }
    }

    /// The failure of one of the driver's jobs outranks whatever the driver made of it.
    pub fn with_end_of_driver(self, report: DriverReport, ended: Result<()>) -> Self {
        let DriverReport { tasks, declared_outputs, stray_change } = report;
        let error = self.error.or(ended.err().map(JobError::outside_tasks));
        Self { error, report: tasks, declared_outputs, stray_change, ..self }
    }
}
