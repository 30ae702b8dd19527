//! Input files, found and opened as Hadoop does.

use crate::config::{Limit, Limits, settings};
use crate::record::Records;
use crate::support::{Compression, Packer};
use crate::task::Fault;
use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The file name that a job sees for input that stands in the spec itself.
const INLINE_NAME: &str = "input";

#[derive(Clone, Debug)]
pub(crate) struct InputFile {
    /// As the user knows it.
    pub name: Arc<str>,
    pub path: Option<Arc<Path>>,
    pub content: Content,
    /// How it is stored on the disk.
    pub compression: Option<Compression>,
    /// Text from a spec, to which the encoding setting does not apply.
    pub is_utf8: bool,
    /// It stands under a case's `input`, so it has no name that a report could call it by.
    pub is_inline: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Disk {
        length: u64,
    },
    Bytes(Arc<Vec<u8>>),
    /// Encoded, as one step hands them to the next.
    Records(Arc<Records>),
}

impl InputFile {
    pub fn text(name: &str, text: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            path: None,
            content: Content::Bytes(Arc::new(text.into())),
            compression: None,
            is_utf8: true,
            is_inline: false,
        }
    }

    pub fn records(name: &str, records: Records) -> Self {
        Self {
            name: name.into(),
            path: None,
            content: Content::Records(Arc::new(records)),
            compression: None,
            is_utf8: true,
            is_inline: false,
        }
    }

    /// What a case gives under `input`.
    pub fn inline_text(text: impl Into<Vec<u8>>) -> Self {
        Self { is_inline: true, ..Self::text(INLINE_NAME, text) }
    }

    pub fn inline_records(records: Records) -> Self {
        Self { is_inline: true, ..Self::records(INLINE_NAME, records) }
    }

    pub fn on_disk(name: &Path, path: PathBuf) -> Result<Self> {
        let metadata = path.metadata().with_context(|| format!("cannot read `{}`", name.display()))?;
        ensure!(metadata.is_file(), "`{}` is not an ordinary file", name.display());
        Ok(Self {
            name: name.to_string_lossy().into(),
            compression: Compression::of(&path),
            path: Some(path.into()),
            content: Content::Disk { length: metadata.len() },
            is_utf8: false,
            is_inline: false,
        })
    }

    /// Of compressed files Hadoop cuts only bzip2, which can be cut here once it is unpacked.
    pub fn is_splittable(&self) -> bool {
        self.compression.is_none_or(|packed| packed == Compression::Bzip2 && self.in_memory().is_some())
    }

    /// The size of a compressed file as Hadoop lists it.
    pub(crate) fn packed_length(&self) -> Option<u64> {
        self.compression.and_then(|_| Some(self.path.as_ref()?.metadata().ok()?.len()))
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

    /// The name to call it by in a report.
    pub fn shown_name(&self) -> Option<&str> {
        if self.is_inline { None } else { Some(&self.name) }
    }

    /// The same file with other bytes.
    pub fn holding(&self, bytes: Vec<u8>) -> Self {
        let content = match self.content {
            Content::Records(_) => Content::Records(Arc::new(Records::from_bytes(bytes))),
            _ => Content::Bytes(Arc::new(bytes)),
        };
        Self { content, ..self.clone() }
    }

    /// Writes `bytes` in this file's compression.
    pub fn write_packed(&self, bytes: &[u8], out: File) -> std::io::Result<()> {
        let mut packed = match self.compression {
            Some(compression) => compression.pack(out)?,
            None => Packer::Plain(out),
        };
        packed.write_all(bytes)?;
        packed.finish()
    }

    pub(crate) fn open(&self, offset: u64) -> std::io::Result<Box<dyn Read>> {
        let mut file = File::open(self.path.as_deref().unwrap_or(Path::new("")))?;
        if let Some(compression) = self.compression {
            return compression.unpack(file);
        }
        file.seek(SeekFrom::Start(offset))?;
        Ok(Box::new(FileOfKnownLength { file, bytes_due: self.len().saturating_sub(offset) }))
    }

    pub(crate) fn unreadable(&self, error: std::io::Error) -> Fault {
        let how = self.compression.map(|packed| format!(" as {}", packed.name())).unwrap_or_default();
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
    pub(crate) fn transcoded(&self, encoding: &'static Encoding, limits: &Limits) -> Result<Self> {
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

/// A file that must still hold as many bytes as it did when it was listed.
struct FileOfKnownLength {
    file: File,
    bytes_due: u64,
}

impl Read for FileOfKnownLength {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        let count = self.file.read(out)?;

        if count == 0 && !out.is_empty() && self.bytes_due > 0 {
            return Err(std::io::Error::other("it ended before its listed length, so it shrank while it was read"));
        }
        self.bytes_due = self.bytes_due.saturating_sub(count as u64);
        Ok(count)
    }
}
