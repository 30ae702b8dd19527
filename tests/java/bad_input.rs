//! What goes wrong fails its own case, says where, and leaves nothing behind.

use crate::setup::{JavaProject, WORDS};
use crate::support::{Project, Run, assert_says};
use std::time::{Duration, Instant};

const MISBEHAVING: &str = "mapper: fixtures.Faults.Misbehaving\nreducer: fixtures.Faults.Choking\n";

fn processes_that_mention(text: &str) -> usize {
    let command_lines =
        std::fs::read_dir("/proc").unwrap().flatten().map(|process| std::fs::read(process.path().join("cmdline")));
    command_lines.flatten().filter(|line| String::from_utf8_lossy(line).contains(text)).count()
}

#[test]
fn each_mishap_fails_its_own_case_and_names_its_record() {
    let project = Project::new();
    let frame = "fixtures.Faults$Misbehaving.map(Faults.java:";
    let mishaps = [
        (
            "throw",
            vec!["mapper failed on input line 2: IOException: a bad line", "the root of it", frame, "looking at throw"],
        ),
        ("exit", vec!["on input line 2: it called System.exit(0)", frame]),
        ("halt", vec!["on input line 2: its JVM ended with the exit status 7"]),
        ("hoard", vec!["on input line 2: OutOfMemoryError", "MRSPEC_JAVA_OPTS", frame]),
        ("hang", vec!["timed out", "still running on input line 2", frame, "looking at hang"]),
        ("flood", vec!["more than the output limit"]),
        ("mistype", vec!["on input line 2", "Type mismatch in value", "setMapOutputValueClass", frame]),
        ("bone", vec!["reducer failed on the key \"bone\": ArithmeticException", "Faults$Choking.reduce(Faults.java:"]),
    ];
    let mut spec = "job: it\nconfig: {mrspec.limit.output.mb: 4}\ncases:\n".to_owned();
    for (line, _) in &mishaps {
        let timeout = if *line == "hang" { "3s" } else { "30s" };
        spec +=
            &format!("- {{name: {line}, input: [fine, {line}], timeout: {timeout}, expect: {{fine: 1, {line}: 1}}}}\n");
        spec += &format!("- {{name: after {line}, input: [quiet, litter], expect: {{quiet: 1, litter: 1}}}}\n");
    }
    project.job(MISBEHAVING).write("specs/a.yaml", spec).write("tmp/.keep", "");
    let run = Run::of(project.command(&["test", "--json", "report.json"]).env("TMPDIR", project.path("tmp")));
    run.exits(1).says("8 passed, 8 failed").never_says("looking at quiet").never_says("mrspec.Worker");
    let report: serde_json::Value = serde_json::from_str(&project.read("report.json")).unwrap();
    for (case, (_, words)) in report["cases"].as_array().unwrap().iter().step_by(2).zip(&mishaps) {
        words.iter().for_each(|words| assert_says(case["message"].as_str().unwrap(), words));
    }
    assert_eq!(processes_that_mention(project.path("tmp").to_str().unwrap()), 0);
    assert_eq!(project.list("tmp"), [".keep"]);
}

#[test]
fn a_jvm_that_hangs_ends_when_mrspec_is_killed() {
    let project = Project::new();
    project.job(MISBEHAVING).check("input: a\nexpect: {a: 1}").exits(0);
    project.write("in", "hang\n").write("tmp/.keep", "");
    let mut command = project.command(&["run", "it", "in", "out"]);
    let mut mrspec = command.env("TMPDIR", project.path("tmp")).stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut printed = std::io::BufRead::lines(std::io::BufReader::new(mrspec.stderr.take().unwrap()));
    assert!(printed.any(|line| line.unwrap() == "looking at hang"));
    let jvms = || processes_that_mention(project.path("tmp").to_str().unwrap());
    assert_eq!(jvms(), 1);
    mrspec.kill().unwrap();
    mrspec.wait().unwrap();
    let killed = Instant::now();
    while jvms() > 0 {
        assert!(killed.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn only_the_jobs_own_error_is_one_to_expect() {
    let project = Project::new();
    project.job(MISBEHAVING).check("input: throw\nexpect_error: a bad line").exits(0);
    project.check("input: halt\nexpect_error: JVM").exits(1);
    project.job("mapper: fixtures.Missing").check("input: a\nexpect_error: Missing").exits(1);
}

#[test]
fn a_class_that_does_not_fit_is_named() {
    let project = Project::new();
    let case = "input: a\nexpect: {a: 1}";
    project
        .job("mapper: words.split")
        .check(case)
        .exits(1)
        .says("there is no class `words.split`")
        .says("Did you mean `fixtures.");
    project.job("mapper: fixtures.Faults.Keeping").check(case).exits(1).says("cannot be the job's `mapper`");
    project
        .job("mapper: fixtures.Words.Split\nreducer: fixtures.OldApi.Merge")
        .check(case)
        .exits(1)
        .says("does not mix");
    project.job("driver: fixtures.Words.Split {input}").check(case).exits(1).says("has no `main` method");
    project.job("mapper: fixtures.Formats.Customers").check(case).exits(1).says("gets a LongWritable and a Text");
    project
        .job("mapper: fixtures.Faults.Pairs\nreducer: IntSumReducer")
        .check("input: a b\nexpect: []")
        .exits(1)
        .says("declared to take");
}

#[test]
fn input_that_does_not_fit_is_named() {
    let project = Project::new();
    project.job(WORDS).check("stage: reduce\ninput: {a: [one]}\nexpect: []").exits(1).says("`one` in the case's input");
    project.check("input:\n- error: disk full\nexpect: []").exits(1).says("put it in quotes");
    project.check("stage: combine\ninput: {a: [1]}\nexpect: []").exits(1).says("has no combiner");
    project.check("step: 2\ninput: a\nexpect: []").exits(1).says("no step 2");
    project
        .job("mapper: fixtures.Kinds.Totals")
        .check("input: [[{name: a}, []]]\nexpect: []")
        .exits(1)
        .says("Its fields are: person, time, page");
}

#[test]
fn without_a_jdk_only_java_cases_fail() {
    let project = Project::new();
    project.job(WORDS).write("jobs/cat.job.yaml", "mapper: cat");
    project.write("specs/a.yaml", "input: a\nexpect_count: 1\ncases: [{name: java, job: it}, {name: other, job: cat}]");
    let without = |command| Run::of(project.command(&[command]).env("JAVA_HOME", project.path("jobs")));
    without("test").exits(1).says("needs a JDK").says("1 passed, 1 failed");
    without("check").exits(0);
}

#[test]
fn a_changed_source_is_compiled_again_whatever_its_time() {
    let project = Project::new();
    project.write("jobs/it.job.yaml", "java: ../src\nmapper: Constant\n");
    let write = |value: &str| {
        let mapper = format!(
            "import org.apache.hadoop.io.*;\npublic class Constant extends org.apache.hadoop.mapreduce.Mapper<Object, Text, Text, Text> {{\n\
             protected void map(Object k, Text v, Context c) throws java.io.IOException, InterruptedException {{ c.write(v, new Text({value})); }} }}"
        );
        project.write("src/Constant.java", mapper);
        std::fs::File::open(project.path("src/Constant.java")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    };
    write("\"1\"");
    project.check("input: a\nexpect: {a: 1}").exits(0);
    write("\"2\"");
    project.check("input: a\nexpect: {a: 1}").exits(1).says("a: 2");
    write("two");
    project.check("input: a\nexpect: {a: 2}").exits(1).says("src/Constant.java:3: error: cannot find symbol");
    std::fs::rename(project.path("src/Constant.java"), project.path("src/Other.java")).unwrap();
    project
        .write("src/Other.java", "class Other {}")
        .check("input: a\nexpect: {a: 2}")
        .exits(1)
        .says("there is no class `Constant`");
}

#[test]
fn sources_as_people_save_them_compile() {
    let project = Project::new();
    project.write("jobs/it.job.yaml", "java: ../my src\nmapper: Same\n");
    let class = b"public class Same extends org.apache.hadoop.mapreduce.Mapper<Object, Object, Object, Object> {}\r\n";
    let with =
        |start: &[u8]| project.write("my src/Same.java", [start, class].concat()).check("input: a\nexpect: {0: a}");
    with(b"// caf\xe9\r\n").exits(0);
    with(b"\xef\xbb\xbf").exits(0);
    with(b"\xef\xbb\xbf!").exits(1).says("| my src/Same.java:1: error:");
}
