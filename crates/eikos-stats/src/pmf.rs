//! Binomial and hypergeometric probabilities, computed outwards from the mode so that no factorial is needed.

/// The probabilities of consecutive values, up to where they become negligible. It is reused between distributions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pmf {
    /// The value of the first probability.
    pub first_value: u64,
    pub probabilities: Vec<f64>,
}

/// The distribution of one count.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Distribution {
    /// The successes in `trial_count` trials, whose two results have weights in proportion to `weights`.
    Binomial { trial_count: u64, weights: [f64; 2] },
    /// The marked items in a sample of `sample_size` from `marked_count` marked and `unmarked_count` other items.
    Hypergeometric { sample_size: u64, marked_count: u64, unmarked_count: u64 },
}

impl Distribution {
    pub fn compute_variance(self) -> f64 {
        match self {
            Self::Binomial { trial_count, weights: [a, b] } => trial_count as f64 * a * b / ((a + b) * (a + b)),
            Self::Hypergeometric { sample_size, marked_count, unmarked_count } => {
                let (n, a, b) = (sample_size as f64, marked_count as f64, unmarked_count as f64);
                n * a * b * (a + b - n) / ((a + b) * (a + b) * (a + b - 1.0)).max(1.0)
            }
        }
    }
}

impl Pmf {
    /// Tabulates `distribution`, omitting the values less than `cutoff` times as probable as the mode.
    pub fn fill(&mut self, distribution: Distribution, cutoff: f64) {
        match distribution {
            Distribution::Binomial { trial_count, weights: [success, failure] } => {
                let n = trial_count as f64;
                let mode = if failure > 0.0 { ((n + 1.0) * success / (success + failure)) as u64 } else { trial_count };
                self.fill_from_mode([0, mode, trial_count], cutoff, |k| ((n - k) * success, (k + 1.0) * failure));
            }
            Distribution::Hypergeometric { sample_size, marked_count, unmarked_count } => {
                let (n, a, b) = (sample_size as f64, marked_count as f64, unmarked_count as f64);
                let mode = ((n + 1.0) * (a + 1.0) / (a + b + 2.0)) as u64;
                let support = [sample_size.saturating_sub(unmarked_count), mode, sample_size.min(marked_count)];
                self.fill_from_mode(support, cutoff, |k| ((a - k) * (n - k), (k + 1.0) * (b - n + k + 1.0)));
            }
        }
    }

    /// `ratio` gives P(k + 1) / P(k) as a numerator and a denominator.
    #[inline]
    fn fill_from_mode(&mut self, [min, mode, max]: [u64; 3], cutoff: f64, ratio: impl Fn(f64) -> (f64, f64)) {
        let (mode, probabilities) = (mode.clamp(min, max), &mut self.probabilities);
        probabilities.clear();
        let (mut probability, mut total) = (1.0, 1.0);
        for value in (min..mode).rev() {
            let (numerator, denominator) = ratio(value as i64 as f64);
            probability *= denominator / numerator;
            if probability.is_nan() || probability < cutoff {
                break;
            }
            total += *probabilities.push_mut(probability);
        }
        self.first_value = mode - probabilities.len() as u64;
        probabilities.reverse();
        probability = *probabilities.push_mut(1.0);
        for value in mode..max {
            let (numerator, denominator) = ratio(value as i64 as f64);
            probability *= numerator / denominator;
            if probability.is_nan() || probability < cutoff {
                break;
            }
            total += *probabilities.push_mut(probability);
        }
        let scale = total.recip();
        probabilities.iter_mut().for_each(|probability| *probability *= scale);
    }

    /// Each value with its probability.
    pub fn iter(&self) -> impl Iterator<Item = (u64, f64)> + '_ {
        (self.first_value..).zip(self.probabilities.iter().copied())
    }
}
