//! A running task: what it knows, how records reach it and leave it, and what it reports.

mod counters;
mod fault;
mod monitor;
mod outline;
mod output;
mod panics;
mod random;
mod report;
mod results;
mod run_context;
mod running;
mod shipped;
mod stage;
mod streams;
mod usage;

pub(crate) use counters::{Counter, CounterLimits, Counters, RecordCount};
pub(crate) use fault::{Detail, Fault, FaultKind};
pub(crate) use monitor::{Cursor, Moment, Monitor, TaskPosition};
pub(crate) use outline::{InputKind, StepOutline};
pub(crate) use output::TaskOutput;
pub(crate) use panics::{guarded, stop};
pub use random::Random;
pub(crate) use report::TaskReport;
pub(crate) use results::Remembered;
pub(crate) use run_context::{RunContext, RunPurpose};
pub(crate) use running::{MapSource, SplitPlace, StepRun, Task};
pub(crate) use stage::Stage;
pub(crate) use streams::{Destination, Groups, InputRecord, InputRecords, PartName, Sink};
pub(crate) use usage::UsageMeter;
