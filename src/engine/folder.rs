//! An output folder of part files, which appears whole or not at all.

use super::Plan;
use crate::job::{Destination, Fault, PartName, Sink, Stage, Tasks, settings};
use crate::support::cleanup::Scratch;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

const BLOCK: usize = 256 << 10;

pub(crate) struct Folder<'a> {
    plan: &'a Plan,
    destination: PathBuf,
    scratch: Scratch,
}

impl<'a> Folder<'a> {
    pub fn create(plan: &'a Plan, destination: &Path) -> Result<Self> {
        let shown = destination.display();
        let destination = resolved(destination).with_context(|| format!("cannot create the output `{shown}`"))?;
        ensure!(
            destination.symlink_metadata().is_err(),
            "the output `{shown}` already exists; remove it or name another"
        );
        // Beside its final place, since only a move within one file system is a single step.
        let nearby = destination.ancestors().find(|folder| folder.exists()).unwrap_or(&destination);
        let scratch =
            Scratch::inside(nearby, ".mrspec-").with_context(|| format!("cannot create the output `{shown}`"))?;
        Ok(Self { plan, destination, scratch })
    }

    pub fn publish(self) -> Result<()> {
        let Self { destination, scratch, .. } = self;
        let published = File::create(scratch.path().join("_SUCCESS"))
            .and_then(|_| destination.parent().map_or(Ok(()), fs::create_dir_all));
        published
            .and_then(|()| scratch.publish(&destination))
            .with_context(|| format!("cannot create the output `{}`", destination.display()))
    }

    fn file_name(&self, part: &PartName) -> String {
        let PartName { output, step, stage, number } = part;
        let base = output.as_deref().unwrap_or("part");
        let kind = if *stage == Stage::Map { 'm' } else { 'r' };
        match () {
            () if self.plan.spawns() => format!("{base}-{number:05}"),
            () if *step == self.plan.last().number => format!("{base}-{kind}-{number:05}"),
            () => format!("{base}-step{}-{kind}-{number:05}", step + 1),
        }
    }
}

impl Destination for Folder<'_> {
    fn open(&self, part: PartName) -> Result<Box<dyn Sink + '_>> {
        let file = File::create_new(self.scratch.path().join(self.file_name(&part))).map_err(unwritable)?;
        let step = self.plan.last();
        let separator = step.settings.separator(settings::OUTPUT_SEPARATOR).as_bytes();
        Ok(Box::new(PartFile { tasks: &*step.tasks, separator, pending: Vec::new(), file }))
    }
}

/// The whole path, with no slash at its end and no detour through a folder that does not exist.
fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    let mut whole = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == Component::ParentDir && !whole.exists() {
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    Ok(whole)
}

fn unwritable(error: std::io::Error) -> Fault {
    Fault::setup(format!("cannot write the output: {error}"))
}

struct PartFile<'a> {
    tasks: &'a dyn Tasks,
    separator: &'a [u8],
    pending: Vec<u8>,
    file: File,
}

impl Sink for PartFile<'_> {
    fn put(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.tasks.write_line(key, value, self.separator, &mut self.pending)?;
        if self.pending.len() >= BLOCK { self.finish() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        self.file.write_all(&self.pending).map_err(unwritable)?;
        self.pending.clear();
        Ok(())
    }
}
