//! The distributed cache on this machine: side files, and archives unpacked within bounds.

use super::options::{GenericOptions, Shipped};
use crate::job::{Limit, Limits, SideFile};
use crate::support::cleanup::Scratch;
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

/// What an entry counts for besides its bytes, so that very many empty ones meet the limit too.
const ENTRY_COST: usize = 8 << 10;

#[derive(Clone)]
pub(crate) enum SideInput {
    Text(String, String),
    File(Shipped),
    Archive(Shipped),
    Jar(Shipped),
}

impl SideInput {
    /// Puts the files where tasks on this machine can open them.
    pub fn localize<'a>(mut all: impl Iterator<Item = &'a Self>, limits: &Limits) -> Result<Cache> {
        let mut cache = Cache::default();
        all.try_for_each(|side| match side {
            Self::Text(name, text) => cache.add_text(name, text),
            Self::File(file) => cache.add_file(file),
            Self::Archive(archive) => cache.add_archive(archive, limits),
            Self::Jar(_) => Ok(()),
        })?;
        Ok(cache)
    }

    pub fn from_options(options: &GenericOptions) -> Vec<Self> {
        let kinds: [(_, fn(_) -> _); 3] =
            [(&options.files, Self::File), (&options.archives, Self::Archive), (&options.libjars, Self::Jar)];
        kinds.into_iter().flat_map(|(files, kind)| files.iter().cloned().map(kind)).collect()
    }
}

/// Side files, some of which live only as long as this does.
#[derive(Default)]
pub(crate) struct Cache {
    pub files: Vec<SideFile>,
    scratch: Option<Scratch>,
    unpacked: usize,
}

impl Cache {
    fn place(&mut self, name: &str) -> Result<PathBuf> {
        let scratch = match &self.scratch {
            Some(scratch) => scratch,
            None => self.scratch.insert(Scratch::new()?),
        };
        Ok(scratch.path().join(inside(Path::new(name))?))
    }

    fn add(&mut self, file: SideFile) -> Result<()> {
        match self.files.iter().find(|other| other.name == file.name) {
            Some(other) => ensure!(
                other.path == file.path,
                "two side files are named `{}`; rename one with `path#name`",
                file.name
            ),
            None => self.files.push(file),
        }
        Ok(())
    }

    pub fn add_file(&mut self, file: &Shipped) -> Result<()> {
        ensure!(
            !file.is_remote(),
            "`{}` is on a remote file system, which only `--engine hadoop` reads",
            file.path.display()
        );
        self.add(SideFile { name: file.name.clone(), path: file.path.clone() })
    }

    /// `name` may have folders in it.
    pub fn add_text(&mut self, name: &str, text: &str) -> Result<()> {
        let path = self.place(name)?;
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write the side file `{name}`"))?;
        let top = inside(Path::new(name))?.iter().next().unwrap_or_default().to_string_lossy().into_owned();
        let path = self.place(&top)?;
        self.add(SideFile { name: top, path })
    }

    pub fn add_archive(&mut self, archive: &Shipped, limits: &Limits) -> Result<()> {
        if archive.is_remote() {
            return self.add_file(archive);
        }
        let folder = self.place(&archive.name)?;
        self.unpack(&archive.path, &folder, limits)
            .with_context(|| format!("cannot unpack the archive `{}`", archive.path.display()))?;
        self.add(SideFile { name: archive.name.clone(), path: folder })
    }

    fn unpack(&mut self, archive: &Path, folder: &Path, limits: &Limits) -> Result<()> {
        fs::create_dir(folder)?;
        let (file, name) = (File::open(archive)?, archive.to_string_lossy().to_lowercase());
        let mut write = |path: &Path, content: Option<&mut dyn Read>, mode: u32| -> Result<()> {
            let path = folder.join(inside(path)?);
            self.unpacked += ENTRY_COST;
            limits.check(Limit::Archive, self.unpacked)?;
            let Some(content) = content else { return Ok(fs::create_dir_all(path)?) };
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let room = (limits.get(Limit::Archive) - self.unpacked).saturating_add(1);
            self.unpacked += std::io::copy(&mut content.take(room as u64), &mut File::create(&path)?)? as usize;
            fs::set_permissions(&path, PermissionsExt::from_mode(mode & 0o755 | 0o644))?;
            limits.check(Limit::Archive, self.unpacked)
        };
        if name.ends_with(".zip") || name.ends_with(".jar") {
            let mut zip = zip::ZipArchive::new(file)?;
            for index in 0..zip.len() {
                let mut entry = zip.by_index(index)?;
                let (path, mode) = (PathBuf::from(&*entry.name()?), entry.unix_mode().unwrap_or(0));
                ensure!(
                    !entry.is_symlink(),
                    "`{}` is a link, which could lead outside the archive's folder",
                    path.display()
                );
                write(&path, if entry.is_dir() { None } else { Some(&mut entry) }, mode)?;
            }
            return Ok(());
        }
        let stream: Box<dyn Read> = match () {
            () if name.ends_with(".tar.gz") || name.ends_with(".tgz") => {
                Box::new(flate2::read::MultiGzDecoder::new(file))
            }
            () if name.ends_with(".tar") => Box::new(file),
            () => bail!("its name must end in .zip, .jar, .tar, .tar.gz or .tgz"),
        };
        // The bound on the stream also covers headers, which the tar reader holds in memory.
        let mut stream = stream.take((limits.get(Limit::Archive) as u64).saturating_add(1 << 20));
        for entry in tar::Archive::new(&mut stream).entries()? {
            let mut entry = entry?;
            let (path, mode, kind) = (entry.path()?.into_owned(), entry.header().mode()?, entry.header().entry_type());
            if !kind.is_pax_global_extensions() {
                ensure!(
                    kind.is_dir() || kind.is_file(),
                    "`{}` is a link or device, which could lead outside the archive's folder",
                    path.display()
                );
                write(&path, if kind.is_dir() { None } else { Some(&mut entry) }, mode)?;
            }
        }
        // Gzip's checksum comes after the last entry.
        std::io::copy(&mut stream, &mut std::io::sink())?;
        Ok(())
    }
}

/// `path`, if it cannot lead out of the folder that it is joined to.
pub(crate) fn inside(path: &Path) -> Result<PathBuf> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    ensure!(
        parts.clone().all(|part| matches!(part, Component::Normal(_))),
        "`{}` leads outside its folder",
        path.display()
    );
    Ok(parts.collect())
}
