//! Plumbing that knows nothing of MapReduce.

pub(crate) mod cleanup;
mod early_exit;
mod files;
#[cfg(test)]
pub(crate) mod golden;
mod line_cutter;
mod parallel;
mod pump;
mod words;

pub(crate) use early_exit::JobIsRunning;
pub(crate) use files::{claim_stdout, expand_glob, is_glob, read_text, replace_file, write_text};
pub(crate) use line_cutter::LineCutter;
pub(crate) use parallel::{cores, in_parallel};
pub(crate) use pump::{Exit, Pipes, pump};
pub(crate) use words::{count, is_unprintable, nearest, shell_words, shorten, suggest};

/// Locks past a poisoned mutex: a job's panic must fail its own case and no other.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
