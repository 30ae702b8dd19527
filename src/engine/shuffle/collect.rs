//! Takes a mapper's records, spills them, and runs the combiner on them as the schedule says.

use super::buffer::{Buffer, Partition};
use super::merge::Merged;
use super::sorted::{ByPartition, SortedRuns};
use crate::engine::schedule::{Combine, Order};
use crate::runtime::Runtime;
use crate::task::{Moment, Sink, Stage, Task, TaskOutput, UsageMeter};
use anyhow::Result;

/// Spills are combined again once there are this many, so that memory follows the distinct keys.
const SPILLS_TO_COMPACT: usize = 4;
/// Where keys repeat only from one spill to another, if at all, it pays less.
const UNCOMBINED_SPILLS_TO_COMPACT: usize = 16;

pub(crate) struct Collector<'a, 'task, 'm> {
    pub combiner: Combiner<'a, 'task, 'm>,
    buffer: Buffer,
    spills: Vec<SortedRuns<'m>>,
    has_combined_a_spill: bool,
}

impl<'a, 'task, 'm> Collector<'a, 'task, 'm> {
    pub fn new(combiner: Combiner<'a, 'task, 'm>) -> Self {
        Self { combiner, buffer: Buffer::new(), spills: Vec::new(), has_combined_a_spill: false }
    }

    #[cold]
    fn spill(&mut self, is_last: bool) -> Result<()> {
        let Combiner { runtime, task, meter, how, .. } = self.combiner;
        let partitions = task.run.partitions;
        let partition: Partition = &|key, value| runtime.partition(key, value, partitions);
        let mut spill = self.buffer.spill((partitions > 1).then_some(partition), meter)?;
        // A full buffer whose keys hardly repeat has nothing to gain from a combiner.
        if how == Combine::AsBuffersFill && (self.buffer.repeats || is_last && self.spills.is_empty()) {
            spill = self.combiner.merge_and_combine(&[spill], Combine::Once)?;
            self.has_combined_a_spill = true;
        }
        self.spills.push(spill);
        let newer_outweigh =
            || self.spills[1..].iter().map(|spill| spill.bytes.len()).sum::<usize>() > self.spills[0].bytes.len();
        let most = if self.has_combined_a_spill { SPILLS_TO_COMPACT } else { UNCOMBINED_SPILLS_TO_COMPACT };
        if how == Combine::AsBuffersFill && self.spills.len() >= most && newer_outweigh() {
            self.spills = vec![self.combiner.merge_and_combine(&self.spills, Combine::Once)?];
        }
        task.run.context.monitor.check()
    }

    /// Spills what is left. Unless the combiner runs as buffers fill, it has not run yet.
    pub fn spills(&mut self) -> Result<&[SortedRuns<'m>]> {
        if !self.buffer.is_empty() {
            self.spill(true)?;
        }
        Ok(&self.spills)
    }

    pub fn into_output(mut self) -> Result<SortedRuns<'m>> {
        self.spills()?;
        let Self { combiner, mut spills, has_combined_a_spill, buffer } = self;
        drop(buffer);
        match combiner.how {
            Combine::Never | Combine::AsBuffersFill if spills.len() == 1 => Ok(spills.remove(0)),
            Combine::AsBuffersFill => {
                combiner.merge_and_combine(&spills, if has_combined_a_spill { Combine::Once } else { Combine::Never })
            }
            how => combiner.merge_and_combine(&spills, how),
        }
    }
}

impl Sink for Collector<'_, '_, '_> {
    #[inline]
    fn put(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.buffer.push(key, value);
        if self.buffer.is_full() { self.spill(false) } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Combiner<'a, 'task, 'm> {
    pub runtime: &'a dyn Runtime,
    /// The map task.
    pub task: &'a Task<'task>,
    pub meter: &'m UsageMeter,
    pub how: Combine,
    pub order: Order,
}

impl<'m> Combiner<'_, '_, 'm> {
    fn merge_and_combine(&self, spills: &[SortedRuns], how: Combine) -> Result<SortedRuns<'m>> {
        let size: usize = spills.iter().map(|spill| spill.bytes.len()).sum();
        let mut out = SortedRuns::new(self.meter, if how == Combine::Never { size } else { size.min(1 << 20) });
        for (partition, runs) in ByPartition::new(spills).iter() {
            self.combine_partition(partition, runs, how, &mut out)?;
        }
        Ok(out)
    }

    fn combine_partition(&self, partition: usize, runs: &[&[u8]], how: Combine, out: &mut SortedRuns) -> Result<()> {
        let scratch = || SortedRuns::new(self.meter, 256);
        let combine = |part: &SortedRuns, out: &mut SortedRuns| {
            self.run_combiner(partition, &part.runs().collect::<Vec<_>>(), Order::Input, out)
        };
        let pass_on =
            |part: &SortedRuns, out: &mut SortedRuns| out.append_merged(partition, &part.runs().collect::<Vec<_>>());
        // How many of a key's values go into the first of two parts.
        let first_part: fn(usize) -> usize = match how {
            Combine::Never => return out.append_merged(partition, runs),
            Combine::Once | Combine::AsBuffersFill => return self.run_combiner(partition, runs, self.order, out),
            Combine::Twice => {
                let mut first = scratch();
                self.run_combiner(partition, runs, self.order, &mut first)?;
                return combine(&first, out);
            }
            Combine::Each => return self.combine_each_value(partition, runs, out),
            Combine::FirstApart | Combine::AllButFirst => |_| 1,
            Combine::RepeatsApart => |count| count,
            Combine::Halves => |count| count.div_ceil(2),
            Combine::LastApart | Combine::AllButLast | Combine::Nested => |count| count - 1,
        };
        let mut merged = Merged::new(runs, self.order);
        let mut parts = [scratch(), scratch()];
        while merged.advance() {
            let mut seen = foldhash::HashSet::default();
            for index in 0..merged.count {
                let value = merged.value().unwrap_or_default();
                let is_later = index >= first_part(merged.count) || how == Combine::RepeatsApart && !seen.insert(value);
                parts[usize::from(is_later)].put(merged.key, value)?;
            }
        }
        parts.iter_mut().try_for_each(|part| part.end_run(partition))?;
        let [first, second] = &parts;
        match how {
            Combine::AllButLast => combine(first, out).and_then(|()| pass_on(second, out)),
            Combine::AllButFirst => pass_on(first, out).and_then(|()| combine(second, out)),
            Combine::Nested => {
                let mut partly = scratch();
                combine(first, &mut partly)?;
                pass_on(second, &mut partly)?;
                combine(&partly, out)
            }
            _ => combine(first, out).and_then(|()| combine(second, out)),
        }
    }

    fn combine_each_value(&self, partition: usize, runs: &[&[u8]], out: &mut SortedRuns) -> Result<()> {
        let mut merged = Merged::new(runs, self.order);
        let mut alone = SortedRuns::new(self.meter, 64);
        while merged.advance() {
            while let Some(value) = merged.value() {
                alone.clear();
                alone.put(merged.key, value)?;
                self.run_combiner(partition, &[&alone.bytes], Order::Input, out)?;
            }
        }
        Ok(())
    }

    /// One instance of the combiner, whose records become one run.
    fn run_combiner(&self, partition: usize, runs: &[&[u8]], order: Order, sorted: &mut SortedRuns) -> Result<()> {
        if runs.is_empty() {
            return Ok(());
        }
        let Task { run, number, index, source, cursor, report, .. } = *self.task;
        let task = Task { index, partition, source, ..run.task(Stage::Combine, number, cursor, report) };
        let mut groups = Merged::new(runs, order);
        let mut out = TaskOutput::new(sorted, run);
        let mapper_was = cursor.switch(Stage::Combine, Moment::Unknown);
        self.runtime.combine(&task, &mut groups, &mut out)?;
        cursor.switch(Stage::Map, mapper_was);
        if !self.runtime.counts_own_records() {
            task.count_records(groups.records, out.records);
        }
        sorted.end_run(partition)
    }
}
