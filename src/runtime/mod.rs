//! The kinds of job, a folder for each, and the contracts that they fulfil.

mod codec;
mod contract;
mod driver;
pub(crate) mod jvm;
pub(crate) mod mrjob;
pub(crate) mod rust;
mod step;
pub(crate) mod streaming;

pub(crate) use codec::{Codec, EachPair, RecordSide};
pub(crate) use contract::{HadoopForm, Runtime, TaskCost};
pub(crate) use driver::{
    Cause, Cluster, Driver, DriverOutline, DriverReport, DriverRun, DriverSession, DriverSetup, FinishedJob,
    HadoopFiles, HadoopRun, NoTasks, SubmittedJob,
};
pub(crate) use step::{ConfiguredStep, Step, StepDefinition, settings_for_step};
