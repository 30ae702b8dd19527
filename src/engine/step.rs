//! Runs one step: its map tasks, then its reducers.

use super::collect::{Collector, Combiner};
use super::merge::Merged;
use super::sorted::{ByPartition, Sorted};
use super::splits::{Split, plan_splits};
use super::trace::{TaskTrace, Tee, flatten};
use super::{
    Combine, Execution, Facts, InputFile, JobError, Observe, Order, Plan, PlannedStep, Reader, Schedule, StepTrace,
};
use crate::job::{
    Destination, Env, Limit, Meter, Out, RecordCount, Sink, Source, Stage, StepRun, Tally, Task, guarded,
};
use crate::support::{cores, in_parallel, lock};
use anyhow::Result;
use std::cell::RefCell;
use std::sync::Mutex;

/// Less input than this is done before a thread has started.
const WORTH_THREADS: u64 = 256 << 10;

type Failed = Box<JobError>;

pub(super) struct StepExecution<'a> {
    pub plan: &'a Plan,
    pub step: &'a PlannedStep,
    pub inputs: &'a [InputFile],
    /// The first step's inputs, for the line that an error names.
    pub job_inputs: &'a [InputFile],
    pub schedule: &'a Schedule,
    pub observe: Observe,
}

/// What the tasks of one stage report, in any order.
#[derive(Default)]
struct Reports {
    tallies: Vec<(usize, Tally)>,
    traces: Vec<TaskTrace>,
    first_failed: Option<usize>,
}

impl StepExecution<'_> {
    /// The reducers that get keys.
    fn partitions(&self) -> usize {
        match self.plan.stage {
            Some(Stage::Combine | Stage::Reduce) => 1,
            _ => self.step.reducers.or(self.schedule.reducers).unwrap_or(1),
        }
    }

    pub fn run(
        &self,
        env: &Env,
        meter: &Meter,
        destination: &dyn Destination,
        execution: &mut Execution,
    ) -> Result<(), Failed> {
        let Self { plan, step, inputs, schedule, .. } = *self;
        let splits = plan_splits(step, inputs, schedule).map_err(JobError::outside_tasks)?;
        let reducers = self.partitions().saturating_add(usize::from(schedule.idle_reducer && step.reducers.is_none()));
        plan.limits.check(Limit::Reducers, reducers).map_err(JobError::outside_tasks)?;
        let run =
            StepRun { maps: splits.len(), reducers, ..plan.step_run(step, self.partitions(), env, meter, destination) };
        if self.observe == Observe::Trace {
            execution.trace.push(StepTrace { inputs: inputs.to_vec(), ..StepTrace::default() });
        }
        let facts = Mutex::new(Facts {
            files: inputs.len(),
            cuttable: inputs.iter().any(|file| step.may_cut(file)),
            ..Facts::default()
        });
        let size: u64 = inputs.iter().map(InputFile::len).sum();
        let mapped = self.tasks(&run, Stage::Map, &splits, splits.len(), size, execution, |task, trace| {
            self.map(task, meter, splits[task.number], &facts, trace)
        });
        let mut facts = std::mem::take(&mut *lock(&facts));
        let shuffled = ByPartition::new(mapped.iter().flatten().flatten());
        if self.observe == Observe::Facts && mapped.is_ok() {
            facts.sample_keys(shuffled.all());
            execution.facts.push(facts);
        }
        mapped.as_ref().map_err(Clone::clone)?;
        if plan.stage != Some(Stage::Map) {
            let size = shuffled.all().iter().map(|run| run.len() as u64).sum();
            let stage = plan.stage.unwrap_or(Stage::Reduce);
            self.tasks(&run, stage, &[], reducers, size, execution, |task, trace| {
                self.reduce(task, shuffled.get(task.number), trace)
            })?;
        }
        Ok(())
    }

    /// Runs the tasks of one stage, and gathers what they report in the order of their numbers.
    #[expect(clippy::too_many_arguments)]
    fn tasks<T: Send>(
        &self,
        run: &StepRun,
        stage: Stage,
        splits: &[Split],
        count: usize,
        size: u64,
        execution: &mut Execution,
        work: impl Fn(&Task, Option<&mut TaskTrace>) -> Result<T> + Sync,
    ) -> Result<Vec<T>, Failed> {
        let reports = Mutex::new(Reports::default());
        let threads = if size >= WORTH_THREADS || self.plan.spawns() { cores() } else { 1 };
        let results = in_parallel(count, threads, |number, worker| {
            let (split, cursor, tally) =
                (splits.get(number).copied(), &run.env.watch.cursors[worker], RefCell::default());
            let task = Task {
                run,
                stage,
                number,
                partition: number,
                source: split.and_then(|split| self.source(split)),
                cursor,
                tally: &tally,
                named: RefCell::default(),
            };
            let mut trace =
                (self.observe == Observe::Trace).then(|| TaskTrace { number, split, ..TaskTrace::default() });
            cursor.begin(self.step.number, stage, split.map_or(0, |split| split.file));
            let result = guarded(|| {
                run.env.watch.check()?;
                let result = work(&task, trace.as_mut())?;
                task.finish_named_outputs().map(|()| result)
            });
            let result = result.map_err(|fault| JobError::at(*fault, &cursor.place(), self.plan, self.job_inputs));
            cursor.end();
            let mut reports = lock(&reports);
            reports.tallies.push((number, tally.take()));
            reports.traces.extend(trace);
            if result.is_err() {
                reports.first_failed = Some(reports.first_failed.map_or(number, |first| first.min(number)));
            }
            result
        });

        // Whether a task after the failed one ran is a matter of timing, so its report is left out.
        let Reports { mut tallies, mut traces, first_failed } = std::mem::take(&mut *lock(&reports));
        let last = first_failed.unwrap_or(usize::MAX);
        if let Some(step) = execution.trace.last_mut() {
            traces.retain(|trace| trace.number <= last);
            traces.sort_by_key(|trace| trace.number);
            *(if stage == Stage::Map { &mut step.maps } else { &mut step.reducers }) = traces;
        }
        tallies.sort_by_key(|(number, _)| *number);
        let absorbed = tallies
            .iter()
            .take_while(|(number, _)| *number <= last)
            .try_for_each(|(_, tally)| execution.tally.absorb(tally, run.most_counters));
        results.and_then(|results| absorbed.map(|()| results).map_err(JobError::outside_tasks))
    }

    fn source(&self, split: Split) -> Option<Source<'_>> {
        let file = self.inputs.get(split.file)?;
        let (start, length) = split.extent(file);
        Some(Source {
            name: &file.name,
            path: file.path.as_deref(),
            start,
            length,
            is_utf8: file.is_utf8,
            is_records: file.as_records().is_some(),
        })
    }

    fn map<'m>(
        &self,
        task: &Task,
        meter: &'m Meter,
        split: Split,
        facts: &Mutex<Facts>,
        mut trace: Option<&mut TaskTrace>,
    ) -> Result<Option<Sorted<'m>>> {
        let tasks = &*self.step.tasks;
        if task.run.reducers == 0 || self.plan.stage == Some(Stage::Map) {
            let mut part = task.run.destination.open(task.part(None))?;
            self.run_mapper(task, split, &mut *part, facts, trace)?;
            return part.finish().map(|()| None);
        }
        let combines = tasks.outline().combines && self.plan.stage.is_none();
        let how = if combines { self.schedule.combiner } else { Combine::Never };
        let mut collector = Collector::new(Combiner { tasks, task, meter, how, order: self.schedule.order });
        match self.inputs.first().and_then(InputFile::as_records).filter(|_| self.plan.stage.is_some()) {
            // A combiner or reducer that is tested alone is given what a mapper would have emitted.
            Some(given) => given.iter().try_for_each(|(key, value)| collector.put(key, value))?,
            None => self.run_mapper(task, split, &mut collector, facts, trace.as_deref_mut())?,
        }
        if self.observe == Observe::Facts {
            let spills = ByPartition::new(collector.spills()?);
            lock(facts).survey(spills.all());
        }
        let output = collector.into_output()?;
        if let Some(trace) = trace.filter(|_| how != Combine::Never) {
            trace.combined = Some(flatten(&output.runs().collect::<Vec<_>>(), Order::Input));
        }
        Ok(Some(output))
    }

    fn run_mapper(
        &self,
        task: &Task,
        split: Split,
        sink: &mut dyn Sink,
        facts: &Mutex<Facts>,
        trace: Option<&mut TaskTrace>,
    ) -> Result<()> {
        let nothing;
        let file = match self.inputs.get(split.file) {
            Some(file) => file,
            None => {
                nothing = InputFile::text("", "");
                &nothing
            }
        };
        let mut reader = Reader::new(file, split, &self.step.lines, Some(&task.run.env.watch))?;
        let emitted = traced(task, sink, trace, |out| self.step.tasks.map(task, &mut reader, out))?;
        task.cursor.set(crate::job::Moment::Unknown);
        lock(facts).lines += reader.records as usize;
        let counters = &mut task.tally.borrow_mut().counters;
        counters.count(RecordCount::MapInput, reader.records);
        counters.count(RecordCount::MapOutput, emitted);
        Ok(())
    }

    fn reduce(&self, task: &Task, runs: &[&[u8]], mut trace: Option<&mut TaskTrace>) -> Result<()> {
        if let Some(trace) = &mut trace {
            trace.received = flatten(runs, self.schedule.order);
        }
        let (mut part, mut groups) =
            (task.run.destination.open(task.part(None))?, Merged::new(runs, self.schedule.order));
        let emitted = traced(task, &mut *part, trace, |out| match task.stage {
            Stage::Combine => self.step.tasks.combine(task, &mut groups, out),
            _ => self.step.tasks.reduce(task, &mut groups, out),
        })?;
        let counters = &mut task.tally.borrow_mut().counters;
        if task.stage == Stage::Combine {
            counters.count(RecordCount::CombineInput, groups.records);
            counters.count(RecordCount::CombineOutput, emitted);
        } else {
            // A secondary sort has counted its own groups, which are fewer than the keys.
            let counted = counters.records()[RecordCount::ReduceGroups as usize];
            counters.count(RecordCount::ReduceGroups, if counted > 0 { 0 } else { groups.groups });
            counters.count(RecordCount::ReduceInput, groups.records);
            counters.count(RecordCount::ReduceOutput, emitted);
        }
        part.finish()
    }
}

/// Runs `work` with a way out to `sink`, and gives the number of records that it emitted.
fn traced(
    task: &Task,
    sink: &mut dyn Sink,
    trace: Option<&mut TaskTrace>,
    work: impl FnOnce(&mut Out) -> Result<()>,
) -> Result<u64> {
    let mut tee;
    let sink: &mut dyn Sink = match trace {
        Some(trace) => {
            tee = Tee { inner: sink, trace, cursor: task.cursor, stage: task.stage };
            &mut tee
        }
        None => sink,
    };
    let mut out = Out::new(sink, task.run);
    work(&mut out).map(|()| out.records)
}
