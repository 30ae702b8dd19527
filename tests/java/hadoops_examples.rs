//! The jobs in Hadoop's jar of examples, against Hadoop's local runner started without mrspec.

use crate::setup::{JavaProject, examples_jar, hadoop_class_path, parts};
use crate::support::{Project, Run};

const TEXT: &str = "the quick brown fox\njumps over the lazy dog\n\nthe dog sleeps\nand a fox jumps again\n";
const AS_TEXT: &str = "-outFormat org.apache.hadoop.mapreduce.lib.output.TextOutputFormat";
const OF_TEXT: &str = "-inFormat org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat \
    -outKey org.apache.hadoop.io.Text";

/// Runs the example both ways, and then as a spec that expects the local runner's output.
fn agrees(project: &Project, driver: &str, more_keys: &str) {
    let driver = format!("org.apache.hadoop.examples.{driver}");
    let mut by_hand = project.program("java");
    by_hand.args(["-cp", &format!("{}:{}", hadoop_class_path(), examples_jar())]);
    Run::of(by_hand.args(driver.replace("{input}", "in").replace("{output}", "theirs").split(' '))).exits(0);
    let theirs = parts(project, "theirs");
    assert!(theirs.iter().any(|(_, content)| !content.is_empty()));

    project.write("jobs/it.job.yaml", format!("java: {}\ndriver: {driver}\n{more_keys}", examples_jar()));
    project.java(&["run", "it", "in", "ours"]).exits(0);
    assert_eq!(parts(project, "ours"), theirs);
    let inputs = if driver.contains("{input}/") { "[left, right]" } else { "[../in]" };
    project.check(&format!("input_files: {inputs}\nexpect_file: ../theirs")).exits(0);
    project.java(&["test", "--engine", "hadoop"]).exits(0).says("1 passed");
}

fn agrees_on(text: &str, driver: &str, more_keys: &str) {
    agrees(Project::new().write("in/a.txt", text), driver, more_keys);
}

#[test]
fn word_count() {
    agrees_on(TEXT, "WordCount {input} {output}", "");
}

#[test]
fn grep() {
    agrees_on(TEXT, "Grep {input} {output} the|fox|a.d", "");
}

#[test]
fn secondary_sort() {
    agrees_on("3 9\n1 5\n3 -2\n1 4\n2 2\n-7 1\n3 9\n", "SecondarySort {input} {output}", "");
}

#[test]
fn word_mean() {
    agrees_on(TEXT, "WordMean {input} {output}", "reducers: 1");
}

#[test]
fn word_median() {
    agrees_on(TEXT, "WordMedian {input} {output}", "reducers: 1");
}

#[test]
fn sort() {
    let driver = format!("Sort -r 2 {OF_TEXT} -outValue org.apache.hadoop.io.Text {AS_TEXT} {{input}} {{output}}");
    agrees_on("pear\t1\napple\t2\nfig\t3\nplum\t4\nlime\t5\n", &driver, "");
}

#[test]
fn join() {
    let project = Project::new();
    for folder in ["in", "specs"] {
        project
            .write(&format!("{folder}/left/a"), "a\t1\nb\t2\nd\t4\n")
            .write(&format!("{folder}/right/a"), "a\tx\nc\ty\nd\tz\n");
    }
    agrees(
        &project,
        &format!("Join -r 1 {OF_TEXT} {AS_TEXT} -joinOp outer {{input}}/left {{input}}/right {{output}}"),
        "",
    );
}

#[test]
fn sort_takes_records_and_gives_those_of_its_sequence_file() {
    let project = Project::new();
    project.write(
        "jobs/it.job.yaml",
        format!("java: {}\ndriver: org.apache.hadoop.examples.Sort -r 1 {{input}} {{output}}", examples_jar()),
    );
    project.check("input: {b: x, a: y}\nordered: true\nexpect: [a: y, b: x]").exits(0);
}
