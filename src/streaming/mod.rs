//! Hadoop Streaming: programs in any language as tasks, over a protocol of lines.

mod aggregate;
mod child;
mod command;
mod failure;
mod key_fields;
mod mrjob;
mod protocol;
mod step;
#[cfg(test)]
mod tests;
mod workspace;

pub(crate) use command::Program;
pub(crate) use mrjob::Mrjob;
pub(crate) use step::{Commands, Reduce, StreamingStep};
