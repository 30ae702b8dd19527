//! A run's records at every stage, as text, for `explain` and the HTML report.

use crate::engine::{PlannedStep, Schedule, StepTrace, TaskTrace};
use crate::format::Split;
use crate::prepared::{PreparedCase, RunOutput};
use crate::record::{Pair, Records, Value};
use crate::runtime::RecordSide;
use crate::spec::write_schedule;
use crate::support::shorten;
use crate::task::Stage;
use crate::yaml::write;
use serde::Serialize;

const MOST_TASKS: usize = 12;
const MOST_ITEMS: usize = 60;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Flow {
    /// As a spec writes it, unless it is the plain one.
    pub schedule: Option<String>,
    pub steps: Vec<FlowStep>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct FlowStep {
    /// From 1, in a job of several.
    pub number: Option<usize>,
    pub maps: Vec<FlowTask>,
    pub reducers: Vec<FlowTask>,
    pub hidden_tasks: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct FlowTask {
    pub title: String,
    pub stages: Vec<Listing>,
    /// For a map task, the reducers that got records from it.
    pub sends_to: Vec<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Listing {
    pub label: String,
    pub items: Vec<String>,
    pub hidden: usize,
}

impl Listing {
    fn new(label: impl Into<String>, items: impl Iterator<Item = String>, count: usize) -> Self {
        let items: Vec<String> = items.take(MOST_ITEMS).map(|item| shorten(&item, 300).into()).collect();
        Self { label: label.into(), hidden: count.saturating_sub(items.len()), items }
    }
}

fn record((key, value): &Pair) -> String {
    format!("{}: {}", write::value(key), write::value(value))
}

impl Flow {
    pub(super) fn of(prepared: &PreparedCase, run: &RunOutput, schedule: &Schedule) -> Self {
        let traced = run.execution.steps(prepared.plan).iter().zip(&run.execution.trace);
        let steps = traced.map(|(step, trace)| TracedStep { prepared, run, step, trace }.flow()).collect();
        Self { schedule: (*schedule != Schedule::default()).then(|| write_schedule(schedule)), steps }
    }
}

struct TracedStep<'a> {
    prepared: &'a PreparedCase<'a>,
    run: &'a RunOutput,
    step: &'a PlannedStep,
    trace: &'a StepTrace,
}

impl TracedStep<'_> {
    fn flow(&self) -> FlowStep {
        let plan = self.prepared.plan;
        let StepTrace { maps, reducers, .. } = self.trace;
        let runs_mappers = !matches!(plan.stage, Some(Stage::Combine | Stage::Reduce));
        let shown_maps = if runs_mappers { MOST_TASKS } else { 0 };
        FlowStep {
            number: (plan.job_steps > 1 || self.run.execution.submitted.len() > 1 || self.step.number > 0)
                .then_some(self.step.number + 1),
            maps: maps.iter().take(shown_maps).map(|task| self.map(task)).collect(),
            reducers: reducers.iter().take(MOST_TASKS).map(|task| self.reducer(task)).collect(),
            hidden_tasks: maps.len().saturating_sub(MOST_TASKS) + reducers.len().saturating_sub(MOST_TASKS),
        }
    }

    fn pairs(&self, side: RecordSide, records: &Records, most: usize) -> Vec<Pair> {
        self.prepared.decode(self.step, side, &records.iter().take(most).collect()).unwrap_or_default()
    }

    fn listing(&self, label: &str, side: RecordSide, records: &Records) -> Listing {
        Listing::new(label, self.pairs(side, records, MOST_ITEMS).iter().map(record), records.len())
    }

    fn named_outputs(&self, stage: Stage, task: &TaskTrace) -> Vec<Listing> {
        let step = self.step.number;
        let mut listings = Vec::new();
        for (part, records) in &self.run.parts {
            let is_of_task = part.step == step && part.stage == stage && part.number == task.number;
            if is_of_task && let Some(name) = &part.output {
                listings.push(self.listing(&format!("wrote to `{name}`"), RecordSide::Named, records));
            }
        }
        listings
    }

    fn map_input(&self, split: Split) -> Option<Listing> {
        let file = self.trace.inputs.get(split.file)?;
        let label =
            file.shown_name().filter(|name| !name.is_empty()).map_or("read".into(), |name| format!("read from {name}"));
        if self.step.runtime.reads_by_itself(split.file) {
            return Some(Listing::new(label, std::iter::once("(what its input format makes of it)".into()), 1));
        }
        let sample = self.step.sample(file, split, MOST_ITEMS).ok()?;
        let shown = sample.first.iter().map(|item| match item {
            Value::List(pair) => record(&(pair[0].clone(), pair[1].clone())),
            line => write::line(&line.plain()),
        });

        Some(Listing::new(label, shown, sample.total))
    }

    fn map(&self, task: &TaskTrace) -> FlowTask {
        let is_map_only = self.step.reducers == Some(0);
        let side = if is_map_only { RecordSide::Output { reduced: false } } else { RecordSide::Shuffle };
        let mut stages = Vec::new();
        if let Some(input) = task.split.and_then(|split| self.map_input(split)) {
            stages.push(input);
        }
        stages.push(self.listing("the mapper emitted", side, &task.emitted));
        if let Some(combined) = &task.combined {
            stages.push(self.listing("after the combiner", side, combined));
        }
        stages.extend(self.named_outputs(Stage::Map, task));
        let sent: foldhash::HashSet<_> =
            task.combined.as_ref().unwrap_or(&task.emitted).iter().map(|(key, _)| key).collect();
        let receivers = self
            .trace
            .reducers
            .iter()
            .take(MOST_TASKS)
            .filter(|reducer| reducer.received.iter().any(|(key, _)| sent.contains(key)));
        FlowTask {
            title: format!("map task {}", task.number + 1),
            stages,
            sends_to: receivers.map(|reducer| reducer.number).collect(),
        }
    }

    fn reducer(&self, task: &TaskTrace) -> FlowTask {
        let stage = self.prepared.plan.stage.unwrap_or(Stage::Reduce);
        let received = self.pairs(RecordSide::Shuffle, &task.received, 100 * MOST_ITEMS);
        let groups: Vec<_> = received.chunk_by(|left, right| left.0 == right.0).collect();
        let group = |same: &&[Pair]| {
            format!(
                "{}: {}",
                write::value(&same[0].0),
                write::list(same.iter().take(300).map(|(_, value)| write::value(value)))
            )
        };
        let unread: Vec<_> = task.received.iter().skip(received.len()).map(|(key, _)| key).collect();
        let side = if stage == Stage::Combine { RecordSide::Shuffle } else { RecordSide::Output { reduced: true } };
        let stages = [
            Listing::new("got", groups.iter().map(group), groups.len() + unread.chunk_by(PartialEq::eq).count()),
            self.listing("emitted", side, &task.emitted),
        ];
        let stages = stages.into_iter().chain(self.named_outputs(Stage::Reduce, task)).collect();
        FlowTask { title: format!("{} {}", stage.actor(), task.number + 1), stages, sends_to: Vec::new() }
    }
}
