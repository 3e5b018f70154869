//! The simplex method against Fourier–Motzkin elimination, and the checker against corrupted certificates.

mod decided;

use eikos_num::{BigInterval, Enclosure, Interval};
use eikos_solve::concave::{Certificate, CertificateError, OBJECTIVE_PRECISION_BITS, Objective, Program, SolveStatus};
use eikos_solve::{Constraint, Rational, Sense, Term, find_bounded_feasible_point, find_feasible_point};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use std::sync::Arc;

fn simplex_row(size: usize) -> Constraint {
    Constraint::equal(Term::sum_of(0..size), Rational::ONE.into())
}

fn generate_rows(rng: &mut Xoshiro256PlusPlus, size: usize, count: usize, senses: &[Sense]) -> Vec<Constraint> {
    let row = |_| {
        let coefficients = Vec::from_iter((0..size).map(|i| (i, rng.random_range(-2..3).into())));
        let term = Term::new(coefficients, Rational::new(rng.random_range(-3..2), 4));
        Constraint { term, sense: senses[rng.random_range(0..senses.len())] }
    };
    (0..count).map(row).chain([simplex_row(size)]).collect()
}

fn is_feasible_by_elimination(size: usize, rows: &[Constraint]) -> bool {
    let negated_equalities = rows.iter().filter(|row| row.sense == Sense::Equal).map(|row| (-row.term.clone(), false));
    let non_negativity_rows = (0..size).map(|i| (-Term::variable(i), false));
    let mut rows: Vec<_> = rows
        .iter()
        .map(|row| (row.term.clone(), row.sense == Sense::Less))
        .chain(negated_equalities)
        .chain(non_negativity_rows)
        .collect();
    for i in 0..size {
        let mut next: Vec<_> = rows.iter().filter(|(term, _)| term.coefficient(i).is_none()).cloned().collect();
        for ((upper, first), (lower, second)) in rows.iter().flat_map(|a| rows.iter().map(move |b| (a, b))) {
            if let Some((a, b)) =
                upper.coefficient(i).zip(lower.coefficient(i)).filter(|(a, b)| a.is_positive() && b.is_negative())
            {
                next.push((upper.add_multiple(&-(a / b), lower).into_primitive(), *first || *second));
            }
        }
        next.sort();
        next.dedup();
        rows = next;
    }
    rows.iter().all(|(term, strict)| term.constant().is_negative() || (term.constant().is_zero() && !strict))
}

#[test]
fn pivoting_agrees_with_elimination() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..1000 {
        let rows = generate_rows(&mut rng, 3, 4, &[Sense::LessOrEqual, Sense::Less, Sense::Less, Sense::Equal]);
        let point = find_feasible_point(3, &rows);
        assert_eq!(point.is_ok(), is_feasible_by_elimination(3, &rows), "{rows:?}");
        assert!(point.iter().all(|point| rows.iter().all(|row| row.is_satisfied_by(point))));
    }
}

#[test]
fn float_guided_search_agrees_with_pivoting() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for count in (35..70).step_by(2) {
        let rows = generate_rows(&mut rng, 12, count, &[Sense::LessOrEqual, Sense::Less]);
        let point = find_bounded_feasible_point(12, &rows);
        assert_eq!(point.is_some(), find_feasible_point(12, &rows).is_ok());
        assert!(point.iter().all(|point| rows.iter().all(|row| row.is_satisfied_by(point))));
    }
}

/// 3 ln a + 8 ln b + ln c with b ≤ a and c ≤ 1/2, and an unobserved d. The maximum pools a and b at 11/24.
fn create_pooled_instance() -> (Arc<Program>, Certificate<f64>) {
    let x = Term::variable;
    let rows =
        vec![Constraint::at_most(x(1), x(0)), Constraint::at_most(x(2), Rational::new(1, 2).into()), simplex_row(4)];
    let objective = Objective { counts: [3, 8, 1, 0].map(Rational::from).to_vec(), ..Objective::default() };
    let point = vec![11.0 / 24.0, 11.0 / 24.0, 1.0 / 12.0, 0.0];
    (
        Arc::new(Program { objective, rows }),
        Certificate { active_rows: vec![(0, 0.0), (2, 0.0)], is_fixed_at_zero: vec![false, false, false, true], point },
    )
}

#[test]
fn checker_rejects_each_kind_of_corruption() {
    let (program, valid_certificate) = create_pooled_instance();
    assert_eq!(
        program.verify_certificate(&valid_certificate).unwrap().compute_coordinates(1),
        Ok(vec![Rational::new(11, 24).into()])
    );
    let rejection = |active_rows: &[usize], is_fixed_at_zero: [bool; 4], point: [f64; 4]| {
        let active_rows = active_rows.iter().map(|&row| (row, 0.0)).collect();
        program
            .verify_certificate(&Certificate {
                active_rows,
                is_fixed_at_zero: is_fixed_at_zero.to_vec(),
                point: point.to_vec(),
            })
            .unwrap_err()
    };
    let (last, approximation) = ([false, false, false, true], [11.0 / 24.0, 11.0 / 24.0, 1.0 / 12.0, 0.0]);
    assert_eq!(rejection(&[0], last, approximation), CertificateError::Malformed);
    assert_eq!(rejection(&[0, 2, 7], last, approximation), CertificateError::Malformed);
    assert_eq!(rejection(&[0, 2], [false, false, true, true], approximation), CertificateError::Malformed);
    assert_eq!(rejection(&[0, 2], last, [0.1, 0.1, 0.8, 0.0]), CertificateError::InsufficientAccuracy);
    assert_eq!(rejection(&[0, 2], last, [f64::NAN; 4]), CertificateError::InsufficientAccuracy);
    assert_eq!(rejection(&[0, 2], [false; 4], approximation), CertificateError::InsufficientAccuracy);
    assert_eq!(
        rejection(&[2], last, [0.25, 2.0 / 3.0, 1.0 / 12.0, 0.0]),
        CertificateError::PrimalInfeasible { rows: vec![0], variables: vec![] }
    );
    assert_eq!(
        rejection(&[0, 1, 2], last, [0.25, 0.25, 0.5, 0.0]),
        CertificateError::DualInfeasible { rows: vec![1], variables: vec![] }
    );
}

/// Maximises a program on four outcomes by the ellipsoid method in `f64`, which shares no code with the solver.
/// Returns the maximum and the maximiser, or `None` if the feasible set has no interior.
fn maximise_by_ellipsoid(program: &Program) -> Option<(f64, [f64; 4])> {
    let counts: Vec<_> = program.objective.counts.iter().map(Rational::to_f64).collect();
    let entropy_count = program.objective.entropies.len() as f64;
    let inequalities = &program.rows[..program.rows.len() - 1];
    // The ellipsoid is {centre + axes · u : ‖u‖ ≤ 1}, over the first three weights.
    let (mut centre, mut axes) = ([0.25; 3], [[2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]]);
    let mut best: Option<(f64, [f64; 4])> = None;
    for _ in 0..700 {
        let x = [centre[0], centre[1], centre[2], 1.0 - centre.iter().sum::<f64>()];
        let ascent: [f64; 4] = if let Some(negative) = x.iter().position(|&weight| weight <= 0.0) {
            std::array::from_fn(|i| f64::from(i == negative))
        } else if let Some(row) = inequalities.iter().find(|row| row.term.evaluate(&x, 0) > 0.0) {
            std::array::from_fn(|i| -row.term.coefficient(i).map_or(0.0, Rational::to_f64))
        } else {
            let entropy: f64 = x.iter().map(|x| -x * x.ln()).sum();
            let value = entropy_count * entropy.ln() + (0..4).map(|i| counts[i] * x[i].ln()).sum::<f64>();
            best = best.filter(|best| best.0 >= value).or(Some((value, x)));
            std::array::from_fn(|i| counts[i] / x[i] - entropy_count * x[i].ln() / entropy)
        };
        let cut: [f64; 3] = std::array::from_fn(|j| (0..3).map(|i| axes[i][j] * (ascent[i] - ascent[3])).sum());
        let norm = cut.iter().map(|c| c * c).sum::<f64>().sqrt();
        for (coordinate, row) in centre.iter_mut().zip(&mut axes).filter(|_| norm > 0.0) {
            let step: f64 = row.iter().zip(cut).map(|(a, c)| a * c / norm).sum();
            *coordinate += step / 4.0;
            let dilation = 3.0 / 8.0_f64.sqrt();
            row.iter_mut().zip(cut).for_each(|(a, c)| *a = dilation * *a + (0.75 - dilation) * step * c / norm);
        }
    }
    best
}

#[test]
fn accepted_certificates_enclose_reference_maximiser() {
    let (mut rng, mut accepted) = (Xoshiro256PlusPlus::seed_from_u64(3), 0);
    for round in 0..300 {
        let counts = (0..4).map(|_| rng.random_range(1..30).into()).collect();
        let objective = Objective { counts, entropies: vec![(0..4).collect(); round % 2], events: Vec::new() };
        let program = Program { objective, rows: generate_rows(&mut rng, 4, 3, &[Sense::LessOrEqual]) };
        let SolveStatus::Optimal(optimum) = program.clone().maximise().unwrap() else { continue };
        let reference = maximise_by_ellipsoid(&program);
        let program = Arc::new(program);
        for _ in 0..30 {
            let noise = 10_f64.powi(-rng.random_range(1..12));
            let point = optimum.bounds().iter().map(|x| x.midpoint() + noise * rng.random_range(-1.0..1.0)).collect();
            let active_rows =
                (0..4).map(|row| (row, rng.random_range(-9.0..9.0))).filter(|&(row, y)| row == 3 || y > 3.0).collect();
            if let Ok(verified) =
                program.verify_certificate(&Certificate { active_rows, is_fixed_at_zero: vec![false; 4], point })
            {
                if let Some((maximum, maximiser)) = reference {
                    let contains = |bounds: Interval, x: f64, error: f64| {
                        bounds.lower() - error <= x && x <= bounds.upper() + error
                    };
                    assert!(contains(verified.objective_value(), maximum, 1e-9), "{program:?}");
                    assert!(
                        verified.bounds().iter().zip(maximiser).all(|(&bounds, x)| contains(bounds, x, 1e-6)),
                        "{program:?}"
                    );
                    accepted += 1;
                }
                let overlap = |(a, b): (&Interval, &Interval)| a.lower() <= b.upper() && b.lower() <= a.upper();
                assert!(
                    verified
                        .bounds()
                        .iter()
                        .zip(optimum.bounds())
                        .chain([(&verified.objective_value(), &optimum.objective_value())])
                        .all(overlap)
                );
            }
        }
    }
    assert!(accepted > 300, "{accepted}");
}

#[test]
fn dense_checker_agrees_with_exact_elimination() {
    let (mut rng, mut dense) = (Xoshiro256PlusPlus::seed_from_u64(4), 0);
    for round in 0..12 {
        let counts = (0..30).map(|_| rng.random_range(1..200).into()).collect();
        let objective = Objective { counts, entropies: vec![(0..30).collect(); round % 2], events: Vec::new() };
        let mut rows = generate_rows(&mut rng, 30, 30, &[Sense::LessOrEqual]);
        let centre = vec![Rational::new(1, 30); 30];
        rows[..30].iter_mut().for_each(|row| {
            row.term = &row.term - Term::from(row.term.evaluate_exact(&centre) + Rational::new(1, 999))
        });
        let SolveStatus::Optimal(optimum) = (Program { objective, rows }).maximise().unwrap() else {
            panic!("the centre is feasible")
        };
        dense += usize::from(optimum.active_inequalities().count() >= 8);
        // Above 512 bits the enclosure comes from exact elimination.
        let enclosures = [128, 1024]
            .map(|bits| (optimum.enclose_maximiser(bits).unwrap(), optimum.enclose_objective(bits).unwrap()));
        let [(middle, middle_value), (exact, exact_value)] = &enclosures;
        let agree = |a: &BigInterval, b: &BigInterval| a.has_ten_digits() && (a - b).sign().is_none();
        assert!(agree(&optimum.enclose_objective(OBJECTIVE_PRECISION_BITS).unwrap(), exact_value));
        assert!(agree(middle_value, exact_value) && agree(&optimum.objective_value().to_big_interval(), exact_value));
        assert!(
            (0..30).all(|i| agree(&middle.x[i], &exact.x[i]) && agree(&optimum.bounds()[i].to_big_interval(), &exact.x[i]))
        );
    }
    assert!(dense >= 8, "{dense}");
}

#[test]
fn f64_maximiser_encloses_objective_to_80_bits() {
    let (mut rng, mut solved) = (Xoshiro256PlusPlus::seed_from_u64(7), 0);
    for round in 0..200 {
        let counts = (0..5).map(|_| rng.random_range(1..40).into()).collect();
        let entropies = if round % 2 == 0 { vec![Vec::from_iter(0..5)] } else { Vec::new() };
        let objective = Objective { counts, entropies, events: Vec::new() };
        let program = Program { objective, rows: generate_rows(&mut rng, 5, 3, &[Sense::LessOrEqual]) };
        let SolveStatus::Optimal(optimum) = program.maximise().unwrap() else { continue };
        let [approximation, exact] =
            [OBJECTIVE_PRECISION_BITS, 512].map(|bits| optimum.enclose_objective(bits).unwrap());
        let error = (approximation - exact).to_interval();
        assert!(error.lower() <= 0.0 && 0.0 <= error.upper() && error.upper() - error.lower() < 1e-18, "{error:?}");
        solved += 1;
    }
    assert!(solved > 100, "{solved}");
}
