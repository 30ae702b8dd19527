//! Java jobs. The job's classes run in a *worker*: a JVM that holds the small *adapter* in `adapter/`.
//!
//! Every Java job is a driver. For a job file that only names classes, the adapter is its driver.
//!
//! The words of this module:
//! - The *playground* is the scratch folder that plays every file system.
//! - A *rehearsal* is a run of the driver whose jobs are only noted.
//! - A job runs *directly* if its input and output pass through pipes, with no driver and no files.
//! - It runs *live* if its driver waits for it, and its files are in the playground.

mod build;
mod causes;
mod driver_call;
mod emitted;
mod feed;
mod java_codec;
mod java_driver;
mod java_job;
mod java_step;
mod key_ranks;
mod launch;
mod layout;
mod link;
mod on_hadoop;
mod playground;
mod protocol;
mod result_files;
mod session;
mod sources;
mod submission;
mod tasks;
mod values;
mod worker;

pub(crate) use build::ClassSource;
pub(crate) use java_driver::JavaDriver;
pub(crate) use java_job::{Entry, INPUT, JavaJob, OUTPUT};
