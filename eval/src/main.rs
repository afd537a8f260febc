//! Measures the real binary from outside, over MCP, as an agent would use it.

mod app;
mod bench;
mod browser;
mod client;
mod miniwob;
mod package;
mod process_tree;
mod report;
mod scenario;
mod site;
mod variables;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{Parser, Subcommand};

static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
    rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
    tokio::runtime::Runtime::new().expect("the system can start threads")
});

#[derive(Parser)]
#[command(about = "Scenarios and benchmarks for Hermes Browser")]
struct Arguments {
    /// The hermes-browser to measure [default: the one beside this program]
    #[arg(long, global = true)]
    browser: Option<PathBuf>,
    /// Print every call and its result
    #[arg(long, short, global = true)]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run scenarios
    Run(scenario::Options),
    /// Play MiniWoB++ with scripted solvers
    Miniwob(miniwob::Options),
    /// Measure time and memory, beside the other browser tools for agents
    Bench(bench::Options),
}

fn main() -> anyhow::Result<ExitCode> {
    let Arguments { browser, verbose, command } = Arguments::parse();
    let program = browser::Program::find(browser, verbose)?;
    let passed = match command {
        Command::Run(options) => scenario::run(&program, &options)?,
        Command::Miniwob(options) => miniwob::run(&program, &options)?,
        Command::Bench(options) => bench::run(&program, &options).map(|()| true)?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
