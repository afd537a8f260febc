//! How long the first screen of each real application takes to show in a snapshot.

use std::path::Path;

use anyhow::Context;

use super::candidate::Candidate;
use super::pages::Workload;
use super::sample::{ComparisonTable, Sample};
use super::session::Session;
use crate::app::App;
use crate::browser::Program;
use crate::report::progress;
use crate::site::Pages;
use crate::variables::{Variables, random_word};

pub fn run<'c>(
    program: &Program,
    candidates: &'c [Candidate],
    workload: &Workload,
    folder: &Path,
    rounds: u32,
) -> anyhow::Result<ComparisonTable<'c>> {
    let entries = folder.read_dir().with_context(|| format!("Cannot read {}. Pass --apps.", folder.display()))?;
    let mut folders = entries.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    folders.sort();

    let mut table = ComparisonTable::new("First screen, ms", candidates);
    let mut all: Vec<Vec<Vec<f64>>> = Vec::new();
    let bar = progress(folders.len(), program.verbose);
    for folder in folders {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        bar.set_message(name.clone());
        if let Some(times) =
            measure(program, candidates, workload, &App::load(&folder)?, rounds).context(name.clone())?
        {
            table.add(&name, &times.iter().map(|times| times.iter().copied().collect()).collect::<Vec<_>>());
            all.push(times);
        }
        bar.inc(1);
    }

    // So that the slowest application does not outweigh the others.
    let geometric_mean = |candidate: usize, round: usize| {
        (all.iter().map(|times| times[candidate][round].ln()).sum::<f64>() / all.len() as f64).exp()
    };
    let means = (0..candidates.len()).map(|at| (0..rounds as usize).map(|round| geometric_mean(at, round)).collect());
    table.add("Geometric mean", &means.collect::<Vec<Sample>>());
    Ok(table)
}

/// Each candidate's time in each round, if the application names a first screen.
fn measure(
    program: &Program,
    candidates: &[Candidate],
    workload: &Workload,
    app: &App,
    rounds: u32,
) -> anyhow::Result<Option<Vec<Vec<f64>>>> {
    let Some(screen) = &app.first_screen else { return Ok(None) };
    let work = tempfile::tempdir()?;
    let mut variables = Variables::default();
    variables.set("secret", random_word());
    variables.set_path("work", work.path());
    variables.set_path("files", work.path());
    let server = app.start(work.path(), Pages::new(), &variables)?;
    let url = format!("{}{}", server.origin(), variables.expand(&screen.path)?);
    let visit = |candidate: &Candidate| {
        let mut session = Session::start_for(candidate, program, workload, Some(server.origin()))?;
        session.time_visit(workload, &url, &screen.shows).context(candidate.name.clone())
    };

    // A server is slow to give its first answers.
    visit(&candidates[0])?;
    let mut times = vec![Vec::new(); candidates.len()];
    for _ in 0..rounds {
        for (candidate, times) in candidates.iter().zip(&mut times) {
            times.push(visit(candidate)?);
        }
    }
    Ok(Some(times))
}
