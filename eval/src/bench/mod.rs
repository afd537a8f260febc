//! The benchmark: the same work on this browser and on its peers, and then this browser alone under load.

mod candidate;
mod comparison;
mod coverage;
mod first_screens;
mod large_pages;
mod load;
mod nesting;
mod pages;
mod playwright;
mod sample;
mod secure_page;
mod session;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use candidate::Candidate;
use pages::Workload;
use sample::Sample;

use crate::browser::Program;

#[derive(clap::Args)]
pub struct Options {
    /// A folder of saved pages, to read in place of the generated articles
    #[arg(long, value_name = "DIR")]
    pages: Option<PathBuf>,
    /// The folder of the applications whose first screens are timed
    #[arg(long, value_name = "DIR", default_value = "eval/apps")]
    apps: PathBuf,
    /// How many times each figure is measured
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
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
    Https,
    Apps,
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
    let needs_peers =
        !options.alone && [Part::Comparison, Part::Https, Part::Apps, Part::Nesting].into_iter().any(wants);
    let peers = if needs_peers { Candidate::install_peers()? } else { Vec::new() };
    if wants(Part::Comparison) {
        comparison::run(program, &peers, &workload, options.rounds)?;
    }
    let drawing: Vec<_> =
        [Candidate::hermes()].into_iter().chain(peers.iter().filter(|peer| peer.is_on_chromium()).cloned()).collect();
    if wants(Part::Https) {
        println!("{}", secure_page::run(program, &drawing, &workload, options.rounds)?);
    }
    if wants(Part::Apps) {
        println!("{}", first_screens::run(program, &drawing, &workload, &options.apps, options.rounds)?);
    }
    if wants(Part::Playwright) && !options.alone {
        println!("{}", playwright::run(program, &workload, options.rounds)?);
    }
    if wants(Part::Nesting) {
        println!("{}", nesting::run(program, &peers, &workload)?);
    }
    if wants(Part::Scaling) {
        println!("{}", load::scaling(program, &workload, options.rounds)?);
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
    Sample::from_iter(values).median()
}
