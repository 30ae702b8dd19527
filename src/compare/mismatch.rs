//! The ways in which a run can fall short of what is expected, as data.

use super::expected::{Expected, ExpectedCounter};
use super::pattern::Pattern;
use crate::engine::JobError;
use crate::record::Pair;
use crate::task::Counter;
use crate::yaml::Span;

#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    /// What in the spec is not met.
    pub span: Option<Span>,
    pub output: Option<String>,
    pub kind: MismatchKind,
}

impl Mismatch {
    /// The wrong records, if that is what it is about.
    pub fn rows(&self) -> &[Row] {
        match &self.kind {
            MismatchKind::Records(difference) => &difference.rows,
            _ => &[],
        }
    }

    /// The first wrong record's own place, if it has one.
    pub fn place(&self) -> Option<Span> {
        self.rows().first().and_then(|row| row.span).or(self.span)
    }
}

pub(crate) fn has_job_failure(mismatches: &[Mismatch]) -> bool {
    mismatches.iter().any(|mismatch| matches!(mismatch.kind, MismatchKind::JobFailed(_)))
}

#[derive(Clone, Debug)]
pub(crate) enum MismatchKind {
    JobFailed(Box<JobError>),
    /// The job failed as expected, but its message does not match the pattern.
    OtherError(Box<JobError>, Pattern),
    NoError,
    Records(Difference),
    /// The right records in the wrong order. Both lists start at `from`, the first place where they differ.
    Order {
        from: usize,
        expected: Vec<Expected>,
        actual: Vec<Pair>,
    },
    /// Records whose key is under `expect_absent`.
    Present(Sample),
    /// The entry of `expect_absent` is none of the keys, but seems to mean these records.
    LikelyPresent(AbsentSlip, Sample),
    Count {
        expected: Pattern,
        actual: usize,
    },
    RepeatedKeys(Sample),
    /// Records that do not match `expect_each`.
    Each(Expected, Sample),
    /// The expectation holds only because the output is empty.
    NothingToCheck,
    /// Records in a named output of which the case says nothing.
    NotMentioned(Sample),
    Counter {
        expected: ExpectedCounter,
        /// None if the job never touched it.
        actual: Option<i64>,
        /// If the job never touched it, all the job's counters, each as `group/name`.
        known: Vec<String>,
    },
    /// The job never touched the counter, and its name is a near miss of another's.
    MisnamedCounter {
        expected: ExpectedCounter,
        meant: MeantCounter,
    },
    /// A counter that `strict_counters` does not allow.
    ExtraCounter(Counter),
}

/// Why an entry of `expect_absent` is not the key that it seems to mean.
#[derive(Clone, Copy, Debug)]
pub(crate) enum AbsentSlip {
    /// It is a whole record, several keys, a part of a key, or a key of another kind.
    NotOneKey,
    /// It has other fields than the keys have.
    OtherFields,
    /// `-cat` for `- cat`.
    NoSpaceAfterDash,
    /// `\t` or `\n` outside double quotes.
    UnreadEscape,
    /// A glob or a regular expression without `$matches`.
    Wildcard,
}

#[derive(Clone, Debug)]
pub(crate) enum MeantCounter {
    OfJob(Counter),
    /// With its name, if it is one that mrspec counts.
    OfHadoop(Option<&'static str>),
}

/// Of each kind of wrong record, a mismatch keeps this many.
pub(super) const KEPT_RECORDS: usize = 12;

/// The first of some records, and how many there are.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub first: Vec<Pair>,
    pub total: usize,
}

impl Sample {
    pub(super) fn of<'a>(records: impl IntoIterator<Item = &'a Pair>) -> Self {
        let mut records = records.into_iter();
        let first: Vec<_> = records.by_ref().take(KEPT_RECORDS).cloned().collect();
        Self { total: first.len() + records.count(), first }
    }
}

/// The first few wrong records of each kind, and how many records there are of each.
#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub rows: Vec<Row>,
    pub changed: usize,
    pub missing: usize,
    pub unexpected: usize,
    pub right: usize,
    pub tolerance: Option<f64>,
}

/// Changed if it has both sides; otherwise missing or unexpected.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub expected: Option<Expected>,
    pub actual: Option<Pair>,
    pub span: Option<Span>,
    /// The name and line of the file that the expected record is from, under `expect_file`.
    pub in_file: Option<(String, u32)>,
}
