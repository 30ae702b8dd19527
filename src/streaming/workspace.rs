//! The folder and environment in which a task's program runs.

use super::Program;
use crate::job::{Fault, SideFile, Task, settings};
use crate::support::cleanup::{Scratch, between_spawns};
use anyhow::{Context, Result};
use std::fs;
use std::io::{BufRead, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Holds copies of the shipped files and nothing else, so a task can neither find nor change the user's own.
pub(super) struct Workspace {
    scratch: Scratch,
    pub folder: PathBuf,
}

impl Workspace {
    pub fn new<'a>(files: impl Iterator<Item = &'a SideFile>) -> Result<Self> {
        let scratch = Scratch::new().context("cannot make a scratch folder")?;
        let folder = scratch.path().join("work");
        fs::create_dir(&folder)?;
        for file in files {
            copy_tree(&file.path, &folder.join(&file.name))
                .with_context(|| format!("cannot ship `{}`", file.path.display()))?;
        }
        Ok(Self { scratch, folder })
    }

    /// Where the program is: among the shipped files, and otherwise on the `PATH`.
    fn locate(&self, name: &str) -> Result<PathBuf> {
        let shipped = self.folder.join(name);
        if !shipped.is_file() || Path::new(name).is_absolute() {
            return Ok(if name.contains('/') { shipped } else { name.into() });
        }
        let mut first_line = Vec::new();
        std::io::BufReader::new(fs::File::open(&shipped)?.take(1024)).read_until(b'\n', &mut first_line)?;
        let damage = match first_line.as_slice() {
            [b'#', b'!', .., b'\r', b'\n'] => {
                Some(("has Windows line ends (CRLF), so its `#!` line names no program", "with Unix line ends (LF)"))
            }
            [0xef, 0xbb, 0xbf, b'#', b'!', ..] => {
                Some(("starts with a byte order mark, which hides its `#!` line", "as UTF-8 without one"))
            }
            _ => None,
        };
        if let Some((cause, cure)) = damage {
            let help = format!("Save it {cure}, or name its interpreter in the command, as in `python3 {name}`.");
            return Err(Fault::setup(format!("the script `{name}` {cause}")).help(help).into());
        }
        fs::set_permissions(&shipped, PermissionsExt::from_mode(0o755))?;
        Ok(shipped)
    }

    pub fn command(&self, program: &Program, task: &Task, own_env: &[(String, String)]) -> Result<Command> {
        let mut command = Command::new(self.locate(&program.words[0])?);
        command.args(&program.words[1..]).current_dir(&self.folder).env("PWD", &self.folder);
        let mut own = task.own_settings();
        own.push(("mapreduce.task.output.dir", format!("file:{}", self.scratch.path().join("_temporary").display())));
        for (name, value) in task.run.settings.iter().chain(own.iter().map(|(name, value)| (*name, value.as_str()))) {
            let old = settings::ALIASES
                .iter()
                .filter(|(_, new)| *new == name && name != settings::REDUCERS)
                .map(|(old, _)| *old);
            for name in old.chain([name]) {
                command.env(settings::variable_name(name), value);
            }
        }
        command.env("HADOOP_ROOT_LOGGER", "").envs(own_env.iter().cloned()).env("TMPDIR", self.scratch.path());
        Ok(command)
    }

    /// Takes this folder's random name out of a message, so that a report is the same on every run.
    pub fn anonymize(&self, text: &str) -> String {
        let folder = self.folder.to_string_lossy();
        text.replace(&format!("{folder}/"), "").replace(&*folder, ".")
    }
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let copy: PathBuf = to.components().chain(entry.path().strip_prefix(from)?.components()).collect();
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.file_type().is_file() {
            let _ = fs::remove_file(&copy);
            between_spawns(|| fs::copy(entry.path(), copy))?;
        }
    }
    Ok(())
}
