//! A case's way to its workers: makes a request, and sees it through.

use super::launch::Launcher;
use super::playground::Playground;
use super::protocol::{self, Message, Reader, Request};
use super::values::read_value;
use super::worker::{Listener, Worker};
use crate::config::{Limit, Limits};
use crate::record::encode;
use crate::support::lock;
use crate::task::{Cursor, Fault, FaultKind, RunContext};
use anyhow::{Result, bail};
use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::UNIX_EPOCH;

/// What a printed line counts for besides its bytes, so that endless short ones soon meet the limit.
const PRINTED_LINE_COST: usize = 128;

/// How the frames start that are not the job's.
const FRAMEWORK: [&str; 6] = ["mrspec.", "org.apache.hadoop.", "java.", "jdk.", "sun.", "com.sun."];

thread_local! {
    /// The worker that waits for this thread's answer. It serves the requests that are made meanwhile.
    static WAITING: RefCell<Option<Arc<Worker>>> = const { RefCell::new(None) };
    static THIS_THREAD: Arc<()> = Arc::default();
}

/// One thing that is done otherwise, to find why a case fails. As in Scene.java.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Experiment {
    #[default]
    None,
    WatchClosely,
    FreshObjects,
    SharedStatics,
}

pub(super) struct Link {
    launcher: Launcher,
    /// The job's own jars and class folders.
    own_classes: Vec<String>,
    pub limits: Limits,
    /// Those that the case holds and is not using. A spec's case has one.
    workers: Mutex<Vec<HeldWorker>>,
    pub experiment: Mutex<Experiment>,
    /// A task that ran directly wanted files that were not there.
    pub needs_files: AtomicBool,
    pub has_run_a_job: AtomicBool,
}

/// A combiner must run in the worker that ran its mapper, so a thread keeps its worker for as long as it lives.
struct HeldWorker {
    worker: Arc<Worker>,
    thread: Weak<()>,
}

/// What a request is about.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub context: &'a RunContext,
    pub playground: &'a Playground,
    /// None for a request that is about no job.
    pub job: Option<&'a JobSettings>,
}

/// All of a job's settings, as a worker wrote them.
pub(super) struct JobSettings {
    /// A worker keeps them under this.
    pub id: u64,
    pub bytes: Vec<u8>,
}

/// The other side of a request, while it runs.
pub(super) trait Caller {
    /// `answer` is begun already.
    fn answer(&mut self, question: u8, _about: Reader, _answer: &mut Message) -> Result<()> {
        bail!("the JVM asked the unexpected question {question}")
    }

    fn log(&mut self, _line: &str) {}

    /// For a task: where to note the record that it is on.
    fn cursor(&self) -> Option<&Cursor> {
        None
    }
}

/// For a request that asks nothing back.
pub(super) struct Plain;

impl Caller for Plain {}

impl Link {
    /// It has a worker ready, so that no case's time goes on starting one.
    pub fn new<'a>(launcher: Launcher, own_classes: impl Iterator<Item = &'a PathBuf>, limits: Limits) -> Result<Self> {
        let whole = |path: &PathBuf| Ok(std::path::absolute(path)?.to_string_lossy().into_owned());
        let own_classes = own_classes.map(whole).collect::<Result<_>>()?;
        let workers = Mutex::new(vec![HeldWorker { worker: launcher.lease()?, thread: Weak::new() }]);
        let (experiment, needs_files, has_run_a_job) = Default::default();
        Ok(Self { launcher, own_classes, limits, workers, experiment, needs_files, has_run_a_job })
    }

    /// Lets other cases have the workers.
    pub fn release(&self) {
        for HeldWorker { worker, .. } in std::mem::take(&mut *lock(&self.workers)) {
            self.launcher.take_back(worker, self.has_run_a_job.load(Relaxed));
        }
    }

    /// The start of a request, as Scene.java reads it.
    pub fn request(&self, kind: Request, scene: Scene) -> Message {
        let mut request = Message::of(kind);
        request.chunks(&self.own_classes).chunk(&scene.playground.root).flag(scene.playground.is_complete);
        let now = scene.context.now.map_or(0, |now| match now.duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_millis() as i64,
            Err(before) => -(before.duration().as_millis() as i64),
        });
        request.count(*lock(&self.experiment) as usize).number(scene.context.seed.unwrap_or(0)).number(now as u64);
        if let Some(job) = scene.job {
            request.number(job.id);
        }
        request
    }

    /// Gives the reply, without its first byte.
    pub fn call(&self, request: &Message, scene: Scene, caller: &mut dyn Caller) -> Result<Vec<u8>> {
        if let Some(waiting) = WAITING.with_borrow(Clone::clone) {
            return self.converse(&waiting, request, scene, caller);
        }
        let thread = THIS_THREAD.with(Arc::downgrade);
        let held = {
            let mut workers = lock(&self.workers);
            let own = workers.iter().position(|held| held.thread.ptr_eq(&thread));
            let free = own.or_else(|| workers.iter().position(|held| held.thread.strong_count() == 0));
            free.map(|index| workers.swap_remove(index).worker)
        };
        let worker = held.map_or_else(|| self.launcher.lease(), Ok)?;
        let _while_it_waits = Waiting::for_this_thread(&worker);
        let reply = self.converse(&worker, request, scene, caller);
        if worker.is_alive() {
            lock(&self.workers).push(HeldWorker { worker, thread });
        }
        reply
    }

    fn converse(&self, worker: &Worker, request: &Message, scene: Scene, caller: &mut dyn Caller) -> Result<Vec<u8>> {
        let mut listener = CallListener { caller, context: scene.context, limits: self.limits, printed_bytes: 0 };
        let mut received = worker.exchange(Some(request), &mut listener);
        let failure = loop {
            let mut message = match received {
                Ok(message) if !message.is_empty() => message,
                other => break other.err().unwrap_or_else(|| anyhow::anyhow!("the JVM sent an empty message")),
            };
            let kind = message.remove(0);
            let mut answer = Message::of(Request::Answer);
            let answered = match (kind, scene.job) {
                (protocol::DONE, _) => {
                    lock(&scene.context.monitor.frames).clear();
                    return Ok(message);
                }
                (protocol::FAILED, _) => break self.fault_of(Reader(&message), worker)?.into(),
                (protocol::STILL_RUNNING, _) => {
                    *lock(&scene.context.monitor.frames) = Reader(&message).text()?;
                    note_whereabouts(worker, listener.caller);
                    received = worker.exchange(None, &mut listener);
                    continue;
                }
                (protocol::NEED_JOB, Some(job)) => Ok(_ = answer.append(&job.bytes)),
                _ => listener.caller.answer(kind, Reader(&message), &mut answer),
            };
            if let Err(error) = answered {
                // It is in the middle of the job's code, which cannot be trusted to unwind.
                worker.kill();
                return Err(as_setup(error));
            }
            received = worker.exchange(Some(&answer), &mut listener);
        };
        lock(&scene.context.monitor.frames).clear();
        note_whereabouts(worker, listener.caller);
        Err(as_setup(failure))
    }

    /// Reads what Failure.java wrote.
    fn fault_of(&self, mut failure: Reader, worker: &Worker) -> Result<Fault> {
        const OUT_OF_MEMORY: usize = 3;
        const NEEDS_FILES: usize = 4;
        let code = failure.count()?;
        let kinds = [FaultKind::Job, FaultKind::NoSuchReducer, FaultKind::Setup, FaultKind::Limit];
        let mut fault = Fault::new(kinds.get(code).copied().unwrap_or(FaultKind::Setup), failure.text()?);
        fault.help = Some(failure.text()?).filter(|help| !help.is_empty());
        let frames = failure.text()?;
        if !frames.is_empty() {
            fault.add_detail("in the job's code", frames);
        }
        self.needs_files.fetch_or(code == NEEDS_FILES, Relaxed);
        if code == OUT_OF_MEMORY {
            worker.kill();
            fault = fault.help("Let the job keep less. Or give Java more, as in `MRSPEC_JAVA_OPTS=-Xmx4g`.");
        }
        Ok(fault)
    }
}

/// An error with no fault behind it is mrspec's own, and must not pass for the job's.
fn as_setup(error: anyhow::Error) -> anyhow::Error {
    Fault::behind(error).unwrap_or_else(Fault::setup).into()
}

fn note_whereabouts(worker: &Worker, caller: &dyn Caller) {
    if let Some(cursor) = caller.cursor()
        && let Some(whereabouts) = worker.whereabouts()
    {
        cursor.set(whereabouts.moment);
        set_key(cursor, &whereabouts.key);
    }
}

/// `key` is as a worker wrote it, or empty.
pub(super) fn set_key(cursor: &Cursor, key: &[u8]) {
    let mut encoded = Vec::new();
    if !key.is_empty()
        && let Ok(key) = read_value(&mut Reader(key))
    {
        let _ = encode(&key, &mut encoded);
    }
    cursor.set_key(&encoded);
}

/// While this lives, the thread's requests go to one worker.
struct Waiting;

impl Waiting {
    fn for_this_thread(worker: &Arc<Worker>) -> Self {
        WAITING.set(Some(worker.clone()));
        Self
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        WAITING.set(None);
    }
}

struct CallListener<'a> {
    caller: &'a mut dyn Caller,
    context: &'a RunContext,
    limits: Limits,
    printed_bytes: usize,
}

impl Listener for CallListener<'_> {
    fn printed(&mut self, line: &str) -> Result<()> {
        // In a printed stack trace, they would push the job's own lines out of a report.
        let is_of_framework =
            |frame: &str| FRAMEWORK.iter().any(|start| frame.starts_with(start)) && !frame.contains(".examples.");
        if !line.strip_prefix("\tat ").is_some_and(is_of_framework) {
            self.caller.log(line);
        }
        self.printed_bytes += line.len() + PRINTED_LINE_COST;
        self.limits.check(Limit::Output, self.printed_bytes)
    }

    fn check(&mut self) -> Result<()> {
        self.context.monitor.check()
    }
}
