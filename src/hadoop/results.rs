//! Reads a job's part files from Hadoop back into records.

use super::Session;
use super::wire::Unpacked;
use crate::engine::{InputFile, Plan, Reader, list_inputs};
use crate::job::{Destination, Items, PartName, Settings, Sink, Stage};
use crate::record::encode;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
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

/// Puts the job's results where the local engine would have.
pub(crate) fn deliver(session: &mut Session, plan: &Plan, destination: &dyn Destination) -> Result<()> {
    let (mut format, has_packed) = (plan.last().lines.clone(), session.has_packed);
    (format.delimiter, format.drop_from) = (Some(b"\n".into()), usize::MAX);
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
            let mut lines = Reader::whole(&file, &format)?;
            while let Some(line) = lines.next()? {
                if plan.spawns() {
                    main.iter_mut().try_for_each(|main| main.put(line.value, &[]))?;
                    continue;
                }
                if !record.read(line.value)? {
                    // A finished line is a key with no value, which is written as it is.
                    record = Unpacked::default();
                    encode(&crate::record::Bytes(line.value), &mut record.key).and(encode(&(), &mut record.value))?;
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
