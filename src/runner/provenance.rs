//! Where a wrong record came from: the values that its reducer got, and the input lines behind them.

use crate::compare::{Mismatch, Pattern, Row};
use crate::engine::{Combine, InputLine, Observe, PlannedStep, Schedule, Splits, StepTrace};
use crate::format::Split;
use crate::prepared::{PreparedCase, RunOutput};
use crate::record::{Pair, Records, Value, decode};
use crate::runtime::RecordSide;
use crate::support::lines_of;
use crate::task::Moment;
use std::collections::BTreeSet;

const MOST_KEYS: usize = 3;
const SHOWN_LINES: usize = 6;
const SHOWN_VALUES: usize = 12;
/// Several wrong records may come from one key, or from none that can be found, so more are looked at than are shown.
const MOST_KEYS_TRIED: usize = 4 * MOST_KEYS;
/// A child process does not say which line it is on. To trace one, the mapper is run again with a process for each
/// line, if there are no more lines than this.
const MOST_LINES_ALONE: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Provenance {
    pub key: Value,
    /// The key that the reducer got, which may be another.
    pub group: Value,
    /// The first of the values that the reducer got.
    pub values: Vec<Value>,
    pub value_count: usize,
    /// The first of the lines that they came from.
    pub lines: Vec<InputLine>,
    pub line_count: usize,
}

/// A key that a mapper emitted.
struct MappedKey {
    key: Value,
    line: LinePosition,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LinePosition {
    file: usize,
    offset: u64,
}

/// A key that a reducer emitted.
struct ReducedKey<'a> {
    key: Value,
    /// The key that the reducer was on, encoded.
    group: &'a [u8],
}

/// The keys on their way through the last step, as far as its runtime knows where each was emitted.
struct KeyHistory<'a> {
    step: &'a PlannedStep,
    trace: &'a StepTrace,
    mapped: Vec<MappedKey>,
    received: Vec<Pair>,
    reduced: Vec<ReducedKey<'a>>,
}

/// `run` must have been traced.
pub(super) fn trace_back(prepared: &PreparedCase, run: &RunOutput, mismatches: &[Mismatch]) -> Vec<Provenance> {
    let rows = mismatches.iter().filter(|mismatch| mismatch.output.is_none()).flat_map(Mismatch::rows);
    let keys: Vec<_> = rows.filter_map(key_of_row).filter(|key| !key.has_matcher()).take(MOST_KEYS_TRIED).collect();
    let steps = run.execution.steps(prepared.plan);
    let Some(trace) = run.execution.trace.get(steps.len() - 1) else { return Vec::new() };
    if keys.is_empty() {
        return Vec::new();
    }
    let history = KeyHistory::of_last_step(prepared, steps, trace);
    let mut sources: Vec<Provenance> = Vec::new();
    for source in keys.iter().filter_map(|key| history.provenance(key)) {
        if sources.iter().all(|known| known.group != source.group) {
            sources.push(source);
        }
        if sources.len() == MOST_KEYS {
            break;
        }
    }
    sources
}

fn key_of_row(row: &Row) -> Option<Pattern> {
    match (&row.actual, &row.expected) {
        (Some((key, _)), _) => Some(Pattern::of(key)),
        (None, expected) => expected.as_ref().map(|(key, _)| key.clone()),
    }
}

impl<'a> KeyHistory<'a> {
    fn of_last_step(prepared: &PreparedCase, steps: &'a [PlannedStep], trace: &'a StepTrace) -> Self {
        let plan = prepared.plan;
        let step = &steps[steps.len() - 1];
        let decoded = |side, records| prepared.decode(step, side, records).unwrap_or_default();
        let received = trace.reducers.iter().flat_map(|task| decoded(RecordSide::Shuffle, &task.received)).collect();
        let mut reduced = Vec::new();
        if step.runtime.knows_current_record() {
            for task in &trace.reducers {
                for ((key, _), point) in decoded(plan.output_side(), &task.emitted).into_iter().zip(&task.emitted_at) {
                    if matches!(point.moment, Moment::Record(_)) {
                        reduced.push(ReducedKey { key, group: &point.key });
                    }
                }
            }
        }
        let reads_the_cases_lines = steps.len() == 1 && prepared.inputs.iter().all(|file| file.as_records().is_none());
        let mapped = if reads_the_cases_lines { mapped_keys(prepared, step, trace) } else { Vec::new() };
        Self { step, trace, mapped, received, reduced }
    }

    fn provenance(&self, wrong_key: &Pattern) -> Option<Provenance> {
        // A reducer may emit another key than it got.
        let emitted = self.reduced.iter().find(|reduced| wrong_key.matches_key(&reduced.key));
        let mut earlier_keys =
            self.received.iter().map(|(key, _)| key).chain(self.mapped.iter().map(|mapped| &mapped.key));
        let group = emitted
            .and_then(|reduced| decode(reduced.group).ok())
            .or_else(|| earlier_keys.find(|key| wrong_key.matches_key(key)).cloned())?;
        // Under a secondary sort, the group is the first part of the key.
        let is_in_group =
            |key: &Value| *key == group || matches!(key, Value::List(parts) if parts.len() == 2 && parts[0] == group);
        let values: Vec<_> = self.received.iter().filter(|(key, _)| is_in_group(key)).map(|(_, value)| value).collect();
        let lines: BTreeSet<_> =
            self.mapped.iter().filter(|mapped| is_in_group(&mapped.key)).map(|mapped| mapped.line).collect();
        let read_line = |line: &LinePosition| InputLine::at(self.step, self.trace.inputs.get(line.file)?, line.offset);
        Some(Provenance {
            key: emitted.map_or(&group, |reduced| &reduced.key).clone(),
            values: values.iter().take(SHOWN_VALUES).copied().cloned().collect(),
            value_count: values.len(),
            lines: lines.iter().take(SHOWN_LINES).filter_map(read_line).collect(),
            line_count: lines.len(),
            group,
        })
    }
}

/// For a plan of one step.
fn mapped_keys(prepared: &PreparedCase, step: &PlannedStep, trace: &StepTrace) -> Vec<MappedKey> {
    if step.runtime.knows_current_record() {
        return keys_with_lines(prepared, step, trace, |_, moment| {
            if let Moment::Record(offset) = moment { Some(offset) } else { None }
        });
    }
    let lines = prepared.inputs.iter().flat_map(|file| lines_of(file.in_memory().unwrap_or_default()));
    if lines.count() > MOST_LINES_ALONE || !trace.inputs.iter().all(|file| step.may_cut(file)) {
        return Vec::new();
    }
    let line_by_line = Schedule { splits: Splits::Every(1), combiner: Combine::Never, ..Schedule::default() };
    match prepared.run(&prepared.inputs, &line_by_line, Observe::Trace).execution.trace.first() {
        // A mapper that emits something else this way tells nothing about the first run.
        Some(alone) if all_mapped(alone) == all_mapped(trace) => {
            keys_with_lines(prepared, step, alone, |split, _| Some(split.from))
        }
        _ => Vec::new(),
    }
}

fn all_mapped(trace: &StepTrace) -> Records {
    trace.maps.iter().flat_map(|task| task.emitted.iter()).collect()
}

fn keys_with_lines(
    prepared: &PreparedCase,
    step: &PlannedStep,
    trace: &StepTrace,
    offset_at: fn(Split, Moment) -> Option<u64>,
) -> Vec<MappedKey> {
    let side = if step.reducers == Some(0) { prepared.plan.output_side() } else { RecordSide::Shuffle };
    let lines = trace.maps.iter().flat_map(|task| {
        task.emitted_at.iter().map(move |point| {
            let split = task.split?;
            Some(LinePosition { file: split.file, offset: offset_at(split, point.moment)? })
        })
    });
    let pairs = prepared.decode(step, side, &all_mapped(trace)).unwrap_or_default();
    pairs.into_iter().zip(lines).filter_map(|((key, _), line)| Some(MappedKey { key, line: line? })).collect()
}
