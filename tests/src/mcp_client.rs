//! An MCP client on stdio. It is written by hand to show what an SDK hides: every line of stdout, and the process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

/// Longer than any tool's own timeout, so only a server that hangs runs into it.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct McpClient {
    pub process: Child,
    /// What it answers when it is asked for its roots.
    pub roots: Value,
    /// How many progress notifications have come.
    pub progress: usize,
    lines: Receiver<String>,
    requests: u64,
}

impl McpClient {
    pub fn start(mut server: Command, name: &str, capabilities: Value) -> anyhow::Result<Self> {
        let mut process =
            server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("Cannot start the browser")?;
        let stdout = BufReader::new(process.stdout.take().context("stdout is piped")?);
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut client = Self { process, roots: json!([]), progress: 0, lines, requests: 0 };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": capabilities,
            "clientInfo": {"name": name, "version": env!("CARGO_PKG_VERSION")},
        });
        client.request("initialize", hello)?;
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(client)
    }

    pub fn send(&mut self, message: &Value) -> anyhow::Result<()> {
        let mut stdin = self.process.stdin.as_ref().context("stdin is piped")?;
        Ok(stdin.write_all(format!("{message}\n").as_bytes())?)
    }

    /// The result of a request that must not ask the user anything.
    pub fn request(&mut self, method: &str, params: Value) -> anyhow::Result<Value> {
        self.request_answering(method, params, |question| anyhow::bail!("It asked {}", question["message"]))
    }

    /// `answer` is given the parameters of each elicitation that comes before the result.
    pub fn request_answering(
        &mut self,
        method: &str,
        params: Value,
        mut answer: impl FnMut(&Value) -> anyhow::Result<Value>,
    ) -> anyhow::Result<Value> {
        self.requests += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}))?;
        loop {
            let line = self.lines.recv_timeout(TIMEOUT).context("The browser ended or did not answer")?;
            let mut message: Value = serde_json::from_str(&line).with_context(|| format!("stdout had {line:?}"))?;
            if message["method"] == "elicitation/create" {
                self.send(&json!({"jsonrpc": "2.0", "id": message["id"], "result": answer(&message["params"])?}))?;
            } else if message["method"] == "roots/list" {
                self.send(&json!({"jsonrpc": "2.0", "id": message["id"], "result": {"roots": self.roots}}))?;
            } else if message["method"] == "notifications/progress" {
                self.progress += 1;
            } else if message["method"].is_null() && message["id"] == self.requests {
                ensure!(message["error"].is_null(), "{method} failed: {}", message["error"]);
                return Ok(message["result"].take());
            }
        }
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        // Waiting closes its stdin first, which ends it.
        self.process.wait().ok();
    }
}
