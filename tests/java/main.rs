//! Java jobs. It needs a JDK, Maven and Gradle.
//!
//! `MRSPEC_TEST_HADOOP` names the version of Hadoop. The tests in `once` bring their own, so one run of them will do.

mod bad_input;
mod causes;
mod commands;
mod drivers;
#[path = "../docs/follow.rs"]
mod follow;
mod hadoops_examples;
mod once;
#[path = "../docs/page.rs"]
#[expect(dead_code, reason = "the other tests of the docs use the rest")]
mod page;
mod quirks;
mod setup;
#[path = "../support/mod.rs"]
mod support;
mod whole_project;
