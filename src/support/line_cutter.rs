//! Cuts a stream that comes in pieces into lines, at LF, CRLF or a lone CR.

use anyhow::Result;

#[derive(Default)]
pub(crate) struct LineCutter {
    unfinished: Vec<u8>,
    after_return: bool,
}

impl LineCutter {
    /// An empty `piece` ends the stream.
    pub fn cut(&mut self, piece: &[u8], mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if piece.is_empty() && !self.unfinished.is_empty() {
            return each(&std::mem::take(&mut self.unfinished));
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', piece) {
            let ends_crlf = self.after_return && end == start && piece[end] == b'\n';
            if !self.unfinished.is_empty() {
                self.unfinished.extend_from_slice(&piece[start..end]);
                each(&self.unfinished)?;
                self.unfinished.clear();
            } else if !ends_crlf {
                each(&piece[start..end])?;
            }
            (start, self.after_return) = (end + 1, piece[end] == b'\r');
        }
        self.unfinished.extend_from_slice(&piece[start..]);
        Ok(())
    }

    pub fn unfinished(&self) -> usize {
        self.unfinished.len()
    }
}
