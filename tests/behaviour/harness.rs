//! Specs under `cargo test`.

use crate::support::{Project, Run, repository};

fn cargo_test(project: &Project, arguments: &[&str], env: &[(&str, &str)]) -> Run {
    let mut command = project.program(env!("CARGO"));
    command
        .current_dir(repository())
        .args(["test", "--quiet", "--test", "specs", "--", "--format=pretty"])
        .args(arguments);
    Run::of(command.env("MRSPEC_SPECS", project.path("specs")).envs(env.iter().copied()))
}

#[test]
fn cases_behave_as_ordinary_tests() {
    let project = Project::new();
    let test = |arguments: &[&str]| cargo_test(&project, arguments, &[]);
    test(&[]).exits(2).says("no specs");
    project.write("specs/a.yaml", "job: word_count\ninput: a\ncases:\n- {name: right, expect: {a: 1}}\n- {name: wrong, expect: {a: 2}}\n- {name: later, skip: soon, expect: {a: 3}}");
    project.write("specs/b.YML", "job: [a");
    let wrong = format!("{}::wrong", project.path("specs/a.yaml").display());

    test(&[])
        .exits(101)
        .says("1 passed; 2 failed; 1 ignored")
        .says("never closed")
        .says(&format!("cargo test --test specs -- --exact {wrong}"))
        .never_says("\x1b");
    test(&["--list"]).exits(0).says(&format!("{wrong}: test")).says("b.YML: test");
    test(&["right", "--no-capture"]).exits(0).says("1 passed; 0 failed; 0 ignored; 0 measured; 3 filtered out");
    test(&["right", "wrong"]).exits(101).says("1 passed; 1 failed");
    test(&["--exact", &wrong, "--color", "always"]).exits(101).says("0 passed; 1 failed").says("\x1b[31m- ");
    test(&["--ignored"]).exits(101).says("- a: 3");
    test(&["--skip", "wrong", "--skip", "b.YML"]).exits(0);
    test(&["nothing is named so"]).exits(0);
    test(&["--test-threads", "0"]).exits(2);
    cargo_test(&project, &["wrong"], &[("MRSPEC_UPDATE", "1")]).exits(0);
    assert!(
        project.read("specs/a.yaml").contains("wrong, expect: {a: 1}}\n- {name: later, skip: soon, expect: {a: 3}}")
    );
}

#[test]
fn a_log_shows_on_failure_or_with_nocapture() {
    let project = Project::new();
    project.write("jobs/chatty.job.yaml", "mapper: sh -c 'echo a remark >&2; cat'");
    project.write(
        "specs/a.yaml",
        "job: chatty\ninput: a\ncases:\n- {name: right, expect: {a: ''}}\n- {name: wrong, expect: []}",
    );
    cargo_test(&project, &["right"], &[]).exits(0).never_says("a remark");
    cargo_test(&project, &["right", "--nocapture"], &[]).exits(0).says("a remark");
    cargo_test(&project, &["wrong"], &[]).exits(101).says("a remark");
}
