//! Many records in one allocation.

#[inline]
pub(crate) fn put_length(out: &mut Vec<u8>, mut length: usize) {
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    out.push(length as u8);
}

#[inline]
pub(crate) fn put_chunk(out: &mut Vec<u8>, chunk: &[u8]) {
    put_length(out, chunk.len());
    out.extend_from_slice(chunk);
}

/// Reads what [`put_length`] wrote. Only for bytes that this process wrote.
#[inline]
pub(crate) fn take_length(bytes: &mut &[u8]) -> usize {
    let (mut length, mut shift) = (0, 0);
    loop {
        let byte = bytes[0];
        *bytes = &bytes[1..];
        length |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return length;
        }
        shift += 7;
    }
}

#[inline]
pub(crate) fn take_chunk<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let length = take_length(bytes);
    let (chunk, rest) = bytes.split_at(length);
    *bytes = rest;
    chunk
}

/// Keys and values as bytes, in the order they were added.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Records {
    bytes: Vec<u8>,
    count: usize,
}

impl Records {
    /// From whole records that were taken out of [`Records::bytes`].
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        let mut rest = &bytes[..];
        let count = std::iter::from_fn(|| (!rest.is_empty()).then(|| take_chunk(&mut rest))).count() / 2;
        Self { bytes, count }
    }

    pub fn push(&mut self, key: &[u8], value: &[u8]) {
        self.bytes.reserve(64.max(key.len() + value.len() + 2));
        put_chunk(&mut self.bytes, key);
        put_chunk(&mut self.bytes, value);
        self.count += 1;
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let mut rest = &self.bytes[..];
        (0..self.count).map(move |_| (take_chunk(&mut rest), take_chunk(&mut rest)))
    }
}

impl<K: AsRef<[u8]>, V: AsRef<[u8]>> FromIterator<(K, V)> for Records {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut records = Self::default();
        for (key, value) in pairs {
            records.push(key.as_ref(), value.as_ref());
        }
        records
    }
}
