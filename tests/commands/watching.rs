//! `--watch`.

use crate::support::Project;
use crate::support::watcher::Watcher;
use crate::{FAILS, PASSES};
use std::time::Duration;

#[test]
fn a_change_to_a_spec_an_input_or_a_job_starts_a_round() {
    let project = Project::new();
    project.write("jobs/copy.job.yaml", "mapper: cat").write("data/in.txt", "a\t1\n").write("specs/a.yaml", PASSES);
    let watcher = Watcher::start(&project);
    watcher.comes_to_say("1 passed, 0 failed");
    project.write("specs/a.yaml", FAILS);
    watcher.comes_to_say("0 passed, 1 failed");
    project.write("specs/new/b.yaml", "{job: copy, input_files: [../../data/in.txt], expect: {a: 1}, vary: []}");
    watcher.comes_to_say("1 passed, 1 failed");
    project.write("data/in.txt", "b\t1\n");
    watcher.comes_to_say("0 passed, 2 failed");
    project.write("jobs/copy.job.yaml", "mapper: tr b a");
    watcher.comes_to_say("1 passed, 1 failed");
}

#[test]
fn its_own_output_starts_no_round() {
    let project = Project::new();
    let watcher = Watcher::start(project.write("specs/a.yaml", PASSES));
    watcher.comes_to_say("1 passed");
    std::thread::sleep(Duration::from_millis(600));
    assert_eq!(watcher.rounds().len(), 1);
}

#[test]
fn a_change_to_any_file_that_a_case_reads_starts_a_round() {
    let project = Project::new();
    project.write("jobs/j.job.yaml", "{mapper: sh helper.sh, files: [../lib/helper.sh]}");
    project.write("lib/helper.sh", "cat - .side; echo $mark").write("side/.side", "");
    let conf = |mark| format!("<configuration><property name='mark' value='{mark}'/></configuration>");
    project.write("conf/site.xml", conf("m"));
    let files = "input_files: ['../in/*/*.txt'], side_files: [../side/.side], args: -conf ../conf/site.xml";
    project.write("specs/a.yaml", format!("{{job: j, vary: [], {files}, expect: []}}")).write("in/other", "");
    let watcher = Watcher::start(&project);
    watcher.comes_to_say("matches no file");
    for (name, content, shown) in [
        ("in/new/a.txt", "from_input".into(), "from_input"),
        ("side/.side", "from_side_file\n".into(), "from_side_file"),
        ("conf/site.xml", conf("from_conf"), "from_conf"),
        ("lib/helper.sh", "echo from_script".into(), "from_script"),
    ] {
        project.write(name, content);
        watcher.comes_to_say(shown);
    }
}
