//! Counters and log lines.

use crate::support::shorten;
use anyhow::{Result, bail};
use std::collections::VecDeque;

const KEPT_LOG_LINES: usize = 200;

/// Hadoop's record counters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RecordCount {
    MapInput,
    MapOutput,
    CombineInput,
    CombineOutput,
    ReduceGroups,
    ReduceInput,
    ReduceOutput,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Counters {
    /// Group, name and value, sorted.
    user: Vec<(String, String, i64)>,
    records: [u64; 7],
}

impl Counters {
    pub const HADOOP_GROUP: &str = "org.apache.hadoop.mapreduce.TaskCounter";
    pub const HADOOP_NAMES: [&str; 7] = [
        "MAP_INPUT_RECORDS",
        "MAP_OUTPUT_RECORDS",
        "COMBINE_INPUT_RECORDS",
        "COMBINE_OUTPUT_RECORDS",
        "REDUCE_INPUT_GROUPS",
        "REDUCE_INPUT_RECORDS",
        "REDUCE_OUTPUT_RECORDS",
    ];

    pub fn is_hadoop_group(group: &str) -> bool {
        [Self::HADOOP_GROUP, "TaskCounter", "Map-Reduce Framework"].contains(&group)
    }

    /// Takes `MAP_INPUT_RECORDS`, or `Map input records` as Hadoop prints it.
    pub fn hadoop_index(name: &str) -> Option<usize> {
        Self::HADOOP_NAMES.iter().position(|known| known.eq_ignore_ascii_case(&name.replace(' ', "_")))
    }

    /// `most` is Hadoop's limit on the number of counters.
    pub fn add(&mut self, group: &str, name: &str, amount: i64, most: usize) -> Result<()> {
        match self
            .user
            .binary_search_by(|(other_group, other, _)| (other_group.as_str(), other.as_str()).cmp(&(group, name)))
        {
            Ok(index) => self.user[index].2 = self.user[index].2.wrapping_add(amount),
            Err(_) if self.user.len() >= most => {
                bail!(
                    "the job has more than {most} counters, which Hadoop refuses unless `mapreduce.job.counters.max` is raised"
                )
            }
            Err(index) => self.user.insert(index, (group.into(), name.into(), amount)),
        }
        Ok(())
    }

    pub fn count(&mut self, which: RecordCount, records: u64) {
        self.records[which as usize] += records;
    }

    pub fn records(&mut self) -> &mut [u64; 7] {
        &mut self.records
    }

    pub fn user(&self) -> impl Iterator<Item = (&str, &str, i64)> {
        self.user.iter().map(|(group, name, value)| (group.as_str(), name.as_str(), *value))
    }

    pub fn hadoop(&self) -> impl Iterator<Item = (&str, &str, i64)> {
        Self::HADOOP_NAMES.into_iter().zip(self.records).map(|(name, value)| (Self::HADOOP_GROUP, name, value as i64))
    }

    pub fn get(&self, group: &str, name: &str) -> Option<i64> {
        let own = self.user().find(|counter| (counter.0, counter.1) == (group, name)).map(|counter| counter.2);
        own.or_else(|| Some(self.records[Self::hadoop_index(name).filter(|_| Self::is_hadoop_group(group))?] as i64))
    }
}

/// All that a task reports besides its records.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub counters: Counters,
    /// The last lines that the job logged.
    pub log: VecDeque<String>,
    pub dropped_log_lines: usize,
}

impl Tally {
    pub fn log(&mut self, line: &str) {
        self.log.push_back(shorten(line, 2000).into_owned());
        if self.log.len() > KEPT_LOG_LINES {
            self.log.pop_front();
            self.dropped_log_lines += 1;
        }
    }

    pub fn absorb(&mut self, other: &Self, most_counters: usize) -> Result<()> {
        other.log.iter().for_each(|line| self.log(line));
        self.dropped_log_lines += other.dropped_log_lines;
        self.counters.records.iter_mut().zip(other.counters.records).for_each(|(total, more)| *total += more);
        other
            .counters
            .user()
            .try_for_each(|(group, name, amount)| self.counters.add(group, name, amount, most_counters))
    }
}
