//! One of the things that `java` in a job file names.

use crate::support::{expand_glob, is_glob};
use anyhow::{Result, bail, ensure};
use std::path::{Path, PathBuf};

const GRADLE_FILES: [&str; 2] = ["build.gradle", "build.gradle.kts"];

#[derive(Clone)]
pub(crate) enum ClassSource {
    Pom(PathBuf),
    GradleFile(PathBuf),
    /// A folder of `.java` files, or one such file.
    Sources(PathBuf),
    ClassFolder(PathBuf),
    Jar(PathBuf),
}

impl ClassSource {
    /// What a path or glob stands for, relative to `folder`.
    pub fn find(folder: &Path, typed: &str) -> Result<Vec<Self>> {
        let path = folder.join(typed);
        if !is_glob(typed) || path.exists() {
            ensure!(path.exists(), "there is no such file or folder: `{typed}`");
            return Self::at(&path.canonicalize()?);
        }
        // As on Java's own class path, `lib/*` means the jars there.
        let pattern = if typed.ends_with("/*") { format!("{typed}.jar") } else { typed.into() };
        let found = expand_glob(folder, &pattern)?;
        ensure!(!found.is_empty(), "`{typed}` matches no file");
        Ok(found.iter().map(|path| Self::at(&folder.join(path).canonicalize()?)).collect::<Result<Vec<_>>>()?.concat())
    }

    fn at(path: &Path) -> Result<Vec<Self>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let source = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            _ if path.is_dir() => return Self::in_folder(path),
            "xml" => Self::Pom(path.into()),
            "gradle" | "kts" => Self::GradleFile(path.into()),
            "java" => Self::Sources(path.into()),
            "jar" => Self::Jar(path.into()),
            _ => bail!("`{name}` is none of: a pom.xml, a Gradle build file, a folder of sources or classes, a jar"),
        };
        Ok(vec![source])
    }

    fn in_folder(folder: &Path) -> Result<Vec<Self>> {
        let mut build_files = ["pom.xml"].iter().chain(&GRADLE_FILES).map(|name| folder.join(name));
        if let Some(build_file) = build_files.find(|file| file.is_file()) {
            return Self::at(&build_file);
        }
        if files_ending(folder, "java").next().is_some() {
            return Ok(vec![Self::Sources(folder.into())]);
        }
        if files_ending(folder, "class").next().is_some() {
            return Ok(vec![Self::ClassFolder(folder.into())]);
        }
        let jars: Vec<_> = files_ending(folder, "jar").map(Self::Jar).collect();
        ensure!(!jars.is_empty(), "`{}` holds no `.java` file, no class and no jar", folder.display());
        Ok(jars)
    }

    /// The files and folders whose change changes the job.
    pub fn watched(&self) -> Vec<PathBuf> {
        match self {
            Self::Pom(file) | Self::GradleFile(file) => {
                let modules =
                    file.with_file_name("").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
                let sources = modules.chain([file.with_file_name("")]).map(|module| module.join("src"));
                sources.filter(|sources| sources.is_dir()).chain([file.clone()]).collect()
            }
            Self::Sources(path) | Self::ClassFolder(path) | Self::Jar(path) => vec![path.clone()],
        }
    }
}

/// In a fixed order. `root` may be one such file.
pub(super) fn files_ending(root: &Path, ending: &str) -> impl Iterator<Item = PathBuf> {
    files_below(root).filter(move |path| path.extension().is_some_and(|own| own == ending))
}

/// Hidden files, such as an editor's, are left out.
pub(super) fn files_below(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let visible =
        walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    visible.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}
