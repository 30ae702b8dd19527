//! Runs a case: prepares it, runs its job once, judges that run, and then traces a failure or does the cluster check.

use super::deadline;
use super::deadline::CaseProgress;
use super::flow::Flow;
use super::outcome::{Outcome, Verdict, failed_to_start};
use super::provenance::trace_back;
use super::skip::skip_reason;
use crate::backend::{Backend, Local};
use crate::compare::{Actual, Mismatch, judge, unknown_outputs};
use crate::engine::{Driven, Observe, Schedule};
use crate::explore::{diagnose, explore, is_repeatable};
use crate::format::InputFile;
use crate::prepared::{PreparedCase, RunOutput};
use crate::runtime::Cause;
use crate::spec::{Case, ValidCase};
use crate::task::{FaultKind, RecordCount, RunPurpose};
use anyhow::Result;
use std::sync::Arc;

// A failed case that is larger than any of these is not run again to see where its records came from.
const MOST_TRACED_INPUT_BYTES: u64 = 4 << 20;
const MOST_TRACED_MAP_RECORDS: u64 = 1_000_000;
const MOST_TRACED_OUTPUT_RECORDS: usize = 200_000;

#[derive(Clone)]
pub(crate) struct CaseOptions {
    pub backend: Arc<dyn Backend>,
    pub run_skipped: bool,
    pub flows: Flows,
}

impl Default for CaseOptions {
    fn default() -> Self {
        Self { backend: Arc::new(Local), run_skipped: false, flows: Flows::None }
    }
}

/// For which cases the records at every stage are kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flows {
    None,
    OfFailures,
    All,
}

pub(crate) fn run_case(case: &Arc<Case>, options: &CaseOptions) -> Outcome {
    let outcome = with_prepared_case(case, options, |run| run.conclude(&run.run_as_written()));
    outcome.unwrap_or_else(|ended_early| *ended_early)
}

/// Prepares the case and hands it to `work`, on another thread and under the case's timeout.
///
/// The error is the outcome of a case that ended early: it is skipped or invalid, could not start, or ran out of time.
pub(crate) fn with_prepared_case<T: Send + 'static>(
    case: &Arc<Case>,
    options: &CaseOptions,
    work: impl FnOnce(&mut CaseRun) -> Result<T> + Send + 'static,
) -> Result<T, Box<Outcome>> {
    let valid = valid_and_not_skipped(case, options)?;
    let timeout = valid.timeout.saturating_add(options.backend.time_to_start());
    let case = case.clone();
    let options = options.clone();
    let driven = Driven::start(&valid.plan, RunPurpose::Test, &valid.side_inputs);
    let driven = driven.map_err(|error| Box::new(failed_to_start(error)))?.map(Arc::new);
    deadline::within(timeout, valid, driven.clone().as_deref(), move |progress| {
        let Ok(valid) = &case.valid else { unreachable!("an invalid case is not started") };
        let prepared = PreparedCase::prepare(valid, &*options.backend, driven.as_deref(), progress.monitor.clone())?;
        let schedule = valid.fixed_schedule.clone().unwrap_or_default();
        work(&mut CaseRun { case: &case, prepared, schedule, options: &options, progress })
    })
}

fn valid_and_not_skipped<'a>(case: &'a Case, options: &CaseOptions) -> Result<&'a ValidCase, Box<Outcome>> {
    let verdict = match (&case.skip, &case.valid) {
        (Some(reason), _) if !options.run_skipped => Verdict::Skipped(reason.clone()),
        (_, Err(problems)) => Verdict::Invalid(problems.clone()),
        (_, Ok(valid)) => match skip_reason(valid, &*options.backend) {
            Some(reason) => Verdict::Skipped(reason),
            None => return Ok(valid),
        },
    };
    Err(Box::new(verdict.into()))
}

/// A prepared case on its way to a verdict.
pub(crate) struct CaseRun<'a> {
    pub case: &'a Case,
    /// A caller may change what is expected of it.
    pub prepared: PreparedCase<'a>,
    /// The case's own schedule, or else the plain one.
    schedule: Schedule,
    options: &'a CaseOptions,
    progress: &'a CaseProgress,
}

impl CaseRun<'_> {
    /// Runs the job once: on the case's own schedule if it has one, and else on the plain one.
    pub fn run_as_written(&self) -> RunOutput {
        let observe = if self.has_cluster_check() { Observe::StepFacts } else { Observe::Nothing };
        self.prepared.run(&self.prepared.inputs, &self.schedule, observe)
    }

    pub fn judge_with_counters(&self, plain: &RunOutput) -> Vec<Mismatch> {
        let actual = self.prepared.view_with_counters(plain);
        let mut mismatches = judge(&self.prepared.expected, &actual);
        if self.prepared.driven.is_some() && actual.error().is_none() {
            mismatches
                .splice(..0, unknown_outputs(&self.prepared.expected, &actual, &plain.execution.declared_outputs));
        }
        mismatches
    }

    /// All that follows the plain run.
    pub fn conclude(&self, plain: &RunOutput) -> Result<Outcome> {
        let mismatches = self.judge_with_counters(plain);
        if mismatches.is_empty() { self.cluster_check(plain) } else { Ok(self.trace_failure(plain, mismatches)) }
    }

    /// The outcome of a plain run that failed, with where its wrong records came from if that can be afforded.
    pub fn trace_failure(&self, plain: &RunOutput, mismatches: Vec<Mismatch>) -> Outcome {
        let untraced = Verdict::Failed { mismatches: mismatches.clone(), sources: Vec::new(), is_repeatable: true };
        let untraced = self.outcome(plain, untraced);
        let wants_flow = self.options.flows != Flows::None;
        if !self.may_trace(plain) {
            return untraced;
        }
        self.progress.set_fallback_outcome(&untraced);
        let is_setup = plain.execution.error.as_ref().is_some_and(|error| error.fault.kind == FaultKind::Setup);
        let causes = if is_setup {
            Vec::new()
        } else {
            self.likely_causes(|| self.judge_with_counters(&self.run_as_written()).is_empty())
        };
        if plain.execution.error.is_some() && !wants_flow {
            return Outcome { causes, ..untraced };
        }
        let traced = self.prepared.repeat(1, &self.schedule, Observe::Trace);
        let sources = trace_back(&self.prepared, &traced, &mismatches);
        let is_repeatable = self.prepared.digest(&traced) == self.prepared.digest(plain);
        let flow = wants_flow.then(|| Flow::of(&self.prepared, &traced, &self.schedule));
        Outcome { flow, causes, ..self.outcome(plain, Verdict::Failed { mismatches, sources, is_repeatable }) }
    }

    /// The outcome of a plain run that passed, once the other schedules have been tried.
    pub fn cluster_check(&self, plain: &RunOutput) -> Result<Outcome> {
        let verdict = if self.has_cluster_check() { self.try_other_schedules(plain)? } else { Verdict::Passed };
        let wants_flow = match self.options.flows {
            Flows::None => false,
            Flows::OfFailures => !matches!(verdict, Verdict::Passed),
            Flows::All => true,
        };
        let flow = (wants_flow && self.may_trace(plain)).then(|| self.flow_behind(&verdict));
        let causes = match &verdict {
            Verdict::FailedOnCluster(finding) => self.likely_causes(|| finding.is_gone(&self.prepared)),
            _ => Vec::new(),
        };
        Ok(Outcome { flow, causes, ..self.outcome(plain, verdict) })
    }

    fn likely_causes(&self, mut passes: impl FnMut() -> bool) -> Vec<Cause> {
        self.prepared.driven.map(|driven| driven.likely_causes(&self.prepared.context, &mut passes)).unwrap_or_default()
    }

    /// The verdict, with what the job reported and how long the case has taken so far.
    pub fn outcome(&self, plain: &RunOutput, verdict: Verdict) -> Outcome {
        Outcome {
            verdict,
            schedules: self.progress.schedules(),
            time: self.progress.elapsed(),
            report: plain.execution.report.clone(),
            flow: None,
            causes: Vec::new(),
        }
    }

    fn has_cluster_check(&self) -> bool {
        let valid = self.prepared.valid;
        self.options.backend.follows_schedules()
            && valid.fixed_schedule.is_none()
            && valid.plan.stage.is_none()
            && !valid.vary.is_empty()
    }

    fn try_other_schedules(&self, plain: &RunOutput) -> Result<Verdict> {
        let Some(found) = explore(&self.prepared, plain, &mut |schedule| self.progress.trying(schedule)) else {
            return Ok(Verdict::Passed);
        };
        // A run that was cancelled disagrees too, and is no finding.
        self.progress.monitor.check()?;
        self.progress
            .set_fallback_outcome(&self.outcome(plain, Verdict::FailedOnCluster(Box::new(found.clone().into()))));
        if is_repeatable(&self.prepared, &found) {
            Ok(Verdict::FailedOnCluster(Box::new(diagnose(&self.prepared, plain, found))))
        } else {
            Ok(Verdict::NotRepeatable(found.mismatches))
        }
    }

    /// The records at every stage: of the cluster check's finding if there is one, or else of the plain run.
    fn flow_behind(&self, verdict: &Verdict) -> Flow {
        let mut inputs = self.prepared.inputs.clone();
        let mut schedule = &self.schedule;
        if let Verdict::FailedOnCluster(finding) = verdict {
            schedule = &finding.schedule;
            if let Some(example) = &finding.example {
                inputs = example.inputs.iter().map(|input| input.file.clone()).collect();
            }
        }
        Flow::of(&self.prepared, &self.prepared.run(&inputs, schedule, Observe::Trace), schedule)
    }

    fn may_trace(&self, plain: &RunOutput) -> bool {
        self.options.backend.follows_schedules() && (self.options.flows == Flows::All || self.is_small(plain))
    }

    fn is_small(&self, plain: &RunOutput) -> bool {
        let fault = plain.execution.error.as_ref().map(|error| &error.fault.kind);
        let input_bytes: u64 = self.prepared.inputs.iter().map(InputFile::len).sum();
        let map_records = plain.execution.report.counters.records(RecordCount::MapOutput);
        let output_records: usize = plain.parts.iter().map(|(_, records)| records.len()).sum();
        !matches!(fault, Some(FaultKind::Limit | FaultKind::Timeout))
            && input_bytes <= MOST_TRACED_INPUT_BYTES
            && map_records <= MOST_TRACED_MAP_RECORDS
            && output_records <= MOST_TRACED_OUTPUT_RECORDS
    }
}
