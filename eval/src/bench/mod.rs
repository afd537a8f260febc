//! The benchmark: the same work on this browser and on its peers, and then this browser alone under load.

mod candidate;
mod comparison;
mod coverage;
mod load;
mod nesting;
mod pages;
mod playwright;
mod session;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use candidate::Candidate;
use pages::Workload;

use crate::browser::Program;

#[derive(clap::Args)]
pub struct Options {
    /// A folder of saved pages, to read in place of the generated articles
    #[arg(long, value_name = "DIR")]
    pages: Option<PathBuf>,
    /// How many times each start, click and fill is timed
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Leave the peers out, and install nothing
    #[arg(long)]
    alone: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Comparison,
    Playwright,
    Nesting,
    Scaling,
    Clients,
    Endurance,
}

pub fn run(program: &Program, options: &Options) -> anyhow::Result<()> {
    ensure!(cfg!(target_os = "linux"), "The benchmark reads memory from /proc, so it runs on Linux only.");
    let workload = Workload::serve(options.pages.as_deref())?;
    let wants = |part| options.only.is_empty() || options.only.contains(&part);
    let needs_peers = !options.alone && (wants(Part::Comparison) || wants(Part::Nesting));
    let peers = if needs_peers { Candidate::install_peers()? } else { Vec::new() };
    if wants(Part::Comparison) {
        comparison::run(program, &peers, &workload, options.rounds)?;
    }
    if wants(Part::Playwright) && !options.alone {
        println!("{}", playwright::run(program, &workload, options.rounds)?);
    }
    if wants(Part::Nesting) {
        println!("{}", nesting::run(program, &peers, &workload)?);
    }
    if wants(Part::Scaling) {
        println!("{}", load::scaling(program, &workload)?);
    }
    if wants(Part::Clients) {
        println!("{}", load::clients(program, &workload)?);
    }
    if wants(Part::Endurance) {
        println!("{}", load::endurance(program, &workload)?);
    }
    Ok(())
}

/// What `work` gives, and how many milliseconds it took.
fn timed<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<(T, f64)> {
    let started = Instant::now();
    Ok((work()?, started.elapsed().as_secs_f64() * 1000.0))
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
