//! The cluster check on jobs whose tasks are processes.

use crate::pasted_case;
use crate::support::Project;

const ADD: &str = r#"BEGIN { FS = OFS = "\t" } NR > 1 && $1 != key { print key, sum; sum = 0 } { key = $1; sum += $2 } END { if (NR) print key, sum }"#;
const MEAN: &str = r#"BEGIN { FS = OFS = "\t" } NR > 1 && $1 != key { print key, sum / n; sum = n = 0 } { key = $1; sum += $2; n++ } END { if (NR) print key, sum / n }"#;
const PAIRS: &str = r#"{ print $1 "\t" $2 }"#;

fn project(mapper: &str, combiner: Option<&str>, reducer: &str) -> Project {
    let project = Project::new();
    project.write("jobs/m.awk", mapper).write("jobs/c.awk", combiner.unwrap_or_default()).write("jobs/r.awk", reducer);
    project.write(
        "jobs/j.job.yaml",
        format!("mapper: awk -f m.awk\nreducer: awk -f r.awk\n{}", combiner.map_or("", |_| "combiner: awk -f c.awk")),
    );
    project
}

/// Hides `lines` among a thousand, and gives the input of the case that the failure prints.
fn shrinks_to(project: &Project, dimension: &str, lines: &[&str]) -> Vec<String> {
    let mut input: Vec<_> = (lines.len()..1000).map(|number| format!("f{number} 1")).collect();
    input.splice(411..411, lines.iter().map(|line| line.to_string()));
    project
        .write("specs/in.txt", input.join("\n"))
        .write("specs/a.yaml", "job: j\nvary: []\ninput_files: [in.txt]\nexpect_file: out.tsv\n");
    project.mrspec(&["test", "--update"]).exits(0);
    let run = project.test("job: j\ninput_files: [in.txt]\nexpect_file: out.tsv\n");
    let case = pasted_case(&run.exits(1).says(&format!("(varied: {dimension})")).stdout);
    project.test(&case).exits(1).says("its own schedule");
    let text = case.lines().find_map(|line| line.strip_prefix("input_files: {in.txt: ")?.strip_suffix('}')).unwrap();
    serde_json::from_str::<String>(text).unwrap().lines().map(Into::into).collect()
}

#[test]
fn a_mean_of_means_hidden_in_a_thousand_lines() {
    assert_eq!(shrinks_to(&project(PAIRS, Some(MEAN), MEAN), "combiner", &["a 10", "a 20", "a 60", "a 30"]).len(), 3);
}

#[test]
fn two_neighbours_that_only_one_cut_parts() {
    assert_eq!(
        shrinks_to(&project(r#"!seen[$1]++ { print $1 "\t1" }"#, Some(ADD), ADD), "splits", &["a 1", "a 1"]),
        ["a 1", "a 1"]
    );
}

#[test]
fn two_lines_seven_apart() {
    let lines = ["a 1", "b 1", "c 1", "d 1", "e 1", "f 1", "g 1", "a 1"];
    assert_eq!(shrinks_to(&project(r#"!seen[$1]++ { print $1 "\t1" }"#, None, ADD), "splits", &lines), ["a 1", "a 1"]);
}

#[test]
fn the_first_value_wins() {
    assert_eq!(shrinks_to(&project(PAIRS, None, "!seen[$1]++"), "order", &["a 1", "a 2"]), ["a 1", "a 2"]);
}

#[test]
fn a_grand_total_and_a_crash_with_no_keys() {
    assert_eq!(
        shrinks_to(&project(PAIRS, None, r#"{ sum += $2 } END { print "total\t" sum }"#), "reducers", &[]).len(),
        2
    );
    assert_eq!(shrinks_to(&project(PAIRS, None, "{ print } END { exit !NR }"), "reducers", &[]).len(), 1);
}

#[test]
fn a_last_line_printed_on_empty_input_is_discarded() {
    project(PAIRS, None, &ADD.replace("if (NR) ", ""))
        .test("{job: j, input: [a 1, b 2, a 3], expect: {a: 4, b: 2}}")
        .exits(0);
}

#[test]
fn the_report_is_the_same_at_any_thread_count() {
    let project = project(PAIRS, Some(MEAN), MEAN);
    project.write("specs/a.yaml", "job: j\ncases:\n- {name: x, input: [a 1, a 2, a 9, b 1], expect: {a: 4, b: 1}}\n- {name: y, input: [c 5, c 1, c 0], expect: {c: 2}}");
    let [first, others @ ..] = ["1", "2", "7"].map(|threads| {
        project.mrspec(&["test", "--threads", threads]).exits(1).stdout.rsplit_once(" in ").unwrap().0.to_owned()
    });
    others.iter().for_each(|other| assert_eq!(*other, first));
}

#[test]
fn a_small_case_starts_at_most_forty_processes() {
    let one_step = "mapper: sh t.sh m.awk\n  combiner: sh t.sh r.awk\n  reducer: sh t.sh r.awk\n";
    // A script that mentions Hadoop's variables can share no result between tasks.
    for (steps, lines, mention) in
        [(1, 3, ""), (1, 8, "mapreduce"), (1, 100, "mapreduce"), (2, 6, ""), (3, 12, "mapreduce")]
    {
        let project = project(PAIRS, None, ADD);
        project.write(
            "jobs/t.sh",
            format!("# {mention}\necho >> '{}'\nexec awk -f $1\n", project.path("starts").display()),
        );
        project.write("jobs/j.job.yaml", format!("steps:\n{}", format!("- {one_step}").repeat(steps)));
        let input: Vec<_> = (0..lines).map(|line| format!("k{} {line}", line % 3)).collect();
        project
            .test(&format!("{{job: j, input: [{}], expect_count: 3}}", input.join(", ")))
            .exits(0)
            .never_says("(1 schedule)");
        let starts = project.read("starts").len();
        assert!(starts <= 40, "{starts} processes for {steps} steps and {lines} lines");
    }
}
