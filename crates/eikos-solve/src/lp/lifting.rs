//! Square integer systems, solved by Dixon's p-adic lifting in O(n³) word operations for small entries.

use eikos_num::Integer;
use eikos_num::execution::checkpoint;

const PRIME: u64 = (1 << 61) - 1;
const PRIME_BITS: u64 = 60;

fn reduce_mod_prime(x: u128) -> u64 {
    let prime = u128::from(PRIME);
    let x = (x & prime) + (x >> 61);
    let x = ((x & prime) + (x >> 61)) as u64;
    if x >= PRIME { x - PRIME } else { x }
}

fn mul_mod(a: u64, b: u64) -> u64 {
    reduce_mod_prime(u128::from(a) * u128::from(b))
}

fn invert_mod(a: u64) -> u64 {
    (0..61).rev().fold(1, |x, bit| if (PRIME - 2) >> bit & 1 == 1 { mul_mod(mul_mod(x, x), a) } else { mul_mod(x, x) })
}

fn to_residue(a: &Integer) -> u64 {
    let short = a.to_i64().or_else(|| a.div_mod(&PRIME.into()).1.to_i64());
    short.unwrap_or(0).rem_euclid(PRIME as i64) as u64
}

fn dot_mod(a: &[u64], b: &[u64]) -> u64 {
    // 32 products of 122 bits fit in 128.
    let chunk = |(a, b): (&[u64], &[u64])| a.iter().zip(b).map(|(&a, &b)| u128::from(a) * u128::from(b)).sum::<u128>();
    a.chunks(32).zip(b.chunks(32)).map(chunk).fold(0, |sum, next| reduce_mod_prime(next + u128::from(sum)))
}

/// An invertible matrix, with its inverse modulo [`PRIME`].
pub(super) struct Matrix {
    entries: Vec<Vec<Integer>>,
    inverse: Vec<Vec<u64>>,
}

/// Numerators over one positive denominator.
pub(super) type Fractions = (Vec<Integer>, Integer);

impl Matrix {
    /// Inverts `entries` by Gauss–Jordan elimination. Returns `None` if the matrix is singular modulo [`PRIME`].
    pub fn new(entries: Vec<Vec<Integer>>) -> Option<Self> {
        let mut work: Vec<Vec<u64>> = entries.iter().map(|row| row.iter().map(to_residue).collect()).collect();
        let mut swaps = Vec::new();
        for column in 0..work.len() {
            checkpoint();
            let pivot_row = (column..work.len()).find(|&row| work[row][column] != 0)?;
            work.swap(column, pivot_row);
            swaps.push(pivot_row);
            let mut pivot = std::mem::take(&mut work[column]);
            let scale = invert_mod(std::mem::replace(&mut pivot[column], 1));
            pivot.iter_mut().for_each(|a| *a = mul_mod(*a, scale));
            for row in work.iter_mut().filter(|row| row.get(column).is_some_and(|a| *a != 0)) {
                let factor = u128::from(PRIME - std::mem::take(&mut row[column]));
                row.iter_mut()
                    .zip(&pivot)
                    .for_each(|(a, &b)| *a = reduce_mod_prime(u128::from(*a) + factor * u128::from(b)));
            }
            work[column] = pivot;
        }
        for (column, &pivot_row) in swaps.iter().enumerate().rev() {
            work.iter_mut().for_each(|row| row.swap(column, pivot_row));
        }
        Some(Self { entries, inverse: work })
    }

    pub fn transpose(&self) -> Self {
        fn transpose_rows<T: Clone>(rows: &[Vec<T>]) -> Vec<Vec<T>> {
            (0..rows.len()).map(|column| rows.iter().map(|row| row[column].clone()).collect()).collect()
        }
        Self { entries: transpose_rows(&self.entries), inverse: transpose_rows(&self.inverse) }
    }

    /// Solves A x = `rhs`.
    pub fn solve(&self, rhs: &[Integer]) -> Fractions {
        // By Cramer's rule and Hadamard's bound, no numerator or denominator has more bits than this.
        let log2_norm = |row: &Vec<Integer>| {
            let max_bits = row.iter().map(Integer::bit_length).max().unwrap_or(0);
            max_bits as f64 + (1.0 + row.iter().filter(|a| !a.is_zero()).count() as f64).log2() / 2.0
        };
        let max_bits = rhs.iter().map(Integer::bit_length).max().unwrap_or(0);
        let bits = self.entries.iter().map(log2_norm).sum::<f64>() as u64 + max_bits + 16;
        let digits = self.compute_p_adic_digits(rhs, (2 * bits + 2).div_ceil(PRIME_BITS));
        let prime = Integer::from(PRIME);
        let (modulus, bound) = (prime.pow(digits.len() as u64), Integer::from(2).pow(bits));
        let (mut numerators, mut denominator) = (Vec::<Integer>::new(), Integer::ONE);
        for index in 0..rhs.len() {
            checkpoint();
            let lifted =
                digits.iter().rev().fold(Integer::ZERO, |sum, digit| sum * &prime + Integer::from(digit[index]));
            // The unknowns share most of their denominator, so reconstruction is fast for all but the first.
            let (numerator, denominator_factor) =
                reconstruct_rational((lifted * &denominator).div_mod(&modulus).1, &modulus, &bound);
            if denominator_factor != Integer::ONE {
                numerators.iter_mut().chain([&mut denominator]).for_each(|earlier| *earlier *= &denominator_factor);
            }
            numerators.push(numerator);
        }
        (numerators, denominator)
    }

    /// Returns the first `count` digits of the p-adic expansion of x.
    fn compute_p_adic_digits(&self, rhs: &[Integer], count: u64) -> Vec<Vec<u64>> {
        // The dot product of such entries with 61-bit digits fits in an `i128`.
        let max_entry_bits = 65 - u64::from(rhs.len().max(1).bit_width());
        let to_word = |a: &Integer| a.to_i64().filter(|_| a.bit_length() <= max_entry_bits);
        let short: Vec<Option<Vec<i64>>> = self.entries.iter().map(|row| row.iter().map(to_word).collect()).collect();
        let (mut residual, prime) = (rhs.to_vec(), Integer::from(PRIME));
        let next = |_| {
            checkpoint();
            let residues: Vec<_> = residual.iter().map(to_residue).collect();
            let digit: Vec<_> = self.inverse.iter().map(|row| dot_mod(row, &residues)).collect();
            for ((residual, row), short) in residual.iter_mut().zip(&self.entries).zip(&short) {
                let product = match short {
                    Some(row) => {
                        row.iter().zip(&digit).map(|(&a, &x)| i128::from(a) * i128::from(x as i64)).sum::<i128>().into()
                    }
                    None => row.iter().zip(&digit).fold(Integer::ZERO, |sum, (a, &x)| sum + a * Integer::from(x)),
                };
                *residual = (&*residual - product).div_exact(&prime);
            }
            digit
        };
        (0..count).map(next).collect()
    }
}

/// Returns n / d ≡ `value` with |n| ≤ `bound` and d > 0, by the extended Euclidean algorithm.
fn reconstruct_rational(value: Integer, modulus: &Integer, bound: &Integer) -> (Integer, Integer) {
    let (mut previous, mut current) = ((modulus.clone(), Integer::ZERO), (value, Integer::ONE));
    while current.0 > *bound {
        let (quotient, remainder) = previous.0.div_mod(&current.0);
        let next = (remainder, &previous.1 - quotient * &current.1);
        previous = std::mem::replace(&mut current, next);
    }
    if current.1.sign().is_lt() { (-current.0, -current.1) } else { current }
}
