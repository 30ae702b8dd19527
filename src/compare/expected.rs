//! All that a case expects.

use super::as_written::as_written;
use super::pattern::Pattern;
use crate::format::InputFile;
use crate::record::{Pair, cut_at};
use crate::yaml::Span;
use std::borrow::Cow;
use std::sync::Arc;

/// An expected record: its key and its value.
pub(crate) type Expected = (Pattern, Pattern);

#[derive(Clone, Debug, Default)]
pub(crate) struct CaseExpectations {
    pub main: OutputExpectations,
    /// The named outputs.
    pub outputs: Vec<(String, OutputExpectations)>,
    pub counters: Vec<ExpectedCounter>,
    /// No user counter may exist but those listed.
    pub strict_counters: Option<Span>,
    pub error: Option<(Pattern, Span)>,
}

#[derive(Clone, Debug)]
pub(crate) struct ExpectedCounter {
    pub group: String,
    pub name: String,
    pub value: Pattern,
    pub span: Span,
}

/// What is expected of one output. Each span is that of the key that asks for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct OutputExpectations {
    /// From `expect` or `expect_file`: these records and no others.
    pub all: Option<RecordList>,
    pub contains: Option<RecordList>,
    pub absent: Vec<(Pattern, Span)>,
    /// `expect_absent` has no list, but one entry on a line of its own, where the first item of a list would stand.
    pub absent_stands_as_item: bool,
    pub count: Option<(Pattern, Span)>,
    pub unique_keys: Option<Span>,
    pub each: Option<(Expected, Span)>,
    pub ordered: bool,
    pub tolerance: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RecordList {
    pub records: Arc<Vec<Expected>>,
    /// Where each record stands in the spec, if it does.
    pub spans: Arc<Vec<Span>>,
    pub span: Span,
    /// They are the lines of an output file.
    pub as_lines: bool,
    /// For `expect_file`. The records are read when the case runs.
    pub files: Vec<ExpectedFile>,
    /// The files were found in a folder or by a glob.
    pub is_listed: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct ExpectedFile {
    pub file: InputFile,
    /// The line number of each of its records.
    pub lines: Arc<Vec<u32>>,
}

impl CaseExpectations {
    /// Each output with its name. The main one is first, and has none.
    pub fn each_output(&self) -> impl Iterator<Item = (Option<&str>, &OutputExpectations)> {
        [(None, &self.main)]
            .into_iter()
            .chain(self.outputs.iter().map(|(name, expectations)| (Some(name.as_str()), expectations)))
    }

    pub fn is_ordered(&self) -> bool {
        self.each_output().any(|(_, output)| output.ordered)
    }

    pub fn each_output_mut(&mut self) -> impl Iterator<Item = (Option<&str>, &mut OutputExpectations)> {
        [(None, &mut self.main)]
            .into_iter()
            .chain(self.outputs.iter_mut().map(|(name, expectations)| (Some(name.as_str()), expectations)))
    }
}

impl OutputExpectations {
    pub fn checks_nothing(&self) -> bool {
        !self.has_positive_check() && self.absent.is_empty() && self.unique_keys.is_none()
    }

    /// Whether it says anything that empty output could not satisfy by accident.
    pub fn has_positive_check(&self) -> bool {
        self.all.is_some() || self.contains.is_some() || self.count.is_some() || self.each.is_some()
    }
}

impl RecordList {
    pub fn exactly(pairs: &[Pair], span: Span) -> Self {
        Self {
            records: Arc::new(pairs.iter().map(|(key, value)| (Pattern::of(key), Pattern::of(value))).collect()),
            span,
            ..Self::default()
        }
    }

    /// The record that a line of an output file stands for.
    pub fn line(line: &[u8]) -> Expected {
        let (key, value) = cut_at(line, b"\t", 1);
        (Pattern::Cell(key.into()), Pattern::Cell(value.into()))
    }

    /// `actual`, with each Java object as its fields or as its text, whichever this list writes.
    pub fn in_its_form<'a>(&self, actual: &'a [Pair]) -> Cow<'a, [Pair]> {
        as_written(actual, self.records.iter().map(|(key, _)| key), self.records.iter().map(|(_, value)| value))
    }

    pub fn has_matcher(&self) -> bool {
        self.records.iter().any(|(key, value)| key.has_matcher() || value.has_matcher())
    }

    /// Which of the files a record is in, and on which line.
    pub fn place_in_files(&self, mut record: usize) -> Option<(usize, u32)> {
        for (index, file) in self.files.iter().enumerate() {
            if let Some(&line) = file.lines.get(record) {
                return Some((index, line));
            }
            record -= file.lines.len();
        }
        None
    }
}
