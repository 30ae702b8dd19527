//! The README's `tests/specs.rs`, here so that it is compiled.

use crate::my_jobs;

fn main() -> std::process::ExitCode {
    mrspec::harness(my_jobs::registry(), "specs/**/*.yaml")
}
