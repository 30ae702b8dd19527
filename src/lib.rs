//! A declarative YAML test runner for MapReduce jobs.
//!
//! Write a [`Mapper`] and a [`Reducer`], put them together with [`Job::map`], and name the job in a [`Registry`].
//! [`harness`] then runs each YAML spec as a test: once plainly, and again on the other schedules that a cluster
//! may choose.
//!
//! ```no_run
//! use mrspec::{Context, Job, Registry, Result, Sum};
//!
//! fn words(line: &str, out: &mut Context<String, u64>) -> Result<()> {
//!     for word in line.split_ascii_whitespace() {
//!         out.emit(word, &1);
//!     }
//!     Ok(())
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     let jobs = Registry::new().with("word_count", Job::map(words).combine(Sum).reduce(Sum));
//!     mrspec::harness(jobs, "specs/**/*.yaml")
//! }
//! ```
//!
//! With the default feature `cli`, the function `cli` makes a whole `mrspec` program that knows those jobs.

#![warn(missing_docs)]
// Some of the engine serves only the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod cli;
mod compare;
mod engine;
mod explore;
mod hadoop;
mod harness;
mod job;
mod on_hadoop;
mod programmatic;
mod record;
mod report;
mod runner;
mod spec;
mod streaming;
mod support;
mod trial;
mod update;

pub use anyhow::{Error, Result, anyhow, bail, ensure};
#[cfg(feature = "cli")]
pub use cli::cli;
pub use harness::harness;
pub use job::{
    Context, Data, Job, JobBuilder, Lines, Mapped, Mapper, Max, Min, Opt, PairMapper, Random, Reduced, Reducer,
    Registry, Sorted, Sum, Values,
};
pub use programmatic::{CaseResult, run_specs};
pub use record::Descending;
pub use report::Status;
