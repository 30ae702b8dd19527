//! The stock `mrspec` program, with the demonstration jobs.

#[path = "../jobs/mod.rs"]
mod jobs;

fn main() -> std::process::ExitCode {
    mrspec::cli(jobs::registry().as_demonstrations())
}
