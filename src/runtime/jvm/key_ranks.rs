//! Gives keys labels whose bytes sort as the job's comparator sorts the keys, so that the engine needs no comparator.
//!
//! Keys that compare as equal share a label, whatever their bytes. The engine then varies their order, as a cluster does.

use super::protocol::{Message, Reader};
use crate::config::{Limit, Limits};
use anyhow::{Context, Result};
use foldhash::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// About how much memory a key takes besides its bytes.
const BYTES_PER_KEY: usize = 96;
/// Each round shows the worker so many known keys for each new one, and narrows a new key's place by that factor.
const LANDMARKS_PER_KEY: usize = 8;

/// Makes the request of KeyPlaces.java, given its body.
pub(super) type Ask<'a> = &'a mut dyn FnMut(&Message) -> Result<Vec<u8>>;

#[derive(Default)]
pub(super) struct KeyRanks {
    /// In order, with one key for each label.
    ranked: Vec<Ranked>,
    /// Every key so far.
    by_key: HashMap<Arc<[u8]>, Ranked>,
    bytes_held: usize,
}

#[derive(Clone)]
pub(super) struct Ranked {
    pub label: Arc<[u8]>,
    /// The first key that got the label.
    pub key: Arc<[u8]>,
}

/// New keys that compare as equal, on the way to their place.
struct Newcomer<'a> {
    keys: Vec<&'a [u8]>,
    /// The known keys that it may still equal. Once there is none, it goes before this range's start.
    among: Range<usize>,
    equals: Option<usize>,
}

impl KeyRanks {
    pub fn of_key(&self, key: &[u8]) -> Option<&Ranked> {
        self.by_key.get(key)
    }

    pub fn key_of(&self, label: &[u8]) -> Result<&[u8]> {
        let index = self.ranked.binary_search_by(|ranked| (*ranked.label).cmp(label)).ok();
        Ok(&self.ranked[index.context("a key has no rank")?].key)
    }

    /// Labels those of the keys that have no label yet.
    pub fn add<'a>(&mut self, keys: impl Iterator<Item = &'a [u8]>, limits: &Limits, ask: Ask) -> Result<()> {
        let mut seen = foldhash::HashSet::default();
        let new: Vec<_> = keys.filter(|key| !self.by_key.contains_key(*key) && seen.insert(*key)).collect();
        if new.is_empty() {
            return Ok(());
        }
        self.bytes_held += new.iter().map(|key| key.len() + BYTES_PER_KEY).sum::<usize>();
        limits.check(Limit::Memory, self.bytes_held)?;
        let everywhere = 0..self.ranked.len();
        let mut newcomers: Vec<_> =
            new.iter().map(|&key| Newcomer { keys: vec![key], among: everywhere.clone(), equals: None }).collect();
        newcomers = self.narrow(newcomers, false, ask)?;
        while newcomers.iter().any(|newcomer| !newcomer.among.is_empty()) {
            newcomers = self.narrow(newcomers, true, ask)?;
        }
        self.insert(&newcomers);
        Ok(())
    }

    /// One round. It gives the newcomers in order, with those that are equal joined.
    fn narrow<'a>(&self, mut newcomers: Vec<Newcomer<'a>>, are_sorted: bool, ask: Ask) -> Result<Vec<Newcomer<'a>>> {
        let mut landmarks = Vec::new();
        for alike in newcomers.chunk_by(|left, right| left.among == right.among) {
            let among = alike[0].among.clone();
            landmarks.extend(among.clone().step_by(among.len().div_ceil(LANDMARKS_PER_KEY * alike.len()).max(1)));
        }
        landmarks.sort_unstable();
        landmarks.dedup();
        let mut request = Message::default();
        request.flag(are_sorted).chunks(landmarks.iter().map(|&index| &self.ranked[index].key));
        let reply = ask(request.chunks(newcomers.iter().map(|newcomer| newcomer.keys[0])))?;
        let mut reader = Reader(&reply);
        let mut narrowed: Vec<Newcomer> = Vec::with_capacity(newcomers.len());
        for _ in 0..newcomers.len() {
            let Newcomer { keys, among, equals } =
                newcomers.get_mut(reader.count()?).context("no such key was sent")?;
            let (equals_previous, passed, equals_next) = (reader.flag()?, reader.count()?, reader.flag()?);
            if let Some(previous) = narrowed.last_mut().filter(|_| equals_previous) {
                previous.keys.append(keys);
                continue;
            }
            // An inconsistent comparator may contradict an earlier round, which then stands.
            let within = |index: usize| index.clamp(among.start, among.end);
            let start =
                passed.checked_sub(1).and_then(|last| landmarks.get(last)).map_or(among.start, |last| within(last + 1));
            let end = landmarks.get(passed).map_or(among.end, |&next| within(next));
            let equals = equals.or((equals_next && among.contains(&end)).then_some(end));
            narrowed.push(Newcomer {
                keys: std::mem::take(keys),
                among: if equals.is_some() { end..end } else { start..end },
                equals,
            });
        }
        Ok(narrowed)
    }

    fn insert(&mut self, newcomers: &[Newcomer]) {
        let (joining, mut between): (Vec<_>, Vec<_>) = newcomers.iter().partition(|newcomer| newcomer.equals.is_some());
        for newcomer in joining {
            let ranked = &self.ranked[newcomer.among.start];
            self.by_key.extend(newcomer.keys.iter().map(|&key| (key.into(), ranked.clone())));
        }
        between.sort_by_key(|newcomer| newcomer.among.start);
        let mut known = std::mem::take(&mut self.ranked).into_iter().peekable();
        let mut passed = 0;
        for in_one_gap in between.chunk_by(|left, right| left.among.start == right.among.start) {
            let gap = in_one_gap[0].among.start;
            self.ranked.extend(known.by_ref().take(gap - passed));
            passed = gap;
            let stem =
                stem_between(self.ranked.last().map_or(&[], |low| &low.label), known.peek().map(|high| &*high.label));
            let width = (in_one_gap.len().ilog2() / 8 + 1) as usize;
            for (index, newcomer) in in_one_gap.iter().enumerate() {
                let counter = index.to_be_bytes();
                let label = [&stem, &counter[counter.len() - width..], &[0x80]].concat().into();
                let ranked = Ranked { label, key: newcomer.keys[0].into() };
                self.by_key.insert(ranked.key.clone(), ranked.clone());
                self.by_key.extend(newcomer.keys[1..].iter().map(|&key| (key.into(), ranked.clone())));
                self.ranked.push(ranked);
            }
        }
        self.ranked.extend(known);
    }
}

/// Bytes that lie between two labels, whatever is put after them. No label ends in 0, so there always are such.
fn stem_between(low: &[u8], mut high: Option<&[u8]>) -> Vec<u8> {
    let mut stem = Vec::new();
    loop {
        let floor = low.get(stem.len()).copied().unwrap_or(0);
        let ceiling = high.and_then(|high| high.get(stem.len())).map_or(256, |&byte| u16::from(byte));
        if ceiling > u16::from(floor) + 1 {
            stem.push(u16::from(floor).midpoint(ceiling) as u8);
            return stem;
        }
        high = high.filter(|_| ceiling == u16::from(floor));
        stem.push(floor);
    }
}
