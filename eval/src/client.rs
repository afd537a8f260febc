//! An MCP client on stdio, with a browser of its own.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

pub struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
    requests: u64,
}

impl Client {
    pub fn start(browser: &Path) -> anyhow::Result<Self> {
        let mut command = Command::new(browser);
        command.args(["mcp", "--temp-profile", "--port", "0"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().with_context(|| format!("Cannot start {}", browser.display()))?;
        let replies = BufReader::new(server.stdout.take().context("stdout is piped")?).lines();
        let mut client = Self { server, replies, requests: 0 };
        client.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "eval", "version": "1"}}))?;
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(client)
    }

    /// How long a call took. Its result must hold `expected`.
    pub fn call(&mut self, tool: &str, arguments: &Value, expected: &str) -> anyhow::Result<Duration> {
        let started = Instant::now();
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        ensure!(text.contains(expected), "{tool} did not show {expected:?}:\n{text}");
        Ok(started.elapsed())
    }

    fn request(&mut self, method: &str, params: Value) -> anyhow::Result<Value> {
        self.requests += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}))?;
        let reply: Value = serde_json::from_str(&self.replies.next().context("The server ended")??)?;
        Ok(reply["result"].clone())
    }

    fn send(&mut self, message: Value) -> anyhow::Result<()> {
        Ok(self.server.stdin.as_ref().context("stdin is piped")?.write_all(format!("{message}\n").as_bytes())?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its stdin first, which ends it.
        let _ = self.server.wait();
    }
}
