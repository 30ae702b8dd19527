//! Records as the lines of a text file.

use super::{CodecError, Value, as_word, decode, put_bytes, tag};

/// Cuts at the `nth` separator, from 1, and drops it. With too few, all is key.
#[inline]
pub(crate) fn cut_at<'a>(line: &'a [u8], separator: &[u8], nth: usize) -> (&'a [u8], &'a [u8]) {
    let at = match separator {
        [byte] if nth == 1 => memchr::memchr(*byte, line),
        [byte] => memchr::memchr_iter(*byte, line).nth(nth - 1),
        _ => memchr::memmem::find_iter(line, separator).nth(nth - 1),
    };
    at.map_or((line, &[]), |at| (&line[..at], &line[at + separator.len()..]))
}

pub(crate) fn line_as_pair(line: &[u8]) -> (Value, Value) {
    let (key, value) = cut_at(line, b"\t", 1);
    (Value::from_text(key), Value::from_text(value))
}

/// Appends an encoded record as a line. As in Hadoop, a null side is left out with the separator.
#[inline]
pub(crate) fn write_line(key: &[u8], value: &[u8], separator: &[u8], out: &mut Vec<u8>) -> Result<(), CodecError> {
    let (has_key, has_value) = (key != [tag::NULL], value != [tag::NULL]);
    write_plain(key, out)?;
    if has_key && has_value {
        put_bytes(out, separator);
    }
    write_plain(value, out)?;
    if has_key || has_value {
        out.push(b'\n');
    }
    Ok(())
}

#[inline(always)]
fn is_plain(text: &[u8]) -> bool {
    if text.len() < 16 {
        tag::plain_length(as_word(text)) == text.len()
    } else {
        memchr::memchr(tag::ESCAPE, text).is_none()
    }
}

#[inline(always)]
fn write_plain(encoded: &[u8], out: &mut Vec<u8>) -> Result<(), CodecError> {
    match encoded {
        [tag::TEXT, text @ .., tag::END] if is_plain(text) => put_bytes(out, text),
        [first, digits @ ..] if first.wrapping_sub(tag::ZERO) <= 8 => {
            let number = digits.iter().fold(0, |number, &digit| number << 8 | u64::from(digit));
            put_bytes(out, itoa::Buffer::new().format(number).as_bytes());
        }
        _ => match decode(encoded)? {
            Value::Bytes(bytes) => out.extend_from_slice(&bytes),
            value => out.extend_from_slice(value.plain().as_bytes()),
        },
    }
    Ok(())
}
