//! Runs a plan's steps, one after another.

use super::step::StepExecution;
use super::{Facts, InputFile, JobError, Memory, Plan, PlannedStep, Schedule, StepTrace};
use crate::job::{Destination, Env, Meter, Tally, settings};
use crate::record::Records;
use anyhow::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Observe {
    Nothing,
    Facts,
    Trace,
}

/// What a run left behind, besides its output. Of a failed run, as far as it came.
#[derive(Default)]
pub(crate) struct Execution {
    pub error: Option<Box<JobError>>,
    pub tally: Tally,
    pub facts: Vec<Facts>,
    pub trace: Vec<StepTrace>,
}

pub(crate) fn execute(
    plan: &Plan,
    inputs: &[InputFile],
    schedule: &Schedule,
    env: &Env,
    meter: &Meter,
    destination: &dyn Destination,
    observe: Observe,
) -> Execution {
    let mut execution = Execution::default();
    let plain = Schedule::default();
    let mut run_steps = || {
        let mut between = None;
        for step in &plan.steps {
            let schedule = if schedule.step.is_none_or(|only| only == step.number) { schedule } else { &plain };
            let (memory, is_last) = (Memory::new(meter, Some(destination)), step.number == plan.last().number);
            let step_run = StepExecution {
                plan,
                step,
                inputs: between.as_deref().unwrap_or(inputs),
                job_inputs: inputs,
                schedule,
                observe,
            };
            step_run.run(env, meter, if is_last { destination } else { &memory }, &mut execution)?;
            let parts = memory.into_parts().into_iter().map(|(part, records)| as_input(step, part.number, records));
            between = Some(parts.collect::<Result<Vec<_>>>().map_err(JobError::outside_tasks)?);
        }
        Ok(())
    };
    let error = run_steps().err();
    Execution { error, ..execution }
}

/// A part of one step's output as a file for the next: lines for a child process, and records for Rust.
fn as_input(step: &PlannedStep, number: usize, records: Records) -> Result<InputFile> {
    let name = format!("step-{}/part-{number:05}", step.number + 1);
    if !step.tasks.outline().spawns {
        return Ok(InputFile::records(&name, records));
    }
    let (mut text, separator) = (Vec::new(), step.settings.separator(settings::OUTPUT_SEPARATOR).as_bytes());
    records.iter().try_for_each(|(key, value)| step.tasks.write_line(key, value, separator, &mut text))?;
    Ok(InputFile::text(&name, text))
}
