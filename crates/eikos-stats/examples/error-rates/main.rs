//! False findings, power and coverage by seeded simulation, or exactly where the data sets are few:
//! `cargo xtask error-rates [--seed N] [--runs N] [--designs N] [PREFIX…]`.
//!
//! It prints one row of a Markdown table for each scenario, and fails if one misses its target by three standard errors.
//! An error rate may be 1.1 times the level, and power may be 5 points below its reference.

mod fixed;
mod measure;
mod random;
mod scenario;

use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Outcome<()> {
    let (mut seed, mut run_count, mut design_count, mut prefixes) = (1, 4000, 10, Vec::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let option = match argument.as_str() {
            "--seed" => &mut seed,
            "--runs" => &mut run_count,
            "--designs" => &mut design_count,
            _ => {
                prefixes.push(argument);
                continue;
            }
        };
        *option = arguments.next().ok_or_else(|| format!("{argument} needs a number"))?.parse()?;
    }
    let is_selected = |name: &str| prefixes.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix));
    println!("| Scenario | Design | Runs | Result | Seconds |\n|---|---|---|---|---|");
    let mut failures = Vec::new();
    for scenario in fixed::list_scenarios().into_iter().chain(random::generate_scenarios(seed, design_count)) {
        if is_selected(&scenario.name) {
            let start = Instant::now();
            let result =
                measure::measure(&scenario, seed, run_count).map_err(|error| format!("{}: {error}", scenario.name))?;
            let (runs, seconds) =
                (result.run_count.map_or("exact".into(), |count| count.to_string()), start.elapsed().as_secs_f64());
            println!(
                "| {} | {} | {runs} | {} | {seconds:.1} |",
                scenario.name,
                scenario.description,
                result.describe(&scenario)
            );
            failures.extend((!result.meets_target(&scenario)).then_some(scenario.name));
        }
    }
    if failures.is_empty() {
        Ok(())
    } else {
        Err(format!("these scenarios miss their targets: {}", failures.join(" ")).into())
    }
}
