//! A failed task, with the record that it was on.

use super::plan::{Plan, PlannedStep};
use crate::format::InputFile;
use crate::record::{Value, decode};
use crate::support::shorten;
use crate::task::{Fault, Moment, Stage, TaskPosition};
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct JobError {
    pub fault: Fault,
    /// From 1, in a job of several.
    pub step: Option<usize>,
    /// None if no task was running.
    pub stage: Option<Stage>,
    pub point: FailurePoint,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FailurePoint {
    Unknown,
    Setup,
    Cleanup,
    Line(InputLine),
    Key(Value),
    /// As the job's own input format read it.
    Record(Value),
}

impl JobError {
    pub fn outside_tasks(error: anyhow::Error) -> Box<Self> {
        Box::new(Self {
            fault: Fault::behind(error).unwrap_or_else(Fault::setup),
            step: None,
            stage: None,
            point: FailurePoint::Unknown,
        })
    }

    /// `inputs` are those of the plan's first step.
    pub fn at(fault: Fault, position: &TaskPosition, plan: &Plan, inputs: &[InputFile]) -> Box<Self> {
        let first = &plan.steps[0];
        let file = inputs.get(position.file).filter(|file| {
            position.stage == Stage::Map && position.step == first.number && file.as_records().is_none()
        });
        let point = match (position.moment, file) {
            (Moment::Setup, _) => FailurePoint::Setup,
            (Moment::Cleanup, _) => FailurePoint::Cleanup,
            (Moment::Unknown, _) => FailurePoint::Unknown,
            (Moment::Record(_), Some(_)) if !position.key.is_empty() => {
                decode(&position.key).map_or(FailurePoint::Unknown, FailurePoint::Record)
            }
            (Moment::Record(offset), Some(file)) => {
                InputLine::at(first, file, offset).map_or(FailurePoint::Unknown, FailurePoint::Line)
            }
            (Moment::Record(_), None) => decode(&position.key).map_or(FailurePoint::Unknown, FailurePoint::Key),
        };
        Box::new(Self {
            fault,
            step: (plan.job_steps > 1).then_some(position.step + 1),
            stage: Some(position.stage),
            point,
        })
    }

    /// Such as `the mapper of step 2`.
    pub fn who(&self) -> String {
        let actor = self.stage.map_or("job", Stage::actor);
        self.step.map_or_else(|| format!("the {actor}"), |step| format!("the {actor} of step {step}"))
    }

    /// Such as ` on input line 3`.
    pub fn place(&self) -> String {
        match &self.point {
            FailurePoint::Unknown => String::new(),
            FailurePoint::Setup => " in its setup".into(),
            FailurePoint::Cleanup => " in its cleanup".into(),
            FailurePoint::Line(line) => format!(" on {}", line.place()),
            FailurePoint::Record(record) => format!(" on the record {}", shorten(&record.to_string(), 200)),
            FailurePoint::Key(key) => format!(" on the key {}", shorten(&key.to_string(), 200)),
        }
    }
}

impl fmt::Display for JobError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} failed{}: {}", self.who(), self.place(), self.fault)
    }
}

/// A line of input, for a message.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InputLine {
    /// None for a case's own `input`.
    file: Option<String>,
    number: u64,
    pub text: String,
}

impl InputLine {
    pub fn at(step: &PlannedStep, file: &InputFile, offset: u64) -> Option<Self> {
        let mut reader = step.open_whole(file).ok()?;
        loop {
            let item = reader.next().ok()??;
            if item.offset >= offset {
                let text = shorten(&step.shown(file, item.value), 300).into();
                return Some(Self { file: file.shown_name().map(Into::into), number: reader.records_read(), text });
            }
        }
    }

    pub fn place(&self) -> String {
        match &self.file {
            Some(file) => format!("line {} of {file}", self.number),
            None => format!("input line {}", self.number),
        }
    }
}
