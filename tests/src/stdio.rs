//! A bare MCP client, for what an SDK hides: every line of stdout, and the life of the process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use crate::Trial;

pub struct Stdio {
    pub process: Child,
    lines: BufReader<ChildStdout>,
    requests: u64,
}

impl Stdio {
    pub fn start(trial: &Trial, flags: &[&str]) -> Self {
        let mut process = trial
            .command(&["mcp"])
            .args(flags)
            .stdin(std::process::Stdio::piped())
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        let mut client = Self { lines: BufReader::new(process.stdout.take().unwrap()), process, requests: 0 };
        client.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}));
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    pub fn send(&mut self, message: Value) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}));
        loop {
            let mut line = String::new();
            self.lines.read_line(&mut line).unwrap();
            let message: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("stdout had {line:?}"));
            if message["id"] == self.requests {
                return message["result"].clone();
            }
        }
    }

    /// The result's text. `tool` goes without its `browser_`.
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.request("tools/call", json!({"name": format!("browser_{tool}"), "arguments": arguments}));
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
