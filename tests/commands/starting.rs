//! `init`, `new`, `schema` and `completions`.

use crate::support::{MRSPEC, Project, Run, repository};
use serde_json::{Value, json};

#[test]
fn init_makes_a_project_that_passes() {
    let project = Project::new();
    project.mrspec(&["init", "my project"]).exits(0).says("cd 'my project'");
    project.mrspec(&["test", "my project/specs"]).exits(0).says("1 passed").never_says("demonstration");
    assert!(project.read("my project/mrspec.schema.json").contains("count_words"));
}

#[test]
fn init_writes_nothing_if_any_file_is_there() {
    let project = Project::new();
    project.write("jobs/count_words/reducer.py", "mine");
    project.mrspec(&["init"]).exits(1).says("reducer.py` already exists");
    assert_eq!(project.list("."), ["jobs"]);
    assert_eq!(project.read("jobs/count_words/reducer.py"), "mine");
}

#[test]
fn init_rust_depends_on_a_path_or_a_git_url() {
    let (project, checkout) = (Project::new(), repository().canonicalize().unwrap());
    project.mrspec(&["init", "2nd Try", "--rust", checkout.to_str().unwrap()]).exits(0).says("cargo test");
    assert!(project.read("2nd Try/Cargo.toml").contains(&format!("path = {checkout:?}")));
    assert!(project.read("2nd Try/Cargo.toml").contains("name = \"try_jobs\""));
    assert!(project.read("2nd Try/tests/specs.rs").contains("try_jobs::registry()"));

    project.mrspec(&["init", "b", "--rust", "git@example.com:NAME/mrspec.git"]).exits(0);
    assert!(project.read("b/Cargo.toml").contains("git = \"ssh://git@example.com/NAME/mrspec.git\""));

    project.mrspec(&["init", "c", "--rust", "nowhere"]).exits(2).says("neither a git URL nor a folder");
    assert!(!project.path("c").exists());
}

#[test]
fn new_writes_a_valid_spec_for_each_shipped_job() {
    let (project, jobs) = (Project::new(), repository().join("jobs"));
    let mrspec = |words: &[&str]| project.mrspec(&[words, &["--job-dir", jobs.to_str().unwrap()]].concat());
    let schema: Value = serde_json::from_str(&mrspec(&["schema"]).stdout).unwrap();
    let names = schema["definitions"]["spec"]["properties"]["job"]["enum"].as_array().unwrap();
    assert!(names.contains(&json!("hottest_day")) && names.contains(&json!("mock_table")));
    // These tests must not need Java.
    let names: Vec<_> = names.iter().filter(|name| !name.as_str().unwrap().ends_with("_java")).collect();
    for name in &names {
        mrspec(&["new", name.as_str().unwrap()]).exits(0);
    }
    mrspec(&["check"]).exits(0).says(&format!("{} files: no mistakes", names.len()));
    // Placeholders must not pass for a test.
    mrspec(&["test"]).exits(1).says("0 passed");
    assert!(project.read("specs/delay_count.yaml").contains("\n  workType: departure"));
}

#[test]
fn a_new_spec_can_be_finished_by_update() {
    let project = Project::new();
    project.mrspec(&["new", "word_count", "specs/deep/a.yaml"]).exits(0).says("mrspec test specs/deep/a.yaml --update");
    project.mrspec(&["test", "--update"]).exits(0);
    let spec = project.read("specs/deep/a.yaml");
    assert!(spec.contains("$schema=../../mrspec.schema.json") && spec.contains("line: 1"), "{spec}");
    assert!(!spec.contains("example") && project.path("mrspec.schema.json").exists());
}

#[test]
fn new_and_jobs_find_the_project_from_inside_it() {
    let project = Project::new();
    project.mrspec(&["new", "word_count", "./specs/a.yaml"]).exits(0);
    let from_inside = |words: &[&str]| Run::of(project.program(MRSPEC).current_dir(project.path("specs")).args(words));
    from_inside(&["new", "top_words"]).exits(0);
    assert_eq!(project.list("specs"), ["a.yaml", "top_words.yaml"]);
    for spec in ["specs/a.yaml", "specs/top_words.yaml"] {
        assert!(project.read(spec).contains("$schema=../mrspec.schema.json\n"), "{spec}");
    }
    from_inside(&["jobs"]).says("top_words (demonstration, 1 case)");
}

#[test]
fn new_keeps_the_users_files() {
    let project = Project::new();
    project.write("specs/word_count.yaml", "mine").write("mrspec.schema.json", "{}");
    project.mrspec(&["new", "word_count"]).exits(1).says("already exists");
    project.mrspec(&["new", "top_words"]).exits(0);
    assert_eq!([project.read("specs/word_count.yaml"), project.read("mrspec.schema.json")], ["mine", "{}"]);
    project.mrspec(&["new", "top_wrods"]).exits(2).says("Did you mean `top_words`?");
}

#[test]
fn the_schema_knows_the_projects_jobs_and_no_other_keys() {
    let project = Project::new();
    project.write("jobs/mine.job.yaml", "mapper: cat");
    let schema: Value = serde_json::from_str(&project.mrspec(&["schema", "spec"]).exits(0).stdout).unwrap();
    assert_eq!(schema["allOf"][0]["$ref"], "#/definitions/spec");
    let case = &schema["definitions"]["case"];
    assert!(case["properties"]["job"]["enum"].as_array().unwrap().contains(&json!("mine")));
    assert_eq!(case["properties"]["stage"]["enum"], json!(["map", "combine", "reduce"]));
    assert_eq!(case["additionalProperties"], false);
}

#[test]
fn completions_know_the_options() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        project.mrspec(&["completions", shell]).exits(0).says("fail-fast");
    }
    project.mrspec(&["completions", "dos"]).exits(2);
}
