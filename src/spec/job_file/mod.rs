//! `NAME.job.yaml` to a job. Each kind of job has a file here that reads its keys.

mod common_keys;
mod java_keys;
mod mrjob_keys;
mod read;
mod streaming_keys;

pub(crate) use read::{LoadedJob, read_job_file};
