//! Runs a submitted job's tasks in workers.

use super::emitted::{Item, NOT_A_FILE, add_counter, items, output_of_file, read_shuffled_key, write_shuffled_key};
use super::feed::{Feed, GroupFeed, HAS_KEY_OF_LABEL, HAS_OWN_KEY, write_as_emitted};
use super::key_ranks::KeyRanks;
use super::link::{Caller, Link, Plain, Scene, set_key};
use super::playground::Playground;
use super::protocol::{self, Message, Reader, Request};
use super::sources::Source;
use super::submission::Submission;
use super::values::write_typed;
use crate::record::{Records, decode, put_chunk};
use crate::runtime::{Runtime, TaskCost};
use crate::support::lock;
use crate::task::{Cursor, Groups, InputRecords, RunContext, RunPurpose, Stage, Task, TaskOutput};
use anyhow::{Context, Result, bail};
use std::sync::{Arc, Mutex};

pub(super) struct JavaTasks {
    pub link: Arc<Link>,
    pub context: RunContext,
    pub playground: Arc<Playground>,
    pub submission: Arc<Submission>,
    /// One for each of the job's input files.
    pub sources: Vec<Source>,
    /// None for keys whose own bytes sort.
    pub ranks: Option<Arc<Mutex<KeyRanks>>>,
    /// The stage that the case tests alone.
    pub only_stage: Option<Stage>,
}

impl JavaTasks {
    pub fn scene(&self) -> Scene<'_> {
        Scene { context: &self.context, playground: &self.playground, job: Some(&self.submission.all_settings) }
    }

    /// A request that asks nothing back.
    pub fn ask(&self, kind: Request, body: &Message) -> Result<Vec<u8>> {
        self.link.call(self.link.request(kind, self.scene()).append(&body.0), self.scene(), &mut Plain)
    }

    /// The same, about shuffled records.
    pub fn ask_about<'a>(
        &self,
        kind: Request,
        mut body: Message,
        records: impl Iterator<Item = (&'a [u8], &'a [u8])>,
    ) -> Result<Vec<u8>> {
        for (key, value) in records {
            write_as_emitted(key, value, self.ranks.as_deref(), &mut body)?;
        }
        self.ask(kind, &body)
    }

    /// Records that were typed in a spec, as a mapper would have emitted them.
    pub fn shuffled(&self, typed: &Records) -> Result<Records> {
        let mut body = Message::default();
        for (key, value) in typed.iter() {
            write_typed(&decode(key)?, &mut body);
            write_typed(&decode(value)?, &mut body);
        }
        let mut records = Records::default();
        self.each_shuffled(&self.ask(Request::Encode, &body)?, &mut |item| {
            if let Received::Shuffled(key, value) = item {
                records.push(key, value);
            }
            Ok(())
        })?;
        Ok(records)
    }

    /// Passes on what a worker emitted, with its shuffled records in the engine's form.
    fn each_shuffled(&self, emitted: &[u8], each: &mut dyn FnMut(Received) -> Result<()>) -> Result<()> {
        if let Some(ranks) = &self.ranks {
            let keys = items(emitted).map_while(Result::ok).filter_map(|item| match item {
                Item::Shuffled { key, .. } => Some(key),
                _ => None,
            });
            lock(ranks).add(keys, &self.link.limits, &mut |body| self.ask(Request::PlaceKeys, body))?;
        }
        let (mut engines_key, mut engines_value) = (Vec::new(), Vec::new());
        for item in items(emitted) {
            match (item?, &self.ranks) {
                (Item::Shuffled { partition, key, value }, None) => {
                    write_shuffled_key(partition, key, &mut engines_key);
                    each(Received::Shuffled(&engines_key, value))?;
                }
                (Item::Shuffled { partition, key, value }, Some(ranks)) => {
                    let ranked = lock(ranks).of_key(key).cloned().context("a key has no rank")?;
                    write_shuffled_key(partition, &ranked.label, &mut engines_key);
                    engines_value.clear();
                    if *ranked.key == *key {
                        engines_value.push(HAS_KEY_OF_LABEL);
                    } else {
                        engines_value.push(HAS_OWN_KEY);
                        put_chunk(&mut engines_value, key);
                    }
                    engines_value.extend_from_slice(value);
                    each(Received::Shuffled(&engines_key, &engines_value))?;
                }
                (other, _) => each(Received::Other(other))?,
            }
        }
        Ok(())
    }

    /// The start of a request, as Task.java reads it.
    fn request(&self, task: &Task) -> Message {
        let mut request = self.link.request(Request::Task, self.scene());
        let run = task.run;
        // A combiner's records stay in the partition that they came from.
        let (partitions, partition) =
            if task.stage == Stage::Combine { (1, task.partition) } else { (run.partitions, 0) };
        for count in
            [task.stage as usize, run.step, task.number, task.index, run.maps, run.reducers, partitions, partition]
        {
            request.count(count);
        }
        request.flag(self.only_stage.is_some());
        request
    }

    fn run(&self, task: &Task, mut request: Message, mut feed: Feed, out: &mut TaskOutput) -> Result<()> {
        feed.write_piece(&mut request)?;
        let mut call = TaskCall { tasks: self, task, feed, out };
        let reply = self.link.call(&request, self.scene(), &mut call)?;
        call.take(&reply)
    }

    fn run_on_groups(&self, task: &Task, groups: &mut dyn Groups, out: &mut TaskOutput) -> Result<()> {
        self.run(task, self.request(task), Feed::Groups(GroupFeed::new(groups, self.ranks.as_deref())), out)
    }
}

enum Received<'a> {
    Shuffled(&'a [u8], &'a [u8]),
    Other(Item<'a>),
}

/// Where a file is cut, for a task whose first record starts at `offset`.
///
/// That is within the record before. Hadoop's readers pass over what is left of that one, and a faulty reader does not.
fn cut_before(offset: u64, file_length: u64) -> u64 {
    if offset == 0 || offset >= file_length { offset.min(file_length) } else { offset.saturating_sub(2).max(1) }
}

impl Runtime for JavaTasks {
    fn map(&self, task: &Task, input: &mut dyn InputRecords, out: &mut TaskOutput) -> Result<()> {
        let extent = task.source.context("a map task has no split")?;
        let place = extent.place.context("a map task has no split")?;
        let source = &self.sources[place.file];
        let mut request = self.request(task);
        request.count(source.kind as usize).chunk(&source.uri).chunk(&source.split);
        if !source.kind.is_read_by_the_job() {
            request.number(extent.start).number(extent.length).count(0).count(1);
            return self.run(task, request, Feed::Records(input), out);
        }
        let [start, end] = [place.from, place.to].map(|offset| cut_before(offset, place.file_length));
        request.number(start).number(end - start).count(place.turn).count(place.turns);
        // The cluster check chooses its cuts by the lines that were read.
        while self.context.purpose == RunPurpose::Test && input.next()?.is_some() {}
        self.run(task, request, Feed::Nothing, out)
    }

    fn combine(&self, task: &Task, groups: &mut dyn Groups, out: &mut TaskOutput) -> Result<()> {
        self.run_on_groups(task, groups, out)
    }

    fn reduce(&self, task: &Task, groups: &mut dyn Groups, out: &mut TaskOutput) -> Result<()> {
        self.run_on_groups(task, groups, out)
    }

    /// The mapper's worker chose it, for each record.
    fn partition(&self, key: &[u8], _: &[u8], _: usize) -> Result<usize> {
        Ok(read_shuffled_key(key)?.0)
    }

    fn partitions(&self, records: &Records, reducers: usize) -> Result<Vec<usize>> {
        let mut body = Message::default();
        body.count(reducers);
        let reply = self.ask_about(Request::Partition, body, records.iter())?;
        let mut reader = Reader(&reply);
        records.iter().map(|_| reader.count()).collect()
    }

    fn task_cost(&self) -> TaskCost {
        TaskCost::Request
    }

    fn counts_own_records(&self) -> bool {
        true
    }

    fn reads_by_itself(&self, file: usize) -> bool {
        self.sources[file].kind.is_read_by_the_job()
    }

    fn knows_current_record(&self) -> bool {
        !self.sources.iter().any(|source| source.kind.is_read_by_the_job())
    }

    fn has_text_keys(&self) -> bool {
        false
    }
}

struct TaskCall<'a, 'task, 'feed, 'out> {
    tasks: &'a JavaTasks,
    task: &'a Task<'task>,
    feed: Feed<'feed>,
    out: &'a mut TaskOutput<'out>,
}

impl TaskCall<'_, '_, '_, '_> {
    fn take(&mut self, emitted: &[u8]) -> Result<()> {
        let Self { tasks, task, out, .. } = self;
        // Most records are for the same file as the one before.
        let mut last_file: (Vec<u8>, Option<String>) = Default::default();
        tasks.each_shuffled(emitted, &mut |received| match received {
            Received::Shuffled(key, value) | Received::Other(Item::Shuffled { key, value, .. }) => out.put(key, value),
            Received::Other(Item::At(moment, key)) => {
                task.cursor.set(moment);
                set_key(task.cursor, key);
                Ok(())
            }
            Received::Other(Item::Output { file, record }) => {
                if last_file.0 != file {
                    let name = String::from_utf8_lossy(file);
                    last_file = (
                        file.into(),
                        if name.starts_with(NOT_A_FILE) { Some(name.into()) } else { output_of_file(&name) },
                    );
                }
                let [key, value] = record.to_record();
                match &last_file.1 {
                    None => out.put(&key, &value),
                    Some(name) => out.meter(key.len() + value.len()).and_then(|()| task.put_named(name, &key, &value)),
                }
            }
            Received::Other(Item::Counter { group, name, value }) => {
                add_counter(&mut task.report.borrow_mut().counters, &group, &name, value, task.run.counter_limits)
            }
        })
    }
}

impl Caller for TaskCall<'_, '_, '_, '_> {
    fn answer(&mut self, question: u8, about: Reader, answer: &mut Message) -> Result<()> {
        match question {
            protocol::NEED_INPUT => self.feed.write_piece(answer),
            protocol::EMITTED => self.take(about.0),
            _ => bail!("a task asked the unexpected question {question}"),
        }
    }

    fn log(&mut self, line: &str) {
        self.task.log(line);
    }

    fn cursor(&self) -> Option<&Cursor> {
        Some(self.task.cursor)
    }
}
