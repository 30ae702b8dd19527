//! How Hadoop is found.

use crate::engines::{CLASSPATH, Program::Stock};
use crate::support::{Project, Run};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

pub fn all() -> Vec<libtest_mimic::Trial> {
    crate::trials![hadoop_home_is_used, the_path_is_searched, without_hadoop_the_error_says_how_to_get_it]
}

/// An installation in `home`, whose one script starts Streaming from the tests' jars.
fn install(project: &Project, script: &str, expected_words: &str) {
    let count = expected_words.split(' ').count();
    let text = format!(
        "#!/bin/sh\ncase \"$*\" in {}*) shift {count};; *) exit 9;; esac\n\
         exec java -cp '{}' org.apache.hadoop.streaming.HadoopStreaming \"$@\"\n",
        expected_words.replace(' ', "\\ "),
        *CLASSPATH
    );
    project.write("home/bin/hadoop", "").write(script, text);
    std::fs::set_permissions(project.path(script), PermissionsExt::from_mode(0o755)).unwrap();
}

fn count_words(project: &Project) -> Command {
    let mut command = Stock.command(project.write("input", "a a\n"));
    command
        .env_remove("MRSPEC_HADOOP_CLASSPATH")
        .env_remove("HADOOP_HOME")
        .env("HADOOP_CONF_DIR", project.path("home"));
    command.args(["run", "word_count", "--engine", "hadoop", "input", "output"]);
    command
}

fn hadoop_home_is_used() {
    let project = Project::new();
    project.write("home/share/hadoop/tools/lib/hadoop-streaming-3.jar", "");
    install(&project, "home/bin/hadoop", "jar *hadoop-streaming-3.jar");
    Run::of(count_words(&project).env("HADOOP_HOME", "home")).exits(0);
    assert_eq!(project.read("output/part-r-00000"), "a\t2\n");
}

fn the_path_is_searched() {
    let project = Project::new();
    install(&project, "home/bin/mapred", "streaming");
    let path = format!("{}:{}", project.path("home/bin").display(), std::env::var("PATH").unwrap());
    Run::of(count_words(&project).env("PATH", path)).exits(0);
    assert_eq!(project.read("output/part-r-00000"), "a\t2\n");
}

fn without_hadoop_the_error_says_how_to_get_it() {
    let project = Project::new();
    let run = Run::of(count_words(&project).env("PATH", project.path("jobs")));
    assert_ne!(run.code, Some(0));
    run.says("Hadoop was not found").says("HADOOP_HOME").says("MRSPEC_HADOOP_CLASSPATH");
    assert!(!project.path("output").exists());
}
