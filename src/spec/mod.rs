//! Specs and job files: finding them, reading them, and saying what is wrong with them.

mod case;
mod catalog;
mod discover;
mod expectations;
mod fields;
mod inputs;
mod job_file;
pub(crate) mod keys;
mod lints;
mod load;
pub(crate) mod records;
mod scan;
mod schedule;
mod source;
mod syntax;
#[cfg(test)]
mod tests;
pub(crate) mod write;
mod yaml;

pub(crate) use case::{Dimension, Given, Test};
pub(crate) use catalog::{Catalog, Found, Missing, Origin};
pub(crate) use discover::{Target, discover, yaml_stem};
pub(crate) use load::{Case, Loader};
pub(crate) use schedule::write_schedule;
pub(crate) use source::{Problem, Source};
pub(crate) use yaml::{Tree, parse};
