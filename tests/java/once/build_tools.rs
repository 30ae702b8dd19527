//! Class paths from Maven, from Gradle, and from nothing at all.

use crate::setup::{fixtures, with_cache};
use crate::support::watcher::Watcher;
use crate::support::{MRSPEC, Project, Run, repository};
use std::process::Command;

const COUNT_WORDS: &str = include_str!("../../../src/cli/starter/CountWords.java");
const SPEC: &str = "job: it\ninput: a b a\nexpect: {a: 2, b: 1}\n";

fn without_hadoop(project: &Project, program: &str) -> Command {
    let mut command = project.program(program);
    with_cache(&mut command).env_remove("MRSPEC_HADOOP_CLASSPATH").env_remove("HADOOP_HOME");
    command
}

fn test(project: &Project) -> Run {
    Run::of(without_hadoop(project, MRSPEC).arg("test"))
}

fn count_words(java: &str) -> Project {
    let project = Project::new();
    project.write("jobs/it.job.yaml", format!("java: {java}\ndriver: com.example.CountWords {{input}} {{output}}"));
    project.write("specs/a.yaml", SPEC).write("src/main/java/com/example/CountWords.java", COUNT_WORDS);
    project
}

fn pom(name: &str, rest: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>{name}</artifactId><version>1</version>{rest}</project>"
    )
}

fn dependencies(all: &[&str]) -> String {
    let one = |coordinates: &&str| {
        let parts = ["groupId", "artifactId", "version"].iter().zip(coordinates.split(':'));
        format!(
            "<dependency>{}</dependency>",
            parts.map(|(tag, text)| format!("<{tag}>{text}</{tag}>")).collect::<String>()
        )
    };
    format!("<dependencies>{}</dependencies>", all.iter().map(one).collect::<String>())
}

#[test]
fn the_starter_runs_its_specs_under_maven() {
    let project = Project::new();
    project.mrspec(&["init", "--java"]).exits(0);
    let maven =
        || Run::of(without_hadoop(&project, "mvn").args(["--batch-mode", "test", &format!("-Dmrspec={MRSPEC}")]));
    maven().exits(0).says("1 passed");
    project.write("src/main/java/com/example/CountWords.java", COUNT_WORDS.replace("sum = 0", "sum = 1"));
    maven().exits(1).says("1 failed");
}

#[test]
fn watch_sees_a_change_to_a_maven_projects_source() {
    let project = Project::new();
    project.mrspec(&["init", "--java"]).exits(0);
    let watcher = Watcher::start_as(&project, without_hadoop(&project, MRSPEC));
    watcher.comes_to_say("1 passed");
    project.write("src/main/java/com/example/CountWords.java", COUNT_WORDS.replace("sum = 0", "sum = 1"));
    watcher.comes_to_say("1 failed");
}

#[test]
fn sources_alone_get_hadoop_from_maven() {
    let project = count_words("../src");
    project.write("src/test/java/OldTest.java", "import org.junit.Test; class OldTest {}");
    test(&project).exits(0);
}

#[test]
fn a_project_for_hadoop_1_and_java_5_runs_on_todays() {
    let project = count_words("../pom.xml");
    let old = "<properties><maven.compiler.source>1.5</maven.compiler.source></properties>";
    project.write("pom.xml", pom("old", &(dependencies(&["org.apache.hadoop:hadoop-core:1.2.1"]) + old)));
    test(&project).exits(0);
    project.write("pom.xml", pom("old", "<dependencies><dependency/></dependencies>"));
    test(&project).exits(1).says("Maven could not work out its class path").says("is missing");
}

#[test]
fn a_hadoop_that_depends_on_tools_jar() {
    let project = count_words("../pom.xml");
    let old = ["org.apache.hadoop:hadoop-common:2.2.0", "org.apache.hadoop:hadoop-mapreduce-client-core:2.2.0"];
    project.write("pom.xml", pom("old", &dependencies(&old)));
    test(&project).exits(0);
    project.write("pom.xml", pom("all", "<packaging>pom</packaging><modules><module>job</module></modules>"));
    project
        .write("job/pom.xml", pom("old", &dependencies(&old)))
        .write("job/src/main/java/CountWords.java", COUNT_WORDS);
    project.write("jobs/it.job.yaml", project.read("jobs/it.job.yaml").replace("../pom", "../job/pom"));
    test(&project).exits(0);
}

#[test]
fn a_change_in_another_module_is_seen() {
    let project = Project::new();
    project.write(
        "pom.xml",
        pom("all", "<packaging>pom</packaging><modules><module>job</module><module>shared</module></modules>"),
    );
    project.write("shared/pom.xml", pom("shared", ""));
    project.write(
        "job/pom.xml",
        pom(
            "job",
            &dependencies(&[
                "g:shared:1",
                "org.apache.hadoop:hadoop-client-api:3.4.3",
                "org.apache.hadoop:hadoop-client-runtime:3.4.3",
            ]),
        ),
    );
    project.write(
        "job/src/main/java/com/example/CountWords.java",
        COUNT_WORDS.replace("IntWritable(1)", "IntWritable(Shared.ONE)"),
    );
    project
        .write("jobs/it.job.yaml", "java: ../job/pom.xml\ndriver: com.example.CountWords {input} {output}")
        .write("specs/a.yaml", SPEC);
    for (one, exit) in [(1, 0), (2, 1)] {
        project.write(
            "shared/src/main/java/com/example/Shared.java",
            format!("package com.example; class Shared {{ static final int ONE = {one}; }}"),
        );
        test(&project).exits(exit).never_says("failed:");
    }
}

#[test]
fn gradle_gives_what_is_only_compiled_against() {
    let project = count_words("../build.gradle");
    let build = "plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { compileOnly 'org.apache.hadoop:hadoop-client:3.3.6' }\n";
    project.write("build.gradle", build).write("settings.gradle", "");
    // This class is in no later Hadoop.
    project.write("src/main/java/Needs.java", "class Needs { Object old = org.codehaus.jackson.JsonNode.class; }");
    test(&project).exits(0);
}

#[test]
fn avro_records_go_in_and_come_out() {
    let project = Project::new();
    project.write(
        "pom.xml",
        pom(
            "avro",
            &dependencies(&[
                "org.apache.avro:avro:1.11.4",
                "org.apache.avro:avro-mapred:1.11.4",
                "org.apache.hadoop:hadoop-client:3.4.3",
            ]),
        ),
    );
    project.write("src/main/java/fixtures/Hottest.java", std::fs::read(fixtures().join("avro/Hottest.java")).unwrap());
    project.write("jobs/it.job.yaml", "java: ../pom.xml\ndriver: fixtures.Hottest {input} {output}");
    let spec = std::fs::read_to_string(fixtures().join("avro/hottest.yaml")).unwrap();
    test(project.write("specs/a.yaml", &spec)).exits(0).says("3 passed");
    test(project.write("specs/a.yaml", spec.replace("degrees: 3", "degrees: warm")))
        .exits(1)
        .says("cannot be made into the job's Avro type");
}

#[test]
fn cargo_test_finds_java_jobs_too() {
    let spec = repository().join("specs-java/max_temperature.yaml");
    let results = mrspec::run_specs(&mrspec::Registry::new(), spec.to_str().unwrap()).unwrap();
    assert_eq!(results.iter().map(|result| result.status).collect::<Vec<_>>(), [mrspec::Status::Passed; 4]);
}
