//! Real Hadoop as a backend: submitting a job through Hadoop Streaming, and being one of its tasks.

mod client;
mod client_log;
mod deliver;
mod driver_jobs;
mod hadoop_backend;
mod input_paths;
pub(crate) mod rust_task;
mod session;
mod shipping_args;
mod staging;
mod step_files;
mod streaming_args;
mod submit;
mod this_program;
pub(crate) mod wire;

pub(crate) use hadoop_backend::Hadoop;
