//! Compares the numeric backends on one model and one question as the size grows: `cargo xtask bench backends`.
//!
//! The model is an urn of three outcomes under the uniform map, and the question is the strength of w(a) > w(b). Each
//! case runs in its own process, so that peak memory is measured separately and includes GMP's allocations.

use std::error::Error;
use std::ops::{Div, Mul};
use std::process::Command;
use std::time::Instant;

use eikos_belief::{Evidence, Map, Model, Rational, Region, Relation, Space, Term, World, Worlds};
use eikos_num::Product;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The steps of the grid, and the number of draws.
const SIZES: [(u32, u32); 5] = [(20, 100), (50, 300), (100, 1000), (1000, 10_000), (10_000, 100_000)];

/// The observed frequencies, in hundredths.
const FREQUENCIES: [u32; 3] = [47, 33, 20];

struct Backend {
    name: &'static str,
    /// The largest grid that the backend answers in seconds.
    max_steps: u32,
    /// Returns the strength, given the steps of the grid and the counts.
    compute_strength: fn(u32, [u32; 3]) -> Result<f64>,
}

const BACKENDS: &[Backend] = &[
    Backend { name: "expanded rationals, malachite", max_steps: 100, compute_strength: expand_with_malachite },
    Backend { name: "expanded rationals, num-rational", max_steps: 100, compute_strength: expand_with_num_rational },
    #[cfg(feature = "mpfr")]
    Backend { name: "expanded rationals, rug", max_steps: 100, compute_strength: expand_with_rug },
    Backend { name: "list, exact products", max_steps: 1000, compute_strength: query_list },
    Backend {
        name: "grid, f64 log-domain scan",
        max_steps: u32::MAX,
        compute_strength: |steps, counts| query_model(Worlds::Grid(steps.into()), Map::float(|_| 1.0), counts),
    },
    Backend {
        name: "grid, branch and bound",
        max_steps: u32::MAX,
        compute_strength: |steps, counts| query_model(Worlds::Grid(steps.into()), Map::Uniform, counts),
    },
    Backend {
        name: "continuum",
        max_steps: u32::MAX,
        compute_strength: |_, counts| query_model(Worlds::Simplex, Map::Uniform, counts),
    },
];

fn enumerate_grid(steps: u32) -> impl Iterator<Item = [u32; 3]> {
    (0..=steps).flat_map(move |a| (0..=steps - a).map(move |b| [a, b, steps - a - b]))
}

/// Returns the greatest likelihood with a > b over the greatest with a ≤ b. `power(k, n)` is (k / `steps`)ⁿ.
fn maximise_likelihood_ratio<T>(steps: u32, counts: [u32; 3], power: impl Fn(u32, u32) -> T) -> Result<T>
where
    T: Ord + Mul<Output = T> + Div<Output = T>,
{
    let maximise = |is_greater: bool| {
        let points = enumerate_grid(steps).filter(|[a, b, _]| (a > b) == is_greater);
        let likelihoods = points.map(|[a, b, c]| power(a, counts[0]) * power(b, counts[1]) * power(c, counts[2]));
        likelihoods.max().ok_or("the grid has no world on one side of the question")
    };
    Ok(maximise(true)? / maximise(false)?)
}

fn to_log10(ratio: Rational) -> Result<f64> {
    Ok(Product::power(ratio, Rational::ONE).log10_ratio(&Product::default())?.approx())
}

fn expand_with_malachite(steps: u32, counts: [u32; 3]) -> Result<f64> {
    to_log10(maximise_likelihood_ratio(steps, counts, |k, n| Rational::new(k.into(), steps.into()).pow(n.into()))?)
}

fn expand_with_num_rational(steps: u32, counts: [u32; 3]) -> Result<f64> {
    let power = |k: u32, n: u32| num_rational::BigRational::new(k.into(), steps.into()).pow(n as i32);
    to_log10(maximise_likelihood_ratio(steps, counts, power)?.to_string().parse()?)
}

#[cfg(feature = "mpfr")]
fn expand_with_rug(steps: u32, counts: [u32; 3]) -> Result<f64> {
    let power = |k: u32, n: u32| rug::ops::Pow::pow(rug::Rational::from((k, steps)), n);
    to_log10(maximise_likelihood_ratio(steps, counts, power)?.to_string().parse()?)
}

fn create_space() -> Result<Space> {
    Ok(Space::single(["a", "b", "c"])?)
}

fn query_list(steps: u32, counts: [u32; 3]) -> Result<f64> {
    let space = create_space()?;
    let to_world =
        |point: [u32; 3]| Ok(World::new(&space, point.map(|k| Rational::new(k.into(), steps.into())).into())?);
    query_model(Worlds::List(enumerate_grid(steps).map(to_world).collect::<Result<_>>()?), Map::Uniform, counts)
}

fn query_model(worlds: Worlds, map: Map, counts: [u32; 3]) -> Result<f64> {
    let space = create_space()?;
    let evidence = Evidence::from_counts(&space, counts.map(u64::from))?;
    let question = Region::compare(Term::variable(0), Relation::Greater, Term::variable(1));
    Ok(Model::new(space, worlds, map)?.observe(&evidence)?.strength(&question)?.approx())
}

/// Returns the peak resident set size of this process, which only Linux reports without a system call.
fn read_peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"))?;
    Some(kilobytes.parse::<f64>().ok()? / 1000.0)
}

/// Prints the strength, the milliseconds and the peak megabytes of one case.
fn run_case(backend: &Backend, steps: u32, draw_count: u32) -> Result<()> {
    let start = Instant::now();
    let strength = (backend.compute_strength)(steps, FREQUENCIES.map(|frequency| frequency * draw_count / 100))?;
    println!("{strength} {} {}", start.elapsed().as_secs_f64() * 1e3, read_peak_megabytes().unwrap_or(f64::NAN));
    Ok(())
}

fn spawn_case(backend: &Backend, steps: u32, draw_count: u32) -> Result<[f64; 3]> {
    let arguments = [backend.name.to_owned(), steps.to_string(), draw_count.to_string()];
    let output = Command::new(std::env::current_exe()?).args(arguments).output()?;
    let stdout = String::from_utf8(output.stdout)?;
    let figures: Vec<f64> = stdout.split_whitespace().filter_map(|figure| figure.parse().ok()).collect();
    figures.try_into().map_err(|_| format!("{}: {}", backend.name, String::from_utf8_lossy(&output.stderr)).into())
}

fn main() -> Result<()> {
    if let [name, steps, draw_count] = &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        let backend = BACKENDS.iter().find(|backend| backend.name == name).ok_or("unknown backend")?;
        return run_case(backend, steps.parse()?, draw_count.parse()?);
    }
    println!("| Steps | Draws | Backend | Time, ms | Peak memory, MB | Strength | Difference from the first |");
    println!("|---|---|---|---|---|---|---|");
    for (steps, draw_count) in SIZES {
        let mut first_strength = None;
        for backend in BACKENDS.iter().filter(|backend| steps <= backend.max_steps) {
            let [strength, milliseconds, megabytes] = spawn_case(backend, steps, draw_count)?;
            let difference = strength - *first_strength.get_or_insert(strength);
            let name = backend.name;
            println!(
                "| {steps} | {draw_count} | {name} | {milliseconds:.2} | {megabytes:.1} | {strength:.8} | {difference:.0e} |"
            );
        }
    }
    Ok(())
}
