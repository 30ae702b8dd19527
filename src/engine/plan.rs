//! A job with its settings, ready to run.

use super::schedule::Schedule;
use crate::api::Job;
use crate::config::{Limit, Limits, Settings, SideInput, settings};
use crate::format::{InputFile, InputFormat, OutputFormat, RecordReader, Split, input_encoding};
use crate::record::{Value, decode};
use crate::runtime::{
    Codec, ConfiguredStep, Driver, DriverSetup, HadoopForm, RecordSide, Runtime, Step, StepDefinition, SubmittedJob,
    TaskCost, settings_for_step,
};
use crate::task::{
    CounterLimits, Destination, InputKind, Monitor, RunContext, RunPurpose, Stage, StepOutline, StepRun, UsageMeter,
};
use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Plan {
    pub steps: Vec<PlannedStep>,
    /// Only this stage of the first step runs.
    pub stage: Option<Stage>,
    pub outputs: Vec<String>,
    pub limits: Limits,
    /// How many steps the job has, run or not.
    pub job_steps: usize,
    /// With one, `steps` holds just the step that stands for the whole driver, and the real ones come as it runs.
    pub driver: Option<Arc<dyn Driver>>,
    /// The one step that runs, from 0.
    pub only_step: Option<usize>,
    /// As in [`DriverSetup`].
    pub typed_for_driver: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct PlannedStep {
    /// Its place in the job, from 0.
    pub number: usize,

    definition: Arc<dyn StepDefinition>,
    pub runtime: Arc<dyn Runtime>,
    pub codec: Arc<dyn Codec>,
    pub input: Arc<dyn InputFormat>,
    pub output: Arc<dyn OutputFormat>,
    pub settings: Settings,
    /// The count, where it is fixed. 0 is map-only.
    pub reducers: Option<usize>,
    pub splittable: bool,

    pub encoding: &'static Encoding,
    pub counter_limits: CounterLimits,
    pub min_split: u64,
    pub limits: Limits,
}

impl Plan {
    /// `given` outranks the job's own settings. Its reducer count is for the last step that runs.
    pub fn new(
        job: &Job,
        given: &Settings,
        only_step: Option<usize>,
        stage: Option<Stage>,
        limits: impl Fn(&Settings) -> Result<Limits>,
    ) -> Result<Self> {
        let chosen = match only_step.or(stage.map(|_| 0)) {
            Some(step) => step..step + 1,
            None => 0..job.steps.len(),
        };
        let mut steps = Vec::new();
        for number in chosen.clone() {
            let step = &job.steps[if job.driver.is_some() { 0 } else { number }];
            let mut settings = step.settings.clone();
            settings.overlay(&settings_for_step(given, number + 1 == chosen.end));
            let settings = settings.for_tasks()?;
            let splittable = stage.is_none() && (job.splittable || number > 0);
            steps.push(PlannedStep::new(step, number, splittable, limits(&settings)?, settings)?);
        }
        let first = steps.first().context("the job has no steps")?;
        let outputs = job.output_names(&first.settings);
        for name in &outputs {
            let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_-.:".contains(c))
                && name.starts_with(char::is_alphanumeric);
            ensure!(
                is_plain && name != "part",
                "`{name}` cannot name an output: use letters, digits, `_`, `-`, `.` and `:`, and not `part`"
            );
        }
        Ok(Self {
            stage,
            outputs,
            limits: first.limits,
            job_steps: job.steps.len(),
            steps,
            driver: job.driver.clone(),
            typed_for_driver: Vec::new(),
            only_step,
        })
    }

    pub fn driver_setup(&self, purpose: RunPurpose, side_inputs: &[SideInput]) -> DriverSetup {
        let Self { stage, only_step, limits, .. } = *self;
        DriverSetup {
            settings: self.steps[0].settings.clone(),
            typed_for_driver: self.typed_for_driver.clone(),
            only_step,
            stage,
            limits,
            purpose,
            side_inputs: side_inputs.into(),
        }
    }

    /// The plan of one job that this plan's driver has submitted.
    pub(super) fn for_submitted(&self, job: &SubmittedJob) -> Result<Self> {
        let splittable = self.steps[0].splittable || self.stage.is_none() && job.number > 0;
        let step = PlannedStep::new(&job.step, job.number, splittable, self.limits, job.step.settings.clone())?;
        // Messages give a step's number only in a job of several.
        let job_steps = if job.is_the_only_job { 1 } else { usize::MAX };
        Ok(Self {
            steps: vec![step],
            job_steps,
            driver: None,
            outputs: Vec::new(),
            typed_for_driver: Vec::new(),
            ..*self
        })
    }

    pub fn last(&self) -> &PlannedStep {
        &self.steps[self.steps.len() - 1]
    }

    /// The form of the records that come out.
    pub fn output_side(&self) -> RecordSide {
        let reduced = self.last().reducers != Some(0);
        match self.stage {
            Some(Stage::Combine) => RecordSide::Shuffle,
            Some(Stage::Map) if reduced => RecordSide::Shuffle,
            Some(Stage::Reduce) => RecordSide::Output { reduced: true },
            _ => RecordSide::Output { reduced },
        }
    }

    /// The inputs in a form that the first step can read.
    pub fn prepare_inputs(&self, inputs: Vec<InputFile>) -> Result<Vec<InputFile>> {
        inputs.into_iter().map(|file| self.steps[0].input.prepare(file)).collect()
    }

    /// Lets the output limit follow the input's size, unless it was set.
    pub fn scale_output_limit_to(&mut self, inputs: &[InputFile]) {
        if self.steps[0].settings.get(Limit::Output.setting()).is_none() {
            self.limits.allow_for_input(inputs.iter().map(InputFile::len).sum());
        }
    }

    /// What the tasks of `step` share, for one map task and so many reducers.
    pub fn step_run<'a>(
        &'a self,
        step: &'a PlannedStep,
        reducers: usize,
        context: &'a RunContext,
        meter: &'a UsageMeter,
        destination: &'a dyn Destination,
    ) -> StepRun<'a> {
        let PlannedStep { ref settings, number, counter_limits, encoding, .. } = *step;
        StepRun {
            context,
            settings,
            meter,
            step: number,
            maps: 1,
            reducers,
            partitions: reducers,
            counter_limits,
            encoding,
            outputs: &self.outputs,
            destination,
            draws: Default::default(),
        }
    }

    /// That of the costliest step.
    pub fn task_cost(&self) -> TaskCost {
        self.steps.iter().map(|step| step.runtime.task_cost()).max().unwrap_or(TaskCost::Call)
    }

    pub fn takes(&self) -> InputKind {
        self.steps[0].outline().takes
    }
}

pub(crate) struct InputSample {
    pub first: Vec<Value>,
    pub total: usize,
}

impl PlannedStep {
    fn new(step: &Step, number: usize, splittable: bool, limits: Limits, settings: Settings) -> Result<Self> {
        let ConfiguredStep { runtime, codec, input, output } = step.definition.clone().configure(&settings, limits)?;
        let outline = step.outline();
        let reducers = match settings.parse(settings::REDUCERS)? {
            _ if outline.never_reduces => Some(0),
            None if !outline.reduces => Some(0),
            count => count,
        };
        limits.check(Limit::Reducers, reducers.unwrap_or(0))?;
        // On Hadoop, `mrspec task` takes some of a job's counters for its own use.
        let reserves_counters = matches!(runtime.on_hadoop(), Some(HadoopForm::ThisProgram));
        Ok(Self {
            encoding: input_encoding(&settings)?,
            counter_limits: CounterLimits::of_step(&settings, reducers != Some(0), reserves_counters)?,
            min_split: settings.parse(settings::MIN_SPLIT)?.unwrap_or(1).max(1),
            definition: step.definition.clone(),
            number,
            runtime,
            codec,
            input,
            output,
            settings,
            reducers,
            splittable,
            limits,
        })
    }

    pub fn outline(&self) -> &StepOutline {
        self.definition.outline()
    }

    /// Reads one split of one of the step's input files.
    pub fn open<'a>(
        &'a self,
        file: &'a InputFile,
        split: Split,
        monitor: Option<&'a Monitor>,
    ) -> Result<Box<dyn RecordReader + 'a>> {
        self.input.open(file, split, monitor)
    }

    pub fn open_whole<'a>(&'a self, file: &'a InputFile) -> Result<Box<dyn RecordReader + 'a>> {
        self.open(file, Split::whole(0), None)
    }

    /// The reducers that get keys under a schedule.
    pub fn partitions_under(&self, schedule: &Schedule) -> usize {
        self.reducers.or(schedule.reducers).unwrap_or(1)
    }

    /// The reducers that a schedule adds to those, to run with no key at all.
    pub fn idle_reducers_under(&self, schedule: &Schedule) -> usize {
        usize::from(schedule.idle_reducer && self.reducers.is_none())
    }

    /// A line as text for people, whatever its bytes.
    pub fn shown(&self, file: &InputFile, line: &[u8]) -> String {
        if file.is_utf8 { encoding_rs::UTF_8 } else { self.encoding }.decode_without_bom_handling(line).0.into()
    }

    /// The first `most` records of a split, for people: a line as text, and a key and value as a list of two.
    pub fn sample(&self, file: &InputFile, split: Split, most: usize) -> Result<InputSample> {
        let mut reader = self.open(file, split, None)?;
        let mut first = Vec::new();
        while let Some(record) = reader.next()? {
            if first.len() < most {
                first.push(match record.key {
                    Some(key) => Value::List([decode(key)?, decode(record.value)?].into()),
                    None => Value::Text(self.shown(file, record.value).into()),
                });
            }
        }
        Ok(InputSample { first, total: reader.records_read() as usize })
    }

    pub fn may_cut(&self, file: &InputFile) -> bool {
        self.splittable && file.is_splittable() && file.len() > self.min_split
    }
}
