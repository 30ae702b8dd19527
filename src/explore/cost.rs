//! What a schedule costs, and how much a case may spend.

use crate::engine::{Combine, Plan, PlannedStep, Schedule, StepFacts, most_splits};
use crate::format::InputFile;
use crate::prepared::PreparedCase;
use crate::runtime::TaskCost;
use crate::task::InputKind;

/// A job whose tasks are function calls can afford a task for each of so many lines or values.
const MOST_CALL_TASKS: usize = 20_000;
/// The same for a job whose tasks are requests to a worker.
const MOST_REQUEST_TASKS: usize = 2000;
/// The same for a job whose tasks are processes. Few people type a longer input.
pub(super) const MOST_UNSUSPECTED_PROCESS_TASKS: usize = 100;
/// The same again, once there is reason to suspect its mapper.
const MOST_PROCESS_TASKS: usize = 1000;
/// The records that all of a case's schedules may handle, beyond the essential ones.
const RECORD_BUDGET: usize = 2_000_000;
/// Long lines cost more than short ones, so this many bytes of input count as one more record.
const BYTES_AS_A_RECORD: usize = 100;
/// The processes that each step may start, beyond those of the essential schedules.
const FURTHER_STARTS: usize = 16;

/// How many tasks a schedule may have when there is reason for them.
pub(super) fn most_tasks(cost: TaskCost) -> usize {
    match cost {
        TaskCost::Call => MOST_CALL_TASKS,
        TaskCost::Request => MOST_REQUEST_TASKS,
        TaskCost::Process => MOST_PROCESS_TASKS,
    }
}

/// How many cost too little to need a reason.
pub(super) fn most_cheap_tasks(cost: TaskCost) -> usize {
    if cost == TaskCost::Process { 0 } else { most_tasks(cost) }
}

#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub runs: usize,
    pub further_starts: usize,
}

impl Budget {
    pub fn of(prepared: &PreparedCase, facts: &[StepFacts]) -> Self {
        let bytes: u64 = prepared.inputs.iter().map(InputFile::len).sum();
        let handled: usize = facts.iter().map(|facts| facts.lines + facts.emitted).sum();
        let records_in_a_run = handled + bytes as usize / BYTES_AS_A_RECORD + 1;
        let most_records = match prepared.plan.task_cost() {
            TaskCost::Call => RECORD_BUDGET,
            TaskCost::Request | TaskCost::Process => RECORD_BUDGET / 4,
        };
        Self { runs: most_records / records_in_a_run, further_starts: FURTHER_STARTS * facts.len() }
    }
}

/// For a step that the plain run did not finish, as when an error is expected: anything may matter.
pub(super) fn assumed_facts(step: &PlannedStep, inputs: &[InputFile], is_first: bool) -> StepFacts {
    let count_lines = |file| {
        let mut reader = step.open_whole(file).ok()?;
        while reader.next().ok()?.is_some() {}
        Some(reader.records_read() as usize)
    };
    let lines = if is_first { inputs.iter().filter_map(count_lines).sum() } else { 2 };
    let cuttable =
        step.outline().takes != InputKind::Nothing && (!is_first || inputs.iter().any(|file| step.may_cut(file)));
    StepFacts {
        files: if is_first { inputs.len() } else { 1 },
        files_with_lines: 1,
        lines,
        cuttable,
        emitted: lines,
        most_in_a_task: 2,
        most_in_all_tasks: 2,
        values_differ: true,
        ..StepFacts::default()
    }
}

/// At most how many processes the schedule starts, given that the plain one has run.
pub(super) fn process_starts(plan: &Plan, facts: &[StepFacts], schedule: &Schedule) -> usize {
    if plan.task_cost() != TaskCost::Process {
        return 0;
    }
    let mut starts = 0;
    let mut files = facts[0].files;
    // Until something differs from the plain run, each task's result is already known.
    let mut changed = false;
    for (step, facts) in plan.steps.iter().zip(facts) {
        let schedule = schedule.for_step(step.number);
        let maps = most_splits(schedule, files, facts.lines);
        let partitions = step.partitions_under(schedule);
        let reducers = partitions + step.idle_reducers_under(schedule);
        let combiners = match schedule.combiner {
            _ if !step.outline().combines => 0,
            Combine::Never => 0,
            Combine::Each => facts.emitted,
            Combine::Once | Combine::AllButLast | Combine::AllButFirst => maps * partitions,
            _ => 2 * maps * partitions,
        };
        changed |= maps != facts.files || reducers != step.reducers.unwrap_or(1);
        starts += if changed { maps } else { 0 };
        changed |= *schedule != Schedule::default();
        starts += if changed { combiners + reducers } else { 0 };
        files = if reducers == 0 { maps } else { reducers };
    }
    starts
}
