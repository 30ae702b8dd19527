//! Runs a case on another thread, so that a job that hangs fails its own case and no other.

use super::outcome::{Outcome, Overrun, Verdict, failed_to_start};
use crate::engine::{Driven, JobError, Schedule};
use crate::spec::{CaseInput, ValidCase};
use crate::support::{JobIsRunning, lock};
use crate::task::{Fault, Monitor, guarded};
use anyhow::Result;
use std::cell::RefCell;
use std::sync::mpsc::{Sender, channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// For a cancelled case to end its processes and remove its folders.
const GRACE: Duration = Duration::from_millis(250);
/// How often a case that takes long is looked at.
const TICK: Duration = Duration::from_millis(50);
/// A whole case, with all its schedules, may take so many times its timeout, or `LEAST_FOR_A_CASE` if that is more.
const TIMEOUTS_FOR_A_CASE: u32 = 100;
const LEAST_FOR_A_CASE: Duration = Duration::from_secs(600);
/// Once a case has failed, the time to say why. The verdict stands when it runs out.
const TO_EXPLAIN: Duration = Duration::from_secs(60);

/// How far a case has come. The case's thread writes it, and the thread that waits reads it.
pub(super) struct CaseProgress {
    pub monitor: Arc<Monitor>,
    started: Instant,
    milestones: Mutex<Milestones>,
}

#[derive(Default)]
struct Milestones {
    /// The schedule that the cluster check is trying, or tried last.
    other_schedule: Option<Schedule>,
    other_schedules_tried: usize,
    failure: Option<KnownFailure>,
}

/// A case that is known to fail, and is still being explained.
struct KnownFailure {
    outcome: Outcome,
    since: Instant,
}

impl CaseProgress {
    pub fn trying(&self, schedule: &Schedule) {
        let mut milestones = lock(&self.milestones);
        milestones.other_schedule = Some(schedule.clone());
        milestones.other_schedules_tried += 1;
    }

    /// The case is known to fail. This starts the time to explain it, and `outcome` stands if that time runs out.
    pub fn set_fallback_outcome(&self, outcome: &Outcome) {
        lock(&self.milestones).failure = Some(KnownFailure { outcome: outcome.clone(), since: Instant::now() });
    }

    /// How many have been begun, the plain one among them.
    pub fn schedules(&self) -> usize {
        1 + lock(&self.milestones).other_schedules_tried
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// The outcome of a case whose time has run out.
    fn outcome_when_late(&self, Late { overrun, worker }: Late, valid: &ValidCase, driven: Option<&Driven>) -> Outcome {
        let schedules = self.schedules();
        let Milestones { other_schedule, failure, .. } = std::mem::take(&mut *lock(&self.milestones));
        if let Some(failure) = failure {
            return failure.outcome;
        }
        let position = Some(self.monitor.cursors[worker].position()).filter(|position| position.running);
        let inputs = if let CaseInput::Files(files) = &valid.input { &files[..] } else { &[] };
        let at = position.as_ref().and_then(|position| match driven {
            Some(driven) => driven.error_at(Fault::timeout(), position),
            None => Some(JobError::at(Fault::timeout(), position, &valid.plan, inputs)),
        });
        let frames = lock(&self.monitor.frames).clone();
        Outcome {
            schedules,
            report: position.map(|position| position.log).unwrap_or_default(),
            ..Verdict::TimedOut { overrun, at, schedule: other_schedule, frames }.into()
        }
    }
}

/// The timeout holds for the whole of the plain run. Under any other schedule it holds for each task,
/// since the number of tasks is then the check's choice and not the job's.
struct Clock {
    timeout: Duration,
    has_own_schedule: bool,
    /// One for each of the engine's workers.
    last_changes: Vec<LastChange>,
}

/// When a worker was last seen to have begun or ended a task.
#[derive(Clone)]
struct LastChange {
    /// The worker's count of such changes.
    number: u64,
    seen: Instant,
}

/// Which time ran out, and the worker to blame.
struct Late {
    overrun: Overrun,
    worker: usize,
}

impl Clock {
    /// The worker that has been longest at one task, or else the one that last ended a task, and for how long.
    fn slowest_worker(&mut self, monitor: &Monitor) -> Option<(usize, Duration)> {
        let positions: Vec<_> = monitor.cursors.iter().map(|cursor| cursor.position()).collect();
        for (position, last) in positions.iter().zip(&mut self.last_changes) {
            if position.changes != last.number {
                *last = LastChange { number: position.changes, seen: Instant::now() };
            }
        }
        let times = self.last_changes.iter().map(|last| last.seen.elapsed()).enumerate();
        let running = times.clone().filter(|(worker, _)| positions[*worker].running).max_by_key(|(_, time)| *time);
        running.or_else(|| times.min_by_key(|(_, time)| *time))
    }

    /// None while there is time left.
    fn check(&mut self, progress: &CaseProgress) -> Option<Late> {
        let (worker, at_one_task) = self.slowest_worker(&progress.monitor)?;
        let milestones = lock(&progress.milestones);
        let in_all = progress.elapsed();
        let for_a_case = self.timeout.saturating_mul(TIMEOUTS_FOR_A_CASE).max(LEAST_FOR_A_CASE);
        let is_late = match &milestones.failure {
            Some(failure) => failure.since.elapsed() > TO_EXPLAIN,
            None if in_all > for_a_case => return Some(Late { overrun: Overrun::WholeCase(for_a_case), worker }),
            None if milestones.other_schedule.is_some() || self.has_own_schedule => at_one_task > self.timeout,
            None => in_all > self.timeout,
        };
        is_late.then_some(Late { overrun: Overrun::Timeout(self.timeout), worker })
    }
}

type Work = Box<dyn FnOnce() + Send>;

thread_local! {
    /// The way to an idle thread. It is kept from case to case, since starting one takes longer than a small case.
    static CASE_THREAD: RefCell<Option<Sender<Work>>> = const { RefCell::new(None) };
}

fn start_case_thread() -> std::io::Result<Sender<Work>> {
    let (sender, to_do) = channel::<Work>();
    std::thread::Builder::new().name("mrspec case".into()).stack_size(8 << 20).spawn(move || {
        for work in to_do {
            work();
        }
    })?;
    Ok(sender)
}

/// What `work` gives. If it fails, panics or runs out of time, the error is the case's outcome.
pub(super) fn within<T: Send + 'static>(
    timeout: Duration,
    valid: &ValidCase,
    driven: Option<&Driven>,
    work: impl FnOnce(&CaseProgress) -> Result<T> + Send + 'static,
) -> Result<T, Box<Outcome>> {
    let started = Instant::now();
    let ended = |outcome| Box::new(Outcome { time: started.elapsed(), ..outcome });
    let thread = CASE_THREAD.take().map_or_else(start_case_thread, Ok);
    let thread = thread.map_err(|error| ended(failed_to_start(error.into())))?;
    let _running = JobIsRunning::new();
    let progress = Arc::new(CaseProgress { monitor: Arc::default(), started, milestones: Mutex::default() });
    let (sender, result) = sync_channel(1);
    let shared = progress.clone();
    let _ = thread.send(Box::new(move || {
        let result = guarded(|| Ok(work(&shared))).unwrap_or_else(|panic| Err(Fault::setup(panic).into()));
        let _ = sender.send(result);
    }));

    let last_changes = vec![LastChange { number: 0, seen: started }; progress.monitor.cursors.len()];
    let mut clock = Clock { timeout, has_own_schedule: valid.fixed_schedule.is_some(), last_changes };
    let late = loop {
        if let Ok(result) = result.recv_timeout(TICK.min(timeout)) {
            CASE_THREAD.set(Some(thread));
            return result.map_err(|error| ended(failed_to_start(error)));
        }
        if let Some(late) = clock.check(&progress) {
            break late;
        }
    };
    let outcome = progress.outcome_when_late(late, valid, driven);
    // The thread cannot be killed. It stops at its next record, or is left behind.
    progress.monitor.cancel();
    let _ = result.recv_timeout(GRACE);
    Err(ended(outcome))
}
