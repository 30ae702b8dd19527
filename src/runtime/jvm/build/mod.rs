//! From what a job file's `java` names to a class path. Every result is cached under a stamp of all that it came from.

mod adapter;
mod built;
mod cache;
mod class_source;
mod gradle;
mod hadoop_jars;
mod jars;
mod jdk;
mod maven;
mod project;
mod tool;

pub(super) use built::{Built, build};
pub(crate) use class_source::ClassSource;
