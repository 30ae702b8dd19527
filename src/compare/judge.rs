//! Checks every expectation of a case, and gives all the mismatches at once.

use super::absent::RecordsByKey;
use super::as_written::as_written;
use super::counter_check::judge_counters;
use super::expected::{CaseExpectations, OutputExpectations};
use super::list_check::{ListKind, judge_list};
use super::matching::Rules;
use super::mismatch::{KEPT_RECORDS, Mismatch, MismatchKind, Sample};
use super::pairing::Comparison;
use super::pattern::Pattern;
use crate::engine::JobError;
use crate::record::{Pair, Value};
use crate::support::suggest;
use crate::task::{Counters, Fault};
use crate::yaml::Span;
use anyhow::Result;
use foldhash::HashMap;
use std::borrow::Cow;
use std::mem::{Discriminant, discriminant};

/// What a run gave.
pub(crate) trait Actual {
    fn error(&self) -> Option<&JobError>;
    /// None where they are not to be checked.
    fn counters(&self) -> Option<&Counters>;
    /// The named outputs that hold records.
    fn outputs(&self) -> Vec<&str>;
    /// Those of a named output, or with None, of the main one.
    fn records(&self, output: Option<&str>) -> Result<Vec<Pair>>;
    /// The same records, as they would be read back from the lines of an output file.
    fn records_from_lines(&self, output: Option<&str>) -> Result<Vec<Pair>>;
}

pub(crate) fn judge(expected: &CaseExpectations, actual: &dyn Actual) -> Vec<Mismatch> {
    let only = |span, kind| vec![Mismatch { span, output: None, kind }];
    match (actual.error(), &expected.error) {
        (Some(error), Some((pattern, span))) => match error.fault.own_message() {
            Some(said) if error_matches(pattern, said) => Vec::new(),
            Some(_) => only(Some(*span), MismatchKind::OtherError(Box::new(error.clone()), pattern.clone())),
            None => only(None, MismatchKind::JobFailed(Box::new(error.clone()))),
        },
        (Some(error), None) => only(None, MismatchKind::JobFailed(Box::new(error.clone()))),
        (None, Some((_, span))) => only(Some(*span), MismatchKind::NoError),
        (None, None) => judge_results(expected, actual)
            .unwrap_or_else(|error| only(None, MismatchKind::JobFailed(JobError::outside_tasks(error)))),
    }
}

/// For a job that names its outputs only as it runs: a slip in a name would otherwise pass for an empty output.
pub(crate) fn unknown_outputs(expected: &CaseExpectations, actual: &dyn Actual, declared: &[String]) -> Vec<Mismatch> {
    let known: Vec<_> = actual.outputs().into_iter().chain(declared.iter().map(String::as_str)).collect();
    let mismatch = |name: &String| {
        let advice =
            if known.is_empty() { "It wrote to no named output.".into() } else { suggest(name, known.iter().copied()) };
        let fault = Fault::setup(format!("it has no output named `{name}`")).help(advice);
        Mismatch { span: None, output: None, kind: MismatchKind::JobFailed(JobError::outside_tasks(fault.into())) }
    };
    expected.outputs.iter().map(|(name, _)| name).filter(|name| !known.contains(&name.as_str())).map(mismatch).collect()
}

fn error_matches(pattern: &Pattern, message: &str) -> bool {
    if let Pattern::Scalar(scalar) = pattern {
        return message.contains(scalar.text.trim_end_matches('\n'));
    }
    let matches = |text: &str| pattern.matches_key(&Value::Text(text.into()));
    matches(message) || message.lines().any(matches)
}

fn judge_results(expected: &CaseExpectations, actual: &dyn Actual) -> Result<Vec<Mismatch>> {
    let has_only_negative_checks =
        expected.counters.is_empty() && !expected.each_output().any(|(_, output)| output.has_positive_check());
    let mut mismatches = Vec::new();
    let mut add = |output: Option<&str>, span, kind| {
        mismatches.push(Mismatch { span: Some(span), output: output.map(Into::into), kind });
    };
    for (output, expectations) in expected.each_output() {
        if !expectations.checks_nothing() {
            judge_output(expectations, has_only_negative_checks, actual, output, &mut |span, kind| {
                add(output, span, kind)
            })?;
        }
    }
    if let Some(all) = &expected.main.all {
        for output in actual.outputs() {
            let is_mentioned = expected.outputs.iter().any(|(name, _)| name == output);
            if !is_mentioned {
                let records = actual.records(Some(output))?;
                add(Some(output), all.span, MismatchKind::NotMentioned(Sample::of(&records)));
            }
        }
    }
    if let Some(counters) = actual.counters() {
        judge_counters(expected, counters, &mut |span, kind| add(None, span, kind));
    }
    Ok(mismatches)
}

fn judge_output(
    expected: &OutputExpectations,
    has_only_negative_checks: bool,
    actual: &dyn Actual,
    output: Option<&str>,
    found: &mut dyn FnMut(Span, MismatchKind),
) -> Result<()> {
    let rules = Rules::within(expected.tolerance);
    let lists = || expected.all.iter().chain(&expected.contains);
    let has_other_checks = !expected.absent.is_empty()
        || expected.count.is_some()
        || expected.unique_keys.is_some()
        || expected.each.is_some();
    let needs_records = has_other_checks || lists().any(|list| !list.as_lines);
    let records = if needs_records { actual.records(output)? } else { Vec::new() };
    let lines = if lists().any(|list| list.as_lines) { actual.records_from_lines(output)? } else { Vec::new() };

    for (list, list_kind) in [(&expected.all, ListKind::All), (&expected.contains, ListKind::Contains)] {
        let Some(list) = list else { continue };
        let actual = list.in_its_form(if list.as_lines { &lines } else { &records });
        if let Some(kind) = judge_list(list, list_kind, &actual, expected.ordered, rules) {
            found(list.span, kind);
        }
    }
    if let Some((count, span)) = &expected.count
        && !count.matches_key(&Value::Int(records.len() as i64))
    {
        found(*span, MismatchKind::Count { expected: count.clone(), actual: records.len() });
    }
    if records.is_empty() {
        if let Some(span) = check_that_needs_output(expected, has_only_negative_checks) {
            found(span, MismatchKind::NothingToCheck);
        }
        return Ok(());
    }
    if let Some((each, span)) = &expected.each {
        let others = Sample::of(records.iter().filter(|record| !rules.records_match(each, record)));
        if others.total > 0 {
            found(*span, MismatchKind::Each(each.clone(), others));
        }
    }
    if !expected.absent.is_empty() {
        judge_absent(expected, &records, found);
    }
    if let Some(span) = expected.unique_keys
        && let Some(repeated) = with_repeated_keys(&records)
    {
        found(span, MismatchKind::RepeatedKeys(repeated));
    }
    Ok(())
}

/// Where the case asks for a check that proves nothing on an empty output.
fn check_that_needs_output(expected: &OutputExpectations, has_only_negative_checks: bool) -> Option<Span> {
    if let Some((_, span)) = expected.each {
        Some(span)
    } else if has_only_negative_checks {
        expected.absent.first().map(|(_, span)| *span).or(expected.unique_keys)
    } else {
        None
    }
}

fn judge_absent(expected: &OutputExpectations, records: &[Pair], found: &mut dyn FnMut(Span, MismatchKind)) {
    // An entry that is text names a Java object by its text, and any other by its fields.
    let texts = expected.absent.iter().map(|(key, _)| key).filter(|key| key.literal().is_some());
    let as_texts = as_written(records, texts, std::iter::empty());
    let by_text = RecordsByKey::new(&as_texts);
    let others = expected.absent.iter().map(|(key, _)| key).filter(|key| key.literal().is_none() && !key.has_matcher());
    let as_others = as_written(records, others, std::iter::empty());
    let by_fields = matches!(as_others, Cow::Owned(_)).then(|| RecordsByKey::new(&as_others));
    let mismatch_of = |(entry, span): &(Pattern, Span)| {
        let records = by_fields.as_ref().filter(|_| entry.literal().is_none()).unwrap_or(&by_text);
        let present = records.with_key(entry);
        if !present.is_empty() {
            return Some((*span, MismatchKind::Present(Sample::of(present))));
        }
        let (slip, meant) = records.likely_meant_by(entry, expected.absent_stands_as_item)?;
        Some((*span, MismatchKind::LikelyPresent(slip, Sample::of(meant))))
    };
    for (span, kind) in expected.absent.iter().filter_map(mismatch_of).take(KEPT_RECORDS) {
        found(span, kind);
    }
}

fn with_repeated_keys(records: &[Pair]) -> Option<Sample> {
    let mut copies: HashMap<_, usize> = HashMap::default();
    for (key, _) in records {
        *copies.entry(hashable(key)).or_default() += 1;
    }
    if copies.len() == records.len() {
        return None;
    }
    Some(Sample::of(records.iter().filter(|(key, _)| copies[&hashable(key)] > 1)))
}

/// A key's kind and its bytes, since a [`Value`] may hold floats and so cannot be hashed.
fn hashable(key: &Value) -> (Discriminant<Value>, Cow<'_, [u8]>) {
    let bytes = match key.bare() {
        Value::Text(text) => text.as_bytes().into(),
        Value::Bytes(bytes) => bytes[..].into(),
        other => other.to_string().into_bytes().into(),
    };
    (discriminant(key.bare()), bytes)
}
