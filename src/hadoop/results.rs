//! Reads a job's part files from Hadoop back into records.

use super::Session;
use super::wire::Unpacked;
use crate::engine::{InputFile, Plan, list_inputs};
use crate::job::{Destination, PartName, Settings, Sink, Stage};
use crate::record::encode;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

/// Each part file with its number.
fn part_files(folder: &Path) -> Result<Vec<(usize, InputFile)>> {
    let number = |file: InputFile| {
        Ok((
            file.name
                .strip_prefix("part-")
                .and_then(|rest| rest.split('.').next()?.parse().ok())
                .with_context(|| format!("Hadoop wrote `{}`, which is no part file", file.name))?,
            file,
        ))
    };
    list_inputs(folder, ".", &Settings::default())?.into_iter().map(number).collect()
}

/// Not by the input's reader, which would drop a byte order mark that belongs to the first key.
fn lines(path: &Path) -> Result<impl Iterator<Item = std::io::Result<Vec<u8>>> + use<>> {
    let file = std::fs::File::open(path)?;
    let is_gzip = path.extension().is_some_and(|ending| ending == "gz");
    let bytes: Box<dyn Read> = if is_gzip { Box::new(flate2::read::MultiGzDecoder::new(file)) } else { Box::new(file) };
    Ok(BufReader::new(bytes).split(b'\n'))
}

/// Puts the job's results where the local engine would have.
pub(crate) fn deliver(session: &mut Session, plan: &Plan, destination: &dyn Destination) -> Result<()> {
    let has_packed = session.has_packed;
    // An earlier step's output is of interest only for its named outputs.
    for step in plan.steps.iter().filter(|step| has_packed || step.number == plan.last().number) {
        let folder = session.fetch(step.number)?;
        if session.dry_run.is_some() {
            continue;
        }
        let (mut record, mut named) = (Unpacked::default(), BTreeMap::<PartName, Box<dyn Sink>>::new());
        for (number, file) in part_files(&folder)? {
            let part = PartName {
                output: None,
                step: step.number,
                stage: if step.reducers == Some(0) { Stage::Map } else { Stage::Reduce },
                number,
            };
            let mut main = (step.number == plan.last().number).then(|| destination.open(part)).transpose()?;
            for line in lines(&folder.join(&*file.name))? {
                let line = &line?[..];
                if plan.spawns() {
                    main.iter_mut().try_for_each(|main| main.put(line, &[]))?;
                    continue;
                }
                if !record.read(line)? {
                    // A finished line is a key with no value, which is written as it is.
                    record = Unpacked::default();
                    encode(&crate::record::Bytes(line), &mut record.key).and(encode(&(), &mut record.value))?;
                }
                let sink = match record.named_part(step.number) {
                    Some(part) if !named.contains_key(&part) => {
                        Some(named.entry(part.clone()).or_insert(destination.open(part)?))
                    }
                    Some(part) => named.get_mut(&part),
                    None => main.as_mut(),
                };
                sink.into_iter().try_for_each(|sink| sink.put(&record.key, &record.value))?;
            }
            main.iter_mut().chain(named.values_mut()).try_for_each(|sink| sink.finish())?;
            named.clear();
        }
    }
    Ok(())
}
