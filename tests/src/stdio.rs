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
        Self::with_capabilities(trial, flags, json!({}))
    }

    /// A client that can put questions to its person.
    pub fn eliciting(trial: &Trial) -> Self {
        Self::with_capabilities(trial, &[], json!({"elicitation": {}}))
    }

    fn with_capabilities(trial: &Trial, flags: &[&str], capabilities: Value) -> Self {
        let mut process = trial
            .command(&["mcp"])
            .args(flags)
            .stdin(std::process::Stdio::piped())
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        let mut client = Self { lines: BufReader::new(process.stdout.take().unwrap()), process, requests: 0 };
        client.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}}));
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    pub fn send(&mut self, message: Value) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.converse(method, params, |question| panic!("it asked {question:?}"))
    }

    fn converse(&mut self, method: &str, params: Value, mut answer: impl FnMut(&str) -> Value) -> Value {
        self.requests += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}));
        loop {
            let mut line = String::new();
            self.lines.read_line(&mut line).unwrap();
            let message: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("stdout had {line:?}"));
            if message["method"] == "elicitation/create" {
                self.send(json!({"jsonrpc": "2.0", "id": message["id"], "result": answer(message["params"]["message"].as_str().unwrap())}));
            } else if message["id"] == self.requests {
                return message["result"].clone();
            }
        }
    }

    /// The result's text. `tool` goes without its `browser_`.
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.call_answering(tool, arguments, |question| panic!("it asked {question:?}")).0
    }

    /// Also gives the questions that it was asked.
    pub fn call_answering(
        &mut self,
        tool: &str,
        arguments: Value,
        mut answer: impl FnMut(&str) -> Value,
    ) -> (String, Vec<String>) {
        let mut questions = Vec::new();
        let result = self.converse(
            "tools/call",
            json!({"name": format!("browser_{tool}"), "arguments": arguments}),
            |question| {
                questions.push(question.to_owned());
                answer(question)
            },
        );
        (result["content"][0]["text"].as_str().unwrap().to_owned(), questions)
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
