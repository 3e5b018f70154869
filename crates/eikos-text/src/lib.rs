//! What the language and the table reader of Eikos share: names, numerals, the layout of a table, and errors with a
//! location and a hint.
//!
//! ```
//! use eikos_text::{Error, Name, Span};
//!
//! assert_eq!(Name::from("no event").to_string(), "\"no event\"");
//! let error = Error::new(Span::default(), "no such column").choices("gruop", ["group", "outcome"]);
//! assert_eq!(error.hint.as_deref(), Some("did you mean `group`?"));
//! ```

mod error;
mod escape;
mod layout;
mod name;
pub mod numeral;

pub use error::{Error, ErrorKind, Span, find_closest_match, format_list};
pub use escape::needs_escape;
#[doc(hidden)]
pub use escape::unescape;
pub use layout::Layout;
pub use name::Name;
#[doc(hidden)]
pub use name::{RESERVED, format_quoted, is_word, measure_word};
