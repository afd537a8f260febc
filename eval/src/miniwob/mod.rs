//! MiniWoB++: small web tasks that reward themselves. Scripts play them, so the score measures the tools, not a model.

mod player;
mod snapshot;
mod solvers;

use std::path::Path;

use anyhow::{Context, ensure};
use player::Player;
use serde_json::json;
use solvers::{Solver, Undecidable};

use crate::browser::{Browser, Launch, Program};
use crate::client::Client;
use crate::package::{Package, Source};
use crate::report::{self, Table};
use crate::site::{self, Pages};

const VERSION: &str = "1.1.0";
/// The tasks allow as little as ten seconds, which would make the score depend on the machine.
const EPISODE_MILLISECONDS: u32 = 600_000;

#[derive(clap::Args)]
pub struct Options {
    /// Only these tasks [default: all]
    tasks: Vec<String>,
    /// How many episodes of each task to play. A task is won only if all of them are
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    #[arg(long, default_value_t = 1)]
    first_seed: u32,
}

struct Outcome {
    kind: Option<&'static str>,
    started: bool,
    won: u32,
}

/// Whether every task started, and every episode was won that a solver could decide.
pub fn run(program: &Program, options: &Options) -> anyhow::Result<bool> {
    let package = Package { from: Source::PypiFiles, name: "miniwob".to_owned(), version: VERSION.to_owned() };
    let pages = package.install()?.join("files/miniwob/html");
    let tasks = tasks_in(&pages.join("miniwob"), &options.tasks)?;
    let site = site::serve(Pages::new(), vec![pages]);
    let mut browser =
        Browser::start(program, &Launch { origin: &site.origin, mode: "auto", files: None, settings: "" })?;

    let progress = report::progress(tasks.len(), program.verbose);
    let (mut outcomes, mut failures) = (Vec::new(), Vec::new());
    for task in &tasks {
        let solver = solvers::find(task);
        let mut outcome = Outcome { kind: solver.map(|(kind, _)| kind), started: true, won: 0 };
        let episodes = if solver.is_some() { options.seeds } else { 1 };
        for seed in (options.first_seed..).take(episodes as usize) {
            progress.set_message(format!("{task}, seed {seed}"));
            let begun = begin(&mut browser.client, &format!("{}/miniwob/{task}.html", site.origin), seed);
            outcome.started &= begun.is_ok();
            match begun.and_then(|()| solver.map(|(_, solve)| play(&mut browser.client, solve)).transpose()) {
                Ok(played) => outcome.won += u32::from(played.is_some()),
                Err(error) => failures.push(error.context(format!("{task}, seed {seed}"))),
            }
        }
        outcomes.push(outcome);
        progress.inc(1);
    }
    drop(progress);
    for failure in &failures {
        eprintln!("{failure:#}");
    }
    print_scores(&outcomes, options.seeds);
    Ok(failures.iter().all(|failure| failure.is::<Undecidable>()))
}

fn tasks_in(folder: &Path, wanted: &[String]) -> anyhow::Result<Vec<String>> {
    let mut tasks = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        tasks.extend(entry?.file_name().to_string_lossy().strip_suffix(".html").map(str::to_owned));
    }
    tasks.sort();
    for task in wanted {
        ensure!(tasks.contains(task), "There is no task {task:?}. These are: {}", tasks.join(", "));
    }
    Ok(if wanted.is_empty() { tasks } else { wanted.to_vec() })
}

fn begin(client: &mut Client, url: &str, seed: u32) -> anyhow::Result<()> {
    client.call("browser_navigate", &json!({"url": url}))?;
    let code = format!(
        "core.EPISODE_MAX_TIME = {EPISODE_MILLISECONDS}; Math.seedrandom('{seed}'); core.startEpisodeReal();
        core.hideDisplay(); document.getElementById('click-canvas').hidden = true; query.textContent.trim()"
    );
    let goal = client.evaluate(&code).context("It did not start")?;
    ensure!(goal.as_str().is_some_and(|goal| !goal.is_empty()), "It started with no goal");
    Ok(())
}

fn play(client: &mut Client, solve: Solver) -> anyhow::Result<()> {
    let mut player = Player::new(client)?;
    let goal = player.goal.clone();
    solve(&mut player).with_context(|| goal.clone())?;
    let reward = client.evaluate("WOB_RAW_REWARD_GLOBAL")?;
    ensure!(reward == 1, "{goal}: the reward is {reward}");
    Ok(())
}

fn print_scores(outcomes: &[Outcome], seeds: u32) {
    let mut table = Table::new(["MiniWoB++", "Tasks", "Started", "Won", "Episodes won"]);
    let mut add = |name: &str, is_in: &dyn Fn(&Outcome) -> bool| {
        let group: Vec<_> = outcomes.iter().filter(|outcome| is_in(outcome)).collect();
        let count = |test: &dyn Fn(&Outcome) -> bool| group.iter().filter(|outcome| test(outcome)).count();
        let won: u32 = group.iter().map(|outcome| outcome.won).sum();
        if !group.is_empty() {
            table.add([
                name.to_owned(),
                group.len().to_string(),
                count(&|outcome| outcome.started).to_string(),
                count(&|outcome| outcome.won == seeds).to_string(),
                format!("{won}/{}", count(&|outcome| outcome.kind.is_some()) * seeds as usize),
            ]);
        }
    };
    for (kind, _) in solvers::KINDS {
        add(kind, &|outcome| outcome.kind == Some(kind));
    }
    add("no solver", &|outcome| outcome.kind.is_none());
    add("all", &|_| true);
    print!("{table}");
}
