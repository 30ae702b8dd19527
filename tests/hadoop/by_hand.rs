//! `mrspec task`, and the commands of `--dry-run`, with no mrspec client around them.

use crate::engines::{CLASSPATH, Program::Stock};
use crate::support::{MRSPEC, Project, Run};

pub fn all() -> Vec<libtest_mimic::Trial> {
    crate::trials![tasks_run_in_a_pipeline, tasks_run_in_a_streaming_command, a_dry_run_prints_commands_and_runs_none]
}

const TEXT: &str = "the cat\nthe hat é\n";
const COUNTS: &str = "cat\t1\nhat\t1\nthe\t2\né\t1\n";

fn shell(project: &Project, script: &str) -> Run {
    Run::of(project.write("input", TEXT).program("sh").args(["-ec", script, MRSPEC]).env("CLASSPATH", &*CLASSPATH))
}

fn tasks_run_in_a_pipeline() {
    let script = r#"export LC_ALL=C
        "$0" task word_count map <input | sort | "$0" task word_count combine | "$0" task word_count reduce"#;
    assert_eq!(shell(&Project::new(), script).exits(0).stdout, COUNTS);
}

fn tasks_run_in_a_streaming_command() {
    let project = Project::new();
    let script = r#"java org.apache.hadoop.streaming.HadoopStreaming -files "$0" \
        -D mapreduce.client.completion.pollinterval=50 -D "hadoop.tmp.dir=$PWD/tmp" \
        -D "mapreduce.jobtracker.staging.root.dir=$PWD/tmp" -input input -output output \
        -mapper './mrspec task word_count map' -combiner './mrspec task word_count combine' \
        -reducer './mrspec task word_count reduce'"#;
    shell(&project, script).exits(0);
    assert_eq!(project.read("output/part-00000"), COUNTS);
}

fn a_dry_run_prints_commands_and_runs_none() {
    let project = Project::new();
    let words = ["run", "top_words", "-D", "top.n=3", "--engine", "hadoop", "--dry-run", "hdfs:///in", "hdfs:///out"];
    let run = Run::of(Stock.command(&project).args(words));
    run.exits(0).says("-input hdfs:///in").says("top.n=3").says("task top_words reduce --step=2").says("-rm -r");
    assert_eq!(run.stdout.matches("HadoopStreaming").count(), 2);
    assert_eq!(project.list("."), ["jobs", "tmp"]);
}
