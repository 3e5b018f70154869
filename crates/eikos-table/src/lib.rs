//! Counts from tables. A table gives the counts that its owner means, or an error that names the row or column and
//! the option that settles it.
//!
//! ```
//! use eikos_table::{Layout, Request};
//!
//! let layout = Layout { by: vec!["group".into()], ..Layout::default() };
//! let counts = Request::new(&layout).read_from("trial", "group;outcome\nb;ill\na;well\na;well\n".as_bytes())?;
//! assert_eq!(counts.urns[0].name, "a");
//! assert_eq!(counts.dense(&counts.groups[0]), [0, 2, 1, 0]);
//! # Ok::<(), eikos_table::Error>(())
//! ```
//!
//! Each format yields a header and rows of delimited text. A plan assigns a role to each column, a tally groups the
//! rows on their raw key cells, and the collector interprets each distinct key once.
//!
//! | Feature | Adds |
//! |---|---|
//! | `xlsx` | Excel workbooks |
//! | `arrow` | `Request::read_batches`, for Arrow record batches |
//! | `parquet` | Parquet files, and directories of them |

mod aggregates;
#[cfg(feature = "arrow")]
mod arrow;
mod batch;
mod boundary;
mod cell;
mod clusters;
mod collector;
mod counts;
mod error;
pub mod files;
mod header;
mod key;
mod labels;
mod numbers;
mod options;
mod order;
#[cfg(feature = "parquet")]
mod parquet;
mod plan;
mod reader;
mod request;
mod spelling;
mod tally;
mod text;
mod wide;
#[cfg(feature = "xlsx")]
mod workbook;

pub use eikos_text::{Error, ErrorKind, Layout, Name};

pub use self::clusters::{ClusterSums, MAX_CROSS_PRODUCTS};
pub use self::collector::MAX_WEIGHTS;
pub use self::counts::{Counts, Group, Label, Note, Variable};
pub use self::numbers::{NumberRow, NumberTable};
pub use self::request::{Request, Suggestion};
pub use self::spelling::is_same_name;
pub use self::tally::MAX_KEYS;
pub use self::text::MAX_ROW_BYTES;
