//! Specs and job files: finding them, reading them, and saying what is wrong with them.

mod case_plan;
mod case_settings;
mod catalog;
mod defaults;
mod discover;
mod expectations;
mod expected_files;
mod fields;
mod inputs;
mod job_file;
pub(crate) mod keys;
mod load;
mod matchers;
mod namesakes;
mod project;
mod records;
#[cfg(test)]
mod tests;
mod typed_schedule;
mod uses;
mod valid_case;

pub(crate) use catalog::{Catalog, FoundJob, JobNotFound, Origin};
pub(crate) use defaults::dead_expectations;
pub(crate) use discover::{Target, discover, yaml_stem};
pub(crate) use expectations::Blanks;
pub(crate) use expected_files::{MAIN_OUTPUT, output_of_part};
pub(crate) use inputs::CaseInput;
pub(crate) use keys::{Holds, JobKind, Key};
pub(crate) use load::{Case, Loader};
pub(crate) use project::project_root;
pub(crate) use records::{TypedRecord, entries_of};
pub(crate) use typed_schedule::write_schedule;
pub(crate) use uses::{Purpose, Use, specs_and_job_files, uses_in};
pub(crate) use valid_case::{DEFAULT_NOW, Dimension, ValidCase};
