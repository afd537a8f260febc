//! Scenarios: JSON files of tool calls, and of what must be true afterwards. `docs/scenarios.md` has the format.

mod check;
mod file;
mod step;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use file::Case;
use indicatif::ProgressBar;

use crate::app::Server;
use crate::browser::{Browser, Launch, Program};
use crate::report::{self, Table};
use crate::site::{self, inside};
use crate::variables::random_word;

#[derive(clap::Args)]
pub struct Options {
    /// Scenario files, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Run only the scenarios whose name holds this text
    #[arg(long)]
    only: Option<String>,
    /// Give each scenario's task to the built-in agent, in place of its steps. It needs HERMES_MODEL
    #[arg(long)]
    agent: bool,
}

/// How far a scenario came.
#[derive(Default)]
struct Tally {
    steps: usize,
    checks: usize,
    questions: usize,
}

/// Whether every scenario passed.
pub fn run(program: &Program, options: &Options) -> anyhow::Result<bool> {
    ensure!(!options.agent || std::env::var_os("HERMES_MODEL").is_some(), "--agent needs a model. Set HERMES_MODEL.");
    let mut cases = file::load(&options.paths)?;
    cases.retain(|case| options.only.as_ref().is_none_or(|part| case.name.contains(part)));
    cases.retain(|case| !options.agent || case.scenario.task.is_some());
    ensure!(!cases.is_empty(), "There is no such scenario{}.", if options.agent { " with a task" } else { "" });

    let progress = report::progress(cases.len(), program.verbose);
    let mut table = Table::new(["Scenario", "Result", "Steps", "Checks", "Questions", "Seconds"]);
    let mut failures = Vec::new();
    for case in &cases {
        progress.set_message(format!("{}: installing", case.name));
        let installed = case.app.as_ref().map(crate::app::App::install).transpose();
        let (started, mut tally) = (Instant::now(), Tally::default());
        let outcome = installed.and_then(|_| play(program, case, options.agent, &progress, &mut tally));
        table.add([
            case.name.clone(),
            if outcome.is_ok() { "passed" } else { "FAILED" }.to_owned(),
            if options.agent { "agent".to_owned() } else { format!("{}/{}", tally.steps, case.scenario.steps.len()) },
            format!("{}/{}", tally.checks, case.scenario.checks.len()),
            tally.questions.to_string(),
            format!("{:.1}", started.elapsed().as_secs_f32()),
        ]);
        failures.extend(outcome.err().map(|error| format!("{} ({})\n{error:#}\n", case.name, case.scenario.about)));
        progress.inc(1);
    }
    drop(progress);
    for failure in &failures {
        eprintln!("{failure}");
    }
    println!("{table}\n{} of {} passed.", cases.len() - failures.len(), cases.len());
    Ok(failures.is_empty())
}

fn play(
    program: &Program,
    case: &Case,
    by_agent: bool,
    progress: &ProgressBar,
    tally: &mut Tally,
) -> anyhow::Result<()> {
    let Case { name, scenario, app, .. } = case;
    progress.set_message(format!("{name}: starting"));
    let (work, files) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let mut variables = case.variables.clone();
    variables.set("secret", random_word());
    variables.set_path("work", work.path());
    variables.set_path("files", files.path());
    for (file, text) in &scenario.files {
        let file = inside(file).with_context(|| format!("{file:?} is not a plain file name"))?;
        std::fs::write(files.path().join(file), text)?;
    }
    let pages = variables.expand_in(&scenario.pages)?;
    let server = match app {
        Some(app) => app.start(work.path(), pages, &variables)?,
        None => Server::Site(site::serve(pages, Vec::new())),
    };
    variables.set("url", server.origin());

    // Nobody is there to approve what the agent does.
    let mode = if by_agent { "auto" } else { &scenario.mode };
    let settings = variables.expand(&scenario.settings)?;
    let launch = Launch { origin: server.origin(), mode, files: Some(files.path()), settings: &settings };
    let mut browser = Browser::start(program, &launch)?;
    variables.set_path("downloads", &browser.downloads());

    for (number, step) in (1..).zip(&scenario.setup) {
        step.prepare(&mut browser.client, &variables).with_context(|| format!("Setup step {number}, {step}"))?;
    }
    if by_agent && let Some(task) = &scenario.task {
        progress.set_message(format!("{name}: the agent is at work"));
        browser.ask(&variables.expand(task)?)?;
    } else {
        browser.client.questions = 0;
        for (number, step) in (1..).zip(&scenario.steps) {
            progress.set_message(format!("{name}: {step}"));
            step.take(&mut browser.client, &mut variables).with_context(|| format!("Step {number}, {step}"))?;
            tally.steps = number;
            tally.questions = browser.client.questions;
        }
    }
    for (number, check) in (1..).zip(&scenario.checks) {
        variables.expand_in(check)?.verify(&server, &mut browser.client).with_context(|| format!("Check {number}"))?;
        tally.checks = number;
    }
    Ok(())
}

/// Fails unless `text` holds all of `shows` and none of `lacks`.
fn expect_text(text: &str, shows: &[String], lacks: &[String]) -> anyhow::Result<()> {
    for part in shows {
        ensure!(text.contains(part), "{part:?} is not in:\n{text}");
    }
    for part in lacks {
        ensure!(!text.contains(part), "{part:?} is in:\n{text}");
    }
    Ok(())
}
