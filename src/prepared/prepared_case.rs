//! Loads a case's files, and runs its job.

use super::actual_output::ActualOutput;
use super::expected_records::with_expected_files_read;
use super::run_output::RunOutput;
use crate::backend::{Backend, Submission, TestRun};
use crate::compare::{CaseExpectations, Mismatch, judge};
use crate::config::{LocalSideFiles, SideInput};
use crate::engine::{Driven, Execution, JobError, MemoryOutput, Observe, Plan, PlannedStep, Schedule};
use crate::format::InputFile;
use crate::record::{Pair, Records};
use crate::runtime::{RecordSide, TaskCost};
use crate::spec::{CaseInput, ValidCase};
use crate::support::Compression;
use crate::task::{Monitor, PartName, RunContext, RunPurpose, UsageMeter};
use anyhow::Result;
use std::borrow::Cow;
use std::sync::Arc;

pub(crate) struct PreparedCase<'a> {
    pub valid: &'a ValidCase,
    pub plan: &'a Plan,
    /// In memory, so that every schedule sees the same bytes.
    pub inputs: Vec<InputFile>,
    /// With the records of each `expect_file` read.
    pub expected: Cow<'a, CaseExpectations>,
    pub context: RunContext,
    /// For a job that has a driver.
    pub driven: Option<&'a Driven>,
    backend: &'a dyn Backend,
    _side_files: LocalSideFiles,
}

impl<'a> PreparedCase<'a> {
    pub fn prepare(
        valid: &'a ValidCase,
        backend: &'a dyn Backend,
        driven: Option<&'a Driven>,
        monitor: Arc<Monitor>,
    ) -> Result<Self> {
        let plan = &valid.plan;
        let is_ours_to_place = |side: &&SideInput| matches!(side, SideInput::Text(..)) || !backend.ships_side_files();
        let side_files = SideInput::localize(valid.side_inputs.iter().filter(is_ours_to_place), &plan.limits)?;
        let context = RunContext {
            purpose: RunPurpose::Test,
            side_files: side_files.files.clone().into(),
            seed: Some(valid.seed),
            now: Some(valid.now),
            task_results: (plan.task_cost() == TaskCost::Process).then(Arc::default),
            monitor,
            ..RunContext::default()
        };
        let inputs = match &valid.input {
            CaseInput::Files(files) => load_files(files, plan, backend)?,
            CaseInput::Records(pairs) => {
                let pairs: Vec<_> = pairs.iter().map(|(key, value)| (key, value)).collect();
                vec![plan.steps[0].codec.encode(plan.stage.unwrap_or_default(), &pairs, &context)?]
            }
        };
        let expected = with_expected_files_read(&valid.expected, &plan.limits)?;
        Ok(Self { valid, plan, inputs, expected, context, driven, backend, _side_files: side_files })
    }

    pub fn run(&self, inputs: &[InputFile], schedule: &Schedule, observe: Observe) -> RunOutput {
        self.run_in(&self.context, inputs, schedule, observe)
    }

    /// Runs the case's input afresh, with no result of an earlier run reused. Each `repeat` needs its own number, from 1.
    pub fn repeat(&self, repeat: u64, schedule: &Schedule, observe: Observe) -> RunOutput {
        self.run_in(&RunContext { repeat, ..self.context.clone() }, &self.inputs, schedule, observe)
    }

    fn run_in(&self, context: &RunContext, inputs: &[InputFile], schedule: &Schedule, observe: Observe) -> RunOutput {
        let ValidCase { found_job, generic_options: generic, side_inputs, .. } = self.valid;
        let job = Submission { name: &found_job.name, plan: self.plan, generic, side_inputs, context };
        let meter = UsageMeter::new(self.plan.limits);
        let memory = MemoryOutput::new(&meter, None);
        let mut execution = self
            .backend
            .run_for_test(
                &job,
                TestRun { driven: self.driven, inputs, schedule, observe, meter: &meter, destination: &memory },
            )
            .unwrap_or_else(|error| Execution { error: Some(JobError::outside_tasks(error)), ..Execution::default() });
        if self.plan.driver.is_some() {
            execution.report.counters.regroup(|counter| self.expected.group_as_written(counter));
        }
        let mut parts = memory.take_parts();
        reverse_parts(&mut parts, schedule);
        RunOutput { execution, parts }
    }

    /// The run as it is judged. Counters follow the number of tasks, so they are left out.
    pub fn view<'b>(&'b self, run: &'b RunOutput) -> ActualOutput<'b> {
        ActualOutput { plan: self.plan, context: &self.context, run, shows_counters: false }
    }

    /// For a case's first run, which alone answers for the counters.
    pub fn view_with_counters<'b>(&'b self, run: &'b RunOutput) -> ActualOutput<'b> {
        ActualOutput { shows_counters: true, ..self.view(run) }
    }

    pub fn judge_without_counters(&self, expected: &CaseExpectations, run: &RunOutput) -> Vec<Mismatch> {
        judge(expected, &self.view(run))
    }

    /// Equal for two runs that no expectation of this case can tell apart. None if the run failed.
    pub fn digest(&self, run: &RunOutput) -> Option<u64> {
        if self.expected.is_ordered() { run.ordered_digest() } else { run.unordered_digest() }
    }

    /// How many processes the case has started so far.
    pub fn process_starts(&self) -> usize {
        self.context.task_results.as_ref().map_or(0, |results| results.starts())
    }

    /// Some records of a step, as a spec sees them.
    pub fn decode(&self, step: &PlannedStep, side: RecordSide, records: &Records) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        step.codec.decode(side, records, &self.context, &mut |pair| {
            pairs.push(pair);
            Ok(())
        })?;
        Ok(pairs)
    }
}

fn load_files(files: &[InputFile], plan: &Plan, backend: &dyn Backend) -> Result<Vec<InputFile>> {
    let mut loaded = Vec::new();
    let mut bytes_held = 0;
    for file in files {
        if matches!(file.compression, Some(Compression::Other(_))) && backend.has_own_codecs() {
            loaded.push(file.clone());
        } else {
            let file = file.load(bytes_held, &plan.limits)?;
            bytes_held += file.len();
            loaded.push(file);
        }
    }
    plan.prepare_inputs(loaded)
}

/// Applies [`Schedule::reversed_parts`].
fn reverse_parts(parts: &mut [(PartName, Records)], schedule: &Schedule) {
    let are_of_one_stage =
        |(a, _): &(PartName, _), (b, _): &(PartName, _)| a.output == b.output && a.step == b.step && a.stage == b.stage;
    for of_one_stage in parts.chunk_by_mut(are_of_one_stage) {
        let (PartName { step, stage, .. }, _) = of_one_stage[0];
        if schedule.reversed_parts == Some(stage) && schedule.applies_to(step) {
            of_one_stage.reverse();
        }
    }
}
