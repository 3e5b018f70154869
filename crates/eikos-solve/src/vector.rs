//! The dot product.

use eikos_num::Real;

/// Returns Σ aᵢ bᵢ. The dense checker relies on it, with an error bound that holds for any order of summation.
#[inline]
pub(crate) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    let product = |(x, y): (&T, &T)| y.clone() * x;
    let ((a_chunks, a_tail), (b_chunks, b_tail)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut total = T::zero();
    a_tail.iter().zip(b_tail).for_each(|pair| total += &product(pair));
    if !a_chunks.is_empty() {
        // Four accumulators hide the latency of floating-point addition.
        let mut sums: [T; 4] = std::array::from_fn(|_| T::zero());
        for (x, y) in a_chunks.iter().zip(b_chunks) {
            sums.iter_mut().zip(x.iter().zip(y)).for_each(|(sum, pair)| *sum += &product(pair));
        }
        sums.iter().for_each(|sum| total += sum);
    }
    total
}
