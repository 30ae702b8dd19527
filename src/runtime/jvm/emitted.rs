//! What a task sends back, and the two forms that its records have in the engine.
//!
//! A *shuffled* record's key is its partition and then bytes that sort as the job's key does. A *shown* record is one
//! of an output, as values and as a line of text.

use super::protocol::Reader;
use super::values::read_value;
use crate::record::{Pair, put_chunk, put_length};
use crate::task::{CounterLimits, Counters, Moment};
use anyhow::{Result, bail};
use regex::Regex;
use std::sync::LazyLock;

/// With a table's name after it, or with nothing for the main output. As in Captured.java.
pub(super) const NOT_A_FILE: &str = "table:";

/// The first byte of a record's key.
const SHUFFLED: u8 = 0;
const SHOWN: u8 = 1;

/// As in Protocol.java.
pub(super) enum Item<'a> {
    /// The task has moved to another record, which may have a key.
    At(Moment, &'a [u8]),
    Shuffled {
        partition: usize,
        key: &'a [u8],
        value: &'a [u8],
    },
    Output {
        file: &'a [u8],
        record: Shown<'a>,
    },
    Counter {
        group: String,
        name: String,
        value: i64,
    },
}

pub(super) fn items(bytes: &[u8]) -> impl Iterator<Item = Result<Item<'_>>> {
    let mut reader = Reader(bytes);
    std::iter::from_fn(move || reader.has_more().then(|| read_item(&mut reader)))
}

#[inline]
fn read_item<'a>(reader: &mut Reader<'a>) -> Result<Item<'a>> {
    Ok(match reader.number()? {
        0 => Item::At(Moment::from_code(reader.number()?), reader.chunk()?),
        1 => Item::Shuffled { partition: reader.count()?, key: reader.chunk()?, value: reader.chunk()? },
        2 => Item::Output {
            file: reader.chunk()?,
            record: Shown { key: reader.chunk()?, value: reader.chunk()?, line: reader.chunk()? },
        },
        3 => Item::Counter { group: reader.text()?, name: reader.text()?, value: reader.number()? as i64 },
        other => bail!("the JVM sent an item of the unknown kind {other}"),
    })
}

#[derive(Clone, Copy)]
pub(super) struct Shown<'a> {
    /// As values.rs reads them.
    pub key: &'a [u8],
    pub value: &'a [u8],
    /// With its end. Empty if both key and value are null.
    pub line: &'a [u8],
}

impl<'a> Shown<'a> {
    /// None for a shuffled record.
    pub fn of_record(key: &'a [u8], value: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(value);
        Some(Self { key: key.strip_prefix(&[SHOWN])?, value: reader.chunk().ok()?, line: reader.0 })
    }

    pub fn to_record(self) -> [Vec<u8>; 2] {
        let mut value = Vec::with_capacity(self.value.len() + self.line.len() + 2);
        put_chunk(&mut value, self.value);
        value.extend_from_slice(self.line);
        [[&[SHOWN], self.key].concat(), value]
    }

    pub fn pair(self) -> Result<Pair> {
        Ok((read_value(&mut Reader(self.key))?, read_value(&mut Reader(self.value))?))
    }
}

pub(super) fn write_shuffled_key(partition: usize, sortable: &[u8], key: &mut Vec<u8>) {
    key.clear();
    key.push(SHUFFLED);
    put_length(key, partition);
    key.extend_from_slice(sortable);
}

/// The partition, and the bytes that sort.
pub(super) fn read_shuffled_key(key: &[u8]) -> Result<(usize, &[u8])> {
    let mut reader = Reader(key.get(1..).unwrap_or_default());
    Ok((reader.count()?, reader.0))
}

/// The output that a file belongs to, by its path below the output folder. None is the main one.
pub(super) fn output_of_file(path: &str) -> Option<String> {
    static TASKS_ENDING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(-[mr])?-[0-9]{5,}(\.[\w.]+)?$").expect("it is valid"));
    if path == "part-r-00000" || path == "part" {
        return None;
    }
    let name = TASKS_ENDING.replace(path, "");
    (name != "part").then(|| name.strip_suffix("/part").unwrap_or(&name).into())
}

/// Of Hadoop's own counters, only those of records are kept.
pub(super) fn add_counter(
    counters: &mut Counters,
    group: &str,
    name: &str,
    value: i64,
    limits: CounterLimits,
) -> Result<()> {
    let is_hadoops =
        group.starts_with("org.apache.hadoop.mapred") && group.ends_with("Counter") || group == "Shuffle Errors";
    if !is_hadoops {
        return counters.add(group, name, value, limits);
    }
    if let Some(index) = Counters::HADOOP_NAMES.iter().position(|known| *known == name) {
        counters.add_records(index, value as u64);
    }
    Ok(())
}
