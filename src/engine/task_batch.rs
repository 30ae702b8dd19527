//! Runs the tasks of one stage, on several threads where that pays.

use super::error::JobError;
use super::execution::{Execution, Observe};
use super::plan::Plan;
use super::trace::TaskTrace;
use crate::format::{InputFile, Split};
use crate::runtime::TaskCost;
use crate::support::{cores, in_parallel, lock};
use crate::task::{Cursor, MapSource, RunPurpose, SplitPlace, Stage, StepRun, Task, TaskReport, guarded};
use anyhow::Result;
use std::cell::RefCell;
use std::sync::Mutex;

/// Less input than this is done before a thread has started.
const WORTH_THREADS: u64 = 256 << 10;
/// The same, for a worker process.
const WORTH_WORKERS: u64 = 16 << 20;

pub(super) struct TaskBatch<'a> {
    pub plan: &'a Plan,
    /// The first step's inputs, for the line that an error names.
    pub job_inputs: &'a [InputFile],
    pub run: &'a StepRun<'a>,
    pub stage: Stage,
    /// The tasks' numbers, in the order in which they start. A task's *index* is its position here.
    pub numbers: &'a [usize],
    /// For map tasks: the step's files, and each task's split of them.
    pub inputs: &'a [InputFile],
    pub splits: &'a [Split],
    pub input_bytes: u64,
    pub cost: TaskCost,
    pub observe: Observe,
}

struct EndedTask {
    index: usize,
    has_failed: bool,
    report: TaskReport,
    trace: Option<TaskTrace>,
}

impl TaskBatch<'_> {
    /// Gives what `work` gives for each task, and adds what the tasks report to `execution`, both in that order.
    pub fn run_all<T: Send>(
        &self,
        execution: &mut Execution,
        work: impl Fn(&Task, Option<&mut TaskTrace>) -> Result<T> + Sync,
    ) -> Result<Vec<T>, Box<JobError>> {
        let threads = if self.is_worth_threads() { cores() } else { 1 };
        let ended = Mutex::new(Vec::with_capacity(self.numbers.len()));
        let results = in_parallel(self.numbers.len(), threads, |index, worker| {
            let (result, task) = self.run_one(index, &self.run.context.monitor.cursors[worker], &work);
            lock(&ended).push(task);
            result
        });
        let gathered = self.gather(std::mem::take(&mut *lock(&ended)), execution);
        let results = results?;
        gathered.map_err(JobError::outside_tasks)?;
        Ok(results)
    }

    fn is_worth_threads(&self) -> bool {
        match self.cost {
            TaskCost::Call => self.input_bytes >= WORTH_THREADS,
            // Each thread needs a worker of its own. Specs keep the cores busy with other cases.
            TaskCost::Request => {
                self.run.context.purpose == RunPurpose::Production && self.input_bytes >= WORTH_WORKERS
            }
            TaskCost::Process => true,
        }
    }

    fn run_one<T>(
        &self,
        index: usize,
        cursor: &Cursor,
        work: &impl Fn(&Task, Option<&mut TaskTrace>) -> Result<T>,
    ) -> (Result<T, Box<JobError>>, EndedTask) {
        let number = self.numbers[index];
        let split = self.splits.get(index).copied();
        let report = RefCell::default();
        let source = split.and_then(|split| self.source(split));
        let task = Task { index, source, ..self.run.task(self.stage, number, cursor, &report) };
        let mut trace = (self.observe == Observe::Trace).then(|| TaskTrace { number, split, ..TaskTrace::default() });
        cursor.begin(self.run.step, self.stage, split.map_or(0, |split| split.file));
        let result = guarded(|| {
            self.run.context.monitor.check()?;
            let result = work(&task, trace.as_mut())?;
            task.finish_named_outputs()?;
            Ok(result)
        });
        let result = result.map_err(|fault| JobError::at(*fault, &cursor.position(), self.plan, self.job_inputs));
        cursor.end();
        let ended = EndedTask { index, has_failed: result.is_err(), report: report.take(), trace };
        (result, ended)
    }

    fn source(&self, split: Split) -> Option<MapSource<'_>> {
        let file = self.inputs.get(split.file)?;
        let extent = split.extent(file);
        let (turn, turns) = split.turn.map_or((0, 1), |turn| (turn.task, turn.tasks));
        Some(MapSource {
            name: &file.name,
            path: file.path.as_deref(),
            start: extent.start,
            length: extent.end - extent.start,
            is_utf8: file.is_utf8,
            is_records: file.as_records().is_some(),
            place: Some(SplitPlace {
                file: split.file,
                file_length: file.len(),
                from: split.from,
                to: split.to,
                turn,
                turns,
            }),
        })
    }

    /// Fails if the tasks have too many counters between them.
    fn gather(&self, mut ended: Vec<EndedTask>, execution: &mut Execution) -> Result<()> {
        ended.sort_by_key(|task| task.index);
        // Whether a task after the failed one ran is a matter of timing, so its report is left out.
        if let Some(first_failed) = ended.iter().position(|task| task.has_failed) {
            ended.truncate(first_failed + 1);
        }
        if let Some(step) = execution.trace.last_mut() {
            let of_stage = if self.stage == Stage::Map { &mut step.maps } else { &mut step.reducers };
            *of_stage = ended.iter_mut().filter_map(|task| task.trace.take()).collect();
        }
        ended.iter().try_for_each(|task| execution.report.absorb(&task.report, self.run.counter_limits))
    }
}
