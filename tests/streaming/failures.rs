//! What a failed task reports, and which failures can satisfy `expect_error`.

use crate::{with_job, with_script};

#[test]
fn a_failed_task_shows_its_command_status_stderr_and_input() {
    let project = with_script("seq 1000 1100 >&2; echo no good >&2; exit 3");
    let run = project.test("{job: it, input: first line, expect: []}");
    run.exits(1).says("sh map.sh").says("exit status 3").says("no good").says("| first line").never_says("| 1000");
    project.test("{job: it, input: a, vary: [], expect_error: no good}").exits(0);
    project.test("{job: it, input: a, expect_error: exit status}").exits(1);
    with_script("kill -9 $$").test("{job: it, input: a, expect: []}").exits(1).says("killed by signal 9");
}

#[test]
fn a_program_that_cannot_start_never_satisfies_expect_error() {
    for (command, script, cause) in [
        ("no-such-program", "", "the program `no-such-program` was not found"),
        ("./absent", "", "was not found"),
        ("python3 absent.py", "", "the script `absent.py` is missing"),
        ("python3 -u absent", "", "the script `absent` is missing"),
        ("python3 -m absent", "", "the script `absent` is missing"),
        ("python3 script|sort", "", "`script|sort` is one plain argument"),
        ("awk -f absent", "", "the script `absent` is missing"),
        ("sh absent", "", "the script `absent` is missing"),
        ("sh script", "no-such-program", "a program it needs is missing"),
        ("script", "#!/bin/sh\r\ncat\r\n", "Windows line ends (CRLF)"),
        ("./script", "\u{feff}#!/bin/sh\ncat", "byte order mark"),
        ("script", "cat", "needs a `#!` line"),
        ("script", "#!/no/such/interpreter\n", "the program that its `#!` line names is missing"),
        ("script", "#!/usr/bin/env no-such-program\n", "a program it needs is missing"),
        ("python3 script", "raise ValueError('bad record'", "cannot be loaded"),
        ("python3 script", "import forgotten_helper", "only the files that are shipped"),
        ("awk -f script", "{ print ) }", "cannot be loaded"),
        ("sh script", "if then", "cannot be loaded"),
    ] {
        let project = with_job(&format!("mapper: {command}"));
        project.write("jobs/script", script).expect_any_error().exits(1).says(cause);
    }
    with_job("{mapper: cat, reducer: no-such-program}").expect_any_error().exits(1).says("was not found");
}

#[test]
fn a_script_that_is_missing_fails_even_where_exit_statuses_are_ignored() {
    let project = with_job("{mapper: python3 absent.py, config: {stream.non.zero.exit.is.failure: false}}");
    project.test("{job: it, input: a, expect: []}").exits(1).says("the script `absent.py` is missing");
}

#[test]
fn source_code_in_a_traceback_is_not_the_jobs_message() {
    let (project, spec) =
        (with_job("mapper: python3 map.py"), "{job: it, input: a, vary: [], expect_error: bad record}");
    project.write("jobs/map.py", "raise ValueErorr('bad record')").test(spec).exits(1).says("NameError");
    project.write("jobs/map.py", "raise ValueError('bad record')").test(spec).exits(0);
}

#[test]
fn a_syntax_error_in_the_input_is_the_jobs_own_failure() {
    let project = with_job("mapper: python3 map.py");
    project.write("jobs/map.py", "import ast\nast.literal_eval(input() + ' b')");
    project.test("{job: it, input: a, vary: [], expect_error: invalid syntax}").exits(0);
}

#[test]
fn a_setting_too_long_for_the_environment_is_explained() {
    let spec = format!("{{job: it, input: a, expect: [], config: {{long: {}}}}}", "x".repeat(3 << 20));
    with_script("").test(&spec).exits(1).says("in a side file");
}
