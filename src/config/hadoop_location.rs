//! Where Hadoop is on this machine.

use anyhow::{Result, bail};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub(crate) enum HadoopLocation {
    /// Bare jars, and folders of configuration.
    ClassPath(Vec<PathBuf>),
    /// An installation's `hadoop`.
    Program(PathBuf),
}

impl HadoopLocation {
    /// Its paths are whole, since Hadoop's programs run in a scratch folder.
    pub fn find() -> Result<Option<Self>> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        if let Some(class_path) = variable("MRSPEC_HADOOP_CLASSPATH") {
            let entries = std::env::split_paths(class_path.trim()).filter_map(|entry| std::path::absolute(entry).ok());
            return Ok(Some(Self::ClassPath(entries.collect())));
        }
        let program = match variable("HADOOP_HOME").map(|home| Path::new(&home).join("bin/hadoop")) {
            Some(program) if !program.is_file() => bail!("HADOOP_HOME is set, and there is no `{}`", program.display()),
            Some(program) => Some(program),
            None => find_program("hadoop"),
        };
        Ok(program.map(std::path::absolute).transpose()?.map(Self::Program))
    }
}

/// The first of this name on the `PATH`.
pub(crate) fn find_program(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|program| program.is_file())
}
