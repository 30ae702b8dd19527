//! Deletes input lines for as long as a schedule still disagrees with the plain one.

use super::candidates::{Candidates, varied_dimensions};
use super::disagreement::Disagreement;
use super::restate::restate;
use crate::compare::{CaseExpectations, Mismatch, has_job_failure};
use crate::engine::{Observe, Schedule, Splits};
use crate::format::InputFile;
use crate::prepared::{PreparedCase, RunOutput};
use crate::runtime::TaskCost;
use crate::spec::Dimension;
use std::ops::Range;

/// Up to this size, each deletion is tried on every schedule of the same kind.
const THOROUGH_LINES: usize = 12;

#[derive(Clone)]
struct SourceLine {
    file: usize,
    bytes: Range<usize>,
    /// Its place among all the case's lines.
    number: usize,
    number_in_file: usize,
}

/// An input on which a schedule disagrees with the plain one.
pub(super) struct Shrunk {
    pub inputs: Vec<InputFile>,
    pub schedule: Schedule,
    pub expected: CaseExpectations,
    pub plain: RunOutput,
    pub varied: RunOutput,
    pub mismatches: Vec<Mismatch>,
    lines: Vec<SourceLine>,
}

impl Shrunk {
    pub fn len(&self) -> usize {
        self.lines.len()
    }
}

struct Shrinker<'a> {
    prepared: &'a PreparedCase<'a>,
    found: &'a Disagreement,
    runs_left: usize,
    /// Counted over all runs.
    lines_left: usize,
}

/// None where a smaller input could not be judged: an error is expected, or matchers decide the verdict.
pub(super) fn shrink(prepared: &PreparedCase, found: &Disagreement, causes: &[Dimension]) -> Option<Shrunk> {
    let mut shrinker = Shrinker::new(prepared, found);
    let mut best = shrinker.by_halves()?;
    while best.len() <= THOROUGH_LINES
        && let Some(smaller) = shrinker.on_any_schedule(&best, causes)
    {
        best = smaller;
    }
    Some(shrinker.with_one_cut(&best).unwrap_or(best))
}

/// Cuts around the lines that a round robin failed by separating, if those are few.
pub(super) fn cuts_like(prepared: &PreparedCase, round_robin: &Disagreement) -> Option<Splits> {
    let shrunk = Shrinker::new(prepared, round_robin).by_halves().filter(|shrunk| shrunk.len() <= THOROUGH_LINES)?;
    let cuts = shrunk.lines.iter().flat_map(|line| [line.number, line.number + 1]).filter(|&cut| cut > 0);
    Some(Splits::After(cuts.collect::<std::collections::BTreeSet<_>>().into_iter().collect()))
}

impl<'a> Shrinker<'a> {
    fn new(prepared: &'a PreparedCase<'a>, found: &'a Disagreement) -> Self {
        match prepared.plan.task_cost() {
            TaskCost::Process => Self { prepared, found, runs_left: 500, lines_left: 3_000_000 },
            TaskCost::Request => Self { prepared, found, runs_left: 1000, lines_left: 3_000_000 },
            TaskCost::Call => Self { prepared, found, runs_left: 10_000, lines_left: 8_000_000 },
        }
    }

    fn all_lines(&self) -> Option<Vec<SourceLine>> {
        let mut lines = Vec::new();
        for (index, file) in self.prepared.inputs.iter().enumerate() {
            let mut reader = self.prepared.plan.steps[0].open_whole(file).ok()?;
            let lines_before = lines.len();
            while let Some(start) = reader.next().ok()?.map(|item| item.offset as usize) {
                let bytes = start..reader.offset() as usize;
                let number = lines.len();
                lines.push(SourceLine { file: index, bytes, number, number_in_file: number - lines_before });
            }
        }
        Some(lines)
    }

    fn inputs(&self, lines: &[SourceLine]) -> Vec<InputFile> {
        let files = &self.prepared.inputs;
        let file = |lines: &[SourceLine]| {
            let bytes = files[lines[0].file].in_memory().unwrap_or_default();
            files[lines[0].file]
                .holding(lines.iter().map(|line| &bytes[line.bytes.clone()]).collect::<Vec<_>>().concat())
        };
        match lines {
            [] => files.iter().take(1).map(|file| file.holding(Vec::new())).collect(),
            _ => lines.chunk_by(|left, right| left.file == right.file).map(file).collect(),
        }
    }

    /// The schedule that was found, with each remaining line in the task that it had.
    fn adapted(&self, lines: &[SourceLine]) -> Schedule {
        let schedule = self.found.schedule.clone();
        let task = |line: &SourceLine| match &schedule.splits {
            Splits::After(cuts) => cuts.partition_point(|&cut| cut <= line.number),
            Splits::Every(size) => line.number_in_file / size,
            _ => 0,
        };
        let cuts_later_step = schedule.step.is_some_and(|step| step != self.prepared.plan.steps[0].number);
        if cuts_later_step || !matches!(schedule.splits, Splits::After(_) | Splits::Every(2..)) {
            return schedule;
        }
        // A new file starts a new task without any cut.
        let is_cut = |&at: &usize| lines[at - 1].file == lines[at].file && task(&lines[at - 1]) != task(&lines[at]);
        Schedule { splits: Splits::After((1..lines.len()).filter(is_cut).collect()), ..schedule }
    }

    /// None when the budget is spent.
    fn run(&mut self, inputs: &[InputFile], lines: usize, schedule: &Schedule, observe: Observe) -> Option<RunOutput> {
        let has_process_for_each_line =
            self.prepared.plan.task_cost() == TaskCost::Process && schedule.splits == Splits::Every(1);
        let runs_left = self.runs_left.checked_sub(if has_process_for_each_line { 1 + lines / 4 } else { 1 })?;
        self.lines_left = self.lines_left.checked_sub(lines)?;
        self.runs_left = runs_left;
        self.prepared.context.monitor.check().ok()?;
        Some(self.prepared.run(inputs, schedule, observe))
    }

    /// The first of the schedules that fails on these lines in the way that was found.
    fn attempt(
        &mut self,
        lines: Vec<SourceLine>,
        schedules: impl FnOnce(&[InputFile], &RunOutput) -> Vec<Schedule>,
    ) -> Option<Shrunk> {
        let prepared = self.prepared;
        let inputs = self.inputs(&lines);
        let plain = self
            .run(&inputs, lines.len(), &Schedule::default(), Observe::StepFacts)
            .filter(|plain| plain.execution.error.is_none())?;
        for schedule in schedules(&inputs, &plain) {
            let varied = self.run(&inputs, lines.len(), &schedule, Observe::Nothing)?;
            let has_same_output = prepared.digest(&varied) == prepared.digest(&plain);
            if has_same_output || varied.execution.error.is_some() != self.found.is_error() {
                continue;
            }
            // The case's expectations are for its whole input. For these lines, the plain run says what is right.
            let expected = restate(&prepared.expected, &self.found.mismatches, &prepared.view(&plain)).ok()?;
            let mismatches = prepared.judge_without_counters(&expected, &varied);
            let fails_in_the_same_way = !mismatches.is_empty() && has_job_failure(&mismatches) == self.found.is_error();
            // A full list of records is copied from the plain run, so that run needs no judging against it.
            let lists_all_records = expected.each_output().all(|(_, output)| output.all.is_some());
            let plain_passes = || lists_all_records || prepared.judge_without_counters(&expected, &plain).is_empty();
            if fails_in_the_same_way && plain_passes() {
                return Some(Shrunk { inputs, schedule, expected, plain, varied, mismatches, lines });
            }
        }
        None
    }

    fn on_same_schedule(&mut self, lines: Vec<SourceLine>) -> Option<Shrunk> {
        let schedule = self.adapted(&lines);
        self.attempt(lines, |_, _| vec![schedule])
    }

    /// Deletes halves, then quarters, and so on to single lines.
    fn by_halves(&mut self) -> Option<Shrunk> {
        if self.prepared.expected.error.is_some() {
            return None;
        }
        // A driver's own format may read a binary file, which has no lines to delete.
        let is_binary =
            |file: &InputFile| file.as_records().is_none() && file.in_memory().is_some_and(|bytes| bytes.contains(&0));
        if self.prepared.plan.driver.is_some() && self.prepared.inputs.iter().any(is_binary) {
            return None;
        }
        let lines = self.all_lines()?;
        let mut best = self.on_same_schedule(lines)?;
        let mut size = best.len().div_ceil(2);
        while size > 0 {
            let before = best.len();
            let mut start = 0;
            while start < best.len() && self.runs_left > 0 && self.lines_left >= best.len() {
                let rest = [&best.lines[..start], &best.lines[best.len().min(start + size)..]].concat();
                match self.on_same_schedule(rest) {
                    Some(smaller) => best = smaller,
                    None => start += size,
                }
            }
            // Single lines are tried for as long as one goes.
            if size == 1 && best.len() == before {
                break;
            }
            size = size.div_ceil(2);
        }
        Some(best)
    }

    /// Deletes one line, trying every schedule that varies the same dimensions.
    fn on_any_schedule(&mut self, best: &Shrunk, causes: &[Dimension]) -> Option<Shrunk> {
        let prepared = self.prepared;
        let found_dimensions = varied_dimensions(&self.found.schedule);
        let step = self.found.schedule.step;
        let mut dimensions_to_try = prepared.valid.vary.clone();
        dimensions_to_try.retain(|dimension| found_dimensions.contains(dimension) || causes.contains(dimension));
        let is_alike = |schedule: &Schedule| {
            let its_dimensions = varied_dimensions(schedule);
            (its_dimensions == found_dimensions || its_dimensions == causes)
                && (step.is_none() || schedule.step == step)
        };
        let alike = |inputs: &[InputFile], plain: &RunOutput| {
            Candidates::new(prepared, inputs, &plain.execution, &dimensions_to_try)
                .all()
                .filter(is_alike)
                .chain([best.schedule.clone()])
                .collect()
        };
        (0..best.len()).find_map(|gone| self.attempt([&best.lines[..gone], &best.lines[gone + 1..]].concat(), alike))
    }

    /// The same lines in two splits, if they are in more and two are enough.
    fn with_one_cut(&mut self, best: &Shrunk) -> Option<Shrunk> {
        let has_many_cuts = match &best.schedule.splits {
            Splits::Every(_) => true,
            Splits::After(cuts) => cuts.len() > 1,
            _ => false,
        };
        if !has_many_cuts || !(2..=THOROUGH_LINES).contains(&best.len()) {
            return None;
        }
        let with_cut = |cut| Schedule { splits: Splits::After(vec![cut]), ..best.schedule.clone() };
        self.attempt(best.lines.clone(), |_, _| (1..best.len()).map(with_cut).collect())
    }
}
