//! Each kind of mismatch in words.

use super::diff::describe_difference;
use super::doc::{Doc, Role};
use super::record_text::{expected_text, record_text};
use super::snippets::{describe_error, sentence, show_marked_line, show_place};
use crate::compare::{
    AbsentSlip, Difference, Expected, MeantCounter, Mismatch, MismatchKind, Pattern, Sample, pattern_text,
};
use crate::engine::JobError;
use crate::record::Pair;
use crate::spec::Case;
use crate::support::{count, nearest};
use crate::task::{Counter, Counters};

/// Each one gets a headline, its place in the spec, and then the details.
pub(super) fn describe_mismatches(doc: &mut Doc, case: &Case, mismatches: &[Mismatch]) {
    for mismatch in mismatches {
        let span = mismatch.place().unwrap_or(case.span);
        let point_at_it = |doc: &mut Doc| match mismatch.span {
            Some(_) => show_marked_line(doc, &case.source, span),
            None => show_place(doc, &case.source, span),
        };
        doc.gap();
        if let Some(headline) = headline(mismatch) {
            point_at_it(doc.put(Role::Strong, sentence(&headline)));
            describe_details(doc, case, &mismatch.kind);
        } else if let MismatchKind::JobFailed(error) = &mismatch.kind {
            describe_error(doc, error, point_at_it);
        }
    }
}

/// None for a job that failed, whose error is its own headline.
fn headline(mismatch: &Mismatch) -> Option<String> {
    let output = mismatch.output.as_ref().map_or("the output".into(), |name| format!("the output `{name}`"));
    let records = |sample: &Sample| count(sample.total, "record");
    Some(match &mismatch.kind {
        MismatchKind::JobFailed(_) => return None,
        MismatchKind::OtherError(_, expected) => {
            format!("the job failed, but its message does not contain {}", pattern_text(expected, true))
        }
        MismatchKind::NoError => "an error was expected, and the job succeeded".into(),
        MismatchKind::Records(difference) => format!("{output} is not as expected: {}", totals(difference)),
        MismatchKind::Order { .. } => format!("{output} has the same records in another order: only the order differs"),
        MismatchKind::Present(_) => format!("{output} has a key that should be absent"),
        MismatchKind::LikelyPresent(..) => {
            format!("this entry is not written as a key, and {output} has what it seems to mean")
        }
        MismatchKind::Count { expected, actual } => {
            format!("{output} has {}, and {} is expected", count(*actual, "record"), pattern_text(expected, false))
        }
        MismatchKind::RepeatedKeys(sample) => {
            format!("keys should be unique, and {output} has {} whose key repeats", records(sample))
        }
        MismatchKind::Each(_, sample) => format!("{output} has {} not matching `expect_each`", records(sample)),
        MismatchKind::NothingToCheck => format!("there was no output to check: {output} is empty"),
        MismatchKind::NotMentioned(sample) => {
            format!("{output} has {}, and the case does not mention it", records(sample))
        }
        MismatchKind::MisnamedCounter { expected, .. } => {
            format!("the counter `{}` is never counted, and its name is close to another's", expected.full_name())
        }
        MismatchKind::Counter { expected, actual, .. } => {
            let actual = actual.map_or("never counted".into(), |value| value.to_string());
            let value = pattern_text(&expected.value, false);
            format!("the counter `{}` is {actual}, and {value} is expected", expected.full_name())
        }
        MismatchKind::ExtraCounter(Counter { group, name, value }) => {
            format!("the counter `{group}/{name}` is {value}, and `strict_counters` allows only those that are listed")
        }
    })
}

/// Such as `1 changed, 3 right`.
fn totals(difference: &Difference) -> String {
    let Difference { changed, missing, unexpected, right, .. } = *difference;
    let totals = [(changed, "changed"), (missing, "missing"), (unexpected, "unexpected"), (right, "right")];
    let texts: Vec<_> =
        totals.iter().filter(|(total, _)| *total > 0).map(|(total, kind)| format!("{total} {kind}")).collect();
    texts.join(", ")
}

fn describe_details(doc: &mut Doc, case: &Case, kind: &MismatchKind) {
    match kind {
        MismatchKind::OtherError(error, expected) => describe_other_error(doc, error, expected),
        MismatchKind::Records(difference) => describe_difference(doc, &case.source, difference),
        MismatchKind::Order { from, expected, actual } => describe_order(doc, *from, expected, actual),
        MismatchKind::Present(sample) | MismatchKind::RepeatedKeys(sample) => show_sample(doc, sample),
        MismatchKind::LikelyPresent(slip, sample) => {
            show_sample(doc, sample);
            doc.gap().prose("What to do: ", cure_for_slip(*slip));
        }
        MismatchKind::Each(each, sample) => {
            show_expected(doc, each);
            show_sample(doc, sample);
        }
        MismatchKind::NothingToCheck => {
            doc.gap().prose(
                "What to do: ",
                "Give the case input that the job makes something of. If no output is right, write `expect: []`.",
            );
        }
        MismatchKind::NotMentioned(sample) => {
            show_sample(doc, sample);
            doc.gap().prose("What to do: ", "If they belong there, expect them under `outputs`.");
        }
        MismatchKind::MisnamedCounter { meant, .. } => {
            doc.line().prose("help: ", &suggest_counter(meant));
        }
        MismatchKind::Counter { expected, known, .. } => {
            if let Some(near) = nearest(&expected.full_name(), known.iter().map(String::as_str)) {
                doc.line().prose("help: ", &format!("Did you mean `{near}`?"));
            } else if !known.is_empty() {
                doc.line().prose("help: ", &format!("The job's counters are: {}.", known.join(", ")));
            }
        }
        MismatchKind::JobFailed(_)
        | MismatchKind::NoError
        | MismatchKind::Count { .. }
        | MismatchKind::ExtraCounter(_) => {}
    }
}

fn describe_other_error(doc: &mut Doc, error: &JobError, expected: &Pattern) {
    describe_error(doc.gap(), error, |_| ());
    let Some(words) = expected.literal().map(String::from_utf8_lossy) else { return };
    if error.fault.details.iter().any(|detail| detail.text.contains(&*words)) {
        doc.gap().prose("Note: ", "Only the message that the job failed with counts: its last exception, or else the last line that it wrote to standard error.");
    }
}

fn describe_order(doc: &mut Doc, from: usize, expected: &[Expected], actual: &[Pair]) {
    let label = if from > 0 { format!("  expected, from record {}:", from + 1) } else { "  expected:".into() };
    doc.gap().put(Role::Faint, label);
    for record in expected {
        show_expected(doc, record);
    }
    doc.line().put(Role::Faint, "  actual:");
    show_actual(doc, actual);
    doc.gap().prose("What to do: ", "List the records in the job's order, or remove `ordered` if the order does not matter. Text keys sort by their bytes: `10` before `9`, and `B` before `a`. With no reducer, the records of the largest file come first.");
}

fn cure_for_slip(slip: AbsentSlip) -> &'static str {
    match slip {
        AbsentSlip::NotOneKey => {
            "`expect_absent` takes keys alone, written as under `expect`, with commas between them: `[cat, dog]`. If this is one key with a space or a comma in it, put it in quotes."
        }
        AbsentSlip::OtherFields => {
            "This entry has other fields than the keys have, so it could never be found. Give it all their fields, by the same names, or only some under `$fields`."
        }
        AbsentSlip::NoSpaceAfterDash => {
            "An item of a list starts with a dash and a space: `- cat`. If the dash is part of the key, put the key in quotes."
        }
        AbsentSlip::UnreadEscape => {
            r"`expect_absent` takes keys alone, with commas between them: `[cat, dog]`. `\t` is a tab, and `\n` a line break, only in double quotes."
        }
        AbsentSlip::Wildcard => {
            "An entry is a key, character for character. For keys of a form, write a regular expression under `$matches`: `[{$matches: 'cat.*'}]`. If this is one key, put it in quotes, or in `{$one_of: ['*cat']}` if it starts with a star."
        }
    }
}

fn suggest_counter(meant: &MeantCounter) -> String {
    match meant {
        MeantCounter::OfJob(Counter { group, name, .. }) => {
            format!("Did you mean `{group}/{name}`? If they are two counters, expect both.")
        }
        MeantCounter::OfHadoop(name) => format!(
            "Did you mean `TaskCounter/{}`? Of Hadoop's own counters, mrspec has only: {}.",
            name.unwrap_or("…"),
            Counters::HADOOP_NAMES.join(", ")
        ),
    }
}

fn show_expected(doc: &mut Doc, record: &Expected) {
    doc.line().put(Role::Expected, format!("  - {}", expected_text(record, false)));
}

fn show_actual(doc: &mut Doc, records: &[Pair]) {
    for record in records {
        doc.line().put(Role::Actual, format!("  + {}", record_text(record)));
    }
}

fn show_sample(doc: &mut Doc, sample: &Sample) {
    show_actual(doc, &sample.first);
    doc.elided("  ", sample.total - sample.first.len());
}
