//! How a case ended.

use super::flow::Flow;
use super::provenance::Provenance;
use crate::compare::{Mismatch, MismatchKind};
use crate::engine::{JobError, Schedule};
use crate::explore::Finding;
use crate::runtime::Cause;
use crate::task::TaskReport;
use crate::yaml::Problem;
use std::time::Duration;

#[derive(Clone)]
pub(crate) struct Outcome {
    pub verdict: Verdict,
    pub schedules: usize,
    pub time: Duration,
    /// What the job counted and logged on the first schedule.
    pub report: TaskReport,
    pub flow: Option<Flow>,
    /// The faults that are particular to its kind of job, and that were found to be behind a failure.
    pub causes: Vec<Cause>,
}

#[derive(Clone)]
pub(crate) enum Verdict {
    Passed,
    Skipped(String),
    Invalid(Vec<Problem>),
    /// On the first schedule.
    Failed {
        mismatches: Vec<Mismatch>,
        sources: Vec<Provenance>,
        is_repeatable: bool,
    },
    /// It passed on the plain schedule, and on another run did not.
    NotRepeatable(Vec<Mismatch>),
    FailedOnCluster(Box<Finding>),
    TimedOut {
        overrun: Overrun,
        at: Option<Box<JobError>>,
        schedule: Option<Schedule>,
        /// Where the job's code was, a frame to a line, if that is known.
        frames: String,
    },
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        Self {
            verdict,
            schedules: 0,
            time: Duration::ZERO,
            report: TaskReport::default(),
            flow: None,
            causes: Vec::new(),
        }
    }
}

pub(super) fn failed_to_start(error: anyhow::Error) -> Outcome {
    let error = JobError::outside_tasks(error);
    let mismatches = vec![Mismatch { span: None, output: None, kind: MismatchKind::JobFailed(error) }];
    Verdict::Failed { mismatches, sources: Vec::new(), is_repeatable: true }.into()
}

/// Which time ran out.
#[derive(Clone, Copy)]
pub(crate) enum Overrun {
    /// The timeout, for the job or for one of its tasks.
    Timeout(Duration),
    /// No task was too slow, and all of them together were.
    WholeCase(Duration),
}
