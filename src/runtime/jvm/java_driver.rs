//! A Java job as a [`Driver`].

use super::build::{Built, build};
use super::java_codec::JavaCodec;
use super::java_job::{JavaJob, OUTPUT};
use super::java_step::outline_of;
use super::launch::{Launcher, World};
use super::link::Link;
use super::on_hadoop::run_on_hadoop;
use super::playground::Playground;
use super::protocol::{Message, Reader, Request};
use super::session::{Rehearsals, Session};
use super::submission::SourceKind;
use super::values::{read_value, shape_of};
use crate::config::{Limits, Settings, SideInput, settings};
use crate::format::TextInput;
use crate::record::Shape;
use crate::runtime::{
    ConfiguredStep, Driver, DriverOutline, DriverReport, DriverSession, DriverSetup, HadoopRun, NoTasks,
    StepDefinition, TaskCost,
};
use crate::task::{Fault, InputKind, RunContext, RunPurpose, StepOutline};
use anyhow::{Result, ensure};
use std::sync::{Arc, OnceLock};

/// A driver that loops on empty input is followed this far.
const MOST_OUTLINED_STEPS: usize = 10;

/// It is also the job's one step, which says how a case's input and result look.
pub(crate) struct JavaDriver {
    job: Arc<JavaJob>,
    outline: StepOutline,
    built: OnceLock<Result<Built, Fault>>,
    rehearsals: Arc<Rehearsals>,
}

impl JavaDriver {
    pub fn new(job: JavaJob) -> Self {
        // What it really has is known only once it runs.
        let outline = StepOutline {
            takes: if job.takes_input() { InputKind::Lines } else { InputKind::Nothing },
            takes_records_too: true,
            combines: true,
            reduces: true,
            ..StepOutline::default()
        };
        Self { job: job.into(), outline, built: OnceLock::new(), rehearsals: Arc::default() }
    }

    fn built(&self) -> Result<&Built> {
        let built = self.built.get_or_init(|| {
            build(&self.job.classes, &self.job.class_names())
                .map_err(|error| Fault::behind(error).unwrap_or_else(Fault::setup))
        });
        Ok(built.as_ref().map_err(Clone::clone)?)
    }

    fn session(&self, setup: DriverSetup) -> Result<Session> {
        let built = self.built()?;
        let archive_name = if self.job.command().is_empty() { "classes" } else { "driver" };
        let launcher = Launcher::new(built, setup.purpose, World::Played, &self.job.env, archive_name)?;
        let jars = setup
            .side_inputs
            .iter()
            .filter_map(|side| if let SideInput::Jar(jar) = side { Some(&jar.path) } else { None });
        let link = Link::new(launcher, built.own.iter().chain(jars), setup.limits)?;
        Ok(Session::new(self.job.clone(), setup, link, self.rehearsals.clone()))
    }
}

impl Driver for JavaDriver {
    fn start(&self, setup: DriverSetup) -> Result<Box<dyn DriverSession>> {
        Ok(Box::new(self.session(setup)?))
    }

    fn finds_input_by_name(&self) -> bool {
        self.job.finds_input_by_name()
    }

    fn has_paths_built_in(&self) -> bool {
        let is_built_in = |path: &String| !path.starts_with(OUTPUT);
        self.job.input_path.is_some() || self.job.output_path.as_ref().is_some_and(is_built_in)
    }

    fn outline(&self, setup: DriverSetup) -> Result<DriverOutline> {
        let session = self.session(setup)?;
        let context = RunContext { purpose: RunPurpose::Test, ..RunContext::default() };
        let rehearsal = session.rehearsal_with_no_input(MOST_OUTLINED_STEPS, &context)?;
        if let (Err(fault), []) = (&rehearsal.end, &rehearsal.jobs[..]) {
            return Err(fault.clone().into());
        }
        let mut outline = DriverOutline { steps: Vec::new(), outputs: Vec::new() };
        for job in &rehearsal.jobs {
            let reply = session
                .tasks(job.clone(), Playground::none().into(), &context)
                .ask(Request::Shapes, &Message::default())?;
            let mut reader = Reader(&reply);
            let mut pair = || -> Result<[Shape; 2]> {
                Ok([shape_of(&read_value(&mut reader)?), shape_of(&read_value(&mut reader)?)])
            };
            let (input, shuffled, output) = (pair()?, pair()?, pair()?);
            let takes = match job.source_kind {
                _ if outline.steps.is_empty() && !self.job.takes_input() => InputKind::Nothing,
                // A job file need not name the format of a mapper that is only given records.
                SourceKind::Lines if input == [Shape::Integer, Shape::Text] => InputKind::Lines,
                SourceKind::KeyValueLines => InputKind::KeyValueLines,
                _ => InputKind::Records,
            };
            let inputs = if outline.steps.is_empty() { self.job.named_inputs() } else { Vec::new() };
            let takes = if inputs.is_empty() { takes } else { InputKind::Lines };
            outline.steps.push(StepOutline { takes, inputs, input, shuffled, output, ..outline_of(job) });
            outline.outputs.extend(job.declared_outputs.iter().cloned());
        }
        Ok(outline)
    }

    fn run_on_hadoop(&self, setup: DriverSetup, run: HadoopRun, report: &mut DriverReport) -> Result<()> {
        run_on_hadoop(&self.job, self.built()?, &setup, run, report)
    }
}

impl StepDefinition for JavaDriver {
    fn outline(&self) -> &StepOutline {
        &self.outline
    }

    fn configure(self: Arc<Self>, given: &Settings, limits: Limits) -> Result<ConfiguredStep> {
        ensure!(
            given.get(settings::ENCODING).is_none(),
            "a Java job gets its input's bytes as they are, so `{}` has no effect on it. Remove it",
            settings::ENCODING
        );
        let codec = Arc::new(JavaCodec { tasks: None });
        let input = Arc::new(TextInput::of_bytes_in_newer_splits(given, limits)?);
        Ok(ConfiguredStep { runtime: Arc::new(NoTasks(TaskCost::Request)), codec: codec.clone(), input, output: codec })
    }
}
