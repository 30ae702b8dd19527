//! What a running task knows about its surroundings.

use super::counters::{CounterLimits, RecordCount};
use super::monitor::{Cursor, Moment};
use super::random::Random;
use super::report::TaskReport;
use super::run_context::{RunContext, RunPurpose};
use super::stage::Stage;
use super::streams::{Destination, PartName, Sink};
use super::usage::UsageMeter;
use crate::config::{Settings, settings};
use crate::support::lock;
use anyhow::Result;
use encoding_rs::Encoding;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

/// What is the same for every task of one step.
pub(crate) struct StepRun<'a> {
    pub context: &'a RunContext,
    pub settings: &'a Settings,
    pub meter: &'a UsageMeter,
    pub step: usize,
    pub maps: usize,
    pub reducers: usize,
    /// The reducers that get keys: all, or all but an idle one.
    pub partitions: usize,
    pub counter_limits: CounterLimits,
    pub encoding: &'static Encoding,
    pub outputs: &'a [String],
    pub destination: &'a dyn Destination,
    /// How often each record has asked for random numbers, so that equal records get different ones.
    pub draws: Mutex<HashMap<u64, u64>>,
}

impl<'a> StepRun<'a> {
    /// One of the step's tasks, as the only one of its stage and with no input file.
    pub fn task(
        &'a self,
        stage: Stage,
        number: usize,
        cursor: &'a Cursor,
        report: &'a RefCell<TaskReport>,
    ) -> Task<'a> {
        let named_outputs = RefCell::default();
        Task { run: self, stage, number, index: number, partition: number, source: None, cursor, report, named_outputs }
    }
}

/// The part of a file that a map task reads.
#[derive(Clone, Copy)]
pub(crate) struct MapSource<'a> {
    pub name: &'a str,
    pub path: Option<&'a Path>,
    pub start: u64,
    pub length: u64,
    /// UTF-8, whatever the encoding setting says.
    pub is_utf8: bool,
    /// An earlier step's output, whose names and offsets change with the schedule.
    pub is_records: bool,
    /// None on Hadoop.
    pub place: Option<SplitPlace>,
}

/// A split as the engine made it, for a job that reads the file by itself.
#[derive(Clone, Copy)]
pub(crate) struct SplitPlace {
    /// Which of the step's input files.
    pub file: usize,
    pub file_length: u64,
    /// The task is for the records that start in `from..to`,
    pub from: u64,
    pub to: u64,
    /// and of those, for each whose index modulo `turns` is `turn`.
    pub turn: usize,
    pub turns: usize,
}

pub(crate) struct Task<'a> {
    pub run: &'a StepRun<'a>,
    pub stage: Stage,
    pub number: usize,
    /// Its index among the stage's tasks. For map tasks that follows the input, while their numbers follow their sizes.
    pub index: usize,
    /// For a combiner, the reducer that its records are bound for.
    pub partition: usize,
    pub source: Option<MapSource<'a>>,
    pub cursor: &'a Cursor,
    pub report: &'a RefCell<TaskReport>,
    /// Those that the task has written to so far, by name.
    pub named_outputs: RefCell<Vec<(String, Box<dyn Sink + 'a>)>>,
}

impl Task<'_> {
    /// Only a spec needs the key, for its timeout and its seeded random numbers.
    #[inline]
    pub fn enter_key(&self, position: u64, key: &[u8]) {
        self.cursor.set(Moment::Record(position));
        if self.run.context.purpose == RunPurpose::Test {
            self.cursor.set_key(key);
        }
    }

    pub fn count(&self, group: &str, name: &str, amount: i64) -> Result<()> {
        self.report.borrow_mut().counters.add(group, name, amount, self.run.counter_limits)
    }

    /// Adds to Hadoop's counters of the records that this stage took and gave.
    pub fn count_records(&self, taken: u64, emitted: u64) {
        let (input, output) = match self.stage {
            Stage::Map => (RecordCount::MapInput, RecordCount::MapOutput),
            Stage::Combine => (RecordCount::CombineInput, RecordCount::CombineOutput),
            Stage::Reduce => (RecordCount::ReduceInput, RecordCount::ReduceOutput),
        };
        let counters = &mut self.report.borrow_mut().counters;
        counters.count(input, taken);
        counters.count(output, emitted);
    }

    pub fn log(&self, line: &str) {
        self.run.context.echo(line);
        self.report.borrow_mut().log(line);
        lock(&self.cursor.position).log.log(line);
    }

    pub fn part(&self, output: Option<&str>) -> PartName {
        PartName { output: output.map(Into::into), step: self.run.step, stage: self.stage, number: self.number }
    }

    /// Random numbers that follow the record and not the task, so that no schedule changes them.
    pub fn random(&self, seed: u64) -> Random {
        let random = Random::new(seed).stir(&[self.run.step as u8, self.stage as u8]);
        match (self.cursor.moment(), self.source) {
            (Moment::Record(offset), Some(source)) if self.stage == Stage::Map && !source.is_records => {
                random.stir(source.name.as_bytes()).stir(&offset.to_be_bytes())
            }
            (Moment::Record(_), _) => {
                let random = random.stir(&self.cursor.key());
                let mut draws = lock(&self.run.draws);
                let draw = draws.entry(random.clone().next_u64()).and_modify(|draw| *draw += 1).or_default();
                random.stir(&draw.to_be_bytes())
            }
            (moment, _) => random.stir(&[u8::from(moment == Moment::Cleanup)]).stir(&(self.index as u64).to_be_bytes()),
        }
    }

    /// The settings that Hadoop adds for each task.
    pub fn own_settings(&self) -> Vec<(&'static str, String)> {
        let is_map = self.stage != Stage::Reduce;
        let job = format!("local0_{:04}", self.run.step + 1);
        let task = format!("{job}_{}_{:06}", if is_map { 'm' } else { 'r' }, self.number);
        let mut settings = vec![
            ("mapreduce.job.id", format!("job_{job}")),
            ("mapreduce.task.id", format!("task_{task}")),
            ("mapreduce.task.attempt.id", format!("attempt_{task}_0")),
            ("mapreduce.task.partition", self.number.to_string()),
            ("mapreduce.task.ismap", is_map.to_string()),
            (settings::REDUCERS, self.run.reducers.to_string()),
            (settings::MAPS, self.run.maps.to_string()),
        ];
        if let Some(source) = self.source {
            let path = source.path.and_then(|path| std::path::absolute(path).ok());
            let uri = path.map_or_else(|| format!("file:/{}", source.name), |path| format!("file:{}", path.display()));
            settings.push(("mapreduce.map.input.file", uri));
            settings.push(("mapreduce.map.input.start", source.start.to_string()));
            settings.push(("mapreduce.map.input.length", source.length.to_string()));
        }
        settings
    }

    pub fn put_named(&self, output: &str, key: &[u8], value: &[u8]) -> Result<()> {
        let mut open = self.named_outputs.borrow_mut();
        let index = match open.iter().rposition(|(name, _)| name == output) {
            Some(index) => index,
            None => {
                open.push((output.into(), self.run.destination.open(self.part(Some(output)))?));
                open.len() - 1
            }
        };
        open[index].1.put(key, value)
    }

    pub fn finish_named_outputs(&self) -> Result<()> {
        self.named_outputs.borrow_mut().iter_mut().try_for_each(|(_, part)| part.finish())
    }
}
