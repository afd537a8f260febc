//! One Playwright script, over the debugging port of this browser and of Chromium.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::candidate::chromium_command;
use super::pages::Workload;
use super::sample::Sample;
use super::timed;
use crate::browser::Program;
use crate::package::{Package, Source};
use crate::process_tree::ProcessTree;
use crate::report::Table;

const PLAYWRIGHT: &str = "1.63.0";
const TESTS: usize = 10;
const START_TIMEOUT: Duration = Duration::from_secs(60);
const REST: Duration = Duration::from_secs(2);

pub fn run(program: &Program, workload: &Workload, rounds: u32) -> anyhow::Result<Table<4>> {
    let package = Package { from: Source::Npm, name: "playwright-core".to_owned(), version: PLAYWRIGHT.to_owned() };
    let script = package.install()?.join("suite.mjs");
    std::fs::write(&script, include_str!("playwright.js"))?;

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        ours.push(measure(&script, workload, |profile| {
            let mut command = program.command("serve");
            command
                .args(["--port", "0", "--mode", "auto", "--allow-origin", workload.origin(), "--profile"])
                .arg(profile);
            Ok(command)
        })?);
        theirs.push(measure(&script, workload, |profile| {
            let mut command = chromium_command(profile)?;
            command.args(["--headless", &format!("--user-data-dir={}", profile.display()), "about:blank"]);
            Ok(command)
        })?);
    }

    let mut table = Table::new([&format!("Playwright {PLAYWRIGHT}"), "Hermes", "Chromium", "Hermes ÷ Chromium"]);
    let measures = [format!("Start and {TESTS} tests, ms"), "Memory in the last test, MB".to_owned()];
    for (place, measure) in measures.into_iter().enumerate() {
        let [ours, theirs] = [&ours, &theirs].map(|rounds| rounds.iter().map(|round| round[place]).collect::<Sample>());
        table.add([measure, ours.to_string(), theirs.to_string(), format!("{:.2}", ours.median() / theirs.median())]);
    }
    Ok(table)
}

/// Gives the milliseconds from the browser's start to the script's end, and the browser's megabytes then.
fn measure(
    script: &Path,
    workload: &Workload,
    browser: impl Fn(&Path) -> anyhow::Result<Command>,
) -> anyhow::Result<[f64; 2]> {
    let articles = (0..TESTS).map(|number| format!("{}/article-{number}", workload.origin()));
    let mut node = Command::new("node");
    node.arg(script).arg(workload.counter()).args(articles).env("no_proxy", "127.0.0.1").env("NO_PROXY", "127.0.0.1");
    let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("Cannot start node")?;
    let (mut input, output) = node.stdin.take().zip(node.stdout.take()).context("both are piped")?;
    let mut lines = BufReader::new(output).lines();
    let mut next_line = || lines.next().context("The Playwright script has failed")?.map_err(anyhow::Error::from);
    next_line()?;

    let profile = tempfile::tempdir()?;
    let mut command = browser(profile.path())?;
    let processes = ProcessTree::of(command.arg("--remote-debugging-port=0").stderr(Stdio::null()));
    let mut browser = command.spawn()?;
    let outcome = timed(|| {
        // In one write, since the script takes the first piece that it reads for the whole.
        input.write_all(format!("http://127.0.0.1:{}\n", debugging_port(profile.path())?).as_bytes())?;
        next_line()
    });
    std::thread::sleep(REST);
    let megabytes = processes.megabytes();
    drop(input);
    processes.kill();
    browser.wait().and(node.wait())?;
    Ok([outcome?.1, megabytes])
}

fn debugging_port(profile: &Path) -> anyhow::Result<String> {
    let started = Instant::now();
    loop {
        let written = std::fs::read_to_string(profile.join("DevToolsActivePort")).unwrap_or_default();
        if let Some((port, _)) = written.split_once('\n') {
            return Ok(port.to_owned());
        }
        ensure!(started.elapsed() < START_TIMEOUT, "The browser has opened no debugging port.");
        std::thread::sleep(Duration::from_millis(5));
    }
}
