//! Reads what a driver left at its output path.

use super::emitted::{Item, NOT_A_FILE, Shown, items, output_of_file};
use super::link::{Link, Plain, Scene};
use super::protocol::{Message, Request};
use super::values::write_typed;
use crate::format::{InputFile, is_hidden};
use crate::record::{Records, Value, cut_at};
use crate::support::lines_of;
use crate::task::{Destination, Fault, PartName, RunPurpose, Stage};
use anyhow::{Result, ensure};
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// How a SequenceFile and an Avro file start.
const MAGIC_NUMBERS: [&[u8]; 2] = [b"SEQ\x06", b"Obj\x01"];

/// What a driver's jobs have shown of their output.
#[derive(Default)]
pub(super) struct ShownOutput {
    /// A file that still has just this text holds these records, wherever the driver has moved it.
    by_text: HashMap<Vec<u8>, Records>,
    /// Those that went to no file, each under the name of its output.
    of_tables: Vec<(PartName, Records)>,
    /// Of the last job.
    last_folder: Option<String>,
    last_is_map_only: bool,
    pub jobs: usize,
}

impl ShownOutput {
    pub fn add(&mut self, part: PartName, records: Records) {
        if part.output.as_deref().is_some_and(|name| name.starts_with(NOT_A_FILE)) {
            self.of_tables.push((part, records));
        } else {
            let lines = records.iter().filter_map(|(key, value)| Some(Shown::of_record(key, value)?.line));
            self.by_text.insert(lines.collect::<Vec<_>>().concat(), records);
        }
    }

    /// `folder` is empty for a job that has none.
    pub fn end_job(&mut self, folder: &str, is_map_only: bool) {
        self.last_folder = Some(folder.to_owned()).filter(|folder| !folder.is_empty());
        self.last_is_map_only = is_map_only;
        self.jobs += 1;
    }

    /// Gives `destination` the result. `named` is its path, if the job file says.
    pub fn deliver(
        &self,
        named: Option<String>,
        link: &Link,
        scene: Scene,
        destination: &dyn Destination,
    ) -> Result<()> {
        for (part, records) in &self.of_tables {
            deliver_part(part, records, destination)?;
        }
        let Some(path) = named.or(self.last_folder.clone()) else {
            ensure!(self.jobs > 0, Fault::setup("it ended without submitting a job").help(CHECK_ARGUMENTS));
            return Ok(());
        };
        let result = scene.playground.locate(&path);
        if !result.exists() {
            ensure!(self.jobs > 0, Fault::setup("it ended without submitting a job").help(CHECK_ARGUMENTS));
            let Some(last) = &self.last_folder else { return Ok(()) };
            let help =
                format!("Its last job wrote to `{last}`. Say where the result is with `output_path` in the job file.");
            return Err(Fault::setup(format!("it left nothing at `{path}`")).help(help).into());
        }
        for (number, (name, file)) in files_of_result(&result)?.into_iter().enumerate() {
            if scene.context.purpose == RunPurpose::Production {
                destination.keep_file(&name, &file)?;
                continue;
            }
            let output = if file == result { None } else { output_of_file(&name.to_string_lossy()) };
            let stage = if self.last_is_map_only { Stage::Map } else { Stage::Reduce };
            let part = PartName { output, step: self.jobs.saturating_sub(1), stage, number };
            deliver_part(&part, &self.records_in(&name, file, link, scene)?, destination)?;
        }
        Ok(())
    }

    fn records_in(&self, name: &Path, path: PathBuf, link: &Link, scene: Scene) -> Result<Records> {
        let file = InputFile::on_disk(name, path.clone())?.load(0, &link.limits)?;
        let content = file.in_memory().unwrap_or_default();
        if let Some(shown) = self.by_text.get(content) {
            return Ok(shown.clone());
        }
        if !MAGIC_NUMBERS.iter().any(|magic| content.starts_with(magic)) {
            return Ok(lines_of(content)
                .map(|line| record_of_line(line.text))
                .map(|[key, value]| (key, value))
                .collect());
        }
        let mut request = link.request(Request::ReadFile, scene);
        let reply = link.call(request.chunk(&*path.to_string_lossy()), scene, &mut Plain)?;
        Ok(shown_records(&reply)?.pop().unwrap_or_default().1)
    }
}

const CHECK_ARGUMENTS: &str = "See that `driver` in the job file gives it the arguments that it needs.";

/// The records among some items, by the file that they are for.
pub(super) fn shown_records(emitted: &[u8]) -> Result<Vec<(String, Records)>> {
    let mut by_file = BTreeMap::<_, Records>::new();
    for item in items(emitted) {
        if let Item::Output { file, record } = item? {
            let [key, value] = record.to_record();
            by_file.entry(file).or_default().push(&key, &value);
        }
    }
    Ok(by_file.into_iter().map(|(file, records)| (String::from_utf8_lossy(file).into(), records)).collect())
}

/// A table's records go to the named output of its name.
pub(super) fn deliver_part(part: &PartName, records: &Records, destination: &dyn Destination) -> Result<()> {
    let output = part.output.as_deref().map(|name| name.strip_prefix(NOT_A_FILE).unwrap_or(name));
    let mut sink =
        destination.open(PartName { output: output.filter(|name| !name.is_empty()).map(Into::into), ..*part })?;
    records.iter().try_for_each(|(key, value)| sink.put(key, value))?;
    sink.finish()
}

/// Each file's name below the result, and its path. Like Hadoop, this passes over names that start with `_` or `.`.
fn files_of_result(result: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    if result.is_file() {
        return Ok(vec![(result.file_name().unwrap_or_default().into(), result.into())]);
    }
    let walk = walkdir::WalkDir::new(result).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push((entry.path().strip_prefix(result)?.into(), entry.into_path()));
        }
    }
    Ok(files)
}

/// A line that no record is known for is text, cut at its first tab.
fn record_of_line(line: &[u8]) -> [Vec<u8>; 2] {
    let (key, value) = cut_at(line, b"\t", 1);
    let has_value = key.len() < line.len();
    let [key, value] =
        [Value::from_text(key), if has_value { Value::from_text(value) } else { Value::Null }].map(|side| {
            let mut written = Message::default();
            write_typed(&side, &mut written);
            written.0
        });
    Shown { key: &key, value: &value, line: &[line, b"\n"].concat() }.to_record()
}
