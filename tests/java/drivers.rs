//! What a driver can reach, and how it can end.

use crate::setup::JavaProject;
use crate::support::Project;

#[test]
fn no_way_of_deleting_reaches_the_disk() {
    let project = Project::new();
    project.write("precious/kept.txt", "mine").write("in/words.txt", "a\n");
    project.job(&format!(
        "driver: fixtures.Drivers.Destroyer {{input}} {{output}}\nconfig: {{victim: {}}}",
        project.path("precious").display()
    ));
    project.check("input_files: [../in]\nvary: []\nexpect: {a: 1}").exits(0);
    project.java(&["test", "--engine", "hadoop"]).exits(0).says("1 passed");
    project.java(&["run", "it", "in", "out"]).exits(0);
    assert_eq!(project.read("precious/kept.txt"), "mine");
    assert_eq!(project.read("in/words.txt"), "a\n");
    assert_eq!(project.read("out/part-r-00000"), "a\t1\n");
}

#[test]
fn a_driver_that_ends_badly_fails() {
    let project = Project::new();
    let case = "input: a\nexpect: {a: 1}";
    project
        .job("driver: fixtures.Drivers.Inverted {input} {output}")
        .check(case)
        .exits(1)
        .says("exit status 1, though no job");
    project
        .job("driver: fixtures.Drivers.Careless {input}")
        .check("input: a\nexpect: []")
        .exits(1)
        .says("without submitting a job");
    project
        .job("driver: fixtures.Drivers.Careless {input} {output}")
        .check("input: throw\nexpect: []")
        .exits(1)
        .says("a bad line");
    project
        .job("driver: fixtures.Drivers.Inverted {input}")
        .check(case)
        .exits(1)
        .says("ArrayIndexOutOfBounds")
        .says("Inverted.main(");
    project.job("driver: fixtures.Drivers.Inverted {input} {input}").check(case).exits(1).says("already exists");
}

#[test]
fn an_endless_loop_meets_the_limit() {
    let project = Project::new();
    project.job("driver: fixtures.Drivers.Loop {input}");
    project
        .check("input: '0'\nconfig: {mrspec.limit.jobs: 5}\nexpect: []")
        .exits(1)
        .says("more jobs than the limit of 5");
}

#[test]
fn a_wrong_path_says_what_to_set() {
    let project = Project::new();
    let case = "input: a\nexpect: {a: 1}";
    project.job("driver: fixtures.Drivers.Summary").check(case).exits(1).says("set `input_path`");
    project
        .job("driver: fixtures.Drivers.Summary\ninput_path: /in")
        .check(case)
        .exits(1)
        .says("/data/in")
        .says("`input_path`");
    project
        .job("driver: fixtures.Drivers.Summary\ninput_path: /data/in\noutput_path: /out")
        .check(case)
        .exits(1)
        .says("last job wrote to `/data/out`");
    project
        .job("driver: fixtures.Cached {input} {output}")
        .check(case)
        .exits(1)
        .says("with the name `lists/unwanted.txt`");
}

#[test]
fn archives_and_a_job_files_own_files_are_shipped() {
    let project = Project::new();
    project.write("lists/stop.txt", "a\n").write("jobs/stop.txt", "b\n");
    let packed = project.program("tar").args(["czf", "lists.tgz", "-C", "lists", "stop.txt"]).status().unwrap();
    assert!(packed.success());
    let classes = "mapper: fixtures.Cached.ByName\nreducer: IntSumReducer\n";
    project
        .job(&format!("{classes}archives: ../lists.tgz#lists\nconfig: {{stop.name: lists/stop.txt}}"))
        .check("input: a b\nexpect: {b: 1}")
        .exits(0);
    project.java(&["test", "--engine", "hadoop"]).exits(0).says("1 passed");
    project.job(&format!("{classes}files: stop.txt")).check("input: a b\nexpect: {a: 1}").exits(0);
    project.job(classes).check("input: a b\nexpect: {a: 1}").exits(1).says("NoSuchFileException: stop.txt");
}
