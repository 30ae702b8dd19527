//! Runs one task over standard input and output.

use super::stdin::{KeysOnStdin, MapInput};
use super::stdout::{OutputForm, Stdout};
use super::surroundings;
use crate::api::Job;
use crate::backend::hadoop::wire;
use crate::config::Settings;
use crate::engine::{FailurePoint, JobError, PlannedStep};
use crate::format::{InputFile, LineFormat, LineReader};
use crate::runtime::HadoopForm;
use crate::task::{
    Counters, Cursor, Destination, Fault, Groups, InputKind, InputRecords, MapSource, Moment, Stage, Task, TaskOutput,
    UsageMeter, guarded,
};
use anyhow::{Result, ensure};
use std::cell::RefCell;
use std::fs::File;
use std::io::Write;

/// `step` is from 0, and `given` outranks the environment. Gives the job's error, if it failed.
pub(crate) fn run_task(
    job: &Job,
    stage: Stage,
    step: usize,
    given: &Settings,
    stdout: File,
) -> Result<Option<Box<JobError>>> {
    let plan = surroundings::plan_of_step(job, step, given)?;
    let planned = plan.last();
    ensure!(
        matches!(planned.runtime.on_hadoop(), Some(HadoopForm::ThisProgram)),
        "this is a streaming job; give Hadoop its own commands, or use `mrspec run --engine hadoop`"
    );
    let context = surroundings::run_context()?;
    let reducers = planned.reducers.unwrap_or(1);
    let is_shuffled = stage == Stage::Combine || (stage == Stage::Map && reducers > 0);
    let form = surroundings::output_form(step + 1 == job.steps.len());
    let stdout = Stdout::new(stdout, &*planned.runtime, form, is_shuffled.then_some(reducers.max(1)));
    let meter = UsageMeter::new(plan.limits);
    let run = plan.step_run(planned, reducers, &context, &meter, &stdout);
    let name = surroundings::input_file_name();
    let is_records = planned.outline().takes == InputKind::Records || surroundings::input_is_records();
    let source = MapSource { name: &name, path: None, start: 0, length: 0, is_utf8: false, is_records, place: None };
    let cursor = Cursor::default();
    let report = RefCell::default();
    let task = Task {
        source: (stage != Stage::Reduce).then_some(source),
        ..run.task(stage, surroundings::task_number(), &cursor, &report)
    };
    cursor.begin(step, stage, 0);
    let result = match stage {
        Stage::Map => map(&task, planned, source, &stdout),
        _ => guarded(|| combine_or_reduce(&task, planned, &stdout)),
    };
    match result {
        Ok(packed) => {
            report_counters(&report.borrow().counters, packed)?;
            Ok(None)
        }
        Err(fault) => {
            let error = JobError::at(*fault, &cursor.position(), &plan, &[]);
            if surroundings::has_client() {
                report_fault(&error, stage)?;
            }
            Ok(Some(error))
        }
    }
}

/// Gives the number of records that the client must unpack.
fn map(task: &Task, step: &PlannedStep, source: MapSource, stdout: &Stdout) -> Result<u64, Box<Fault>> {
    let no_file = InputFile::text("standard input", "");
    let format = LineFormat::of_step(&step.settings, step.outline().takes, step.limits).map_err(Fault::setup)?;
    let lines = LineReader::over(std::io::stdin(), &no_file, &format).map_err(Fault::setup)?;
    let mut input = MapInput::new(lines, surroundings::input_is_raw(), source.is_records);
    let mut result = guarded(|| {
        let mut sink = stdout.open(task.part(None))?;
        let mut out = TaskOutput::new(&mut *sink, task.run);
        step.runtime.map(task, &mut input, &mut out)?;
        stdout.wake_reducers()?;
        task.count_records(input.records, out.records);
        // A mapper that stops early must still read all, or Hadoop meets a broken pipe.
        while input.next()?.is_some() {}
        stdout.flush()
    });
    if let Err(fault) = &mut result
        && let Moment::Record(offset) = task.cursor.moment()
        && !source.is_records
    {
        fault.add_detail(format!("at byte {offset} of {}", source.name), input.last_line());
    }
    result
}

/// Gives the number of records that the client must unpack.
fn combine_or_reduce(task: &Task, step: &PlannedStep, stdout: &Stdout) -> Result<u64> {
    let mut sink = stdout.open(task.part(None))?;
    let mut out = TaskOutput::new(&mut *sink, task.run);
    let mut groups = KeysOnStdin::new(stdout)?;
    if task.stage == Stage::Reduce {
        step.runtime.reduce(task, &mut groups, &mut out)?;
    } else if !groups.is_empty() {
        step.runtime.combine(task, &mut groups, &mut out)?;
    }
    while groups.next_key()? {}
    // Every map task sends each reducer a line, so this is a job with no input files.
    ensure!(
        groups.has_input || out.records == 0 || stdout.form == OutputForm::Plain,
        Fault::setup("the job has no input files, and Hadoop would then drop the records that this reducer emits")
    );
    task.count_records(groups.records, out.records);
    stdout.flush()
}

fn report_fault(error: &JobError, stage: Stage) -> Result<()> {
    let key = match &error.point {
        FailurePoint::Key(key) => Some(key.to_string()),
        _ => None,
    };
    let json = serde_json::to_vec(&wire::TaskFault { fault: error.fault.clone(), stage, key })?;
    Ok(writeln!(std::io::stderr(), "{}{}", wire::FAULT, hex::encode(json))?)
}

fn report_counters(counters: &Counters, packed: u64) -> Result<()> {
    let escaped = |text: &str| {
        // Hadoop cuts at commas, and trims each name.
        let keeps_spaces = text.trim() == text;
        wire::escape(text, |byte| if byte == b' ' { keeps_spaces } else { byte.is_ascii_graphic() && byte != b',' })
    };
    let mut stderr = std::io::stderr().lock();
    let mut report = |group: &str, name: &str, value: i64| {
        writeln!(stderr, "reporter:counter:{},{},{value}", escaped(group), escaped(name))
    };
    for counter in counters.user() {
        report(&counter.group, &counter.name, counter.value)?;
    }
    for counter in counters.hadoop().iter().filter(|counter| counter.value != 0) {
        report(wire::OWN_COUNTERS, &counter.name, counter.value)?;
    }
    if packed > 0 {
        report(wire::OWN_COUNTERS, wire::PACKED, packed as i64)?;
    }
    Ok(())
}
