//! The specs in `project/` and in `specs-java/`, on both engines.

use crate::setup::{JavaProject, fixtures};
use crate::support::{Project, Run, repository};

const TWINS: [&str; 2] = ["specs-java/max_temperature.yaml", "specs-java/delay_count.yaml"];

#[test]
fn the_fixtures_pass_their_specs() {
    Run::of(Project::new().command(&["test"]).current_dir(fixtures())).exits(0).says("44 passed, 0 failed in");
}

#[test]
fn hadoop_agrees_on_every_case_that_it_can_run() {
    let run = Run::of(Project::new().command(&["test", "--engine", "hadoop"]).current_dir(fixtures()));
    run.exits(0).says("29 passed, 0 failed, 15 skipped");
}

#[test]
fn the_twins_pass_the_cases_of_the_rust_jobs() {
    for twin in TWINS {
        let read = |path: &str| std::fs::read_to_string(repository().join(path)).unwrap();
        assert_eq!(read(twin).replace("_java", "").replace("../specs/", ""), read(&twin.replace("-java", "")));
    }
    for (engine, summary) in [("local", "9 passed"), ("hadoop", "7 passed")] {
        Run::of(Project::new().command(&["test", "--engine", engine]).args(TWINS).current_dir(repository()))
            .exits(0)
            .says(summary);
    }
}
