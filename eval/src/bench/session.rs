//! One run of a candidate, driven by its own shortest way. An action counts until its effect has been read back.

use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::candidate::{Candidate, Kind};
use super::pages::Workload;
use crate::browser::Program;
use crate::client::Client;
use crate::process_tree::ProcessTree;

const WHOLE: u32 = 100_000_000;
const MAX_SNAPSHOTS: usize = 20;
const LOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// Snapshots with no pause between them would keep a page from loading.
const SNAPSHOT_PAUSE: Duration = Duration::from_millis(25);
/// Lets a browser finish starting, and a page finish what it has put off.
const REST: Duration = Duration::from_secs(1);

pub struct Session {
    pub client: Client,
    pub processes: ProcessTree,
    kind: Kind,
    scratch: TempDir,
}

impl Session {
    pub fn start(candidate: &Candidate, program: &Program, workload: &Workload) -> anyhow::Result<Self> {
        Self::start_for(candidate, program, workload, None)
    }

    /// It may also reach the origin `app`.
    pub fn start_for(
        candidate: &Candidate,
        program: &Program,
        workload: &Workload,
        app: Option<&str>,
    ) -> anyhow::Result<Self> {
        let scratch = tempfile::tempdir()?;
        let mut command = candidate.command(program, scratch.path(), workload, app)?;
        if !program.verbose {
            command.stderr(Stdio::null());
        }
        let processes = ProcessTree::of(&mut command);
        let client = Client::start(command, program.verbose).with_context(|| candidate.name.clone())?;
        Ok(Self { client, processes, kind: candidate.kind, scratch })
    }

    /// Gives the page's whole snapshot.
    pub fn open(&mut self, url: &str) -> anyhow::Result<String> {
        let shown = match self.kind {
            Kind::Hermes => self.call("browser_navigate", json!({"url": url, "maxChars": WHOLE}))?,
            Kind::AgentBrowser => self.call("agent_browser_open", json!({"url": url})).map(|_| String::new())?,
            Kind::Playwright => self.call("browser_navigate", json!({"url": url}))?,
            Kind::DevTools => self.call("navigate_page", json!({"pageId": 1, "url": url})).map(|_| String::new())?,
            Kind::Lightpanda => self.call("tree", json!({"url": url, "maxBytes": WHOLE}))?,
        };
        if shown.is_empty() { self.snapshot() } else { Ok(shown) }
    }

    /// From a browser at rest on another site, the milliseconds until a snapshot of `url` shows `text`.
    pub fn time_visit(&mut self, workload: &Workload, url: &str, text: &str) -> anyhow::Result<f64> {
        self.open(&workload.counter())?;
        std::thread::sleep(REST);
        let started = Instant::now();
        let mut shown = self.open(url)?;
        for attempt in 0.. {
            if shown.contains(text) {
                break;
            }
            ensure!(started.elapsed() < LOAD_TIMEOUT, "{text:?} never showed in:\n{shown}");
            std::thread::sleep(SNAPSHOT_PAUSE * attempt.min(1));
            // A page that is going on to another may have no snapshot.
            shown = self.snapshot().unwrap_or_else(|error| error.to_string());
        }
        Ok(started.elapsed().as_secs_f64() * 1000.0)
    }

    pub fn snapshot(&mut self) -> anyhow::Result<String> {
        match self.kind {
            Kind::Hermes => self.client.call("browser_read", &json!({"maxChars": WHOLE})),
            Kind::AgentBrowser => self.client.call("agent_browser_snapshot", &json!({"interactive": false})),
            Kind::Playwright => self.client.call("browser_snapshot", &json!({})),
            Kind::DevTools => self.client.call("take_snapshot", &json!({"pageId": 1})),
            Kind::Lightpanda => self.client.call("tree", &json!({"maxBytes": WHOLE})),
        }
    }

    /// The candidate's name for the control with this role, in a snapshot of its own.
    pub fn target(&self, snapshot: &str, role: &str) -> anyhow::Result<String> {
        let name = Regex::new(r"\[(?:ref=)?(\w*e\d+)\]|uid=(\w+)|^\s*(\d+) ")?;
        let found = snapshot.lines().filter(|line| line.contains(role)).find_map(|line| name.captures(line));
        let found = found.and_then(|found| found.iter().skip(1).flatten().next());
        Ok(found.with_context(|| format!("No {role} is in:\n{snapshot}"))?.as_str().to_owned())
    }

    pub fn click(&mut self, target: &str, effect: &str) -> anyhow::Result<()> {
        let shown = match self.kind {
            Kind::Hermes => self.call("browser_click", json!({"ref": target})),
            Kind::AgentBrowser => self.call("agent_browser_click", json!({"selector": format!("@{target}")})),
            Kind::Playwright => self.call("browser_click", json!({"target": target})),
            Kind::DevTools => self.call("click", json!({"pageId": 1, "uid": target, "includeSnapshot": true})),
            Kind::Lightpanda => self.call("click", json!({"backendNodeId": target.parse::<u64>()?})),
        };
        self.see(shown?, &[effect])
    }

    pub fn fill(&mut self, target: &str, value: &str) -> anyhow::Result<()> {
        let shown = match self.kind {
            Kind::Hermes => self.call("browser_fill", json!({"ref": target, "value": value})),
            Kind::AgentBrowser => {
                self.call("agent_browser_fill", json!({"selector": format!("@{target}"), "text": value}))
            }
            Kind::Playwright => self.call("browser_type", json!({"target": target, "text": value})),
            Kind::DevTools => {
                self.call("fill", json!({"pageId": 1, "uid": target, "value": value, "includeSnapshot": true}))
            }
            Kind::Lightpanda => self.call("fill", json!({"backendNodeId": target.parse::<u64>()?, "value": value})),
        };
        // With the role, since a result that only repeats the value has not read it back.
        self.see(shown?, &["textbox", value])
    }

    /// Looks until one line holds all of `parts`.
    fn see(&mut self, mut shown: String, parts: &[&str]) -> anyhow::Result<()> {
        for _ in 0..MAX_SNAPSHOTS {
            if shown.lines().any(|line| parts.iter().all(|part| line.contains(part))) {
                return Ok(());
            }
            shown = self.snapshot()?;
        }
        bail!("{parts:?} never showed in:\n{shown}")
    }

    /// What the call shows of the page. Playwright leaves that in a file, which saves it a second call.
    fn call(&mut self, tool: &str, arguments: Value) -> anyhow::Result<String> {
        let text = self.client.call(tool, &arguments)?;
        if self.kind != Kind::Playwright {
            return Ok(text);
        }
        let file = text.split_once("[Snapshot](").and_then(|(_, rest)| rest.split_once(')'));
        Ok(file
            .map(|(file, _)| std::fs::read_to_string(self.scratch.path().join(file)))
            .transpose()?
            .unwrap_or_default())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Its browser would outlive the connection.
        if self.kind == Kind::AgentBrowser {
            let _ = self.client.call("agent_browser_close", &json!({}));
        }
    }
}
