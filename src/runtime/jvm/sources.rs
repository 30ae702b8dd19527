//! What each of a job's input files is, to the engine and to a map task.

use super::layout::{DEFAULT_URI, Layout};
use super::link::{Link, Plain, Scene};
use super::protocol::{Reader, Request};
use super::submission::SourceKind;
use crate::format::InputFile;
use crate::task::RunPurpose;
use anyhow::Result;
use std::path::Path;

pub(super) struct Source {
    pub kind: SourceKind,
    pub uri: String,
    /// The split that the job's format made. Empty where a plain split of the file will do.
    pub split: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Sources {
    /// The engine cuts these.
    pub files: Vec<InputFile>,
    /// One for each file.
    pub sources: Vec<Source>,
}

impl Sources {
    /// The case's own input, with no word from the job's format. `kind` is for what is not typed as records.
    pub fn direct(kind: SourceKind, inputs: &[InputFile], layout: &Layout) -> Self {
        let source = |(file, path): (&InputFile, _)| Source {
            kind: if file.as_records().is_some() { SourceKind::Records } else { kind },
            uri: format!("{DEFAULT_URI}{path}"),
            split: Vec::new(),
        };
        Self { files: inputs.into(), sources: inputs.iter().zip(&layout.paths).map(source).collect() }
    }

    /// What the job's format finds in the playground. With `other_input`, it looks there in place of its own paths.
    pub fn by_format(
        link: &Link,
        scene: Scene,
        other_input: Option<&str>,
        inputs: &[InputFile],
        layout: &Layout,
    ) -> Result<Self> {
        let mut request = link.request(Request::Sources, scene);
        let reply = link.call(request.chunk(other_input.unwrap_or_default()), scene, &mut Plain)?;
        let places: foldhash::HashMap<_, _> = layout.paths.iter().map(String::as_str).zip(0..).collect();
        let mut reader = Reader(&reply);
        let mut found = Vec::new();
        let mut bytes_held = 0;
        while reader.has_more() {
            let kind = reader.choice(&SourceKind::ALL)?;
            let (uri, path) = (reader.text()?, reader.text()?);
            let place: Option<usize> = places.get(path.as_str()).copied();
            let mut file = file_for_engine(kind, &path, place.map(|place| &inputs[place]), scene)?;
            if scene.context.purpose == RunPurpose::Test {
                // A report may show its lines after the playground has gone.
                file = file.load(bytes_held, &link.limits)?;
                bytes_held += file.len();
            }
            found.push((place.unwrap_or(usize::MAX), file, Source { kind, uri, split: reader.chunk()?.into() }));
        }
        // Schedules count lines through the files in the case's order.
        found.sort_by_key(|(place, ..)| *place);
        let (files, sources) = found.into_iter().map(|(_, file, source)| (file, source)).unzip();
        Ok(Self { files, sources })
    }
}

/// `of_case` is the case's file that was put at `path`, if one was.
fn file_for_engine(kind: SourceKind, path: &str, of_case: Option<&InputFile>, scene: Scene) -> Result<InputFile> {
    let name = of_case.map_or(path, |file| &file.name);
    let is_inline = of_case.is_some_and(|file| file.is_inline);
    if kind == SourceKind::Whole {
        // An empty file is never cut.
        return Ok(InputFile { is_inline, ..InputFile::text(name, "") });
    }
    let played = scene.playground.locate(path);
    // By `file:`, a job can read a real file that is not in the playground.
    let on_disk = InputFile::on_disk(Path::new(name), if played.exists() { played } else { path.into() })?;
    // A format that reads for itself has its cuts in the file as it is stored.
    let compression = on_disk.compression.filter(|_| !kind.is_read_by_the_job());
    Ok(InputFile { is_inline, compression, ..on_disk })
}
