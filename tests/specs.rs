//! Every spec in `specs/`, one test a case.

#[path = "../jobs/mod.rs"]
mod jobs;

fn main() -> std::process::ExitCode {
    mrspec::harness(jobs::registry(), "specs/**/*.yaml")
}
