//! Jobs on HDFS and YARN.

use crate::engines::{Program, files};
use crate::jobs::{AWKWARD_OPTIONS, awkward_project};
use crate::support::{MRSPEC, Project, Run, repository};
use std::path::Path;

pub fn all() -> Vec<libtest_mimic::Trial> {
    crate::trials![the_command_in_the_docs_runs, awkward_records_and_errors_come_back_from_yarn]
}

fn the_command_in_the_docs_runs() {
    let page = std::fs::read_to_string(repository().join("docs/hadoop.md")).unwrap();
    let mut blocks = page.split("```").filter_map(|block| block.strip_prefix("sh\n"));
    let command = blocks.find(|block| block.starts_with("tests/hadoop/minicluster")).unwrap();
    let project = Project::new();
    let path = format!("{}:{}", Path::new(MRSPEC).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let run = Run::of(project.program("sh").args(["-c", command]).current_dir(repository()).env("PATH", path));
    run.exits(0).says("/counts/part-00001").never_says(".mrspec-");

    let input = repository().join("specs/data");
    assert!(input.read_dir().unwrap().count() > 1, "each file is a map task");
    let words = ["word_count", "-D", "mapreduce.job.reduces=2", input.to_str().unwrap()];
    Program::Stock.run(&project, "local", &words).exits(0);
    let counts = project.read("local/part-r-00000") + &project.read("local/part-r-00001");
    assert!(!counts.is_empty() && run.stdout.ends_with(&counts), "{counts} does not end:\n{}", run.stdout);
}

fn awkward_records_and_errors_come_back_from_yarn() {
    let script = r#"
        fs() { java -cp "$MRSPEC_HADOOP_CLASSPATH" org.apache.hadoop.fs.FsShell "$@"; }
        ./mrspec-job run awkward "$@" -D mapreduce.job.maps=1 --engine hadoop "file://$PWD/input" results/awkward
        fs -get results results
        ./mrspec-job test --engine hadoop picky.yaml fails.yaml
    "#;
    let project = awkward_project();
    project.write("picky.yaml", "job: picky\ninput: Kohl Rüben\nexpect_error: no Rüben for me");
    project.write("fails.yaml", "job: fails\ninput: a\nexpect_error: out of cheese");
    project.write("jobs/fails.job.yaml", "mapper: sh -c 'echo out of cheese >&2; exit 3'\nreducer: NONE");
    std::os::unix::fs::symlink(std::env::current_exe().unwrap(), project.path(crate::AS_PROGRAM)).unwrap();
    let mut cluster = project.program(repository().join("tests/hadoop/minicluster"));
    Run::of(cluster.args(["sh", "-ec", script, "sh"]).args(AWKWARD_OPTIONS)).exits(0).says("2 passed");

    Program::WithTestJobs.run(&project, "local", &[&["awkward"][..], &AWKWARD_OPTIONS, &["input"]].concat()).exits(0);
    assert_eq!(files(&project, "results/awkward"), files(&project, "local"));
    assert_eq!(project.list("results"), ["awkward"], "the work folder is removed");
}
