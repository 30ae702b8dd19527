//! Input files, found and opened as Hadoop does.

use crate::job::{Fault, Limit, Limits, Settings, settings};
use crate::record::Records;
use crate::support::{expand_glob, is_glob};
use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const IGNORE_FOLDERS: &str = "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs";

#[derive(Clone, Debug)]
pub(crate) struct InputFile {
    /// As the user knows it.
    pub name: Arc<str>,
    pub path: Option<Arc<Path>>,
    pub content: Content,
    pub splittable: bool,
    /// Text from a spec, to which the encoding setting does not apply.
    pub is_utf8: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Disk { length: u64, gzip: bool },
    Bytes(Arc<Vec<u8>>),
    Records(Arc<Records>),
}

impl InputFile {
    pub fn text(name: &str, text: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            path: None,
            content: Content::Bytes(Arc::new(text.into())),
            splittable: true,
            is_utf8: true,
        }
    }

    pub fn records(name: &str, records: Records) -> Self {
        Self {
            name: name.into(),
            path: None,
            content: Content::Records(Arc::new(records)),
            splittable: true,
            is_utf8: true,
        }
    }

    pub fn on_disk(name: &Path, path: PathBuf) -> Result<Self> {
        let metadata = path.metadata().with_context(|| format!("cannot read `{}`", name.display()))?;
        ensure!(metadata.is_file(), "`{}` is not an ordinary file", name.display());
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        // Hadoop would unpack these, so reading their bytes as lines would give another result.
        let packed = ["bz2", "deflate", "lz4", "snappy", "zst"].iter().any(|known| ending == *known);
        ensure!(
            !packed,
            "`{}` is compressed in a way that only `--engine hadoop` reads; use gzip or plain text",
            name.display()
        );
        let content = Content::Disk { length: metadata.len(), gzip: ending == "gz" };
        Ok(Self {
            name: name.to_string_lossy().into(),
            path: Some(path.into()),
            content,
            splittable: ending != "gz",
            is_utf8: false,
        })
    }

    pub fn len(&self) -> u64 {
        match &self.content {
            Content::Disk { length, .. } => *length,
            _ => self.in_memory().unwrap_or_default().len() as u64,
        }
    }

    pub fn in_memory(&self) -> Option<&[u8]> {
        match &self.content {
            Content::Disk { .. } => None,
            Content::Bytes(bytes) => Some(bytes),
            Content::Records(records) => Some(records.bytes()),
        }
    }

    pub fn as_records(&self) -> Option<&Records> {
        match &self.content {
            Content::Records(records) => Some(records),
            _ => None,
        }
    }

    /// The same file with other bytes.
    pub fn holding(&self, bytes: Vec<u8>) -> Self {
        let content = match self.content {
            Content::Records(_) => Content::Records(Arc::new(Records::from_bytes(bytes))),
            _ => Content::Bytes(Arc::new(bytes)),
        };
        Self { content, ..self.clone() }
    }

    pub(super) fn open(&self, offset: u64) -> std::io::Result<Box<dyn Read>> {
        let mut file = File::open(self.path.as_deref().unwrap_or(Path::new("")))?;
        if let Content::Disk { gzip: true, .. } = self.content {
            return Ok(Box::new(flate2::read::MultiGzDecoder::new(file)));
        }
        file.seek(SeekFrom::Start(offset))?;
        Ok(Box::new(file))
    }

    pub(super) fn unreadable(&self, error: std::io::Error) -> Fault {
        let how = if matches!(self.content, Content::Disk { gzip: true, .. }) { " as gzip" } else { "" };
        Fault::setup(format!("cannot read `{}`{how}: {error}", self.name))
    }

    /// The file held in memory, if with `held` bytes already there it is within the limit.
    pub fn load(&self, held: u64, limits: &Limits) -> Result<Self> {
        let Content::Disk { length, .. } = self.content else { return Ok(self.clone()) };
        limits.check(Limit::Memory, (held + length) as usize)?;
        let mut bytes = Vec::with_capacity(length as usize);
        let room = (limits.get(Limit::Memory) as u64 - held).saturating_add(1);
        self.open(0)
            .and_then(|file| file.take(room).read_to_end(&mut bytes))
            .map_err(|error| self.unreadable(error))?;
        limits.check(Limit::Memory, held as usize + bytes.len())?;
        Ok(self.holding(bytes))
    }

    /// The file as UTF-8, from an encoding such as UTF-16 in which a line's end is not one byte.
    pub(super) fn transcoded(&self, encoding: &'static Encoding, limits: &Limits) -> Result<Self> {
        if self.is_utf8 {
            return Ok(self.clone());
        }
        let file = self.load(0, limits)?;
        let (text, _, damaged) = encoding.decode(file.in_memory().unwrap_or_default());
        if damaged {
            let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
            bail!(Fault::setup(format!(
                "line {line} of `{}` is not valid {}, which `{}` names",
                self.name,
                encoding.name(),
                settings::ENCODING
            )));
        }
        Ok(Self { is_utf8: true, ..file.holding(text.into_owned().into()) })
    }
}

/// Hadoop never reads a file or folder with such a name.
pub(crate) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]))
}

/// The files that a path, folder or glob stands for, relative to `base`.
pub(crate) fn list_inputs(base: &Path, pattern: &str, settings: &Settings) -> Result<Vec<InputFile>> {
    let recursive = settings.parse(settings::RECURSIVE)?.unwrap_or(false);
    let ignore_folders = settings.parse(IGNORE_FOLDERS)?.unwrap_or(false);
    let mut found = expand_glob(base, pattern)?;
    match found.first() {
        None if is_glob(pattern) => bail!("`{pattern}` matches no file"),
        None => bail!("there is no such file or folder: `{pattern}`"),
        Some(first) if found.iter().all(|path| is_hidden(path)) => {
            let cure = if base.join(first).is_dir() {
                format!("Name the files in it: `{}/*`", first.display())
            } else {
                "Rename it".into()
            };
            bail!("Hadoop skips `{}`, as it does every name that starts with `_` or `.`. {cure}", first.display())
        }
        _ => found.retain(|path| !is_hidden(path)),
    }
    let mut files = Vec::new();
    for name in found {
        let root = base.join(&name);
        let walk = walkdir::WalkDir::new(&root).follow_links(true).sort_by_file_name().max_depth(if recursive {
            usize::MAX
        } else {
            1
        });
        for entry in walk.into_iter().filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
            let entry = entry?;
            let inner: PathBuf = name.components().chain(entry.path().strip_prefix(&root)?.components()).collect();
            if !entry.file_type().is_dir() {
                files.push(InputFile::on_disk(inner.strip_prefix(".").unwrap_or(&inner), entry.into_path())?);
            } else if entry.depth() > 0 && !recursive && !ignore_folders {
                bail!(
                    "`{}` is a folder inside an input folder, which fails on Hadoop. To read it too, set `{}` to true",
                    inner.display(),
                    settings::RECURSIVE
                );
            }
        }
    }
    Ok(files)
}
