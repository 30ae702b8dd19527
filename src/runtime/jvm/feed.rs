//! A task's input, in the pieces that Feed.java asks for.

use super::emitted::read_shuffled_key;
use super::key_ranks::KeyRanks;
use super::protocol::{Message, Reader};
use super::values::write_typed;
use crate::record::decode;
use crate::support::lock;
use crate::task::{Groups, InputRecords};
use anyhow::Result;
use std::sync::Mutex;

const PIECE_BYTES: usize = 256 << 10;

/// A ranked record's value starts with one of these. After the second comes its key, as a chunk.
pub(super) const HAS_KEY_OF_LABEL: u8 = 0;
pub(super) const HAS_OWN_KEY: u8 = 1;

pub(super) enum Feed<'a> {
    /// The job reads for itself.
    Nothing,
    Records(&'a mut dyn InputRecords),
    Groups(GroupFeed<'a>),
}

impl Feed<'_> {
    /// Appends whether more will follow, and then the next records.
    pub fn write_piece(&mut self, message: &mut Message) -> Result<()> {
        let flag_at = message.0.len();
        message.flag(false);
        while self.write_record(message)? {
            if message.0.len() > PIECE_BYTES {
                message.0[flag_at] = true.into();
                break;
            }
        }
        Ok(())
    }

    /// False at the end.
    fn write_record(&mut self, message: &mut Message) -> Result<bool> {
        let records = match self {
            Self::Nothing => return Ok(false),
            Self::Groups(groups) => return groups.write_record(message),
            Self::Records(records) => records,
        };
        let Some(record) = records.next()? else { return Ok(false) };
        message.number(record.offset);
        match record.key {
            None => _ = message.chunk(record.value),
            Some(key) => {
                write_typed(&decode(key)?, message);
                write_typed(&decode(record.value)?, message);
            }
        }
        Ok(true)
    }
}

pub(super) struct GroupFeed<'a> {
    groups: &'a mut dyn Groups,
    ranks: Option<&'a Mutex<KeyRanks>>,
    is_in_group: bool,
    /// As the worker takes it.
    key_of_group: Vec<u8>,
    /// The worker's last key is the group's, so it need not be sent again.
    has_sent_key_of_group: bool,
}

impl<'a> GroupFeed<'a> {
    pub fn new(groups: &'a mut dyn Groups, ranks: Option<&'a Mutex<KeyRanks>>) -> Self {
        Self { groups, ranks, is_in_group: false, key_of_group: Vec::new(), has_sent_key_of_group: false }
    }

    fn write_record(&mut self, message: &mut Message) -> Result<bool> {
        loop {
            if self.is_in_group
                && let Some(value) = self.groups.next_value()?
            {
                let (own_key, value) = own_key_and_value(value, self.ranks.is_some())?;
                match own_key {
                    None if self.has_sent_key_of_group => message.flag(false),
                    key => message.flag(true).chunk(key.unwrap_or(&self.key_of_group)),
                };
                message.chunk(value);
                self.has_sent_key_of_group = own_key.is_none();
                return Ok(true);
            }
            self.is_in_group = self.groups.next_key()?;
            if !self.is_in_group {
                return Ok(false);
            }
            self.has_sent_key_of_group = false;
            read_key_of_group(self.groups.key(), self.ranks, &mut self.key_of_group)?;
        }
    }
}

fn read_key_of_group(key: &[u8], ranks: Option<&Mutex<KeyRanks>>, out: &mut Vec<u8>) -> Result<()> {
    let (_, sortable) = read_shuffled_key(key)?;
    match ranks {
        Some(ranks) => lock(ranks).key_of(sortable)?.clone_into(out),
        None => sortable.clone_into(out),
    }
    Ok(())
}

fn own_key_and_value(value: &[u8], is_ranked: bool) -> Result<(Option<&[u8]>, &[u8])> {
    let mut reader = Reader(value);
    let has_own_key = is_ranked && reader.number()? == u64::from(HAS_OWN_KEY);
    Ok((has_own_key.then(|| reader.chunk()).transpose()?, reader.0))
}

/// Appends a shuffled record's key and value as a worker emitted them.
pub(super) fn write_as_emitted(
    key: &[u8],
    value: &[u8],
    ranks: Option<&Mutex<KeyRanks>>,
    message: &mut Message,
) -> Result<()> {
    let mut key_of_group = Vec::new();
    read_key_of_group(key, ranks, &mut key_of_group)?;
    let (own_key, value) = own_key_and_value(value, ranks.is_some())?;
    message.chunk(own_key.unwrap_or(&key_of_group)).chunk(value);
    Ok(())
}
