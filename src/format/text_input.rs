//! Text files as input, a record to a line: Hadoop's `TextInputFormat`.

use super::encoded_reader::EncodedReader;
use super::input_file::InputFile;
use super::input_format::{InputFormat, RecordReader};
use super::line_reader::{LineFormat, LineReader};
use super::split::Split;
use crate::config::{Limits, Settings, settings};
use crate::record::cut_at;
use crate::task::{InputKind, Monitor};
use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;

pub(crate) struct TextInput {
    lines: LineFormat,
    split_rule: SplitRule,
    /// For a job that is given text and not bytes.
    decoded_from: Option<&'static Encoding>,
}

enum SplitRule {
    /// Hadoop's older API, which Streaming uses, aims at a number of map tasks.
    MapCount(Option<u64>),
    /// Its newer API goes by a largest size.
    LargestSize(Option<u64>),
}

impl TextInput {
    /// For a job that gets each line's bytes as they are, in the splits of Hadoop's older API.
    pub fn of_bytes(given: &Settings, takes: InputKind, limits: Limits) -> Result<Self> {
        let lines = LineFormat::of_step(given, takes, limits)?;
        given.parse::<u64>(settings::MAX_SPLIT)?;
        Ok(Self { lines, split_rule: SplitRule::MapCount(given.parse(settings::MAPS)?), decoded_from: None })
    }

    /// The same, in the splits of Hadoop's newer API.
    pub fn of_bytes_in_newer_splits(given: &Settings, limits: Limits) -> Result<Self> {
        let split_rule = SplitRule::LargestSize(given.parse(settings::MAX_SPLIT)?);
        Ok(Self { split_rule, ..Self::of_bytes(given, InputKind::Lines, limits)? })
    }

    /// For a job that gets each line as text, in the splits of Hadoop's newer API.
    pub fn of_text(given: &Settings, takes: InputKind, limits: Limits) -> Result<Self> {
        Ok(Self {
            split_rule: SplitRule::LargestSize(given.parse(settings::MAX_SPLIT)?),
            decoded_from: Some(input_encoding(given)?),
            ..Self::of_bytes(given, takes, limits)?
        })
    }
}

impl InputFormat for TextInput {
    /// In an encoding such as UTF-16, a line's end is not one byte, so the file is turned into UTF-8 first.
    fn prepare(&self, file: InputFile) -> Result<InputFile> {
        match self.decoded_from {
            Some(encoding) if !encoding.is_ascii_compatible() => file.transcoded(encoding, &self.lines.limits),
            _ => Ok(file),
        }
    }

    fn open<'a>(
        &'a self,
        file: &'a InputFile,
        split: Split,
        monitor: Option<&'a Monitor>,
    ) -> Result<Box<dyn RecordReader + 'a>> {
        match file.as_records() {
            Some(records) => Ok(Box::new(EncodedReader::new(records, split, monitor))),
            None => Ok(Box::new(LineReader::new(file, split, &self.lines, monitor)?)),
        }
    }

    fn split_size(&self, total_bytes: u64) -> Option<u64> {
        match self.split_rule {
            SplitRule::MapCount(maps) => maps.map(|maps| total_bytes / maps.max(1)),
            SplitRule::LargestSize(size) => size,
        }
    }

    /// From a cut inside `|||`, Hadoop finds the delimiter `||` at another place than it does from the file's start.
    fn require_safe_to_cut(&self, file: &InputFile) -> Result<()> {
        let (Some(delimiter), Some(bytes)) = (self.lines.delimiter.as_deref(), file.in_memory()) else { return Ok(()) };
        for shift in (1..delimiter.len()).filter(|&shift| delimiter.starts_with(&delimiter[shift..])) {
            let overlapping = [&delimiter[..shift], delimiter].concat();
            ensure!(
                memchr::memmem::find(bytes, &overlapping).is_none(),
                "two record delimiters overlap in {:?}, and if Hadoop cuts the input there, it reads a record twice",
                String::from_utf8_lossy(&overlapping)
            );
        }
        Ok(())
    }
}

/// The encoding that the settings name for input files.
pub(crate) fn input_encoding(given: &Settings) -> Result<&'static Encoding> {
    let Some(label) = given.get(settings::ENCODING) else { return Ok(encoding_rs::UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes()).with_context(|| {
        format!(
            "the setting `{}` names no known encoding: `{label}`. Try `utf-8`, `windows-1252` or `utf-16le`",
            settings::ENCODING
        )
    })
}

/// Cuts a line into a key and a value, as Hadoop's `KeyValueTextInputFormat` does: at the separator's first byte.
#[derive(Clone, Copy)]
pub(crate) struct KeyValueCut(u8);

impl KeyValueCut {
    pub fn new(given: &Settings) -> Self {
        Self(given.separator(settings::KEY_VALUE_SEPARATOR).as_bytes()[0])
    }

    #[inline]
    pub fn apply(self, line: &[u8]) -> (&[u8], &[u8]) {
        cut_at(line, &[self.0], 1)
    }

    /// The separator is ASCII, so it is never inside a character.
    #[inline]
    pub fn apply_to_text(self, line: &str) -> (&str, &str) {
        line.split_once(char::from(self.0)).unwrap_or((line, ""))
    }
}
