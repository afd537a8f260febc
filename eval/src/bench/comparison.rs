//! The same work on every contender, and the table of ratios.

use std::time::Duration;

use anyhow::{Context, ensure};

use super::contender::Contender;
use super::coverage::Coverage;
use super::pages::{ARTICLES, Workload};
use super::session::Session;
use super::{median, timed};
use crate::browser::Program;
use crate::report::{markdown_table, progress};

/// Memory is read after this much quiet, so that work put off until then is counted.
const REST: Duration = Duration::from_secs(2);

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

pub fn run(program: &Program, peers: &[Contender], workload: &Workload, rounds: u32) -> anyhow::Result<()> {
    let contenders = [&[Contender::hermes()], peers].concat();
    let mut all: Vec<Figures> = contenders.iter().map(|_| Figures::default()).collect();
    let bar = progress(contenders.len() * (rounds as usize + 1), program.verbose);
    // The long run comes first and warms the disk cache. The starts then take turns, so that none gets a quieter machine.
    for round in 0..=rounds {
        for (contender, figures) in contenders.iter().zip(&mut all) {
            bar.set_message(contender.name.clone());
            let ((session, snapshot), start) = timed(|| {
                let mut session = Session::start(contender, program, workload.origin())?;
                session.open(&workload.counter()).map(|snapshot| (session, snapshot))
            })
            .with_context(|| contender.name.clone())?;
            ensure!(snapshot.contains("Count 0"), "{} does not show the page:\n{snapshot}", contender.name);
            if round == 0 {
                *figures = work(session, &snapshot, workload, rounds).with_context(|| contender.name.clone())?;
            } else {
                figures.starts.push(start);
            }
            bar.inc(1);
        }
    }
    drop(bar);
    report(&contenders, &all, program.verbose);
    Ok(())
}

fn work(mut session: Session, snapshot: &str, workload: &Workload, rounds: u32) -> anyhow::Result<Figures> {
    let (button, field) = (session.target(snapshot, "button")?, session.target(snapshot, "textbox")?);
    let mut figures = Figures { tool_list: session.client.tools()?.to_string().chars().count(), ..Figures::default() };
    for round in 1..=rounds {
        figures.clicks.push(timed(|| session.click(&button, &format!("Count {round}")))?.1);
        figures.fills.push(timed(|| session.fill(&field, &format!("Person {round}")))?.1);
    }
    std::thread::sleep(REST);
    figures.first_memory = session.family.megabytes();
    figures.articles = workload.articles().map(|url| timed(|| session.open(&url)).ok()).collect();
    std::thread::sleep(REST);
    figures.last_memory = session.family.megabytes();
    Ok(figures)
}

fn report(contenders: &[Contender], all: &[Figures], verbose: bool) {
    let rivals: Vec<_> = all.iter().zip(contenders).filter(|(_, who)| who.is_on_chromium()).map(|(it, _)| it).collect();
    let opened_by_all = |at: &usize| rivals.iter().chain([&&all[0]]).all(|figures| figures.articles[*at].is_some());
    let shared: Vec<_> = (0..ARTICLES).filter(opened_by_all).collect();
    let over_articles = |figures: &Figures, measure: fn(&(String, f64)) -> f64| -> Vec<f64> {
        shared.iter().filter_map(|at| figures.articles[*at].as_ref()).map(measure).collect()
    };
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;

    let mut rows =
        vec![[""].into_iter().chain(contenders.iter().map(|who| &*who.name)).map(str::to_owned).collect::<Vec<_>>()];
    rows[0].extend((!rivals.is_empty()).then(|| "Hermes ÷ best on Chromium".to_owned()));
    let mut line = |what: &str, figure: &dyn Fn(&Figures) -> f64| {
        let best = rivals.iter().map(|figures| figure(figures)).reduce(f64::min);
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

    for (contender, figures) in contenders.iter().zip(all) {
        match figures.articles.iter().filter(|article| article.is_none()).count() {
            0 => {}
            failed => println!("{} could not open {failed} of the articles.\n", contender.name),
        }
    }
    let mut coverage = Coverage::default();
    for at in shared.into_iter().filter(|_| !rivals.is_empty()) {
        let snapshots =
            [&all[0]].into_iter().chain(rivals.iter().copied()).filter_map(|figures| figures.articles[at].as_ref());
        let snapshots: Vec<_> = snapshots.map(|(text, _)| text.as_str()).collect();
        coverage.add(snapshots[0], &snapshots[1..]);
    }
    let Coverage { words, controls, lost_words, lost_controls } = coverage;
    if words > 0 {
        let lost = lost_words.len();
        println!(
            "Of {words} words and {controls} controls that every Chromium tool shows, Hermes lacks {lost} and {lost_controls}.\n"
        );
    }
    if verbose {
        eprintln!("Lacking: {}", lost_words.join(" "));
    }
}
