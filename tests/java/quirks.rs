//! Things that Hadoop does to a job, which the job's records alone do not show.

use crate::setup::{JavaProject, WORDS, parts};
use crate::support::Project;

const COUNTS: &str = "input: [b a, a]\nexpect: {a: 2, b: 1}\n";

fn with_quirk(quirk: &str) -> Project {
    let project = Project::new();
    project.job(&format!("driver: fixtures.Quirks {quirk} {{input}} {{output}}"));
    project
}

#[test]
fn multiple_outputs_must_be_opened_once_and_closed() {
    let case = "input: [b a, a]\noutputs: {counts: {expect: {a: 2, b: 1}}}\nconfig: {closing: ";
    for job in [
        "mapper: fixtures.Words.Split\nreducer: fixtures.Quirks.Apart",
        "driver: fixtures.Quirks apart {input} {output}",
    ] {
        let project = Project::new();
        project.job(job).check(&format!("{case}at the end}}")).exits(0);
        project.check(&format!("{case}never}}")).exits(1).says("never closed its output `counts`");
        project.check(&format!("{case}after each key}}")).exits(1).says("opened its output counts-r-00000 twice");
    }
}

#[test]
fn a_comparator_of_bytes_must_heed_where_they_start() {
    let project = Project::new();
    project.job(&format!("{WORDS}sort_comparator: fixtures.Quirks.FromTheFirstByte"));
    project.check("input: [c b a, b a, a]\nexpect: {a: 3, b: 2, c: 1}").exits(1).says("not as expected");
}

#[test]
fn output_that_is_not_committed_or_is_deleted_on_exit_is_gone() {
    with_quirk("none").check(COUNTS).exits(0);
    with_quirk("delete").check(COUNTS).exits(1).says("left nothing");
    let project = Project::new();
    project.job("driver: fixtures.OldApi {input} {output}");
    let case = "input_files: {f: a}\nexpect: {a: f}\n";
    project.check(case).exits(0);
    let committer = "config: {mapred.output.committer.class: fixtures.Quirks$NeverCommitting}";
    project.check(&format!("{case}{committer}")).exits(1).says("1 missing");
}

#[test]
fn a_driver_sees_a_jobs_output_only_once_it_has_waited() {
    with_quirk("peek").check(COUNTS).exits(1).says("FileNotFoundException");
}

#[test]
fn a_task_may_not_close_the_shared_file_system() {
    let project = Project::new();
    project.job("mapper: fixtures.Quirks.Closing\nreducer: IntSumReducer");
    project.check(COUNTS).exits(1).says("closed the FileSystem");
}

#[test]
fn a_default_resource_stays_with_the_driver_that_adds_it() {
    let project = Project::new();
    let site = "<configuration><property><name>words.shortest</name><value>2</value></property></configuration>";
    project.write("classes/quirks-site.xml", site).write("classes/Nothing.class", "");
    let sources = crate::setup::fixtures().join("src");
    for quirk in ["resource", "none"] {
        let job =
            format!("java: [{}, ../classes]\ndriver: fixtures.Quirks {quirk} {{input}} {{output}}", sources.display());
        project.write(&format!("jobs/{quirk}.job.yaml"), job);
    }
    let cases = "- {name: adds, job: resource, expect: {bb: 1}}\n- {name: later, job: none, expect: {a: 1, bb: 1}}\n";
    project.write("specs/a.yaml", format!("input: a bb\ncases:\n{cases}"));
    project.java(&["test", "--threads", "1"]).exits(0).says("2 passed");
}

#[test]
fn a_combiner_shares_the_statics_of_its_mapper() {
    let project = Project::new();
    project.job("mapper: fixtures.Quirks.Starting\ncombiner: fixtures.Quirks.NeedingTheStart\nreducer: IntSumReducer");
    project.check(COUNTS).exits(0);
    project.job("mapper: fixtures.Quirks.Starting\nreducer: fixtures.Quirks.NeedingTheStart").check(COUNTS).exits(1);
}

#[test]
fn a_final_static_that_a_task_changes_is_new_for_the_next() {
    let project = Project::new();
    project.job("mapper: fixtures.Quirks.Numbering");
    project.check("input_files: {f: a, g: b, h: c}\nexpect: {a: 1, b: 1, c: 1}").exits(0);
    project.check("input: [a, b]\nexpect: {a: 1, b: 2}").exits(1).says("(varied: splits)");
}

#[test]
fn options_in_args_are_for_the_driver_to_parse() {
    let project = Project::new();
    let case = "args: -D words.shortest=2\ninput: a bb\n";
    project.job("driver: fixtures.Drivers.Chain {input} {output}").check(&format!("{case}expect: {{1: bb}}")).exits(0);
    // This one takes `-D` for its input.
    project.job("driver: fixtures.Words {input} {output}").check(&format!("{case}expect: {{bb: 1}}")).exits(1);
}

#[test]
fn output_is_read_back_from_map_files_and_compressed_files() {
    let project = with_quirk("none");
    let map_file = "mapreduce.job.outputformat.class: org.apache.hadoop.mapreduce.lib.output.MapFileOutputFormat";
    let compress = "mapreduce.output.fileoutputformat.compress";
    let mut configs = vec![map_file.into(), format!("{compress}: true")];
    // Before 3.3, Snappy needs Hadoop's native library.
    if crate::setup::VERSION.starts_with('3') {
        configs.push(format!("{compress}: true, {compress}.codec: org.apache.hadoop.io.compress.SnappyCodec"));
    }
    for config in configs {
        project.check(&format!("{COUNTS}config: {{{config}}}")).exits(0);
    }
}

#[test]
fn run_loses_no_file_that_a_driver_wrote() {
    let project = with_quirk("notes");
    project.write("in", "a\n").java(&["run", "it", "in", "out"]).exits(0).says("_elsewhere");
    assert_eq!(project.read("out/_schema"), "note");
    assert_eq!(project.read("out/_elsewhere/reports/summary"), "note");
}

#[test]
fn run_gives_the_old_api_its_named_outputs() {
    let project = Project::new();
    project.job("driver: fixtures.OldApi {input} {output}").write("in/f", "Ann b\n");
    for engine in ["local", "hadoop"] {
        project.java(&["run", "it", "--engine", engine, "in", engine]).exits(0);
    }
    assert_eq!(project.read("local/names-r-00000"), "Ann\tf\n");
    assert_eq!(parts(&project, "local"), parts(&project, "hadoop"));
}

#[test]
fn a_record_may_be_deep_and_lead_back_to_itself() {
    let project = Project::new();
    project.job("mapper: fixtures.Quirks.Rings\nreducer: NONE");
    project.check("stage: map\ninput: '2'\nexpect: {2: {next: {next: null}}}").exits(0);
    project.check("stage: map\ninput: '40'\nexpect_count: 1").exits(0);
    project.check("stage: map\ninput: '900'\nexpect_count: 1").exits(1).says("500 levels");
}

#[test]
fn an_absent_key_is_found_in_any_form() {
    let project = Project::new();
    project.job("mapper: fixtures.Visits.Parse\nreducer: fixtures.Visits.Trail");
    let absent = |keys| project.check(&format!("stage: map\ninput: ann 1 x\nexpect_absent: [{keys}]"));
    absent("bob@1, {person: ann, time: 2, page: x}").exits(0);
    absent("bob@1, {$one_of: [{person: ann, time: 1, page: x}]}").exits(1).says("should be absent");
    for slip in ["{person: ann}", "{persn: ann, time: 1, page: x}", "{$fields: {persn: ann}}"] {
        absent(slip).exits(1).says("other fields than the keys");
    }
}
