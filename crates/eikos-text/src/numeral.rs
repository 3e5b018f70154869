//! Numbers within names, as people type them.

/// Returns `text` with full-width characters and the minus sign as in ASCII.
pub fn to_ascii(text: &str) -> String {
    let convert = |c| match c {
        '−' => '-',
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => c,
    };
    text.chars().map(convert).collect()
}

/// Where a name has a comma between digits, and whether that could mark thousands.
fn find_commas(name: &str) -> impl Iterator<Item = (usize, bool)> {
    name.match_indices(',').filter_map(|(offset, _)| {
        let before = &name[name[..offset].trim_end_matches(|c: char| c.is_ascii_digit()).len()..offset];
        let after = name[offset + 1..].bytes().take_while(u8::is_ascii_digit).count();
        (!before.is_empty() && after > 0).then_some((offset, after == 3 && before.len() <= 3 && before != "0"))
    })
}

/// The names of one series, with their numbers in ASCII and without commas; and whether that reading is certain.
///
/// One comma that cannot mark thousands shows that all mark decimals. Without one, they are taken to mark thousands.
pub fn normalize_numbers<'a>(names: impl IntoIterator<Item = &'a str>) -> (Vec<String>, bool) {
    let mut names: Vec<_> = names.into_iter().map(to_ascii).collect();
    let is_decimal = names.iter().any(|name| find_commas(name).any(|(_, may_group)| !may_group));
    let is_certain = is_decimal || names.iter().all(|name| find_commas(name).next().is_none());
    for name in &mut names {
        for (offset, _) in Vec::from_iter(find_commas(name)).into_iter().rev() {
            name.replace_range(offset..=offset, if is_decimal { "." } else { "" });
        }
    }
    (names, is_certain)
}
