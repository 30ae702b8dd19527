//! From a schedule that disagrees to its cause and the smallest input that shows it.

use super::candidates::{varied_dimensions, without};
use super::disagreement::Disagreement;
use super::shrink::{Shrunk, shrink};
use crate::compare::{Actual, CaseExpectations, Mismatch};
use crate::engine::{Combine, JobError, Observe, PlannedStep, Schedule, TaskTrace};
use crate::format::{InputFile, Split};
use crate::prepared::{ActualOutput, PreparedCase, RunOutput};
use crate::record::{Pair, Records, Value};
use crate::runtime::{RecordSide, TaskCost};
use crate::spec::Dimension;

/// A longer input is no help to read, so the case's own is named instead.
const LONGEST_EXAMPLE: usize = 60;
/// How often a finding is repeated, to tell it from a job that gives another result by chance.
const REPEATS_OF_CALLS: u64 = 16;
const REPEATS_OF_PROCESSES: u64 = 5;
/// An input of more bytes than this is repeated only once.
const LARGE_INPUT_BYTES: u64 = 200_000;

/// A failure of the cluster check, explained.
#[derive(Clone)]
pub(crate) struct Finding {
    pub schedule: Schedule,
    /// The dimensions that are to blame. Until it is diagnosed, all those that the schedule varies.
    pub causes: Vec<Dimension>,
    /// Against the example's expectations if there is one, or else the case's.
    pub mismatches: Vec<Mismatch>,
    /// A key that the combiner emitted and was never given.
    pub changed_key: Option<Value>,
    pub example: Option<Example>,
}

/// The smallest input that shows a finding, and what the job makes of it on either schedule.
#[derive(Clone)]
pub(crate) struct Example {
    pub inputs: Vec<ExampleFile>,
    pub expected: CaseExpectations,
    pub plain: ExampleResult,
    pub varied: ExampleResult,
}

#[derive(Clone)]
pub(crate) struct ExampleFile {
    pub file: InputFile,
    /// As text, or for a step that takes records, each as a list of two.
    pub lines: Vec<Value>,
}

pub(crate) type ExampleResult = Result<Vec<ExampleRecord>, Box<JobError>>;

#[derive(Clone, PartialEq)]
pub(crate) struct ExampleRecord {
    /// The named output that it is in.
    pub output: Option<String>,
    pub pair: Pair,
}

impl From<Disagreement> for Finding {
    fn from(Disagreement { schedule, mismatches }: Disagreement) -> Self {
        Self { causes: varied_dimensions(&schedule), schedule, mismatches, changed_key: None, example: None }
    }
}

impl Finding {
    /// Runs it again, for when something about the job is done otherwise.
    pub fn is_gone(&self, prepared: &PreparedCase) -> bool {
        let (inputs, expected) = match &self.example {
            Some(example) => (&example.inputs.iter().map(|input| input.file.clone()).collect(), &example.expected),
            None => (&prepared.inputs, &*prepared.expected),
        };
        prepared.judge_without_counters(expected, &prepared.run(inputs, &self.schedule, Observe::Nothing)).is_empty()
    }
}

/// Whether the plain schedule passes, and the one that was found fails, every time.
pub(crate) fn is_repeatable(prepared: &PreparedCase, found: &Disagreement) -> bool {
    let is_large = prepared.inputs.iter().map(InputFile::len).sum::<u64>() > LARGE_INPUT_BYTES;
    let cost = prepared.plan.task_cost();
    let times = match cost {
        _ if is_large => 1,
        TaskCost::Process | TaskCost::Request => REPEATS_OF_PROCESSES,
        TaskCost::Call => REPEATS_OF_CALLS,
    };
    let passes = |repeat, schedule: &Schedule| {
        prepared
            .judge_without_counters(&prepared.expected, &prepared.repeat(repeat, schedule, Observe::Nothing))
            .is_empty()
    };
    // A child process gets a new hash seed on each repeat, and a Java object a new hash code, so the failing schedule may pass by luck.
    // For such a job, only the plain schedule is repeated.
    (1..=times).all(|repeat| {
        passes(repeat, &Schedule::default()) && (cost != TaskCost::Call || !passes(repeat, &found.schedule))
    })
}

pub(crate) fn diagnose(prepared: &PreparedCase, plain: &RunOutput, found: Disagreement) -> Finding {
    let steps = plain.execution.steps(prepared.plan);
    let found = narrow(prepared, steps, found);
    let causes = if is_combiner_to_blame(prepared, steps, &found) {
        vec![Dimension::Combiner]
    } else {
        varied_dimensions(&found.schedule)
    };
    let shrunk = shrink(prepared, &found, &causes);
    let (inputs, schedule) =
        shrunk.as_ref().map_or((&prepared.inputs, &found.schedule), |shrunk| (&shrunk.inputs, &shrunk.schedule));
    let combines = steps.iter().any(|step| step.outline().combines);
    let changed_key = [schedule, &Schedule::default()]
        .into_iter()
        .filter(|_| combines)
        .find_map(|schedule| changed_key(prepared, inputs, schedule));
    match shrunk.filter(|shrunk| shrunk.len() <= LONGEST_EXAMPLE) {
        Some(shrunk) => {
            let example = Some(example(prepared, &shrunk));
            Finding { schedule: shrunk.schedule, causes, mismatches: shrunk.mismatches, changed_key, example }
        }
        None => Finding { schedule: found.schedule, causes, mismatches: found.mismatches, changed_key, example: None },
    }
}

/// Takes back every change that the failure does not need.
fn narrow(prepared: &PreparedCase, steps: &[PlannedStep], mut found: Disagreement) -> Disagreement {
    let failure_on = |schedule: &Schedule| Disagreement::try_schedule(prepared, schedule, None);
    for dimension in Dimension::ALL.into_iter().rev() {
        let varied = varied_dimensions(&found.schedule);
        if varied.len() > 1 && varied.contains(&dimension) {
            found = failure_on(&without(&found.schedule, dimension)).unwrap_or(found);
        }
    }
    if found.schedule.step.is_none() && steps.len() > 1 {
        found = steps
            .iter()
            .find_map(|step| failure_on(&Schedule { step: Some(step.number), ..found.schedule.clone() }))
            .unwrap_or(found);
    }
    found
}

/// Cutting the input also cuts what the combiner sees. If all is well with no combiner, the mapper is innocent.
fn is_combiner_to_blame(prepared: &PreparedCase, steps: &[PlannedStep], found: &Disagreement) -> bool {
    let has_combiner = steps.iter().any(|step| step.outline().combines && found.schedule.applies_to(step.number));
    let uncombined = Schedule { combiner: Combine::Never, ..found.schedule.clone() };
    has_combiner
        && varied_dimensions(&found.schedule) == [Dimension::Splits]
        && Disagreement::try_schedule(prepared, &uncombined, None).is_none()
}

fn changed_key(prepared: &PreparedCase, inputs: &[InputFile], schedule: &Schedule) -> Option<Value> {
    let execution = prepared.run(inputs, schedule, Observe::Trace).execution;
    let mut steps = execution.steps(prepared.plan).iter().zip(&execution.trace);
    steps.find_map(|(step, trace)| trace.maps.iter().find_map(|task| key_made_by_combiner(prepared, step, task)))
}

fn key_made_by_combiner(prepared: &PreparedCase, step: &PlannedStep, task: &TaskTrace) -> Option<Value> {
    let given: foldhash::HashSet<_> = task.emitted.iter().map(|(key, _)| key).collect();
    let with_new_keys: Records = task.combined.as_ref()?.iter().filter(|(key, _)| !given.contains(key)).collect();
    if with_new_keys.len() == 0 {
        return None;
    }
    // Hadoop cuts a streaming combiner's keys anew, so only what a spec would see as the key counts.
    let decoded = |records| prepared.decode(step, RecordSide::Shuffle, records).ok();
    let given: foldhash::HashSet<_> = decoded(&task.emitted)?.iter().map(|(key, _)| key.to_string()).collect();
    decoded(&with_new_keys)?.into_iter().map(|(key, _)| key).find(|key| !given.contains(&key.to_string()))
}

fn example(prepared: &PreparedCase, shrunk: &Shrunk) -> Example {
    let with_lines = |file: &InputFile| {
        let sample = prepared.plan.steps[0].sample(file, Split::whole(0), usize::MAX);
        ExampleFile { file: file.clone(), lines: sample.map(|sample| sample.first).unwrap_or_default() }
    };
    Example {
        inputs: shrunk.inputs.iter().map(with_lines).collect(),
        expected: shrunk.expected.clone(),
        plain: example_result(&prepared.view(&shrunk.plain)),
        varied: example_result(&prepared.view(&shrunk.varied)),
    }
}

fn example_result(actual: &ActualOutput) -> ExampleResult {
    if let Some(error) = actual.error() {
        return Err(Box::new(error.clone()));
    }
    let mut records = Vec::new();
    for output in std::iter::once(None).chain(actual.outputs().into_iter().map(Some)) {
        for pair in actual.records(output).map_err(JobError::outside_tasks)? {
            records.push(ExampleRecord { output: output.map(Into::into), pair });
        }
    }
    Ok(records)
}
