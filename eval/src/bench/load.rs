//! This browser alone: on large pages, with many clients, and over a long run.

use std::process::Stdio;
use std::sync::Barrier;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::json;

use super::candidate::Candidate;
use super::pages::Workload;
use super::sample::Sample;
use super::session::Session;
use super::{large_pages, median, timed};
use crate::browser::Program;
use crate::client::Client;
use crate::report::{Table, progress};

const CLICKING: Duration = Duration::from_secs(5);
const NAVIGATIONS: usize = 1000;

pub fn scaling(program: &Program, workload: &Workload, rounds: u32) -> anyhow::Result<Table<5>> {
    let mut table = Table::new(["Page", "Elements", "Open and snapshot, ms", "Snapshot again, ms", "µs an element"]);
    for (place, page) in large_pages::all().into_iter().enumerate() {
        let (mut first, mut again) = (Sample::default(), Sample::default());
        let mut elements = 0.0;
        for _ in 0..rounds {
            let mut session = Session::start(&Candidate::hermes(), program, workload)?;
            session.open(&workload.counter())?;
            let (snapshot, time) = timed(|| session.open(&workload.large_page(place))).context(page.name.clone())?;
            ensure!(snapshot.contains(&page.last_text), "The snapshot of {} is not whole.", page.name);
            first.add(time);
            again.add(timed(|| session.snapshot())?.1);
            elements = session.client.evaluate("document.querySelectorAll('*').length")?.as_f64().context("a count")?;
        }
        let each = format!("{:.0}", again.median() * 1000.0 / elements);
        table.add([page.name, elements.to_string(), first.to_string(), again.to_string(), each]);
    }
    Ok(table)
}

/// Each client has a tab of its own in one browser, and clicks as fast as it sees the effect.
pub fn clients(program: &Program, workload: &Workload) -> anyhow::Result<Table<3>> {
    let mut table = Table::new(["Clients at once", "Clicks a second", "Median ms"]);
    for count in [1, 8] {
        let profile = tempfile::tempdir()?;
        let command = |verb| {
            let mut command = program.command(verb);
            command.env("HERMES_PROFILE", profile.path()).env("HERMES_VAULT_PASSPHRASE", "bench").stderr(Stdio::null());
            command.env("HERMES_MCP_BRIDGE", "off");
            command
        };
        let join = |_| {
            let mut client = Client::start(command("mcp"), program.verbose)?;
            client.call("browser_navigate", &json!({"url": workload.counter()})).map(|_| client)
        };
        let (mut clients, start) = ((0..count).map(join).collect::<anyhow::Result<Vec<_>>>()?, Barrier::new(count));
        let times = std::thread::scope(|scope| {
            let threads: Vec<_> =
                clients.iter_mut().map(|client| scope.spawn(|| keep_clicking(client, &start))).collect();
            let ended = threads.into_iter().map(|thread| thread.join().ok().context("A client panicked")?);
            ended.collect::<anyhow::Result<Vec<_>>>()
        });
        command("stop").output()?;
        let times = times?.concat();
        let rate = times.len() as f64 / CLICKING.as_secs_f64();
        table.add([count as f64, rate, median(times)].map(|figure| format!("{figure:.0}")));
    }
    Ok(table)
}

fn keep_clicking(client: &mut Client, start: &Barrier) -> anyhow::Result<Vec<f64>> {
    start.wait();
    let (started, mut times) = (Instant::now(), Vec::new());
    while started.elapsed() < CLICKING {
        let (shown, time) = timed(|| client.call("browser_click", &json!({"text": "Add"})))?;
        times.push(time);
        ensure!(shown.contains(&format!("+ \"Count {}\"", times.len())), "A click was lost:\n{shown}");
    }
    Ok(times)
}

/// Goes through the articles again and again in one tab, while another holds unsaved work.
pub fn endurance(program: &Program, workload: &Workload) -> anyhow::Result<Table<2>> {
    let mut session = Session::start(&Candidate::hermes(), program, workload)?;
    let snapshot = session.open(&workload.counter())?;
    session.fill(&session.target(&snapshot, "textbox")?, "unsaved")?;
    session.client.evaluate("document.cookie = 'kept=1'")?;
    session.client.call("browser_tabs", &json!({"action": "open"}))?;

    let (mut table, bar) = (Table::new(["Navigations", "Memory, MB"]), progress(NAVIGATIONS, program.verbose));
    let articles: Vec<_> = workload.articles().collect();
    for (url, visit) in articles.iter().cycle().zip(1..=NAVIGATIONS) {
        session.open(&format!("{url}?visit={visit}"))?;
        if [50, 100].contains(&visit) || visit % 250 == 0 {
            table.add([visit.to_string(), format!("{:.0}", session.processes.megabytes())]);
        }
        bar.inc(1);
    }
    let cookies = session.client.call("browser_cookies", &json!({}))?;
    let other_tab = session.client.call("browser_read", &json!({"tabId": 1}))?;
    ensure!(cookies.contains("kept") && other_tab.contains("unsaved"), "The cookie or the other tab was lost.");
    Ok(table)
}
