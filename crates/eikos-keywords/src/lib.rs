//! The enumerations that the script language and the models share, so that neither depends on the other.
//!
//! ```
//! use eikos_keywords::{Axiom, Relation};
//!
//! assert_eq!(Relation::LessOrEqual.to_string(), "<=");
//! assert_eq!((Axiom::Pl1.name(), Axiom::Pl1.description()), ("Pl1", "Pl(∅) = ⊥"));
//! ```

use std::fmt;

macro_rules! keywords {
    ($(#[$attribute:meta])* $enum:ident { $($variant:ident $name:literal $description:literal),* $(,)? }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $enum {
            $(#[doc = $description] $variant),*
        }

        impl $enum {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Every variant, with its name.
            pub const BY_NAME: &[(&str, Self)] = &[$(($name, Self::$variant)),*];

            /// The name in scripts.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// The definition, in one line.
            pub fn description(self) -> &'static str {
                match self { $(Self::$variant => $description),* }
            }
        }

        impl fmt::Display for $enum {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

keywords! {
    /// A comparison of two terms, or of two plausibilities.
    Relation {
        Less "<" "a < b",
        LessOrEqual "<=" "a ≤ b",
        Equal "=" "a = b",
        NotEqual "!=" "a ≠ b",
        GreaterOrEqual ">=" "a ≥ b",
        Greater ">" "a > b",
    }
}

keywords! {
    /// A weak order on a series of terms.
    Trend {
        Increasing "increasing" "Each term is at most the next.",
        Decreasing "decreasing" "Each term is at least the next.",
        Equal "equal" "All terms are equal.",
    }
}

keywords! {
    /// A rule for conditioning a possibility measure or a belief function.
    Conditioning {
        Minimum "minimum" "For a possibility measure: ⊗ is min.",
        Product "product" "For a possibility measure: ⊗ is ×.",
        Dempster "dempster" "For a belief function: each focal set is intersected with the condition.",
        FaginHalpern "fagin_halpern" "For a belief function: the lower envelope of the conditional probabilities.",
    }
}

keywords! {
    /// The definition of (a, b) ≤ (c, d), for pairs of a lower and an upper value.
    IntervalOrder {
        Lower "lower" "a ≤ c.",
        Upper "upper" "b ≤ d.",
        Bounds "bounds" "a ≤ c and b ≤ d.",
        Interval "interval" "b ≤ c, or the pairs are equal. This violates Pl3 where the intervals of nested events overlap.",
    }
}

keywords! {
    /// One of Halpern's axioms, or a rule of Kraus, Lehmann and Magidor.
    Axiom {
        Pl1 "Pl1" "Pl(∅) = ⊥",
        Pl2 "Pl2" "Pl(W) = ⊤",
        Pl3 "Pl3" "U ⊆ V implies Pl(U) ≤ Pl(V)",
        Pl4 "Pl4" "for disjoint A, B, C: Pl(A ∪ B) > Pl(C) and Pl(A ∪ C) > Pl(B) imply Pl(A) > Pl(B ∪ C)",
        Pl4Prime "Pl4'" "beliefs given any V are closed under conjunction",
        Pl4Star "Pl4*" "Pl4 for any family of disjoint events, which on a finite space is Pl4",
        Pl5 "Pl5" "Pl(U) = Pl(V) = ⊥ implies Pl(U ∪ V) = ⊥",
        Acc1 "Acc1" "the events form an algebra",
        Acc2 "Acc2" "one may condition on some event",
        Acc3 "Acc3" "one may condition on any superset of an event that one may condition on",
        Acc4 "Acc4" "Pl(U | V) ≠ ⊥ implies that one may condition on U ∩ V",
        CPl1 "CPl1" "Pl(∅ | V) = ⊥",
        CPl2 "CPl2" "Pl(W | V) = ⊤",
        CPl3 "CPl3" "U ⊆ U' implies Pl(U | V) ≤ Pl(U' | V)",
        CPl4 "CPl4" "Pl(U | V) = Pl(U ∩ V | V)",
        CPl5 "CPl5" "Pl(U | V ∩ V') ≤ Pl(U' | V ∩ V') iff Pl(U ∩ V | V') ≤ Pl(U' ∩ V | V')",
        Alg1 "Alg1" "some ⊕ gives Pl(U ∪ U' | V) from Pl(U | V) and Pl(U' | V), for disjoint U and U'",
        Alg2 "Alg2" "some ⊗ gives Pl(U ∩ V | V') from Pl(U | V ∩ V') and Pl(V | V')",
        Alg3 "Alg3" "on the values that occur, ⊗ distributes over ⊕",
        Alg4 "Alg4" "on the values that occur, a ⊗ c ≤ b ⊗ c with c ≠ ⊥ implies a ≤ b",
        Lle "LLE" "equivalent conditions give the same beliefs",
        Rw "RW" "B(U | V) and U ⊆ U' imply B(U' | V)",
        Ref "REF" "B(V | V)",
        And "AND" "B(U | V) and B(U' | V) imply B(U ∩ U' | V)",
        Or "OR" "B(U | V) and B(U | V') imply B(U | V ∪ V')",
        Cm "CM" "B(U | V) and B(U' | V) imply B(U | V ∩ U')",
    }
}

keywords! {
    /// A decision rule. Each is described by its optimal acts.
    Rule {
        Expected "expected" "The greatest expectation.",
        Maximin "maximin" "The best worst case.",
        Maximax "maximax" "The best best case.",
        Regret "regret" "The least greatest shortfall from the best act of a state.",
        GammaMaximin "gamma_maximin" "The greatest lower expectation.",
        GammaMaximax "gamma_maximax" "The greatest upper expectation.",
        IntervalDominance "interval_dominance" "No other act's lower expectation is above its upper one.",
        Dominance "dominance" "No other act is as good under every μ, and better under one.",
        Maximality "maximality" "No other act is better under every μ.",
        EAdmissible "e_admissible" "Best under some μ.",
    }
}
