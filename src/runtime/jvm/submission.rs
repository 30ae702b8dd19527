//! A job as its driver submitted it. Submission.java writes this.

use super::link::JobSettings;
use super::protocol::Reader;
use crate::config::{Settings, settings};
use anyhow::Result;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// How a map task gets its records. As in Sources.java.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SourceKind {
    Lines,
    KeyValueLines,
    /// Typed in a spec.
    Records,
    /// By the job's own format, from a file that may be cut anywhere.
    CutByFormat,
    /// By the job's own format, from a split that is to stay as it is.
    Whole,
}

impl SourceKind {
    pub const ALL: [Self; 5] = [Self::Lines, Self::KeyValueLines, Self::Records, Self::CutByFormat, Self::Whole];

    pub fn is_read_by_the_job(self) -> bool {
        matches!(self, Self::CutByFormat | Self::Whole)
    }
}

pub(super) struct Submission {
    pub all_settings: JobSettings,
    /// Those that the engine goes by.
    pub settings: Settings,
    pub combines: bool,

    pub has_own_partitioner: bool,
    /// Only the job's comparator knows the order of its keys.
    pub needs_ranks: bool,
    /// By its input format alone.
    pub source_kind: SourceKind,
    /// It reads just the driver's input, and writes just its output, in formats that mrspec can stand in for.
    pub needs_no_files: bool,
    /// Empty if it has none.
    pub output_folder: String,
    pub declared_outputs: Vec<String>,
}

impl Submission {
    /// With no reducer of its own, a job gets Hadoop's, which passes every record on.
    pub fn reduces(&self) -> bool {
        self.settings.get(settings::REDUCERS) != Some("0")
    }
    pub fn read(mut reader: Reader) -> Result<Self> {
        let bytes = reader.chunk()?.to_vec();
        let mut settings = Settings::default();
        for (name, value) in reader.list(|reader| Ok((reader.text()?, reader.text()?)))? {
            settings.set(&name, value);
        }
        Ok(Self {
            all_settings: JobSettings { id: BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes), bytes },
            settings,
            combines: reader.flag()?,

            has_own_partitioner: reader.flag()?,
            needs_ranks: reader.flag()?,
            source_kind: reader.choice(&SourceKind::ALL)?,
            needs_no_files: reader.flag()?,
            output_folder: reader.text()?,
            declared_outputs: reader.list(Reader::text)?,
        })
    }
}
