//! A failure of the cluster check, for someone who has never heard of a combiner.

use super::doc::{Doc, Role};
use super::hints::describe_hints;
use super::mismatch_text::describe_mismatches;
use super::record_text::record_text;
use super::snippets::{describe_error, show_place};
use crate::compare::MismatchKind;
use crate::engine::{Combine, Order, Schedule, Splits};
use crate::explore::{Example, ExampleFile, ExampleRecord, ExampleResult, Finding, replay};
use crate::record::Value;
use crate::runtime::Cause;
use crate::spec::{Case, Dimension, ValidCase, write_schedule};
use crate::support::{count, shorten};
use crate::task::{FaultKind, Stage};
use crate::yaml::write;

const SHOWN_RECORDS: usize = 12;
/// Finding the records that two results share takes quadratic time, so only this many are looked at.
const MOST_COMPARED: usize = 2000;

pub(super) fn describe_causes(doc: &mut Doc, causes: &[Cause]) {
    for Cause { cause, cure } in causes {
        doc.gap().prose("Likely cause: ", cause).gap().prose("Cure: ", cure);
    }
}

/// `causes` are those that were found for its kind of job. With none, the usual one for the finding is given.
pub(super) fn describe_finding(doc: &mut Doc, case: &Case, valid: &ValidCase, finding: &Finding, causes: &[Cause]) {
    let names: Vec<_> = finding.causes.iter().map(|dimension| dimension.name()).collect();
    let step = finding.schedule.step.map(|step| format!(", in step {}", step + 1)).unwrap_or_default();
    doc.put(
        Role::Strong,
        format!(
            "The job passes on one machine, and would be wrong on a cluster (varied: {}{step}).",
            names.join(" and ")
        ),
    );
    show_place(doc, &case.source, case.span);
    doc.gap().prose("What was done differently: ", &differences(&finding.schedule).join(" "));
    match &finding.example {
        Some(example) => describe_example(doc, example, finding),
        None => describe_mismatches(doc, case, &finding.mismatches),
    }
    let (cause, cure) = cause_and_cure(finding);
    let usual = [Cause { cause, cure: cure.into() }];
    describe_causes(doc, if causes.is_empty() { &usual } else { causes });
    match replay(case, valid, finding) {
        Some(lines) => {
            doc.gap().put(Role::Strong, "To replay it, paste this case into a new file beside the spec:").line();
            for line in lines {
                doc.line().put(Role::Plain, format!("    {line}"));
            }
        }
        None => {
            doc.gap()
                .put(Role::Strong, "To replay it, add this line to the case: ")
                .put(Role::Plain, format!("schedule: {}", write_schedule(&finding.schedule)));
        }
    }
}

fn describe_example(doc: &mut Doc, example: &Example, finding: &Finding) {
    let lines = example.inputs.iter().map(|input| input.lines.len()).sum();
    if !example.inputs.is_empty() {
        doc.gap().put(Role::Strong, format!("The smallest input that shows it ({}):", count(lines, "line")));
    }
    for ExampleFile { file, lines } in example.inputs.iter().filter(|input| !input.lines.is_empty()) {
        if let Some(name) = file.shown_name() {
            doc.line().put(Role::Faint, format!("  {name}"));
        }
        doc.quote(
            lines.iter().map(|line| if let Value::Text(text) = line { write::line(text) } else { write::value(line) }),
        );
    }
    doc.gap().put(Role::Strong, "On one machine:");
    show_results(doc, &example.plain, &example.varied, "-", Role::Expected);
    doc.gap().put(Role::Strong, "Run that way:");
    show_results(doc, &example.varied, &example.plain, "+", Role::Actual);
    for mismatch in &finding.mismatches {
        match &mismatch.kind {
            MismatchKind::Records(difference) => describe_hints(doc, &difference.rows),
            MismatchKind::Order { .. } => {
                doc.gap().prose("Note: ", "Only the order of the records differs.");
            }
            _ => {}
        }
    }
}

/// `sign` and `role` mark the records that `other` lacks.
fn show_results(doc: &mut Doc, results: &ExampleResult, other: &ExampleResult, sign: &str, role: Role) {
    let records = match results {
        Ok(records) => records,
        Err(error) => return describe_error(doc.line(), error, |_| ()),
    };
    // A record of `other` answers for one copy only, so that an extra copy is marked.
    let mut unmatched: Vec<_> = other.iter().filter(|other| other.len() <= MOST_COMPARED).flatten().collect();
    let mut shown = Vec::new();
    for record in records.iter().take(MOST_COMPARED) {
        let twin = unmatched.iter().position(|other| *other == record);
        if let Some(twin) = twin {
            unmatched.swap_remove(twin);
        }
        shown.push((twin.is_some(), record));
    }
    if records.len() > SHOWN_RECORDS {
        // Not all fit, so those that differ come first.
        shown.sort_by_key(|(is_shared, _)| *is_shared);
    }
    for (is_shared, ExampleRecord { output, pair }) in shown.into_iter().take(SHOWN_RECORDS) {
        let (sign, role) = if is_shared { (" ", Role::Plain) } else { (sign, role) };
        doc.line().put(role, format!("  {sign} {}", record_text(pair)));
        if let Some(name) = output {
            doc.put(Role::Faint, format!("   (in `{name}`)"));
        }
    }
    doc.elided("    ", records.len().saturating_sub(SHOWN_RECORDS));
    if records.is_empty() {
        doc.line().put(role, format!("  {sign} (no records)"));
    }
}

/// A sentence or two for each way in which `schedule` is not the plain one.
fn differences(schedule: &Schedule) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(how) = how_input_was_cut(schedule) {
        sentences
            .push(format!("The input was cut into splits, with {how}. A cluster cuts its input wherever it likes."));
    }
    if schedule.empty_split {
        sentences.push("One mapper got a split with no line in it, as happens on a cluster.".into());
    }
    if let Some(how) = how_combiner_ran(schedule) {
        sentences.push(format!("A combiner is a shortcut that condenses values before the reducer gets them. A cluster may run it any number of times, on any part of the values. Here {how}."));
    }
    if let Some(how) = how_values_arrived(schedule) {
        sentences.push(format!("The values of each key arrived {how}. A cluster promises no order for them."));
    }
    if let Some(reducers) = schedule.reducers {
        sentences.push(format!("The keys were shared among {reducers} reducers, so that none saw them all. A cluster uses as many as it is told to."));
    }
    if schedule.idle_reducer {
        sentences.push("One more reducer ran and got no keys, as happens on a cluster.".into());
    }
    match schedule.reversed_parts {
        Some(Stage::Map) => sentences.push("The mappers' part files were read last first. Hadoop numbers them by size, not by their place in the input.".into()),
        Some(_) => sentences.push("The reducers' part files were read last first. Which one a key is in follows from a hash, and so is luck.".into()),
        None => {}
    }
    sentences
}

fn how_input_was_cut(schedule: &Schedule) -> Option<String> {
    match &schedule.splits {
        Splits::Every(lines) => {
            Some(format!("a separate mapper for every {}", count(*lines, "line").trim_start_matches("1 ")))
        }
        Splits::After(cuts) if !cuts.is_empty() => Some(format!(
            "a new mapper starting after line {}",
            shorten(&cuts.iter().map(usize::to_string).collect::<Vec<_>>().join(", "), 60)
        )),
        _ => None,
    }
}

fn how_combiner_ran(schedule: &Schedule) -> Option<&'static str> {
    match schedule.combiner {
        Combine::Once | Combine::AsBuffersFill => None,
        Combine::Never => Some("it did not run at all"),
        Combine::Twice => Some("it ran twice, the second time on its own results"),
        Combine::Each => Some("it ran on each value alone"),
        Combine::AllButLast | Combine::AllButFirst => Some("it ran on only some of a key's values"),
        Combine::Nested => Some("it ran on some of a key's values, and then on that result with the rest"),
        Combine::FirstApart | Combine::LastApart | Combine::Halves | Combine::RepeatsApart => {
            Some("it ran on a key's values in two separate parts")
        }
    }
}

fn how_values_arrived(schedule: &Schedule) -> Option<&'static str> {
    match schedule.order {
        Order::Input => None,
        Order::Reversed => Some("in reverse order"),
        Order::Interleaved => Some("interleaved"),
        _ => Some("in another order"),
    }
}

fn cause_and_cure(finding: &Finding) -> (String, &'static str) {
    if let Some(key) = &finding.changed_key {
        let cause = format!(
            "The combiner changed a key: it emitted {}, which it was never given. A cluster does not sort or route such a key again, and may skip the combiner.",
            shorten(&write::value(key), 80)
        );
        return (cause, "Let the combiner keep its key. Change keys in the mapper or the reducer.");
    }
    let mismatch = finding.mismatches.first().map(|mismatch| &mismatch.kind);
    let fault = if let Some(MismatchKind::JobFailed(error)) = mismatch { Some(error.fault.kind) } else { None };
    let (cause, cure) = match finding.causes.first() {
        Some(Dimension::Combiner) if finding.schedule.combiner == Combine::Never => (
            "The job needs its combiner to run. The reducer may count its values in place of adding them, expect only one, or expect a format or a calculation that only the combiner provides.",
            "Make the job right with no combiner. Mapper and combiner must emit the same kind of value, and the reducer must take any number of them.",
        ),
        Some(Dimension::Combiner) if finding.schedule.combiner == Combine::Twice => (
            "The combiner does something that must happen only once, such as adding a fee, squaring, counting or changing the format.",
            "Move that step into the mapper or the reducer. A combiner must give the same result when it runs on its own output.",
        ),
        Some(Dimension::Combiner) => (
            "The combiner's results for parts do not add up to the result for the whole. A mean of means is not the mean; nor do medians, distinct counts and thresholds work on parts.",
            "Let the combiner pass on what can be merged, such as a sum and a count, and finish the calculation in the reducer. Or remove the combiner.",
        ),
        Some(Dimension::Order) => (
            "The result depends on the order in which a key's values arrive: the first or last one wins, a tie is not broken, or they are taken to be in time order.",
            "Sort the values in the reducer or use a secondary sort, and break every tie. If more than one result is right, say so in the spec with `$one_of` or `$unordered`.",
        ),
        Some(Dimension::Splits) if finding.schedule.reversed_parts.is_some() => (
            "The case says `ordered`, and each mapper writes a part file of its own.",
            "Remove `ordered`, or let one reducer sort the records. For the order within one file, give the case that file alone and mark the job `splittable: false`.",
        ),
        Some(Dimension::Splits) if fault.is_some() => (
            "The mapper cannot cope with getting only some of the lines: a split with no header, or with no usable line.",
            "Let the mapper handle any lines, and none. If it must see whole files, mark the job `splittable: false`.",
        ),
        Some(Dimension::Splits) => (
            "The mapper assumes that it sees all the lines: it takes its first line for a header, carries something from line to line, or keeps a total, a set or a numbering of its own.",
            "Treat each line on its own, know a header by its content, and leave totals to the reducer. If it must see whole files, mark the job `splittable: false`.",
        ),
        // What is left is the number of reducers.
        _ if fault == Some(FaultKind::NoSuchReducer) => (
            "The partitioner chooses a reducer that does not exist.",
            "Keep its answer below the number of reducers that it is given, or fix that number in the job.",
        ),
        _ if fault.is_some() => (
            "The reducer cannot cope with getting only some of the keys, or none.",
            "Let it handle any keys, and none. If it must see them all, fix the job at one reducer (`reducers: 1`).",
        ),
        _ if matches!(mismatch, Some(MismatchKind::Order { .. })) => (
            "The case says `ordered`, and each reducer sorts only its own keys.",
            "If the order matters, fix the job at one reducer (`reducers: 1`), or give it a partitioner that keeps order. Otherwise remove `ordered`.",
        ),
        _ => (
            "The reducer assumes that it sees every key, as for a grand total, a top N or a rank; or keys that belong together go to different reducers.",
            "Partition by the part of the key that groups them, or finish in a second step. If one reducer must see all, fix that in the job (`reducers: 1`).",
        ),
    };
    (cause.into(), cure)
}
