//! mrspec against other people's programs, from the packages in requirements.txt.
//!
//! `MRSPEC_TEST_PYTHON` names the interpreter that has them. A missing package fails the tests.

mod delta;
mod formats;
mod mrjob;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value as Json;
use support::{Project, Run, repository};

fn python() -> String {
    let name = std::env::var("MRSPEC_TEST_PYTHON").unwrap_or("python3".into());
    if name.contains('/') { repository().join(name).to_str().unwrap().into() } else { name }
}

/// Runs a script from `oracles/` in the project, and gives the JSON that it prints.
fn ask(project: &Project, oracle: &str, arguments: &[&str]) -> Json {
    let script = repository().join("tests/peers/oracles").join(oracle);
    let run = Run::of(project.program(python()).arg("-B").arg(script).args(arguments));
    serde_json::from_str(&run.exits(0).stdout).unwrap()
}
