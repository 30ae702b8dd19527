//! Lets another thread see where each task is, and stop it.

use super::fault::Fault;
use super::report::TaskReport;
use super::stage::Stage;
use crate::support::{cores, lock};
use anyhow::Result;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

#[derive(Debug)]
pub(crate) struct Monitor {
    cancelled: AtomicBool,
    /// Input bytes read so far.
    pub progress: AtomicU64,
    /// One for each worker.
    pub cursors: Vec<Cursor>,
    /// The frames of the job's code, one to a line, while that runs for long and its runtime can see them.
    pub frames: Mutex<String>,
}

impl Default for Monitor {
    fn default() -> Self {
        Self {
            cancelled: false.into(),
            progress: 0.into(),
            frames: Mutex::default(),
            cursors: (0..cores()).map(|_| Cursor::default()).collect(),
        }
    }
}

impl Monitor {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Fault::timeout().into()) } else { Ok(()) }
    }
}

/// How far a task has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Moment {
    #[default]
    Setup,
    /// At this offset in map, or at a key in combine and reduce.
    Record(u64),
    Cleanup,
    /// Inside a child process or a generator's loop.
    Unknown,
}

impl Moment {
    /// From the number that [`Cursor::set`] stores.
    #[inline]
    pub fn from_code(code: u64) -> Self {
        match code {
            0 => Self::Setup,
            1 => Self::Cleanup,
            2 => Self::Unknown,
            _ => Self::Record(code - 3),
        }
    }
}

/// The task that a worker is on, as a [`Cursor`] last showed it.
#[derive(Clone, Debug, Default)]
pub(crate) struct TaskPosition {
    pub step: usize,
    pub stage: Stage,
    /// Which of the step's input files.
    pub file: usize,
    pub moment: Moment,
    pub key: Vec<u8>,
    pub running: bool,
    /// Goes up whenever a task or a run of the combiner begins or ends.
    pub changes: u64,
    /// What the task has logged, for when it never returns.
    pub log: TaskReport,
}

/// Where one worker is. Aligned so that two workers share no cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(crate) struct Cursor {
    pub(super) position: Mutex<TaskPosition>,
    /// The moment, apart from the rest because it changes with every line.
    moment: AtomicU64,
}

impl Cursor {
    pub fn begin(&self, step: usize, stage: Stage, file: usize) {
        let mut position = lock(&self.position);
        position.step = step;
        position.stage = stage;
        position.file = file;
        position.running = true;
        position.log = TaskReport::default();
        position.key.clear();
        position.changes += 1;
        self.set(Moment::Unknown);
    }

    /// Goes on in another stage of the same task, and gives the moment that was left.
    pub fn switch(&self, stage: Stage, moment: Moment) -> Moment {
        let left = self.moment();
        let mut position = lock(&self.position);
        position.stage = stage;
        position.changes += 1;
        self.set(moment);
        left
    }

    pub fn set_key(&self, key: &[u8]) {
        key.clone_into(&mut lock(&self.position).key);
    }

    pub fn key(&self) -> Vec<u8> {
        lock(&self.position).key.clone()
    }

    pub fn end(&self) {
        let mut position = lock(&self.position);
        position.running = false;
        position.changes += 1;
    }

    #[inline]
    pub fn set(&self, moment: Moment) {
        let code = match moment {
            Moment::Setup => 0,
            Moment::Cleanup => 1,
            Moment::Unknown => 2,
            Moment::Record(offset) => offset + 3,
        };
        self.moment.store(code, Relaxed);
    }

    #[inline]
    pub fn moment(&self) -> Moment {
        Moment::from_code(self.moment.load(Relaxed))
    }

    pub fn position(&self) -> TaskPosition {
        TaskPosition { moment: self.moment(), ..lock(&self.position).clone() }
    }
}
