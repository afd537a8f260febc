//! How long a reflow takes inside twenty nested flex or grid boxes. The page times itself.

use anyhow::ensure;
use regex::Regex;

use super::candidate::{Candidate, Kind};
use super::median;
use super::pages::Workload;
use super::session::Session;
use crate::browser::Program;
use crate::report::Table;

const VISITS: usize = 5;

pub fn run(program: &Program, peers: &[Candidate], workload: &Workload) -> anyhow::Result<Table<4>> {
    let ours = measure(&Candidate::hermes(), program, workload)?;
    let chromium = peers.iter().find(|peer| peer.kind == Kind::Playwright);
    let theirs = chromium.map(|peer| measure(peer, program, workload)).transpose()?.unwrap_or_default();
    let mut table = Table::new(["20 nested", "Hermes, ms", "Chromium, ms", "Hermes ÷ Chromium"]);
    for (place, (kind, time)) in ours.into_iter().enumerate() {
        let [their_time, ratio] = match theirs.get(place) {
            Some((_, their_time)) => [format!("{their_time:.2}"), format!("{:.1}", time / their_time)],
            None => Default::default(),
        };
        table.add([kind, format!("{time:.2}"), their_time, ratio]);
    }
    Ok(table)
}

/// Each kind of nesting, with its median time.
fn measure(candidate: &Candidate, program: &Program, workload: &Workload) -> anyhow::Result<Vec<(String, f64)>> {
    let result = Regex::new(r"Nested ([a-z ]+) take ([\d.]+) ms")?;
    let mut session = Session::start(candidate, program, workload)?;
    let mut kinds: Vec<(String, Vec<f64>)> = Vec::new();
    for visit in 0..VISITS {
        let snapshot = session.open(&format!("{}/nesting?{visit}", workload.origin()))?;
        ensure!(result.is_match(&snapshot), "{} does not show the times:\n{snapshot}", candidate.name);
        for (place, found) in result.captures_iter(&snapshot).enumerate() {
            if visit == 0 {
                kinds.push((found[1].to_owned(), Vec::new()));
            }
            kinds[place].1.push(found[2].parse()?);
        }
    }
    Ok(kinds.into_iter().map(|(kind, times)| (kind, median(times))).collect())
}
