//! What a Rust job can do, and how it fails.

use crate::support::Project;
use crate::{fails, passes};
use mrspec::{Context, Job, Lines, Mapper, Min, Registry, Result, Status, Sum, Values, bail};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

fn only(job: impl Into<Job>) -> Registry {
    Registry::new().with("j", job)
}

fn moody(line: &str, out: &mut Context<String, u8>) -> Result<()> {
    out.log(format!("saw {line}"));
    match line {
        "error" => return Err(mrspec::anyhow!("the root").context("the wrapper")),
        "panic" => panic!("no more"),
        "hang" => loop {
            std::thread::park();
        },
        _ => out.emit(line, &200),
    }
    Ok(())
}

#[test]
fn an_error_panic_or_hang_fails_its_own_case_with_stage_record_and_message() {
    let spec = "job: j\nexpect: {a: 200}\ncases:
- {name: error, input: [a, error]}
- {name: panic, input: [a, a, panic]}
- {name: hang, input: [a, hang], timeout: 300ms}
- {name: reduce, input: [a, b, b]}
- {name: fine, input: [a]}";
    let results = Project::new().cases(&only(Job::map(moody).reduce(Sum)), spec);
    let words = [
        &["The mapper failed on input line 2: the wrapper: the root", "saw a"][..],
        &["The mapper failed on input line 3: it panicked: no more", "job_api.rs:"],
        &["timed out after 300ms: the mapper was still running on input line 2", "saw hang"],
        &["The reducer failed on the key \"b\": the sum does not fit in a u8"],
    ];
    results
        .iter()
        .zip(words)
        .for_each(|(result, words)| words.iter().for_each(|words| crate::support::assert_says(&result.message, words)));
    assert_eq!(results[4].status, Status::Passed);
}

#[test]
fn only_the_jobs_own_words_satisfy_expect_error() {
    let registry = only(Job::map(moody).reduce(Sum));
    passes(&registry, "{job: j, input: error, expect_error: the root}");
    passes(&registry, "{job: j, input: panic, expect_error: {$matches: 'no m.*'}}");
    fails(&registry, "{job: j, input: error, expect_error: mapper}", &["does not contain mapper"]);
    fails(&registry, "{job: j, input: hang, timeout: 100ms, expect_error: time}", &["timed out"]);
    let undeclared = only(Job::map(|_: &str, out: &mut Context<(), ()>| Ok(out.emit_to("typo", &1, &1))));
    fails(&undeclared, "{job: j, input: a, expect_error: typo}", &["does not declare the named output `typo`"]);
}

#[test]
fn a_key_whose_order_serde_would_lose_is_refused() {
    let reversed = |line: &str, out: &mut Context<Reverse<u8>, u8>| Ok(out.emit(&Reverse(line.parse()?), &1));
    fails(&only(Job::map(reversed).reduce(Sum)), "{job: j, input: [1, 2], expect_count: 2}", &["mrspec::Descending"]);
    let zeros = |line: &str, out: &mut Context<f64, u8>| Ok(out.emit(&line.parse()?, &1));
    passes(
        &only(Job::map(zeros).reduce(Sum)),
        "{job: j, input: [0.0, NaN, -0.0, NaN, -5], reducers: 1, ordered: true, expect: [-5: 1, 0: 1, 0: 1, NaN: 2]}",
    );
}

#[test]
fn serde_types_that_need_a_self_describing_format_cross_the_shuffle() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Event {
        Click {
            #[serde(skip_serializing_if = "Option::is_none")]
            at: Option<u32>,
            #[serde(flatten)]
            rest: serde_json::Value,
        },
    }
    let parse = |line: &str, out: &mut Context<(), Event>| Ok(out.emit(&(), &serde_json::from_str(line)?));
    let pass = |(): &(), events: Values<Event>, out: &mut Context<(), Event>| {
        Ok(events.for_each(|event| out.emit(&(), &event)))
    };
    passes(
        &only(Job::map(parse).reduce(pass)),
        r#"{job: j, input: '{"type":"Click","x":[1.5,null]}', expect: {~: {type: Click, x: [1.5, ~]}}}"#,
    );
}

#[test]
fn key_value_lines_and_a_partitioner_that_keeps_order() {
    let swap = |key: String, value: String, out: &mut Context<String, String>| Ok(out.emit(&value, &key));
    let by_letter =
        |key: &String, reducers: usize| key.bytes().next().map_or(0, |first| usize::from(first) * reducers / 256);
    let registry = only(Job::map_pairs(swap).partition(by_letter).reduce(Min));
    passes(
        &registry,
        r#"{job: j, input: ["2\tz\tz", "1\tA", bare, "0\tA"], ordered: true, expect: ["": bare, A: 0, "z\tz": 2]}"#,
    );
    passes(&registry, "{job: j, input: ['1,a'], config: {key.value.separator.in.input.line: ','}, expect: {a: 1}}");
    passes(&registry, "{job: j, input: {1: a, 2: b}, expect: {a: 1, b: 2}}");
}

#[test]
fn a_mapper_can_drive_its_own_loop_and_read_settings() {
    #[derive(Clone)]
    struct Twos;
    impl Mapper<String, String> for Twos {
        fn map(&mut self, _: &str, _: &mut Context<String, String>) -> Result<()> {
            bail!("not used")
        }
        fn run(&mut self, lines: &mut Lines, out: &mut Context<String, String>) -> Result<()> {
            while let Some(key) = lines.next_line()?.map(String::from) {
                let value = lines.next_line()?.unwrap_or_default().into_owned()
                    + out.setting("mapreduce.job.name").unwrap_or_default().as_str();
                out.emit(&key, &value);
            }
            Ok(())
        }
    }
    passes(
        &only(Job::map(Twos).splittable(false)),
        "{job: j, input: [a, 1, b, 2], args: -D mapred.job.name=x, expect: {a: 1x, b: 2x}}",
    );
}

#[test]
fn bytes_that_do_not_decode_name_the_file_the_line_and_the_setting() {
    let (project, registry) = (Project::new(), crate::jobs::registry());
    project
        .write("specs/old.txt", b"tea\r\ncaf\xe9\r\n")
        .write("specs/wide.txt", b"\xff\xfet\0e\0a\0\n\0c\0a\0f\0\xe9\0");
    let case = |file: &str, config: &str| {
        project
            .cases(
                &registry,
                &format!(
                    "{{job: word_count, input_files: [{file}], config: {{{config}}}, expect: {{tea: 1, café: 1}}}}"
                ),
            )
            .remove(0)
    };
    ["line 2 of old.txt", "`mrspec.input.encoding`"]
        .iter()
        .for_each(|words| crate::support::assert_says(&case("old.txt", "").message, words));
    crate::support::assert_says(&case("wide.txt", "").message, "utf-16le");
    assert_eq!(case("old.txt", "mrspec.input.encoding: windows-1252").status, Status::Passed);
    assert_eq!(case("wide.txt", "mrspec.input.encoding: utf-16le").status, Status::Passed);
}

#[test]
fn settings_go_from_weakest_to_strongest() {
    let project = Project::new();
    project.write(
        "specs/site.xml",
        "<configuration><property><name>mock.rows</name><value>2</value></property></configuration>",
    );
    let rows = |count: usize, keys: &str, more: &[&str]| {
        project
            .write("specs/a.yaml", format!("{{job: mock_table, {keys}, outputs: {{A: {{expect_count: {count}}}}}}}"));
        project.mrspec(&[&["test"], more].concat()).exits(0);
    };
    rows(2, "args: -conf site.xml", &[]);
    rows(3, "args: -conf site.xml, config: {mock.rows: 3}", &[]);
    rows(4, "args: -D mock.rows=4 -conf site.xml, config: {mock.rows: 3}", &[]);
    rows(5, "args: -D mock.rows=4", &["-D", "mock.rows=5"]);
}

#[test]
fn records_in_a_named_output_that_is_not_mentioned_fail_the_case() {
    fails(
        &crate::jobs::registry(),
        "{job: join_orders, input_files: {orders: '3,5'}, expect: []}",
        &["`orphans` has 1 record, and the case does not mention it"],
    );
    let counters = "{job: max_temperature, input: x, expect: [], strict_counters: true}";
    fails(&crate::jobs::registry(), counters, &["`records/malformed` is 1"]);
    fails(
        &crate::jobs::registry(),
        "{job: max_temperature, input: x, expect_counters: {records: {Malformed: 0}}}",
        &["Did you mean `records/malformed`?"],
    );
}

#[test]
fn a_job_that_exits_with_success_fails_the_run() {
    const AS_CHILD: &str = "MRSPEC_TEST_EXITING_JOB";
    if std::env::var_os(AS_CHILD).is_some() {
        let exits = |_: &str, _: &mut Context<(), ()>| std::process::exit(0);
        let folder = std::env::current_dir().unwrap();
        mrspec::run_specs(&only(Job::map(exits)), folder.to_str().unwrap()).unwrap();
    }
    let project = Project::new();
    let mut this_test =
        project.write("a.yaml", "{job: j, input: a, expect: []}").program(std::env::current_exe().unwrap());
    crate::support::Run::of(this_test.arg("a_job_that_exits_with_success").env(AS_CHILD, "1"))
        .exits(1)
        .says("calling `exit`");
}
