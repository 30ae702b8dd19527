//! Runs one step: its map tasks, then its reducers.

use super::error::JobError;
use super::execution::{Execution, Observe};
use super::plan::{Plan, PlannedStep};
use super::schedule::{Combine, Order, Schedule};
use super::splits::{plan_splits, task_numbers};
use super::task_batch::TaskBatch;
use super::trace::{StepFacts, StepTrace, TaskTrace, Tee, flatten};
use crate::config::Limit;
use crate::engine::shuffle::{ByPartition, Collector, Combiner, Merged, SortedRuns};
use crate::format::{InputFile, Split};
use crate::support::lock;
use crate::task::{Destination, Moment, RecordCount, RunContext, Sink, Stage, StepRun, Task, TaskOutput, UsageMeter};
use anyhow::Result;
use std::borrow::Cow;
use std::sync::Mutex;

pub(super) struct StepExecution<'a, 'meter> {
    pub plan: &'a Plan,
    pub step: &'a PlannedStep,
    /// The first step's inputs, for the line that an error names.
    pub job_inputs: &'a [InputFile],
    pub schedule: &'a Schedule,
    pub context: &'a RunContext,
    pub meter: &'meter UsageMeter,
    pub destination: &'a dyn Destination,
    pub observe: Observe,
}

/// What a step's map tasks leave for its reducers.
pub(super) struct MapOutputs<'meter> {
    /// None for a task that wrote straight to the step's output.
    outputs: Vec<Option<SortedRuns<'meter>>>,
    /// The tasks' numbers, in the order of the input.
    numbers: Vec<usize>,
}

impl MapOutputs<'_> {
    pub fn into_numbers(self) -> Vec<usize> {
        self.numbers
    }
}

/// What one map task reads.
#[derive(Clone, Copy)]
struct MapWork<'a> {
    /// None for a job that takes no input.
    file: Option<&'a InputFile>,
    split: Split,
    /// Gathered from all of the step's map tasks.
    facts: &'a Mutex<StepFacts>,
}

impl<'meter> StepExecution<'_, 'meter> {
    /// The reducers that get keys.
    fn partitions(&self) -> usize {
        match self.plan.stage {
            Some(Stage::Combine | Stage::Reduce) => 1,
            _ => self.step.partitions_under(self.schedule),
        }
    }

    fn reducers(&self) -> usize {
        self.partitions().saturating_add(self.step.idle_reducers_under(self.schedule))
    }

    fn combiner(&self) -> Combine {
        let combines = self.step.outline().combines && self.plan.stage.is_none();
        if combines { self.schedule.combiner } else { Combine::Never }
    }

    fn step_run(&self, maps: usize) -> StepRun<'_> {
        let run = self.plan.step_run(self.step, self.partitions(), self.context, self.meter, self.destination);
        StepRun { maps, reducers: self.reducers(), ..run }
    }

    /// The tasks of one stage, with no input files.
    fn batch<'a>(&'a self, run: &'a StepRun, stage: Stage, numbers: &'a [usize], input_bytes: u64) -> TaskBatch<'a> {
        let Self { plan, job_inputs, observe, .. } = *self;
        let cost = self.step.runtime.task_cost();
        TaskBatch { plan, job_inputs, run, stage, numbers, inputs: &[], splits: &[], input_bytes, cost, observe }
    }

    pub fn run_maps(
        &self,
        inputs: &[InputFile],
        execution: &mut Execution,
    ) -> Result<MapOutputs<'meter>, Box<JobError>> {
        let splits = plan_splits(self.step, inputs, self.schedule).map_err(JobError::outside_tasks)?;
        let numbers = task_numbers(&splits, inputs, self.schedule);
        self.plan.limits.check(Limit::Reducers, self.reducers()).map_err(JobError::outside_tasks)?;
        if self.observe == Observe::Trace {
            execution.trace.push(StepTrace { inputs: inputs.to_vec(), ..StepTrace::default() });
        }
        let cuttable = inputs.iter().any(|file| self.step.may_cut(file));
        let facts = Mutex::new(StepFacts { files: inputs.len(), cuttable, ..StepFacts::default() });
        let run = self.step_run(splits.len());
        let input_bytes = inputs.iter().map(InputFile::len).sum();
        let batch = TaskBatch { inputs, splits: &splits, ..self.batch(&run, Stage::Map, &numbers, input_bytes) };
        let outputs = batch.run_all(execution, |task, trace| {
            let split = splits[task.index];
            self.map(task, MapWork { file: inputs.get(split.file), split, facts: &facts }, trace)
        })?;
        if self.observe == Observe::StepFacts {
            let mut facts = std::mem::take(&mut *lock(&facts));
            // The keys serve only to choose reducer counts, and there may be millions.
            if self.step.reducers.is_none() {
                facts.note_keys(ByPartition::new(outputs.iter().flatten()).all());
            }
            execution.facts.push(facts);
        }
        Ok(MapOutputs { outputs, numbers })
    }

    pub fn run_reducers(&self, mapped: &MapOutputs, execution: &mut Execution) -> Result<(), Box<JobError>> {
        if self.plan.stage == Some(Stage::Map) {
            return Ok(());
        }
        let shuffled = ByPartition::new(mapped.outputs.iter().flatten());
        let order = self.schedule.order;
        let groups_of = |reducer| match self.combiner() {
            Combine::Never => Merged::new(shuffled.get(reducer), order),
            _ => Merged::after_combiners(shuffled.get(reducer), shuffled.sources(reducer), order),
        };
        let run = self.step_run(mapped.numbers.len());
        let numbers: Vec<_> = (0..self.reducers()).collect();
        let input_bytes = shuffled.all().iter().map(|run| run.len() as u64).sum();
        let batch = self.batch(&run, self.plan.stage.unwrap_or(Stage::Reduce), &numbers, input_bytes);
        batch.run_all(execution, |task, mut trace| {
            if let Some(trace) = &mut trace {
                trace.received = flatten(groups_of(task.number));
            }
            self.reduce(task, groups_of(task.number), trace)
        })?;
        Ok(())
    }

    fn map(&self, task: &Task, work: MapWork, mut trace: Option<&mut TaskTrace>) -> Result<Option<SortedRuns<'meter>>> {
        if task.run.reducers == 0 || self.plan.stage == Some(Stage::Map) {
            let mut part = task.run.destination.open(task.part(None))?;
            self.run_mapper(task, work, &mut *part, trace)?;
            part.finish()?;
            return Ok(None);
        }
        let how = self.combiner();
        let runtime = &*self.step.runtime;
        let mut collector =
            Collector::new(Combiner { runtime, task, meter: self.meter, how, order: self.schedule.order });
        // A combiner or reducer that is tested alone is given what a mapper would have emitted.
        if self.plan.stage.is_some()
            && let Some(given) = work.file.and_then(InputFile::as_records)
        {
            given.iter().try_for_each(|(key, value)| collector.put(key, value))?;
        } else {
            self.run_mapper(task, work, &mut collector, trace.as_deref_mut())?;
        }
        if self.observe == Observe::StepFacts {
            let spills = ByPartition::new(collector.spills()?);
            lock(work.facts).survey(spills.all());
        }
        let output = collector.into_output()?;
        if let Some(trace) = trace
            && how != Combine::Never
        {
            trace.combined = Some(flatten(Merged::new(&output.runs().collect::<Vec<_>>(), Order::Input)));
        }
        Ok(Some(output))
    }

    fn run_mapper(&self, task: &Task, work: MapWork, sink: &mut dyn Sink, trace: Option<&mut TaskTrace>) -> Result<()> {
        let file = work.file.map_or_else(|| Cow::Owned(InputFile::text("", "")), Cow::Borrowed);
        let mut reader = self.step.open(&file, work.split, Some(&self.context.monitor))?;
        let emitted = emit_into(sink, task, trace, |out| self.step.runtime.map(task, &mut *reader, out))?;
        task.cursor.set(Moment::Unknown);
        if !self.step.runtime.counts_own_records() {
            task.count_records(reader.records_read(), emitted);
        }
        let mut facts = lock(work.facts);
        facts.lines += reader.records_read() as usize;
        facts.files_with_lines += usize::from(reader.records_read() > 0);
        Ok(())
    }

    fn reduce(&self, task: &Task, mut groups: Merged, trace: Option<&mut TaskTrace>) -> Result<()> {
        let mut part = task.run.destination.open(task.part(None))?;
        let emitted = emit_into(&mut *part, task, trace, |out| match task.stage {
            Stage::Combine => self.step.runtime.combine(task, &mut groups, out),
            _ => self.step.runtime.reduce(task, &mut groups, out),
        })?;
        if self.step.runtime.counts_own_records() {
            return part.finish();
        }
        task.count_records(groups.records, emitted);
        let counters = &mut task.report.borrow_mut().counters;
        // A secondary sort has counted its own groups, which are fewer than the keys.
        if task.stage == Stage::Reduce && counters.records(RecordCount::ReduceGroups) == 0 {
            counters.count(RecordCount::ReduceGroups, groups.groups);
        }
        part.finish()
    }
}

/// Runs `work` with an output that leads to `sink`, and gives the number of records that it emitted.
fn emit_into(
    sink: &mut dyn Sink,
    task: &Task,
    trace: Option<&mut TaskTrace>,
    work: impl FnOnce(&mut TaskOutput) -> Result<()>,
) -> Result<u64> {
    let mut tee;
    let sink: &mut dyn Sink = match trace {
        Some(trace) => {
            tee = Tee { inner: sink, trace, cursor: task.cursor, stage: task.stage };
            &mut tee
        }
        None => sink,
    };
    let mut out = TaskOutput::new(sink, task.run);
    work(&mut out)?;
    Ok(out.records)
}
