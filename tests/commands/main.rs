//! The command line, as a user or a CI server meets it.

mod inspecting;
mod output;
mod reports;
mod selecting;
mod starting;
#[path = "../support/mod.rs"]
mod support;
mod watching;

use serde_json::Value;
use support::Project;

const PASSES: &str = "job: word_count\ninput: a b a\nexpect: {a: 2, b: 1}\n";
/// Its third line is wrong.
const FAILS: &str = "job: word_count\ninput: a b a\nexpect: {a: 3, b: 1}\n";
/// Its second line is wrong.
const INVALID: &str = "job: word_count\ninptu: a\nexpect: {a: 1}\n";
const SKIPPED: &str = "job: word_count\ninput: a\nexpect: {a: 9}\nskip: not today\n";

/// One spec for each status.
fn mixed_project() -> Project {
    let project = Project::new();
    for (name, spec) in [("a", PASSES), ("b", FAILS), ("c", INVALID), ("d", SKIPPED)] {
        project.write(&format!("specs/{name}.yaml"), spec);
    }
    project
}

/// The JSON report of `mrspec test`.
#[track_caller]
fn report(project: &Project, arguments: &[&str]) -> Value {
    let run = project.mrspec(&[&["test", "--json", "-"], arguments].concat());
    serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}:\n{}", run.all()))
}

/// The names of the cases that `mrspec test` runs, in order.
#[track_caller]
fn names(project: &Project, arguments: &[&str]) -> Vec<String> {
    let report = report(project, arguments);
    report["cases"].as_array().unwrap().iter().map(|case| case["name"].as_str().unwrap().into()).collect()
}
