//! A Java job's records as a spec sees them, and as lines.

use super::emitted::Shown;
use super::protocol::{Message, Reader, Request};
use super::tasks::JavaTasks;
use super::values::{as_typed, read_value};
use crate::format::{InputFile, OutputFormat};
use crate::record::{Records, encode, line_as_pair};
use crate::runtime::{Codec, EachPair, RecordSide};
use crate::support::lines_of;
use crate::task::{PartName, RunContext, Stage};
use crate::yaml::{Mistyped, Node};
use anyhow::{Context, Result, bail};
use serde::de::Error as _;
use std::sync::Arc;

/// It is its step's output format too.
pub(super) struct JavaCodec {
    /// For the shuffled records of a submitted job, which only its own classes can read.
    pub tasks: Option<Arc<JavaTasks>>,
}

impl Codec for JavaCodec {
    /// The job's types are not known yet, so the records stay as they were typed.
    fn encode(&self, _: Stage, pairs: &[(&Node, &Node)], _: &RunContext) -> Result<InputFile, Mistyped> {
        let encoded = |node| {
            let mut bytes = Vec::new();
            encode(&as_typed(node), &mut bytes).map(|()| bytes).map_err(Mistyped::custom)
        };
        let records = pairs.iter().map(|(key, value)| Ok((encoded(key)?, encoded(value)?)));
        Ok(InputFile::inline_records(records.collect::<Result<_, _>>()?))
    }

    fn decode(&self, _: RecordSide, records: &Records, _: &RunContext, each: EachPair) -> Result<()> {
        let mut shown = records.iter().map_while(|(key, value)| Shown::of_record(key, value)).peekable();
        if shown.peek().is_some() || records.len() == 0 {
            return shown.try_for_each(|record| each(record.pair()?));
        }
        let tasks = self.tasks.as_ref().context("a driver's result holds a shuffled record")?;
        let reply = tasks.ask_about(Request::Decode, Message::default(), records.iter())?;
        let mut reader = Reader(&reply);
        records.iter().try_for_each(|_| each((read_value(&mut reader)?, read_value(&mut reader)?)))
    }

    fn decode_as_lines(&self, records: &Records, each: EachPair) -> Result<()> {
        let shown = records.iter().filter_map(|(key, value)| Shown::of_record(key, value));
        shown.flat_map(|record| lines_of(record.line)).try_for_each(|line| each(line_as_pair(line.text)))
    }

    fn encoding_runs_the_job(&self) -> bool {
        true
    }
}

impl OutputFormat for JavaCodec {
    fn write(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> Result<()> {
        out.extend_from_slice(Shown::of_record(key, value).context("a shuffled record has no line")?.line);
        Ok(())
    }

    fn file_name(&self, part: &PartName, _: bool) -> String {
        format!("{}-r-{:05}", part.output.as_deref().unwrap_or("part"), part.number)
    }

    fn pass_to_next_step(&self, _: &str, _: Records) -> Result<InputFile> {
        bail!("a Java job's driver hands on its files by itself")
    }
}
