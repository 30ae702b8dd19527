//! `mrspec run`: its command line and its output folder.

use crate::input::gzip;
use crate::support::Project;
use std::os::unix::fs::PermissionsExt;

fn with_words() -> Project {
    let project = Project::new();
    project.write("in", "b a b\nthe the the\n");
    project
}

fn run(project: &Project, line: &str) -> crate::support::Run {
    project.mrspec(&["run"].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

#[test]
fn files_folders_and_globs_become_part_files() {
    let project = with_words();
    project.write("logs/1.gz", gzip(b"a\n")).write("logs/_SUCCESS", "hidden").write("x1", "a").write("x2", "c");
    run(&project, "word_count in logs x? new/out").exits(0).says("MAP_INPUT_RECORDS=5");
    assert_eq!(project.list("new/out"), ["_SUCCESS", "part-r-00000"]);
    assert_eq!(project.read("new/out/part-r-00000"), "a\t3\nb\t2\nc\t1\nthe\t3\n");
    let mode = |name| project.path(name).metadata().unwrap().permissions().mode();
    assert_eq!(mode("new/out"), mode("logs"));
}

#[test]
fn the_reducer_count_names_the_part_files() {
    let project = with_words();
    run(&project, "word_count -D mapred.reduce.tasks=3 in three/").exits(0);
    assert_eq!(project.list("three"), ["_SUCCESS", "part-r-00000", "part-r-00001", "part-r-00002"]);
    run(&project, "word_count -Dmapreduce.job.reduces=0 --engine local in none").exits(0);
    assert_eq!(project.read("none/part-m-00000"), "b\t1\na\t1\nb\t1\nthe\t1\nthe\t1\nthe\t1\n");
}

#[test]
fn generic_options_reach_the_job() {
    let project = with_words();
    let site = "<configuration><property><name>top.n</name><value>${few}</value></property>
        <property><name>few</name><value>1</value></property></configuration>";
    project.write("site.xml", site).write("list", "the\n");
    run(&project, "top_words -conf site.xml -files list#stop_words.txt -fs local -jt local in one").exits(0);
    assert_eq!(project.read("one/part-r-00000"), "b\t2\n");
    run(&project, "top_words -D top.n=2 -conf site.xml in two").exits(0);
    assert_eq!(project.read("two/part-r-00000"), "the\t3\nb\t2\n");
}

#[test]
fn wrong_usage_is_named_and_leaves_nothing() {
    let project = with_words();
    project.write("bad.xml", "<configuration>").write("nested/deep/a", "a");
    for (line, cause) in [
        ("word_cuont in out", "Did you mean `word_count`"),
        ("word_count out", "name the input"),
        ("mock_table in out", "takes no input"),
        ("word_count absent out", "`absent`"),
        ("word_count z* out", "`z*` matches no file"),
        ("word_count nested out", "`nested/deep` is a folder"),
        ("delay_count in out", "workType"),
        ("delay_count -D workType=arival in out", "Did you mean `arrival`"),
        ("top_words -D top.m=1 in out", "Did you mean `top.n`"),
        ("top_words -D top.n=many in out", "not a whole number"),
        ("top_words -D top.n in out", "name=value"),
        ("top_words in -D top.n=1 out", "must come before"),
        ("word_count -file in in out", "Did you mean `-files`"),
        ("word_count -files absent in out", "absent"),
        ("word_count -conf absent.xml in out", "absent.xml"),
        ("word_count -conf bad.xml in out", "not valid XML"),
        ("word_count -D mapreduce.job.reduces=99999999 in out", "mrspec.limit.reducers"),
        ("word_count -fs hdfs://cluster.invalid in out", "remote file system"),
        ("word_count hdfs:///in out", "remote file system"),
        ("word_count in hdfs:///out", "remote file system"),
        ("word_count --dry-run in out", "needs `--engine hadoop`"),
    ] {
        run(&project, line).exits(2).says(cause);
        assert_eq!(project.list(""), ["bad.xml", "in", "jobs", "nested"], "{line}");
    }
}

#[test]
fn a_failed_job_names_the_line_and_leaves_nothing() {
    let project = Project::new();
    project.write("orders.csv", "1,5\n1,five\n");
    run(&project, "join_orders orders.csv new/out").exits(1).says("orders.csv").says("line 2").says("1,five");
    assert_eq!(project.list(""), ["jobs", "orders.csv"]);
}

#[test]
fn an_existing_output_is_never_touched() {
    let project = with_words();
    project.write("old/part-r-00000", "kept");
    std::os::unix::fs::symlink("nowhere", project.path("link")).unwrap();
    for output in ["old", "old/", "jobs", "in", "in/", "link", "link/", ".", "absent/../old"] {
        let run = run(&project, &format!("word_count in {output}"));
        assert_ne!(run.says("already exists").code, Some(0));
    }
    assert_eq!(project.list(""), ["in", "jobs", "link", "old"]);
    assert_eq!((project.list("old").len(), project.read("old/part-r-00000")), (1, "kept".into()));
}

#[test]
fn named_outputs_get_their_own_files() {
    let project = Project::new();
    project.write("customers", "1,Ada\n").write("orders", "1,5\n2,7\n");
    run(&project, "join_orders customers orders out").exits(0);
    assert_eq!([project.read("out/part-r-00000"), project.read("out/orphans-r-00000")], ["Ada\t5\n", "2\t7\n"]);
    run(&project, "mock_table -D mock.table=../escape rows").exits(2).says("cannot name an output");
}

#[test]
fn a_generator_gets_real_random_numbers() {
    let project = Project::new();
    let [first, second] = ["first", "second"].map(|output| {
        run(&project, &format!("mock_table -D mock.rows=3 -D mock.value=string {output}")).exits(0);
        project.read(&format!("{output}/A-m-00000"))
    });
    assert_eq!(first.lines().count(), 3);
    assert_ne!(first, second);
}

#[test]
fn expect_file_reads_the_folder() {
    let project = crate::with_job("mapper: cat");
    project.write("in", "b a b\nthe\n");
    for job in ["word_count", "it"] {
        run(&project, &format!("{job} -D mapreduce.job.reduces=3 in {job}")).exits(0);
        project.test(&format!("{{job: {job}, input_files: [../in], expect_file: ../{job}}}")).exits(0);
        project.test(&format!("{{job: {job}, input: b a b, expect_file: ../{job}}}")).exits(1).says("1 missing");
    }
}
