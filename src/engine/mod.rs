//! The one engine: split, map, combine, partition, sort, group, reduce. It knows nothing of specs.

mod driven;
mod error;
mod execute;
mod execution;
mod memory_output;
mod output_folder;
mod plan;
mod schedule;
pub(crate) mod shuffle;
mod splits;
mod step_execution;
mod task_batch;
mod trace;

pub(crate) use driven::Driven;
pub(crate) use error::{FailurePoint, InputLine, JobError};
pub(crate) use execute::{RunSetup, execute};
pub(crate) use execution::{Execution, Observe};
pub(crate) use memory_output::MemoryOutput;
pub(crate) use output_folder::OutputFolder;
pub(crate) use plan::{Plan, PlannedStep};
pub(crate) use schedule::{Combine, Order, Schedule, Splits};
pub(crate) use splits::most_splits;
pub(crate) use trace::{StepFacts, StepTrace, TaskTrace};
