//! `mrspec jobs`.

use super::command_context::CommandContext;
use super::job_outline::{outline_of, signature};
use super::select::Selection;
use crate::api::Job;
use crate::report::{Doc, Role, describe_problems};
use crate::runtime::DriverOutline;
use crate::spec::{Case, JobNotFound, Origin};
use crate::support::count;

use anyhow::Result;
use std::path::Path;

pub(super) fn list(context: &CommandContext) -> Result<bool> {
    let specs = context.project_above().unwrap_or_default().join("specs");
    let selection = Selection::of(&specs.to_string_lossy(), Vec::new());
    let cases = selection.loader(context).load_all(&selection.targets().unwrap_or_default());
    let here = Path::new("");
    let names = context.catalog.names(here);
    let mut jobs: Vec<_> = names.iter().map(|name| (name, context.catalog.find(name, here))).collect();
    // The user's own come first.
    jobs.sort_by_key(|(_, found)| found.as_ref().is_ok_and(|found| found.origin == Origin::Demonstration));
    let mut doc = Doc::default();
    for (name, found) in &jobs {
        doc.gap().put(Role::Strong, *name);
        match found {
            Ok(found) => {
                let tested_by = count(cases_of_job(&cases, name), "case");
                doc.put(Role::Faint, format!("  ({}, {tested_by})", origin_text(&found.origin)));
                describe_job(&mut doc, &found.job);
            }
            Err(JobNotFound::Name(refusal)) => {
                doc.line().put(Role::Failed, format!("  {refusal}"));
            }
            Err(JobNotFound::Broken(problems)) => {
                doc.append(&describe_problems(problems));
            }
        }
    }
    if jobs.is_empty() {
        doc.put(Role::Plain, "There are no jobs here. `mrspec init` makes a project with one.");
    }
    context.console.say(&doc);
    Ok(jobs.iter().all(|(_, found)| found.is_ok()))
}

/// How many valid cases test the job, leaving out those that are skipped.
fn cases_of_job(cases: &[Case], job: &str) -> usize {
    let valid_cases = cases.iter().filter(|case| case.skip.is_none()).filter_map(|case| case.valid.as_ref().ok());
    valid_cases.filter(|valid| *valid.found_job.name == *job).count()
}

fn origin_text(origin: &Origin) -> String {
    match origin {
        Origin::Rust => "Rust".into(),
        Origin::Demonstration => "demonstration".into(),
        Origin::File { path, .. } => path.display().to_string(),
    }
}

fn describe_job(doc: &mut Doc, job: &Job) {
    for line in job.description.lines() {
        doc.line().put(Role::Plain, format!("  {line}"));
    }
    // A driver may need settings or files that only a case gives it, so this is no mistake.
    let DriverOutline { steps, outputs } = outline_of(job).unwrap_or_else(|error| {
        let reason = format!("{error:#}");
        doc.line()
            .put(Role::Faint, format!("  its steps are not known: {}", reason.lines().next().unwrap_or_default()));
        DriverOutline::default()
    });
    for (index, step) in steps.iter().enumerate() {
        let label = if steps.len() > 1 { format!("step {}: ", index + 1) } else { String::new() };
        doc.line().put(Role::Place, format!("  {label}{}", signature(step)));
    }
    for option in &job.options {
        let need = match option.default {
            Some(default) => format!("default {default}"),
            None if option.required => "required".into(),
            None => "may be left out".into(),
        };
        doc.line()
            .put(Role::Plain, format!("  option {}", option.name))
            .put(Role::Faint, format!(" ({}; {need})", option.shape))
            .put(Role::Plain, format!(": {}", option.description));
    }
    for output in &outputs {
        doc.line().put(Role::Plain, format!("  named output: {output}"));
    }
    for option in &job.output_options {
        doc.line().put(Role::Plain, format!("  named output: as the option {option} says"));
    }
}
