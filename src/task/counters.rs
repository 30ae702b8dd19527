//! A job's counters, and Hadoop's limits on them.

use crate::config::{Settings, settings};
use anyhow::{Result, bail};

/// Hadoop cuts a longer name to one character less.
const LONGEST_GROUP: usize = 128;
const LONGEST_NAME: usize = 64;

/// How many counters, and groups of them, one step may have of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CounterLimits {
    counters: usize,
    groups: usize,
}

impl CounterLimits {
    pub const NONE: Self = Self { counters: usize::MAX, groups: usize::MAX };

    /// Hadoop's limits, less what counts against them without being the job's.
    ///
    /// With `counts_own_records`, the step's tasks report their record counts as a group of their own.
    pub fn of_step(settings: &Settings, reduces: bool, counts_own_records: bool) -> Result<Self> {
        let mut limits = Self {
            counters: settings.parse(settings::MOST_COUNTERS)?.unwrap_or(120),
            groups: settings.parse(settings::MOST_COUNTER_GROUPS)?.unwrap_or(50),
        };
        // The bytes read, and the bytes written.
        limits.reserve_group(1);
        limits.reserve_group(1);
        if reduces {
            // The kinds of shuffle error.
            limits.reserve_group(6);
        }
        if counts_own_records {
            // One more says how many records the task packed.
            limits.reserve_group(Counters::HADOOP_NAMES.len() + 1);
        }
        Ok(limits)
    }

    fn reserve_group(&mut self, counters: usize) {
        self.counters = self.counters.saturating_sub(counters);
        self.groups = self.groups.saturating_sub(1);
    }
}

fn cut(name: &str, longest: usize) -> &str {
    if name.len() <= longest || name.chars().count() <= longest {
        return name;
    }
    name.char_indices().nth(longest - 1).map_or(name, |(end, _)| &name[..end])
}

/// Hadoop's record counters, in the order of [`Counters::HADOOP_NAMES`].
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

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Counter {
    pub group: String,
    pub name: String,
    pub value: i64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Counters {
    /// The job's own, sorted by group and name.
    user: Vec<Counter>,
    /// One for each [`RecordCount`].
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

    /// The ways to write the group of the record counters.
    pub const HADOOP_GROUP_NAMES: [&str; 3] = [Self::HADOOP_GROUP, "TaskCounter", "Map-Reduce Framework"];
    /// Hadoop's groups that mrspec does not count.
    pub const OTHER_HADOOP_GROUPS: [&str; 5] = [
        "File System Counters",
        "Job Counters",
        "Shuffle Errors",
        "File Input Format Counters",
        "File Output Format Counters",
    ];

    pub fn is_hadoop_group(group: &str) -> bool {
        Self::HADOOP_GROUP_NAMES.contains(&group)
    }

    /// Takes `MAP_INPUT_RECORDS`, or `Map input records` as Hadoop prints it.
    pub fn hadoop_index(name: &str) -> Option<usize> {
        Self::HADOOP_NAMES.iter().position(|known| known.eq_ignore_ascii_case(&name.replace(' ', "_")))
    }

    /// A counter's group and name as Hadoop keeps them.
    pub fn as_kept<'a>(group: &'a str, name: &'a str) -> (&'a str, &'a str) {
        (cut(group, LONGEST_GROUP), cut(name, LONGEST_NAME))
    }

    /// Where a counter is among the job's own, or else where it would go.
    fn position(&self, group: &str, name: &str) -> Result<usize, usize> {
        self.user.binary_search_by(|counter| (counter.group.as_str(), counter.name.as_str()).cmp(&(group, name)))
    }

    pub fn add(&mut self, group: &str, name: &str, amount: i64, limits: CounterLimits) -> Result<()> {
        let (group, name) = Self::as_kept(group, name);
        match self.position(group, name) {
            Ok(index) => self.user[index].value = self.user[index].value.wrapping_add(amount),
            Err(index) => {
                self.user.insert(index, Counter { group: group.into(), name: name.into(), value: amount });
                self.check(limits)?;
            }
        }
        Ok(())
    }

    fn check(&self, limits: CounterLimits) -> Result<()> {
        let groups = || self.user.chunk_by(|left, right| left.group == right.group).count();
        let (most, what, setting) = if self.user.len() > limits.counters {
            (limits.counters, "counters", settings::MOST_COUNTERS)
        } else if self.user.len() > limits.groups && groups() > limits.groups {
            (limits.groups, "groups of counters", settings::MOST_COUNTER_GROUPS)
        } else {
            return Ok(());
        };
        bail!(
            "the job has more than {most} {what}, which is all that Hadoop's limit leaves beside its own. Use fewer; or raise `{setting}` in the cluster's mapred-site.xml, and here to match"
        )
    }

    pub fn absorb(&mut self, other: &Self, limits: CounterLimits) -> Result<()> {
        for (total, more) in self.records.iter_mut().zip(other.records) {
            *total += more;
        }
        other.user.iter().try_for_each(|counter| self.add(&counter.group, &counter.name, counter.value, limits))
    }

    pub fn count(&mut self, which: RecordCount, records: u64) {
        self.records[which as usize] += records;
    }

    pub fn records(&self, which: RecordCount) -> u64 {
        self.records[which as usize]
    }

    /// `index` is a place in [`Self::HADOOP_NAMES`].
    pub fn set_records(&mut self, index: usize, records: u64) {
        self.records[index] = records;
    }

    pub fn add_records(&mut self, index: usize, records: u64) {
        self.records[index] = self.records[index].wrapping_add(records);
    }

    /// Moves each of the job's counters to the group that `group_of` gives it. Those that then meet are added up.
    pub fn regroup<'a>(&mut self, group_of: impl Fn(&Counter) -> Option<&'a str>) {
        for counter in std::mem::take(&mut self.user) {
            let _cannot_fail = self.add(
                group_of(&counter).unwrap_or(&counter.group),
                &counter.name,
                counter.value,
                CounterLimits::NONE,
            );
        }
    }

    /// The job's own counters.
    pub fn user(&self) -> &[Counter] {
        &self.user
    }

    /// The record counters.
    pub fn hadoop(&self) -> Vec<Counter> {
        let counter = |(name, value): (&str, u64)| Counter {
            group: Self::HADOOP_GROUP.into(),
            name: name.into(),
            value: value as i64,
        };
        Self::HADOOP_NAMES.into_iter().zip(self.records).map(counter).collect()
    }

    /// None for a counter that the job never touched.
    pub fn get(&self, group: &str, name: &str) -> Option<i64> {
        let (kept_group, kept_name) = Self::as_kept(group, name);
        match self.position(kept_group, kept_name) {
            Ok(index) => Some(self.user[index].value),
            Err(_) if Self::is_hadoop_group(group) => Some(self.records[Self::hadoop_index(name)?] as i64),
            Err(_) => None,
        }
    }
}
