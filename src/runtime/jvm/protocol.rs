//! The messages between mrspec and a worker. Protocol.java has the same numbers.
//!
//! The two sides take turns. mrspec makes a [`Request`], and the worker ends it with [`DONE`] or [`FAILED`]. Before
//! that it may ask questions, and before mrspec answers one, it may make further requests. That is how a driver's jobs
//! run while the driver waits, and a combiner while its mapper does.

use crate::record::put_chunk;
use anyhow::{Context, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Request {
    Answer,
    Drive,
    Task,
    PlaceKeys,
    Partition,
    Encode,
    Decode,
    ReadFile,
    Shapes,
    Suspicions,
    Sources,
    UnpackFile,
}

pub(super) const DONE: u8 = 0;
pub(super) const FAILED: u8 = 1;
/// The job's frames. It needs no answer.
pub(super) const STILL_RUNNING: u8 = 2;
/// Asks for the settings of the request's job.
pub(super) const NEED_JOB: u8 = 3;
pub(super) const NEED_INPUT: u8 = 4;
/// Some of a task's records. The last come with [`DONE`].
pub(super) const EMITTED: u8 = 5;
pub(super) const SUBMIT: u8 = 6;
pub(super) const ENDED_ON_HADOOP: u8 = 7;

/// A message that is being written.
#[derive(Clone, Default)]
pub(super) struct Message(pub Vec<u8>);

impl Message {
    pub fn of(request: Request) -> Self {
        let mut bytes = Vec::with_capacity(512);
        bytes.push(request as u8);
        Self(bytes)
    }

    pub fn number(&mut self, number: u64) -> &mut Self {
        self.count(number as usize)
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        crate::record::put_length(&mut self.0, count);
        self
    }

    pub fn flag(&mut self, flag: bool) -> &mut Self {
        self.count(flag.into())
    }

    pub fn chunk(&mut self, chunk: impl AsRef<[u8]>) -> &mut Self {
        put_chunk(&mut self.0, chunk.as_ref());
        self
    }

    pub fn chunks(&mut self, chunks: impl IntoIterator<Item = impl AsRef<[u8]>>) -> &mut Self {
        let chunks: Vec<_> = chunks.into_iter().collect();
        self.count(chunks.len());
        chunks.iter().fold(self, |message, chunk| message.chunk(chunk))
    }

    pub fn named(&mut self, entries: impl IntoIterator<Item = (impl AsRef<[u8]>, impl AsRef<[u8]>)>) -> &mut Self {
        let entries: Vec<_> = entries.into_iter().collect();
        self.count(entries.len());
        entries.iter().fold(self, |message, (name, value)| message.chunk(name).chunk(value))
    }

    pub fn append(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }
}

/// What is left to read of a message. A job can write to the worker's pipe, so nothing in it is taken on trust.
pub(super) struct Reader<'a>(pub &'a [u8]);

const DAMAGED: &str = "the JVM sent a damaged message";

impl<'a> Reader<'a> {
    pub fn has_more(&self) -> bool {
        !self.0.is_empty()
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = *self.0.split_off_first().context(DAMAGED)?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        Ok(number)
    }

    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        Ok(self.number()? as usize)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.number()? != 0)
    }

    /// One of `choices`, by its index.
    pub fn choice<T: Copy>(&mut self, choices: &[T]) -> Result<T> {
        choices.get(self.count()?).copied().context(DAMAGED)
    }

    #[inline]
    pub fn chunk(&mut self) -> Result<&'a [u8]> {
        let length = self.count()?;
        self.0.split_off(..length).context(DAMAGED)
    }

    pub fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.chunk()?).into())
    }

    /// A count, and then so many of what `read` reads.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| read(self)).collect()
    }
}
