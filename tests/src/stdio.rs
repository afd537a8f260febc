//! `hermes-browser mcp` in a test's profile. Whatever goes wrong fails the test.

use serde_json::{Value, json};

use crate::{McpClient, TestEnv};

pub struct Stdio {
    pub mcp: McpClient,
}

impl Stdio {
    pub fn start(env: &TestEnv, flags: &[&str]) -> Self {
        Self::with_capabilities(env, flags, json!({}))
    }

    /// A client that can put questions to its user.
    pub fn eliciting(env: &TestEnv) -> Self {
        Self::with_capabilities(env, &[], json!({"elicitation": {}}))
    }

    pub fn with_capabilities(env: &TestEnv, flags: &[&str], capabilities: Value) -> Self {
        let mut command = env.command(&["mcp"]);
        command.args(flags);
        Self { mcp: McpClient::start(command, "test", capabilities).unwrap() }
    }

    pub fn send(&mut self, message: Value) {
        self.mcp.send(&message).unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.mcp.request(method, params).unwrap()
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
        let params = json!({"name": format!("browser_{tool}"), "arguments": arguments});
        let result = self.mcp.request_answering("tools/call", params, |elicitation| {
            let question = elicitation["message"].as_str().unwrap();
            questions.push(question.to_owned());
            Ok(answer(question))
        });
        (result.unwrap()["content"][0]["text"].as_str().unwrap().to_owned(), questions)
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.mcp.process.kill().ok();
    }
}
