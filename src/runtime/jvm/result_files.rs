//! Reads what a driver left at its output path.

use super::emitted::{Item, NOT_A_FILE, Shown, items, output_of_file};
use super::link::{Link, Plain, Scene};
use super::playground::Playground;
use super::protocol::{Message, Request};
use super::values::write_typed;
use crate::format::{InputFile, is_hidden};
use crate::record::{Records, Value, cut_at};
use crate::support::{Compression, lines_of};
use crate::task::{Destination, Fault, PartName, RunPurpose, Stage};
use anyhow::{Result, ensure};
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// How a SequenceFile and an Avro file start.
const MAGIC_NUMBERS: [&[u8]; 2] = [b"SEQ\x06", b"Obj\x01"];

/// In the output of `mrspec run`. Hadoop passes over a name that starts so.
const ELSEWHERE: &str = "_elsewhere";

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
        let result = self.find_result(named, scene.playground)?;
        if scene.context.purpose == RunPurpose::Production {
            return keep_all_files(result.as_deref(), scene, destination);
        }
        let Some(result) = result else { return Ok(()) };
        let files = files_below(&result, |path| !is_hidden(path))?;
        for (number, (name, file)) in files.into_iter().enumerate() {
            let Some(as_part) = name_as_part(&name, &file) else { continue };
            let output = if file == result { None } else { output_of_file(&as_part.to_string_lossy()) };
            let stage = if self.last_is_map_only { Stage::Map } else { Stage::Reduce };
            let part = PartName { output, step: self.jobs.saturating_sub(1), stage, number };
            deliver_part(&part, &self.records_in(&name, file, link, scene)?, destination)?;
        }
        Ok(())
    }

    /// None for a driver whose last job writes no files.
    fn find_result(&self, named: Option<String>, playground: &Playground) -> Result<Option<PathBuf>> {
        let path = named.or(self.last_folder.clone());
        if let Some(found) = path.as_ref().map(|path| playground.locate(path)).filter(|found| found.exists()) {
            return Ok(Some(found));
        }
        ensure!(self.jobs > 0, Fault::setup("it ended without submitting a job").help(CHECK_ARGUMENTS));
        let (Some(path), Some(last)) = (path, &self.last_folder) else { return Ok(None) };
        let help =
            format!("Its last job wrote to `{last}`. Say where the result is with `output_path` in the job file.");
        Err(Fault::setup(format!("it left nothing at `{path}`")).help(help).into())
    }

    fn records_in(&self, name: &Path, path: PathBuf, link: &Link, scene: Scene) -> Result<Records> {
        let ask = |kind| link.call(link.request(kind, scene).chunk(&*path.to_string_lossy()), scene, &mut Plain);
        let file = InputFile::on_disk(name, path.clone())?;
        let file = match file.compression {
            Some(Compression::Other(_)) => file.holding(ask(Request::UnpackFile)?),
            _ => file.load(0, &link.limits)?,
        };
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
        Ok(shown_records(&ask(Request::ReadFile)?)?.pop().unwrap_or_default().1)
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

/// Keeps the result, and below [`ELSEWHERE`] whatever else the driver left, since the playground is about to go.
fn keep_all_files(result: Option<&Path>, scene: Scene, destination: &dyn Destination) -> Result<()> {
    let is_data = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_checksum = name.starts_with('.') && name.ends_with(".crc");
        !is_checksum && !["_SUCCESS", "_temporary"].contains(&&*name)
    };
    for (name, file) in result.map(|result| files_below(result, is_data)).transpose()?.unwrap_or_default() {
        destination.keep_file(&name, &file)?;
    }
    // The input and the side files are links.
    let copies = scene.playground.locate(".cache");
    let is_new = |path: &Path| is_data(path) && !path.is_symlink() && Some(path) != result && path != copies;
    let others = files_below(scene.playground.root.as_ref(), is_new)?;
    if !others.is_empty() {
        scene
            .context
            .echo(&format!("The driver left files outside its output. They are kept there, below `{ELSEWHERE}`."));
    }
    others.iter().try_for_each(|(name, file)| destination.keep_file(&Path::new(ELSEWHERE).join(name), file))
}

/// A MapFile is a folder, whose records are in `data`. None for its other files.
fn name_as_part<'a>(name: &'a Path, file: &Path) -> Option<&'a Path> {
    let is_of_map_file =
        name.iter().count() > 1 && ["data", "index"].iter().all(|part| file.with_file_name(part).is_file());
    if is_of_map_file { name.parent().filter(|_| name.ends_with("data")) } else { Some(name) }
}

/// Each file's name below `result`, and its path. `is_wanted` is asked about folders too.
fn files_below(result: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<(PathBuf, PathBuf)>> {
    if result.is_file() {
        return Ok(vec![(result.file_name().unwrap_or_default().into(), result.into())]);
    }
    let walk = walkdir::WalkDir::new(result).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || is_wanted(entry.path())) {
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
