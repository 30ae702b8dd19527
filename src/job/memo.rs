//! The results of a case's child processes, so that the same work starts no second one.

use super::Tally;
use crate::support::lock;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// A process's stdout and what it reported. None if it failed, or wrote too much to keep.
pub(crate) type Remembered = Option<Arc<(Vec<u8>, Tally)>>;

#[derive(Default)]
pub(crate) struct Memo {
    results: Mutex<HashMap<u64, Arc<OnceLock<Remembered>>>>,
    starts: AtomicUsize,
}

impl Memo {
    /// Two threads that ask at once share one process, so the count of starts never depends on timing.
    pub fn once(&self, work: u64, run: impl FnOnce() -> Remembered) -> Remembered {
        let result = lock(&self.results).entry(work).or_default().clone();
        result.get_or_init(run).clone()
    }

    pub fn note_start(&self) {
        self.starts.fetch_add(1, Relaxed);
    }

    pub fn starts(&self) -> usize {
        self.starts.load(Relaxed)
    }
}
