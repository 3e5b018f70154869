//! Splits a stream into blocks at line breaks.

use std::io::{self, Read};

/// The maximum length of a row, in bytes.
pub const MAX_ROW_BYTES: usize = 1 << 24;

/// Small enough to stay in a core's cache between being read and being counted.
const BLOCK_BYTES: usize = 1 << 18;

/// The bytes held back from each block, so that the last one is long enough to be sampled.
const TAIL_BYTES: usize = 1 << 12;

/// A stream, in blocks that end with a line break.
pub struct Blocks<R> {
    source: R,
    unread: Vec<u8>,
    /// Whether the source has ended. The block read at that point is the last.
    pub is_exhausted: bool,
}

fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl<R: Read> Blocks<R> {
    pub fn new(source: R) -> Self {
        Self { source, unread: Vec::new(), is_exhausted: false }
    }

    /// The next block, at the start of `buffer`. It is empty only at the end.
    pub fn read_next<'b>(&mut self, buffer: &'b mut Vec<u8>) -> io::Result<&'b [u8]> {
        let mut length = self.unread.len();
        let mut target_length = BLOCK_BYTES.max(2 * length);
        if buffer.len() <= target_length {
            // Zeroed pages come from the allocator untouched, which saves small files from filling a whole block.
            *buffer = vec![0; target_length + 1];
        }
        buffer[..length].copy_from_slice(&self.unread);
        let end = loop {
            while !self.is_exhausted && length < target_length {
                let byte_count = self.source.read(&mut buffer[length..target_length])?;
                (length, self.is_exhausted) = (length + byte_count, byte_count == 0);
            }
            if self.is_exhausted {
                buffer[length] = b'\n';
                length += usize::from(length > 0 && !is_line_break(&buffer[length - 1]));
                break length;
            }
            if let Some(offset) = buffer[..length - TAIL_BYTES].iter().rposition(is_line_break) {
                break offset + if buffer[offset..].starts_with(b"\r\n") { 2 } else { 1 };
            }
            if length > MAX_ROW_BYTES + TAIL_BYTES {
                let message = format!("a row is longer than {} MB, which is the limit", MAX_ROW_BYTES >> 20);
                return Err(io::Error::other(message));
            }
            target_length = (2 * target_length).min(MAX_ROW_BYTES + TAIL_BYTES + 1);
            buffer.resize(buffer.len().max(target_length + 1), 0);
        };
        self.unread.clear();
        self.unread.extend_from_slice(&buffer[end..length]);
        Ok(&buffer[..end])
    }

    /// Makes `text` the start of the next block.
    pub fn unread(&mut self, text: &[u8]) {
        self.unread.splice(..0, text.iter().copied());
    }
}
