//! What a job's code can do and ask while it runs.

use super::option::Opt;
use crate::config::settings;
use crate::record::encode;
use crate::support::{DecodedText, read_text, suggest};
use crate::task::{Fault, Moment, Random, Stage, Task, TaskOutput, stop};
use anyhow::{Context as _, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::borrow::Borrow;
use std::fmt::Display;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::SystemTime;

/// A task's link to the job around it. It emits records with keys `K` and values `V`.
pub struct Context<'a, 'task, 'out, K, V> {
    task: &'a Task<'task>,
    out: &'a mut TaskOutput<'out>,
    /// The key and then the value of the record being emitted. It is reused, to save an allocation for each.
    encoded: Vec<u8>,
    /// The generator, and the moment in the task that it was made for.
    random: Option<(Moment, Random)>,
    kind: PhantomData<fn(K, V)>,
}

impl<'a, 'task, 'out, K, V> Context<'a, 'task, 'out, K, V> {
    pub(super) fn new(task: &'a Task<'task>, out: &'a mut TaskOutput<'out>) -> Self {
        Self { task, out, encoded: Vec::with_capacity(64), random: None, kind: PhantomData }
    }

    /// Emits a record. Both sides are borrowed, so a `&str` serves for a `String`.
    #[inline]
    pub fn emit<Key, Value>(&mut self, key: &Key, value: &Value)
    where
        K: Borrow<Key>,
        V: Borrow<Value>,
        Key: Serialize + ?Sized,
        Value: Serialize + ?Sized,
    {
        let key_length = self.encode(key, value);
        let (key, value) = self.encoded.split_at(key_length);
        self.out.put(key, value).unwrap_or_else(|error| stop(error));
    }

    /// Writes a record to a named output, which the job must have [declared](crate::JobBuilder::output).
    pub fn emit_to(&mut self, output: &str, key: &(impl Serialize + ?Sized), value: &(impl Serialize + ?Sized)) {
        let key_length = self.encode(key, value);
        self.put_named(output, key_length).unwrap_or_else(|error| stop(error));
    }

    /// Fills `self.encoded`, and returns the length of the key.
    #[inline(always)]
    fn encode(&mut self, key: &(impl Serialize + ?Sized), value: &(impl Serialize + ?Sized)) -> usize {
        self.encoded.clear();
        encode(key, &mut self.encoded).unwrap_or_else(|error| stop(error));
        let key_length = self.encoded.len();
        encode(value, &mut self.encoded).unwrap_or_else(|error| stop(error));
        key_length
    }

    fn put_named(&mut self, output: &str, key_length: usize) -> Result<()> {
        if self.task.named_outputs.borrow().iter().all(|(name, _)| name != output) {
            check_named_output(self.task, output)?;
        }
        self.out.meter(self.encoded.len())?;
        let (key, value) = self.encoded.split_at(key_length);
        self.task.put_named(output, key, value)
    }

    /// Adds `amount` to a counter.
    pub fn count(&mut self, group: &str, name: &str, amount: i64) {
        self.task.count(group, name, amount).unwrap_or_else(|error| stop(error));
    }

    /// Logs a line. A spec shows it when the case fails, or with `--nocapture`.
    pub fn log(&mut self, message: impl Display) {
        self.task.log(&message.to_string());
    }

    /// The value of an option. It is parsed on each call, so read it in `setup`.
    pub fn option<T: DeserializeOwned>(&self, option: &Opt<T>) -> Result<T> {
        option.read(self.task.run.settings).map_err(|error| Fault::setup(error).into())
    }

    /// The text of any setting, such as one from a `-conf` file or `mapreduce.task.partition`.
    pub fn setting(&self, name: &str) -> Option<String> {
        let name = settings::canonical(name);
        if self.task.run.context.is_on_hadoop
            && let Some(value) = settings::from_environment(name)
        {
            return Some(value);
        }
        // Hadoop gives each task some settings of its own, such as its id.
        if name.starts_with("mapreduce.")
            && let Some((_, value)) = self.task.own_settings().into_iter().find(|(own, _)| *own == name)
        {
            return Some(value);
        }
        self.task.run.settings.get(name).map(Into::into)
    }

    /// The name of the file that this map task reads, with its folders. Empty in a reducer.
    pub fn file(&self) -> &str {
        self.task.source.map_or("", |source| source.name)
    }

    /// The byte offset of the mapper's line in its file. It is 0 anywhere else.
    pub fn offset(&self) -> u64 {
        match self.task.cursor.moment() {
            Moment::Record(offset) if self.task.stage == Stage::Map => offset,
            _ => 0,
        }
    }

    /// The path of a side file, or of a file in an unpacked archive (`archive.zip/inner.txt`), if it was given.
    pub fn side_file(&self, name: &str) -> Option<PathBuf> {
        let (first, rest) = name.split_once('/').unwrap_or((name, ""));
        let file = self.task.run.context.side_files.iter().find(|file| file.name == first)?;
        let path = if rest.is_empty() { file.path.clone() } else { file.path.join(rest) };
        path.exists().then_some(path)
    }

    /// The text of a side file, if it was given. It may be UTF-8, or UTF-16 with a byte order mark.
    pub fn side_text(&self, name: &str) -> Result<Option<String>> {
        let Some(path) = self.side_file(name) else { return Ok(None) };
        let bytes = std::fs::read(path).with_context(|| format!("cannot read the side file `{name}`"))?;
        let DecodedText { text, is_valid, .. } = read_text(&bytes);
        ensure!(is_valid, "the side file `{name}` is not valid UTF-8; save it as UTF-8");
        Ok(Some(text))
    }

    /// Random numbers. In a spec they follow from its `seed` and the current record; in a run they are real.
    pub fn random(&mut self) -> &mut Random {
        let moment = self.task.cursor.moment();
        let seed = self.task.run.context.seed;
        // Seeding anew for each record gives it the same numbers, whichever task it falls to.
        if seed.is_some() {
            self.random.take_if(|(made_for, _)| *made_for != moment);
        }
        let (_, random) = self.random.get_or_insert_with(|| match seed {
            Some(seed) => (moment, self.task.random(seed)),
            None => (moment, Random::unseeded()),
        });
        random
    }

    /// The time: a spec's `now`, or in a run the real one.
    pub fn now(&self) -> SystemTime {
        self.task.run.context.now.unwrap_or_else(SystemTime::now)
    }
}

/// Fails unless the task may write to the named output.
fn check_named_output(task: &Task, output: &str) -> Result<()> {
    ensure!(
        task.stage != Stage::Combine,
        Fault::setup("a combiner may run any number of times, so it cannot write a named output")
    );
    let declared = task.run.outputs.iter().map(String::as_str);
    ensure!(
        declared.clone().any(|name| name == output),
        Fault::setup(format!("the job does not declare the named output `{output}`")).help(suggest(output, declared))
    );
    Ok(())
}
