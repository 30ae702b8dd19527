//! Job files: how they are found and read, and which files their tasks get.

use crate::support::Project;
use crate::{with_job, with_script};

const ANY_CASE: &str = "{job: it, input: a, expect: {a: ''}}";

#[test]
fn a_mistake_in_a_job_file_is_named() {
    for (job_file, cause) in [
        ("", "the job file is empty"),
        ("reducer: cat", "has no `mapper`"),
        ("maper: cat", "Did you mean `mapper`"),
        ("mapper:", "mapper"),
        ("mapper: \"''\"", "the command is empty"),
        ("mapper: [cat]", "mapper"),
        ("mapper: cat\nreducer:", "reducer"),
        ("mapper: cat\n---\nmapper: cat", "holds one job"),
        ("mapper: |\n  cat\n  cat", "must be one line"),
        ("mapper: cat\u{a0}-n", "only at plain spaces"),
        ("mapper: cat | sort", "`|` would not be a pipe"),
        ("mapper: cat|sort", "would not be a pipe"),
        ("mapper: cat 2>log", "`2>log` would not be"),
        ("mapper: cat && cat", "`&&` would not be"),
        ("{mapper: cat, reducers: -1}", "reducers"),
        ("{mapper: cat, partitioner: Mine}", "KeyFieldBasedPartitioner"),
        ("{mapper: cat, files: [absent.txt]}", "absent.txt"),
        ("{mapper: cat, files: [it.job.yaml#a, ../specs#a]}", "two files are named `a`"),
        ("{mapper: cat, env: {A: b c}}", "at its first space"),
        ("{mapper: cat, python: python3}", "only for `mrjob`"),
        ("{mapper: cat, steps: [{mapper: cat}]}", "Commands belong inside each step"),
        ("steps: []", "there are no steps"),
        ("steps: [cat]", "cat"),
        ("mapper: com.example.MyMapper", "is a Java class"),
        ("mapper: ${env.MRSPEC_NOT_SET} m.py", "is not set"),
        ("{mapper: cat, archives: [it.job.yaml]}", "must end in .zip"),
        ("mrjob:", "mrjob"),
        ("mrjob: absent.py", "absent.py"),
    ] {
        with_job(job_file).test(ANY_CASE).exits(1).says(cause).says("it.job.yaml");
    }
}

#[test]
fn a_command_is_cut_into_words_with_no_shell() {
    let project = with_job("reducer: NONE\nmapper: printf [%s] a\"b c\"d '|' '' $HOME *");
    assert_eq!(project.output(&[], ""), ["[a][b c][d][|][$HOME][*]\t\n"]);
}

#[test]
fn a_job_is_found_in_the_nearest_jobs_folder() {
    let project = with_job("mapper: 'false'");
    project.write("team/jobs/deep/it.job.yaml", "mapper: cat").write("team/specs/a.yaml", ANY_CASE);
    project.mrspec(&["test", "team/specs"]).exits(0);
    project.mrspec(&["test", "team/specs", "--job-dir", "jobs"]).exits(1);
    project.write("in", "a").mrspec(&["run", "it", "in", "out", "--job-dir", "team/jobs"]).exits(0);
    project.write("team/jobs/it.job.yaml", "mapper: cat").mrspec(&["test", "team/specs"]).exits(1).says("two jobs");
}

#[test]
fn a_job_file_replaces_a_demonstration_job_and_says_so() {
    let project = Project::new();
    project.write("jobs/word_count.job.yaml", "mapper: cat");
    project.test(&ANY_CASE.replace("it", "word_count")).exits(0).says("word_count.job.yaml");
}

#[test]
fn a_demonstration_job_never_stands_in_for_the_projects_own() {
    let spec = "{job: word_count, input: a, expect: {a: 1}}";
    for (name, content) in [
        ("jobs/word_count.yaml", "maper: cat"),
        ("jobs/Word-Count.job.yaml", "mapper: cat"),
        ("jobs/word_count.job", "mapper: cat"),
        ("jobs/word_count/mapper.py", ""),
        ("job/word_count.job.yaml", "mapper: cat"),
        ("specs/word_count.job.yaml", "mapper: cat"),
        ("mr_word_count.py", ""),
        ("src/main/java/com/example/WordCount.java", ""),
        ("src/lib.rs", r#"Registry::new().with("word_count", job())"#),
    ] {
        let project = Project::new();
        project
            .write("Cargo.toml", "")
            .write(name, content)
            .test(spec)
            .exits(1)
            .says("looks like your own job")
            .says(name);
        project.write("in", "a").mrspec(&["run", "word_count", "in", "out"]).exits(2).says(name);
    }
    let project = Project::new();
    project
        .write("specs/word_count.yaml", spec)
        .write("specs/word_count/in.txt", "a")
        .write("jobs/word_count_py/m.py", "");
    project.test(spec).exits(0);
    project.write("jobs/word_count.job.yaml", "mapper: cat").write("specs/jobs/b.yaml", spec);
    project.mrspec(&["test", "specs/jobs"]).exits(1).says("looks like your own job");
}

#[test]
fn each_step_reads_the_one_before() {
    let project = with_job(
        r#"
env: {MARK: x}
reducers: 2
steps:
  - mapper: tr " " "\n"
    reducer: uniq -c
  - mapper: awk '{ print $1 "\t" $2 ENVIRON["MARK"] }'
"#,
    );
    assert_eq!(project.output(&[], "b a b\n"), ["1\tax\n", "2\tbx\n"]);
    project.test("{job: it, step: 2, input: [3 c], expect: {3: cx}}").exits(0);
    project.test("{job: it, step: 1, stage: reduce, input: {a: ['', '']}, expect_count: 1}").exits(0);
}

#[test]
fn a_task_has_only_the_shipped_files() {
    let project = with_job("{mapper: sh bin/map.sh, reducer: NONE, files: ['../data/list.txt#names']}");
    project.write("jobs/bin/map.sh", "ls").write("jobs/forgotten.txt", "").write("data/list.txt", "").write("more", "");
    assert_eq!(project.output(&["-files", "more"], ""), ["bin\t\nmore\t\nnames\t\n"]);
    project.write("jobs/bin/map.sh", "cat forgotten.txt");
    project.test(ANY_CASE).exits(1).says("only the files that are shipped with it (here: names, bin)");
}

#[test]
fn a_task_changes_neither_the_users_files_nor_another_tasks() {
    let project = with_job("{mapper: ./map.sh, reducer: NONE, files: [list]}");
    project
        .write("jobs/map.sh", "#!/bin/sh\ncat list new; rm list; echo changed > list; echo new > new")
        .write("jobs/list", "kept\n");
    let mode = || project.path("jobs/map.sh").metadata().unwrap().permissions();
    let before = mode();
    assert_eq!(project.output(&["-Dmapreduce.job.maps=2"], "a\nb\n"), ["kept\t\n"; 2]);
    assert_eq!((project.read("jobs/list"), mode()), ("kept\n".into(), before));
    assert_eq!(project.list("jobs"), ["it.job.yaml", "list", "map.sh"]);

    project.write("jobs/map.sh", "#!/bin/sh\nchmod +w list; echo changed > list");
    project.run(&[], "a").exits(1).says("changed the shipped file `list`");
    assert_eq!(project.read("jobs/list"), "kept\n");
}

#[test]
fn cases_with_the_same_input_get_their_own_side_files_and_settings() {
    let spec = "
job: it
input: a
vary: []
cases:
  - {name: first, side_files: {list: x}, config: {mark: 1}, expect: {x1: ''}}
  - {name: other file, side_files: {list: y}, config: {mark: 1}, expect: {y1: ''}}
  - {name: other setting, side_files: {list: y}, config: {mark: 2}, expect: {y2: ''}}
";
    with_script("echo $(cat list)$mark").test(spec).exits(0);
}

#[test]
fn a_java_job_file_is_checked_without_java() {
    let project = Project::new();
    project.write("src/A.java", "").write("specs/a.yaml", "job: it\ninput: a\nexpect: []");
    let check = |job: &str| project.write("jobs/it.job.yaml", job).mrspec(&["check"]);
    check("java: ../src\nmapper: A\npartitioner: any.Class\ninputformat: NLineInputFormat").exits(0);
    for (job, words) in [
        ("java: src\nmapper: A", "no such file or folder: `src`"),
        ("java: ../specs/a.yaml\nmapper: A", "is none of: a pom.xml"),
        ("java: ../lib/*\nmapper: A", "matches no file"),
        ("java: []\nmapper: A", "`java` lists nothing"),
        ("java: ../src", "neither a `driver` nor a `mapper`"),
        ("java: ../src\ndriver: A {input}\nreducer: A", "`driver` and `reducer` cannot both be given"),
        ("java: ../src\ndriver: hadoop jar a.jar A {input}", "Leave out `hadoop jar`"),
        ("java: ../src\ndriver: A\u{a0}{input}", "no-break space"),
        ("java: ../src\ndriver: A {INPUT}", "Did you mean `{input}`?"),
        ("java: ../src\ndriver: A {input} {ouptut}/a", "Did you mean `{output}`?"),
        ("java: ../src\ndriver: A", "this job takes no input"),
        ("java: ../src\nmapper: A\ninput_path: /in", "only for a job with a `driver`"),
        ("java: ../src\nmapper: A\npython: python3", "`java` and `python` cannot both be given"),
        ("mapper: cat\nsort_comparator: A", "`sort_comparator` is only for `java`"),
    ] {
        check(job).exits(1).says(words);
    }
}
