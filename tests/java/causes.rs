//! The cluster check on Java jobs, and the classic faults by name.

use crate::setup::{JavaProject, WORDS};
use crate::support::Project;

const TRAILS: &str = "mapper: fixtures.Visits.Parse\nreducer: fixtures.Visits.Trail\n";
const BY_PERSON: &str = "grouping_comparator: fixtures.Visits.SamePerson\n";
const ON_A_CLUSTER: &str = "would be wrong on a cluster";

#[test]
fn a_key_with_no_hash_code() {
    let project = Project::new();
    let case = "input: [bob 2 a, ann 1 x, cy 3 b, ann 1 x]\nexpect: {ann: x>x, bob: a, cy: b}\n";
    project
        .job(TRAILS)
        .check(case)
        .exits(1)
        .says("(varied: reducers)")
        .says("`fixtures.Visits$Visit` has no `hashCode`")
        .says("(2 lines)");
    project.job(&format!("{TRAILS}reducers: 1")).check(case).exits(0);
}

#[test]
fn a_partitioner_that_parts_a_group() {
    let project = Project::new();
    project.job(&format!("{TRAILS}{BY_PERSON}partitioner: fixtures.Visits.ByTime"));
    let case = "input: [ann 1 x, ann 2 y]\nexpect: {ann: x>y}\n";
    project.check(case).exits(1).says(ON_A_CLUSTER).says("parts a group").says("`fixtures.Visits$ByTime`");
    project.check(&format!("{case}reducers: 2")).exits(1).never_says(ON_A_CLUSTER).says("parts a group");
}

#[test]
fn a_partitioner_that_chooses_no_reducer() {
    let project = Project::new();
    project.job(&format!("{TRAILS}partitioner: fixtures.Visits.PastTheLast"));
    project.check("input: ann 1 x\nexpect: {ann: x}").exits(1).says("chooses a reducer that does not exist");
}

#[test]
fn keys_that_are_equal_with_other_bytes_come_in_any_order() {
    let project = Project::new();
    project.job(&format!("{TRAILS}{BY_PERSON}partitioner: fixtures.Visits.ByPerson"));
    project.check("input: [ann 1 x, ann 1 y]\nexpect: {ann: x>y}").exits(1).says("(varied: order)").says("y>x");
}

#[test]
fn a_kept_writable() {
    let project = Project::new();
    project.job("mapper: fixtures.Faults.Pairs\nreducer: fixtures.Faults.Keeping");
    project.check("input: [k a, k b]\nexpect: {k: '[a, b]'}").exits(1).says("[b, b]").says("keeps a Writable");
    project.check("stage: reduce\ninput: {k: [a, b]}\nexpect: {k: '[a, b]'}").exits(1).says("keeps a Writable");
    // No fault is named that would not mend the case.
    project.check("input: [k a, k b]\nexpect: {k: other}").exits(1).never_says("Likely cause");
}

#[test]
fn write_and_read_fields_that_disagree() {
    let project = Project::new();
    project.job("mapper: fixtures.Faults.Bags\nreducer: fixtures.Faults.Weigh");
    let with = |fault| project.check(&format!("config: {{fault: {fault}}}\ninput: [ab, c]\nexpect: {{2: 3}}"));
    with("none").exits(0);
    with("forget").exits(1).says("disagree: the field `weight` comes back changed");
    with("overread").exits(1).says("EOFException").says("disagree").says("Faults$Bag.readFields(Faults.java:");
    with("accumulate").exits(1).says("keeps what the field `items` held before");
}

#[test]
fn a_static_that_the_driver_or_another_task_sets() {
    let project = Project::new();
    let case = "input: a\nexpect: {a: 10}\n";
    project.job("driver: fixtures.Faults.Scaled {input} {output} static");
    project.check(case).exits(1).says("The driver sets the static `fixtures.Faults.Scaled.factor`");
    project.check("stage: reduce\ninput: {a: [1]}\nexpect: {a: 10}").exits(1).says("The driver sets the static");
    project.job("mapper: fixtures.Faults.SettingFactor\nreducer: fixtures.Faults.Scaled");
    project.check(case).exits(1).says("One task sets the static `fixtures.Faults.Scaled.factor`");
    project.job("driver: fixtures.Faults.Scaled {input} {output} property").check(case).exits(1).says("a: 1");
}

#[test]
fn a_combiner_that_is_no_shortcut() {
    let project = Project::new();
    project.job(&format!("{WORDS}combiner: fixtures.Faults.Counting"));
    let lines: Vec<_> = (0..300).map(|number| format!("w{}", number % 150)).collect();
    let case = format!("input: [{}]\nexpect_contains: {{w7: 2}}", lines.join(", "));
    project.check(&case).exits(1).says("(varied: combiner)").says("(2 lines)");
    project.job(&format!("{WORDS}combiner: fixtures.Faults.Renaming"));
    project.check("input: a\nexpect: {a!: 1}").exits(1).says("The combiner changed a key");
}

#[test]
fn an_input_format_that_ignores_its_split() {
    let project = Project::new();
    project.job(&format!("{WORDS}inputformat: fixtures.Formats.IgnoringSplits"));
    project.check("input: [a, b]\nexpect: {a: 1, b: 1}").exits(1).says("(varied: splits)");
}

#[test]
fn the_step_of_a_driver_that_is_to_blame() {
    let project = Project::new();
    project.job("driver: fixtures.Drivers.Chain {input} {output}");
    let run = project.check("input: [a b, b]\nordered: true\nexpect: [1: a, 2: b]");
    run.exits(1).says("(varied: reducers, in step 2)");
    let replay: Vec<_> =
        run.stdout.lines().skip_while(|line| *line != "    job: it").take_while(|line| !line.is_empty()).collect();
    project
        .write("specs/b.yaml", replay.join("\n"))
        .java(&["test", "specs/b.yaml"])
        .exits(1)
        .says("ran on its own schedule");
}

#[test]
fn a_slip_in_a_name_or_a_form_does_not_pass() {
    let project = Project::new();
    project.job("driver: fixtures.OldApi {input} {output}");
    project.check("input: a\noutputs: {nmaes: {expect: []}}").exits(1).says("no output named `nmaes`").says("`names`");
    project.check("input: Ann\nexpect: []").exits(1).says("names");
    project.job(TRAILS);
    for absent in ["ann@1", "{person: ann, time: 1, page: x}"] {
        project.check(&format!("stage: map\ninput: ann 1 x\nexpect_count: 1\nexpect_absent: [{absent}]")).exits(1);
    }
    project.check("stage: map\ninput: ann 1 x\nexpect: [ann@2: null]").exits(1).says("ann@1");
    project.check("stage: map\ninput: ann 1 x\nexpect: [[{person: ann, time: 1}, null]]").exits(1);
    project.job("driver: fixtures.Faults.WritesBags {input} {output}");
    project.check("input: a\nexpect: {all: {items: [a], weight: 1}}").exits(1).says("has no toString");
}
