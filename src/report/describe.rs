//! An outcome in words.

use super::cluster::{describe_causes, describe_finding};
use super::doc::{Doc, Role};
use super::mismatch_text::describe_mismatches;
use super::snippets::{describe_problems, show_line, show_place};
use crate::engine::{JobError, Schedule};
use crate::runner::{Outcome, Overrun, Provenance, Verdict};
use crate::spec::{Case, write_schedule};
use crate::support::{count, shorten};
use crate::task::TaskReport;
use crate::yaml::write;
use std::time::Duration;

const SHOWN_LOG_LINES: usize = 30;

/// The report on a case. It is empty for one that passed.
pub(crate) fn describe_outcome(case: &Case, outcome: &Outcome) -> Doc {
    let mut doc = Doc::default();
    match &outcome.verdict {
        Verdict::Passed => return doc,
        Verdict::Skipped(reason) => {
            doc.put(Role::Plain, reason.trim().replace('\n', " "));
            return doc;
        }
        Verdict::Invalid(problems) => return describe_problems(problems),
        Verdict::Failed { mismatches, sources, is_repeatable } => {
            describe_mismatches(&mut doc, case, mismatches);
            describe_sources(&mut doc, sources);
            describe_causes(&mut doc, &outcome.causes);
            if !is_repeatable {
                describe_not_repeatable(doc.gap());
            }
            if let Ok(valid) = &case.valid
                && let Some(schedule) = &valid.fixed_schedule
            {
                doc.gap().put(Role::Faint, format!("The case ran on its own schedule: {}", write_schedule(schedule)));
            }
        }
        Verdict::NotRepeatable(mismatches) => {
            describe_not_repeatable(&mut doc);
            doc.line().put(Role::Plain, "It passed once. Another run gave this:");
            describe_mismatches(&mut doc, case, mismatches);
        }
        Verdict::FailedOnCluster(finding) => {
            if let Ok(valid) = &case.valid {
                describe_finding(&mut doc, case, valid, finding, &outcome.causes);
            }
        }
        Verdict::TimedOut { overrun: Overrun::WholeCase(limit), .. } => {
            describe_unfinished_check(&mut doc, case, *limit, outcome.schedules);
        }
        Verdict::TimedOut { overrun: Overrun::Timeout(after), at, schedule, frames } => {
            describe_timeout(&mut doc, case, *after, at.as_deref(), schedule.as_ref(), frames);
        }
    }
    describe_log(&mut doc, &outcome.report);
    if let Ok(valid) = &case.valid {
        for note in valid.plan.steps.iter().filter_map(|step| step.runtime.setup_note()) {
            doc.gap().prose("Note: ", note);
        }
    }
    if let Some(description) = &case.description {
        doc.gap().put(Role::Strong, "The case is about:").quote(description.trim().lines().take(10));
    }
    doc
}

fn describe_unfinished_check(doc: &mut Doc, case: &Case, limit: Duration, schedules: usize) {
    let tried = count(schedules, "schedule");
    doc.put(
        Role::Strong,
        format!(
            "The cluster check did not finish within {limit:?}, the most for this case. It was on the last of {tried}."
        ),
    );
    show_place(doc, &case.source, case.span);
    doc.gap().prose(
        "What to do: ",
        "Give the case fewer lines or files, or a longer `timeout`, which raises this limit too.",
    );
}

/// `stopped` says where the job was, and `schedule` what the cluster check was trying.
fn describe_timeout(
    doc: &mut Doc,
    case: &Case,
    after: Duration,
    stopped: Option<&JobError>,
    schedule: Option<&Schedule>,
    frames: &str,
) {
    let place =
        stopped.map(|error| format!(": {} was still running{}", error.who(), error.place())).unwrap_or_default();
    doc.put(Role::Strong, format!("The case timed out after {after:?}{place}."));
    show_place(doc, &case.source, case.span);
    if let Some(error) = stopped {
        show_line(doc, error);
    }
    if !frames.is_empty() {
        doc.line().put(Role::Faint, "  in the job's code:").quote(frames.lines());
    }
    if let Some(schedule) = schedule {
        let schedule = write_schedule(schedule);
        doc.gap().prose("", &format!("It had passed on the plain schedule. The cluster check was trying {schedule}."));
    }
    doc.gap()
        .prose("What to do: ", "If the job hangs, mend it. If it only needs longer, add a line such as `timeout: 2m`.");
}

fn describe_log(doc: &mut Doc, report: &TaskReport) {
    if report.log.is_empty() {
        return;
    }
    let first_shown = report.log.len().saturating_sub(SHOWN_LOG_LINES);
    let label = match first_shown + report.dropped_log_lines {
        0 => "The job logged:".into(),
        left_out => format!("The job logged, after {}:", count(left_out, "earlier line")),
    };
    doc.gap().put(Role::Strong, label).quote(report.log.range(first_shown..).flat_map(|logged| logged.lines()));
}

fn describe_not_repeatable(doc: &mut Doc) {
    doc.put(Role::Strong, "The job is not repeatable: the same input, run the same way, gave different results.").line().prose(
        "What to do: ",
        "Look for random numbers, the clock, or the order of a set or hash table. A Rust job should take the first two from its context. If the result may rightly vary, say so with a matcher such as `$any` or `$unordered`.",
    );
}

fn describe_sources(doc: &mut Doc, sources: &[Provenance]) {
    for Provenance { key, group, values, value_count, lines, line_count } in sources {
        doc.gap().put(Role::Strong, format!("Where `{}` comes from:", shorten(&write::value(key), 80)));
        for line in lines {
            doc.line().put(Role::Faint, format!("  {}: ", line.place())).put(Role::Plain, write::line(&line.text));
        }
        doc.elided("  ", line_count - lines.len());
        if *value_count > 0 {
            let mut items: Vec<String> = values.iter().map(|value| shorten(&write::value(value), 80).into()).collect();
            if *value_count > values.len() {
                items.push(format!("… {} more", value_count - values.len()));
            }
            let list = write::list(items.into_iter());
            let under = if group == key {
                String::new()
            } else {
                format!(", under the key {}", shorten(&write::value(group), 80))
            };
            doc.line().put(Role::Faint, format!("  the reducer got{under}: ")).put(Role::Plain, list);
        }
    }
}
