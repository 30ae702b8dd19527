//! The scratch folder that plays every file system for a driver and its tasks.

use super::layout::{DEFAULT_URI, HOME, Layout, absolute};
use crate::config::SideFile;
use crate::format::InputFile;
use crate::support::Scratch;
use crate::task::RunContext;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

pub(super) struct Playground {
    pub root: String,
    /// If not, it has only the side files.
    pub is_complete: bool,
    /// Each name with its URI.
    pub side_files: Vec<(String, String)>,
    pub side_archives: Vec<(String, String)>,
    _scratch: Option<Scratch>,
}

impl Playground {
    /// One with no folder: nothing can be found below its root, or made there.
    pub fn none() -> Self {
        Self {
            root: "/dev/null".into(),
            is_complete: false,
            side_files: Vec::new(),
            side_archives: Vec::new(),
            _scratch: None,
        }
    }

    /// Of two files with one name, the later is shipped. They lie in the home folder.
    pub fn with_side_files<'a>(files: impl Iterator<Item = &'a SideFile>, context: &RunContext) -> Result<Self> {
        let scratch = Scratch::new().context("cannot make a scratch folder")?;
        let root = scratch.path().canonicalize()?.join("files").to_string_lossy().into_owned();
        let mut playground = Self { root, _scratch: Some(scratch), ..Self::none() };
        fs::create_dir_all(playground.locate(HOME))?;
        for (name, file) in files.map(|file| (&file.name, file)).collect::<BTreeMap<_, _>>() {
            let copy = context.copies.target(file).with_context(|| format!("cannot ship `{}`", file.path.display()))?;
            symlink(copy, playground.locate(name))?;
            let list = if file.archive.is_some() { &mut playground.side_archives } else { &mut playground.side_files };
            list.push((name.clone(), format!("{DEFAULT_URI}{HOME}/{name}")));
        }
        Ok(playground)
    }

    /// Adds the input. Files on the disk are linked, and not copied.
    pub fn completed(mut self, layout: &Layout, inputs: &[InputFile]) -> Result<Self> {
        fs::create_dir_all(self.locate(&layout.input_folder))?;
        for (file, path) in inputs.iter().zip(&layout.paths) {
            self.place(file, path).with_context(|| format!("cannot put `{}` at `{path}` for the driver", file.name))?;
        }
        // A driver that has a side file's path built in finds it at the root too, unless that is its input.
        for (name, _) in self.side_files.iter().chain(&self.side_archives).filter(|_| layout.input_folder != "/") {
            let at_root = self.locate(&format!("/{name}"));
            if !at_root.exists() {
                symlink(self.locate(name).read_link()?, at_root)?;
            }
        }
        self.is_complete = true;
        Ok(self)
    }

    fn place(&self, file: &InputFile, path: &str) -> Result<()> {
        let place = self.locate(path);
        fs::create_dir_all(place.with_file_name(""))?;
        match (file.in_memory(), &file.path) {
            (None, Some(original)) => symlink(std::path::absolute(original)?, place)?,
            // Records reach their job through the pipe.
            _ if file.as_records().is_some() => _ = fs::File::create_new(place)?,
            (bytes, _) => file.write_packed(bytes.unwrap_or_default(), fs::File::create_new(place)?)?,
        }
        Ok(())
    }

    /// Where a played path is on this machine.
    pub fn locate(&self, path: &str) -> PathBuf {
        format!("{}{}", self.root, absolute(path)).into()
    }
}
