//! Counts a stream on every core.
//!
//! Each block is counted speculatively: as if it did not start inside quotes, and held no skipped row. Blocks are then
//! merged in order, which shows whether that held; where it did not, the block is counted again.

use std::io::Read;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use eikos_num::execution::{checkpoint, is_interrupted};
use eikos_text::Error;
use rustc_hash::FxHashSet;

use super::blocks::{Blocks, MAX_ROW_BYTES};
use super::sample::sample_tail;
use super::scan::{Rows, create_quote_error};
use crate::batch::{Batch, Screening};
use crate::cell;
use crate::error::{RowError, create_read_error};
use crate::header::SampleRow;
use crate::key::split_key;
use crate::plan::Plan;
use crate::tally::Tally;

/// Reading is serial and takes about this share of the work, so more threads would only wait.
const MAX_THREADS: usize = 6;

/// The sum of the blocks before `next_index`.
struct Total {
    tally: Tally,
    next_index: u64,
    /// A row that the last block left inside quotes.
    open_row: Vec<u8>,
    tail: Vec<SampleRow>,
    error: Option<Error>,
}

/// One thread's count of its latest block, and its scratch space.
struct Counter<'a> {
    plan: &'a Plan<'a>,
    /// The column names, if a row that repeats them is to be skipped.
    header_names: FxHashSet<&'a str>,
    /// Set once a block may have held a repeated header.
    finds_headers: bool,
    tally: Tally,
    open_row: Vec<u8>,
    /// About the row after those in the tally.
    error: Option<RowError>,
    cell_ends: Vec<u32>,
    batch: Batch,
}

impl<'a> Counter<'a> {
    fn new(plan: &'a Plan<'a>) -> Self {
        // In a single column, or where the user says so, the header's text may be data.
        let may_be_data = plan.options.layout.no_header
            || plan.header.names.len() == 1
            || plan.get_column_names(&plan.key_columns).any(|name| plan.options.is_declared(name));
        Self {
            plan,
            header_names: plan.header.names.iter().map(String::as_str).filter(|_| !may_be_data).collect(),
            finds_headers: false,
            tally: Tally::new(plan, 0),
            open_row: Vec::new(),
            error: None,
            cell_ends: Vec::new(),
            batch: Batch::default(),
        }
    }

    fn count_block(&mut self, block: &[u8], row_offset: Option<u64>) {
        let mut rows = Rows::new(block, self.plan.header.delimiter, &mut self.cell_ends);
        self.tally.reset(self.plan);
        let (old_key_count, screening) =
            (self.tally.keys.len(), Screening { finds_headers: self.finds_headers, row_offset });
        let result = self.tally.count_rows(&mut rows, self.plan, &mut self.batch, screening);
        self.error = result.and_then(|()| rows.check_quotes()).err();
        self.open_row = rows.get_remainder().to_vec();
        if !self.finds_headers
            && !self.header_names.is_empty()
            && (self.error.is_some() || self.has_header_key(old_key_count))
        {
            self.finds_headers = true;
            self.recount_block(block, row_offset);
        }
    }

    fn recount_block(&mut self, block: &[u8], row_offset: Option<u64>) {
        self.tally = Tally::new(self.plan, 0);
        self.count_block(block, row_offset);
    }

    /// Whether a key from `first_index` on ends with the name of a column.
    fn has_header_key(&self, first_index: usize) -> bool {
        let last_cells =
            self.tally.keys[first_index..].iter().filter_map(|key| split_key(&key.cells, self.plan).last());
        last_cells
            .filter_map(|raw| cell::decode(raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(raw)))
            .any(|text| !text.is_empty() && self.header_names.contains(&*text))
    }
}

impl Total {
    fn merge_block(&mut self, block: &[u8], is_last: bool, counter: &mut Counter) -> Result<(), Error> {
        let (plan, row_offset, mut joined) = (counter.plan, self.tally.row_count, std::mem::take(&mut self.open_row));
        let block = if joined.is_empty() {
            block
        } else if block.is_empty() || joined.len() > MAX_ROW_BYTES {
            return Err(create_quote_error().locate(&plan.file, row_offset + 1));
        } else {
            joined.extend_from_slice(block);
            counter.recount_block(&joined, None);
            &joined
        };
        if plan.skipped_rows.intersects(row_offset + 1, row_offset + counter.tally.row_count + 1) {
            counter.recount_block(block, Some(row_offset));
        }
        self.open_row = std::mem::take(&mut counter.open_row);
        self.tally.merge(&counter.tally, plan)?;
        if is_last && !block.is_empty() {
            self.tail = sample_tail(block, row_offset, plan.header.delimiter, &plan.skipped_rows);
        }
        counter.error.take().map_or(Ok(()), |error| Err(plan.locate_error(error, self.tally.row_count + 1)))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Counts the stream after its header. Returns the tally and the last rows.
pub fn count_blocks(blocks: Blocks<impl Read + Send>, plan: &Plan) -> Result<(Tally, Vec<SampleRow>), Error> {
    let count_cores = || thread::available_parallelism().map_or(1, usize::from);
    let thread_count = if blocks.is_exhausted { 1 } else { count_cores().min(MAX_THREADS) };
    let tally = Tally::new(plan, plan.header.row_count);
    let total = Mutex::new(Total { tally, next_index: 0, open_row: Vec::new(), tail: Vec::new(), error: None });
    let (source, merged) = (Mutex::new((blocks, 0)), Condvar::new());
    let run_worker = || {
        let (mut buffer, mut counter, mut is_done) = (Vec::new(), Counter::new(plan), false);
        while !is_done {
            let (block, is_last, index) = {
                let (blocks, block_count) = &mut *lock(&source);
                *block_count += 1;
                (blocks.read_next(&mut buffer), blocks.is_exhausted, *block_count - 1)
            };
            let block = block.inspect(|block| counter.count_block(block, None));
            let total = merged.wait_while(lock(&total), |total| total.next_index < index);
            let mut total = total.unwrap_or_else(PoisonError::into_inner);
            if is_interrupted() {
                // Unwinding here would leave the other threads waiting. This stops them, and `checkpoint` unwinds.
                total.error = Some(create_read_error(&plan.file, "interrupted"));
            } else if total.error.is_none() {
                let result = block.map_err(|cause| create_read_error(&plan.file, cause)).and_then(|block| {
                    is_done = block.is_empty();
                    (plan.options.request.progress)(block.len() as u64);
                    total.merge_block(block, is_last, &mut counter)
                });
                total.error = result.err();
            }
            is_done |= total.error.is_some();
            total.next_index += 1;
            drop(total);
            merged.notify_all();
        }
    };
    thread::scope(|scope| {
        for _ in 1..thread_count {
            // If a thread cannot be spawned, the others do its work.
            let _ = thread::Builder::new().spawn_scoped(scope, run_worker);
        }
        run_worker();
    });
    checkpoint();
    let total = total.into_inner().unwrap_or_else(PoisonError::into_inner);
    total.error.map_or(Ok((total.tally, total.tail)), Err)
}
