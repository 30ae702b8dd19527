//! What a program reads, what becomes of its lines, and what it finds in its environment.

use crate::{with_job, with_script};

/// Shows each line that it gets, with its tabs visible.
const SHOW: &str = r#"tr '\t' _"#;

#[test]
fn a_line_without_a_tab_gains_one() {
    assert_eq!(with_script(r"printf 'a\n\nb\tc\td\re\r\nf'").output(&[], "x"), ["a\t\n\t\nb\tc\td\ne\t\nf\t\n"]);
    assert_eq!(with_job(&format!("mapper: cat\nreducer: {SHOW}")).output(&[], "b\na\t1\n"), ["a_1\t\nb_\t\n"]);
}

#[test]
fn with_no_reducer_the_output_is_sorted_and_with_none_it_is_not() {
    assert_eq!(with_job("mapper: cat").output(&[], "b\t1\n10\t2\n2\t3\n"), ["10\t2\n2\t3\nb\t1\n"]);
    let map_only = with_job("{mapper: cat, combiner: 'false', reducer: NONE}");
    assert_eq!(map_only.output(&[], "b\t1\na\t2\n"), ["b\t1\na\t2\n"]);
    assert_eq!(map_only.list("out"), ["_SUCCESS", "part-00000"]);
}

#[test]
fn separators_and_key_fields_cut_the_lines() {
    let project = with_job(&format!("mapper: cat\nreducer: {SHOW}"));
    let dotted = ["-Dstream.map.output.field.separator=..", "-Dstream.num.map.output.key.fields=2"];
    assert_eq!(project.output(&dotted, "a..b..c..d\na..a\n"), ["a..a_\t\na..b_c..d\t\n"]);
    let rejoined = [
        "-Dstream.reduce.input.field.separator=:",
        "-Dstream.reduce.output.field.separator=:",
        "-Dmapred.textoutputformat.separator=,",
    ];
    assert_eq!(project.output(&rejoined, "a\tb:c\n"), ["a,b:c\n"]);
    assert_eq!(project.output(&["-Dstream.reduce.output=keyonlytext"], "a\tb\n"), ["a_b\n"]);
    project.run(&["-Dstream.map.output=typedbytes"], "a").exits(2).says("typedbytes");
}

#[test]
fn a_combiners_lines_are_cut_as_a_reducers() {
    let project = with_job("{mapper: cat, combiner: cat, reducer: cat, config: {stream.num.map.output.key.fields: 2}}");
    let output = project.output(&["-Dstream.reduce.input.field.separator=:"], "a\tb\tc\n");
    assert_eq!(output, ["a:b:c\t\n"]);
}

#[test]
fn key_fields_partition_and_sort() {
    let project = with_job(
        "
mapper: cat
reducers: 2
partitioner: KeyFieldBasedPartitioner
config:
  map.output.key.field.separator: .
  mapred.text.key.partitioner.options: -k1,1
  mapred.output.key.comparator.class: org.apache.hadoop.mapred.lib.KeyFieldBasedComparator
  mapred.text.key.comparator.options: -k2,2nr
",
    );
    assert_eq!(project.output(&[], "a.9\nb.1\na.10\nb.2\n"), ["b.2\t\nb.1\t\n", "a.10\t\na.9\t\n"]);
    project.run(&["-Dmapred.text.key.comparator.options=-k2,2 -rn"], "a").exits(2).says("write `-nr`");
}

#[test]
fn aggregate_reduces_by_the_keys_prefix() {
    let project = with_job("{mapper: cat, reducer: aggregate}");
    let input =
        "LongValueSum:a\t1\nLongValueSum:a\t2\nDoubleValueSum:z\t1e7\nUniqValueCount:u\tx\nUniqValueCount:u\tx\n";
    assert_eq!(project.output(&[], input), ["z\t1.0E7\na\t3\nu\t1\n"]);
    project.run(&[], "a\t1\n").exits(1).says("LongValueSum:a");
}

#[test]
fn an_idle_reducers_output_is_dropped_but_its_exit_status_counts() {
    let project = with_job("{mapper: cat, reducer: sh count.sh, reducers: 2}");
    project.write("jobs/count.sh", "echo reporter:counter:tasks,reducers,1 >&2; awk 'END { print NR }'");
    project.run(&[], "a\n").exits(0).says("reducers=1");
    assert_eq!([project.read("out/part-00000"), project.read("out/part-00001")], ["1\t\n", ""]);
    project.write("jobs/count.sh", "read line").run(&[], "a\n").exits(1).says("exit status 1");
    assert_eq!(with_script("echo started").output(&[], ""), ["started\t\n"]);
}

#[test]
fn reporter_lines_count() {
    let lines = ["counter:g,n,2", "counter:g,n,-5 ", "counter:g,spaced, 1", "counter:g,1", "status:busy"];
    let project = with_script(&lines.map(|line| format!("echo 'reporter:{line}' >&2\n")).concat());
    let spec = "{job: it, input: a, vary: [], expect: [], strict_counters: true, expect_counters: {g: {n: -3}}}";
    project.test(spec).exits(0);
    project.test(&spec.replace("-3", "2")).exits(1).says("Hadoop ignores this").never_says("busy");
}

#[test]
fn settings_and_the_split_are_in_the_environment() {
    let project = with_job("{mapper: sh map.sh, reducer: NONE, env: {MINE: x}, config: {my.new-name: 'a ${other}'}}");
    let variables = "$MINE $my_new_name $map_input_file $mapreduce_map_input_start $mapred_task_partition";
    project.write("jobs/map.sh", format!("echo {variables} $mapreduce_task_ismap"));
    let file = project.path("").canonicalize().unwrap().join("in");
    let line = |rest| format!("x a b file:{} {rest} true\t\n", file.display());
    assert_eq!(project.output(&["-Dother=b", "-Dmapred.map.tasks=2"], "1\n2\n3\n"), [line("0 0"), line("3 1")]);
}

#[test]
fn files_with_the_same_lines_are_told_apart_by_name() {
    let spec = "{job: it, input_files: {a: x, b: x}, expect: [x: a, x: b]}";
    with_script(r#"while read line; do printf '%s\t%s\n' "$line" "${map_input_file##*/}"; done"#).test(spec).exits(0);
}

#[test]
fn a_failing_exit_status_can_be_allowed() {
    let project = with_job("{mapper: grep x, reducer: NONE}");
    project.run(&[], "a\n").exits(1);
    assert_eq!(project.output(&["-Dstream.non.zero.exit.is.failure=false"], "a\n"), [""]);
}

#[test]
fn leaving_input_unread_fails_only_past_hadoops_buffer() {
    let project = with_job("{mapper: head -1, reducer: NONE}");
    assert_eq!(project.output(&[], &"line\n".repeat(20_000)), ["line\t\n"]);
    project.run(&[], "line\n".repeat(100_000)).exits(1).says("stopped reading");
}

#[test]
fn the_cluster_check_catches_what_a_shell_pipe_hides() {
    let first_value = with_job("mapper: cat\nreducer: awk '!seen[$1]++'");
    first_value.test("{job: it, input: [\"k\\t1\", \"k\\t2\"], expect: {k: 1}}").exits(1).says("on a cluster");
    let skips_header = with_job("mapper: awk 'NR>1'");
    skips_header.test("{job: it, input: [header, a, b], expect: {a: '', b: ''}}").exits(1).says("on a cluster");
}
