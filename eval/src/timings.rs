//! Times the everyday calls of an agent, on a page served from loopback.

use std::time::{Duration, Instant};

use anyhow::ensure;
use serde_json::{Value, json};

use crate::browser::Program;
use crate::client::Client;
use crate::report::Table;
use crate::site::{Pages, Site};

const PAGE: &str = "<!doctype html><title>Counter</title><label>Name <input></label>\
    <button onclick='count.textContent = `Count ${++count.dataset.n}`'>Add</button><p id=count data-n=0>Count 0";

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

pub fn run(program: &Program, &Options { rounds }: &Options) -> anyhow::Result<()> {
    let site = Site::start(Pages::from([("/".to_owned(), PAGE.to_owned())]), Vec::new())?;
    let open = || {
        let mut command = program.command("mcp");
        command.args(["--temp-profile", "--port", "0"]);
        let mut client = Client::start(command, program.verbose)?;
        time(&mut client, "browser_navigate", &json!({"url": site.origin}), "Count 0").map(|_| client)
    };

    let start = median(rounds, |_| {
        let started = Instant::now();
        let _client = open()?;
        Ok(started.elapsed())
    })?;
    let mut client = open()?;
    let click =
        median(rounds, |round| time(&mut client, "browser_click", &json!({"text": "Add"}), &format!("Count {round}")))?;
    let fill = median(rounds, |round| {
        let arguments = json!({"text": "Name", "value": format!("v{round}")});
        time(&mut client, "browser_fill", &arguments, &format!("value=\"v{round}\""))
    })?;

    let mut table = Table::new([&format!("Median of {rounds}"), "ms"]);
    for (what, time) in [
        ("process start to the first snapshot", start),
        ("click, then see the change", click),
        ("fill, then see the value", fill),
    ] {
        table.add([what.to_owned(), time.as_millis().to_string()]);
    }
    print!("{table}");
    Ok(())
}

/// A call counts only once its result shows the effect.
fn time(client: &mut Client, tool: &str, arguments: &Value, effect: &str) -> anyhow::Result<Duration> {
    let started = Instant::now();
    let text = client.call(tool, arguments)?;
    ensure!(text.contains(effect), "{tool} did not show {effect:?}:\n{text}");
    Ok(started.elapsed())
}

fn median(rounds: u32, round: impl FnMut(u32) -> anyhow::Result<Duration>) -> anyhow::Result<Duration> {
    let mut times = (1..=rounds).map(round).collect::<anyhow::Result<Vec<_>>>()?;
    times.sort();
    Ok(times[times.len() / 2])
}
