//! The same work on every candidate, and the table of ratios.

use std::time::Duration;

use anyhow::{Context, ensure};

use super::candidate::Candidate;
use super::coverage::Coverage;
use super::pages::{ARTICLES, Workload};
use super::session::Session;
use super::{median, timed};
use crate::browser::Program;
use crate::report::{markdown_table, progress};

/// Memory is read after this much quiet, so that work put off until then is counted.
const IDLE_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Figures {
    starts: Vec<f64>,
    clicks: Vec<f64>,
    fills: Vec<f64>,
    /// Each one's snapshot and time, unless it could not be opened.
    articles: Vec<Option<(String, f64)>>,
    first_memory: f64,
    last_memory: f64,
    tool_list: usize,
}

pub fn run(program: &Program, peers: &[Candidate], workload: &Workload, rounds: u32) -> anyhow::Result<()> {
    let candidates = [&[Candidate::hermes()], peers].concat();
    let mut all: Vec<Figures> = candidates.iter().map(|_| Figures::default()).collect();
    let bar = progress(candidates.len() * (rounds as usize + 1), program.verbose);
    // The long run comes first and warms the disk cache. The starts then take turns, so that none gets a quieter
    // machine.
    for round in 0..=rounds {
        for (candidate, figures) in candidates.iter().zip(&mut all) {
            bar.set_message(candidate.name.clone());
            let ((session, snapshot), start) = timed(|| {
                let mut session = Session::start(candidate, program, workload.origin())?;
                session.open(&workload.counter()).map(|snapshot| (session, snapshot))
            })
            .with_context(|| candidate.name.clone())?;
            ensure!(snapshot.contains("Count 0"), "{} does not show the page:\n{snapshot}", candidate.name);
            if round == 0 {
                *figures = work(session, &snapshot, workload, rounds).with_context(|| candidate.name.clone())?;
            } else {
                figures.starts.push(start);
            }
            bar.inc(1);
        }
    }
    drop(bar);
    report(&candidates, &all, program.verbose);
    Ok(())
}

fn work(mut session: Session, snapshot: &str, workload: &Workload, rounds: u32) -> anyhow::Result<Figures> {
    let (button, field) = (session.target(snapshot, "button")?, session.target(snapshot, "textbox")?);
    let mut figures = Figures { tool_list: session.client.tools()?.to_string().chars().count(), ..Figures::default() };
    for round in 1..=rounds {
        figures.clicks.push(timed(|| session.click(&button, &format!("Count {round}")))?.1);
        figures.fills.push(timed(|| session.fill(&field, &format!("Person {round}")))?.1);
    }
    std::thread::sleep(IDLE_TIME);
    figures.first_memory = session.processes.megabytes();
    figures.articles = workload.articles().map(|url| timed(|| session.open(&url)).ok()).collect();
    std::thread::sleep(IDLE_TIME);
    figures.last_memory = session.processes.megabytes();
    Ok(figures)
}

fn report(candidates: &[Candidate], all: &[Figures], verbose: bool) {
    let baselines: Vec<_> =
        all.iter().zip(candidates).filter(|(_, who)| who.is_on_chromium()).map(|(it, _)| it).collect();
    let opened_by_all = |at: &usize| baselines.iter().chain([&&all[0]]).all(|figures| figures.articles[*at].is_some());
    let shared: Vec<_> = (0..ARTICLES).filter(opened_by_all).collect();
    let over_articles = |figures: &Figures, measure: fn(&(String, f64)) -> f64| -> Vec<f64> {
        shared.iter().filter_map(|at| figures.articles[*at].as_ref()).map(measure).collect()
    };
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;

    let mut rows =
        vec![[""].into_iter().chain(candidates.iter().map(|who| &*who.name)).map(str::to_owned).collect::<Vec<_>>()];
    rows[0].extend((!baselines.is_empty()).then(|| "Hermes ÷ best on Chromium".to_owned()));
    let mut line = |what: &str, figure: &dyn Fn(&Figures) -> f64| {
        let best = baselines.iter().map(|figures| figure(figures)).reduce(f64::min);
        let cells = all.iter().map(|figures| format!("{:.0}", figure(figures)));
        let ratio = best.map(|best| format!("{:.2}", figure(&all[0]) / best));
        rows.push([what.to_owned()].into_iter().chain(cells).chain(ratio).collect());
    };
    line("start to first snapshot, ms", &|figures| median(figures.starts.clone()));
    line("click and see it, ms", &|figures| median(figures.clicks.clone()));
    line("fill and see it, ms", &|figures| median(figures.fills.clone()));
    line("article and snapshot, median ms", &|figures| median(over_articles(figures, |(_, time)| *time)));
    line("article and snapshot, mean ms", &|figures| mean(over_articles(figures, |(_, time)| *time)));
    line("memory on one page, MB", &|figures| figures.first_memory);
    line(&format!("memory after {ARTICLES} articles, MB"), &|figures| figures.last_memory);
    line("snapshot, mean characters", &|figures| mean(over_articles(figures, |(text, _)| text.chars().count() as f64)));
    line("tool list, characters", &|figures| figures.tool_list as f64);
    println!("{}", markdown_table(&rows));

    for (candidate, figures) in candidates.iter().zip(all) {
        match figures.articles.iter().filter(|article| article.is_none()).count() {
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
            [&all[0]].into_iter().chain(baselines.iter().copied()).filter_map(|figures| figures.articles[at].as_ref());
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
