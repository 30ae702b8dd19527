//! `check`, `jobs` and `explain`.

use crate::support::Project;
use crate::{FAILS, INVALID, PASSES, mixed_project};

#[test]
fn check_reports_mistakes_and_not_failures() {
    let project = mixed_project();
    let run = project.mrspec(&["check"]);
    run.exits(1).says("specs/c.yaml:2").says("Did you mean `input`?").says("4 cases in 4 files: 1 invalid");
    project.mrspec(&["check", "specs/b.yaml"]).exits(0).says("no mistakes");
}

#[test]
fn check_runs_no_job() {
    let project = Project::new();
    project.write("jobs/marks.job.yaml", format!("mapper: touch '{}'", project.path("ran").display()));
    project.write("specs/a.yaml", "{job: marks, input: a, expect: [], vary: []}").mrspec(&["check"]).exits(0);
    assert!(!project.path("ran").exists());
    project.mrspec(&["test"]).exits(0);
    assert!(project.path("ran").exists());
}

#[test]
fn jobs_lists_the_users_own_first_with_types_options_and_cases() {
    let project = Project::new();
    project.write("jobs/zebra.job.yaml", "description: Stripes.\nmapper: cat");
    project.write("specs/a.yaml", PASSES).write("specs/b.yaml", FAILS);
    let run = project.mrspec(&["jobs"]);
    assert!(run.exits(0).stdout.starts_with("zebra  (jobs/zebra.job.yaml, 0 cases)\n  Stripes."), "{}", run.stdout);
    run.says("word_count (demonstration, 2 cases)").says("reduce -> (text: whole number)");
    run.says("option workType (departure | arrival; required)").says("named output: orphans");
}

#[test]
fn jobs_shows_a_broken_job_file_and_the_others() {
    let project = Project::new();
    project.write("jobs/a.job.yaml", "maper: cat");
    project.mrspec(&["jobs"]).exits(1).says("Did you mean `mapper`?").says("word_count");
}

#[test]
fn explain_shows_every_stage() {
    let project = Project::new();
    let run = project.write("a.yaml", PASSES).mrspec(&["explain", "a.yaml"]);
    run.exits(0).says("read: | a b a").says("the mapper emitted: | a: 1 | b: 1 | a: 1");
    run.says("after the combiner: | a: 2 | b: 1").says("got: | a: [2] | b: [1]").says("The case passes.");
    project.write("b.yaml", FAILS).mrspec(&["explain", "b.yaml"]).exits(1).says("reducer 1").says("- a: 3");
    project.write("c.yaml", INVALID).mrspec(&["explain", "c.yaml"]).exits(1).says("Did you mean `input`?");
}

#[test]
fn explain_gives_no_verdict_on_a_case_that_expects_nothing_yet() {
    let project = Project::new();
    for input in ["a", "[]"] {
        let run = project.write("a.yaml", format!("job: word_count\ninput: {input}")).mrspec(&["explain", "a.yaml"]);
        run.exits(0).says("test a.yaml --update").never_says("FAILED").never_says("passes");
    }
    project.write("a.yaml", "job: dns_random_label\ninput: a").mrspec(&["explain", "a.yaml"]).exits(1).says("9 fields");
}

#[test]
fn explain_asks_which_case_and_shows_each_step() {
    let project = Project::new();
    project.write("a.yaml", "job: top_words\ninput: a\nexpect: {a: 1}\ncases: [{name: one way}, {name: other}]");
    project.mrspec(&["explain", "a.yaml"]).exits(2).says("explain 'a.yaml::one way'");
    project.mrspec(&["explain", "a.yaml::one way"]).exits(0).says("step 1, map task 1").says("step 2, reducer 1");
}
