//! The JUnit report and the JSON Schema, as other programs read them.

use crate::ask;
use crate::support::{Project, assert_says, repository};
use serde_json::json;

const HOSTILE: &str = "<a b=\"c\">&amp; ]]> 'é😀' \u{1}\u{1b}[31m\u{fffe}\u{ffff}\0";

#[test]
fn junitparser_reads_a_report_full_of_hostile_text() {
    let project = Project::new();
    project
        .write("jobs/loud.job.yaml", "mapper: sh loud.sh")
        .write("jobs/loud.sh", "cat >&2; printf '\\377' >&2; exit 3");
    let cases = json!([
        {"name": "passes <&\"'> ]]> é", "input": "a", "expect": {"a": 1}},
        {"name": "differs", "description": HOSTILE, "input": HOSTILE, "expect": [[HOSTILE, 2]]},
        {"name": "crashes", "job": "loud", "input": HOSTILE, "expect": []},
        {"name": "skipped", "input": "a", "expect": [], "skip": HOSTILE},
    ]);
    // YAML takes these two only as escapes.
    let escaped = |spec: String| spec.replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff");
    project.write("specs/a&b.yaml", escaped(json!({"job": "word_count", "cases": cases}).to_string()));
    project.write("specs/invalid.yaml", escaped(json!({"job": HOSTILE, "input": "a", "expect": []}).to_string()));
    project.mrspec(&["test", "--junit", "report.xml"]).exits(1);

    let read = ask(&project, "read_junit.py", &["report.xml"]);
    let read = read.as_array().unwrap();
    let kinds: Vec<_> = read.iter().map(|case| case["results"][0]["kind"].as_str()).collect();
    assert_eq!(kinds, [None, Some("Failure"), Some("Failure"), Some("Skipped"), Some("Error")]);
    assert_says(read[0]["name"].as_str().unwrap(), "passes <&\"'> ]]> é");
    for case in &read[1..] {
        assert_says(case["results"][0]["text"].as_str().unwrap(), "&amp; ]]> 'é😀'");
    }
}

fn project_with_schema(kind: &[&str]) -> Project {
    let (project, jobs) = (Project::new(), repository().join("jobs"));
    let schema = project.mrspec(&[&["schema", "--job-dir", jobs.to_str().unwrap()], kind].concat());
    project.write("schema.json", &schema.exits(0).stdout);
    project
}

#[test]
fn the_schema_accepts_every_shipped_spec_and_job_file() {
    for (kind, pattern) in [("spec", "specs/**/*.yaml"), ("job", "jobs/**/*.job.yaml")] {
        let files = glob::glob(repository().join(pattern).to_str().unwrap()).unwrap();
        let files: Vec<_> = files.map(|file| file.unwrap().to_str().unwrap().to_owned()).collect();
        assert!(!files.is_empty());
        for kind in [&[kind][..], &[]] {
            let arguments: Vec<_> = ["schema.json"].into_iter().chain(files.iter().map(String::as_str)).collect();
            let violations = ask(&project_with_schema(kind), "validate.py", &arguments);
            files.iter().for_each(|file| assert_eq!(violations[file], json!([]), "{file}"));
        }
    }
}

#[test]
fn the_schema_rejects_a_misspelled_key_at_any_depth() {
    let project = project_with_schema(&[]);
    for (text, misspelled) in [
        ("{job: word_count, input: a, expcet: []}", "expcet"),
        ("{job: word_count, cases: [{name: a, inptu: a, expect: []}]}", "inptu"),
        ("{job: join_orders, input: a, outputs: {orphans: {expect_cuont: 1}}}", "expect_cuont"),
        ("{mapper: cat, reduser: cat}", "reduser"),
        ("{steps: [{mapper: cat, combinr: cat}]}", "combinr"),
    ] {
        let violations = ask(project.write("a.yaml", text), "validate.py", &["schema.json", "a.yaml"]);
        assert_says(&violations["a.yaml"].to_string(), misspelled);
    }
}
