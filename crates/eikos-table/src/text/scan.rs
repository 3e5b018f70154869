//! Splits text into rows and cells, 64 bytes at a time.
//!
//! CSV libraries spend most of their time on rows this short in branches that cannot be predicted. Here quotes are
//! resolved by bit arithmetic (Langdale and Lemire, 2019), and the tests hold the result to that of the `csv` crate.

use std::ops::Range;

use wide::u8x16;

use crate::error::RowError;

/// The rows of a text that ends with a line break. A quote opens only at the start of a cell, or after spaces there.
pub struct Rows<'t> {
    text: &'t [u8],
    delimiter: u8,
    /// Where each cell ends.
    ends: &'t [u32],
    /// How many line breaks the text holds, quoted ones included.
    line_break_count: usize,
    start: usize,
    is_malformed: bool,
    pub has_quoted_line_break: bool,
}

#[derive(Clone, Copy)]
pub struct Row<'t> {
    pub text: &'t [u8],
    start: usize,
    ends: &'t [u32],
}

/// Runs `work` with this processor's instructions for vectors and for counting bits. The bound must be `FnOnce`: any
/// other closure is called through a shim that is compiled without them.
#[inline(always)]
fn run_with_cpu_features<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

impl<'t> Rows<'t> {
    /// `ends` is scratch space. The text must be shorter than 4 GiB.
    pub fn new(text: &'t [u8], delimiter: u8, ends: &'t mut Vec<u32>) -> Self {
        let (count, scanner, is_malformed) = run_with_cpu_features(
            #[inline(always)]
            || Self::scan(text, delimiter, ends),
        );
        Self {
            text,
            delimiter,
            ends: &ends[..count],
            line_break_count: scanner.line_break_count,
            start: 0,
            is_malformed,
            has_quoted_line_break: scanner.quoted_line_breaks != 0,
        }
    }

    /// Fills `ends`. Returns the number of cells, the final state, and whether a quote is misplaced.
    #[inline(always)]
    fn scan(text: &'t [u8], delimiter: u8, ends: &mut Vec<u32>) -> (usize, Scanner<'t>, bool) {
        let mut scanner =
            Scanner { text, delimiter, inside: 0, may_open: 1, closed: 0, line_break_count: 0, quoted_line_breaks: 0 };
        let (chunks, rest) = text.as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        let (mut masks, mut is_malformed) = (Vec::with_capacity(chunks.len() + 1), false);
        for (index, chunk) in chunks.iter().chain([&last]).enumerate() {
            let bits;
            (bits, is_malformed) = scanner.find_cell_ends(chunk, 64 * index);
            masks.push((bits, bits.count_ones() as usize));
            if is_malformed {
                break;
            }
        }
        let mut count = 0;
        for (index, (mut bits, found)) in masks.into_iter().enumerate() {
            if ends.len() < count + 72 {
                ends.resize(2 * count + 72, 0);
            }
            // Whole batches are written, the surplus to be overwritten, so that the loop's length rarely varies.
            for batch in ends[count..count + 72].as_chunks_mut::<12>().0 {
                for end in batch {
                    *end = 64 * index as u32 + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                if bits == 0 {
                    break;
                }
            }
            count += found;
        }
        (count, scanner, is_malformed)
    }

    /// All the rows at once, if each is one line of `width` cells that ends in a line feed, as in most large files.
    /// With as many line breaks as rows, and one at the end of each, none can be anywhere else.
    pub fn take_uniform(&mut self, width: usize) -> Option<impl Iterator<Item = Row<'t>> + use<'t>> {
        let (text, rows) = (self.text, self.ends.chunks_exact(width));
        let is_whole = self.ends.last().is_some_and(|&end| end as usize + 1 == text.len());
        let is_uniform = self.ends.len() == self.line_break_count * width && self.start == 0 && is_whole;
        if !is_uniform || !rows.clone().all(|ends| text[ends[width - 1] as usize] == b'\n') {
            return None;
        }
        (self.start, self.ends) = (text.len(), &[]);
        let mut next = 0;
        Some(rows.map(move |ends| Row {
            text,
            start: std::mem::replace(&mut next, ends[width - 1] as usize + 1),
            ends,
        }))
    }

    /// The text not yet returned. After the last row, that is a row which stops inside quotes, or nothing.
    pub fn get_remainder(&self) -> &'t [u8] {
        &self.text[self.start..]
    }

    /// After the last row: whether the next one was unreadable.
    pub fn check_quotes(&self) -> Result<(), RowError> {
        if self.is_malformed { Err(create_quote_error()) } else { Ok(()) }
    }
}

pub fn create_quote_error() -> RowError {
    RowError::new(
        "a quote opens here and does not close at the end of a cell",
        "within a quoted cell, write a quote twice",
    )
}

impl<'t> Iterator for Rows<'t> {
    type Item = Row<'t>;

    #[inline]
    fn next(&mut self) -> Option<Row<'t>> {
        let last = self.ends.iter().position(|&end| self.text[end as usize] != self.delimiter)?;
        let row = Row { text: self.text, start: self.start, ends: &self.ends[..=last] };
        let end = self.ends[last] as usize;
        let line_break = if self.text[end..].starts_with(b"\r\n") { 2 } else { 1 };
        (self.start, self.ends) = (end + line_break, &self.ends[last + line_break..]);
        Some(row)
    }
}

impl<'t> Row<'t> {
    pub fn get_width(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get_range(&self, column: usize) -> Range<usize> {
        let start = if column == 0 { self.start } else { self.ends[column - 1] as usize + 1 };
        start..self.ends[column] as usize
    }

    /// A cell as it is written, with its quotes and spaces.
    #[inline]
    pub fn get_raw(&self, column: usize) -> &'t [u8] {
        &self.text[self.get_range(column)]
    }

    /// All its cells as they are written, without the line break.
    pub fn get_text(&self) -> &'t [u8] {
        &self.text[self.start..self.ends[self.get_width() - 1] as usize]
    }

    /// Whether it holds nothing but delimiters.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ends[self.get_width() - 1] as usize - self.start < self.get_width()
    }
}

/// The state between chunks. Bit i of a mask is about byte i of the chunk.
struct Scanner<'t> {
    text: &'t [u8],
    delimiter: u8,
    /// All ones within quotes.
    inside: u64,
    /// 1 if the last byte ended a cell or was a quote that counts.
    may_open: u64,
    /// 1 if the last byte was a closing quote.
    closed: u64,
    line_break_count: usize,
    /// The union of the masks of line breaks within quotes.
    quoted_line_breaks: u64,
}

impl Scanner<'_> {
    /// Whether more text follows the space at `offset`, and the quotes that close before it enclose a line break.
    #[cold]
    fn ends_stray_quote(&self, offset: usize) -> bool {
        let (before, after) = self.text.split_at(offset);
        let next = after.iter().find(|&&byte| byte != b' ');
        // Backwards from the closing quote, every second piece is empty until the opening one.
        let mut pieces = before.rsplit(|&byte| byte == b'"').skip(1);
        let mut has_line_break = false;
        while let Some(piece) = pieces.next() {
            has_line_break |= piece.contains(&b'\n') || piece.contains(&b'\r');
            if pieces.next().is_none_or(|gap| !gap.is_empty()) {
                break;
            }
        }
        has_line_break && next.is_some_and(|byte| ![self.delimiter, b'\n', b'\r'].contains(byte))
    }

    /// The delimiters and line breaks outside quotes, and whether they stop short at text that follows a closing
    /// quote. Such text is the sign of a quote left open, which would otherwise swallow rows in silence.
    #[inline(always)]
    fn find_cell_ends(&mut self, chunk: &[u8; 64], offset: usize) -> (u64, bool) {
        let (mut breaks, mut quotes, mut lines) = (0, 0, 0);
        for (index, lane) in chunk.as_chunks::<16>().0.iter().enumerate() {
            let find = |byte: u8| u8x16::from_array(*lane).simd_eq(u8x16::splat(byte));
            lines |= u64::from((find(b'\n') | find(b'\r')).to_bitmask()) << (16 * index);
            breaks |= u64::from(find(self.delimiter).to_bitmask()) << (16 * index);
            quotes |= u64::from(find(b'"').to_bitmask()) << (16 * index);
        }
        breaks |= lines;
        self.line_break_count += u64::count_ones(lines) as usize;
        let mut spaced = 0;
        let inside = loop {
            let inside =
                [1, 2, 4, 8, 16, 32].iter().fold(quotes, |parity, shift| parity ^ parity << shift) ^ self.inside;
            let ambiguous = quotes & inside & !((breaks | quotes) << 1 | self.may_open | spaced);
            if ambiguous == 0 {
                break inside;
            }
            let first = ambiguous.trailing_zeros();
            let before = self.text[..offset + first as usize].iter().rfind(|&&byte| byte != b' ');
            if before.is_none_or(|byte| [self.delimiter, b'\n', b'\r'].contains(byte)) {
                spaced |= 1 << first;
            } else {
                quotes ^= 1 << first;
            }
        };
        self.quoted_line_breaks |= lines & inside;
        let closing = quotes & !inside;
        let mut trailing = (closing << 1 | self.closed) & !(breaks | quotes);
        while trailing != 0 {
            let first = trailing.trailing_zeros();
            if chunk[first as usize] != b' ' || self.ends_stray_quote(offset + first as usize) {
                return (breaks & !inside & ((1 << first) - 1), true);
            }
            trailing &= trailing - 1;
        }
        (self.inside, self.may_open, self.closed) =
            ((inside >> 63).wrapping_neg(), (breaks | quotes) >> 63, closing >> 63);
        (breaks & !inside, false)
    }
}
