//! Delimited text.

mod blocks;
mod count;
mod dialect;
mod rows;
mod sample;
mod scan;

pub use self::blocks::{Blocks, MAX_ROW_BYTES};
pub use self::count::count_blocks;
pub use self::dialect::find_header;
pub use self::rows::{check_row_width, check_stray_quote, is_repeated_header};
pub use self::scan::{Row, Rows, create_quote_error};
