//! The Java twin of `mock_table`: in specs with no server, and under `run` on a standalone HBase.

use crate::setup::{class_path_of, with_cache};
use crate::support::{MRSPEC, Project, Run, repository};
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

fn mrspec(words: &[&str]) -> Run {
    Run::of(with_cache(&mut Command::new(MRSPEC)).args(words).current_dir(repository()))
}

#[test]
fn its_specs_need_no_server() {
    mrspec(&["test", "specs-java/mock_table.yaml"]).exits(0).says("3 passed");
}

#[test]
fn run_loads_a_real_table() {
    let project = Project::new();
    let mut server = project.program("java");
    server.args(
        ["java.nio", "sun.nio.ch", "java.lang", "java.lang.reflect", "java.util"]
            .map(|package| format!("--add-opens=java.base/{package}=ALL-UNNAMED")),
    );
    server.args(["-cp", &class_path_of(&repository().join("jobs/java/hbase/pom.xml"))]);
    server.arg(repository().join("tests/java/once/StandaloneHbase.java"));
    let log = std::fs::File::create(project.path("server.log")).unwrap();
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
    let mut said = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let port = said.find_map(|line| Some(line.strip_prefix("ready on ")?.to_owned()));
    let port = port.unwrap_or_else(|| panic!("{}", project.read("server.log")));

    let settings = [
        "hbase.zookeeper.quorum=127.0.0.1",
        &format!("hbase.zookeeper.property.clientPort={port}"),
        "mock.rows=250",
        "mock.columns=E:a,E:b",
        "mock.value=string",
    ];
    let defined: Vec<_> = settings.iter().flat_map(|setting| ["-D", setting]).collect();
    // With the very same settings, a spec leaves the table alone.
    mrspec(&[&["test", "specs-java/mock_table.yaml"], &defined[..4]].concat()).exits(0);
    mrspec(&[&["run", "mock_table_java"], &defined[..], &[project.path("out").to_str().unwrap()]].concat())
        .exits(0)
        .says("MAP_OUTPUT_RECORDS=250");

    drop(server.stdin.take());
    let rows: BTreeSet<_> = said.filter_map(|line| Some(line.strip_prefix("row ")?.to_owned())).collect();
    server.wait().unwrap();
    let row = regex::Regex::new("^[-0-9a-f]{36} a=[0-9a-f]{16} b=[0-9a-f]{16}$").unwrap();
    assert!(rows.len() == 250 && rows.iter().all(|line| row.is_match(line)), "{rows:?}");
}
