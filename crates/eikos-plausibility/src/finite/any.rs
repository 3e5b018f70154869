//! One type for all the standard measures.

use super::{Bounds, Credal, CredalValue, Distribution, Lexicographic, Mass, Plausibility, Preference, Weighted};
use crate::algebra::{Epsilon, Infinitesimal, Possibility, Rank, Ranking};
use crate::{Error, Event, Rational};

macro_rules! any_measure {
    ($($variant:ident($measure:ty) -> $value:ty = $name:literal),* $(,)?) => {
        /// A standard measure whose kind is chosen at run time.
        #[derive(Clone, Debug)]
        pub enum AnyMeasure {
            $(#[doc = concat!("`", $name, "`")] $variant($measure)),*
        }

        /// A value of an [`AnyMeasure`]. Values of different kinds are incomparable.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum AnyValue {
            $(#[doc = concat!("Of `", $name, "`.")] $variant($value)),*
        }

        $(impl From<$measure> for AnyMeasure {
            fn from(measure: $measure) -> Self {
                Self::$variant(measure)
            }
        })*

        impl AnyMeasure {
            /// The name of its kind.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name),* }
            }
        }

        impl Plausibility for AnyMeasure {
            type Value = AnyValue;

            fn remaining_states(&self) -> &Event {
                match self { $(Self::$variant(measure) => measure.remaining_states()),* }
            }

            fn value(&self, event: &Event) -> AnyValue {
                match self { $(Self::$variant(measure) => AnyValue::$variant(measure.value(event))),* }
            }

            fn at_most(&self, a: &AnyValue, b: &AnyValue) -> bool {
                match (self, a, b) {
                    $((Self::$variant(measure), AnyValue::$variant(a), AnyValue::$variant(b)) => measure.at_most(a, b),)*
                    _ => false,
                }
            }

            fn given(&self, event: &Event) -> Result<Option<Self>, Error> {
                Ok(match self { $(Self::$variant(measure) => measure.given(event)?.map(Self::$variant)),* })
            }

            fn bottom(&self) -> AnyValue {
                match self { $(Self::$variant(measure) => AnyValue::$variant(measure.bottom())),* }
            }

            fn top(&self) -> AnyValue {
                match self { $(Self::$variant(measure) => AnyValue::$variant(measure.top())),* }
            }

            fn comparison_cost(&self) -> u64 {
                match self { $(Self::$variant(measure) => measure.comparison_cost()),* }
            }

            fn is_pointwise(&self) -> bool {
                match self { $(Self::$variant(measure) => measure.is_pointwise()),* }
            }
        }
    };
}

any_measure! {
    Probability(Distribution) -> Rational = "probability",
    Ranking(Weighted<Ranking>) -> Rank = "ranking",
    Possibility(Weighted<Possibility>) -> Rational = "possibility",
    Epsilon(Weighted<Epsilon>) -> Infinitesimal = "epsilon",
    Mass(Mass) -> Bounds = "mass",
    Lexicographic(Lexicographic) -> Vec<Rational> = "lexicographic",
    Credal(Credal) -> CredalValue = "credal",
    Preference(Preference) -> Event = "preference",
}

impl AnyMeasure {
    /// Formats Pl(`event`). `format_states` formats the maximal states that are the value under a preference.
    pub fn format_value(&self, event: &Event, format_states: impl Fn(&Event) -> String) -> String {
        match self {
            Self::Probability(measure) => measure.value(event).to_string(),
            Self::Ranking(measure) => measure.value(event).to_string(),
            Self::Possibility(measure) => measure.value(event).to_string(),
            Self::Epsilon(measure) => measure.value(event).to_string(),
            Self::Mass(measure) => measure.value(event).to_string(),
            Self::Credal(measure) => measure.bounds(event).to_string(),
            Self::Preference(measure) => format_states(&measure.value(event)),
            Self::Lexicographic(measure) => match measure.value(event) {
                levels if levels == measure.bottom() || levels == measure.top() => levels[0].to_string(),
                levels => format!("({})", levels.iter().map(Rational::to_string).collect::<Vec<_>>().join(", ")),
            },
        }
    }
}
