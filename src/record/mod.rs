//! What a record is: bytes in the shuffle, a [`Value`] at the edges, a [`Node`] where a person typed it.

mod batch;
mod coerce;
mod decode;
mod encode;
mod hash;
mod line;
mod node;
mod shape;
#[cfg(test)]
mod tests;
mod value;

pub(crate) use batch::{Records, as_word, put_bytes, put_chunk, put_length, put_word, take_chunk, take_length};
pub(crate) use coerce::{Mistyped, coerce};
pub(crate) use decode::{decode, decode_into, first_of_pair};
pub use encode::Descending;
pub(crate) use encode::{Bytes, encode, join_pair};
pub(crate) use hash::{fold_hash, key_hash, partition_of, text_hash};
pub(crate) use line::{cut_at, line_as_pair, write_line};
pub(crate) use node::{Guess, Kind, Layout, Node, Scalar, Span, Style, decimal};
pub(crate) use shape::Shape;
pub(crate) use value::Value;

/// The first byte of each encoded value. Their order is the order of the values.
mod tag {
    pub const END: u8 = 0;
    pub const NULL: u8 = 1;
    pub const SOME: u8 = 2;
    pub const FALSE: u8 = 3;
    pub const TRUE: u8 = 4;
    pub const F32: u8 = 5;
    pub const F64: u8 = 6;
    pub const TEXT: u8 = 7;
    pub const BYTES: u8 = 8;
    pub const LIST: u8 = 9;
    pub const MAP: u8 = 10;
    pub const VARIANT: u8 = 11;
    pub const DESCENDING: u8 = 12;
    /// An integer's tag is this plus its length in bytes, or minus it when negative.
    pub const ZERO: u8 = 0x30;
    /// Inside text, precedes a byte that would read as `END` or as itself.
    pub const ESCAPE: u8 = 1;

    /// How many bytes of a word come before its first `END` or `ESCAPE`.
    #[inline(always)]
    pub fn plain_length(word: u128) -> usize {
        const ONES: u128 = u128::MAX / 0xff;
        (word.wrapping_sub(2 * ONES) & !word & (0x80 * ONES)).trailing_zeros() as usize / 8
    }
}

/// A value could not be written as bytes, or read back.
#[derive(Debug)]
pub(crate) struct CodecError(Box<str>);

impl std::fmt::Display for CodecError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for CodecError {}

impl serde::ser::Error for CodecError {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self(message.to_string().into())
    }
}

impl serde::de::Error for CodecError {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self(message.to_string().into())
    }
}
