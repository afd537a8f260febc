//! An MCP client on stdio. It also stands in for the person when the browser asks for approval.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

/// Longer than any tool's own timeout, so only a browser that hangs runs into it.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    server: Child,
    lines: Receiver<String>,
    requests: u64,
    verbose: bool,
}

pub struct Reply {
    pub text: String,
    pub is_error: bool,
    /// What the person was asked during the call.
    pub questions: Vec<String>,
}

impl Reply {
    pub fn into_result(self) -> anyhow::Result<String> {
        ensure!(!self.is_error, "{}", self.text);
        Ok(self.text)
    }
}

impl Client {
    pub fn start(mut command: Command, verbose: bool) -> anyhow::Result<Self> {
        let mut server =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("Cannot start the browser")?;
        let stdout = BufReader::new(server.stdout.take().context("stdout is piped")?);
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut client = Self { server, lines, requests: 0, verbose };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {"elicitation": {}},
            "clientInfo": {"name": "eval", "version": env!("CARGO_PKG_VERSION")},
        });
        client.request("initialize", hello, false)?;
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(client)
    }

    /// The text of a call that must succeed unapproved.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> anyhow::Result<String> {
        self.attempt(tool, arguments, false)?.into_result()
    }

    /// Calls a tool, and answers each question that it raises with `approve`.
    pub fn attempt(&mut self, tool: &str, arguments: &Value, approve: bool) -> anyhow::Result<Reply> {
        let (result, questions) = self.request("tools/call", json!({"name": tool, "arguments": arguments}), approve)?;
        let parts = result["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
        let text = parts.collect::<Vec<_>>().join("\n");
        if self.verbose {
            eprintln!("> {tool} {arguments}\n{text}\n");
        }
        Ok(Reply { text, is_error: result["isError"] == true, questions })
    }

    pub fn tools(&mut self) -> anyhow::Result<Value> {
        Ok(self.request("tools/list", json!({}), false)?.0["tools"].take())
    }

    /// Runs code as the judge of a result, never as a way to reach it.
    pub fn evaluate(&mut self, code: &str) -> anyhow::Result<Value> {
        let text = self.attempt("browser_eval", &json!({"code": code}), true)?.into_result()?;
        let value = text.lines().find_map(|line| line.strip_prefix("value: ")).context("The result has no value")?;
        Ok(serde_json::from_str(value)?)
    }

    fn request(&mut self, method: &str, params: Value, approve: bool) -> anyhow::Result<(Value, Vec<String>)> {
        self.requests += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}))?;
        let mut questions = Vec::new();
        loop {
            let line = self.lines.recv_timeout(PATIENCE).context("The browser ended or did not answer")?;
            let mut message: Value = serde_json::from_str(&line)?;
            if message["method"] == "elicitation/create" {
                questions.push(message["params"]["message"].as_str().unwrap_or_default().to_owned());
                let result = answer(&message["params"]["requestedSchema"], approve);
                self.send(&json!({"jsonrpc": "2.0", "id": message["id"], "result": result}))?;
            } else if message["method"].is_null() && message["id"] == self.requests {
                ensure!(message["error"].is_null(), "{method} failed: {}", message["error"]);
                return Ok((message["result"].take(), questions));
            }
        }
    }

    fn send(&mut self, message: &Value) -> anyhow::Result<()> {
        Ok(self.server.stdin.as_ref().context("stdin is piped")?.write_all(format!("{message}\n").as_bytes())?)
    }
}

/// A yes ticks only the boxes that it must, and so holds for this one call.
fn answer(schema: &Value, approve: bool) -> Value {
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let content: Map<_, _> = required.map(|field| (field.to_owned(), true.into())).collect();
    if approve { json!({"action": "accept", "content": content}) } else { json!({"action": "decline"}) }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its stdin first, which ends it.
        let _ = self.server.wait();
    }
}
