//! The same work on every candidate, and the table of ratios.

use std::time::Duration;

use anyhow::{Context, ensure};

use super::candidate::Candidate;
use super::coverage::Coverage;
use super::pages::{ARTICLES, Workload};
use super::sample::ComparisonTable;
use super::session::Session;
use super::{median, timed};
use crate::browser::Program;
use crate::report::progress;

/// Memory is read after this much quiet, so that work put off until then is counted.
const IDLE_TIME: Duration = Duration::from_secs(2);
/// Each run's figure for a click or a fill is the median of this many.
const ACTIONS: usize = 9;

/// One run of one candidate.
#[derive(Default)]
struct Figures {
    start: f64,
    clicks: Vec<f64>,
    fills: Vec<f64>,
    /// Each one's snapshot and time, unless it could not be opened.
    articles: Vec<Option<(String, f64)>>,
    first_memory: f64,
    last_memory: f64,
    last_memory_of_files: f64,
    tool_list: usize,
}

pub fn run(program: &Program, peers: &[Candidate], workload: &Workload, rounds: u32) -> anyhow::Result<()> {
    let candidates = [&[Candidate::hermes()], peers].concat();
    let mut all: Vec<Vec<Figures>> = candidates.iter().map(|_| Vec::new()).collect();
    let bar = progress(candidates.len() * rounds as usize, program.verbose);
    // An untimed start warms the disk cache. The runs then take turns, so that none gets a quieter machine.
    for candidate in &candidates {
        start(candidate, program, workload).context(candidate.name.clone())?;
    }
    for _ in 0..rounds {
        for (candidate, runs) in candidates.iter().zip(&mut all) {
            bar.set_message(candidate.name.clone());
            runs.push(work(candidate, program, workload).context(candidate.name.clone())?);
            bar.inc(1);
        }
    }
    drop(bar);
    report(&candidates, &all, program.verbose);
    Ok(())
}

fn start(candidate: &Candidate, program: &Program, workload: &Workload) -> anyhow::Result<(Session, String)> {
    let mut session = Session::start(candidate, program, workload)?;
    let snapshot = session.open(&workload.counter())?;
    ensure!(snapshot.contains("Count 0"), "It does not show the page:\n{snapshot}");
    Ok((session, snapshot))
}

fn work(candidate: &Candidate, program: &Program, workload: &Workload) -> anyhow::Result<Figures> {
    let ((mut session, snapshot), start) = timed(|| start(candidate, program, workload))?;
    let (button, field) = (session.target(&snapshot, "button")?, session.target(&snapshot, "textbox")?);
    let tool_list = session.client.tools()?.to_string().chars().count();
    let mut figures = Figures { start, tool_list, ..Figures::default() };
    for action in 1..=ACTIONS {
        figures.clicks.push(timed(|| session.click(&button, &format!("Count {action}")))?.1);
        figures.fills.push(timed(|| session.fill(&field, &format!("Person {action}")))?.1);
    }
    std::thread::sleep(IDLE_TIME);
    figures.first_memory = session.processes.megabytes();
    figures.articles = workload.articles().map(|url| timed(|| session.open(&url)).ok()).collect();
    std::thread::sleep(IDLE_TIME);
    figures.last_memory = session.processes.megabytes();
    figures.last_memory_of_files = session.processes.megabytes_of_files();
    Ok(figures)
}

fn report(candidates: &[Candidate], all: &[Vec<Figures>], verbose: bool) {
    let baselines: Vec<_> =
        all.iter().zip(candidates).filter(|(_, who)| who.is_on_chromium()).map(|(runs, _)| runs).collect();
    let opened_by_all = |at: &usize| {
        baselines.iter().copied().chain([&all[0]]).flatten().all(|figures| figures.articles[*at].is_some())
    };
    let shared: Vec<_> = (0..ARTICLES).filter(opened_by_all).collect();
    let over_articles = |figures: &Figures, measure: fn(&(String, f64)) -> f64| -> Vec<f64> {
        shared.iter().filter_map(|at| figures.articles[*at].as_ref()).map(measure).collect()
    };
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;

    let mut table = ComparisonTable::new("Measure", candidates);
    let mut line = |measure: &str, figure: &dyn Fn(&Figures) -> f64| {
        table.add(measure, &all.iter().map(|runs| runs.iter().map(figure).collect()).collect::<Vec<_>>());
    };
    line("Start to first snapshot, ms", &|figures| figures.start);
    line("Click and see it, ms", &|figures| median(figures.clicks.clone()));
    line("Fill and see it, ms", &|figures| median(figures.fills.clone()));
    line("Article and snapshot, median ms", &|figures| median(over_articles(figures, |(_, time)| *time)));
    line("Article and snapshot, mean ms", &|figures| mean(over_articles(figures, |(_, time)| *time)));
    line("Memory on one page, MB", &|figures| figures.first_memory);
    line(&format!("Memory after {ARTICLES} articles, MB"), &|figures| figures.last_memory);
    line("The same without mapped files, MB", &|figures| figures.last_memory - figures.last_memory_of_files);
    line("Snapshot, mean characters", &|figures| mean(over_articles(figures, |(text, _)| text.chars().count() as f64)));
    line("Tool list, characters", &|figures| figures.tool_list as f64);
    println!("{table}");

    for (candidate, runs) in candidates.iter().zip(all) {
        match (0..ARTICLES).filter(|at| runs.iter().any(|figures| figures.articles[*at].is_none())).count() {
            0 => {}
            failed => println!("{} could not open {failed} of the articles.\n", candidate.name),
        }
    }
    if baselines.is_empty() {
        return;
    }
    let mut coverage = Coverage::default();
    for at in shared {
        let snapshots =
            [&all[0]].into_iter().chain(baselines.iter().copied()).filter_map(|runs| runs[0].articles[at].as_ref());
        let snapshots: Vec<_> = snapshots.map(|(text, _)| text.as_str()).collect();
        coverage.add(snapshots[0], &snapshots[1..]);
    }
    let Coverage { words, controls, lost_words, lost_controls } = coverage;
    if words > 0 {
        let lost = lost_words.len();
        println!(
            "Of {words} words and {controls} controls that every Chromium tool shows, Hermes lacks {lost} and \
             {lost_controls}.\n"
        );
    }
    if verbose {
        eprintln!("Lacking: {}", lost_words.join(" "));
    }
}
