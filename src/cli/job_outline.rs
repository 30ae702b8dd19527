//! What `jobs` and `new` can say of a job's steps.

use crate::api::Job;
use crate::config::{Limits, Settings};
use crate::engine::Plan;
use crate::runtime::DriverOutline;
use crate::task::{InputKind, RunPurpose, StepOutline};
use anyhow::Result;

/// A job with a driver is built and started for this, with no input.
pub(super) fn outline_of(job: &Job) -> Result<DriverOutline> {
    let Some(driver) = &job.driver else {
        let steps = job.steps.iter().map(|step| step.outline().clone()).collect();
        return Ok(DriverOutline { steps, outputs: job.outputs.clone() });
    };
    let plan = Plan::new(job, &Settings::default(), None, None, Limits::for_spec)?;
    driver.outline(plan.driver_setup(RunPurpose::Test, &[]))
}

/// What a step takes and gives.
pub(super) fn signature(outline: &StepOutline) -> String {
    let pair = |[key, value]: &[_; 2]| format!("({key}: {value})");
    let takes = match outline.takes {
        InputKind::Lines if outline.inputs.is_empty() => "lines".into(),
        InputKind::Lines => format!("lines of {}", outline.inputs.join(", ")),
        InputKind::KeyValueLines => "key-value lines".into(),
        InputKind::Records => pair(&outline.input),
        InputKind::Nothing => "no input".into(),
    };
    let combine = if outline.combines { ", combine" } else { "" };
    let reduce = if outline.reduces { format!(" -> reduce -> {}", pair(&outline.output)) } else { String::new() };
    format!("{takes} -> map{combine} -> {}{reduce}", pair(&outline.shuffled))
}
