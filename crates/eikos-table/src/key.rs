//! The key of a row: its raw key cells, joined.

use std::borrow::Cow;

use crate::error::RowError;
use crate::plan::Plan;

/// Separates the cells of a key. UTF-8 never contains it.
pub const KEY_SEPARATOR: u8 = 0xff;

/// Keys shorter than this many bytes are copied and compared as fixed-size arrays.
pub const SHORT_KEY_BYTES: usize = 32;

/// The raw cells of a key. An invalid byte may equal the separator; the last cell then keeps one, and fails to decode.
pub fn split_key<'k>(key: &'k [u8], plan: &Plan) -> impl Iterator<Item = &'k [u8]> + use<'k> {
    key.splitn(plan.key_columns.len(), |&byte| byte == KEY_SEPARATOR)
}

pub fn decode_key<'k>(key: &'k [u8], plan: &Plan) -> Result<Vec<Cow<'k, str>>, RowError> {
    split_key(key, plan).map(|raw| plan.options.decode_cell(raw)).collect()
}
