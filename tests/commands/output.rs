//! What is printed, in what colours, and where to.

use crate::support::{MRSPEC, Project, Run};
use crate::{FAILS, PASSES, mixed_project};

#[test]
fn the_exit_status_and_summary_follow_the_cases() {
    let project = mixed_project();
    for (file, status) in [("a", 0), ("b", 1), ("c", 1), ("d", 0)] {
        project.mrspec(&["test", &format!("specs/{file}.yaml")]).exits(status);
    }
    let run = project.mrspec(&["test"]);
    run.exits(1).says("skipped specs/d.yaml (not today)").says("1 passed, 1 failed, 1 invalid, 1 skipped");
    project.mrspec(&["tset"]).exits(2);
}

#[test]
fn a_long_run_lists_only_its_failures() {
    let project = Project::new();
    let cases: String = (0..60).map(|number| format!("  - name: case {number}\n")).collect();
    project.write("specs/a.yaml", format!("{PASSES}vary: []\ncases:\n{cases}")).write("specs/b.yaml", FAILS);
    project.mrspec(&["test"]).says("FAILED specs/b.yaml").says("60 passed").never_says("specs/a.yaml");
}

#[test]
fn a_passing_jobs_log_is_shown_on_request() {
    let project = Project::new();
    project.write("jobs/talks.job.yaml", "mapper: sh -c 'echo hello there >&2'");
    project.test("{job: talks, input: a, expect: [], vary: []}").exits(0).never_says("hello there");
    project.mrspec(&["test", "--nocapture"]).exits(0).says("hello there");
}

#[test]
fn colour_follows_the_option_and_then_the_environment() {
    let project = Project::new();
    project.write("specs/a.yaml", FAILS);
    let is_coloured = |option: &str, variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        Run::of(project.program(MRSPEC).args(["test", "--color", option]).envs(variables)).stdout.contains('\u{1b}')
    };
    assert!(!is_coloured("auto", &[]));
    assert!(is_coloured("auto", &["CLICOLOR_FORCE"]));
    assert!(!is_coloured("auto", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(is_coloured("always", &["NO_COLOR"]));
    assert!(!is_coloured("never", &["CLICOLOR_FORCE"]));
}

#[test]
fn a_closed_pipe_changes_neither_the_verdict_nor_the_reports() {
    let project = mixed_project();
    for (arguments, status) in [
        (&["test", "--json", "report.json"][..], 1),
        (&["test", "specs/a.yaml"], 0),
        (&["explain", "specs/a.yaml"], 0),
        (&["jobs"], 0),
        (&["schema"], 0),
        (&["completions", "bash"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Run::of(project.program(MRSPEC).args(arguments).stdout(writer)).exits(status).stderr, "");
    }
    assert!(project.read("report.json").contains("specs/d.yaml"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let project = Project::new();
    project.write("specs/a.yaml", PASSES);
    for command in ["test", "check", "schema"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        Run::of(project.program(MRSPEC).arg(command).stdout(full)).exits(1).says("cannot write to standard output");
    }
    project.mrspec(&["test", "--json", "/dev/full"]).exits(1).says("cannot write the report");
}
