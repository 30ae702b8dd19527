//! A step written in Rust, erased to [`Tasks`].

use super::stages::{decode_line, unreadable};
use super::*;
use crate::record::{
    self, Mistyped, Node, Records, Shape, Value, coerce, decode, decode_into, encode, first_of_pair, join_pair,
};
use crate::support::LineCutter;
use anyhow::{Result, ensure};
use std::marker::PhantomData;

pub(super) type MapTask = Box<dyn Fn(&Task, &mut dyn Items, &mut Out) -> Result<()> + Send + Sync>;
pub(super) type ReduceTask = Box<dyn Fn(&Task, &mut dyn Groups, &mut Out) -> Result<()> + Send + Sync>;
pub(super) type Partitioner = Box<dyn Fn(&[u8], usize) -> Result<usize> + Send + Sync>;
/// Encodes a key and a value that were typed in a spec.
pub(super) type Accept = fn(&Node, &Node) -> Result<[Vec<u8>; 2], Mistyped>;

#[derive(Default)]
pub(super) struct RustStep {
    pub outline: Outline,
    /// One for all files, or one for each of the outline's `inputs`.
    pub mappers: Vec<MapTask>,
    pub combiner: Option<ReduceTask>,
    pub reducer: Option<ReduceTask>,
    pub partitioner: Option<Partitioner>,
    /// By stage.
    pub accept: [Option<Accept>; 3],
}

impl RustStep {
    fn mapper_for(&self, file: &str) -> Result<&MapTask> {
        let patterns = &self.outline.inputs;
        if patterns.is_empty() {
            return Ok(&self.mappers[0]);
        }
        let any_case = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
        let matches = |pattern: &String, name| {
            glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches_with(name, any_case))
        };
        let index = file.rsplit('/').find_map(|name| patterns.iter().position(|pattern| matches(pattern, name)));
        let help = || format!("Give it files, or folders, whose names match: {}.", patterns.join(", "));
        Ok(&self.mappers
            [index.ok_or_else(|| Fault::setup(format!("the job has no mapper for the file `{file}`")).help(help()))?])
    }
}

impl Tasks for RustStep {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn map(&self, task: &Task, input: &mut dyn Items, out: &mut Out) -> Result<()> {
        self.mapper_for(task.source.map_or("", |source| source.name))?(task, input, out)
    }

    fn combine(&self, task: &Task, groups: &mut dyn Groups, out: &mut Out) -> Result<()> {
        run_or_pass_on(self.combiner.as_ref(), task, groups, out)
    }

    fn reduce(&self, task: &Task, groups: &mut dyn Groups, out: &mut Out) -> Result<()> {
        run_or_pass_on(self.reducer.as_ref(), task, groups, out)
    }

    fn partition(&self, key: &[u8], _: &[u8], reducers: usize) -> Result<usize> {
        let Some(partitioner) = &self.partitioner else {
            return Ok(record::partition_of(record::key_hash(key), reducers));
        };
        let chosen = partitioner(key, reducers)?;
        ensure!(
            chosen < reducers,
            "the partitioner sent the key {} to reducer {chosen}, and the {reducers} reducers are numbered 0 to {}",
            decode::<Value>(key)?,
            reducers - 1
        );
        Ok(chosen)
    }

    #[inline]
    fn write_line(&self, key: &[u8], value: &[u8], separator: &[u8], out: &mut Vec<u8>) -> Result<()> {
        Ok(record::write_line(key, value, separator, out)?)
    }

    fn read(
        &self,
        side: Side,
        as_lines: Option<&str>,
        records: &Records,
        _: &Env,
        each: &mut dyn FnMut(Pair) -> Result<()>,
    ) -> Result<()> {
        let [key_shape, value_shape] = match side {
            Side::Named => &[Shape::Unknown, Shape::Unknown],
            Side::Output { reduced: true } => &self.outline.output,
            _ => &self.outline.shuffled,
        };
        let holds = |value: &Value, breaks: &[char]| {
            matches!(value, Value::Text(text) if text.contains(breaks)) || matches!(value, Value::Bytes(_))
        };
        records.iter().try_for_each(|(key_bytes, value_bytes)| {
            let (mut key, mut value) = (decode(key_bytes)?, decode(value_bytes)?);
            if let Some(separator) = as_lines {
                // A record that is one line, and is cut where it was joined, keeps its types.
                if separator == "\t"
                    && key != Value::Null
                    && !holds(&key, &['\t', '\n', '\r'])
                    && !holds(&value, &['\n', '\r'])
                {
                    return each((key, value));
                }
                let mut text = Vec::new();
                record::write_line(key_bytes, value_bytes, separator.as_bytes(), &mut text)?;
                return LineCutter::default().cut(&text, |line| each(record::line_as_pair(line)));
            }
            key_shape.mark_untyped(&mut key);
            value_shape.mark_untyped(&mut value);
            each((key, value))
        })
    }

    fn accept(&self, stage: Stage, pairs: &[(&Node, &Node)], _: &Env) -> Result<Records, Mistyped> {
        let accept =
            self.accept[stage as usize].ok_or_else(|| serde::de::Error::custom("this stage takes no records"))?;
        pairs.iter().map(|(key, value)| accept(key, value).map(|[key, value]| (key, value))).collect()
    }
}

fn run_or_pass_on(reducer: Option<&ReduceTask>, task: &Task, groups: &mut dyn Groups, out: &mut Out) -> Result<()> {
    if let Some(reducer) = reducer {
        return reducer(task, groups, out);
    }
    while groups.next_key()? {
        let key = groups.key().to_owned();
        while let Some(value) = groups.next_value()? {
            out.put(&key, value)?;
        }
    }
    Ok(())
}

pub(super) fn accept<K: Data, V: Data>(key: &Node, value: &Node) -> Result<[Vec<u8>; 2], Mistyped> {
    let mut encoded = [Vec::new(), Vec::new()];
    let written = encode(&coerce::<K>(key)?, &mut encoded[0]).and(encode(&coerce::<V>(value)?, &mut encoded[1]));
    written.map(|()| encoded).map_err(serde::de::Error::custom)
}

/// A spec gives a secondary sort's reducer what it sees: a group, and `[order, value]`.
pub(super) fn accept_sorted<G: Data, O: Data, V: Data>(group: &Node, pair: &Node) -> Result<[Vec<u8>; 2], Mistyped> {
    let [group, pair] = accept::<G, (O, V)>(group, pair)?;
    let (order, value) = first_of_pair(&pair).map_err(serde::de::Error::custom)?;
    let mut key = Vec::new();
    join_pair(&group, order, &mut key);
    Ok([key, value.into()])
}

type Hook<T, K, V> = fn(&mut T, &mut Context<K, V>) -> Result<()>;

/// Setup, the body, and cleanup even after an error, as Hadoop runs them.
fn lifecycle<T: Clone, K, V>(
    original: &T,
    (setup, cleanup): (Hook<T, K, V>, Hook<T, K, V>),
    task: &Task,
    out: &mut Out,
    body: impl FnOnce(&mut T, &mut Context<K, V>) -> Result<()>,
) -> Result<()> {
    let (mut instance, mut context) = (original.clone(), Context::new(task, out));
    task.cursor.set(Moment::Setup);
    setup(&mut instance, &mut context)?;
    let result = body(&mut instance, &mut context);
    let reached = task.cursor.moment();
    task.cursor.set(Moment::Cleanup);
    if result.is_ok() {
        return cleanup(&mut instance, &mut context);
    }
    // The first error is the one to tell, whatever a cleanup makes of the half-done work.
    let _ = guarded(|| cleanup(&mut instance, &mut context));
    task.cursor.set(reached);
    result
}

pub(super) fn line_task<K: Data, V: Data, M: Mapper<K, V>>(mapper: M) -> MapTask {
    Box::new(move |task, items, out| {
        lifecycle(&mapper, (M::setup, M::cleanup), task, out, |mapper, out| mapper.run(&mut Lines { items, task }, out))
    })
}

pub(super) fn pair_task<KeyIn: Data, ValueIn: Data, K: Data, V: Data, M: PairMapper<KeyIn, ValueIn, K, V>>(
    mapper: M,
) -> MapTask {
    Box::new(move |task, items, out| {
        let separator = task.run.settings.separator(settings::KEY_VALUE_SEPARATOR);
        lifecycle(&mapper, (M::setup, M::cleanup), task, out, |mapper, out| {
            let mut cut = [Vec::new(), Vec::new()];
            while let Some(item) = items.next()? {
                task.enter_key(item.offset, item.key.unwrap_or_default());
                let (key, value) = match item.key {
                    Some(key) => (key, item.value),
                    None => {
                        let line = decode_line(task, item.value)?;
                        // Hadoop uses only the separator's first character.
                        let (key, value) =
                            separator.chars().next().and_then(|first| line.split_once(first)).unwrap_or((&line, ""));
                        cut.iter_mut().for_each(Vec::clear);
                        encode(key, &mut cut[0]).and(encode(value, &mut cut[1]))?;
                        (&cut[0][..], &cut[1][..])
                    }
                };
                mapper.map(
                    decode(key).map_err(unreadable::<KeyIn>)?,
                    decode(value).map_err(unreadable::<ValueIn>)?,
                    out,
                )?;
            }
            Ok(())
        })
    })
}

pub(super) fn reduce_task<K: Data, V: Data, KeyOut: Data, ValueOut: Data, R: Reducer<K, V, KeyOut, ValueOut>>(
    reducer: R,
) -> ReduceTask {
    Box::new(move |task, groups, out| {
        lifecycle(&reducer, (R::setup, R::cleanup), task, out, |reducer, out| {
            let (mut last, mut position) = (None::<K>, 0);
            let result = guarded(|| {
                while groups.next_key()? {
                    task.enter_key(position, groups.key());
                    position += 1;
                    let key = match &mut last {
                        Some(key) => decode_into(groups.key(), key).map(|()| &*key),
                        None => decode(groups.key()).map(|key| &*last.insert(key)),
                    };
                    reducer.reduce(key.map_err(unreadable::<K>)?, Values { groups, kind: PhantomData }, out)?;
                }
                Ok(())
            });
            if task.stage == Stage::Reduce {
                task.tally.borrow_mut().counters.count(RecordCount::ReduceGroups, position);
            }
            Ok(result.map_err(|fault| *fault).inspect_err(|_| task.cursor.set_key(groups.key()))?)
        })
    })
}
