//! Rationals against their laws, and enclosures against exact arithmetic and, with the `mpfr` feature, against MPFR.

use eikos_num::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use std::cmp::Ordering;

fn parse_rational(text: &str) -> Rational {
    text.parse().unwrap()
}

/// Generates rationals of all sizes, many of them near the overflow boundary of `i64`.
fn generate_rationals(seed: u64) -> impl Iterator<Item = Rational> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut integer = move || match rng.random_range(0..5) {
        0 => Rational::from(rng.random_range(-4..5)),
        1 => Rational::from(rng.random_range(1..1_000_000)),
        2 => Rational::from(i64::MAX) + Rational::from(rng.random_range(-2..3)),
        3 => Rational::from(i64::MIN) + Rational::from(rng.random_range(-2..3)),
        _ => Rational::from(rng.random::<u64>()).pow(rng.random_range(1..4)),
    };
    std::iter::repeat_with(move || (integer(), integer()))
        .filter(|(_, denominator)| !denominator.is_zero())
        .map(|(a, b)| a / b)
}

fn contains<E: Enclosure>(interval: &E, value: &Rational) -> bool {
    let (lower, upper) = interval.to_big_interval().endpoints().unwrap();
    (lower.to_rational().unwrap()..=upper.to_rational().unwrap()).contains(value)
}

#[test]
fn rationals_agree_with_fractions_of_big_integers() {
    for (a, b) in generate_rationals(1).zip(generate_rationals(2)).take(5000) {
        let ((m, c), (n, d)) = ((a.numerator(), a.denominator()), (b.numerator(), b.denominator()));
        assert_eq!(&a + &b, Rational::from_integers(&m * &d + &n * &c, &c * &d));
        assert_eq!(&a - &b, Rational::from_integers(&m * &d - &n * &c, &c * &d));
        assert_eq!(&a * &b, Rational::from_integers(&m * &n, &c * &d));
        assert!(b.is_zero() || &a / &b * &b == a);
        assert_eq!(a.cmp(&b), (&m * &d).cmp(&(&n * &c)));
        assert!(a.floor() <= a && a < a.floor() + Rational::ONE && a.floor().is_integer());
        assert_eq!(parse_rational(&a.to_string()), a);
    }
}

#[test]
fn parses_decimals_exactly_and_rejects_malformed_input() {
    assert_eq!(
        [parse_rational("0.1"), parse_rational("-2.5e-3"), parse_rational(".5"), parse_rational("1e2")],
        [parse_rational("1/10"), parse_rational("-1/400"), parse_rational("1/2"), parse_rational("100")]
    );
    for text in ["", ".", "1e", "1/", "--1", "1.2.3", "0x10", "inf"] {
        assert_eq!(text.parse::<Rational>(), Err(ParseRationalError::Malformed), "{text}");
    }
    assert_eq!("1/0".parse::<Rational>(), Err(ParseRationalError::ZeroDenominator));
    assert_eq!("1e99999999999999999999".parse::<Rational>(), Err(ParseRationalError::ExponentTooLarge));
    assert_eq!("7".repeat(MAX_DIGITS + 1).parse::<Rational>(), Err(ParseRationalError::TooManyDigits));
}

fn assert_operations_enclose<E: Enclosure>(bits: u32) {
    for (a, b) in generate_rationals(3).zip(generate_rationals(4)).take(3000) {
        let (x, y) = (E::from_rational(&a, bits), E::from_rational(&b, bits));
        assert!(contains(&(x.clone() + &y), &(&a + &b)) && contains(&(x.clone() - &y), &(&a - &b)), "{a} ± {b}");
        assert!(contains(&(x.clone() * &y), &(&a * &b)), "{a} × {b}");
        assert!(b.is_zero() || contains(&(x.clone() / &y), &(&a / &b)), "{a} / {b}");
        assert!(contains(&(x.hull(&y) * &y.hull(&-x.clone())), &-(&a * &a)), "{a}, {b}");
        assert!(contains(&(x.clone() * &x).sqrt(), &a.abs()) && contains(&x.to_interval(), &a), "{a}");
        assert!(contains(&E::sum([x.clone(), y.clone(), -x, y].into_iter()), &(&b + &b)), "{a}, {b}");
    }
}

#[test]
fn intervals_contain_their_values() {
    assert_operations_enclose::<Interval>(53);
    assert_operations_enclose::<BigInterval>(128);
}

#[test]
fn both_precisions_agree_on_logarithms() {
    for x in generate_rationals(5).filter(Rational::is_positive).take(1000) {
        let (coarse, fine) = (Interval::from(&x).ln(), BigInterval::from_rational(&x, 256).ln());
        assert!(contains(&coarse, &fine.endpoints().unwrap().0.to_rational().unwrap()), "ln {x}");
        assert!(contains(&fine.exp(), &x), "exp ln {x}");
    }
}

#[cfg(feature = "mpfr")]
#[test]
fn intervals_enclose_mpfr_results() {
    let from_mpfr = |value: rug::Float| parse_rational(&value.to_rational().unwrap().to_string());
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(6);
    let near_one = std::iter::repeat_with(|| 1.0 + rng.random_range(-0.5..0.5) * 0.5_f64.powi(rng.random_range(0..50)));
    for x in near_one
        .filter_map(Rational::from_f64)
        .take(5000)
        .chain(generate_rationals(7).filter(Rational::is_positive).take(2000))
    {
        let reference = rug::Float::with_val(1024, x.to_string().parse::<rug::Rational>().unwrap());
        let (ln, root) = (from_mpfr(reference.clone().ln()), from_mpfr(reference.clone().sqrt()));
        assert!(
            contains(&Interval::from(&x).ln(), &ln) && contains(&BigInterval::from_rational(&x, 200).ln(), &ln),
            "ln {x}"
        );
        assert!(
            contains(&Interval::from(&x).sqrt(), &root) && contains(&BigInterval::from_rational(&x, 200).sqrt(), &root),
            "√{x}"
        );
        assert!(
            x > parse_rational("1000")
                || contains(&BigInterval::from_rational(&x, 200).exp(), &from_mpfr(reference.exp())),
            "exp {x}"
        );
    }
}

#[cfg(feature = "num")]
#[test]
fn conversions_round_trip() {
    for x in generate_rationals(8).take(500) {
        let reference = num_rational::BigRational::from(&x);
        assert_eq!((reference.to_string(), Rational::from(&reference)), (x.to_string(), x));
    }
}

#[test]
fn product_comparison_matches_expansion() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(9);
    let mut product = || {
        let (mut product, mut expanded) = (Product::default(), Rational::ONE);
        for _ in 0..3 {
            let (base, power) = (Rational::new(rng.random_range(0..7), rng.random_range(1..7)), rng.random_range(0..4));
            expanded *= base.pow(power);
            product.mul_power(base, power.into());
        }
        (product, expanded)
    };
    for _ in 0..5000 {
        let ((a, x), (b, y)) = (product(), product());
        assert_eq!(a.compare(&b), Ok(x.cmp(&y)));
    }
}

#[test]
fn entropies_tie_exactly_and_near_ties_are_separated() {
    let entropy = |weights: &[&str], factor: &str| {
        let mut product = Product::power(parse_rational(factor), Rational::ONE);
        product.mul_entropy(&Vec::from_iter(weights.iter().map(|x| parse_rational(x))));
        product
    };
    let (skewed, fair) = (["1/2", "1/8", "1/8", "1/8", "1/8"], ["1/2", "1/2"]);
    assert_eq!(entropy(&skewed, "1").compare(&entropy(&fair, "2")), Ok(Ordering::Equal));
    assert_eq!(entropy(&skewed, "5").log10_ratio(&entropy(&fair, "1")), Ok(Rational::ONE.into()));
    let near_uniform = ["0.500000000000000000000000000001", "0.499999999999999999999999999999"];
    assert_eq!(entropy(&near_uniform, "1").compare(&entropy(&fair, "1")), Ok(Ordering::Less));
}

#[test]
fn printed_bounds_contain_the_value() {
    for x in generate_rationals(10).filter(|x| !x.is_zero()).take(300).flat_map(|x| [&x * parse_rational("1e-400"), x])
    {
        let (lower, upper) = Number::from(&BigInterval::from_rational(&x, 128)).decimal_bounds().unwrap();
        assert!(
            parse_rational(&lower) <= x
                && x <= parse_rational(&upper)
                && parse_rational(&upper) - parse_rational(&lower) < x.abs() * parse_rational("1e-12"),
            "{x}"
        );
    }
}
