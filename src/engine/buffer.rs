//! A map task's sort buffer. Keys are interned, so that only the distinct ones are partitioned and sorted.

use super::sorted::{Sorted, chunk_length, prefix};
use crate::job::Meter;
use crate::record::{put_chunk, take_chunk};
use anyhow::Result;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hasher};

/// Both are small enough for a spill to stay in the processor's cache.
const MOST_KEYS: usize = 1 << 18;
const MOST_BYTES: usize = 8 << 20;

#[derive(Clone, Copy)]
struct Key {
    start: u32,
    length: u32,
    count: u32,
    /// The size of its values; during a spill, where the next one goes.
    value_bytes: u32,
}

pub(super) struct Buffer {
    key_bytes: Vec<u8>,
    keys: Vec<Key>,
    table: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
    /// For each record, its key's index and its value.
    log: Vec<u8>,
    records: usize,
    /// Whether the last spill had keys that repeat. While they do not, looking them up is wasted.
    pub repeats: bool,
}

impl Buffer {
    pub fn new() -> Self {
        let (key_bytes, keys, log) = (Vec::with_capacity(256), Vec::with_capacity(28), Vec::with_capacity(256));
        Self {
            key_bytes,
            keys,
            table: HashTable::with_capacity(28),
            hasher: Default::default(),
            log,
            records: 0,
            repeats: true,
        }
    }

    #[inline]
    pub fn push(&mut self, key: &[u8], value: &[u8]) {
        let index = if self.repeats { self.intern(key) } else { self.add(key) };
        let entry = &mut self.keys[index as usize];
        entry.count += 1;
        entry.value_bytes += chunk_length(value) as u32;
        self.log.extend_from_slice(&index.to_ne_bytes());
        put_chunk(&mut self.log, value);
        self.records += 1;
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.keys.len() >= MOST_KEYS || self.log.len() + self.key_bytes.len() >= MOST_BYTES
    }

    pub fn is_empty(&self) -> bool {
        self.records == 0
    }

    #[inline]
    fn key(&self, index: u32) -> &[u8] {
        let key = &self.keys[index as usize];
        &self.key_bytes[key.start as usize..][..key.length as usize]
    }

    #[inline]
    fn hash(&self, key: &[u8]) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(key);
        hasher.finish()
    }

    #[inline]
    fn intern(&mut self, key: &[u8]) -> u32 {
        let hash = self.hash(key);
        if let Some(&index) = self.table.find(hash, |&index| self.key(index) == key) {
            return index;
        }
        let (index, mut table) = (self.add(key), std::mem::take(&mut self.table));
        table.insert_unique(hash, index, |&index| self.hash(self.key(index)));
        self.table = table;
        index
    }

    #[inline]
    fn add(&mut self, key: &[u8]) -> u32 {
        self.keys.push(Key { start: self.key_bytes.len() as u32, length: key.len() as u32, count: 0, value_bytes: 0 });
        self.key_bytes.extend_from_slice(key);
        self.keys.len() as u32 - 1
    }

    /// Each key's partition, prefix and index, in the order of the spill.
    fn sorted_keys(&self, partition: Option<Partition>) -> Result<Vec<(u32, u64, u32)>> {
        // Keys such as URLs begin alike, and a prefix is of use only past that.
        let first = self.key(0);
        let shared = (1..self.keys.len() as u32).fold(first.len(), |shared, index| {
            first[..shared].iter().zip(self.key(index)).take_while(|(a, b)| a == b).count()
        });
        let mut order: Vec<_> =
            (0..self.keys.len() as u32).map(|index| (0, prefix(&self.key(index)[shared..]), index)).collect();
        if let Some(partition) = partition {
            let mut unplaced = 0;
            for (index, value) in records(&self.log) {
                if index == unplaced {
                    order[index].0 = partition(self.key(index as u32), value)? as u32;
                    unplaced += 1;
                }
            }
        }
        order.sort_unstable_by_key(|&(partition, prefix, _)| u128::from(partition) << 64 | u128::from(prefix));
        for tied in order.chunk_by_mut(|left, right| (left.0, left.1) == (right.0, right.1)) {
            if tied.len() > 1 {
                tied.sort_unstable_by_key(|&(_, _, index)| (self.key(index), index));
            }
        }
        Ok(order)
    }

    /// Empties the buffer, which must hold something, into a run for each reducer.
    pub fn spill<'m>(&mut self, partition: Option<Partition>, meter: &'m Meter) -> Result<Sorted<'m>> {
        let order = self.sorted_keys(partition)?;
        let repeated = order
            .array_windows()
            .filter(|[left, right]| left.1 == right.1 && self.key(left.2) == self.key(right.2))
            .count();
        self.repeats = (order.len() - repeated) * 10 < self.records * 9;

        let mut sorted =
            Sorted::new(meter, self.key_bytes.len() + self.log.len() - 4 * self.records + 4 * self.keys.len());
        for run in order.chunk_by(|left, right| left.0 == right.0) {
            for &(_, _, index) in run {
                let Key { count, value_bytes, .. } = self.keys[index as usize];
                sorted.begin_group(self.key(index), count as usize, value_bytes as usize);
                self.keys[index as usize].value_bytes = sorted.bytes.len() as u32;
                sorted.bytes.resize(sorted.bytes.len() + value_bytes as usize, 0);
            }
            sorted.end_run(run[0].0 as usize)?;
        }
        let mut log = &self.log[..];
        while let Some((index, chunk)) = log.split_first_chunk() {
            log = chunk;
            let length = chunk_length(take_chunk(&mut log));
            let next = &mut self.keys[u32::from_ne_bytes(*index) as usize].value_bytes;
            sorted.bytes[*next as usize..][..length].copy_from_slice(&chunk[..length]);
            *next += length as u32;
        }

        self.key_bytes.clear();
        self.keys.clear();
        self.table.clear();
        self.log.clear();
        self.records = 0;
        Ok(sorted)
    }
}

/// The reducer for a key, given its first value.
pub(super) type Partition<'a> = &'a dyn Fn(&[u8], &[u8]) -> Result<usize>;

fn records(mut log: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    std::iter::from_fn(move || {
        let (index, rest) = log.split_first_chunk()?;
        log = rest;
        Some((u32::from_ne_bytes(*index) as usize, take_chunk(&mut log)))
    })
}
