//! Hadoop's jars, for a job that does not bring its own.

use super::class_source::files_ending;
use super::maven;
use super::tool::run_tool;
use crate::config::HadoopLocation;
use crate::task::Fault;
use anyhow::Result;
use std::path::PathBuf;
use std::process::Command;

/// An installation's, if there is one, or else Maven's.
pub(super) fn hadoop_jars() -> Result<Vec<PathBuf>> {
    let Some(installed) = HadoopLocation::find()? else { return maven::resolve(include_str!("hadoop.pom.xml")) };
    // Its folders hold its configuration, which would lead to its cluster.
    Ok(class_path_of(&installed)?.into_iter().filter(|entry| entry.is_file()).collect())
}

/// Its jars, and its folders of configuration.
pub(super) fn class_path_of(hadoop: &HadoopLocation) -> Result<Vec<PathBuf>> {
    let entries = match hadoop {
        HadoopLocation::ClassPath(entries) => entries.clone(),
        HadoopLocation::Program(program) => {
            let failed = Fault::setup("`hadoop classpath` failed");
            let printed = run_tool(Command::new(program).arg("classpath"))?.or_else("Hadoop", failed)?.stdout;
            std::env::split_paths(printed.trim().lines().last().unwrap_or_default()).collect()
        }
    };
    let mut class_path = Vec::new();
    for entry in entries {
        match entry.parent().filter(|_| entry.ends_with("*")) {
            Some(folder) => class_path.extend(files_ending(folder, "jar").filter(|jar| jar.parent() == Some(folder))),
            None => class_path.extend(Some(entry).filter(|entry| entry.exists())),
        }
    }
    Ok(class_path)
}
