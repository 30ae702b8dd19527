//! The other commands, on Java jobs.

use crate::setup::{JavaProject, WORDS, parts};
use crate::support::{Project, assert_says};
use std::fmt::Write;

const TRAILS: &str = "mapper: fixtures.Visits.Parse\nreducer: fixtures.Visits.Trail\npartitioner: fixtures.Visits.ByPerson\n\
    grouping_comparator: fixtures.Visits.SamePerson\n";

#[test]
fn jobs_and_new_know_the_types() {
    let project = Project::new();
    project.job("driver: fixtures.Drivers.Chain {input} {output}");
    project
        .java(&["jobs"])
        .exits(0)
        .says("step 1: lines -> map -> (text: whole number)")
        .says("step 2: (text: whole number) -> map");
    project.job("mapper: fixtures.Kinds.Totals").java(&["new", "it"]).exits(0);
    assert_says(&project.read("specs/it.yaml"), "input: - [{page: example, person: example, time: 1}, [example]]");
}

#[test]
fn update_writes_fields_and_keeps_text() {
    let project = Project::new();
    let spec =
        "job: it\nstage: map\ninput: ann 1 x\ncases:\n- name: blank\n- name: as text\n  expect:\n    ann@2: null\n";
    project.job(TRAILS).write("specs/a.yaml", spec).java(&["test", "--update"]).exits(0);
    let updated = project.read("specs/a.yaml");
    assert!(
        updated.contains("[{page: x, person: ann, time: 1}, null]") && updated.contains("ann@1: null"),
        "{updated}"
    );
}

#[test]
fn explain_and_a_failure_show_the_records_on_their_way() {
    let project = Project::new();
    project.job("driver: fixtures.Drivers.Chain {input} {output}").check("input: a a\nexpect: {2: a}").exits(0);
    project
        .java(&["explain", "specs/a.yaml"])
        .exits(0)
        .says("step 1, reducer 1 got: | a: [1, 1]")
        .says("step 2, reducer 1 got: | 2: [a]")
        .never_says("SEQ");
    project
        .job(WORDS)
        .check("input: [a, b a]\nexpect: {a: 1, b: 1}")
        .exits(1)
        .says("input line 2: b a")
        .says("the reducer got: [1, 1]");
    project.java(&["test", "--html", "report.html", "--junit", "report.xml"]).exits(1);
    assert!(project.read("report.html").contains("the mapper emitted"));
}

#[test]
fn a_seed_fixes_random_numbers() {
    let project = Project::new();
    project.job("mapper: fixtures.Kinds.Stamps").write("specs/a.yaml", "job: it\ninput: [a, b]\nseed: 1\n");
    project.java(&["test", "--update"]).exits(0);
    project.java(&["test"]).exits(0);
    project.write("specs/a.yaml", project.read("specs/a.yaml").replace("seed: 1", "seed: 2")).java(&["test"]).exits(1);
}

/// Several files, so that later keys must be placed among earlier ones, and enough for many batches.
#[test]
fn run_writes_what_hadoop_does() {
    let project = Project::new();
    let mut state = 1u64;
    let mut below = |end: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % end
    };
    for (file, lines) in [60_000, 3, 90_000, 40, 1].into_iter().enumerate() {
        let mut text = String::new();
        for _ in 0..lines {
            let time = below(2000) as i64 - 1000;
            writeln!(text, "p{} {time} page{time}", below(900)).unwrap();
        }
        project.write(&format!("in/{file}.txt"), text);
    }
    for (name, job) in [("trails", TRAILS), ("words", "driver: fixtures.Words {input} {output}")] {
        for engine in ["local", "hadoop"] {
            let words =
                ["run", "it", "-D", "mapreduce.job.reduces=3", "--engine", engine, "in", &format!("{name}-{engine}")];
            project.job(job).java(&words).exits(0).says("MAP_INPUT_RECORDS=150044");
        }
        let written = parts(&project, &format!("{name}-local"));
        assert!(written.len() == 3 && written == parts(&project, &format!("{name}-hadoop")), "{name}");
    }
}

#[test]
fn run_leaves_no_output_after_a_failure_and_replaces_none() {
    let project = Project::new();
    project
        .job("mapper: fixtures.Words.Split\nreducer: fixtures.Faults.Choking")
        .write("in", "a bone\n")
        .write("old/mine", "");
    project.java(&["run", "it", "in", "out"]).exits(1).says("on the key \"bone\"");
    assert_eq!(project.list(""), ["in", "jobs", "old"]);
    for engine in ["local", "hadoop"] {
        project.java(&["run", "it", "--engine", engine, "in", "old"]).says("already exists");
    }
    assert_eq!(project.list("old"), ["mine"]);
}

#[test]
fn run_gives_a_driver_the_folders_that_it_names() {
    let project = Project::new();
    project.job("driver: fixtures.Formats {input}/customers {input}/orders {output}");
    project
        .write("in/customers/a", "1\tann\n")
        .write("in/orders/a", "1,500\n")
        .java(&["run", "it", "in", "out"])
        .exits(0);
    assert_eq!(project.read("out/large/part-r-00000"), "ann\t500\n");
}
