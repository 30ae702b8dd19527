//! `mrspec init`.

use super::command_context::CommandContext;
use super::schema;
use crate::report::{Doc, Role};
use crate::support::{shell_words, usage};
use anyhow::{Context, Result, ensure};
use clap::Args;
use std::io::Write;
use std::path::{Path, PathBuf};

const STARTER_JOB: &str = "count_words";

struct StarterFile {
    /// Relative to the new project's folder.
    path: &'static str,
    content: String,
}

impl StarterFile {
    fn new(path: &'static str, content: impl Into<String>) -> Self {
        Self { path, content: content.into() }
    }
}

#[derive(Args)]
pub(super) struct Init {
    /// Where to make it
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Make a Rust crate, which depends on mrspec at this path or git URL
    #[arg(long, value_name = "SOURCE")]
    rust: Option<String>,
    /// Make a Maven project with a Java job
    #[arg(long, conflicts_with = "rust")]
    java: bool,
}

impl Init {
    pub fn run(self, context: &CommandContext) -> Result<bool> {
        let files = self.files(context)?;
        for file in &files {
            let path = self.folder.join(file.path);
            ensure!(
                path.symlink_metadata().is_err(),
                "`{}` already exists, so nothing was written. Name a new folder: `mrspec init my-project`",
                path.display()
            );
        }
        let mut doc = Doc::default();
        for file in &files {
            create(&self.folder.join(file.path), &file.content, &mut doc)?;
        }
        doc.gap().put(Role::Strong, "Next:");
        if self.folder != Path::new(".") {
            doc.line().put(Role::Plain, format!("  {}", shell_words(["cd", &self.folder.to_string_lossy()])));
        }
        let next = match self.rust {
            Some(_) => "  cargo test",
            None if self.java => "  mrspec test    # or: mvn test",
            None => "  mrspec test",
        };
        doc.line().put(Role::Plain, next);
        context.console.say(&doc);
        Ok(true)
    }

    fn files(&self, context: &CommandContext) -> Result<Vec<StarterFile>> {
        // A new crate has a program of its own, which does not know this one's jobs.
        let mut jobs = if self.rust.is_some() { Vec::new() } else { context.catalog.rust_names() };
        jobs.push(STARTER_JOB.into());
        let mut files = vec![
            StarterFile::new("specs/count_words.yaml", include_str!("starter/count_words.yaml")),
            StarterFile::new(schema::FILE, schema::schema(None, &jobs)),
        ];
        match &self.rust {
            Some(source) => files.extend(rust_files(&self.crate_name()?, source)?),
            None if self.java => files.extend(java_files(&self.crate_name()?.replace('_', "-"))),
            None => files.extend(python_files()),
        }
        Ok(files)
    }

    /// The folder's name with `_jobs` behind, so that it is neither a keyword nor the name of a dependency.
    fn crate_name(&self) -> Result<String> {
        let folder =
            std::path::absolute(&self.folder)?.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let words = folder
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| word.starts_with(char::is_alphabetic) && *word != "jobs");
        Ok(words.chain(["jobs"]).collect::<Vec<_>>().join("_"))
    }
}

fn python_files() -> [StarterFile; 3] {
    [
        StarterFile::new("jobs/count_words/count_words.job.yaml", include_str!("starter/count_words.job.yaml")),
        StarterFile::new("jobs/count_words/mapper.py", include_str!("starter/mapper.py")),
        StarterFile::new("jobs/count_words/reducer.py", include_str!("starter/reducer.py")),
    ]
}

fn java_files(artifact: &str) -> [StarterFile; 3] {
    [
        StarterFile::new("pom.xml", include_str!("starter/pom.xml").replace("NAME", artifact)),
        StarterFile::new("jobs/count_words.job.yaml", include_str!("starter/count_words_java.job.yaml")),
        StarterFile::new("src/main/java/com/example/CountWords.java", include_str!("starter/CountWords.java")),
    ]
}

fn rust_files(crate_name: &str, source: &str) -> Result<[StarterFile; 4]> {
    let manifest =
        include_str!("starter/manifest.toml").replace("NAME", crate_name).replace("SOURCE", &dependency(source)?);
    let main = |call: String| format!("fn main() -> std::process::ExitCode {{\n    mrspec::{call}\n}}\n");
    Ok([
        StarterFile::new("Cargo.toml", manifest),
        StarterFile::new("src/lib.rs", include_str!("starter/lib.rs")),
        StarterFile::new("src/main.rs", main(format!("cli({crate_name}::registry())"))),
        StarterFile::new("tests/specs.rs", main(format!("harness({crate_name}::registry(), \"specs/**/*.yaml\")"))),
    ])
}

/// Where Cargo finds mrspec, as an entry of the manifest.
fn dependency(source: &str) -> Result<String> {
    // A JSON string is a TOML string too.
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    if source.contains("://") {
        return Ok(format!("git = {}", quoted(source)));
    }
    // Cargo does not take git's short form, `git@host:path`.
    if source.starts_with("git@")
        && let Some((host, path)) = source.split_once(':')
    {
        return Ok(format!("git = {}", quoted(&format!("ssh://{host}/{path}"))));
    }
    match Path::new(source).canonicalize() {
        Ok(folder) if folder.join("Cargo.toml").is_file() => {
            Ok(format!("path = {}", quoted(&folder.to_string_lossy())))
        }
        _ => Err(usage(format!("`{source}` is neither a git URL nor a folder that holds mrspec's Cargo.toml"))),
    }
}

/// Writes a new file, and says so in `doc`. It never overwrites one.
pub(super) fn create(path: &Path, content: &str, doc: &mut Doc) -> Result<()> {
    let write = || {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)?;
        }
        std::fs::File::create_new(path)?.write_all(content.as_bytes())
    };
    write().with_context(|| format!("cannot create `{}`", path.display()))?;
    doc.line().put(Role::Passed, "created ").put(Role::Plain, path.strip_prefix(".").unwrap_or(path).to_string_lossy());
    Ok(())
}
