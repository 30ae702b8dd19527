//! Compares what a case expects with what a run gave, and lists the mismatches as data.
//! Nothing here runs a job, reads a file or prints.

mod absent;
mod as_written;
mod counter_check;
mod expected;
mod fingerprint;
mod judge;
mod list_check;
mod matching;
mod mismatch;
mod pairing;
mod pattern;
mod pattern_shape;
mod pattern_text;
mod record_index;

pub(crate) use expected::{CaseExpectations, Expected, ExpectedCounter, ExpectedFile, OutputExpectations, RecordList};
pub(crate) use judge::{Actual, judge, unknown_outputs};
pub(crate) use matching::Rules;
pub(crate) use mismatch::{AbsentSlip, Difference, MeantCounter, Mismatch, MismatchKind, Row, Sample, has_job_failure};
pub(crate) use pairing::Pairing;
pub(crate) use pattern::{Matcher, Pattern, WrittenMatcher};
pub(crate) use pattern_text::pattern_text;
