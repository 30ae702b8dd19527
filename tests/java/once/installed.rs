//! A Hadoop that is installed: by its launcher, and as HDFS with YARN.

use crate::setup::{JavaProject, WORDS, fixtures, hadoop_class_path, with_cache};
use crate::support::{MRSPEC, Project, Run, repository};
use std::os::unix::fs::PermissionsExt;

#[test]
fn an_installations_jars_are_used_and_its_cluster_is_not() {
    let project = Project::new();
    std::fs::create_dir_all(project.path("hadoop/lib")).unwrap();
    for jar in std::env::split_paths(hadoop_class_path()) {
        let _a_namesake_is_there =
            std::os::unix::fs::symlink(&jar, project.path("hadoop/lib").join(jar.file_name().unwrap()));
    }
    let home = project.path("hadoop");
    project.write(
        "hadoop/bin/hadoop",
        format!("#!/bin/sh\ntest \"$1\" = classpath && echo '{0}/conf:{0}/lib/*'\n", home.display()),
    );
    std::fs::set_permissions(project.path("hadoop/bin/hadoop"), PermissionsExt::from_mode(0o755)).unwrap();
    project.write("hadoop/conf/core-site.xml", "This would fail any job that read it.");
    project.job(WORDS).write("specs/a.yaml", "job: it\ninput: a a\nexpect: {a: 2}");
    let mut command = project.command(&["test"]);
    Run::of(command.env_remove("MRSPEC_HADOOP_CLASSPATH").env("HADOOP_HOME", home)).exits(0);
}

#[test]
fn jobs_and_specs_run_on_yarn() {
    let project = Project::new();
    let job = |keys: &str| format!("java: {}\n{keys}", fixtures().join("src").display());
    project.write("jobs/chain.job.yaml", job("driver: fixtures.Drivers.Chain {input} {output}"));
    project.write("jobs/stop.job.yaml", job("mapper: fixtures.Cached.ByName\nreducer: fixtures.Faults.Choking"));
    project.write("jobs/loop.job.yaml", job("driver: fixtures.Drivers.Loop {input}"));
    project.write(
        "specs/chain.yaml",
        "job: chain\ninput: b a b\nexpect: {1: a, 2: b}\nexpect_counters: {Seen: {LINES: 1}}",
    );
    project.write("stray.yaml", "job: loop\ninput: '1'\nexpect: {1: null}");
    project.write("in", "a b bone b\n").write("stop.txt", "bone\n");
    let script = r#"
        fs() { java -cp "$MRSPEC_HADOOP_CLASSPATH" org.apache.hadoop.fs.FsShell "$@"; }
        "$0" test --engine hadoop
        ! "$0" test --engine hadoop stray.yaml
        ! "$0" run stop -D stop.name=/dev/null --engine hadoop "file://$PWD/in" failed
        "$0" run stop -files stop.txt --engine hadoop "file://$PWD/in" counts
        fs -get counts counts
        fs -ls /tmp
    "#;
    let mut cluster = project.program(repository().join("tests/hadoop/minicluster"));
    let run = Run::of(with_cache(&mut cluster).args(["sh", "-ec", script, MRSPEC]));
    run.exits(0)
        .says("1 passed, 0 failed")
        .says("its driver changes `/tmp/rounds/0")
        .says("ArithmeticException: cannot swallow it");
    let is_left_behind = regex::Regex::new(" /tmp/(mrspec-[0-9a-f]{16}|rounds)").unwrap();
    assert!(!is_left_behind.is_match(&run.says(" /tmp/logs").stdout), "{}", run.stdout);
    assert_eq!(project.read("counts/part-r-00000"), "a\t1\nb\t2\n");
}
