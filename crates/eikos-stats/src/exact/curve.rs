//! The boundary of a null on two rates, from where the first rate is least (θ = 0) to where it is greatest (θ = 1).
//! The null is the side on which both rates are lower. The logarithm of each weight is concave in θ.

/// Two numbers for each arm: its weights, or its counts.
pub(super) type Point = [[f64; 2]; 2];

/// The log odds beyond which a rate is taken as 0 or 1.
const MAX_LN_ODDS: f64 = 45.0;

pub(super) enum Curve {
    /// Σ coefficient × rate = bound, between its two ends.
    Line { ends: [Point; 2], coefficients: [f64; 2], bound: f64 },
    /// The log odds of the arms add up to this.
    OddsProduct(f64),
}

impl Curve {
    pub fn from_line(coefficients: [f64; 2], bound: f64) -> Self {
        let compute_end = |greatest: usize| {
            let mut rates = [0.0; 2];
            rates[greatest] = (bound / coefficients[greatest]).min(1.0);
            rates[1 - greatest] = ((bound - coefficients[greatest]) / coefficients[1 - greatest]).clamp(0.0, 1.0);
            rates.map(|rate| [rate, 1.0 - rate])
        };
        Self::Line { ends: [compute_end(1), compute_end(0)], coefficients, bound }
    }

    /// Returns `None` if `ln_bound` is too extreme for the range of θ.
    pub fn from_ln_odds(ln_bound: f64) -> Option<Self> {
        (ln_bound.abs() < 2.0 * MAX_LN_ODDS).then_some(Self::OddsProduct(ln_bound))
    }

    /// The change of the first arm's log odds from θ = 0 to θ = 1.
    fn get_span(ln_bound: f64) -> f64 {
        2.0 * MAX_LN_ODDS + ln_bound.abs()
    }

    pub fn interpolate(&self, theta: f64) -> Point {
        match *self {
            Self::Line { ends: [start, end], .. } => {
                [0, 1].map(|arm| [0, 1].map(|cell| (1.0 - theta) * start[arm][cell] + theta * end[arm][cell]))
            }
            Self::OddsProduct(ln_bound) => [1.0, -1.0].map(|sign| {
                let odds = (ln_bound / 2.0 + sign * (theta - 0.5) * Self::get_span(ln_bound)).exp();
                [odds / (1.0 + odds), 1.0 / (1.0 + odds)]
            }),
        }
    }

    /// The derivative by θ of each weight of `point`, which is on the curve.
    pub fn compute_slopes(&self, point: Point) -> Point {
        match *self {
            Self::Line { ends: [start, end], .. } => {
                [0, 1].map(|arm| [0, 1].map(|cell| end[arm][cell] - start[arm][cell]))
            }
            Self::OddsProduct(ln_bound) => [(0, 1.0), (1, -1.0)].map(|(arm, sign)| {
                let slope = sign * Self::get_span(ln_bound) * point[arm][0] * point[arm][1];
                [slope, -slope]
            }),
        }
    }

    /// Whether the shares of `counts` are in the null.
    pub fn contains_shares(&self, counts: Point) -> bool {
        match *self {
            Self::Line { coefficients, bound, .. } => {
                (0..2)
                    .map(|arm| coefficients[arm] * counts[arm][0] / (counts[arm][0] + counts[arm][1]).max(1.0))
                    .sum::<f64>()
                    <= bound
            }
            Self::OddsProduct(ln_bound) => counts[0][0] * counts[1][0] <= ln_bound.exp() * counts[0][1] * counts[1][1],
        }
    }

    /// The first derivative by θ of the log-likelihood of `counts`, and minus its second.
    pub fn compute_score(&self, counts: Point, theta: f64) -> (f64, f64) {
        let (point, mut score, mut information) = (self.interpolate(theta), 0.0, 0.0);
        let slopes = self.compute_slopes(point);
        for (arm, cell) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            if counts[arm][cell] > 0.0 && slopes[arm][cell] != 0.0 {
                let rate = slopes[arm][cell] / point[arm][cell];
                score += counts[arm][cell] * rate;
                information += counts[arm][cell]
                    * match *self {
                        Self::Line { .. } => rate * rate,
                        Self::OddsProduct(ln_bound) => Self::get_span(ln_bound) * slopes[arm][cell].abs(),
                    };
            }
        }
        (score, information)
    }
}
