//! Times the everyday calls of an agent, over MCP on stdio, on a page served from loopback.

mod client;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use axum::response::Html;
use clap::Parser;
use client::Client;
use serde_json::json;

const PAGE: &str = "<!doctype html><title>Counter</title><label>Name <input></label>\
    <button onclick='count.textContent = `Count ${++count.dataset.n}`'>Add</button><p id=count data-n=0>Count 0";

#[derive(Parser)]
struct Arguments {
    /// The hermes-browser to time
    browser: PathBuf,
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

fn main() -> anyhow::Result<()> {
    let Arguments { browser, rounds } = Arguments::parse();
    let runtime = tokio::runtime::Runtime::new()?;
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
    let open = json!({"url": format!("http://{}/", listener.local_addr()?)});
    runtime.spawn(axum::serve(listener, axum::Router::new().fallback(async || Html(PAGE))).into_future());

    // A call counts only once its result shows the effect.
    let start = median(rounds, |_| {
        let started = Instant::now();
        let mut client = Client::start(&browser)?;
        client.call("browser_navigate", &open, "Count 0")?;
        Ok(started.elapsed())
    })?;
    let mut client = Client::start(&browser)?;
    client.call("browser_navigate", &open, "Count 0")?;
    let click =
        median(rounds, |round| client.call("browser_click", &json!({"text": "Add"}), &format!("Count {round}")))?;
    let fill = median(rounds, |round| {
        client.call(
            "browser_fill",
            &json!({"text": "Name", "value": format!("v{round}")}),
            &format!("value=\"v{round}\""),
        )
    })?;

    println!("| Median of {rounds} | ms |\n|---|---|");
    for (what, time) in [
        ("process start to the first snapshot", start),
        ("click, then see the change", click),
        ("fill, then see the value", fill),
    ] {
        println!("| {what} | {} |", time.as_millis());
    }
    Ok(())
}

fn median(rounds: u32, round: impl FnMut(u32) -> anyhow::Result<Duration>) -> anyhow::Result<Duration> {
    let mut times = (1..=rounds).map(round).collect::<anyhow::Result<Vec<_>>>()?;
    times.sort();
    Ok(times[times.len() / 2])
}
