//! Runs a case on another thread, so that a job that hangs fails its own case and no other.

use super::{Outcome, Verdict, failed_to_start};
use crate::engine::{JobError, Schedule};
use crate::job::{Fault, Watch, guarded};
use crate::spec::{Given, Test};
use crate::support::{JobIsRunning, lock};
use std::cell::RefCell;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// For a cancelled case to end its processes and remove its folders.
const GRACE: Duration = Duration::from_millis(250);
/// Once a case has failed, explaining why does not count against its timeout.
const TO_EXPLAIN: Duration = Duration::from_secs(60);

/// How far a case has come.
#[derive(Default)]
pub(super) struct Progress {
    pub watch: Arc<Watch>,
    /// The schedule being tried after the first, and how many such there have been.
    trying: Mutex<(Option<Schedule>, usize)>,
    /// When the current wait began, if later than the case, and whether it is for the explanation.
    since: Mutex<Option<(Instant, bool)>>,
    so_far: Mutex<Option<Outcome>>,
}

impl Progress {
    pub fn trying(&self, schedule: &Schedule) {
        let mut trying = lock(&self.trying);
        *trying = (Some(schedule.clone()), trying.1 + 1);
        *lock(&self.since) = Some((Instant::now(), false));
    }

    /// The verdict is known. This stands if there is no time to say more.
    pub fn settle_for(&self, outcome: &Outcome) {
        *lock(&self.so_far) = Some(outcome.clone());
        *lock(&self.since) = Some((Instant::now(), true));
    }
}

type Work = Box<dyn FnOnce() -> Outcome + Send>;

/// Kept from case to case, since starting a thread takes longer than a small case.
struct Worker(Sender<Work>, Receiver<Outcome>);

thread_local! {
    static WORKER: RefCell<Option<Worker>> = const { RefCell::new(None) };
}

impl Worker {
    fn start() -> std::io::Result<Self> {
        let ((work, to_do), (done, outcomes)) = (channel::<Work>(), channel());
        std::thread::Builder::new()
            .name("mrspec case".into())
            .stack_size(8 << 20)
            .spawn(move || to_do.into_iter().try_for_each(|work| done.send(work()).map_err(drop)))?;
        Ok(Self(work, outcomes))
    }
}

pub(super) fn within(
    timeout: Duration,
    test: &Test,
    work: impl FnOnce(&Progress) -> Outcome + Send + 'static,
) -> Outcome {
    let worker = match WORKER.take().map_or_else(Worker::start, Ok) {
        Ok(worker) => worker,
        Err(error) => return failed_to_start(JobError::outside_tasks(error.into())),
    };
    let (_running, progress) = (JobIsRunning::new(), Arc::new(Progress::default()));
    let shared = progress.clone();
    let _ = worker.0.send(Box::new(move || {
        guarded(|| Ok(work(&shared)))
            .unwrap_or_else(|fault| failed_to_start(JobError::outside_tasks(Fault::setup(fault).into())))
    }));
    // Each schedule has the whole timeout, so that the check's own work never fails a job that is only slow.
    let mut left = timeout;
    while !left.is_zero() {
        if let Ok(outcome) = worker.1.recv_timeout(left) {
            WORKER.set(Some(worker));
            return outcome;
        }
        let allowed = |is_explaining| if is_explaining { timeout.saturating_add(TO_EXPLAIN) } else { timeout };
        left = lock(&progress.since)
            .map_or(Duration::ZERO, |(since, is_explaining)| allowed(is_explaining).saturating_sub(since.elapsed()));
    }

    // The thread cannot be killed. It stops at its next record, or is left behind.
    let place = progress.watch.cursors.iter().map(|cursor| cursor.place()).find(|place| place.running);
    let (so_far, (schedule, tried)) = (lock(&progress.so_far).take(), lock(&progress.trying).clone());
    progress.watch.cancel();
    let _ = worker.1.recv_timeout(GRACE);
    so_far.unwrap_or_else(|| {
        let inputs = if let Given::Files(files) = &test.given { &files[..] } else { &[] };
        let at = place.as_ref().map(|place| JobError::at(Fault::timeout(), place, &test.plan, inputs));
        Outcome {
            schedules: 1 + tried,
            tally: place.map(|place| place.log).unwrap_or_default(),
            ..Verdict::TimedOut { after: timeout, at, schedule }.into()
        }
    })
}
