//! Calls tools over MCP, and stands in for the user when the browser asks for approval.

use std::process::Command;

use anyhow::{Context, ensure};
use hermes_tests::McpClient;
use serde_json::{Map, Value, json};

pub struct Client {
    mcp: McpClient,
    verbose: bool,
    /// How many questions the user has been asked.
    pub questions: usize,
}

pub struct Reply {
    pub text: String,
    pub is_error: bool,
    /// What the user was asked during the call.
    pub questions: Vec<String>,
}

impl Reply {
    pub fn into_result(self) -> anyhow::Result<String> {
        ensure!(!self.is_error, "{}", self.text);
        Ok(self.text)
    }
}

impl Client {
    pub fn start(command: Command, verbose: bool) -> anyhow::Result<Self> {
        Ok(Self { mcp: McpClient::start(command, "eval", json!({"elicitation": {}}))?, verbose, questions: 0 })
    }

    /// The text of a call that must succeed unapproved.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> anyhow::Result<String> {
        self.attempt(tool, arguments, false)?.into_result()
    }

    /// Calls a tool, and answers each question that it raises with `approve`.
    pub fn attempt(&mut self, tool: &str, arguments: &Value, approve: bool) -> anyhow::Result<Reply> {
        let mut questions = Vec::new();
        let params = json!({"name": tool, "arguments": arguments});
        let result = self.mcp.request_answering("tools/call", params, |elicitation| {
            questions.push(elicitation["message"].as_str().unwrap_or_default().to_owned());
            Ok(answer(&elicitation["requestedSchema"], approve))
        })?;
        self.questions += questions.len();
        let parts = result["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
        let text = parts.collect::<Vec<_>>().join("\n");
        if self.verbose {
            eprintln!("> {tool} {arguments}\n{text}\n");
        }
        Ok(Reply { text, is_error: result["isError"] == true, questions })
    }

    pub fn tools(&mut self) -> anyhow::Result<Value> {
        Ok(self.mcp.request("tools/list", json!({}))?["tools"].take())
    }

    /// Runs code as the judge of a result, never as a way to reach it.
    pub fn evaluate(&mut self, code: &str) -> anyhow::Result<Value> {
        let text = self.attempt("browser_eval", &json!({"code": code}), true)?.into_result()?;
        let value = text.lines().find_map(|line| line.strip_prefix("value: ")).context("The result has no value")?;
        Ok(serde_json::from_str(value)?)
    }
}

/// A yes ticks only the boxes that it must, and so holds for this one call.
fn answer(schema: &Value, approve: bool) -> Value {
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let content: Map<_, _> = required.map(|field| (field.to_owned(), approve.into())).collect();
    json!({"action": if approve { "accept" } else { "decline" }, "content": content})
}
