//! What is to be compiled, and against what, whichever tool has said so.

use super::cache::{Stamp, cached};
use super::class_source::files_below;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const LISTING: &str = "project.json";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Project {
    /// Folders of `.java` files, or such files.
    pub sources: Vec<PathBuf>,
    /// Folders of files that the classes can load.
    pub resources: Vec<PathBuf>,
    pub class_folders: Vec<PathBuf>,
    pub jars: Vec<PathBuf>,
    pub encoding: Option<String>,
}

impl Project {
    pub fn absorb(&mut self, other: Self) {
        let Self { sources, resources, class_folders, jars, encoding } = other;
        for (own, more) in [
            (&mut self.sources, sources),
            (&mut self.resources, resources),
            (&mut self.class_folders, class_folders),
            (&mut self.jars, jars),
        ] {
            for path in more {
                if !own.contains(&path) {
                    own.push(path);
                }
            }
        }
        self.encoding = self.encoding.take().or(encoding);
    }

    /// In Maven's layout, tests are left out.
    pub fn of_sources(folder: &Path) -> Self {
        let main = ["main", "src/main", "."]
            .iter()
            .map(|main| folder.join(main))
            .find(|main| main.join("java").is_dir() && main.canonicalize().is_ok_and(|main| main.ends_with("main")));
        match main {
            Some(main) => {
                Self { sources: vec![main.join("java")], resources: vec![main.join("resources")], ..Self::default() }
            }
            None => Self {
                sources: vec![folder.into()],
                resources: Vec::from_iter(folder.is_dir().then(|| folder.into())),
                ..Self::default()
            },
        }
    }

    /// What a build tool says, from the cache if none of the build's own files has changed below `root`.
    ///
    /// `ask` may put files into the folder that it is given, and names them relative to that.
    pub fn as_tool_says(
        tool: &str,
        build_file: &Path,
        root: &Path,
        ask: impl FnOnce(&Path) -> Result<Self>,
    ) -> Result<Self> {
        let stamp = Stamp::default().add(build_file).contents(&build_inputs(root)).contents([&build_file.to_owned()]);
        let read = |entry: &Path| -> Result<Self> { Ok(serde_json::from_slice(&std::fs::read(entry.join(LISTING))?)?) };
        let has_its_jars = |entry: &Path| read(entry).is_ok_and(|project| project.jars.iter().all(|jar| jar.exists()));
        let entry = cached(tool, &stamp, has_its_jars, |entry| {
            Ok(std::fs::write(entry.join(LISTING), serde_json::to_vec(&ask(entry)?)?)?)
        })?;
        let mut project = read(&entry)?;
        for path in project.sources.iter_mut().chain(&mut project.resources) {
            *path = entry.join(&path);
        }
        Ok(project)
    }
}

/// The build's own files, and all that it could make sources or resources from.
fn build_inputs(root: &Path) -> Vec<PathBuf> {
    let is_built = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0
            && (name.starts_with('.') && name != ".mvn" || ["target", "build", "node_modules"].contains(&&*name))
    };
    let mut walk = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    let mut inputs = Vec::new();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        let name = entry.file_name().to_string_lossy();
        if !entry.file_type().is_dir() {
            let endings = ["pom.xml", ".gradle", ".gradle.kts", "gradle.properties", ".versions.toml", "maven.config"];
            inputs.extend(endings.iter().any(|ending| name.ends_with(ending)).then(|| entry.path().to_owned()));
        } else if is_built(&entry) {
            walk.skip_current_dir();
        } else if entry.path().ends_with("src/main") {
            inputs.extend(
                files_below(entry.path()).filter(|file| file.extension().is_none_or(|ending| ending != "java")),
            );
            walk.skip_current_dir();
        }
    }
    inputs
}

/// Copies the files that `keep` chooses, so that they outlive the tool's `clean`. Gives `name`.
pub(super) fn keep_copies(from: &Path, entry: &Path, name: String, keep: impl Fn(&Path) -> bool) -> Result<PathBuf> {
    for file in files_below(from).filter(|file| keep(file)) {
        let copy = entry.join(&name).join(file.strip_prefix(from)?);
        std::fs::create_dir_all(copy.with_file_name(""))?;
        std::fs::copy(file, copy)?;
    }
    Ok(name.into())
}
