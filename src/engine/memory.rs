//! Output kept in memory: a spec's, and what passes between steps.

use crate::job::{Destination, Meter, PartName, Sink};
use crate::record::Records;
use crate::support::lock;
use anyhow::Result;
use std::sync::Mutex;

pub(crate) struct Memory<'a> {
    parts: Mutex<Vec<(PartName, Records)>>,
    meter: &'a Meter,
    /// Where named outputs go, if not here.
    named: Option<&'a dyn Destination>,
}

impl<'a> Memory<'a> {
    pub fn new(meter: &'a Meter, named: Option<&'a dyn Destination>) -> Self {
        Self { parts: Mutex::default(), meter, named }
    }

    /// By output, and within one, in the order of their files.
    pub fn into_parts(self) -> Vec<(PartName, Records)> {
        let mut parts = std::mem::take(&mut *lock(&self.parts));
        parts.sort_by(|(left, _), (right, _)| left.cmp(right));
        parts
    }
}

impl Destination for Memory<'_> {
    fn open(&self, name: PartName) -> Result<Box<dyn Sink + '_>> {
        match self.named {
            Some(elsewhere) if name.output.is_some() => elsewhere.open(name),
            _ => Ok(Box::new(Part { memory: self, name, records: Records::default(), held: 0 })),
        }
    }
}

struct Part<'a> {
    memory: &'a Memory<'a>,
    name: PartName,
    records: Records,
    held: usize,
}

impl Part<'_> {
    fn settle(&mut self) -> Result<()> {
        let size = self.records.bytes().len();
        self.memory.meter.hold(size - std::mem::replace(&mut self.held, size))
    }
}

impl Sink for Part<'_> {
    fn put(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.records.push(key, value);
        if self.records.bytes().len() - self.held > 1 << 20 { self.settle() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        self.settle()?;
        lock(&self.memory.parts).push((self.name.clone(), std::mem::take(&mut self.records)));
        Ok(())
    }
}
