//! One case's or one run's stay with a Java job: chooses how the job runs, and runs it.

use super::causes::likely_causes;
use super::driver_call::{DriverCall, DriverEnd, answer_submission};
use super::java_job::JavaJob;
use super::java_step::step_of;
use super::key_ranks::KeyRanks;
use super::layout::Layout;
use super::link::{Experiment, Link, Scene};
use super::playground::Playground;
use super::protocol::Message;
use super::result_files::{ShownOutput, deliver_part};
use super::sources::Sources;
use super::submission::Submission;
use super::tasks::JavaTasks;
use crate::config::{Limit, settings};
use crate::format::InputFile;
use crate::runtime::{Cause, Cluster, DriverRun, DriverSession, DriverSetup, FinishedJob, SubmittedJob};
use crate::support::{count, lock};
use crate::task::{CounterLimits, Counters, Fault, FaultKind, RunContext, RunPurpose, Stage, TaskReport};
use anyhow::{Result, ensure};
use foldhash::HashMap;
use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// The jobs that a driver submitted when none of them ran.
pub(super) struct Rehearsal {
    pub jobs: Vec<Arc<Submission>>,
    /// How the driver ended, or the fault that ended it.
    pub end: Result<DriverEnd, Fault>,
    printed: TaskReport,
}

impl Rehearsal {
    /// Whether the driver does just the same on any input.
    fn holds_for_any_input(&self) -> bool {
        self.end.as_ref().is_ok_and(|end| !end.depends_on_data)
    }
}

/// The rehearsals with no input, by all that they follow from. The cases of a job share them.
pub(super) type Rehearsals = Mutex<HashMap<String, Arc<Rehearsal>>>;

pub(super) struct Session {
    job: Arc<JavaJob>,
    setup: DriverSetup,
    pub link: Arc<Link>,
    rehearsals: Arc<Rehearsals>,
    state: Mutex<SessionState>,
}

/// What one schedule leaves for the next.
#[derive(Default)]
struct SessionState {
    rehearsal: Option<Arc<Rehearsal>>,
    /// It has only the side files.
    for_direct_runs: Option<Arc<Playground>>,
    /// By the id of the job.
    ranks: HashMap<u64, Arc<Mutex<KeyRanks>>>,
}

impl Drop for Session {
    fn drop(&mut self) {
        self.link.release();
    }
}

impl DriverSession for Session {
    fn run(&self, run: DriverRun, cluster: &mut dyn Cluster) -> Result<()> {
        let layout = Layout::new(&self.job, run.inputs);
        let needed_files = self.link.needs_files.load(Relaxed);
        let mut ended = self.run_in_the_best_way(run, &layout, cluster);
        if !needed_files && self.link.needs_files.load(Relaxed) {
            cluster.start_over();
            ended = self.run_in_the_best_way(run, &layout, cluster);
        }
        ended?;
        Ok(run.context.copies.require_unchanged()?)
    }

    fn likely_causes(&self, context: &RunContext, passes: &mut dyn FnMut() -> bool) -> Vec<Cause> {
        likely_causes(&self.link, context, passes)
    }
}

impl Session {
    pub fn new(job: Arc<JavaJob>, mut setup: DriverSetup, link: Link, rehearsals: Arc<Rehearsals>) -> Self {
        // Whatever it names, it is played.
        setup.settings.remove(settings::FILE_SYSTEM);
        Self { job, setup, link: link.into(), rehearsals, state: Mutex::default() }
    }

    fn run_in_the_best_way(&self, run: DriverRun, layout: &Layout, cluster: &mut dyn Cluster) -> Result<()> {
        let only_part = self.setup.only_job();
        if let Some((rehearsal, job)) = self.job_to_run_directly(only_part, run)? {
            cluster.report().tasks.absorb(&rehearsal.printed, CounterLimits::NONE)?;
            let playground = self.playground_for_direct_runs(run.context)?;
            let sources = Sources::direct(job.source_kind, run.inputs, layout);
            return self.run_alone(self.tasks(job, playground, run.context), sources, run, cluster);
        }
        match only_part {
            Some(number) => self.run_one_part(number, run, layout, cluster),
            None => self.run_live(run, layout, cluster),
        }
    }

    /// None if the driver must run, or the job needs files.
    fn job_to_run_directly(
        &self,
        only_part: Option<usize>,
        run: DriverRun,
    ) -> Result<Option<(Arc<Rehearsal>, Arc<Submission>)>> {
        if self.setup.purpose != RunPurpose::Test
            || self.link.needs_files.load(Relaxed)
            || *lock(&self.link.experiment) == Experiment::SharedStatics
            || self.job.finds_input_by_name()
        {
            return Ok(None);
        }
        let rehearsal = self.rehearsal_with_no_input(only_part.map_or(2, |number| number + 1), run.context)?;
        let job = match (only_part, &rehearsal.jobs[..]) {
            (Some(number), jobs) => jobs.get(number),
            (None, [only]) => Some(only).filter(|only| only.needs_no_files && self.job.output_path.is_none()),
            _ => None,
        };
        let takes_from_pipe = |job: &&Arc<Submission>| !job.source_kind.is_read_by_the_job() || has_records(run.inputs);
        let job = job.filter(takes_from_pipe).filter(|_| rehearsal.holds_for_any_input()).cloned();
        Ok(job.map(|job| (rehearsal, job)))
    }

    fn playground_for_direct_runs(&self, context: &RunContext) -> Result<Arc<Playground>> {
        let mut state = lock(&self.state);
        if let Some(known) = &state.for_direct_runs {
            return Ok(known.clone());
        }
        let has_side_files = !self.job.files.is_empty() || !context.side_files.is_empty();
        let playground = if has_side_files { self.playground(context)? } else { Playground::none() };
        Ok(state.for_direct_runs.insert(playground.into()).clone())
    }

    /// The driver is led up to the job with the case's input in place, and that job runs on it.
    fn run_one_part(&self, number: usize, run: DriverRun, layout: &Layout, cluster: &mut dyn Cluster) -> Result<()> {
        let playground = Arc::new(self.playground(run.context)?.completed(layout, run.inputs)?);
        let rehearsal = self.rehearse(number + 1, &playground, layout, run.context)?;
        cluster.report().tasks.absorb(&rehearsal.printed, CounterLimits::NONE)?;
        let Some(job) = rehearsal.jobs.get(number) else {
            let submitted = count(rehearsal.jobs.len(), "job");
            let help = "For `step` or `stage`, the driver is told that its earlier jobs wrote and counted nothing. To test a job that it does not reach that way, give that job a file that names its classes.";
            return Err(match rehearsal.end {
                Err(fault) => Fault { kind: FaultKind::Setup, help: fault.help.or(Some(help.into())), ..fault },
                Ok(_) => Fault::setup(format!("its driver submitted {submitted}, so it has no step {}", number + 1))
                    .help(help),
            }
            .into());
        };
        let tasks = self.tasks(job.clone(), playground, run.context);
        let has_own_paths = number == 0 && self.job.finds_input_by_name();
        let sources = if has_records(run.inputs) || !has_own_paths && !job.source_kind.is_read_by_the_job() {
            Sources::direct(job.source_kind, run.inputs, layout)
        } else {
            Sources::by_format(&self.link, tasks.scene(), (number > 0).then_some(&layout.input), run.inputs, layout)?
        };
        self.run_alone(tasks, sources, run, cluster)
    }

    /// Runs a job whose records are the case's result.
    fn run_alone(
        &self,
        tasks: JavaTasks,
        mut sources: Sources,
        run: DriverRun,
        cluster: &mut dyn Cluster,
    ) -> Result<()> {
        let job = &tasks.submission;
        if let Some(stage @ (Stage::Combine | Stage::Reduce)) = self.setup.stage {
            let has_stage = if stage == Stage::Combine { job.combines } else { job.reduces() };
            let missing =
                Fault::setup(format!("it has no {}", stage.actor())).help("Choose another `stage`, or remove it.");
            ensure!(has_stage, missing);
            for file in &mut sources.files {
                let shuffled = file.as_records().map(|typed| tasks.shuffled(typed)).transpose()?;
                *file = InputFile::inline_records(shuffled.unwrap_or_default());
            }
        }
        let number = self.setup.only_step.unwrap_or(0);
        let finished = self.submit(tasks, sources, number, self.setup.only_step.is_none(), cluster)?;
        let parts = finished.map(|finished| finished.parts).unwrap_or_default();
        parts.iter().try_for_each(|(part, records)| deliver_part(part, records, run.destination))
    }

    fn run_live(&self, run: DriverRun, layout: &Layout, cluster: &mut dyn Cluster) -> Result<()> {
        let playground = Arc::new(self.playground(run.context)?.completed(layout, run.inputs)?);
        let mut shown = ShownOutput::default();
        let printed = RefCell::new(TaskReport::default());
        let is_the_only_job = self.job.command().is_empty();
        let call = self.driver_call(run.context, &playground, layout, false);
        let end = call.run(&Message::default(), &printed, &mut |about, answer| {
            cluster.report().tasks.absorb(&printed.take(), CounterLimits::NONE)?;
            self.link.limits.check(Limit::Jobs, shown.jobs + 1)?;
            let job = Arc::new(Submission::read(about)?);
            let tasks = self.tasks(job.clone(), playground.clone(), run.context);
            let sources = if shown.jobs == 0 && has_records(run.inputs) {
                Sources::direct(job.source_kind, run.inputs, layout)
            } else {
                Sources::by_format(&self.link, tasks.scene(), None, run.inputs, layout)?
            };
            let finished = self.submit(tasks, sources, shown.jobs, is_the_only_job, cluster)?;
            shown.end_job(&job.output_folder, !job.reduces());
            answer_submission(finished.as_ref().map(|finished| &finished.report.counters), answer);
            finished
                .into_iter()
                .flat_map(|finished| finished.parts)
                .for_each(|(part, records)| shown.add(part, records));
            Ok(())
        });
        cluster.report().tasks.absorb(&printed.take(), CounterLimits::NONE)?;
        cluster.report().stray_change = end.map_err(|error| with_help_on_records(error, run.inputs))?.stray_change;
        if cluster.has_failed() {
            return Ok(());
        }
        shown.deliver(layout.result(&self.job), &self.link, call.scene, run.destination)
    }

    /// They have no sources yet.
    pub fn tasks(&self, submission: Arc<Submission>, playground: Arc<Playground>, context: &RunContext) -> JavaTasks {
        let id = submission.all_settings.id;

        let ranks = submission.needs_ranks.then(|| match self.setup.purpose {
            RunPurpose::Test => lock(&self.state).ranks.entry(id).or_default().clone(),
            RunPurpose::Production => Arc::default(),
        });
        let (link, context) = (self.link.clone(), context.clone());
        JavaTasks { link, context, playground, submission, sources: Vec::new(), ranks, only_stage: self.setup.stage }
    }

    fn submit(
        &self,
        tasks: JavaTasks,
        sources: Sources,
        number: usize,
        is_the_only_job: bool,
        cluster: &mut dyn Cluster,
    ) -> Result<Option<FinishedJob>> {
        cluster.report().declared_outputs.extend(tasks.submission.declared_outputs.iter().cloned());
        let step = step_of(JavaTasks { sources: sources.sources, ..tasks }.into());
        let finished = cluster.submit(SubmittedJob { step, number, inputs: sources.files, is_the_only_job });
        self.link.has_run_a_job.fetch_or(finished.is_some(), Relaxed);
        Ok(finished)
    }

    fn playground(&self, context: &RunContext) -> Result<Playground> {
        Playground::with_side_files(self.job.files.iter().chain(&*context.side_files), context)
    }

    /// It is stopped at its job of the number `most`, from 1.
    pub fn rehearsal_with_no_input(&self, most: usize, context: &RunContext) -> Result<Arc<Rehearsal>> {
        if let Some(known) = &lock(&self.state).rehearsal {
            return Ok(known.clone());
        }
        let is_shared = context.side_files.is_empty() && self.setup.side_inputs.is_empty();
        let DriverSetup { settings, typed_for_driver, .. } = &self.setup;
        let key = format!(
            "{:?}",
            (settings, typed_for_driver, most, self.setup.only_job().is_some(), context.seed, context.now)
        );
        let known = lock(&self.rehearsals).get(&key).filter(|_| is_shared).cloned();
        let rehearsal = match known {
            Some(known) => known,
            None => {
                let layout = Layout::new(&self.job, &[]);
                self.rehearse(most, &self.playground(context)?.completed(&layout, &[])?, &layout, context)?.into()
            }
        };
        if is_shared && rehearsal.end.is_ok() {
            lock(&self.rehearsals).insert(key, rehearsal.clone());
        }
        lock(&self.state).rehearsal = Some(rehearsal.clone());
        Ok(rehearsal)
    }

    fn rehearse(
        &self,
        most: usize,
        playground: &Playground,
        layout: &Layout,
        context: &RunContext,
    ) -> Result<Rehearsal> {
        let mut jobs = Vec::new();
        let printed = RefCell::default();
        let end = self.driver_call(context, playground, layout, true).run(
            &Message::default(),
            &printed,
            &mut |about, answer| {
                jobs.push(Arc::new(Submission::read(about)?));
                answer_submission((jobs.len() < most).then_some(&Counters::default()), answer);
                Ok(())
            },
        );
        context.monitor.check()?;
        Ok(Rehearsal { jobs, end: end.map_err(Fault::from_job), printed: printed.take() })
    }

    fn driver_call<'a>(
        &'a self,
        context: &'a RunContext,
        playground: &'a Playground,
        layout: &'a Layout,
        is_rehearsal: bool,
    ) -> DriverCall<'a> {
        let scene = Scene { context, playground, job: None };
        DriverCall { job: &self.job, setup: &self.setup, link: &self.link, scene, layout, is_rehearsal }
    }
}

/// Records go straight to the first job's mappers, so a driver that looks at its input finds an empty file.
fn with_help_on_records(error: anyhow::Error, inputs: &[InputFile]) -> anyhow::Error {
    let mut fault = Fault::from_job(error);
    if has_records(inputs) && fault.help.is_none() {
        fault = fault.help(
            "If the driver reads its own input, as a sampler does, give the case real files under `input_files`.",
        );
    }
    fault.into()
}

fn has_records(inputs: &[InputFile]) -> bool {
    inputs.iter().any(|file| file.as_records().is_some())
}
