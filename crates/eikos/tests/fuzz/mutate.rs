//! Seeded mutation of a text, token by token.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const NUMBERS: &str =
    "0 1 2 3 64 -1 1/0 0.0 1e-400 1e400 1e99999 4294967296 18446744073709551615 18446744073709551616 inf";
const PUNCTUATION: &str = "( ) [ ] { } , ; : | ! \" . * / - @ ^ = < # // /* \n \r \0 \u{feff} é 成 ¬ not true false";

/// Runs of letters and digits, and single other characters.
fn split_tokens(text: &str) -> Vec<&str> {
    let mut rest = text;
    let next = || {
        let first = rest.chars().next()?.len_utf8();
        let token;
        (token, rest) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()).max(first));
        Some(token)
    };
    std::iter::from_fn(next).collect()
}

fn mutate(text: &str, donor: &str, rng: &mut Xoshiro256PlusPlus) -> String {
    let (mut parts, vocabulary) = (split_tokens(text), split_tokens(donor));
    if parts.is_empty() {
        return donor.into();
    }
    let index = rng.random_range(0..parts.len());
    let end = parts.len().min(index + rng.random_range(1..6));
    let mut choose = |list: &[&'static str]| *list.choose(rng).unwrap();
    let [number, mark] = [NUMBERS, PUNCTUATION].map(|list| choose(&Vec::from_iter(list.split(' '))));
    let next = |parts: &[&str], kind: fn(char) -> bool| (index..parts.len()).find(|&i| parts[i].starts_with(kind));
    // Half of the changes keep the kind of a token, so that many mutants get past the parser.
    match rng.random_range(0..12) {
        0 => drop(parts.drain(index..end)),
        1 => parts.truncate(index),
        2 => parts.insert(index, mark),
        3 => parts[index] = vocabulary.choose(rng).unwrap(),
        4 => drop(parts.splice(index..index, parts[index..end].repeat(*[1, 2, 600].choose(rng).unwrap()))),
        5..8 => next(&parts, char::is_numeric).into_iter().for_each(|i| parts[i] = number),
        8 | 9 => {
            let other = rng.random_range(0..parts.len());
            if let Some((i, word)) = next(&parts, char::is_alphabetic)
                .zip(parts[other..].iter().copied().find(|part| part.starts_with(char::is_alphabetic)))
            {
                parts[i] = word;
            }
        }
        _ => {
            let mut lines = Vec::from_iter(text.lines());
            let line = *Vec::from_iter(donor.lines()).choose(rng).unwrap();
            lines.insert(rng.random_range(0..=lines.len()), line);
            return lines.join("\n");
        }
    }
    parts.concat()
}

/// Gives `accepts` the seeds, which it must accept, and then their mutants, on which it must not panic.
pub fn fuzz(seeds: &[&str], accepts: impl Fn(&str) -> bool) {
    seeds.iter().for_each(|seed| assert!(accepts(seed), "{seed}"));
    let rounds: u64 = std::env::var("EIKOS_FUZZ_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    let (mut accepted, mut finds) = (0, Vec::new());
    for round in 0..rounds {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(round);
        let mut text = seeds.choose(rng).unwrap().to_string();
        for _ in 0..rng.random_range(1..4) {
            text = mutate(&text, seeds.choose(rng).unwrap(), rng);
        }
        match catch_unwind(AssertUnwindSafe(|| accepts(&text))) {
            Ok(verdict) => accepted += u64::from(verdict),
            Err(_) => finds.push(text),
        }
    }
    finds.sort_by_key(String::len);
    assert!(finds.is_empty(), "{} mutants panicked. The shortest: {:#?}", finds.len(), &finds[..finds.len().min(5)]);
    assert!(accepted > rounds / 50 && accepted < rounds, "{accepted} of {rounds} mutants were accepted");
}
