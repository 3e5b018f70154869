//! The numerical rank of a matrix.

/// The dimension that `vectors` span, by Gaussian elimination. An entry below `tolerance` counts as 0.
pub(crate) fn compute_rank(mut vectors: Vec<Vec<f64>>, tolerance: f64) -> usize {
    let mut rank = 0;
    while let Some(vector) = vectors.pop() {
        let pivot = (0..vector.len()).max_by(|&a, &b| vector[a].abs().total_cmp(&vector[b].abs()));
        let Some(column) = pivot.filter(|&column| vector[column].abs() > tolerance) else { continue };
        for other in vectors.iter_mut().filter(|other| other[column] != 0.0) {
            let factor = other[column] / vector[column];
            other.iter_mut().zip(&vector).for_each(|(a, b)| *a -= factor * b);
            other[column] = 0.0;
        }
        rank += 1;
    }
    rank
}
