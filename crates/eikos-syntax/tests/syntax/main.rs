//! The parser and the printer.

mod errors;
mod round_trip;
