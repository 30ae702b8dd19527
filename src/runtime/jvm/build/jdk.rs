//! The JDK on this machine, and its compiler.

use super::cache::Stamp;
use super::tool::{ToolOutput, run_tool};
use crate::config::find_program;
use crate::support::{Scratch, read_text};
use crate::task::Fault;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone)]
pub(in crate::runtime::jvm) struct Jdk {
    bin: PathBuf,
}

pub(super) struct Compilation<'a> {
    pub sources: &'a [PathBuf],
    pub class_path: &'a [PathBuf],
    pub encoding: &'a str,
    pub runs_annotation_processors: bool,
}

impl Jdk {
    pub fn find() -> Result<Self> {
        let home = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        let javac = home.as_ref().map_or_else(|| find_program("javac"), |home| Some(Path::new(home).join("bin/javac")));
        if let Some(javac) = javac.and_then(|javac| javac.canonicalize().ok()) {
            return Ok(Self { bin: javac.with_file_name("") });
        }
        let message = match home {
            Some(home) => format!("it needs a JDK, and JAVA_HOME is `{}`, which has no `bin/javac`", home.display()),
            None => "it needs a JDK, and there is no `javac` on the PATH".into(),
        };
        Err(Fault::setup(message)
            .help("Install a JDK, such as OpenJDK 17. Put its `bin` on the PATH, or set JAVA_HOME.")
            .into())
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.bin.join(name)
    }

    pub(super) fn home(&self) -> &Path {
        self.bin.parent().unwrap_or(&self.bin)
    }

    pub(super) fn stamp(&self) -> Stamp {
        Stamp::default().times(&[self.program("javac"), self.bin.with_file_name("release")])
    }

    /// `classes` is an empty folder.
    pub(super) fn compile(&self, compilation: &Compilation, classes: &Path) -> Result<ToolOutput> {
        let class_path = std::env::join_paths(compilation.class_path)?.to_string_lossy().into_owned();
        // Linking a concatenation anew for each task would cost more than the task.
        let mut words: Vec<String> = [
            "-g",
            "-nowarn",
            "-Xlint:none",
            "-XDstringConcat=inline",
            "-encoding",
            compilation.encoding,
            "-cp",
            &class_path,
        ]
        .map(Into::into)
        .into();
        match compilation.runs_annotation_processors {
            true => words.extend(["-processorpath".into(), class_path]),
            false => words.push("-proc:none".into()),
        }
        let scratch = Scratch::new()?;
        for file in compilation.sources {
            let readable = if compilation.encoding.eq_ignore_ascii_case("UTF-8") {
                as_plain_utf8(file, scratch.path())?
            } else {
                file.clone()
            };
            words.push(readable.to_string_lossy().into_owned());
        }
        let quoted = |word: &String| format!("\"{}\"\n", word.replace('\\', "\\\\").replace('"', "\\\""));
        let list = scratch.path().join("arguments");
        std::fs::write(&list, words.iter().map(quoted).collect::<String>())?;
        let mut javac = Command::new(self.program("javac"));
        javac.args([
            "-J-XX:TieredStopAtLevel=1",
            "-J-XX:+UseSerialGC",
            "-J-XX:-UsePerfData",
            "-J-Dfile.encoding=UTF-8",
        ]);
        let output =
            run_tool(javac.env("LC_ALL", "C.UTF-8").arg("-d").arg(classes).arg(format!("@{}", list.display())))?;
        Ok(ToolOutput { stderr: output.stderr.replace(&*scratch.path().to_string_lossy(), ""), ..output })
    }
}

/// The file, or a copy at the same path below `scratch`. Editors and Maven take a byte order mark, and comments in
/// another encoding, and javac alone does not.
fn as_plain_utf8(file: &Path, scratch: &Path) -> Result<PathBuf> {
    let decoded = read_text(&std::fs::read(file)?);
    if decoded.is_valid && decoded.marked.is_none() {
        return Ok(file.into());
    }
    let copy = scratch.join(file.strip_prefix("/")?);
    std::fs::create_dir_all(copy.with_file_name(""))?;
    std::fs::write(&copy, decoded.text)?;
    Ok(copy)
}
