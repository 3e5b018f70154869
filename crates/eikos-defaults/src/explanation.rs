//! Explanations of entailment and non-entailment.

use crate::base::Notation;
use crate::{Base, Conditional, Derivation, Rational, Verdict, World};

/// Up to this many atoms, a script declares all truth assignments. Beyond it, only the possible worlds are named.
const ENUMERATED_ATOMS: usize = 12;

/// A verdict, explained unless it is undecided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// Whether the query follows.
    pub verdict: Verdict,
    /// The reason.
    pub explanation: Option<Explanation>,
}

/// The reason for a verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Explanation {
    /// System P entails the query, and so does c-inference, from a minimal set of premises.
    Derivation(Derivation),
    /// System P does not.
    CounterRanking(CounterRanking),
    /// The worlds that decide the query. A side has none if it is impossible.
    ///
    /// For Z and lex they are minimal on each side. If W or c-inference entails, they are a minimal falsifying world
    /// and one that is preferred to it in System W. If W does not, no verifying world is preferred to the falsifying
    /// one.
    Worlds {
        /// A world of A ∧ B.
        verifying: Option<Witness>,
        /// A world of A ∧ ¬B.
        falsifying: Option<Witness>,
    },
    /// c-inference does not entail the query.
    Penalties {
        /// An integer penalty for each conditional, which form a c-representation. Those of hard rules never apply.
        penalties: Vec<Rational>,
        /// A world of A ∧ ¬B that costs no more than any of A ∧ B.
        falsifying: Witness,
    },
}

/// A world, with the conditionals that it falsifies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    /// The world.
    pub world: World,
    /// The indices of the conditionals that it falsifies, in order.
    pub falsified: Vec<usize>,
}

/// A ranking that accepts a base and rejects a query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CounterRanking {
    /// The worlds of rank 0, of rank 1, and so on. All others are impossible.
    pub ranks: Vec<Vec<World>>,
}

impl CounterRanking {
    /// Returns true if, for `conditional` (B|A), A is impossible or A ∧ B is more plausible than A ∧ ¬B.
    pub fn accepts(&self, conditional: &Conditional) -> bool {
        let rank = |side: fn(&Conditional, &[bool]) -> bool| {
            self.ranks.iter().position(|worlds| worlds.iter().any(|world| side(conditional, world)))
        };
        let verified = rank(Conditional::is_verified_by);
        rank(Conditional::is_falsified_by).is_none_or(|falsified| verified.is_some_and(|rank| rank < falsified))
    }

    /// Returns an Eikos script that declares the ranking, and asserts each conditional of `base` and the negation of
    /// `query`.
    pub fn to_script(&self, base: &Base, query: &Conditional) -> String {
        let atoms: Vec<_> = base.atoms().iter().map(|name| quote_name(name)).collect();
        let notation = Notation { words: ["false", "true", "not ", " and ", " or "], atoms: &atoms };
        let worlds: Vec<_> =
            self.ranks.iter().enumerate().flat_map(|(rank, worlds)| worlds.iter().map(move |w| (w, rank))).collect();
        let mut lines = Vec::new();
        let names: Vec<String> = if (1..=ENUMERATED_ATOMS).contains(&atoms.len()) {
            lines.push(format!("atoms {}", atoms.join(", ")));
            let literal = |(atom, &value): (&String, &bool)| if value { atom.clone() } else { format!("not {atom}") };
            worlds
                .iter()
                .map(|(world, _)| atoms.iter().zip(*world).map(literal).collect::<Vec<_>>().join(" and "))
                .collect()
        } else {
            let mut prefix = String::from("w");
            while (0..worlds.len()).any(|i| base.find_atom(&format!("{prefix}{i}")).is_some()) {
                prefix.push('_');
            }
            let states: Vec<_> = (0..worlds.len()).map(|i| format!("{prefix}{i}")).collect();
            lines.push(format!("states {}", states.join(", ")));
            for (i, atom) in atoms.iter().enumerate() {
                let holds = states.iter().zip(&worlds).filter(|(_, (world, _))| world.get(i) == Some(&true));
                let holds: Vec<_> = holds.map(|(state, _)| state.as_str()).collect();
                lines.push(format!(
                    "let {atom} = {}",
                    if holds.is_empty() { "false".into() } else { holds.join(" or ") }
                ));
            }
            states
        };
        let entries: Vec<_> = names.iter().zip(&worlds).map(|(name, (_, rank))| format!("{name}: {rank}")).collect();
        lines.push(format!("plausibility ranking ({})", entries.join(", ")));
        lines.extend(
            base.conditionals().iter().map(|premise| format!("assert B({})", notation.format_conditional(premise))),
        );
        lines.push(format!("assert not B({})\n", notation.format_conditional(query)));
        lines.join("\n")
    }
}

/// Quotes `name` unless it is a plain, unreserved identifier.
fn quote_name(name: &str) -> String {
    const RESERVED: &str = "and or not true false within by anytime normalised B K Pl w mean dominates";
    let plain = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if plain && !RESERVED.split(' ').any(|word| word == name) { name.into() } else { format!("{name:?}") }
}
